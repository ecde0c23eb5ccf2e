package release

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/agent/applier"
	"github.com/axlefleet/axle/pkg/kube"
)

const maxObjectMessage = 256

var worstFirst = []axlev1.ObjectState{axlev1.ObjectFailed, axlev1.ObjectMissing, axlev1.ObjectProgressing, axlev1.ObjectDrifted, axlev1.ObjectReady}

// report writes the outcome of the pass. problem is why the spec is not deployed, if it is not.
func (r *run) report(ctx context.Context, problem error) error {
	verdict := r.results.Health()
	if cause := cmp.Or(problem, r.secondary); cause != nil {
		verdict = applier.Failure(axlev1.WorkReasonApplyFailed, cause)
		if verdict.Reason == axlev1.WorkReasonWaiting || verdict.Reason == axlev1.ReleaseReasonPayloadUnavailable {
			verdict.State = axlev1.ObjectProgressing
		}
	}
	message, drift := r.values.redact(verdict.Message), r.results.Drift()
	return r.writeStatus(ctx, func(status *axlev1.ReleaseStatus) {
		while := func(kind string, holds bool, reason, message string) {
			if holds {
				kube.SetCondition(&status.Conditions, r.release, kind, true, reason, message)
			} else {
				meta.RemoveStatusCondition(&status.Conditions, kind)
			}
		}
		kube.SetCondition(&status.Conditions, r.release, "Ready", verdict.State == axlev1.ObjectReady, verdict.Reason, message)
		while("Reconciling", verdict.State == axlev1.ObjectProgressing, verdict.Reason, message)
		while("Stalled", verdict.State == axlev1.ObjectFailed, verdict.Reason, message)
		while(axlev1.WorkDrifted, drift != "", axlev1.WorkReasonDrifted, drift)

		// A restart without the hub leaves a plain payload deployed, though unread.
		unread := r.manifests == nil && status.Report.Applied && status.ObservedGeneration == r.release.Generation &&
			verdict.Reason == axlev1.ReleaseReasonPayloadUnavailable
		if !unread {
			status.Report = r.objectReport()
			status.Report.Applied = problem == nil && r.applied
		}
		status.ObservedGeneration = r.release.Generation
	})
}

func (r *run) objectReport() axlev1.ReleaseReport {
	report := axlev1.ReleaseReport{Revision: int32(r.version), Counts: map[axlev1.ObjectState]int32{}}
	results := slices.Clone(r.results)
	slices.SortStableFunc(results, func(a, b applier.Result) int {
		return slices.Index(worstFirst, a.State) - slices.Index(worstFirst, b.State)
	})
	for i, result := range results {
		report.Counts[result.State]++
		if i >= axlev1.MaxReportedObjects {
			continue
		}
		message := r.values.redact(result.Message)
		object := axlev1.ObjectReport{
			APIVersion: result.Manifest.GetAPIVersion(), Kind: result.Manifest.GetKind(), Namespace: result.Namespace, Name: result.Name,
			State: result.State, Message: strings.ToValidUTF8(message[:min(len(message), maxObjectMessage)], ""),
		}
		// A chart may put a secret value anywhere, in any form.
		if len(r.values.secrets) == 0 {
			object.Patch = result.Patch
		}
		report.Objects = append(report.Objects, object)
	}
	return report
}

// writeStatus records the inventory and whatever change does, if anything differs.
func (r *run) writeStatus(ctx context.Context, change func(*axlev1.ReleaseStatus)) error {
	before := r.release.DeepCopy()
	status := &r.release.Status
	change(status)
	status.Inventory = nil
	for _, ref := range r.inventory {
		status.Inventory = append(status.Inventory, ref.String())
	}
	if r.recordedAs != nil {
		status.HelmRelease = *r.recordedAs
	}
	if equality.Semantic.DeepEqual(before.Status, *status) {
		return nil
	}
	// A patch, because the inventory must be kept even if the spec has just changed.
	after := r.release.DeepCopy()
	if err := r.applier.Client.Status().Patch(ctx, after, client.MergeFrom(before)); err != nil {
		return fmt.Errorf("writing the status: %w", err)
	}
	r.releases.Put(after)
	if after.Generation != r.release.Generation {
		r.queue.Add(after.Name) // the mirror takes the change for this write's own
	}
	return nil
}
