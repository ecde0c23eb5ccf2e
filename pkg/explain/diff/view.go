package diff

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/pkg/explain"
)

// objects are some of one kind. Nothing in them may be changed.
type objects map[client.ObjectKey]client.Object

// live reads each part of the hub once, so that both sides of a comparison see the same.
type live struct {
	client.Client
	// home is the namespace to read of a viewer who may not list all.
	home string

	mu    sync.Mutex
	reads map[readKey]func() (objects, error)
}

// readKey names a kind, or those of it in a namespace, or one object.
type readKey struct {
	kind schema.GroupVersionKind
	client.ObjectKey
}

func newLive(hub client.Client, home string) *live {
	return &live{Client: hub, home: home, reads: map[readKey]func() (objects, error){}}
}

// read returns what key names, and perhaps more of the kind: a wider read that has been made serves a narrower one.
func (l *live) read(ctx context.Context, key readKey) (objects, error) {
	for _, wider := range []client.ObjectKey{{}, {Namespace: key.Namespace}} {
		l.mu.Lock()
		made := l.reads[readKey{key.kind, wider}]
		l.mu.Unlock()
		if made != nil {
			if found, err := made(); err == nil {
				return found, nil
			}
		}
	}
	l.mu.Lock()
	if l.reads[key] == nil {
		l.reads[key] = sync.OnceValues(func() (objects, error) { return l.fetch(ctx, key) })
	}
	made := l.reads[key]
	l.mu.Unlock()
	return made()
}

func (l *live) fetch(ctx context.Context, key readKey) (objects, error) {
	if key.Name != "" {
		blank, err := l.Scheme().New(key.kind)
		if err != nil {
			return nil, err
		}
		obj := blank.(client.Object)
		if err := l.Get(ctx, key.ObjectKey, obj); err != nil {
			return nil, client.IgnoreNotFound(err)
		}
		return objects{key.ObjectKey: obj}, nil
	}
	list, err := l.Scheme().New(key.kind.GroupVersion().WithKind(key.kind.Kind + "List"))
	if err != nil {
		return nil, err
	}
	if err := l.List(ctx, list.(client.ObjectList), client.InNamespace(key.Namespace)); err != nil {
		return nil, err
	}
	found := objects{}
	return found, meta.EachListItem(list, func(item runtime.Object) error {
		obj := item.(client.Object)
		found[client.ObjectKeyFromObject(obj)] = obj
		return nil
	})
}

// view is the hub with some objects laid over it, as a client for the controllers' planning. Its writes are dry runs.
type view struct {
	client.Client
	live *live
	// laid holds nil for an object that would be deleted.
	laid map[schema.GroupVersionKind]objects
}

func newView(l *live) *view {
	return &view{Client: l.Client, live: l, laid: map[schema.GroupVersionKind]objects{}}
}

func (v *view) kindOf(obj runtime.Object) schema.GroupVersionKind {
	kind, _ := v.GroupVersionKindFor(obj) // A type that the scheme lacks fails when it is read.
	kind.Kind = strings.TrimSuffix(kind.Kind, "List")
	return kind
}

func (v *view) put(kind schema.GroupVersionKind, key client.ObjectKey, obj client.Object) {
	if v.laid[kind] == nil {
		v.laid[kind] = objects{}
	}
	v.laid[kind][key] = obj
}

// changed returns what is laid over the objects of example's kind.
func (v *view) changed(example runtime.Object) objects { return v.laid[v.kindOf(example)] }

// find returns an object that must not be changed, or nil.
func (v *view) find(ctx context.Context, kind schema.GroupVersionKind, key client.ObjectKey) (client.Object, error) {
	if obj, laid := v.laid[kind][key]; laid || key.Name == "" {
		return obj, nil
	}
	found, err := v.live.read(ctx, readKey{kind, key})
	return found[key], err
}

// all returns, in order, the objects of a kind in a namespace or in all. They must not be changed.
func (v *view) all(ctx context.Context, kind schema.GroupVersionKind, namespace string) ([]client.Object, error) {
	found, err := v.live.read(ctx, readKey{kind, client.ObjectKey{Namespace: namespace}})
	if err != nil {
		return nil, err
	}
	merged := maps.Clone(found)
	maps.Copy(merged, v.laid[kind])
	maps.DeleteFunc(merged, func(key client.ObjectKey, obj client.Object) bool {
		return obj == nil || namespace != "" && key.Namespace != namespace
	})
	return slices.SortedFunc(maps.Values(merged), func(a, b client.Object) int {
		return compareKeys(client.ObjectKeyFromObject(a), client.ObjectKeyFromObject(b))
	}), nil
}

// Get implements client.Reader.
func (v *view) Get(ctx context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	kind := v.kindOf(into)
	found, err := v.find(ctx, kind, key)
	if err != nil {
		return err
	}
	if found == nil {
		return apierrors.NewNotFound(schema.GroupResource{Group: kind.Group, Resource: kind.Kind}, key.Name)
	}
	if partial, isPartial := into.(*metav1.PartialObjectMetadata); isPartial {
		partial.ObjectMeta = *meta.AsPartialObjectMetadata(found).ObjectMeta.DeepCopy()
	} else {
		reflect.ValueOf(into).Elem().Set(reflect.ValueOf(found.DeepCopyObject()).Elem())
	}
	return nil
}

// List implements client.Reader, with namespaces and label selectors. A list by field goes to the hub as it is.
func (v *view) List(ctx context.Context, into client.ObjectList, given ...client.ListOption) error {
	options := (&client.ListOptions{}).ApplyOptions(given)
	if options.FieldSelector != nil {
		return v.live.List(ctx, into, given...)
	}
	found, err := v.all(ctx, v.kindOf(into), options.Namespace)
	if err != nil {
		return err
	}
	items := make([]runtime.Object, 0, len(found))
	for _, obj := range found {
		switch {
		case options.LabelSelector != nil && !options.LabelSelector.Matches(labels.Set(obj.GetLabels())):
		case options.UnsafeDisableDeepCopy != nil && *options.UnsafeDisableDeepCopy:
			items = append(items, obj)
		default:
			items = append(items, obj.DeepCopyObject())
		}
	}
	return meta.SetList(into, items)
}

// visible lists a kind as it would be, as far as the viewer may. What it leaves out becomes a gap.
func (c *comparison) visible(ctx context.Context, example client.Object) ([]client.Object, error) {
	kind := c.after.kindOf(example)
	found, err := c.after.all(ctx, kind, "")
	if meta.IsNoMatchError(err) {
		return nil, nil
	} else if !apierrors.IsForbidden(err) {
		return found, err
	}
	if found, err = c.after.all(ctx, kind, c.after.live.home); err == nil {
		c.gap("%s objects outside the files and namespace %s are not compared, as you may not list them", kind.Kind, c.after.live.home)
	} else {
		c.gap("%s objects outside the files are not compared, as you may not list them", kind.Kind)
	}
	for _, obj := range c.after.laid[kind] {
		if obj != nil && !slices.Contains(found, obj) {
			found = append(found, obj)
		}
	}
	return found, nil
}

func refOf(kind string, obj metav1.Object) explain.Ref {
	return explain.Ref{Kind: kind, Namespace: obj.GetNamespace(), Name: obj.GetName()}
}
