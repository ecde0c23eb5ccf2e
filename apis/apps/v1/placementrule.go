package v1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// PlacementRuleLabel names the PlacementRule on the PlacementDecisions that mirror it.
const PlacementRuleLabel = "cluster.open-cluster-management.io/placementrule"

// ClusterReference names a ManagedCluster.
type ClusterReference struct {
	// Name is the cluster's name, or the value of its "name" label.
	Name string `json:"name"`
}

// ClusterChoice picks clusters directly, whatever set they are in.
type ClusterChoice struct {
	// Clusters lists the clusters. It overrides clusterSelector.
	// +optional
	Clusters []ClusterReference `json:"clusters,omitempty"`

	// ClusterSelector picks clusters by their labels.
	// +optional
	ClusterSelector *metav1.LabelSelector `json:"clusterSelector,omitempty"`
}

// PlacementRuleSpec picks clusters. With neither clusters nor clusterSelector, all match.
type PlacementRuleSpec struct {
	ClusterChoice `json:",inline"`

	// SchedulerName leaves the rule to another scheduler unless it is empty, "default" or "mcm".
	// +optional
	SchedulerName string `json:"schedulerName,omitempty"`

	// ClusterReplicas is the most clusters to choose. Unset means all that match.
	// +optional
	ClusterReplicas *int32 `json:"clusterReplicas,omitempty"`

	// ClusterConditions drop a cluster that reports one of these types with another status.
	// +optional
	ClusterConditions []ClusterConditionFilter `json:"clusterConditions,omitempty"`

	// ResourceHint ranks clusters by an allocatable resource.
	// +optional
	ResourceHint *ResourceHint `json:"resourceHint,omitempty"`

	// Policies is accepted so that old files apply. It selects nothing, and writing it draws a warning.
	// +optional
	Policies []corev1.ObjectReference `json:"policies,omitempty"`
}

// ClusterConditionFilter is a condition that a chosen cluster must not contradict.
type ClusterConditionFilter struct {
	// Type is a condition type of ManagedCluster.
	// +optional
	Type string `json:"type,omitempty"`
	// Status is the status that it must have.
	// +optional
	Status metav1.ConditionStatus `json:"status,omitempty"`
}

// ResourceHint ranks clusters by an allocatable resource.
type ResourceHint struct {
	// Type is "cpu" or "memory".
	// +optional
	Type string `json:"type,omitempty"`
	// Order is "desc" (the default: most first) or "asc".
	// +optional
	Order string `json:"order,omitempty"`
}

// PlacementDecision is one chosen cluster.
type PlacementDecision struct {
	// ClusterName is the ManagedCluster's name.
	// +optional
	ClusterName string `json:"clusterName,omitempty"`
	// ClusterNamespace is its namespace on the hub.
	// +optional
	ClusterNamespace string `json:"clusterNamespace,omitempty"`
}

// PlacementRuleStatus holds the chosen clusters.
type PlacementRuleStatus struct {
	// Decisions are the chosen clusters.
	// +optional
	Decisions []PlacementDecision `json:"decisions,omitempty"`

	// Conditions say whether the rule could be evaluated, and for which generation.
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// PlacementRule chooses among all clusters, without regard to cluster sets.
// Writing one needs the right to bind the set "global".
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Replicas",type=integer,JSONPath=`.spec.clusterReplicas`
type PlacementRule struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec PlacementRuleSpec `json:"spec"`
	// +optional
	Status PlacementRuleStatus `json:"status,omitzero"`
}

// PlacementRuleList is a list of PlacementRules.
// +kubebuilder:object:root=true
type PlacementRuleList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []PlacementRule `json:"items"`
}

func init() { register(&PlacementRule{}, &PlacementRuleList{}) }
