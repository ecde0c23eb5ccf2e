package install_test

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/axlefleet/axle/deploy"
	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/cli/command"
	"github.com/axlefleet/axle/pkg/cli/install"
	"github.com/axlefleet/axle/pkg/kube"
)

func axle(t *testing.T, wantCode int, wantText string, args ...string) {
	t.Helper()
	var out bytes.Buffer
	code := command.Run(t.Context(), args, genericiooptions.IOStreams{Out: &out, ErrOut: &out}, install.Commands)
	if code != wantCode || !strings.Contains(out.String(), wantText) {
		t.Fatalf("axle %v exited %d, want %d with %q:\n%.2000s", args, code, wantCode, wantText, out.String())
	}
}

func TestInitWaitsUntilTheOriginalIsStopped(t *testing.T) {
	cluster := testbed.Start(t)
	const original = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: fleet-controller, namespace: default}, spec: {replicas: %d,
  selector: {matchLabels: {app: fleet}}, template: {metadata: {labels: {app: fleet}}, spec: {containers: [{name: c, image: c}]}}}}`
	args := []string{"init", "--wait=false", "--kubeconfig", cluster.Kubeconfig}
	cluster.Apply(t, original, 1)
	axle(t, 1, "scale Deployment default/fleet-controller to 0", args...)

	deployment := cluster.Apply(t, original, 0)[0]
	testbed.Must(t, cluster.Client.Delete(t.Context(), deployment))
	axle(t, 0, "Installed the hub", args...)
	axle(t, 1, "waiting for Deployment open-cluster-management/axle-hub", append(args, "--wait", "--timeout=1ms")...)
}

func TestInitPrintsManifestsWithoutACluster(t *testing.T) {
	axle(t, 0, "--agent-image=mirror.example.com/axle:v1", "init", "--dry-run", "--hub-url=https://hub.example.com", "--image=mirror.example.com/axle:v1")
	axle(t, 2, "is not https://", "init", "--dry-run", "--hub-url=hub.example.com")
}

func TestKustomizationHoldsWhatInitInstalls(t *testing.T) {
	built, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(filesys.MakeFsOnDisk(), filepath.Join(testbed.Root(), "deploy", "hub"))
	testbed.Must(t, err)
	text, err := built.AsYaml()
	testbed.Must(t, err)
	installed, err := deploy.Hub()
	testbed.Must(t, err)
	byName := func(objects []*unstructured.Unstructured) map[string]any {
		named := map[string]any{}
		for _, obj := range objects {
			named[kube.Describe(obj.GetKind(), obj)] = obj.Object
		}
		return named
	}
	// Kustomize wraps folded text anew, which means nothing to CEL.
	sameWords := cmp.Comparer(func(a, b string) bool { return slices.Equal(strings.Fields(a), strings.Fields(b)) })
	if diff := cmp.Diff(byName(installed), byName(testbed.Parse(t, string(text))), sameWords); diff != "" {
		t.Errorf("run make generate; init and the kustomization differ:\n%.2000s", diff)
	}
}
