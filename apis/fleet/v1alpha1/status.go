package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Condition types.
const (
	ConditionReady        = "Ready"
	ConditionAccepted     = "Accepted"
	ConditionWarning      = "Warning"
	ConditionGitPolling   = "GitPolling"
	ConditionReconciling  = "Reconciling"
	ConditionStalled      = "Stalled"
	ConditionInstalled    = "Installed"
	ConditionDeployed     = "Deployed"
	ConditionMonitored    = "Monitored"
	ConditionProcessed    = "Processed"
	ConditionPolled       = "Polled"
	ConditionImageScanned = "ImageScanned"
	ConditionImageSynced  = "ImageSynced"
)

// ReasonError is the reason of a condition whose message gives a fault.
const ReasonError = "Error"

// Condition is one aspect of an object's state.
type Condition struct {
	// Type names the aspect.
	Type string `json:"type"`
	// Status is True, False or Unknown.
	Status metav1.ConditionStatus `json:"status"`
	// Reason is the cause in one word.
	Reason string `json:"reason,omitempty"`
	// Message is the cause in a sentence.
	Message string `json:"message,omitempty"`
	// ObservedGeneration is the generation that the condition speaks of.
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// LastUpdateTime is when anything in the condition last changed.
	LastUpdateTime string `json:"lastUpdateTime,omitempty"`
	// LastTransitionTime is when the status last changed.
	LastTransitionTime string `json:"lastTransitionTime,omitempty"`
}

// BundleState is the state of one bundle on one cluster.
type BundleState string

// The states. Offline is Axle's addition to Fleet's.
const (
	Ready       BundleState = "Ready"
	NotReady    BundleState = "NotReady"
	Pending     BundleState = "Pending"
	OutOfSync   BundleState = "OutOfSync"
	Modified    BundleState = "Modified"
	WaitApplied BundleState = "WaitApplied"
	ErrApplied  BundleState = "ErrApplied"
	Offline     BundleState = "Offline"
)

// BundleSummary counts deployments by state. The counts add up to desiredReady.
type BundleSummary struct {
	// DesiredReady counts all deployments.
	// +optional
	DesiredReady int `json:"desiredReady"`
	// Ready counts those that are current, ready and have not drifted.
	// +optional
	Ready int `json:"ready"`
	// NotReady counts those with an object that is not ready.
	NotReady int `json:"notReady,omitempty"`
	// Pending counts those that have not been sent yet.
	Pending int `json:"pending,omitempty"`
	// OutOfSync counts those with a change that is held back.
	OutOfSync int `json:"outOfSync,omitempty"`
	// Modified counts those that have drifted.
	Modified int `json:"modified,omitempty"`
	// WaitApplied counts those with a change that the cluster has not applied yet.
	WaitApplied int `json:"waitApplied,omitempty"`
	// ErrApplied counts those with a change that could not be applied.
	ErrApplied int `json:"errApplied,omitempty"`
	// Offline counts those on a cluster that has stopped reporting.
	Offline int `json:"offline,omitempty"`
	// NonReadyResources lists up to 10 deployments that are not ready, worst first.
	NonReadyResources []NonReadyResource `json:"nonReadyResources,omitempty"`
}

// NonReadyResource is a deployment that is not ready.
type NonReadyResource struct {
	// Name is the cluster, or in a cluster's summary the bundle.
	Name string `json:"name,omitempty"`
	// State is the deployment's state.
	State BundleState `json:"bundleState,omitempty"`
	// Message is the cause.
	Message string `json:"message,omitempty"`
	// ModifiedStatus lists objects that have drifted.
	ModifiedStatus []ModifiedStatus `json:"modifiedStatus,omitempty"`
	// NonReadyStatus lists objects that are not ready.
	NonReadyStatus []NonReadyStatus `json:"nonReadyStatus,omitempty"`
}

// ResourceKey identifies an object on a managed cluster.
type ResourceKey struct {
	// APIVersion of the object.
	APIVersion string `json:"apiVersion,omitempty"`
	// Kind of the object.
	Kind string `json:"kind,omitempty"`
	// Namespace of the object.
	Namespace string `json:"namespace,omitempty"`
	// Name of the object.
	Name string `json:"name,omitempty"`
}

// ModifiedStatus is an object that has drifted.
type ModifiedStatus struct {
	ResourceKey `json:",inline"`

	// Patch is the merge patch that would restore the object.
	Patch string `json:"patch,omitempty"`
	// Missing is true if the object is gone.
	Missing bool `json:"missing,omitempty"`
	// Exist is true if the object is there but belongs to something else.
	Exist bool `json:"exist,omitempty"`
	// Delete is true if the object is left over from an earlier revision.
	Delete bool `json:"delete,omitempty"`
}

// NonReadyStatus is an object that is not ready.
type NonReadyStatus struct {
	ResourceKey `json:",inline"`

	// UID of the object.
	UID types.UID `json:"uid,omitempty"`
	// Summary says why.
	Summary ObjectSummary `json:"summary,omitempty"`
}

// ObjectSummary says why an object is not ready.
type ObjectSummary struct {
	// State is a word for it.
	State string `json:"state,omitempty"`
	// Error is true if the object has failed.
	Error bool `json:"error,omitempty"`
	// Transitioning is true if the object is still changing.
	Transitioning bool `json:"transitioning,omitempty"`
	// Message gives the causes.
	Message []string `json:"message,omitempty"`
}

// ResourceCounts counts objects by state.
type ResourceCounts struct {
	// DesiredReady counts all objects.
	// +optional
	DesiredReady int `json:"desiredReady"`
	// Ready counts those that are ready and have not drifted.
	// +optional
	Ready int `json:"ready"`
	// WaitApplied counts those with a change still to apply.
	// +optional
	WaitApplied int `json:"waitApplied"`
	// NotReady counts those that are not ready.
	// +optional
	NotReady int `json:"notReady"`
	// Modified counts those that have drifted.
	// +optional
	Modified int `json:"modified"`
	// Missing counts those that are gone.
	// +optional
	Missing int `json:"missing"`
	// Orphaned counts those left over from an earlier revision.
	// +optional
	Orphaned int `json:"orphaned"`
	// Unknown counts those on an offline cluster.
	// +optional
	Unknown int `json:"unknown"`
}

// SourceStatus sums up the bundles of a GitRepo or HelmOp.
type SourceStatus struct {
	// Conditions say whether the source was accepted and read, and whether its bundles are ready.
	Conditions []Condition `json:"conditions,omitempty"`
	// ReadyClusters counts the clusters on which every bundle is ready.
	// +optional
	ReadyClusters int `json:"readyClusters"`
	// DesiredReadyClusters counts the clusters that get any bundle.
	// +optional
	DesiredReadyClusters int `json:"desiredReadyClusters"`
	// Summary counts the deployments by state.
	Summary BundleSummary `json:"summary,omitempty"`
	// Display holds text for tables.
	Display SourceDisplay `json:"display,omitempty"`
	// ResourceCounts counts the objects on all clusters by state.
	ResourceCounts ResourceCounts `json:"resourceCounts,omitempty"`
	// PerClusterResourceCounts does so for up to 100 clusters, those that are not ready first.
	PerClusterResourceCounts map[string]ResourceCounts `json:"perClusterResourceCounts,omitempty"`
	// Resources lists up to 200 objects, those that are not ready first.
	Resources []Resource `json:"resources,omitempty"`
	// LastPollingTime is when a poll last found something new.
	LastPollingTime *metav1.Time `json:"lastPollingTriggered,omitempty"`
}

// SourceDisplay is a source's state as text.
type SourceDisplay struct {
	// ReadyBundleDeployments reads "ready/desired".
	ReadyBundleDeployments string `json:"readyBundleDeployments,omitempty"`
	// State is the worst state among the deployments that are not ready.
	State string `json:"state,omitempty"`
	// Message is the fault, if there is one.
	Message string `json:"message,omitempty"`
	// Error is true if there is one.
	Error bool `json:"error,omitempty"`
}

// Resource is one object across clusters.
type Resource struct {
	ResourceKey `json:",inline"`

	// ID reads "namespace/name".
	ID string `json:"id,omitempty"`
	// Type reads "group.kind", in lower case.
	Type string `json:"type,omitempty"`
	// State is the object's worst state on any cluster.
	State string `json:"state,omitempty"`
	// Message is the cause of that state.
	Message string `json:"message,omitempty"`
	// Error is true if the object has failed there.
	Error bool `json:"error,omitempty"`
	// Transitioning is true if the object is still changing there.
	Transitioning bool `json:"transitioning,omitempty"`
	// IncompleteState is true when perClusterState was cut short.
	IncompleteState bool `json:"incompleteState,omitempty"`
	// PerClusterState names up to 10 clusters for each state.
	PerClusterState PerClusterState `json:"perClusterState"`
}

// PerClusterState names clusters by the state that an object has there.
type PerClusterState struct {
	Ready       []string `json:"ready,omitempty"`
	WaitApplied []string `json:"waitApplied,omitempty"`
	Pending     []string `json:"pending,omitempty"`
	NotReady    []string `json:"notReady,omitempty"`
	Modified    []string `json:"modified,omitempty"`
	Missing     []string `json:"missing,omitempty"`
	Orphaned    []string `json:"orphaned,omitempty"`
	Unknown     []string `json:"unknown,omitempty"`
}
