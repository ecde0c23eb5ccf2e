package fleet_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
	"github.com/axlefleet/axle/internal/fleetsamples"
	"github.com/axlefleet/axle/internal/testbed"
)

func fleetsExamplesDeploy(t *testing.T, w *world) {
	testbed.Shared(t, "samples", "fleet")
	ns := w.workspace(t, "examples")
	examples := fleetsamples.Examples(w.root)
	for _, example := range examples {
		w.gitRepo(t, ns, example.Name, "", example.Files)
	}
	for _, example := range examples {
		// Deployments never become ready on a spoke with no nodes.
		w.view(t, ns, "real", example.Name, fleetv1.NotReady)
		for identity, want := range example.Expected(t, "prod", example.Name) {
			live := (&unstructured.Unstructured{Object: want}).DeepCopy()
			testbed.Must(t, w.spoke.Client.Get(t.Context(), client.ObjectKeyFromObject(live), live))
			if !equality.Semantic.DeepDerivative(want, live.Object) {
				t.Errorf("%s: %s:\n%s", example.Name, identity, cmp.Diff(want, live.Object))
			}
		}
		ours, theirs := await(t, w.hub, ns, example.Name, exists[fleetv1.Bundle]), example.Bundle(t)
		if diff := cmp.Diff(ownFiles(theirs), ownFiles(ours)); diff != "" {
			t.Errorf("%s: the Bundle's files (-Fleet +Axle):\n%s", example.Name, diff)
		}
	}
	// Their Deployments would keep the hub busy for as long as the test lasts.
	testbed.Must(t, w.hub.Client.DeleteAllOf(t.Context(), &fleetv1.GitRepo{}, client.InNamespace(ns)))
}

// ownFiles leaves out a fetched chart, whose directory is named after its address, and the fleet.yaml that old versions list.
func ownFiles(b *fleetv1.Bundle) map[string]string {
	files := map[string]string{}
	for _, resource := range b.Spec.Resources {
		if resource.Name != "fleet.yaml" && !strings.HasPrefix(resource.Name, ".chart/") {
			files[resource.Name] = resource.Content
		}
	}
	return files
}
