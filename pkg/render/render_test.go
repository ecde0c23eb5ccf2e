package render_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/payload"
	"github.com/axlefleet/axle/pkg/render"
)

type files = map[string]string

const (
	chartFile = "{apiVersion: v2, name: shop, version: 1.0.0}"
	helm      = "chart: ., helm: {name: shop}"
)

func named(name string) string {
	return "{apiVersion: v1, kind: ConfigMap, metadata: {name: '" + name + "'}}"
}

func chart(template string) files {
	return files{"Chart.yaml": chartFile, "templates/a.yaml": template}
}

func run(t *testing.T, content files, spec string) (*render.Result, error) {
	t.Helper()
	var parsed axlev1.ReleaseSpec
	if err := yaml.UnmarshalStrict([]byte("{"+spec+"}"), &parsed); err != nil {
		t.Fatal(err)
	}
	raw := payload.Files{}
	for name, text := range content {
		raw[name] = []byte(text)
	}
	return render.Release(raw, parsed, render.Cluster{})
}

func TestRenders(t *testing.T) {
	for name, test := range map[string]struct {
		files files
		spec  string
		want  []string
	}{
		"files are literal, as people save them": {
			files{"b.yml": "\ufeff# note\r\n---\r\n" + named("{{ b }}") + "\r\n---\r\nnot: an object\r\n", "a/a.json": `{"apiVersion":"v1","kind":"Secret","metadata":{"name":"a"}}`, "c.txt": named("c")},
			"", []string{"a", "{{ b }}"},
		},
		"a chart in a directory, with a subchart and ignored files": {
			files{
				"app/Chart.yaml":  "{apiVersion: v2, name: shop, version: 1.0.0, dependencies: [{name: db, version: 1.0.0, condition: db.enabled}, {name: log, version: 1.0.0}]}",
				"app/values.yaml": "{a: chart, b: chart}", "app/.helmignore": "old/", "loose.yaml": named("loose"),
				"app/templates/a.yaml": named("{{ .Release.Namespace }}-{{ .Values.a }}-{{ .Values.b }}"), "app/templates/old/b.yaml": named("old"),
				"app/templates/NOTES.txt":  "Notes: [",
				"app/charts/db/Chart.yaml": "{apiVersion: v2, name: db, version: 1.0.0}", "app/charts/db/templates/a.yaml": named("db"),
				"app/charts/log/Chart.yaml": "{apiVersion: v2, name: log, version: 1.0.0}", "app/charts/log/templates/a.yaml": named("log"),
			},
			"chart: app, helm: {name: shop, values: {b: user, db: {enabled: false}}}, policy: {namespace: here}", []string{"log", "here-chart-user"},
		},
		"Kustomize alone": {
			files{"base/kustomization.yaml": "resources: [a.yaml]", "base/a.yaml": named("a"), "prod/kustomization.yaml": "{resources: [../base], namePrefix: prod-}"},
			"kustomize: {dir: prod}", []string{"prod-a"},
		},
		"Kustomize after a chart": {
			files{"Chart.yaml": chartFile, "templates/a.yaml": named("a"), "kustomization.yaml": "{resources: [b.yaml], namePrefix: k-}", "b.yaml": named("b")},
			helm + ", kustomize: {}", []string{"k-a", "k-b"},
		},
		"a chart sees no names and no cluster": {
			chart(named(`a{{ getHostByName "" }}{{ len (lookup "v1" "Secret" "" "") }}{{ range until 2 }}{{ . }}{{ end }}{{ repeat 2 "x" }}{{ seq 1 }}`)),
			helm, []string{"a001xx1"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			result, err := run(t, test.files, test.spec)
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, obj := range result.Objects {
				got = append(got, obj.GetName())
			}
			if diff := cmp.Diff(test.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestMetadataAndHooks(t *testing.T) {
	result, err := run(t, files{
		"crd.yaml":  "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: a, labels: {own: own, set: own}}}",
		"hook.yaml": "{apiVersion: batch/v1, kind: Job, metadata: {name: hook, annotations: {helm.sh/hook: pre-install}}}",
	}, "helm: {name: shop}, keepCRDs: true, labels: {set: set}, defaultLabels: {own: default, gap: default}, annotations: {a: b}")
	if err != nil {
		t.Fatal(err)
	}
	got := fmt.Sprint(len(result.Objects), result.Objects[0].GetLabels(), result.Objects[0].GetAnnotations(), result.Hooks[0].Events)
	if want := "1 map[gap:default own:own set:set] map[a:b helm.sh/resource-policy:keep] [pre-install]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestRefuses(t *testing.T) {
	for want, content := range map[string]files{
		"renders no objects":         chart("# nothing"),
		`function "env" not defined`: chart(`{{ env "HOME" }}`),
		"step limit":                 chart(`{{ range 100000000000 }}{{ end }}`),
		"a huge list":                chart(`{{ until 100000000000 }}`),
		"over the step limit":        chart(`{{ repeat 1000000000 "abc" }}`),
		"must map names to strings":  chart("{apiVersion: v1, kind: Secret, metadata: {name: a, labels: {a: 1}}}"),
		"b lacks apiVersion or kind": chart(named("a") + "\n---\n{apiversion: v1, kind: Secret, metadata: {name: b}}"),
		"needs Kubernetes":           {"Chart.yaml": "{apiVersion: v2, name: a, version: 1.0.0, kubeVersion: '<1.0.0'}"},
		"dependency db":              {"Chart.yaml": "{apiVersion: v2, name: a, version: 1.0.0, dependencies: [{name: db}]}"},
		"missing property 'size'":    {"Chart.yaml": chartFile, "values.schema.json": `{"required": ["size"]}`},
	} {
		if _, err := run(t, content, helm); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestSchemaFetchesNothing(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("the schema fetched %s", r.URL) }))
	defer server.Close()
	content := chart(named("a"))
	content["values.schema.json"] = fmt.Sprintf(`{"$schema": "%[1]s/meta", "properties": {"a": {"$ref": "%[1]s/a"}}}`, server.URL)
	if _, err := run(t, content, helm); err != nil {
		t.Error(err)
	}
}
