package registration

import (
	"context"
	"errors"
	"fmt"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/events"
	"k8s.io/client-go/util/workqueue"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/axlefleet/axle/pkg/hub/registration/clusterset"
	"github.com/axlefleet/axle/pkg/hub/registration/importer"
	"github.com/axlefleet/axle/pkg/hub/shard"
	"github.com/axlefleet/axle/pkg/join"
	"github.com/axlefleet/axle/pkg/kube"
)

const (
	reasonAccepted = "HubClusterAdminAccepted"
	reasonDenied   = "HubClusterAdminDenied"
	reasonError    = "Error"

	eventSource = "axle-registration"
	// clusterWorkers is above the hub's default because a pass mostly waits for etcd, which commits in batches.
	clusterWorkers = 32
	passTimeout    = 2 * time.Minute
	longestRetry   = 30 * time.Second
)

// clusters is the one writer of what the hub says about a ManagedCluster, so that its changes share a write.
type clusters struct {
	// client reads its own writes. It must write only objects that the manager caches.
	client client.Client
	// plain writes whatever else, and live reads it.
	plain      client.Writer
	live       client.Reader
	heartbeats *heartbeats
	seats      *seats
	events     events.EventRecorder
}

func setupClusters(mgr ctrl.Manager, replica *shard.Replica, consistent client.Client, maxClusters int) error {
	// Each replica hears every cluster, so that one which changes hands gets no new grace.
	beats, err := newHeartbeats(replica.Holders(mgr))
	if err != nil {
		return err
	}
	r := &clusters{client: consistent, plain: mgr.GetClient(), live: mgr.GetAPIReader(), heartbeats: beats, events: mgr.GetEventRecorder(eventSource)}
	r.seats = &seats{cache: mgr.GetClient(), limit: maxClusters}
	byLabel := handler.EnqueueRequestsFromMapFunc(labelledCluster)
	// What a pass creates needs no second pass; what is found at the start may have lost its cluster.
	changes := builder.WithPredicates(predicate.Funcs{CreateFunc: func(e event.CreateEvent) bool { return e.IsInInitialList }})
	deletions := builder.WithPredicates(predicate.Funcs{DeleteFunc: func(e event.DeleteEvent) bool {
		beats.forget(e.Object.GetName())
		return true
	}})
	b := ctrl.NewControllerManagedBy(mgr).
		Named("registration").
		For(&clusterv1.ManagedCluster{}, deletions).
		Watches(&corev1.Namespace{}, &handler.EnqueueRequestForObject{}, changes).
		Watches(&rbacv1.ClusterRole{}, byLabel, changes).
		Watches(&rbacv1.ClusterRoleBinding{}, byLabel, changes).
		Watches(&rbacv1.RoleBinding{}, byLabel, changes).
		Watches(&coordinationv1.Lease{}, byLabel, builder.WithPredicates(beats.predicate())).
		Watches(&clusterv1beta2.ManagedClusterSet{}, clusterset.EnqueueAssigned(mgr.GetClient()), builder.WithPredicates(predicate.GenerationChangedPredicate{}))
	_, err = replica.Build(b, shard.Work{
		Kind: &clusterv1.ManagedCluster{}, Leftovers: r.withAccess,
		Options: controller.Options{
			MaxConcurrentReconciles: clusterWorkers,
			ReconciliationTimeout:   passTimeout,
			RateLimiter:             workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](10*time.Millisecond, longestRetry),
		},
	}, r)
	return err
}

// withAccess names the clusters that have a role or binding, which a deleted one must lose.
func (r *clusters) withAccess(ctx context.Context) (requests []reconcile.Request, err error) {
	for _, list := range []client.ObjectList{&rbacv1.ClusterRoleList{}, &rbacv1.ClusterRoleBindingList{}, &rbacv1.RoleBindingList{}} {
		err = errors.Join(err, r.client.List(ctx, list, client.UnsafeDisableDeepCopy), meta.EachListItem(list, func(obj runtime.Object) error {
			requests = append(requests, labelledCluster(ctx, obj.(client.Object))...)
			return nil
		}))
	}
	return requests, err
}

func labelledCluster(_ context.Context, obj client.Object) []reconcile.Request {
	name := obj.GetLabels()[clusterv1.ClusterNameLabelKey]
	if name == "" {
		return nil
	}
	return []reconcile.Request{{NamespacedName: client.ObjectKey{Name: name}}}
}

// Reconcile implements reconcile.Reconciler.
func (r *clusters) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	cluster := &clusterv1.ManagedCluster{}
	if err := r.client.Get(ctx, request.NamespacedName, cluster); apierrors.IsNotFound(err) {
		r.heartbeats.forget(request.Name)
		return ctrl.Result{}, r.revoke(ctx, request.Name)
	} else if err != nil {
		return ctrl.Result{}, err
	}
	if cluster.DeletionTimestamp != nil {
		return r.detach(ctx, cluster)
	}
	if err := r.complete(ctx, cluster); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(kube.IgnoreConflict(err))
	}

	stored := cluster.DeepCopy()
	failure := r.judge(ctx, cluster)
	recheck, err := r.observe(ctx, cluster)
	if err != nil {
		return ctrl.Result{}, err
	}
	if err := r.report(ctx, stored, cluster); err != nil {
		return ctrl.Result{}, kube.IgnoreConflict(err)
	}
	if failure != nil {
		return ctrl.Result{}, failure
	}
	return ctrl.Result{RequeueAfter: recheck}, nil
}

// complete writes a cluster's labels, taints and finalizer, together.
func (r *clusters) complete(ctx context.Context, cluster *clusterv1.ManagedCluster) error {
	stored := cluster.DeepCopy()
	setDefaults(cluster, time.Now())
	if equality.Semantic.DeepEqual(stored, cluster) {
		return nil
	}
	return r.client.Update(ctx, cluster)
}

// judge gives a cluster its place on the hub or takes its access away, and records which in its status.
func (r *clusters) judge(ctx context.Context, cluster *clusterv1.ManagedCluster) error {
	verdict := func(accepted bool, reason, message string) {
		// No generation: every taint would cost a second write only to renumber it.
		kube.SetCondition(&cluster.Status.Conditions, unnumbered, clusterv1.ManagedClusterConditionHubAccepted, accepted, reason, message)
	}
	if !cluster.Spec.HubAcceptsClient {
		if err := r.revoke(ctx, cluster.Name); err != nil {
			return err
		}
		if meta.FindStatusCondition(cluster.Status.Conditions, clusterv1.ManagedClusterConditionHubAccepted) == nil {
			return nil
		}
		verdict(false, reasonDenied, "The hub's administrator denied this cluster; what runs on it stays")
		return r.markDenied(ctx, cluster.Name)
	}
	err := r.seats.take(ctx, cluster)
	if err == nil {
		err = r.claimNamespace(ctx, cluster.Name)
	}
	if refused, ok := errors.AsType[refusal](err); ok {
		verdict(false, reasonError, string(refused))
		return r.revoke(ctx, cluster.Name)
	}
	if err == nil {
		err = r.grant(ctx, cluster.Name)
	}
	switch {
	case err == nil:
		verdict(true, reasonAccepted, "The hub's administrator accepted this cluster")
	case !join.Admitted(cluster) && !apierrors.IsConflict(err) && !apierrors.IsAlreadyExists(err):
		// Only before admission: after it, a passing fault would stop a working agent.
		verdict(false, reasonError, err.Error())
	}
	return err
}

// observe fills in the rest of the hub's part of the status, and says when the agent's silence would change it.
func (r *clusters) observe(ctx context.Context, cluster *clusterv1.ManagedCluster) (time.Duration, error) {
	if err := clusterset.AssignNamespaces(ctx, r.client, cluster); err != nil {
		return 0, err
	}
	recheck, err := r.heartbeats.assess(ctx, cluster)
	importer.NoteProgress(cluster)
	return recheck, err
}

func (r *clusters) report(ctx context.Context, stored, cluster *clusterv1.ManagedCluster) error {
	if equality.Semantic.DeepEqual(stored.Status, cluster.Status) {
		return nil
	}
	if err := r.client.Status().Update(ctx, cluster); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("writing status: %w", err)
	}
	return nil
}
