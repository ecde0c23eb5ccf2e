package work

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/agent/applier"
)

func (c *controller) reconcile(ctx context.Context, name string) error {
	select {
	case <-c.works.Synced():
	default:
		// Until the hub has listed its works, an absent one means nothing.
		return c.repair(ctx, name)
	}
	var work *workv1.ManifestWork
	if workName, ok := strings.CutPrefix(name, c.hubHash+"-"); ok {
		work = c.works.Get(c.ClusterName, workName)
	}
	applied := c.applied.Get("", name)
	switch {
	case work == nil && applied != nil && applied.Spec.HubHash != c.hubHash && applied.Spec.AgentID != c.AgentID:
		return nil // another agent's
	case work != nil && work.DeletionTimestamp != nil, applied != nil && applied.DeletionTimestamp != nil:
		if err := c.copies.outdate(ctx, name, nil); err != nil {
			return err
		}
		return c.finalize(ctx, work, applied)
	case work == nil:
		c.applier.Forget(owner(name))
		return errors.Join(c.abandon(ctx, applied), c.copies.outdate(ctx, name, nil))
	}
	return c.converge(ctx, work, applied)
}

func owner(name string) applier.Owner { return applier.Owner{Kind: applier.WorkKind, Name: name} }

func (c *controller) converge(ctx context.Context, work *workv1.ManifestWork, applied *workv1.AppliedManifestWork) error {
	// The finalizer comes first: a work that merely vanishes removes nothing.
	work, err := c.setFinalizer(ctx, work, controllerutil.AddFinalizer)
	if err != nil {
		return client.IgnoreNotFound(err)
	}
	previous := c.reporter.latest(work)
	policy, err := policyOf(work)
	if err != nil {
		c.reporter.report(work, failedStatus(work, previous, err), false)
		return nil // reported, and only an edit mends it
	}
	pass := c.applier.Begin(settings(c.appliedName(work), work, policy))
	defer pass.End()
	objects := pass.Resolve(manifestsOf(work))
	if held, err := c.holdIfAhead(ctx, pass, work, previous, objects); held || err != nil {
		return err
	}
	if applied, err = c.ensureApplied(ctx, work, applied, applier.RefsOf(objects)); err == nil {
		err = c.copies.outdate(ctx, applied.Name, work)
	}
	if err != nil {
		c.reporter.report(work, failedStatus(work, previous, err), false)
		return err
	}
	pass.Reference = referenceTo(applied)
	results := c.apply(ctx, pass, objects, work, previous)

	err = c.prune(ctx, pass, work, applied, results)
	status := statusOf(work, previous, results)
	c.reporter.report(work, status, slices.ContainsFunc(results, unreported))
	return cmp.Or(err, results.Err(), c.copies.save(ctx, applied, work, status, c.lull.postpone))
}

func (c *controller) apply(ctx context.Context, pass *applier.Pass, objects []*applier.Object, work *workv1.ManifestWork, previous workv1.ManifestWorkStatus) applier.Results {
	configure(objects, work, previous)
	c.rights.check(ctx, pass.User, objects)
	results := pass.Apply(ctx, objects)
	if after := results.RetryAfter(); after > 0 {
		c.queue.AddAfter(c.appliedName(work), after)
	}
	return results
}

// unreported is true of a Release or a NamespaceSet that is about to say how it went.
func unreported(r applier.Result) bool {
	return r.Group == axlev1.GroupVersion.Group && r.Live != nil && !applier.Reported(r.Live)
}

// prune removes what the work no longer lists, and records what it holds.
func (c *controller) prune(ctx context.Context, pass *applier.Pass, work *workv1.ManifestWork, applied *workv1.AppliedManifestWork, results applier.Results) error {
	held, unwanted := results.Inventory(inventoryOf(applied))
	remaining, err := pass.Remove(ctx, unwanted, removalOf(work))
	return errors.Join(err, c.record(ctx, applied, slices.Concat(held, remaining), results))
}

// finalize removes the objects of a work, or of an AppliedManifestWork, that is being deleted.
func (c *controller) finalize(ctx context.Context, work *workv1.ManifestWork, applied *workv1.AppliedManifestWork) error {
	if applied != nil {
		if done, err := c.removeObjects(ctx, work, applied); !done {
			return err
		}
		if err := c.deleteApplied(ctx, applied); err != nil {
			return err
		}
		c.applier.Forget(owner(applied.Name))
	}
	if work == nil || work.DeletionTimestamp == nil {
		return nil
	}
	_, err := c.setFinalizer(ctx, work, controllerutil.RemoveFinalizer)
	return client.IgnoreNotFound(err)
}

func (c *controller) removeObjects(ctx context.Context, work *workv1.ManifestWork, applied *workv1.AppliedManifestWork) (done bool, err error) {
	var policy axlev1.WorkPolicy
	var removal applier.Removal
	if work != nil {
		// Without its policy, the objects that it spares are unknown.
		if policy, err = policyOf(work); err != nil {
			c.reporter.report(work, deletingStatus(work, c.reporter.latest(work), err.Error()), false)
			return false, nil // reported, and only an edit mends it
		}
		removal = removalOf(work)
	}
	pass := c.applier.Begin(settings(applied.Name, work, policy))
	defer pass.End()
	pass.Reference = referenceTo(applied)
	refs := inventoryOf(applied)
	if work != nil {
		// The agent may have been killed between applying an object and recording it.
		refs = append(refs, applier.RefsOf(pass.Resolve(manifestsOf(work)))...)
	}
	remaining, err := pass.Remove(ctx, applier.SortRefs(refs), removal)
	if len(remaining) == 0 {
		return true, nil
	}
	if work != nil && work.DeletionTimestamp != nil {
		message := fmt.Sprintf("Waiting for %s to go", remaining[0].Describe())
		if err != nil {
			message = err.Error()
		}
		// Most removals end sooner than this is sent.
		c.reporter.report(work, deletingStatus(work, c.reporter.latest(work), message), true)
	}
	return false, err
}

// abandon notes that a work has vanished. Its objects stay until someone deletes the AppliedManifestWork.
func (c *controller) abandon(ctx context.Context, applied *workv1.AppliedManifestWork) error {
	if applied == nil || applied.Status.EvictionStartTime != nil {
		return nil
	}
	applied = applied.DeepCopy()
	applied.Status.EvictionStartTime = new(metav1.Now())
	return client.IgnoreNotFound(c.writeStatus(ctx, applied))
}

func (c *controller) setFinalizer(ctx context.Context, work *workv1.ManifestWork, set func(client.Object, string) bool) (*workv1.ManifestWork, error) {
	before := &workv1.ManifestWork{ObjectMeta: work.ObjectMeta}
	after := before.DeepCopy()
	if !set(after, workv1.ManifestWorkFinalizer) {
		return work, nil
	}
	if err := c.hub.Patch(ctx, after, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})); err != nil {
		return nil, fmt.Errorf("setting the finalizer: %w", err)
	}
	c.works.Put(after)
	return after, nil
}
