package v1alpha1

import "k8s.io/apimachinery/pkg/runtime"

// Annotations on one manifest that override its ApplyPolicy.
const (
	// AdoptionAnnotation holds an Adoption. It counts only if the policy has perObjectAdoption.
	AdoptionAnnotation = "axlefleet.io/adoption"
	// UpdateAnnotation holds an UpdateMethod.
	UpdateAnnotation = "axlefleet.io/update"
	// KeepAnnotation, "true" on a deployed object, saves it from pruning and removal.
	KeepAnnotation = "axlefleet.io/keep"
)

// ApplyPolicy says where an owner's objects may go and how the agent keeps them.
type ApplyPolicy struct {
	// namespace is given to namespaced objects that name none. The default is "default".
	// +optional
	Namespace string `json:"namespace,omitempty"`

	// forceNamespace moves every namespaced object into namespace.
	// +optional
	ForceNamespace bool `json:"forceNamespace,omitempty"`

	// createNamespaces creates the namespaces that objects need. They are not pruned.
	// +optional
	CreateNamespaces bool `json:"createNamespaces,omitempty"`

	// limits hold objects, hooks, lookups and valuesFrom to the owner's reach.
	// +optional
	Limits Limits `json:"limits,omitzero"`

	// adoption says what to do with an object that exists and is not Axle's.
	// The default is Adopt in a ManifestWork and Refuse in a Release.
	// +optional
	Adoption Adoption `json:"adoption,omitempty"`

	// perObjectAdoption lets an object's axlefleet.io/adoption annotation override adoption.
	// +optional
	PerObjectAdoption bool `json:"perObjectAdoption,omitempty"`

	// ownerAnnotation is a key by which objects that an earlier tool deployed for
	// the same owner are known: one that has it, with the manifest's value, counts as Axle's.
	// +optional
	OwnerAnnotation string `json:"ownerAnnotation,omitempty"`

	// update is how an existing object is changed. The default is Replace in a
	// ManifestWork and Merge in a Release.
	// +optional
	Update UpdateMethod `json:"update,omitempty"`

	// keepAnnotations are further keys that act as axlefleet.io/keep.
	// +optional
	KeepAnnotations []string `json:"keepAnnotations,omitempty"`

	// drift is what to do when an object is changed on the cluster. The default is Repair.
	// +optional
	Drift DriftMode `json:"drift,omitempty"`

	// ignoreDrift excuses differences. Excused fields are neither reported nor repaired.
	// +optional
	IgnoreDrift []DriftRule `json:"ignoreDrift,omitempty"`

	// ignoreConditions leaves out of health any status condition that has all
	// the keys and values of one entry.
	// +optional
	IgnoreConditions []map[string]string `json:"ignoreConditions,omitempty"`
}

// Limits bound what an owner may touch on a cluster. The zero value allows everything.
type Limits struct {
	// namespaces, if any, are the only ones allowed.
	// +optional
	Namespaces []string `json:"namespaces,omitempty"`

	// namespacedOnly refuses cluster-scoped objects.
	// +optional
	NamespacedOnly bool `json:"namespacedOnly,omitempty"`

	// allow, if not empty, lists the only kinds allowed.
	// +optional
	Allow []KindRule `json:"allow,omitempty"`

	// deny lists kinds that are refused, whatever allow says.
	// +optional
	Deny []KindRule `json:"deny,omitempty"`
}

// KindRule matches kinds of one API group.
type KindRule struct {
	// apiVersion is "group/version", "v1" or "*". The version may be "*". In
	// deny it is disregarded, since every version reaches the same objects.
	APIVersion string `json:"apiVersion"`

	// kinds are names of kinds, or "*".
	Kinds []string `json:"kinds"`
}

// Adoption is what to do with an object that Axle did not make.
//
// +kubebuilder:validation:Enum=Refuse;Adopt;Own
type Adoption string

const (
	// AdoptionRefuse leaves the object alone and reports a failure.
	AdoptionRefuse Adoption = "Refuse"
	// AdoptionAdopt updates the object, and leaves it behind on removal.
	AdoptionAdopt Adoption = "Adopt"
	// AdoptionOwn updates the object, and deletes it on removal.
	AdoptionOwn Adoption = "Own"
)

// UpdateMethod is how an existing object is brought in line with its manifest.
//
// +kubebuilder:validation:Enum=Merge;Replace
type UpdateMethod string

const (
	// UpdateMerge patches, and leaves fields that the manifest does not set. In a
	// Helm release, fields dropped since the previous revision are removed.
	UpdateMerge UpdateMethod = "Merge"
	// UpdateReplace overwrites all but others' labels, annotations, owners and finalizers.
	UpdateReplace UpdateMethod = "Replace"
)

// DriftMode is the response to a change made on the cluster.
//
// +kubebuilder:validation:Enum=Repair;Report;Ignore
type DriftMode string

const (
	// DriftRepair puts the object back.
	DriftRepair DriftMode = "Repair"
	// DriftReport leaves the object and sets the Drifted condition.
	DriftReport DriftMode = "Report"
	// DriftIgnore leaves the object and says nothing.
	DriftIgnore DriftMode = "Ignore"
)

// DriftRule excuses differences in the objects that it matches. An empty
// apiVersion, kind, namespace or name matches any.
type DriftRule struct {
	// +optional
	APIVersion string `json:"apiVersion,omitempty"`
	// +optional
	Kind string `json:"kind,omitempty"`
	// +optional
	Namespace string `json:"namespace,omitempty"`

	// name is an object's name, or a regular expression for the whole name.
	// +optional
	Name string `json:"name,omitempty"`

	// jsonPointers are dropped from both sides before comparing.
	// +optional
	JSONPointers []string `json:"jsonPointers,omitempty"`

	// operations are JSON patch operations ({op, path, value}). The fields that they
	// would change are excused, unless a "test" among them fails on the live object.
	// +kubebuilder:pruning:PreserveUnknownFields
	// +optional
	Operations []runtime.RawExtension `json:"operations,omitempty"`

	// missing excuses the object's absence once it has been applied.
	// +optional
	Missing bool `json:"missing,omitempty"`
}
