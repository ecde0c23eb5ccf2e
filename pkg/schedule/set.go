package schedule

import (
	"cmp"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"
)

// The two sets that every hub has.
const (
	DefaultSet = "default"
	GlobalSet  = "global"
)

// Set is the membership rule of a ManagedClusterSet.
type Set struct {
	Name     string
	selector labels.Selector // nil for an exclusive set
}

// NewSet reads a ManagedClusterSet's membership rule.
func NewSet(set *clusterv1beta2.ManagedClusterSet) (Set, error) {
	switch rule := set.Spec.ClusterSelector; rule.SelectorType {
	case "", clusterv1beta2.ExclusiveClusterSetLabel:
		return Set{Name: set.Name}, nil
	case clusterv1beta2.LabelSelector:
		selector, err := metav1.LabelSelectorAsSelector(rule.LabelSelector)
		if err != nil {
			return Set{}, fmt.Errorf("ManagedClusterSet %s: spec.clusterSelector.labelSelector: %w", set.Name, err)
		}
		return Set{Name: set.Name, selector: selector}, nil
	default:
		return Set{}, fmt.Errorf("ManagedClusterSet %s: spec.clusterSelector.selectorType: unknown type %q", set.Name, rule.SelectorType)
	}
}

// BuiltinSet returns the rule of the default or the global set. The hub restores those two, so their absence is
// only ever a passing state.
func BuiltinSet(name string) (Set, bool) {
	switch name {
	case DefaultSet:
		return Set{Name: name}, true
	case GlobalSet:
		return Set{Name: name, selector: labels.Everything()}, true
	}
	return Set{}, false
}

// Has reports whether a cluster with these labels is a member. A cluster that names no set is in the default one.
func (s Set) Has(clusterLabels map[string]string) bool {
	if s.selector != nil {
		return s.selector.Matches(labels.Set(clusterLabels))
	}
	return cmp.Or(clusterLabels[clusterv1beta2.ClusterSetLabel], DefaultSet) == s.Name
}
