package v1beta3

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/axlefleet/axle/apis/tenantoperator/v1beta1"
)

const (
	// TenantLabel on a namespace names the tenant that it belongs to.
	TenantLabel = "stakater.com/tenant"
	// KindLabel on a namespace is the entry of the Tenant that it was made for.
	KindLabel = "stakater.com/kind"
	// HibernationExcludeAnnotation keeps a namespace awake while it is "true".
	HibernationExcludeAnnotation = "hibernation.stakater.com/exclude"
)

// Tenant is a team, with its namespaces, members, budget and guardrails.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster
// +kubebuilder:subresource:status
// +kubebuilder:validation:XValidation:rule="self.metadata.name.size() <= 63",message="metadata.name: must be at most 63 characters, since it is a label value"
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.readyClusters`
// +kubebuilder:printcolumn:name=Namespaces,type=integer,JSONPath=`.status.namespaceCount`
// +kubebuilder:printcolumn:name=Quota,type=string,JSONPath=`.spec.quota`
// +kubebuilder:printcolumn:name=Used,type=string,JSONPath=`.status.quotaUse`
// +kubebuilder:printcolumn:name=Status,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name=Description,type=string,priority=1,JSONPath=`.spec.desc`
// +kubebuilder:printcolumn:name=Message,type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type Tenant struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec TenantSpec `json:"spec"`
	// +optional
	Status TenantStatus `json:"status,omitzero"`
}

// TenantSpec is what a team gets.
type TenantSpec struct {
	// quota names a Quota. While it is missing, no namespace is added.
	// +kubebuilder:validation:MinLength=1
	Quota string `json:"quota"`
	// desc is free text, shown by kubectl get -o wide.
	Desc string `json:"desc,omitempty"`
	// placementRef names the Placement that chooses the tenant's clusters. Without it the tenant is on the hub's own.
	PlacementRef *PlacementRef `json:"placementRef,omitempty"`
	// accessControl lists the members.
	// +optional
	AccessControl AccessControl `json:"accessControl,omitzero"`
	// namespaces are made on each of the tenant's clusters.
	// +optional
	Namespaces Namespaces `json:"namespaces,omitzero"`
	// hibernation scales Deployments and StatefulSets to zero, and back, by schedule.
	Hibernation *Hibernation `json:"hibernation,omitempty"`
	// hostValidationConfig limits the hosts of Ingresses and Routes.
	HostValidationConfig *HostValidation `json:"hostValidationConfig,omitempty"`
	// storageClasses limits the classes of volume claims, and lets members read those classes.
	StorageClasses *AllowList `json:"storageClasses,omitempty"`
	// ingressClasses limits the classes of Ingresses, and lets members read those classes.
	IngressClasses *AllowList `json:"ingressClasses,omitempty"`
	// podPriorityClasses limits the priority classes of pods, and lets members read those classes.
	PodPriorityClasses *AllowList `json:"podPriorityClasses,omitempty"`
	// imageRegistries limits the hosts that images come from.
	ImageRegistries *AllowList `json:"imageRegistries,omitempty"`
	// serviceAccounts limits the accounts that pods run as.
	ServiceAccounts *DenyList `json:"serviceAccounts,omitempty"`
}

// PlacementRef names a Placement.
type PlacementRef struct {
	// +kubebuilder:validation:MinLength=1
	Name string `json:"name"`
	// namespace defaults to the hub's, open-cluster-management.
	Namespace string `json:"namespace,omitempty"`
	// +kubebuilder:validation:Enum=Placement
	Kind string `json:"kind,omitempty"`
}

// AccessControl lists a tenant's members by role.
type AccessControl struct {
	// owners get the role admin by default, and may create namespaces for the tenant.
	// +optional
	Owners v1beta1.Members `json:"owners,omitzero"`
	// editors get the role edit by default.
	// +optional
	Editors v1beta1.Members `json:"editors,omitzero"`
	// viewers get the role view by default.
	// +optional
	Viewers v1beta1.Members `json:"viewers,omitzero"`
}

// Namespaces describes a tenant's namespaces.
type Namespaces struct {
	// withTenantPrefix entries are created as TENANT-ENTRY.
	// +kubebuilder:validation:items:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	WithTenantPrefix []string `json:"withTenantPrefix,omitempty"`
	// withoutTenantPrefix entries are created as written.
	// +kubebuilder:validation:items:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	WithoutTenantPrefix []string `json:"withoutTenantPrefix,omitempty"`
	// sandboxes gives each owner and editor a namespace.
	// +optional
	Sandboxes Sandboxes `json:"sandboxes,omitzero"`
	// onDeletePurgeNamespaces deletes a namespace, with all that it holds, when its entry, its cluster
	// or the Tenant is removed. By default the namespace stays, and leaves the tenant.
	OnDeletePurgeNamespaces bool `json:"onDeletePurgeNamespaces,omitempty"`
	// metadata is put on the namespaces.
	// +optional
	Metadata NamespaceMetadata `json:"metadata,omitzero"`
}

// Sandboxes are personal namespaces, named TENANT-USER-sandbox.
type Sandboxes struct {
	Enabled bool `json:"enabled,omitempty"`
	// private gives only its user access to a sandbox.
	Private bool `json:"private,omitempty"`
}

// NamespaceMetadata is applied in the order common, sandbox, specific; the last wins.
type NamespaceMetadata struct {
	// common is for all of the tenant's namespaces.
	// +optional
	Common v1beta1.Metadata `json:"common,omitzero"`
	// sandbox is for sandboxes. In a value, {{ TENANT.USERNAME }} stands for the user.
	// +optional
	Sandbox v1beta1.Metadata `json:"sandbox,omitzero"`
	// specific is for the namespaces that each entry names.
	Specific []SpecificMetadata `json:"specific,omitempty"`
}

// SpecificMetadata is for some of a tenant's namespaces.
type SpecificMetadata struct {
	v1beta1.Metadata `json:",inline"`
	// namespaces are full names, with the tenant's prefix if they have one.
	Namespaces []string `json:"namespaces,omitempty"`
}

// Hibernation holds two five-field cron lines, in UTC. The one that fired last decides.
type Hibernation struct {
	// +kubebuilder:validation:Pattern=`^\s*(\S+\s+){4}\S+\s*$`
	SleepSchedule string `json:"sleepSchedule"`
	// +kubebuilder:validation:Pattern=`^\s*(\S+\s+){4}\S+\s*$`
	WakeSchedule string `json:"wakeSchedule"`
}

// HostValidation admits a host that is listed or matches. With neither list nor pattern it admits any.
type HostValidation struct {
	// allowed hosts are compared literally.
	Allowed []string `json:"allowed,omitempty"`
	// allowedRegex is an unanchored regular expression.
	AllowedRegex string `json:"allowedRegex,omitempty"`
	// denyWildcards refuses a wildcard host, even one that is listed.
	DenyWildcards bool `json:"denyWildcards,omitempty"`
}

// AllowList names what may be used.
type AllowList struct {
	// allowed admits everything if it is empty. The entry "" admits an object that names nothing.
	Allowed []string `json:"allowed,omitempty"`
}

// DenyList names what may not be used.
type DenyList struct {
	Denied []string `json:"denied,omitempty"`
}

// TenantStatus is what the tenant's clusters report.
type TenantStatus struct {
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// readyClusters counts the ready clusters and all of them, as in "3/4".
	ReadyClusters string `json:"readyClusters,omitempty"`
	// deployedNamespaces are the tenant's namespaces on any cluster, sandboxes aside.
	DeployedNamespaces []string `json:"deployedNamespaces,omitempty"`
	// deployedSandboxes maps users to their namespaces.
	DeployedSandboxes map[string]string `json:"deployedSandboxes,omitempty"`
	// namespaceCount counts both of those.
	NamespaceCount int `json:"namespaceCount,omitempty"`
	// sandboxState tells whether sandboxes are enabled.
	SandboxState bool `json:"sandboxState,omitempty"`
	// sleeping tells whether the tenant is hibernating on any cluster.
	Sleeping bool `json:"sleeping,omitempty"`
	// quotaUse is the resource that is nearest its limit, as in "pods 7/10".
	QuotaUse string `json:"quotaUse,omitempty"`
	// quotaTotals is the budget and its use, summed over the clusters.
	// +optional
	QuotaTotals corev1.ResourceQuotaStatus `json:"quotaTotals,omitzero"`
	// namespaces is the metadata that was last applied everywhere.
	// +optional
	Namespaces AppliedMetadata `json:"namespaces,omitzero"`
	// +optional
	Quota Availability `json:"quota,omitzero"`
	// +optional
	StorageClasses Availability `json:"storageClasses,omitzero"`
	// +optional
	IngressClasses Availability `json:"ingressClasses,omitzero"`
	// +optional
	PodPriorityClasses Availability `json:"podPriorityClasses,omitzero"`
	// fleetShares is each cluster's part of the Quota's fleetLimit.
	FleetShares map[string]v1beta1.Share `json:"fleetShares,omitempty"`
}

// AppliedMetadata mirrors NamespaceMetadata.
type AppliedMetadata struct {
	// +optional
	CommonStatus v1beta1.Metadata `json:"commonStatus,omitzero"`
	// +optional
	SandboxStatus  v1beta1.Metadata   `json:"sandboxStatus,omitzero"`
	SpecificStatus []SpecificMetadata `json:"specificStatus,omitempty"`
}

// Availability lists the objects that exist and that the tenant may use.
type Availability struct {
	Available []Named `json:"available,omitempty"`
}

// Named is an object's name.
type Named struct {
	Name string `json:"name,omitempty"`
}

// TenantList is a list of Tenant objects.
//
// +kubebuilder:object:root=true
type TenantList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Tenant `json:"items"`
}

func init() { register(&Tenant{}, &TenantList{}) }
