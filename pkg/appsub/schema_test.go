package appsub_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	appsv1 "github.com/axlefleet/axle/apis/apps/v1"
	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/appsub"
)

func readCRD(t *testing.T, file string) apiextensionsv1.CustomResourceDefinitionVersion {
	t.Helper()
	text, err := os.ReadFile(file)
	must(t, err)
	var crd apiextensionsv1.CustomResourceDefinition
	must(t, yaml.Unmarshal(text, &crd))
	return crd.Spec.Versions[0]
}

func shippedCRD(t *testing.T, plural string) apiextensionsv1.CustomResourceDefinitionVersion {
	t.Helper()
	return readCRD(t, filepath.Join(testbed.Root(), "deploy/hub/crds", appsv1.GroupVersion.Group+"_"+plural+".yaml"))
}

// walk lists a schema's fields by dotted path. "0" is a step into a list, and "*" into a map.
func walk(schema apiextensionsv1.JSONSchemaProps, path string, fields map[string]apiextensionsv1.JSONSchemaProps) map[string]apiextensionsv1.JSONSchemaProps {
	fields[path] = schema
	for name, property := range schema.Properties {
		walk(property, path+"."+name, fields)
	}
	if schema.Items != nil {
		walk(*schema.Items.Schema, path+".0", fields)
	}
	if schema.AdditionalProperties != nil {
		walk(*schema.AdditionalProperties.Schema, path+".*", fields)
	}
	return fields
}

func TestCRDsAcceptWhatTheOriginalsDo(t *testing.T) {
	for _, plural := range []string{"channels", "subscriptions", "placementrules", "deployables", "subscriptionreports", "subscriptionstatuses"} {
		original, ours := readCRD(t, testbed.Shared(t, "crds", "apps", plural+".yaml")), shippedCRD(t, plural)
		shipped := walk(*ours.Schema.OpenAPIV3Schema, plural, map[string]apiextensionsv1.JSONSchemaProps{})
		for path, want := range walk(*original.Schema.OpenAPIV3Schema, plural, map[string]apiextensionsv1.JSONSchemaProps{}) {
			got := shipped[path]
			stricter := slices.ContainsFunc(got.Required, func(name string) bool { return !slices.Contains(want.Required, name) })
			if got.Type != want.Type || stricter || !cmp.Equal(got.Enum, want.Enum) || !cmp.Equal(got.XPreserveUnknownFields, want.XPreserveUnknownFields) {
				t.Errorf("%s: type %q, required %v, enum %s; the original has %q, %v, %s", path, got.Type, got.Required, got.Enum, want.Type, want.Required, want.Enum)
			}
		}
		columns := slices.DeleteFunc(ours.AdditionalPrinterColumns, func(c apiextensionsv1.CustomResourceColumnDefinition) bool { return c.Priority > 0 })
		if diff := cmp.Diff(original.AdditionalPrinterColumns, columns, cmpopts.IgnoreFields(apiextensionsv1.CustomResourceColumnDefinition{}, "Description")); diff != "" {
			t.Errorf("%s: columns: %s", plural, diff)
		}
	}
}

// everyField sets each field that this package acts on.
const everyField = `
subscriptions:
  spec:
    name: app
    placement: {placementRef: {name: rule, kind: PlacementRule}}
    hooksecretref: {name: tower}
    watchHelmNamespaceScopedResources: true
    packageFilter: {version: 1.0.0, annotations: {a: b}, labelSelector: &selector {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}}
    packageOverrides: [{packageName: app, packageAlias: main, packageOverrides: [{path: spec.a, value: 1}]}]
    overrides: [{clusterName: east, clusterOverrides: [{path: spec.b, value: 1}]}]
    allow: [{apiVersion: v1, kinds: [ConfigMap]}]
    deny: [{apiVersion: v1, kinds: [Secret]}]
    timewindow: {windowtype: blocked, location: UTC, daysofweek: [Monday], hours: [{start: 1:00AM, end: 2:00AM}]}
channels:
  metadata: {name: stable}
  spec: {pathname: store, sourceNamespaces: [dev], gates: {annotations: {a: b}, labelSelector: *selector}}
deployables:
  metadata: {namespace: dev, name: app, labels: {a: b}, annotations: {a: b}}
  spec:
    template: {apiVersion: v1, kind: ConfigMap}
    channels: [stable]
    dependencies: [{namespace: store, name: base, labels: {c: d}, annotations: {c: d}}]
    overrides: [{clusterName: east, clusterOverrides: [{path: spec.c, value: 1}]}]
`

// elsewhere matches the fields that this package does not read.
var elsewhere = regexp.MustCompile(`^(` + strings.Join([]string{
	// The controller reads these; its tests show their effect.
	`subscriptions.spec.(channel|secondaryChannel|packageFilter.filterRef.name|placement.(local|clusters.*|clusterSelector.*|placementRef.name))`,
	`channels.spec.(type|insecureSkipVerify|(secretRef|configMapRef).name)`,
	// Admission warns that these have none.
	`deployables.spec.placement.*`, `.*[Rr]ef.namespace`,
	// These only describe: a gate's name, and what a reference says besides the name of its object.
	`channels.spec.gates.name`, `.*(secretRef|configMapRef|hooksecretref|dependencies.0).kind`,
	`.*([Rr]ef|dependencies.0).(apiVersion|fieldPath|resourceVersion|uid)`,
}, "|") + `)$`)

func TestEveryFieldTakesEffect(t *testing.T) {
	unchanged := effects(t, *decode[map[string]any](t, everyField))
	for _, plural := range []string{"subscriptions", "channels", "deployables"} {
		spec := shippedCRD(t, plural).Schema.OpenAPIV3Schema.Properties["spec"]
		for path, field := range walk(spec, plural+".spec", map[string]apiextensionsv1.JSONSchemaProps{}) {
			if len(field.Properties) > 0 || field.Items != nil || field.AdditionalProperties != nil || elsewhere.MatchString(path) {
				continue
			}
			objects := *decode[map[string]any](t, everyField)
			alter(objects, strings.Split(path, "."))
			if effects(t, objects) == unchanged {
				t.Errorf("%s has no effect", path)
			}
		}
	}
}

// alter changes the value at a path, if there is one.
func alter(value any, steps []string) any {
	switch v := value.(type) {
	case string:
		return v + "x"
	case bool:
		return !v
	case []any:
		v[0] = alter(v[0], steps[1:])
	case map[string]any:
		if len(steps) == 0 {
			return map[string]any{}
		}
		for key := range v {
			if steps[0] == key || steps[0] == "*" {
				v[key] = alter(v[key], steps[1:])
			}
		}
	}
	return value
}

// effects is all that this package makes of a Subscription, a Channel and a Deployable.
func effects(t *testing.T, objects map[string]any) string {
	t.Helper()
	text := func(value any) string {
		encoded, err := json.Marshal(value)
		must(t, err)
		return string(encoded)
	}
	sub, channel := subscription(t, text(objects["subscriptions"])), decode[appsv1.Channel](t, text(objects["channels"]))
	if faults := appsub.Validate(sub); len(faults) > 0 {
		return fmt.Sprint(faults)
	}
	base := decode[appsv1.Deployable](t, "{metadata: {namespace: store, name: base}, spec: {template: {apiVersion: v1, kind: ConfigMap}}}")
	packages, err := appsub.Deployables(sub, channel, []appsv1.Deployable{*base, *decode[appsv1.Deployable](t, text(objects["deployables"]))})
	if err != nil {
		return err.Error()
	}
	packages.Charts = []appsub.Chart{{Name: "app"}}
	rendered, err := appsub.Render(sub, packages, target("east"))
	if err != nil {
		return err.Error()
	}
	windows, err := appsub.Windows(sub)
	must(t, err)
	open, _ := windows.At(time.Unix(0, 0))
	job, err := appsub.Job(sub, packages.Objects[0], appsub.Run{})
	must(t, err)
	return text([]any{rendered, open, job, appsub.Namespaces(channel)})
}
