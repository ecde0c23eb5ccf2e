package importer

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"strings"

	corev1 "k8s.io/api/core/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/yaml"

	"github.com/axlefleet/axle/deploy"
	"github.com/axlefleet/axle/pkg/join"
)

// Annotations of a ManagedCluster that shape its agent's pod. They do not apply to the hub's own agent.
const (
	// PodAnnotation is a strategic merge patch of the PodSpec, in JSON or YAML. The container is named klusterlet.
	PodAnnotation = "axlefleet.io/agent-pod"
	// RegistryAnnotation is put before the image's name, to pull it from a mirror.
	RegistryAnnotation = "axlefleet.io/agent-registry"
)

// ACM's annotations.
const (
	nodeSelectorAnnotation = "open-cluster-management/nodeSelector"
	tolerationsAnnotation  = "open-cluster-management/tolerations"
	deployModeAnnotation   = "import.open-cluster-management.io/klusterlet-deploy-mode"
)

// wishes are the values of the annotations that shape an agent.
type wishes struct{ pod, registry, nodeSelector, tolerations string }

func shapeOf(cluster *clusterv1.ManagedCluster) wishes {
	given := cluster.Annotations
	wanted := wishes{nodeSelector: given[nodeSelectorAnnotation], tolerations: given[tolerationsAnnotation]}
	// To choose the hub's own agent's image would be to administer the hub.
	if cluster.Labels[selfLabel] != "true" {
		wanted.pod, wanted.registry = given[PodAnnotation], given[RegistryAnnotation]
	}
	return wanted
}

// shape changes an agent as its cluster's annotations ask.
func shape(agent *deploy.Klusterlet, cluster *clusterv1.ManagedCluster) error {
	wanted := shapeOf(cluster)
	if wanted.registry != "" {
		agent.Image = path.Join(wanted.registry, agent.Image)
	}
	var pod corev1.PodSpec
	var patch map[string]any
	if err := decode(PodAnnotation, wanted.pod, &pod, &patch); err != nil {
		return err
	}
	var nodeSelector, tolerations any
	err := errors.Join(
		decode(nodeSelectorAnnotation, wanted.nodeSelector, &pod.NodeSelector, &nodeSelector),
		decode(tolerationsAnnotation, wanted.tolerations, &pod.Tolerations, &tolerations),
	)
	agent.PodPatch = map[string]any{}
	for field, value := range map[string]any{"nodeSelector": nodeSelector, "tolerations": tolerations} {
		if value != nil {
			agent.PodPatch[field] = value
		}
	}
	maps.Copy(agent.PodPatch, patch)
	return err
}

func shapeable(cluster *clusterv1.ManagedCluster) bool {
	return shape(&deploy.Klusterlet{}, cluster) == nil
}

// decode reads an annotation as its type, to check it, and as written, which keeps a patch's nulls and omissions.
func decode(annotation, text string, typed, written any) error {
	err := yaml.UnmarshalStrict([]byte(text), typed)
	if err == nil {
		err = yaml.Unmarshal([]byte(text), written)
	}
	if err != nil {
		return fmt.Errorf("annotation %s: %w", annotation, err)
	}
	return nil
}

// checkAnnotations fails if a cluster asks for an agent that cannot be made.
func checkAnnotations(cluster *clusterv1.ManagedCluster) error {
	if strings.EqualFold(cluster.Annotations[deployModeAnnotation], "Hosted") && !join.Available(cluster) {
		return fmt.Errorf("annotation %s: Axle runs the agent on the cluster itself, never hosted; remove the annotation to import", deployModeAnnotation)
	}
	return shape(&deploy.Klusterlet{}, cluster)
}
