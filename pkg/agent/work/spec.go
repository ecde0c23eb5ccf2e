package work

import (
	"cmp"
	stdjson "encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/agent/applier"
)

// policyOf reads a work's policy. An unknown field could be a limit, so it is an error.
func policyOf(work *workv1.ManifestWork) (axlev1.WorkPolicy, error) {
	var policy axlev1.WorkPolicy
	text, ok := work.Annotations[axlev1.WorkPolicyAnnotation]
	if !ok {
		return policy, nil
	}
	decoder := stdjson.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&policy); err != nil {
		return policy, fmt.Errorf("annotation %s: %w", axlev1.WorkPolicyAnnotation, err)
	}
	return policy, nil
}

// settings are the terms of a pass. work is nil if it has vanished.
func settings(name string, work *workv1.ManifestWork, policy axlev1.WorkPolicy) applier.Settings {
	s := applier.Settings{Owner: owner(name), Policy: policy.ApplyPolicy}
	s.Policy.Adoption = cmp.Or(s.Policy.Adoption, axlev1.AdoptionAdopt)
	s.Policy.Update = cmp.Or(s.Policy.Update, axlev1.UpdateReplace)
	if work == nil {
		return s
	}
	if executor := work.Spec.Executor; executor != nil {
		account := cmp.Or(executor.Subject.ServiceAccount, &workv1.ManifestWorkSubjectServiceAccount{})
		s.User = serviceaccount.MakeUsername(account.Namespace, account.Name)
	}
	_, limited := work.Annotations[axlev1.WorkPolicyAnnotation]
	s.AllowRelease = func(name string) bool { return !limited || slices.Contains(policy.Releases, name) }
	return s
}

func manifestsOf(work *workv1.ManifestWork) []*unstructured.Unstructured {
	manifests := make([]*unstructured.Unstructured, len(work.Spec.Workload.Manifests))
	for i, m := range work.Spec.Workload.Manifests {
		manifests[i] = &unstructured.Unstructured{}
		if json.Unmarshal(m.Raw, &manifests[i].Object) != nil || manifests[i].Object == nil {
			manifests[i].Object = map[string]any{} // refused for its lack of a kind
		}
	}
	return manifests
}

// configure gives each object its settings from the work's spec and earlier status.
func configure(objects []*applier.Object, work *workv1.ManifestWork, previous workv1.ManifestWorkStatus) {
	removal := removalOf(work)
	earlier := manifestConditions(previous)
	for _, o := range objects {
		if strategy := configOf(work, o.Ref).UpdateStrategy; strategy != nil {
			o.Strategy = strategy.Type
			if strategy.Type == workv1.UpdateStrategyTypeServerSideApply && strategy.ServerSideApply != nil {
				o.ServerSide = *strategy.ServerSideApply
			}
		}
		o.Keep = removal.Orphan(o.Ref)
		conditions := earlier[identifierOf(o.Ref)]
		applied := meta.FindStatusCondition(conditions, workv1.ManifestApplied)
		o.Deployed = applied != nil && applied.Status == metav1.ConditionTrue && applied.ObservedGeneration == work.Generation
		o.Finished = meta.IsStatusConditionTrue(conditions, workv1.ManifestComplete) ||
			meta.IsStatusConditionTrue(conditions, workv1.ManifestApplied) && meta.IsStatusConditionTrue(previous.Conditions, workv1.WorkComplete)
		if o.IsRelease() {
			// Saves its controller a write. The hub's policy for inline manifests is not the Release's.
			controllerutil.AddFinalizer(o.Manifest, axlev1.ReleaseFinalizer)
			o.Exact = true
			if work.Labels[axlev1.HoldRepairLabel] == "true" {
				holdRepair(o.Manifest)
			}
		}
	}
}

func holdRepair(release *unstructured.Unstructured) {
	field := []string{"spec", "policy", "drift"}
	if mode, _, _ := unstructured.NestedString(release.Object, field...); mode == string(axlev1.DriftRepair) {
		_ = unstructured.SetNestedField(release.Object, string(axlev1.DriftReport), field...) // It was just read there.
	}
}

func manifestConditions(status workv1.ManifestWorkStatus) map[workv1.ResourceIdentifier][]metav1.Condition {
	conditions := make(map[workv1.ResourceIdentifier][]metav1.Condition, len(status.ResourceStatus.Manifests))
	for _, m := range status.ResourceStatus.Manifests {
		r := m.ResourceMeta
		conditions[workv1.ResourceIdentifier{Group: r.Group, Resource: r.Resource, Namespace: r.Namespace, Name: r.Name}] = m.Conditions
	}
	return conditions
}

// configOf takes each setting from the first matching entry that has it.
func configOf(work *workv1.ManifestWork, ref applier.Ref) workv1.ManifestConfigOption {
	var config workv1.ManifestConfigOption
	for _, entry := range slices.Backward(work.Spec.ManifestConfigs) {
		if !identifies(entry.ResourceIdentifier, ref) {
			continue
		}
		config.UpdateStrategy = cmp.Or(entry.UpdateStrategy, config.UpdateStrategy)
		if len(entry.FeedbackRules) > 0 {
			config.FeedbackRules = entry.FeedbackRules
		}
		if len(entry.ConditionRules) > 0 {
			config.ConditionRules = entry.ConditionRules
		}
	}
	return config
}

func identifies(id workv1.ResourceIdentifier, ref applier.Ref) bool {
	fits := func(pattern, name string) bool {
		matched, _ := path.Match(pattern, name)
		return matched || pattern == name
	}
	return id.Group == ref.Group && id.Resource == ref.Resource && fits(id.Namespace, ref.Namespace) && fits(id.Name, ref.Name)
}

// removalOf reads the delete option. Only one that the user wrote reaches adopted objects.
func removalOf(work *workv1.ManifestWork) applier.Removal {
	option := work.Spec.DeleteOption
	return applier.Removal{
		// The server fills in Foreground beside a time to live.
		Adopted: option != nil && option.PropagationPolicy == workv1.DeletePropagationPolicyTypeForeground && option.TTLSecondsAfterFinished == nil,
		Orphan: func(ref applier.Ref) bool {
			if strategy := configOf(work, ref).UpdateStrategy; strategy != nil && strategy.Type == workv1.UpdateStrategyTypeReadOnly {
				return true
			}
			if option == nil {
				return false
			}
			selective := option.PropagationPolicy == workv1.DeletePropagationPolicyTypeSelectivelyOrphan && option.SelectivelyOrphan != nil
			return option.PropagationPolicy == workv1.DeletePropagationPolicyTypeOrphan ||
				selective && slices.ContainsFunc(option.SelectivelyOrphan.OrphaningRules, func(rule workv1.OrphaningRule) bool {
					return identifies(workv1.ResourceIdentifier(rule), ref)
				})
		},
	}
}
