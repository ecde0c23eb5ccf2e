package release

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	releasev1 "helm.sh/helm/v4/pkg/release/v1"
	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"
	workv1 "open-cluster-management.io/api/work/v1"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/agent/applier"
	"github.com/axlefleet/axle/pkg/manifest"
)

const (
	// runAnnotation tells the object of this run of a hook from one that an earlier run left.
	runAnnotation = "axlefleet.io/hook-run"
	// hookRetry is the pause before a failed step's hooks are run again.
	hookRetry = 2 * time.Minute
	// leftoverPoll paces the wait for a leftover that no watch selects.
	leftoverPoll = time.Second
)

func eventOf(rec *record) releasev1.HookEvent {
	return releasev1.HookEvent(rec.Labels[stepLabel] + "-" + rec.Labels[actionLabel])
}

// hooksOf lists the hooks of a revision's current step, in Helm's order.
func hooksOf(rec *record) []*releasev1.Hook {
	hooks := slices.DeleteFunc(slices.Clone(rec.Hooks), func(hook *releasev1.Hook) bool { return !slices.Contains(hook.Events, eventOf(rec)) })
	rank := func(kind string) int {
		return slices.Index(slices.Concat(releaseutil.InstallOrder, []string{kind}), kind) // an unlisted kind goes last
	}
	slices.SortStableFunc(hooks, func(a, b *releasev1.Hook) int {
		return cmp.Or(a.Weight-b.Weight, cmp.Compare(a.Name, b.Name), rank(a.Kind)-rank(b.Kind))
	})
	return hooks
}

// checkHooks refuses a revision with a hook outside the owner's limits. Test hooks are never run.
func (r *run) checkHooks(hooks []*releasev1.Hook) error {
	for _, hook := range hooks {
		o, err := r.hookObject(hook)
		if err != nil {
			return err
		}
		if applier.ReasonOf(o.Err, "") == axlev1.WorkReasonRefused && !slices.Equal(hook.Events, []releasev1.HookEvent{releasev1.HookTest}) {
			return fmt.Errorf("hook %s: %w", o.Describe(), o.Err)
		}
	}
	return nil
}

func (r *run) hookObject(hook *releasev1.Hook) (*applier.Object, error) {
	manifests, err := manifest.Objects(hook.Path, []byte(hook.Manifest))
	if err != nil || len(manifests) != 1 {
		return nil, fault(axlev1.ReleaseReasonRenderFailed, "hook %s is not one object", hook.Path)
	}
	m, id := manifests[0], applier.Digest(hook.LastRun.StartedAt.UnixNano())
	if m.GetName() == "" && m.GetGenerateName() != "" {
		// A name that the server made up could not be found again after a restart.
		m.SetName(m.GetGenerateName() + id[:5])
	}
	setMetadata(m, "annotations", runAnnotation, id)
	o := r.pass.Resolve(manifests)[0]
	o.Strategy, o.Keep = workv1.UpdateStrategyTypeCreateOnly, true
	return o, nil
}

// runHooks runs the step's hooks one after another, and is nil when all have succeeded.
func (r *run) runHooks(ctx context.Context, h *history, rec *record) error {
	hooks := hooksOf(rec)
	if i := slices.IndexFunc(hooks, func(hook *releasev1.Hook) bool { return hook.LastRun.Phase == releasev1.HookPhaseFailed }); i >= 0 {
		if left := time.Until(hooks[i].LastRun.CompletedAt.Add(hookRetry)); left > 0 {
			r.retryAfter(left)
			return fault(axlev1.ReleaseReasonRevisionFailed, "%s", rec.Info.Description)
		}
		for _, hook := range hooks {
			hook.LastRun = releasev1.HookExecution{}
		}
	}
	for _, hook := range hooks {
		if hook.LastRun.Phase == releasev1.HookPhaseSucceeded {
			continue
		}
		// This write also records that the hook before it succeeded.
		if hook.LastRun.Phase != releasev1.HookPhaseRunning {
			hook.LastRun = releasev1.HookExecution{StartedAt: time.Now(), Phase: releasev1.HookPhaseRunning}
			if err := h.save(rec); err != nil {
				return err
			}
		}
		if err := r.runHook(ctx, hook); applier.ReasonOf(err, "") == axlev1.ReleaseReasonRevisionFailed {
			err = fault(axlev1.ReleaseReasonRevisionFailed, "%s", r.values.redact(fmt.Sprint(eventOf(rec), " hook ", err)))
			hook.LastRun.Phase, hook.LastRun.CompletedAt, rec.Info.Description = releasev1.HookPhaseFailed, time.Now(), err.Error()
			r.retryAfter(hookRetry)
			return cmp.Or(h.save(rec), r.cleanHooks(ctx, hooks), err)
		} else if err != nil {
			return fmt.Errorf("%s hook %w", eventOf(rec), err)
		}
		hook.LastRun.Phase, hook.LastRun.CompletedAt = releasev1.HookPhaseSucceeded, time.Now()
	}
	if len(hooks) == 0 {
		return nil
	}
	// Recorded first: a hook whose object is gone would otherwise run again.
	if err := h.save(rec); err != nil {
		return err
	}
	return r.cleanHooks(ctx, hooks)
}

func (r *run) runHook(ctx context.Context, hook *releasev1.Hook) error {
	o, err := r.hookObject(hook)
	if err != nil {
		return err
	}
	err = r.tryHook(ctx, o)
	left := time.Until(hook.LastRun.StartedAt.Add(r.timeout()))
	switch {
	case err == nil:
		return nil
	case left <= 0 && ctx.Err() == nil:
		return fault(axlev1.ReleaseReasonRevisionFailed, "%s: not done after %s: %s", o.Describe(), r.timeout(), err)
	}
	r.retryAfter(left)
	return fmt.Errorf("%s: %w", o.Describe(), err)
}

func (r *run) tryHook(ctx context.Context, o *applier.Object) error {
	if o.Err != nil {
		return o.Err
	}
	live, err := r.pass.Find(ctx, o.Ref)
	if err != nil {
		return err
	}
	if live != nil && live.GetAnnotations()[runAnnotation] != o.Manifest.GetAnnotations()[runAnnotation] {
		if _, ok := live.GetAnnotations()[releasev1.HookAnnotation]; !ok {
			return fault(axlev1.ReleaseReasonRevisionFailed, "it exists already and is no hook")
		}
		if kept, err := r.pass.Discard(ctx, o.Ref, live); kept || err != nil {
			return err
		}
		r.retryAfter(leftoverPoll)
		return waiting("deleting what an earlier run left")
	}
	result := r.pass.Apply(ctx, []*applier.Object{o})[0]
	if !result.Applied || !o.Runs() {
		return result.Cause
	}
	switch ended, failure := applier.Ended(result.Live); {
	case failure != "":
		return fault(axlev1.ReleaseReasonRevisionFailed, "%s", failure)
	case !ended:
		return waiting("it has not completed")
	}
	return nil
}

// cleanHooks deletes the objects of hooks that ask for it once they have succeeded, or failed.
func (r *run) cleanHooks(ctx context.Context, hooks []*releasev1.Hook) error {
	policies := map[releasev1.HookPhase]releasev1.HookDeletePolicy{
		releasev1.HookPhaseSucceeded: releasev1.HookSucceeded, releasev1.HookPhaseFailed: releasev1.HookFailed,
	}
	for _, hook := range slices.Backward(hooks) {
		if policy, ok := policies[hook.LastRun.Phase]; !ok || !slices.Contains(hook.DeletePolicies, policy) {
			continue
		}
		o, err := r.hookObject(hook)
		if err != nil || o.Err != nil {
			continue // it was never made
		}
		live, err := r.pass.Find(ctx, o.Ref)
		if live != nil && r.pass.Claims(live) {
			_, err = r.pass.Discard(ctx, o.Ref, live)
		}
		if err != nil {
			return fmt.Errorf("deleting hook %s: %w", o.Describe(), err)
		}
	}
	return nil
}
