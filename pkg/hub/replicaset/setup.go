// Package replicaset serves ManifestWorkReplicaSet, as a front end to the delivery engine.
package replicaset

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/runtime/schema"
	workv1alpha1 "open-cluster-management.io/api/work/v1alpha1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/axlefleet/axle/pkg/hub/delivery"
	"github.com/axlefleet/axle/pkg/hub/shard"
	"github.com/axlefleet/axle/pkg/kube"
)

// +kubebuilder:rbac:groups=work.open-cluster-management.io,resources=manifestworkreplicasets,verbs=list;watch;patch
// +kubebuilder:rbac:groups=work.open-cluster-management.io,resources=manifestworkreplicasets/status,verbs=update

const finalizer = workv1alpha1.ManifestWorkReplicaSetFinalizer

type replicaSet = workv1alpha1.ManifestWorkReplicaSet

// Setup adds the controller to a manager.
func Setup(_ context.Context, mgr ctrl.Manager, engine *delivery.Engine) error {
	edited := predicate.Or[client.Object](predicate.GenerationChangedPredicate{}, predicate.AnnotationChangedPredicate{})
	b := ctrl.NewControllerManagedBy(mgr).
		For(&replicaSet{}, builder.WithPredicates(edited)).
		Watches(&replicaSet{}, engine.Gathered()).
		WatchesRawSource(engine.Source(schema.GroupKind{Group: workv1alpha1.GroupName, Kind: "ManifestWorkReplicaSet"}))
	return engine.Complete(b, shard.Work{Kind: &replicaSet{}}, reconcile.AsReconciler(mgr.GetClient(), &reconciler{client: mgr.GetClient(), engine: engine}))
}

type reconciler struct {
	client client.Client
	engine *delivery.Engine
}

func (r *reconciler) Reconcile(ctx context.Context, set *replicaSet) (ctrl.Result, error) {
	if !set.DeletionTimestamp.IsZero() {
		return ctrl.Result{}, kube.IgnoreConflict(r.finalize(ctx, set))
	}
	return ctrl.Result{}, kube.IgnoreConflict(r.deliver(ctx, set))
}

func (r *reconciler) deliver(ctx context.Context, set *replicaSet) error {
	if err := kube.SetFinalizer(ctx, r.client, set, finalizer, true); err != nil {
		return fmt.Errorf("adding the finalizer: %w", err)
	}
	selections, err := selectionsOf(ctx, r.engine, set)
	if err != nil {
		return err
	}
	summary, err := r.engine.Sync(ctx, planOf(set, selections))
	if err != nil {
		return err
	}
	return kube.UpdateStatus(ctx, r.client, set, func() { report(set, selections, summary) })
}

func (r *reconciler) finalize(ctx context.Context, set *replicaSet) error {
	remaining, err := r.engine.Remove(ctx, set)
	if err != nil {
		return err
	}
	if len(remaining) > 0 && set.Spec.CascadeDeletionPolicy == workv1alpha1.Foreground {
		return kube.UpdateStatus(ctx, r.client, set, func() {
			kube.SetCondition(&set.Status.Conditions, set, conditionApplied, false, workv1alpha1.ReasonProcessing,
				"the workload is being removed from "+kube.Names(remaining))
		})
	}
	return client.IgnoreNotFound(kube.SetFinalizer(ctx, r.client, set, finalizer, false))
}
