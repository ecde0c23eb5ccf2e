package v1beta1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ApplicationSpec groups Subscriptions and describes the group for people.
type ApplicationSpec struct {
	// ComponentKinds are the kinds that belong to the application. Axle follows Subscriptions alone.
	// +optional
	ComponentKinds []metav1.GroupKind `json:"componentKinds,omitempty"`
	// Selector picks the components, in the Application's namespace, by label.
	// +optional
	Selector *metav1.LabelSelector `json:"selector,omitempty"`
	// AddOwnerRef asks that components be deleted with the Application. Axle does not do so,
	// and writing it draws a warning.
	// +optional
	AddOwnerRef bool `json:"addOwnerRef,omitempty"`
	// Descriptor describes the application.
	// +optional
	Descriptor Descriptor `json:"descriptor,omitzero"`
	// Info holds notes for its users.
	// +optional
	Info []Info `json:"info,omitempty"`
	// AssemblyPhase is set by an installer: Pending, Succeeded or Failed.
	// +optional
	AssemblyPhase string `json:"assemblyPhase,omitempty"`
}

// Descriptor describes an application for catalogues and consoles.
type Descriptor struct {
	Type        string    `json:"type,omitempty"`
	Version     string    `json:"version,omitempty"`
	Description string    `json:"description,omitempty"`
	Icons       []Icon    `json:"icons,omitempty"`
	Maintainers []Contact `json:"maintainers,omitempty"`
	Owners      []Contact `json:"owners,omitempty"`
	Keywords    []string  `json:"keywords,omitempty"`
	Links       []Link    `json:"links,omitempty"`
	Notes       string    `json:"notes,omitempty"`
}

// Icon is an image's URL, with its size in pixels and media type.
type Icon struct {
	Source string `json:"src"`
	Size   string `json:"size,omitempty"`
	Type   string `json:"type,omitempty"`
}

// Contact is a person or team.
type Contact struct {
	Name  string `json:"name,omitempty"`
	URL   string `json:"url,omitempty"`
	Email string `json:"email,omitempty"`
}

// Link points at a dashboard or document.
type Link struct {
	Description string `json:"description,omitempty"`
	URL         string `json:"url,omitempty"`
}

// Info is a named value, or a pointer to one, for a console to show.
type Info struct {
	Name      string      `json:"name,omitempty"`
	Type      string      `json:"type,omitempty"`
	Value     string      `json:"value,omitempty"`
	ValueFrom *InfoSource `json:"valueFrom,omitempty"`
}

// InfoSource points at a value in another object.
type InfoSource struct {
	Type            string            `json:"type,omitempty"`
	SecretKeyRef    *KeyReference     `json:"secretKeyRef,omitempty"`
	ConfigMapKeyRef *KeyReference     `json:"configMapKeyRef,omitempty"`
	ServiceRef      *ServiceReference `json:"serviceRef,omitempty"`
	IngressRef      *IngressReference `json:"ingressRef,omitempty"`
}

// KeyReference points at a key of a Secret or ConfigMap.
type KeyReference struct {
	corev1.ObjectReference `json:",inline"`
	Key                    string `json:"key,omitempty"`
}

// ServiceReference points at an address behind a Service.
type ServiceReference struct {
	corev1.ObjectReference `json:",inline"`
	Port                   *int32 `json:"port,omitempty"`
	Path                   string `json:"path,omitempty"`
	Protocol               string `json:"protocol,omitempty"`
}

// IngressReference points at an address behind an Ingress.
type IngressReference struct {
	corev1.ObjectReference `json:",inline"`
	Host                   string `json:"host,omitempty"`
	Path                   string `json:"path,omitempty"`
	Protocol               string `json:"protocol,omitempty"`
}

// ApplicationStatus lists the Subscriptions that belong to the application.
type ApplicationStatus struct {
	// ObservedGeneration is the generation that this status speaks of.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// Components are the Subscriptions that the selector picks.
	// +optional
	Components []Component `json:"components,omitempty"`
	// ComponentsReady counts them, as READY/TOTAL.
	// +optional
	ComponentsReady string `json:"componentsReady,omitempty"`
	// Conditions has an Error while the selector is invalid.
	// +optional
	Conditions []Condition `json:"conditions,omitempty"`
}

// Component is one member of an application.
type Component struct {
	Group string `json:"group,omitempty"`
	Kind  string `json:"kind,omitempty"`
	Name  string `json:"name,omitempty"`
	Link  string `json:"link,omitempty"`
	// Status is Ready or InProgress.
	Status string `json:"status,omitempty"`
}

// Condition is one aspect of an application's state.
type Condition struct {
	Type               string                 `json:"type"`
	Status             corev1.ConditionStatus `json:"status"`
	Reason             string                 `json:"reason,omitempty"`
	Message            string                 `json:"message,omitempty"`
	LastUpdateTime     *metav1.Time           `json:"lastUpdateTime,omitempty"`
	LastTransitionTime *metav1.Time           `json:"lastTransitionTime,omitempty"`
}

// Application groups Subscriptions. It delivers nothing itself.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:shortName=app
// +kubebuilder:metadata:annotations="api-approved.kubernetes.io=unapproved, served for compatibility with kubernetes-sigs/application"
// +kubebuilder:printcolumn:name="Type",type=string,JSONPath=`.spec.descriptor.type`
// +kubebuilder:printcolumn:name="Version",type=string,JSONPath=`.spec.descriptor.version`
// +kubebuilder:printcolumn:name="Owner",type=boolean,JSONPath=`.spec.addOwnerRef`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.componentsReady`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type Application struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// +optional
	Spec ApplicationSpec `json:"spec,omitzero"`
	// +optional
	Status ApplicationStatus `json:"status,omitzero"`
}

// ApplicationList is a list of Applications.
// +kubebuilder:object:root=true
type ApplicationList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Application `json:"items"`
}

func init() { register(&Application{}, &ApplicationList{}) }
