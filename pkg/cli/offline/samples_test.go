package offline_test

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/cli/command"
	"github.com/axlefleet/axle/pkg/cli/offline"
	"github.com/axlefleet/axle/pkg/lint"
)

func runAxle(t testing.TB, stdin string, args ...string) (stdout, stderr string, code int) {
	var out, errOut strings.Builder
	code = command.Run(t.Context(), args, genericiooptions.IOStreams{In: strings.NewReader(stdin), Out: &out, ErrOut: &errOut}, offline.Commands)
	return out.String(), errOut.String(), code
}

func sharedSamples(t *testing.T, folder, pattern string) []string {
	files, err := filepath.Glob(testbed.Shared(t, "samples", folder, pattern))
	if err != nil || len(files) == 0 {
		t.Fatalf("no samples match %s: %v", pattern, err)
	}
	return files
}

// The verdicts are those of a real API server with the originals' CRDs.
func TestPublishedFilesGetTheServersVerdict(t *testing.T) {
	const quote = `put it in quotes: "true"`
	faulty := map[string][]string{
		"ci-ran-3node.yaml":    {"spec.nodes[0].nodeLabels[custom-label/parameter1]: " + quote},
		"ci-ran-sno-2025.yaml": {"spec.extraLabels[ManagedCluster][common]: " + quote},
		"ci-arbiter.yaml": {
			"spec.extraLabels[ManagedCluster][common]: " + quote,
			"spec.nodes[0].nodeLabels[custom-label/parameter1]: " + quote,
			"spec.nodes[2].nodeLabels[custom-label/arbiter]: " + quote,
		},
		"helm-unknown-field.yaml":       {"spec.package: rename it to name"},
		"replicaset-unknown-field.yaml": {"spec.placementRefs[0].rolloutStrategy.rolloutType: rename it to type"},
	}
	for _, file := range slices.Concat(sharedSamples(t, "sites", "*.yaml"), sharedSamples(t, "apps", "*.yaml")) {
		stdout, _, code := runAxle(t, "", "lint", "-o", "json", file)
		var report struct{ Findings []lint.Finding }
		testbed.Must(t, json.Unmarshal([]byte(stdout), &report))
		var got []string
		for _, f := range report.Findings {
			if f.Severity == lint.Error {
				got = append(got, f.Field+": "+f.Fix)
			}
		}
		want := faulty[filepath.Base(file)]
		if diff := cmp.Diff(want, got); diff != "" || code != min(len(want), 1) {
			t.Errorf("%s: exit code %d\n%s", filepath.Base(file), code, diff)
		}
	}
}

func TestPublishedSiteConfigsConvertAndRender(t *testing.T) {
	for _, file := range sharedSamples(t, "sites", "legacy-*.yaml") {
		converted, notes, code := runAxle(t, "", "convert", file)
		if code != 0 || strings.Contains(notes, "ClusterInstance") {
			t.Errorf("%s: exit code %d\n%s", file, code, notes)
		}
		if rendered, notes, _ := runAxle(t, converted, "render", "-"); !strings.Contains(rendered, "kind: AgentClusterInstall") {
			t.Errorf("%s does not render:\n%s", file, notes)
		}
	}
}
