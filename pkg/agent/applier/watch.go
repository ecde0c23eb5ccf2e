package applier

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/time/rate"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/axlefleet/axle/pkg/agent/mirror"
)

type objects = mirror.Mirror[*unstructured.Unstructured]

// watchKey is a collection that is watched once, however many owners need it.
type watchKey struct {
	resource                  schema.GroupVersionResource
	namespace, labels, fields string
}

// interest is an owner's need to hear of one object in a collection, or of all if it names none.
type interest struct {
	watchKey
	object types.NamespacedName
}

// managed is the interest in an object that carries the applier's label.
func managed(ref Ref) interest {
	return interest{watchKey{resource: ref.GroupVersionResource, labels: managedLabel}, ref.NamespacedName}
}

// single is the interest in an object that may not be labelled, and so needs a watch of its own.
func single(ref Ref) interest {
	name := fields.OneTermEqualSelector("metadata.name", ref.Name).String()
	return interest{watchKey{resource: ref.GroupVersionResource, namespace: ref.Namespace, fields: name}, ref.NamespacedName}
}

type watched struct {
	*objects
	key    watchKey
	stop   context.CancelFunc
	owners map[types.NamespacedName][]Owner
}

// memory is what an owner's passes remember of an object. Losing it costs at most one write.
type memory struct {
	// content is the fingerprint of the object as it was last accepted, under the drift rules with that digest.
	content, rules string
	// residue is how the server's answer to the last write differed from the
	// manifest, through pruning or a webhook. That is not drift.
	residue []string
	repairs *rate.Limiter
	// blocked is set, under the applier's lock, while another owner holds the object.
	blocked bool
	// busy is set, likewise, while a pass deals with the object, and missed if it changed meanwhile.
	busy, missed bool
}

// watch registers an interest and returns the collection once it is listed.
func (p *Pass) watch(ctx context.Context, in interest) (*objects, *memory, error) {
	a := p.applier
	a.mu.Lock()
	w := a.watches[in.watchKey]
	if w == nil {
		w = a.startWatch(in.watchKey)
		a.watches[in.watchKey] = w
	}
	if a.interests[p.Owner] == nil {
		a.interests[p.Owner] = map[interest]*memory{}
	}
	m := a.interests[p.Owner][in]
	if m == nil {
		m = &memory{}
		a.interests[p.Owner][in] = m
		w.owners[in.object] = append(w.owners[in.object], p.Owner)
	}
	p.touched[in] = true
	a.mu.Unlock()

	if err := w.Wait(ctx); err != nil {
		return nil, nil, fmt.Errorf("listing %s: %w", in.resource.GroupResource(), err)
	}
	return w.objects, m, nil
}

func (a *Applier) startWatch(key watchKey) *watched {
	resource := a.dynamic.Resource(key.resource).Namespace(key.namespace)
	narrow := func(o metav1.ListOptions) metav1.ListOptions {
		o.LabelSelector, o.FieldSelector = key.labels, key.fields
		return o
	}
	source := mirror.Source{
		Name: key.resource.GroupResource().String(),
		List: func(ctx context.Context, o metav1.ListOptions) (runtime.Object, error) {
			return resource.List(ctx, narrow(o))
		},
		Watch: func(ctx context.Context, o metav1.ListOptions) (watch.Interface, error) {
			return resource.Watch(ctx, narrow(o))
		},
	}
	ctx, stop := context.WithCancel(a.ctx)
	w := &watched{key: key, stop: stop, owners: map[types.NamespacedName][]Owner{}}
	w.objects = mirror.Start(ctx, source, func(before, after *unstructured.Unstructured) {
		if after == nil {
			after = before
		}
		a.wake(w, types.NamespacedName{Namespace: after.GetNamespace(), Name: after.GetName()}, Owner{})
	})
	return w
}

// wake asks for a pass of everyone but one who is interested in an object.
func (a *Applier) wake(w *watched, object types.NamespacedName, except Owner) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, owner := range slices.Concat(w.owners[object], w.owners[types.NamespacedName{}]) {
		if m := a.interests[owner][interest{w.key, object}]; m != nil && m.busy {
			m.missed = true
		} else if c, ok := a.controllers[owner.Kind]; ok && owner != except {
			c.Wake(owner.Name)
		}
	}
}

// muffle holds back an object's events from the owner. The echo of a write often
// beats its answer, and would cost a pass. unmuffle wakes the owner if there was more than that.
func (p *Pass) muffle(w *objects, m *memory, r *Result) (unmuffle func()) {
	a := p.applier
	a.mu.Lock()
	defer a.mu.Unlock()
	m.busy, m.missed = true, false
	return func() {
		a.mu.Lock()
		defer a.mu.Unlock()
		m.busy = false
		now := w.Get(r.Namespace, r.Name)
		seen := now != nil && r.Live != nil && now.GetResourceVersion() == r.Live.GetResourceVersion()
		if c, ok := a.controllers[p.Owner.Kind]; ok && m.missed && !seen {
			c.Wake(p.Owner.Name)
		}
	}
}

// wrote records the result of a write. Other owners must be told, since the mirror drops its echo.
func (p *Pass) wrote(ref Ref, result *unstructured.Unstructured) {
	a := p.applier
	a.mu.Lock()
	w := a.watches[managed(ref).watchKey]
	a.mu.Unlock()
	w.Put(result)
	a.wake(w, ref.NamespacedName, p.Owner)
}

// retain drops an owner's other interests, and the watches that nobody needs any more. The caller holds a.mu.
func (a *Applier) retain(owner Owner, keep map[interest]bool) {
	for in := range a.interests[owner] {
		if keep[in] {
			continue
		}
		delete(a.interests[owner], in)
		w := a.watches[in.watchKey]
		w.owners[in.object] = slices.DeleteFunc(w.owners[in.object], func(o Owner) bool { return o == owner })
		if len(w.owners[in.object]) == 0 {
			delete(w.owners, in.object)
		}
		if len(w.owners) == 0 {
			w.stop()
			delete(a.watches, in.watchKey)
		}
	}
	if len(a.interests[owner]) == 0 {
		delete(a.interests, owner)
	}
}

// awaited tells whether another owner wants an object that it could not yet claim.
func (p *Pass) awaited(ref Ref) bool {
	a, in := p.applier, managed(ref)
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.ContainsFunc(a.watches[in.watchKey].owners[in.object], func(o Owner) bool {
		return o != p.Owner && a.interests[o][in].blocked
	})
}
