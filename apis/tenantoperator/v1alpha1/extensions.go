package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Extensions gives a tenant an Argo CD project.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,path=extensions,singular=extensions
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Tenant,type=string,JSONPath=`.spec.tenantName`
// +kubebuilder:printcolumn:name=AppProject,type=boolean,JSONPath=`.status.argocd.appProjectState`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type Extensions struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec ExtensionsSpec `json:"spec"`
	// +optional
	Status ExtensionsStatus `json:"status,omitzero"`
}

// ExtensionsSpec names a tenant and its project's settings.
type ExtensionsSpec struct {
	// tenantName names the Tenant.
	TenantName string `json:"tenantName"`
	// +optional
	ArgoCD ArgoCD `json:"argoCD,omitzero"`
}

// ArgoCD configures the tenant's project.
type ArgoCD struct {
	// +optional
	AppProject AppProject `json:"appProject,omitzero"`
	// onDeletePurgeAppProject deletes the project with this object. By default it stays.
	OnDeletePurgeAppProject bool `json:"onDeletePurgeAppProject,omitempty"`
}

// AppProject limits what the tenant deploys.
type AppProject struct {
	// sourceRepos are the repositories allowed. If absent, none is.
	SourceRepos []string `json:"sourceRepos,omitempty"`
	// clusterResourceWhitelist overrides the IntegrationConfig's, even if it is empty.
	// +optional
	ClusterResourceWhitelist []metav1.GroupKind `json:"clusterResourceWhitelist,omitzero"`
	// namespaceResourceBlacklist overrides the IntegrationConfig's, even if it is empty.
	// +optional
	NamespaceResourceBlacklist []metav1.GroupKind `json:"namespaceResourceBlacklist,omitzero"`
}

// ExtensionsStatus is the state of the extensions.
type ExtensionsStatus struct {
	// +optional
	ArgoCD ArgoCDStatus `json:"argocd,omitzero"`
}

// ArgoCDStatus is the state of the project.
type ArgoCDStatus struct {
	// appProjectState tells whether the project is in place.
	AppProjectState bool `json:"appProjectState"`
	// argoNamespace is where the project is.
	ArgoNamespace string `json:"argoNamespace,omitempty"`
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// ExtensionsList is a list of Extensions objects.
//
// +kubebuilder:object:root=true
type ExtensionsList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Extensions `json:"items"`
}

func init() { register(&Extensions{}, &ExtensionsList{}) }
