package install

import (
	"context"
	"errors"
	"fmt"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

var noConversion = client.RawPatch(types.MergePatchType, []byte(`{"spec":{"conversion":{"strategy":"None","webhook":null}}}`))

// dropConversionWebhooks frees the CRDs that Axle takes over from the webhooks of a stopped original. An apply would
// leave them, since another manager owns the field, and requests for those kinds would fail.
// It changes nothing while any of the CRDs may hold objects that only its webhook can read.
func dropConversionWebhooks(ctx context.Context, c client.Client, objects []*unstructured.Unstructured) error {
	var installed apiextensionsv1.CustomResourceDefinitionList
	if err := c.List(ctx, &installed); err != nil {
		return err
	}
	var converted []client.Object
	var refusals []error
	for i := range installed.Items {
		crd := &installed.Items[i]
		served := servedVersions(objects, crd.Name)
		if len(served) == 0 || crd.Spec.Conversion.Strategy != apiextensionsv1.WebhookConverter {
			continue
		}
		converted = append(converted, crd)
		for _, stored := range crd.Status.StoredVersions {
			if !slices.Contains(served, stored) {
				refusals = append(refusals, fmt.Errorf("CustomResourceDefinition %s may hold objects stored as %s, which Axle does not serve; "+
					"rewrite them while its conversion webhook runs, and take %[2]s out of its status.storedVersions", crd.Name, stored))
			}
		}
	}
	if len(refusals) > 0 {
		return errors.Join(refusals...)
	}
	for _, crd := range converted {
		if err := c.Patch(ctx, crd, noConversion); err != nil {
			return fmt.Errorf("removing the conversion webhook of %s: %w", crd.GetName(), err)
		}
	}
	return nil
}

// servedVersions is empty unless the CRD of that name is among the objects.
func servedVersions(objects []*unstructured.Unstructured, crd string) (names []string) {
	for _, obj := range objects {
		if obj.GetKind() == "CustomResourceDefinition" && obj.GetName() == crd {
			versions, _, _ := unstructured.NestedSlice(obj.Object, "spec", "versions") // They are Axle's own manifests.
			for _, version := range versions {
				names = append(names, fmt.Sprint(version.(map[string]any)["name"]))
			}
		}
	}
	return names
}
