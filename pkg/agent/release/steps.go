package release

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	helmcommon "helm.sh/helm/v4/pkg/release/common"
	releasev1 "helm.sh/helm/v4/pkg/release/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/agent/applier"
	"github.com/axlefleet/axle/pkg/kube"
)

const defaultTimeout = 5 * time.Minute

// proceed takes a revision as far as it can go without waiting.
func (r *run) proceed(ctx context.Context, h *history, rec *record) error {
	if rec.Labels[stepLabel] == stepUndone {
		return r.undoInstall(ctx, rec)
	}
	err := r.steps(ctx, h, rec)
	if err == nil {
		return r.finish(h, rec)
	}
	reason := applier.ReasonOf(err, "")
	if reason == "" || reason == axlev1.WorkReasonWaiting || ctx.Err() != nil {
		return err
	}
	// A failed revision is not given up: it goes on when its fault clears, unless it is atomic.
	cause := kube.Message(r.values.redact(err.Error()))
	if rec.Info.Status != helmcommon.StatusFailed {
		rec.Info.Status = helmcommon.StatusFailed
		if rec.Labels[actionLabel] != actionRollback {
			rec.Info.Description = cause
		}
		if err := cmp.Or(h.save(rec), h.trim(r.maxHistory())); err != nil {
			return err
		}
	}
	if r.release.Spec.Helm.Atomic && reason == axlev1.ReleaseReasonRevisionFailed && rec.Labels[actionLabel] != actionRollback {
		return cmp.Or(r.undo(ctx, h, rec, cause), err)
	}
	return err
}

func (r *run) steps(ctx context.Context, h *history, rec *record) error {
	if rec.Labels[stepLabel] == stepPre {
		if err := r.runHooks(ctx, h, rec); err != nil {
			r.quiet = isWaiting(err)
			return err
		}
		rec.Info.LastDeployed = time.Now()
		if err := enterStep(h, rec, stepApply); err != nil {
			return err
		}
	}
	if r.seal != rec.Labels[sealLabel] {
		if err := r.use(h, rec); err != nil {
			return err
		}
	}
	r.apply(ctx)
	if rec.Labels[stepLabel] == stepApply {
		if err := r.awaitObjects(rec); err != nil {
			return err
		}
		if err := enterStep(h, rec, stepPost); err != nil {
			return err
		}
	}
	if rec.Labels[stepLabel] == stepPost {
		return r.runHooks(ctx, h, rec)
	}
	return nil
}

// enterStep moves a revision on. A step of hooks that has none is not worth a write.
func enterStep(h *history, rec *record, step string) error {
	rec.Labels[stepLabel] = step
	hooks := hooksOf(rec)
	if step != stepApply && len(hooks) == 0 {
		return nil
	}
	// A hook may be listed for several events.
	for _, hook := range hooks {
		hook.LastRun = releasev1.HookExecution{}
	}
	return h.save(rec)
}

func (r *run) timeout() time.Duration {
	return cmp.Or(time.Duration(r.release.Spec.Helm.TimeoutSeconds)*time.Second, defaultTimeout)
}

// awaitObjects is nil once the objects are applied and, if the Release waits for that, ready.
func (r *run) awaitObjects(rec *record) error {
	helm := r.release.Spec.Helm
	waits := helm.TimeoutSeconds > 0 || helm.Atomic
	err := r.results.Health().Err()
	if err == nil && waits && helm.WaitForJobs {
		err = r.unfinishedJob()
	}
	if err == nil || r.applied && !waits {
		return nil
	}
	if !waits {
		return err
	}
	hopeless := slices.ContainsFunc(r.results, func(result applier.Result) bool {
		return result.Reason == axlev1.WorkReasonUnhealthy || apierrors.IsInvalid(result.Cause) || apierrors.IsBadRequest(result.Cause)
	})
	left := time.Until(rec.Info.LastDeployed.Add(r.timeout()))
	switch {
	case hopeless:
		return fault(axlev1.ReleaseReasonRevisionFailed, "%s", err)
	case left <= 0:
		return fault(axlev1.ReleaseReasonRevisionFailed, "not ready after %s: %s", r.timeout(), err)
	}
	r.retryAfter(left)
	return err
}

func (r *run) unfinishedJob() error {
	for _, result := range r.results {
		if result.Live == nil || result.Resource != "jobs" || !result.Runs() {
			continue
		}
		if ended, _ := applier.Ended(result.Live); !ended {
			return waiting("%s: it has not completed", result.Describe())
		}
	}
	return nil
}

// undo returns to the deployed revision, or removes a failed install. It is nil if neither can be done.
func (r *run) undo(ctx context.Context, h *history, failed *record, cause string) error {
	good := h.deployed()
	if good == nil {
		failed.Labels[stepLabel], failed.Info.Description = stepUndone, "The install failed and was undone: "+cause
		if err := h.save(failed); err != nil {
			return err
		}
		return r.undoInstall(ctx, failed)
	}
	if !h.sealed(good) || good.Labels[abridgedLabel] == withoutManifest {
		return nil
	}
	rec := *good
	rec.Labels = maps.Clone(good.Labels)
	// Under the failed inputs, so that they are not tried again until they change.
	rec.Labels[inputsLabel] = failed.Labels[inputsLabel]
	rec.Info = &releasev1.Info{
		Notes: good.Info.Notes, RollbackRevision: good.Version,
		Description: fmt.Sprintf("Revision %d failed and was rolled back: %s", failed.Version, cause),
	}
	rec.Hooks = nil
	for _, hook := range good.Hooks {
		fresh := *hook
		fresh.LastRun = releasev1.HookExecution{}
		rec.Hooks = append(rec.Hooks, &fresh)
	}
	if err := r.start(ctx, h, &rec, actionRollback); err != nil {
		return err
	}
	return r.proceed(ctx, h, &rec)
}

func (r *run) undoInstall(ctx context.Context, rec *record) error {
	r.manifests, r.seal, r.results, r.applied = nil, "", nil, false
	r.inventory, r.secondary = r.pass.Remove(ctx, r.inventory, applier.Removal{})
	return fault(axlev1.ReleaseReasonRevisionFailed, "%s", rec.Info.Description)
}
