package replicaset_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"
	workv1alpha1 "open-cluster-management.io/api/work/v1alpha1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/hub/delivery"
	"github.com/axlefleet/axle/pkg/hub/delivery/deliverytest"
	"github.com/axlefleet/axle/pkg/hub/placement"
	"github.com/axlefleet/axle/pkg/hub/replicaset"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/rollout"
)

var hub = testbed.Once(testbed.Hub)

func TestMain(m *testing.M) { testbed.Main(m) }

func runHub(t *testing.T) (stop func()) {
	return hub(t).RunManager(t, func(ctx context.Context, mgr ctrl.Manager) error {
		engine, err := delivery.New(ctx, mgr, delivery.Options{})
		if err != nil {
			return err
		}
		return errors.Join(placement.Setup(ctx, mgr), replicaset.Setup(ctx, mgr, engine))
	}, delivery.Cache())
}

// app is a replica set and a Placement, both called app, in a fleet's namespace.
type app struct {
	*deliverytest.Fleet
	set    *workv1alpha1.ManifestWorkReplicaSet
	record *axlev1.Rollout
}

func newApp(t *testing.T, name string, size int) *app {
	return &app{
		Fleet:  deliverytest.NewFleet(t, hub(t), name, size),
		set:    &workv1alpha1.ManifestWorkReplicaSet{ObjectMeta: metav1.ObjectMeta{Namespace: name, Name: "app"}},
		record: &axlev1.Rollout{ObjectMeta: metav1.ObjectMeta{Namespace: name, Name: "manifestworkreplicaset-app"}},
	}
}

func (a *app) place(t *testing.T, fleet, more string) {
	t.Helper()
	a.Apply(t, `{apiVersion: cluster.open-cluster-management.io/v1beta1, kind: Placement, metadata: {name: app, namespace: %s},
 spec: {predicates: [{requiredClusterSelector: {labelSelector: {matchLabels: {fleet: %s}}}}], %s}}`, a.Name, fleet, more)
}

const setYAML = `{apiVersion: work.open-cluster-management.io/v1alpha1, kind: ManifestWorkReplicaSet,
 metadata: {name: app, namespace: %s, annotations: {axlefleet.io/rollout-policy: "%s"}},
 spec: {placementRefs: [{name: app, rolloutStrategy: {%s}}],
  manifestWorkTemplate: {workload: {manifests: [{apiVersion: v1, kind: ConfigMap, metadata: {name: app, namespace: default}, data: {v: %s}}]}}}}`

func (a *app) deliver(t *testing.T, value, strategy, policy string) {
	t.Helper()
	a.Apply(t, setYAML, a.Name, policy, strategy, value)
}

func (a *app) awaitComplete(t *testing.T) {
	t.Helper()
	a.AwaitCondition(t, a.set, "PlacementRolledOut", "True")
}

func (a *app) patch(t *testing.T, obj client.Object, patch string, args ...any) {
	t.Helper()
	testbed.Must(t, a.Client.Patch(t.Context(), obj, client.RawPatch(types.MergePatchType, fmt.Appendf(nil, patch, args...))))
}

func (a *app) approve(t *testing.T) {
	t.Helper()
	a.AwaitCondition(t, a.record, "Stalled", "True", "AwaitingApproval")
	a.patch(t, a.record, `{"spec":{"approved":[%q]}}`, a.record.Status.Approvals[0].ID)
}

func TestTwoHundredClusters(t *testing.T) {
	stop := runHub(t)
	a := newApp(t, "big", 200)
	var answered atomic.Int32
	restarted := make(chan struct{})
	agents := a.RunAgents(t, func(work *workv1.ManifestWork) rollout.State {
		if deliverytest.Holds(work, "paced") && answered.Add(1) > 50 {
			select {
			case <-restarted:
			case <-t.Context().Done():
			}
		}
		return deliverytest.FailOn("broken")(work)
	})
	const groups = `decisionStrategy: {groupStrategy: {clustersPerDecisionGroup: 20}}`
	a.Apply(t, `{apiVersion: axlefleet.io/v1alpha1, kind: RolloutPolicy, metadata: {name: careful, namespace: big}, spec: {autoRollback: true}}`)
	a.place(t, "big", groups)

	t.Log("the first revision costs one write a cluster")
	before := a.Writes(t)
	a.deliver(t, "good", "type: All", "careful")
	a.awaitComplete(t)
	after := a.Writes(t)
	for verb, want := range map[string]int{"POST": 200, "PUT": 0, "PATCH": 0} {
		if got := after[verb+" manifestworks"] - before[verb+" manifestworks"]; got != want {
			t.Errorf("%d %s requests for works, want %d", got, verb, want)
		}
	}
	want := workv1alpha1.ManifestWorkReplicaSetSummary{Total: 200, DesiredTotal: 200, Updated: 200, Applied: 200, Available: 200}
	if diff := cmp.Diff(want, a.set.Status.Summary); diff != "" {
		t.Errorf("summary:\n%s", diff)
	}

	t.Log("a bad revision stops at the first group, and is rolled back")
	a.deliver(t, "broken", "type: ProgressivePerGroup", "careful")
	a.AwaitCondition(t, a.set, "ManifestworkApplied", "False", "was rolled back", "ImagePullBackOff", "200 of 200 clusters are ready")
	testbed.Must(t, a.Has(t, "good", a.Clusters...)())
	if diff := cmp.Diff(a.Clusters[:20], agents.EverHad("broken")); diff != "" {
		t.Errorf("clusters that had the bad revision:\n%s", diff)
	}

	t.Log("a hub that is killed in mid-rollout resumes within its concurrency")
	a.deliver(t, "paced", "type: Progressive, progressive: {maxConcurrency: 25}", "careful")
	testbed.Eventually(t, a.Has(t, "paced", a.Clusters[:75]...))
	stop()
	stop = runHub(t)
	a.patch(t, a.record, `{"spec":{"approved":["any edit shows that the new hub has had a pass"]}}`)
	a.AwaitCondition(t, a.record, "Reconciling", "True", "50 of 200")
	testbed.Must(t, a.Has(t, "paced", a.Clusters[:75]...)())
	close(restarted)
	a.awaitComplete(t)
	if most := agents.MostAtOnce("paced"); most != 25 {
		t.Errorf("%d clusters changed at once, want 25", most)
	}

	t.Log("a selector typo waits for approval, across a restart that writes nothing")
	a.place(t, "bgi", groups)
	a.AwaitCondition(t, a.set, "ManifestworkApplied", "False", "remove it from 200 of 200 clusters", "axle rollout approve manifestworkreplicaset/app -n big")
	a.Settle(t, func() {
		stop()
		runHub(t)
	})
	testbed.Must(t, a.Has(t, "paced", a.Clusters...)())
	a.approve(t)
	testbed.Eventually(t, a.Has(t, "paced"))
	a.AwaitCondition(t, a.record, "Ready", "True", "no cluster is selected")
}

func TestOnlyAValidSelectionRemoves(t *testing.T) {
	runHub(t)
	a := newApp(t, "doubt", 3)
	a.RunAgents(t, deliverytest.FailOn("broken"))
	a.deliver(t, "one", "", "")
	a.AwaitCondition(t, a.set, "PlacementVerified", "False", "PlacementDecisionNotFound", "Placement doubt/app does not exist")
	a.place(t, "doubt", "")
	a.awaitComplete(t)
	kept := func(texts ...string) {
		t.Helper()
		a.AwaitCondition(t, a.set, "ManifestworkApplied", "False", texts...)
		testbed.Must(t, a.Has(t, "one", a.Clusters...)())
	}

	a.place(t, "doubt", `prioritizerPolicy: {configurations: [{scoreCoordinate: {builtIn: Nonsense}}]}`)
	kept("is misconfigured")
	testbed.Must(t, a.Client.Delete(t.Context(), &clusterv1beta1.Placement{ObjectMeta: metav1.ObjectMeta{Namespace: a.Name, Name: "app"}}))
	kept("does not exist")
	a.place(t, "duobt", "")
	kept("approval is needed to remove it from 3 of 3")
	a.place(t, "doubt", "")
	a.awaitComplete(t)

	t.Log("an unreachable cluster keeps its work, and catches up on its return")
	a.SetOnline(t, a.Clusters[0], false)
	testbed.Eventually(t, func() error {
		if a.AwaitCondition(t, a.set, "PlacementRolledOut", "True"); a.set.Status.Summary.DesiredTotal != 2 {
			return errors.New("the Placement still chooses the cluster")
		}
		return nil
	})
	a.deliver(t, "two", "", "")
	a.AwaitCondition(t, a.set, "PlacementRolledOut", "True", "2 of 3", "not reporting")
	testbed.Must(t, a.Has(t, "one", a.Clusters[0])())
	uid := a.Works(t)[0].UID
	a.SetOnline(t, a.Clusters[0], true)
	testbed.Eventually(t, a.Has(t, "two", a.Clusters...))
	if a.Works(t)[0].UID != uid {
		t.Error("the work was deleted and made again")
	}

	t.Log("relabelled clusters lose it, down to the last")
	for i, name := range a.Clusters {
		a.Edit(t, name, func(cluster *clusterv1.ManagedCluster) { cluster.Labels["fleet"] = "other" })
		testbed.Eventually(t, a.Has(t, "two", a.Clusters[i+1:]...))
	}
}

func TestTolerationSecondsLetsAnOfflineClusterLoseItsWork(t *testing.T) {
	runHub(t)
	a := newApp(t, "lapse", 2)
	a.place(t, "lapse", `tolerations: [{key: cluster.open-cluster-management.io/unavailable, operator: Exists, tolerationSeconds: 1}]`)
	a.deliver(t, "one", "", "")
	testbed.Eventually(t, a.Has(t, "one", a.Clusters...))
	a.SetOnline(t, a.Clusters[0], false)
	testbed.Eventually(t, a.Has(t, "one", a.Clusters[1]))
}

func TestMandatoryGroupGoesFirstAndADeadlineHalts(t *testing.T) {
	runHub(t)
	a := newApp(t, "canary", 4)
	a.RunAgents(t, func(*workv1.ManifestWork) rollout.State { return rollout.Progressing })
	a.place(t, "canary", `decisionStrategy: {groupStrategy: {decisionGroups: [
  {groupName: main, groupClusterSelector: {labelSelector: {matchLabels: {index: "0"}}}},
  {groupName: canary, groupClusterSelector: {labelSelector: {matchLabels: {index: "2"}}}}]}}`)
	a.deliver(t, "stuck", `type: Progressive, progressive: {mandatoryDecisionGroups: [{groupName: canary}], maxFailures: 3, progressDeadline: 1s}`, "")
	a.AwaitCondition(t, a.set, "ManifestworkApplied", "False", "NotAsExpected", "1 failed, 0 allowed", "not ready within 1s: Deployment shop/cart", "canary-002")
	testbed.Must(t, a.Has(t, "stuck", a.Clusters[2])())

	a.deliver(t, "stuck", `type: Progressive, progressive: {progressDeadline: 5mins}`, "")
	a.AwaitCondition(t, a.set, "ManifestworkApplied", "False", `spec.placementRefs[0].rolloutStrategy: progressDeadline "5mins"`)
}

func TestForegroundDeletionWaitsForOnlineClustersOnly(t *testing.T) {
	runHub(t)
	a := newApp(t, "gone", 2)
	a.place(t, "gone", "")
	a.deliver(t, "one", "", "")
	a.patch(t, a.set, `{"spec":{"cascadeDeletionPolicy":"Foreground"}}`)
	testbed.Eventually(t, a.Has(t, "one", a.Clusters...))
	works := a.Works(t)
	a.SetOnline(t, a.Clusters[0], false)
	testbed.Must(t, a.Client.Delete(t.Context(), a.set))
	a.AwaitCondition(t, a.set, "ManifestworkApplied", "False", "being removed from gone-001")
	testbed.Must(t, a.Has(t, "one")())
	a.patch(t, &works[1], `{"metadata":{"finalizers":null}}`)
	a.AwaitGone(t, a.set)
	a.AwaitGone(t, a.record)
}

func TestAFinishedWorkExpiresAndIsNotRunAgain(t *testing.T) {
	stop := runHub(t)
	a := newApp(t, "once", 3)
	a.RunAgents(t, func(work *workv1.ManifestWork) rollout.State {
		if work.Namespace == a.Clusters[1] {
			return rollout.Failed
		}
		return rollout.Ready
	})
	a.place(t, "once", "")
	expiring := strings.Replace(setYAML, "manifestWorkTemplate: {", "manifestWorkTemplate: {deleteOption: {ttlSecondsAfterFinished: 1}, ", 1)
	a.Apply(t, expiring, a.Name, "", "", "one")
	a.AwaitCondition(t, a.set, "ManifestworkApplied", "False", "NotAsExpected", "2 of 3")
	for _, work := range a.Works(t)[:2] {
		kube.SetCondition(&work.Status.Conditions, &work, workv1.WorkComplete, true, "Ended", "")
		testbed.Must(t, a.Client.Status().Update(t.Context(), &work))
	}
	testbed.Eventually(t, a.Has(t, "one", a.Clusters[1:]...))
	a.Settle(t, func() {
		stop()
		runHub(t)
	})
	testbed.Must(t, a.Has(t, "one", a.Clusters[1:]...)())
	a.AwaitCondition(t, a.set, "ManifestworkApplied", "False", "2 of 3")

	a.Apply(t, expiring, a.Name, "", "", "two")
	testbed.Eventually(t, a.Has(t, "two", a.Clusters...))
}

func TestLeavingAPolicyNeedsTheRightToApprove(t *testing.T) {
	a := newApp(t, "bound", 0)
	a.Apply(t, `
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: author, namespace: bound},
 rules: [{apiGroups: [work.open-cluster-management.io], resources: [manifestworkreplicasets], verbs: [patch]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: authors, namespace: bound},
 roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: author}, subjects: [{kind: Group, name: authors}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: approver, namespace: bound},
 roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: axle-rollout-admin}, subjects: [{kind: User, name: approver}]}`)
	for _, c := range []struct {
		user, before, annotations string
		refused                   bool
	}{
		{"editor", "careful", `null`, true},
		{"editor", "careful", `{"axlefleet.io/rollout-policy":"lax"}`, true},
		{"editor", "careful", `{"other":"x"}`, false},
		{"editor", "", `{"axlefleet.io/rollout-policy":"careful"}`, false},
		{"approver", "careful", `null`, false},
	} {
		a.deliver(t, "one", "", c.before)
		author, patch := a.As(t, c.user, "authors"), client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"annotations":`+c.annotations+`}}`))
		testbed.Eventually(t, func() error {
			err := author.Patch(t.Context(), a.set.DeepCopy(), patch, client.DryRunAll)
			if c.refused != (err != nil) || err != nil && !strings.Contains(err.Error(), "needs the verb approve") {
				return fmt.Errorf("%+v: got %w", c, err)
			}
			return nil
		})
	}
}

func TestTakesOverTheWorksOfOCMInPlace(t *testing.T) {
	a := newApp(t, "heir", 1)
	a.Apply(t, `{apiVersion: work.open-cluster-management.io/v1, kind: ManifestWork,
 metadata: {name: app-x7k2p, namespace: heir-000, labels: {work.open-cluster-management.io/manifestworkreplicaset: heir.app}},
 spec: {workload: {manifests: [{apiVersion: v1, kind: ConfigMap, metadata: {name: app, namespace: default}}]}}}`)
	runHub(t)
	a.place(t, "heir", "")
	a.deliver(t, "one", "", "")
	testbed.Eventually(t, a.Has(t, "one", a.Clusters...))
	if works := a.Works(t); len(works) != 1 || works[0].Name != "app-x7k2p" || works[0].Labels[workv1alpha1.ManifestWorkReplicaSetPlacementNameLabelKey] != "app" {
		t.Errorf("want the one existing work, labelled with its placement, got %+v", works)
	}
}

func TestAnExecutorNeedsTheAuthorsOwnRight(t *testing.T) {
	a := newApp(t, "exec", 0)
	a.Apply(t, `
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: authors, namespace: exec},
 roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}, subjects: [{kind: Group, name: authors}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: exec},
 rules: [{apiGroups: [work.open-cluster-management.io], resources: [manifestworks], verbs: [execute-as], resourceNames: ["system:serviceaccount:ops:deployer"]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: exec},
 roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: exec}, subjects: [{kind: User, name: trusted}]}`)
	write := func(user, value string, options ...client.PatchOption) error {
		text := strings.Replace(setYAML, "manifestWorkTemplate: {", "manifestWorkTemplate: {executor: {subject: {type: ServiceAccount, serviceAccount: {namespace: ops, name: deployer}}}, ", 1)
		return kube.Apply(t.Context(), a.As(t, user, "authors"), "test", testbed.Parse(t, text, a.Name, "", "", value)[0], options...)
	}
	refused := func() error {
		if err := write("ordinary", "two", client.DryRunAll); !apierrors.IsForbidden(err) || !strings.Contains(err.Error(), "execute-as") {
			return fmt.Errorf("want a refusal that names execute-as, got: %w", err)
		}
		return nil
	}
	testbed.Eventually(t, refused)
	testbed.Eventually(t, func() error { return write("trusted", "one") })
	testbed.Must(t, refused())

	runHub(t)
	a.Fleet = deliverytest.NewFleet(t, a.Cluster, a.Name, 1)
	a.place(t, "exec", "")
	testbed.Eventually(t, a.Has(t, "one", a.Clusters...))
	if a.Works(t)[0].Spec.Executor == nil {
		t.Error("the work has no executor")
	}
}

func TestFaultyPoliciesAreRefused(t *testing.T) {
	hub(t).Namespace(t, "shop")
	create := func(text string) error {
		return hub(t).Client.Create(t.Context(), testbed.Parse(t, text)[0], client.DryRunAll, client.FieldValidation("Strict"))
	}
	for _, spec := range []string{
		"maxConcurrency: 0", "maxConcurrency: 0%", "maxFailures: many", "maxFailures: -1", "minSuccessTime: 1d",
		"type: All, maxConcurrency: 2", "type: Progressive, stages: [{name: a}]", "windows: [{days: [Mon]}]",
	} {
		policy := "{apiVersion: axlefleet.io/v1alpha1, kind: RolloutPolicy, metadata: {name: faulty, namespace: shop}, spec: {" + spec + "}}"
		if err := create(policy); !apierrors.IsInvalid(err) {
			t.Errorf("%s: want it refused as invalid, got: %v", spec, err)
		}
	}
}

func TestPublishedSamples(t *testing.T) {
	sample := func(name string) string {
		text, err := os.ReadFile(testbed.Shared(t, "samples", "apps", name))
		testbed.Must(t, err)
		return string(text)
	}
	flower, unknownField := sample("replicaset-placement.yaml"), sample("replicaset-unknown-field.yaml")
	runHub(t)
	f := deliverytest.NewFleet(t, hub(t), "flower-system", 2)
	f.Edit(t, f.Clusters[1], func(cluster *clusterv1.ManagedCluster) {
		cluster.Labels["feature.open-cluster-management.io/addon-flower-addon"] = "available"
	})
	f.Apply(t, flower)
	testbed.Eventually(t, f.Has(t, "superexec-clientapp", f.Clusters[1]))

	f.Apply(t, `
{apiVersion: cluster.open-cluster-management.io/v1beta2, kind: ManagedClusterSetBinding, metadata: {name: global, namespace: default}, spec: {clusterSet: global}}
---
{apiVersion: cluster.open-cluster-management.io/v1beta1, kind: Placement, metadata: {name: app01-placement, namespace: default},
 spec: {predicates: [{requiredClusterSelector: {labelSelector: {matchLabels: {fleet: flower-system}}}}]}}`)
	testbed.Must(t, f.Client.Create(t.Context(), testbed.Parse(t, unknownField)[0], client.FieldValidation("Ignore")))
	testbed.Eventually(t, f.Has(t, "app01-pod", f.Clusters...))
	if !slices.ContainsFunc(f.Works(t), func(work workv1.ManifestWork) bool {
		return work.Labels[workv1alpha1.ManifestWorkReplicaSetControllerNameLabelKey] == "default.mwrs-app01"
	}) {
		t.Error("no work has the label that OCM's users find them by")
	}
}
