package fleet

import (
	"context"
	"fmt"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// table keeps one value for each object between passes. Nothing in it is needed after a restart.
type table[V any] struct{ values sync.Map }

// get returns nil for an object that has none.
func (t *table[V]) get(key client.ObjectKey) *V {
	stored, _ := t.values.Load(key)
	value, _ := stored.(*V)
	return value
}

func (t *table[V]) put(key client.ObjectKey, value *V) { t.values.Store(key, value) }
func (t *table[V]) drop(key client.ObjectKey)          { t.values.Delete(key) }

// contents reads the Secrets or ConfigMaps that Fleet's objects name. Only their metadata is watched, and one is
// fetched again only when that shows a change.
type contents[T any, P interface {
	*T
	client.Object
}] struct {
	client client.Client
	kind   string
	// direct is for a client with no cache of metadata.
	direct bool
	read   table[T]
}

// find returns nil if there is no such object. The result is shared: do not change it.
func (c *contents[T, P]) find(ctx context.Context, namespace, name string) (P, error) {
	key := client.ObjectKey{Namespace: namespace, Name: name}
	metadata := &metav1.PartialObjectMetadata{}
	metadata.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind(c.kind))
	var err error
	if !c.direct {
		err = c.client.Get(ctx, key, metadata, client.UnsafeDisableDeepCopy)
	}
	obj := P(c.read.get(key))
	if err == nil && (obj == nil || c.direct || obj.GetResourceVersion() != metadata.ResourceVersion) {
		obj = new(T)
		err = c.client.Get(ctx, key, obj)
	}
	switch {
	case apierrors.IsNotFound(err):
		c.read.drop(key)
		return nil, nil
	case err != nil:
		return nil, passing{fmt.Errorf("reading %s %s: %w", c.kind, key, err)}
	}
	c.read.put(key, obj)
	return obj, nil
}

// get is find for an object that a field requires.
func (c *contents[T, P]) get(ctx context.Context, field, namespace, name string) (P, error) {
	obj, err := c.find(ctx, namespace, name)
	if obj == nil && err == nil {
		err = fmt.Errorf("%s: %s %s/%s does not exist", field, c.kind, namespace, name)
	}
	return obj, err
}
