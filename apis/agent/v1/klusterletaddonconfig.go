package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

func init() { register(&KlusterletAddonConfig{}, &KlusterletAddonConfigList{}) }

// KlusterletAddonConfig selects a cluster's add-ons. Axle stores it so that existing site files and templates apply,
// and for add-on managers that run beside it. Axle's one agent needs no add-on and does not read it.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
type KlusterletAddonConfig struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec selects the add-ons.
	Spec KlusterletAddonConfigSpec `json:"spec,omitempty"`
	// Status is written by an add-on manager, if there is one.
	Status KlusterletAddonConfigStatus `json:"status,omitempty,omitzero"`
}

// KlusterletAddonConfigList is a list of KlusterletAddonConfigs.
//
// +kubebuilder:object:root=true
type KlusterletAddonConfigList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []KlusterletAddonConfig `json:"items"`
}

// KlusterletAddonConfigSpec selects a cluster's add-ons.
type KlusterletAddonConfigSpec struct {
	// ClusterName names the cluster.
	// +kubebuilder:validation:MinLength=1
	ClusterName string `json:"clusterName,omitempty"`
	// ClusterNamespace is the cluster's namespace on the hub.
	// +kubebuilder:validation:MinLength=1
	ClusterNamespace string `json:"clusterNamespace,omitempty"`
	// ClusterLabels is kept for old files. Label the ManagedCluster instead.
	ClusterLabels map[string]string `json:"clusterLabels,omitempty"`
	// Version is kept for old files.
	Version string `json:"version,omitempty"`
	// ProxyConfig is the proxy of add-ons whose proxyPolicy is CustomProxy.
	ProxyConfig *ProxyConfig `json:"proxyConfig,omitempty"`
	// ApplicationManager is the add-on that deploys subscriptions.
	ApplicationManager Addon `json:"applicationManager"`
	// CertPolicyController is the add-on that checks certificates.
	CertPolicyController Addon `json:"certPolicyController"`
	// IAMPolicyController is the add-on that checks role bindings.
	IAMPolicyController *Addon `json:"iamPolicyController,omitempty"`
	// PolicyController is the add-on that enforces policies.
	PolicyController Addon `json:"policyController"`
	// SearchCollector is the add-on that indexes objects.
	SearchCollector Addon `json:"searchCollector"`
}

// Addon configures one add-on.
type Addon struct {
	// Enabled asks for the add-on.
	// +optional
	Enabled bool `json:"enabled"`
	// ProxyPolicy chooses the add-on's proxy: none, the cluster's own, or proxyConfig.
	// +kubebuilder:validation:Enum=Disabled;OCPGlobalProxy;CustomProxy
	ProxyPolicy string `json:"proxyPolicy,omitempty"`
}

// ProxyConfig holds proxy settings.
type ProxyConfig struct {
	// HTTPProxy is the URL of the proxy for HTTP.
	HTTPProxy string `json:"httpProxy,omitempty"`
	// HTTPSProxy is the URL of the proxy for HTTPS.
	HTTPSProxy string `json:"httpsProxy,omitempty"`
	// NoProxy lists, with commas, the domains and networks to reach directly.
	NoProxy string `json:"noProxy,omitempty"`
}

// KlusterletAddonConfigStatus is what an add-on manager reports.
type KlusterletAddonConfigStatus struct {
	// Conditions are the manager's findings.
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// OCPGlobalProxy is the cluster's own proxy.
	OCPGlobalProxy *ProxyConfig `json:"ocpGlobalProxy,omitempty"`
}
