package deploy

import (
	"embed"
	"encoding/base64"
	"errors"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/axlefleet/axle/pkg/join"
)

const agentPullSecret = "klusterlet-pull-secret"

//go:embed klusterlet
var klusterletFiles embed.FS

// Klusterlet is the agent of one cluster.
type Klusterlet struct {
	Cluster string
	Image   string
	// Bootstrap is the kubeconfig with which the agent first calls the hub.
	Bootstrap []byte
	// SpokeURL is the address of the cluster's own API server that the agent publishes, if any.
	SpokeURL string
	// PullSecret, if any, is the .dockerconfigjson with which the cluster pulls Image.
	PullSecret []byte
	// PodPatch, if any, is a strategic merge patch of the agent's PodSpec.
	PodPatch map[string]any
}

// KlusterletCRDs returns the definitions that the agent installs on its cluster when it starts.
func KlusterletCRDs() ([]*unstructured.Unstructured, error) {
	return read(klusterletFiles, "klusterlet/crds")
}

// ClusterClaimCRD returns the one of them that people write objects of, perhaps before the agent runs.
func ClusterClaimCRD() ([]*unstructured.Unstructured, error) {
	return read(klusterletFiles, "klusterlet/crds/cluster.open-cluster-management.io_clusterclaims.yaml")
}

// Objects returns what installs the agent, in the order to apply it.
func (k Klusterlet) Objects() ([]*unstructured.Unstructured, error) {
	objects, err := read(klusterletFiles, "klusterlet/klusterlet.yaml")
	objects = slices.DeleteFunc(objects, func(obj *unstructured.Unstructured) bool {
		return obj.GetName() == agentPullSecret && len(k.PullSecret) == 0
	})
	for _, obj := range objects {
		switch {
		case obj.GetName() == join.BootstrapSecret:
			obj.Object["data"] = map[string]any{join.KubeconfigKey: base64.StdEncoding.EncodeToString(k.Bootstrap)}
		case obj.GetName() == agentPullSecret:
			obj.Object["data"] = map[string]any{corev1.DockerConfigJsonKey: base64.StdEncoding.EncodeToString(k.PullSecret)}
		case obj.GetKind() == "Deployment":
			err = errors.Join(err, k.configure(obj))
		}
	}
	return objects, err
}

func (k Klusterlet) configure(deployment *unstructured.Unstructured) error {
	labels := deployment.GetLabels()
	labels[clusterv1.ClusterNameLabelKey] = k.Cluster
	deployment.SetLabels(labels)

	if len(k.PullSecret) > 0 {
		secrets := []any{map[string]any{"name": agentPullSecret}}
		if err := unstructured.SetNestedSlice(deployment.Object, secrets, "spec", "template", "spec", "imagePullSecrets"); err != nil {
			return err
		}
	}
	path := []string{"spec", "template", "spec", "containers"}
	containers, _, err := unstructured.NestedSlice(deployment.Object, path...)
	if err != nil {
		return err
	}
	container := containers[0].(map[string]any)
	args := append(container["args"].([]any), "--cluster-name="+k.Cluster)
	if k.SpokeURL != "" {
		args = append(args, "--spoke-external-server-urls="+k.SpokeURL)
	}
	container["image"], container["args"] = k.Image, args
	if err := unstructured.SetNestedSlice(deployment.Object, containers, path...); err != nil || len(k.PodPatch) == 0 {
		return err
	}
	spec := map[string]any{"template": map[string]any{"spec": k.PodPatch}}
	if k.PodPatch["hostNetwork"] == true {
		// Two pods cannot share a node's ports, so the old one must go first.
		spec["strategy"] = map[string]any{"rollingUpdate": map[string]any{"maxSurge": int64(0), "maxUnavailable": int64(1)}}
	}
	deployment.Object, err = strategicpatch.StrategicMergeMapPatch(deployment.Object, map[string]any{"spec": spec}, &appsv1.Deployment{})
	return err
}
