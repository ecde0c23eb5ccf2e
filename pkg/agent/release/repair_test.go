package release_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/internal/testbed"
)

func TestAFailedRepairIsRecordedOnRequest(t *testing.T) {
	b := newBed(t, "repairs")
	r := b.ready(b.helm(chart(configMap("a", "wanted")), "recordFailedRepairs: true, maxHistory: 5"))
	b.editA(map[string]string{"value": "edited"})
	b.await("a=wanted")
	b.expectHistory("shop.1 deployed")

	a := &corev1.ConfigMap{ObjectMeta: b.meta("a")}
	testbed.Must(t, b.Client.Patch(t.Context(), a, client.RawPatch(types.MergePatchType, []byte(`{"immutable": true, "data": {"value": "edited"}}`))))
	b.fails(r, "immutable")
	b.expectHistory("shop.1 deployed", "shop.2 failed")

	b.stop()
	testbed.Must(t, b.Client.Delete(t.Context(), a))
	b.start()
	b.await("a=wanted")
	b.ready(r)
	b.expectHistory("shop.1 superseded", "shop.2 failed", "shop.3 deployed")
}
