package install_test

import (
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/internal/testbed"
)

func TestInitTakesOverACRDThatHadAConversionWebhook(t *testing.T) {
	cluster := testbed.Start(t)
	const original = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: tenants.tenantoperator.stakater.com},
  spec: {group: tenantoperator.stakater.com, scope: Cluster, names: {kind: Tenant, plural: tenants},
    conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {service: {namespace: default, name: stopped}}}},
    versions: [{name: v1beta2, served: true, storage: %t, schema: {openAPIV3Schema: {type: object}}},
      {name: v1beta3, served: true, storage: %t, schema: {openAPIV3Schema: {type: object}}}]}}`
	cluster.Apply(t, original, true, false)
	key := client.ObjectKeyFromObject(cluster.Apply(t, original, false, true)[0])
	args := []string{"init", "--wait=false", "--kubeconfig", cluster.Kubeconfig}
	crd := &apiextensionsv1.CustomResourceDefinition{}
	wantStrategy := func(want apiextensionsv1.ConversionStrategyType) {
		t.Helper()
		testbed.Must(t, cluster.Client.Get(t.Context(), key, crd))
		if got := crd.Spec.Conversion.Strategy; got != want {
			t.Fatalf("the conversion strategy is %s, want %s", got, want)
		}
	}

	axle(t, 1, "may hold objects stored as v1beta2", args...)
	wantStrategy(apiextensionsv1.WebhookConverter)

	testbed.Must(t, cluster.Client.Status().Patch(t.Context(), crd, client.RawPatch(types.MergePatchType, []byte(`{"status":{"storedVersions":["v1beta3"]}}`))))
	axle(t, 0, "Installed the hub", args...)
	wantStrategy(apiextensionsv1.NoneConverter)
}
