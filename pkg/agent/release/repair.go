package release

import (
	"context"
	"maps"
	"slices"
	"time"

	helmcommon "helm.sh/helm/v4/pkg/release/common"
	releasev1 "helm.sh/helm/v4/pkg/release/v1"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/agent/applier"
	"github.com/axlefleet/axle/pkg/kube"
)

// recordRepair adds a revision when repairs begin to fail and another when that ends, if the Release asks for it.
// Each is a copy of the finished revision, so it runs no hook and changes no object.
func (r *run) recordRepair(ctx context.Context) error {
	helm := r.release.Spec.Helm
	if helm == nil || r.settled == "" || r.undone != nil || ctx.Err() != nil {
		return nil //nolint:nilerr // Those faults are reported by whoever met them.
	}
	failing := helm.RecordFailedRepairs &&
		slices.ContainsFunc(r.results, func(result applier.Result) bool { return result.Reason == axlev1.WorkReasonApplyFailed })
	if failing == r.unrepaired {
		return nil
	}
	h, err := r.history()
	if err != nil || !h.sealed(h.last()) {
		return err
	}
	rec := *h.last()
	rec.Version, rec.Labels = h.nextVersion(), maps.Clone(rec.Labels)
	rec.Info = &releasev1.Info{
		FirstDeployed: rec.Info.FirstDeployed, LastDeployed: time.Now(), Notes: rec.Info.Notes,
		Status: helmcommon.StatusDeployed, Description: "Drift was repaired",
	}
	if failing {
		rec.SetStatus(helmcommon.StatusFailed, kube.Message("Drift could not be repaired: "+r.values.redact(r.results.Unapplied())))
	}
	if err := h.add(&rec); err != nil {
		return err
	}
	r.version, r.seal = rec.Version, rec.Labels[sealLabel]
	return r.tidy(h, &rec)
}
