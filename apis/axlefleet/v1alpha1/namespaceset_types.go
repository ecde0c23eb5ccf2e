package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	tenantv1beta1 "github.com/axlefleet/axle/apis/tenantoperator/v1beta1"
	tenantv1beta3 "github.com/axlefleet/axle/apis/tenantoperator/v1beta3"
)

const (
	// NamespaceSetFinalizer holds a set until its namespaces are released or deleted.
	NamespaceSetFinalizer = "axlefleet.io/namespaces"
	// HibernatedAnnotation on a workload that was scaled to zero holds the replicas that it is to wake with.
	HibernatedAnnotation = "axlefleet.io/hibernated-replicas"
)

// Reasons of the Ready condition of a NamespaceSet, Tenant, Quota or ManagedNamespace, besides those of a Rollout.
const (
	// ReasonInvalidSpec means that only an edit can help. What is deployed stays.
	ReasonInvalidSpec = "InvalidSpec"
	// ReasonQuotaNotFound means that no namespace is added until the Quota exists.
	ReasonQuotaNotFound = "QuotaNotFound"
	// ReasonAdoptionNotPossible means that a namespace exists and may not be taken.
	ReasonAdoptionNotPossible = "AdoptionNotPossible"
	// ReasonDeleting means that namespaces are being released or deleted.
	ReasonDeleting = "Deleting"
)

// NamespaceSet is a Tenant or ManagedNamespace as one cluster holds it. The hub writes it, and the
// agent keeps its namespaces from it, whether or not the hub can be reached.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Status,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name=Message,type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type NamespaceSet struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec NamespaceSetSpec `json:"spec"`
	// +kubebuilder:default={observedGeneration:-1}
	// +optional
	Status NamespaceSetStatus `json:"status,omitzero"`
}

// NamespaceSetSpec holds either a tenant or a namespace.
//
// +kubebuilder:validation:ExactlyOneOf=tenant;namespace
type NamespaceSetSpec struct {
	// name is the Tenant's or the ManagedNamespace's.
	Name string `json:"name"`
	// The hub has validated these, and an older agent must not prune them, so they have no schema here.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	Tenant *TenantSettings `json:"tenant,omitempty"`
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	Namespace *NamespaceSettings `json:"namespace,omitempty"`
}

// TenantSettings are a Tenant with all that it refers to.
type TenantSettings struct {
	Spec tenantv1beta3.TenantSpec `json:"spec"`
	// quota is absent while the Quota is missing or invalid.
	Quota *tenantv1beta1.QuotaSpec `json:"quota,omitempty"`
	// share further limits the pool.
	Share *tenantv1beta1.Share `json:"share,omitempty"`
	// vault asks for the ServiceAccounts that are labelled for Vault to be reported.
	Vault bool `json:"vault,omitempty"`
	// shared comes from the IntegrationConfig.
	// +optional
	Shared tenantv1beta1.TenancySettings `json:"shared,omitzero"`
}

// NamespaceSetStatus is where a set stands.
type NamespaceSetStatus struct {
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// inventory lists the objects that were made for the set, namespaces and pooled quotas aside.
	Inventory []string `json:"inventory,omitempty"`
}

// NamespaceSetList is a list of NamespaceSet objects.
//
// +kubebuilder:object:root=true
type NamespaceSetList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []NamespaceSet `json:"items"`
}

func init() { register(&NamespaceSet{}, &NamespaceSetList{}) }
