package shard

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	toolscache "k8s.io/client-go/tools/cache"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	pageSize  = 5000
	cachePoll = 20 * time.Millisecond
	// cachePatience is above the longest pause of an informer that has lost its watch.
	cachePatience = 2 * time.Minute
)

// catchUp returns once the cache shows all that was written before the call, or with an error when ctx ends. Acting on an
// older view than the last holder's could send old content again, or overspend a rollout's budget.
func (r *Replica) catchUp(ctx context.Context) error {
	kinds := map[reflect.Type]client.Object{}
	for _, g := range r.gates {
		for _, kind := range append([]client.Object{g.Kind}, g.Inputs...) {
			kinds[reflect.TypeOf(kind)] = kind
		}
	}
	var group errgroup.Group
	for _, kind := range kinds {
		group.Go(func() error {
			return wait.PollUntilContextCancel(ctx, renewPeriod, true, func(ctx context.Context) (bool, error) {
				err := r.awaitCache(ctx, kind)
				if err != nil && ctx.Err() == nil {
					ctrl.LoggerFrom(ctx).Error(err, "New shards wait for the cache")
				}
				return err == nil, nil
			})
		})
	}
	return group.Wait()
}

func (r *Replica) awaitCache(ctx context.Context, kind client.Object) error {
	live, err := r.survey(ctx, kind)
	if err != nil {
		return err
	}
	informer, err := r.mgr.GetCache().GetInformer(ctx, kind)
	if err != nil {
		return err
	}
	store := informer.(toolscache.SharedIndexInformer).GetStore()
	err = wait.PollUntilContextTimeout(ctx, cachePoll, cachePatience, true, func(context.Context) (bool, error) {
		return !newer(live.newest, store.LastStoreSyncResourceVersion()) && !slices.ContainsFunc(store.List(), live.deleted), nil
	})
	if err != nil {
		return fmt.Errorf("the watch of %T is behind: %w", kind, err)
	}
	return nil
}

// survey is what the server had of one kind at one version. That version is etcd's, which the watch of a quiet kind may not
// reach for a minute, so the cache is compared with the objects themselves.
type survey struct {
	version, newest string
	objects         sets.Set[types.UID]
}

func (s survey) deleted(cached any) bool {
	obj := cached.(client.Object)
	return !s.objects.Has(obj.GetUID()) && !newer(obj.GetResourceVersion(), s.version)
}

func (r *Replica) survey(ctx context.Context, kind client.Object) (survey, error) {
	s := survey{objects: sets.New[types.UID]()}
	gvk, err := r.mgr.GetClient().GroupVersionKindFor(kind)
	if err != nil {
		return s, err
	}
	for next := ""; ; {
		var page metav1.PartialObjectMetadataList
		page.SetGroupVersionKind(listOf(gvk))
		if err := r.mgr.GetAPIReader().List(ctx, &page, client.Limit(pageSize), client.Continue(next)); err != nil {
			return s, fmt.Errorf("listing %s: %w", gvk.Kind, err)
		}
		for i := range page.Items {
			if s.objects.Insert(page.Items[i].UID); newer(page.Items[i].ResourceVersion, s.newest) {
				s.newest = page.Items[i].ResourceVersion
			}
		}
		if s.version, next = page.ResourceVersion, page.Continue; next == "" {
			return s, nil
		}
	}
}

// newer orders two resourceVersions of one resource. Any is newer than none.
func newer(a, b string) bool {
	order, err := resourceversion.CompareResourceVersion(a, b)
	return a != "" && b == "" || err == nil && order > 0
}
