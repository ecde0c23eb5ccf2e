package v1beta1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// ConfigName is the name of the only IntegrationConfig that counts.
const ConfigName = "tenant-operator-config"

// IntegrationConfig holds the settings that all tenants share. Only the oldest one named tenant-operator-config counts.
//
// +kubebuilder:object:root=true
// +kubebuilder:storageversion
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Status,type=string,JSONPath=`.status.conditions[?(@.type=="Accepted")].reason`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type IntegrationConfig struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// +optional
	Spec IntegrationConfigSpec `json:"spec,omitzero"`
	// +optional
	Status IntegrationConfigStatus `json:"status,omitzero"`
}

// IntegrationConfigSpec has the fields of both versions, which share none, so that no conversion loses any.
// Where both say the same thing, the field of v1beta1 counts.
type IntegrationConfigSpec struct {
	TenancySettings `json:",inline"`
	// integrations connect tenants to other services.
	// +optional
	Integrations Integrations `json:"integrations,omitzero"`
	// components are the parts of the console and of showback.
	Components *Components `json:"components,omitempty"`

	LegacySpec `json:",inline"`
}

// TenancySettings are the settings that act on each cluster.
type TenancySettings struct {
	// accessControl sets members' roles, and who and what is outside tenancy.
	// +optional
	AccessControl AccessControl `json:"accessControl,omitzero"`
	// metadata is put on what is made for every tenant, beneath the Tenant's own.
	// +optional
	Metadata SharedMetadata `json:"metadata,omitzero"`
	// tenantPolicies hold in every tenant's namespaces.
	// +optional
	TenantPolicies TenantPolicies `json:"tenantPolicies,omitzero"`
}

// AccessControl says who may do what.
type AccessControl struct {
	// +optional
	RBAC RBAC `json:"rbac,omitzero"`
	// +optional
	Privileged Privileged `json:"privileged,omitzero"`
	// +optional
	NamespaceAccessPolicy NamespaceAccessPolicy `json:"namespaceAccessPolicy,omitzero"`
}

// RBAC holds the roles of members.
type RBAC struct {
	// +optional
	TenantRoles TenantRoles `json:"tenantRoles,omitzero"`
}

// TenantRoles are the ClusterRoles that members are bound to in each namespace.
type TenantRoles struct {
	// default is admin, edit and view for a role that is left out.
	// +optional
	Default Roles `json:"default,omitzero"`
	// custom entries replace the default in the namespaces that they select, and add up.
	Custom []CustomRoles `json:"custom,omitempty"`
}

// Roles holds ClusterRoles by kind of member.
type Roles struct {
	// +optional
	Owner ClusterRoles `json:"owner,omitzero"`
	// +optional
	Editor ClusterRoles `json:"editor,omitzero"`
	// +optional
	Viewer ClusterRoles `json:"viewer,omitzero"`
}

// ClusterRoles names ClusterRoles.
type ClusterRoles struct {
	ClusterRoles []string `json:"clusterRoles,omitempty"`
}

// CustomRoles are the roles in some namespaces.
type CustomRoles struct {
	// labelSelector selects namespaces.
	LabelSelector metav1.LabelSelector `json:"labelSelector"`
	Roles         `json:",inline"`
}

// Privileged is what tenancy leaves alone. Patterns are unanchored regular expressions;
// one that is invalid or matches the empty text is ignored.
type Privileged struct {
	// namespaces are patterns for namespaces that no tenant may have.
	Namespaces []string `json:"namespaces,omitempty"`
	// serviceAccounts are patterns for the user names of accounts that skip the guardrails.
	ServiceAccounts []string `json:"serviceAccounts,omitempty"`
	// users are patterns for users who skip the guardrails.
	Users []string `json:"users,omitempty"`
	// groups are the plain names of groups that skip the guardrails.
	Groups []string `json:"groups,omitempty"`
}

// NamespaceAccessPolicy limits who may change namespaces.
type NamespaceAccessPolicy struct {
	// +optional
	Deny NamespaceDenial `json:"deny,omitzero"`
}

// NamespaceDenial is what is refused even to the privileged.
type NamespaceDenial struct {
	// privilegedNamespaces lists who may not create, change or delete a privileged Namespace.
	// +optional
	PrivilegedNamespaces Members `json:"privilegedNamespaces,omitzero"`
}

// Members are users and groups, by name.
type Members struct {
	// users may hold system:serviceaccount:NAMESPACE:NAME.
	Users  []string `json:"users,omitempty"`
	Groups []string `json:"groups,omitempty"`
}

// Metadata is labels and annotations.
type Metadata struct {
	Labels      map[string]string `json:"labels,omitempty"`
	Annotations map[string]string `json:"annotations,omitempty"`
}

// SharedMetadata is metadata for all tenants.
type SharedMetadata struct {
	// +optional
	Namespaces Metadata `json:"namespaces,omitzero"`
	// sandboxes may use {{ TENANT.USERNAME }} in values.
	// +optional
	Sandboxes Metadata `json:"sandboxes,omitzero"`
	// groups is for the Groups that are made on OpenShift.
	// +optional
	Groups Metadata `json:"groups,omitzero"`
}

// TenantPolicies are rules for all tenants.
type TenantPolicies struct {
	// +optional
	Network NetworkPolicies `json:"network,omitzero"`
}

// NetworkPolicies limit tenants' networking.
type NetworkPolicies struct {
	// disableIntraTenantNetworking blocks traffic from one tenant to another.
	DisableIntraTenantNetworking bool `json:"disableIntraTenantNetworking,omitempty"`
	// disableNodePortServices refuses Services of type NodePort.
	DisableNodePortServices bool `json:"disableNodePortServices,omitempty"`
	// disableHostPorts refuses containers that have a hostPort.
	DisableHostPorts bool `json:"disableHostPorts,omitempty"`
}

// IntegrationConfigStatus says whether the settings are in force.
type IntegrationConfigStatus struct {
	// conditions hold Accepted, and one for each integration and component.
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// roleBindingsToDelete is accepted from exported files, and never set: a cluster replaces bindings in one pass.
	RoleBindingsToDelete map[string][]string `json:"roleBindingsToDelete,omitempty"`
}

// IntegrationConfigList is a list of IntegrationConfig objects.
//
// +kubebuilder:object:root=true
type IntegrationConfigList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []IntegrationConfig `json:"items"`
}

func init() { register(&IntegrationConfig{}, &IntegrationConfigList{}) }
