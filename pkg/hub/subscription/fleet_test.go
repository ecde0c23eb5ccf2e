package subscription_test

import (
	"context"
	"errors"
	"fmt"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/client-go/util/retry"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appsv1 "github.com/axlefleet/axle/apis/apps/v1"
	reportv1 "github.com/axlefleet/axle/apis/apps/v1alpha1"
	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/agent/applier"
	"github.com/axlefleet/axle/pkg/agent/release"
	"github.com/axlefleet/axle/pkg/agent/work"
	"github.com/axlefleet/axle/pkg/hub/delivery"
	"github.com/axlefleet/axle/pkg/hub/placement"
	"github.com/axlefleet/axle/pkg/hub/subscription"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/source"
	"github.com/axlefleet/axle/pkg/source/sourcetest"
)

// The fleet has two clusters: one with an API server of its own, and the hub.
const (
	remote = "cluster1"
	local  = "local-cluster"

	toRemote = "placement: {clusters: [{name: cluster1}]}"
	toBoth   = "placement: {clusterSelector: {}}"
)

var (
	agentCRDs = testbed.Files(filepath.Join(testbed.Root(), "deploy/klusterlet/crds/*.yaml"))
	hub       = testbed.Once(testbed.Hub, agentCRDs)
	spoke     = testbed.Once(agentCRDs)
)

func TestMain(m *testing.M) { testbed.Main(m) }

type files = map[string]string

// fleet runs the hub's controllers and both agents for one test, which has a namespace of its own.
type fleet struct {
	*testing.T
	hub, spoke *testbed.Cluster
	namespace  string
	// webhook is where the source store takes pushes.
	webhook string
	stop    func()
}

func newFleet(t *testing.T) *fleet {
	t.Helper()
	f := &fleet{T: t, hub: hub(t), spoke: spoke(t), namespace: "app-" + rand.String(8)}
	f.hub.Namespace(t, f.namespace)
	for name, cluster := range map[string]*testbed.Cluster{remote: f.spoke, local: f.hub} {
		f.register(name)
		testbed.Go(t, func(ctx context.Context) error { return f.runAgent(ctx, name, cluster) })
	}
	f.start()
	return f
}

func (f *fleet) runAgent(ctx context.Context, name string, cluster *testbed.Cluster) error {
	objects, err := applier.New(ctx, kube.Unthrottled(cluster.Config))
	if err != nil {
		return err
	}
	releases := make(chan error)
	go func() { releases <- release.Run(ctx, objects, f.hub.Config, release.Options{Namespace: "default"}) }()
	err = work.Run(ctx, objects, f.hub.Config, work.Options{ClusterName: name, AgentID: name})
	return errors.Join(err, <-releases)
}

func (f *fleet) start() {
	store := source.NewStore(source.Options{})
	webhook := httptest.NewServer(store)
	f.Cleanup(webhook.Close)
	f.webhook = webhook.Listener.Addr().String()
	f.stop = f.hub.RunManager(f, func(ctx context.Context, mgr ctrl.Manager) error {
		engine, err := delivery.New(ctx, mgr, delivery.Options{})
		if err != nil {
			return err
		}
		return errors.Join(mgr.Add(store), placement.Setup(ctx, mgr),
			subscription.Setup(ctx, mgr, engine, store, subscription.Options{PollInterval: 100 * time.Millisecond}))
	}, delivery.Cache())
	// Subscriptions go while the controllers still run, so that none is left to poll a closed server in a later test.
	f.Cleanup(f.unsubscribeAll)
}

func (f *fleet) restart() {
	f.stop()
	f.start()
}

func (f *fleet) unsubscribeAll() {
	ctx := context.WithoutCancel(f.Context())
	testbed.Eventually(f, func() error {
		var subs appsv1.SubscriptionList
		err := f.hub.Client.List(ctx, &subs)
		for _, sub := range subs.Items {
			err = errors.Join(err, f.hub.Client.Delete(ctx, &sub), fmt.Errorf("%s remains: %v", sub.Name, sub.Status.Conditions))
		}
		return err
	})
}

// register does for a cluster what joining would. Labels are KEY: VALUE.
func (f *fleet) register(name string, labels ...string) {
	f.hub.Apply(f, `
apiVersion: cluster.open-cluster-management.io/v1
kind: ManagedCluster
metadata: {name: %s, labels: {local-cluster: "%t", %s}}
spec: {hubAcceptsClient: true}`, name, name == local, strings.Join(labels, ", "))
	f.hub.Namespace(f, name)
	f.setAvailable(name, metav1.ConditionTrue)
}

func (f *fleet) setAvailable(name string, available metav1.ConditionStatus) {
	testbed.Must(f, retry.RetryOnConflict(retry.DefaultRetry, func() error {
		cluster := &clusterv1.ManagedCluster{}
		testbed.Must(f, f.hub.Client.Get(f.Context(), client.ObjectKey{Name: name}, cluster))
		return kube.UpdateStatus(f.Context(), f.hub.Client, cluster, func() {
			cluster.Status.ClusterClaims = []clusterv1.ManagedClusterClaim{{Name: axlev1.ReleasesClaim, Value: axlev1.ReleasesClaimValue}}
			for kind, status := range map[string]metav1.ConditionStatus{
				clusterv1.ManagedClusterConditionHubAccepted: metav1.ConditionTrue,
				clusterv1.ManagedClusterConditionJoined:      metav1.ConditionTrue,
				clusterv1.ManagedClusterConditionAvailable:   available,
			} {
				meta.SetStatusCondition(&cluster.Status.Conditions, metav1.Condition{Type: kind, Status: status, Reason: "Test"})
			}
		})
	}))
}

// expand writes out "apps/", which in these tests stands for the prefix of annotations.
func expand(text string) string {
	return strings.NewReplacer("{apps/", "{"+appsv1.GroupVersion.Group+"/", " apps/", " "+appsv1.GroupVersion.Group+"/").Replace(text)
}

// manifest is an object of the apps group in the test's namespace. metadata and spec are the insides of flow mappings.
func (f *fleet) manifest(kind, name, metadata, spec string) string {
	return expand(fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {namespace: %s, name: %s, %s}\nspec: {%s}",
		appsv1.GroupVersion, kind, f.namespace, name, metadata, spec))
}

func (f *fleet) apply(kind, name, metadata, spec string) *unstructured.Unstructured {
	f.Helper()
	return f.hub.Apply(f, f.manifest(kind, name, metadata, spec))[0]
}

func (f *fleet) channel(kind, pathname, more string) {
	f.Helper()
	f.apply("Channel", "source", "", fmt.Sprintf("type: %s, pathname: %q, %s", kind, pathname, more))
}

// gitChannel serves a repository with one commit as the Channel "source".
func (f *fleet) gitChannel(content files) (*sourcetest.Git, *sourcetest.Repo) {
	f.Helper()
	server := sourcetest.NewGit(f)
	repo := server.Repo("app")
	repo.Commit(content)
	f.channel("Git", repo.URL, "")
	return server, repo
}

// subscribe applies the Subscription "web", as an ordinary user's unless the annotations hold the admin's mark.
func (f *fleet) subscribe(annotations, spec string) *appsv1.Subscription {
	f.Helper()
	if !strings.Contains(annotations, "cluster-admin") {
		annotations = `apps/cluster-admin: "false", ` + annotations
	}
	f.apply("Subscription", "web", "annotations: {"+annotations+"}", "channel: "+f.namespace+"/source, "+spec)
	return &appsv1.Subscription{ObjectMeta: f.named("web")}
}

const asAdmin = `apps/cluster-admin: "true"`

func (f *fleet) named(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: f.namespace, Name: name}
}

func (f *fleet) secret(name string, data map[string]string) {
	f.Helper()
	testbed.Must(f, kube.Apply(f.Context(), f.hub.Client, "test", &corev1.Secret{ObjectMeta: f.named(name), StringData: data}))
}

func (f *fleet) patch(cluster *testbed.Cluster, obj client.Object, patch string) {
	f.Helper()
	testbed.Must(f, cluster.Client.Patch(f.Context(), obj, client.RawPatch(types.MergePatchType, []byte(patch))))
}

func (f *fleet) awaitReady(sub *appsv1.Subscription) {
	f.Helper()
	f.hub.AwaitCondition(f, sub, appsv1.ConditionReady, "True")
}

func (f *fleet) awaitFault(sub *appsv1.Subscription, texts ...string) {
	f.Helper()
	f.hub.AwaitCondition(f, sub, appsv1.ConditionPropagated, "False", texts...)
}

// holds checks the key "value" of a ConfigMap in the test's namespace, or of NAMESPACE/NAME. Empty means that there is none.
func (f *fleet) holds(cluster *testbed.Cluster, name, want string) func() error {
	key := client.ObjectKey{Namespace: f.namespace, Name: name}
	if namespace, name, found := strings.Cut(name, "/"); found {
		key = client.ObjectKey{Namespace: namespace, Name: name}
	}
	return func() error {
		var got corev1.ConfigMap
		if err := cluster.Client.Get(f.Context(), key, &got); client.IgnoreNotFound(err) != nil {
			return err
		}
		if got.Data["value"] != want {
			return fmt.Errorf("ConfigMap %s holds %.40q, want %.40q", key, got.Data["value"], want)
		}
		return nil
	}
}

func (f *fleet) await(cluster *testbed.Cluster, name, want string) {
	f.Helper()
	testbed.Eventually(f, f.holds(cluster, name, want))
}

func (f *fleet) expect(cluster *testbed.Cluster, name, want string) {
	f.Helper()
	testbed.Must(f, f.holds(cluster, name, want)())
}

// awaitView polls until view, of an object on the hub, gives what is wanted.
func awaitView[T any](f *fleet, obj client.Object, want T, view func() T) {
	f.Helper()
	testbed.Eventually(f, func() error {
		if err := f.hub.Client.Get(f.Context(), client.ObjectKeyFromObject(obj), obj); err != nil {
			return err
		}
		if diff := cmp.Diff(want, view()); diff != "" {
			return errors.New(diff)
		}
		return nil
	})
}

// awaitResults waits for a report to list each SOURCE=RESULT, in order.
func (f *fleet) awaitResults(at metav1.ObjectMeta, want ...string) *reportv1.SubscriptionReport {
	f.Helper()
	report := &reportv1.SubscriptionReport{ObjectMeta: at}
	awaitView(f, report, want, func() (got []string) {
		for _, result := range report.Results {
			got = append(got, result.Source+"="+string(result.Result))
		}
		return got
	})
	return report
}

// awaitPackages waits for the SubscriptionStatus to list each NAME=PHASE, in order.
func (f *fleet) awaitPackages(want ...string) {
	f.Helper()
	status := &reportv1.SubscriptionStatus{ObjectMeta: f.named("web")}
	awaitView(f, status, want, func() (got []string) {
		for _, p := range status.Statuses.Packages {
			got = append(got, p.Name+"="+string(p.Phase))
		}
		return got
	})
}

func (f *fleet) work(cluster string) *workv1.ManifestWork {
	return &workv1.ManifestWork{ObjectMeta: metav1.ObjectMeta{Namespace: cluster, Name: f.namespace + "-web"}}
}

// configMap is a manifest. More metadata may follow the name.
func configMap(name, value string) string {
	return expand(fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: %s}\ndata: {value: %q}\n", name, value))
}

// chart has one ConfigMap, named as the release, that holds its version and the value "greeting".
func chart(dir, name, version string) files {
	return files{
		dir + "Chart.yaml":         "apiVersion: v2\nname: " + name + "\nversion: " + version + "\nkeywords: [" + name + "]\n",
		dir + "values.yaml":        "greeting: hello\n",
		dir + "templates/map.yaml": configMap("{{ .Release.Name }}", "{{ .Chart.Version }} {{ .Values.greeting }}"),
	}
}
