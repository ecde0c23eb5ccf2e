package provision

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/axlefleet/axle/apis/siteconfig/v1alpha1"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/site"
)

// stageOrder lists the conditions that a pass works through.
var stageOrder = []string{v1alpha1.ConditionValidated, v1alpha1.ConditionRendered, v1alpha1.ConditionRenderedValidated, v1alpha1.ConditionApplied}

func (p *pass) setCondition(conditions *[]metav1.Condition, kind string, holds bool, reason, message string) {
	kube.SetCondition(conditions, p.ci, kind, holds, reason, message)
}

func (p *pass) succeed(stage, message string) {
	p.setCondition(&p.status.Conditions, stage, true, v1alpha1.ReasonCompleted, message)
}

// fail ends a stage. A later one keeps an earlier success, which names its generation, but not an outdated failure.
func (p *pass) fail(stage, message string) {
	p.setCondition(&p.status.Conditions, stage, false, v1alpha1.ReasonFailed, message)
	for _, later := range stageOrder[slices.Index(stageOrder, stage)+1:] {
		if meta.IsStatusConditionFalse(p.status.Conditions, later) {
			meta.RemoveStatusCondition(&p.status.Conditions, later)
		}
	}
}

func (p *pass) trackInstall() { site.TrackInstall(p.ci, p.status, p.live, p.now) }

// recordUnwritten brings the status up to date for all that a plan leaves alone.
func (p *pass) recordUnwritten(plan *site.Plan) {
	planned := map[site.Key]bool{}
	for _, object := range plan.Unchanged {
		planned[object.Key] = true
		p.inventory.MarkApplied(object, kube.Message(plan.Drift[object.Key]), p.now)
	}
	for _, object := range plan.Suppressed {
		planned[object.Key] = true
		p.inventory.Mark(object, v1alpha1.ManifestSuppressed, "", p.now)
	}
	for _, write := range plan.Writes {
		planned[write.Key] = true
	}
	for _, removal := range plan.Removals {
		planned[removal.Key] = true
	}
	maps.DeleteFunc(p.inventory, func(key site.Key, _ v1alpha1.ManifestReference) bool { return !planned[key] })

	var drift []string
	for key, how := range plan.Drift {
		drift = append(drift, key.String()+" "+how)
	}
	if len(drift) == 0 {
		meta.RemoveStatusCondition(&p.status.Conditions, v1alpha1.ConditionDrifted)
		return
	}
	p.setCondition(&p.status.Conditions, v1alpha1.ConditionDrifted, true, v1alpha1.ReasonNotRepaired, kube.Names(drift))
}

// report writes the status if it has changed, and then tells of the change in events and metrics.
func (p *pass) report(ctx context.Context) error {
	before := p.ci.Status.DeepCopy()
	p.status.ManifestsRendered = p.inventory.Entries()
	// The stages read best in their order, whichever was set first.
	rank := func(c metav1.Condition) uint { return uint(slices.Index(stageOrder, c.Type)) } //nolint:gosec // Others sort last.
	slices.SortStableFunc(p.status.Conditions, func(a, b metav1.Condition) int { return cmp.Compare(rank(a), rank(b)) })
	if err := kube.UpdateStatus(ctx, p.client, p.ci, func() { p.status.DeepCopyInto(&p.ci.Status) }); err != nil {
		return fmt.Errorf("writing status: %w", err)
	}
	stages.observe(p.ci, before)
	for _, c := range p.status.Conditions {
		old := meta.FindStatusCondition(before.Conditions, c.Type)
		switch {
		case old != nil && old.Reason == c.Reason && old.Message == c.Message:
		case c.Reason == v1alpha1.ReasonFailed || c.Type == v1alpha1.ConditionDrifted:
			failures.WithLabelValues(c.Type).Inc()
			p.events.Eventf(p.ci, nil, corev1.EventTypeWarning, c.Reason, c.Type, "%.1000s", c.Message)
		case c.Type == v1alpha1.ConditionProvisioned && c.Reason == v1alpha1.ReasonCompleted:
			p.events.Eventf(p.ci, nil, corev1.EventTypeNormal, c.Type, c.Type, "%s", c.Message)
		}
	}
	return nil
}

func describe(faults field.ErrorList) string {
	lines := make([]string, len(faults))
	for i, fault := range faults {
		lines[i] = fault.Error()
	}
	return strings.Join(lines, "\n")
}

func describeUnused(fields []string) string {
	if len(fields) == 0 {
		return ""
	}
	return "no template uses " + strings.Join(fields, ", ")
}

func withNote(message, note string) string {
	if note == "" {
		return message
	}
	return message + "; note: " + note
}
