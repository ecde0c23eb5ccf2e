package replicaset

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"
	workv1alpha1 "open-cluster-management.io/api/work/v1alpha1"

	"github.com/axlefleet/axle/pkg/hub/delivery"
	"github.com/axlefleet/axle/pkg/hub/placement"
	"github.com/axlefleet/axle/pkg/rollout"
)

// planOf takes the selection of each of the set's placements. A cluster that several choose belongs to the first.
func planOf(set *replicaSet, selections []delivery.Selection) delivery.Plan {
	plan := delivery.Plan{
		Owner:     set,
		Labels:    map[string]string{workv1alpha1.ManifestWorkReplicaSetControllerNameLabelKey: labelValue(set.Namespace + "." + set.Name)},
		Selection: delivery.Union(selections...),
		Content:   &delivery.Content{Work: set.Spec.ManifestWorkTemplate},
	}
	plan.Targets = make(map[string]delivery.Target, len(plan.Selection.Clusters))
	ordered := false
	for i, ref := range set.Spec.PlacementRefs {
		target := delivery.Target{Labels: map[string]string{workv1alpha1.ManifestWorkReplicaSetPlacementNameLabelKey: labelValue(ref.Name)}}
		for _, cluster := range selections[i].Clusters {
			if _, taken := plan.Targets[cluster]; !taken {
				plan.Targets[cluster] = target
			}
		}
		strategy, err := strategyOf(ref.RolloutStrategy, selections[i])
		if err != nil {
			plan.Frozen = errors.Join(plan.Frozen, fmt.Errorf("spec.placementRefs[%d].rolloutStrategy: %w", i, err))
		}
		plan.Strategies = append(plan.Strategies, strategy)
		all := cmp.Or(ref.RolloutStrategy.Type, clusterv1alpha1.All) == clusterv1alpha1.All
		ordered = ordered || !all || strategy.Deadline > 0 || strategy.Soak > 0 || strategy.Stages[0].MaxFailures != nil

		// One placement's fault leaves the others working, but nobody knows which works were its own.
		if selections[i].Err == nil && plan.Selection.Err != nil {
			plan.Selection.Doubt, plan.Selection.Err = plan.Selection.Err.Error(), nil
		}
	}
	if !ordered {
		plan.Strategies = nil
	}
	return plan
}

// labelValue cuts a name that is too long for a label, and keeps it distinct.
func labelValue(name string) string {
	if len(name) <= validation.LabelValueMaxLength {
		return name
	}
	sum := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%.54s-%x", name, sum[:4])
}

func strategyOf(spec clusterv1alpha1.RolloutStrategy, selection delivery.Selection) (rollout.Strategy, error) {
	var strategy rollout.Strategy
	var config clusterv1alpha1.RolloutConfig
	switch spec.Type {
	case clusterv1alpha1.Progressive:
		options := cmp.Or(spec.Progressive, &clusterv1alpha1.RolloutProgressive{})
		config, strategy = options.RolloutConfig, progressive(options, selection)
	case clusterv1alpha1.ProgressivePerGroup:
		options := cmp.Or(spec.ProgressivePerGroup, &clusterv1alpha1.RolloutProgressivePerGroup{})
		stages, rest := mandatoryFirst(options.MandatoryDecisionGroups, selection.Groups)
		for _, group := range rest {
			stage := delivery.StageOf(group)
			stage.MaxFailures = new(delivery.Share(options.MaxFailures, len(group.Clusters)))
			stages = append(stages, stage)
		}
		config, strategy.Stages = options.RolloutConfig, stages
	default:
		config, strategy.Stages = cmp.Or(spec.All, &clusterv1alpha1.RolloutAll{}).RolloutConfig, []rollout.Stage{{Clusters: selection.Clusters}}
		// The schema's default of 0 would let one broken cluster keep the workload from every new one.
		if budget := delivery.Share(config.MaxFailures, len(selection.Clusters)); budget > 0 {
			strategy.Stages[0].MaxFailures = &budget
		}
	}
	strategy.Soak = config.MinSuccessTime.Duration
	if config.ProgressDeadline == "" || config.ProgressDeadline == "None" {
		return strategy, nil
	}
	var err error
	if strategy.Deadline, err = time.ParseDuration(config.ProgressDeadline); err != nil {
		err = fmt.Errorf("progressDeadline %q is neither None nor a duration such as 10m", config.ProgressDeadline)
	}
	return strategy, err
}

func progressive(options *clusterv1alpha1.RolloutProgressive, selection delivery.Selection) rollout.Strategy {
	total := len(selection.Clusters)
	stages, groups := mandatoryFirst(options.MandatoryDecisionGroups, selection.Groups)
	rest := rollout.Stage{Name: "the rest", MaxFailures: new(delivery.Share(options.MaxFailures, total))}
	for _, group := range groups {
		rest.Clusters = append(rest.Clusters, group.Clusters...)
	}
	slices.Sort(rest.Clusters)
	strategy := rollout.Strategy{Stages: append(stages, rest), MaxConcurrency: delivery.Share(options.MaxConcurrency, total)}
	if strategy.MaxConcurrency == 0 {
		// The default is the Placement's clustersPerDecisionGroup, which shows in its largest group.
		for _, group := range selection.Groups {
			strategy.MaxConcurrency = max(strategy.MaxConcurrency, len(group.Clusters))
		}
	}
	return strategy
}

// mandatoryFirst makes stages that allow no failure of the mandatory groups, and returns the other groups.
func mandatoryFirst(mandatory clusterv1alpha1.MandatoryDecisionGroups, groups []placement.Group) (stages []rollout.Stage, rest []placement.Group) {
	rest = slices.Clone(groups)
	for _, wanted := range mandatory.MandatoryDecisionGroups {
		rest = slices.DeleteFunc(rest, func(group placement.Group) bool {
			matches := group.Name == wanted.GroupName
			if wanted.GroupName == "" {
				matches = group.Index == int(wanted.GroupIndex)
			}
			if !matches {
				return false
			}
			stage := delivery.StageOf(group)
			stage.MaxFailures = new(0)
			stages = append(stages, stage)
			return true
		})
	}
	return stages, rest
}
