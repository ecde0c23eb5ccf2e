package console

import (
	"cmp"
	"html/template"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/axlefleet/axle/pkg/explain"
	"github.com/axlefleet/axle/pkg/rollout"
)

func (s *Server) functions() template.FuncMap {
	return template.FuncMap{
		"at":      s.at,
		"path":    pathOf,
		"query":   withQuery,
		"shares":  shares,
		"number":  number,
		"age":     age,
		"percent": func(part, whole int) float64 { return 100 * float64(part) / float64(max(whole, 1)) },
		"filled":  func(fraction float64) float64 { return 100 * min(fraction, 1) },
		"seconds": func(n float64) string { return duration.HumanDuration(time.Duration(n * float64(time.Second))) },
		"short":   explain.Abbreviate,
		"list":    func(values ...any) []any { return values },
		"lower":   strings.ToLower,
		"ready":   func(counts explain.Counts) int { return counts[rollout.Ready] },
		"fold":    fold,
		"sentence": func(text string) string {
			if text == "" || text[0] < 'a' || text[0] > 'z' {
				return text
			}
			return strings.ToUpper(text[:1]) + text[1:]
		},
	}
}

// pathOf is the path of an object's page, or empty if it has none.
func pathOf(ref explain.Ref) string {
	name := url.PathEscape(ref.Name)
	place := url.PathEscape(cmp.Or(ref.Namespace, "-")) + "/" + name
	switch ref.Kind {
	case "ManagedCluster":
		return "/clusters/" + name
	case "Tenant":
		return "/tenants/" + name
	case "Rollout":
		return "/rollouts/" + place
	case "Subscription", "GitRepo", "HelmOp", "Bundle", "ManifestWorkReplicaSet", "ManagedNamespace":
		return "/applications/" + strings.ToLower(ref.Kind) + "/" + place
	case "ClusterInstance", "Placement", "PlacementRule", "ManifestWork":
		return "/why/" + strings.ToLower(ref.Kind) + "/" + place
	}
	return ""
}

func withQuery(address, name, value string) string {
	path, query, _ := strings.Cut(address, "?")
	return path + "?" + strings.TrimPrefix(query+"&", "&") + name + "=" + url.QueryEscape(value)
}

// share is one state's part of a whole.
type share struct {
	State explain.State
	Count int
	// Start and Width place it in a bar, in percent.
	Start, Width float64
	// Href lists its rows.
	Href string
}

// shares orders counts as the command line does, and links each to a list at the given address.
func shares(counts explain.Counts, list string) (all []share) {
	// The smallest share is kept wide enough to see.
	least, whole := float64(counts.Total())/100, 0.0
	for _, state := range slices.Concat([]explain.State{rollout.Ready}, rollout.States[:len(rollout.States)-1]) {
		if n := counts[state]; n > 0 {
			width := max(float64(n), least)
			all = append(all, share{state, n, whole, width, withQuery(list, "state", string(state))})
			whole += width
		}
	}
	for i := range all {
		all[i].Start, all[i].Width = 100*all[i].Start/whole, 100*all[i].Width/whole
	}
	return all
}

func number(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return number(n/1000) + "," + strconv.Itoa(1000 + n%1000)[1:]
}

func age(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return duration.HumanDuration(max(time.Since(t), 0))
}

// branches are the resources under one node of a tree.
type branches struct{ Open, Healthy []explain.Resource }

func fold(resources []explain.Resource) (b branches) {
	for _, r := range resources {
		if r.State == rollout.Ready {
			b.Healthy = append(b.Healthy, r)
		} else {
			b.Open = append(b.Open, r)
		}
	}
	return b
}

func worseFirst(a, b explain.State) int {
	return slices.Index(rollout.States, a) - slices.Index(rollout.States, b)
}
