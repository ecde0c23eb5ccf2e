// Package placement runs the scheduler for Placements and PlacementRules, and publishes what it chooses as
// PlacementDecisions. Other controllers learn the outcome through [Read].
package placement

import (
	"context"
	"fmt"
	"time"

	"k8s.io/client-go/util/workqueue"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/source"

	appsv1 "github.com/axlefleet/axle/apis/apps/v1"
	"github.com/axlefleet/axle/pkg/kube"
)

// +kubebuilder:rbac:groups=cluster.open-cluster-management.io,resources=managedclusters;managedclustersets;managedclustersetbindings;addonplacementscores;placements,verbs=get;list;watch
// +kubebuilder:rbac:groups=cluster.open-cluster-management.io,resources=placementdecisions,verbs=get;list;watch;create;update;delete
// +kubebuilder:rbac:groups=cluster.open-cluster-management.io,resources=placements/status;placements/finalizers;placementdecisions/status,verbs=update
// +kubebuilder:rbac:groups=apps.open-cluster-management.io,resources=placementrules,verbs=get;list;watch
// +kubebuilder:rbac:groups=apps.open-cluster-management.io,resources=placementrules/status;placementrules/finalizers,verbs=update

// pagesByOwner indexes PlacementDecisions by Ref.
const pagesByOwner = "placement.owner"

// Setup adds the placement controller to a manager.
func Setup(ctx context.Context, mgr ctrl.Manager) error {
	c, err := kube.ConsistentClient(mgr)
	if err != nil {
		return err
	}
	err = mgr.GetFieldIndexer().IndexField(ctx, &clusterv1beta1.PlacementDecision{}, pagesByOwner, func(page client.Object) []string {
		if ref, owned := RefOf(page); owned {
			return []string{ref.String()}
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("indexing PlacementDecisions: %w", err)
	}
	f, cache := newFleet(), mgr.GetCache()
	owners := handler.TypedEnqueueRequestsFromMapFunc(func(_ context.Context, object client.Object) []Ref {
		if ref, owned := RefOf(object); owned {
			return []Ref{ref}
		}
		return nil
	})
	// A set has no namespace, so it reaches every Placement.
	neighbours := handler.TypedEnqueueRequestsFromMapFunc(func(_ context.Context, object client.Object) []Ref {
		return f.placementsIn(object.GetNamespace())
	})
	specChanged := builder.WithPredicates(predicate.GenerationChangedPredicate{})
	return builder.TypedControllerManagedBy[Ref](mgr).
		Named("placement").
		WithOptions(controller.TypedOptions[Ref]{ReconciliationTimeout: time.Minute}).
		Watches(&clusterv1beta1.Placement{}, owners).
		Watches(&appsv1.PlacementRule{}, owners).
		Watches(&clusterv1beta1.PlacementDecision{}, owners).
		Watches(&clusterv1beta2.ManagedClusterSet{}, neighbours, specChanged).
		Watches(&clusterv1beta2.ManagedClusterSetBinding{}, neighbours, specChanged).
		WatchesRawSource(source.TypedKind(cache, &clusterv1.ManagedCluster{}, feed(f.clusterChanged))).
		WatchesRawSource(source.TypedKind(cache, &clusterv1alpha1.AddOnPlacementScore{}, feed(f.scoreChanged))).
		Complete(&reconciler{client: c, cache: cache, fleet: f})
}

// feed hands every change to apply, and queues the owners that it names. No pass starts before it has seen all
// that existed at startup, so nothing is decided on part of the fleet.
func feed[T any](apply func(object T, gone bool) []Ref) handler.TypedEventHandler[T, Ref] {
	type queue = workqueue.TypedRateLimitingInterface[Ref]
	add := func(q queue, refs []Ref) {
		for _, ref := range refs {
			q.Add(ref)
		}
	}
	return handler.TypedFuncs[T, Ref]{
		CreateFunc: func(_ context.Context, e event.TypedCreateEvent[T], q queue) { add(q, apply(e.Object, false)) },
		UpdateFunc: func(_ context.Context, e event.TypedUpdateEvent[T], q queue) { add(q, apply(e.ObjectNew, false)) },
		DeleteFunc: func(_ context.Context, e event.TypedDeleteEvent[T], q queue) { add(q, apply(e.Object, true)) },
	}
}
