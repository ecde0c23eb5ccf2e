package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	// ClusterReportName is the name of the one report in a cluster's namespace.
	ClusterReportName = "cluster"
	// MaxReportedNamespaces bounds a report's namespaces.
	MaxReportedNamespaces = 4000
	// MaxReportedTenants bounds its tenants.
	MaxReportedTenants = 1000
)

// The properties that an agent reports.
const (
	PropertyNodeCount       = "kubernetes-fleet.io/node-count"
	PropertyAvailableCPU    = "resources.kubernetes-fleet.io/available-cpu"
	PropertyAvailableMemory = "resources.kubernetes-fleet.io/available-memory"
)

// ClusterReport is what a cluster's agent says of its free capacity and its tenants.
// It is written only when something in it changes.
//
// +kubebuilder:object:root=true
// +kubebuilder:validation:XValidation:rule="self.metadata.name == 'cluster'",message="metadata.name: a cluster has one report, named cluster"
type ClusterReport struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// properties are for selectors. Free CPU and memory are brought up to date when they move by a twentieth.
	Properties corev1.ResourceList `json:"properties,omitempty"`
	// tenants is sorted by name.
	// +kubebuilder:validation:MaxItems=1000
	Tenants []TenantReport `json:"tenants,omitempty"`
	// truncated says that tenants or namespaces were left out to bound the report.
	Truncated bool `json:"truncated,omitempty"`
}

// TenantReport is one tenant on one cluster.
type TenantReport struct {
	Name string `json:"name"`
	// namespaces is sorted by name.
	Namespaces []NamespaceReport `json:"namespaces,omitempty"`
	// used is the use of the tenant's pool.
	Used corev1.ResourceList `json:"used,omitempty"`
	// share is set for a tenant that has a fleet limit.
	Share *ShareReport `json:"share,omitempty"`
	// sleeping tells whether the tenant is hibernating.
	Sleeping bool `json:"sleeping,omitempty"`
	// note is something that the tenant asks for and that the cluster cannot know.
	Note string `json:"note,omitempty"`
	// storageClasses are those that exist and that the tenant may use, if it has a list of them.
	StorageClasses  []string `json:"storageClasses,omitempty"`
	IngressClasses  []string `json:"ingressClasses,omitempty"`
	PriorityClasses []string `json:"priorityClasses,omitempty"`
}

// ShareReport is how a cluster stands with its part of a fleet limit.
type ShareReport struct {
	// serial is that of the share that the cluster works to.
	Serial int64 `json:"serial"`
	// held is the most that the cluster can admit: its share, or more while it has yet to shrink.
	Held corev1.ResourceList `json:"held,omitempty"`
	// wanted is what was lately refused for want of room in the share.
	Wanted corev1.ResourceList `json:"wanted,omitempty"`
}

// NamespaceReport is one namespace of a tenant.
type NamespaceReport struct {
	Name string `json:"name"`
	// sandboxOf is the user, if the namespace is a sandbox.
	SandboxOf string `json:"sandboxOf,omitempty"`
	// vaultAccounts names, in order, the first 100 ServiceAccounts labelled stakater.com/vault-access=true, while Vault is enabled.
	VaultAccounts []string `json:"vaultAccounts,omitempty"`
	// requests sums the pods that have a node and have not ended, and as storage the bound volume claims.
	Requests corev1.ResourceList `json:"requests,omitempty"`
}

// ClusterReportList is a list of ClusterReport objects.
//
// +kubebuilder:object:root=true
type ClusterReportList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []ClusterReport `json:"items"`
}

func init() { register(&ClusterReport{}, &ClusterReportList{}) }
