package bundle

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation/field"

	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/rollout"
)

const defaultAutoPartitionThreshold = 200

// Partition is one stage of a rollout.
type Partition struct {
	Name           string
	Clusters       []*Cluster
	MaxUnavailable int
}

// Pace is a rollout strategy worked out for some clusters.
type Pace struct {
	Partitions                               []Partition
	MaxUnavailable, MaxUnavailablePartitions int
	// MaxNew caps first installs in one pass, unless it is 0.
	MaxNew int
	// Outside are in no partition, so they get nothing.
	Outside []*Cluster
}

func (b *Bundle) compileStrategy(path *field.Path) field.ErrorList {
	strategy := deref(b.Spec.RolloutStrategy)
	errs := slices.Concat(
		validateAmount(strategy.MaxUnavailable, path.Child("maxUnavailable")),
		validateAmount(strategy.MaxUnavailablePartitions, path.Child("maxUnavailablePartitions")),
		validateAmount(strategy.AutoPartitionSize, path.Child("autoPartitionSize")))
	if strategy.MaxNew != nil && *strategy.MaxNew < 1 {
		errs = append(errs, field.Invalid(path.Child("maxNew"), *strategy.MaxNew, "must be at least 1"))
	}
	for i, partition := range strategy.Partitions {
		at := path.Child("partitions").Index(i)
		matcher, matcherErrs := NewMatcher(partition.Target, at)
		b.partitions = append(b.partitions, matcher)
		errs = slices.Concat(errs, matcherErrs, validateAmount(partition.MaxUnavailable, at.Child("maxUnavailable")))
	}
	return errs
}

func validateAmount(value *intstr.IntOrString, path *field.Path) field.ErrorList {
	if value == nil {
		return nil
	}
	if scaled, err := intstr.GetScaledValueFromIntOrPercent(unquote(value), 100, false); err != nil || scaled < 0 {
		return field.ErrorList{field.Invalid(path, value.String(), "must be a count or a percentage such as 25%")}
	}
	return nil
}

// unquote reads "3" as 3.
func unquote(value *intstr.IntOrString) *intstr.IntOrString { return new(intstr.Parse(value.String())) }

// amount is the first of values that is set, out of total. A percentage rounds down, to at least 1.
func amount(total int, values ...*intstr.IntOrString) int {
	value := unquote(cmp.Or(values...))
	if value.Type == intstr.Int {
		return value.IntValue()
	}
	scaled, _ := intstr.GetScaledValueFromIntOrPercent(value, total, false) // New has checked it.
	return max(scaled, 1)
}

// Pace divides the clusters that get the bundle, which are in order of name.
func (b *Bundle) Pace(clusters []*Cluster) Pace {
	strategy := deref(b.Spec.RolloutStrategy)
	all := new(intstr.FromString("100%"))
	pace := Pace{MaxUnavailable: amount(len(clusters), strategy.MaxUnavailable, all), MaxNew: deref(strategy.MaxNew)}
	add := func(name string, members []*Cluster, own *intstr.IntOrString) {
		pace.Partitions = append(pace.Partitions, Partition{name, members, amount(len(members), own, strategy.MaxUnavailable, all)})
	}
	threshold := *cmp.Or(strategy.AutoPartitionThreshold, new(defaultAutoPartitionThreshold))
	size := amount(len(clusters), strategy.AutoPartitionSize, new(intstr.FromString("25%")))
	switch {
	case len(strategy.Partitions) > 0:
		pace.Outside = clusters
		for i, partition := range strategy.Partitions {
			var members, rest []*Cluster
			for _, cluster := range pace.Outside {
				if b.partitions[i].Matches(cluster) {
					members = append(members, cluster)
				} else {
					rest = append(rest, cluster)
				}
			}
			pace.Outside = rest
			add(cmp.Or(partition.Name, fmt.Sprintf("Partition %d", i+1)), members, partition.MaxUnavailable)
		}
	case threshold <= 0 || size == 0 || len(clusters) < threshold:
		add("All", clusters, nil)
	default:
		for start := 0; start < len(clusters); start += size {
			end := min(start+size, len(clusters))
			add(fmt.Sprintf("Partition %d - %d", start, end), clusters[start:end], nil)
		}
	}
	pace.MaxUnavailablePartitions = amount(len(pace.Partitions), strategy.MaxUnavailablePartitions, new(intstr.FromInt32(0)))
	return pace
}

// Strategy is the pace in the engine's terms, where a cluster goes by the name that name gives it.
// A cap of 0 holds the next partition until every cluster is ready, and changes clusters one at a time.
func (p Pace) Strategy(name func(*Cluster) string) rollout.Strategy {
	strategy := rollout.Strategy{MaxUnavailable: max(p.MaxUnavailable, 1), MaxUnfinishedStages: p.MaxUnavailablePartitions, MaxNew: p.MaxNew}
	for _, partition := range p.Partitions {
		stage := rollout.Stage{Name: partition.Name, MaxUnavailable: max(partition.MaxUnavailable, 1), MaxUnfinished: partition.MaxUnavailable}
		for _, cluster := range partition.Clusters {
			stage.Clusters = append(stage.Clusters, name(cluster))
		}
		strategy.Stages = append(strategy.Stages, stage)
	}
	return strategy
}

// engineStates gives the engine's states in which a deployment may have each of Fleet's.
var engineStates = map[fleetv1.BundleState][]rollout.State{
	fleetv1.Ready:       {rollout.Ready},
	fleetv1.Modified:    {rollout.Drifted},
	fleetv1.NotReady:    {rollout.Progressing, rollout.Failed},
	fleetv1.WaitApplied: {rollout.Progressing},
	fleetv1.ErrApplied:  {rollout.Failed},
	fleetv1.OutOfSync:   {rollout.Waiting, rollout.Paused},
	fleetv1.Pending:     {rollout.Waiting, rollout.Paused},
}

// Accepted is a dependency's accepted states in the engine's terms.
func Accepted(dependency fleetv1.BundleRef) []rollout.State {
	var states []rollout.State
	for _, state := range dependency.AcceptedStates {
		states = append(states, engineStates[state]...)
	}
	return states
}
