package fleet

import (
	"context"
	"fmt"

	ctrl "sigs.k8s.io/controller-runtime"

	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/bundle"
	"github.com/axlefleet/axle/pkg/kube"
)

// groupReconciler sums up the members of a ClusterGroup.
type groupReconciler struct{ *hub }

func (r *groupReconciler) setup(mgr ctrl.Manager) error {
	return ctrl.NewControllerManagedBy(mgr).Named("fleet-group").
		For(&fleetv1.ClusterGroup{}, edited).
		Watches(&fleetv1.Cluster{}, batched(briefly, r.inWorkspace(&fleetv1.ClusterGroupList{}))).
		Complete(reconciler(r.fleet, untimed(r.report), nil))
}

func (r *groupReconciler) report(ctx context.Context, group *fleetv1.ClusterGroup) error {
	w, err := r.workspace(ctx, group.Namespace)
	if err != nil {
		return err
	}
	members, fault := bundle.Group(group, w.clusters)
	status := fleetv1.ClusterGroupStatus{ClusterCount: len(members)}
	var notReady []string
	for _, cluster := range members {
		sum(&status.Summary, &cluster.Status.Summary)
		addCounts(&status.ResourceCounts, cluster.Status.ResourceCounts)
		if cluster.Status.Display.State != "" {
			notReady = append(notReady, cluster.Name)
		}
	}
	status.NonReadyClusterCount, status.NonReadyClusters = len(notReady), notReady[:min(len(notReady), maxListed)]
	status.Display = fleetv1.ClusterGroupDisplay{
		ReadyClusters: fmt.Sprintf("%d/%d", len(members)-len(notReady), len(members)),
		ReadyBundles:  readyOutOf(&status.Summary),
		State:         worst(&status.Summary),
	}
	if len(notReady) > 0 {
		status.Display.ReadyClusters += " (" + kube.Names(notReady) + ")"
	}
	return kube.UpdateStatus(ctx, r.fleet, group, func() {
		status.Conditions = group.Status.Conditions
		c := conditions{&status.Conditions, group.Generation}
		c.outcome(fleetv1.ConditionProcessed, fault)
		c.ready(fault, &status.Summary, "Bundle")
		group.Status = status
	})
}
