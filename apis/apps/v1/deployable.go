package v1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// DeployableSpec wraps one object.
type DeployableSpec struct {
	// Template is the object that subscribers get.
	// +kubebuilder:pruning:PreserveUnknownFields
	Template runtime.RawExtension `json:"template"`

	// Channels limits promotion to these Channels, each NAME or NAMESPACE/NAME.
	// +optional
	Channels []string `json:"channels,omitempty"`

	// Dependencies are other Deployables of the Channel that are delivered with this one,
	// even if the Subscription's filter leaves them out.
	// +optional
	Dependencies []Dependency `json:"dependencies,omitempty"`

	// Overrides change the template for single clusters, before the Subscription's own overrides.
	// +optional
	Overrides []ClusterOverrides `json:"overrides,omitempty"`

	// Placement is accepted so that old files apply. Subscriptions alone choose clusters,
	// and writing it draws a warning.
	// +optional
	Placement *Placement `json:"placement,omitempty"`
}

// Dependency names a Deployable. Its namespace defaults to that of the dependent.
type Dependency struct {
	corev1.ObjectReference `json:",inline"`

	// Labels are added to the dependency's object.
	// +optional
	Labels map[string]string `json:"labels,omitempty"`
	// Annotations are added to the dependency's object.
	// +optional
	Annotations map[string]string `json:"annotations,omitempty"`
}

// DeployableResult is the state of a Deployable in one place.
type DeployableResult struct {
	// Phase is the state in a word.
	Phase string `json:"phase"`
	// Reason is the cause of a failure.
	// +optional
	Reason string `json:"reason,omitempty"`
	// Message gives details.
	// +optional
	Message string `json:"message,omitempty"`
	// LastUpdateTime is when the state last changed.
	// +optional
	LastUpdateTime *metav1.Time `json:"lastUpdateTime,omitempty"`
	// ResourceStatus is the status of the object.
	// +kubebuilder:pruning:PreserveUnknownFields
	// +optional
	ResourceStatus *runtime.RawExtension `json:"resourceStatus,omitempty"`
}

// DeployableStatus is kept so that exported objects apply. Results are in the Subscription's status.
type DeployableStatus struct {
	DeployableResult `json:",inline"`

	// TargetClusters is the state by cluster.
	// +optional
	TargetClusters map[string]DeployableResult `json:"targetClusters,omitempty"`
}

// Deployable is one object on offer in a Namespace channel.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="template-kind",type=string,JSONPath=`.spec.template.kind`
// +kubebuilder:printcolumn:name="template-apiversion",type=string,JSONPath=`.spec.template.apiVersion`
// +kubebuilder:printcolumn:name="age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="status",type=string,JSONPath=`.status.phase`
type Deployable struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec DeployableSpec `json:"spec"`
	// +optional
	Status DeployableStatus `json:"status,omitzero"`
}

// DeployableList is a list of Deployables.
// +kubebuilder:object:root=true
type DeployableList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Deployable `json:"items"`
}

func init() { register(&Deployable{}, &DeployableList{}) }
