package subscription

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	applicationv1 "github.com/axlefleet/axle/apis/application/v1beta1"
	appsv1 "github.com/axlefleet/axle/apis/apps/v1"
	"github.com/axlefleet/axle/pkg/kube"
)

// applications lists in each Application the Subscriptions that it groups.
type applications struct{ client.Client }

func setupApplications(mgr ctrl.Manager) error {
	a := applications{mgr.GetClient()}
	return ctrl.NewControllerManagedBy(mgr).For(&applicationv1.Application{}).
		Watches(&appsv1.Subscription{}, handler.EnqueueRequestsFromMapFunc(a.beside)).
		Complete(reconcile.AsReconciler(a.Client, a))
}

func (a applications) beside(ctx context.Context, sub client.Object) []reconcile.Request {
	var list applicationv1.ApplicationList
	if err := a.List(ctx, &list, client.InNamespace(sub.GetNamespace()), client.UnsafeDisableDeepCopy); err != nil {
		ctrl.LoggerFrom(ctx).Error(err, "Listing Applications")
	}
	requests := make([]reconcile.Request, len(list.Items))
	for i := range list.Items {
		requests[i].NamespacedName = client.ObjectKeyFromObject(&list.Items[i])
	}
	return requests
}

// Reconcile leaves alone an Application that groups no Subscriptions: another controller may serve it.
func (a applications) Reconcile(ctx context.Context, app *applicationv1.Application) (ctrl.Result, error) {
	if !slices.Contains(app.Spec.ComponentKinds, metav1.GroupKind(subscriptionKind.GroupKind())) {
		return ctrl.Result{}, nil
	}
	selector, err := metav1.LabelSelectorAsSelector(app.Spec.Selector)
	if err != nil {
		return ctrl.Result{}, kube.IgnoreConflict(kube.UpdateStatus(ctx, a.Client, app, func() {
			app.Status = applicationv1.ApplicationStatus{ObservedGeneration: app.Generation, Conditions: []applicationv1.Condition{
				{Type: "Error", Status: "True", Reason: "InvalidSelector", Message: kube.Message("spec.selector: " + err.Error())},
			}}
		}))
	}
	var subs appsv1.SubscriptionList
	if err := a.List(ctx, &subs, client.InNamespace(app.Namespace), client.MatchingLabelsSelector{Selector: selector}); err != nil {
		return ctrl.Result{}, err
	}
	status, ready := applicationv1.ApplicationStatus{ObservedGeneration: app.Generation}, 0
	for _, sub := range subs.Items {
		component := applicationv1.Component{Group: subscriptionKind.Group, Kind: subscriptionKind.Kind, Name: sub.Name, Status: "InProgress"}
		if meta.IsStatusConditionTrue(sub.Status.Conditions, appsv1.ConditionReady) && sub.Status.ObservedGeneration == sub.Generation {
			component.Status = "Ready"
			ready++
		}
		status.Components = append(status.Components, component)
	}
	slices.SortFunc(status.Components, func(a, b applicationv1.Component) int { return strings.Compare(a.Name, b.Name) })
	status.ComponentsReady = fmt.Sprintf("%d/%d", ready, len(subs.Items))
	return ctrl.Result{}, kube.IgnoreConflict(kube.UpdateStatus(ctx, a.Client, app, func() { app.Status = status }))
}
