package work

import (
	"encoding/json"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	workv1 "open-cluster-management.io/api/work/v1"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/agent/applier"
)

func TestAStatusFitsBesideAFullWorkWhoseEveryManifestFails(t *testing.T) {
	const room = 1536<<10 - 500<<10
	object := &applier.Object{Ref: applier.NewRef("apps", "v1", "deployments", "shop", "checkout"), Manifest: &unstructured.Unstructured{}}
	results := make(applier.Results, 1000)
	for i := range results {
		results[i] = applier.Result{Object: object, State: axlev1.ObjectFailed, Message: strings.Repeat("refused ", 500)}
	}
	status, err := json.Marshal(statusOf(&workv1.ManifestWork{}, workv1.ManifestWorkStatus{}, results))
	testbed.Must(t, err)
	if len(status) > room || !strings.Contains(string(status), "refused") {
		t.Errorf("the status takes %d bytes of %d, or gives no cause", len(status), room)
	}
}
