package fleet

import (
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/kube"
)

// conditions edits an object's conditions, which speak of one generation. Times move only with what they date.
type conditions struct {
	list       *[]fleetv1.Condition
	generation int64
}

func (c conditions) set(kind string, holds bool, reason, message string) {
	next := fleetv1.Condition{Type: kind, Status: metav1.ConditionFalse, Reason: reason, Message: kube.Message(message), ObservedGeneration: c.generation}
	if holds {
		next.Status = metav1.ConditionTrue
	}
	current := findCondition(*c.list, kind)
	if current == nil {
		*c.list = append(*c.list, fleetv1.Condition{})
		current = &(*c.list)[len(*c.list)-1]
	}
	next.LastUpdateTime, next.LastTransitionTime = current.LastUpdateTime, current.LastTransitionTime
	if next == *current {
		return
	}
	next.LastUpdateTime = time.Now().UTC().Format(time.RFC3339)
	if next.Status != current.Status {
		next.LastTransitionTime = next.LastUpdateTime
	}
	*current = next
}

// outcome sets a condition that holds unless there is a fault.
func (c conditions) outcome(kind string, fault error) {
	if fault != nil {
		c.set(kind, false, fleetv1.ReasonError, fault.Error())
	} else {
		c.set(kind, true, "", "")
	}
}

// ready sets Ready from a fault, or else from the deployments, whose entries are of the named kind.
func (c conditions) ready(fault error, summary *fleetv1.BundleSummary, kind string) {
	if fault != nil {
		c.outcome(fleetv1.ConditionReady, fault)
		return
	}
	c.set(fleetv1.ConditionReady, summary.Ready == summary.DesiredReady, "", describe(summary, kind))
}

// warn sets Warning while there is something to warn of.
func (c conditions) warn(warnings []string) {
	if len(warnings) > 0 {
		c.set(fleetv1.ConditionWarning, true, "PassedOver", strings.Join(slices.Compact(slices.Sorted(slices.Values(warnings))), "; "))
		return
	}
	*c.list = slices.DeleteFunc(*c.list, func(c fleetv1.Condition) bool { return c.Type == fleetv1.ConditionWarning })
}

func findCondition(list []fleetv1.Condition, kind string) *fleetv1.Condition {
	if i := slices.IndexFunc(list, func(c fleetv1.Condition) bool { return c.Type == kind }); i >= 0 {
		return &list[i]
	}
	return nil
}

// conditionOf is the condition of that type, or a blank one.
func conditionOf(list []fleetv1.Condition, kind string) fleetv1.Condition {
	if found := findCondition(list, kind); found != nil {
		return *found
	}
	return fleetv1.Condition{}
}
