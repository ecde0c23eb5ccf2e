package work_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/internal/testbed"
)

func TestVanishedWorkDeletesNothing(t *testing.T) {
	b := newBed(t, "vanish")
	w := b.work("app", "", configMap("a", "x"), configMap("b", "x"))
	b.healthy(w)
	b.stop()
	b.patch(w, `{"metadata":{"finalizers":null}}`)
	b.remove(w)
	b.start()
	testbed.Eventually(t, func() error {
		if b.applied().Status.EvictionStartTime == nil {
			return errors.New("the work is not marked as vanished")
		}
		return nil
	})
	testbed.Consistently(t, b.is("a", "x"))

	// Its claims are void, and deleting its record is a positive instruction.
	b.healthy(b.work("successor", "", configMap("b", "taken")))
	b.remove(b.applied())
	b.expect("a", "gone")
	b.expect("b", "taken")
}

func TestNothingIsPrunedWhileAManifestFails(t *testing.T) {
	b := newBed(t, "doubt")
	b.healthy(b.work("app", "", configMap("old", "x")))
	w := b.work("app", "", `{apiVersion: v1, kind: ConfgMap, metadata: {name: old, namespace: NS}}`, configMap("other", "x"))
	b.AwaitCondition(t, w, "Degraded", "True", "ApplyFailed", "ConfgMap doubt/old")
	b.expect("other", "x")
	b.expect("old", "x")
	b.healthy(b.work("app", "", configMap("other", "x")))
	b.expect("old", "gone")
}

func TestAdoptedObjectsAreReleasedUnlessTheWorkSaysOtherwise(t *testing.T) {
	b := newBed(t, "adopt")
	b.apply(configMap("a", "theirs") + "\n---\n" + configMap("b", "theirs") + "\n---\n" + configMap("c", "theirs"))
	silent := b.work("silent", "", configMap("a", "ours"))
	explicit := b.work("explicit", "deleteOption: {propagationPolicy: Foreground}", configMap("b", "ours"))
	refusing := b.workWithPolicy("refusing", `{"adoption":"Refuse"}`, "",
		`{apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: NS, annotations: {axlefleet.io/adoption: Own}}}`)
	b.healthy(silent, explicit)
	b.AwaitCondition(t, refusing, "Degraded", "True", "Conflict", "not made by Axle")
	b.restart()
	for _, w := range []client.Object{silent, explicit, refusing} {
		b.remove(w)
	}
	b.expect("a", "ours")
	b.expect("b", "gone")
	b.expect("c", "theirs")
}

func TestTwoOwnersConflictAndNeverFight(t *testing.T) {
	b := newBed(t, "conflict")
	first := b.work("first", "", configMap("a", "one"))
	b.healthy(first)
	second := b.work("second", "", configMap("a", "two"))
	b.AwaitCondition(t, second, "Degraded", "True", "Conflict", "ManifestWork first")
	cm := &corev1.ConfigMap{ObjectMeta: b.meta("a")}
	b.get(cm)
	uid := cm.UID
	b.Settle(t, b.restart)
	b.expect("a", "one")

	// Owners that agree share an object, and can move on together.
	b.healthy(b.work("second", "", configMap("a", "one")))
	b.AwaitCondition(t, b.work("first", "", configMap("a", "three")), "Degraded", "True", "Conflict")
	b.healthy(b.work("second", "", configMap("a", "three")), first)
	b.remove(first)
	b.expect("a", "three")

	// One that waits is handed the object.
	third := b.work("third", "", configMap("a", "four"))
	b.AwaitCondition(t, third, "Degraded", "True", "Conflict")
	b.remove(second)
	b.healthy(third)
	if b.get(cm); cm.UID != uid {
		t.Error("the object was recreated")
	}
	b.remove(third)
	b.expect("a", "gone")
}

func TestPruningSparesWhatHoldsForeignThings(t *testing.T) {
	b := newBed(t, "holders")
	namespace := `{apiVersion: v1, kind: Namespace, metadata: {name: NS-own}}`
	claim := `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, namespace: NS},
  spec: {volumeName: disk, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`
	kept := `{apiVersion: v1, kind: ConfigMap, metadata: {name: kept, namespace: NS, annotations: {axlefleet.io/keep: "true"}}}`
	w := b.work("app", "", namespace, widgetCRD, claim, kept, fmt.Sprintf(widget, "ours", "NS"))
	b.AwaitCondition(t, w, "Applied", "True")
	foreign := fmt.Sprintf(widget, "theirs", "NS") + "\n---\n{apiVersion: v1, kind: Secret, metadata: {name: theirs, namespace: NS-own}}"
	b.apply(foreign)

	b.healthy(b.work("app", "", configMap("a", "x")))
	b.remove(w)
	for _, obj := range testbed.Parse(t, strings.ReplaceAll(strings.Join([]string{namespace, widgetCRD, claim, kept, foreign}, "\n---\n"), "NS", b.name)) {
		if b.get(obj); obj.GetDeletionTimestamp() != nil || len(obj.GetOwnerReferences()) > 0 {
			t.Errorf("%s %s is being deleted, or is left to the garbage collector", obj.GetKind(), obj.GetName())
		}
	}
}

func TestLimitsHoldAWorkToItsOwnersReach(t *testing.T) {
	b := newBed(t, "limits")
	w := b.workWithPolicy("app",
		`{"namespace":"NS","limits":{"namespaces":["NS"],"namespacedOnly":true,"deny":[{"apiVersion":"v1","kinds":["Secret"]}]}}`, "",
		`{apiVersion: v1, kind: ConfigMap, metadata: {name: placed}, data: {value: x}}`,
		`{apiVersion: v1, kind: ConfigMap, metadata: {name: astray, namespace: default}}`,
		`{apiVersion: v1, kind: Secret, metadata: {name: denied}}`,
		`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: wide, namespace: NS}}`,
		`{apiVersion: axlefleet.io/v1alpha1, kind: Release, metadata: {name: nested}, spec: {payload: `+strings.Repeat("a", 64)+`}}`)
	b.AwaitCondition(t, w, "Degraded", "True", "Refused", "(and 3 more)")
	b.expect("placed", "x")
	for i, m := range w.Status.ResourceStatus.Manifests[1:] {
		if meta.IsStatusConditionTrue(m.Conditions, workv1.ManifestApplied) {
			t.Errorf("manifest %d was applied", i+1)
		}
	}

	w = b.workWithPolicy("unread", `{"limit":{}}`, "", configMap("unread", "x"))
	b.AwaitCondition(t, w, "Applied", "False", `unknown field "limit"`)
	b.expect("unread", "gone")
}

func TestExecutorBoundsAWork(t *testing.T) {
	b := newBed(t, "executor")
	const executor = "executor: {subject: {type: ServiceAccount, serviceAccount: {namespace: NS, name: deployer}}}"
	b.apply(`
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: deployer, namespace: NS}, rules: [
  {apiGroups: ["", rbac.authorization.k8s.io], resources: [configmaps, roles], verbs: [get, create, update, patch, delete]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: deployer, namespace: NS},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: deployer}, subjects: [{kind: ServiceAccount, name: deployer}]}`)
	b.healthy(b.work("allowed", executor, configMap("a", "x")))
	b.AwaitCondition(t, b.work("read", executor+", manifestConfigs: ["+configFor("serviceaccounts", "default", "updateStrategy: {type: ReadOnly}")+"]",
		`{apiVersion: v1, kind: ServiceAccount, metadata: {name: default, namespace: NS}}`), "Applied", "False", "may not get")
	b.AwaitCondition(t, b.work("more", executor,
		`{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: more, namespace: NS}, rules: [{apiGroups: [""], resources: [secrets], verbs: [get]}]}`),
		"Applied", "False", "not currently held")
}

func TestSecretsStayOutOfStatus(t *testing.T) {
	b := newBed(t, "secrets")
	const value, encoded = "hunter2hunter2", "aHVudGVyMmh1bnRlcjI"
	w := b.work("app", "manifestConfigs: ["+configFor("secrets", "s", `feedbackRules: [{type: JSONPaths, jsonPaths: [{name: value, path: .data.password}]}],
  conditionRules: [{condition: Seen, type: CEL, celExpressions: ["true"], messageExpression: object.data.password}]`)+"]",
		`{apiVersion: v1, kind: Secret, metadata: {name: s, namespace: NS}, stringData: {password: `+value+`}}`,
		`{apiVersion: v1, kind: Secret, metadata: {name: bad, namespace: NS}, stringData: {"no good": `+value+`}}`)
	b.AwaitCondition(t, w, "Applied", "False", "Secret secrets/bad")
	status, err := json.Marshal(w.Status)
	testbed.Must(t, err)
	if text := string(status); strings.Contains(text, value) || strings.Contains(text, encoded) || !strings.Contains(text, "values are not reported") {
		t.Errorf("status: %s", text)
	}
}

// A server-side apply would quote the value in its refusal.
func TestASecretValueOfTheWrongTypeStaysOutOfStatus(t *testing.T) {
	b := newBed(t, "pin")
	w := b.work("app", "manifestConfigs: ["+configFor("secrets", "s", "updateStrategy: {type: ServerSideApply}")+"]",
		`{apiVersion: v1, kind: Secret, metadata: {name: s, namespace: NS}, data: {pin: 271828}}`)
	b.AwaitCondition(t, w, "Applied", "False", "Secret pin/s")
	if status := fmt.Sprint(w.Status); strings.Contains(status, "271828") {
		t.Errorf("status: %s", status)
	}
}

func TestTakesOverFromAStockAgent(t *testing.T) {
	b := newBed(t, "stock")
	w := b.work("app", "", configMap("a", "x"))
	b.healthy(w)
	b.stop()
	// A stock agent leaves only the owner reference.
	b.patch(&corev1.ConfigMap{ObjectMeta: b.meta("a")}, `{"metadata":{"labels":null,"annotations":null}}`)
	b.start()
	b.healthy(b.work("app", "", configMap("a", "next")))
	b.remove(w)
	b.expect("a", "gone")
}

func TestAdmission(t *testing.T) {
	c := server(t)
	c.Namespace(t, "admission")
	c.Apply(t, `
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: author, namespace: admission}, rules: [
  {apiGroups: [work.open-cluster-management.io], resources: [manifestworks], verbs: [create]},
  {apiGroups: [work.open-cluster-management.io], resources: [manifestworks], verbs: [execute-as], resourceNames: ["system:serviceaccount:a:mine"]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: author, namespace: admission},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: author}, subjects: [{kind: User, name: author}]}`)
	author := c.As(t, "author")
	workload := func(manifests ...string) string {
		return "workload: {manifests: [" + strings.Join(manifests, ",") + "]}"
	}
	many := func(n int) (manifests []string) {
		for i := range n {
			manifests = append(manifests, configMap(fmt.Sprint(strings.Repeat("a", 60), i), "x"))
		}
		return manifests
	}
	as := func(account string) string {
		return workload(configMap("a", "x")) + ", executor: {subject: {type: ServiceAccount, serviceAccount: {namespace: a, name: " + account + "}}}"
	}
	for name, test := range map[string]struct{ spec, refusal string }{
		"empty":      {"", "at least one manifest"},
		"unnamed":    {workload("{apiVersion: v1, kind: Secret}"), "needs metadata.name"},
		"generated":  {workload("{apiVersion: v1, kind: Secret, metadata: {name: a, generateName: a}}"), "generateName"},
		"duplicate":  {workload(configMap("a", "x"), configMap("a", "z")), "twice: v1 ConfigMap ns/a"},
		"too-large":  {workload(configMap("a", strings.Repeat("x", 513_000))), "500 KiB"},
		"large":      {workload(configMap("a", strings.Repeat("x", 500_000))), ""},
		"many":       {workload(many(150)...), ""},
		"very-many":  {workload(many(2000)...), ""},
		"odd-values": {workload("{apiVersion: a/v1, kind: A, metadata: {name: a}, spec: {a: null, b: 1.5, c: [true, {}]}}"), ""},
		"my-account": {as("mine"), ""},
		"an-account": {as("theirs"), "execute-as"},
	} {
		obj := testbed.Parse(t, "{apiVersion: %s, kind: ManifestWork, metadata: {name: %s, namespace: admission}, spec: {%s}}",
			workv1.GroupVersion, name, strings.ReplaceAll(test.spec, "NS", "ns"))[0]
		testbed.Eventually(t, func() error {
			err := author.Create(t.Context(), obj.DeepCopy(), &client.CreateOptions{DryRun: []string{metav1.DryRunAll}})
			if (err == nil) != (test.refusal == "") || err != nil && !strings.Contains(err.Error(), test.refusal) {
				return fmt.Errorf("%s: got %w, want refusal %q", name, err, test.refusal)
			}
			return nil
		})
	}
}
