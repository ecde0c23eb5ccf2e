package steer

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
)

func TestUndoOfAGitRepoTakesOnlyTheBundlesConcerned(t *testing.T) {
	const a, b, c = "aaaaaaa1111", "bbbbbbb2222", "ccccccc3333"
	good := new(metav1.Now())
	bundles := []axlev1.Rollout{
		{Status: axlev1.RolloutStatus{History: []axlev1.RolloutRevision{
			{Number: 1, First: a, Revision: a, Succeeded: good}, {Number: 2, First: b, Revision: b}, {Number: 3, First: c, Revision: c},
		}}},
		// The last commit changed nothing in this one.
		{Status: axlev1.RolloutStatus{History: []axlev1.RolloutRevision{{Number: 1, First: a, Revision: a}, {Number: 2, First: b, Revision: c}}}},
		// This one is new.
		{Status: axlev1.RolloutStatus{History: []axlev1.RolloutRevision{{Number: 1, First: c, Revision: c}}}},
	}
	for to, want := range map[string][3]int64{"": {1, 0, 0}, "aaaaaaa": {1, 1, 0}, b: {2, 2, 0}} {
		var got [3]int64
		for i := range bundles {
			target, err := undoTarget(&bundles[i], bundles, to)
			if err != nil {
				t.Fatal(err)
			}
			if target != nil {
				got[i] = target.Number
			}
		}
		if got != want {
			t.Errorf("to %q: got revisions %v, want %v", to, got, want)
		}
	}
	if _, err := undoTarget(&bundles[0], bundles, "1"); err == nil {
		t.Error("a number means something else in each Bundle, yet was accepted")
	}
}
