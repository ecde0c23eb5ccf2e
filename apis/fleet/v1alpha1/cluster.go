package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// Cluster is a workspace's handle on a ManagedCluster. Its labels drive targeting.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Bundles-Ready",type=string,JSONPath=`.status.display.readyBundles`
// +kubebuilder:printcolumn:name="Last-Seen",type=string,JSONPath=`.status.agent.lastSeen`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type Cluster struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   ClusterSpec   `json:"spec,omitempty"`
	Status ClusterStatus `json:"status,omitempty"`
}

// ClusterSpec says how a cluster joins and what its templates see.
type ClusterSpec struct {
	// Paused holds every change to the cluster.
	Paused bool `json:"paused,omitempty"`
	// TemplateValues are .ClusterValues in "${ }" templates.
	// +kubebuilder:pruning:PreserveUnknownFields
	TemplateValues *runtime.RawExtension `json:"templateValues,omitempty"`
	// ClientID lets an agent that registers with the same ID take this handle.
	ClientID string `json:"clientID,omitempty"`
	// KubeConfigSecret holds, under "value", a kubeconfig through which the hub installs the agent.
	KubeConfigSecret string `json:"kubeConfigSecret,omitempty"`
	// KubeConfigSecretNamespace defaults to the Cluster's. Naming another needs the right to read the Secret.
	KubeConfigSecretNamespace string `json:"kubeConfigSecretNamespace,omitempty"`
	// RedeployAgentGeneration installs the agent again whenever it changes.
	RedeployAgentGeneration int64 `json:"redeployAgentGeneration,omitempty"`
	// AgentNamespace is where Fleet's agent ran. It is part of the ID on every deployed object.
	AgentNamespace string `json:"agentNamespace,omitempty"`

	// AgentEnvVars are added to the agent's environment.
	AgentEnvVars []corev1.EnvVar `json:"agentEnvVars,omitempty"`
	// AgentTolerations are added to the agent's pod.
	AgentTolerations []corev1.Toleration `json:"agentTolerations,omitempty"`
	// AgentAffinity is the agent pod's affinity.
	AgentAffinity *corev1.Affinity `json:"agentAffinity,omitempty"`
	// AgentResources are the agent's requests and limits.
	AgentResources *corev1.ResourceRequirements `json:"agentResources,omitempty"`
	// AgentPullSecrets are the agent pod's image pull secrets.
	AgentPullSecrets []corev1.LocalObjectReference `json:"agentPullSecrets,omitempty"`
	// AgentSchedulingCustomization is refused.
	AgentSchedulingCustomization *AgentSchedulingCustomization `json:"agentSchedulingCustomization,omitempty"`
	// HostNetwork runs the agent on the node's network.
	HostNetwork *bool `json:"hostNetwork,omitempty"`
	// PrivateRepoURL replaces the registry of the agent's image.
	PrivateRepoURL string `json:"privateRepoURL,omitempty"`
}

// AgentSchedulingCustomization gives the agent a priority and a disruption budget.
type AgentSchedulingCustomization struct {
	// PriorityClass is made for the agent.
	PriorityClass *PriorityClassSpec `json:"priorityClass,omitempty"`
	// PodDisruptionBudget is made for the agent.
	PodDisruptionBudget *PodDisruptionBudgetSpec `json:"podDisruptionBudget,omitempty"`
}

// PriorityClassSpec is the agent's priority.
type PriorityClassSpec struct {
	// Value is the priority.
	Value int `json:"value,omitempty"`
	// PreemptionPolicy is PreemptLowerPriority or Never.
	PreemptionPolicy *corev1.PreemptionPolicy `json:"preemptionPolicy,omitempty"`
}

// PodDisruptionBudgetSpec is the agent's disruption budget. Give one field.
type PodDisruptionBudgetSpec struct {
	// MinAvailable is a count or a percentage.
	MinAvailable string `json:"minAvailable,omitempty"`
	// MaxUnavailable is a count or a percentage.
	MaxUnavailable string `json:"maxUnavailable,omitempty"`
}

// ClusterStatus sums up the bundles on a cluster.
type ClusterStatus struct {
	FleetAgentStatus `json:",inline"`

	// Conditions are Ready and Processed.
	Conditions []Condition `json:"conditions,omitempty"`
	// Namespace holds the cluster's BundleDeployments.
	Namespace string `json:"namespace,omitempty"`
	// ManagedCluster is the cluster that this is a handle on.
	ManagedCluster string `json:"managedCluster,omitempty"`
	// Agent says when the agent was heard from.
	Agent AgentStatus `json:"agent,omitempty"`
	// AgentDeployedGeneration is the redeployAgentGeneration that was acted on.
	AgentDeployedGeneration *int64 `json:"agentDeployedGeneration,omitempty"`
	// Summary counts the cluster's deployments by state.
	Summary BundleSummary `json:"summary,omitempty"`
	// ResourceCounts counts their objects by state.
	ResourceCounts ResourceCounts `json:"resourceCounts,omitempty"`
	// Display holds text for tables.
	Display ClusterDisplay `json:"display,omitempty"`
	// ReadyGitRepos counts the GitRepos whose bundles here are all ready.
	// +optional
	ReadyGitRepos int `json:"readyGitRepos"`
	// DesiredReadyGitRepos counts the GitRepos with a bundle here.
	// +optional
	DesiredReadyGitRepos int `json:"desiredReadyGitRepos"`
	// ReadyHelmOps counts the HelmOps that are ready here.
	// +optional
	ReadyHelmOps int `json:"readyHelmOps"`
	// DesiredReadyHelmOps counts the HelmOps that target the cluster.
	// +optional
	DesiredReadyHelmOps int `json:"desiredReadyHelmOps"`
	// Scheduled is true if a Schedule targets the cluster.
	Scheduled bool `json:"scheduled,omitempty"`
	// ActiveSchedule is true while such a Schedule's window is open.
	ActiveSchedule bool `json:"activeSchedule,omitempty"`
}

// FleetAgentStatus is what Fleet records about its own agent. It is accepted so that saved objects restore, and never set.
type FleetAgentStatus struct {
	AgentAffinityHash                string `json:"agentAffinityHash,omitempty"`
	AgentConfigChanged               bool   `json:"agentConfigChanged,omitempty"`
	AgentEnvVarsHash                 string `json:"agentEnvVarsHash,omitempty"`
	AgentHostNetwork                 bool   `json:"agentHostNetwork,omitempty"`
	AgentMigrated                    bool   `json:"agentMigrated,omitempty"`
	AgentNamespaceMigrated           bool   `json:"agentNamespaceMigrated,omitempty"`
	AgentPrivateRepoURL              string `json:"agentPrivateRepoURL,omitempty"`
	AgentResourcesHash               string `json:"agentResourcesHash,omitempty"`
	AgentSchedulingCustomizationHash string `json:"agentSchedulingCustomizationHash,omitempty"`
	AgentTLSMode                     string `json:"agentTLSMode,omitempty"`
	AgentTolerationsHash             string `json:"agentTolerationsHash,omitempty"`
	APIServerCAHash                  string `json:"apiServerCAHash,omitempty"`
	APIServerURL                     string `json:"apiServerURL,omitempty"`
	CattleNamespaceMigrated          bool   `json:"cattleNamespaceMigrated,omitempty"`
	GarbageCollectionInterval        string `json:"garbageCollectionInterval,omitempty"`
}

// AgentStatus says when the agent was heard from.
type AgentStatus struct {
	// LastSeen is when the cluster last came online or went offline. Its Lease has the latest heartbeat.
	LastSeen *metav1.Time `json:"lastSeen,omitempty"`
	// Namespace is where the agent runs.
	Namespace string `json:"namespace,omitempty"`
}

// ClusterDisplay is a cluster's state as text.
type ClusterDisplay struct {
	// ReadyBundles reads "ready/desired".
	ReadyBundles string `json:"readyBundles,omitempty"`
	// State is WaitCheckIn, Offline, or the worst state among the deployments that are not ready.
	State string `json:"state,omitempty"`
}

// ClusterGroup names a selection of its workspace's Clusters.
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=fleet
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Clusters-Ready",type=string,JSONPath=`.status.display.readyClusters`
// +kubebuilder:printcolumn:name="Bundles-Ready",type=string,JSONPath=`.status.display.readyBundles`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type ClusterGroup struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   ClusterGroupSpec   `json:"spec,omitempty"`
	Status ClusterGroupStatus `json:"status,omitempty"`
}

// ClusterGroupSpec selects the members.
type ClusterGroupSpec struct {
	// Selector matches Clusters' labels. Absent it matches none; empty, all.
	Selector *metav1.LabelSelector `json:"selector,omitempty"`
}

// ClusterGroupStatus sums up the members.
type ClusterGroupStatus struct {
	// Conditions are Ready and Processed.
	Conditions []Condition `json:"conditions,omitempty"`
	// ClusterCount is the number of members.
	// +optional
	ClusterCount int `json:"clusterCount"`
	// NonReadyClusterCount counts those with a deployment that is not ready.
	// +optional
	NonReadyClusterCount int `json:"nonReadyClusterCount"`
	// NonReadyClusters names up to 10 of them.
	NonReadyClusters []string `json:"nonReadyClusters,omitempty"`
	// Summary counts the members' deployments by state.
	Summary BundleSummary `json:"summary,omitempty"`
	// ResourceCounts counts their objects by state.
	ResourceCounts ResourceCounts `json:"resourceCounts,omitempty"`
	// Display holds text for tables.
	Display ClusterGroupDisplay `json:"display,omitempty"`
}

// ClusterGroupDisplay is a group's state as text.
type ClusterGroupDisplay struct {
	// ReadyClusters reads "ready/all", then the clusters that are not ready.
	ReadyClusters string `json:"readyClusters,omitempty"`
	// ReadyBundles reads "ready/desired".
	ReadyBundles string `json:"readyBundles,omitempty"`
	// State is the worst state among the deployments that are not ready.
	State string `json:"state,omitempty"`
}

// ClusterRegistrationToken asks for a credential with which clusters join its workspace.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Secret-Name",type=string,JSONPath=`.status.secretName`
type ClusterRegistrationToken struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   ClusterRegistrationTokenSpec   `json:"spec,omitempty"`
	Status ClusterRegistrationTokenStatus `json:"status,omitempty"`
}

// ClusterRegistrationTokenSpec limits a token's life.
type ClusterRegistrationTokenSpec struct {
	// TTL is how long after its creation the token is deleted. Unset, it stays.
	TTL Duration `json:"ttl,omitempty"`
}

// ClusterRegistrationTokenStatus says where the credential is.
type ClusterRegistrationTokenStatus struct {
	// SecretName holds the credential.
	SecretName string `json:"secretName,omitempty"`
	// Expires is when the token is deleted.
	Expires *metav1.Time `json:"expires,omitempty"`
}

// ClusterRegistration is a request to join a workspace. It is granted with no human step.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Cluster-Name",type=string,JSONPath=`.status.clusterName`
// +kubebuilder:printcolumn:name="Labels",type=string,JSONPath=`.spec.clusterLabels`
type ClusterRegistration struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   ClusterRegistrationSpec   `json:"spec"`
	Status ClusterRegistrationStatus `json:"status,omitempty"`
}

// ClusterRegistrationSpec identifies the cluster that asks.
type ClusterRegistrationSpec struct {
	// ClientID finds the Cluster with the same ID, or names a new one.
	// +kubebuilder:validation:MinLength=1
	ClientID string `json:"clientID"`
	// ClientRandom is a secret of the requester's, from which the name of its credential's Secret derives.
	ClientRandom string `json:"clientRandom,omitempty"`
	// ClusterLabels are put on a new Cluster, less those under fleet.cattle.io and management.cattle.io.
	ClusterLabels map[string]string `json:"clusterLabels,omitempty"`
}

// ClusterRegistrationStatus is the answer.
type ClusterRegistrationStatus struct {
	// ClusterName is the Cluster that was found or made.
	ClusterName string `json:"clusterName,omitempty"`
	// Granted is true once the credential is ready.
	Granted bool `json:"granted,omitempty"`
}

// Schedule limits changes on clusters to a recurring window.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Schedule",type=string,JSONPath=`.spec.schedule`
// +kubebuilder:printcolumn:name="Duration",type=string,JSONPath=`.spec.duration`
// +kubebuilder:printcolumn:name="Active",type=string,JSONPath=`.status.active`
// +kubebuilder:printcolumn:name="NextStart",type=string,JSONPath=`.status.nextStartTime`
type Schedule struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   ScheduleSpec   `json:"spec,omitempty"`
	Status ScheduleStatus `json:"status,omitempty"`
}

// ScheduleSpec is a window and the clusters that it holds for.
type ScheduleSpec struct {
	// Schedule is when the window opens: a Quartz cron expression, seconds first.
	Schedule string `json:"schedule,omitempty"`
	// Duration is how long it stays open. It must close before it next opens.
	Duration Duration `json:"duration,omitempty"`
	// Location is a time zone such as "Europe/Berlin". The default is the hub's.
	Location string `json:"location,omitempty"`
	// Targets select the clusters.
	Targets ScheduleTargets `json:"targets,omitempty"`
}

// ScheduleTargets select a Schedule's clusters.
type ScheduleTargets struct {
	// Clusters are targets in the Schedule's workspace.
	Clusters []Target `json:"clusters,omitempty"`
}

// ScheduleStatus says whether the window is open.
type ScheduleStatus struct {
	// Conditions hold Ready.
	Conditions []Condition `json:"conditions,omitempty"`
	// Active is true while the window is open.
	Active bool `json:"active,omitempty"`
	// NextStartTime is when it next opens.
	NextStartTime *metav1.Time `json:"nextStartTime,omitempty"`
	// MatchingClusters names up to 1,000 of the clusters.
	MatchingClusters []string `json:"matchingClusters,omitempty"`
}
