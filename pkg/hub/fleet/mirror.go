package fleet

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/bundle"
)

const (
	localWorkspace   = "fleet-local"
	defaultWorkspace = "fleet-default"
	localCluster     = "local-cluster"
	defaultSet       = "default"

	// handleAnnotation on a ManagedCluster is the "namespace/name" of the Cluster that made it, and on a view that of its Cluster.
	handleAnnotation = "axlefleet.io/fleet-cluster"
	// mirroredAnnotation marks a Cluster that the hub made, and lists the labels that came from its ManagedCluster.
	mirroredAnnotation = "axlefleet.io/mirrored-labels"
)

var localHandle = client.ObjectKey{Namespace: localWorkspace, Name: "local"}

// attachedTo names the ManagedCluster that a handle did not make, or is empty.
func attachedTo(handle client.Object) string {
	if client.ObjectKeyFromObject(handle) == localHandle {
		return localCluster
	}
	return handle.GetAnnotations()[fleetv1.ManagedClusterAnnotation]
}

// managedName names the ManagedCluster of a handle. It does not rest on status, which admission does not check.
func managedName(handle client.Object) string {
	if name := attachedTo(handle); name != "" {
		return name
	}
	return bundle.QualifiedName(handle.GetNamespace(), handle.GetName())
}

// mirrorKey is where the handle of a ManagedCluster of that name goes.
func mirrorKey(name string) client.ObjectKey {
	if name == localCluster {
		return localHandle
	}
	return client.ObjectKey{Namespace: defaultWorkspace, Name: name}
}

// mirrored tells whether the hub keeps a handle on a cluster.
func mirrored(cluster *clusterv1.ManagedCluster) bool {
	set := cluster.Labels[clusterv1beta2.ClusterSetLabel]
	return cluster.Annotations[handleAnnotation] == "" && (set == "" || set == defaultSet)
}

// wantsMirror tells whether a cluster should have a handle, given the one in its place, if any. It gets one once it is
// accepted, and keeps it if it is then denied.
func wantsMirror(cluster *clusterv1.ManagedCluster, handle *fleetv1.Cluster) bool {
	return cluster.Name == localCluster || mirrored(cluster) && (isMirror(handle) || cluster.Spec.HubAcceptsClient)
}

func isMirror(handle *fleetv1.Cluster) bool {
	return handle != nil && metav1.HasAnnotation(handle.ObjectMeta, mirroredAnnotation)
}

// mirrorReconciler shows the hub in fleet-local, and the rest of the default set in fleet-default.
type mirrorReconciler struct{ *hub }

func (r *mirrorReconciler) setup(mgr ctrl.Manager) error {
	toCluster := func(_ context.Context, handle client.Object) []reconcile.Request {
		return requestFor("", managedName(handle))
	}
	return ctrl.NewControllerManagedBy(mgr).Named("fleet-mirror").
		For(&clusterv1.ManagedCluster{}, edited).
		Watches(&fleetv1.Cluster{}, handler.EnqueueRequestsFromMapFunc(toCluster), edited).
		WatchesRawSource(source.Func(func(_ context.Context, q queue) error {
			q.Add(requestFor("", localCluster)[0])
			return nil
		})).
		Complete(r)
}

func (r *mirrorReconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	cluster, handle, key := &clusterv1.ManagedCluster{}, &fleetv1.Cluster{}, mirrorKey(request.Name)
	clusterErr, handleErr := r.client.Get(ctx, request.NamespacedName, cluster), r.fleet.Get(ctx, key, handle)
	if err := errors.Join(client.IgnoreNotFound(clusterErr), client.IgnoreNotFound(handleErr)); err != nil {
		return reconcile.Result{}, err
	}
	wanted := key == localHandle || clusterErr == nil && wantsMirror(cluster, handle)
	var err error
	switch {
	case wanted && apierrors.IsNotFound(handleErr):
		err = r.create(ctx, key, request.Name, cluster.Labels)
	case handleErr != nil || managedName(handle) != request.Name:
	case wanted && mirrorLabels(handle, cluster.Labels):
		err = r.fleet.Update(ctx, handle)
	case !wanted && isMirror(handle):
		err = client.IgnoreNotFound(r.fleet.Delete(ctx, handle))
	}
	if apierrors.IsConflict(err) {
		return reconcile.Result{RequeueAfter: batchDelay}, nil
	}
	return reconcile.Result{}, err
}

func (r *mirrorReconciler) create(ctx context.Context, key client.ObjectKey, cluster string, labels map[string]string) error {
	if err := errors.Join(r.ensureNamespace(ctx, key.Namespace), r.ensureNamespace(ctx, defaultWorkspace)); err != nil {
		return err
	}
	if key == localHandle {
		group := &fleetv1.ClusterGroup{
			ObjectMeta: metav1.ObjectMeta{Namespace: localWorkspace, Name: bundle.DefaultGroup},
			Spec:       fleetv1.ClusterGroupSpec{Selector: &metav1.LabelSelector{MatchLabels: map[string]string{"name": localHandle.Name}}},
		}
		if err := ensure(ctx, r.fleet, group); err != nil {
			return err
		}
	}
	return client.IgnoreAlreadyExists(r.fleet.Create(ctx, newMirror(cluster, labels)))
}

func newMirror(cluster string, labels map[string]string) *fleetv1.Cluster {
	key := mirrorKey(cluster)
	handle := &fleetv1.Cluster{ObjectMeta: metav1.ObjectMeta{
		Namespace: key.Namespace, Name: key.Name, Annotations: map[string]string{fleetv1.ManagedClusterAnnotation: cluster},
	}}
	mirrorLabels(handle, labels)
	return handle
}

// mirrorLabels copies a ManagedCluster's labels to its handle, spares the handle's own, and tells whether that changed it.
func mirrorLabels(handle *fleetv1.Cluster, from map[string]string) bool {
	earlier, marked := handle.Annotations[mirroredAnnotation]
	labels := map[string]string{}
	maps.Copy(labels, handle.Labels)
	for key := range strings.SplitSeq(earlier, ",") {
		delete(labels, key)
	}
	maps.Copy(labels, from)
	if client.ObjectKeyFromObject(handle) == localHandle {
		labels["name"] = localHandle.Name
	}
	keys := strings.Join(slices.Sorted(maps.Keys(from)), ",")
	changed := !marked || keys != earlier || !maps.Equal(labels, handle.Labels)
	handle.Labels = labels
	metav1.SetMetaDataAnnotation(&handle.ObjectMeta, mirroredAnnotation, keys)
	return changed
}
