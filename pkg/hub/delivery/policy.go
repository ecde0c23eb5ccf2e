package delivery

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appsv1 "github.com/axlefleet/axle/apis/apps/v1"
	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/hub/placement"
	"github.com/axlefleet/axle/pkg/rollout"
)

// dependableGroups gives the API group of each kind that a policy can depend on.
var dependableGroups = map[string]string{
	"Subscription": appsv1.GroupVersion.Group, "Bundle": fleetv1.GroupVersion.Group, replicaSetKind.Kind: replicaSetKind.Group,
}

// observePolicy folds the owner's RolloutPolicy into the plan. One that is missing or invalid holds everything,
// since going on without it could change every cluster at once.
func (p *pass) observePolicy(ctx context.Context) error {
	name := client.ObjectKey{Namespace: p.engine.namespaceOf(p.key), Name: p.Owner.GetAnnotations()[axlev1.RolloutPolicyAnnotation]}
	if name.Name == "" {
		return nil
	}
	p.engine.follow(p.key, policyTopic(name))
	var policy axlev1.RolloutPolicy
	switch err := p.engine.client.Get(ctx, name, &policy); {
	case apierrors.IsNotFound(err):
		p.freezeFor(fmt.Errorf("RolloutPolicy %s does not exist", name))
	case err != nil:
		return fmt.Errorf("reading RolloutPolicy %s: %w", name, err)
	default:
		if err := errors.Join(p.orderBy(policy.Spec), p.gateBy(policy.Spec)); err != nil {
			p.freezeFor(fmt.Errorf("RolloutPolicy %s: %w", name, err))
		}
	}
	return nil
}

func (p *pass) gateBy(spec axlev1.RolloutPolicySpec) error {
	p.autoRollback = spec.AutoRollback
	if replica := p.engine.replica; len(spec.DependsOn) > 0 && p.key.Namespace == "" && replica != nil && replica.Shards > 1 {
		return fmt.Errorf("spec.dependsOn: a %s cannot have dependencies on a hub with --shards, since another replica may hold them", p.key.kind.Kind)
	}
	for _, other := range spec.DependsOn {
		p.DependsOn = append(slices.Clip(p.DependsOn), Dependency{
			Kind: schema.GroupKind{Group: dependableGroups[other.Kind], Kind: other.Kind}, Namespace: p.engine.namespaceOf(p.key), Names: []string{other.Name},
		})
	}
	for i, window := range spec.Windows {
		w, err := rollout.NewWindow(window)
		if err != nil {
			return fmt.Errorf("spec.windows[%d]: %w", i, err)
		}
		p.Windows = append(slices.Clip(p.Windows), w)
	}
	return nil
}

func (p *pass) orderBy(spec axlev1.RolloutPolicySpec) error {
	kind := clusterv1alpha1.RolloutType(spec.Type)
	if len(spec.Stages) > 0 {
		kind = clusterv1alpha1.ProgressivePerGroup
	}
	p.Strategies = slices.Clone(p.Strategies)
	if kind != "" || len(p.Strategies) == 0 {
		stages, err := p.stagesBy(kind, spec.Stages)
		if err != nil {
			return err
		}
		p.Strategies = []rollout.Strategy{{Stages: stages}}
	}
	if spec.MaxConcurrency == nil && kind == clusterv1alpha1.Progressive {
		spec.MaxConcurrency = new(intstr.FromInt32(1))
	}
	halts := spec.AutoRollback || spec.MaxConcurrency != nil || kind == clusterv1alpha1.ProgressivePerGroup
	for i := range p.Strategies {
		strategy := &p.Strategies[i]
		if spec.MaxConcurrency != nil {
			strategy.MaxConcurrency = max(Share(*spec.MaxConcurrency, len(p.Selection.Clusters)), 1)
		}
		strategy.Soak = cmp.Or(spec.MinSuccessTime, &metav1.Duration{Duration: strategy.Soak}).Duration
		strategy.Deadline = cmp.Or(spec.ProgressDeadline, &metav1.Duration{Duration: strategy.Deadline}).Duration
		strategy.Stages = slices.Clone(strategy.Stages)
		for j := range strategy.Stages {
			if stage := &strategy.Stages[j]; spec.MaxFailures != nil {
				stage.MaxFailures = new(Share(*spec.MaxFailures, len(stage.Clusters)))
			} else if halts && stage.MaxFailures == nil {
				stage.MaxFailures = new(0)
			}
		}
	}
	return nil
}

// stagesBy ends with a stage of all clusters, which takes those that no earlier one did.
func (p *pass) stagesBy(kind clusterv1alpha1.RolloutType, wanted []axlev1.RolloutStage) ([]rollout.Stage, error) {
	if kind == clusterv1alpha1.ProgressivePerGroup && len(wanted) == 0 && len(p.Selection.Groups) > 0 {
		stages := make([]rollout.Stage, len(p.Selection.Groups))
		for i, group := range p.Selection.Groups {
			stages[i] = StageOf(group)
		}
		return stages, nil
	}
	var stages []rollout.Stage
	left := slices.DeleteFunc(slices.Clone(p.sites), func(s *site) bool { return !s.selected })
	for i, spec := range append(slices.Clip(wanted), axlev1.RolloutStage{Name: "the rest"}) {
		selector, err := metav1.LabelSelectorAsSelector(&spec.ClusterSelector)
		if err != nil {
			return nil, fmt.Errorf("spec.stages[%d].clusterSelector: %w", i, err)
		}
		stage := rollout.Stage{Name: spec.Name, Approval: spec.Approval}
		left = slices.DeleteFunc(left, func(s *site) bool {
			matches := selector.Matches(labels.Set(s.labels))
			if matches {
				stage.Clusters = append(stage.Clusters, s.name)
			}
			return matches
		})
		stages = append(stages, stage)
	}
	return stages, nil
}

// StageOf makes a stage of a decision group.
func StageOf(group placement.Group) rollout.Stage {
	return rollout.Stage{Name: cmp.Or(group.Name, fmt.Sprintf("group %d", group.Index)), Clusters: group.Clusters}
}

// Share resolves a number, which may be quoted, or a percentage of total, rounded up. Anything else is 0.
func Share(value intstr.IntOrString, total int) int {
	n, err := intstr.GetScaledValueFromIntOrPercent(&value, total, true)
	if err != nil {
		n = value.IntValue()
	}
	return max(n, 0)
}
