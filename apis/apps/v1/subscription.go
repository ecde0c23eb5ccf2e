package v1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// SubscriptionSpec says what to take from a Channel and where to deliver it.
type SubscriptionSpec struct {
	// Channel is NAMESPACE/NAME of the Channel to read. The writer must be allowed to get it.
	Channel string `json:"channel"`

	// SecondaryChannel is NAMESPACE/NAME of a Channel of the same type, read while the first one fails.
	// +optional
	SecondaryChannel string `json:"secondaryChannel,omitempty"`

	// Name picks one chart or Deployable. Together with packageFilter, it picks plain objects by name.
	// +optional
	Name string `json:"name,omitempty"`

	// PackageFilter narrows what is taken from the Channel.
	// +optional
	PackageFilter *PackageFilter `json:"packageFilter,omitempty"`

	// PackageOverrides change single objects, charts or kustomizations, for all clusters.
	// +optional
	PackageOverrides []PackageOverrides `json:"packageOverrides,omitempty"`

	// Placement chooses the clusters.
	// +optional
	Placement *Placement `json:"placement,omitempty"`

	// Overrides change every object and chart for one cluster. The first entry that matches applies.
	// +optional
	Overrides []ClusterOverrides `json:"overrides,omitempty"`

	// TimeWindow says when changes may be delivered. A closed window removes nothing.
	// +optional
	TimeWindow *TimeWindow `json:"timewindow,omitempty"`

	// HookSecretRef names the Secret, in the Subscription's namespace, that its AnsibleJob hooks use.
	// +optional
	HookSecretRef *corev1.ObjectReference `json:"hooksecretref,omitempty"`

	// Allow, if not empty, lists the only kinds that may be delivered.
	// +optional
	Allow []Kinds `json:"allow,omitempty"`

	// Deny lists kinds that are never delivered. It wins over allow.
	// +optional
	Deny []Kinds `json:"deny,omitempty"`

	// WatchHelmNamespaceScopedResources, the default, has drift in a chart's objects repaired. With false it is only reported.
	// +optional
	WatchHelmNamespaceScopedResources *bool `json:"watchHelmNamespaceScopedResources,omitempty"`
}

// Placement chooses clusters: placementRef wins over clusters, and clusters over clusterSelector.
// Every form but a reference to a Placement needs the right to bind the set "global".
type Placement struct {
	ClusterChoice `json:",inline"`

	// PlacementRef names a PlacementRule (the default kind) or a Placement in the same namespace.
	// +optional
	PlacementRef *corev1.ObjectReference `json:"placementRef,omitempty"`

	// Local delivers to the hub itself. It excludes the other forms.
	// +optional
	Local *bool `json:"local,omitempty"`
}

// PackageFilter narrows what is taken from a Channel. All that is set must match.
type PackageFilter struct {
	// LabelSelector matches an object's labels, or a chart's keywords as KEYWORD=true.
	// +optional
	LabelSelector *metav1.LabelSelector `json:"labelSelector,omitempty"`

	// Annotations must all be on an object. For a chart repository, "digest" picks the archive.
	// +optional
	Annotations map[string]string `json:"annotations,omitempty"`

	// Version is a semantic version constraint on charts. The highest match wins.
	// +optional
	Version string `json:"version,omitempty"`

	// FilterRef names a ConfigMap whose key "path" is the directory to read, if no annotation gives one.
	// +optional
	FilterRef *corev1.LocalObjectReference `json:"filterRef,omitempty"`
}

// PackageOverrides changes one package.
type PackageOverrides struct {
	// PackageName is an object's name, a chart's name, "kustomization" or DIR/kustomization.yaml.
	PackageName string `json:"packageName"`

	// PackageAlias is the name of a chart's Helm release.
	// +optional
	PackageAlias string `json:"packageAlias,omitempty"`

	// PackageOverrides are the changes, each {path, value}. For a chart, path "spec" is its values.
	// For a kustomization, value replaces top-level keys.
	// +optional
	PackageOverrides []Override `json:"packageOverrides,omitempty"`
}

// ClusterOverrides changes what one cluster gets.
type ClusterOverrides struct {
	// ClusterName is the cluster's name, or "/" for any cluster.
	ClusterName string `json:"clusterName"`

	// ClusterOverrides are the changes, each {path, value}.
	// +kubebuilder:validation:MinItems=1
	ClusterOverrides []Override `json:"clusterOverrides"`
}

// Override is {path, value}: the value replaces whatever is at the dotted path.
// +kubebuilder:pruning:PreserveUnknownFields
type Override struct {
	runtime.RawExtension `json:",inline"`
}

// Kinds lists kinds of one API version.
type Kinds struct {
	// APIVersion is such as "apps/v1", or "*" for any.
	// +optional
	APIVersion string `json:"apiVersion,omitempty"`
	// Kinds are kind names, or "*" for all.
	// +optional
	Kinds []string `json:"kinds,omitempty"`
}

// TimeWindow is a weekly schedule. Days and hours intersect; one that is left out means all.
type TimeWindow struct {
	// WindowType is active (the default: deliver only inside) or blocked (only outside).
	// +kubebuilder:validation:Enum=active;blocked;Active;Blocked
	// +optional
	WindowType string `json:"windowtype,omitempty"`

	// Location is an IANA time zone. The default is UTC.
	// +optional
	Location string `json:"location,omitempty"`

	// DaysOfWeek are full English names of days.
	// +optional
	DaysOfWeek []string `json:"daysofweek,omitempty"`

	// Hours are times of day. A range that ends before it starts runs past midnight.
	// +optional
	Hours []HourRange `json:"hours,omitempty"`
}

// HourRange is a range of times such as 9:30AM. Both end minutes count.
type HourRange struct {
	// Start is the first minute.
	// +optional
	Start string `json:"start,omitempty"`
	// End is the last minute. 12:00AM is the end of the day.
	// +optional
	End string `json:"end,omitempty"`
}

// SubscriptionPhase is a Subscription's state in a word.
type SubscriptionPhase string

// The phases. A Subscription with local placement is Subscribed or Failed; others are Propagated or PropagationFailed.
const (
	PhasePropagated        SubscriptionPhase = "Propagated"
	PhasePropagationFailed SubscriptionPhase = "PropagationFailed"
	PhaseSubscribed        SubscriptionPhase = "Subscribed"
	PhaseFailed            SubscriptionPhase = "Failed"
	// PhasePreHookSuccessful keeps the spelling that scripts match.
	PhasePreHookSuccessful SubscriptionPhase = "PreHookSucessful" // The API's own spelling.
)

// Conditions of a Subscription.
const (
	// ConditionPropagated is true while the source's newest revision could be read and handed to delivery.
	ConditionPropagated = "Propagated"
	// ConditionReady is true while that revision is healthy on every chosen cluster.
	ConditionReady = "Ready"
)

// Reasons of the conditions. Ready may also have a reason of the rollout.
const (
	ReasonPropagated       = "Propagated"
	ReasonSecondaryChannel = "SecondaryChannel"
	ReasonFetching         = "Fetching"
	ReasonInvalidSpec      = "InvalidSpec"
	ReasonChannelInvalid   = "ChannelInvalid"
	ReasonFetchFailed      = "FetchFailed"
	ReasonInvalidContent   = "InvalidContent"
	ReasonPlacementFailed  = "PlacementFailed"
	ReasonRefused          = "ObjectsRefused"
	ReasonHookRunning      = "HookRunning"
	ReasonHookFailed       = "HookFailed"
	ReasonNoClusters       = "NoClusters"
	ReasonRemoving         = "Removing"
)

// SubscriptionState says what was delivered, and why not. The name SubscriptionStatus belongs to a kind.
type SubscriptionState struct {
	// Phase says whether the content could be sent. The Ready condition says whether it runs.
	// +optional
	Phase SubscriptionPhase `json:"phase,omitempty"`

	// Reason is the cause of a failed phase.
	// +optional
	Reason string `json:"reason,omitempty"`

	// Message is Active, or Blocked while the time window is closed.
	// +optional
	Message string `json:"message,omitempty"`

	// LastUpdateTime is when this status last changed.
	// +optional
	LastUpdateTime *metav1.Time `json:"lastUpdateTime,omitempty"`

	// AppstatusReference is a command that shows the results by cluster.
	// +optional
	AppstatusReference string `json:"appstatusReference,omitempty"`

	// AnsibleJobs names the hooks that ran.
	// +optional
	AnsibleJobs AnsibleJobs `json:"ansiblejobs,omitzero"`

	// Statuses has the failing packages of the first few clusters that have any.
	// +optional
	Statuses map[string]ClusterPackages `json:"statuses,omitempty"`

	// ObservedGeneration is the generation that this status speaks of.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Revision is the last good revision of the source: a commit, chart version or digest.
	// +optional
	Revision string `json:"revision,omitempty"`

	// ReadFor is a digest of the Subscription and Channel as they were when revision was read.
	// With reconcile-rate off, the revision stays until it changes.
	// +optional
	ReadFor string `json:"readFor,omitempty"`

	// OriginalUID is the UID that the Subscription had before it was restored from a backup.
	// The names of its Helm releases and hooks go on being made from it.
	// +optional
	OriginalUID string `json:"originalUID,omitempty"`

	// KnownHosts are the SSH host keys that were first seen, and are now the only ones trusted.
	// The key known_hosts in the Channel's Secret or ConfigMap replaces them.
	// +optional
	KnownHosts []string `json:"knownHosts,omitempty"`

	// Conditions are Propagated and Ready.
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// AnsibleJobs names hooks, each as NAMESPACE/NAME.
type AnsibleJobs struct {
	// Prehooks is how many prehooks the last good revision has.
	// +optional
	Prehooks int `json:"prehooks,omitempty"`
	// Run counts the times that hooks were due, and is part of their names.
	// +optional
	Run int64 `json:"run,omitempty"`
	// RunFor is a digest of the revision and clusters of that run.
	// +optional
	RunFor string `json:"runFor,omitempty"`
	// LastPrehookJob lists the prehooks of the newest run, separated by commas.
	// +optional
	LastPrehookJob string `json:"lastprehookjob,omitempty"`
	// PrehookJobsHistory lists recent prehooks that succeeded, oldest first.
	// +optional
	PrehookJobsHistory []string `json:"prehookjobshistory,omitempty"`
	// LastPosthookJob lists the posthooks of the newest run, separated by commas.
	// +optional
	LastPosthookJob string `json:"lastposthookjob,omitempty"`
	// PosthookJobsHistory lists recent posthooks that succeeded, oldest first.
	// +optional
	PosthookJobsHistory []string `json:"posthookjobshistory,omitempty"`
}

// ClusterPackages is the state of packages on one cluster.
type ClusterPackages struct {
	// Packages is the state by package.
	// +optional
	Packages map[string]PackageResult `json:"packages,omitempty"`
}

// PackageResult is the state of one package on one cluster.
type PackageResult struct {
	// Phase is the state in a word.
	// +optional
	Phase SubscriptionPhase `json:"phase,omitempty"`
	// Reason is the cause of a failure.
	// +optional
	Reason string `json:"reason,omitempty"`
	// Message gives details.
	// +optional
	Message string `json:"message,omitempty"`
	// LastUpdateTime is when the state last changed.
	LastUpdateTime metav1.Time `json:"lastUpdateTime"`
	// ResourceStatus is kept so that exported objects apply.
	// +kubebuilder:pruning:PreserveUnknownFields
	// +optional
	ResourceStatus *runtime.RawExtension `json:"resourceStatus,omitempty"`
}

// Subscription delivers the content of a Channel to clusters and keeps it current.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:shortName=appsub
// +kubebuilder:printcolumn:name="SubscriptionState",type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name="AppstatusReference",type=string,JSONPath=`.status.appstatusReference`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Updated",type=date,JSONPath=`.status.lastUpdateTime`
// +kubebuilder:printcolumn:name="Local placement",type=boolean,JSONPath=`.spec.placement.local`
// +kubebuilder:printcolumn:name="Time window",type=string,JSONPath=`.spec.timewindow.windowtype`
// +kubebuilder:printcolumn:name="Revision",type=string,JSONPath=`.status.revision`,priority=1
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`,priority=1
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`,priority=1
type Subscription struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec SubscriptionSpec `json:"spec"`
	// +optional
	Status SubscriptionState `json:"status,omitzero"`
}

// SubscriptionList is a list of Subscriptions.
// +kubebuilder:object:root=true
type SubscriptionList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Subscription `json:"items"`
}

func init() { register(&Subscription{}, &SubscriptionList{}) }

// Identity is the UID that names are made from. It stays the same when the hub is restored.
func (s *Subscription) Identity() string {
	if s.Status.OriginalUID != "" {
		return s.Status.OriginalUID
	}
	return string(s.UID)
}
