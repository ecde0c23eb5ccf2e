// Package rollout decides which clusters take a change next. It is a function of values: it has no client, no clock
// and no memory, so a restarted hub decides exactly as the one that was killed.
package rollout

import "time"

// State is where one cluster stands. Every view spells these alike.
type State string

// The states of a cluster.
const (
	// Ready has the wanted revision, healthy.
	Ready State = "Ready"
	// Progressing has been sent the wanted revision and is not healthy yet.
	Progressing State = "Progressing"
	// Waiting has not been sent the wanted revision.
	Waiting State = "Waiting"
	// Paused is Waiting because someone said so.
	Paused State = "Paused"
	// Drifted is Ready, but edited on the cluster and not repaired.
	Drifted State = "Drifted"
	// Failed could not be given the wanted revision, is unhealthy on it, or missed the deadline.
	Failed State = "Failed"
	// Offline is not reporting, so nothing is known of it.
	Offline State = "Offline"
)

// States lists every state, worst first.
var States = []State{Failed, Drifted, Progressing, Paused, Waiting, Offline, Ready}

// Strategy orders and paces the clusters of its stages. A limit of zero is no limit.
type Strategy struct {
	// Stages are taken in order.
	Stages []Stage
	// MaxConcurrency caps the clusters that have the new revision and have neither finished nor failed.
	MaxConcurrency int
	// MaxUnavailable caps the clusters that are unhealthy on any revision. It holds back only those that are healthy now.
	MaxUnavailable int
	// MaxNew caps the clusters that get their first revision in one step.
	MaxNew int
	// MaxUnfinishedStages is how many earlier stages may be over their MaxUnfinished when a stage begins.
	MaxUnfinishedStages int
	// Soak is how long a cluster must stay healthy to have finished.
	Soak time.Duration
	// Deadline is how long a cluster may be Progressing before it has Failed.
	Deadline time.Duration
}

// Stage is a group of clusters. By default the next stage waits until each is offline or has finished.
type Stage struct {
	Name string
	// Clusters are changed in this order. A cluster in several stages belongs to the first.
	Clusters []string
	// MaxUnavailable is Strategy.MaxUnavailable for this stage alone.
	MaxUnavailable int
	// MaxUnfinished is how many clusters may be unfinished when the next stage begins.
	MaxUnfinished int
	// MaxFailures, when set, excuses that many failed clusters and halts the strategy at one more.
	// When nil, a failed cluster is only unfinished.
	MaxFailures *int
	// Approval makes the stage wait for a person.
	Approval bool
}

// Cluster is what is known of one target.
type Cluster struct {
	Name string
	// Current tells whether it has been sent the wanted revision.
	Current bool
	// Health is Ready, Drifted, Progressing or Failed on whatever it was last sent, and empty if that was nothing.
	Health State
	// Cause explains Health.
	Cause string
	// Since is when Health began, and never before the cluster was last sent something.
	Since time.Time
	// Offline clusters hold nothing up. A paced rollout changes them only once they are back.
	Offline bool
	// Hold, when set, keeps a cluster that is not Current as it is.
	Hold *Hold
}

// Hold is a reason not to change a cluster.
type Hold struct {
	// State is Waiting, Paused, or Failed for a cluster whose content could not be made.
	State State
	Cause string
	// Aside lets later stages go on without this cluster.
	Aside bool
}

// Step is what to do now, and where that leaves the rollout.
type Step struct {
	// Clusters has an entry for each cluster given, in the same order.
	Clusters []Verdict
	// Halted says why no more clusters of some strategy are changed: "12 failed, 10 allowed".
	Halted string
	// Stage names the first unfinished stage, "2 of 3 (eu-west)", if its strategy has several.
	Stage string
	// Approvals names the stages that wait only for a person.
	Approvals []string
	// Finished tells whether every cluster that is not offline or aside has finished, or is an excused failure.
	Finished bool
	// Wake is when time alone changes the answer, or zero.
	Wake time.Time
}

// Verdict is the decision for one cluster.
type Verdict struct {
	// Send tells the caller to give the cluster the wanted revision.
	Send  bool
	State State
	Cause string
}

// Earliest returns the earlier of two times, of which zero means never.
func Earliest(a, b time.Time) time.Time {
	if a.IsZero() || (!b.IsZero() && b.Before(a)) {
		return b
	}
	return a
}
