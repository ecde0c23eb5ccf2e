package mirror

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Matching is the Source of the objects of one kind, in all namespaces, that pass a label and a field selector.
func Matching(c client.WithWatch, kind client.ObjectList, labels, fields string) Source {
	fresh := func() client.ObjectList { return kind.DeepCopyObject().(client.ObjectList) }
	narrow := func(o metav1.ListOptions) *client.ListOptions {
		o.LabelSelector, o.FieldSelector = labels, fields
		return &client.ListOptions{Raw: &o, Limit: o.Limit, Continue: o.Continue}
	}
	return Source{
		List: func(ctx context.Context, o metav1.ListOptions) (runtime.Object, error) {
			list := fresh()
			return list, c.List(ctx, list, narrow(o))
		},
		Watch: func(ctx context.Context, o metav1.ListOptions) (watch.Interface, error) {
			return c.Watch(ctx, fresh(), narrow(o))
		},
	}
}
