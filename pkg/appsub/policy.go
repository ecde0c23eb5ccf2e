package appsub

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	appsv1 "github.com/axlefleet/axle/apis/apps/v1"
	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/rollout"
)

// adminGroups are refused to ordinary users. An agent writes with its own rights, so on a cluster that is itself a hub
// their kinds would pass the admission checks that the Subscription's writer could not.
var adminGroups = []string{
	"apps.open-cluster-management.io",
	"axlefleet.io",
	"cluster.open-cluster-management.io",
	"fleet.cattle.io",
	"policy.open-cluster-management.io",
	"siteconfig.open-cluster-management.io",
	"tenantoperator.stakater.com",
	"work.open-cluster-management.io",
}

// policyOf is how the agent is to treat a Subscription's objects, and what it must refuse.
func policyOf(sub *appsv1.Subscription) (axlev1.ApplyPolicy, error) {
	policy := axlev1.ApplyPolicy{
		Namespace:        sub.Namespace,
		CreateNamespaces: true,
		OwnerAnnotation:  appsv1.AnnotationHostingSubscription,
		KeepAnnotations:  []string{appsv1.AnnotationDoNotDelete},
		Limits:           axlev1.Limits{Allow: kindRules(sub.Spec.Allow), Deny: kindRules(sub.Spec.Deny)},
	}
	var err error
	if policy.Adoption, policy.Update, err = reconcileOption(sub.Annotations[appsv1.AnnotationReconcileOption]); err != nil {
		return policy, err
	}
	if IsAdmin(sub) {
		policy.PerObjectAdoption = true
		return policy, nil
	}
	policy.Adoption = axlev1.AdoptionRefuse
	policy.Limits.Namespaces, policy.Limits.NamespacedOnly = []string{sub.Namespace}, true
	for _, group := range adminGroups {
		policy.Limits.Deny = append(policy.Limits.Deny, axlev1.KindRule{APIVersion: group + "/*", Kinds: []string{"*"}})
	}
	return policy, nil
}

func kindRules(lists []appsv1.Kinds) []axlev1.KindRule {
	var rules []axlev1.KindRule
	for _, list := range lists {
		rules = append(rules, axlev1.KindRule{APIVersion: list.APIVersion, Kinds: list.Kinds})
	}
	return rules
}

// reconcileOption says what the annotation means for an admin's objects.
func reconcileOption(value string) (axlev1.Adoption, axlev1.UpdateMethod, error) {
	switch strings.ToLower(value) {
	case "", "merge":
		return axlev1.AdoptionAdopt, axlev1.UpdateMerge, nil
	case "mergeandown":
		return axlev1.AdoptionOwn, axlev1.UpdateMerge, nil
	case "replace":
		return axlev1.AdoptionOwn, axlev1.UpdateReplace, nil
	}
	return "", "", fmt.Errorf("annotation reconcile-option: %q is not merge, mergeAndOwn or replace", value)
}

// Windows reads a Subscription's time window, if it has one.
func Windows(sub *appsv1.Subscription) (rollout.Windows, error) {
	spec := sub.Spec.TimeWindow
	if spec == nil {
		return nil, nil
	}
	window := axlev1.RolloutWindow{Blocked: strings.EqualFold(spec.WindowType, "blocked"), Location: spec.Location, Days: spec.DaysOfWeek}
	// Dropping a misspelt day only narrows an active window, as long as another remains. It would open a blocked one.
	if known := slices.DeleteFunc(slices.Clone(window.Days), unknownDay); !window.Blocked && len(known) > 0 {
		window.Days = known
	}
	for _, hours := range spec.Hours {
		window.Hours = append(window.Hours, axlev1.RolloutHours(hours))
	}
	parsed, err := rollout.NewWindow(window)
	if err != nil {
		return nil, fmt.Errorf("spec.timewindow: %w", err)
	}
	return rollout.Windows{parsed}, nil
}

func unknownDay(name string) bool {
	_, err := rollout.NewWindow(axlev1.RolloutWindow{Days: []string{name}})
	return err != nil
}

// Validate returns the faults of a Subscription that show without its Channel.
func Validate(sub *appsv1.Subscription) []error {
	_, filterErr := newFilter(sub)
	_, policyErr := policyOf(sub)
	_, windowErr := Windows(sub)
	faults := []error{validatePlacement(sub), filterErr, policyErr, windowErr}
	for field, lists := range map[string][]appsv1.Kinds{"allow": sub.Spec.Allow, "deny": sub.Spec.Deny} {
		for i, list := range lists {
			if list.APIVersion == "" || len(list.Kinds) == 0 {
				faults = append(faults, fmt.Errorf(`spec.%s[%d] needs apiVersion and kinds; "*" stands for any`, field, i))
			}
		}
	}
	faults = slices.DeleteFunc(faults, func(err error) bool { return err == nil })
	slices.SortFunc(faults, func(a, b error) int { return strings.Compare(a.Error(), b.Error()) })
	return faults
}

func validatePlacement(sub *appsv1.Subscription) error {
	p := sub.Spec.Placement
	remote := p != nil && (p.PlacementRef != nil || len(p.Clusters) > 0 || p.ClusterSelector != nil)
	switch {
	case !remote && !IsLocal(sub):
		return errors.New("spec.placement needs one of placementRef, clusters, clusterSelector and local: true")
	case remote && IsLocal(sub):
		return errors.New("spec.placement: local: true excludes placementRef, clusters and clusterSelector")
	case p.PlacementRef == nil:
		return nil
	case p.PlacementRef.Name == "":
		return errors.New("spec.placement.placementRef.name is missing")
	case !slices.Contains([]string{"", "Placement", "PlacementRule"}, p.PlacementRef.Kind):
		return fmt.Errorf("spec.placement.placementRef.kind: %q is not Placement or PlacementRule", p.PlacementRef.Kind)
	}
	return nil
}

// IsLocal tells whether a Subscription delivers to the hub itself.
func IsLocal(sub *appsv1.Subscription) bool {
	return sub.Spec.Placement != nil && sub.Spec.Placement.Local != nil && *sub.Spec.Placement.Local
}
