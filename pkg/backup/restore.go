package backup

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/deploy"
	"github.com/axlefleet/axle/pkg/kube"
)

// Options adjusts a restore.
type Options struct {
	// DryRun stops after the checks.
	DryRun bool
	// Reimport has the hub import every cluster again that it has a credential for.
	Reimport bool
	// Progress is told of each step.
	Progress func(step string)
}

// Restored says how a restore went.
type Restored struct {
	// Resumed is set if an earlier restore of the same backup was unfinished.
	Resumed bool
	// Hub is the new hub, to compare with the archive's.
	Hub Endpoint
	// Kept names the objects that were there already, and were left as they are.
	Kept []string
	// Paused names the sites, hosts and rollouts that wait for a person.
	Paused []string
}

type restore struct {
	Options
	hub     client.Client
	archive *Archive
	own     []schema.GroupVersionKind
	marker  *corev1.ConfigMap

	mu sync.Mutex
	Restored
	// uids gives each object's new UID by its saved one, and kept holds the saved UIDs of those in Kept.
	uids map[types.UID]types.UID
	kept sets.Set[types.UID]
}

// Restore writes a backup onto an empty hub, whose controllers are stopped meanwhile.
// If it fails they stay stopped, and a second call with the same backup goes on.
func Restore(ctx context.Context, hub client.Client, archive *Archive, options Options) (Restored, error) {
	r := &restore{
		Options: options, hub: client.WithFieldOwner(hub, "axle-restore"), archive: archive, uids: map[types.UID]types.UID{}, kept: sets.New[types.UID](),
		marker: &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: markerKey.Namespace, Name: markerKey.Name}},
	}
	if err := r.check(ctx); err != nil || r.DryRun {
		return r.Restored, err
	}
	for _, step := range []struct {
		name string
		run  func(context.Context) error
	}{
		{"Stopping the hub", r.stopHub},
		{"Writing the objects", func(ctx context.Context) error { return r.each(ctx, r.write) }},
		{"Linking them to their owners", func(ctx context.Context) error { return r.each(ctx, r.release) }},
		{"Starting the hub", r.startHub},
	} {
		r.Progress(step.name)
		if err := step.run(ctx); err != nil {
			return r.Restored, fmt.Errorf("%w\nthe restore is unfinished, and the hub stays stopped; run the same command again to go on", err)
		}
	}
	if r.Resumed {
		r.Kept = nil // What the first run released cannot be told from what it found.
	}
	return r.Restored, nil
}

func (r *restore) check(ctx context.Context) (err error) {
	if r.own, err = ownKinds(); err != nil {
		return err
	}
	if r.Hub, err = endpointOf(ctx, r.hub); err != nil {
		return err
	}
	var missing []string
	for kind := range r.archive.Counts {
		if _, err := r.hub.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version); meta.IsNoMatchError(err) {
			missing = append(missing, kind.Kind+" of "+kind.GroupVersion().String())
		} else if err != nil {
			return err
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("the backup holds kinds that the hub does not serve: %s; install what serves them first", kube.Names(missing))
	}
	switch err := r.hub.Get(ctx, markerKey, r.marker); {
	case client.IgnoreNotFound(err) != nil:
		return err
	case err != nil:
		return r.checkEmpty(ctx)
	case r.marker.Data[idKey] != r.archive.ID:
		return fmt.Errorf("the hub holds part of another backup, with ID %s; finish restoring that one, or start from an empty hub", r.marker.Data[idKey])
	}
	r.Resumed = true
	return nil
}

// furniture names what a hub makes by itself, besides the ManagedCluster of its own cluster.
var furniture = []string{
	"ManagedClusterSet default", "ManagedClusterSet global", "ManagedClusterSet fleet-local", "ManagedClusterSet fleet-default",
	"Cluster fleet-local/local", "ClusterGroup fleet-local/default", "ClusterReport local-cluster/cluster",
}

func (r *restore) checkEmpty(ctx context.Context) error {
	var found []string
	err := snapshot{hub: r.hub}.visitAll(ctx, r.own, func(obj *object) {
		if !isLocal(obj) && !slices.Contains(furniture, describe(obj)) {
			found = append(found, describe(obj))
		}
	})
	if err == nil && len(found) > 0 {
		err = fmt.Errorf("the hub is not empty: it has %s; restore onto a hub that axle init or axle up has just made", kube.Names(found))
	}
	return err
}

// each runs do on every object, adapted. Those of one kind go side by side, and the next kind waits for them.
func (r *restore) each(ctx context.Context, do func(context.Context, *object) error) error {
	var group errgroup.Group
	group.SetLimit(workers)
	// Requests that are under way when another fails may end.
	failed, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var last schema.GroupKind
	err := r.archive.each(func(obj *object) error {
		ranked := kindOf(obj) == last && slices.Contains(singletons, last)
		if ranked || kindOf(obj) != last {
			_ = group.Wait() // The context has the cause.
		}
		if last = kindOf(obj); ranked {
			// Age is counted in seconds, and the oldest must be so again.
			time.Sleep(time.Second)
		}
		group.Go(func() error {
			err := r.archive.adapt(obj, r.Reimport)
			if err == nil {
				err = do(ctx, obj)
			}
			if err != nil {
				stop(fmt.Errorf("restoring %s: %w", describe(obj), err))
			}
			return nil
		})
		return context.Cause(failed)
	})
	_ = group.Wait()
	if err != nil {
		return err
	}
	return context.Cause(failed)
}

// write creates an object in its held form, and gives it its status.
func (r *restore) write(ctx context.Context, saved *object) error {
	if kindOf(saved) == payloadKind {
		// It has no status or owner, and its name vouches for the content of one that exists.
		return client.IgnoreAlreadyExists(r.hub.Create(ctx, anew(saved)))
	}
	live, err := r.put(ctx, saved)
	if err != nil {
		return err
	}
	ours := live.GetAnnotations()[heldAnnotation] != ""
	r.mu.Lock()
	if r.uids[saved.GetUID()] = live.GetUID(); !ours {
		r.kept.Insert(saved.GetUID())
		r.Kept = append(r.Kept, describe(saved))
	}
	if r.archive.staysPaused(saved) && (ours || r.Resumed) {
		r.Paused = append(r.Paused, describe(saved))
	}
	r.mu.Unlock()
	if !ours || saved.Object["status"] == nil {
		return nil
	}
	patch, err := mergePatch(map[string]any{"status": statusAt(saved, live.GetGeneration())})
	if err != nil {
		return err
	}
	// A kind with no status subresource took its status with the object.
	return client.IgnoreNotFound(r.hub.Status().Patch(ctx, live, patch))
}

// put creates an object, or returns the one that is there, after replacing it if the backup has the last word on it.
func (r *restore) put(ctx context.Context, saved *object) (*object, error) {
	wanted, err := held(saved)
	if err != nil {
		return nil, err
	}
	live := wanted.DeepCopy()
	// Admission goes before storage, so an object that exists may be refused for another reason.
	refusal := r.hub.Create(ctx, live)
	if refusal == nil {
		return live, nil
	}
	kind := kindOf(saved)
	replace := includes(r.own, kind) || kind == namespaceKind || kind == configMapKind && saved.GetNamespace() == deploy.HubNamespace
	return live, retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		if err := r.hub.Get(ctx, client.ObjectKeyFromObject(saved), live); err != nil {
			return errors.Join(refusal, client.IgnoreNotFound(err))
		}
		if !replace {
			return nil
		}
		next := wanted.DeepCopy()
		next.SetResourceVersion(live.GetResourceVersion())
		if kind == namespaceKind {
			// Its installer may have set the pod security level, and its cluster a range of user IDs.
			next.SetLabels(labels.Merge(next.GetLabels(), live.GetLabels()))
			next.SetAnnotations(labels.Merge(next.GetAnnotations(), live.GetAnnotations()))
		}
		*live = *next
		return r.hub.Update(ctx, live)
	})
}

func (r *restore) release(ctx context.Context, saved *object) error {
	if r.kept.Has(saved.GetUID()) || kindOf(saved) == payloadKind {
		return nil
	}
	changes, err := release(saved, r.uids)
	if err != nil {
		return err
	}
	patch, err := mergePatch(changes)
	if err != nil {
		return err
	}
	// What is gone already was deleted by its own controller.
	return client.IgnoreNotFound(r.hub.Patch(ctx, saved, patch))
}

func mergePatch(changes map[string]any) (client.Patch, error) {
	encoded, err := json.Marshal(changes)
	return client.RawPatch(types.MergePatchType, encoded), err
}
