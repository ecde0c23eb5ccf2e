package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// CostQuery asks the hub what tenants cost over a period. The hub answers in its status, and deletes it a minute later.
// Whoever knows its name may read the answer, so the name must be random. axle costs does all this.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster
// +kubebuilder:subresource:status
// +kubebuilder:validation:XValidation:rule="size(self.metadata.name) >= 26",message="metadata.name: must be at least 26 random characters"
type CostQuery struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="cannot be changed"
	Spec CostQuerySpec `json:"spec"`
	// +optional
	Status CostQueryStatus `json:"status,omitzero"`
}

// CostQuerySpec is the question.
type CostQuerySpec struct {
	// from starts the period. It is rounded down to three minutes.
	From metav1.Time `json:"from"`
	// to ends the period, and is rounded likewise.
	To metav1.Time `json:"to"`
	// tenant limits the answer to one Tenant, which the writer must be allowed to get. Without it, they must be allowed to list Tenants.
	// +kubebuilder:validation:MaxLength=253
	Tenant string `json:"tenant,omitempty"`
	// by names what tells one row from another. With none, there is only the total.
	// +kubebuilder:validation:items:Enum=tenant;namespace;cluster
	// +listType=set
	By []string `json:"by,omitempty"`
}

// CostQueryStatus is the answer.
type CostQueryStatus struct {
	// report is the gzipped JSON that axle costs -o json prints.
	Report []byte `json:"report,omitempty"`
	// error says why there is no report.
	Error string `json:"error,omitempty"`
}

// CostQueryList is a list of CostQuery objects.
//
// +kubebuilder:object:root=true
type CostQueryList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []CostQuery `json:"items"`
}

func init() { register(&CostQuery{}, &CostQueryList{}) }
