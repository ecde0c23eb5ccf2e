package mirror

import (
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Index files every object under the keys that keysOf gives, for Under. keysOf must not use the mirror.
func (m *Mirror[T]) Index(keysOf func(T) []string) *Mirror[T] {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.index.keysOf = keysOf
	m.index.fill(m.objects)
	return m
}

// Under returns the objects that have a key, in no order.
func (m *Mirror[T]) Under(key string) []T {
	m.mu.RLock()
	defer m.mu.RUnlock()
	objects := make([]T, 0, len(m.index.names[key]))
	for name := range m.index.names[key] {
		objects = append(objects, m.objects[name])
	}
	return objects
}

// set and remove keep the objects and their index in step. The caller holds the lock.
func (m *Mirror[T]) set(name types.NamespacedName, obj T) {
	m.remove(name)
	m.objects[name] = obj
	m.index.add(name, obj)
}

func (m *Mirror[T]) remove(name types.NamespacedName) {
	if obj, known := m.objects[name]; known {
		delete(m.objects, name)
		m.index.drop(name, obj)
	}
}

type index[T client.Object] struct {
	keysOf func(T) []string
	names  map[string]sets.Set[types.NamespacedName]
}

func (x *index[T]) fill(objects map[types.NamespacedName]T) {
	x.names = map[string]sets.Set[types.NamespacedName]{}
	for name, obj := range objects {
		x.add(name, obj)
	}
}

func (x *index[T]) add(name types.NamespacedName, obj T) {
	for _, key := range x.keysOf(obj) {
		if x.names[key] == nil {
			x.names[key] = sets.New[types.NamespacedName]()
		}
		x.names[key].Insert(name)
	}
}

func (x *index[T]) drop(name types.NamespacedName, obj T) {
	for _, key := range x.keysOf(obj) {
		if x.names[key].Delete(name).Len() == 0 {
			delete(x.names, key)
		}
	}
}
