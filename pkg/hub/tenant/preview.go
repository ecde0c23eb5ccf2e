package tenant

import (
	"context"
	"fmt"

	"sigs.k8s.io/controller-runtime/pkg/client"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	tenantv1beta3 "github.com/axlefleet/axle/apis/tenantoperator/v1beta3"
	"github.com/axlefleet/axle/pkg/hub/delivery"
)

// Preview returns the plan that the controller would hand to the engine for a Tenant or a ManagedNamespace.
// It writes nothing, and needs no index but the API server's own. warning is a fault in spite of which obj is delivered.
func Preview(ctx context.Context, c client.Client, engine *delivery.Engine, obj client.Object) (_ delivery.Plan, warning string, err error) {
	s := &sender{client: c, engine: engine, worksNamed: func(name string) client.ListOption { return client.MatchingFields{"metadata.name": name} }}
	var o *order
	switch obj := obj.(type) {
	case *tenantv1beta3.Tenant:
		var planned tenantOrder
		planned, err = (&tenants{s}).plan(ctx, obj)
		o = planned.order
	case *axlev1.ManagedNamespace:
		o, err = (&managedNamespaces{s}).plan(ctx, obj)
	default:
		err = fmt.Errorf("a %T is neither a Tenant nor a ManagedNamespace", obj)
	}
	if err != nil {
		return delivery.Plan{}, "", err
	}
	if o.Frozen == nil {
		warning = o.fault.message
	}
	return o.Plan, warning, nil
}

// SelectorOf says where a tenant goes.
func SelectorOf(tenant *tenantv1beta3.Tenant) delivery.Selector { return selectorOf(tenant) }
