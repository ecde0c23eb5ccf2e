package delivery

import (
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	workv1 "open-cluster-management.io/api/work/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/axlefleet/axle/pkg/rollout"
)

// expireFinishedWorks honours deleteOption.ttlSecondsAfterFinished, which an agent has no right to do.
func expireFinishedWorks(mgr ctrl.Manager, e *Engine) error {
	return ctrl.NewControllerManagedBy(mgr).Named("work-expiry").For(&workv1.ManifestWork{}).
		WithEventFilter(predicate.NewPredicateFuncs(func(obj client.Object) bool { return !looseExpiry(obj.(*workv1.ManifestWork)).IsZero() })).
		Complete(reconcile.AsReconciler(e.client, expiry{e}))
}

type expiry struct{ engine *Engine }

func (x expiry) Reconcile(ctx context.Context, work *workv1.ManifestWork) (ctrl.Result, error) {
	due := looseExpiry(work)
	if left := time.Until(due); left > 0 {
		return ctrl.Result{RequeueAfter: left}, nil
	}
	if due.IsZero() {
		return ctrl.Result{}, nil
	}
	return ctrl.Result{}, x.engine.deleteWork(ctx, work)
}

// looseExpiry leaves out a work with an owner, whose pass must first record that it is not to be made again.
func looseExpiry(work *workv1.ManifestWork) time.Time {
	if _, owned := ownerOf(work); owned {
		return time.Time{}
	}
	return expiryOf(work)
}

// expiryOf is when a work is to be deleted, or zero.
func expiryOf(work *workv1.ManifestWork) time.Time {
	option, complete := work.Spec.DeleteOption, meta.FindStatusCondition(work.Status.Conditions, workv1.WorkComplete)
	if option == nil || option.TTLSecondsAfterFinished == nil || complete == nil || complete.Status != metav1.ConditionTrue {
		return time.Time{}
	}
	if !work.DeletionTimestamp.IsZero() {
		return time.Time{}
	}
	const century = 100 * 365 * 24 * 60 * 60 // More would overflow a Duration, and come out as the past.
	return complete.LastTransitionTime.Add(time.Duration(min(*option.TTLSecondsAfterFinished, century)) * time.Second)
}

// expire deletes the owner's works whose time to live is over, and keeps the record of the clusters that are done with
// their content. A work that failed stays, since the rollout goes by it.
func (p *pass) expire(closed *rollout.Hold) {
	before, after := p.record.Status.Expired, map[string][]string{}
	for id, clusters := range before {
		// A cluster that is only out of sight would run the content again on its return.
		unseen := sets.New(clusters...).Delete(p.Selection.Clusters...)
		if p.Selection.Doubt == "" {
			unseen = unseen.Intersection(sets.New(p.Selection.Held...))
		}
		if unseen.Len() > 0 {
			after[id] = unseen.UnsortedList()
		}
	}
	for _, s := range p.sites {
		if s.want == nil {
			continue
		}
		live := !s.removing && carries(s.work, s.want)
		if _, s.expired = slices.BinarySearch(before[s.want.SpecHash], s.name); !s.expired && live && closed == nil && s.health.state == rollout.Ready {
			due := expiryOf(s.work)
			if s.expired = !due.IsZero() && !due.After(p.now); !s.expired {
				p.wake = rollout.Earliest(p.wake, due)
			}
		}
		if s.expired {
			s.remove, s.health = live, health{state: rollout.Ready}
			after[s.want.SpecHash] = append(after[s.want.SpecHash], s.name)
		}
	}
	for _, clusters := range after {
		slices.Sort(clusters)
	}
	p.record.Status.Expired = after
}
