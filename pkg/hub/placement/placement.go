package placement

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/schedule"
)

type placementOwner struct {
	*clusterv1beta1.Placement
	// bound names the existing sets that are bound in the namespace; policy fills it, and compiled.
	bound    []string
	compiled schedule.Policy
}

func (p *placementOwner) object() client.Object { return p.Placement }

func (p *placementOwner) foreign() bool {
	return strings.EqualFold(p.Annotations[clusterv1beta1.PlacementDisableAnnotation], "true")
}

func (*placementOwner) foreignSelection(pages Selection) Selection { return pages }

func (p *placementOwner) policy(ctx context.Context, c client.Reader) (*schedule.Policy, string, error) {
	var bindings clusterv1beta2.ManagedClusterSetBindingList
	if err := c.List(ctx, &bindings, client.InNamespace(p.Namespace)); err != nil {
		return nil, "", fmt.Errorf("reading ManagedClusterSetBindings: %w", err)
	}
	names := sets.New[string]()
	for _, binding := range bindings.Items {
		names.Insert(binding.Spec.ClusterSet)
	}
	policy, errs := schedule.ForPlacement(&p.Spec)
	for _, name := range sets.List(names) {
		var object clusterv1beta2.ManagedClusterSet
		var fault error
		set, exists := schedule.BuiltinSet(name)
		if err := c.Get(ctx, client.ObjectKey{Name: name}, &object); err == nil {
			set, fault = schedule.NewSet(&object)
		} else if !apierrors.IsNotFound(err) {
			return nil, "", fmt.Errorf("reading ManagedClusterSet %s: %w", name, err)
		} else if !exists {
			continue
		}
		p.bound = append(p.bound, name)
		switch {
		case len(p.Spec.ClusterSets) > 0 && !slices.Contains(p.Spec.ClusterSets, name):
		case fault != nil:
			errs = append(errs, field.Invalid(field.NewPath("spec", "clusterSets"), name, fault.Error()))
		default:
			policy.Sets = append(policy.Sets, set)
		}
	}
	p.compiled = policy
	return &policy, faultOf(p.Name, errs), nil
}

func (p *placementOwner) scoresDue() time.Time {
	fault, _ := p.reported()
	if p.Status.LastScoreUpdateTime == nil || fault == nil || fault.ObservedGeneration != p.Generation {
		return time.Time{}
	}
	limit, _ := time.ParseDuration(p.Spec.ScoreRateLimit) // checked with the rest of the spec
	return p.Status.LastScoreUpdateTime.Add(limit)
}

func (p *placementOwner) reported() (*metav1.Condition, int) {
	return meta.FindStatusCondition(p.Status.Conditions, clusterv1beta1.PlacementConditionMisconfigured), int(p.Status.NumberOfSelectedClusters)
}

func (p *placementOwner) setFault(fault string) {
	setMisconfigured(&p.Status.Conditions, p, clusterv1beta1.PlacementConditionMisconfigured, fault)
	if fault != "" {
		kube.SetCondition(&p.Status.Conditions, p, clusterv1beta1.PlacementConditionSatisfied, false,
			"NotAllDecisionsScheduled", "Scheduling waits for a valid spec: "+fault)
	}
}

func (p *placementOwner) setOutcome(o outcome, pages []*page, wrote *metav1.Time) {
	status := &p.Status
	status.NumberOfSelectedClusters, status.DecisionGroups = 0, nil
	for _, page := range pages {
		if page.held {
			continue
		}
		if page.groupIndex == len(status.DecisionGroups) {
			status.DecisionGroups = append(status.DecisionGroups,
				clusterv1beta1.DecisionGroupStatus{DecisionGroupIndex: int32(page.groupIndex), DecisionGroupName: page.groupName})
		}
		group := &status.DecisionGroups[page.groupIndex]
		group.Decisions = append(group.Decisions, page.name)
		group.ClustersCount += int32(len(page.decisions))
		status.NumberOfSelectedClusters += int32(len(page.decisions))
	}
	if weights := p.compiled.Weights; len(weights.AddOns)+len(weights.Properties) == 0 {
		status.LastScoreUpdateTime = nil
	} else if wrote != nil {
		status.LastScoreUpdateTime = wrote
	}
	reason, message := p.satisfaction(o)
	satisfied := reason == "AllDecisionsScheduled"
	if !satisfied && len(o.Obstacles) > 0 {
		message += "; some that match have an untolerated taint: " + kube.Names(o.Obstacles)
	}
	if len(o.Held) > 0 {
		message += "; offline, and keeping their workloads: " + kube.Names(o.Held)
	}
	kube.SetCondition(&status.Conditions, p, clusterv1beta1.PlacementConditionSatisfied, satisfied, reason, message)
}

func (p *placementOwner) satisfaction(o outcome) (reason, message string) {
	chosen, wanted := p.Status.NumberOfSelectedClusters, p.Spec.NumberOfClusters
	switch {
	case len(p.bound) == 0:
		return "NoManagedClusterSetBindings", "No ManagedClusterSetBinding in this namespace names an existing set"
	case len(p.compiled.Sets) == 0:
		return "NoIntersection", "None of spec.clusterSets is bound in this namespace, which binds " + kube.Names(p.bound)
	case o.setsEmpty:
		return "AllManagedClusterSetsEmpty", "The sets have no clusters"
	case chosen == 0 && (wanted == nil || *wanted > 0):
		return "NoManagedClusterMatched", "No cluster is eligible"
	case wanted != nil && chosen < *wanted:
		return "NotAllDecisionsScheduled", fmt.Sprintf("Only %d of %d clusters could be chosen", chosen, *wanted)
	default:
		return "AllDecisionsScheduled", "All decisions are scheduled"
	}
}
