package explain

import (
	"context"
	"errors"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	"github.com/axlefleet/axle/apis"
)

// Permission tells whether a viewer may list a resource or, given a name, get one object. An empty namespace means all.
type Permission func(ctx context.Context, resource schema.GroupResource, namespace, name string) bool

// Restrict returns a reader that yields only what may allows. A list that is not allowed as a whole keeps the objects of
// the namespaces that may be listed, or the cluster-scoped objects that may be read by name; may is asked about each.
func Restrict(reader client.Reader, may Permission) client.Reader { return restricted{reader, may} }

type restricted struct {
	reader client.Reader
	may    Permission
}

var errNotAllowed = errors.New("the viewer has no permission")

func (r restricted) Get(ctx context.Context, key client.ObjectKey, obj client.Object, options ...client.GetOption) error {
	resource, err := resourceOf(obj)
	if err != nil {
		return err
	}
	if !r.may(ctx, resource, key.Namespace, "") && !r.may(ctx, resource, key.Namespace, key.Name) {
		return apierrors.NewForbidden(resource, key.Name, errNotAllowed)
	}
	return r.reader.Get(ctx, key, obj, options...)
}

func (r restricted) List(ctx context.Context, list client.ObjectList, options ...client.ListOption) error {
	resource, err := resourceOf(list)
	if err != nil {
		return err
	}
	namespace := (&client.ListOptions{}).ApplyOptions(options).Namespace
	whole := r.may(ctx, resource, namespace, "")
	if !whole && namespace != "" {
		return apierrors.NewForbidden(resource, "", errNotAllowed)
	}
	if err := r.reader.List(ctx, list, options...); err != nil || whole {
		return err
	}
	items, err := meta.ExtractList(list)
	if err != nil {
		return err
	}
	items = slices.DeleteFunc(items, func(item runtime.Object) bool {
		obj := item.(client.Object)
		if obj.GetNamespace() == "" {
			return !r.may(ctx, resource, "", obj.GetName())
		}
		return !r.may(ctx, resource, obj.GetNamespace(), "")
	})
	if err := meta.SetList(list, items); err != nil || len(items) > 0 {
		return err
	}
	return apierrors.NewForbidden(resource, "", errNotAllowed)
}

func resourceOf(obj runtime.Object) (schema.GroupResource, error) {
	gvk, err := apiutil.GVKForObject(obj, apis.Scheme)
	gvk.Kind = strings.TrimSuffix(gvk.Kind, "List")
	plural, _ := meta.UnsafeGuessKindToResource(gvk) // It is right for every kind that a hub serves.
	return plural.GroupResource(), err
}
