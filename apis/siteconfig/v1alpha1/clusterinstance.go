package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// People's templates address the spec by its Go field names, so those names are part of the API.

func init() { register(&ClusterInstance{}, &ClusterInstanceList{}) }

// Labels, annotations and the finalizer of a site and of what is rendered from it.
const (
	// Finalizer keeps a ClusterInstance until its rendered objects are gone.
	Finalizer = "clusterinstance.siteconfig.open-cluster-management.io/finalizer"
	// PausedAnnotation stops every write to a site's objects while it is present.
	PausedAnnotation = "clusterinstance.siteconfig.open-cluster-management.io/paused"
	// LastObservedSpecAnnotation holds the spec that was last applied, as JSON.
	LastObservedSpecAnnotation = "clusterinstance.siteconfig.open-cluster-management.io/last-observed-spec"
	// RestoreHandledAnnotation names the Velero restore that the hub has taken note of.
	RestoreHandledAnnotation = "clusterinstance.siteconfig.open-cluster-management.io/velero-restore-handled"
	// OwnedByLabel marks a rendered object with NAMESPACE_NAME of its site.
	OwnedByLabel = "siteconfig.open-cluster-management.io/owned-by"
	// SyncWaveAnnotation orders rendered objects: lowest first to apply, highest first to delete.
	SyncWaveAnnotation = "siteconfig.open-cluster-management.io/sync-wave"
	// PreserveLabel marks a Secret or ConfigMap to keep across a reinstall.
	PreserveLabel = "siteconfig.open-cluster-management.io/preserve"
	// RestoredAtAnnotation says when a preserved object was put back.
	RestoredAtAnnotation = "siteconfig.open-cluster-management.io/preserve.restored-at"
	// FromBackupAnnotation marks a restored site, whose history may lack reinstalls. None begins while it is present.
	FromBackupAnnotation = "axlefleet.io/from-backup"
	// AdoptedAnnotation marks an object that existed before its site. Deleting the site releases it.
	AdoptedAnnotation = "axlefleet.io/adopted"
)

// ClusterInstance describes a site: one cluster and the hosts to install it on.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Paused",type=date,JSONPath=`.status.paused.timeSet`
// +kubebuilder:printcolumn:name="ProvisionStatus",type=string,JSONPath=`.status.conditions[?(@.type=='Provisioned')].reason`
// +kubebuilder:printcolumn:name="ProvisionDetails",type=string,JSONPath=`.status.conditions[?(@.type=='Provisioned')].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type ClusterInstance struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is the site to install.
	Spec ClusterInstanceSpec `json:"spec"`
	// Status is how far the site has come.
	Status ClusterInstanceStatus `json:"status,omitempty,omitzero"`
}

// ClusterInstanceList is a list of sites.
//
// +kubebuilder:object:root=true
type ClusterInstanceList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []ClusterInstance `json:"items"`
}

// Values of spec.clusterType.
const (
	ClusterTypeSNO             = "SNO"
	ClusterTypeHighlyAvailable = "HighlyAvailable"
	ClusterTypeHosted          = "HostedControlPlane"
	ClusterTypeArbiter         = "HighlyAvailableArbiter"
)

// ClusterInstanceSpec is the cluster-wide part of a site. Any field may change until the installation starts.
// On an installed site only those that say so may.
type ClusterInstanceSpec struct {
	// ClusterName names the cluster, its ManagedCluster and the namespace of its objects.
	ClusterName string `json:"clusterName"`
	// BaseDomain is the DNS domain under which the cluster's name lies.
	BaseDomain string `json:"baseDomain"`
	// ClusterImageSetNameRef names the ClusterImageSet of the release to install. It may change on an installed site.
	ClusterImageSetNameRef string `json:"clusterImageSetNameRef"`
	// PullSecretRef names the Secret with the registry credentials.
	PullSecretRef corev1.LocalObjectReference `json:"pullSecretRef"`
	// SSHPublicKey holds the keys that may log in to the hosts, one a line.
	SSHPublicKey string `json:"sshPublicKey,omitempty"`
	// ClusterType is the shape of the control plane. Unset, it follows from the nodes.
	// +kubebuilder:validation:Enum=SNO;HighlyAvailable;HostedControlPlane;HighlyAvailableArbiter
	ClusterType string `json:"clusterType,omitempty"`
	// PlatformType is the infrastructure integration to install. Unset, the installer chooses.
	// +kubebuilder:validation:Enum="";BareMetal;None;VSphere;Nutanix;External
	PlatformType string `json:"platformType,omitempty"`
	// CPUArchitecture is that of every node that names none. With "multi" each node names its own.
	// +kubebuilder:validation:Enum=x86_64;aarch64;multi
	// +kubebuilder:default=x86_64
	CPUArchitecture string `json:"cpuArchitecture,omitempty"`
	// CPUPartitioning set to AllNodes prepares the cluster for workload partitioning.
	// +kubebuilder:validation:Enum=None;AllNodes
	// +kubebuilder:default=None
	CPUPartitioning string `json:"cpuPartitioningMode,omitempty"`
	// HoldInstallation lets the Assisted Installer discover and check the hosts, but not install.
	// It may go from true to false, never back.
	// +kubebuilder:default=false
	HoldInstallation bool `json:"holdInstallation,omitempty"`

	// ApiVIPs are the virtual addresses of the API server, at most one for each IP family.
	// +kubebuilder:validation:MaxItems=2
	ApiVIPs []string `json:"apiVIPs,omitempty"` //nolint:revive // Templates use this spelling.
	// IngressVIPs are the virtual addresses of the ingress, at most one for each IP family.
	// +kubebuilder:validation:MaxItems=2
	IngressVIPs []string `json:"ingressVIPs,omitempty"`
	// MachineNetwork lists the networks that the hosts are on.
	MachineNetwork []Network `json:"machineNetwork,omitempty"`
	// ClusterNetwork lists the address pools of pods.
	ClusterNetwork []ClusterNetwork `json:"clusterNetwork,omitempty"`
	// ServiceNetwork lists the address pools of Services.
	ServiceNetwork []Network `json:"serviceNetwork,omitempty"`
	// NetworkType is the network plugin. It wins over one named in installConfigOverrides.
	// +kubebuilder:validation:Enum=OpenShiftSDN;OVNKubernetes
	// +kubebuilder:default=OVNKubernetes
	NetworkType string `json:"networkType,omitempty"`
	// AdditionalNTPSources are time servers for every host, besides those from DHCP.
	AdditionalNTPSources []string `json:"additionalNTPSources,omitempty"`
	// Proxy is how the cluster reaches the outside.
	Proxy *Proxy `json:"proxy,omitempty"`

	// InstallConfigOverrides is a JSON object to merge into install-config.yaml.
	InstallConfigOverrides string `json:"installConfigOverrides,omitempty"`
	// IgnitionConfigOverride is Ignition JSON for the discovery image.
	IgnitionConfigOverride string `json:"ignitionConfigOverride,omitempty"`
	// DiskEncryption encrypts the installation disk of every node, with the Assisted Installer.
	DiskEncryption *DiskEncryption `json:"diskEncryption,omitempty"`
	// CaBundleRef names a ConfigMap of certificates to trust, for image-based and hosted sites.
	CaBundleRef *corev1.LocalObjectReference `json:"caBundleRef,omitempty"`
	// ExtraManifestsRefs name ConfigMaps of manifests that the installer applies to the new cluster.
	ExtraManifestsRefs []corev1.LocalObjectReference `json:"extraManifestsRefs,omitempty"`

	Manifests `json:",inline"`

	// Nodes are the hosts. On an installed site they may be added, removed and reordered.
	// +kubebuilder:validation:MaxItems=500
	Nodes []NodeSpec `json:"nodes"`
	// Reinstall asks for the site to be erased and installed again.
	Reinstall *ReinstallSpec `json:"reinstall,omitempty"`
}

// Manifests says what is rendered for a cluster or for a node.
type Manifests struct {
	// TemplateRefs name ConfigMaps in which each key is a template. A cluster's run once, a node's once for that node.
	TemplateRefs []Reference `json:"templateRefs"`
	// ExtraLabels maps a rendered kind to labels to add. A key that the template sets wins, and a node's map
	// for a kind replaces the cluster's. It may change on an installed site.
	ExtraLabels map[string]map[string]string `json:"extraLabels,omitempty"`
	// ExtraAnnotations maps a rendered kind to annotations to add, as extraLabels does. It may change on an installed site.
	ExtraAnnotations map[string]map[string]string `json:"extraAnnotations,omitempty"`
	// SuppressedManifests lists kinds that are not applied. An object that exists stays. It may change on an installed site.
	SuppressedManifests []string `json:"suppressedManifests,omitempty"`
	// PruneManifests lists kinds whose objects are deleted and not applied again. It may change on an installed site.
	PruneManifests []KindReference `json:"pruneManifests,omitempty"`
}

// Reference names an object in a namespace.
type Reference struct {
	// Name is the object's name.
	// +kubebuilder:validation:MinLength=1
	Name string `json:"name"`
	// Namespace is the object's namespace.
	// +kubebuilder:validation:MinLength=1
	Namespace string `json:"namespace"`
}

// KindReference names a kind of object.
type KindReference struct {
	// APIVersion is the group and version, such as metal3.io/v1alpha1.
	APIVersion string `json:"apiVersion"`
	// Kind is the kind, such as BareMetalHost.
	Kind string `json:"kind"`
}

// Network is a range of addresses.
type Network struct {
	// CIDR is the range, such as 192.0.2.0/24.
	CIDR string `json:"cidr"`
}

// ClusterNetwork is a range of pod addresses.
type ClusterNetwork struct {
	// CIDR is the range, such as 10.128.0.0/14.
	CIDR string `json:"cidr"`
	// HostPrefix is the prefix length of each node's share.
	HostPrefix int32 `json:"hostPrefix,omitempty"`
}

// Proxy holds a cluster's proxy settings.
type Proxy struct {
	// HTTPProxy is the URL of the proxy for HTTP.
	HTTPProxy string `json:"httpProxy,omitempty"`
	// HTTPSProxy is the URL of the proxy for HTTPS.
	HTTPSProxy string `json:"httpsProxy,omitempty"`
	// NoProxy lists, with commas, the domains and networks to reach directly.
	NoProxy string `json:"noProxy,omitempty"`
}

// DiskEncryption says how disks are unlocked.
type DiskEncryption struct {
	// Type is none, tpm2 (or tpmv2), or nbde (or tang).
	// +kubebuilder:default=none
	Type string `json:"type,omitempty"`
	// Tang lists the key servers of type nbde.
	Tang []TangServer `json:"tang,omitempty"`
}

// TangServer is a network key server.
type TangServer struct {
	// URL is where the server listens.
	URL string `json:"url,omitempty"`
	// Thumbprint identifies the server's signing key.
	Thumbprint string `json:"thumbprint,omitempty"`
}

// Values of spec.reinstall.preservationMode.
const (
	PreserveNone            = "None"
	PreserveAll             = "All"
	PreserveClusterIdentity = "ClusterIdentity"
)

// ReinstallSpec is a request to install a site again.
type ReinstallSpec struct {
	// Generation names the request: lower-case letters, digits and hyphens. Each new value is one reinstall.
	// The value that a site is created with counts as done.
	Generation string `json:"generation"`
	// PreservationMode selects the Secrets and ConfigMaps to keep, by their label
	// siteconfig.open-cluster-management.io/preserve: All takes any value, ClusterIdentity only "cluster-identity".
	// +kubebuilder:validation:Enum=None;All;ClusterIdentity
	// +kubebuilder:default=None
	// +required
	PreservationMode string `json:"preservationMode"`
}
