package explain

import (
	"context"
	"fmt"
	"sync"
	"time"

	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	"github.com/axlefleet/axle/apis"
)

// follower is a reader that watches whatever has been listed through it, so that --watch costs the hub no polling.
type follower struct {
	client.Reader
	config *rest.Config
	// life ends the watches.
	life    context.Context //nolint:containedctx // Watches begin in List, and outlast it.
	cancel  context.CancelFunc
	running sync.WaitGroup
	// sources holds a func() (client.Reader, error) for each kind and namespace.
	sources sync.Map
	// changed holds the latest news: nil for a change, or why a watch broke.
	changed chan error
}

func newFollower(ctx context.Context, config *rest.Config, live client.Reader) *follower {
	f := &follower{Reader: live, config: config, changed: make(chan error, 1)}
	f.life, f.cancel = context.WithCancel(ctx)
	return f
}

func (f *follower) stop() {
	f.cancel()
	f.running.Wait()
}

// List implements client.Reader. What could not be listed at first is never tried again.
func (f *follower) List(ctx context.Context, list client.ObjectList, options ...client.ListOption) error {
	namespace := (&client.ListOptions{}).ApplyOptions(options).Namespace
	open, _ := f.sources.LoadOrStore(fmt.Sprintf("%T/%s", list, namespace), sync.OnceValues(func() (client.Reader, error) {
		// A cache would wait for ever on a list that is refused.
		if err := f.Reader.List(ctx, list, client.InNamespace(namespace), client.Limit(1)); err != nil {
			return nil, err
		}
		return f.watch(ctx, list, namespace)
	}))
	reader, err := open.(func() (client.Reader, error))()
	if err != nil {
		return err
	}
	return reader.List(ctx, list, options...)
}

func (f *follower) watch(ctx context.Context, list client.ObjectList, namespace string) (client.Reader, error) {
	options := cache.Options{
		Scheme: apis.Scheme, DefaultTransform: cache.TransformStripManagedFields(),
		DefaultWatchErrorHandler: func(_ context.Context, _ *toolscache.Reflector, err error) { f.tell(err) },
	}
	if namespace != "" {
		options.DefaultNamespaces = map[string]cache.Config{namespace: {}}
	}
	c, err := cache.New(f.config, options)
	if err != nil {
		return nil, err
	}
	kind, err := apiutil.GVKForObject(list, apis.Scheme)
	if err != nil {
		return nil, err
	}
	informer, err := c.GetInformerForKind(ctx, kind.GroupVersion().WithKind(kind.Kind[:len(kind.Kind)-len("List")]))
	if err != nil {
		return nil, err
	}
	if _, err := informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{
		AddFunc: func(any) { f.tell(nil) }, UpdateFunc: func(_, _ any) { f.tell(nil) }, DeleteFunc: func(any) { f.tell(nil) },
	}); err != nil {
		return nil, err
	}
	f.running.Go(func() { f.tell(c.Start(f.life)) })
	c.WaitForCacheSync(ctx)
	return c, ctx.Err()
}

func (f *follower) tell(news error) {
	select {
	case f.changed <- news:
	default:
	}
}

// await returns after a change, and no sooner than gap. The error is that of a broken watch, which is being retried.
func (f *follower) await(ctx context.Context, gap time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(gap):
	}
	select {
	case <-ctx.Done():
		return nil
	case news := <-f.changed:
		if ctx.Err() != nil {
			return nil //nolint:nilerr // Every watch breaks at the end.
		}
		return news
	}
}
