package tenant

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/sets"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	tenantv1beta1 "github.com/axlefleet/axle/apis/tenantoperator/v1beta1"
	tenantv1beta3 "github.com/axlefleet/axle/apis/tenantoperator/v1beta3"
	"github.com/axlefleet/axle/pkg/hub/delivery"
	"github.com/axlefleet/axle/pkg/hub/shard"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/tenancy"
)

type tenants struct{ *sender }

func setupTenants(mgr ctrl.Manager, s *sender) error {
	edited := builder.WithPredicates(predicate.GenerationChangedPredicate{})
	b := s.frontEnd(mgr, &tenantv1beta3.Tenant{}, tenantv1beta3.GroupVersion.WithKind("Tenant").GroupKind()).
		Watches(&tenantv1beta1.Quota{}, handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, quota client.Object) []ctrl.Request {
			return requests(ctx, s.client, &tenantv1beta3.TenantList{}, client.MatchingFields{quotaIndex: quota.GetName()})
		}), edited).
		Watches(&tenantv1beta1.IntegrationConfig{}, handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, _ client.Object) []ctrl.Request {
			return requests(ctx, s.client, &tenantv1beta3.TenantList{})
		}), edited).
		Watches(&axlev1.ClusterReport{}, gathered(changedTenants))
	owners := shard.Work{Kind: &tenantv1beta3.Tenant{}, Inputs: []client.Object{&tenantv1beta1.Quota{}, &tenantv1beta1.IntegrationConfig{}, &axlev1.ClusterReport{}}}
	return s.engine.Complete(b, owners, reconcile.AsReconciler(s.client, &tenants{s}))
}

func changedTenants(_ context.Context, before, after *axlev1.ClusterReport) (changed []ctrl.Request) {
	before, after = cmp.Or(before, &axlev1.ClusterReport{}), cmp.Or(after, &axlev1.ClusterReport{})
	for _, tenant := range before.Tenants {
		if !equality.Semantic.DeepEqual(tenant, reportOf(after, tenant.Name)) {
			changed = append(changed, named(tenant.Name))
		}
	}
	for _, tenant := range after.Tenants {
		if reportOf(before, tenant.Name).Name == "" {
			changed = append(changed, named(tenant.Name))
		}
	}
	return changed
}

// reportOf is the zero value if the cluster says nothing of the tenant.
func reportOf(report *axlev1.ClusterReport, tenant string) axlev1.TenantReport {
	i, found := slices.BinarySearchFunc(report.Tenants, tenant, func(t axlev1.TenantReport, name string) int { return strings.Compare(t.Name, name) })
	if !found {
		return axlev1.TenantReport{}
	}
	return report.Tenants[i]
}

func (r *tenants) Reconcile(ctx context.Context, tenant *tenantv1beta3.Tenant) (ctrl.Result, error) {
	return ctrl.Result{}, kube.IgnoreConflict(r.deliver(ctx, tenant))
}

func (r *tenants) deliver(ctx context.Context, tenant *tenantv1beta3.Tenant) error {
	if err := r.hold(ctx, tenant); err != nil {
		return err
	}
	o, err := r.plan(ctx, tenant)
	if err != nil {
		return err
	}
	// Grants are recorded before they are sent, so that no kill can lose one.
	if err := kube.UpdateStatus(ctx, r.client, tenant, func() { tenant.Status.FleetShares = o.shares }); err != nil {
		return err
	}
	summary, gone, err := r.send(ctx, o.order)
	if gone || err != nil {
		return err
	}
	return kube.UpdateStatus(ctx, r.client, tenant, func() { report(tenant, o.settings.Quota, o.members, summary, verdictOf(summary, o.fault)) })
}

// tenantOrder is an order with what it was made from.
type tenantOrder struct {
	*order
	settings axlev1.TenantSettings
	members  []tenancy.Member
	shares   map[string]tenantv1beta1.Share
}

func (r *tenants) plan(ctx context.Context, tenant *tenantv1beta3.Tenant) (o tenantOrder, err error) {
	set := tenancy.TenantSetName(tenant.Name)
	if o.order, err = r.newOrder(ctx, tenant, set, tenant.Spec.Namespaces.OnDeletePurgeNamespaces); err != nil {
		return o, err
	}
	if o.settings, o.fault, err = r.resolve(ctx, tenant); err != nil {
		return o, err
	}
	selection, err := r.engine.Select(ctx, tenant, selectorOf(tenant))
	if err != nil {
		return o, err
	}
	o.selectClusters(selection)
	if o.members, err = r.members(ctx, o.order); err != nil {
		return o, err
	}
	content := func(share *tenantv1beta1.Share) *delivery.Content {
		settings := o.settings
		settings.Share = share
		return contentOf(set, axlev1.NamespaceSetSpec{Name: tenant.Name, Tenant: &settings})
	}
	o.Labels, o.Content = map[string]string{tenantv1beta3.TenantLabel: tenant.Name}, content(nil)
	switch quota := o.settings.Quota; {
	case o.fault.reason == axlev1.ReasonInvalidSpec:
		o.Frozen, o.shares = errors.New(o.fault.message), tenant.Status.FleetShares
	case quota == nil:
		o.shares = tenant.Status.FleetShares
	case len(quota.FleetLimit) > 0 && len(o.members) > 0:
		// There is no shared content, since a cluster without a share of its own would have no ceiling.
		o.Content, o.shares = nil, tenancy.ShareFleet(quota, tenant.Status.FleetShares, o.members)
		for cluster, share := range o.shares {
			o.Targets[cluster] = delivery.Target{Content: content(&share)}
		}
	}
	o.Restate = restateShares(o.shares)
	return o, nil
}

func selectorOf(tenant *tenantv1beta3.Tenant) delivery.Selector {
	if ref := tenant.Spec.PlacementRef; ref != nil {
		return delivery.Selector{Placement: ref.Name, Namespace: ref.Namespace}
	}
	return delivery.Selector{Local: true}
}

// resolve reads what a tenant refers to. Without a usable Quota the tenant is still delivered, so that members can be removed.
func (r *tenants) resolve(ctx context.Context, tenant *tenantv1beta3.Tenant) (settings axlev1.TenantSettings, fault verdict, err error) {
	settings.Spec = tenant.Spec
	settings.Spec.Desc, settings.Spec.PlacementRef = "", nil
	var quota tenantv1beta1.Quota
	switch err := r.client.Get(ctx, client.ObjectKey{Name: tenant.Spec.Quota}, &quota, client.UnsafeDisableDeepCopy); {
	case apierrors.IsNotFound(err):
		fault = verdict{axlev1.ReasonQuotaNotFound, fmt.Sprintf("spec.quota: Quota %s does not exist; no namespace is added until it does", tenant.Spec.Quota)}
	case err != nil:
		return settings, fault, err
	default:
		if faults := tenancy.ValidateQuota(&quota.Spec); len(faults) > 0 {
			fault = verdict{axlev1.ReasonQuotaNotFound, fmt.Sprintf("Quota %s: %v; no namespace is added", quota.Name, faults.ToAggregate())}
		} else {
			settings.Quota = quota.Spec.DeepCopy()
		}
	}
	config, err := effectiveConfig(ctx, r.client)
	if config != nil {
		settings.Shared = config.Spec.TenancySettings
		settings.Vault = config.Spec.Integrations.Vault != nil && config.Spec.Integrations.Vault.Enabled
		tenancy.DropBadPatterns(&settings.Shared.AccessControl.Privileged)
		if faults := tenancy.ValidateSettings(&settings.Shared); len(faults) > 0 {
			fault = verdict{axlev1.ReasonInvalidSpec, fmt.Sprintf("%s: %v", kube.Describe("IntegrationConfig", config), faults.ToAggregate())}
		}
	}
	if faults := tenancy.ValidateTenant(tenant); len(faults) > 0 {
		fault = verdict{axlev1.ReasonInvalidSpec, faults.ToAggregate().Error()}
	}
	return settings, fault, err
}

// members returns the clusters that have the tenant or are to get it. Their reports are shared with the cache.
func (r *tenants) members(ctx context.Context, o *order) ([]tenancy.Member, error) {
	selected := sets.New(o.Selection.Clusters...)
	var members []tenancy.Member
	for _, name := range sets.List(selected.Union(sets.KeySet(o.works))) {
		var cluster clusterv1.ManagedCluster
		var report axlev1.ClusterReport
		if err := errors.Join(
			client.IgnoreNotFound(r.client.Get(ctx, client.ObjectKey{Name: name}, &cluster, client.UnsafeDisableDeepCopy)),
			client.IgnoreNotFound(r.client.Get(ctx, client.ObjectKey{Namespace: name, Name: axlev1.ClusterReportName}, &report, client.UnsafeDisableDeepCopy)),
		); err != nil {
			return nil, err
		}
		members = append(members, tenancy.Member{
			Name: name, Report: reportOf(&report, o.Owner.GetName()),
			Reachable: selected.Has(name) && meta.IsStatusConditionTrue(cluster.Status.Conditions, clusterv1.ManagedClusterConditionAvailable),
		})
	}
	return members, nil
}
