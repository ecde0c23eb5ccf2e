package placement

import (
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appsv1 "github.com/axlefleet/axle/apis/apps/v1"
	"github.com/axlefleet/axle/pkg/schedule"
)

const ruleMisconfigured = "Misconfigured"

type ruleOwner struct{ *appsv1.PlacementRule }

func (r ruleOwner) object() client.Object { return r.PlacementRule }

func (r ruleOwner) foreign() bool {
	return !slices.Contains([]string{"", "default", "mcm"}, r.Spec.SchedulerName)
}

// foreignSelection reads the status, which is all that another scheduler writes.
func (r ruleOwner) foreignSelection(Selection) Selection {
	var names []string
	for _, d := range r.Status.Decisions {
		names = append(names, d.ClusterName)
	}
	if len(names) == 0 {
		return Selection{}
	}
	slices.Sort(names)
	return Selection{Groups: []Group{{Clusters: slices.Compact(names)}}}
}

func (r ruleOwner) policy(context.Context, client.Reader) (*schedule.Policy, string, error) {
	policy, errs := schedule.ForRule(&r.Spec)
	return &policy, faultOf(r.Name, errs), nil
}

func (ruleOwner) scoresDue() time.Time { return time.Time{} }

func (r ruleOwner) reported() (*metav1.Condition, int) {
	return meta.FindStatusCondition(r.Status.Conditions, ruleMisconfigured), len(r.Status.Decisions)
}

func (r ruleOwner) setFault(fault string) {
	setMisconfigured(&r.Status.Conditions, r, ruleMisconfigured, fault)
}

func (r ruleOwner) setOutcome(o outcome, _ []*page, _ *metav1.Time) {
	r.Status.Decisions = nil
	for _, name := range o.Names() {
		r.Status.Decisions = append(r.Status.Decisions, appsv1.PlacementDecision{ClusterName: name, ClusterNamespace: name})
	}
}
