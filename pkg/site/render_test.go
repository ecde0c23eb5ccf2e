package site_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/axlefleet/axle/apis/siteconfig/v1alpha1"
	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/site"
)

func find(t *testing.T, rendering *site.Rendering, name string) site.Object {
	t.Helper()
	i := slices.IndexFunc(rendering.Objects, func(o site.Object) bool { return o.Key.String() == name })
	if i < 0 {
		t.Fatalf("%s is not rendered", name)
	}
	return rendering.Objects[i]
}

func TestExtrasAndListsReachTheRightObjects(t *testing.T) {
	rendering, err := site.Render(everyField(t), site.Inputs{})
	testbed.Must(t, err)
	for name, want := range map[string][2]string{
		"ManagedCluster edge": {"vendor", "auto-detect"}, "BareMetalHost hosts/host": {"from", ""}, "BareMetalHost edge/two.example.com": {"from", "cluster"},
	} {
		if got := find(t, rendering, name).GetLabels()[want[0]]; got != want[1] {
			t.Errorf("%s has %s=%q, want %q", name, want[0], got, want[1])
		}
	}
	for name, want := range map[string]site.Action{
		"InfraEnv hosts/host": site.Prune, "InfraEnv edge/two.example.com": site.Apply, "KlusterletAddonConfig edge/edge": site.Suppress,
	} {
		if got := find(t, rendering, name).Action; got != want {
			t.Errorf("%s has action %d, want %d", name, got, want)
		}
	}
	const overrides = `{"cpuPartitioningMode":"AllNodes","networking":{"mtu":9007199254740993,"networkType":"OVNKubernetes"}}`
	if got := find(t, rendering, "AgentClusterInstall edge/edge").GetAnnotations()["agent-install.openshift.io/install-config-overrides"]; got != overrides {
		t.Errorf("the overrides are %s", got)
	}
	if diff := cmp.Diff([]string{"spec.caBundleRef"}, rendering.Unused); diff != "" {
		t.Error(diff)
	}
}

func TestAwkwardValuesArriveIntact(t *testing.T) {
	const keys, ignition = "ssh-rsa A it's me\nssh-rsa B \"{{ .Spec }}\" #2\n", `{"a": "it's: \\x2d"}`
	ci := everyField(t)
	ci.Spec.SSHPublicKey, ci.Spec.IgnitionConfigOverride, ci.Spec.InstallConfigOverrides = keys, ignition, "{}"
	ci.Spec.Nodes[1].HostName = "123"
	rendering, err := site.Render(ci, site.Inputs{})
	testbed.Must(t, err)
	fields, _, _ := unstructured.NestedMap(find(t, rendering, "InfraEnv edge/123").Object, "spec")
	if fields["sshAuthorizedKey"] != keys || fields["ignitionConfigOverride"] != ignition {
		t.Errorf("got %q", fields)
	}
}

func renderOwn(ci *v1alpha1.ClusterInstance, namespace, text string, extra ...schema.GroupKind) (*site.Rendering, error) {
	ref := v1alpha1.Reference{Namespace: namespace, Name: "own"}
	ci.Spec.TemplateRefs, ci.Spec.Nodes[0].TemplateRefs, ci.Spec.Nodes[1].TemplateRefs = nil, []v1alpha1.Reference{ref}, []v1alpha1.Reference{ref}
	own, err := site.ParseTemplates(ref.Namespace, ref.Name, map[string]string{"Key": text})
	if err != nil {
		return nil, err
	}
	return site.Render(ci, site.Inputs{Templates: map[v1alpha1.Reference]*site.Templates{ref: own}, ExtraKinds: extra})
}

func TestTemplatesAreHeldToTheirSite(t *testing.T) {
	const cluster = `{apiVersion: cluster.open-cluster-management.io/v1, kind: ManagedCluster, metadata: `
	const inSet = cluster + `{name: edge, labels: {cluster.open-cluster-management.io/clusterset: prod}}}`
	const role = `{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: a, namespace: edge}}`
	for text, want := range map[string]string{
		role: "--site-kinds=Role.rbac.authorization.k8s.io",
		`{apiVersion: v1, kind: Secret, metadata: {name: a, namespace: theirs}}`:                                          "must be in its own namespace",
		`{apiVersion: v1, kind: Secret, metadata: {name: a}}`:                                                             "namespace is missing",
		`{apiVersion: v1, kind: Secret, metadata: {name: a, namespace: edge}, type: kubernetes.io/service-account-token}`: "token",
		`{apiVersion: external-secrets.io/v1, kind: ExternalSecret, metadata: {name: a, namespace: edge}}`:                "secret stores",
		`{apiVersion: v1, kind: Secret, metadata: {name: auto-import-secret, namespace: hosts}}`:                          "in the namespace of a hostRef",
		cluster + `{name: edge, labels: {local-cluster: "true"}}}`:                                                        "agent on the hub itself",
		cluster + `{name: theirs}}`: "only the ManagedCluster of its clusterName",
		inSet:                       "must be named in spec.extraLabels",
		cluster + `{name: edge, labels: {a: true}}}`:                                           "quote numbers and booleans",
		cluster + `{name: edge, labels: {a: "{{ .SpecialVars.CurrentNode.Role }}"}}}`:          "rendered twice",
		cluster + `{name: edge, annotations: {` + v1alpha1.SyncWaveAnnotation + `: "first"}}}`: "not an integer",
		`kind: Secret`: "needs apiVersion, kind and metadata.name",
		`{{ .SpecialVars.CurrentNode.HostRef.Name | trunc 0 }}`: "node two.example.com: template: edge/own[Key]:1",
		`{{/* nothing */}}`: "render no object",
	} {
		if _, err := renderOwn(everyField(t), "edge", text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
	if _, err := renderOwn(everyField(t), "open-cluster-management", inSet); err != nil {
		t.Errorf("an administrator's template may choose the set: %v", err)
	}
	if _, err := renderOwn(everyField(t), "edge", role, schema.ParseGroupKind("Role.rbac.authorization.k8s.io")); err != nil {
		t.Errorf("an allowed kind: %v", err)
	}
}

func TestEveryDocumentIsRenderedAndChanceKeepsItsDigest(t *testing.T) {
	const text = "\ufeff---\r\n{apiVersion: v1, kind: Secret, metadata: {name: a, namespace: edge}}\r\n---\r\n" +
		`{apiVersion: v1, kind: Secret, metadata: {name: b, namespace: edge}, stringData: {a: "{{ uuidv4 }}"}}`
	digest := func(domain string) string {
		ci := everyField(t)
		ci.Spec.BaseDomain, ci.Spec.Nodes[1] = domain, ci.Spec.Nodes[0]
		rendering, err := renderOwn(ci, "edge", text)
		testbed.Must(t, err)
		find(t, rendering, "Secret edge/a")
		return find(t, rendering, "Secret edge/b").Digest
	}
	if first, again, edited := digest("a.example"), digest("a.example"), digest("b.example"); first != again || first == edited {
		t.Errorf("digests %s, %s and, after an edit, %s", first, again, edited)
	}
}

func TestPublishedTemplatesProvideTheSecrets(t *testing.T) {
	ci, inputs := everyField(t), site.Inputs{Templates: map[v1alpha1.Reference]*site.Templates{}}
	ci.Spec.Nodes = ci.Spec.Nodes[1:]
	for level, refs := range map[string]*[]v1alpha1.Reference{"cluster": &ci.Spec.TemplateRefs, "node": &ci.Spec.Nodes[0].TemplateRefs} {
		source := readYAML[corev1.ConfigMap](t, testbed.Shared(t, "samples", "sites", "template-eso-"+level+".yaml"))
		ref := v1alpha1.Reference{Namespace: source.Namespace, Name: source.Name}
		parsed, err := site.ParseTemplates(ref.Namespace, ref.Name, source.Data)
		testbed.Must(t, err)
		inputs.Templates[ref], *refs = parsed, append(*refs, ref)
	}
	rendering, err := site.Render(ci, inputs)
	testbed.Must(t, err)
	for _, ref := range site.References(ci) {
		if rendering.Provides(ref) != (ref.Kind == "Secret") {
			t.Errorf("%s %s is provided: %t", ref.Kind, ref.Name, rendering.Provides(ref))
		}
	}
}

func BenchmarkValidateAndRender(b *testing.B) {
	ci := everyField(b)
	ci.Spec.Nodes = ci.Spec.Nodes[:1]
	b.ReportAllocs()
	for b.Loop() {
		if _, err := site.Render(ci, site.Inputs{}); err != nil || len(site.Validate(ci)) > 0 {
			b.Fatal(err)
		}
	}
}
