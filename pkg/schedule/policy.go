package schedule

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/sets"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
)

// Policy says which clusters something wants. The zero Policy has no sets, and so chooses nothing.
type Policy struct {
	// Sets are where clusters may come from.
	Sets []Set
	// Anywhere lifts that limit. The caller answers for its user's right to the whole fleet.
	Anywhere bool
	// Terms are alternatives: a cluster must match one. With none, all match.
	Terms []Term
	// Sticky keeps a chosen cluster that no longer matches any term.
	Sticky bool
	// Conditions drop a cluster that reports one of these types with another status.
	Conditions []Condition

	Taints      TaintMode
	Tolerations []clusterv1beta1.Toleration

	// Count is how many clusters to choose; nil means all that are eligible.
	Count *int32
	// Order ranks clusters by a property, before any weight counts.
	Order   *Order
	Weights Weights
	Spread  []clusterv1beta1.SpreadConstraintsTerm

	// Groups each take, in order, the chosen clusters that match and that no earlier group took.
	Groups []GroupRule
	// GroupSize cuts groups into pieces of a number or percentage of the chosen clusters. Zero leaves them whole.
	GroupSize intstr.IntOrString
	// SortByScore lists clusters best first instead of by name.
	SortByScore bool
}

// TaintMode is what a policy makes of the taints that it does not tolerate.
type TaintMode int

const (
	// TaintsApply gives each taint its effect.
	TaintsApply TaintMode = iota
	// TaintsBarNew lets a taint bar a cluster, but never evict one that is already chosen.
	TaintsBarNew
	// TaintsIgnored disregards taints.
	TaintsIgnored
)

// Condition is a status that a cluster's condition must have.
type Condition struct {
	Type   string
	Status metav1.ConditionStatus
}

// Order is a strict ranking by one of [Cluster.Properties]. Clusters that lack it come last.
type Order struct {
	Property  string
	Ascending bool
}

// Weights multiply the prioritizers' scores, which run from -100 to 100.
type Weights struct {
	// Steady favours clusters that are already chosen, and Balance those that few other policies chose.
	Steady, Balance int32
	// Properties favour clusters that have much of a property.
	Properties map[string]int32
	AddOns     map[clusterv1beta1.AddOnScore]int32
}

// GroupRule names the chosen clusters that match a term.
type GroupRule struct {
	Name string
	Term Term
}

// State is what a decision depends on besides the policy and the inventory.
type State struct {
	Now time.Time
	// Chosen, Held and StandIns are the policy's last result.
	Chosen, Held, StandIns sets.Set[string]
	// Load counts for each cluster the policies that chose it, this one included.
	Load map[string]int
}

func (s State) placed(name string) bool { return s.Chosen.Has(name) || s.Held.Has(name) }
