package tenant

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	tenantv1beta1 "github.com/axlefleet/axle/apis/tenantoperator/v1beta1"
)

// restateShares gives an earlier revision's NamespaceSet the present shares. Its own have since been granted to other
// clusters, so together they could pass the fleetLimit.
func restateShares(shares map[string]tenantv1beta1.Share) func(string, *unstructured.Unstructured) error {
	field := []string{"spec", "tenant", "share"}
	return func(cluster string, set *unstructured.Unstructured) error {
		share, limited := shares[cluster]
		if !limited {
			unstructured.RemoveNestedField(set.Object, field...)
			return nil
		}
		content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&share)
		if err != nil {
			return err
		}
		return unstructured.SetNestedMap(set.Object, content, field...)
	}
}
