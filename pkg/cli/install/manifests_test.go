package install_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/axlefleet/axle/deploy"
	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/kube"
)

// overlay writes the kustomization that docs/install.md shows, over a copy of deploy/ and with that base.
func overlay(t *testing.T, base string) string {
	t.Helper()
	manual, err := os.ReadFile(filepath.Join(testbed.Root(), "docs", "install.md"))
	testbed.Must(t, err)
	_, text, _ := strings.Cut(string(manual), "```yaml\n")
	text, _, _ = strings.Cut(text, "```")
	dir := t.TempDir()
	testbed.Must(t, os.CopyFS(filepath.Join(dir, "deploy"), os.DirFS(filepath.Join(testbed.Root(), "deploy"))))
	testbed.Must(t, os.WriteFile(filepath.Join(dir, "kustomization.yaml"), []byte(strings.Replace(text, "deploy/hub", base, 1)), 0o600))
	return dir
}

func byName(objects []*unstructured.Unstructured) map[string]any {
	named := map[string]any{}
	for _, obj := range objects {
		if obj.GetKind() == "Deployment" {
			// Go's types add empty fields that mean nothing.
			deployment := &appsv1.Deployment{}
			_ = runtime.DefaultUnstructuredConverter.FromUnstructured(obj.Object, deployment)
			obj.Object, _ = runtime.DefaultUnstructuredConverter.ToUnstructured(deployment)
		}
		named[kube.Describe(obj.GetKind(), obj)] = obj.Object
	}
	return named
}

func TestKustomizationsHoldWhatInitInstalls(t *testing.T) {
	printed := axle(t, 0, "", "init", "--dry-run", "--image=registry.example.com/axle:v1", "--hub-url=https://api.hub.example.com:6443")
	all := testbed.Parse(t, printed)
	older := slices.DeleteFunc(slices.Clone(all), func(obj *unstructured.Unstructured) bool {
		return strings.HasPrefix(obj.GetKind(), "MutatingAdmissionPolicy")
	})
	for base, installed := range map[string][]*unstructured.Unstructured{"deploy/hub": all, "deploy/hub-before-1.36": older} {
		built, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(filesys.MakeFsOnDisk(), overlay(t, base))
		testbed.Must(t, err)
		text, err := built.AsYaml()
		testbed.Must(t, err)
		// Kustomize wraps folded text anew, which means nothing to CEL.
		sameWords := cmp.Comparer(func(a, b string) bool { return slices.Equal(strings.Fields(a), strings.Fields(b)) })
		if diff := cmp.Diff(byName(installed), byName(testbed.Parse(t, string(text))), sameWords); diff != "" {
			t.Errorf("run make generate; init and %s differ:\n%.2000s", base, diff)
		}
	}
}

func TestKubectlInstallsTheHubAndInitTakesItOver(t *testing.T) {
	kubectl, cluster := testbed.Program(t, "kubectl"), testbed.Start(t)
	apply := exec.Command(kubectl, "apply", "-k", overlay(t, "deploy/hub-before-1.36"), "--kubeconfig", cluster.Kubeconfig, "--cache-dir", t.TempDir())
	if out, err := apply.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	spec := func() appsv1.DeploymentSpec {
		hub := &appsv1.Deployment{}
		testbed.Must(t, cluster.Client.Get(t.Context(), client.ObjectKey{Namespace: deploy.HubNamespace, Name: deploy.HubName}, hub))
		return hub.Spec
	}
	before := spec()
	axle(t, 0, "Installed the hub", "init", "--wait=false", "--kubeconfig", cluster.Kubeconfig, "--image=registry.example.com/axle:v1", "--hub-url=https://api.hub.example.com:6443")
	if diff := cmp.Diff(before, spec()); diff != "" {
		t.Errorf("init changed the Deployment that kubectl had installed:\n%s", diff)
	}
}

func TestPodsMeetTheRestrictedLevelAsAnyUser(t *testing.T) {
	cluster := shared(t)
	cluster.Apply(t, `{apiVersion: v1, kind: Namespace, metadata: {name: restricted, labels: {pod-security.kubernetes.io/enforce: restricted}}}`)
	hub, err := deploy.HubFor(deploy.HubOptions{Image: "axle", ShowbackClaim: "costs", PullSecret: "mirror", AssignsGroups: true})
	testbed.Must(t, err)
	agent, err := deploy.Klusterlet{Cluster: "edge", Image: "axle", PullSecret: []byte("{}")}.Objects()
	testbed.Must(t, err)
	deployments := slices.DeleteFunc(append(hub, agent...), func(obj *unstructured.Unstructured) bool { return obj.GetKind() != "Deployment" })
	if len(deployments) != 2 {
		t.Fatalf("%d Deployments, want the hub's and the agent's", len(deployments))
	}
	for _, obj := range deployments {
		var deployment appsv1.Deployment
		testbed.Must(t, runtime.DefaultUnstructuredConverter.FromUnstructured(obj.Object, &deployment))
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "restricted", Name: obj.GetName()}, Spec: deployment.Spec.Template.Spec}
		cluster.Apply(t, `{apiVersion: v1, kind: ServiceAccount, metadata: {name: %s, namespace: restricted}}`, pod.Spec.ServiceAccountName)
		testbed.Eventually(t, func() error { return cluster.Client.Create(t.Context(), pod.DeepCopy(), client.DryRunAll) })

		security, container := pod.Spec.SecurityContext, &pod.Spec.Containers[0]
		if security.RunAsUser != nil || security.FSGroup != nil || container.SecurityContext.RunAsUser != nil {
			t.Errorf("%s names a user or group, which OpenShift assigns", pod.Name)
		}
		if requests := container.Resources.Requests; requests.Cpu().IsZero() || requests.Memory().IsZero() {
			t.Errorf("%s requests only %v", pod.Name, requests)
		}
		container.SecurityContext.Capabilities = nil
		if err := cluster.Client.Create(t.Context(), pod, client.DryRunAll); err == nil || !strings.Contains(err.Error(), "violates PodSecurity") {
			t.Errorf("the level is not enforced, so this test shows nothing: %v", err)
		}
	}
}
