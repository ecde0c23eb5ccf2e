package console

import (
	"context"
	"fmt"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"
	workv1alpha1 "open-cluster-management.io/api/work/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/apis"
	appsv1 "github.com/axlefleet/axle/apis/apps/v1"
	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
	sitev1 "github.com/axlefleet/axle/apis/siteconfig/v1alpha1"
	tenantv1 "github.com/axlefleet/axle/apis/tenantoperator/v1beta3"
	"github.com/axlefleet/axle/pkg/explain"
	"github.com/axlefleet/axle/pkg/hub/delivery"
	"github.com/axlefleet/axle/pkg/kube"
)

const (
	requestTimeout = 10 * time.Second
	probeInterval  = 2 * time.Second
)

// store watches the kinds that pages list, so that a page costs the hub almost nothing.
type store struct {
	config *rest.Config
	live   client.Client
	cache  cache.Cache
	kinds  []client.Object
	// watched holds the names of the Go types that the cache has in full.
	watched sync.Map
	// warm is closed when each kind has been tried.
	warm chan struct{}
	// lost is set while the hub does not answer.
	lost atomic.Bool

	mu      sync.Mutex
	version uint64
	changed chan struct{}
}

func newStore(config *rest.Config) (s *store, err error) {
	s = &store{config: kube.Unthrottled(config), warm: make(chan struct{}), changed: make(chan struct{}), kinds: []client.Object{
		&clusterv1.ManagedCluster{}, &clusterv1beta1.Placement{}, &clusterv1beta1.PlacementDecision{}, &sitev1.ClusterInstance{},
		&workv1.ManifestWork{}, &workv1alpha1.ManifestWorkReplicaSet{}, &appsv1.Subscription{}, &appsv1.PlacementRule{},
		&fleetv1.GitRepo{}, &fleetv1.HelmOp{}, &axlev1.Rollout{}, &axlev1.ManagedNamespace{}, &tenantv1.Tenant{},
	}}
	if s.live, err = kube.NewClient(config); err != nil {
		return nil, err
	}
	s.cache, err = cache.New(s.config, cache.Options{
		Scheme: apis.Scheme, Mapper: s.live.RESTMapper(), SyncPeriod: new(time.Duration(0)),
		ByObject: delivery.Cache(), DefaultTransform: cache.TransformStripManagedFields(),
	})
	return s, err
}

func (s *store) run(ctx context.Context) error {
	hub, err := discovery.NewDiscoveryClientForConfig(s.config)
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return s.cache.Start(ctx) })
	group.Go(func() error {
		wait.UntilWithContext(ctx, func(ctx context.Context) {
			err := hub.RESTClient().Get().AbsPath("/version").Timeout(requestTimeout).Do(ctx).Error()
			if lost := err != nil; s.lost.Swap(lost) != lost {
				s.touch()
			}
		}, probeInterval)
		return nil
	})
	s.cache.WaitForCacheSync(ctx)
	var watches errgroup.Group
	for _, kind := range s.kinds {
		watches.Go(func() error { return s.watch(ctx, kind) })
	}
	group.Go(func() error {
		defer close(s.warm)
		if err := watches.Wait(); ctx.Err() == nil {
			return err
		}
		return nil
	})
	return group.Wait()
}

// watch caches a kind, unless the hub lacks it or the console may not list all of it: a cache would wait for ever.
func (s *store) watch(ctx context.Context, kind client.Object) error {
	gvk, err := s.live.GroupVersionKindFor(kind)
	if err != nil {
		return err
	}
	probe := &metav1.PartialObjectMetadataList{}
	probe.SetGroupVersionKind(gvk)
	switch err := s.live.List(ctx, probe, client.Limit(1)); {
	case apierrors.IsForbidden(err), meta.IsNoMatchError(err):
		return nil
	case err != nil:
		return fmt.Errorf("reading %s objects: %w", gvk.Kind, err)
	}
	informer, err := s.cache.GetInformer(ctx, kind)
	if err != nil {
		return err
	}
	if _, works := kind.(*workv1.ManifestWork); works {
		if err := explain.Index(ctx, s.cache); err != nil {
			return err
		}
	}
	s.watched.Store(typeName(kind), true)
	_, err = informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{
		AddFunc: func(any) { s.touch() }, UpdateFunc: func(_, _ any) { s.touch() }, DeleteFunc: func(any) { s.touch() },
	})
	return err
}

// typeName is the same for an object and a list of them.
func typeName(obj runtime.Object) string {
	t := reflect.TypeOf(obj).Elem()
	return t.PkgPath() + "." + strings.TrimSuffix(t.Name(), "List")
}

// touch wakes the pages that wait for a change.
func (s *store) touch() {
	s.mu.Lock()
	defer s.mu.Unlock()
	close(s.changed)
	s.version, s.changed = s.version+1, make(chan struct{})
}

// now names the present state, and gives a channel that is closed when that is past.
func (s *store) now() (version string, changed <-chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return fmt.Sprint(s.version), s.changed
}

// reader reads the kinds that a store watches from cached, and all others from live.
type reader struct {
	store        *store
	cached, live client.Reader
}

func (r reader) of(obj runtime.Object) client.Reader {
	if _, watched := r.store.watched.Load(typeName(obj)); watched {
		return r.cached
	}
	return r.live
}

// Get implements client.Reader.
func (r reader) Get(ctx context.Context, key client.ObjectKey, obj client.Object, options ...client.GetOption) error {
	return r.of(obj).Get(ctx, key, obj, options...)
}

// List implements client.Reader.
func (r reader) List(ctx context.Context, list client.ObjectList, options ...client.ListOption) error {
	return r.of(list).List(ctx, list, options...)
}
