package roster

import (
	"context"
	"reflect"
	"strings"
	"time"

	"k8s.io/client-go/util/workqueue"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	tenantv1beta1 "github.com/axlefleet/axle/apis/tenantoperator/v1beta1"
	tenantv1beta3 "github.com/axlefleet/axle/apis/tenantoperator/v1beta3"
)

// gather lets changes that come together share a pass.
const gather = 200 * time.Millisecond

// Requests says what to reconcile when a tenant changes, or all of them if the name is empty.
type Requests func(ctx context.Context, tenant string) []reconcile.Request

// Single is for a controller that serves all tenants in one pass.
func Single(context.Context, string) []reconcile.Request { return []reconcile.Request{{}} }

// Facts gives what matters of an object, by the tenant that it concerns. The empty name stands for all tenants.
type Facts func(client.Object) map[string]any

// Watch wakes a controller when a roster, a Tenant or the IntegrationConfig changes. Use and cost do not count.
func Watch(b *builder.Builder, requests Requests) *builder.Builder {
	return b.
		Watches(&tenantv1beta1.IntegrationConfig{}, Gathered(requests, func(config client.Object) map[string]any {
			return map[string]any{"": []any{config.GetUID(), config.GetGeneration()}}
		})).
		Watches(&tenantv1beta3.Tenant{}, Gathered(requests, func(tenant client.Object) map[string]any {
			return map[string]any{tenant.GetName(): []any{tenant.GetUID(), tenant.GetGeneration(), tenant.(*tenantv1beta3.Tenant).Status.Sleeping}}
		})).
		Watches(&workv1.ManifestWork{}, Gathered(requests, func(work client.Object) map[string]any {
			if tenant, ok := strings.CutPrefix(work.GetName(), WorkName("")); ok {
				return map[string]any{tenant: true}
			}
			return nil
		})).
		Watches(&clusterv1.ManagedCluster{}, Gathered(requests, func(cluster client.Object) map[string]any {
			return map[string]any{"": []bool{isMember(cluster.(*clusterv1.ManagedCluster)), isLocal(cluster)}}
		})).
		Watches(&axlev1.ClusterReport{}, Gathered(requests, footprint))
}

func footprint(report client.Object) map[string]any {
	facts := map[string]any{}
	for _, tenant := range report.(*axlev1.ClusterReport).Tenants {
		var namespaces []Namespace
		for _, namespace := range tenant.Namespaces {
			namespaces = append(namespaces, Namespace{Name: namespace.Name, VaultAccounts: namespace.VaultAccounts})
		}
		facts[tenant.Name] = namespaces
	}
	return facts
}

// Gathered enqueues, after a moment, the requests of the tenants whose facts changed. With no facts, any event counts.
func Gathered(requests Requests, facts Facts) handler.EventHandler {
	type queue = workqueue.TypedRateLimitingInterface[reconcile.Request]
	if facts == nil {
		facts = func(obj client.Object) map[string]any { return map[string]any{"": obj.GetResourceVersion()} }
	}
	enqueue := func(ctx context.Context, q queue, facts, except map[string]any) {
		for tenant, fact := range facts {
			if other, ok := except[tenant]; ok && reflect.DeepEqual(fact, other) {
				continue
			}
			for _, request := range requests(ctx, tenant) {
				q.AddAfter(request, gather)
			}
		}
	}
	return handler.Funcs{
		CreateFunc: func(ctx context.Context, e event.CreateEvent, q queue) { enqueue(ctx, q, facts(e.Object), nil) },
		DeleteFunc: func(ctx context.Context, e event.DeleteEvent, q queue) { enqueue(ctx, q, facts(e.Object), nil) },
		UpdateFunc: func(ctx context.Context, e event.UpdateEvent, q queue) {
			before, after := facts(e.ObjectOld), facts(e.ObjectNew)
			enqueue(ctx, q, before, after)
			enqueue(ctx, q, after, before)
		},
	}
}
