package delivery_test

import (
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/internal/testbed"
)

func TestAChunkThatIsCollectedWhileInUseIsStoredAgain(t *testing.T) {
	f := newFrontEnd(t, "chunk", 1)
	f.give("app", plan{Content: content(strings.Repeat("y", 2<<20))})
	f.await("app", "Progressing")
	chunk := &axlev1.Payload{ObjectMeta: metav1.ObjectMeta{Name: f.record().Status.History[0].Payloads[0] + "-2"}}
	testbed.Must(t, f.Client.Delete(t.Context(), chunk))
	testbed.Eventually(t, func() error { return f.Client.Get(t.Context(), client.ObjectKeyFromObject(chunk), chunk) })
}
