package agents

import (
	"context"
	"encoding/json"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	workclient "open-cluster-management.io/api/client/work/clientset/versioned/typed/work/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	runtimecache "sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/kube"
)

const (
	writeRetry = time.Second
	pretence   = "Simulated: nothing was applied"
)

// acknowledge answers a cluster's works as the klusterlet would, until ctx ends.
func acknowledge(ctx context.Context, hub *rest.Config, cluster string, fail func(*workv1.ManifestWork) string) error {
	works, err := workclient.NewForConfig(hub)
	if err != nil {
		return err
	}
	handle := func(obj any) {
		_ = wait.PollUntilContextCancel(ctx, writeRetry, true, func(ctx context.Context) (bool, error) {
			err := answer(ctx, works.ManifestWorks(cluster), obj.(*workv1.ManifestWork), fail)
			return client.IgnoreNotFound(kube.IgnoreConflict(err)) == nil, nil
		})
	}
	_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: cache.NewListWatchFromClient(works.RESTClient(), "manifestworks", cluster, fields.Everything()),
		ObjectType:    &workv1.ManifestWork{},
		Transform:     runtimecache.TransformStripManagedFields(),
		Handler:       cache.ResourceEventHandlerFuncs{AddFunc: handle, UpdateFunc: func(_, obj any) { handle(obj) }},
	})
	informer.RunWithContext(ctx)
	return nil
}

// answer makes at most one write; the event that follows brings the next.
func answer(ctx context.Context, works workclient.ManifestWorkInterface, seen *workv1.ManifestWork, fail func(*workv1.ManifestWork) string) (err error) {
	work := seen.DeepCopy()
	switch {
	case work.DeletionTimestamp != nil:
		if controllerutil.RemoveFinalizer(work, workv1.ManifestWorkFinalizer) {
			_, err = works.Update(ctx, work, metav1.UpdateOptions{})
		}
	case controllerutil.AddFinalizer(work, workv1.ManifestWorkFinalizer):
		_, err = works.Update(ctx, work, metav1.UpdateOptions{})
	default:
		var failure string
		if fail != nil {
			failure = fail(work)
		}
		if setStatus(work, failure); !equality.Semantic.DeepEqual(seen.Status, work.Status) {
			// As from the klusterlet, the manifests do not travel back.
			work.Spec = workv1.ManifestWorkSpec{}
			_, err = works.UpdateStatus(ctx, work, metav1.UpdateOptions{})
		}
	}
	return err
}

func setStatus(work *workv1.ManifestWork, failure string) {
	conditions := &work.Status.Conditions
	kube.SetCondition(conditions, work, workv1.WorkApplied, true, "AppliedManifestWorkComplete", pretence)
	kube.SetCondition(conditions, work, workv1.WorkAvailable, true, "ResourcesAvailable", pretence)
	reason, message := axlev1.WorkReasonHealthy, pretence
	if failure != "" {
		reason, message = axlev1.WorkReasonUnhealthy, failure
	}
	kube.SetCondition(conditions, work, workv1.WorkProgressing, failure != "", reason, message)
	kube.SetCondition(conditions, work, workv1.WorkDegraded, failure != "", reason, message)

	manifests := make([]workv1.ManifestCondition, len(work.Spec.Workload.Manifests))
	copy(manifests, work.Status.ResourceStatus.Manifests)
	for i, manifest := range work.Spec.Workload.Manifests {
		var obj metav1.PartialObjectMetadata
		// A manifest that names nothing is acknowledged as nothing.
		_ = json.Unmarshal(manifest.Raw, &obj)
		kind := obj.GroupVersionKind()
		resource, _ := meta.UnsafeGuessKindToResource(kind)
		manifests[i].ResourceMeta = workv1.ManifestResourceMeta{
			Ordinal: int32(i), Group: kind.Group, Version: kind.Version, Kind: kind.Kind, Resource: resource.Resource, Namespace: obj.Namespace, Name: obj.Name,
		}
		kube.SetCondition(&manifests[i].Conditions, work, workv1.ManifestApplied, true, "AppliedManifestComplete", pretence)
		kube.SetCondition(&manifests[i].Conditions, work, workv1.ManifestAvailable, true, "ResourceAvailable", pretence)
	}
	work.Status.ResourceStatus.Manifests = manifests
}
