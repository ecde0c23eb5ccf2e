package site

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/axlefleet/axle/apis/siteconfig/v1alpha1"
)

// templateData is what a template sees. Its field names are part of the API.
type templateData struct {
	Spec        v1alpha1.ClusterInstanceSpec
	SpecialVars specialVars
}

type specialVars struct {
	InstallConfigOverrides, ReleaseImage            string
	ControlPlaneAgents, WorkerAgents, ArbiterAgents int

	// The rest are zero in a cluster's templates.
	CurrentNode v1alpha1.NodeSpec
	// Host is the name and namespace of the node's objects.
	Host v1alpha1.Reference
	// CPUArchitecture is the node's, or else the cluster's unless that is "multi".
	CPUArchitecture string
}

func clusterData(ci *v1alpha1.ClusterInstance, releaseImage string) (templateData, error) {
	spec := ci.Spec.DeepCopy() // Template functions may sort a list in place.
	overrides, err := mergedOverrides(spec)
	vars := specialVars{
		InstallConfigOverrides: overrides,
		ReleaseImage:           releaseImage,
		ControlPlaneAgents:     countRole(spec, v1alpha1.RoleMaster),
		ArbiterAgents:          countRole(spec, v1alpha1.RoleArbiter),
	}
	// The workers of a single-node cluster join after it is installed.
	if spec.ClusterType != v1alpha1.ClusterTypeSNO {
		vars.WorkerAgents = countRole(spec, v1alpha1.RoleWorker)
	}
	return templateData{Spec: *spec, SpecialVars: vars}, err
}

func (d templateData) forNode(node *v1alpha1.NodeSpec) templateData {
	d.SpecialVars.CurrentNode, d.SpecialVars.Host = *node, hostOf(&d.Spec, node)
	d.SpecialVars.CPUArchitecture = node.CPUArchitecture
	if node.CPUArchitecture == "" && d.Spec.CPUArchitecture != "multi" {
		d.SpecialVars.CPUArchitecture = d.Spec.CPUArchitecture
	}
	return d
}

// mergedOverrides adds to installConfigOverrides the spec fields that reach the installer only that way.
func mergedOverrides(spec *v1alpha1.ClusterInstanceSpec) (string, error) {
	var overrides map[string]any
	if spec.InstallConfigOverrides != "" {
		decoder := json.NewDecoder(strings.NewReader(spec.InstallConfigOverrides))
		decoder.UseNumber()
		if err := decoder.Decode(&overrides); err != nil {
			return "", fmt.Errorf("spec.installConfigOverrides: %w", err)
		}
	}
	if overrides == nil {
		overrides = map[string]any{}
	}
	if spec.CPUPartitioning == "AllNodes" {
		overrides["cpuPartitioningMode"] = spec.CPUPartitioning
	}
	networking, ok := overrides["networking"].(map[string]any)
	if !ok {
		networking = map[string]any{}
	}
	networking["networkType"], overrides["networking"] = spec.NetworkType, networking
	merged, err := json.Marshal(overrides)
	return string(merged), err
}
