package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ReportType says what a SubscriptionReport is about.
// +kubebuilder:validation:Enum=Application;Cluster
type ReportType string

// The report types.
const (
	ReportApplication ReportType = "Application"
	ReportCluster     ReportType = "Cluster"
)

// Outcome is how a delivery ended.
// +kubebuilder:validation:Enum=deployed;failed;propagationFailed
type Outcome string

// The outcomes.
const (
	OutcomeDeployed          Outcome = "deployed"
	OutcomeFailed            Outcome = "failed"
	OutcomePropagationFailed Outcome = "propagationFailed"
)

// Result is the outcome of one Subscription on one cluster.
type Result struct {
	// Source is the cluster in an Application report, and NAMESPACE/NAME of the Subscription in a Cluster report.
	// +optional
	Source string `json:"source,omitempty"`
	// Result is the outcome. It is empty while delivery is under way or the cluster is offline.
	// +optional
	Result Outcome `json:"result,omitempty"`
	// Timestamp is when the outcome was first seen.
	// +optional
	Timestamp *metav1.Timestamp `json:"timestamp,omitempty"`
	// State is the finer state that Axle's own views show, such as Offline or Waiting.
	// +optional
	State string `json:"state,omitempty"`
	// Revision is the revision that the cluster was last sent.
	// +optional
	Revision string `json:"revision,omitempty"`
	// Message is the cause of a failure or wait.
	// +optional
	Message string `json:"message,omitempty"`
}

// Summary counts clusters. The counts are exact even where results is cut short.
type Summary struct {
	// Clusters is the number of chosen clusters, and the sum of the other counts.
	// +optional
	Clusters string `json:"clusters,omitempty"`
	// Deployed counts the clusters that have applied the revision and report no failure.
	// +optional
	Deployed string `json:"deployed,omitempty"`
	// InProgress counts the clusters that are updating, waiting or offline.
	// +optional
	InProgress string `json:"inProgress,omitempty"`
	// Failed counts the clusters that could not apply or run the revision.
	// +optional
	Failed string `json:"failed,omitempty"`
	// PropagationFailed counts the clusters that the revision could not be sent to.
	// +optional
	PropagationFailed string `json:"propagationFailed,omitempty"`
}

// SubscriptionReport gives the outcomes of one Subscription on its clusters, or of one cluster's Subscriptions.
// +kubebuilder:object:root=true
// +kubebuilder:resource:shortName=appsubreport
// +kubebuilder:printcolumn:name="ReportType",type=string,JSONPath=`.reportType`
// +kubebuilder:printcolumn:name="Deployed",type=string,JSONPath=`.summary.deployed`
// +kubebuilder:printcolumn:name="InProgress",type=string,JSONPath=`.summary.inProgress`
// +kubebuilder:printcolumn:name="Failed",type=string,JSONPath=`.summary.failed`
// +kubebuilder:printcolumn:name="PropagationFailed",type=string,JSONPath=`.summary.propagationFailed`
// +kubebuilder:printcolumn:name="Clusters",type=string,JSONPath=`.summary.clusters`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type SubscriptionReport struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// ReportType says whether this is the report of a Subscription or of a cluster.
	ReportType ReportType `json:"reportType"`
	// Summary counts the outcomes.
	// +optional
	Summary Summary `json:"summary,omitzero"`
	// Results lists outcomes, worst first, up to a limit.
	// +optional
	Results []Result `json:"results,omitempty"`
	// Resources lists what the Subscription delivers, up to a limit.
	// +optional
	Resources []corev1.ObjectReference `json:"resources,omitempty"`
}

// SubscriptionReportList is a list of SubscriptionReports.
// +kubebuilder:object:root=true
type SubscriptionReportList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []SubscriptionReport `json:"items"`
}

func init() { register(&SubscriptionReport{}, &SubscriptionReportList{}) }
