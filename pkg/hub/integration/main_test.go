package integration_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	tenantv1alpha1 "github.com/axlefleet/axle/apis/tenantoperator/v1alpha1"
	tenantv1beta1 "github.com/axlefleet/axle/apis/tenantoperator/v1beta1"
	tenantv1beta3 "github.com/axlefleet/axle/apis/tenantoperator/v1beta3"
	"github.com/axlefleet/axle/deploy"
	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/hub/delivery"
	"github.com/axlefleet/axle/pkg/hub/integration"
	"github.com/axlefleet/axle/pkg/hub/integration/roster"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/source"
	"github.com/axlefleet/axle/pkg/source/sourcetest"
)

const (
	local, spoke = "local-cluster", "edge"
	// home holds the IntegrationConfig.
	home = "multi-tenant-operator"
)

var shared = testbed.Once(testbed.Hub)

func TestMain(m *testing.M) { testbed.Main(m) }

// world is the hub for one test, with two clusters whose agents the test plays.
// Only one IntegrationConfig counts, so the tests run one by one.
type world struct {
	*testbed.Cluster
	t      testing.TB
	charts *sourcetest.Charts
	stop   func()
}

func newWorld(t testing.TB) *world {
	w := &world{Cluster: shared(t), t: t, charts: sourcetest.NewCharts(t)}
	w.Namespace(t, home, local, spoke)
	for _, name := range []string{local, spoke} {
		w.Apply(t, `{apiVersion: cluster.open-cluster-management.io/v1, kind: ManagedCluster,
  metadata: {name: %s, labels: {local-cluster: "%t"}}, spec: {hubAcceptsClient: true}}`, name, name == local)
		cluster := &clusterv1.ManagedCluster{}
		w.must(w.Client.Get(t.Context(), client.ObjectKey{Name: name}, cluster))
		w.must(kube.UpdateStatus(t.Context(), w.Client, cluster, func() {
			cluster.Status.ClusterClaims = []clusterv1.ManagedClusterClaim{{Name: axlev1.ReleasesClaim, Value: axlev1.ReleasesClaimValue}}
			kube.SetCondition(&cluster.Status.Conditions, cluster, clusterv1.ManagedClusterConditionJoined, true, "Joined", "")
			kube.SetCondition(&cluster.Status.Conditions, cluster, clusterv1.ManagedClusterConditionAvailable, true, "Scripted", "")
		}))
	}
	for name, version := range map[string]string{"prometheus": "27.1.0", "opencost": "2.1.0", "postgresql": "16.1.0", "dex": "0.23.1"} {
		w.charts.Add(map[string]string{"Chart.yaml": fmt.Sprintf("{apiVersion: v2, name: %s, version: %s}", name, version)})
	}
	t.Cleanup(w.clear)
	w.start()
	return w
}

func (w *world) start() {
	w.stop = w.RunManager(w.t, func(ctx context.Context, mgr ctrl.Manager) error {
		engine, err := delivery.New(ctx, mgr, delivery.Options{})
		if err != nil {
			return err
		}
		store := source.NewStore(source.Options{})
		if err := mgr.Add(store); err != nil {
			return err
		}
		return integration.Setup(ctx, mgr, engine, store)
	}, delivery.Cache())
}

func (w *world) restart() {
	w.stop()
	w.start()
}

// clear runs once the controllers have stopped.
func (w *world) clear() {
	ctx := context.Background()
	w.must(w.Client.DeleteAllOf(ctx, &corev1.Secret{}, client.InNamespace(home)))
	for _, kind := range []client.Object{
		&tenantv1beta1.IntegrationConfig{}, &tenantv1alpha1.Extensions{}, &tenantv1beta3.Tenant{},
		&axlev1.ClusterReport{}, &workv1.ManifestWork{}, &axlev1.Rollout{}, &corev1.ConfigMap{},
	} {
		gvk, err := w.Client.GroupVersionKindFor(kind)
		w.must(err)
		list := &unstructured.UnstructuredList{}
		list.SetGroupVersionKind(gvk)
		w.must(w.Client.List(ctx, list))
		for _, obj := range list.Items {
			if gvk.Kind == "ConfigMap" && !strings.HasSuffix(obj.GetName(), "-ledger") {
				continue
			}
			if len(obj.GetFinalizers()) > 0 {
				w.must(w.Client.Patch(ctx, &obj, client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"finalizers":null}}`))))
			}
			w.must(client.IgnoreNotFound(w.Client.Delete(ctx, &obj)))
		}
	}
}

func (w *world) must(err error) {
	w.t.Helper()
	testbed.Must(w.t, err)
}

// config is the IntegrationConfig with that spec. Its charts all come from the test's repository.
func (w *world) config(spec string, args ...any) *unstructured.Unstructured {
	w.t.Helper()
	config := testbed.Parse(w.t, fmt.Sprintf("apiVersion: tenantoperator.stakater.com/v1beta1\nkind: IntegrationConfig\nmetadata: {name: %s, namespace: %s}\nspec: {%s}",
		tenantv1beta1.ConfigName, home, fmt.Sprintf(spec, args...)))[0]
	annotations := map[string]string{}
	for _, key := range []string{"prometheus", "opencost", "postgres", "dex"} {
		annotations["chart-repository.axlefleet.io/"+key] = w.charts.URL
	}
	config.SetAnnotations(annotations)
	return config
}

func (w *world) configure(spec string, args ...any) {
	w.t.Helper()
	w.put(w.config(spec, args...))
}

// put creates an object, or replaces its spec and annotations. An apply cannot empty a block.
func (w *world) put(obj *unstructured.Unstructured) {
	w.t.Helper()
	patch, err := json.Marshal([]object{
		{"op": "add", "path": "/spec", "value": obj.Object["spec"]},
		{"op": "add", "path": "/metadata/annotations", "value": obj.GetAnnotations()},
	})
	w.must(err)
	if err = w.Client.Patch(w.t.Context(), obj.DeepCopy(), client.RawPatch(types.JSONPatchType, patch)); apierrors.IsNotFound(err) {
		err = w.Client.Create(w.t.Context(), obj.DeepCopy())
	}
	w.must(err)
}

func configRef() *tenantv1beta1.IntegrationConfig {
	return &tenantv1beta1.IntegrationConfig{ObjectMeta: metav1.ObjectMeta{Namespace: home, Name: tenantv1beta1.ConfigName}}
}

// await waits for a condition of the IntegrationConfig.
func (w *world) await(kind, status string, texts ...string) {
	w.t.Helper()
	w.AwaitCondition(w.t, configRef(), kind, status, texts...)
}

// tenant makes a Tenant, with the works that would put it on the clusters.
func (w *world) tenant(name, access string, clusters ...string) {
	w.t.Helper()
	w.Apply(w.t, `{apiVersion: tenantoperator.stakater.com/v1beta3, kind: Tenant, metadata: {name: %q}, spec: {quota: small, accessControl: {%s}}}`, name, access)
	for _, cluster := range clusters {
		w.Apply(w.t, `{apiVersion: work.open-cluster-management.io/v1, kind: ManifestWork, metadata: {name: %s, namespace: %s},
  spec: {workload: {manifests: [{apiVersion: v1, kind: Namespace, metadata: {name: unused}}]}}}`, roster.WorkName(name), cluster)
	}
}

func (w *world) deleteTenant(name string) {
	w.t.Helper()
	w.must(w.Client.Delete(w.t.Context(), &tenantv1beta3.Tenant{ObjectMeta: metav1.ObjectMeta{Name: name}}))
}

// report says what a cluster's agent would.
func (w *world) report(cluster, tenants string) {
	w.t.Helper()
	w.Apply(w.t, `{apiVersion: axlefleet.io/v1alpha1, kind: ClusterReport, metadata: {name: cluster, namespace: %s}, tenants: [%s]}`, cluster, tenants)
}

func (w *world) secret(name, data string) {
	w.t.Helper()
	w.Apply(w.t, `{apiVersion: v1, kind: Secret, metadata: {name: %s, namespace: %s}, stringData: {%s}}`, name, home, data)
}

// installHubDeployment gives the console an image. No pod comes of it.
func (w *world) installHubDeployment() {
	hub := w.Apply(w.t, `{apiVersion: apps/v1, kind: Deployment, metadata: {name: %s, namespace: %s}, spec: {replicas: 0, selector: {matchLabels: {a: b}},
  template: {metadata: {labels: {a: b}}, spec: {containers: [{name: hub, image: "registry.test/axle:1"}]}}}}`, deploy.HubName, deploy.HubNamespace)[0]
	w.t.Cleanup(func() { w.must(w.Client.Delete(context.Background(), hub)) })
}

// becomes waits until get returns want.
func becomes[T any](t testing.TB, want T, get func() T) {
	t.Helper()
	testbed.Eventually(t, func() error {
		if diff := cmp.Diff(want, get()); diff != "" {
			return fmt.Errorf("(-want +got):\n%s", diff)
		}
		return nil
	})
}
