package placement_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appsv1 "github.com/axlefleet/axle/apis/apps/v1"
	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/hub/placement"
	"github.com/axlefleet/axle/pkg/schedule"
)

var hub = testbed.Once(testbed.Hub)

func TestMain(m *testing.M) { testbed.Main(m) }

// scene is a namespace that binds a set of its own, with the controller running.
type scene struct {
	*testbed.Cluster
	t    testing.TB
	name string
	stop func()
}

func newScene(t testing.TB, name string, clusters ...string) *scene {
	s := &scene{Cluster: hub(t), t: t, name: name}
	s.Namespace(t, name)
	s.Apply(t, `
{apiVersion: cluster.open-cluster-management.io/v1beta2, kind: ManagedClusterSet, metadata: {name: %[1]s}, spec: {}}
---
{apiVersion: cluster.open-cluster-management.io/v1beta2, kind: ManagedClusterSetBinding, metadata: {name: %[1]s, namespace: %[1]s}, spec: {clusterSet: %[1]s}}`, name)
	for _, cluster := range clusters {
		s.cluster(cluster, "", "")
	}
	s.stop = s.RunManager(t, placement.Setup)
	return s
}

func (s *scene) restart() {
	s.stop()
	s.stop = s.RunManager(s.t, placement.Setup)
}

func (s *scene) cluster(name, labels, taints string) {
	s.Apply(s.t, `{apiVersion: cluster.open-cluster-management.io/v1, kind: ManagedCluster,
  metadata: {name: %s, labels: {cluster.open-cluster-management.io/clusterset: %s, %s}}, spec: {hubAcceptsClient: false, taints: [%s]}}`, name, s.name, labels, taints)
}

func (s *scene) place(name, spec string) client.Object {
	return s.Apply(s.t, `{apiVersion: cluster.open-cluster-management.io/v1beta1, kind: Placement, metadata: {name: %s, namespace: %s}, spec: {%s}}`, name, s.name, spec)[0]
}

func (s *scene) ref(name string) placement.Ref {
	return placement.Ref{Kind: placement.KindPlacement, Namespace: s.name, Name: name}
}

// await waits until Read gives a selection that prints as "a b held c doubt …".
func (s *scene) await(ref placement.Ref, want string) {
	s.t.Helper()
	testbed.Eventually(s.t, func() error {
		selection, err := placement.Read(s.t.Context(), s.Client, ref)
		words := selection.Clusters()
		if len(selection.Held) > 0 {
			words = append(append(words, "held"), selection.Held...)
		}
		if selection.Doubt != "" {
			words = append(words, "doubt", selection.Doubt)
		}
		got := strings.Join(words, " ")
		if prefix, open := strings.CutSuffix(want, "…"); err != nil || got != want && (!open || !strings.HasPrefix(got, prefix)) {
			return fmt.Errorf("%s gives %q (%w), want %q", ref, got, err, want)
		}
		return nil
	})
}

func (s *scene) page(name string) *clusterv1beta1.PlacementDecision {
	s.t.Helper()
	page := &clusterv1beta1.PlacementDecision{}
	testbed.Must(s.t, s.Client.Get(s.t.Context(), client.ObjectKey{Namespace: s.name, Name: name}, page))
	return page
}

func unreachable(since time.Time) string {
	return fmt.Sprintf("{key: %s, effect: NoSelect, timeAdded: %q}", clusterv1.ManagedClusterTaintUnreachable, since.UTC().Format(time.RFC3339))
}

func TestGroupsPagesAndStatus(t *testing.T) {
	s := newScene(t, "groups", "g1", "g2", "g3")
	s.cluster("g4", "ring: canary", "")
	s.place("web", `decisionStrategy: {groupStrategy: {clustersPerDecisionGroup: 2,
  decisionGroups: [{groupName: canary, groupClusterSelector: {labelSelector: {matchLabels: {ring: canary}}}}]}}`)
	s.await(s.ref("web"), "g4 g1 g2 g3")
	web := &clusterv1beta1.Placement{ObjectMeta: metav1.ObjectMeta{Namespace: s.name, Name: "web"}}
	s.AwaitCondition(t, web, "PlacementSatisfied", "True", "AllDecisionsScheduled")
	want := []clusterv1beta1.DecisionGroupStatus{
		{DecisionGroupIndex: 0, DecisionGroupName: "canary", Decisions: []string{"web-decision-1"}, ClustersCount: 1},
		{DecisionGroupIndex: 1, Decisions: []string{"web-decision-2"}, ClustersCount: 2},
		{DecisionGroupIndex: 2, Decisions: []string{"web-decision-3"}, ClustersCount: 1},
	}
	if diff := cmp.Diff(want, web.Status.DecisionGroups); diff != "" {
		t.Error(diff)
	}
	labels := map[string]string{clusterv1beta1.PlacementLabel: "web", clusterv1beta1.DecisionGroupIndexLabel: "0", clusterv1beta1.DecisionGroupNameLabel: "canary"}
	if diff := cmp.Diff(labels, s.page("web-decision-1").Labels); diff != "" {
		t.Error(diff)
	}

	last := s.page("web-decision-3")
	s.cluster("g4", "", "")
	s.await(s.ref("web"), "g1 g2 g3 g4")
	s.AwaitGone(t, last)

	first := s.page("web-decision-1")
	testbed.Must(t, s.Client.Delete(t.Context(), first))
	s.await(s.ref("web"), "g1 g2 g3 g4")

	testbed.Must(t, s.Client.Delete(t.Context(), web))
	s.await(s.ref("web"), "doubt Placement groups/web does not exist")
	s.AwaitGone(t, first)
}

func TestAnEmptyResultSaysWhy(t *testing.T) {
	s := newScene(t, "empty")
	p := s.place("p", "clusterSets: [other]")
	s.AwaitCondition(t, p, "PlacementSatisfied", "False", "NoIntersection")
	s.await(s.ref("p"), "")
	s.place("p", "numberOfClusters: 2, predicates: [{requiredClusterSelector: {labelSelector: {matchLabels: {env: prod}}}}]")
	s.AwaitCondition(t, p, "PlacementSatisfied", "False", "AllManagedClusterSetsEmpty")
	s.cluster("e1", "", "")
	s.AwaitCondition(t, p, "PlacementSatisfied", "False", "NoManagedClusterMatched")
	s.cluster("e1", "env: prod", unreachable(time.Now()))
	s.AwaitCondition(t, p, "PlacementSatisfied", "False", "NoManagedClusterMatched", "unreachable")
	s.cluster("e1", "env: prod", "")
	s.AwaitCondition(t, p, "PlacementSatisfied", "False", "NotAllDecisionsScheduled", "1 of 2")
	testbed.Must(t, s.Client.Delete(t.Context(), testbed.Parse(t,
		`{apiVersion: cluster.open-cluster-management.io/v1beta2, kind: ManagedClusterSetBinding, metadata: {name: empty, namespace: empty}}`)[0]))
	s.AwaitCondition(t, p, "PlacementSatisfied", "False", "NoManagedClusterSetBindings")
}

func TestDoubtNeverDeselects(t *testing.T) {
	s := newScene(t, "doubt", "d1", "d2")
	s.place("p", "")
	s.place("brief", "tolerations: [{operator: Exists, tolerationSeconds: 3}]")
	s.await(s.ref("p"), "d1 d2")
	s.await(s.ref("brief"), "d1 d2")

	s.cluster("d2", "", unreachable(time.Now()))
	s.await(s.ref("p"), "d1 held d2")
	if got := s.page("p-decision-1").Status.Decisions; len(got) != 1 {
		t.Errorf("other readers see %v, want only d1", got)
	}
	s.await(s.ref("brief"), "d1")
	s.Settle(t, s.restart)
	s.await(s.ref("p"), "d1 held d2")
	verdict, err := placement.Explain(t.Context(), s.Client, s.ref("p"), "d2")
	if err != nil || verdict.Reason != schedule.Offline || !strings.Contains(verdict.Message, "keeps") {
		t.Errorf("Explain = %v, %v", verdict, err)
	}
	s.cluster("d2", "", "")
	s.await(s.ref("p"), "d1 d2")

	p := s.place("p", `predicates: [{requiredClusterSelector: {celSelector: {celExpressions: ["managedCluster."]}}}]`)
	s.AwaitCondition(t, p, "PlacementMisconfigured", "True", "celExpressions[0]")
	s.await(s.ref("p"), "d1 d2 doubt Placement doubt/p is misconfigured…")
	s.place("p", `predicates: [{requiredClusterSelector: {celSelector: {celExpressions: ["managedCluster.metadata.name == 'd2'"]}}}]`)
	s.await(s.ref("p"), "d2")
}

func TestAClusterThatReturnsTakesItsPlaceBack(t *testing.T) {
	s := newScene(t, "return", "r2", "r3")
	s.place("p", "numberOfClusters: 2")
	s.await(s.ref("p"), "r2 r3")
	s.cluster("r1", "", "")
	s.cluster("r2", "", unreachable(time.Now()))
	s.await(s.ref("p"), "r1 r3 held r2")
	s.restart()
	s.cluster("r2", "", "")
	s.await(s.ref("p"), "r2 r3")
}

func TestNoWatcherSeesAClusterVanish(t *testing.T) {
	s := newScene(t, "moves")
	for i := range 101 {
		s.cluster(fmt.Sprintf("m%03d", i+1), "", "")
	}
	p := &clusterv1beta1.Placement{ObjectMeta: metav1.ObjectMeta{Namespace: s.name, Name: "p"}}
	s.place("p", "numberOfClusters: 101")
	s.AwaitCondition(t, p, "PlacementSatisfied", "True")
	var list clusterv1beta1.PlacementDecisionList
	testbed.Must(t, s.Client.List(t.Context(), &list, client.InNamespace(s.name)))
	from := &metav1.ListOptions{ResourceVersion: list.ResourceVersion, TimeoutSeconds: new(int64(120))}
	changes, err := s.Client.Watch(t.Context(), &list, client.InNamespace(s.name), &client.ListOptions{Raw: from})
	testbed.Must(t, err)
	defer changes.Stop()
	pages := map[string][]clusterv1beta1.ClusterDecision{}
	for _, page := range list.Items {
		pages[page.Name] = page.Status.Decisions
	}
	// follow replays the writes until the pages have these lengths.
	follow := func(first, second, held int) {
		for len(pages["p-decision-1"]) != first || len(pages["p-decision-2"]) != second || len(pages["p-held-1"]) != held {
			change := <-changes.ResultChan()
			page, ok := change.Object.(*clusterv1beta1.PlacementDecision)
			if !ok {
				t.Fatalf("the pages never had %d, %d and %d clusters: %v", first, second, held, pages)
			}
			if pages[page.Name] = page.Status.Decisions; change.Type == watch.Deleted {
				delete(pages, page.Name)
			}
			for i := range 101 {
				if name := fmt.Sprintf("m%03d", i+1); !strings.Contains(fmt.Sprint(pages), name) {
					t.Fatalf("%s is on no page after %s %s", name, change.Type, page.Name)
				}
			}
		}
	}
	follow(100, 1, 0)
	s.place("p", "")
	s.cluster("m000", "", "")
	follow(100, 2, 0)
	s.cluster("m001", "", unreachable(time.Now()))
	follow(99, 2, 1)
	s.cluster("m002", "", unreachable(time.Now()))
	follow(100, 0, 2)
	s.cluster("m001", "", "")
	follow(100, 1, 1)
}

func TestOnlyWhatChangesIsWritten(t *testing.T) {
	s := newScene(t, "writes", "w1", "w2", "w3")
	s.Settle(t, func() {})
	before := s.Writes(t)
	for i, want := range []string{"w1", "w2", "w3"} {
		s.place(fmt.Sprint("p", i), "numberOfClusters: 1, predicates: [{requiredClusterSelector: {labelSelector: {matchExpressions: [{key: out, operator: DoesNotExist}]}}}]")
		s.await(s.ref(fmt.Sprint("p", i)), want)
	}
	s.cluster("w3", "out: x", "")
	s.await(s.ref("p2"), "w1")
	s.Settle(t, s.restart)
	got := map[string]int{}
	for request, n := range s.Writes(t) {
		if n != before[request] && strings.Contains(request, "placement") {
			got[request] = n - before[request]
		}
	}
	want := map[string]int{"APPLY placements": 3, "POST placementdecisions": 3, "PUT placementdecisions/status": 4, "PUT placements/status": 3}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestScoresChooseAtOnceButAreRecordedSlowly(t *testing.T) {
	s := newScene(t, "scores", "s1", "s2")
	s.Namespace(t, "s2")
	score := s.Apply(t, `{apiVersion: cluster.open-cluster-management.io/v1alpha1, kind: AddOnPlacementScore, metadata: {name: usage, namespace: s2}}`)[0]
	report := func(value int) {
		body := fmt.Appendf(nil, `{"status": {"scores": [{"name": "gpu", "value": %d}]}}`, value)
		testbed.Must(t, s.Client.Status().Patch(t.Context(), score, client.RawPatch(types.MergePatchType, body)))
	}
	recorded := func(want int64) func() error {
		return func() error {
			if got := s.page("p-decision-1").Status.Decisions[0].Score; got != want {
				return fmt.Errorf("the score is %d, want %d", got, want)
			}
			return nil
		}
	}
	const spec = `numberOfClusters: 1, prioritizerPolicy: {mode: Exact, configurations: [{scoreCoordinate: {type: AddOn, addOn: {resourceName: usage, scoreName: gpu}}}]}`
	s.place("p", spec+", scoreRateLimit: 1h")
	s.await(s.ref("p"), "s1")
	report(10)
	s.await(s.ref("p"), "s2")
	report(20)
	testbed.Consistently(t, recorded(10))
	s.place("p", spec+", scoreRateLimit: 2s")
	testbed.Eventually(t, recorded(20))
	report(30)
	testbed.Eventually(t, recorded(30))
}

func TestPlacementRule(t *testing.T) {
	s := newScene(t, "rules", "r1", "r2")
	ref := placement.Ref{Kind: placement.KindRule, Namespace: s.name, Name: "web"}
	apply := func(spec string) {
		s.Apply(t, `{apiVersion: apps.open-cluster-management.io/v1, kind: PlacementRule, metadata: {name: web, namespace: rules}, spec: {%s}}`, spec)
	}
	apply("clusters: [{name: r2}, {name: absent}]")
	s.await(ref, "r2")
	rule := &appsv1.PlacementRule{ObjectMeta: metav1.ObjectMeta{Namespace: s.name, Name: "web"}}
	s.AwaitCondition(t, rule, "Misconfigured", "False")
	if diff := cmp.Diff([]appsv1.PlacementDecision{{ClusterName: "r2", ClusterNamespace: "r2"}}, rule.Status.Decisions); diff != "" {
		t.Error(diff)
	}

	s.place("web", "") // wants the same name for its page
	s.await(s.ref("web"), "r1 r2")
	if got := s.page("web-decision-1").Labels[appsv1.PlacementRuleLabel]; got != "web" {
		t.Errorf("the rule's page has label %q", got)
	}

	apply("clusterSelector: {matchExpressions: [{key: a, operator: Is}]}")
	s.await(ref, "r2 doubt PlacementRule rules/web is misconfigured: spec.clusterSelector.matchExpressions[0].operator…")
	apply("schedulerName: other, clusters: [{name: r1}]")
	s.Settle(t, s.restart)
	s.await(ref, "r2")
}
