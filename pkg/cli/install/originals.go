package install

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/pkg/kube"
)

// originals are the products whose CRDs Axle installs, by the Deployments that run or restore their controllers.
var originals = []struct {
	product, guide string
	deployments    []string
}{
	{"Open Cluster Management", "docs/migrate-ocm.md", []string{
		"cluster-manager", "cluster-manager-registration-controller", "cluster-manager-placement-controller", "cluster-manager-work-controller",
		"multicluster-engine-operator", "multiclusterhub-operator",
	}},
	{"the subscription operator", "docs/migrate-ocm.md", []string{"multicluster-operators-hub-subscription", "multicluster-operators-subscription"}},
	{"the SiteConfig operator", "docs/migrate-siteconfig.md", []string{"siteconfig-controller-manager"}},
	{"Rancher Fleet", "docs/migrate-fleet.md", []string{"fleet-controller"}},
	{"the Multi Tenant Operator", "docs/migrate-tenants.md", []string{"tenant-operator-tenant-controller", "tenant-operator-controller-manager"}},
}

// refuseRunningOriginals keeps Axle from replacing the CRDs of a running product, and then fighting it over their objects.
func refuseRunningOriginals(ctx context.Context, c client.Client) error {
	var deployments appsv1.DeploymentList
	if err := c.List(ctx, &deployments); err != nil {
		return err
	}
	var refusals []error
	for _, original := range originals {
		var running []string
		for _, deployment := range deployments.Items {
			if slices.Contains(original.deployments, deployment.Name) && *deployment.Spec.Replicas+deployment.Status.Replicas > 0 {
				running = append(running, kube.Describe("Deployment", &deployment))
			}
		}
		if len(running) > 0 {
			refusals = append(refusals, fmt.Errorf("%s still runs here and owns CRDs that Axle serves; scale %s to 0, keep its CRDs and objects, and run axle init again (see %s)",
				original.product, strings.Join(running, ", "), original.guide))
		}
	}
	return errors.Join(refusals...)
}
