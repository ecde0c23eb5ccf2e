package tenancy

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/schedule"
)

const resourceProperty = "resources.kubernetes-fleet.io/"

// Picker chooses the clusters of a ManagedNamespace, the hub's own aside.
type Picker struct {
	fixed  []string
	policy *schedule.Policy
}

// NewPicker compiles a propagation policy, which may be nil.
func NewPicker(propagation *axlev1.PropagationPolicy) (Picker, field.ErrorList) {
	if propagation == nil {
		return Picker{}, nil
	}
	path := field.NewPath("spec", "propagationPolicy", "placementProfile", "defaultClusterResourcePlacement", "policy")
	spec := propagation.PlacementProfile.DefaultClusterResourcePlacement.Policy
	if spec.PlacementType == axlev1.PickFixed {
		return Picker{fixed: spec.ClusterNames}, validateFixed(spec, path)
	}
	var errs field.ErrorList
	if len(spec.ClusterNames) > 0 {
		errs = append(errs, field.Forbidden(path.Child("clusterNames"), "only placementType PickFixed takes names"))
	}
	policy := &schedule.Policy{Anywhere: true, Taints: schedule.TaintsBarNew}
	for _, t := range spec.Tolerations {
		// Every taint acts as NoSchedule here, so the effect narrows nothing.
		toleration := clusterv1beta1.Toleration{Key: t.Key, Operator: clusterv1beta1.TolerationOperator(t.Operator)}
		if toleration.Operator != clusterv1beta1.TolerationOpExists {
			toleration.Value = t.Value
		}
		policy.Tolerations = append(policy.Tolerations, toleration)
	}
	errs = append(errs, schedule.ValidateTolerations(policy.Tolerations, path.Child("tolerations"))...)
	if spec.Affinity != nil {
		path := path.Child("affinity", "clusterAffinity", "requiredDuringSchedulingIgnoredDuringExecution", "clusterSelectorTerms")
		for i, term := range spec.Affinity.ClusterAffinity.Required.ClusterSelectorTerms {
			compiled, faults := compileTerm(term, path.Index(i))
			policy.Terms, errs = append(policy.Terms, compiled), append(errs, faults...)
		}
	}
	return Picker{policy: policy}, errs
}

func validateFixed(spec axlev1.PickPolicy, path *field.Path) (errs field.ErrorList) {
	if spec.Affinity != nil {
		errs = append(errs, field.Forbidden(path.Child("affinity"), "placementType PickFixed takes only clusterNames"))
	}
	if len(spec.Tolerations) > 0 {
		errs = append(errs, field.Forbidden(path.Child("tolerations"), "placementType PickFixed disregards taints"))
	}
	if len(spec.ClusterNames) == 0 {
		errs = append(errs, field.Required(path.Child("clusterNames"), "placementType PickFixed needs a name"))
	}
	seen := sets.New[string]()
	for i, name := range spec.ClusterNames {
		if seen.Has(name) {
			errs = append(errs, field.Duplicate(path.Child("clusterNames").Index(i), name))
		}
		for _, cause := range validation.IsDNS1123Label(name) {
			errs = append(errs, field.Invalid(path.Child("clusterNames").Index(i), name, cause))
		}
		seen.Insert(name)
	}
	return errs
}

func compileTerm(term axlev1.ClusterTerm, path *field.Path) (schedule.Term, field.ErrorList) {
	selector := schedule.Selector{Labels: term.LabelSelector}
	if term.PropertySelector != nil {
		for _, e := range term.PropertySelector.MatchExpressions {
			requirement := schedule.PropertyRequirement{Name: e.Name, Operator: e.Operator}
			if len(e.Values) == 1 {
				requirement.Value = e.Values[0]
			}
			selector.Properties = append(selector.Properties, requirement)
		}
	}
	return schedule.NewTerm(selector, path)
}

// Selects tells whether the choice depends on what clusters there are.
func (p Picker) Selects() bool { return p.policy != nil }

// Pick names clusters. placed have the namespace, so no taint bars them;
// settled got it under this very policy, and keep it whether or not they still match.
func (p Picker) Pick(clusters []*schedule.Cluster, placed, settled sets.Set[string]) []string {
	if p.policy == nil {
		return slices.Clone(p.fixed)
	}
	clusters = slices.DeleteFunc(slices.Clone(clusters), func(c *schedule.Cluster) bool {
		return !placed.Has(c.Name) && !meta.IsStatusConditionTrue(c.Conditions, clusterv1.ManagedClusterConditionJoined)
	})
	result := p.policy.Decide(schedule.NewInventory(clusters...), schedule.State{Chosen: placed})
	return sets.List(settled.Clone().Insert(result.Names()...))
}

// Candidate describes a cluster with the properties that a ManagedNamespace selects on.
func Candidate(cluster *clusterv1.ManagedCluster, reported corev1.ResourceList) *schedule.Cluster {
	c := schedule.NewCluster(cluster)
	c.Labels = map[string]string{"fleet.azure.com/cluster-name": c.Name, "fleet.azure.com/member-name": c.Name}
	maps.Copy(c.Labels, cluster.Labels)
	for name, value := range c.Claims {
		if amount, err := resource.ParseQuantity(value); err == nil {
			c.Properties[name] = amount
		}
	}
	for name, amount := range cluster.Status.Capacity {
		c.Properties[resourceProperty+"total-"+string(name)] = amount
	}
	for name, amount := range cluster.Status.Allocatable {
		c.Properties[resourceProperty+"allocatable-"+string(name)] = amount
	}
	for name, amount := range reported {
		c.Properties[string(name)] = amount
	}
	return c
}
