package provision_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/apis/siteconfig/v1alpha1"
	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/hub/provision"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/site"
)

// The hub starts without the installers' CRDs, and gets the real ones while a site waits.
func TestWithTheRealSchemas(t *testing.T) {
	samples := testbed.Shared(t, "samples", "sites")
	crds := func(groups ...string) testbed.Manifests {
		for i := range groups {
			groups[i] = testbed.Shared(t, "crds", "sites", groups[i]+"*.yaml")
		}
		return testbed.Files(groups...)
	}
	c := testbed.Start(t, testbed.Hub)
	c.RunManager(t, setup(provision.Options{}))

	t.Run("late CRDs", func(t *testing.T) {
		c.Install(t, crds("hive"))
		s := newSite(t, c).create().await(v1alpha1.ConditionRenderedValidated, "False", "BareMetalHost", "install its CRD")
		c.Install(t, crds("extensions", "agent-install", "metal3", "hypershift"))
		s.applied()
	})
	expected, err := filepath.Glob(filepath.Join(samples, "expected", "*.yaml"))
	testbed.Must(t, err)
	for _, file := range expected {
		t.Run(filepath.Base(file), func(t *testing.T) {
			want, err := testbed.Files(file)()
			testbed.Must(t, err)
			checkSample(t, c, filepath.Join(samples, filepath.Base(file)), want)
		})
	}
	t.Run("hosted", func(t *testing.T) {
		s := newSite(t, c)
		spec := &s.ci.Spec
		spec.ClusterType, spec.TemplateRefs = v1alpha1.ClusterTypeHosted, defaults("hcp-cluster")
		spec.Nodes[0].Role, spec.Nodes[0].TemplateRefs = v1alpha1.RoleWorker, defaults("hcp-node")
		s.create().applied().await(v1alpha1.ConditionProvisioned, "False", "InProgress")
		testbed.Must(t, c.Client.Status().Patch(t.Context(), s.object("HostedCluster"), mergePatch(`{"status": {"conditions": [
			{"type": "Available", "status": "True", "reason": "AsExpected", "message": "", "lastTransitionTime": "2026-01-01T00:00:00Z"}]}}`)))
		s.await(v1alpha1.ConditionProvisioned, "True")
	})
	t.Run("arbiter with encrypted disks", func(t *testing.T) {
		s := newSite(t, c)
		spec := &s.ci.Spec
		spec.ClusterType, spec.Nodes = v1alpha1.ClusterTypeArbiter, append(spec.Nodes, s.node("node2", v1alpha1.RoleMaster), s.node("node3", v1alpha1.RoleArbiter))
		spec.DiskEncryption = &v1alpha1.DiskEncryption{Type: "nbde", Tang: []v1alpha1.TangServer{{URL: "http://tang.example.com", Thumbprint: "abc"}}}
		s.create().applied()
		s.awaitField(s.object("AgentClusterInstall"), `[{"url":"http://tang.example.com","thumbprint":"abc"}]`, "spec", "diskEncryption", "tangServers")
		s.awaitField(s.object("AgentClusterInstall"), int64(1), "spec", "provisionRequirements", "arbiterAgents")
	})
	t.Run("a failed dry run applies nothing", func(t *testing.T) {
		s := newSite(t, c).useTemplate()
		firmware := `{apiVersion: metal3.io/v1alpha1, kind: HostFirmwareSettings, metadata: {name: node1, namespace: "{{ .Spec.ClusterName }}"}, spec: {settings: {a: b}%s}}`
		s.template(strings.Replace(firmware, "%s", ", typo: 1", 1))
		s.create().await(v1alpha1.ConditionRenderedValidated, "False", "HostFirmwareSettings", "spec.typo")
		if s.exists(s.object("ClusterDeployment")) {
			t.Error("part of the site was applied")
		}
		s.template(strings.Replace(firmware, "%s", "", 1))
		s.applied()
	})
}

func checkSample(t *testing.T, c *testbed.Cluster, file string, want []*unstructured.Unstructured) {
	text, err := os.ReadFile(file)
	testbed.Must(t, err)
	objects := testbed.Parse(t, string(text))
	instance := objects[slices.IndexFunc(objects, func(o *unstructured.Unstructured) bool { return o.GetKind() == "ClusterInstance" })]
	c.Namespace(t, instance.GetNamespace())
	for _, obj := range objects {
		testbed.Must(t, kube.Apply(t.Context(), c.Client, "test", obj))
	}
	ci := &v1alpha1.ClusterInstance{}
	testbed.Must(t, c.Client.Get(t.Context(), client.ObjectKeyFromObject(instance), ci))
	for _, ref := range site.References(ci) {
		if ref.Kind == "ClusterImageSet" {
			c.Apply(t, `{apiVersion: hive.openshift.io/v1, kind: ClusterImageSet, metadata: {name: %q}, spec: {releaseImage: "registry.example.com/ocp-release:4.18.0-x86_64"}}`, ref.Name)
		} else {
			c.Apply(t, `{apiVersion: v1, kind: %s, metadata: {name: %q, namespace: %q}}`, ref.Kind, ref.Name, ref.Namespace)
		}
	}
	c.AwaitCondition(t, ci, v1alpha1.ConditionApplied, "True")
	if len(ci.Status.ManifestsRendered) != len(want) {
		t.Errorf("rendered %d objects, want %d", len(ci.Status.ManifestsRendered), len(want))
	}
	for _, original := range want {
		got := original.DeepCopy()
		testbed.Must(t, c.Client.Get(t.Context(), client.ObjectKeyFromObject(got), got))
		delete(got.Object, "status")
		for _, name := range []string{"uid", "resourceVersion", "generation", "creationTimestamp", "managedFields"} {
			unstructured.RemoveNestedField(got.Object, "metadata", name)
		}
		if diff := cmp.Diff(original.Object, got.Object, sameJSON); diff != "" {
			t.Errorf("%s (-original +got):\n%s", kube.Describe(got.GetKind(), got), diff)
		}
	}
	testbed.Must(t, c.Client.Delete(t.Context(), ci))
	c.AwaitGone(t, ci)
	for _, original := range want {
		c.AwaitGone(t, original)
	}
}

// sameJSON is the one documented difference: JSON inside a string is laid out as the user wrote it.
var sameJSON = cmp.Comparer(func(a, b string) bool {
	var left, right map[string]any
	return a == b || json.Unmarshal([]byte(a), &left) == nil && json.Unmarshal([]byte(b), &right) == nil && cmp.Equal(left, right)
})
