package delivery_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/hub/delivery"
	"github.com/axlefleet/axle/pkg/hub/delivery/deliverytest"
	"github.com/axlefleet/axle/pkg/payload"
	"github.com/axlefleet/axle/pkg/rollout"
)

type (
	plan    = delivery.Plan
	targets = map[string]delivery.Target
)

func only(clusters ...string) delivery.Selection { return delivery.Selection{Clusters: clusters} }

func TestOnlyWhatChangesIsWritten(t *testing.T) {
	f := newFrontEnd(t, "frugal", 3)
	f.RunAgents(t, deliverytest.FailOn("broken"))
	f.give("app", plan{Revision: "a", Content: content("one")})
	f.await("app", "Complete", "3 of 3")
	before := f.versions()

	f.give("app", plan{Revision: "b", Content: content("one"), Targets: targets{
		f.Clusters[0]: {Content: content("two")}, f.Clusters[1]: {Err: errors.New("no such key")},
	}})
	summary := f.await("app", "Failed", "2 of 3", "no such key (frugal-001)")
	f.has("two", f.Clusters[0])
	if after := f.versions(); !slices.Equal(before[1:], after[1:]) {
		t.Errorf("untouched works moved from %v to %v", before, after)
	}
	var revisions []string
	for _, c := range summary.Clusters {
		revisions = append(revisions, c.Revision)
	}
	if diff := cmp.Diff([]string{"b", "a", "b"}, revisions); diff != "" {
		t.Errorf("revisions:\n%s", diff)
	}
	f.Settle(t, f.restart)
}

func TestAnEditedOrDeletedWorkIsRestored(t *testing.T) {
	f := newFrontEnd(t, "mend", 2)
	f.RunAgents(t, deliverytest.FailOn("broken"))
	f.give("app", plan{Content: content("one"), Labels: map[string]string{"team": "a"}})
	f.await("app", "Complete", "2 of 2")
	works := f.Works(t)
	f.patch(&works[0], `{"spec":{"workload":{"manifests":[{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"edited"}}]}}}`)
	testbed.Must(t, f.Client.Delete(t.Context(), &works[1]))
	testbed.Eventually(t, f.Has(t, "one", f.Clusters...))

	generation := f.Works(t)[0].Generation
	f.give("app", plan{Content: content("one"), Labels: map[string]string{"team": "b"}})
	f.await("app", "Complete")
	if work := f.Works(t)[0]; work.Labels["team"] != "b" || work.Generation != generation {
		t.Errorf("labels are %v at generation %d, want team=b at %d", work.Labels, work.Generation, generation)
	}
}

func TestUnusableContentLeavesTheLastGoodRevisionRollingOn(t *testing.T) {
	f := newFrontEnd(t, "fault", 3)
	f.give("app", plan{SourceErr: errors.New("no such branch")})
	f.await("app", "Held", "no such branch")
	f.give("app", plan{Revision: "good", Content: content("one"), Selection: only(f.Clusters[0])})
	f.await("app", "Progressing")

	twice := []*unstructured.Unstructured{object("v1", "Secret", "a", "x"), object("v1", "Secret", "a", "y")}
	for cause, bad := range map[string]*delivery.Content{
		"nothing to deliver":               {},
		"only the hub may write a Release": {Objects: []*unstructured.Unstructured{object("axlefleet.io/v1alpha1", "Release", "a", "")}},
		"has no metadata.name":             {Objects: []*unstructured.Unstructured{object("v1", "Secret", "", "")}},
		"Secret a twice":                   {Objects: twice},
	} {
		f.give("app", plan{Revision: "bad", Content: bad, Selection: only(f.Clusters[0])})
		f.await("app", "Held", cause, "revision good stays deployed")
		f.has("one", f.Clusters[0])
	}

	f.give("app", plan{SourceErr: errors.New("no such branch"), Selection: only(f.Clusters[:2]...)})
	f.restart()
	f.await("app", "no such branch; revision good stays deployed")
	f.has("one", f.Clusters[:2]...)

	f.give("app", plan{SourceErr: errors.New("no such branch"), Authority: "other"})
	f.await("app", "made under other rights")
	f.has("one", f.Clusters[:2]...)
}

func TestOneClustersContentNeverGoesToAnother(t *testing.T) {
	f := newFrontEnd(t, "private", 2)
	f.give("app", plan{Revision: "a", Selection: only(f.Clusters[0]), Targets: targets{f.Clusters[0]: {Content: content("own")}}})
	f.await("app", "Progressing")
	f.give("app", plan{SourceErr: errors.New("outage")})
	if summary := f.await("app", "outage"); summary.Clusters[1].State != rollout.Waiting {
		t.Errorf("the new cluster is %+v", summary.Clusters[1])
	}
	f.has("own", f.Clusters[0])
}

func TestAnUndoHoldsUntilTheContentMovesOn(t *testing.T) {
	f := newFrontEnd(t, "undo", 1)
	for _, revision := range []string{"one", "two"} {
		f.give("app", plan{Revision: revision, Content: content(revision)})
		f.await("app", "Progressing")
	}
	f.patch(f.record(), `{"spec":{"undo":{"from":2,"to":1}}}`)
	f.await("app", "RolledBack")
	f.give("app", plan{Revision: "readme-only", Content: content("two"), Gate: "waiting for a hook"})
	f.restart()
	f.await("app", "revision readme-only was undone, and one stays")
	f.has("one", f.Clusters...)

	for i := range 12 {
		f.give("app", plan{Revision: fmt.Sprint("r", i), Content: content(fmt.Sprint("later", i))})
		f.await("app", "Progressing")
	}
	f.has("later11", f.Clusters...)
	if history := f.record().Status.History; len(history) != 10 || history[9].Number != 14 {
		t.Errorf("want the last ten of 14 revisions, got %+v", history)
	}
}

func TestAnUndoDoesNotGetRoundAnApproval(t *testing.T) {
	f := newFrontEnd(t, "detour", 1)
	staged := []rollout.Strategy{{Stages: []rollout.Stage{{Name: "production", Clusters: f.Clusters, Approval: true}}}}
	for _, revision := range []string{"one", "two"} {
		f.give("app", plan{Revision: revision, Content: content(revision), Strategies: staged})
		f.await("app", "approval is needed to send revision "+revision)
	}
	f.patch(f.record(), `{"spec":{"undo":{"from":2,"to":1}}}`)
	f.await("app", "approval is needed to send revision one")
	f.has("one")
}

func TestHoldsStopChangesAndRemovals(t *testing.T) {
	f := newFrontEnd(t, "hold", 2)
	f.RunAgents(t, deliverytest.FailOn("broken"))
	f.give("app", plan{Content: content("one")})
	f.await("app", "Complete", "2 of 2")
	f.Apply(t, `
{apiVersion: axlefleet.io/v1alpha1, kind: RolloutPolicy, metadata: {name: closed, namespace: hold}, spec: {windows: [{blocked: true, days: [%s]}]}}
---
{apiVersion: axlefleet.io/v1alpha1, kind: RolloutPolicy, metadata: {name: invalid, namespace: hold}, spec: {windows: [{location: Mars}]}}`,
		strings.Join(today(), ", "))
	asleep := delivery.Target{Hold: &rollout.Hold{State: rollout.Waiting, Cause: "off schedule"}}
	for _, c := range []struct {
		cause, policy string
		plan          plan
	}{
		{cause: "the rollout is paused", plan: plan{Paused: true}},
		{cause: "may not read the Channel", plan: plan{Frozen: errors.New("may not read the Channel")}},
		{cause: "off schedule", plan: plan{Targets: targets{f.Clusters[0]: asleep, f.Clusters[1]: asleep}}},
		{cause: "being scheduled", plan: plan{Selection: delivery.Selection{Doubt: "being scheduled"}, Strategies: []rollout.Strategy{{Stages: []rollout.Stage{{Clusters: f.Clusters}}}}}},
		{cause: "RolloutPolicy hold/missing does not exist", policy: "missing"},
		{cause: `spec.windows[0]: location "Mars"`, policy: "invalid"},
		{cause: "the time window opens", policy: "closed"},
	} {
		c.plan.Content, c.plan.Selection.Clusters = content("two"), f.Clusters[:1]
		f.give("app", c.plan, c.policy)
		f.await("app", c.cause)
		f.has("one", f.Clusters...)
	}
	f.Apply(t, `{apiVersion: axlefleet.io/v1alpha1, kind: RolloutPolicy, metadata: {name: closed, namespace: hold}, spec: {windows: [{days: [%s]}]}}`, strings.Join(today(), ", "))
	f.await("app", "Complete", "1 of 1")
	f.has("two", f.Clusters[0])

	t.Log("an offline cluster is not sent what it would apply outside the window")
	f.SetOnline(t, f.Clusters[0], false)
	f.await("app", "Offline")
	f.give("app", plan{Content: content("three"), Selection: only(f.Clusters[0])}, "closed")
	f.await("app", "Offline")
	f.has("two", f.Clusters[0])
}

func TestClustersThatGetNothing(t *testing.T) {
	f := newFrontEnd(t, "barred", 4)
	f.Edit(t, f.Clusters[0], func(c *clusterv1.ManagedCluster) { c.Spec.HubAcceptsClient = false })
	f.Edit(t, f.Clusters[1], func(c *clusterv1.ManagedCluster) { c.Status.ClusterClaims = nil })
	f.Edit(t, f.Clusters[3], func(c *clusterv1.ManagedCluster) { c.Status = clusterv1.ManagedClusterStatus{} })
	f.Apply(t, `{apiVersion: work.open-cluster-management.io/v1, kind: ManifestWork, metadata: {name: taken, namespace: barred-002},
 spec: {workload: {manifests: [{apiVersion: v1, kind: ConfigMap, metadata: {name: theirs}}]}}}`)
	f.restart()
	chart, err := payload.Pack(payload.Files{"Chart.yaml": []byte("name: barred")})
	testbed.Must(t, err)
	f.give("app", plan{WorkName: "taken", Content: &delivery.Content{Releases: []delivery.Release{{Name: "chart", Files: chart}}}})
	var got []string
	for _, c := range f.await("app", "Failed").Clusters {
		got = append(got, fmt.Sprintf("%s: %.40s", c.State, c.Cause))
	}
	if diff := cmp.Diff([]string{
		"Waiting: the cluster is not accepted", "Failed: the cluster's agent cannot run a Release",
		"Failed: a ManifestWork named taken exists alread", "Offline: the cluster has not connected yet",
	}, got); diff != "" {
		t.Error(diff)
	}
	f.has(chart.Digest, f.Clusters[3])
	f.has("theirs", f.Clusters[2])
}

func TestAStockAgentGetsOnlyUnconfinedContent(t *testing.T) {
	f := newFrontEnd(t, "stock", 3)
	f.Edit(t, f.Clusters[1], func(c *clusterv1.ManagedCluster) { c.Status.ClusterClaims = nil })
	f.Edit(t, f.Clusters[2], func(c *clusterv1.ManagedCluster) { c.Status = clusterv1.ManagedClusterStatus{} })
	f.restart()
	under := func(policy axlev1.ApplyPolicy, value string) plan {
		c := content(value)
		c.Objects[0].SetNamespace("shop")
		policy.CreateNamespaces, c.Policy = true, &policy
		return plan{Content: c}
	}
	for _, policy := range []axlev1.ApplyPolicy{
		{Adoption: axlev1.AdoptionRefuse}, {Limits: axlev1.Limits{NamespacedOnly: true}}, {Limits: axlev1.Limits{Namespaces: []string{"shop"}}},
	} {
		f.give("app", under(policy, "ordinary"))
		f.await("app", "cannot keep this content within its author's rights", "(stock-001)")
		f.has("ordinary", f.Clusters[0])
	}

	f.give("app", under(axlev1.ApplyPolicy{}, "admin"))
	f.await("app", "Progressing")
	f.has("admin", f.Clusters...)
	f.has(`"kind":"Namespace"`, f.Clusters[1])
	want := []workv1.OrphaningRule{{Resource: "namespaces", Name: "shop"}}
	if diff := cmp.Diff(want, f.Works(t)[1].Spec.DeleteOption.SelectivelyOrphan.OrphaningRules); diff != "" {
		t.Errorf("what outlives the work:\n%s", diff)
	}
}

func TestDependenciesAreMetClusterByCluster(t *testing.T) {
	f := newFrontEnd(t, "depend", 2)
	on := func(name string) []delivery.Dependency {
		return []delivery.Dependency{{Kind: ownerKind, Namespace: f.Name, Names: []string{name}}}
	}
	f.give("web", plan{Content: content("web"), DependsOn: on("db")})
	f.await("web", "waiting for ConfigMap db")
	f.give("db", plan{Content: content("database"), DependsOn: on("web")})
	f.await("db", "cycle: configmap/db -> configmap/web -> configmap/db")
	f.await("web", "cycle: configmap/web -> configmap/db -> configmap/web")

	f.give("db", plan{Content: content("database")})
	f.await("web", "waiting for ConfigMap db")
	testbed.Eventually(t, f.Has(t, "database", f.Clusters...))
	testbed.Must(t, f.Report(t.Context(), &f.Works(t)[1], rollout.Ready))
	f.await("web", "Progressing")
	f.has("web", f.Clusters[1])
}

func TestTheRemovalCountSurvivesARestart(t *testing.T) {
	f := newFrontEnd(t, "trickle", 14)
	f.RunAgents(t, deliverytest.FailOn("broken"))
	for _, staying := range []int{14, 8} {
		f.give("app", plan{Content: content("one"), Selection: only(f.Clusters[:staying]...)})
		f.await("app", fmt.Sprintf("Complete: %d of %d", staying, staying))
	}
	f.restart()
	f.give("app", plan{Content: content("one"), Selection: only(f.Clusters[:2]...)})
	f.await("app", "remove it from 6 more of 14 clusters", "after 6")
	f.has("one", f.Clusters[:8]...)
}

func TestLargeContentIsStoredOnceAndCollected(t *testing.T) {
	f := newFrontEnd(t, "large", 2, delivery.Options{PayloadGrace: 400 * time.Millisecond})
	f.give("app", plan{Content: content(strings.Repeat("x", 2<<20))})
	f.await("app", "Progressing")
	first := f.record().Status.History[0]
	f.has(first.Payloads[0], f.Clusters...)
	stored := func(want bool, names ...string) func() error {
		return func() error {
			list := &metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: axlev1.GroupVersion.String(), Kind: "PayloadList"}}
			testbed.Must(t, f.Client.List(t.Context(), list))
			for _, name := range names {
				if slices.ContainsFunc(list.Items, func(p metav1.PartialObjectMetadata) bool { return p.Name == name }) != want {
					return fmt.Errorf("Payload %s: want stored to be %t", name, want)
				}
			}
			return nil
		}
	}
	all := []string{first.Snapshot, first.Payloads[0], first.Payloads[0] + "-2"}
	f.give("app", plan{Content: content("small")})
	f.await("app", "Progressing")
	testbed.Consistently(t, stored(true, all...))

	testbed.Must(t, f.Client.Delete(t.Context(), f.record()))
	testbed.Eventually(t, stored(false, all...))
	f.has("small", f.Clusters...)
}

func TestAFinishedWorkExpires(t *testing.T) {
	f := newFrontEnd(t, "expiry", 1)
	for name, ttl := range map[string]int{"later": 3600, "soon": 1} {
		f.Apply(t, `{apiVersion: work.open-cluster-management.io/v1, kind: ManifestWork, metadata: {name: %s, namespace: expiry-000},
 spec: {deleteOption: {ttlSecondsAfterFinished: %d}, workload: {manifests: [{apiVersion: v1, kind: Pod, metadata: {name: job}}]}}}`, name, ttl)
	}
	works := f.Works(t)
	for i := range works {
		meta.SetStatusCondition(&works[i].Status.Conditions, metav1.Condition{Type: workv1.WorkComplete, Status: metav1.ConditionTrue, Reason: "Done"})
		testbed.Must(t, f.Client.Status().Update(t.Context(), &works[i]))
	}
	f.AwaitGone(t, &works[1])
	f.has("job", f.Clusters...)
}
