package fleet_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/agent"
	"github.com/axlefleet/axle/pkg/bundle"
	"github.com/axlefleet/axle/pkg/hub/delivery"
	"github.com/axlefleet/axle/pkg/hub/fleet"
	"github.com/axlefleet/axle/pkg/hub/registration"
	"github.com/axlefleet/axle/pkg/hub/registration/importer"
	"github.com/axlefleet/axle/pkg/join"
	"github.com/axlefleet/axle/pkg/source"
	"github.com/axlefleet/axle/pkg/source/sourcetest"
)

func TestMain(m *testing.M) { testbed.Main(m) }

// world is a hub with Fleet's controllers and the core, and a spoke that has joined it as spoke1 with the real agent.
type world struct {
	hub, spoke *testbed.Cluster
	git        *sourcetest.Git
	webhooks   string
	store      atomic.Pointer[source.Store]
	stopHub    func()
	// root outlives each scenario, so what a scenario leaves behind is still there for the restart.
	root *testing.T
}

// scenarios run side by side, each in a workspace of its own.
var scenarios = []func(*testing.T, *world){
	workspacesShowTheInventory, groupsSumUpTheirClusters, handlesMakeTheirOwnClusters, nobodyReachesOutsideTheirWorkspace,
	bundlesInstallDriftAndGo, optionsReachTheSpoke, faultsHoldBackOnlyTheirCluster, partitionsGateEachOther, dependenciesWait,
	mappingsOpenOtherWorkspaces, missingGroupsRemoveNothing, schedulesHoldChanges,
	commitsRedeployOnlyWhatChanged, badCommitsRemoveNothing, movedPathsKeepTheirObjects, largeBundlesDeploy, webhooksTriggerAFetch,
	chartLoginsGoOnlyWhereAllowed, privateServersArePinnedAndTrusted, limitsBindTheWorkspace, helmOpsFollowTheirRange, previewsPlanAsTheHubDoes, imageScansCommitToGit,
	fleetsExamplesDeploy, fleetsRecordsAreTakenOver, fleetsOwnReleasesAreTakenOver, clustersRegisterAndAreImported,
	randomValuesAreDrawnOnce, holdsStopDriftRepair, droppedPathsWaitLikeAnyRemoval, keepResourcesOutrunsADeletion, strayViewsCountForNothing,
}

func TestFleet(t *testing.T) {
	w := newWorld(t)
	// They mostly wait, so more run at once than t.Parallel would allow on a small machine.
	var running errgroup.Group
	running.SetLimit(8)
	for _, scenario := range scenarios {
		running.Go(func() error {
			w.run(t, scenario)
			return nil
		})
	}
	testbed.Must(t, running.Wait())
	t.Run("aRestartWritesNothing", func(t *testing.T) {
		w.hub.Settle(t, func() {
			w.stopHub()
			w.startHub()
		})
	})
	// These count the hub's writes, so they run alone.
	w.run(t, sendingCostsThreeWritesACluster)
	w.run(t, reportingReadyCostsFourMore)
	w.run(t, aCommitToOneOf200PathsSendsOne)
}

func (w *world) run(t *testing.T, scenario func(*testing.T, *world)) {
	name := runtime.FuncForPC(reflect.ValueOf(scenario).Pointer()).Name()
	t.Run(name[strings.LastIndex(name, ".")+1:], func(t *testing.T) { scenario(t, w) })
}

func newWorld(t *testing.T) *world {
	w := &world{root: t, hub: testbed.Start(t, testbed.Hub), spoke: testbed.Start(t), git: sourcetest.NewGit(t)}
	receiver := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, in *http.Request) { w.store.Load().ServeHTTP(out, in) }))
	t.Cleanup(receiver.Close)
	w.webhooks = receiver.Listener.Addr().String()
	w.startHub()

	w.hub.Apply(t, `{apiVersion: cluster.open-cluster-management.io/v1, kind: ManagedCluster, metadata: {name: spoke1, labels: {env: prod}}, spec: {hubAcceptsClient: true}}`)
	key := importer.SecretKey("spoke1")
	bootstrap, err := importer.Bootstrap(await(t, w.hub, key.Namespace, key.Name, exists[corev1.Secret]))
	testbed.Must(t, err)
	file := filepath.Join(t.TempDir(), "bootstrap")
	testbed.Must(t, clientcmd.WriteToFile(join.Kubeconfig(
		&clientcmdapi.Cluster{Server: bootstrap.Host, CertificateAuthorityData: bootstrap.CAData}, &clientcmdapi.AuthInfo{Token: bootstrap.BearerToken}), file))
	testbed.Go(t, func(ctx context.Context) error {
		return agent.Run(ctx, w.spoke.Config, agent.Options{ClusterName: "spoke1", BootstrapKubeconfig: file})
	})
	w.hub.AwaitCondition(t, named[fleetv1.Cluster]("fleet-default", "spoke1"), "Ready", "True")
	return w
}

func (w *world) startHub() {
	w.stopHub = w.hub.RunManager(w.root, func(ctx context.Context, mgr ctrl.Manager) error {
		engine, err := delivery.New(ctx, mgr, delivery.Options{})
		if err != nil {
			return err
		}
		store := source.NewStore(source.Options{})
		w.store.Store(store)
		return errors.Join(mgr.Add(store), registration.Setup(ctx, mgr, registration.Options{}), fleet.Setup(ctx, mgr, engine, store, importer.Options{}))
	}, delivery.Cache(), registration.Cache())
}

// workspace makes a namespace in which the Cluster "real", of the group "default", is the spoke.
func (w *world) workspace(t *testing.T, name string) string {
	w.hub.Namespace(t, name)
	w.apply(t, name, "Cluster", "real", `metadata: {annotations: {axlefleet.io/managed-cluster: spoke1}, labels: {env: prod}}`)
	w.apply(t, name, "ClusterGroup", "default", `spec: {selector: {matchLabels: {env: prod}}}`)
	return name
}

// apply applies an object of Fleet's, whose fields are given as YAML.
func (w *world) apply(t *testing.T, namespace, kind, name, fields string, args ...any) {
	t.Helper()
	obj := testbed.Parse(t, "apiVersion: fleet.cattle.io/v1alpha1\nkind: "+kind+"\n"+strings.TrimSpace(fields), args...)[0]
	obj.SetNamespace(namespace)
	obj.SetName(name)
	text, err := obj.MarshalJSON()
	testbed.Must(t, err)
	w.hub.Apply(t, "%s", text)
}

// gitRepo points a GitRepo at a new repository with these files. More is further fields of its spec, each after a comma.
func (w *world) gitRepo(t *testing.T, namespace, name, more string, files map[string]string) *sourcetest.Repo {
	t.Helper()
	repo := w.git.Repo(namespace + "-" + name)
	repo.Commit(files)
	w.apply(t, namespace, "GitRepo", name, `spec: {repo: %q, branch: main, pollingInterval: 1s%s}`, repo.URL, more)
	return repo
}

func patch(t *testing.T, c *testbed.Cluster, obj client.Object, text string) {
	t.Helper()
	testbed.Must(t, c.Client.Patch(t.Context(), obj, client.RawPatch(types.MergePatchType, []byte(text))))
}

type object[T any] interface {
	*T
	client.Object
}

func named[T any, P object[T]](namespace, name string) P {
	obj := P(new(T))
	obj.SetNamespace(namespace)
	obj.SetName(name)
	return obj
}

func exists[T any](*T) bool { return true }

// await returns an object once it satisfies holds.
func await[T any, P object[T]](t *testing.T, c *testbed.Cluster, namespace, name string, holds func(*T) bool) P {
	t.Helper()
	var obj P
	testbed.Eventually(t, func() error {
		obj = named[T, P](namespace, name)
		if err := c.Client.Get(t.Context(), client.ObjectKeyFromObject(obj), obj); err != nil {
			return err
		}
		if !holds(obj) {
			obj.SetManagedFields(nil)
			return fmt.Errorf("not yet: %.3000s", fmt.Sprintf("%+v", obj))
		}
		return nil
	})
	return obj
}

// view waits for a BundleDeployment to be in a state.
func (w *world) view(t *testing.T, workspace, cluster, name string, state fleetv1.BundleState) *fleetv1.BundleDeployment {
	t.Helper()
	return await(t, w.hub, bundle.ClusterNamespace(workspace, cluster), name, func(v *fleetv1.BundleDeployment) bool { return v.Status.Display.State == string(state) })
}

// value waits for a ConfigMap on the spoke to hold a value.
func (w *world) value(t *testing.T, namespace, name, want string) *corev1.ConfigMap {
	t.Helper()
	return await(t, w.spoke, namespace, name, func(c *corev1.ConfigMap) bool { return c.Data["value"] == want })
}

// stays fails if a ConfigMap on the spoke changes or goes in the next moment.
func (w *world) stays(t *testing.T, was *corev1.ConfigMap) {
	t.Helper()
	testbed.Consistently(t, func() error {
		now := &corev1.ConfigMap{}
		if err := w.spoke.Client.Get(t.Context(), client.ObjectKeyFromObject(was), now); err != nil {
			return err
		}
		if now.UID != was.UID || now.Data["value"] != was.Data["value"] {
			return fmt.Errorf("ConfigMap %s changed: %v", was.Name, now.Data)
		}
		return nil
	})
}

func configMap(name, value string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: %s}\ndata: {value: %q}\n", name, value)
}

// resources is a Bundle's field with one ConfigMap.
func resources(name, value string) string {
	return fmt.Sprintf("resources: [{name: a.yaml, content: %q}]", configMap(name, value))
}

// chart prints its version and the value "value" in a ConfigMap named as the release.
func chart(version string) map[string]string {
	return map[string]string{
		"Chart.yaml":       "{apiVersion: v2, name: app, version: " + version + "}",
		"templates/a.yaml": configMap("{{ .Release.Name }}", "{{ .Chart.Version }} {{ .Values.value }}"),
	}
}

func jsonPatch(text string) client.Patch { return client.RawPatch(types.JSONPatchType, []byte(text)) }
