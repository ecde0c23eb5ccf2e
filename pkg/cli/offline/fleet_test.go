package offline_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/axlefleet/axle/internal/fleetsamples"
	"github.com/axlefleet/axle/internal/testbed"
)

func renderFleet(t *testing.T, args ...string) map[string]map[string]any {
	t.Helper()
	stdout, stderr, code := runAxle(t, "", append([]string{"render"}, args...)...)
	if code != 0 {
		t.Fatalf("exit code %d: %s", code, stderr)
	}
	return fleetsamples.ByIdentity(testbed.Parse(t, stdout))
}

func TestFleetExamplesRenderAsFleetDoes(t *testing.T) {
	for _, example := range fleetsamples.Examples(t) {
		dir := t.TempDir()
		for name, content := range example.Files {
			testbed.Must(t, os.MkdirAll(filepath.Join(dir, filepath.Dir(name)), 0o755))
			testbed.Must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
		}
		for _, env := range []string{"dev", "test", "prod"} {
			got := renderFleet(t, dir, "--bundle-name", "test", "--cluster-labels", "env="+env)
			if diff := cmp.Diff(example.Expected(t, env, "test"), got); diff != "" {
				t.Errorf("%s for %s (-Fleet +Axle):\n%s", example.Name, env, diff)
			}
		}
		if stdout, _, code := runAxle(t, "", "lint", "--strict", dir); code != 0 {
			t.Errorf("%s does not lint:\n%s", example.Name, stdout)
		}
	}
}

func TestPublishedFleetFolders(t *testing.T) {
	users := testbed.Shared(t, "samples", "fleet", "users")
	if got := renderFleet(t, users+"/local-chart/helm/charts/mongodb"); len(got) != 4 {
		t.Errorf("local-chart renders %d objects, want 4", len(got))
	}
	if got := renderFleet(t, users+"/comments-only"); len(got) != 2 {
		t.Errorf("comments-only renders %d objects, want a Service and one Namespace", len(got))
	}
	for identity := range renderFleet(t, users+"/forced-namespace") {
		if !strings.Contains(identity, " default/") {
			t.Errorf("%s is not forced into default", identity)
		}
	}

	stores := users + "/observatory/fleet/lib/external-secrets-conf"
	got := renderFleet(t, stores, "--cluster-labels", "site=dev,management.cattle.io/cluster-display-name=ruka")
	for name, want := range map[string]map[string]any{
		"onepassword":      {"ruka.dev": int64(1), "k8s-dev": int64(2), "k8s-common": int64(3)},
		"onepassword-oods": {"oods.dev": int64(1)},
	} {
		vaults, _, _ := unstructured.NestedMap(got["ClusterSecretStore "+name], "spec", "provider", "onepassword", "vaults")
		if diff := cmp.Diff(want, vaults); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
	if _, stderr, code := runAxle(t, "", "render", stores); code != 1 || !strings.Contains(stderr, `"site"`) {
		t.Errorf("without the label site: exit code %d: %s", code, stderr)
	}

	stdout, _, code := runAxle(t, "", "lint", users+"/every-key")
	for _, want := range []string{"fleet.yaml:55: rolloutStrategy.partitions[0].clusterGroupSelector.clusterSelector: unknown key", "values1.yaml", "values2.yaml"} {
		if code != 1 || !strings.Contains(stdout, want) {
			t.Errorf("every-key: exit code %d, and no %q in:\n%s", code, want, stdout)
		}
	}
}
