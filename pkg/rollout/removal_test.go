package rollout_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/rollout"
)

func names(from, to int) []string {
	var all []string
	for i := from; i < to; i++ {
		all = append(all, fmt.Sprintf("c%04d", i))
	}
	return all
}

func TestGuardHoldsOnlyLargeRemovalsAndEmptyingEdits(t *testing.T) {
	for _, c := range []struct {
		going, staying int
		selector       string
		held           bool
	}{
		{10, 1, "edited", false}, {11, 1, "", true}, {20, 80, "edited", false}, {21, 79, "", true},
		{1, 0, "", false}, {1, 0, "edited", true},
	} {
		removal := rollout.Removal{Clusters: names(0, c.going), Staying: c.staying, Selected: c.staying, Selector: c.selector}
		allowed, held, _ := rollout.Guard(axlev1.RolloutRemovals{}, removal, epoch)
		if (held != nil) != c.held || (len(allowed) == 0) != c.held {
			t.Errorf("%+v: %d allowed, held: %v", c, len(allowed), held)
		}
	}
}

func TestAnApprovalCoversThoseClustersOnce(t *testing.T) {
	removal := rollout.Removal{Clusters: names(0, 30), Staying: 1, Selected: 1}
	_, held, waiting := rollout.Guard(axlev1.RolloutRemovals{}, removal, epoch)
	removal.Approved = []string{held.ID}
	step := func(memory axlev1.RolloutRemovals, clusters []string, want int) axlev1.RolloutRemovals {
		t.Helper()
		removal.Clusters = clusters
		allowed, _, next := rollout.Guard(memory, removal, epoch)
		if len(allowed) != want {
			t.Fatalf("%d of %d clusters may go, want %d", len(allowed), len(clusters), want)
		}
		return next
	}
	step(waiting, names(0, 31), 0)
	approved := step(waiting, names(0, 30), 30)
	halfway := step(approved, names(15, 30), 15)
	done := step(halfway, nil, 0)
	step(done, names(0, 30), 0)
}

func TestRemovalsAreCountedOverTenMinutes(t *testing.T) {
	eight := rollout.Removal{Clusters: names(0, 8), Staying: 20, Selected: 20}
	_, _, memory := rollout.Guard(axlev1.RolloutRemovals{}, eight, epoch)
	if _, held, _ := rollout.Guard(memory, eight, epoch.Add(11*time.Minute)); held != nil {
		t.Error("an old removal still counts")
	}
	_, held, memory := rollout.Guard(memory, eight, epoch.Add(9*time.Minute))
	if held == nil {
		t.Fatal("a recent removal does not count")
	}
	if _, held, _ := rollout.Guard(memory, eight, epoch.Add(time.Hour)); held == nil {
		t.Error("a held removal went ahead because time passed")
	}
}

func TestNoTrickleOfRemovalsEscapesTheGuard(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		fleet, now := names(0, rapid.IntRange(1, 200).Draw(t, "size")), epoch
		var memory axlev1.RolloutRemovals
		var removed []time.Time
		for _, n := range rapid.SliceOf(rapid.IntRange(1, 12)).Draw(t, "batches") {
			now = now.Add(time.Duration(rapid.IntRange(0, 300).Draw(t, "seconds")) * time.Second)
			n = min(n, len(fleet))
			var allowed []string
			allowed, _, memory = rollout.Guard(memory, rollout.Removal{Clusters: fleet[:n], Staying: len(fleet) - n, Selected: len(fleet) - n}, now)
			fleet = fleet[len(allowed):]
			removed = slices.DeleteFunc(append(removed, slices.Repeat([]time.Time{now}, len(allowed))...), func(at time.Time) bool { return now.Sub(at) > 10*time.Minute })
			if gone := len(removed); gone > 10 && gone*5 > gone+len(fleet) {
				t.Fatalf("%d of %d clusters lost the workload in ten minutes", gone, gone+len(fleet))
			}
		}
	})
}
