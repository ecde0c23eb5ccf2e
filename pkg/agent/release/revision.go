package release

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	helmcommon "helm.sh/helm/v4/pkg/release/common"
	releasev1 "helm.sh/helm/v4/pkg/release/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/agent/applier"
	"github.com/axlefleet/axle/pkg/render"
)

const defaultHistory = 2

// recall takes up, after a restart, the newest revision whose objects were being kept.
func (r *run) recall() error {
	h, err := r.history()
	if err != nil {
		return err
	}
	rec := h.newest(func(rec *record) bool { return rec.Labels[stepLabel] != stepPre })
	if h.sealed(rec) && rec.Labels[stepLabel] != stepUndone && rec.Labels[abridgedLabel] != withoutManifest {
		if err := r.use(h, rec); err != nil {
			return err
		}
	}
	r.recalled = true
	return nil
}

// use makes a revision's manifests the ones that are kept on the cluster.
func (r *run) use(h *history, rec *record) error {
	manifests, err := r.manifestsOf(rec)
	if err != nil {
		return err
	}
	r.manifests, r.version, r.earlier = append([]*unstructured.Unstructured{}, manifests...), rec.Version, nil
	r.seal = rec.Labels[sealLabel]
	if r.applied = rec.Labels[stepLabel] != stepApply; r.applied {
		return nil
	}
	for _, earlier := range slices.Backward(h.records) {
		// One that cannot be read only leaves its dropped fields and objects in place.
		if manifests, err := r.manifestsOf(earlier); err == nil && earlier != rec {
			r.earlier = append(r.earlier, manifests)
		}
	}
	return nil
}

func (r *run) advanceHelm(ctx context.Context, inputs string) error {
	r.settled = ""
	h, err := r.history()
	if err != nil {
		return err
	}
	if err := r.claimHistory(h); err != nil {
		return err
	}
	rec := h.last()
	if !h.sealed(rec) || rec.Labels[inputsLabel] != inputs {
		if rec, err = r.newRevision(ctx, h, inputs); err != nil {
			return err
		}
	} else if rec.Labels[abridgedLabel] == withoutManifest && r.seal != rec.Labels[sealLabel] {
		rendered, err := r.render(ctx, inputs, rec.Version, rec.Labels[actionLabel] != actionInstall)
		if err != nil {
			return err
		}
		if rec.Manifest, err = render.Text(rendered.Objects); err != nil {
			return err
		}
	}
	return r.proceed(ctx, h, rec)
}

// claimHistory decides whether the Release may carry on a Helm release that exists.
func (r *run) claimHistory(h *history) error {
	last := h.last()
	if last == nil || r.owns(last) {
		return nil
	}
	if id := last.Labels[ownerLabel]; id != "" {
		for _, other := range r.releases.List() {
			if applier.Digest(other.Name) == id && !slices.Contains(r.release.Spec.Succeeds, other.Name) {
				return fault(axlev1.WorkReasonConflict, "Helm release %s belongs to Release %s", r.helmRelease(), other.Name)
			}
		}
		return nil
	}
	for key := range r.release.Spec.Helm.ChartAnnotations {
		if _, ok := last.Chart.Metadata.Annotations[key]; ok {
			return nil // the tool that Axle follows made it for the same purpose
		}
	}
	if r.pass.Policy.Adoption == axlev1.AdoptionRefuse && last.Info.Status != helmcommon.StatusUninstalled {
		return fault(axlev1.WorkReasonConflict, "Helm release %s exists already and was not made by Axle", r.helmRelease())
	}
	r.foreign = r.pass.Policy.Adoption == axlev1.AdoptionAdopt
	return nil
}

// newRevision renders and records the spec. If that changes nothing, the deployed revision stands for it.
func (r *run) newRevision(ctx context.Context, h *history, inputs string) (*record, error) {
	last, deployed := h.last(), h.deployed()
	rendered, err := r.render(ctx, inputs, h.nextVersion(), deployed != nil)
	if err != nil {
		return nil, err
	}
	rec := &record{
		Name: r.release.Spec.Helm.Name, Namespace: r.pass.Namespace(), Chart: rendered.source.Chart, Config: rendered.source.Values,
		Hooks: rendered.Hooks, Info: &releasev1.Info{Notes: rendered.Notes},
		Labels: map[string]string{ownerLabel: applier.Digest(r.release.Name), inputsLabel: inputs, redeployLabel: applier.Digest(r.release.Spec.Redeploy)},
	}
	if rec.Manifest, err = render.Text(rendered.Objects); err != nil {
		return nil, err
	}
	if last != nil && last == deployed && r.same(last, rec) {
		rec.Labels[stepLabel], rec.Labels[actionLabel] = stepDone, actionUpgrade
		rec.Version, rec.Info, rec.ApplyMethod = last.Version, last.Info, last.ApplyMethod
		*last = *rec
		return last, h.rewrite(last, true)
	}
	action := actionUpgrade
	if deployed == nil {
		action = actionInstall
	}
	return rec, r.start(ctx, h, rec, action)
}

// same tells whether a new revision would have the objects and values of an old one.
func (r *run) same(old, rec *record) bool {
	if redeploy, ok := old.Labels[redeployLabel]; ok && redeploy != rec.Labels[redeployLabel] {
		return false
	}
	if r.release.Spec.Chart != "" && (old.Chart.Name() != rec.Chart.Name() || old.Chart.Metadata.Version != rec.Chart.Metadata.Version) {
		return false
	}
	contents := func(rec *record) map[applier.Ref]string {
		manifests, _ := r.manifestsOf(rec) // unreadable is empty, and so differs
		digests := map[applier.Ref]string{}
		for _, o := range r.pass.Resolve(manifests) {
			digests[o.Ref] = applier.Digest(o.Manifest.Object)
		}
		return digests
	}
	sameValues := len(old.Config)+len(rec.Config) == 0 || applier.Digest(old.Config) == applier.Digest(rec.Config)
	return sameValues && maps.Equal(contents(old), contents(rec))
}

// The actions of a revision.
const (
	actionInstall  = "install"
	actionUpgrade  = "upgrade"
	actionRollback = "rollback"
	actionDelete   = "delete"
)

// start records a revision before any of it is done.
func (r *run) start(ctx context.Context, h *history, rec *record, action string) error {
	now := time.Now()
	rec.Version, rec.Info.FirstDeployed, rec.Info.LastDeployed = h.nextVersion(), now, now
	rec.Info.Status = helmcommon.Status("pending-" + action)
	rec.Labels[actionLabel], rec.Labels[stepLabel] = action, stepPre
	rec.ApplyMethod = string(releasev1.ApplyMethodClientSideApply)
	if len(hooksOf(rec)) == 0 {
		rec.Labels[stepLabel] = stepApply
	}
	if last := h.last(); last != nil {
		rec.Info.FirstDeployed, rec.ApplyMethod = last.Info.FirstDeployed, last.ApplyMethod
		if last.Info.Status.IsPending() {
			last.SetStatus(helmcommon.StatusFailed, "Interrupted by a newer revision")
			if err := h.save(last); err != nil {
				return err
			}
		}
	}
	err := h.add(rec)
	if applier.IsMissingNamespace(err) {
		if err = r.pass.EnsureNamespace(ctx, rec.Namespace); err == nil {
			err = h.add(rec)
		}
	}
	return err
}

// finish marks a revision deployed and tidies up the others. It writes nothing if that has been done.
func (r *run) finish(h *history, rec *record) error {
	if rec.Labels[stepLabel] != stepDone {
		rec.Labels[stepLabel], rec.Info.Status = stepDone, helmcommon.StatusDeployed
		if rec.Labels[actionLabel] != actionRollback {
			rec.Info.Description = "Deployed by Release " + r.release.Name
		}
		if err := h.save(rec); err != nil {
			return err
		}
	}
	if err := r.tidy(h, rec); err != nil {
		return err
	}
	if err := r.forgetFormerName(); err != nil {
		return err
	}
	r.settled, r.undone = rec.Labels[inputsLabel], nil
	if rec.Labels[actionLabel] == actionRollback {
		r.undone = &applier.Fault{Reason: axlev1.ReleaseReasonRevisionFailed, Err: errors.New(rec.Info.Description)}
	}
	return r.undone
}

// tidy trims the history behind its newest record, which supersedes the others unless it is a failed repair.
func (r *run) tidy(h *history, rec *record) error {
	r.unrepaired = rec.Info.Status == helmcommon.StatusFailed
	if err := h.trim(r.maxHistory()); err != nil || r.unrepaired {
		return err
	}
	for _, earlier := range h.records {
		if earlier != rec && earlier.Info.Status == helmcommon.StatusDeployed {
			earlier.Info.Status = helmcommon.StatusSuperseded
			if err := h.save(earlier); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *run) maxHistory() int { return int(cmp.Or(r.release.Spec.Helm.MaxHistory, defaultHistory)) }
