package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

func init() { register(&RolloutPolicy{}, &RolloutPolicyList{}) }

// RolloutPolicyAnnotation on a delivered object names a RolloutPolicy in its namespace.
const RolloutPolicyAnnotation = "axlefleet.io/rollout-policy"

// RolloutPolicy says how changes reach clusters, for the objects in its namespace
// that name it in the annotation axlefleet.io/rollout-policy.
//
// +kubebuilder:object:root=true
// +kubebuilder:printcolumn:name=Type,type=string,JSONPath=`.spec.type`
// +kubebuilder:printcolumn:name=Rollback,type=boolean,JSONPath=`.spec.autoRollback`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type RolloutPolicy struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec RolloutPolicySpec `json:"spec"`
}

// RolloutPolicySpec adds to, or replaces, the strategy of the object that refers to it.
//
// +kubebuilder:validation:XValidation:rule="!has(self.stages) || !has(self.type) || self.type == 'ProgressivePerGroup'",message="stages need type ProgressivePerGroup, or none"
// +kubebuilder:validation:XValidation:rule="!has(self.maxConcurrency) || !has(self.type) || self.type != 'All'",message="type All has no maxConcurrency"
type RolloutPolicySpec struct {
	// Type replaces the object's own strategy. All changes every cluster at once. Progressive changes maxConcurrency
	// clusters at a time, in name order. ProgressivePerGroup finishes each stage, or else each decision group of the
	// Placement, before the next. With neither type nor stages, the object's own order is kept.
	// +optional
	// +kubebuilder:validation:Enum=All;Progressive;ProgressivePerGroup
	Type string `json:"type,omitempty"`
	// Stages are taken in order. A cluster belongs to the first that matches it; the rest form a last stage.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=100
	Stages []RolloutStage `json:"stages,omitempty"`
	// MaxConcurrency is how many clusters may be changing at once: a number, or a percentage of all, rounded up.
	// It defaults to 1 for Progressive, and otherwise to no limit.
	// +optional
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:XValidation:rule="type(self) == int ? self > 0 : self.matches('^(100|[1-9][0-9]?)%$')",message="must be a number above 0, or 1% to 100%"
	// +kubebuilder:validation:MaxLength=4
	MaxConcurrency *intstr.IntOrString `json:"maxConcurrency,omitempty"`
	// MaxFailures is how many clusters of a stage may fail before the rollout halts: a number, or a percentage of the
	// stage, rounded up. It defaults to 0, except that a rollout to all at once without autoRollback never halts.
	// +optional
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:XValidation:rule="type(self) == int ? self >= 0 : self.matches('^(100|[0-9]{1,2})%$')",message="must be a number from 0, or 0% to 100%"
	// +kubebuilder:validation:MaxLength=4
	MaxFailures *intstr.IntOrString `json:"maxFailures,omitempty"`
	// MinSuccessTime is how long a cluster must stay ready on the new revision before it counts as done, such as 10m.
	// +optional
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Pattern=`^([0-9]{1,5}(\.[0-9]+)?(ms|s|m|h)){1,4}$`
	MinSuccessTime *metav1.Duration `json:"minSuccessTime,omitempty"`
	// ProgressDeadline is how long a cluster may take to become ready before it counts as failed. The default is for ever.
	// +optional
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Pattern=`^([0-9]{1,5}(\.[0-9]+)?(ms|s|m|h)){1,4}$`
	ProgressDeadline *metav1.Duration `json:"progressDeadline,omitempty"`
	// AutoRollback returns to the last revision that succeeded when a new one halts.
	// +optional
	AutoRollback bool `json:"autoRollback,omitempty"`
	// Windows limit when clusters are changed. All of them must be open.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=20
	Windows []RolloutWindow `json:"windows,omitempty"`
	// DependsOn names objects of this namespace that must be ready on a cluster before it is changed.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=100
	DependsOn []RolloutDependency `json:"dependsOn,omitempty"`
}

// RolloutStage is a group of clusters that is finished before the next begins.
type RolloutStage struct {
	// Name appears in status and in approvals.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`
	// ClusterSelector picks ManagedClusters by label. Without it, the stage takes all that are left.
	// +optional
	ClusterSelector metav1.LabelSelector `json:"clusterSelector,omitzero"`
	// Approval makes each revision wait for `axle rollout approve` before this stage.
	// +optional
	Approval bool `json:"approval,omitempty"`
}

// RolloutWindow is a weekly period in which clusters may, or may not, be changed.
type RolloutWindow struct {
	// Blocked forbids changes inside the period, instead of outside it.
	// +optional
	Blocked bool `json:"blocked,omitempty"`
	// Location is an IANA time zone, such as Europe/Berlin. The default is UTC.
	// +optional
	Location string `json:"location,omitempty"`
	// Days are English day names. The default is every day.
	// +optional
	// +listType=set
	// +kubebuilder:validation:items:Enum=Monday;Tuesday;Wednesday;Thursday;Friday;Saturday;Sunday
	Days []string `json:"days,omitempty"`
	// Hours are ranges within those days. The default is the whole day.
	// +optional
	// +listType=atomic
	Hours []RolloutHours `json:"hours,omitempty"`
}

// RolloutHours is a range of wall-clock time. One that ends before it starts runs into the next day.
type RolloutHours struct {
	// Start is the first minute, as 22:00 or 10:00PM.
	Start string `json:"start"`
	// End is the last minute, as 05:59 or 5:59AM. Midnight means the end of the day.
	End string `json:"end"`
}

// RolloutDependency names another delivered object in the same namespace.
type RolloutDependency struct {
	// Kind is the kind of the object.
	// +kubebuilder:validation:Enum=Subscription;Bundle;ManifestWorkReplicaSet
	Kind string `json:"kind"`
	// Name is the name of the object.
	// +kubebuilder:validation:MinLength=1
	Name string `json:"name"`
}

// RolloutPolicyList is a list of RolloutPolicies.
//
// +kubebuilder:object:root=true
type RolloutPolicyList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []RolloutPolicy `json:"items"`
}
