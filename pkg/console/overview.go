package console

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"

	"github.com/axlefleet/axle/pkg/explain"
)

const (
	causesShown = 6
	// mostGroups keeps labels that name single clusters out of the heat map's choices.
	mostGroups = 100
)

// trouble is a cause, with the page that lists what it affects.
type trouble struct {
	explain.Cause
	Where, Path string
}

// tile sums up one section.
type tile struct {
	Name, Path string
	Counts     explain.Counts
}

// patch is the clusters of the heat map that share a label's value.
type patch struct {
	Name, Selector string
	Counts         explain.Counts
	Clusters       []*explain.Cluster
}

func overview(p *page) error {
	o, err := p.hub.Overview(p.Context())
	if err != nil {
		return err
	}
	fleet, err := p.hub.Clusters(p.Context())
	if err != nil {
		return err
	}
	troubles := slices.Concat(
		troublesOf(o.Clusters.Causes, "Clusters", "/clusters"), troublesOf(o.Sites.Causes, "Sites", "/provisioning"),
		troublesOf(o.Applications.Causes, "", ""), troublesOf(o.Tenants.Causes, "", ""))
	slices.SortStableFunc(troubles, func(a, b trouble) int { return explain.CompareCauses(a.Cause, b.Cause) })
	label, shown := cmp.Or(p.Query.Get("group"), clusterv1beta2.ClusterSetLabel), min(len(troubles), causesShown)
	p.show("Overview", "Overview", "overview", map[string]any{
		"Tiles": []tile{
			{"Clusters", "/clusters", o.Clusters.Counts}, {"Sites", "/provisioning", o.Sites.Counts},
			{"Applications", "/applications", o.Applications.Counts}, {"Tenants", "/tenants", o.Tenants.Counts},
		},
		"Approvals": o.Approvals, "Troubles": troubles[:shown], "More": troubles[shown:],
		"Label": label, "Labels": groupingLabels(fleet.Items, label), "Patches": patchesOf(fleet.Items, label), "Few": len(fleet.Items) <= 200,
	}, o.Gaps)
	return nil
}

// troublesOf links causes to a list, or each to its application.
func troublesOf(causes []explain.Cause, where, list string) []trouble {
	troubles := make([]trouble, len(causes))
	for i, cause := range causes {
		troubles[i] = trouble{cause, where, withQuery(list, "cause", cause.Message)}
		if cause.Application != nil {
			troubles[i].Where, troubles[i].Path = cause.Application.String(), pathOf(*cause.Application)
			if len(cause.Names) > 0 {
				troubles[i].Path = withQuery(troubles[i].Path, "cluster", cause.Names[0])
			}
		}
	}
	return troubles
}

// unaffected tells whether the parameter cause leaves out a name.
func unaffected(p *page, causes []explain.Cause) func(name string) bool {
	wanted, names := p.Query.Get("cause"), sets.New[string]()
	for _, cause := range causes {
		if cause.Message == wanted {
			names.Insert(cause.Names...)
		}
	}
	return func(name string) bool { return wanted != "" && !names.Has(name) }
}

// groupingLabels lists the labels that the heat map can be grouped by, besides the set.
func groupingLabels(clusters []explain.Cluster, chosen string) []string {
	values := map[string]sets.Set[string]{}
	for i := range clusters {
		for key, value := range clusters[i].Labels {
			if values[key] == nil {
				values[key] = sets.New[string]()
			}
			if len(values[key]) <= mostGroups {
				values[key].Insert(value)
			}
		}
	}
	values[chosen] = nil
	maps.DeleteFunc(values, func(key string, seen sets.Set[string]) bool {
		return len(seen) > mostGroups || key == clusterv1beta2.ClusterSetLabel
	})
	return slices.Sorted(maps.Keys(values))
}

func patchesOf(clusters []explain.Cluster, label string) []*patch {
	patches := map[string]*patch{}
	for i := range clusters {
		name, selector := "(none)", "!"+label
		if value, has := clusters[i].Labels[label]; has {
			name, selector = cmp.Or(value, "(empty)"), label+"="+value
		}
		if patches[name] == nil {
			patches[name] = &patch{Name: name, Selector: selector, Counts: explain.Counts{}}
		}
		patches[name].Counts[clusters[i].State]++
		patches[name].Clusters = append(patches[name].Clusters, &clusters[i])
	}
	return slices.SortedFunc(maps.Values(patches), func(a, b *patch) int { return cmp.Compare(a.Name, b.Name) })
}
