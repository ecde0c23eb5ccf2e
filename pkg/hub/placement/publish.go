package placement

import (
	"context"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/pkg/kube"
)

const parallelWrites = 8

// book is an owner's pages, wanted and stored.
type book struct {
	client client.Client
	ref    Ref
	owner  metav1.OwnerReference
	pages  []*page
	// surplus are the pages to delete.
	surplus []*clusterv1beta1.PlacementDecision
}

// bind pairs the wanted pages with the stored ones.
func (r *reconciler) bind(ctx context.Context, ref Ref, owner client.Object, pages []*page, existing []*clusterv1beta1.PlacementDecision) (*book, error) {
	gvk, err := r.client.GroupVersionKindFor(owner)
	if err != nil {
		return nil, err
	}
	b := &book{client: r.client, ref: ref, owner: *metav1.NewControllerRef(owner, gvk), pages: pages}
	stored := make(map[string]*clusterv1beta1.PlacementDecision, len(existing))
	for _, object := range existing {
		stored[object.Name] = object
	}
	for _, p := range pages {
		if p.stored, err = r.claim(ctx, ref, p.name, stored); err != nil {
			return nil, err
		}
		p.name = p.stored.Name
		delete(stored, p.name)
	}
	b.surplus = slices.Collect(maps.Values(stored))
	return b, nil
}

// claim returns the object for a page's name. A Placement and a PlacementRule may share a name; whichever comes
// second adds its kind to the names of its pages, which readers find by label anyway.
func (r *reconciler) claim(ctx context.Context, ref Ref, name string, stored map[string]*clusterv1beta1.PlacementDecision) (*clusterv1beta1.PlacementDecision, error) {
	fallback := name + "." + strings.ToLower(ref.Kind)
	for _, candidate := range []string{name, fallback} {
		if object := stored[candidate]; object != nil {
			return object, nil
		}
	}
	object, err := r.getPage(ctx, ref.Namespace, name)
	if err != nil {
		return nil, err
	}
	if controller := metav1.GetControllerOf(object); controller != nil && controller.Kind == ref.Kind && controller.Name == ref.Name {
		return object, nil // it only lost its label
	}
	if object.Name != "" {
		name = fallback
	}
	return &clusterv1beta1.PlacementDecision{ObjectMeta: metav1.ObjectMeta{Namespace: ref.Namespace, Name: name}}, nil
}

func (b *book) names() []string {
	var names []string
	for _, p := range b.pages {
		names = append(names, p.name)
	}
	return names
}

func (b *book) marked(p *page) bool {
	controller := metav1.GetControllerOfNoCopy(p.stored)
	return controller != nil && controller.UID == b.owner.UID && labels.SelectorFromValidatedSet(p.labels(b.ref)).Matches(labels.Set(p.stored.Labels))
}

// current reports whether there is nothing to write.
func (b *book) current() bool {
	return len(b.surplus) == 0 && !slices.ContainsFunc(b.pages, func(p *page) bool {
		return !b.marked(p) || !slices.Equal(p.decisions, p.stored.Status.Decisions)
	})
}

// sameMembers reports whether only scores, and the order that follows from them, are to change.
func (b *book) sameMembers() bool {
	type member struct {
		name  string
		group int
		held  bool
	}
	wanted, stored := map[member]bool{}, map[member]bool{}
	for _, p := range b.pages {
		if !b.marked(p) {
			return false
		}
		for _, d := range p.decisions {
			wanted[member{d.ClusterName, p.groupIndex, p.held}] = true
		}
		for _, d := range p.stored.Status.Decisions {
			stored[member{d.ClusterName, p.groupIndex, p.held}] = true
		}
	}
	return len(b.surplus) == 0 && maps.Equal(wanted, stored)
}

// publish writes what differs, in such an order that a cluster which stays is always on some page.
func (b *book) publish(ctx context.Context) error {
	if err := kube.Each(parallelWrites, b.pages, func(p *page) error { return b.mark(ctx, p) }); err != nil {
		return err
	}
	for wave := nextWave(b.pages); len(wave) > 0; wave = nextWave(b.pages) {
		err := kube.Each(parallelWrites, wave, func(s step) error {
			stored := s.page.stored
			stored.Status.Decisions = slices.Clone(s.decisions)
			err := b.client.Status().Update(ctx, stored)
			// An older CRD drops the scores from the response, and the waves must end all the same.
			stored.Status.Decisions = s.decisions
			return err
		})
		if err != nil {
			return err
		}
	}
	return kube.Each(parallelWrites, b.surplus, func(object *clusterv1beta1.PlacementDecision) error {
		return client.IgnoreNotFound(b.client.Delete(ctx, object))
	})
}

// mark creates a page, or gives it the right labels and owner.
func (b *book) mark(ctx context.Context, p *page) error {
	if b.marked(p) {
		return nil
	}
	p.stored.Labels = labels.Merge(p.stored.Labels, p.labels(b.ref))
	p.stored.OwnerReferences = []metav1.OwnerReference{b.owner}
	if p.stored.ResourceVersion == "" {
		return b.client.Create(ctx, p.stored)
	}
	return b.client.Update(ctx, p.stored)
}
