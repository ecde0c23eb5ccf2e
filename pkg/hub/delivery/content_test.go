package delivery

import (
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

func TestManySmallObjectsTravelAsARelease(t *testing.T) {
	for count, payloads := range map[int]int{maxInlineObjects: 0, maxInlineObjects + 1: 1} {
		content := &Content{}
		for i := range count {
			obj := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": "ConfigMap"}}
			obj.SetName(fmt.Sprint("c", i))
			content.Objects = append(content.Objects, obj)
		}
		if b, err := content.encode("many"); err != nil || len(b.Payloads) != payloads {
			t.Errorf("%d objects: got error %v, or not %d payloads", count, err, payloads)
		}
	}
}
