package schedule

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation/field"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
)

// ForPlacement returns a Placement's policy, without its Sets: those depend on the bindings in its namespace.
func ForPlacement(spec *clusterv1beta1.PlacementSpec) (Policy, field.ErrorList) {
	path := field.NewPath("spec")
	groups := spec.DecisionStrategy.GroupStrategy
	p := Policy{
		Tolerations: spec.Tolerations,
		Count:       spec.NumberOfClusters,
		Spread:      spec.SpreadPolicy.SpreadConstraints,
		GroupSize:   groups.ClustersPerDecisionGroup,
		SortByScore: spec.SortBy == clusterv1beta1.PlacementSortByScore,
	}
	errs := slices.Concat(
		validateCount(p.Count, path.Child("numberOfClusters")),
		ValidateTolerations(p.Tolerations, path.Child("tolerations")),
		p.Weights.read(spec.PrioritizerPolicy, path.Child("prioritizerPolicy")),
	)
	for i, predicate := range spec.Predicates {
		s := predicate.RequiredClusterSelector
		term, faults := NewTerm(Selector{Labels: &s.LabelSelector, Claims: s.ClaimSelector.MatchExpressions, CEL: s.CelSelector.CelExpressions},
			path.Child("predicates").Index(i).Child("requiredClusterSelector"))
		p.Terms, errs = append(p.Terms, term), append(errs, faults...)
	}
	groupPath := path.Child("decisionStrategy", "groupStrategy")
	for i, group := range groups.DecisionGroups {
		s := group.ClusterSelector
		term, faults := NewTerm(Selector{Labels: &s.LabelSelector, Claims: s.ClaimSelector.MatchExpressions},
			groupPath.Child("decisionGroups").Index(i).Child("groupClusterSelector"))
		p.Groups, errs = append(p.Groups, GroupRule{Name: group.GroupName, Term: term}), append(errs, faults...)
	}
	// The schema lets a number through in quotes.
	if p.GroupSize.Type == intstr.String {
		p.GroupSize = intstr.Parse(p.GroupSize.StrVal)
	}
	if size, err := intstr.GetScaledValueFromIntOrPercent(&p.GroupSize, 100, true); err != nil || size < 0 {
		errs = append(errs, field.Invalid(groupPath.Child("clustersPerDecisionGroup"), p.GroupSize.String(), "must be a positive number or a percentage"))
	}
	if _, err := time.ParseDuration(spec.ScoreRateLimit); spec.ScoreRateLimit != "" && err != nil {
		errs = append(errs, field.Invalid(path.Child("scoreRateLimit"), spec.ScoreRateLimit, "must be a duration, such as 1m"))
	}
	return p, errs
}

// ForClusters returns the policy of a list of cluster names or, if that is empty, of a label selector, which path
// names. With neither, all clusters match. A name matches a cluster's own name or its "name" label. Sets and taints
// play no part.
func ForClusters(names []string, selector *metav1.LabelSelector, path *field.Path) (Policy, field.ErrorList) {
	p := Policy{Anywhere: true, Taints: TaintsIgnored, Weights: Weights{Steady: 1}, Terms: make([]Term, 1)}
	if len(names) == 0 {
		return p, p.Terms[0].requireLabels(selector, path)
	}
	listed := make(map[string]bool, len(names))
	for _, name := range names {
		listed[name] = name != ""
	}
	p.Terms[0].require("one of the listed names", func(_ *view, c *Cluster) bool { return listed[c.Name] || listed[c.Labels["name"]] })
	return p, nil
}

func validateCount(count *int32, path *field.Path) field.ErrorList {
	if count != nil && *count < 0 {
		return field.ErrorList{field.Invalid(path, *count, "must not be negative")}
	}
	return nil
}

// ValidateTolerations checks what the schema of a toleration does not.
func ValidateTolerations(tolerations []clusterv1beta1.Toleration, path *field.Path) field.ErrorList {
	var errs field.ErrorList
	for i, t := range tolerations {
		switch t.Operator {
		case "", clusterv1beta1.TolerationOpEqual:
			if t.Key == "" {
				errs = append(errs, field.Required(path.Index(i).Child("key"), "name a taint, or use operator Exists to tolerate all"))
			}
		case clusterv1beta1.TolerationOpExists:
			if t.Value != "" {
				errs = append(errs, field.Invalid(path.Index(i).Child("value"), t.Value, "must be empty when the operator is Exists"))
			}
		default:
			errs = append(errs, field.NotSupported(path.Index(i).Child("operator"), t.Operator, []string{"Equal", "Exists"}))
		}
	}
	return errs
}

func (w *Weights) read(policy clusterv1beta1.PrioritizerPolicy, path *field.Path) field.ErrorList {
	var errs field.ErrorList
	*w = Weights{Properties: map[string]int32{}, AddOns: map[clusterv1beta1.AddOnScore]int32{}}
	switch policy.Mode {
	case "", clusterv1beta1.PrioritizerPolicyModeAdditive:
		w.Steady, w.Balance = 1, 1
	case clusterv1beta1.PrioritizerPolicyModeExact:
	default:
		errs = append(errs, field.NotSupported(path.Child("mode"), policy.Mode, []string{"Additive", "Exact"}))
	}
	for i, config := range policy.Configurations {
		if err := w.set(config, path.Child("configurations").Index(i).Child("scoreCoordinate")); err != nil {
			errs = append(errs, err)
		}
	}
	return errs
}

func (w *Weights) set(config clusterv1beta1.PrioritizerConfig, path *field.Path) *field.Error {
	source := config.ScoreCoordinate
	if source == nil {
		return field.Required(path, "name a prioritizer")
	}
	if source.Type == clusterv1beta1.ScoreCoordinateTypeAddOn {
		if source.AddOn == nil {
			return field.Required(path.Child("addOn"), "type AddOn needs a resourceName and a scoreName")
		}
		w.AddOns[*source.AddOn] = config.Weight
		return nil
	}
	switch source.BuiltIn {
	case "Steady":
		w.Steady = config.Weight
	case "Balance":
		w.Balance = config.Weight
	case "ResourceAllocatableCPU":
		w.Properties[AllocatableCPU] = config.Weight
	case "ResourceAllocatableMemory":
		w.Properties[AllocatableMemory] = config.Weight
	case "Spread":
		if config.Weight != 0 {
			return field.Invalid(path.Child("builtIn"), source.BuiltIn, "spreading takes no weight: set spec.spreadPolicy alone")
		}
	default:
		return field.NotSupported(path.Child("builtIn"), source.BuiltIn, []string{"Balance", "ResourceAllocatableCPU", "ResourceAllocatableMemory", "Steady"})
	}
	return nil
}
