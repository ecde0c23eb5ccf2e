package delivery_test

import (
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/internal/testbed"
)

func TestAPayloadMayBeLabelledButNotChanged(t *testing.T) {
	c := hub(t).Client
	// These bytes are spelled with the two characters in which base64's alphabets differ.
	data := []byte(strings.Repeat("\xfb\xff\xbf", 200_000))
	chunk := &axlev1.Payload{ObjectMeta: metav1.ObjectMeta{Name: "labelled"}, Spec: axlev1.PayloadSpec{Chunks: 1, Data: data}}
	testbed.Must(t, c.Create(t.Context(), chunk))
	chunk.Labels = map[string]string{"backup": "yes"}
	testbed.Must(t, c.Update(t.Context(), chunk))
	chunk.Spec.Data[0] = 0
	if err := c.Update(t.Context(), chunk); err == nil || !strings.Contains(err.Error(), "cannot change") {
		t.Errorf("changing the data gave %v", err)
	}
	testbed.Must(t, c.Delete(t.Context(), chunk))
}
