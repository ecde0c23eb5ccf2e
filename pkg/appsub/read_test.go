package appsub_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/axlefleet/axle/pkg/appsub"
	"github.com/axlefleet/axle/pkg/source"
)

func TestReadTakes(t *testing.T) {
	labelled := files{
		"a.yaml": configMap("a, labels: {tier: web}, annotations: {stage: prod}"),
		"b.yaml": configMap("b, labels: {tier: web}"),
		"c.yaml": configMap("c"),
	}
	overlays := files{
		"app/base/kustomization.yaml": "resources: [a.yaml]",
		"app/base/a.yaml":             configMap("a"),
		"app/base/b.yaml":             configMap("b"),
		"app/prod/kustomization.yml":  "resources: [../base]\nnamePrefix: prod-",
	}
	charts := files{
		"old/Chart.yaml":          chart("db", "1.2.0", "keywords: [stable]"),
		"new/Chart.yaml":          chart("db", "1.10.0", ""),
		"new/templates/cm.yaml":   "{{ not yaml",
		"new/charts/x/Chart.yaml": chart("x", "1.0.0", ""),
		"next/Chart.yaml":         chart("db", "2.0.0-rc.1", ""),
		"web/Chart.yaml":          chart("web", "0.1.0", ""),
	}
	for name, c := range map[string]struct {
		sub   string
		files files
		want  []string
	}{
		"manifests, and no other file": {"", files{
			"a.yaml":        configMap("a") + "---\n---\n# nothing\n---\n" + configMap("b"),
			"deep/c.yml":    "\ufeff" + strings.ReplaceAll(configMap("c"), "\n", "\r\n"),
			"d.json":        `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "d"}}`,
			"list.yaml":     "apiVersion: v1\nkind: List\nitems: [{apiVersion: v1, kind: ConfigMap, metadata: {name: e}}]",
			"values.yaml":   "replicas: 2",
			"playbook.yaml": "- hosts: all",
		}, []string{"a", "b", "c", "e"}},
		"git-path before github-path": {"metadata: {annotations: {apps/git-path: /new/, apps/github-path: old}}",
			files{"new/a.yaml": configMap("a"), "old/b.yaml": configMap("b")}, []string{"a"}},
		"what is not ignored, by path from the root": {"metadata: {annotations: {apps/github-path: app}}", files{
			".kubernetesignore":     "a.yaml",
			"app/.kubernetesignore": "# drafts\r\napp/drafts/\r\n*.test.yaml\r\n!keep.test.yaml\r\n/b.yaml\r\n",
			"app/a.yaml":            configMap("a"),
			"app/b.yaml":            configMap("b"),
			"app/drafts/c.yaml":     "{{ broken",
			"app/d.test.yaml":       configMap("d"),
			"app/keep.test.yaml":    configMap("keep"),
		}, []string{"a", "b", "keep"}},
		"all objects, for a name without a filter": {"spec: {name: a}", labelled, []string{"a", "b", "c"}},
		"one object, for a name with a filter":     {"spec: {name: b, packageFilter: {}}", labelled, []string{"b"}},
		"by label":                                 {"spec: {packageFilter: {labelSelector: {matchLabels: {tier: web}}}}", labelled, []string{"a", "b"}},
		"by annotation":                            {"spec: {packageFilter: {annotations: {stage: prod}}}", labelled, []string{"a"}},
		"each kustomization, and nothing beneath":  {"", overlays, []string{"a", "prod-a"}},
		"every kustomization with replaced keys": {"spec: {packageOverrides: [{packageName: kustomization, packageOverrides: [{value: {nameSuffix: -x}}]}]}",
			overlays, []string{"a-x", "prod-a-x"}},
		"one kustomization with keys as text": {`spec: {packageOverrides: [{packageName: app/base/kustomization.yaml, packageOverrides: [{value: "resources: [b.yaml]"}]}]}`,
			overlays, []string{"b", "prod-a"}},
		"the highest release of each chart": {"", charts, []string{"db 1.10.0", "web 0.1.0"}},
		"a chart by name and version":       {"spec: {name: db, packageFilter: {version: <1.5}}", charts, []string{"db 1.2.0"}},
		"a pre-release on request":          {"spec: {packageFilter: {version: '>=1.0.0-0'}}", charts, []string{"db 2.0.0-rc.1"}},
		"a chart by keyword":                {`spec: {packageFilter: {labelSelector: {matchLabels: {stable: "true"}}}}`, charts, []string{"db 1.2.0"}},
		"no hook as an object": {"", files{
			"a.yaml": configMap("a"), "prehook/job.yaml": object("tower.ansible.com/v1alpha1", "AnsibleJob", "job"), "prehooked/b.yaml": configMap("b"),
		}, []string{"a", "b"}},
	} {
		t.Run(name, func(t *testing.T) {
			packages, err := read(t, subscription(t, c.sub), c.files)
			must(t, err)
			got := names(packages.Objects)
			for _, chart := range packages.Charts {
				got = append(got, chart.Name+" "+chart.Version)
			}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestReadGivesNothingForBadInput(t *testing.T) {
	good := files{"app/a.yaml": configMap("a")}
	for name, c := range map[string]struct {
		sub   string
		files files
		want  []string
	}{
		"every faulty file, with its line": {"", files{
			"a.yaml": configMap("a"), "b.yaml": configMap("b") + "---\nkind: X\n\tbad: tab\n", "c.yaml": "\n\napiVersion: v1\nkind: Secret\n",
		}, []string{"b.yaml:6", "c.yaml:3: Secret: metadata.name"}},
		"a label that is a number":   {"", files{"a.yaml": configMap("a, labels: {version: 2}")}, []string{"a.yaml:1", "metadata.labels"}},
		"a missing path":             {"metadata: {annotations: {apps/git-path: ap}}", good, []string{`no directory "ap"`}},
		"a path to a file":           {"metadata: {annotations: {apps/git-path: app/a.yaml}}", good, []string{"is a file"}},
		"a path that leaves":         {"metadata: {annotations: {apps/git-path: app/../..}}", good, []string{"leads out"}},
		"an empty directory":         {"", files{"README.md": "soon"}, []string{"holds no object"}},
		"a filter that takes none":   {"spec: {name: b, packageFilter: {}}", good, []string{"holds no object"}},
		"a broken kustomization":     {"", files{"k/kustomization.yaml": "resources: [gone.yaml]"}, []string{"k/kustomization.yaml", "gone.yaml"}},
		"a chart without a version":  {"", files{"c/Chart.yaml": "name: c"}, []string{"c/Chart.yaml: version"}},
		"a hook that is not a job":   {"", files{"a.yaml": configMap("a"), "posthook/b.yaml": configMap("b")}, []string{"posthook/b.yaml:1", "AnsibleJob"}},
		"a bad version constraint":   {"spec: {packageFilter: {version: newest}}", good, []string{"spec.packageFilter.version"}},
		"keys that are not a map":    {"spec: {packageOverrides: [{packageName: kustomization, packageOverrides: [{value: 3}]}]}", files{"kustomization.yaml": ""}, []string{"spec.packageOverrides[0]"}},
		"a selector with no meaning": {"spec: {packageFilter: {labelSelector: {matchExpressions: [{key: a, operator: Near}]}}}", good, []string{"labelSelector"}},
	} {
		t.Run(name, func(t *testing.T) {
			packages, err := read(t, subscription(t, c.sub), c.files)
			wantError(t, err, c.want...)
			if packages != nil {
				t.Error("packages came with the error")
			}
		})
	}
}

func TestSelectChartsByDigest(t *testing.T) {
	index := []source.ChartVersion{{Name: "db", Version: "2.0.0", Digest: "bb"}, {Name: "db", Version: "1.0.0", Digest: "aa"}}
	got, err := appsub.SelectCharts(subscription(t, "spec: {packageFilter: {annotations: {digest: 'sha256:aa'}}}"), index)
	must(t, err)
	if diff := cmp.Diff(index[1:], got); diff != "" {
		t.Error(diff)
	}
	_, err = appsub.SelectCharts(subscription(t, "spec: {name: db, packageFilter: {annotations: {digest: cc}}}"), index)
	wantError(t, err, "no chart matches")
}
