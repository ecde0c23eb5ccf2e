package argocd

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenantv1alpha1 "github.com/axlefleet/axle/apis/tenantoperator/v1alpha1"
	tenantv1beta1 "github.com/axlefleet/axle/apis/tenantoperator/v1beta1"
	"github.com/axlefleet/axle/pkg/hub/integration/roster"
	"github.com/axlefleet/axle/pkg/hub/integration/settings"
	"github.com/axlefleet/axle/pkg/kube"
)

const conditionArgoCD = "ArgoCD"

// summarizer rolls the conditions of the Extensions up into one on the IntegrationConfig.
type summarizer struct{ mgr ctrl.Manager }

func (s *summarizer) setup() error {
	wake := roster.Gathered(roster.Single, nil)
	return ctrl.NewControllerManagedBy(s.mgr).Named("argocd").
		Watches(&extensions{}, wake).
		Watches(&tenantv1beta1.IntegrationConfig{}, wake).
		Complete(s)
}

func (s *summarizer) Reconcile(ctx context.Context, _ ctrl.Request) (ctrl.Result, error) {
	config, err := settings.Effective(ctx, s.mgr.GetClient())
	if err != nil || config == nil {
		return ctrl.Result{}, err
	}
	if config.Spec.Integrations.ArgoCD == nil {
		if meta.FindStatusCondition(config.Status.Conditions, conditionArgoCD) == nil {
			return ctrl.Result{}, nil
		}
		return ctrl.Result{}, settings.Report(ctx, s.mgr, config, []string{conditionArgoCD})
	}
	var list tenantv1alpha1.ExtensionsList
	if err := s.mgr.GetClient().List(ctx, &list, client.UnsafeDisableDeepCopy); err != nil {
		return ctrl.Result{}, fmt.Errorf("listing Extensions: %w", err)
	}
	var lacking []string
	for i := range list.Items {
		if e := &list.Items[i]; !meta.IsStatusConditionTrue(e.Status.ArgoCD.Conditions, conditionReady) {
			lacking = append(lacking, e.Name)
		}
	}
	condition := settings.Condition{Type: conditionArgoCD, Holds: true, Reason: settings.ReasonSynced, Message: fmt.Sprintf("projects: %d", len(list.Items))}
	if len(lacking) > 0 {
		condition = settings.Condition{Type: conditionArgoCD, Reason: "ExtensionsNotReady", Message: "see the status of Extensions " + kube.Names(lacking)}
	}
	return ctrl.Result{}, settings.Report(ctx, s.mgr, config, nil, condition)
}
