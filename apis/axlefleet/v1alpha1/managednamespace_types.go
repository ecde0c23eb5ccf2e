package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// ManagedNamespace is a namespace of the same name on the hub and on the clusters that it selects.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,shortName=mns
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.readyClusters`
// +kubebuilder:printcolumn:name=Status,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name=Message,type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type ManagedNamespace struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// +optional
	Spec ManagedNamespaceSpec `json:"spec,omitzero"`
	// +optional
	Status ManagedNamespaceStatus `json:"status,omitzero"`
}

// ManagedNamespaceSpec has the shape of the properties of Azure's fleets/managedNamespaces.
type ManagedNamespaceSpec struct {
	NamespaceSettings `json:",inline"`
	// propagationPolicy chooses clusters. Without it the namespace is on the hub only.
	PropagationPolicy *PropagationPolicy `json:"propagationPolicy,omitempty"`
}

// NamespaceSettings are what each cluster makes of a ManagedNamespace.
type NamespaceSettings struct {
	// managedNamespaceProperties describe the namespace.
	// +optional
	Properties NamespaceProperties `json:"managedNamespaceProperties,omitzero"`
	// adoptionPolicy says whether a namespace that exists is taken over. The default is Never.
	AdoptionPolicy NamespaceAdoption `json:"adoptionPolicy,omitempty"`
	// deletePolicy says what becomes of the namespace when this object or a cluster is removed. The default is Keep.
	DeletePolicy NamespaceDeletion `json:"deletePolicy,omitempty"`
}

// NamespaceAdoption says when a namespace that exists is taken over.
//
// +kubebuilder:validation:Enum=Never;IfIdentical;Always
type NamespaceAdoption string

// The adoption policies.
const (
	AdoptNever       NamespaceAdoption = "Never"
	AdoptIfIdentical NamespaceAdoption = "IfIdentical"
	AdoptAlways      NamespaceAdoption = "Always"
)

// NamespaceDeletion says what becomes of a namespace that is no longer wanted.
//
// +kubebuilder:validation:Enum=Keep;Delete
type NamespaceDeletion string

// The delete policies.
const (
	NamespaceKeep   NamespaceDeletion = "Keep"
	NamespaceDelete NamespaceDeletion = "Delete"
)

// NamespaceProperties describe a namespace.
type NamespaceProperties struct {
	Labels      map[string]string `json:"labels,omitempty"`
	Annotations map[string]string `json:"annotations,omitempty"`
	// defaultResourceQuota is a ResourceQuota named default, on each cluster.
	DefaultResourceQuota *NamespaceQuota `json:"defaultResourceQuota,omitempty"`
	// defaultNetworkPolicy is a NetworkPolicy named default.
	DefaultNetworkPolicy *NamespaceNetwork `json:"defaultNetworkPolicy,omitempty"`
}

// NamespaceQuota holds quantities, such as 500m or 4Gi.
type NamespaceQuota struct {
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="isQuantity(self)",message="must be a quantity, such as 500m or 4Gi"
	CPURequest string `json:"cpuRequest,omitempty"`
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="isQuantity(self)",message="must be a quantity, such as 500m or 4Gi"
	CPULimit string `json:"cpuLimit,omitempty"`
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="isQuantity(self)",message="must be a quantity, such as 500m or 4Gi"
	MemoryRequest string `json:"memoryRequest,omitempty"`
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="isQuantity(self)",message="must be a quantity, such as 500m or 4Gi"
	MemoryLimit string `json:"memoryLimit,omitempty"`
}

// NamespaceNetwork is the traffic that a namespace's pods may have.
type NamespaceNetwork struct {
	// ingress defaults to AllowSameNamespace.
	Ingress TrafficRule `json:"ingress,omitempty"`
	// egress defaults to AllowAll. Any other value blocks DNS too.
	Egress TrafficRule `json:"egress,omitempty"`
}

// TrafficRule is the traffic allowed in one direction.
//
// +kubebuilder:validation:Enum=AllowAll;AllowSameNamespace;DenyAll
type TrafficRule string

// The traffic rules.
const (
	AllowAll           TrafficRule = "AllowAll"
	AllowSameNamespace TrafficRule = "AllowSameNamespace"
	DenyAll            TrafficRule = "DenyAll"
)

// PropagationPolicy chooses clusters. If it is empty, it chooses all.
type PropagationPolicy struct {
	// +kubebuilder:validation:Enum=Placement
	Type string `json:"type,omitempty"`
	// +optional
	PlacementProfile PlacementProfile `json:"placementProfile,omitzero"`
}

// PlacementProfile holds a placement.
type PlacementProfile struct {
	// +optional
	DefaultClusterResourcePlacement ResourcePlacement `json:"defaultClusterResourcePlacement,omitzero"`
}

// ResourcePlacement says where a namespace goes, and at what pace.
type ResourcePlacement struct {
	// +optional
	Policy PickPolicy `json:"policy,omitzero"`
	// rolloutStrategy paces changes. Without it all clusters change at once.
	RolloutStrategy *NamespaceRollout `json:"rolloutStrategy,omitempty"`
}

// NamespaceRollout paces changes.
//
// +kubebuilder:validation:XValidation:rule="!has(self.clusterUpdateStrategy) && (!has(self.type) || self.type != 'External')",message="an Azure update strategy cannot be followed: put its stages in a RolloutPolicy, and name that in the annotation axlefleet.io/rollout-policy"
type NamespaceRollout struct {
	// type RollingUpdate, the default, changes a quarter of the clusters at a time. External is refused.
	// +kubebuilder:validation:Enum=RollingUpdate;External
	Type string `json:"type,omitempty"`
	// clusterUpdateStrategy is refused.
	ClusterUpdateStrategy *UpdateStrategyRef `json:"clusterUpdateStrategy,omitempty"`
}

// UpdateStrategyRef names an update strategy in Azure.
type UpdateStrategyRef struct {
	Name string `json:"name,omitempty"`
}

// The placement types.
const (
	PickAll   = "PickAll"
	PickFixed = "PickFixed"
)

// PickPolicy chooses clusters.
type PickPolicy struct {
	// placementType is PickAll, the default, for every cluster that passes affinity and taints, or PickFixed.
	// +kubebuilder:validation:Enum=PickAll;PickFixed
	PlacementType string `json:"placementType,omitempty"`
	// clusterNames are the clusters of PickFixed.
	ClusterNames []string `json:"clusterNames,omitempty"`
	// affinity narrows PickAll. A cluster that stops matching stays until this policy changes.
	Affinity *PickAffinity `json:"affinity,omitempty"`
	// tolerations let PickAll choose clusters that have taints.
	Tolerations []PickToleration `json:"tolerations,omitempty"`
}

// PickAffinity holds a cluster affinity.
type PickAffinity struct {
	// +optional
	ClusterAffinity ClusterAffinity `json:"clusterAffinity,omitzero"`
}

// ClusterAffinity holds the required terms.
type ClusterAffinity struct {
	// +optional
	Required ClusterTerms `json:"requiredDuringSchedulingIgnoredDuringExecution,omitzero"`
}

// ClusterTerms are alternatives. With none, every cluster matches.
type ClusterTerms struct {
	ClusterSelectorTerms []ClusterTerm `json:"clusterSelectorTerms,omitempty"`
}

// ClusterTerm matches a cluster that passes both selectors.
type ClusterTerm struct {
	LabelSelector    *metav1.LabelSelector `json:"labelSelector,omitempty"`
	PropertySelector *PropertySelector     `json:"propertySelector,omitempty"`
}

// PropertySelector matches a cluster that passes every expression.
type PropertySelector struct {
	MatchExpressions []PropertyExpression `json:"matchExpressions,omitempty"`
}

// PropertyExpression compares a property with a quantity. A cluster that lacks the property never matches.
type PropertyExpression struct {
	// name is a built-in property or a cluster claim.
	Name string `json:"name"`
	// +kubebuilder:validation:Enum=Eq;Ne;Gt;Ge;Lt;Le
	Operator string `json:"operator"`
	// values holds one quantity.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=1
	Values []string `json:"values"`
}

// PickToleration tolerates taints.
type PickToleration struct {
	// key may be empty with the operator Exists, and then matches every taint.
	Key string `json:"key,omitempty"`
	// operator defaults to Equal.
	// +kubebuilder:validation:Enum=Equal;Exists
	Operator string `json:"operator,omitempty"`
	// value is ignored with the operator Exists.
	Value string `json:"value,omitempty"`
	// +kubebuilder:validation:Enum=NoSchedule;""
	Effect string `json:"effect,omitempty"`
}

// ManagedNamespaceStatus is where the namespace stands.
type ManagedNamespaceStatus struct {
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// provisioningState is Creating, Updating, Deleting, Succeeded or Failed.
	ProvisioningState string `json:"provisioningState,omitempty"`
	// readyClusters counts the ready clusters and all of them, as in "3/4".
	ReadyClusters string `json:"readyClusters,omitempty"`
	// clusters holds at most 100 clusters, the worst first.
	Clusters []NamespaceCluster `json:"clusters,omitempty"`
}

// NamespaceCluster is the state of a namespace on one cluster.
type NamespaceCluster struct {
	Name string `json:"name"`
	// state is Ready, Progressing, Waiting, Paused, Drifted, Failed or Offline.
	State   string `json:"state"`
	Message string `json:"message,omitempty"`
}

// ManagedNamespaceList is a list of ManagedNamespace objects.
//
// +kubebuilder:object:root=true
type ManagedNamespaceList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []ManagedNamespace `json:"items"`
}

func init() { register(&ManagedNamespace{}, &ManagedNamespaceList{}) }
