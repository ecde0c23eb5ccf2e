package registration_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/hub/registration/importer"
	"github.com/axlefleet/axle/pkg/kube"
)

func TestAnAgentIsGivenTheHubsPullSecret(t *testing.T) {
	const credentials = `{"auths": {"mirror.example.com": {"auth": "dXNlcjpwYXNz"}}}`
	h, options := &hub{Cluster: shared(t)}, importer.Options{AgentPullSecretFile: filepath.Join(t.TempDir(), "config.json")}
	testbed.Must(t, os.WriteFile(options.AgentPullSecretFile, []byte("user:hunter2"), 0o600))
	mgr, err := kube.NewManager(h.Config)
	testbed.Must(t, err)
	if err := importer.Setup(mgr, options); err == nil || !strings.Contains(err.Error(), "not a .dockerconfigjson") || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("a file of another sort gave: %v", err)
	}

	testbed.Must(t, os.WriteFile(options.AgentPullSecretFile, []byte(credentials), 0o600))
	h.start(t, options)
	h.admit(t, "mirrored")
	objects, err := importer.Objects(h.importSecret(t, "mirrored"))
	testbed.Must(t, err)
	var secret corev1.Secret
	var agent appsv1.Deployment
	for _, obj := range objects {
		if obj.Object["type"] == string(corev1.SecretTypeDockerConfigJson) {
			testbed.Must(t, runtime.DefaultUnstructuredConverter.FromUnstructured(obj.Object, &secret))
		} else if obj.GetKind() == "Deployment" {
			testbed.Must(t, runtime.DefaultUnstructuredConverter.FromUnstructured(obj.Object, &agent))
		}
	}
	used := agent.Spec.Template.Spec.ImagePullSecrets
	if got := secret.Data[corev1.DockerConfigJsonKey]; string(got) != credentials || len(used) != 1 || used[0].Name != secret.Name {
		t.Errorf("the agent pulls with %v, and Secret %q holds %q", used, secret.Name, got)
	}
}
