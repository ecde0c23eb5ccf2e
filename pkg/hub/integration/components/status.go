package components

import (
	"cmp"
	"errors"

	"k8s.io/apimachinery/pkg/api/meta"
	workv1 "open-cluster-management.io/api/work/v1"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/deploy"
	"github.com/axlefleet/axle/pkg/hub/delivery"
	"github.com/axlefleet/axle/pkg/hub/integration/settings"
	"github.com/axlefleet/axle/pkg/rollout"
	"github.com/axlefleet/axle/pkg/source"
)

const (
	reasonDeployed  = "Deployed"
	reasonConnected = "Connected"
)

func (c *component) report(summary delivery.Summary) settings.Condition {
	not := func(reason, message string) settings.Condition {
		return settings.Condition{Type: c.condition, Reason: reason, Message: message}
	}
	switch {
	case errors.Is(c.fault, source.ErrPending):
		return not(axlev1.RolloutProgressing, c.fault.Error())
	case errors.As(c.fault, new(fetchError)):
		return not(settings.ReasonUnavailable, c.fault.Error())
	case c.fault != nil:
		return not(settings.ReasonRefused, c.fault.Error())
	case c.refused != nil:
		return not(settings.ReasonRefused, c.refused.Error())
	case len(summary.Clusters) == 0 || summary.Reason == axlev1.RolloutHeld:
		return not(summary.Reason, summary.Message)
	}
	if hub := summary.Clusters[0]; hub.State != rollout.Ready && !releaseReady(hub, c.name) {
		return not(string(hub.State), cmp.Or(hub.Cause, summary.Message))
	}
	return settings.Condition{Type: c.condition, Holds: true, Reason: reasonDeployed, Message: "it is ready in namespace " + deploy.HubNamespace}
}

// releaseReady tells one release's health from that of the others in the work.
func releaseReady(hub delivery.ClusterStatus, name string) bool {
	if hub.State == rollout.Offline || !hub.Current || hub.Work == nil {
		return false
	}
	if applied := meta.FindStatusCondition(hub.Work.Status.Conditions, workv1.WorkApplied); applied == nil || applied.ObservedGeneration != hub.Work.Generation {
		return false
	}
	for _, manifest := range hub.Work.Status.ResourceStatus.Manifests {
		if at := manifest.ResourceMeta; at.Kind == axlev1.ReleaseKind && at.Name == name {
			report, err := axlev1.ReleaseReportOf(manifest)
			return err == nil && report != nil && report.Applied &&
				report.Counts[axlev1.ObjectFailed]+report.Counts[axlev1.ObjectMissing]+report.Counts[axlev1.ObjectProgressing] == 0
		}
	}
	return false
}
