package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/axlefleet/axle/apis/tenantoperator/v1beta1"
)

// IntegrationConfig has one schema in both versions.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
type IntegrationConfig struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// +optional
	Spec v1beta1.IntegrationConfigSpec `json:"spec,omitzero"`
	// +optional
	Status v1beta1.IntegrationConfigStatus `json:"status,omitzero"`
}

// IntegrationConfigList is a list of IntegrationConfig objects.
//
// +kubebuilder:object:root=true
type IntegrationConfigList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []IntegrationConfig `json:"items"`
}

func init() { register(&IntegrationConfig{}, &IntegrationConfigList{}) }
