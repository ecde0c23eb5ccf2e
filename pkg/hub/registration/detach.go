package registration

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/axlefleet/axle/pkg/hub/registration/importer"
	"github.com/axlefleet/axle/pkg/join"
	"github.com/axlefleet/axle/pkg/kube"
)

// Annotations of a ManagedCluster that, when "true", change how it is detached.
const (
	// RemoveWorkloadsAnnotation has the agent remove what the hub delivered, which otherwise stays.
	RemoveWorkloadsAnnotation = "axlefleet.io/remove-workloads"
	// ForceDetachAnnotation finishes on the hub without waiting for the agent.
	ForceDetachAnnotation = "axlefleet.io/force-detach"
)

// detachPoll paces a detach. Watching instead would cache every work and add-on for the sake of a rare event.
const detachPoll = 500 * time.Millisecond

var (
	addOnKind = schema.GroupVersionKind{Group: "addon.open-cluster-management.io", Version: "v1alpha1", Kind: "ManagedClusterAddOn"}
	orphan    = client.RawPatch(types.MergePatchType, []byte(`{"spec":{"deleteOption":{"propagationPolicy":"Orphan","selectivelyOrphans":null}}}`))
	// finalizers are Axle's, then those that the original controllers leave on a cluster that Axle took over.
	finalizers = []string{
		clusterv1.ManagedClusterFinalizer,
		"cluster.open-cluster-management.io/resource-cleanup",
		"managedcluster-import-controller.open-cluster-management.io/cleanup",
		"managedcluster-import-controller.open-cluster-management.io/manifestwork-cleanup",
	}
)

// detach winds up a deleted cluster: with its agent if that is there, and otherwise on the hub alone.
func (r *clusters) detach(ctx context.Context, cluster *clusterv1.ManagedCluster) (ctrl.Result, error) {
	if !slices.ContainsFunc(finalizers, func(name string) bool { return controllerutil.ContainsFinalizer(cluster, name) }) {
		return ctrl.Result{}, r.revoke(ctx, cluster.Name)
	}
	stored := cluster.DeepCopy()
	if _, err := r.heartbeats.assess(ctx, cluster); err != nil {
		return ctrl.Result{}, err
	}
	namespace, err := r.claimedNamespace(ctx, cluster.Name)
	if err != nil {
		return ctrl.Result{}, err
	}
	alone := namespace == nil || !join.Available(cluster) || !join.Admitted(cluster) || cluster.Annotations[ForceDetachAnnotation] == "true"
	var awaited string
	if namespace != nil {
		awaited, err = r.clear(ctx, cluster, alone)
	}
	importer.NoteDetaching(cluster, alone)
	done, reason, message := true, clusterv1.ConditionDeletingReasonNoResource, "No add-on or work is left"
	if err != nil {
		done, reason, message = false, clusterv1.ConditionDeletingReasonResourceError, err.Error()
	} else if awaited != "" {
		done, reason, message = false, clusterv1.ConditionDeletingReasonResourceRemaining, "Waiting for "+awaited
	}
	kube.SetCondition(&cluster.Status.Conditions, unnumbered, clusterv1.ManagedClusterConditionDeleting, done, reason, message)
	if err := r.report(ctx, stored, cluster); err != nil {
		return ctrl.Result{}, kube.IgnoreConflict(err)
	}
	switch {
	case err != nil:
		return ctrl.Result{}, err
	case !done:
		return ctrl.Result{RequeueAfter: detachPoll}, nil
	}
	return ctrl.Result{}, r.finish(ctx, cluster, namespace)
}

// clear removes a cluster's add-ons and then its works, and names those that it is waiting for.
func (r *clusters) clear(ctx context.Context, cluster *clusterv1.ManagedCluster, alone bool) (string, error) {
	addOns, works := &metav1.PartialObjectMetadataList{}, &workv1.ManifestWorkList{}
	addOns.SetGroupVersionKind(addOnKind)
	for _, list := range []client.ObjectList{addOns, works} {
		if err := r.live.List(ctx, list, client.InNamespace(cluster.Name)); err != nil {
			return "", err
		}
	}
	if alone {
		return "", r.abandon(ctx, cluster, addOns.Items, works.Items)
	}
	var names []string
	for i := range addOns.Items {
		names = append(names, addOns.Items[i].Name)
		if err := r.removeOnce(ctx, &addOns.Items[i]); err != nil {
			return "", err
		}
	}
	if len(names) > 0 {
		return "ManagedClusterAddOn " + kube.Names(names), nil
	}
	for _, work := range firstToGo(works.Items) {
		names = append(names, work.Name)
		if err := r.retire(ctx, work, cluster.Annotations[RemoveWorkloadsAnnotation] != "true"); err != nil {
			return "", err
		}
	}
	if len(names) > 0 {
		return "ManifestWork " + kube.Names(names), nil
	}
	return "", nil
}

// firstToGo returns the works that share the lowest cleanup priority.
func firstToGo(works []workv1.ManifestWork) []*workv1.ManifestWork {
	var first []*workv1.ManifestWork
	lowest := 0
	for i := range works {
		priority, _ := strconv.Atoi(works[i].Annotations[clusterv1.CleanupPriorityAnnotationKey])
		if first == nil || priority < lowest {
			first, lowest = nil, priority
		}
		if priority == lowest {
			first = append(first, &works[i])
		}
	}
	return first
}

// retire takes one step towards a work's deletion. To keep its objects, the agent must first have seen it orphan them.
func (r *clusters) retire(ctx context.Context, work *workv1.ManifestWork, keep bool) error {
	if keep && work.DeletionTimestamp == nil {
		if !orphans(work) {
			return client.IgnoreNotFound(r.plain.Patch(ctx, work, orphan))
		}
		if applied := meta.FindStatusCondition(work.Status.Conditions, workv1.WorkApplied); applied == nil || applied.ObservedGeneration != work.Generation {
			return nil
		}
	}
	return r.removeOnce(ctx, work)
}

func orphans(work *workv1.ManifestWork) bool {
	return work.Spec.DeleteOption != nil && work.Spec.DeleteOption.PropagationPolicy == workv1.DeletePropagationPolicyTypeOrphan
}

func (r *clusters) removeOnce(ctx context.Context, obj client.Object) error {
	if obj.GetDeletionTimestamp() != nil {
		return nil
	}
	return r.remove(ctx, obj)
}

// abandon drops add-ons and works that no agent will finalize, and records what thereby stays on the cluster.
func (r *clusters) abandon(ctx context.Context, cluster *clusterv1.ManagedCluster, addOns []metav1.PartialObjectMetadata, works []workv1.ManifestWork) error {
	if err := r.revoke(ctx, cluster.Name); err != nil {
		return err
	}
	var left []string
	for i := range addOns {
		left = append(left, "ManagedClusterAddOn "+addOns[i].Name)
		if err := r.discard(ctx, &addOns[i]); err != nil {
			return err
		}
	}
	for i := range works {
		work := &works[i]
		left = append(left, "ManifestWork "+work.Name)
		// An agent that is still watching must not take the deletion for an order to remove.
		if !orphans(work) && cluster.Annotations[RemoveWorkloadsAnnotation] != "true" {
			if err := r.plain.Patch(ctx, work, orphan); client.IgnoreNotFound(err) != nil {
				return err
			}
		}
		if err := r.discard(ctx, work); err != nil {
			return err
		}
	}
	if len(left) > 0 {
		ctrl.LoggerFrom(ctx).Info("Detached without the agent", "leftOnCluster", left)
		r.events.Eventf(cluster, nil, corev1.EventTypeWarning, "LeftBehind", "Detach", "Detached without the agent; the objects of %s may remain on the cluster", kube.Names(left))
	}
	return nil
}

// finish removes what the hub made for a cluster, and lets the cluster go.
func (r *clusters) finish(ctx context.Context, cluster *clusterv1.ManagedCluster, namespace *corev1.Namespace) error {
	if err := r.revoke(ctx, cluster.Name); err != nil {
		return err
	}
	if namespace != nil {
		for _, obj := range append(importer.Made(cluster.Name), &coordinationv1.Lease{ObjectMeta: labelled(cluster.Name, cluster.Name, join.Lease)}) {
			if err := r.remove(ctx, obj); err != nil {
				return err
			}
		}
		if err := r.releaseNamespace(ctx, cluster, namespace); err != nil {
			return fmt.Errorf("releasing the namespace: %w", err)
		}
	}
	for _, name := range finalizers {
		controllerutil.RemoveFinalizer(cluster, name)
	}
	return client.IgnoreNotFound(kube.IgnoreConflict(r.plain.Update(ctx, cluster)))
}
