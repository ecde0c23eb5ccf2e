package bundle

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
)

// Review tries each target on its own, whether or not a cluster matches it. It returns what Fleet would pass over in
// silence, and the faults that a matching cluster would meet whatever its labels.
func (b *Bundle) Review() (warnings []string, faults []error) {
	var variants []*variant
	if len(b.Spec.Targets) == 0 {
		variants = append(variants, b.variant(nil))
	}
	for i := range b.Spec.Targets {
		target := &b.Spec.Targets[i]
		name := "target " + cmp.Or(target.Name, fmt.Sprintf("target%03d", i))
		if target.Target == (fleetv1.Target{Name: target.Name}) {
			warnings = append(warnings, name+" has no test, so it matches no cluster; clusterSelector: {} matches all")
		}
		for _, option := range ignoredInCustomization(&target.BundleDeploymentOptions) {
			warnings = append(warnings, fmt.Sprintf("%s: %s is ignored in a customization, as in Fleet", name, option))
		}
		if !target.DoNotDeploy {
			variants = append(variants, b.variant([]int{i}))
		}
	}
	if slices.ContainsFunc(allOptions(b.Spec), func(o *Options) bool { return len(deref(o.Helm).ValuesFiles) > 0 }) {
		warnings = append(warnings, "helm.valuesFiles are read only from a fleet.yaml")
	}
	for _, v := range variants {
		for _, err := range []error{v.err, v.templateErr} {
			if err != nil && !slices.ContainsFunc(faults, func(known error) bool { return known.Error() == err.Error() }) {
				faults = append(faults, err)
			}
		}
		if v.err == nil {
			warnings = slices.Concat(warnings, v.layout.warnings, v.ignored())
		}
	}
	slices.Sort(warnings)
	return slices.Compact(warnings), faults
}

// ignored says which of a variant's options do nothing.
func (v *variant) ignored() []string {
	o := &v.options
	return whereTrue(map[string]bool{
		"helm.version is ignored without a chart to fetch":                     deref(o.Helm).Version != "" && !strings.HasPrefix(v.layout.chart, fetchedDir),
		"namespaceLabels: labels under " + podSecurityPrefix + " are not set":  len(namespaceLabels(o)) != len(o.NamespaceLabels),
		"correctDrift.keepFailHistory is ignored without correctDrift.enabled": deref(o.CorrectDrift).KeepFailHistory && !o.CorrectDrift.Enabled,
		"deleteNamespace is ignored without a forced namespace":                o.DeleteNamespace && o.TargetNamespace == "",
	})
}

// ignoredInCustomization names the options that a customization sets, and that count only at the top level.
func ignoredInCustomization(o *Options) []string {
	return whereTrue(map[string]bool{
		"ignore":                    len(deref(o.Ignore).Conditions) > 0,
		"deleteCRDResources":        o.DeleteCRDResources,
		"deleteNamespace":           o.DeleteNamespace,
		"createNamespace":           o.CreateNamespace != nil,
		"helm.maxHistory":           deref(o.Helm).MaxHistory != 0,
		"helm.skipSchemaValidation": deref(o.Helm).SkipSchemaValidation,
	})
}

func whereTrue(facts map[string]bool) []string {
	maps.DeleteFunc(facts, func(_ string, holds bool) bool { return !holds })
	return slices.Collect(maps.Keys(facts))
}
