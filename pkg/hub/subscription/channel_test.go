package subscription_test

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	appsv1 "github.com/axlefleet/axle/apis/apps/v1"
	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/source/sourcetest"
)

const widgetCRD = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  names: {kind: Widget, plural: widgets}
  scope: Namespaced
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
`

const alias = "packageOverrides: [{packageName: db, packageAlias: main}]"

func TestHelmRepositoryDeliversAChartWithHooksAndCRDs(t *testing.T) {
	f := newFleet(t)
	repository := sourcetest.NewCharts(t, sourcetest.WithLogin("reader", "password"), sourcetest.WithTLS())
	publish := func(version string) {
		content := chart("", "db", version)
		content["crds/widget.yaml"] = widgetCRD
		content["templates/widget.yaml"] = "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: widget}\n"
		content["templates/install.yaml"] = configMap("installed, annotations: {helm.sh/hook: pre-install}", version)
		content["templates/upgrade.yaml"] = configMap("upgraded, annotations: {helm.sh/hook: post-upgrade}", version)
		repository.Add(content)
	}
	publish("1.0.0")
	publish("2.0.0")
	f.secret("login", files{"user": "reader", "password": "password"})
	f.channel("HelmRepo", repository.URL, "secretRef: {name: login}, insecureSkipVerify: true")
	sub := f.subscribe(asAdmin, toRemote+", name: db, packageFilter: {version: ^1.0}, "+alias)
	f.awaitReady(sub)
	f.expect(f.spoke, "main", "1.0.0 hello")
	f.expect(f.spoke, "installed", "1.0.0")
	f.expect(f.spoke, "upgraded", "")

	publish("1.1.0")
	f.await(f.spoke, "upgraded", "1.1.0")
	f.patch(f.spoke, &corev1.ConfigMap{ObjectMeta: f.named("main")}, `{"data": {"value": "drifted"}}`)
	f.await(f.spoke, "main", "1.1.0 hello")

	t.Run("helm lists it", func(t *testing.T) {
		out, err := exec.CommandContext(t.Context(), testbed.Program(t, "helm"), "--kubeconfig", f.spoke.Kubeconfig, "list", "-n", f.namespace).CombinedOutput()
		if err != nil || !strings.Contains(string(out), "db-1.1.0") {
			t.Errorf("helm list: %v\n%s", err, out)
		}
	})

	f.subscribe(asAdmin, toRemote+", name: db, packageFilter: {version: 9.x}, "+alias)
	f.awaitFault(sub, "9.x", "revision 1.1.0 stays deployed")
}

func TestChartsAreChosenByKeywordAndDriftMayBeLeft(t *testing.T) {
	f := newFleet(t)
	repository := sourcetest.NewCharts(t)
	repository.Add(chart("", "db", "1.0.0"))
	repository.Add(chart("", "other", "1.0.0"))
	f.channel("helmrepo", repository.URL, "")
	f.awaitReady(f.subscribe("", toRemote+`, watchHelmNamespaceScopedResources: false, packageFilter: {labelSelector: {matchLabels: {db: "true"}}}, `+alias))
	f.awaitPackages("subscription." + f.namespace + ".main=Deployed")
	f.patch(f.spoke, &corev1.ConfigMap{ObjectMeta: f.named("main")}, `{"data": {"value": "edited"}}`)
	f.hub.AwaitCondition(t, f.work(remote), "Drifted", "True")
	f.expect(f.spoke, "main", "edited")
}

func TestRegistryDeliversAChartWithValuesForEachCluster(t *testing.T) {
	f := newFleet(t)
	registry := sourcetest.NewRegistry(t, sourcetest.WithTLS())
	registry.PushChart("charts/db", chart("", "db", "1.0.0"))
	f.secret("trust", files{"caCerts": registry.CA})
	f.channel("HelmRepo", "oci://"+registry.Host+"/charts", "secretRef: {name: trust}")
	f.awaitReady(f.subscribe("", toBoth+", name: db, overrides: [{clusterName: cluster1, clusterOverrides: [{path: spec.greeting, value: hi}]}], "+alias))
	f.expect(f.spoke, "main", "1.0.0 hi")
	f.expect(f.hub, "main", "1.0.0 hello")
}

func TestBucketDeliversAFolder(t *testing.T) {
	bucket := sourcetest.NewBucket(t)
	f := newFleet(t)
	bucket.Put(files{
		"app/a": configMap("a", "1"), "app/README.md": "not: [yaml", "other/c.yaml": configMap("c", "1"),
		"app/b.json": `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "b"}, "data": {"value": "1"}}`,
	})
	f.secret("key", files{"AccessKeyID": bucket.AccessKeyID, "SecretAccessKey": bucket.SecretAccessKey, "Region": "us-east-1"})
	f.channel("ObjectBucket", bucket.URL, "secretRef: {name: key}")
	f.awaitReady(f.subscribe("apps/bucket-path: app", toRemote))
	f.awaitPackages("a=Deployed", "b=Deployed")
	bucket.Remove("app/b.json")
	f.await(f.spoke, "b", "")
	f.expect(f.spoke, "a", "1")
}

func TestNamespaceChannelPromotesThroughItsGate(t *testing.T) {
	f := newFleet(t)
	store := f.namespace + "-store"
	f.hub.Namespace(t, store)
	f.channel("Namespace", store, "sourceNamespaces: ["+f.namespace+"], gates: {labelSelector: {matchLabels: {qa: passed}}}")
	offer := func(name, labels, value string) {
		f.apply("Deployable", name, "labels: {"+labels+"}", fmt.Sprintf("template: {apiVersion: v1, kind: ConfigMap, data: {value: %q}}", value))
	}
	offer("a", "qa: passed", "1")
	offer("b", "", "1")
	f.awaitReady(f.subscribe("", toRemote))
	f.awaitPackages("a=Deployed")
	offer("b", "qa: passed", "2")
	offer("a", "qa: failed", "2")
	f.await(f.spoke, "b", "2")
	f.await(f.spoke, "a", "")
}

func TestTenMegabytesArrive(t *testing.T) {
	f := newFleet(t)
	random, content, last := rand.NewChaCha8([32]byte{}), files{}, ""
	for i := range 20 {
		noise := make([]byte, 384<<10)
		_, _ = random.Read(noise)
		last = base64.StdEncoding.EncodeToString(noise)
		content[fmt.Sprintf("%d.yaml", i)] = configMap(fmt.Sprintf("part-%d", i), last)
	}
	f.gitChannel(content)
	sub := f.subscribe("", toRemote)
	f.hub.AwaitCondition(t, sub, appsv1.ConditionPropagated, "True")
	f.await(f.spoke, "part-19", last)
	f.awaitReady(sub)
}
