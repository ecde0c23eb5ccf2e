package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// Labels that tie Fleet's objects together.
const (
	RepoLabel             = "fleet.cattle.io/repo-name"
	CommitLabel           = "fleet.cattle.io/commit"
	HelmOpLabel           = "fleet.cattle.io/fleet-helm-name"
	BundleLabel           = "fleet.cattle.io/bundle-name"
	BundleNamespaceLabel  = "fleet.cattle.io/bundle-namespace"
	ClusterLabel          = "fleet.cattle.io/cluster"
	ClusterNamespaceLabel = "fleet.cattle.io/cluster-namespace"
	ManagedLabel          = "fleet.cattle.io/managed"
	// DisplayNameLabel is a second name by which a target's clusterName finds a cluster.
	DisplayNameLabel = "management.cattle.io/cluster-display-name"
)

// Annotations that Axle adds to Fleet's objects.
const (
	// ManagedClusterAnnotation on a Cluster attaches it to an existing ManagedCluster. Writing it needs "accept" on that cluster.
	ManagedClusterAnnotation = "axlefleet.io/managed-cluster"
	// ChangedAtAnnotation on a Bundle is the last commit that changed it.
	ChangedAtAnnotation = "axlefleet.io/changed-at"
	// SucceedsAnnotation on a Bundle lists, with commas, the vanished bundles whose objects it may take over.
	SucceedsAnnotation = "axlefleet.io/succeeds"
	// RetiredAnnotation marks a Bundle that has left Git. It targets no cluster, and is deleted after its last removal.
	RetiredAnnotation = "axlefleet.io/retired"
)

// Bundle is a set of files, the clusters that get them and how each installs them as one Helm release.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="BundleDeployments-Ready",type=string,JSONPath=`.status.display.readyClusters`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type Bundle struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   BundleSpec   `json:"spec,omitempty"`
	Status BundleStatus `json:"status,omitempty"`
}

// BundleSpec is what a bundle holds and where it goes.
type BundleSpec struct {
	BundleDeploymentOptions `json:",inline"`

	// Resources are the bundle's files.
	Resources []BundleResource `json:"resources,omitempty"`
	// Targets select clusters and customize the options for them. With none, the ClusterGroup "default" is the target.
	Targets []BundleTarget `json:"targets,omitempty"`
	// TargetRestrictions, if there are any, alone decide which clusters get the bundle.
	TargetRestrictions []Target `json:"targetRestrictions,omitempty"`
	// TargetCustomizationMode says whether a cluster takes its first matching target's options or all of theirs, in order.
	// +kubebuilder:default=FirstMatch
	// +kubebuilder:validation:Enum=FirstMatch;AllMatches
	TargetCustomizationMode string `json:"targetCustomizationMode,omitempty"`
	// Paused stages changes without applying them.
	Paused bool `json:"paused,omitempty"`
	// RolloutStrategy paces a change across clusters.
	RolloutStrategy *RolloutStrategy `json:"rolloutStrategy,omitempty"`
	// DependsOn are bundles that must be in an accepted state on a cluster before this one is installed or upgraded there.
	DependsOn []BundleRef `json:"dependsOn,omitempty"`
	// HelmOpOptions mark a bundle whose chart is fetched from helm.repo and helm.chart, and say how.
	HelmOpOptions *BundleHelmOptions `json:"helmOpOptions,omitempty"`
	// ContentsID names the stored files of a bundle that is too large to list them in resources. The hub sets it.
	ContentsID string `json:"contentsId,omitempty"`
	// ValuesHash, if set, says that the Helm values are in the Secret of the bundle's name, and is their digest.
	ValuesHash string `json:"valuesHash,omitempty"`
}

// The values of TargetCustomizationMode.
const (
	FirstMatch = "FirstMatch"
	AllMatches = "AllMatches"
)

// BundleResource is one file.
type BundleResource struct {
	// Name is the file's path in the bundle.
	Name string `json:"name,omitempty"`
	// Content is the file's data.
	Content string `json:"content,omitempty"`
	// Encoding is empty for text, "base64" or "base64+gz".
	Encoding string `json:"encoding,omitempty"`
}

// Target selects clusters. Every test that is given must hold; with none, no cluster matches.
type Target struct {
	// Name identifies the entry in status.
	Name string `json:"name,omitempty"`
	// ClusterName matches a Cluster's name or display name.
	ClusterName string `json:"clusterName,omitempty"`
	// ClusterSelector matches a Cluster's labels. An empty selector matches all.
	ClusterSelector *metav1.LabelSelector `json:"clusterSelector,omitempty"`
	// ClusterGroup matches the members of the ClusterGroup of this name.
	ClusterGroup string `json:"clusterGroup,omitempty"`
	// ClusterGroupSelector matches the members of the ClusterGroups with these labels.
	ClusterGroupSelector *metav1.LabelSelector `json:"clusterGroupSelector,omitempty"`
}

// BundleTarget selects clusters and customizes the options for them.
type BundleTarget struct {
	Target                  `json:",inline"`
	BundleDeploymentOptions `json:",inline"`

	// DoNotDeploy keeps the bundle off the clusters that this entry is used for.
	DoNotDeploy bool `json:"doNotDeploy,omitempty"`
}

// RolloutStrategy paces a change. Percentages round down, to at least 1.
type RolloutStrategy struct {
	// MaxUnavailable caps the clusters that are not ready, in the bundle and in each partition. The default is 100%.
	MaxUnavailable *intstr.IntOrString `json:"maxUnavailable,omitempty"`
	// MaxUnavailablePartitions is how many partitions may be over their cap before later ones wait. The default is 0.
	MaxUnavailablePartitions *intstr.IntOrString `json:"maxUnavailablePartitions,omitempty"`
	// AutoPartitionSize is the size of a partition when none are listed. The default is 25%; 0 turns partitioning off.
	AutoPartitionSize *intstr.IntOrString `json:"autoPartitionSize,omitempty"`
	// AutoPartitionThreshold is the number of clusters from which they are partitioned. The default is 200.
	AutoPartitionThreshold *int `json:"autoPartitionThreshold,omitempty"`
	// MaxNew caps how many clusters are given the bundle for the first time in one pass. Unset, there is no cap.
	MaxNew *int `json:"maxNew,omitempty"`
	// Partitions are rolled out in order. A cluster in none of them gets nothing.
	Partitions []Partition `json:"partitions,omitempty"`
}

// Partition is one stage of a rollout.
type Partition struct {
	Target `json:",inline"`

	// MaxUnavailable overrides the strategy's for this partition.
	MaxUnavailable *intstr.IntOrString `json:"maxUnavailable,omitempty"`
}

// BundleRef names the bundles that another depends on.
type BundleRef struct {
	// Name is a bundle's full name in the same workspace.
	Name string `json:"name,omitempty"`
	// Selector matches bundles' labels.
	Selector *metav1.LabelSelector `json:"selector,omitempty"`
	// AcceptedStates are the states that satisfy the dependency. The default is Ready alone.
	AcceptedStates []BundleState `json:"acceptedStates,omitempty"`
}

// BundleHelmOptions say how a bundle's chart is fetched.
type BundleHelmOptions struct {
	// SecretName holds the chart repository's credentials.
	SecretName string `json:"helmOpSecretName,omitempty"`
	// CABundle holds PEM certificates to trust.
	CABundle []byte `json:"helmOpCABundle,omitempty"`
	// InsecureSkipTLSVerify accepts any certificate.
	InsecureSkipTLSVerify bool `json:"helmOpInsecureSkipTLSVerify,omitempty"`
}

// BundleStatus sums up a bundle's deployments.
type BundleStatus struct {
	// ObservedGeneration is the generation that this status speaks of.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration"`
	// Conditions are Ready, Accepted and, while there is something to warn of, Warning.
	Conditions []Condition `json:"conditions,omitempty"`
	// Summary counts the deployments by state.
	Summary BundleSummary `json:"summary,omitempty"`
	// Display holds text for tables.
	Display BundleDisplay `json:"display,omitempty"`
	// Partitions are the rollout's stages.
	Partitions []PartitionStatus `json:"partitions,omitempty"`
	// Unavailable counts the clusters that are not ready or have a change to apply.
	// +optional
	Unavailable int `json:"unavailable"`
	// MaxUnavailable is the cap on them.
	// +optional
	MaxUnavailable int `json:"maxUnavailable"`
	// UnavailablePartitions counts the partitions over their cap.
	// +optional
	UnavailablePartitions int `json:"unavailablePartitions"`
	// MaxUnavailablePartitions is the cap on them.
	// +optional
	MaxUnavailablePartitions int `json:"maxUnavailablePartitions"`
	// ResourcesSHA256Sum is the digest of the bundle's files.
	ResourcesSHA256Sum string `json:"resourcesSha256Sum,omitempty"`
	// ResourceKey is not set: see a BundleDeployment's resources.
	ResourceKey []ResourceKey `json:"resourceKey,omitempty"`
	// NewlyCreated is not set.
	NewlyCreated int `json:"newlyCreated,omitempty"`
	// OCIReference is not set: files are stored on the hub.
	OCIReference string `json:"ociReference,omitempty"`
}

// BundleDisplay is a bundle's state as text.
type BundleDisplay struct {
	// ReadyClusters reads "ready/desired".
	ReadyClusters string `json:"readyClusters,omitempty"`
	// State is the worst state among the deployments that are not ready.
	State string `json:"state,omitempty"`
}

// PartitionStatus is the progress of one stage.
type PartitionStatus struct {
	// Name of the partition.
	Name string `json:"name,omitempty"`
	// Count is its number of clusters.
	Count int `json:"count,omitempty"`
	// MaxUnavailable is its cap.
	MaxUnavailable int `json:"maxUnavailable,omitempty"`
	// Unavailable counts its clusters that are not ready or are out of date.
	Unavailable int `json:"unavailable,omitempty"`
	// Summary counts its deployments by state.
	Summary BundleSummary `json:"summary,omitempty"`
}

// BundleDeployment shows one bundle on one cluster. The hub writes it; editing it changes nothing.
// With one writer it needs no status subresource, so a change costs one request.
// +kubebuilder:object:root=true
// +kubebuilder:printcolumn:name="Deployed",type=string,JSONPath=`.status.display.deployed`
// +kubebuilder:printcolumn:name="Monitored",type=string,JSONPath=`.status.display.monitored`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type BundleDeployment struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   BundleDeploymentSpec   `json:"spec,omitempty"`
	Status BundleDeploymentStatus `json:"status,omitempty"`
}

// BundleDeploymentSpec is what a cluster has been sent, and what it will be sent next.
type BundleDeploymentSpec struct {
	// DeploymentID identifies the files and options that were sent.
	DeploymentID string `json:"deploymentID,omitempty"`
	// Options are the options that were sent, less Helm values.
	Options BundleDeploymentOptions `json:"options,omitempty"`
	// StagedDeploymentID identifies what is sent once the rollout allows.
	StagedDeploymentID string `json:"stagedDeploymentID,omitempty"`
	// StagedOptions are its options, less Helm values.
	StagedOptions BundleDeploymentOptions `json:"stagedOptions,omitempty"`
	// ValuesHash is the digest of the Helm values that were sent.
	ValuesHash string `json:"valuesHash,omitempty"`
	// Paused is true while the bundle or the cluster is paused.
	Paused bool `json:"paused,omitempty"`
	// OffSchedule is true while the cluster is outside its Schedule's window.
	OffSchedule bool `json:"offSchedule,omitempty"`
	// DependsOn repeats the bundle's.
	DependsOn []BundleRef `json:"dependsOn,omitempty"`
	// CorrectDrift repeats the option.
	CorrectDrift *CorrectDrift `json:"correctDrift,omitempty"`
	// HelmChartOptions is not set: the hub fetches charts.
	HelmChartOptions *BundleHelmOptions `json:"helmChartOptions,omitempty"`
	// OCIContents is not set.
	OCIContents bool `json:"ociContents,omitempty"`
	// WaitingForValues is not set.
	WaitingForValues bool `json:"waitingForValues,omitempty"`
	// DownstreamResourcesGeneration is not set.
	DownstreamResourcesGeneration int64 `json:"downstreamResourcesGeneration,omitempty"`
}

// BundleDeploymentStatus is what the cluster reports.
type BundleDeploymentStatus struct {
	// Conditions are Ready, Installed, Deployed and Monitored.
	Conditions []Condition `json:"conditions,omitempty"`
	// AppliedDeploymentID identifies what is installed.
	AppliedDeploymentID string `json:"appliedDeploymentID,omitempty"`
	// Release reads "namespace/name:revision".
	Release string `json:"release,omitempty"`
	// Ready is true when every object is ready.
	Ready bool `json:"ready,omitempty"`
	// NonModified is true when no object has drifted.
	NonModified bool `json:"nonModified,omitempty"`
	// NonReadyStatus lists up to 10 objects that are not ready.
	NonReadyStatus []NonReadyStatus `json:"nonReadyStatus,omitempty"`
	// ModifiedStatus lists up to 10 objects that have drifted.
	ModifiedStatus []ModifiedStatus `json:"modifiedStatus,omitempty"`
	// IncompleteState is true when those lists were cut short.
	IncompleteState bool `json:"incompleteState,omitempty"`
	// Display holds text for tables.
	Display BundleDeploymentDisplay `json:"display,omitempty"`
	// Resources are the release's objects.
	Resources []BundleDeploymentResource `json:"resources,omitempty"`
	// ResourceCounts counts them by state.
	ResourceCounts ResourceCounts `json:"resourceCounts,omitempty"`
	// SyncGeneration is the forceSyncGeneration that was applied.
	SyncGeneration *int64 `json:"syncGeneration,omitempty"`
	// DownstreamResourcesGeneration is not set.
	DownstreamResourcesGeneration int64 `json:"downstreamResourcesGeneration,omitempty"`
}

// BundleDeploymentDisplay is a deployment's state as text.
type BundleDeploymentDisplay struct {
	// Deployed is "True", or why the release is not installed.
	Deployed string `json:"deployed,omitempty"`
	// Monitored is "True", or why the release is not watched.
	Monitored string `json:"monitored,omitempty"`
	// State is the deployment's state.
	State string `json:"state,omitempty"`
}

// BundleDeploymentResource is one object of a release.
type BundleDeploymentResource struct {
	ResourceKey `json:",inline"`

	// CreatedAt is not set.
	CreatedAt *metav1.Time `json:"createdAt,omitempty"`
}

// Content shows the files that deployments use. The hub writes it, and deletes it when no bundle refers to it.
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster
type Content struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Content is the files as gzipped JSON. It is left out for a bundle too large for one object.
	Content []byte `json:"content,omitempty"`
	// SHA256Sum is the digest of that JSON.
	SHA256Sum string        `json:"sha256sum,omitempty"`
	Status    ContentStatus `json:"status,omitempty"`
}

// ContentStatus says how much a Content is used.
type ContentStatus struct {
	// ReferenceCount is the number of BundleDeployments that use it.
	ReferenceCount int `json:"referenceCount,omitempty"`
}
