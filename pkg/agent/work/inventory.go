package work

import (
	"context"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/axlefleet/axle/pkg/agent/applier"
)

const (
	// plannedAnnotation lists what a new work is about to apply, and is its inventory until
	// its status has one. It rides on the create, so a kill loses track of nothing.
	plannedAnnotation = "axlefleet.io/planned"
	maxPlanned        = 100
)

func planned(refs []applier.Ref) string {
	var lines []string
	for _, ref := range applier.SortRefs(refs) {
		lines = append(lines, ref.String())
	}
	return strings.Join(lines, "\n")
}

func referenceTo(applied *workv1.AppliedManifestWork) *metav1.OwnerReference {
	return &metav1.OwnerReference{APIVersion: workv1.GroupVersion.String(), Kind: applier.WorkKind, Name: applied.Name, UID: applied.UID}
}

// ensureApplied returns the work's AppliedManifestWork, as this agent's and not abandoned.
func (c *controller) ensureApplied(ctx context.Context, work *workv1.ManifestWork, applied *workv1.AppliedManifestWork, refs []applier.Ref) (*workv1.AppliedManifestWork, error) {
	spec := workv1.AppliedManifestWorkSpec{HubHash: c.hubHash, AgentID: c.AgentID, ManifestWorkName: work.Name}
	var err error
	switch {
	case applied == nil:
		applied = &workv1.AppliedManifestWork{
			ObjectMeta: metav1.ObjectMeta{Name: c.appliedName(work), Finalizers: []string{workv1.AppliedManifestWorkFinalizer}},
			Spec:       spec,
		}
		if len(refs) <= maxPlanned {
			applied.Annotations = map[string]string{plannedAnnotation: planned(refs)}
		}
		err = c.applier.Client.Create(ctx, applied)
		c.lull.disturb()
	case applied.Spec != spec || !controllerutil.ContainsFinalizer(applied, workv1.AppliedManifestWorkFinalizer):
		applied = applied.DeepCopy()
		applied.Spec = spec
		controllerutil.AddFinalizer(applied, workv1.AppliedManifestWorkFinalizer)
		err = c.applier.Client.Update(ctx, applied)
	case applied.Status.EvictionStartTime != nil:
		applied = applied.DeepCopy()
		applied.Status.EvictionStartTime = nil
		err = c.applier.Client.Status().Update(ctx, applied)
	default:
		return applied, nil
	}
	if err != nil {
		return nil, fmt.Errorf("writing the AppliedManifestWork: %w", err)
	}
	c.applied.Put(applied)
	return c.ensureApplied(ctx, work, applied, refs)
}

func inventoryOf(applied *workv1.AppliedManifestWork) []applier.Ref {
	refs := make([]applier.Ref, len(applied.Status.AppliedResources))
	for i, r := range applied.Status.AppliedResources {
		refs[i] = applier.NewRef(r.Group, r.Version, r.Resource, r.Namespace, r.Name)
	}
	if len(refs) == 0 {
		return applier.ParseRefs(strings.Split(applied.Annotations[plannedAnnotation], "\n"))
	}
	return refs
}

// record writes the inventory, if it changed.
func (c *controller) record(ctx context.Context, applied *workv1.AppliedManifestWork, refs []applier.Ref, results applier.Results) error {
	if len(applied.Status.AppliedResources) == 0 && applied.Annotations[plannedAnnotation] == planned(refs) && c.lull.postpone(applied.Name) {
		return nil
	}
	uids := map[workv1.ResourceIdentifier]string{}
	for _, r := range applied.Status.AppliedResources {
		uids[r.ResourceIdentifier] = r.UID
	}
	for _, r := range results {
		if r.Applied && r.Live != nil {
			uids[identifierOf(r.Ref)] = string(r.Live.GetUID())
		}
	}
	var resources []workv1.AppliedManifestResourceMeta
	for _, ref := range applier.SortRefs(refs) {
		id := identifierOf(ref)
		resources = append(resources, workv1.AppliedManifestResourceMeta{ResourceIdentifier: id, Version: ref.Version, UID: uids[id]})
	}
	if slices.Equal(resources, applied.Status.AppliedResources) {
		return nil
	}
	applied = applied.DeepCopy()
	applied.Status.AppliedResources = resources
	return c.writeStatus(ctx, applied)
}

func identifierOf(ref applier.Ref) workv1.ResourceIdentifier {
	return workv1.ResourceIdentifier{Group: ref.Group, Resource: ref.Resource, Namespace: ref.Namespace, Name: ref.Name}
}

func (c *controller) writeStatus(ctx context.Context, applied *workv1.AppliedManifestWork) error {
	if err := c.applier.Client.Status().Update(ctx, applied); err != nil {
		return fmt.Errorf("recording the inventory: %w", err)
	}
	c.applied.Put(applied)
	return nil
}

// deleteApplied deletes an AppliedManifestWork whose objects are gone or released.
func (c *controller) deleteApplied(ctx context.Context, applied *workv1.AppliedManifestWork) error {
	bare := applied.DeepCopy()
	var err error
	if controllerutil.RemoveFinalizer(bare, workv1.AppliedManifestWorkFinalizer) {
		err = c.applier.Client.Update(ctx, bare)
	}
	if err == nil && applied.DeletionTimestamp == nil {
		err = c.applier.Client.Delete(ctx, bare, client.Preconditions{UID: &applied.UID})
	}
	if client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("deleting the AppliedManifestWork: %w", err)
	}
	return nil
}
