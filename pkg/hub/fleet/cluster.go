package fleet

import (
	"cmp"
	"context"
	"fmt"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/bundle"
	"github.com/axlefleet/axle/pkg/join"
	"github.com/axlefleet/axle/pkg/kube"
)

const (
	// A change to a bundle touches every cluster's summary. Those writes wait, in proportion to their number, so that
	// they do not slow the rollout, and often one covers both "sent" and "ready".
	summaryDelayPerCluster = 8 * time.Millisecond
	maxSummaryDelay        = 10 * time.Second

	waitCheckIn = "WaitCheckIn"
)

// clusterReconciler gives a Cluster its ManagedCluster, and sums up its deployments.
type clusterReconciler struct {
	*hub
	total atomic.Int64
}

func (r *clusterReconciler) setup(mgr ctrl.Manager) error {
	counting := predicate.Funcs{
		CreateFunc: func(event.CreateEvent) bool { return r.total.Add(1) >= 0 },
		DeleteFunc: func(event.DeleteEvent) bool { return r.total.Add(-1) >= 0 },
		UpdateFunc: wasEdited,
	}
	delay := func() time.Duration {
		return min(batchDelay+time.Duration(r.total.Load())*summaryDelayPerCluster, maxSummaryDelay)
	}
	indexed := func(index string, value func(client.Object) string) handler.MapFunc {
		return func(ctx context.Context, obj client.Object) []reconcile.Request {
			return r.requests(ctx, &fleetv1.ClusterList{}, nil, client.MatchingFields{index: value(obj)})
		}
	}
	secretKey := func(secret client.Object) string { return client.ObjectKeyFromObject(secret).String() }
	members := func(ctx context.Context, set client.Object) []reconcile.Request {
		return r.requests(ctx, &fleetv1.ClusterList{}, nil, client.InNamespace(set.GetName()))
	}
	neighbours := batched(briefly, r.inWorkspace(&fleetv1.ClusterList{}))
	return ctrl.NewControllerManagedBy(mgr).Named("fleet-cluster").
		For(&fleetv1.Cluster{}, builder.WithPredicates(counting)).
		Watches(&clusterv1.ManagedCluster{}, handler.EnqueueRequestsFromMapFunc(indexed(byManagedCluster, client.Object.GetName))).
		Watches(&corev1.Secret{}, handler.EnqueueRequestsFromMapFunc(indexed(byKubeconfig, secretKey)), builder.OnlyMetadata).
		Watches(&fleetv1.BundleDeployment{}, batched(delay, indexed(byViewNamespace, client.Object.GetNamespace))).
		Watches(&fleetv1.Schedule{}, neighbours).
		Watches(&clusterv1beta2.ManagedClusterSet{}, handler.EnqueueRequestsFromMapFunc(members), edited).
		Complete(reconciler(r.fleet, untimed(r.converge), nil))
}

func (r *clusterReconciler) converge(ctx context.Context, handle *fleetv1.Cluster) error {
	managed := &clusterv1.ManagedCluster{}
	err := r.fleet.Get(ctx, client.ObjectKey{Name: managedName(handle)}, managed)
	if client.IgnoreNotFound(err) != nil {
		return err
	}
	if !handle.DeletionTimestamp.IsZero() {
		return r.finalize(ctx, handle)
	}
	var fault error
	switch {
	case attachedTo(handle) == "":
		if err := r.addFinalizer(ctx, handle); err != nil {
			return err
		}
		if apierrors.IsNotFound(err) {
			fault = r.register(ctx, handle, managed)
		}
	case apierrors.IsNotFound(err) && attachedTo(handle) != localCluster:
		fault = fmt.Errorf("ManagedCluster %s does not exist", attachedTo(handle))
	}
	// The hub's own handles wait for their first bundle, since most clusters may never get one.
	if !isMirror(handle) && managed.UID != "" && managed.DeletionTimestamp.IsZero() {
		if err := r.ensureNamespace(ctx, bundle.ClusterNamespace(handle.Namespace, handle.Name), ownedBy(managed)); err != nil {
			return err
		}
	}
	status, err := r.summarize(ctx, handle, managed)
	if err != nil {
		return err
	}
	if fault == nil {
		if fault = r.installAgent(ctx, handle, managed, status); apierrors.IsConflict(fault) {
			return fault
		}
	}
	c := conditions{&status.Conditions, handle.Generation}
	c.outcome(fleetv1.ConditionProcessed, fault)
	if state := status.Display.State; fault == nil && (state == waitCheckIn || state == string(fleetv1.Offline)) {
		c.set(fleetv1.ConditionReady, false, state, silence[state])
	} else {
		c.ready(fault, &status.Summary, "Bundle")
	}
	if err := kube.UpdateStatus(ctx, r.fleet, handle, func() { handle.Status = *status }); err != nil {
		return err
	}
	return retryable(fault)
}

var silence = map[string]string{
	waitCheckIn:             "waiting for the cluster's agent to join",
	string(fleetv1.Offline): "the cluster's agent has stopped reporting",
}

// register makes the ManagedCluster of a handle that a user wrote, in the workspace's set.
func (r *clusterReconciler) register(ctx context.Context, handle *fleetv1.Cluster, managed *clusterv1.ManagedCluster) error {
	set := &clusterv1beta2.ManagedClusterSet{ObjectMeta: metav1.ObjectMeta{Name: handle.Namespace, Labels: map[string]string{fleetv1.ManagedLabel: "true"}}}
	if handle.Namespace == defaultWorkspace {
		set.Name = defaultSet
	} else if set.Name == defaultSet || set.Name == "global" {
		return fmt.Errorf("namespace %s cannot be a workspace: that is the name of a built-in ManagedClusterSet; use %s", set.Name, defaultWorkspace)
	} else if err := ensure(ctx, r.fleet, set); err != nil {
		return passing{fmt.Errorf("making ManagedClusterSet %s: %w", set.Name, err)}
	} else if set.Labels[fleetv1.ManagedLabel] != "true" {
		// Otherwise writing a Cluster would be a way to join someone's set.
		return fmt.Errorf("ManagedClusterSet %s is not this workspace's; to make it so, label it %s=true", set.Name, fleetv1.ManagedLabel)
	}
	managed.ObjectMeta = metav1.ObjectMeta{
		Name:        managedName(handle),
		Labels:      map[string]string{clusterv1beta2.ClusterSetLabel: set.Name},
		Annotations: map[string]string{handleAnnotation: client.ObjectKeyFromObject(handle).String()},
	}
	managed.Spec.HubAcceptsClient = true
	reshape(managed, agentShape(&handle.Spec))
	if err := r.fleet.Create(ctx, managed); err != nil {
		return passing{fmt.Errorf("making ManagedCluster %s: %w", managed.Name, err)}
	}
	return nil
}

// finalize detaches the cluster that a handle made, and no other.
func (r *clusterReconciler) finalize(ctx context.Context, handle *fleetv1.Cluster) error {
	if !controllerutil.ContainsFinalizer(handle, finalizer) {
		return r.removeFinalizer(ctx, handle)
	}
	managed := &clusterv1.ManagedCluster{}
	err := r.fleet.Get(ctx, client.ObjectKey{Name: bundle.QualifiedName(handle.Namespace, handle.Name)}, managed)
	switch {
	case apierrors.IsNotFound(err):
		return r.removeFinalizer(ctx, handle)
	case err != nil || !managed.DeletionTimestamp.IsZero():
		return err
	}
	return client.IgnoreNotFound(r.fleet.Delete(ctx, managed))
}

func (r *clusterReconciler) summarize(ctx context.Context, handle *fleetv1.Cluster, managed *clusterv1.ManagedCluster) (*fleetv1.ClusterStatus, error) {
	last := handle.Status.DeepCopy()
	status := &fleetv1.ClusterStatus{
		Conditions: last.Conditions, AgentDeployedGeneration: last.AgentDeployedGeneration, ManagedCluster: managedName(handle),
		Namespace: bundle.ClusterNamespace(handle.Namespace, handle.Name),
	}
	var views fleetv1.BundleDeploymentList
	if err := r.client.List(ctx, &views, client.InNamespace(status.Namespace)); err != nil {
		return nil, err
	}
	for i := range views.Items {
		count(&status.Summary, entryOf(views.Items[i].Name, &views.Items[i].Status))
		addCounts(&status.ResourceCounts, views.Items[i].Status.ResourceCounts)
	}
	status.ReadyGitRepos, status.DesiredReadyGitRepos = readyGroups(views.Items, sourceNamedBy(fleetv1.RepoLabel))
	status.ReadyHelmOps, status.DesiredReadyHelmOps = readyGroups(views.Items, sourceNamedBy(fleetv1.HelmOpLabel))
	status.Display = fleetv1.ClusterDisplay{ReadyBundles: readyOutOf(&status.Summary), State: worst(&status.Summary)}

	available := meta.FindStatusCondition(managed.Status.Conditions, clusterv1.ManagedClusterConditionAvailable)
	if available == nil || !meta.IsStatusConditionTrue(managed.Status.Conditions, clusterv1.ManagedClusterConditionJoined) {
		status.Display.State = waitCheckIn
	} else {
		status.Agent = fleetv1.AgentStatus{LastSeen: &available.LastTransitionTime, Namespace: join.AgentNamespace}
		if !join.Available(managed) {
			status.Display.State = string(fleetv1.Offline)
		}
	}

	w, err := r.workspaceOf(ctx, handle.Namespace, []fleetv1.Cluster{*handle})
	if err != nil {
		return nil, err
	}
	closedBy, scheduled := w.windows(time.Now())[w.clusters[0]]
	status.Scheduled, status.ActiveSchedule = scheduled, scheduled && closedBy == ""
	return status, nil
}

func sourceNamedBy(label string) func(*fleetv1.BundleDeployment) string {
	return func(view *fleetv1.BundleDeployment) string {
		if view.Labels[label] == "" {
			return ""
		}
		return bundleOf(view).Namespace + "/" + view.Labels[label]
	}
}

// readyGroups counts the groups of deployments in which all are ready, and all groups. An empty key is no group.
func readyGroups(views []fleetv1.BundleDeployment, key func(*fleetv1.BundleDeployment) string) (ready, all int) {
	lagging := map[string]bool{}
	for i := range views {
		group := key(&views[i])
		lagging[group] = cmp.Or(lagging[group], views[i].Status.Display.State != string(fleetv1.Ready))
	}
	delete(lagging, "")
	for _, lags := range lagging {
		if !lags {
			ready++
		}
	}
	return ready, len(lagging)
}
