package release_test

import (
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/internal/testbed"
)

func TestInstallsUpgradesAndUninstalls(t *testing.T) {
	b := newBed(t, "life")
	r := b.ready(b.helm(chart(`{apiVersion: v1, kind: ConfigMap, metadata: {name: a, labels: {dropped: x}}, data: {value: '{{ .Values.value }}', dropped: x}}`, configMap("b", "x")), ""))
	b.expect("a=default", "b=x")
	b.expectHistory("shop.1 deployed")
	b.editA(map[string]string{"theirs": "x"})

	second := chart(configMap("a", "{{ .Values.value }}-{{ .Release.Revision }}"))
	b.ready(b.helm(second, "values: {value: two}"))
	b.expect("b=gone")
	if cm := b.configMap("a"); !cmp.Equal(cm.Data, map[string]string{"value": "two-2", "theirs": "x"}) || cm.Labels["dropped"] != "" {
		t.Errorf("after the upgrade: %v, labels %v", cm.Data, cm.Labels)
	}
	b.ready(b.helm(second, "values: {value: three}"))
	b.expectHistory("shop.2 superseded", "shop.3 deployed")

	b.editA(map[string]string{"value": "edited"})
	b.await("a=three-3")
	b.expectHistory("shop.2 superseded", "shop.3 deployed")

	b.remove(r)
	b.expect("a=gone")
	b.expectHistory()
}

func TestTravelsInAWorkThatReportsForIt(t *testing.T) {
	b := newBed(t, "wire")
	send := func(content files) *workv1.ManifestWork {
		b.apply(`{apiVersion: work.open-cluster-management.io/v1, kind: ManifestWork, metadata: {name: app, namespace: NS}, spec: {workload: {manifests: [` +
			b.releaseText("shop", content, "helm: {name: shop}", "drift: Report") + `]}}}`)
		return &workv1.ManifestWork{ObjectMeta: b.meta("app")}
	}
	w := send(files{"a.yaml": configMap("a", "{{ literal }}"), "README.md": "- not YAML: ["})
	b.AwaitCondition(t, w, "Progressing", "False", "Healthy")
	b.editA(map[string]string{"value": "edited"})
	b.AwaitCondition(t, w, "Drifted", "True", "ConfigMap wire/a: changed in data.value")
	report, err := axlev1.ReleaseReportOf(w.Status.ResourceStatus.Manifests[0])
	testbed.Must(t, err)
	want := &axlev1.ReleaseReport{Applied: true, Revision: 1, Counts: map[axlev1.ObjectState]int32{"Drifted": 1}, Objects: []axlev1.ObjectReport{{
		APIVersion: "v1", Kind: "ConfigMap", Namespace: "wire", Name: "a", State: "Drifted",
		Message: "changed in data.value", Patch: `{"data":{"value":"{{ literal }}"}}`,
	}}}
	if diff := cmp.Diff(want, report); diff != "" {
		t.Error(diff)
	}
	b.Settle(t, b.restart)
	b.expect("a=edited")

	b.AwaitCondition(t, send(files{"a.yaml": "a: [\n"}), "Degraded", "True", "RenderFailed", "a.yaml:")
	b.remove(w)
	b.expect("a=gone")
}

func TestRunsHooksInOrderAroundCRDsAndObjects(t *testing.T) {
	b := newBed(t, "hooks")
	content := chart(
		configMap("a", `{{ .Capabilities.APIVersions.Has "NS.example.com/v1/Widget" }}-{{ (lookup "v1" "Namespace" "" "NS").metadata.name }}`),
		`{apiVersion: NS.example.com/v1, kind: Widget, metadata: {name: w}}`,
		hookPod("a-second", "pre-install", "helm.sh/hook-weight: '2'"),
		hookPod("z-first", "pre-install", "helm.sh/hook-weight: '1', helm.sh/hook-delete-policy: hook-succeeded"),
		hookPod("after", "post-install,pre-delete", ""), hookPod("test", "test", ""))
	content["crds/widget.yaml"] = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.NS.example.com}, spec: {
  group: NS.example.com, scope: Namespaced, names: {kind: Widget, plural: widgets},
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}`
	r := b.helm(content, "")
	b.AwaitCondition(t, r, "Reconciling", "True", "pre-install hook Pod hooks/z-first")
	b.expectHistory("shop.1 pending-install")
	b.endPod("z-first", corev1.PodSucceeded)
	b.AwaitCondition(t, r, "Reconciling", "True", "a-second")
	b.expect("a=gone")
	b.endPod("a-second", corev1.PodSucceeded)
	b.AwaitCondition(t, r, "Reconciling", "True", "post-install hook")
	b.expect("a=true-hooks")
	b.AwaitGone(t, &corev1.Pod{ObjectMeta: b.meta("z-first")})
	b.endPod("after", corev1.PodSucceeded)
	b.ready(r)

	testbed.Must(t, b.Client.Delete(t.Context(), r))
	b.AwaitCondition(t, r, "Reconciling", "True", "pre-delete hook")
	b.expect("a=true-hooks")
	b.endPod("after", corev1.PodSucceeded)
	b.AwaitGone(t, r)
	b.expect("a=gone")
	testbed.Must(t, b.Client.Get(t.Context(), client.ObjectKey{Name: "widgets.hooks.example.com"}, testbed.Parse(t, b.expand(content["crds/widget.yaml"]))[0]))
}

func TestResumesAnUpgradeAfterAKill(t *testing.T) {
	b := newBed(t, "kill")
	b.ready(b.helm(chart(configMap("a", "one"), configMap("old", "x")), ""))
	r := b.helm(chart(configMap("a", "two"), configMap("random", "{{ randAlphaNum 20 }}"),
		hookPod("before", "pre-upgrade", ""), hookPod("after", "post-upgrade", "")), "")
	b.AwaitCondition(t, r, "Reconciling", "True", "before")
	b.expectHistory("shop.1 deployed", "shop.2 pending-upgrade")

	// From here on, all that it needs is on the cluster.
	b.hubAway.Store(true)
	b.stop()
	b.endPod("before", corev1.PodSucceeded)
	b.start()
	b.AwaitCondition(t, r, "Reconciling", "True", "after")
	random := b.configMap("random").Data["value"]
	b.restart()
	b.endPod("after", corev1.PodSucceeded)
	b.ready(r)
	b.expectHistory("shop.1 superseded", "shop.2 deployed")

	b.Settle(t, b.restart)
	b.editA(map[string]string{"value": "edited"})
	b.await("a=two", "old=gone", "random="+random)
}

func TestFailedHookHoldsAndAtomicRollsBack(t *testing.T) {
	b := newBed(t, "atomic")
	r := b.helm(chart(configMap("a", "x"), hookPod("first", "post-install", "")), "atomic: true")
	b.endPod("first", corev1.PodFailed)
	b.fails(r, "RevisionFailed", "undone")
	b.await("a=gone")

	b.ready(b.helm(chart(configMap("a", "good")), ""))
	r = b.helm(chart(configMap("a", "held"), hookPod("check", "pre-upgrade", "")), "")
	b.endPod("check", corev1.PodFailed)
	b.fails(r, "pre-upgrade hook Pod atomic/check")
	b.editA(map[string]string{"value": "edited"})
	b.await("a=good")

	r = b.helm(chart(configMap("a", "bad"), configMap("new", "x"),
		`{apiVersion: v1, kind: Pod, metadata: {name: never}, spec: {containers: [{name: a, image: a}]}}`), "atomic: true, timeoutSeconds: 1")
	b.fails(r, "Revision 4 failed and was rolled back", "not ready after 1s")
	b.await("a=good", "new=gone")
	b.Settle(t, b.restart)
	b.expectHistory("shop.4 failed", "shop.5 deployed")
}

func TestValuesFromRedeployAndStaySecret(t *testing.T) {
	b := newBed(t, "values")
	r := b.helm(chart(configMap("a", `{{ .Values.value }}{{ if .Values.reject }}{{ fail .Values.reject }}{{ end }}`)),
		"values: {value: inline}, valuesFrom: [{kind: Secret, name: values}]")
	b.fails(r, "valuesFrom Secret values/values")
	secret := `{apiVersion: v1, kind: Secret, metadata: {name: values, namespace: NS}, stringData: {values.yaml: '%s'}}`
	for _, value := range []string{"one", "two"} {
		b.apply(fmt.Sprintf(secret, "value: "+value))
		b.await("a=" + value)
	}
	b.apply(fmt.Sprintf(secret, "reject: hunter2"))
	b.fails(r, "RenderFailed", "[hidden]")
	if status := fmt.Sprint(r.Status); strings.Contains(status, "hunter2") {
		t.Errorf("status shows the secret: %s", status)
	}
}

func TestKeepsItsNamespace(t *testing.T) {
	b := newBed(t, "spaces")
	b.name = "spaces-new"
	send := func(namespace string) *axlev1.Release {
		return b.release("shop", files{"a.yaml": configMap("a", "x")}, "helm: {name: shop}, namespace: {delete: true, "+namespace+"}", "createNamespaces: true")
	}
	b.fails(send("selector: {matchLabels: {team: a}}"), "Refused", "team=a")
	b.ready(send("labels: {one: x, two: x}"))
	b.apply(`{apiVersion: v1, kind: Namespace, metadata: {name: NS, labels: {theirs: x}}}`)
	r := b.ready(send("labels: {two: z}"))
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: b.name}}
	testbed.Must(t, b.Client.Get(t.Context(), client.ObjectKeyFromObject(namespace), namespace))
	if diff := cmp.Diff(map[string]string{"two": "z", "theirs": "x", corev1.LabelMetadataName: b.name}, namespace.Labels); diff != "" {
		t.Error(diff)
	}
	b.remove(r)
	if err := b.Client.Get(t.Context(), client.ObjectKeyFromObject(namespace), namespace); err == nil && namespace.DeletionTimestamp == nil {
		t.Error("the namespace is not being deleted")
	}
}

func TestLargePayloads(t *testing.T) {
	b := newBed(t, "large")
	noise := rand.NewChaCha8([32]byte{})
	large := func(n int) (manifests []string) {
		for i := range n {
			raw := make([]byte, 250_000)
			_, _ = noise.Read(raw)
			manifests = append(manifests, configMap(fmt.Sprint("part-", n, "-", i), hex.EncodeToString(raw)))
		}
		return manifests
	}
	plain := b.ready(b.release("plain", files{"all.yaml": strings.Join(large(21), "\n---\n")}, "", ""))
	if got := plain.Status.Report.Counts[axlev1.ObjectReady]; got != 21 {
		t.Errorf("%d objects of a 10 MB payload are ready, want 21", got)
	}
	b.remove(plain)
	b.expect("part-21-0=gone")

	// Its record would not fit a Secret.
	b.ready(b.helm(chart(append(large(4), configMap("a", "x"))...), ""))
	b.restart()
	b.editA(map[string]string{"value": "edited"})
	b.await("a=x")
	b.expectHistory("shop.1 deployed")
}

func TestTakesOverFromHelmAndHelmSeesIt(t *testing.T) {
	program := testbed.Program(t, "helm")
	b := newBed(t, "takeover")
	helm := func(args ...string) string {
		output, err := exec.CommandContext(t.Context(), program, append(args, "--kubeconfig", b.Kubeconfig, "-n", b.name)...).CombinedOutput()
		if err != nil {
			t.Fatalf("helm %v: %v: %s", args, err, output)
		}
		return string(output)
	}
	content := chart(configMap("a", "{{ .Values.value }}"), hookPod("never", "pre-upgrade", ""))
	content["Chart.yaml"] = "{apiVersion: v2, name: shop, version: 1.0.0, annotations: {example.com/bundle: shop}}"
	dir := t.TempDir()
	testbed.Must(t, os.Mkdir(filepath.Join(dir, "templates"), 0o700))
	for name, text := range content {
		testbed.Must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	helm("install", "shop", dir)
	uid := b.configMap("a").UID

	b.fails(b.helm(content, ""), "Conflict", "not made by Axle")
	const known = "chartAnnotations: {example.com/bundle: shop}"
	b.ready(b.helm(content, known))
	b.expectHistory("shop.1 deployed")

	r := b.ready(b.helm(chart(configMap("a", "{{ .Values.value }}")), known+", values: {value: next}"))
	if b.expect("a=next"); b.configMap("a").UID != uid {
		t.Error("the object was recreated")
	}
	if listed := strings.Fields(helm("list", "--no-headers")); len(listed) < 3 || listed[0] != "shop" || listed[2] != "2" || !strings.Contains(fmt.Sprint(listed), "deployed shop-1.0.0") {
		t.Errorf("helm list: %v", listed)
	}
	if got := helm("get", "all", "shop"); strings.Count(got, "value: next") < 2 {
		t.Errorf("helm get: %s", got)
	}
	b.remove(r)
	b.expect("a=gone")
}
