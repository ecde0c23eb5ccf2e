package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// BundleNamespaceMapping lets bundles of its namespace target the Clusters of other workspaces.
// +kubebuilder:object:root=true
type BundleNamespaceMapping struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// BundleSelector matches the bundles' labels. Absent, the mapping has no effect.
	BundleSelector *metav1.LabelSelector `json:"bundleSelector,omitempty"`
	// NamespaceSelector matches the workspaces' labels. Absent, the mapping has no effect.
	NamespaceSelector *metav1.LabelSelector `json:"namespaceSelector,omitempty"`
}

// GitRepoRestriction limits the GitRepos of its namespace. Policy succeeds it. An empty list allows everything.
// +kubebuilder:object:root=true
// +kubebuilder:printcolumn:name="Default-ServiceAccount",type=string,JSONPath=`.defaultServiceAccount`
// +kubebuilder:printcolumn:name="Allowed-ServiceAccounts",type=string,JSONPath=`.allowedServiceAccounts`
type GitRepoRestriction struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// DefaultServiceAccount is for GitRepos that name none.
	DefaultServiceAccount string `json:"defaultServiceAccount,omitempty"`
	// AllowedServiceAccounts are the accounts that may be named.
	AllowedServiceAccounts []string `json:"allowedServiceAccounts,omitempty"`
	// DefaultClientSecretName is for GitRepos that name none.
	DefaultClientSecretName string `json:"defaultClientSecretName,omitempty"`
	// AllowedClientSecretNames are the Git credentials that may be named.
	AllowedClientSecretNames []string `json:"allowedClientSecretNames,omitempty"`
	// AllowedRepoPatterns are regular expressions, one of which must match somewhere in the repository's URL.
	AllowedRepoPatterns []string `json:"allowedRepoPatterns,omitempty"`
	// AllowedTargetNamespaces are the values that targetNamespace may have. With any, it is required.
	AllowedTargetNamespaces []string `json:"allowedTargetNamespaces,omitempty"`
	// AllowedTargetNamespaceSelector must match the target namespace on each cluster. With it, targetNamespace is required.
	AllowedTargetNamespaceSelector *metav1.LabelSelector `json:"allowedTargetNamespaceSelector,omitempty"`
}

// Policy limits the GitRepos, HelmOps and Bundles of its namespace. An empty list allows everything.
// +kubebuilder:object:root=true
type Policy struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// RequireServiceAccount refuses whatever names no account, and stops namespaces from being created.
	RequireServiceAccount bool `json:"requireServiceAccount,omitempty"`
	// AllowNamespaceCreation lets namespaces be created even so.
	AllowNamespaceCreation bool `json:"allowNamespaceCreation,omitempty"`
	// AllowedServiceAccounts are the accounts that may be named.
	AllowedServiceAccounts []string `json:"allowedServiceAccounts,omitempty"`
	// GitRepo holds the defaults and limits for GitRepos.
	GitRepo *GitRepoPolicy `json:"gitRepo,omitempty"`
	// HelmOp holds the defaults and limits for HelmOps.
	HelmOp *HelmOpPolicy `json:"helmOp,omitempty"`
}

// GitRepoPolicy holds the defaults and limits for GitRepos.
type GitRepoPolicy struct {
	// DefaultServiceAccount is for GitRepos that name none.
	DefaultServiceAccount string `json:"defaultServiceAccount,omitempty"`
	// DefaultClientSecretName is for GitRepos that name none.
	DefaultClientSecretName string `json:"defaultClientSecretName,omitempty"`
	// AllowedClientSecretNames are the Git credentials that may be named.
	AllowedClientSecretNames []string `json:"allowedClientSecretNames,omitempty"`
	// AllowedRepoPatterns are regular expressions, one of which must match the repository's whole URL.
	AllowedRepoPatterns []string `json:"allowedRepoPatterns,omitempty"`
}

// HelmOpPolicy holds the defaults and limits for HelmOps.
type HelmOpPolicy struct {
	// DefaultServiceAccount is for HelmOps that name none.
	DefaultServiceAccount string `json:"defaultServiceAccount,omitempty"`
	// DefaultHelmSecretName is for HelmOps that name none.
	DefaultHelmSecretName string `json:"defaultHelmSecretName,omitempty"`
	// AllowedHelmSecretNames are the chart credentials that may be named.
	AllowedHelmSecretNames []string `json:"allowedHelmSecretNames,omitempty"`
	// AllowedHelmRepoPatterns are regular expressions, one of which must match the whole of helm.repo.
	AllowedHelmRepoPatterns []string `json:"allowedHelmRepoPatterns,omitempty"`
	// AllowedChartPatterns are regular expressions, one of which must match the whole of helm.chart.
	AllowedChartPatterns []string `json:"allowedChartPatterns,omitempty"`
}
