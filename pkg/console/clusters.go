package console

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/mod/semver"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/pkg/explain"
)

const eventsShown = 20

// column is one heading of the cluster table.
type column struct {
	Name, Key string
	compare   func(a, b explain.Cluster) int
	// Order is the value of aria-sort, and Href sorts by the column.
	Order, Href string
}

func columnsOf(shownLabels []string) []column {
	byText := func(text func(explain.Cluster) string) func(a, b explain.Cluster) int {
		return func(a, b explain.Cluster) int { return cmp.Compare(text(a), text(b)) }
	}
	columns := []column{
		{Name: "Name", Key: "name", compare: byText(func(c explain.Cluster) string { return c.Name })},
		{Name: "State", Key: "state", compare: func(a, b explain.Cluster) int { return worseFirst(a.State, b.State) }},
		{Name: "For", Key: "since", compare: func(a, b explain.Cluster) int { return b.Since.Compare(a.Since) }},
		{Name: "Set", Key: "set", compare: byText(func(c explain.Cluster) string { return c.Set })},
		{Name: "Version", Key: "version", compare: func(a, b explain.Cluster) int { return semver.Compare(a.Version, b.Version) }},
	}
	for _, label := range shownLabels {
		columns = append(columns, column{Name: label, Key: "label:" + label, compare: byText(func(c explain.Cluster) string { return c.Labels[label] })})
	}
	return append(columns, column{Name: "Cause", Key: "cause", compare: byText(func(c explain.Cluster) string { return c.Cause })})
}

func clusters(p *page) error {
	// A selector is often half typed, so its fault is shown beside it.
	selector, fault := labels.Parse(p.Query.Get("selector"))
	if fault != nil {
		selector = labels.Everything()
	}
	fleet, err := p.hub.Clusters(p.Context(), client.MatchingLabelsSelector{Selector: selector})
	if err != nil {
		return err
	}
	other := unaffected(p, fleet.Causes)
	items := slices.DeleteFunc(fleet.Items, func(c explain.Cluster) bool { return fault != nil || other(c.Name) })
	shownLabels := strings.Fields(strings.ReplaceAll(p.Query.Get("columns"), ",", " "))
	columns := columnsOf(shownLabels)
	key, descending := strings.CutPrefix(cmp.Or(p.Query.Get("sort"), "state"), "-")
	for i := range columns {
		c := &columns[i]
		switch c.Order, c.Href = "none", p.With("sort", c.Key); {
		case c.Key == key && descending:
			c.Order = "descending"
			slices.SortStableFunc(items, func(a, b explain.Cluster) int { return c.compare(b, a) })
		case c.Key == key:
			c.Order, c.Href = "ascending", p.With("sort", "-"+c.Key)
			slices.SortStableFunc(items, c.compare)
		}
	}
	p.show("Clusters", "Clusters", "clusters", map[string]any{
		"Fault": fault, "Columns": columns, "Labels": shownLabels,
		"Table": tableOf(p, items, func(c explain.Cluster) (explain.State, string) {
			return c.State, c.Name + " " + c.Set + " " + c.Version + " " + c.Cause
		}),
	}, fleet.Gaps)
	return nil
}

func cluster(p *page) error {
	detail, err := p.hub.Cluster(p.Context(), p.PathValue("name"))
	if err != nil {
		return err
	}
	chain, err := p.hub.Why(p.Context(), explain.Ref{Kind: "ManagedCluster", Name: detail.Name}, "")
	if err != nil {
		return err
	}
	// Events about an object that has no namespace are kept in the default one.
	var events corev1.EventList
	unread := p.client.List(p.Context(), &events, client.InNamespace(metav1.NamespaceDefault),
		client.MatchingFields{"involvedObject.kind": "ManagedCluster", "involvedObject.name": detail.Name})
	slices.SortFunc(events.Items, func(a, b corev1.Event) int { return b.CreationTimestamp.Compare(a.CreationTimestamp.Time) })
	p.show("Clusters", detail.Name, "cluster", map[string]any{
		"Cluster": detail, "Chain": chain, "Events": events.Items[:min(len(events.Items), eventsShown)], "Unread": unread,
	}, detail.Gaps)
	return nil
}

func provisioning(p *page) error {
	sites, err := p.hub.Sites(p.Context())
	if err != nil {
		return err
	}
	other, stage, stuck := unaffected(p, sites.Causes), p.Query.Get("stage"), p.Query.Get("stuck") != ""
	items := slices.DeleteFunc(sites.Items, func(s explain.Site) bool {
		return other(s.Name) || stage != "" && s.Stage != stage || stuck && !s.Stuck
	})
	slices.SortStableFunc(items, func(a, b explain.Site) int { return worseFirst(a.State, b.State) })
	p.show("Provisioning", "Provisioning", "provisioning", map[string]any{
		"Funnel": sites.Funnel, "Total": sites.Counts.Total(),
		"Table": tableOf(p, items, func(s explain.Site) (explain.State, string) {
			return s.State, s.Namespace + "/" + s.Name + " " + s.Cause
		}),
	}, sites.Gaps)
	return nil
}
