package delivery

import (
	"context"
	"errors"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/apimachinery/pkg/util/sets"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	appsv1 "github.com/axlefleet/axle/apis/apps/v1"
	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/hub/placement"
)

type queue = workqueue.TypedRateLimitingInterface[reconcile.Request]

// Topics that an owner can follow, besides a placement.Ref and another owner's key.
type (
	anyCluster  struct{}
	policyTopic types.NamespacedName
)

// Source wakes a front end's owners whenever a pass might come out differently: for works, placements, clusters,
// policies, approvals, dependencies, deadlines and retries. Give it to builder.WatchesRawSource.
func (e *Engine) Source(owners schema.GroupKind) source.Source {
	return source.Func(func(_ context.Context, q queue) error {
		e.mu.Lock()
		defer e.mu.Unlock()
		e.queues[owners] = q
		return nil
	})
}

// Gathered wakes an owner on any update to itself, but at the pace of its other news. A front end that filters out its
// own status writes watches its kind with this too, so that a pass which read a stale status is followed by another.
func (e *Engine) Gathered() handler.EventHandler {
	return handler.Funcs{UpdateFunc: func(_ context.Context, update event.UpdateEvent, _ queue) {
		if key, err := e.keyOf(update.ObjectNew); err == nil {
			e.mu.Lock()
			defer e.mu.Unlock()
			e.nudgeLocked(key)
		}
	}}
}

func (e *Engine) watch(ctx context.Context, informers cache.Cache) error {
	placementChanged := func(before, after client.Object) {
		for _, obj := range []client.Object{before, after} {
			if ref, ok := placement.RefOf(obj); ok {
				e.notifyLocked(ref)
			}
		}
	}
	on := func(kind client.Object, changed func(before, after client.Object)) error {
		informer, err := informers.GetInformer(ctx, kind)
		if err != nil {
			return err
		}
		_, err = informer.AddEventHandler(e.locked(changed))
		return err
	}
	return errors.Join(
		on(&workv1.ManifestWork{}, e.workChanged),
		on(&clusterv1.ManagedCluster{}, e.clusterChanged),
		on(&clusterv1beta1.Placement{}, placementChanged),
		on(&clusterv1beta1.PlacementDecision{}, placementChanged),
		on(&appsv1.PlacementRule{}, placementChanged),
		on(&axlev1.Rollout{}, e.rolloutChanged),
		on(&axlev1.RolloutPolicy{}, func(before, after client.Object) {
			e.notifyLocked(policyTopic(client.ObjectKeyFromObject(latest(before, after))))
		}),
	)
}

// locked calls changed under the engine's lock. Before is nil for a new object, and after for one that is gone.
func (e *Engine) locked(changed func(before, after client.Object)) toolscache.ResourceEventHandler {
	call := func(before, after any) {
		if tombstone, ok := before.(toolscache.DeletedFinalStateUnknown); ok {
			before = tombstone.Obj
		}
		was, _ := before.(client.Object)
		is, _ := after.(client.Object)
		e.mu.Lock()
		defer e.mu.Unlock()
		changed(was, is)
	}
	return toolscache.ResourceEventHandlerFuncs{
		AddFunc:    func(obj any) { call(nil, obj) },
		UpdateFunc: call,
		DeleteFunc: func(obj any) { call(obj, nil) },
	}
}

func latest(before, after client.Object) client.Object {
	if after == nil {
		return before
	}
	return after
}

func (e *Engine) workChanged(before, after client.Object) {
	if version := latest(before, after).GetResourceVersion(); newer(version, e.worksSeen) {
		e.worksSeen = version
	}
	for _, work := range []client.Object{before, after} {
		if work == nil {
			continue
		}
		if key, ok := ownerOf(work); ok {
			e.nudgeLocked(key)
		}
	}
}

// newer orders two resourceVersions of one resource. Any is newer than none.
func newer(a, b string) bool {
	order, err := resourceversion.CompareResourceVersion(a, b)
	return b == "" || (err == nil && order > 0)
}

func (e *Engine) clusterChanged(before, after client.Object) {
	was, _ := before.(*clusterv1.ManagedCluster)
	is, _ := after.(*clusterv1.ManagedCluster)
	if was != nil && is != nil && standingOf(was) == standingOf(is) && maps.Equal(was.Labels, is.Labels) {
		return
	}
	e.notifyLocked(anyCluster{})
	name, wake := latest(before, after).GetName(), e.nudgeLocked
	if was != nil && is != nil && !maps.Equal(was.Labels, is.Labels) {
		wake = e.hurryLocked
	}
	for key, o := range e.owners {
		if _, found := slices.BinarySearch(o.clusters, name); found {
			wake(key)
		}
	}
}

func (e *Engine) rolloutChanged(before, after client.Object) {
	r := latest(before, after).(*axlev1.Rollout)
	key := ownerKey{schema.GroupKind{Group: r.Spec.Owner.Group, Kind: r.Spec.Owner.Kind}, types.NamespacedName{Namespace: r.Spec.Owner.Namespace, Name: r.Spec.Owner.Name}}
	switch o := e.owners[key]; {
	case after != nil || o == nil:
	case o.removed:
		e.forgetLocked(key)
	case o.saved != nil && o.saved.UID == r.UID:
		o.saved = nil
	}
	if after == nil || (before != nil && before.GetGeneration() != after.GetGeneration()) {
		e.wakeLocked(key, 0)
	}
}

// follow makes a topic wake an owner from now on. Call it before reading what the topic stands for.
func (e *Engine) follow(key ownerKey, topic any) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.followers[topic] == nil {
		e.followers[topic] = sets.New[ownerKey]()
	}
	e.followers[topic].Insert(key)
	e.ownerLocked(key).follows.Insert(topic)
}

func (e *Engine) notifyLocked(topic any) {
	for key := range e.followers[topic] {
		e.hurryLocked(key)
	}
}
