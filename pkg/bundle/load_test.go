package bundle_test

import (
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/util/validation"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/bundle"
	"github.com/axlefleet/axle/pkg/source"
)

const object = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}"

// tree holds a repository's files. One that starts with "-> " is a link.
type tree = map[string]string

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func parse[T any](t testing.TB, text string) *T {
	t.Helper()
	value := new(T)
	must(t, yaml.UnmarshalStrict([]byte(text), value))
	return value
}

func snapshotOf(t testing.TB, files tree) *source.Snapshot {
	fsys := fstest.MapFS{}
	for name, content := range files {
		fsys[name] = &fstest.MapFile{Data: []byte(content)}
		if target, isLink := strings.CutPrefix(content, "-> "); isLink {
			fsys[name] = &fstest.MapFile{Data: []byte(target), Mode: fs.ModeSymlink}
		}
	}
	snapshot, err := source.FromFS(fsys, "")
	must(t, err)
	return snapshot
}

func load(t testing.TB, spec string, files tree) ([]*bundle.Loaded, error) {
	all, faults := bundle.LoadAll(snapshotOf(t, files), "shop", parse[fleetv1.GitRepoSpec](t, spec), func(string) bundle.Fetch { return nil })
	for _, l := range all {
		faults = append(faults, l.Err)
	}
	return all, errors.Join(faults...)
}

func TestNamesAreFleets(t *testing.T) {
	for got, want := range map[string]string{
		bundle.SafeName("shop/apps/web"):                                             "shop-apps-web",
		bundle.SafeName("shop/apps/Web_v1.2"):                                        "shop-apps-web-v1-2-834007a3",
		bundle.SafeName("shop/environments/production/europe-west/payments/gateway"): "shop-environments-production-europe-west-paymen-5518b",
		bundle.ClusterNamespace("fleet-local", "local"):                              "cluster-fleet-local-local-1a3d67d0a899",
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestNamesAreAlwaysValid(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		if name := bundle.SafeName(rapid.String().Draw(t, "path")); len(name) > 53 || len(validation.IsDNS1123Label(name)) > 0 {
			t.Errorf("SafeName gives %q", name)
		}
		workspace := rapid.StringMatching(`[a-z]([a-z-]{0,60}[a-z])?`).Draw(t, "workspace")
		cluster := rapid.StringMatching(`[a-z]([a-z-]{0,40}[a-z])?(\.[a-z]{1,30}){0,2}`).Draw(t, "cluster")
		for _, name := range []string{bundle.QualifiedName(workspace, cluster), bundle.ClusterNamespace(workspace, cluster)} {
			if len(validation.IsDNS1123Label(name)) > 0 {
				t.Errorf("%q is not a DNS label", name)
			}
		}
	})
	if bundle.QualifiedName("a-b", "c") == bundle.QualifiedName("a", "b-c") {
		t.Error("two workspaces share a name")
	}
}

func TestPathsBecomeBundles(t *testing.T) {
	files := tree{
		"apps/web/fleet.yaml": "", "apps/web/a.yaml": object, "apps/web/db/fleet.yml": "name: database", "apps/web/db/a.yaml": object,
		"apps/README.md": "", "loose/deep/a.yml": object, "loose/own/fleet.yaml": "", "loose/own/a.yaml": object, "loose/prod.yaml": "",
		"sites/ruka/web": "-> ../../apps/web/db", "sites/ruka/notes": "",
	}
	for spec, want := range map[string][]string{
		`paths: [/apps/]`:            {"shop-apps-web", "database"},
		`paths: [loose, "loose/o*"]`: {"shop-loose", "shop-loose-own"},
		`paths: ["sites/ruka/*"]`:    {"database"},
		`{}`:                         {"shop", "shop-apps-web", "database", "shop-loose-own"},
		`bundles: [{base: loose, options: prod.yaml}, {base: apps}]`: {"shop-apps", "shop-loose-prod"},
	} {
		all, err := load(t, spec, files)
		must(t, err)
		var got []string
		for _, l := range all {
			got = append(got, l.Name)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %s", spec, diff)
		}
	}
	linked, err := load(t, `paths: ["sites/*"]`, tree{"lib/fleet.yaml": "", "lib/a.yaml": object, "sites/ruka": "-> ../lib"})
	if must(t, err); linked[0].Name != "shop-sites-ruka" || len(linked[0].Files) != 1 {
		t.Errorf("a linked directory gives %s with %d files", linked[0].Name, len(linked[0].Files))
	}
}

func TestFaultsNameTheirCause(t *testing.T) {
	for want, files := range map[string]tree{
		"matches no directory":                            {"other/a.yaml": object},
		"leads out of the source":                         {"app/a.yaml": "-> ../../etc/passwd"},
		"app/fleet.yaml:2: helm.force":                    {"app/fleet.yaml": "helm:\n  force: [1]"},
		"helm.releaseName":                                {"app/fleet.yaml": "helm: {releaseName: Not_Valid}"},
		"rolloutStrategy.maxUnavailable":                  {"app/fleet.yaml": "rolloutStrategy: {maxUnavailable: half}"},
		"belongs in a Bundle":                             {"app/fleet.yaml": "targetRestrictions: [{clusterSelector: {}}]"},
		"image and tagName":                               {"app/fleet.yaml": "imageScans: [{image: a}]"},
		"fleet.yaml:3: targetCustomizations[0].namespace": {"app/fleet.yaml": "targets: [{clusterName: a}]\ntargetCustomizations:\n- namespace: A"},
		"missing.yaml":                                    {"app/fleet.yaml": "helm: {chart: ., valuesFiles: [missing.yaml]}"},
		"both make the bundle":                            {"app/a-b/fleet.yaml": "", "app/a/b/fleet.yaml": ""},
	} {
		if _, err := load(t, `paths: [app]`, files); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestIgnoredFilesAreLeftOut(t *testing.T) {
	all, err := load(t, `{}`, tree{
		"fleet.yaml": "", ".fleetignore": "\ufeff# notes\r\n*.md  \r\nbuild/*\r\nsub/kept.yaml\r\n", ".hidden/a.yaml": "", "README.md": "", "a.yaml": "",
		"sub/.fleetignore": "a.yaml", "sub/a.yaml": "", "sub/kept.yaml": "", "sub/build/x.yaml": "", "sub/deep.md": "", "z/a.yaml": "", "z/build": "",
	})
	must(t, err)
	if diff := cmp.Diff([]string{"a.yaml", "sub/kept.yaml", "z/a.yaml", "z/build"}, slices.Sorted(maps.Keys(all[0].Files))); diff != "" {
		t.Error(diff)
	}
}

func TestConfigsAsPeopleSaveThem(t *testing.T) {
	const plain = "defaultNamespace: &name shop\nlabels: {tier: \"1\"}\nhelm:\n  releaseName: *name\n"
	want, _, err := bundle.ParseConfig("fleet.yaml", []byte(plain))
	must(t, err)
	for _, text := range []string{
		"\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n"),
		"# only a comment\n---\n---\n" + plain + "---\n",
		`{"DEFAULTNAMESPACE": "shop", "labels": {"tier": 1}, "Helm": {"releasename": "shop"}, "targets": null}`,
	} {
		got, warnings, err := bundle.ParseConfig("fleet.yaml", []byte(text))
		if diff := cmp.Diff(want, got); diff != "" || err != nil || len(warnings) > 0 {
			t.Errorf("%q: %v %v %s", text, err, warnings, diff)
		}
	}
}

func TestFilesSurviveABundle(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		files := bundle.Files(rapid.MapOf(rapid.StringMatching(`[a-z]{1,3}(/[a-z]{1,3})?`), rapid.SliceOfN(rapid.Byte(), 1, 20)).Draw(t, "files"))
		got, err := bundle.Decode(files.Resources())
		if diff := cmp.Diff(files, got); diff != "" || err != nil {
			t.Error(err, diff)
		}
	})
	for _, resource := range []fleetv1.BundleResource{{Name: "../a"}, {Name: "/a"}, {Name: "a", Encoding: "zip"}, {Name: "a", Encoding: "base64+gz", Content: "AAAA"}} {
		if _, err := bundle.Decode([]fleetv1.BundleResource{resource}); err == nil {
			t.Errorf("%+v was accepted", resource)
		}
	}
}

func TestDependenciesAreFetchedUnlessDisabled(t *testing.T) {
	fetch := func(string) bundle.Fetch {
		return func(source.Spec) (*source.Snapshot, error) {
			return snapshotOf(t, tree{"Chart.yaml": "{apiVersion: v2, name: db, version: 1.0.0}"}), nil
		}
	}
	for config, want := range map[string]int{"": 2, "helm: {disableDependencyUpdate: true}": 1} {
		all, _ := bundle.LoadAll(snapshotOf(t, tree{
			"fleet.yaml": config, "Chart.yaml": `{apiVersion: v2, name: a, version: 1.0.0, dependencies: [{name: db, version: 1.0.0, repository: "https://charts.example"}]}`,
		}), "shop", &fleetv1.GitRepoSpec{}, fetch)
		if must(t, all[0].Err); len(all[0].Files) != want {
			t.Errorf("%q gives the files %v", config, slices.Collect(maps.Keys(all[0].Files)))
		}
	}
}
