package cluster_test

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/pflag"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/agent"
	"github.com/axlefleet/axle/pkg/cli/cluster"
	"github.com/axlefleet/axle/pkg/cli/command"
	"github.com/axlefleet/axle/pkg/hub/registration"
	"github.com/axlefleet/axle/pkg/join"
)

const (
	available = clusterv1.ManagedClusterConditionAvailable
	// configWork is a work, by name and cluster, that makes a ConfigMap of the same name with the given value.
	configWork = `
apiVersion: work.open-cluster-management.io/v1
kind: ManifestWork
metadata: {name: %[1]s, namespace: %[2]s}
spec: {workload: {manifests: [{apiVersion: v1, kind: ConfigMap, metadata: {name: %[1]s, namespace: default}, data: {value: %[3]s}}]}}`
)

var sharedHub, sharedSpoke = testbed.Once(testbed.Hub), testbed.Once()

func TestMain(m *testing.M) { testbed.Main(m) }

func startHub(t *testing.T) *testbed.Cluster {
	hub := sharedHub(t)
	hub.RunManager(t, func(ctx context.Context, mgr ctrl.Manager) error {
		return registration.Setup(ctx, mgr, registration.Options{})
	}, registration.Cache())
	return hub
}

func run(ctx context.Context, hub *testbed.Cluster, args ...string) (code int, stdout, stderr string) {
	var out, errOut bytes.Buffer
	streams := genericiooptions.IOStreams{In: strings.NewReader(""), Out: &out, ErrOut: &errOut}
	code = command.Run(ctx, append(args, "--kubeconfig", hub.Kubeconfig), streams, cluster.Commands)
	return code, out.String(), errOut.String()
}

// axle runs a command line, checks its exit code and that it says something, and returns its result.
func axle(t *testing.T, hub *testbed.Cluster, line string, wantCode int, wantText string) string {
	t.Helper()
	code, stdout, stderr := run(t.Context(), hub, strings.Fields(line)...)
	if code != wantCode || !strings.Contains(stdout+stderr, wantText) {
		t.Fatalf("axle %s: want exit code %d and %q, got %d:\n%s%s", line, wantCode, wantText, code, stdout, stderr)
	}
	return stdout
}

// runKlusterlet does a node's part: it runs the imported Deployment's program with its arguments, Secret and token.
func runKlusterlet(t *testing.T, spoke *testbed.Cluster) (stop func()) {
	t.Helper()
	deployment, secret := &appsv1.Deployment{ObjectMeta: in(join.AgentNamespace, join.AgentDeployment)}, &corev1.Secret{ObjectMeta: in(join.AgentNamespace, join.BootstrapSecret)}
	read(t, spoke, deployment)
	read(t, spoke, secret)
	options, flags := agent.Options{}, pflag.NewFlagSet("", pflag.ContinueOnError)
	options.AddFlags(flags)
	testbed.Must(t, flags.Parse(deployment.Spec.Template.Spec.Containers[0].Args))
	testbed.Must(t, options.Validate())
	options.MetricsAddress, options.ProbeAddress = "127.0.0.1:0", "127.0.0.1:0"
	options.BootstrapKubeconfig = filepath.Join(t.TempDir(), "kubeconfig")
	testbed.Must(t, os.WriteFile(options.BootstrapKubeconfig, secret.Data["kubeconfig"], 0o600))
	config := spoke.ServiceAccount(t, join.AgentNamespace, deployment.Spec.Template.Spec.ServiceAccountName)
	return testbed.Go(t, func(ctx context.Context) error { return agent.Run(ctx, config, options) })
}

func in(namespace, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: namespace, Name: name}
}

func read(t *testing.T, c *testbed.Cluster, obj client.Object) {
	t.Helper()
	testbed.Eventually(t, func() error { return c.Client.Get(t.Context(), client.ObjectKeyFromObject(obj), obj) })
}

func patch(t *testing.T, c *testbed.Cluster, obj client.Object, text string) {
	t.Helper()
	testbed.Must(t, c.Client.Patch(t.Context(), obj, client.RawPatch(types.MergePatchType, []byte(text))))
}
