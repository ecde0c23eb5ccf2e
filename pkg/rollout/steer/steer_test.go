package steer

import (
	"fmt"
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

func TestUndoOfAGitRepoGoesByWhenEachBundleChanged(t *testing.T) {
	// Commit cN was made at second N.
	changedAt := func(seconds ...int64) (r axlev1.Rollout) {
		for i, second := range seconds {
			commit := fmt.Sprint("c", second)
			r.Status.History = append(r.Status.History, axlev1.RolloutRevision{Number: int64(i + 1), First: commit, Revision: commit, Started: metav1.Unix(second, 0)})
		}
		return r
	}
	bundles := []axlev1.Rollout{changedAt(1, 2), changedAt(1, 3), changedAt(1, 4), changedAt(3)}
	for to, want := range map[string]string{"": "--1-", "c1": "111-", "c2": "211-"} {
		got := ""
		for i := range bundles {
			target, err := undoTarget(&bundles[i], bundles, to)
			if err != nil {
				t.Fatal(err)
			}
			if target == nil {
				got += "-"
			} else {
				got += target.Revision[1:]
			}
		}
		if got != want {
			t.Errorf("to %q: the bundles return to %s, want %s", to, got, want)
		}
	}
}
