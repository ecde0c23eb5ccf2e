// Package argocd gives each tenant that has an Extensions an AppProject in Argo CD.
package argocd

import (
	"context"
	"errors"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	tenantv1alpha1 "github.com/axlefleet/axle/apis/tenantoperator/v1alpha1"
	"github.com/axlefleet/axle/pkg/hub/integration/roster"
	"github.com/axlefleet/axle/pkg/kube"
)

// +kubebuilder:rbac:groups=tenantoperator.stakater.com,resources=extensions,verbs=list;watch;patch
// +kubebuilder:rbac:groups=tenantoperator.stakater.com,resources=extensions/status,verbs=update
// +kubebuilder:rbac:groups=argoproj.io,resources=appprojects,verbs=get;list;watch;create;update;delete

const tenantIndex = "argocd.tenant"

var projectKind = schema.GroupVersionKind{Group: "argoproj.io", Version: "v1alpha1", Kind: "AppProject"}

type extensions = tenantv1alpha1.Extensions

// Setup adds the controllers to a manager.
func Setup(ctx context.Context, mgr ctrl.Manager) error {
	err := mgr.GetFieldIndexer().IndexField(ctx, &extensions{}, tenantIndex, func(obj client.Object) []string {
		return []string{obj.(*extensions).Spec.TenantName}
	})
	if err != nil {
		return err
	}
	r := &reconciler{client: mgr.GetClient()}
	b := ctrl.NewControllerManagedBy(mgr).Named("extensions").
		Watches(&extensions{}, handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, obj client.Object) []ctrl.Request {
			return r.requests(ctx, obj.(*extensions).Spec.TenantName)
		}))
	projects, err := roster.Watch(b, r.requests).Build(reconcile.AsReconciler(mgr.GetClient(), r))
	if err != nil {
		return err
	}
	summary := &summarizer{mgr: mgr}
	return errors.Join(
		summary.setup(),
		kube.WhenServed(mgr, projectKind.GroupVersion().WithResource("appprojects"), func(context.Context) error {
			watched := &metav1.PartialObjectMetadata{}
			watched.SetGroupVersionKind(projectKind)
			return errors.Join(
				projects.Watch(source.Kind[client.Object](mgr.GetCache(), watched, handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, project client.Object) []ctrl.Request {
					return r.requests(ctx, project.GetName())
				}))),
				projects.Watch(source.Func(func(ctx context.Context, queue workqueue.TypedRateLimitingInterface[ctrl.Request]) error {
					for _, request := range r.requests(ctx, "") {
						queue.Add(request)
					}
					return nil
				})),
			)
		}),
	)
}

// requests names the Extensions of a tenant, or of all tenants.
func (r *reconciler) requests(ctx context.Context, tenant string) (requests []ctrl.Request) {
	options := []client.ListOption{client.UnsafeDisableDeepCopy}
	if tenant != "" {
		options = append(options, client.MatchingFields{tenantIndex: tenant})
	}
	var list tenantv1alpha1.ExtensionsList
	if err := r.client.List(ctx, &list, options...); err != nil {
		log.FromContext(ctx).Error(err, "Listing Extensions")
	}
	for i := range list.Items {
		requests = append(requests, ctrl.Request{NamespacedName: client.ObjectKeyFromObject(&list.Items[i])})
	}
	return requests
}
