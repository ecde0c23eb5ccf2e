package tenancy

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client" //nolint:depguard // Only for the type Object.

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	tenantv1beta1 "github.com/axlefleet/axle/apis/tenantoperator/v1beta1"
	tenantv1beta3 "github.com/axlefleet/axle/apis/tenantoperator/v1beta3"
)

// setAnnotation names the NamespaceSet that marked a namespace.
const setAnnotation = markPrefix + "set"

// Blueprint is what a Tenant or a ManagedNamespace wants of its namespaces.
type Blueprint interface {
	// Declared lists the namespaces that the spec asks for. groups holds the users of the groups that are known.
	Declared(groups map[string][]string) []Wish
	// Owns tells whether a namespace is the blueprint's now.
	Owns(namespace *corev1.Namespace) bool
	// Refuses says why a namespace cannot be the blueprint's, whoever asks.
	Refuses(namespace *corev1.Namespace) error
	// Adopts says why a namespace that is nobody's may not be taken. find reads an object in it, and is false if there is none.
	Adopts(namespace *corev1.Namespace, find func(client.Object) (bool, error)) error
	// Furnishings are the objects that go in a namespace before anyone is let in.
	Furnishings(namespace string) []client.Object
	// Purges tells whether a namespace that is no longer wanted is deleted.
	Purges() bool

	// metadata gives the keys from the spec, and the marks that go with them.
	metadata(wish Wish) (keys, marks tenantv1beta1.Metadata)
}

// Wish is one namespace of a blueprint.
type Wish struct {
	Name string
	// Joined is true of a namespace that is a tenant's by its label alone.
	Joined bool
	// Entry is the item of a Tenant's list that asks for it.
	Entry string
	// SandboxOf is the user, if it is a sandbox.
	SandboxOf string
}

// Refusal is why a namespace is left untouched. Trying again does not help.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// For returns the blueprint of a set.
func For(spec *axlev1.NamespaceSetSpec) (Blueprint, error) {
	switch {
	case spec.Tenant != nil:
		return NewTenant(spec.Name, spec.Tenant), nil
	case spec.Namespace != nil:
		return &managed{name: spec.Name, NamespaceSettings: spec.Namespace}, nil
	}
	return nil, errors.New("the set has neither a tenant nor a namespace")
}

// SetsOf names the NamespaceSets that a namespace is or was in.
func SetsOf(namespace *corev1.Namespace) []string {
	var sets []string
	if set := namespace.Annotations[setAnnotation]; set != "" {
		sets = append(sets, set)
	}
	if tenant := namespace.Labels[tenantv1beta3.TenantLabel]; tenant != "" {
		sets = append(sets, TenantSetName(tenant))
	}
	return sets
}

// MarkedBy tells whether a namespace bears the marks of a set.
func MarkedBy(set string, namespace *corev1.Namespace) bool {
	return namespace.Annotations[setAnnotation] == set
}

// WasDeclared tells whether the set itself asked for a namespace when it last marked it.
func WasDeclared(set string, namespace *corev1.Namespace) bool {
	return MarkedBy(set, namespace) && namespace.Annotations[declaredAnnotation] == "true"
}

// Taken says whose a namespace is, if it is a Tenant's or a ManagedNamespace's.
func Taken(namespace *corev1.Namespace) error {
	if tenant := namespace.Labels[tenantv1beta3.TenantLabel]; tenant != "" {
		return Refusal("it belongs to tenant " + tenant)
	}
	if namespace.Labels[ManagedLabel] != "" {
		return Refusal("it belongs to a ManagedNamespace")
	}
	return nil
}

func reserved(namespace *corev1.Namespace) error {
	if systemNamespace.MatchString(namespace.Name) {
		return Refusal("its name is reserved for the system")
	}
	if metav1.HasLabel(namespace.ObjectMeta, clusterv1.ClusterNameLabelKey) {
		return Refusal("it is a managed cluster's")
	}
	return nil
}

// Dress gives a namespace the blueprint's metadata. Keys that it set before and no longer wants go; others' keys stay.
func Dress(namespace *corev1.Namespace, set string, b Blueprint, wish Wish) {
	for key := range strings.SplitSeq(namespace.Annotations[labelKeysAnnotation], ",") {
		delete(namespace.Labels, key)
	}
	for key := range strings.SplitSeq(namespace.Annotations[annotationKeysAnnotation], ",") {
		delete(namespace.Annotations, key)
	}
	keys, marks := b.metadata(wish)
	own := map[string]string{
		setAnnotation:            set,
		declaredAnnotation:       fmt.Sprint(!wish.Joined),
		labelKeysAnnotation:      strings.Join(slices.Sorted(maps.Keys(keys.Labels)), ","),
		annotationKeysAnnotation: strings.Join(slices.Sorted(maps.Keys(keys.Annotations)), ","),
		AsleepAnnotation:         namespace.Annotations[AsleepAnnotation],
		SandboxAnnotation:        wish.SandboxOf,
	}
	maps.DeleteFunc(own, func(_, value string) bool { return value == "" })
	unmark(namespace)
	all := overlay(tenantv1beta1.Metadata{Labels: namespace.Labels, Annotations: namespace.Annotations}, keys, marks, tenantv1beta1.Metadata{Annotations: own})
	namespace.Labels, namespace.Annotations = all.Labels, all.Annotations
}

// Release takes a set's marks off a namespace. The labels and annotations that the user declared stay.
func Release(namespace *corev1.Namespace, set string) {
	if TenantSetName(namespace.Labels[tenantv1beta3.TenantLabel]) == set {
		delete(namespace.Labels, tenantv1beta3.TenantLabel)
	}
	if MarkedBy(set, namespace) {
		delete(namespace.Labels, tenantv1beta3.KindLabel)
		unmark(namespace)
	}
}

func unmark(namespace *corev1.Namespace) {
	isMark := func(key, _ string) bool { return strings.HasPrefix(key, markPrefix) }
	maps.DeleteFunc(namespace.Labels, isMark)
	maps.DeleteFunc(namespace.Annotations, isMark)
}

// overlay merges metadata into new maps. The last wins.
func overlay(layers ...tenantv1beta1.Metadata) tenantv1beta1.Metadata {
	all := tenantv1beta1.Metadata{Labels: map[string]string{}, Annotations: map[string]string{}}
	for _, layer := range layers {
		maps.Copy(all.Labels, layer.Labels)
		maps.Copy(all.Annotations, layer.Annotations)
	}
	return all
}

// guarded is the metadata of an object that only the agent may change.
func guarded(namespace, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: namespace, Name: name, Labels: map[string]string{GuardedLabel: "true"}}
}
