// Package integration gives tenants their share of other services, and deploys the hub's optional components.
// Each has a controller and a condition of its own, so that none holds up another, or any namespace.
package integration

import (
	"context"
	"errors"

	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/axlefleet/axle/pkg/hub/delivery"
	"github.com/axlefleet/axle/pkg/hub/integration/argocd"
	"github.com/axlefleet/axle/pkg/hub/integration/components"
	"github.com/axlefleet/axle/pkg/hub/integration/keycloak"
	"github.com/axlefleet/axle/pkg/hub/integration/nexus"
	"github.com/axlefleet/axle/pkg/hub/integration/service"
	"github.com/axlefleet/axle/pkg/hub/integration/vault"
	"github.com/axlefleet/axle/pkg/source"
)

// +kubebuilder:rbac:groups=tenantoperator.stakater.com,resources=integrationconfigs,verbs=get;list;watch
// +kubebuilder:rbac:groups=tenantoperator.stakater.com,resources=integrationconfigs/status,verbs=update
// +kubebuilder:rbac:groups=tenantoperator.stakater.com,resources=tenants,verbs=list;watch
// +kubebuilder:rbac:groups=axlefleet.io,resources=clusterreports,verbs=list;watch
// +kubebuilder:rbac:groups="",resources=configmaps,resourceNames=axle-vault-ledger;axle-keycloak-ledger;axle-nexus-ledger,verbs=get;create;patch
// +kubebuilder:rbac:groups="",resources=serviceaccounts/token,resourceNames=axle-hub,verbs=create

// Setup adds the controllers to a manager.
func Setup(ctx context.Context, mgr ctrl.Manager, engine *delivery.Engine, store *source.Store) error {
	return errors.Join(
		service.Setup(mgr, "Vault", &vault.Driver{}),
		service.Setup(mgr, "Keycloak", keycloak.Driver{}),
		service.Setup(mgr, "Nexus", nexus.Driver{}),
		argocd.Setup(ctx, mgr),
		components.Setup(mgr, engine, store),
	)
}
