package site_test

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/axlefleet/axle/apis/siteconfig/v1alpha1"
	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/site"
)

const crdFile = "siteconfig.open-cluster-management.io_clusterinstances.yaml"

func readYAML[T any](t testing.TB, file string) *T {
	t.Helper()
	text, err := os.ReadFile(file)
	testbed.Must(t, err)
	value := new(T)
	testbed.Must(t, yaml.Unmarshal(text, value))
	return value
}

// leaves maps the path of each field that holds a value to its schema. "[]" stands for a list's first item.
func leaves(t *testing.T, file, root string) map[string]apiextensionsv1.JSONSchemaProps {
	found := map[string]apiextensionsv1.JSONSchemaProps{}
	var walk func(string, apiextensionsv1.JSONSchemaProps)
	walk = func(path string, schema apiextensionsv1.JSONSchemaProps) {
		switch {
		case schema.Items != nil:
			walk(path+".[]", *schema.Items.Schema)
		case len(schema.Properties) == 0:
			found[path] = schema
		}
		for name, property := range schema.Properties {
			walk(path+"."+name, property)
		}
	}
	walk(root, readYAML[apiextensionsv1.CustomResourceDefinition](t, file).Spec.Versions[0].Schema.OpenAPIV3Schema.Properties[root])
	return found
}

func TestTheSchemaIsTheOriginals(t *testing.T) {
	facts := func(file string) map[string]string {
		all := map[string]string{}
		for _, root := range []string{"spec", "status"} {
			for path, schema := range leaves(t, file, root) {
				enum, _ := yaml.Marshal(schema.Enum)
				fallback, _ := yaml.Marshal(schema.Default)
				all[path] = fmt.Sprintf("%s %s enum %s default %s", schema.Type, schema.Pattern, enum, fallback)
			}
		}
		return all
	}
	ours := facts("../../deploy/hub/crds/" + crdFile)
	delete(ours, "status.manifestsRendered.[].digest")
	if diff := cmp.Diff(facts(testbed.Shared(t, "crds", "sites", crdFile)), ours); diff != "" {
		t.Errorf("(-original +ours):\n%s", diff)
	}
}

// otherValues are valid replacements for the fields where a suffix or another enum value is not.
var otherValues = map[string]any{
	"apiVIPs.[]": "192.0.2.7", "ingressVIPs.[]": "192.0.2.8", "diskEncryption.type": "none",
	"machineNetwork.[].cidr": "192.0.2.0/25", "clusterNetwork.[].cidr": "10.128.0.0/15", "serviceNetwork.[].cidr": "172.30.0.0/17",
	"installConfigOverrides": `{"fips": true}`, "ignitionConfigOverride": "{}", "nodes.[].ignitionConfigOverride": "{}", "nodes.[].installerArgs": "[]",
	"nodes.[].bootMACAddress": "02:00:00:00:00:09", "nodes.[].nodeNetwork.interfaces.[].macAddress": "02:00:00:00:00:09",
	"templateRefs.[].name": "ibi-cluster-templates-v1", "nodes.[].templateRefs.[].name": "ibi-node-templates-v1",
}

func otherValue(path string, schema apiextensionsv1.JSONSchemaProps, old any) any {
	if value, listed := otherValues[strings.TrimPrefix(path, "spec.")]; listed {
		return value
	}
	for _, option := range schema.Enum {
		if value := strings.Trim(string(option.Raw), `"`); value != old {
			return value
		}
	}
	switch old := old.(type) {
	case string:
		return old + "x"
	case bool:
		return !old
	case float64:
		return old + 1
	}
	return map[string]any{}
}

func TestEveryFieldHasAnEffect(t *testing.T) {
	// A template in another namespace shows the effect of templateRefs[].namespace.
	own, err := site.ParseTemplates("x", "x", map[string]string{"Own": `{apiVersion: v1, kind: ConfigMap, metadata: {name: own, namespace: edge}}`})
	testbed.Must(t, err)
	inputs := site.Inputs{Templates: map[v1alpha1.Reference]*site.Templates{
		{Namespace: "open-cluster-managementx", Name: "ai-cluster-templates-v1"}: own, {Namespace: "open-cluster-managementx", Name: "ai-node-templates-v1"}: own,
	}}
	// outcome is what the assisted and the image-based flow make of a site.
	outcome := func(ci *v1alpha1.ClusterInstance) (all []any) {
		imageBased := ci.DeepCopy()
		imageBased.Spec.Nodes = imageBased.Spec.Nodes[:1]
		imageBased.Spec.TemplateRefs[0].Name, imageBased.Spec.Nodes[0].TemplateRefs[0].Name = "ibi-cluster-templates-v1", "ibi-node-templates-v1"
		for _, flow := range []*v1alpha1.ClusterInstance{ci, imageBased} {
			rendering, err := site.Render(flow, inputs)
			testbed.Must(t, err)
			for _, object := range rendering.Objects {
				all = append(all, object.Digest, object.Action)
			}
		}
		return all
	}
	base, fields := outcome(everyField(t)), leaves(t, "../../deploy/hub/crds/"+crdFile, "spec")
	for _, path := range slices.Sorted(maps.Keys(fields)) {
		if strings.HasPrefix(path, "spec.reinstall.") {
			continue // It renders nothing; the hub's lifecycle test shows its effect.
		}
		t.Run(path, func(t *testing.T) {
			document := *readYAML[any](t, "testdata/every-field.yaml")
			replace(t, document, strings.Split(path, "."), func(old any) any { return otherValue(path, fields[path], old) })
			text, err := yaml.Marshal(document)
			testbed.Must(t, err)
			ci := &v1alpha1.ClusterInstance{}
			testbed.Must(t, yaml.UnmarshalStrict(text, ci))
			if cmp.Equal(base, outcome(ci)) {
				t.Error("changing it changes nothing that is rendered")
			}
		})
	}
}

func replace(t *testing.T, node any, path []string, change func(any) any) any {
	switch {
	case node == nil:
		t.Fatal("testdata/every-field.yaml does not set it")
	case len(path) == 0:
		return change(node)
	case path[0] == "[]":
		list := node.([]any)
		list[0] = replace(t, list[0], path[1:], change)
	default:
		fields := node.(map[string]any)
		fields[path[0]] = replace(t, fields[path[0]], path[1:], change)
	}
	return node
}
