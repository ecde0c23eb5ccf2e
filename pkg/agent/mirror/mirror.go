// Package mirror keeps a copy of a collection of objects that also reflects the
// caller's own writes. Unlike an informer's cache it is never behind them, so a
// second pass does not repeat a write, and their echo does not bring one.
package mirror

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Source lists and watches a collection.
type Source struct {
	// Name is for logs.
	Name  string
	List  cache.ListWithContextFunc
	Watch cache.WatchFuncWithContext
}

// Of is the Source of the objects of one kind in a namespace, or in all if it is empty.
func Of(c client.WithWatch, kind client.ObjectList, namespace string) Source {
	fresh := func() client.ObjectList { return kind.DeepCopyObject().(client.ObjectList) }
	return Source{
		Name: fmt.Sprintf("%T", kind),
		List: func(ctx context.Context, o metav1.ListOptions) (runtime.Object, error) {
			list := fresh()
			return list, c.List(ctx, list, &client.ListOptions{Namespace: namespace, Limit: o.Limit, Continue: o.Continue})
		},
		Watch: func(ctx context.Context, o metav1.ListOptions) (watch.Interface, error) {
			return c.Watch(ctx, fresh(), &client.ListOptions{Namespace: namespace, Raw: &o})
		},
	}
}

// Mirror is the copy. Objects that it returns are shared and must not be changed.
type Mirror[T client.Object] struct {
	changed func(before, after T)
	tried   chan struct{}
	synced  chan struct{}

	mu      sync.RWMutex
	objects map[types.NamespacedName]T
	index   index[T]
	seen    string // the resource version that the watch has reached
	err     error  // why there has been no list yet
}

// Start mirrors source until ctx ends. It calls changed for each change by
// someone else; before is nil for a new object and after for a deleted one.
func Start[T client.Object](ctx context.Context, source Source, changed func(before, after T)) *Mirror[T] {
	m := &Mirror[T]{changed: changed, tried: make(chan struct{}), synced: make(chan struct{})}
	m.index.keysOf = func(T) []string { return nil }
	s := store[T]{m, sync.OnceFunc(func() { close(m.tried) }), sync.OnceFunc(func() { close(m.synced) })}
	lw := &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, o metav1.ListOptions) (runtime.Object, error) {
			o.ResourceVersion = ""
			list, err := source.List(ctx, o)
			if err != nil {
				s.fail(err)
			}
			return list, err
		},
		WatchFuncWithContext: func(ctx context.Context, o metav1.ListOptions) (watch.Interface, error) {
			w, err := source.Watch(ctx, o)
			if err != nil {
				// A reflector resumes after an error that it knows. A server that was away
				// may return with older data, which only a fresh list shows.
				return nil, errors.New(err.Error())
			}
			return w, nil
		},
	}
	options := cache.ReflectorOptions{Name: "mirror", TypeDescription: source.Name}
	go cache.NewReflectorWithOptions(cache.ToListWatcherWithWatchListSemantics(lw, s), nil, s, options).RunWithContext(ctx)
	return m
}

// Synced is closed once the collection has been listed.
func (m *Mirror[T]) Synced() <-chan struct{} { return m.synced }

// Wait waits for the first attempt to list, and fails if none has succeeded.
func (m *Mirror[T]) Wait(ctx context.Context) error {
	select {
	case <-m.tried:
	case <-ctx.Done():
		return ctx.Err()
	}
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.err
}

// Get returns an object, or nil.
func (m *Mirror[T]) Get(namespace, name string) T {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.objects[types.NamespacedName{Namespace: namespace, Name: name}]
}

// List returns every object, in no order.
func (m *Mirror[T]) List() []T {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return slices.Collect(maps.Values(m.objects))
}

// Put records the result of a write, and takes obj over.
func (m *Mirror[T]) Put(obj T) {
	obj.SetManagedFields(nil)
	m.mu.Lock()
	defer m.mu.Unlock()
	// A watch that is further on knows better: the object may be gone again.
	if m.objects != nil && newer(obj.GetResourceVersion(), m.seen) {
		m.set(client.ObjectKeyFromObject(obj), obj)
	}
}

func newer(a, b string) bool {
	order, err := resourceversion.CompareResourceVersion(a, b)
	return err == nil && order > 0
}

// store is the reflector's side of a Mirror.
type store[T client.Object] struct {
	*Mirror[T]
	markTried, markSynced func()
}

// IsWatchListSemanticsUnSupported asks for a plain list, which answers at once
// where a streamed one waits for a bookmark.
func (store[T]) IsWatchListSemanticsUnSupported() bool { return true }

func (s store[T]) Add(item any) error    { return s.note(item, false) }
func (s store[T]) Update(item any) error { return s.note(item, false) }
func (s store[T]) Delete(item any) error { return s.note(item, true) }
func (store[T]) Resync() error           { return nil }

func (s store[T]) note(item any, gone bool) error { //nolint:unparam // It serves three methods of the reflector's interface.
	obj := item.(T)
	obj.SetManagedFields(nil)
	key := client.ObjectKeyFromObject(obj)
	var after T

	s.mu.Lock()
	s.seen = obj.GetResourceVersion()
	before, known := s.objects[key]
	old := known && (newer(before.GetResourceVersion(), s.seen) || !gone && before.GetResourceVersion() == s.seen)
	switch {
	case old:
	case gone:
		s.remove(key)
		before = obj
	default:
		s.set(key, obj)
		after = obj
	}
	s.mu.Unlock()

	if !old {
		s.changed(before, after)
	}
	return nil
}

func (s store[T]) Replace(items []any, version string) error {
	objects := make(map[types.NamespacedName]T, len(items))
	for _, item := range items {
		obj := item.(T)
		obj.SetManagedFields(nil)
		objects[client.ObjectKeyFromObject(obj)] = obj
	}
	s.mu.Lock()
	previous := s.objects
	s.objects, s.seen, s.err = maps.Clone(objects), version, nil
	s.index.fill(objects)
	s.mu.Unlock()
	s.markSynced()
	s.markTried()

	for key, after := range objects {
		before, known := previous[key]
		if !known || before.GetUID() != after.GetUID() || before.GetResourceVersion() != after.GetResourceVersion() {
			s.changed(before, after)
		}
		delete(previous, key)
	}
	var none T
	for _, before := range previous {
		s.changed(before, none)
	}
	return nil
}

func (s store[T]) fail(err error) {
	s.mu.Lock()
	if s.objects == nil {
		s.err = err
	}
	s.mu.Unlock()
	s.markTried()
}
