package rollout

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
)

// Removal from more than this many clusters, and more than this share of them, within this time, needs approval.
const (
	freeRemovals       = 10
	freeRemovalPercent = 20
	removalMemory      = 10 * time.Minute
)

// Removal is a wish to take a workload off some clusters.
type Removal struct {
	// Clusters are to lose the workload, in name order.
	Clusters []string
	// Staying is the number of clusters that have the workload and keep it.
	Staying int
	// Selected is the number of clusters that the selector chooses now, and Selector changes when that is edited.
	Selected int
	Selector string
	// Approved holds the ids of the approvals given.
	Approved []string
}

// Guard decides which clusters may lose the workload now, and what approval the others wait for.
// The caller must store the new memory before it removes anything.
func Guard(memory axlev1.RolloutRemovals, r Removal, now time.Time) (
	allowed []string, held *axlev1.RolloutApproval, next axlev1.RolloutRemovals,
) {
	next = axlev1.RolloutRemovals{Selector: memory.Selector, Serial: memory.Serial, Recent: memory.Recent}
	if r.Selected > 0 {
		next.Selector = r.Selector
	}
	var asked []string
	for _, name := range r.Clusters {
		if _, ok := slices.BinarySearch(memory.Approved, name); ok {
			next.Approved = append(next.Approved, name)
		} else {
			asked = append(asked, name)
		}
	}
	if len(asked) == 0 {
		return next.Approved, nil, next
	}
	recent := slices.DeleteFunc(slices.Clone(memory.Recent), func(past axlev1.RolloutRemoval) bool {
		// A removal that is held does not go ahead merely because time has passed.
		return !memory.Held && now.Sub(past.Time.Time) >= removalMemory
	})
	count := len(asked)
	for _, past := range recent {
		count += past.Count
	}
	total := count + r.Staying
	many := count > freeRemovals && count*100 > total*freeRemovalPercent
	emptied := r.Selected == 0 && r.Selector != memory.Selector
	id := removalID(memory.Serial, asked)
	switch {
	case slices.Contains(r.Approved, id):
		next.Approved, next.Serial, next.Recent = r.Clusters, memory.Serial+1, nil
	case many || emptied:
		next.Held, next.Recent = true, recent
		return next.Approved, &axlev1.RolloutApproval{ID: id, Message: describeRemoval(len(asked), count, total)}, next
	default:
		next.Recent = record(recent, len(asked), now)
	}
	return r.Clusters, nil, next
}

// removalID names exactly these clusters, once.
func removalID(serial int64, clusters []string) string {
	sum := sha256.Sum256([]byte(strings.Join(clusters, ",")))
	return fmt.Sprintf("removal-%d-%x", serial+1, sum[:8])
}

func describeRemoval(asked, count, total int) string {
	if asked == count {
		return fmt.Sprintf("remove it from %d of %d clusters", asked, total)
	}
	return fmt.Sprintf("remove it from %d more of %d clusters, after %d in ten minutes", asked, total, count-asked)
}

func record(recent []axlev1.RolloutRemoval, count int, now time.Time) []axlev1.RolloutRemoval {
	minute := metav1.NewTime(now.Truncate(time.Minute).Add(time.Minute))
	if last := len(recent) - 1; last >= 0 && recent[last].Time.Equal(&minute) {
		recent[last].Count += count
		return recent
	}
	return append(recent, axlev1.RolloutRemoval{Time: minute, Count: count})
}
