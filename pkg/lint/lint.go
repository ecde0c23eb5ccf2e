package lint

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/axlefleet/axle/apis"
	"github.com/axlefleet/axle/pkg/manifest"
)

// Options say what the files leave unsaid.
type Options struct {
	// Namespace is that of objects which name none. It defaults to "default".
	Namespace string
	// External are kinds that are kept elsewhere, so that a reference to one need not resolve.
	External []string
	// SiteKinds are the kinds that the hub lets site templates render, beyond the usual ones.
	SiteKinds []schema.GroupKind
	// ReleaseImage stands in for that of a ClusterImageSet which is not in the files.
	ReleaseImage string
}

// Check returns the faults of some documents, sorted. It changes them as an API server would.
func Check(ctx context.Context, documents []manifest.Document, options Options) ([]Finding, error) {
	r, err := load(ctx, documents, options)
	if err != nil {
		return nil, err
	}
	r.checkClaims(Error)
	manifest.Map(r.objects, func(o *object) error {
		r.checkReferences(o)
		return nil
	})
	return r.findings(), ctx.Err()
}

// Validate is Check without what depends on other objects.
func Validate(ctx context.Context, documents []manifest.Document) ([]Finding, error) {
	return ValidateIn(ctx, documents, "")
}

// ValidateIn is Validate with a namespace for the objects that name none.
func ValidateIn(ctx context.Context, documents []manifest.Document, namespace string) ([]Finding, error) {
	r, err := load(ctx, documents, Options{Namespace: namespace})
	if err != nil {
		return nil, err
	}
	return r.findings(), nil
}

// key identifies an object. It has no group, as references name none.
type key struct{ kind, namespace, name string }

// repository is the documents, each checked on its own, and indexed.
type repository struct {
	Options
	objects []*object
	byKey   map[key]*object
	// bound holds the namespaces that have a ManagedClusterSetBinding.
	bound     map[string]bool
	templates templateCache
}

func load(ctx context.Context, documents []manifest.Document, options Options) (*repository, error) {
	kinds, err := served()
	if err != nil {
		return nil, err
	}
	options.Namespace = cmp.Or(options.Namespace, metav1.NamespaceDefault)
	r := &repository{Options: options, byKey: map[key]*object{}, bound: map[string]bool{}}
	r.objects = manifest.Map(documents, func(d manifest.Document) *object {
		o := &object{Document: d}
		if ctx.Err() == nil {
			r.examine(ctx, kinds, o)
		}
		return o
	})
	for _, o := range r.objects {
		r.index(o)
	}
	return r, ctx.Err()
}

func (r *repository) examine(ctx context.Context, kinds catalog, o *object) {
	for _, repeat := range o.RepeatedKeys() {
		f := At(o.Document, Warning, repeat.Field, fmt.Sprintf("is also set on line %d, which is ignored", repeat.FirstLine),
			"remove one, or put --- between the two objects")
		if f.Line = repeat.Line; repeat.Field == "kind" {
			f.Severity = Error // a whole object is lost
		}
		o.findings = append(o.findings, f)
	}
	gvk := o.GroupVersionKind()
	compiled, isServed := kinds[gvk]
	switch {
	case gvk.Kind == "" && o.GetKind() != "" || gvk.Version == "":
		o.report(Error, "apiVersion", "is missing or malformed", "write it as GROUP/VERSION")
	case gvk.Kind == "":
		o.report(Error, "kind", "is required", "add it")
	case gvk.GroupKind() == LegacySite:
		o.report(Warning, "kind", "is input to a kustomize plugin, and a hub does not reconcile it", "run axle convert "+o.File)
	case !isServed:
		kinds.checkUnserved(o)
	default:
		definition, err := compiled()
		if err != nil {
			o.report(Error, "", err.Error(), "")
			return
		}
		definition.admit(ctx, o, r.Namespace)
		// An object that does not convert has a fault of type, which is reported.
		if typed, err := apis.Scheme.New(gvk); err == nil && runtime.DefaultUnstructuredConverter.FromUnstructured(o.Object, typed) == nil {
			o.typed = typed
			checkSpec(o)
		} else if err == nil && Count(o.findings, Error) == 0 {
			o.report(Error, "", "has a value that is out of range or malformed", "check its numbers, quantities and durations")
		}
	}
}

func (r *repository) index(o *object) {
	k := key{o.GetKind(), o.GetNamespace(), o.GetName()}
	if k.kind == "ManagedClusterSetBinding" {
		r.bound[k.namespace] = true
	}
	first := r.byKey[k]
	switch {
	case first == nil:
		r.byKey[k] = o
	// Overlays make several objects of one document, and a file may be reached twice.
	case o.typed == nil || k.name == "" || first.place() == o.place() || first.GetAPIVersion() != o.GetAPIVersion():
	case !reflect.DeepEqual(first.Object, o.Object):
		o.report(Error, "metadata.name", "is also defined, differently, at "+first.place(), "rename one of them, or remove it")
	}
}

// find looks an object up as a reference names it.
func (r *repository) find(kind, namespace, name string) *object {
	o := r.byKey[key{kind, namespace, name}]
	if o == nil && namespace == r.Namespace {
		return r.byKey[key{kind, "", name}]
	}
	return o
}

// need warns of a reference that does not resolve. It is no error, because the object may be on the hub already.
func (r *repository) need(o *object, path, kind, namespace, name string) {
	if name == "" || slices.Contains(r.External, kind) || r.find(kind, namespace, name) != nil {
		return
	}
	if namespace != "" {
		name = namespace + "/" + name
	}
	o.report(Warning, path, fmt.Sprintf("%s %s is not in these files", kind, name),
		fmt.Sprintf("add it or correct the name; if it is kept elsewhere, pass --external %s", kind))
}

func (r *repository) findings() []Finding {
	var findings []Finding
	for _, o := range r.objects {
		findings = append(findings, o.findings...)
	}
	return Sort(findings)
}
