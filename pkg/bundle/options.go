package bundle

import (
	"cmp"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
)

// Options are the options of one deployment.
type Options = fleetv1.BundleDeploymentOptions

// merge lays a customization over base, by Fleet's rule for each key. It changes neither.
func merge(base Options, custom *Options) Options {
	base.DefaultNamespace = cmp.Or(custom.DefaultNamespace, base.DefaultNamespace)
	base.TargetNamespace = cmp.Or(custom.TargetNamespace, base.TargetNamespace)
	base.ServiceAccount = cmp.Or(custom.ServiceAccount, base.ServiceAccount)
	base.ForceSyncGeneration = cmp.Or(custom.ForceSyncGeneration, base.ForceSyncGeneration)
	base.KeepResources = base.KeepResources || custom.KeepResources
	base.NamespaceLabels = mergeKeys(base.NamespaceLabels, custom.NamespaceLabels)
	base.NamespaceAnnotations = mergeKeys(base.NamespaceAnnotations, custom.NamespaceAnnotations)
	base.AllowedTargetNamespaceSelector = bothSelectors(base.AllowedTargetNamespaceSelector, custom.AllowedTargetNamespaceSelector)
	base.CorrectDrift = cmp.Or(custom.CorrectDrift, base.CorrectDrift)
	base.DownstreamResources = mergeByIdentity(base.DownstreamResources, custom.DownstreamResources, identity[fleetv1.DownstreamResource])
	if custom.Helm != nil {
		base.Helm = mergeHelm(base.Helm, custom.Helm)
	}
	if deref(custom.Kustomize).Dir != "" {
		base.Kustomize = custom.Kustomize
	}
	if custom.YAML != nil {
		base.YAML = &fleetv1.YAMLOptions{Overlays: slices.Concat(deref(base.YAML).Overlays, custom.YAML.Overlays)}
	}
	if custom.Diff != nil {
		object := func(p fleetv1.ComparePatch) string {
			return identity([]string{p.APIVersion, p.Kind, p.Namespace, p.Name})
		}
		base.Diff = &fleetv1.DiffOptions{ComparePatches: mergeByIdentity(deref(base.Diff).ComparePatches, custom.Diff.ComparePatches, object)}
	}
	return base
}

func mergeHelm(baseOptions, customOptions *fleetv1.HelmOptions) *fleetv1.HelmOptions {
	base, custom := deref(baseOptions), deref(customOptions)
	base.Chart = cmp.Or(custom.Chart, base.Chart)
	base.Repo = cmp.Or(custom.Repo, base.Repo)
	base.Version = cmp.Or(custom.Version, base.Version)
	base.ReleaseName = cmp.Or(custom.ReleaseName, base.ReleaseName)
	base.TimeoutSeconds = max(cmp.Or(custom.TimeoutSeconds, base.TimeoutSeconds), 0)
	base.Force = base.Force || custom.Force
	base.Atomic = base.Atomic || custom.Atomic
	base.TakeOwnership = base.TakeOwnership || custom.TakeOwnership
	base.WaitForJobs = base.WaitForJobs || custom.WaitForJobs
	base.DisablePreProcess = base.DisablePreProcess || custom.DisablePreProcess
	base.DisableDNS = base.DisableDNS || custom.DisableDNS
	base.DisableDependencyUpdate = base.DisableDependencyUpdate || custom.DisableDependencyUpdate
	base.TemplateValues = mergeKeys(base.TemplateValues, custom.TemplateValues)
	base.ValuesFrom = mergeByIdentity(base.ValuesFrom, custom.ValuesFrom, identity[fleetv1.ValuesFrom])
	if custom.Values != nil {
		base.Values = rawValues(mergeValues(valuesOf(base.Values), valuesOf(custom.Values)))
	}
	return &base
}

func mergeKeys(base, custom map[string]string) map[string]string {
	if len(custom) == 0 {
		return base
	}
	merged := maps.Clone(custom)
	for key, value := range base {
		if _, replaced := custom[key]; !replaced {
			merged[key] = value
		}
	}
	return merged
}

// mergeByIdentity appends custom to base, except that an entry replaces one with the same identity.
func mergeByIdentity[T any](base, custom []T, identify func(T) string) []T {
	merged := slices.Clone(base)
	for _, entry := range custom {
		if i := slices.IndexFunc(base, func(b T) bool { return identify(b) == identify(entry) }); i >= 0 {
			merged[i] = entry
		} else {
			merged = append(merged, entry)
		}
	}
	return merged
}

func identity[T any](value T) string { return string(toJSON(value)) }

// bothSelectors matches what a and b both match.
func bothSelectors(a, b *metav1.LabelSelector) *metav1.LabelSelector {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	both := a.DeepCopy()
	both.MatchExpressions = append(both.MatchExpressions, b.MatchExpressions...)
	for _, key := range slices.Sorted(maps.Keys(b.MatchLabels)) {
		both.MatchExpressions = append(both.MatchExpressions, metav1.LabelSelectorRequirement{
			Key: key, Operator: metav1.LabelSelectorOpIn, Values: []string{b.MatchLabels[key]},
		})
	}
	return both
}

func deref[T any](pointer *T) (value T) {
	if pointer != nil {
		value = *pointer
	}
	return value
}
