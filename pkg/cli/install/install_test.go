package install_test

import (
	"bytes"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/deploy"
	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/cli/command"
	"github.com/axlefleet/axle/pkg/cli/install"
)

var shared = testbed.Once()

func TestMain(m *testing.M) { testbed.Main(m) }

func axle(t *testing.T, wantCode int, wantText string, args ...string) string {
	t.Helper()
	var out bytes.Buffer
	code := command.Run(t.Context(), args, genericiooptions.IOStreams{Out: &out, ErrOut: &out}, install.Commands)
	if code != wantCode || !strings.Contains(out.String(), wantText) {
		t.Fatalf("axle %v exited %d, want %d with %q:\n%.2000s", args, code, wantCode, wantText, out.String())
	}
	return out.String()
}

func TestInitWaitsUntilTheOriginalIsStopped(t *testing.T) {
	cluster := shared(t)
	const original = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: fleet-controller, namespace: default}, spec: {replicas: %d,
  selector: {matchLabels: {app: fleet}}, template: {metadata: {labels: {app: fleet}}, spec: {containers: [{name: c, image: c}]}}}}`
	args := []string{"init", "--wait=false", "--kubeconfig", cluster.Kubeconfig}
	cluster.Apply(t, original, 1)
	axle(t, 1, "scale Deployment default/fleet-controller to 0", args...)

	deployment := cluster.Apply(t, original, 0)[0]
	testbed.Must(t, cluster.Client.Delete(t.Context(), deployment))
	axle(t, 0, "Installed the hub", args...)
	axle(t, 1, "waiting for Deployment open-cluster-management/axle-hub", append(args, "--wait", "--timeout=1ms")...)
}

func TestInitPrintsManifestsWithoutACluster(t *testing.T) {
	axle(t, 0, "--agent-image=mirror.example.com/axle:v1", "init", "--dry-run", "--hub-url=https://hub.example.com", "--image=mirror.example.com/axle:v1")
	axle(t, 2, "is not https://", "init", "--dry-run", "--hub-url=hub.example.com")
}

func TestInitFitsThePodToTheCluster(t *testing.T) {
	cluster, hub := shared(t), &appsv1.Deployment{}
	args := []string{"init", "--wait=false", "--kubeconfig", cluster.Kubeconfig, "--image-pull-secret=mirror", "--showback-claim=costs"}
	install := func() {
		axle(t, 0, "Installed the hub", args...)
		hub = &appsv1.Deployment{}
		testbed.Must(t, cluster.Client.Get(t.Context(), client.ObjectKey{Namespace: deploy.HubNamespace, Name: deploy.HubName}, hub))
	}
	axle(t, 1, "there is no Secret open-cluster-management/mirror", args...)
	cluster.Namespace(t, deploy.HubNamespace)
	cluster.Apply(t, `{apiVersion: v1, kind: Secret, metadata: {name: mirror, namespace: open-cluster-management},
  type: kubernetes.io/dockerconfigjson, stringData: {.dockerconfigjson: "{}"}}`)
	install()
	if pod := hub.Spec.Template.Spec; len(pod.ImagePullSecrets) != 1 || pod.SecurityContext.FSGroup == nil {
		t.Errorf("on Kubernetes the pod needs its pull secret, and a group to own its volume: %v", &pod)
	}

	// A stand-in for OpenShift's API, which is all that init looks for.
	cluster.Install(t, func() ([]*unstructured.Unstructured, error) {
		return testbed.Parse(t, `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition,
  metadata: {name: securitycontextconstraints.security.openshift.io},
  spec: {group: security.openshift.io, scope: Cluster, names: {kind: SecurityContextConstraints, plural: securitycontextconstraints},
    versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}`), nil
	})
	install()
	if group := hub.Spec.Template.Spec.SecurityContext.FSGroup; group != nil {
		t.Errorf("OpenShift would refuse fsGroup %d", *group)
	}
}
