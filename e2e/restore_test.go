package e2e

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	workv1 "open-cluster-management.io/api/work/v1"
	workv1alpha1 "open-cluster-management.io/api/work/v1alpha1"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/local"
)

// ownFleet is for a test that does to a hub what no other test could work with.
func ownFleet(t *testing.T) fleet {
	dir, err := os.MkdirTemp(scratch, "fleet-")
	testbed.Must(t, err)
	t.Cleanup(func() { _, _ = axle(dir, "down", "--dir", dir) })
	return fleet{Folder: local.Folder(dir)}
}

func (f *fleet) up(t *testing.T, args ...string) {
	t.Helper()
	_, err := axle(scratch, append([]string{"up", "--dir", string(f.Folder)}, args...)...)
	testbed.Must(t, err)
	f.hub = f.cluster(t, local.Hub)
}

// loseHub kills the hub, deletes its store and any other of its files, and starts what is left.
func (f *fleet) loseHub(t *testing.T, files ...string) {
	t.Helper()
	f.signal(t, "hub.pid", syscall.SIGKILL)
	for _, name := range append(files, "etcd") {
		testbed.Eventually(t, func() error { return os.RemoveAll(filepath.Join(string(f.Folder), "clusters", local.Hub, name)) })
	}
	f.up(t)
}

func banner() *workv1alpha1.ManifestWorkReplicaSet {
	return &workv1alpha1.ManifestWorkReplicaSet{ObjectMeta: metav1.ObjectMeta{Namespace: "stock", Name: "banner"}}
}

// depot installs the site of testdata/depot.yaml, and leaves its banner undone to the first of two revisions.
func (f fleet) depot(t *testing.T) *testbed.Cluster {
	f.prerequisites(t, "depot", "release", "pull", "bmc")
	objects, err := testbed.Files("testdata/depot.yaml")()
	testbed.Must(t, err)
	for _, obj := range objects {
		testbed.Eventually(t, func() error { return f.hub.Client.Create(t.Context(), obj) })
	}
	f.hub.AwaitCondition(t, objects[0], "Provisioned", "True")
	f.awaitRollouts(t, 5)
	depot, app := f.cluster(t, "depot"), application{f, "default"}
	f.patch(t, banner(), `{"spec": {"manifestWorkTemplate": {"workload": {"manifests": [
		{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "settings", "namespace": "default"}, "data": {"value": "two"}}]}}}}`)
	app.runs(t, depot, "two")
	f.axle(t, "rollout", "undo", "manifestworkreplicaset/banner", "-n", "stock")
	app.runs(t, depot, "one")
	f.awaitRollouts(t, 5)
	return depot
}

// awaitRollouts waits until there are that many, each ready on the depot, whose agent has seen all of its works.
func (f fleet) awaitRollouts(t *testing.T, count int) {
	t.Helper()
	testbed.Eventually(t, func() error {
		rollouts, works := &axlev1.RolloutList{}, &workv1.ManifestWorkList{}
		faults := []error{f.hub.Client.List(t.Context(), rollouts), f.hub.Client.List(t.Context(), works)}
		for _, r := range rollouts.Items {
			if ready, all, _ := strings.Cut(r.Status.Ready, "/"); ready != all || all == "0" || all == "" {
				faults = append(faults, fmt.Errorf("%s is ready on %s: %v", r.Name, r.Status.Ready, r.Status.Causes))
			}
		}
		for _, work := range works.Items {
			if work.Annotations[axlev1.RestoredAnnotation] == fmt.Sprint(work.Generation) {
				faults = append(faults, fmt.Errorf("the agent has not accepted the restored work %s: %v", work.Name, work.Status.Conditions))
			}
		}
		if len(rollouts.Items) != count {
			faults = append(faults, fmt.Errorf("there are %d rollouts, want %d", len(rollouts.Items), count))
		}
		return errors.Join(faults...)
	})
}

// identities gives the UID of each object of some kinds, with its generation, or its version if it has none.
func identities(t *testing.T, cluster *testbed.Cluster, kinds ...string) map[string]string {
	t.Helper()
	found := map[string]string{}
	for _, kind := range kinds {
		list := &unstructured.UnstructuredList{}
		apiVersion, name, _ := strings.Cut(kind, " ")
		list.SetAPIVersion(apiVersion)
		list.SetKind(name + "List")
		testbed.Must(t, cluster.Client.List(t.Context(), list))
		for _, obj := range list.Items {
			version := "generation " + fmt.Sprint(obj.GetGeneration())
			if obj.GetGeneration() == 0 {
				version = "version " + obj.GetResourceVersion()
			}
			// The agent's own Secrets hold its credentials, which a new hub replaces.
			if name != "Secret" || obj.GetNamespace() != agentNamespace().Name {
				found[fmt.Sprint(name, " ", obj.GetNamespace(), "/", obj.GetName())] = fmt.Sprint(obj.GetUID(), " ", version)
			}
		}
	}
	return found
}

func workloads(t *testing.T, spoke *testbed.Cluster) map[string]string {
	return identities(t, spoke, "v1 Namespace", "v1 ConfigMap", "v1 Secret", "v1 Pod", "apps/v1 Deployment",
		"axlefleet.io/v1alpha1 Release", "axlefleet.io/v1alpha1 NamespaceSet", "work.open-cluster-management.io/v1 AppliedManifestWork")
}

// withChart adds a chart to the next commit. Its release is named after the Subscription's UID.
func (a application) withChart(t *testing.T) {
	for name, content := range map[string]string{
		"Chart.yaml":       "{apiVersion: v2, name: scales, version: 1.0.0}",
		"templates/a.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ .Release.Name }}\n",
	} {
		path := filepath.Join(a.Repositories(), a.name, "scales", name)
		testbed.Must(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)))
	}
}

func TestRestoreReinstallsNoSiteAndRestartsNoWorkload(t *testing.T) {
	t.Parallel()
	f := ownFleet(t)
	f.up(t, "--simulate")
	depot := f.depot(t)
	f.recordRelease(t)
	app := f.subscribe(t, "weigh", "saved", "depot")
	app.runs(t, depot, "saved")
	f.awaitRollouts(t, 6)
	file := filepath.Join(t.TempDir(), "hub.backup")
	f.axle(t, "backup", file)

	// As in any real loss, the fleet has moved on since the backup.
	app.withChart(t)
	app.release(t, "later")
	app.runs(t, depot, "later")
	f.awaitRollouts(t, 6)
	depot.Quiet(t)
	before := workloads(t, depot)
	unchanged := func(when string) {
		t.Helper()
		if diff := cmp.Diff(before, workloads(t, depot)); diff != "" {
			t.Fatalf("%s, the site differs:\n%s", when, diff)
		}
	}

	f.loseHub(t)
	unchanged("with an empty hub")
	mustHold(t, f.axle(t, "restore", file), "agents reconnect by themselves")
	f.awaitRollouts(t, 6)
	f.hub.Quiet(t)
	unchanged("after the restore")
	mustHold(t, f.axle(t, "rollout", "status", "manifestworkreplicaset/banner", "-n", "stock"), "pinned")

	f.axle(t, "backup", file)
	f.loseHub(t, "ca.crt", "admin.crt", "token.key")
	mustHold(t, f.axle(t, "restore", file, "--dry-run"), "agents cannot reconnect")
	f.axle(t, "restore", file, "--reimport")
	f.awaitRollouts(t, 6)
	unchanged("after a restore under a new authority")

	// The hub is in charge again: of history, and of what a site no longer asks for.
	f.axle(t, "rollout", "undo", "--cancel", "manifestworkreplicaset/banner", "-n", "stock")
	application{f, "default"}.runs(t, depot, "two")
	site := testbed.Parse(t, `{apiVersion: siteconfig.open-cluster-management.io/v1alpha1, kind: ClusterInstance, metadata: {name: depot, namespace: depot}}`)[0]
	f.patch(t, site, `{"spec": {"extraLabels": null}}`)
	depot.AwaitGone(t, application{f, "default"}.settings())
}
