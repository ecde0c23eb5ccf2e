package delivery

import (
	"time"

	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// A pass costs time in proportion to its clusters, so news for a large owner is gathered for longer.
const (
	gatherPerCluster = 400 * time.Microsecond
	maxGather        = 2 * time.Second

	// hasteFactor is how many times as often a change of targets may start a pass as a report may.
	hasteFactor = 4
	// One change of targets comes as several events: a cluster, its decision, the placement's status.
	hasteDelayShare = 32
)

func (o *owner) gather() time.Duration {
	if o == nil {
		return 0
	}
	return min(time.Duration(len(o.clusters))*gatherPerCluster, maxGather)
}

// haste paces the passes that somebody is waiting for.
type haste struct{ due time.Time }

// next is how long such a pass waits: a moment after a quiet time, and longer in a stream of changes.
func (h *haste) next(now time.Time, gather time.Duration) time.Duration {
	if h.due.Before(now) {
		h.due = now.Add(max(gather/hasteDelayShare, h.due.Add(gather/hasteFactor).Sub(now)))
	}
	return h.due.Sub(now)
}

// nudgeLocked wakes an owner for news that is one of many, such as an agent's report.
func (e *Engine) nudgeLocked(key ownerKey) { e.wakeLocked(key, e.owners[key].gather()) }

// hurryLocked wakes an owner for news that changes what should run where.
func (e *Engine) hurryLocked(key ownerKey) {
	var after time.Duration
	if o := e.owners[key]; o != nil {
		after = o.haste.next(time.Now(), o.gather())
	}
	e.wakeLocked(key, after)
}

// wakeLocked relies on the queue to keep the earliest of the times that it is given.
func (e *Engine) wakeLocked(key ownerKey, after time.Duration) {
	if q := e.queues[key.kind]; q != nil {
		q.AddAfter(reconcile.Request{NamespacedName: key.NamespacedName}, after)
	}
}
