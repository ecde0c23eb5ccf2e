package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Phase is the state of a package or of a whole Subscription.
type Phase string

// The phases. One that is still on its way has none.
const (
	PhaseDeployed Phase = "Deployed"
	PhaseFailed   Phase = "Failed"
)

// Statuses holds the state of a Subscription and of its packages.
type Statuses struct {
	// Packages has an entry for each object and chart.
	// +optional
	Packages []PackageStatus `json:"packages,omitempty"`
	// Subscription is the state of the whole.
	// +optional
	Subscription OverallStatus `json:"subscription,omitzero"`
}

// PackageStatus is the state of one object or chart.
type PackageStatus struct {
	// APIVersion is the object's API version.
	// +optional
	APIVersion string `json:"apiVersion,omitempty"`
	// Kind is the object's kind.
	// +optional
	Kind string `json:"kind,omitempty"`
	// Namespace is the object's namespace.
	// +optional
	Namespace string `json:"namespace,omitempty"`
	// Name is the object's name.
	// +optional
	Name string `json:"name,omitempty"`
	// Phase is Deployed or Failed, and empty while the object is on its way.
	// +optional
	Phase Phase `json:"phase,omitempty"`
	// Message is the cause of a failure.
	// +optional
	Message string `json:"message,omitempty"`
	// LastUpdateTime is when this entry last changed.
	LastUpdateTime metav1.Time `json:"lastUpdateTime"`
}

// OverallStatus is the state of a whole Subscription.
type OverallStatus struct {
	// Phase is Deployed or Failed, and empty while delivery is under way.
	// +optional
	Phase Phase `json:"phase,omitempty"`
	// Message gives details.
	// +optional
	Message string `json:"message,omitempty"`
	// LastUpdateTime is when this entry last changed.
	// +optional
	LastUpdateTime *metav1.Time `json:"lastUpdateTime,omitempty"`
}

// SubscriptionStatus lists the packages of the Subscription of the same name, each with its state.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:shortName=appsubstatus,path=subscriptionstatuses
type SubscriptionStatus struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// +optional
	Statuses Statuses `json:"statuses,omitzero"`
}

// SubscriptionStatusList is a list of SubscriptionStatuses.
// +kubebuilder:object:root=true
type SubscriptionStatusList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []SubscriptionStatus `json:"items"`
}

func init() { register(&SubscriptionStatus{}, &SubscriptionStatusList{}) }
