package e2e

import (
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/local/controlplane"
)

func TestDemoRunsToTheEndInAnEmptyFolder(t *testing.T) {
	dir := t.TempDir()
	t.Cleanup(func() { _, _ = axle(dir, "down") })
	for range 2 {
		out, err := axle(dir, "demo")
		testbed.Must(t, err)
		mustHold(t, out, "Simulated:", "Delivered the application")
	}

	mine := filepath.Join(dir, ".axle", "notes.txt")
	testbed.Must(t, os.WriteFile(mine, nil, 0o600))
	out, err := axle(dir, "down", "--purge")
	testbed.Must(t, err)
	mustHold(t, out, "edge-1", "hub")
	if left, _ := filepath.Glob(filepath.Join(dir, ".axle", "*")); len(left) != 1 || left[0] != mine {
		t.Errorf("purge left %v, want only the user's own file", left)
	}
}

func TestUpRefusesATakenPortAndLeavesNothingRunning(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	testbed.Must(t, err)
	defer taken.Close()
	dir := t.TempDir()
	out, err := axle(dir, "up", "--spokes", "1", "--listen", taken.Addr().String())
	if err == nil {
		t.Error("axle up succeeded")
	}
	mustHold(t, out, taken.Addr().String()+" is taken")
	out, err = axle(dir, "down")
	testbed.Must(t, err)
	mustHold(t, out, "Nothing was running")
}

func TestUpRefusesAFolderInUse(t *testing.T) {
	dir := t.TempDir()
	folder, err := os.Open(dir)
	testbed.Must(t, err)
	defer folder.Close()
	testbed.Must(t, syscall.Flock(int(folder.Fd()), syscall.LOCK_EX))
	out, err := axle(dir, "up", "--dir", dir)
	if err == nil {
		t.Error("axle up succeeded")
	}
	mustHold(t, out, "is in use")
}

func TestUpRefusesAFolderThatLacksKubernetes(t *testing.T) {
	dir := t.TempDir()
	out, err := axle(dir, "up", "--kubernetes", dir)
	if left, _ := os.ReadDir(dir); err == nil || len(left) > 0 {
		t.Errorf("axle up gave %v, and left %v", err, left)
	}
	mustHold(t, out, dir)
}

// kubernetesVersion is that of the Kubernetes that the suite was asked to run on.
func kubernetesVersion(t *testing.T) string {
	dir := os.Getenv(controlplane.KubernetesVariable)
	if dir == "" {
		return "v1.37."
	}
	out, err := run(dir, filepath.Join(dir, "kube-apiserver"), "--version")
	testbed.Must(t, err)
	return strings.TrimSpace(strings.TrimPrefix(out, "Kubernetes "))
}

func TestKubectlAndOcWork(t *testing.T) {
	for _, name := range []string{"kubectl", "oc"} {
		t.Run(name, func(t *testing.T) {
			program, f := testbed.Program(t, name), sharedFleet(t)
			for _, c := range []struct{ args, want []string }{
				{[]string{"version"}, []string{"Version: " + kubernetesVersion(t)}},
				{[]string{"explain", "clusterinstance.spec.nodes"}, []string{"bmcAddress", "bootMACAddress"}},
				{[]string{"get", "managedclusters"}, []string{"HUB ACCEPTED", "AVAILABLE", "local-cluster", "spoke2"}},
				{[]string{"wait", "--for=condition=ManagedClusterConditionAvailable", "managedcluster/spoke1"}, []string{"condition met"}},
			} {
				out, err := run(scratch, program, append(c.args, "--kubeconfig", f.hub.Kubeconfig, "--cache-dir", t.TempDir())...)
				testbed.Must(t, err)
				mustHold(t, out, c.want...)
			}
		})
	}
}
