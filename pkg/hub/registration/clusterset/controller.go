// Package clusterset keeps the built-in ManagedClusterSets, and reports on sets and their bindings.
package clusterset

import (
	"context"
	"errors"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/workqueue"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/schedule"
)

// +kubebuilder:rbac:groups=cluster.open-cluster-management.io,resources=managedclustersets,verbs=get;list;watch;create;update
// +kubebuilder:rbac:groups=cluster.open-cluster-management.io,resources=managedclustersets/bind,resourceNames=global,verbs=create
// +kubebuilder:rbac:groups=cluster.open-cluster-management.io,resources=managedclustersetbindings,verbs=get;list;watch
// +kubebuilder:rbac:groups=cluster.open-cluster-management.io,resources=managedclustersets/status;managedclustersetbindings/status,verbs=update

const (
	autoUpdateAnnotation = "cluster.open-cluster-management.io/autoupdate"
	// recountDelay lets one look at the fleet serve a burst of cluster changes.
	recountDelay = 250 * time.Millisecond
)

var builtIn = map[string]clusterv1beta2.ManagedClusterSelector{
	schedule.DefaultSet: {SelectorType: clusterv1beta2.ExclusiveClusterSetLabel},
	schedule.GlobalSet:  {SelectorType: clusterv1beta2.LabelSelector, LabelSelector: &metav1.LabelSelector{}},
}

type queue = workqueue.TypedRateLimitingInterface[reconcile.Request]

// Setup adds the controllers of sets and bindings to a manager.
func Setup(mgr ctrl.Manager) error {
	sets, bindings := &sets{mgr.GetClient()}, &bindings{mgr.GetClient()}
	return errors.Join(
		ctrl.NewControllerManagedBy(mgr).
			For(&clusterv1beta2.ManagedClusterSet{}).
			Watches(&clusterv1.ManagedCluster{}, sets.recount(), builder.WithPredicates(predicate.LabelChangedPredicate{})).
			WatchesRawSource(source.Func(func(_ context.Context, q queue) error {
				for name := range builtIn {
					q.Add(reconcile.Request{NamespacedName: client.ObjectKey{Name: name}})
				}
				return nil
			})).
			Complete(sets),
		ctrl.NewControllerManagedBy(mgr).
			For(&clusterv1beta2.ManagedClusterSetBinding{}).
			Watches(&clusterv1beta2.ManagedClusterSet{}, handler.EnqueueRequestsFromMapFunc(bindings.of), builder.WithPredicates(predicate.GenerationChangedPredicate{})).
			Complete(reconcile.AsReconciler(mgr.GetClient(), bindings)),
	)
}

type sets struct{ client client.Client }

// recount revisits the sets that a cluster's labels, old or new, put it in.
func (r *sets) recount() handler.EventHandler {
	holding := func(ctx context.Context, cluster client.Object, q queue) {
		all := &clusterv1beta2.ManagedClusterSetList{}
		if err := r.client.List(ctx, all, client.UnsafeDisableDeepCopy); err != nil {
			ctrl.LoggerFrom(ctx).Error(err, "Cannot list sets")
		}
		for i := range all.Items {
			if rule, err := schedule.NewSet(&all.Items[i]); err == nil && rule.Has(cluster.GetLabels()) {
				q.AddAfter(reconcile.Request{NamespacedName: client.ObjectKey{Name: rule.Name}}, recountDelay)
			}
		}
	}
	return handler.Funcs{
		CreateFunc: func(ctx context.Context, e event.CreateEvent, q queue) { holding(ctx, e.Object, q) },
		DeleteFunc: func(ctx context.Context, e event.DeleteEvent, q queue) { holding(ctx, e.Object, q) },
		UpdateFunc: func(ctx context.Context, e event.UpdateEvent, q queue) {
			holding(ctx, e.ObjectOld, q)
			holding(ctx, e.ObjectNew, q)
		},
	}
}

// Reconcile restores a built-in set, and says of any set whether it is empty.
func (r *sets) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	set := &clusterv1beta2.ManagedClusterSet{}
	selector, kept := builtIn[request.Name]
	switch err := r.client.Get(ctx, request.NamespacedName, set); {
	case apierrors.IsNotFound(err) && kept:
		set.Name, set.Spec.ClusterSelector = request.Name, *selector.DeepCopy()
		return ctrl.Result{}, client.IgnoreAlreadyExists(r.client.Create(ctx, set))
	case err != nil:
		return ctrl.Result{}, client.IgnoreNotFound(err)
	case kept && set.Annotations[autoUpdateAnnotation] != "false" && !equality.Semantic.DeepEqual(set.Spec.ClusterSelector, selector):
		set.Spec.ClusterSelector = *selector.DeepCopy()
		return ctrl.Result{}, kube.IgnoreConflict(r.client.Update(ctx, set))
	}
	condition, err := r.emptiness(ctx, set)
	if err != nil {
		return ctrl.Result{}, err
	}
	condition.Type, condition.ObservedGeneration = clusterv1beta2.ManagedClusterSetConditionEmpty, set.Generation
	return ctrl.Result{}, kube.IgnoreConflict(kube.UpdateStatus(ctx, r.client, set, func() { meta.SetStatusCondition(&set.Status.Conditions, condition) }))
}

// emptiness gives no count, which would cost a write for every cluster that joins.
func (r *sets) emptiness(ctx context.Context, set *clusterv1beta2.ManagedClusterSet) (metav1.Condition, error) {
	rule, invalid := schedule.NewSet(set)
	if invalid != nil {
		// Only an edit mends a selector.
		return metav1.Condition{Status: metav1.ConditionUnknown, Reason: "InvalidSelector", Message: kube.Message(invalid.Error())}, nil
	}
	clusters := &clusterv1.ManagedClusterList{}
	err := r.client.List(ctx, clusters, client.UnsafeDisableDeepCopy)
	if !slices.ContainsFunc(clusters.Items, func(cluster clusterv1.ManagedCluster) bool { return rule.Has(cluster.Labels) }) {
		return metav1.Condition{Status: metav1.ConditionTrue, Reason: "NoClusterMatched", Message: "No cluster is in this set"}, err
	}
	return metav1.Condition{Status: metav1.ConditionFalse, Reason: "ClustersSelected", Message: "At least one cluster is in this set"}, nil
}

type bindings struct{ client client.Client }

func (r *bindings) of(ctx context.Context, set client.Object) []reconcile.Request {
	all := &clusterv1beta2.ManagedClusterSetBindingList{}
	if err := r.client.List(ctx, all, client.UnsafeDisableDeepCopy); err != nil {
		ctrl.LoggerFrom(ctx).Error(err, "Cannot list set bindings")
	}
	var requests []reconcile.Request
	for i := range all.Items {
		if binding := &all.Items[i]; binding.Spec.ClusterSet == set.GetName() {
			requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(binding)})
		}
	}
	return requests
}

// Reconcile says whether a binding's set exists.
func (r *bindings) Reconcile(ctx context.Context, binding *clusterv1beta2.ManagedClusterSetBinding) (ctrl.Result, error) {
	name := binding.Spec.ClusterSet
	bound, reason, message := true, "ClusterSetBound", "Placements in this namespace may choose from set "+name
	if err := r.client.Get(ctx, client.ObjectKey{Name: name}, &clusterv1beta2.ManagedClusterSet{}); apierrors.IsNotFound(err) {
		bound, reason, message = false, "ClusterSetNotFound", "ManagedClusterSet "+name+" does not exist"
	} else if err != nil {
		return ctrl.Result{}, err
	}
	return ctrl.Result{}, kube.IgnoreConflict(kube.UpdateStatus(ctx, r.client, binding, func() {
		kube.SetCondition(&binding.Status.Conditions, binding, clusterv1beta2.ClusterSetBindingBoundType, bound, reason, message)
	}))
}
