package delivery

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// expireFinishedWorks honours deleteOption.ttlSecondsAfterFinished, which an agent has no right to do.
func expireFinishedWorks(mgr ctrl.Manager, e *Engine) error {
	return ctrl.NewControllerManagedBy(mgr).Named("work-expiry").For(&workv1.ManifestWork{}).
		WithEventFilter(predicate.NewPredicateFuncs(func(obj client.Object) bool { return !expiryOf(obj.(*workv1.ManifestWork)).IsZero() })).
		Complete(reconcile.AsReconciler(e.client, expiry{e}))
}

type expiry struct{ engine *Engine }

func (x expiry) Reconcile(ctx context.Context, work *workv1.ManifestWork) (ctrl.Result, error) {
	due := expiryOf(work)
	if left := time.Until(due); left > 0 {
		return ctrl.Result{RequeueAfter: left}, nil
	}
	if due.IsZero() {
		return ctrl.Result{}, nil
	}
	return ctrl.Result{}, x.engine.deleteWork(ctx, work)
}

// expiryOf is when a work is to be deleted, or zero. One with an owner stays: it would be made again, and run again.
func expiryOf(work *workv1.ManifestWork) time.Time {
	option, complete := work.Spec.DeleteOption, meta.FindStatusCondition(work.Status.Conditions, workv1.WorkComplete)
	if option == nil || option.TTLSecondsAfterFinished == nil || complete == nil || complete.Status != metav1.ConditionTrue {
		return time.Time{}
	}
	if _, owned := ownerOf(work); owned || !work.DeletionTimestamp.IsZero() {
		return time.Time{}
	}
	const century = 100 * 365 * 24 * 60 * 60 // More would overflow a Duration, and come out as the past.
	return complete.LastTransitionTime.Add(time.Duration(min(*option.TTLSecondsAfterFinished, century)) * time.Second)
}
