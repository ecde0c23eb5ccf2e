package fleet

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
)

// maxListed bounds each list of names or objects in a status.
const maxListed = 10

// states are those other than Ready, worst first. An offline cluster never hides a failure.
var states = []fleetv1.BundleState{
	fleetv1.ErrApplied, fleetv1.WaitApplied, fleetv1.Modified, fleetv1.OutOfSync, fleetv1.Pending, fleetv1.NotReady, fleetv1.Offline,
}

func counter(s *fleetv1.BundleSummary, state fleetv1.BundleState) *int {
	switch state {
	case fleetv1.Ready:
		return &s.Ready
	case fleetv1.NotReady:
		return &s.NotReady
	case fleetv1.OutOfSync:
		return &s.OutOfSync
	case fleetv1.Modified:
		return &s.Modified
	case fleetv1.WaitApplied:
		return &s.WaitApplied
	case fleetv1.ErrApplied:
		return &s.ErrApplied
	case fleetv1.Offline:
		return &s.Offline
	default:
		return &s.Pending
	}
}

// count adds one deployment to a summary.
func count(s *fleetv1.BundleSummary, deployment fleetv1.NonReadyResource) {
	s.DesiredReady++
	*counter(s, deployment.State)++
	if deployment.State != fleetv1.Ready {
		list(s, deployment)
	}
}

// sum adds one summary to another.
func sum(s, other *fleetv1.BundleSummary) {
	s.DesiredReady += other.DesiredReady
	s.Ready += other.Ready
	for _, state := range states {
		*counter(s, state) += *counter(other, state)
	}
	for _, deployment := range other.NonReadyResources {
		list(s, deployment)
	}
}

// list keeps the worst deployments, whatever order they come in.
func list(s *fleetv1.BundleSummary, deployment fleetv1.NonReadyResource) {
	at, listed := slices.BinarySearchFunc(s.NonReadyResources, deployment, func(a, b fleetv1.NonReadyResource) int {
		return cmp.Or(slices.Index(states, a.State)-slices.Index(states, b.State), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Message, b.Message))
	})
	if !listed && at < maxListed {
		s.NonReadyResources = slices.Insert(s.NonReadyResources, at, deployment)
		s.NonReadyResources = s.NonReadyResources[:min(len(s.NonReadyResources), maxListed)]
	}
}

// entryOf is a BundleDeployment as a summary lists it.
func entryOf(name string, status *fleetv1.BundleDeploymentStatus) fleetv1.NonReadyResource {
	return fleetv1.NonReadyResource{
		Name: name, State: fleetv1.BundleState(status.Display.State), Message: conditionOf(status.Conditions, fleetv1.ConditionReady).Message,
		ModifiedStatus: status.ModifiedStatus, NonReadyStatus: status.NonReadyStatus,
	}
}

// worst is the worst state in a summary, or empty if all is ready.
func worst(s *fleetv1.BundleSummary) string {
	for _, state := range states {
		if *counter(s, state) > 0 {
			return string(state)
		}
	}
	return ""
}

func readyOutOf(s *fleetv1.BundleSummary) string {
	return fmt.Sprintf("%d/%d", s.Ready, s.DesiredReady)
}

// describe is Ready's message, such as "NotReady(2) [Cluster fleet-default/a]; Deployment shop/cart: ImagePullBackOff".
func describe(s *fleetv1.BundleSummary, kind string) string {
	var parts []string
	for _, state := range states {
		n := *counter(s, state)
		if n == 0 {
			continue
		}
		part := fmt.Sprintf("%s(%d)", state, n)
		if i := slices.IndexFunc(s.NonReadyResources, func(r fleetv1.NonReadyResource) bool { return r.State == state }); i >= 0 {
			first := s.NonReadyResources[i]
			part += fmt.Sprintf(" [%s %s]", kind, first.Name)
			if first.Message != "" {
				part += "; " + first.Message
			}
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, "; ")
}

func addCounts(total *fleetv1.ResourceCounts, more fleetv1.ResourceCounts) {
	total.DesiredReady += more.DesiredReady
	total.Ready += more.Ready
	total.WaitApplied += more.WaitApplied
	total.NotReady += more.NotReady
	total.Modified += more.Modified
	total.Missing += more.Missing
	total.Orphaned += more.Orphaned
	total.Unknown += more.Unknown
}
