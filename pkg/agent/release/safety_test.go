package release_test

import (
	"strings"
	"testing"

	releasev1 "helm.sh/helm/v4/pkg/release/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/axlefleet/axle/internal/testbed"
)

func TestDoubtKeepsTheLastGoodRevision(t *testing.T) {
	b := newBed(t, "doubt")
	b.ready(b.helm(chart(configMap("a", "good")), ""))
	for cause, content := range map[string]files{
		"renders no objects": chart("# nothing"),
		"templates/0.yaml:1": chart("{{ nothing }}"),
		"may not contain":    chart(`{apiVersion: axlefleet.io/v1alpha1, kind: Release, metadata: {name: nested}}`),
	} {
		b.fails(b.helm(content, ""), cause)
		b.editA(map[string]string{"value": "edited"})
		b.await("a=good")
	}

	b.hubAway.Store(true)
	r := b.helm(chart(configMap("a", "next")), "")
	b.AwaitCondition(t, r, "Reconciling", "True", "PayloadUnavailable")
	b.restart()
	b.editA(map[string]string{"value": "edited"})
	b.await("a=good")
	b.expectHistory("shop.1 deployed")
	b.hubAway.Store(false)
	b.ready(r)
	b.expect("a=next")
}

func TestLimitsHoldObjectsHooksCRDsAndReads(t *testing.T) {
	b := newBed(t, "limits")
	const limits = "limits: {namespaces: [NS], namespacedOnly: true}"
	withCRD := chart(configMap("a", "x"))
	withCRD["crds/a.yaml"] = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: things.example.com}}`
	for _, test := range []struct {
		content        files
		options, cause string
	}{
		{chart(configMap("a", "x"), `{apiVersion: v1, kind: Secret, metadata: {name: astray, namespace: default}}`), "", "Secret default/astray: refused"},
		{chart(configMap("a", "x"), `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: wide, annotations: {helm.sh/hook: post-delete}}}`), "", "hook ClusterRole wide: refused"},
		{chart(configMap("a", `{{ len (lookup "v1" "ConfigMap" "default" "any") }}`)), "", "limited to namespace limits"},
		{chart(configMap("a", `{{ len (lookup "v1" "ConfigMap" "" "") }}`)), "", "across namespaces"},
		{chart(configMap("a", "x")), "valuesFrom: [{kind: ConfigMap, namespace: default, name: any}]", "valuesFrom ConfigMap default/any: refused"},
		{withCRD, "", "things.example.com: refused"},
	} {
		b.fails(b.release("shop", test.content, "chart: ., helm: {name: shop, "+test.options+"}", limits), test.cause)
		b.expect("a=gone")
		b.expectHistory()
	}
	b.ready(b.release("shop", chart(`{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: default}, data: {value: moved}}`),
		"chart: ., helm: {name: shop}", "forceNamespace: true, "+limits))
	b.expect("a=moved")
}

func TestActsAsItsServiceAccount(t *testing.T) {
	b := newBed(t, "account")
	send := func(account string) {
		b.release("shop", files{"a.yaml": configMap("a", "x")}, "serviceAccount: {namespace: NS, "+account+"}", "")
	}
	r := b.release("shop", files{"a.yaml": configMap("a", "x")}, "serviceAccount: {namespace: NS, name: deployer}", "")
	b.fails(r, "ServiceAccount account/deployer does not exist")
	b.apply(`{apiVersion: v1, kind: ServiceAccount, metadata: {name: deployer, namespace: NS}}`)
	b.fails(r, "system:serviceaccount:account:deployer", "cannot create")
	b.expect("a=gone")
	send("name: absent, optional: true")
	b.await("a=x")
}

func TestAppliesNoRecordThatItDidNotWrite(t *testing.T) {
	b := newBed(t, "seal")
	b.ready(b.helm(chart(configMap("a", "ours")), ""))
	b.stop()
	stored, err := b.records().Last("shop")
	testbed.Must(t, err)
	rec := stored.(*releasev1.Release)
	rec.Manifest = strings.ReplaceAll(rec.Manifest, "name: a\n", "name: edited\n")
	testbed.Must(t, b.records().Update(rec))
	b.remove(b.configMap("a"))
	b.start()
	b.await("a=ours")
	b.expect("edited=gone")
}

func TestDeletesOnlyWhatItMade(t *testing.T) {
	b := newBed(t, "made")
	b.apply(`{apiVersion: v1, kind: ConfigMap, metadata: {name: theirs, namespace: NS}, data: {value: theirs}}`)
	content := files{"a.yaml": configMap("a", "x"), "theirs.yaml": configMap("theirs", "ours"),
		"kept.yaml": `{apiVersion: v1, kind: ConfigMap, metadata: {name: kept, annotations: {helm.sh/resource-policy: keep}}, data: {value: x}}`}
	b.fails(b.release("shop", content, "helm: {name: shop}", ""), "Conflict", "ConfigMap made/theirs")
	b.expect("a=gone", "theirs=theirs")
	b.remove(b.ready(b.release("shop", content, "helm: {name: shop}, namespace: {delete: true}", "adoption: Adopt")))
	b.expect("a=gone", "theirs=ours", "kept=x")

	b.remove(b.ready(b.release("left", files{"a.yaml": configMap("left", "x")}, "helm: {name: left}, keepObjects: true", "")))
	b.expect("left=x", "theirs=ours")
	b.expectHistory()
}

func TestReleasesConflictUnlessOneSucceedsTheOther(t *testing.T) {
	b := newBed(t, "succeed")
	old := b.ready(b.release("old", files{"a.yaml": configMap("a", "old"), "b.yaml": configMap("b", "x")}, "helm: {name: shop}", ""))
	uid := b.configMap("a").UID
	content := files{"a.yaml": configMap("a", "new")}
	b.fails(b.release("new", content, "helm: {name: other}", "adoption: Own"), "Conflict", "Release old wants other contents")
	b.fails(b.release("new", content, "helm: {name: shop}", ""), "Conflict", "belongs to Release old")
	b.expect("a=old")

	b.ready(b.release("new", content, "helm: {name: shop}, succeeds: [old]", ""))
	b.remove(old)
	if b.expect("a=new", "b=gone"); b.configMap("a").UID != uid {
		t.Error("the object was recreated")
	}
	b.expectHistory("shop.1 superseded", "shop.2 deployed")
}

// A work's objects move into a Release when they outgrow the work, or when a source turns into a chart.
func TestObjectsOutliveTheirMoveIntoARelease(t *testing.T) {
	b := newBed(t, "move")
	w := &workv1.ManifestWork{ObjectMeta: b.meta("app")}
	send := func(manifests ...string) {
		b.apply(`{apiVersion: work.open-cluster-management.io/v1, kind: ManifestWork, spec: {workload: {manifests: [` + strings.Join(manifests, ",") + `]}},
  metadata: {name: app, namespace: NS, annotations: {axlefleet.io/policy: '{"namespace":"NS","releases":["plain","shop"]}'}}}`)
	}
	send(configMap("same", "x"), configMap("changed", "inline"), configMap("dropped", "x"))
	b.AwaitCondition(t, w, "Progressing", "False")
	same, changed := b.configMap("same").UID, b.configMap("changed").UID

	send(b.releaseText("shop", chart("{{ nothing }}"), "chart: ., helm: {name: shop}", ""))
	b.AwaitCondition(t, w, "Degraded", "True", "RenderFailed")
	b.expect("same=x", "changed=inline", "dropped=x")

	for _, next := range []struct{ value, manifests string }{
		{"chart", b.releaseText("shop", chart(configMap("same", "x"), configMap("changed", "chart")), "chart: ., helm: {name: shop}", "")},
		{"plain", b.releaseText("plain", files{"a.yaml": configMap("same", "x"), "b.yaml": configMap("changed", "plain")}, "", "")},
		{"inline", configMap("same", "x") + "," + configMap("changed", "inline")},
	} {
		send(next.manifests)
		b.await("same=x", "changed="+next.value, "dropped=gone")
		b.AwaitCondition(t, w, "Progressing", "False")
		if b.configMap("same").UID != same || b.configMap("changed").UID != changed {
			t.Fatalf("%s: an object was deleted and made again", next.value)
		}
	}
}
