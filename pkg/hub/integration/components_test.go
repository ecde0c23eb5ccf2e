package integration_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/deploy"
	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/hub/delivery/deliverytest"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/rollout"
	"github.com/axlefleet/axle/pkg/source/sourcetest"
)

func (w *world) componentsWork() *workv1.ManifestWork {
	work := &workv1.ManifestWork{}
	w.must(client.IgnoreNotFound(w.Client.Get(w.t.Context(), client.ObjectKey{Namespace: local, Name: "axle-components"}, work)))
	if !work.DeletionTimestamp.IsZero() {
		// The agent lets it go.
		w.patch(work, `[{"op":"remove","path":"/metadata/finalizers"}]`)
		return &workv1.ManifestWork{}
	}
	return work
}

// sent holds the JSON of what the hub's own cluster is to run, by KIND/NAME.
func (w *world) sent() map[string]string {
	all := map[string]string{}
	for _, manifest := range w.componentsWork().Spec.Workload.Manifests {
		var obj unstructured.Unstructured
		w.must(json.Unmarshal(manifest.Raw, &obj))
		all[obj.GetKind()+"/"+obj.GetName()] = string(manifest.Raw)
	}
	return all
}

func (w *world) sentNames() []string { return slices.Sorted(maps.Keys(w.sent())) }

func (w *world) checkSent(name string, texts ...string) {
	w.t.Helper()
	for _, text := range texts {
		if got := w.sent()[name]; !strings.Contains(got, text) {
			w.t.Errorf("%s lacks %s:\n%s", name, text, got)
		}
	}
}

func (w *world) agentReports(state rollout.State) {
	w.must((&deliverytest.Fleet{Cluster: w.Cluster}).Report(w.t.Context(), w.componentsWork(), state))
}

func (w *world) startIssuer() *sourcetest.Server {
	return sourcetest.NewServer(w.t, http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		_ = json.NewEncoder(out).Encode(object{"issuer": "http://" + r.Host})
	}))
}

func TestManagedCharts(t *testing.T) {
	w := newWorld(t)
	const spec = `components: {showback: true, showbackOpts: {retentionPeriod: 30d, custom: {CPU: "0.05"}}, %s,
  prometheus: {values: {server: {replicaCount: 2, fullnameOverride: mine}}}, finopsOperator: {values: {a: b}}}`
	w.configure(spec, "opencost: {}, postgres: {mode: Managed}")
	all := []string{"Release/axle-opencost", "Release/axle-postgres", "Release/axle-prometheus"}
	becomes(t, all, w.sentNames)
	w.checkSent("Release/axle-prometheus", `"fullnameOverride":"axle-prometheus"`, `"replicaCount":2`, `"retention":"30d"`)
	w.checkSent("Release/axle-opencost", `"CPU":"0.05"`, `"url":"http://axle-prometheus.open-cluster-management.svc"`)
	w.await("FinOpsOperator", "False", "Stakater's own operator")
	var login corev1.Secret
	w.must(w.Client.Get(t.Context(), client.ObjectKey{Namespace: deploy.HubNamespace, Name: "axle-postgres-login"}, &login))
	if password := string(login.Data["password"]); password == "" || strings.Contains(fmt.Sprint(w.sent()), password) {
		t.Error("the password is empty, or travels in the work")
	}
	w.agentReports(rollout.Failed)
	w.await("PostgresDeployed", "False", "ImagePullBackOff")
	w.agentReports(rollout.Ready)
	w.await("PrometheusDeployed", "True")
	w.Settle(t, w.restart)

	w.charts.Fail()
	w.restart()
	w.await("PostgresDeployed", "False", "Unavailable", "chart of postgres")
	becomes(t, all, w.sentNames)
	w.charts.Restore()

	w.configure(spec, "postgres: {mode: External}")
	becomes(t, []string{"Release/axle-prometheus"}, w.sentNames)

	// A chart that was never deployed holds up no other.
	config := w.config(spec, "opencost: {}, postgres: {}")
	w.must(unstructured.SetNestedField(config.Object, "99.x", "metadata", "annotations", "chart-version.axlefleet.io/postgres"))
	w.put(config)
	w.await("PostgresDeployed", "False", "99.x")
	becomes(t, []string{"Release/axle-opencost", "Release/axle-prometheus"}, w.sentNames)

	w.must(w.Client.Delete(t.Context(), config))
	w.AwaitGone(t, config)
	becomes(t, nil, w.sentNames)
}

func TestConsole(t *testing.T) {
	w := newWorld(t)
	const spec = `components: {console: true, dex: {%s}, ingress: {%s}}`
	w.configure(spec, "", "host: hub.example.org")
	w.await("Console", "False", "the hub runs in no Deployment")

	w.installHubDeployment()
	w.configure(spec, "values: {config: {staticClients: [{id: mine}]}}", "host: hub.example.org, tlsSecretName: tls, gateway: {path: /api}")
	becomes(t, []string{
		"ClusterRoleBinding/axle-console", "Deployment/axle-console", "Ingress/axle-ingress-console", "Ingress/axle-ingress-dex",
		"Release/axle-dex", "Service/axle-console", "ServiceAccount/axle-console",
	}, w.sentNames)
	w.checkSent("Deployment/axle-console", "registry.test/axle:1", "=https://hub.example.org/dex")
	w.checkSent("Release/axle-dex", `"issuer":"https://hub.example.org/dex"`, `{"id":"mine"},{"id":"axle-console"`)
	for name, text := range w.sent() {
		if !strings.HasPrefix(name, "Release/") {
			w.must(kube.Apply(t.Context(), w.Client, "test", testbed.Parse(t, text)[0], client.DryRunAll, client.FieldValidation("Strict")))
		}
	}
	w.agentReports(rollout.Ready)
	w.await("Console", "True")
	w.await("Ingress", "False", "there is no gateway")

	before := w.sent()
	w.configure(spec, "", "host: 'not a host'")
	w.await("Console", "False", "is no host name")
	becomes(t, before, w.sent)

	issuer := w.startIssuer()
	issuer.Fail()
	w.configure(spec, fmt.Sprintf("mode: External, external: {issuer: %q}", issuer.URL), "console: {host: console.example.org}")
	w.await("Dex", "False", "Unavailable")
	issuer.Restore()
	w.await("Dex", "True", "Connected")
	if w.checkSent("Deployment/axle-console", "="+issuer.URL); w.sent()["Release/axle-dex"] != "" {
		t.Error("Dex is still deployed")
	}

	w.configure(`components: {dex: {mode: Managed}}`)
	becomes(t, nil, w.sentNames)
	becomes(t, 0, func() int { return len(w.conditions()) })
}
