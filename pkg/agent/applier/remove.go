package applier

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

// Removal says which of an owner's objects are deleted rather than released.
type Removal struct {
	// Orphan picks the objects that are to stay. If it is nil, Object.Keep as last applied does.
	Orphan func(Ref) bool
	// Adopted deletes objects that Axle did not make, too.
	Adopted bool
}

// Remove deletes or releases an owner's objects, in the reverse of the order of
// applying, and returns those that are still there. A stage waits for the one
// before it, so that an operator outlives the resources that it finalizes.
func (p *Pass) Remove(ctx context.Context, refs []Ref, removal Removal) (remaining []Ref, err error) {
	gone, errs := make([]bool, len(refs)), make([]error, len(refs))
	for _, stage := range slices.Backward(byStage(len(refs), func(i int) Ref { return refs[i] })) {
		if len(remaining) == 0 {
			each(ctx, stage, func(ctx context.Context, i int) {
				if gone[i], errs[i] = p.remove(ctx, refs[i], removal); errs[i] != nil {
					errs[i] = fmt.Errorf("removing %s: %w", refs[i].Describe(), errs[i])
				}
			})
		}
		for _, i := range stage {
			if !gone[i] {
				remaining = append(remaining, refs[i])
			}
		}
	}
	return remaining, cmp.Or(errs...)
}

// Describe names an object whose kind is not at hand.
func (r Ref) Describe() string {
	if r.Namespace == "" {
		return r.GroupResource().String() + " " + r.Name
	}
	return r.GroupResource().String() + " " + r.NamespacedName.String()
}

func (p *Pass) remove(ctx context.Context, ref Ref, removal Removal) (gone bool, err error) {
	live, err := p.Find(ctx, ref)
	if live == nil {
		return err == nil, err
	}
	l, marked := ledgerOf(live)
	mine, claimed := l.Claims[p.Owner.String()]
	if !claimed && !p.referred(live) && (marked || !p.recognizes(nil, live)) {
		return true, nil
	}
	if removal.Orphan != nil {
		mine.Keep = removal.Orphan(ref)
	}
	delete(l.Claims, p.Owner.String())
	shared := len(p.rivals(l)) > 0 || p.awaited(ref) || p.sharedWithStockWork(live, l)
	if shared || mine.Keep || p.kept(live) || l.Adopted && !removal.Adopted {
		err = p.release(ctx, ref, live, l, shared)
		return err == nil, err
	}
	if live.GetDeletionTimestamp() != nil {
		return false, p.awaitEnd(ctx, ref, marked)
	}
	content, err := p.applier.holds(ctx, ref, live)
	if err != nil {
		return false, err
	}
	if content != "" {
		log.FromContext(ctx).Info("Leaving an object that is not empty", "object", ref.Describe(), "holds", content)
		err = p.release(ctx, ref, live, l, false)
		return err == nil, err
	}
	if err := deleteAsSeen(ctx, p.applier.resource(ref), live); err != nil {
		return false, err
	}
	if len(live.GetFinalizers()) == 0 && !holder(ref) && ref.GroupResource() != pods {
		return true, nil
	}
	return false, p.awaitEnd(ctx, ref, marked)
}

// awaitEnd makes sure that the owner is woken when an object has gone.
func (p *Pass) awaitEnd(ctx context.Context, ref Ref, marked bool) error {
	if marked {
		return nil
	}
	live, err := p.Observe(ctx, ref)
	if err == nil && live == nil {
		return errStale
	}
	return err
}

// Discard deletes an object outside the owner's inventory, with the owner's
// rights. It keeps a CRD, and anything that holds other things.
func (p *Pass) Discard(ctx context.Context, ref Ref, live *unstructured.Unstructured) (kept bool, err error) {
	if live.GetDeletionTimestamp() != nil {
		return false, nil
	}
	content, err := p.applier.holds(ctx, ref, live)
	if err != nil || content != "" || ref.GroupResource() == crds {
		return err == nil, err
	}
	resource, err := p.Client(ref)
	if err != nil {
		return false, err
	}
	return false, deleteAsSeen(ctx, resource, live)
}

// deleteAsSeen deletes an object unless it has been replaced or claimed since it was read.
func deleteAsSeen(ctx context.Context, resource dynamic.ResourceInterface, live *unstructured.Unstructured) error {
	return client.IgnoreNotFound(resource.Delete(ctx, live.GetName(), metav1.DeleteOptions{
		Preconditions:     &metav1.Preconditions{UID: new(live.GetUID()), ResourceVersion: new(live.GetResourceVersion())},
		PropagationPolicy: new(metav1.DeletePropagationBackground),
	}))
}

// sharedWithStockWork finds a work that a stock agent applied and that has not yet left a claim.
func (p *Pass) sharedWithStockWork(live *unstructured.Unstructured, l ledger) bool {
	return slices.ContainsFunc(live.GetOwnerReferences(), func(r metav1.OwnerReference) bool {
		owner := Owner{r.Kind, r.Name}
		_, claimed := l.Claims[owner.String()]
		return r.Kind == WorkKind && owner != p.Owner && !claimed && p.applier.live(owner)
	})
}

// release takes the owner's marks off an object. One that another owner has, or waits for, stays Axle's.
func (p *Pass) release(ctx context.Context, ref Ref, live *unstructured.Unstructured, l ledger, shared bool) error {
	changed := metadataOf(live)
	if shared {
		p.mark(changed, ref, l)
	} else {
		unmark(changed)
		p.refer(changed, false)
	}
	if l.Adopted && !shared {
		// These would make it pass for the owner's own the next time.
		for _, key := range append([]string{p.Policy.OwnerAnnotation}, p.Signs...) {
			delete(mapping(changed.Object, "metadata", "annotations"), key)
		}
	}
	if reflect.DeepEqual(changed.Object["metadata"], live.Object["metadata"]) {
		return nil
	}
	patched, err := patchMetadata(ctx, p.applier.resource(ref), live, changed)
	if err == nil && shared {
		p.wrote(ref, patched)
	}
	return err
}
