// Package testbed gives tests a real API server: the one that axle up embeds, in a process of its own.
package testbed

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/deploy"
	"github.com/axlefleet/axle/pkg/kube"
)

const fieldManager = "test"

// Cluster is a running API server with Kubernetes' own controllers and no nodes.
type Cluster struct {
	// Client is uncached, and has the administrator's rights, as do Config and Kubeconfig.
	Client     client.WithWatch
	Config     *rest.Config
	Kubeconfig string

	stop func()
}

// Manifests lists objects to install before Kubernetes' controllers start,
// so that the garbage collector knows their CRDs from the first moment.
type Manifests func() ([]*unstructured.Unstructured, error)

// Hub is what axle init installs, less the Deployment: tests run the controllers themselves.
func Hub() ([]*unstructured.Unstructured, error) {
	objects, err := deploy.Hub()
	return slices.DeleteFunc(objects, func(obj *unstructured.Unstructured) bool { return obj.GetKind() == "Deployment" }), err
}

// Start runs a cluster for one test.
func Start(t testing.TB, install ...Manifests) *Cluster {
	t.Helper()
	cluster, err := start(install)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(cluster.stop)
	return cluster
}

// Once returns a function that gives every test of a package the same cluster, started on first use.
// The package's TestMain must call Main.
func Once(install ...Manifests) func(testing.TB) *Cluster {
	shared := sync.OnceValues(func() (*Cluster, error) {
		cluster, err := start(install)
		if err == nil {
			atExit.Store(cluster, nil)
		}
		return cluster, err
	})
	return func(t testing.TB) *Cluster {
		t.Helper()
		cluster, err := shared()
		if err != nil {
			t.Fatal(err)
		}
		return cluster
	}
}

var atExit sync.Map

// Main runs a package's tests, then stops the clusters that they shared.
func Main(m *testing.M) {
	m.Run()
	for cluster := range atExit.Range {
		cluster.(*Cluster).stop()
	}
}

// Stop ends the cluster early, as an outage would.
func (c *Cluster) Stop() { c.stop() }

func start(install []Manifests) (*Cluster, error) {
	program, err := ControlPlane()
	if err != nil {
		return nil, fmt.Errorf("building the control plane: %w", err)
	}
	dir, err := os.MkdirTemp("", "axle-test-")
	if err != nil {
		return nil, err
	}
	logs, err := os.Create(filepath.Join(dir, "log"))
	if err != nil {
		return nil, err
	}
	defer func() { _ = logs.Close() }()
	process := exec.Command(program, dir)
	process.Stderr = logs
	input, inErr := process.StdinPipe()
	output, outErr := process.StdoutPipe()
	if err := errors.Join(inErr, outErr, process.Start()); err != nil {
		return nil, err
	}
	cluster := &Cluster{Kubeconfig: filepath.Join(dir, "kubeconfig"), stop: sync.OnceFunc(func() {
		_ = process.Process.Kill()
		_ = process.Wait()
		_ = os.RemoveAll(dir)
	})}
	if _, err = bufio.NewReader(output).ReadString('\n'); err != nil {
		text, _ := os.ReadFile(logs.Name())
		err = fmt.Errorf("the control plane did not start:\n%s", text)
	} else if err = cluster.connect(install); err == nil {
		_, err = io.WriteString(input, "\n")
	}
	if err != nil {
		cluster.stop()
		return nil, err
	}
	return cluster, nil
}

// Connect reaches a cluster that something else runs.
func Connect(t testing.TB, kubeconfig string) *Cluster {
	t.Helper()
	cluster := &Cluster{Kubeconfig: kubeconfig}
	Must(t, cluster.connect(nil))
	return cluster
}

func (c *Cluster) connect(install []Manifests) error {
	config, err := clientcmd.BuildConfigFromFlags("", c.Kubeconfig)
	if err != nil {
		return err
	}
	c.Config = kube.Unthrottled(config)
	if c.Client, err = kube.NewClient(config); err != nil {
		return err
	}
	for _, manifests := range install {
		objects, err := manifests()
		if err != nil {
			return err
		}
		if err := kube.Install(context.Background(), c.Client, fieldManager, objects); err != nil {
			return err
		}
	}
	return nil
}
