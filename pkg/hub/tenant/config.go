package tenant

import (
	"context"
	"fmt"

	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	tenantv1beta1 "github.com/axlefleet/axle/apis/tenantoperator/v1beta1"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/tenancy"
)

const (
	conditionAccepted = "Accepted"

	reasonAccepted        = "Accepted"
	reasonIgnored         = "Ignored"
	reasonPatternsIgnored = "PatternsIgnored"
)

// configs tells each IntegrationConfig whether it counts. Other conditions are the integrations'.
type configs struct{ client client.Client }

func setupConfigs(mgr ctrl.Manager) error {
	return ctrl.NewControllerManagedBy(mgr).
		Named("integrationconfig").
		Watches(&tenantv1beta1.IntegrationConfig{}, handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, _ client.Object) []ctrl.Request {
			return requests(ctx, mgr.GetClient(), &tenantv1beta1.IntegrationConfigList{})
		})).
		Complete(reconcile.AsReconciler(mgr.GetClient(), &configs{mgr.GetClient()}))
}

func effectiveConfig(ctx context.Context, c client.Reader) (*tenantv1beta1.IntegrationConfig, error) {
	var all tenantv1beta1.IntegrationConfigList
	if err := c.List(ctx, &all, client.UnsafeDisableDeepCopy); err != nil {
		return nil, fmt.Errorf("listing IntegrationConfigs: %w", err)
	}
	return tenancy.EffectiveConfig(all.Items), nil
}

func (r *configs) Reconcile(ctx context.Context, config *tenantv1beta1.IntegrationConfig) (ctrl.Result, error) {
	effective, err := effectiveConfig(ctx, r.client)
	if err != nil {
		return ctrl.Result{}, err
	}
	accepted, v := judgeConfig(config, effective)
	return ctrl.Result{}, kube.IgnoreConflict(kube.UpdateStatus(ctx, r.client, config, func() {
		kube.SetCondition(&config.Status.Conditions, config, conditionAccepted, accepted, v.reason, v.message)
	}))
}

func judgeConfig(config, effective *tenantv1beta1.IntegrationConfig) (accepted bool, v verdict) {
	switch {
	case effective == nil || config.Name != effective.Name:
		return false, verdict{reasonIgnored, "only an IntegrationConfig named " + tenantv1beta1.ConfigName + " counts"}
	case config.UID != effective.UID:
		return false, verdict{reasonIgnored, "the one in namespace " + effective.Namespace + " is older, and counts"}
	}
	if faults := tenancy.ValidateSettings(&effective.Spec.TenancySettings); len(faults) > 0 {
		return false, verdict{axlev1.ReasonInvalidSpec, faults.ToAggregate().Error() + "; tenants stay as they are"}
	}
	if dropped := tenancy.DropBadPatterns(&effective.Spec.AccessControl.Privileged); len(dropped) > 0 {
		return true, verdict{reasonPatternsIgnored, dropped.ToAggregate().Error()}
	}
	return true, verdict{reasonAccepted, "these settings hold for all tenants"}
}
