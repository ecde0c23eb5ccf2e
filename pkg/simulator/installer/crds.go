package installer

import (
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

var kinds = []struct{ group, version, kind, plural, short, scope string }{
	{"hive.openshift.io", "v1", "ClusterDeployment", "clusterdeployments", "cd", "Namespaced"},
	{"hive.openshift.io", "v1", "ClusterImageSet", "clusterimagesets", "imgset", "Cluster"},
	{"extensions.hive.openshift.io", "v1beta1", "AgentClusterInstall", "agentclusterinstalls", "aci", "Namespaced"},
	{"extensions.hive.openshift.io", "v1alpha1", "ImageClusterInstall", "imageclusterinstalls", "ici", "Namespaced"},
	{"agent-install.openshift.io", "v1beta1", "InfraEnv", "infraenvs", "", "Namespaced"},
	{"agent-install.openshift.io", "v1beta1", "NMStateConfig", "nmstateconfigs", "", "Namespaced"},
	{"metal3.io", "v1alpha1", "BareMetalHost", "baremetalhosts", "bmh", "Namespaced"},
	{"metal3.io", "v1alpha1", "HostFirmwareSettings", "hostfirmwaresettings", "hfs", "Namespaced"},
	{"hypershift.openshift.io", "v1beta1", "HostedCluster", "hostedclusters", "hc", "Namespaced"},
	{"hypershift.openshift.io", "v1beta1", "NodePool", "nodepools", "np", "Namespaced"},
}

// CRDs returns schemaless stand-ins for the installers' CRDs. The real ones can be applied over them.
func CRDs() ([]*unstructured.Unstructured, error) {
	crds := make([]*unstructured.Unstructured, len(kinds))
	for i, k := range kinds {
		names := map[string]any{"kind": k.kind, "plural": k.plural, "singular": strings.ToLower(k.kind)}
		if k.short != "" {
			names["shortNames"] = []any{k.short}
		}
		crds[i] = &unstructured.Unstructured{Object: map[string]any{
			"apiVersion": "apiextensions.k8s.io/v1",
			"kind":       "CustomResourceDefinition",
			"metadata":   map[string]any{"name": k.plural + "." + k.group},
			"spec": map[string]any{
				"group": k.group, "names": names, "scope": k.scope,
				"versions": []any{map[string]any{
					"name": k.version, "served": true, "storage": true,
					"subresources": map[string]any{"status": map[string]any{}},
					"schema": map[string]any{"openAPIV3Schema": map[string]any{
						"type": "object", "x-kubernetes-preserve-unknown-fields": true,
						"description": "A simulator's stand-in for " + k.kind + ": it accepts any field.",
					}},
				}},
			},
		}}
	}
	return crds, nil
}
