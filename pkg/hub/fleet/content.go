package fleet

import (
	"context"
	"slices"
	"strings"

	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
)

// contentReconciler counts the BundleDeployments that use a Content, and deletes it after the last.
type contentReconciler struct{ *hub }

// contentsOf names the Contents that a BundleDeployment uses.
func contentsOf(obj client.Object) []string {
	var names []string
	if view, ok := obj.(*fleetv1.BundleDeployment); ok {
		for _, id := range []string{view.Spec.DeploymentID, view.Spec.StagedDeploymentID} {
			if name, _, found := strings.Cut(id, ":"); found {
				names = append(names, name)
			}
		}
	}
	return slices.Compact(names)
}

func (r *contentReconciler) setup(mgr ctrl.Manager) error {
	used := func(_ context.Context, view client.Object) (requests []reconcile.Request) {
		for _, name := range contentsOf(view) {
			requests = append(requests, requestFor("", name)...)
		}
		return requests
	}
	return ctrl.NewControllerManagedBy(mgr).Named("fleet-content").
		For(&fleetv1.Content{}).
		Watches(&fleetv1.BundleDeployment{}, batched(briefly, used)).
		Complete(reconciler(r.fleet, untimed(r.count), nil))
}

func (r *contentReconciler) count(ctx context.Context, content *fleetv1.Content) error {
	var views fleetv1.BundleDeploymentList
	if err := r.fleet.List(ctx, &views, client.MatchingFields{byContent: content.Name}, client.UnsafeDisableDeepCopy); err != nil {
		return err
	}
	switch len(views.Items) {
	case 0:
		return client.IgnoreNotFound(r.fleet.Delete(ctx, content))
	case content.Status.ReferenceCount:
		return nil
	}
	patch := client.MergeFrom(content.DeepCopy())
	content.Status.ReferenceCount = len(views.Items)
	return client.IgnoreNotFound(r.fleet.Patch(ctx, content, patch))
}
