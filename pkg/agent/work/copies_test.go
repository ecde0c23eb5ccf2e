package work_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/internal/testbed"
)

// hasCopies checks how many of this agent's copies of works contain text.
func (b *bed) hasCopies(text string, want int) func() error {
	return func() error {
		var secrets corev1.SecretList
		testbed.Must(b.t, b.Client.List(b.t.Context(), &secrets, client.MatchingFields{"type": "axlefleet.io/work.v1"}))
		got := 0
		for _, secret := range secrets.Items {
			packed, err := gzip.NewReader(bytes.NewReader(secret.Data["work.json.gz"]))
			testbed.Must(b.t, err)
			work, err := io.ReadAll(packed)
			testbed.Must(b.t, err)
			if strings.Contains(string(work), `"namespace":"`+b.name+`"`) && strings.Contains(string(work), text) {
				got++
			}
		}
		if got != want {
			return fmt.Errorf("%d copies contain %q, want %d", got, text, want)
		}
		return nil
	}
}

func TestRepairsDriftAfterARestartWhileTheHubIsAway(t *testing.T) {
	b := newBed(t, "alone")
	b.healthy(b.work("app", "", configMap("a", "first")))
	testbed.Eventually(t, b.hasCopies("first", 1))
	b.healthy(b.work("app", "", configMap("a", "second")))
	testbed.Must(t, b.hasCopies("first", 0)())
	watched := b.workWithPolicy("watched", `{"drift":"Report"}`, "", configMap("w", "second"))
	b.healthy(watched)
	testbed.Eventually(t, b.hasCopies("second", 2))

	b.stop()
	b.cut()
	b.edit("a", `{"value":"edited"}`)
	b.edit("w", `{"value":"edited"}`)
	b.start()
	b.await("a", "second")
	testbed.Must(t, b.Client.Delete(t.Context(), &corev1.ConfigMap{ObjectMeta: b.meta("a")}))
	b.await("a", "second")
	testbed.Consistently(t, b.is("w", "edited"))

	t.Log("the hub's word counts again once it is back")
	w := b.work("app", "", configMap("a", "third"))
	b.patch(watched, `{"metadata":{"finalizers":null}}`)
	b.remove(watched)
	b.reconnect()
	b.await("a", "third")
	testbed.Eventually(t, b.hasCopies("second", 0))
	b.expect("w", "edited")
	b.remove(w)
	testbed.Must(t, b.hasCopies("", 0)())
}
