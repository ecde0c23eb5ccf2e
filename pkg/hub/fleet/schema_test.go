package fleet

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/bundle"
	"github.com/axlefleet/axle/pkg/source"
)

type schemaProps = apiextensionsv1.JSONSchemaProps

func readCRDs(t *testing.T, dir string) map[string]*apiextensionsv1.CustomResourceDefinition {
	files, err := filepath.Glob(filepath.Join(dir, "fleet.cattle.io_*.yaml"))
	testbed.Must(t, err)
	crds := map[string]*apiextensionsv1.CustomResourceDefinition{}
	for _, file := range files {
		text, err := os.ReadFile(file)
		testbed.Must(t, err)
		crd := &apiextensionsv1.CustomResourceDefinition{}
		testbed.Must(t, yaml.Unmarshal(text, crd))
		crds[crd.Spec.Names.Kind] = crd
	}
	if len(crds) != 14 {
		t.Fatalf("%s has %d of Fleet's 14 kinds", dir, len(crds))
	}
	return crds
}

// walk visits a schema and, while visit says so, what is below it. The step into a list is "[]".
func walk(s *schemaProps, path []string, visit func([]string, *schemaProps) bool) {
	if !visit(path, s) {
		return
	}
	if s.Items != nil {
		walk(s.Items.Schema, append(path, "[]"), visit)
	}
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		walk(new(s.Properties[name]), append(path, name), visit)
	}
}

func TestSchemasAcceptAllThatFleetsDo(t *testing.T) {
	ours := readCRDs(t, "../../../deploy/hub/crds")
	for kind, original := range readCRDs(t, testbed.Shared(t, "crds", "fleet")) {
		want, got := original.Spec.Versions[0], ours[kind].Spec.Versions[0]
		if diff := cmp.Diff(original.Spec.Names, ours[kind].Spec.Names) + cmp.Diff(original.Spec.Scope, ours[kind].Spec.Scope) +
			cmp.Diff(want.AdditionalPrinterColumns, got.AdditionalPrinterColumns); diff != "" {
			t.Errorf("%s (-Fleet +Axle):\n%s", kind, diff)
		}
		served := map[string]string{}
		walk(got.Schema.OpenAPIV3Schema, nil, func(path []string, s *schemaProps) bool {
			served[strings.Join(path, ".")] = s.Type
			return true
		})
		walk(want.Schema.OpenAPIV3Schema, nil, func(path []string, s *schemaProps) bool {
			if found, ok := served[strings.Join(path, ".")]; !ok || found != s.Type {
				t.Errorf("%s: %s is not served as %q", kind, strings.Join(path, "."), s.Type)
			}
			return true
		})
	}
}

// needsServer matches the fields whose effect is on a server. Each must appear in a scenario of TestFleet.
var needsServer = regexp.MustCompile(`^((Bundle|HelmOp)\.spec\.(dependsOn|helmOpOptions|contentsId|valuesHash)|` +
	`HelmOp\.spec\.(labels|pollingInterval)|` +
	`GitRepo\.spec\.(branch|revision|caBundle|insecureSkipTLSVerify|helmSecretName\w*|helmRepoURLRegex|ociRegistrySecret|pollingInterval|disablePolling|webhookSecret|imageScan\w+)|` +
	`Cluster\.spec\.(clientID|kubeConfigSecret\w*|redeployAgentGeneration|agentSchedulingCustomization)|` +
	`ClusterRegistration\.spec\.clusterLabels|ClusterRegistrationToken\.spec\.ttl|ImageScan\.spec\.(interval|secretRef)|BundleNamespaceMapping\.\w+)(\.|$)`)

// needsNoEffect matches names that are only for people, and options that always hold or that apply only while a chart is fetched.
var needsNoEffect = regexp.MustCompile(`(targets|targetRestrictions|clusters)\.\[\]\.name$|helm\.(disableDNS|disableDependencyUpdate)$`)

// TestEveryFieldTakesEffectOrIsRefused changes each field that a user writes, and looks for a change in what the hub would do or say.
func TestEveryFieldTakesEffectOrIsRefused(t *testing.T) {
	scenarios := scenarioText(t)
	for kind, crd := range readCRDs(t, "../../../deploy/hub/crds") {
		if kind == "BundleDeployment" || kind == "Content" {
			continue // They are the hub's to write.
		}
		walk(crd.Spec.Versions[0].Schema.OpenAPIV3Schema, nil, func(path []string, s *schemaProps) bool {
			name, samples := kind+"."+strings.Join(path, "."), samplesFor(path, s)
			switch {
			case len(path) == 1 && slices.Contains([]string{"apiVersion", "kind", "metadata", "status"}, path[0]), needsNoEffect.MatchString(name):
			case samples == nil:
				return true
			case needsServer.MatchString(name):
				field := slices.DeleteFunc(slices.Clone(path), func(step string) bool { return step == "[]" })
				if !regexp.MustCompile(`\b` + field[len(field)-1] + `"?:`).MatchString(scenarios) {
					t.Errorf("no scenario sets %s", name)
				}
			case !hasEffect(t, kind, path, samples):
				t.Errorf("%s has no effect and is not refused", name)
			}
			return false
		})
	}
}

func scenarioText(t *testing.T) string {
	var all []byte
	for _, file := range []string{"fleet_test.go", "bundle_test.go", "cluster_test.go", "source_test.go", "safety_test.go"} {
		text, err := os.ReadFile(file)
		testbed.Must(t, err)
		all = append(all, text...)
	}
	return string(all)
}

// samplesFor returns values to try in a field, or nil for one that is walked into.
func samplesFor(path []string, s *schemaProps) []any {
	_, isSelector := s.Properties["matchLabels"]
	whole := map[string]any{
		"agentAffinity": map[string]any{"nodeAffinity": map[string]any{}}, "agentResources": map[string]any{"limits": map[string]any{"cpu": "1"}},
		"agentEnvVars": []any{map[string]any{"name": "x"}}, "agentTolerations": []any{map[string]any{"key": "x"}}, "agentSchedulingCustomization": map[string]any{},
	}
	switch {
	case len(path) == 2 && whole[path[1]] != nil:
		return []any{whole[path[1]]}
	case isSelector:
		return []any{map[string]any{"matchLabels": map[string]any{"other": "x"}}}
	case len(s.Properties) > 0 || s.Items != nil:
		return nil
	case s.Type == "object":
		return []any{map[string]any{"other": "x"}}
	case s.Type == "boolean":
		return []any{true, false}
	case s.Type == "integer" || s.XIntOrString:
		return []any{1, 7}
	}
	return []any{"other", "2m", fleetv1.AllMatches}
}

// bases are objects in which every field can matter.
var bases = map[string][]string{
	"Bundle": bundleBases,
	"HelmOp": bundleBases,
	"GitRepo": {
		`spec: {repo: r, serviceAccount: a, targets: [{clusterSelector: {}}], correctDrift: {enabled: true}}`,
		`spec: {repo: r, targetNamespace: ns, targets: [{clusterSelector: {}}], bundles: [{base: .}]}`,
	},
	"Cluster":            {`metadata: {name: a, namespace: w}`},
	"ClusterGroup":       {`spec: {selector: {}}`},
	"Schedule":           {`spec: {schedule: "0 0 1 * * ?", duration: 1h, location: UTC, targets: {clusters: [{clusterSelector: {}}]}}`},
	"ImageScan":          {`{spec: {gitrepoName: r, image: i, tagName: t}, status: {latestImage: "i:1", latestTag: "1"}}`},
	"Policy":             {`{}`, `requireServiceAccount: true`},
	"GitRepoRestriction": {`{}`}, "ClusterRegistration": {`{}`},
}

var bundleBases = []string{
	`spec: {namespace: ns, resources: [{name: a.yaml, content: "{apiVersion: v1, kind: A}"}], helm: {values: {a: "${ .ClusterName }"}},
  targets: [{clusterSelector: {}}, {clusterSelector: {}, keepResources: true}], rolloutStrategy: {autoPartitionThreshold: 2}}`,
	`spec: {resources: [{name: a.yaml, content: "{apiVersion: v1, kind: A}"}], targets: [{clusterSelector: {}}], targetRestrictions: [{clusterSelector: {}}],
  diff: {comparePatches: [{operations: [{op: add}]}]}, rolloutStrategy: {partitions: [{clusterSelector: {}}]}}`,
}

func hasEffect(t *testing.T, kind string, path []string, samples []any) bool {
	for _, base := range bases[kind] {
		for _, sample := range samples {
			var before, after any
			testbed.Must(t, yaml.Unmarshal([]byte(base), &before))
			testbed.Must(t, yaml.Unmarshal([]byte(base), &after))
			if effect(t, kind, before) != effect(t, kind, with(after, path, sample)) {
				return true
			}
		}
	}
	return false
}

// with sets a field in a tree, in the first item of each list on the way.
func with(tree any, path []string, value any) any {
	if len(path) == 0 {
		return value
	}
	if path[0] == "[]" {
		items, _ := tree.([]any)
		if len(items) == 0 {
			items = []any{nil}
		}
		items[0] = with(items[0], path[1:], value)
		return items
	}
	fields, _ := tree.(map[string]any)
	if fields == nil {
		fields = map[string]any{}
	}
	fields[path[0]] = with(fields[path[0]], path[1:], value)
	return fields
}

func as[T any](t *testing.T, tree any) *T {
	text, err := json.Marshal(tree)
	testbed.Must(t, err)
	obj := new(T)
	testbed.Must(t, json.Unmarshal(text, obj))
	return obj
}

func someClusters() []*bundle.Cluster {
	var clusters []*bundle.Cluster
	for _, name := range []string{"a", "b", "c", "d"} {
		clusters = append(clusters, &bundle.Cluster{Cluster: &fleetv1.Cluster{ObjectMeta: metav1.ObjectMeta{Name: name}}})
	}
	return clusters
}

// effect is all that the hub would do or say about an object, and never merely the object again.
func effect(t *testing.T, kind string, tree any) string {
	switch kind {
	case "Bundle":
		return bundleEffect(&as[fleetv1.Bundle](t, tree).Spec, someClusters())
	case "HelmOp":
		spec := &as[fleetv1.HelmOp](t, tree).Spec
		refusal := bundle.NewLimits(nil, nil).AdmitHelmOp(spec)
		return fingerprint(fmt.Sprint(refusal), spec.HelmOpOptions, bundleEffect(&spec.BundleSpec, someClusters()))
	case "GitRepo":
		return gitRepoEffect(t, &as[fleetv1.GitRepo](t, tree).Spec)
	case "Cluster":
		cluster := &bundle.Cluster{Cluster: as[fleetv1.Cluster](t, tree)}
		cluster.Status.Namespace = "processed"
		spec := as[fleetv1.Bundle](t, map[string]any{"spec": map[string]any{
			"resources": []any{map[string]any{"content": "{apiVersion: v1, kind: A}"}}, "targets": []any{map[string]any{"clusterName": "a"}},
			"helm": map[string]any{"values": map[string]any{"a": "${ len .ClusterValues }"}},
		}}).Spec
		return fingerprint(agentShape(&cluster.Spec), holdOf(cluster, ""), bundleEffect(&spec, []*bundle.Cluster{cluster}))
	case "ClusterGroup":
		members, _ := bundle.Group(as[fleetv1.ClusterGroup](t, tree), someClusters())
		return fmt.Sprint(len(members))
	case "Schedule":
		timetable, err := bundle.NewTimetable(&as[fleetv1.Schedule](t, tree).Spec)
		open, next, change := timetable.At(time.Date(2026, 1, 1, 1, 0, 30, 0, time.UTC))
		return fmt.Sprint(err, open, next, change, timetable.Targets.Matches(someClusters()[0]))
	case "ImageScan":
		scan := as[fleetv1.ImageScan](t, tree)
		tag, err := bundle.NewestTag([]string{"1.0.0", "2.0.0"}, scan.Spec.Policy)
		return fmt.Sprint(tag, err, bundle.ImageValues("r", []fleetv1.ImageScan{*scan}))
	case "ClusterRegistration":
		return bundle.AnswerName(&as[fleetv1.ClusterRegistration](t, tree).Spec)
	case "Policy":
		return limitsEffect(bundle.NewLimits(nil, []fleetv1.Policy{*as[fleetv1.Policy](t, tree)}))
	}
	return limitsEffect(bundle.NewLimits([]fleetv1.GitRepoRestriction{*as[fleetv1.GitRepoRestriction](t, tree)}, nil))
}

func bundleEffect(spec *fleetv1.BundleSpec, clusters []*bundle.Cluster) string {
	files, err := bundle.Decode(spec.Resources)
	if err != nil {
		return err.Error()
	}
	b, err := bundle.New(bundle.Input{Name: "b", Spec: spec, Files: files})
	if err != nil {
		return err.Error()
	}
	warnings, _ := b.Review()
	pace := b.Pace(clusters).Strategy(func(c *bundle.Cluster) string { return c.Name })
	// The plan takes paused as it is.
	seen := []any{warnings, pace, spec.Paused, downstreamResources(spec)}
	for _, cluster := range clusters {
		if customizations, deploy := b.Match(cluster); deploy {
			if deployment, err := b.Deploy(cluster, customizations); err != nil {
				seen = append(seen, err.Error())
			} else {
				seen = append(seen, deployment.Release, deployment.Files)
			}
		}
	}
	return fingerprint(seen...)
}

func gitRepoEffect(t *testing.T, spec *fleetv1.GitRepoSpec) string {
	snapshot, err := source.FromFS(fstest.MapFS{"a.yaml": {Data: []byte("{apiVersion: v1, kind: A}")}}, "")
	testbed.Must(t, err)
	limits := bundle.NewLimits([]fleetv1.GitRepoRestriction{{AllowedRepoPatterns: []string{"^r$"}, AllowedClientSecretNames: []string{"s"}}}, nil)
	refusal := limits.AdmitGitRepo(spec)
	loaded, faults := bundle.LoadAll(snapshot, "r", spec, func(string) bundle.Fetch { return nil })
	seen := []any{fmt.Sprint(refusal, faults)}
	for _, l := range loaded {
		l.Spec.Resources = l.Files.Resources()
		seen = append(seen, fmt.Sprint(l.Err), bundleEffect(&l.Spec, someClusters()))
	}
	return fingerprint(seen...)
}

func limitsEffect(limits *bundle.Limits) string {
	var seen []any
	for _, given := range []string{"", "given"} {
		repo, op, b := &fleetv1.GitRepoSpec{Repo: "r", ServiceAccount: given, ClientSecretName: given}, &fleetv1.HelmOpSpec{HelmSecretName: given}, &fleetv1.BundleSpec{}
		op.Helm = &fleetv1.HelmOptions{Repo: "https://r", Chart: "c"}
		seen = append(seen, fmt.Sprint(limits.AdmitGitRepo(repo), limits.AdmitHelmOp(op), limits.AdmitBundle(b)), repo, op, b)
	}
	return fingerprint(seen...)
}
