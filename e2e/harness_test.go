// Package e2e tests the whole system as its users meet it: the axle binary, its processes, kubectl and Git.
package e2e

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/local"
)

// scratch holds the binary and the shared fleet.
var scratch string

func TestMain(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "axle-e2e-"); err != nil {
		log.Fatal(err)
	}
	program, err := testbed.Axle()
	if err == nil {
		err = os.Symlink(program, filepath.Join(scratch, "axle"))
	}
	if err != nil {
		log.Fatal(err)
	}
	code := m.Run()
	_, _ = axle(scratch, "down")
	if code != 0 {
		log.Printf("the fleet's logs are in %s", scratch)
		return
	}
	_ = os.RemoveAll(scratch)
}

// axle runs the binary in a folder, so that its fleet is in .axle there.
func axle(dir string, args ...string) (string, error) {
	return run(dir, filepath.Join(scratch, "axle"), args...)
}

func run(dir, program string, args ...string) (string, error) {
	command := exec.Command(program, args...)
	command.Dir = dir
	out, err := command.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%s %s: %w\n%s", filepath.Base(program), strings.Join(args, " "), err, out)
	}
	return string(out), err
}

// fleet is a hub with spoke1 and spoke2, which the tests share and so must use one at a time.
type fleet struct {
	local.Folder
	hub, spoke1, spoke2 *testbed.Cluster
}

var startFleet = sync.OnceValues(func() (string, error) { return axle(scratch, "up", "--spokes", "2", "--simulate") })

func sharedFleet(t *testing.T) fleet {
	t.Helper()
	_, err := startFleet()
	testbed.Must(t, err)
	f := fleet{Folder: local.Folder(filepath.Join(scratch, ".axle"))}
	f.hub, f.spoke1, f.spoke2 = f.cluster(t, local.Hub), f.cluster(t, "spoke1"), f.cluster(t, "spoke2")
	return f
}

func (f fleet) cluster(t *testing.T, name string) *testbed.Cluster {
	t.Helper()
	return testbed.Connect(t, f.Kubeconfig(name))
}

// axle runs a command against the hub.
func (f fleet) axle(t *testing.T, args ...string) string {
	t.Helper()
	out, err := axle(scratch, append(args, "--kubeconfig", f.Kubeconfig(local.Hub))...)
	testbed.Must(t, err)
	return out
}

// signal signals the process whose ID is in a file of the folder.
func (f fleet) signal(t *testing.T, pidFile string, signal syscall.Signal) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(string(f.Folder), pidFile))
	testbed.Must(t, err)
	pid, err := strconv.Atoi(strings.TrimSpace(string(text)))
	testbed.Must(t, err)
	testbed.Must(t, syscall.Kill(pid, signal))
}

func managedCluster(name string) *clusterv1.ManagedCluster {
	return &clusterv1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Name: name}}
}

func (f fleet) patch(t *testing.T, obj client.Object, patch string, args ...any) {
	t.Helper()
	testbed.Must(t, f.hub.Client.Patch(t.Context(), obj, client.RawPatch(types.MergePatchType, fmt.Appendf(nil, patch, args...))))
}

// application is a Subscription to a repository of its own, placed on the clusters labelled with its name.
// It delivers one ConfigMap.
type application struct {
	fleet
	name string
}

func (f fleet) subscribe(t *testing.T, name, value string, clusters ...string) application {
	t.Helper()
	app := application{f, name}
	testbed.Must(t, os.MkdirAll(filepath.Join(f.Repositories(), name), 0o700))
	app.git(t, "init", "--initial-branch=main")
	app.release(t, value)
	url, err := f.GitURL(name)
	testbed.Must(t, err)
	f.hub.Apply(t, `
{apiVersion: v1, kind: Namespace, metadata: {name: %[1]s}}
---
{apiVersion: cluster.open-cluster-management.io/v1beta2, kind: ManagedClusterSetBinding, metadata: {name: global, namespace: %[1]s}, spec: {clusterSet: global}}
---
{apiVersion: cluster.open-cluster-management.io/v1beta1, kind: Placement, metadata: {name: app, namespace: %[1]s},
 spec: {predicates: [{requiredClusterSelector: {labelSelector: {matchLabels: {%[1]s: "yes"}}}}]}}
---
{apiVersion: apps.open-cluster-management.io/v1, kind: Channel,
 metadata: {name: app, namespace: %[1]s, annotations: {apps.open-cluster-management.io/reconcile-rate: high}}, spec: {type: Git, pathname: %[2]q}}
---
{apiVersion: apps.open-cluster-management.io/v1, kind: Subscription, metadata: {name: app, namespace: %[1]s},
 spec: {channel: %[1]s/app, placement: {placementRef: {kind: Placement, name: app}}}}`, name, url)
	for _, cluster := range clusters {
		app.label(t, cluster, "yes")
	}
	return app
}

func (a application) git(t *testing.T, args ...string) {
	t.Helper()
	settings := []string{"-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"}
	_, err := run(filepath.Join(a.Repositories(), a.name), "git", append(settings, args...)...)
	testbed.Must(t, err)
}

func (a application) commit(t *testing.T, content string) {
	t.Helper()
	testbed.Must(t, os.WriteFile(filepath.Join(a.Repositories(), a.name, "settings.yaml"), []byte(content), 0o600))
	a.git(t, "add", ".")
	a.git(t, "commit", "-m", "Change the settings")
}

func (a application) release(t *testing.T, value string) {
	t.Helper()
	a.commit(t, fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\ndata: {value: %q}\n", value))
}

func (a application) label(t *testing.T, cluster, value string) {
	t.Helper()
	a.patch(t, managedCluster(cluster), `{"metadata": {"labels": {%q: %q}}}`, a.name, value)
}

func (a application) settings() *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: a.name, Name: "settings"}}
}

// runs waits until a cluster has the value, and returns the UID of the object that holds it.
func (a application) runs(t *testing.T, cluster *testbed.Cluster, value string) types.UID {
	t.Helper()
	settings := a.settings()
	testbed.Eventually(t, func() error {
		if err := cluster.Client.Get(t.Context(), client.ObjectKeyFromObject(settings), settings); err != nil {
			return err
		}
		if got := settings.Data["value"]; got != value {
			return fmt.Errorf("the cluster runs %q, want %q", got, value)
		}
		return nil
	})
	return settings.UID
}

// keeps checks that a cluster reaches the value without its object having been deleted and made again.
func (a application) keeps(t *testing.T, cluster *testbed.Cluster, value string, uid types.UID) {
	t.Helper()
	if got := a.runs(t, cluster, value); got != uid {
		t.Fatalf("the application was recreated on the way to %q", value)
	}
}

func absent(t *testing.T, cluster *testbed.Cluster, obj client.Object) {
	t.Helper()
	testbed.Consistently(t, func() error {
		if err := cluster.Client.Get(t.Context(), client.ObjectKeyFromObject(obj), obj); !apierrors.IsNotFound(err) {
			return fmt.Errorf("%s is not absent: %w", obj.GetName(), err)
		}
		return nil
	})
}

func mustHold(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}
