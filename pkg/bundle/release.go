package bundle

import (
	"cmp"
	"crypto/sha1" //nolint:gosec // Fleet's label uses it, and a takeover must not change the label.
	"fmt"
	"maps"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
)

// The marks by which Fleet knows its objects and releases. Writing the same makes a takeover change nothing.
const (
	setIDAnnotation = "objectset.rio.cattle.io/id"
	setHashLabel    = "objectset.rio.cattle.io/hash"
	chartAnnotation = "fleet.cattle.io/"

	podSecurityPrefix   = "pod-security.kubernetes.io/"
	fleetAgentNamespace = "cattle-fleet-system"
	fallbackAccount     = "fleet-default"
)

// Namespace is the namespace of the release that options describe.
func Namespace(options *Options) string {
	return cmp.Or(options.TargetNamespace, options.DefaultNamespace, "default")
}

// ReleaseName is the name of the Helm release of a bundle with these options.
func ReleaseName(bundle string, options *Options) string {
	return cmp.Or(deref(options.Helm).ReleaseName, SafeName(bundle))
}

func (b *Bundle) release(options *Options, l *layout, agentNamespace string) axlev1.ReleaseSpec {
	setID := JoinName("default", b.Name)
	if agentNamespace != "" {
		setID = JoinName("default", b.Name, agentNamespace)
	}
	spec := axlev1.ReleaseSpec{
		Chart:          l.chart,
		Helm:           b.helm(options, agentNamespace),
		Policy:         applyPolicy(options),
		ServiceAccount: &axlev1.ReleaseServiceAccount{Name: cmp.Or(options.ServiceAccount, fallbackAccount), Optional: options.ServiceAccount == ""},
		Labels:         map[string]string{setHashLabel: fmt.Sprintf("%x", sha1.Sum([]byte(setID)))}, //nolint:gosec // See the import.
		Annotations:    map[string]string{setIDAnnotation: setID},
		Namespace: axlev1.ReleaseNamespace{
			Labels:      namespaceLabels(options),
			Annotations: options.NamespaceAnnotations,
			Selector:    options.AllowedTargetNamespaceSelector,
			Delete:      options.DeleteNamespace && options.TargetNamespace != "" && !options.KeepResources,
		},
		KeepObjects: options.KeepResources,
		KeepCRDs:    !options.DeleteCRDResources,
	}
	if l.kustomize != "" {
		spec.Kustomize = &axlev1.ReleaseKustomize{Dir: l.kustomize, ChartOutput: "fleet-manifests.yaml"}
	}
	if options.ForceSyncGeneration != 0 {
		spec.Redeploy = strconv.FormatInt(options.ForceSyncGeneration, 10)
	}
	for _, earlier := range b.Succeeds {
		spec.Succeeds = append(spec.Succeeds, QualifiedName(b.Workspace, earlier))
	}
	return spec
}

// namespaceLabels leaves out the labels by which a bundle could lift its own pods' restrictions.
func namespaceLabels(options *Options) map[string]string {
	labels := maps.Clone(options.NamespaceLabels)
	maps.DeleteFunc(labels, func(key, _ string) bool { return strings.HasPrefix(key, podSecurityPrefix) })
	return labels
}

func (b *Bundle) helm(options *Options, agentNamespace string) *axlev1.ReleaseHelm {
	from := deref(options.Helm)
	helm := &axlev1.ReleaseHelm{
		Name:         ReleaseName(b.Name, options),
		Values:       from.Values,
		ChartName:    b.Name,
		ChartVersion: b.chartVersion(),
		ChartAnnotations: map[string]string{
			chartAnnotation + "bundle-id":       b.Name,
			chartAnnotation + "agent-namespace": cmp.Or(agentNamespace, fleetAgentNamespace),
			chartAnnotation + "service-account": options.ServiceAccount,
			chartAnnotation + "keep-resources":  strconv.FormatBool(options.KeepResources),
		},
		MaxHistory:           int32(max(from.MaxHistory, 0)),
		TimeoutSeconds:       int32(max(from.TimeoutSeconds, 0)),
		WaitForJobs:          from.WaitForJobs,
		Atomic:               from.Atomic,
		SkipSchemaValidation: from.SkipSchemaValidation,
		RecordFailedRepairs:  deref(options.CorrectDrift).Enabled && options.CorrectDrift.KeepFailHistory,
	}
	if b.Commit != "" {
		helm.ChartAnnotations[chartAnnotation+"commit"] = b.Commit
	}
	add := func(kind string, key *fleetv1.KeySelector) {
		if key != nil {
			helm.ValuesFrom = append(helm.ValuesFrom, axlev1.ValuesSource{Kind: kind, Name: key.Name, Namespace: key.Namespace, Key: key.Key})
		}
	}
	for _, values := range from.ValuesFrom {
		add("ConfigMap", values.ConfigMapKeyRef)
		add("Secret", values.SecretKeyRef)
	}
	return helm
}

// chartVersion is the version of the chart that is made up for a bundle with none.
func (b *Bundle) chartVersion() string {
	if b.Commit != "" {
		return "v0.0.0+git-" + b.Commit[:min(len(b.Commit), 12)]
	}
	return "v0.0.0+" + b.Content
}

func applyPolicy(options *Options) axlev1.ApplyPolicy {
	forced, helm, drift := options.TargetNamespace != "", deref(options.Helm), deref(options.CorrectDrift)
	policy := axlev1.ApplyPolicy{
		Namespace:        Namespace(options),
		ForceNamespace:   forced,
		CreateNamespaces: options.CreateNamespace == nil || *options.CreateNamespace,
		Limits:           axlev1.Limits{NamespacedOnly: forced},
		Drift:            axlev1.DriftReport,
		IgnoreConditions: deref(options.Ignore).Conditions,
	}
	if helm.TakeOwnership {
		policy.Adoption = axlev1.AdoptionOwn
	}
	if helm.Force || drift.Force {
		policy.Update = axlev1.UpdateReplace
	}
	if drift.Enabled {
		policy.Drift = axlev1.DriftRepair
	}
	for _, patch := range deref(options.Diff).ComparePatches {
		policy.IgnoreDrift = append(policy.IgnoreDrift, driftRule(patch))
	}
	return policy
}

func driftRule(patch fleetv1.ComparePatch) axlev1.DriftRule {
	rule := axlev1.DriftRule{
		APIVersion: patch.APIVersion, Kind: patch.Kind, Namespace: patch.Namespace, Name: patch.Name,
		JSONPointers: append([]string(nil), patch.JSONPointers...),
	}
	for _, operation := range patch.Operations {
		switch operation.Op {
		case "ignore":
			rule.Missing = true
		case "remove":
			// As a pointer, a path that one side lacks does not void the others.
			rule.JSONPointers = append(rule.JSONPointers, operation.Path)
		default:
			rule.Operations = append(rule.Operations, runtime.RawExtension{Raw: toJSON(operation)})
		}
	}
	return rule
}
