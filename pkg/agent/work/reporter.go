package work

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/conversion"
	"k8s.io/apimachinery/pkg/types"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/pkg/agent/mirror"
)

const (
	// interimDelay holds back a status that another is expected to replace.
	interimDelay = 2 * time.Second
	hubTimeout   = 30 * time.Second
)

// reporter sends statuses apart from the passes that make them, so that repair never waits for the hub.
type reporter struct {
	hub       client.Client
	namespace string
	works     *mirror.Mirror[*workv1.ManifestWork]
	queue     mirror.Queue
	patience  mirror.Patience

	mu     sync.Mutex
	unsent map[string]*report
}

type report struct {
	uid    types.UID
	status workv1.ManifestWorkStatus
	// interimSince is when the work began to have only statuses that others are to replace, or zero.
	interimSince time.Time
}

// report queues a work's status.
func (r *reporter) report(work *workv1.ManifestWork, status workv1.ManifestWorkStatus, interim bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	var since time.Time
	if earlier := r.unsent[work.Name]; earlier != nil {
		since = earlier.interimSince
	}
	r.unsent[work.Name] = &report{work.UID, status, r.patience.Track(since, interim)}
	r.queue.Add(work.Name)
}

func (r *reporter) pending(name string) *report {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.unsent[name]
}

// latest is the newest status of a work, sent or not.
func (r *reporter) latest(work *workv1.ManifestWork) workv1.ManifestWorkStatus {
	if pending := r.pending(work.Name); pending != nil && pending.uid == work.UID {
		return pending.status
	}
	// The report may have been sent since work was read.
	if current := r.works.Get(r.namespace, work.Name); current != nil && current.UID == work.UID {
		return current.Status
	}
	return work.Status
}

// knows tells whether a change to a work is only the echo of a report.
func (r *reporter) knows(work *workv1.ManifestWork) bool {
	pending := r.pending(work.Name)
	return pending != nil && slices.Contains(work.Finalizers, workv1.ManifestWorkFinalizer) && sameStatus(pending.status, work.Status)
}

func (r *reporter) send(ctx context.Context, name string) error {
	pending, work := r.pending(name), r.works.Get(r.namespace, name)
	if pending == nil {
		return nil
	}
	if wait := r.patience.Left(pending.interimSince, interimDelay); wait > 0 {
		r.queue.AddAfter(name, wait)
		return nil
	}
	if work != nil && work.UID == pending.uid && !sameStatus(work.Status, pending.status) {
		ctx, cancel := context.WithTimeout(ctx, hubTimeout)
		defer cancel()
		// The server keeps the spec that it has, so the manifests need not travel back.
		update := &workv1.ManifestWork{ObjectMeta: *work.ObjectMeta.DeepCopy(), Status: *pending.status.DeepCopy()}
		if err := r.hub.Status().Update(ctx, update); err == nil {
			r.works.Put(update)
		} else if !apierrors.IsNotFound(err) {
			return fmt.Errorf("writing the status: %w", err)
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.unsent[name] == pending {
		delete(r.unsent, name)
	}
	return nil
}

var statusEquality = conversion.EqualitiesOrDie(func(a, b metav1.Time) bool { return a.Unix() == b.Unix() })

// sameStatus compares times to the second, as they are stored.
func sameStatus(a, b workv1.ManifestWorkStatus) bool { return statusEquality.DeepEqual(a, b) }
