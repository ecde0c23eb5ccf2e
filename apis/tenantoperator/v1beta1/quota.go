package v1beta1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Quota is a budget. Each tenant that names it gets the whole amount.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,path=quotas,singular=quota
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Status,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type Quota struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// +optional
	Spec QuotaSpec `json:"spec,omitzero"`
	// +optional
	Status QuotaStatus `json:"status,omitzero"`
}

// QuotaSpec is a tenant's budget.
type QuotaSpec struct {
	// resourcequota is one pool for all of a tenant's namespaces on a cluster.
	// +optional
	ResourceQuota corev1.ResourceQuotaSpec `json:"resourcequota,omitzero"`
	// limitrange is put in each namespace.
	LimitRange *corev1.LimitRangeSpec `json:"limitrange,omitempty"`
	// fleetLimit is a ceiling on a tenant's use over all of its clusters.
	FleetLimit corev1.ResourceList `json:"fleetLimit,omitempty"`
}

// QuotaStatus is the use that is made of a Quota.
type QuotaStatus struct {
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// tenants holds the totals, over its clusters, of each tenant that names the Quota.
	// +mapType=atomic
	Tenants map[string]TenantQuota `json:"tenants,omitempty"`
}

// TenantQuota is one tenant's use.
type TenantQuota struct {
	// +optional
	Status corev1.ResourceQuotaStatus `json:"status,omitzero"`
}

// Share is one cluster's part of a fleetLimit.
type Share struct {
	// serial rises with each change, and the cluster's report repeats it.
	Serial int64               `json:"serial"`
	Hard   corev1.ResourceList `json:"hard"`
}

// QuotaList is a list of Quota objects.
//
// +kubebuilder:object:root=true
type QuotaList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Quota `json:"items"`
}

func init() { register(&Quota{}, &QuotaList{}) }
