package placement

import (
	"flag"
	"fmt"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/util/sets"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	"pgregory.net/rapid"

	"github.com/axlefleet/axle/pkg/schedule"
)

func init() { _ = flag.Set("rapid.seed", "1") }

func TestAMovingClusterIsAlwaysOnSomePage(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pages := make([]*page, 4)
		for i := range pages {
			pages[i] = &page{stored: &clusterv1beta1.PlacementDecision{}}
		}
		staying := sets.New[string]()
		for i := range 12 {
			d := clusterv1beta1.ClusterDecision{ClusterName: fmt.Sprint(i)}
			from, to := rapid.IntRange(-1, 3).Draw(t, "from"), rapid.IntRange(-1, 3).Draw(t, "to")
			if from >= 0 {
				pages[from].stored.Status.Decisions = append(pages[from].stored.Status.Decisions, d)
			}
			if to >= 0 {
				pages[to].decisions = append(pages[to].decisions, d)
			}
			if from >= 0 && to >= 0 {
				staying.Insert(d.ClusterName)
			}
		}
		for wave := nextWave(pages); len(wave) > 0; wave = nextWave(pages) {
			// Any of a wave's writes may be the last before a crash.
			wave = rapid.Permutation(wave).Draw(t, "order")
			for _, s := range wave[:rapid.IntRange(1, len(wave)).Draw(t, "done")] {
				s.page.stored.Status.Decisions = s.decisions
				absent := staying.Clone()
				for _, p := range pages {
					for _, d := range p.stored.Status.Decisions {
						absent.Delete(d.ClusterName)
					}
				}
				if len(absent) > 0 {
					t.Fatalf("%v are on no page", sets.List(absent))
				}
			}
		}
		for i, p := range pages {
			if !slices.Equal(p.decisions, p.stored.Status.Decisions) {
				t.Fatalf("page %d ends as %v, want %v", i, p.stored.Status.Decisions, p.decisions)
			}
		}
	})
}

func TestOneClusterRewritesOnePage(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		chosen, stored := sets.New[string](), map[string][]clusterv1beta1.ClusterDecision{}
		publish := func() (pages []*page, rewritten int) {
			var group schedule.Group
			for _, name := range sets.List(chosen) {
				group.Choices = append(group.Choices, schedule.Choice{Name: name})
			}
			pages = paginate(Ref{Name: "all"}, schedule.Result{Groups: []schedule.Group{group}})
			for _, p := range pages {
				p.stored = &clusterv1beta1.PlacementDecision{Status: clusterv1beta1.PlacementDecisionStatus{Decisions: stored[p.name]}}
			}
			keepInPlace(pages)
			clear(stored)
			var listed []string
			for _, p := range pages {
				if stored[p.name] = p.decisions; !slices.Equal(p.decisions, p.stored.Status.Decisions) {
					rewritten++
				}
				if len(p.decisions) == 0 || len(p.decisions) > pageSize {
					t.Fatalf("%s lists %d clusters", p.name, len(p.decisions))
				}
				for _, d := range p.decisions {
					listed = append(listed, d.ClusterName)
				}
			}
			if slices.Sort(listed); !slices.Equal(listed, sets.List(chosen)) {
				t.Fatalf("the pages list %v, want %v", listed, sets.List(chosen))
			}
			return pages, rewritten
		}
		for i := range rapid.IntRange(295, 305).Draw(t, "clusters") {
			chosen.Insert(fmt.Sprint(2 * i))
		}
		before, _ := publish()
		for _, i := range rapid.SliceOfN(rapid.IntRange(0, 600), 1, 10).Draw(t, "changes") {
			chosen = chosen.SymmetricDifference(sets.New(fmt.Sprint(i)))
			after, rewritten := publish()
			if len(after) >= len(before) && rewritten != 1 {
				t.Fatalf("one cluster rewrote %d pages", rewritten)
			}
			if _, rewritten = publish(); rewritten != 0 {
				t.Fatalf("no change rewrote %d pages", rewritten)
			}
			before = after
		}
	})
}
