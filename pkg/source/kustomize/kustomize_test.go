package kustomize

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"
)

const configMap = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: app\n"

func tree(files map[string]string) fstest.MapFS {
	fsys := fstest.MapFS{"base/kustomization.yaml": {Data: []byte("resources: [map.yaml]")}, "base/map.yaml": {Data: []byte(configMap)}}
	for name, content := range files {
		fsys[name] = &fstest.MapFile{Data: []byte(content)}
	}
	return fsys
}

func wantRefused(t *testing.T, files map[string]string, want string) {
	t.Helper()
	if _, err := Build(tree(files), "app", Options{}); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%v: got error %v, want one with %q", files, err, want)
	}
}

func TestBuild(t *testing.T) {
	fsys := tree(map[string]string{
		"app/kustomization.yaml":   "\ufeffresources:\r\n- ../base\r\n- extra.yaml\r\ntransformers: [../names]\r\nconfigMapGenerator: [{name: links, literals: ['home=https://example.com']}]\r\n",
		"names/kustomization.yaml": "resources: [prefix.yaml]",
		"names/prefix.yaml":        "{apiVersion: builtin, kind: PrefixTransformer, metadata: {name: p}, prefix: x-, fieldSpecs: [{path: metadata/name}]}",
	})
	var builds sync.WaitGroup
	for i := range 8 {
		builds.Go(func() {
			extra := strings.Replace(configMap, "app", fmt.Sprint("extra", i), 1)
			output, err := Build(fsys, "./app/", Options{Overlay: map[string][]byte{"app/extra.yaml": []byte(extra)}})
			for _, want := range []string{"name: x-app", fmt.Sprint("name: x-extra", i), "home: https://example.com"} {
				if err != nil || !strings.Contains(string(output), want) {
					t.Errorf("got %s, %v; want %q in it", output, err, want)
				}
			}
		})
	}
	builds.Wait()
}

func TestNothingRemoteIsFetched(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer server.Close()
	address := server.URL + "/org/repo"

	for _, field := range []string{
		"resources: [URL]", "Resources: [URL]", "bases: [URL]", "components: [URL]", "crds: [URL]", "configurations: [URL]", "openapi: {path: URL}",
		"patches: [{path: URL}]", "patchesJson6902: [{path: URL}]", "patchesStrategicMerge: [URL]", "replacements: [{path: URL}]",
		"configMapGenerator: [{name: a, files: [key=URL]}]", "secretGenerator: [{name: a, envs: [URL]}]", "secretGenerator: [{name: a, env: URL}]",
		"generators: [URL]", "transformers: [URL]", "validators: [URL]",
	} {
		wantRefused(t, map[string]string{
			"app/kustomization.yaml":   "resources: [../nested]",
			"nested/kustomization.yml": strings.Replace(field, "URL", address, 1),
		}, "nested/kustomization.yml: \""+address+"\" is remote")
	}
	for _, config := range []string{
		"PatchTransformer, path: URL", "PatchTransformer, PATH: URL", "PatchStrategicMergeTransformer, paths: [URL]",
		"ReplacementTransformer, replacements: [{path: URL}]", "ValueAddTransformer, targetFilePath: URL", "ConfigMapGenerator, files: [URL]",
	} {
		config = "{apiVersion: builtin, metadata: {name: a}, kind: " + strings.Replace(config, "URL", "'"+address+"'", 1) + "}"
		for _, entry := range []string{fmt.Sprintf("%q", config), "list/config.yaml", "list"} {
			wantRefused(t, map[string]string{
				"app/kustomization.yaml":      "transformers: [" + entry + "]",
				"app/list/kustomization.yaml": "resources: [config.yaml]",
				"app/list/config.yaml":        config,
			}, "is remote")
		}
	}
	wantRefused(t, map[string]string{"app/kustomization.yaml": "transformers: [../patched]", "patched/kustomization.yaml": "patches: [{path: p.yaml}]"}, "may only list resources")
	if n := requests.Load(); n > 0 {
		t.Errorf("the builds made %d requests", n)
	}
}

func TestRemoteForms(t *testing.T) {
	for reference, isRemote := range map[string]bool{
		"github.com/org/repo": true, "GitHub.com:org/repo": true, "git@git.test:org/repo": true, "git@git.test/org/repo": true,
		"ssh://git.test/org/repo": true, "git::git.test": true, "FILE:///repo": true, "HTTPS:opaque": true,
		"../base": false, "getty@tty1.service": false, "http-route.yaml": false, "system:auth.yaml": false,
	} {
		if err := checkLocal([]string{reference}); (err != nil) != isRemote {
			t.Errorf("%s: got %v", reference, err)
		}
	}
}

func TestNoPluginRunsAndNoPathLeaves(t *testing.T) {
	outside := filepath.Join(t.TempDir(), "map.yaml")
	if err := os.WriteFile(outside, []byte(configMap), 0o600); err != nil {
		t.Fatal(err)
	}
	for kustomization, want := range map[string]string{
		"generators: [plugin.yaml]":       "app/plugin.yaml: Run a is a plugin",
		"helmCharts: [{name: web}]":       "would run the helm program",
		"resources: [" + outside + "]":    "leads out of the source",
		"resources: [../../base]":         "leads out of the source",
		"resources: [../base/map.yaml]":   "is not in or below",
		"resources: [missing.yaml]":       "app/missing.yaml",
		"resources: [map.yaml\nkind: [\n": "app/kustomization.yaml: invalid Kustomization: yaml: line",
	} {
		wantRefused(t, map[string]string{
			"app/kustomization.yaml": kustomization,
			"app/plugin.yaml":        `{apiVersion: example.com/v1, kind: Run, metadata: {name: a, annotations: {config.kubernetes.io/function: "exec: {path: ./none}"}}}`,
		}, want)
	}
}

func TestRunawayInputIsRefused(t *testing.T) {
	bomb := configMap + "a0: &a0 [x, x]\n"
	for i := range 40 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for _, text := range []string{bomb, configMap + "a: &a [*a]\n"} {
		wantRefused(t, map[string]string{"app/kustomization.yaml": "resources: [a.yaml]", "app/a.yaml": "a: [\n---\n" + text}, "app/a.yaml: YAML aliases are over the limit")
		wantRefused(t, map[string]string{"app/kustomization.yaml": fmt.Sprintf("patches: [{patch: %q}]", text)}, "YAML aliases are over the limit")
		wantRefused(t, map[string]string{"app/kustomization.yaml": "patches: [{patch: !!binary " + base64.StdEncoding.EncodeToString([]byte(text)) + "}]"}, "YAML aliases are over the limit")
	}
	wantRefused(t, map[string]string{"app/kustomization.yaml": "transformers: [.]"}, "may only list resources")
	wantRefused(t, map[string]string{"app/kustomization.yaml": "transformers: [../loop]", "loop/kustomization.yaml": "resources: [.]"}, "over its limit")
}

func TestOneBuildsSchemaDoesNotReachTheNext(t *testing.T) {
	const patched = "resources: [../base]\npatches: [{patch: '{apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {a: b}}'}]\n"
	wantRefused(t, map[string]string{"app/kustomization.yaml": patched + "openapi: {path: schema.json}", "app/schema.json": "{"}, "invalid")
	if output, err := Build(tree(map[string]string{"app/kustomization.yaml": patched}), "app", Options{}); err != nil || !strings.Contains(string(output), "a: b") {
		t.Errorf("got %s, %v", output, err)
	}
}

func TestABuildPastItsLimitsEndsAndTheNextWorks(t *testing.T) {
	var objects strings.Builder
	for i := range 20_000 { // Kustomize compares each with every other.
		fmt.Fprintf(&objects, "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: a%d}}\n", i)
	}
	for variable, c := range map[string]struct{ value, want string }{
		timeoutVariable: {"200ms", "over its time limit of 200ms (AXLE_KUSTOMIZE_TIMEOUT)"},
		memoryVariable:  {"20Mi", "over its memory limit of 20Mi (AXLE_KUSTOMIZE_MEMORY)"},
	} {
		t.Run(variable, func(t *testing.T) {
			fsys := tree(map[string]string{"app/kustomization.yaml": "resources: [a.yaml]", "app/a.yaml": objects.String()})
			for value, want := range map[string]string{c.value: c.want, "plenty": variable + " must be"} {
				t.Setenv(variable, value)
				if _, err := Build(fsys, "app", Options{}); err == nil || !strings.Contains(err.Error(), want) {
					t.Errorf("got %v, want %q", err, want)
				}
			}
		})
		if output, err := Build(tree(nil), "base", Options{}); err != nil || string(output) != configMap {
			t.Errorf("the next build gave %s, %v", output, err)
		}
	}
}
