package placement

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"

	"github.com/axlefleet/axle/pkg/schedule"
)

const pageSize = 100

// reasonStandIn marks a stand-in's decision, so that it gives way even after a restart.
const reasonStandIn = "StandIn"

// page is a PlacementDecision as it should be.
type page struct {
	name       string
	held       bool
	groupIndex int
	groupName  string
	decisions  []clusterv1beta1.ClusterDecision
	// stored is the object as it is; it has no resourceVersion until it exists.
	stored *clusterv1beta1.PlacementDecision
}

// paginate lays a result out in pages: the decisions, of which there is at least one page, and then the held clusters.
func paginate(ref Ref, result schedule.Result) []*page {
	var pages []*page
	add := func(p page) {
		p.name = fmt.Sprintf("%s-decision-%d", ref.Name, len(pages)+1)
		pages = append(pages, &p)
	}
	reason := func(name string, usual schedule.Reason) string {
		if _, standsIn := slices.BinarySearch(result.StandIns, name); standsIn {
			return reasonStandIn
		}
		return string(usual)
	}
	for i, group := range result.Groups {
		for choices := range slices.Chunk(group.Choices, pageSize) {
			p := page{groupIndex: i, groupName: group.Name}
			for _, c := range choices {
				p.decisions = append(p.decisions, clusterv1beta1.ClusterDecision{ClusterName: c.Name, Score: c.Score, Reason: reason(c.Name, "")})
			}
			add(p)
		}
	}
	if len(pages) == 0 {
		add(page{decisions: []clusterv1beta1.ClusterDecision{}})
	}
	for i, names := range slices.Collect(slices.Chunk(result.Held, pageSize)) {
		p := &page{name: fmt.Sprintf("%s-held-%d", ref.Name, i+1), held: true}
		for _, name := range names {
			p.decisions = append(p.decisions, clusterv1beta1.ClusterDecision{ClusterName: name, Reason: reason(name, schedule.Offline)})
		}
		pages = append(pages, p)
	}
	return pages
}

func (p *page) labels(ref Ref) map[string]string {
	switch chosenBy, heldBy := ref.labels(); {
	case p.held:
		return map[string]string{heldBy: ref.Name}
	case ref.Kind == KindRule:
		return map[string]string{chosenBy: ref.Name}
	default:
		return map[string]string{
			chosenBy:                               ref.Name,
			clusterv1beta1.DecisionGroupIndexLabel: strconv.Itoa(p.groupIndex),
			clusterv1beta1.DecisionGroupNameLabel:  p.groupName,
		}
	}
}

// keepInPlace leaves each cluster on the page that lists it, if that is one of its group's and has room. Otherwise one
// new cluster would shift all those after it, and rewrite every page of a large group, one after another.
func keepInPlace(pages []*page) {
	for len(pages) > 0 && !pages[0].held {
		size := slices.IndexFunc(pages, func(p *page) bool { return p.held || p.groupIndex != pages[0].groupIndex })
		if size < 0 {
			size = len(pages)
		}
		if size > 1 {
			redeal(pages[:size])
		}
		pages = pages[size:]
	}
}

// redeal leaves no page empty, since a group has no more pages than it needs.
func redeal(group []*page) {
	var all, homeless []clusterv1beta1.ClusterDecision
	homes := map[string]*page{}
	for _, p := range group {
		all, p.decisions = append(all, p.decisions...), nil
		for _, d := range p.stored.Status.Decisions {
			homes[d.ClusterName] = p
		}
	}
	for _, d := range all {
		if home := homes[d.ClusterName]; home != nil && len(home.decisions) < pageSize {
			home.decisions = append(home.decisions, d)
		} else {
			homeless = append(homeless, d)
		}
	}
	for _, p := range group {
		room := min(pageSize-len(p.decisions), len(homeless))
		p.decisions, homeless = append(p.decisions, homeless[:room]...), homeless[room:]
		slices.SortFunc(p.decisions, func(a, b clusterv1beta1.ClusterDecision) int { return strings.Compare(a.ClusterName, b.ClusterName) })
	}
}

// step is new content for a page.
type step struct {
	page      *page
	decisions []clusterv1beta1.ClusterDecision
}

// nextWave returns writes that are safe in any order: none takes a wanted cluster off a page before the page where
// it belongs lists it. It returns nothing once every page is right.
func nextWave(pages []*page) []step {
	unsettled := map[string]*page{}
	for _, p := range pages {
		for _, d := range p.decisions {
			unsettled[d.ClusterName] = p
		}
	}
	for _, p := range pages {
		for _, d := range p.stored.Status.Decisions {
			if unsettled[d.ClusterName] == p {
				delete(unsettled, d.ClusterName)
			}
		}
	}
	var safe, blocked []step
	for _, p := range pages {
		if slices.Equal(p.decisions, p.stored.Status.Decisions) {
			continue
		}
		leaving := slices.DeleteFunc(slices.Clone(p.stored.Status.Decisions), func(d clusterv1beta1.ClusterDecision) bool {
			return unsettled[d.ClusterName] == nil
		})
		if len(leaving) == 0 {
			safe = append(safe, step{p, p.decisions})
		} else if slices.ContainsFunc(p.decisions, func(d clusterv1beta1.ClusterDecision) bool { return unsettled[d.ClusterName] != nil }) {
			blocked = append(blocked, step{p, slices.Concat(p.decisions, leaving)})
		}
	}
	if len(safe) > 0 {
		return safe
	}
	// The pages wait for each other. Each takes in its new clusters first, and is too long for a moment.
	return blocked
}
