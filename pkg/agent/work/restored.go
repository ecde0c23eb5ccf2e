package work

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/types"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/agent/applier"
)

const aheadMessage = "the cluster runs newer content than the hub's backup had, and keeps it until the work changes; " +
	"to go back, remove the work's annotation " + axlev1.RestoredAnnotation

// holdIfAhead leaves a restored work alone if the cluster has moved on since the backup. To apply it would roll
// workloads back and prune the newer ones, most often just before the hub reads its source and sends them again.
func (c *controller) holdIfAhead(ctx context.Context, pass *applier.Pass, work *workv1.ManifestWork, previous workv1.ManifestWorkStatus, objects []*applier.Object) (bool, error) {
	if work.Annotations[axlev1.RestoredAnnotation] != strconv.FormatInt(work.Generation, 10) {
		return false, nil
	}
	if applied := c.lastApplied(work); applied != nil {
		configure(objects, work, previous)
		ahead, err := pass.Superseded(ctx, owner(applied.Name), inventoryOf(applied), objects)
		if err != nil {
			return false, err
		}
		if ahead {
			list := &conditions{slices.Clone(previous.Conditions), work}
			list.set(workv1.WorkProgressing, true, axlev1.WorkReasonWaiting, aheadMessage)
			previous.Conditions = list.list
			c.reporter.report(work, previous, false)
			return true, nil
		}
	}
	// From now on a difference has another cause, such as a hold on repairs.
	patch := fmt.Appendf(nil, `{"metadata":{"annotations":{%q:null}}}`, axlev1.RestoredAnnotation)
	return false, c.hub.Patch(ctx, work.DeepCopy(), client.RawPatch(types.MergePatchType, patch))
}

// lastApplied finds the record of a work, which has another name if the hub has moved to a new address.
func (c *controller) lastApplied(work *workv1.ManifestWork) (last *workv1.AppliedManifestWork) {
	if own := c.applied.Get("", c.appliedName(work)); own != nil {
		return own
	}
	for _, applied := range c.applied.List() {
		if applied.Spec.AgentID == c.AgentID && applied.Spec.ManifestWorkName == work.Name && (last == nil || last.CreationTimestamp.Before(&applied.CreationTimestamp)) {
			last = applied
		}
	}
	return last
}
