package explain_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/explain/diff"
	"github.com/axlefleet/axle/pkg/hub/delivery"
)

// works maps "Kind name on cluster" to the generation of that owner's work there, for one fleet.
func (w *world) works(t *testing.T, fleet string) map[string]int64 {
	t.Helper()
	var list workv1.ManifestWorkList
	testbed.Must(t, w.Client.List(t.Context(), &list))
	generations := map[string]int64{}
	for i := range list.Items {
		work := &list.Items[i]
		if kind, key, _ := delivery.OwnerOf(work); strings.HasPrefix(work.Namespace, fleet+"-") && work.DeletionTimestamp == nil {
			generations[fmt.Sprintf("%s %s on %s", kind.Kind, key.Name, work.Namespace)] = work.Generation
		}
	}
	return generations
}

// foretell runs diff, makes the change, and waits until exactly the works that diff named have come, gone or changed.
// It returns what diff printed, and leaves nothing for a second diff to find.
func (w *world) foretell(t *testing.T, fleet, args string, change func()) result {
	t.Helper()
	before := w.works(t, fleet)
	text, report := w.axle(t, "diff "+args), decode[diff.Report](t, w.axle(t, "diff -o json "+args))
	t.Log(text)
	testbed.Must(t, text.has(1))
	if changed := cmp.Diff(before, w.works(t, fleet)); changed != "" {
		t.Fatalf("diff changed works:\n%s", changed)
	}
	predicted := map[string]diff.Action{}
	for _, g := range report.Groups {
		for _, name := range g.Names {
			if g.Scope == diff.Clusters && g.Subject.Kind != "Placement" && g.Note == "" {
				predicted[fmt.Sprintf("%s %s on %s", g.Subject.Kind, g.Subject.Name, name)] = g.Action
			}
		}
	}
	change()
	cameTrue := func() error {
		happened, after := map[string]diff.Action{}, w.works(t, fleet)
		for work, generation := range after {
			if before[work] == 0 {
				happened[work] = diff.Add
			} else if before[work] != generation {
				happened[work] = diff.Change
			}
		}
		for work := range before {
			if after[work] == 0 {
				happened[work] = diff.Remove
			}
		}
		if wrong := cmp.Diff(predicted, happened); wrong != "" {
			return fmt.Errorf("predicted (-) and happened (+):\n%s", wrong)
		}
		return nil
	}
	testbed.Eventually(t, cameTrue)
	w.await(t, "diff "+args, 0, "No differences")
	testbed.Consistently(t, cameTrue)
	return text
}

func (w *world) foretellFile(t *testing.T, fleet, text string) result {
	t.Helper()
	return w.foretell(t, fleet, "-f "+file(t, text), func() { w.Apply(t, text) })
}

func (w *world) awaitWorks(t *testing.T, fleet string, count int) {
	t.Helper()
	testbed.Eventually(t, func() error {
		if works := w.works(t, fleet); len(works) != count {
			return fmt.Errorf("want %d works, have %v", count, works)
		}
		return nil
	})
}

func testDiff(t *testing.T, w *world) {
	for name, test := range map[string]func(*testing.T, *world){
		"placements and labels": testSelection, "subscriptions": testSubscription, "Fleet folders": testFleetFolder,
		"sites": testSites, "tenants": testTenants,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, w)
		})
	}
}

func secret(namespace, value string) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: Secret, metadata: {name: login, namespace: %s}, stringData: {password: %s}}`, namespace, value)
}

func testSelection(t *testing.T, w *world) {
	w.fleet(t, "pick", 3)
	some := func(indexes string) string {
		return "{matchLabels: {fleet: pick}, matchExpressions: [{key: index, operator: In, values: [" + indexes + "]}]}"
	}
	repo := w.git.Repo("pick")
	repo.Commit(map[string]string{"app.yaml": configMap("pick", "app", "1")})
	w.Apply(t, join(placement("pick", "some", some(`"1", "2"`)), replicaSet("pick", "set", "some", secret("pick", "hunter2")),
		subscription("pick", "sub", repo.URL, "main", "some"), gitRepo("pick", repo.URL, some(`"2"`))))
	w.awaitWorks(t, "pick", 5)

	r := w.foretellFile(t, "pick", placement("pick", "some", some(`"2", "3"`)))
	testbed.Must(t, r.has(1, "- Subscription pick/sub leaves 1 cluster: pick-1", "+ ManifestWorkReplicaSet pick/set reaches 1 cluster: pick-3"))
	if !strings.HasPrefix(r.stdout, "- ") {
		t.Errorf("want removals first, got %s", r)
	}
	r = w.foretellFile(t, "pick", `{apiVersion: cluster.open-cluster-management.io/v1, kind: ManagedCluster, metadata: {name: pick-1, labels: {index: "2"}}, spec: {hubAcceptsClient: true}}`)
	testbed.Must(t, r.has(1, "+ Bundle fleet-default/pick reaches 1 cluster: pick-1"))

	changed := join(replicaSet("pick", "set", "some", secret("pick", "hunter3")), secret("pick", "hunter4"))
	for _, format := range []string{"json", "markdown", "wide"} {
		if r := w.axle(t, "diff -o "+format+" -f "+file(t, changed)); r.has(1, diff.Hidden) != nil || strings.Contains(r.String(), "hunter") {
			t.Errorf("want the Secrets' values hidden, got %s", r)
		}
	}
	testbed.Must(t, w.foretellFile(t, "pick", changed).has(1, "changes on 3 clusters"))

	r = w.foretellFile(t, "pick", placement("pick", "some", some(`"9"`)))
	testbed.Must(t, r.has(1, "leaves 3 clusters", "held for approval: axle rollout approve subscription/sub -n pick"))
	w.await(t, "why subscription/sub -n pick", 1, "approval is needed")
}

func testSubscription(t *testing.T, w *world) {
	w.fleet(t, "sub", 2)
	repo := w.git.Repo("sub")
	repo.Commit(map[string]string{"a.yaml": configMap("sub", "a", "1"), "b.yaml": configMap("sub", "b", "1")})
	repo.Git("checkout", "--quiet", "-b", "next")
	repo.Remove("b.yaml")
	repo.Commit(map[string]string{"a.yaml": configMap("sub", "a", "2"), "c.yaml": configMap("sub", "c", "1")})
	w.Apply(t, placement("sub", "all", inFleet("sub")))
	testbed.Must(t, w.foretellFile(t, "sub", subscription("sub", "web", repo.URL, "main", "all")).has(1, "reaches 2 clusters", "+ ConfigMap sub/b"))

	mistyped := w.axle(t, "diff -f "+file(t, subscription("sub", "web", repo.URL, "nxet", "all")))
	testbed.Must(t, mistyped.has(1, "! Subscription sub/web stalls on 2 clusters", `did you mean "next"`))

	r := w.foretellFile(t, "sub", subscription("sub", "web", repo.URL, "next", "all"))
	testbed.Must(t, r.has(1, "changes on 2 clusters: sub-1, sub-2\n    - ConfigMap sub/b\n    ~ ConfigMap sub/a\n        ~ data.value: \"1\" -> \"2\"\n    + ConfigMap sub/c\n"))
}

func testFleetFolder(t *testing.T, w *world) {
	w.fleet(t, "git", 2)
	config := func(value string) string {
		return "defaultNamespace: git\ntargetCustomizations:\n- {name: second, clusterName: git-2, helm: {values: {value: " + value + "}}}\n"
	}
	repo, clone := w.git.Repo("git"), t.TempDir()
	repo.Commit(map[string]string{
		"shop/fleet.yaml": config("old"), "shop/Chart.yaml": "{apiVersion: v2, name: shop, version: 1.0.0}", "shop/values.yaml": "value: plain",
		"shop/templates/app.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: app\ndata:\n  value: {{ .Values.value }}\n",
		"spare/fleet.yaml":        "defaultNamespace: git", "spare/app.yaml": configMap("git", "spare", "1"),
	})
	w.Apply(t, gitRepo("git", repo.URL, inFleet("git")))
	w.awaitWorks(t, "git", 4)
	repo.Git("clone", "--quiet", repo.URL, clone)
	w.await(t, "diff -f "+clone, 0, "No differences")

	testbed.Must(t, os.WriteFile(filepath.Join(clone, "shop", "fleet.yaml"), []byte(config("new")), 0o600))
	testbed.Must(t, os.RemoveAll(filepath.Join(clone, "spare")))
	r := w.foretell(t, "git", "-f "+clone+"/shop", func() {
		testbed.Must(t, os.RemoveAll(filepath.Join(repo.Dir, "spare")))
		repo.Commit(map[string]string{"shop/fleet.yaml": config("new")})
	})
	testbed.Must(t, r.has(1, "- Bundle fleet-default/git-spare leaves 2 clusters", "git-shop changes on 1 cluster: git-2", `data.value: "old" -> "new"`))
}

func testSites(t *testing.T, w *world) {
	names, notes := []string{"edge-1", "edge-2"}, func(value string) string { return template("notes", value+" for {{ .Spec.ClusterName }}") }
	w.Apply(t, notes("old"))
	for i, name := range names {
		w.Apply(t, join(siteInputs(name), site(name, 100+i, "", templateRef("notes"))))
	}
	holds := func(value string) {
		for _, name := range names {
			testbed.Eventually(t, func() error {
				var made corev1.ConfigMap
				if err := w.Client.Get(t.Context(), client.ObjectKey{Namespace: name, Name: "notes"}, &made); err != nil || made.Data["value"] != value+" for "+name {
					return fmt.Errorf("%s has %v: %w", name, made.Data, err)
				}
				return w.axle(t, "why site/"+name).has(1, "the objects are applied")
			})
		}
	}
	holds("old")
	r := w.foretellFile(t, "edge", notes("new"))
	testbed.Must(t, r.has(1, "for 2 sites: edge-1, edge-2\n    ~ ConfigMap <name>/notes\n"+`        ~ data.value: "old for <name>" -> "new for <name>"`+"\n\n"))
	holds("new")

	// A site's labels reach its cluster, and so decide what that gets.
	w.bind(t, "edge")
	w.Apply(t, join(strings.Replace(placement("edge", "stores", "{matchLabels: {role: store}}"), "spec: {", "spec: {tolerations: [{operator: Exists}], ", 1),
		replicaSet("edge", "till", "stores", configMap("edge", "till", "1"))))
	r = w.foretellFile(t, "edge", site("edge-1", 100, "extraLabels: {ManagedCluster: {role: store}},", ""))
	testbed.Must(t, r.has(1, "- ConfigMap edge-1/notes", `+ metadata.labels.role: "store"`, "+ ManifestWorkReplicaSet edge/till reaches 1 cluster: edge-1"))
	testbed.Eventually(t, func() error {
		var left corev1.ConfigMapList
		testbed.Must(t, w.Client.List(t.Context(), &left, client.InNamespace("edge-1")))
		if slices.ContainsFunc(left.Items, func(c corev1.ConfigMap) bool { return c.Name == "notes" }) {
			return errors.New("edge-1 still has its notes")
		}
		return nil
	})

	testbed.Must(t, w.axle(t, "diff -f "+file(t, template("notes", "{{ .Nothing }}"))).has(1, "! ClusterInstance stalls for 1 site: edge-2"))
	w.report(t, `{apiVersion: hive.openshift.io/v1, kind: ClusterDeployment, metadata: {name: edge-2, namespace: edge-2}}`, `{"conditions": [
		{"type": "ClusterInstallRequirementsMet", "status": "True"}, {"type": "ClusterInstallFailed", "status": "False"},
		{"type": "ClusterInstallStopped", "status": "False"}, {"type": "ClusterInstallCompleted", "status": "False"}]}`)
	w.await(t, "why site/edge-2", 1, "it is being installed")
	renamed := strings.Replace(site("edge-2", 101, "", templateRef("notes")), "clusterName: edge-2", "clusterName: edge-3", 1)
	testbed.Must(t, w.axle(t, "diff -f "+file(t, renamed)).has(2, "the hub would refuse ClusterInstance edge-2/edge-2"))
}

func testTenants(t *testing.T, w *world) {
	w.fleet(t, "team", 2)
	w.Apply(t, join(placement("team", "all", inFleet("team")), quota("team", 5), tenant("blue", "team", "team", "dev, test")))
	w.awaitWorks(t, "team", 2)
	testbed.Must(t, w.foretellFile(t, "team", quota("team", 9)).has(1, "~ Tenant blue changes on 2 clusters", `pods: "5" -> "9"`))
	testbed.Must(t, w.foretellFile(t, "team", tenant("blue", "team", "team", "dev")).has(1, `["dev","test"] -> ["dev"]`))
	shared := `{apiVersion: axlefleet.io/v1alpha1, kind: ManagedNamespace, metadata: {name: shared}, spec: {propagationPolicy: {placementProfile:
  {defaultClusterResourcePlacement: {policy: {placementType: PickFixed, clusterNames: [%s]}}}}}}`
	testbed.Must(t, w.foretellFile(t, "team", fmt.Sprintf(shared, "team-1")).has(1, "+ ManagedNamespace shared reaches 1 cluster: team-1"))
	testbed.Must(t, w.foretellFile(t, "team", placement("team", "all", `{matchLabels: {name: team-1}}`)).has(1, "- Tenant blue leaves 1 cluster: team-2"))
}
