// Package site holds what can be decided about a ClusterInstance without a cluster: whether it is valid, what it
// renders to, and what to do about the objects that exist. The hub and the command line share it.
//
// Every function expects the CRD's defaults to be set, as they are on an object read from an API server.
package site

import (
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/axlefleet/axle/apis/siteconfig/v1alpha1"
)

// Kinds that get special treatment.
var (
	BareMetalHost       = schema.GroupKind{Group: "metal3.io", Kind: "BareMetalHost"}
	ClusterDeployment   = schema.GroupKind{Group: "hive.openshift.io", Kind: "ClusterDeployment"}
	HostedCluster       = schema.GroupKind{Group: "hypershift.openshift.io", Kind: "HostedCluster"}
	ManagedCluster      = schema.GroupKind{Group: "cluster.open-cluster-management.io", Kind: "ManagedCluster"}
	agentClusterInstall = schema.GroupKind{Group: "extensions.hive.openshift.io", Kind: "AgentClusterInstall"}
	imageClusterInstall = schema.GroupKind{Group: "extensions.hive.openshift.io", Kind: "ImageClusterInstall"}
	infraEnv            = schema.GroupKind{Group: "agent-install.openshift.io", Kind: "InfraEnv"}
	nodePool            = schema.GroupKind{Group: "hypershift.openshift.io", Kind: "NodePool"}
	secret              = schema.GroupKind{Kind: "Secret"}
	configMap           = schema.GroupKind{Kind: "ConfigMap"}
	externalSecret      = schema.GroupKind{Group: "external-secrets.io", Kind: "ExternalSecret"}
	sealedSecret        = schema.GroupKind{Group: "bitnami.com", Kind: "SealedSecret"}
)

// Kinds is the allow list: what templates may render on any hub.
var Kinds = []schema.GroupKind{
	ClusterDeployment, agentClusterInstall, imageClusterInstall, HostedCluster, nodePool, ManagedCluster,
	BareMetalHost, infraEnv, secret, configMap, externalSecret, sealedSecret,
	{Group: "agent-install.openshift.io", Kind: "NMStateConfig"},
	{Group: "agent.open-cluster-management.io", Kind: "KlusterletAddonConfig"},
	{Group: "metal3.io", Kind: "HostFirmwareSettings"},
	{Group: "metal3.io", Kind: "HostFirmwareComponents"},
	{Group: "metal3.io", Kind: "HostUpdatePolicy"},
}

// SharedNamespaces hold the templates that every site may use, and the provisioning settings.
// deploy/hub/policies/sites.yaml names them too.
var SharedNamespaces = []string{"open-cluster-management", "siteconfig-operator"}

var (
	specPath  = field.NewPath("spec")
	nodesPath = specPath.Child("nodes")
)

// Key identifies an object on the hub.
type Key struct {
	schema.GroupKind
	Namespace, Name string
}

// String names the object as messages do: "Secret site-1/pull-secret".
func (k Key) String() string {
	if k.Namespace == "" {
		return k.Kind + " " + k.Name
	}
	return k.Kind + " " + k.Namespace + "/" + k.Name
}

// Owner is the value of the owned-by label on a site's objects.
func Owner(ci *v1alpha1.ClusterInstance) string { return ci.Namespace + "_" + ci.Name }

// hostOf is the name and namespace of a node's objects.
func hostOf(spec *v1alpha1.ClusterInstanceSpec, node *v1alpha1.NodeSpec) v1alpha1.Reference {
	if node.HostRef != nil {
		return *node.HostRef
	}
	return v1alpha1.Reference{Name: node.HostName, Namespace: spec.ClusterName}
}

func countRole(spec *v1alpha1.ClusterInstanceSpec, role string) (count int) {
	for i := range spec.Nodes {
		if spec.Nodes[i].Role == role {
			count++
		}
	}
	return count
}
