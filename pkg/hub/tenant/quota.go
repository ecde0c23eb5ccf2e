package tenant

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/util/cache"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	tenantv1beta1 "github.com/axlefleet/axle/apis/tenantoperator/v1beta1"
	tenantv1beta3 "github.com/axlefleet/axle/apis/tenantoperator/v1beta3"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/tenancy"
)

// restPerTenant spaces out the writes of a Quota's status, each of which costs the API server time for every tenant in it.
const restPerTenant = 10 * time.Millisecond

// quotas lists each Quota's tenants in its status, which also keeps it from being deleted.
type quotas struct {
	client client.Client
	// rests holds, by the UID and generation of a Quota, when its status may next be written.
	rests *cache.Expiring
}

func setupQuotas(mgr ctrl.Manager) error {
	return ctrl.NewControllerManagedBy(mgr).
		Named("quota").
		Watches(&tenantv1beta1.Quota{}, gathered(func(_ context.Context, _, after *tenantv1beta1.Quota) []ctrl.Request {
			if after == nil {
				return nil
			}
			return []ctrl.Request{named(after.Name)}
		})).
		Watches(&tenantv1beta3.Tenant{}, gathered(func(_ context.Context, before, after *tenantv1beta3.Tenant) (affected []ctrl.Request) {
			for _, tenant := range []*tenantv1beta3.Tenant{before, after} {
				if tenant != nil {
					affected = append(affected, named(tenant.Spec.Quota))
				}
			}
			return affected
		})).
		Complete(reconcile.AsReconciler(mgr.GetClient(), &quotas{mgr.GetClient(), cache.NewExpiring()}))
}

func (r *quotas) Reconcile(ctx context.Context, quota *tenantv1beta1.Quota) (ctrl.Result, error) {
	key := fmt.Sprint(quota.UID, "/", quota.Generation)
	if until, resting := r.rests.Get(key); resting {
		return ctrl.Result{RequeueAfter: max(time.Until(until.(time.Time)), gather)}, nil
	}
	rest := time.Duration(len(quota.Status.Tenants)) * restPerTenant
	r.rests.Set(key, time.Now().Add(rest), rest)

	var tenants tenantv1beta3.TenantList
	if err := r.client.List(ctx, &tenants, client.MatchingFields{quotaIndex: quota.Name}, client.UnsafeDisableDeepCopy); err != nil {
		return ctrl.Result{}, err
	}
	return ctrl.Result{}, kube.IgnoreConflict(kube.UpdateStatus(ctx, r.client, quota, func() {
		quota.Status.Tenants = make(map[string]tenantv1beta1.TenantQuota, len(tenants.Items))
		for i := range tenants.Items {
			tenant := &tenants.Items[i]
			quota.Status.Tenants[tenant.Name] = tenantv1beta1.TenantQuota{Status: *tenant.Status.QuotaTotals.DeepCopy()}
		}
		if faults := tenancy.ValidateQuota(&quota.Spec); len(faults) > 0 {
			kube.SetProgress(&quota.Status.Conditions, quota, false, true, axlev1.ReasonInvalidSpec, faults.ToAggregate().Error())
		} else {
			kube.SetProgress(&quota.Status.Conditions, quota, true, false, reasonAccepted, fmt.Sprintf("tenants: %d", len(tenants.Items)))
		}
	}))
}
