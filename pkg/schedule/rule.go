package schedule

import (
	"k8s.io/apimachinery/pkg/util/validation/field"

	appsv1 "github.com/axlefleet/axle/apis/apps/v1"
)

// ForRule returns a PlacementRule's policy.
func ForRule(spec *appsv1.PlacementRuleSpec) (Policy, field.ErrorList) {
	path := field.NewPath("spec")
	names := make([]string, len(spec.Clusters))
	for i, cluster := range spec.Clusters {
		names[i] = cluster.Name
	}
	p, errs := ForClusters(names, spec.ClusterSelector, path.Child("clusterSelector"))
	p.Count = spec.ClusterReplicas
	errs = append(errs, validateCount(p.Count, path.Child("clusterReplicas"))...)
	for _, condition := range spec.ClusterConditions {
		p.Conditions = append(p.Conditions, Condition(condition))
	}
	hint := spec.ResourceHint
	if hint == nil || *hint == (appsv1.ResourceHint{}) {
		return p, errs
	}
	property, known := map[string]string{"cpu": AllocatableCPU, "memory": AllocatableMemory}[hint.Type]
	if !known {
		errs = append(errs, field.NotSupported(path.Child("resourceHint", "type"), hint.Type, []string{"cpu", "memory"}))
	}
	if hint.Order != "" && hint.Order != "asc" && hint.Order != "desc" {
		errs = append(errs, field.NotSupported(path.Child("resourceHint", "order"), hint.Order, []string{"asc", "desc"}))
	}
	p.Order = &Order{Property: property, Ascending: hint.Order == "asc"}
	return p, errs
}
