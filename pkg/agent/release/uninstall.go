package release

import (
	"context"
	"errors"
	"slices"
	"strings"

	helmcommon "helm.sh/helm/v4/pkg/release/common"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/agent/applier"
)

func (r *run) finalize(ctx context.Context) error {
	if !controllerutil.ContainsFinalizer(r.release, axlev1.ReleaseFinalizer) {
		return nil
	}
	if problem := r.uninstall(ctx); problem != nil {
		return errors.Join(r.report(ctx, problem), retryable(problem))
	}
	controllerutil.RemoveFinalizer(r.release, axlev1.ReleaseFinalizer)
	return client.IgnoreNotFound(r.update(ctx))
}

// uninstall removes the objects between their hooks, then the records, and last the namespaces, which hold those.
func (r *run) uninstall(ctx context.Context) error {
	spec := r.release.Spec
	// The account may have been among the objects. They are removed without it, but no hook is run.
	denied := r.impersonate(ctx)
	if denied != nil && applier.ReasonOf(denied, "") == "" {
		return denied
	}
	hooks, err := r.deleteHooks(denied == nil && !spec.KeepObjects && r.successor() == "")
	if err != nil {
		return err
	}
	if err := hooks(ctx, stepPre); err != nil {
		return err
	}
	isNamespace := func(ref applier.Ref) bool { return ref == applier.NamespaceRef(ref.Name) }
	if err := r.remove(ctx, slices.DeleteFunc(slices.Clone(r.inventory), isNamespace)); err != nil {
		return err
	}
	if err := hooks(ctx, stepPost); err != nil {
		return err
	}
	for _, recorded := range slices.Compact([]string{r.helmRelease(), r.release.Status.HelmRelease}) {
		if namespace, name, ok := strings.Cut(recorded, "/"); ok {
			if err := r.deleteRecords(namespace, name); err != nil {
				return err
			}
		}
	}
	if err := r.remove(ctx, slices.DeleteFunc(slices.Clone(r.inventory), func(ref applier.Ref) bool { return !isNamespace(ref) })); err != nil {
		return err
	}
	if denied == nil {
		return r.leaveNamespace(ctx)
	}
	return nil
}

// deleteHooks adds the recorded objects to the inventory, and returns a function that runs the hooks of a step.
func (r *run) deleteHooks(wanted bool) (func(ctx context.Context, step string) error, error) {
	none := func(context.Context, string) error { return nil }
	if r.release.Spec.Helm == nil {
		return none, nil
	}
	h, err := r.history()
	if err != nil {
		return nil, err
	}
	rec := h.last()
	if !h.sealed(rec) {
		return none, nil
	}
	// The agent may have been killed before it wrote the inventory.
	if manifests, err := r.manifestsOf(rec); err == nil {
		r.inventory = applier.SortRefs(slices.Concat(r.inventory, applier.RefsOf(r.pass.Resolve(manifests))))
	}
	if !wanted || rec.Labels[stepLabel] == stepUndone {
		return none, nil
	}
	return func(ctx context.Context, step string) error {
		entered := rec.Labels[actionLabel] == actionDelete
		if entered && rec.Labels[stepLabel] == stepPost && step == stepPre {
			return nil
		}
		if !entered || rec.Labels[stepLabel] != step {
			rec.Labels[actionLabel], rec.Info.Status = actionDelete, helmcommon.StatusUninstalling
			if err := enterStep(h, rec, step); err != nil {
				return err
			}
		}
		return r.runHooks(ctx, h, rec)
	}, nil
}

func (r *run) remove(ctx context.Context, refs []applier.Ref) error {
	remaining, err := r.pass.Remove(ctx, refs, applier.Removal{Orphan: func(applier.Ref) bool { return r.release.Spec.KeepObjects }})
	if err == nil && len(remaining) > 0 {
		return waiting("waiting for %s to go", remaining[0].Describe())
	}
	return err
}

func (r *run) leaveNamespace(ctx context.Context) error {
	spec, ref := r.release.Spec, applier.NamespaceRef(r.pass.Namespace())
	if !spec.Namespace.Delete || spec.KeepObjects || ref.Name == r.Namespace {
		return nil
	}
	live, err := r.pass.Observe(ctx, ref)
	if live != nil {
		_, err = r.pass.Discard(ctx, ref, live)
	}
	return err
}
