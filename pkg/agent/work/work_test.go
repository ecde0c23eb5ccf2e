package work_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/internal/testbed"
)

func deployment(replicas int, image string) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: cart, namespace: NS}, spec: {replicas: %d,
  selector: {matchLabels: {app: cart}}, template: {metadata: {labels: {app: cart}, creationTimestamp: null}, spec: {hostNetwork: false,
  containers: [{name: app, image: "%s", env: [], resources: {limits: {cpu: 1000m, memory: 1024Mi}, requests: {cpu: 0.5}}}]}}}}`, replicas, image)
}

const (
	widgetCRD = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.NS.example.com}, spec: {
  group: NS.example.com, scope: Namespaced, names: {kind: Widget, plural: widgets},
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`
	widget = `{apiVersion: NS.example.com/v1, kind: Widget, metadata: {name: %s, namespace: %s}, spec: {size: 1}}`
)

func TestAppliesUpdatesPrunesAndRemoves(t *testing.T) {
	b := newBed(t, "life")
	w := b.work("app", "", configMap("a", "one"), configMap("b", "one"))
	b.AwaitCondition(t, w, "Available", "True", "ResourcesAvailable")
	b.AwaitCondition(t, w, "Applied", "True", "AppliedManifestWorkComplete")
	cm := &corev1.ConfigMap{ObjectMeta: b.meta("a")}
	b.get(cm)

	// What it applied is known to the next agent, however soon the first is killed.
	b.stop()
	b.work("app", "", configMap("a", "two"))
	b.start()
	b.healthy(w)
	b.expect("a", "two")
	b.expect("b", "gone")
	applied := b.applied()
	if got := applied.Status.AppliedResources; len(got) != 1 || got[0].UID != string(cm.UID) || cm.OwnerReferences[0].UID != applied.UID {
		t.Errorf("inventory %v and owners %v do not agree", got, cm.OwnerReferences)
	}

	b.remove(w)
	b.expect("a", "gone")
	if b.applied() != nil {
		t.Error("the AppliedManifestWork outlived its work")
	}
}

func TestAppliesInOrderOfNeedAndReportsInOrderOfSpec(t *testing.T) {
	b := newBed(t, "order")
	w := b.work("app", "", fmt.Sprintf(widget, "w", "NS-new"), widgetCRD, `{apiVersion: v1, kind: Namespace, metadata: {name: NS-new}}`)
	b.healthy(w)
	var kinds []string
	for i, m := range w.Status.ResourceStatus.Manifests {
		kinds = append(kinds, fmt.Sprint(m.ResourceMeta.Kind, int(m.ResourceMeta.Ordinal)-i))
	}
	if diff := cmp.Diff([]string{"Widget0", "CustomResourceDefinition0", "Namespace0"}, kinds); diff != "" {
		t.Error(diff)
	}
	b.remove(w)
	b.AwaitGone(t, testbed.Parse(t, strings.ReplaceAll(widgetCRD, "NS", b.name))[0])
	b.AwaitGone(t, testbed.Parse(t, `{apiVersion: v1, kind: Namespace, metadata: {name: order-new}}`)[0])
}

func TestRepairsDriftEvenWhileTheHubIsAway(t *testing.T) {
	b := newBed(t, "drift")
	b.healthy(b.work("app", "", configMap("a", "wanted")))
	b.cut()
	cm := &corev1.ConfigMap{ObjectMeta: b.meta("a")}
	for _, patch := range []string{`{"data":{"value":"edited"}}`, `{"data":{"extra":"x"}}`, `{"metadata":{"labels":null,"annotations":null},"data":{"value":"x"}}`} {
		b.patch(cm, patch)
		b.await("a", "wanted")
	}
	testbed.Must(t, b.Client.Delete(t.Context(), cm))
	b.await("a", "wanted")

	w := b.work("app", "", configMap("a", "newer"))
	b.reconnect()
	b.healthy(w)
	b.expect("a", "newer")
}

func TestWritesLittleAndNothingAfterARestart(t *testing.T) {
	b := newBed(t, "quiet")
	before := b.Writes(t)
	b.healthy(b.work("maps", "", configMap("a", "x"), configMap("b", "x")))
	after := b.Writes(t)
	for request, want := range map[string]int{"PUT manifestworks/status": 1, "PATCH manifestworks": 1, "POST appliedmanifestworks": 1, "PUT configmaps": 0} {
		if got := after[request] - before[request]; got != want {
			t.Errorf("%d × %s, want %d", got, request, want)
		}
	}
	b.healthy(b.work("mixed", "manifestConfigs: ["+configFor("configmaps", "c", "updateStrategy: {type: ServerSideApply}")+"]",
		deployment(0, "shop:1"), configMap("c", "x"),
		`{apiVersion: v1, kind: Secret, metadata: {name: s, namespace: NS}, stringData: {a: b}}`,
		`{apiVersion: v1, kind: ServiceAccount, metadata: {name: s, namespace: NS}}`,
		`{apiVersion: v1, kind: Service, metadata: {name: s, namespace: NS}, spec: {ports: [{port: 80}]}}`))
	b.Settle(t, b.restart)
}

func TestUpdateOverwritesFieldsThatTheManifestLacks(t *testing.T) {
	b := newBed(t, "exact")
	b.healthy(b.work("app", "", deployment(0, "shop:1")))
	d := &appsv1.Deployment{ObjectMeta: b.meta("cart")}
	b.patch(d, `{"metadata":{"labels":{"theirs":"x"}},"spec":{"minReadySeconds":9}}`)
	testbed.Eventually(t, func() error {
		d = &appsv1.Deployment{ObjectMeta: b.meta("cart")}
		if b.get(d); d.Spec.MinReadySeconds != 0 || d.Labels["theirs"] != "x" {
			return fmt.Errorf("minReadySeconds %d, labels %v", d.Spec.MinReadySeconds, d.Labels)
		}
		return nil
	})
}

func TestUpdateStrategies(t *testing.T) {
	b := newBed(t, "strategies")
	b.apply(configMap("read", "theirs") + "\n---\n" + configMap("contested", "theirs"))
	configs := func(force bool) string {
		return "manifestConfigs: [" + configFor("configmaps", "once", "updateStrategy: {type: CreateOnly}") + "," +
			configFor("configmaps", "rea*", "updateStrategy: {type: ReadOnly}") + "," +
			configFor("configmaps", "*", fmt.Sprintf("updateStrategy: {type: ServerSideApply, serverSideApply: {force: %t}}", force)) + "]"
	}
	w := b.work("app", configs(false), configMap("once", "one"), configMap("read", "ours"), configMap("contested", "ours"))
	b.AwaitCondition(t, w, "Applied", "False", "contested", "conflict")
	b.expect("contested", "theirs")

	b.healthy(b.work("app", configs(true), configMap("once", "two"), configMap("read", "ours"), configMap("contested", "ours")))
	b.expect("once", "one")
	b.expect("read", "theirs")
	b.expect("contested", "ours")

	b.remove(&corev1.ConfigMap{ObjectMeta: b.meta("read")})
	b.AwaitCondition(t, w, "Available", "False", "read")
}

func TestIgnoredFields(t *testing.T) {
	b := newBed(t, "ignore")
	send := func(value string) {
		b.healthy(b.work("app", "manifestConfigs: ["+configFor("configmaps", "a", `updateStrategy: {type: ServerSideApply, serverSideApply: {force: true, ignoreFields: [
  {condition: OnSpokePresent, jsonPaths: [.data.path], jqPathExpressions: ['.data | select(.jq) | .jq']}, {condition: OnSpokeChange, jsonPointers: [/data/pointer]}]}}`)+"]",
			fmt.Sprintf(`{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: NS}, data: {path: %[1]s, jq: %[1]s, pointer: %[1]s, value: %[1]s}}`, value)))
	}
	send("one")
	b.edit("a", `{"path":"x","jq":"x","pointer":"x","value":"x"}`)
	b.await("a", "map[jq:x path:x pointer:x value:one]")
	send("two")
	b.expect("a", "map[jq:x path:x pointer:two value:two]")
}

func TestHealthNamesTheDeepestCauseAndFeedbackFollows(t *testing.T) {
	b := newBed(t, "health")
	rules := "manifestConfigs: [" + configFor("deployments.apps", "cart", `feedbackRules: [{type: WellKnownStatus},
  {type: JSONPaths, jsonPaths: [{name: selector, path: .spec.selector}, {name: absent, path: .status.nothing}]}]`) + "]"
	w := b.work("app", rules, deployment(1, "shop:typo"))
	b.AwaitCondition(t, w, "Progressing", "True", "Waiting", "Deployment health/cart")
	b.AwaitCondition(t, w, "Degraded", "False")

	var pods corev1.PodList
	testbed.Eventually(t, func() error {
		if err := b.Client.List(t.Context(), &pods, client.InNamespace(b.name)); err != nil || len(pods.Items) == 0 {
			return fmt.Errorf("no pod: %w", err)
		}
		return nil
	})
	b.patchStatus(&pods.Items[0], `{"containerStatuses":[{"name":"app","image":"shop:typo","state":{"waiting":{"reason":"ImagePullBackOff"}}}]}`)
	b.AwaitCondition(t, w, "Degraded", "True", "Deployment health/cart: ImagePullBackOff for image shop:typo")

	// The old pod still fails, which is not the new revision's fault.
	w = b.work("app", rules, deployment(1, "shop:1"))
	b.AwaitCondition(t, w, "Degraded", "False")
	testbed.Eventually(t, func() error {
		b.get(w)
		got := map[string]workv1.ValueType{}
		for _, v := range w.Status.ResourceStatus.Manifests[0].StatusFeedbacks.Values {
			got[v.Name] = v.Value.Type
		}
		if diff := cmp.Diff(map[string]workv1.ValueType{"Replicas": workv1.Integer, "selector": workv1.JsonRaw}, got); diff != "" {
			return fmt.Errorf("feedback: %s", diff)
		}
		return nil
	})
}

func TestConditionRulesAndCompletion(t *testing.T) {
	b := newBed(t, "rules")
	w := b.work("app", "manifestConfigs: ["+
		configFor("jobs.batch", "once", "conditionRules: [{condition: Complete, type: WellKnownConditions}]")+","+
		configFor("configmaps", "a", `conditionRules: [
  {condition: Set, type: CEL, celExpressions: ['object.data.value == "x"', '!hasConditions(object.data)'], messageExpression: '"is " + string(result)'},
  {condition: Broken, type: CEL, celExpressions: ['object.nothing ==']}]`)+"]",
		configMap("a", "x"),
		`{apiVersion: batch/v1, kind: Job, metadata: {name: once, namespace: NS}, spec: {completions: 0, template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}}`)
	b.AwaitCondition(t, w, "Complete", "True", "ConditionRulesAggregated")
	b.AwaitCondition(t, w, "Set", "True")
	conditions := w.Status.ResourceStatus.Manifests[0].Conditions
	if set, broken := meta.FindStatusCondition(conditions, "Set"), meta.FindStatusCondition(conditions, "Broken"); set.Message != "is true" || broken.Reason != workv1.ConditionRuleExpressionError {
		t.Errorf("conditions: %v", conditions)
	}

	job := &batchv1.Job{ObjectMeta: b.meta("once")}
	testbed.Must(t, b.Client.Delete(t.Context(), job, client.PropagationPolicy("Background")))
	b.AwaitCondition(t, w, "Available", "False", "Job rules/once")
	b.AwaitCondition(t, w, "Complete", "True")
}

func TestDeleteOptions(t *testing.T) {
	b := newBed(t, "orphan")
	all := b.work("all", "deleteOption: {propagationPolicy: Orphan}", configMap("a", "x"))
	some := b.work("some", `deleteOption: {propagationPolicy: SelectivelyOrphan, selectivelyOrphans: {orphaningRules: [{resource: configmaps, namespace: NS, name: b}]}}`,
		configMap("b", "x"), configMap("c", "x"))
	held := b.work("held", "", `{apiVersion: v1, kind: ConfigMap, metadata: {name: d, namespace: NS, finalizers: [example.com/hold]}}`)
	b.healthy(all, some, held)

	testbed.Must(t, b.Client.Delete(t.Context(), held))
	b.remove(all)
	b.remove(some)
	b.expect("c", "gone")
	for _, name := range []string{"a", "b"} {
		cm := &corev1.ConfigMap{ObjectMeta: b.meta(name)}
		if b.get(cm); len(cm.OwnerReferences)+len(cm.Labels)+len(cm.Annotations) > 0 {
			t.Errorf("an orphan keeps marks: %v", cm.ObjectMeta)
		}
	}
	b.AwaitCondition(t, held, "Deleting", "True", "configmaps orphan/d")
	b.patch(&corev1.ConfigMap{ObjectMeta: b.meta("d")}, `{"metadata":{"finalizers":null}}`)
	b.AwaitGone(t, held)
}

func TestReportsDriftWithoutRepairIfAsked(t *testing.T) {
	b := newBed(t, "report")
	w := b.workWithPolicy("app", `{"drift":"Report","ignoreDrift":[{"name":"ex.*","jsonPointers":["/data/value"]}]}`, "", configMap("a", "x"), configMap("excused", "x"))
	b.healthy(w)
	b.edit("excused", `{"value":"edited"}`)
	b.edit("a", `{"value":"edited"}`)
	b.AwaitCondition(t, w, "Drifted", "True", "ConfigMap report/a: changed in data.value")
	b.expect("a", "edited")
	b.edit("a", `{"value":"x"}`)
	testbed.Eventually(t, func() error {
		if b.get(w); meta.FindStatusCondition(w.Status.Conditions, "Drifted") != nil {
			return fmt.Errorf("still drifted: %v", w.Status.Conditions)
		}
		return nil
	})
}

func TestLeavesReplicasToAnAutoscalerOrHibernation(t *testing.T) {
	b := newBed(t, "replicas")
	d := &appsv1.Deployment{ObjectMeta: b.meta("cart")}
	holds := func(replicas int32, image string, more ...string) {
		t.Helper()
		b.AwaitCondition(t, b.work("app", "", append(more, deployment(1, image))...), "Applied", "True")
		if b.get(d); *d.Spec.Replicas != replicas || d.Spec.Template.Spec.Containers[0].Image != image {
			t.Errorf("%d replicas of %s, want %d of %s", *d.Spec.Replicas, d.Spec.Template.Spec.Containers[0].Image, replicas, image)
		}
	}
	holds(1, "shop:1")
	b.patch(d, `{"metadata":{"annotations":{"axlefleet.io/hibernated-replicas":"1"}},"spec":{"replicas":0}}`)
	holds(0, "shop:2")
	const autoscaler = `{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: cart, namespace: NS},
  spec: {maxReplicas: 3, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: cart}}}`
	holds(0, "shop:3", autoscaler)
	b.patch(d, `{"metadata":{"annotations":{"axlefleet.io/hibernated-replicas":null}},"spec":{"replicas":2}}`)
	holds(2, "shop:4", autoscaler)
	holds(1, "shop:5")
}

func TestSlowsDownAgainstAControllerThatUndoesEachRepair(t *testing.T) {
	b := newBed(t, "fight")
	w := b.work("app", "", configMap("a", "wanted"))
	b.healthy(w)
	testbed.Eventually(t, func() error {
		b.edit("a", `{"value":"edited"}`)
		if b.get(w); !meta.IsStatusConditionTrue(w.Status.Conditions, "Drifted") {
			return errors.New("the agent still repairs every edit")
		}
		return nil
	})
	b.AwaitCondition(t, w, "Drifted", "True", "undoes each repair")
}

func TestThePublishedSampleWaitsForItsNamespace(t *testing.T) {
	sample, err := os.ReadFile(testbed.Shared(t, "samples", "apps", "manifestwork.yaml"))
	testbed.Must(t, err)
	b := newBed(t, "cluster1")
	w := b.Apply(t, string(sample))[0]
	b.AwaitCondition(t, w, "Applied", "False", "Deployment dynamic-scoring/static-scorer", `namespaces "dynamic-scoring" not found`)
	b.Namespace(t, "dynamic-scoring")
	b.AwaitCondition(t, w, "Applied", "True")
	b.AwaitCondition(t, w, "Available", "True")
}
