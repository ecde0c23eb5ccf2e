package v1beta1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Integrations are the services in which tenants get a share.
type Integrations struct {
	ArgoCD *ArgoCD `json:"argocd,omitempty"`
	Vault  *Vault  `json:"vault,omitempty"`
}

// ArgoCD configures the AppProjects of tenants that have an Extensions.
type ArgoCD struct {
	// namespace is where Argo CD runs.
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	Namespace string `json:"namespace"`
	// clusterResourceWhitelist is for projects whose Extensions has none.
	ClusterResourceWhitelist []metav1.GroupKind `json:"clusterResourceWhitelist,omitempty"`
	// namespaceResourceBlacklist is for projects whose Extensions has none.
	NamespaceResourceBlacklist []metav1.GroupKind `json:"namespaceResourceBlacklist,omitempty"`
}

// Vault gives each tenant a secrets mount, policies, roles and groups.
type Vault struct {
	Enabled bool `json:"enabled,omitempty"`
	// authMethod is how the hub logs in. The default is kubernetes.
	// +kubebuilder:validation:Enum=kubernetes;token
	AuthMethod string `json:"authMethod,omitempty"`
	// +optional
	AccessInfo VaultAccess `json:"accessInfo,omitzero"`
	// +optional
	Config VaultConfig `json:"config,omitzero"`
	// policies are further policies, shared by all tenants.
	Policies []VaultPolicy `json:"policies,omitempty"`
}

// VaultAccess says how to reach Vault.
type VaultAccess struct {
	// address is Vault's URL.
	Address string `json:"address,omitempty"`
	// accessorPath is the mount of the OIDC auth method, such as oidc/.
	AccessorPath string `json:"accessorPath,omitempty"`
	// roleName is the role for the auth method kubernetes.
	RoleName string `json:"roleName,omitempty"`
	// secretRef holds the token for the auth method token.
	// +optional
	SecretRef SecretRef `json:"secretRef,omitzero"`
}

// VaultConfig holds Vault's other settings.
type VaultConfig struct {
	// ssoClient is Vault's OIDC client.
	SSOClient string `json:"ssoClient,omitempty"`
	// commonSecretsPath is a path that all tenants share.
	CommonSecretsPath string `json:"commonSecretsPath,omitempty"`
}

// VaultPolicy is a policy for some kinds of member.
type VaultPolicy struct {
	Name  string      `json:"name"`
	Rules []VaultRule `json:"rules"`
	// tenantRoles holds owner, editor or viewer.
	TenantRoles []string `json:"tenantRoles,omitempty"`
}

// VaultRule grants capabilities on a path.
type VaultRule struct {
	Path         string   `json:"path"`
	Capabilities []string `json:"capabilities"`
}

// SecretRef names a Secret on the hub.
type SecretRef struct {
	Name      string `json:"name,omitempty"`
	Namespace string `json:"namespace,omitempty"`
}
