package bundle_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/bundle"
)

const everywhere = `targets: [{clusterSelector: {}}]`

func compile(t testing.TB, spec string, files tree) *bundle.Bundle {
	t.Helper()
	all, err := load(t, spec, files)
	must(t, err)
	b, err := bundle.New(bundle.Input{Name: all[0].Name, Spec: &all[0].Spec, Files: all[0].Files})
	must(t, err)
	return b
}

func cluster(t testing.TB, text string) *bundle.Cluster {
	return &bundle.Cluster{Cluster: parse[fleetv1.Cluster](t, text)}
}

func deploy(t testing.TB, b *bundle.Bundle, c *bundle.Cluster) *bundle.Deployment {
	t.Helper()
	customizations, deploys := b.Match(c)
	if !deploys {
		t.Fatalf("%s does not go to %s", b.Name, c.Name)
	}
	deployment, err := b.Deploy(c, customizations)
	must(t, err)
	return deployment
}

func TestTargetsDecideWhereAndCustomizationsHow(t *testing.T) {
	const customizations = `
targetCustomizations:
- {clusterName: shown, defaultNamespace: by-name}
- {clusterGroup: eu, clusterGroupSelector: {matchLabels: {tier: gold}}, defaultNamespace: by-group}
- {clusterSelector: {matchLabels: {skip: "yes"}}, doNotDeploy: true}
- {clusterSelector: {}, defaultNamespace: last}
- {name: nothing, defaultNamespace: never}
`
	prod := `targets: [{clusterSelector: {matchLabels: {env: prod}}}]`
	eu, gold := parse[fleetv1.ClusterGroup](t, `metadata: {name: eu}`), parse[fleetv1.ClusterGroup](t, `metadata: {name: us, labels: {tier: gold}}`)
	for _, tc := range []struct {
		repo, config, labels string
		groups               []*fleetv1.ClusterGroup
		want                 string
	}{
		{repo: prod, labels: `env: dev`},
		{repo: prod, labels: `env: prod`, want: "last"},
		{repo: prod, labels: `env: prod, skip: "yes"`},
		{repo: prod, labels: `env: prod, management.cattle.io/cluster-display-name: shown`, want: "by-name"},
		{repo: prod, config: "targetCustomizationMode: AllMatches", labels: `env: prod, management.cattle.io/cluster-display-name: shown`, want: "last"},
		{repo: prod, labels: `env: prod`, groups: []*fleetv1.ClusterGroup{eu, gold}, want: "last"},
		{repo: prod, labels: `env: prod`, groups: []*fleetv1.ClusterGroup{parse[fleetv1.ClusterGroup](t, `metadata: {name: eu, labels: {tier: gold}}`)}, want: "by-group"},
		{repo: prod, config: "overrideTargets: [{clusterSelector: {matchLabels: {env: dev}}}]", labels: `env: prod`},
		{repo: `{}`, labels: `env: prod`},
		{repo: `{}`, groups: []*fleetv1.ClusterGroup{parse[fleetv1.ClusterGroup](t, `metadata: {name: default}`)}, want: "last"},
	} {
		b, c := compile(t, tc.repo, tree{"fleet.yaml": tc.config + customizations, "a.yaml": object}), cluster(t, "metadata: {name: a, labels: {"+tc.labels+"}}")
		c.Groups = tc.groups
		got := ""
		if _, deploys := b.Match(c); deploys {
			got = deploy(t, b, c).Release.Policy.Namespace
		}
		if got != tc.want {
			t.Errorf("%+v gives %q", tc, got)
		}
	}
}

func TestValuesMergeInFleetsOrder(t *testing.T) {
	b := compile(t, everywhere, tree{
		"Chart.yaml": "{apiVersion: v2, name: a, version: 1.0.0}", "base.yaml": "{file: base, deep: {b: base}}", "prod/more.yaml": "custom: file",
		"fleet.yaml": `
helm:
  chart: .
  valuesFiles: [base.yaml]
  values:
    file: inline
    deep: {a: inline, b: inline}
    list: [1, 2]
    replaced: {gone: true}
    label: global.fleet.clusterLabels.env
    absent: global.fleet.clusterLabels.absent
    ${ .ClusterName }: ${ .ClusterValues.count }
    hidden: ${ hasKey .ClusterAnnotations "kubectl.kubernetes.io/last-applied-configuration" }
    long: ${ printf "%s, a line long enough to be folded by a writer of YAML that wraps at eighty" .ClusterNamespace }
  templateValues: {replaced: "{ env: ${ .ClusterLabels.env } }"}
targetCustomizations:
- clusterSelector: {}
  helm: {values: {list: [3], custom: inline}, valuesFiles: [prod/more.yaml]}
`})
	got := deploy(t, b, cluster(t, `{metadata: {name: ber, namespace: w, labels: {env: prod}, annotations: {kubectl.kubernetes.io/last-applied-configuration: x}},
  spec: {templateValues: {count: 3}}}`))
	want := parse[map[string]any](t, `{file: base, deep: {a: inline, b: base}, list: [3], custom: file, replaced: {env: prod}, label: prod, absent: "", ber: 3, hidden: false,
  long: "w, a line long enough to be folded by a writer of YAML that wraps at eighty"}`)
	if diff := cmp.Diff(want, parse[map[string]any](t, string(got.Release.Helm.Values.Raw))); diff != "" || len(got.Files) != 1 {
		t.Errorf("with %d files: %s", len(got.Files), diff)
	}
}

func TestTemplatesAreConfined(t *testing.T) {
	for text, want := range map[string]string{`env "HOME"`: "not defined", `getHostByName "a"`: "not defined", `until 9999999999`: "limit", `.ClusterLabels.absent`: "absent"} {
		b := compile(t, everywhere, tree{"a.yaml": object, "fleet.yaml": "helm:\n  values:\n    a: ${ " + text + " }"})
		if _, err := b.Deploy(cluster(t, `{}`), nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestAlikeClustersShareADeployment(t *testing.T) {
	b := compile(t, everywhere, tree{"a.yaml": object})
	if deploy(t, b, cluster(t, `metadata: {name: a}`)) != deploy(t, b, cluster(t, `metadata: {name: b}`)) {
		t.Error("two clusters with the same options have a deployment each")
	}
	b = compile(t, everywhere, tree{"a.yaml": object, "fleet.yaml": "helm:\n  values:\n    a: ${ randAlpha 20 }"})
	first := deploy(t, b, cluster(t, `metadata: {name: a}`))
	if again := deploy(t, b, cluster(t, `metadata: {name: a}`)); again.ID != first.ID {
		t.Error("a random template was run twice for one cluster")
	}
}

func TestRandomValuesLastUntilTheirInputsChange(t *testing.T) {
	draw := func(spec, labels string, sent *axlev1.Release) *axlev1.Release {
		b := compile(t, spec, tree{"a.yaml": object, "fleet.yaml": "helm: {templateValues: {a: '${ randAlpha 20 }'}}"})
		deployment, err := b.Redeploy(cluster(t, "metadata: {labels: {"+labels+"}}"), nil, func() (*axlev1.Release, error) { return sent, nil })
		must(t, err)
		return &axlev1.Release{Spec: deployment.Release}
	}
	first := draw(everywhere, "", nil)
	same(t, first, draw(everywhere, "", first))
	for _, changed := range []*axlev1.Release{draw(everywhere, "a: b", first), draw(everywhere+"\nforceSyncGeneration: 1", "", first)} {
		if cmp.Equal(first.Spec.Helm.Values, changed.Spec.Helm.Values) {
			t.Error("an input changed, and the template did not run again")
		}
	}
}

func TestAuthorityCoversACustomizationsAccount(t *testing.T) {
	authority := func(target string) string {
		return bundle.Authority(parse[fleetv1.BundleSpec](t, "targets: [{}, {"+target+"}]"))
	}
	if authority("") == authority("serviceAccount: admin") || authority("") != authority("clusterName: a") {
		t.Error("the authority must change with an account, and not with a target")
	}
}

func TestOverlaysPatchRawFiles(t *testing.T) {
	b := compile(t, everywhere, tree{
		"fleet.yaml": "yaml: {overlays: [one, two]}", "gone.yaml": object, "notes.yaml": "no: kind", "chart/Chart.yaml": "", "chart/templates/a.yaml": "{{ broken",
		"pod.yaml":    "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: a}, {name: b, image: b}]}}",
		"custom.json": `{"apiVersion": "x/v1", "kind": "Custom", "metadata": {"name": "c"}, "list": [1], "text": "{{ literal }}"}`,

		"overlays/one/gone.yaml": "", "overlays/one/pod_patch.yaml": "spec: {containers: [{name: b, image: patched}]}",
		"overlays/one/custom_patch.json": `{"list": [2]}`, "overlays/two/custom_patch.json": `[{"op": "add", "path": "/list/-", "value": 3}]`,
		"overlays/unused/pod.yaml": "",
	})
	const want = `---
{"apiVersion":"x/v1","kind":"Custom","list":[2,3],"metadata":{"name":"c"},"text":"{{ literal }}"}
---
{"apiVersion":"v1","kind":"Pod","metadata":{"name":"p"},"spec":{"containers":[{"image":"a","name":"a"},{"image":"patched","name":"b"}]}}
`
	for _, got := range deploy(t, b, cluster(t, `{}`)).Files {
		if diff := cmp.Diff(want, string(got)); diff != "" {
			t.Error(diff)
		}
	}
	for want, files := range map[string]tree{
		"there is no b.yaml to patch": {"a.yaml": object, "overlays/one/b_patch.yaml": "a: b"},
		"hold no objects":             {"a.yaml": object, "overlays/one/a.yaml": ""},
	} {
		files["fleet.yaml"] = "yaml: {overlays: [one]}"
		if _, faults := compile(t, everywhere, files).Review(); len(faults) != 1 || !strings.Contains(faults[0].Error(), want) {
			t.Errorf("got %v, want %q", faults, want)
		}
	}
}

func TestCustomizationsCannotEscapeTheGitRepo(t *testing.T) {
	b := compile(t, "serviceAccount: limited\ntargetNamespace: shop\n"+everywhere, tree{"a.yaml": object, "fleet.yaml": `
serviceAccount: admin
targetCustomizations:
- {clusterName: a, serviceAccount: admin, namespace: kube-system, namespaceLabels: {only: a}}
- {clusterName: b, namespaceLabels: {only: b}}`})
	release := deploy(t, b, cluster(t, `metadata: {name: a}`)).Release
	if release.ServiceAccount.Name != "limited" || release.Policy.Namespace != "shop" || !release.Policy.Limits.NamespacedOnly || release.Namespace.Labels["only"] != "a" {
		t.Errorf("the release is %+v", release)
	}
}

func TestPaceRoundsAsFleetDoes(t *testing.T) {
	clusters := func(n int) (all []*bundle.Cluster) {
		for i := range n {
			all = append(all, &bundle.Cluster{Cluster: &fleetv1.Cluster{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprintf("c%03d", i)}}})
		}
		return all
	}
	pace := func(strategy string, n int) bundle.Pace {
		return compile(t, everywhere, tree{"a.yaml": object, "fleet.yaml": "rolloutStrategy: {" + strategy + "}"}).Pace(clusters(n))
	}
	for want, got := range map[string]bundle.Pace{
		"199: 199/199":                 pace("", 199),
		"200: 50/50 50/50 50/50 50/50": pace("", 200),
		"1: 1/9":                       pace("maxUnavailable: 0%", 9),
		"3: 3/200":                     pace(`maxUnavailable: "3", autoPartitionSize: 0`, 200),
		"2: 1/3 1/2":                   pace("maxUnavailable: 50%, autoPartitionThreshold: 2, autoPartitionSize: 3", 5),
		"4: 0/1 3/3":                   pace("partitions: [{clusterName: c002, maxUnavailable: 0}, {clusterSelector: {}}]", 4),
	} {
		text := fmt.Sprint(got.MaxUnavailable, ":")
		for _, partition := range got.Partitions {
			text += fmt.Sprintf(" %d/%d", partition.MaxUnavailable, len(partition.Clusters))
		}
		if text != want {
			t.Errorf("got %s, want %s", text, want)
		}
	}
	rapid.Check(t, func(r *rapid.T) {
		n, placed := rapid.IntRange(0, 60).Draw(r, "clusters"), 0
		for _, partition := range pace(fmt.Sprintf("autoPartitionThreshold: 5, autoPartitionSize: %d%%", rapid.IntRange(0, 120).Draw(r, "size")), n).Partitions {
			placed += len(partition.Clusters)
		}
		if placed != n {
			r.Errorf("%d of %d clusters are in a partition", placed, n)
		}
	})
}

func TestTimetablesAreQuartz(t *testing.T) {
	// In Quartz, day 2 is Monday.
	timetable, err := bundle.NewTimetable(parse[fleetv1.ScheduleSpec](t, `{schedule: "0 0 22 ? * 2-6", duration: 4h, location: Europe/Berlin}`))
	must(t, err)
	for now, want := range map[string]string{
		"2026-01-04T22:00:00Z": "false 2026-01-05T21:00:00Z", "2026-01-05T21:00:00Z": "true 2026-01-06T01:00:00Z",
		"2026-01-10T00:59:59Z": "true 2026-01-10T01:00:00Z", "2026-01-10T01:00:00Z": "false 2026-01-12T21:00:00Z",
	} {
		at, err := time.Parse(time.RFC3339, now)
		must(t, err)
		if open, _, change := timetable.At(at); fmt.Sprint(open, " ", change.UTC().Format(time.RFC3339)) != want {
			t.Errorf("at %s: open is %t until %s, want %s", now, open, change, want)
		}
	}
	for spec, want := range map[string]string{
		`{schedule: "0 22 * * *", duration: 1h}`: "six fields", `{schedule: "0 0 * * * *", duration: 2h}`: "must end before", `{schedule: "0 0 0 L * ?", duration: 1h}`: "not supported",
		`{schedule: "0 0 0 30 2 ?", duration: 1h}`: "no such date", `{schedule: "@daily", duration: 1h, location: Mars}`: "time zone", `{schedule: "@daily"}`: "spec.duration",
	} {
		timetable, err := bundle.NewTimetable(parse[fleetv1.ScheduleSpec](t, spec))
		if open, _, _ := timetable.At(time.Now()); open || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", spec, err)
		}
	}
}

func TestImageMarkersChangeOnlyTheirValues(t *testing.T) {
	const text = "image: %s # {\"$imagescan\": \"web\"}\r\nlist:\r\n- tag: %s  #{\"$imagescan\":\"web:tag\"}\r\n- '%s' # {\"$imagescan\": \"web:name\"}\r\n" +
		"# image: old # {\"$imagescan\": \"web\"}\r\nother: old # {\"$imagescan\": \"other\"}\r\n"
	values := bundle.ImageValues("shop", []fleetv1.ImageScan{*parse[fleetv1.ImageScan](t,
		`{spec: {gitrepoName: shop, tagName: web, image: "r:5000/web"}, status: {latestImage: "r:5000/web:1.10", latestTag: "1.10"}}`)})
	got, err := bundle.SetImages(snapshotOf(t, tree{"a.yaml": fmt.Sprintf(text, "old:1", "old", "old"), "b.yaml": object}), []string{"."}, values)
	must(t, err)
	if diff := cmp.Diff(fmt.Sprintf(text, "r:5000/web:1.10", `"1.10"`, "r:5000/web"), string(got["a.yaml"])); diff != "" || len(got) != 1 {
		t.Error(diff)
	}
	for policy, want := range map[string]string{`{}`: "v1.10.0", `semver: {range: "<1.10"}`: "1.9.0", `alphabetical: {}`: "v1.10.0", `alphabetical: {order: asc}`: "1.9.0"} {
		if got, err := bundle.NewestTag([]string{"1.9.0", "2.0.0-rc1", "latest", "v1.10.0"}, *parse[fleetv1.ImagePolicy](t, policy)); got != want {
			t.Errorf("%s picks %s: %v", policy, got, err)
		}
	}
}
