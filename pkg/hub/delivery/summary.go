package delivery

import (
	"cmp"
	"fmt"
	"slices"

	workv1 "open-cluster-management.io/api/work/v1"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/rollout"
)

const causesShown = 10

// Summary is where a plan stands. The same situation always gives the same words.
type Summary struct {
	// Revision is the revision being delivered: the plan's, unless the source failed or the rollout was undone.
	Revision string
	// Reason is one of the axlev1.Rollout* reasons, and Message explains it in one line, with the next step.
	Reason, Message string
	// Complete tells whether every online cluster has finished with Revision, and no removal is outstanding.
	Complete bool
	// Pinned tells whether an undo or a rollback is in force.
	Pinned bool
	// Clusters holds, by name, the selected clusters and those that have yet to lose the content.
	Clusters []ClusterStatus
	// Counts adds up to len(Clusters).
	Counts map[rollout.State]int
	// Causes groups the clusters that are not ready: at most ten, worst first.
	Causes []axlev1.RolloutCause
}

// ClusterStatus is where one cluster stands.
type ClusterStatus struct {
	Name  string
	State rollout.State
	// Cause says why the cluster is not Ready.
	Cause string
	// Selected is false for a cluster that is kept while it is offline, or whose removal is held or under way.
	Selected bool
	// Current tells whether the cluster has been sent the wanted content.
	Current bool
	// Revision is the revision that it was last sent, if any.
	Revision string
	// Applied tells whether its agent has applied what it was last sent.
	Applied bool
	// Health is its last report on what it was last sent, even if it is now offline or waiting; empty if it has no work.
	Health rollout.State
	// Work is its ManifestWork without the spec, or nil. It is shared with the cache: do not change it.
	Work *workv1.ManifestWork
}

// tally fills Counts and Causes from Clusters.
func (s *Summary) tally() {
	type key struct {
		state rollout.State
		cause string
	}
	slices.SortFunc(s.Clusters, func(a, b ClusterStatus) int { return cmp.Compare(a.Name, b.Name) })
	s.Counts = map[rollout.State]int{}
	groups := map[key][]string{}
	for _, c := range s.Clusters {
		s.Counts[c.State]++
		if c.State != rollout.Ready {
			groups[key{c.State, c.Cause}] = append(groups[key{c.State, c.Cause}], c.Name)
		}
	}
	for k, names := range groups {
		s.Causes = append(s.Causes, axlev1.RolloutCause{
			State: string(k.state), Message: kube.Message(k.cause), Count: len(names), Clusters: kube.Names(names),
		})
	}
	rank := func(c axlev1.RolloutCause) int { return slices.Index(rollout.States, rollout.State(c.State)) }
	slices.SortFunc(s.Causes, func(a, b axlev1.RolloutCause) int {
		return cmp.Or(rank(a)-rank(b), b.Count-a.Count, cmp.Compare(a.Message, b.Message))
	})
	s.Causes = s.Causes[:min(len(s.Causes), causesShown)]
}

// worst describes the first cause, with its clusters.
func (s *Summary) worst() string {
	if len(s.Causes) == 0 {
		return ""
	}
	return fmt.Sprintf("%s (%s)", s.Causes[0].Message, s.Causes[0].Clusters)
}
