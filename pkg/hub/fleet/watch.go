package fleet

import (
	"context"
	"errors"
	"maps"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// batchDelay gathers a burst of changes to deployments into one write of each summary.
const batchDelay = 300 * time.Millisecond

type queue = workqueue.TypedRateLimitingInterface[reconcile.Request]

// passing marks a fault that a retry may clear, where most are for the user to fix.
type passing struct{ error }

func (p passing) Unwrap() error { return p.error }

// retryable returns err if it is worth a retry. Any other fault has become a condition, and every input is watched.
func retryable(err error) error {
	if errors.As(err, &passing{}) {
		return err
	}
	return nil
}

// reconciler runs pass on the object that a request names, or gone, which may be nil, if there is none.
// A pass that loses a race is run again without noise.
func reconciler[T any, P interface {
	*T
	client.Object
}](c client.Client, pass func(context.Context, P) (time.Duration, error), gone func(client.ObjectKey)) reconcile.Func {
	return func(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
		obj := P(new(T))
		if err := c.Get(ctx, request.NamespacedName, obj); err != nil {
			if apierrors.IsNotFound(err) && gone != nil {
				gone(request.NamespacedName)
			}
			return reconcile.Result{}, client.IgnoreNotFound(err)
		}
		wait, err := pass(ctx, obj)
		switch {
		case apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err):
			return reconcile.Result{RequeueAfter: batchDelay}, nil
		case err != nil:
			return reconcile.Result{}, err
		}
		return reconcile.Result{RequeueAfter: wait}, nil
	}
}

// untimed adapts a pass that has no deadline.
func untimed[P any](pass func(context.Context, P) error) func(context.Context, P) (time.Duration, error) {
	return func(ctx context.Context, obj P) (time.Duration, error) { return 0, pass(ctx, obj) }
}

// edited passes every event but a change of status or finalizers alone.
var edited = builder.WithPredicates(predicate.Funcs{UpdateFunc: wasEdited})

func wasEdited(e event.UpdateEvent) bool {
	return e.ObjectOld.GetGeneration() != e.ObjectNew.GetGeneration() || e.ObjectOld.GetUID() != e.ObjectNew.GetUID() ||
		!maps.Equal(e.ObjectOld.GetLabels(), e.ObjectNew.GetLabels()) || !maps.Equal(e.ObjectOld.GetAnnotations(), e.ObjectNew.GetAnnotations())
}

// batched enqueues what an event maps to once delay has passed since the first such event.
func batched(delay func() time.Duration, requests handler.MapFunc) handler.EventHandler {
	add := func(ctx context.Context, q queue, objects ...client.Object) {
		for _, obj := range objects {
			for _, request := range requests(ctx, obj) {
				q.AddAfter(request, delay())
			}
		}
	}
	return handler.Funcs{
		CreateFunc: func(ctx context.Context, e event.CreateEvent, q queue) { add(ctx, q, e.Object) },
		UpdateFunc: func(ctx context.Context, e event.UpdateEvent, q queue) { add(ctx, q, e.ObjectOld, e.ObjectNew) },
		DeleteFunc: func(ctx context.Context, e event.DeleteEvent, q queue) { add(ctx, q, e.Object) },
	}
}

func briefly() time.Duration { return batchDelay }

func requestFor(namespace, name string) []reconcile.Request {
	if name == "" {
		return nil
	}
	return []reconcile.Request{{NamespacedName: client.ObjectKey{Namespace: namespace, Name: name}}}
}

// requests lists cached objects, for an event handler, which must not wait for writes.
func (h *hub) requests(ctx context.Context, list client.ObjectList, keep func(client.Object) bool, options ...client.ListOption) []reconcile.Request {
	var requests []reconcile.Request
	err := h.client.List(ctx, list, append(options, client.UnsafeDisableDeepCopy)...)
	if err == nil {
		err = meta.EachListItem(list, func(item runtime.Object) error {
			if obj, ok := item.(client.Object); ok && (keep == nil || keep(obj)) {
				requests = append(requests, requestFor(obj.GetNamespace(), obj.GetName())...)
			}
			return nil
		})
	}
	if err != nil && ctx.Err() == nil {
		log.FromContext(ctx).Error(err, "Listing the objects that an event concerns")
	}
	return requests
}

// inWorkspace maps an object to all of list's kind in its namespace. One in the system namespace concerns every workspace.
func (h *hub) inWorkspace(list client.ObjectList) handler.MapFunc {
	return func(ctx context.Context, obj client.Object) []reconcile.Request {
		namespace := obj.GetNamespace()
		if namespace == systemNamespace {
			namespace = ""
		}
		fresh, _ := list.DeepCopyObject().(client.ObjectList)
		return h.requests(ctx, fresh, nil, client.InNamespace(namespace))
	}
}

// toSource maps a Bundle or BundleDeployment to the GitRepo or HelmOp that label names.
func toSource(label string) handler.MapFunc {
	return func(_ context.Context, obj client.Object) []reconcile.Request {
		return requestFor(bundleOf(obj).Namespace, obj.GetLabels()[label])
	}
}
