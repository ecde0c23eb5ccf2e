package v1beta1

// LegacySpec holds the fields of v1alpha1.
type LegacySpec struct {
	// openshift is the older form of accessControl and metadata.
	OpenShift *LegacyOpenShift `json:"openshift,omitempty"`
	// tenantRoles is the older form of accessControl.rbac.tenantRoles.
	TenantRoles *TenantRoles `json:"tenantRoles,omitempty"`
	// argocd is the older form of integrations.argocd.
	ArgoCD *ArgoCD `json:"argocd,omitempty"`
	// vault is the older form of integrations.vault.
	Vault *LegacyVault `json:"vault,omitempty"`
	// provision is the older form of components.
	Provision *LegacyProvision `json:"provision,omitempty"`
	// rhsso gives members client roles in Keycloak.
	RHSSO *RHSSO `json:"rhsso,omitempty"`
	// nexus gives each tenant a content selector, privileges and roles.
	Nexus *Service `json:"nexus,omitempty"`
}

// LegacyOpenShift holds access and metadata settings.
type LegacyOpenShift struct {
	// +optional
	Project Metadata `json:"project,omitzero"`
	// +optional
	Group Metadata `json:"group,omitzero"`
	// +optional
	Sandbox                   Metadata `json:"sandbox,omitzero"`
	ClusterAdminGroups        []string `json:"clusterAdminGroups,omitempty"`
	PrivilegedNamespaces      []string `json:"privilegedNamespaces,omitempty"`
	PrivilegedServiceAccounts []string `json:"privilegedServiceAccounts,omitempty"`
	// +optional
	NamespaceAccessPolicy NamespaceAccessPolicy `json:"namespaceAccessPolicy,omitzero"`
}

// Service is a service that the hub administers.
type Service struct {
	Enabled bool `json:"enabled,omitempty"`
	// +optional
	Endpoint Endpoint `json:"endpoint,omitzero"`
	// +optional
	SSO SSO `json:"sso,omitzero"`
}

// Endpoint is a service's address and credentials.
type Endpoint struct {
	URL string `json:"url,omitempty"`
	// +optional
	SecretReference SecretRef `json:"secretReference,omitzero"`
}

// SSO is a service's OIDC client.
type SSO struct {
	ClientName string `json:"clientName,omitempty"`
	// accessorID is the accessor of Vault's OIDC auth method.
	AccessorID string `json:"accessorID,omitempty"`
}

// RHSSO is Keycloak.
type RHSSO struct {
	Service `json:",inline"`
	Realm   string `json:"realm,omitempty"`
}

// LegacyVault is Vault, by address and role or by endpoint and token.
type LegacyVault struct {
	Service      `json:",inline"`
	Address      string `json:"address,omitempty"`
	AccessorPath string `json:"accessorPath,omitempty"`
	RoleName     string `json:"roleName,omitempty"`
}

// LegacyProvision turns the console and showback on.
type LegacyProvision struct {
	// console defaults to true.
	Console *bool `json:"console,omitempty"`
	// showback defaults to true.
	Showback *bool `json:"showback,omitempty"`
	// +optional
	Ingress LegacyIngress `json:"ingress,omitzero"`
	// trustedRootCert names a Secret with a CA for connections to the services.
	TrustedRootCert string `json:"trustedRootCert,omitempty"`
}

// LegacyIngress exposes the components on a host each.
type LegacyIngress struct {
	IngressClassName string `json:"ingressClassName,omitempty"`
	// +optional
	Console IngressHost `json:"console,omitzero"`
	// +optional
	Gateway IngressHost `json:"gateway,omitzero"`
	// +optional
	Keycloak IngressHost `json:"keycloak,omitzero"`
}
