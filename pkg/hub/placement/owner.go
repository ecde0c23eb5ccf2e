package placement

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/validate/content"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appsv1 "github.com/axlefleet/axle/apis/apps/v1"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/schedule"
)

// An owner is a Placement or a PlacementRule: what differs between the two.
type owner interface {
	object() client.Object
	// foreign reports whether another scheduler is in charge.
	foreign() bool
	// foreignSelection returns that scheduler's choice, given what the pages say.
	foreignSelection(pages Selection) Selection
	// policy compiles the spec. A fault is something that only an edit can fix.
	policy(context.Context, client.Reader) (p *schedule.Policy, fault string, err error)
	// scoresDue returns the first moment at which a change of scores alone may be published.
	scoresDue() time.Time

	// setFault records a fault, or that there is none.
	setFault(fault string)
	// setOutcome records the pages in the status. wrote is when this pass changed them, if it did.
	setOutcome(o outcome, pages []*page, wrote *metav1.Time)
	// reported returns the status: the condition that setFault writes, and the number of clusters.
	reported() (fault *metav1.Condition, clusters int)
}

// getOwner returns nil for an owner that is gone or going.
func getOwner(ctx context.Context, c client.Reader, ref Ref) (owner, error) {
	var o owner = &placementOwner{Placement: &clusterv1beta1.Placement{}}
	if ref.Kind == KindRule {
		o = ruleOwner{&appsv1.PlacementRule{}}
	}
	err := c.Get(ctx, ref.key(), o.object())
	if client.IgnoreNotFound(err) != nil {
		return nil, fmt.Errorf("reading %s: %w", ref, err)
	}
	if err != nil || !o.object().GetDeletionTimestamp().IsZero() {
		o = nil
	}
	return o, nil
}

// faultOf joins the faults of a spec with that of a name which cannot go into the label of its pages.
func faultOf(name string, errs field.ErrorList) string {
	if len(name) > content.LabelValueMaxLength {
		errs = append(errs, field.TooLong(field.NewPath("metadata", "name"), name, content.LabelValueMaxLength))
	}
	if len(errs) == 0 {
		return ""
	}
	return errs.ToAggregate().Error()
}

func setMisconfigured(conditions *[]metav1.Condition, object client.Object, kind, fault string) {
	if fault != "" {
		kube.SetCondition(conditions, object, kind, true, "Misconfigured", fault+"; the last decisions stay")
	} else {
		kube.SetCondition(conditions, object, kind, false, "Succeedconfigured", "The spec is valid") // OCM's spelling
	}
}
