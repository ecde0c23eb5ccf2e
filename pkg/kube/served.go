package kube

import (
	"context"
	"fmt"
	"sync"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	toolscache "k8s.io/client-go/tools/cache"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/manager"
)

// discoveryPoll paces the wait between a CRD's creation and its appearance in discovery, which cannot be watched.
const discoveryPoll = 100 * time.Millisecond

// WhenServed calls start once, after the manager has started, as soon as the server serves the custom resource.
// start may add controllers or watches, but not field indexes on informers of other kinds that are not yet served.
func WhenServed(mgr ctrl.Manager, resource schema.GroupVersionResource, start func(context.Context) error) error {
	return mgr.Add(manager.RunnableFunc(func(ctx context.Context) error {
		err := awaitServed(ctx, mgr, resource)
		if err == nil {
			err = start(ctx)
		}
		select {
		case <-ctx.Done():
			return nil
		default:
			return err
		}
	}))
}

func awaitServed(ctx context.Context, mgr ctrl.Manager, resource schema.GroupVersionResource) error {
	crds := &metav1.PartialObjectMetadata{}
	crds.SetGroupVersionKind(apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition"))
	informer, err := mgr.GetCache().GetInformer(ctx, crds)
	if err != nil {
		return fmt.Errorf("watching CRDs: %w", err)
	}
	created := make(chan struct{})
	announce := sync.OnceFunc(func() { close(created) })
	_, err = informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{AddFunc: func(obj any) {
		if crd, ok := obj.(metav1.Object); ok && crd.GetName() == resource.GroupResource().String() {
			announce()
		}
	}})
	if err != nil {
		return err
	}
	select {
	case <-created:
	case <-ctx.Done():
		return ctx.Err()
	}
	backoff := wait.Backoff{Duration: discoveryPoll, Factor: 1.2, Steps: 100, Cap: time.Minute}
	return backoff.DelayFunc().Until(ctx, true, true, func(context.Context) (bool, error) {
		_, err := mgr.GetRESTMapper().KindFor(resource)
		return err == nil, nil
	})
}
