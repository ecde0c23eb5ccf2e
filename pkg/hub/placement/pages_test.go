package placement

import (
	"flag"
	"fmt"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/util/sets"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	"pgregory.net/rapid"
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
