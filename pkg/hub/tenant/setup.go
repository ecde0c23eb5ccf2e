// Package tenant serves Tenant, Quota, IntegrationConfig and ManagedNamespace. Tenants and managed namespaces are
// front ends to the delivery engine: each becomes one NamespaceSet, which the agent on each cluster carries out.
package tenant

import (
	"context"
	"errors"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/util/workqueue"
	workv1 "open-cluster-management.io/api/work/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	tenantv1beta3 "github.com/axlefleet/axle/apis/tenantoperator/v1beta3"
	"github.com/axlefleet/axle/pkg/hub/delivery"
)

// +kubebuilder:rbac:groups=tenantoperator.stakater.com,resources=tenants,verbs=list;watch;patch
// +kubebuilder:rbac:groups=tenantoperator.stakater.com,resources=quotas;integrationconfigs,verbs=list;watch
// +kubebuilder:rbac:groups=tenantoperator.stakater.com,resources=tenants/status;quotas/status;integrationconfigs/status,verbs=update
// +kubebuilder:rbac:groups=axlefleet.io,resources=managednamespaces,verbs=list;watch;patch
// +kubebuilder:rbac:groups=axlefleet.io,resources=managednamespaces/status,verbs=update
// +kubebuilder:rbac:groups=axlefleet.io,resources=clusterreports,verbs=list;watch

const (
	quotaIndex = "tenant.quota"
	workIndex  = "tenant.set"
	// gather lets the news of many clusters or tenants share one pass.
	gather = 200 * time.Millisecond
)

// Setup adds the controllers to a manager.
func Setup(ctx context.Context, mgr ctrl.Manager, engine *delivery.Engine) error {
	s := &sender{client: mgr.GetClient(), engine: engine, worksNamed: func(name string) client.ListOption {
		return client.MatchingFields{workIndex: name}
	}}
	return errors.Join(
		mgr.GetFieldIndexer().IndexField(ctx, &tenantv1beta3.Tenant{}, quotaIndex, func(obj client.Object) []string {
			return []string{obj.(*tenantv1beta3.Tenant).Spec.Quota}
		}),
		mgr.GetFieldIndexer().IndexField(ctx, &workv1.ManifestWork{}, workIndex, func(obj client.Object) []string {
			if _, ours := obj.GetLabels()[purgeLabel]; ours {
				return []string{obj.GetName()}
			}
			return nil
		}),
		setupTenants(mgr, s), setupManagedNamespaces(mgr, s), setupQuotas(mgr), setupConfigs(mgr),
	)
}

// frontEnd starts a controller that is woken by edits to its kind and by the engine.
func (s *sender) frontEnd(mgr ctrl.Manager, obj client.Object, kind schema.GroupKind) *builder.Builder {
	edited := predicate.Or[client.Object](predicate.GenerationChangedPredicate{}, predicate.AnnotationChangedPredicate{})
	return ctrl.NewControllerManagedBy(mgr).
		For(obj, builder.WithPredicates(edited)).
		Watches(obj, s.engine.Gathered()).
		WatchesRawSource(s.engine.Source(kind))
}

type queue = workqueue.TypedRateLimitingInterface[ctrl.Request]

// gathered wakes, a moment later, the objects that affected names. before is nil for a new object and after for one that is gone.
func gathered[T client.Object](affected func(ctx context.Context, before, after T) []ctrl.Request) handler.EventHandler {
	wake := func(ctx context.Context, q queue, before, after client.Object) {
		was, _ := before.(T)
		is, _ := after.(T)
		for _, request := range affected(ctx, was, is) {
			q.AddAfter(request, gather)
		}
	}
	return handler.Funcs{
		CreateFunc: func(ctx context.Context, e event.CreateEvent, q queue) { wake(ctx, q, nil, e.Object) },
		UpdateFunc: func(ctx context.Context, e event.UpdateEvent, q queue) { wake(ctx, q, e.ObjectOld, e.ObjectNew) },
		DeleteFunc: func(ctx context.Context, e event.DeleteEvent, q queue) { wake(ctx, q, e.Object, nil) },
	}
}

func named(name string) ctrl.Request {
	return ctrl.Request{NamespacedName: client.ObjectKey{Name: name}}
}

// requests names the cached objects that a list returns.
func requests(ctx context.Context, c client.Reader, list client.ObjectList, options ...client.ListOption) []ctrl.Request {
	var all []ctrl.Request
	err := c.List(ctx, list, append(options, client.UnsafeDisableDeepCopy)...)
	if err == nil {
		err = meta.EachListItem(list, func(obj runtime.Object) error {
			all = append(all, ctrl.Request{NamespacedName: client.ObjectKeyFromObject(obj.(client.Object))})
			return nil
		})
	}
	if err != nil && ctx.Err() == nil {
		log.FromContext(ctx).Error(err, "Listing the objects that a change affects")
	}
	return all
}
