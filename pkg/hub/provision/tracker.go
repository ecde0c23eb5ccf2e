package provision

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/axlefleet/axle/apis/siteconfig/v1alpha1"
	"github.com/axlefleet/axle/pkg/site"
)

type (
	queue    = workqueue.TypedRateLimitingInterface[reconcile.Request]
	siteName = types.NamespacedName
)

// discoveryDelays repeat the news of a CRD: discovery follows a moment later, and cannot be watched.
var discoveryDelays = []time.Duration{0, 250 * time.Millisecond, time.Second, 5 * time.Second}

// tracker knows what each site's last pass read, and wakes the site when any of it changes.
// A pass names a thing before it reads it, so no change falls between the two.
type tracker struct {
	mu      sync.Mutex
	queue   queue
	readers multimap[site.Key, siteName]
	sites   map[siteName]*tracked
}

// multimap keeps lists, not sets: nearly every key has one value, and a set for each would be many times larger.
type multimap[K, V comparable] map[K][]V

func (m multimap[K, V]) remove(key K, value V) {
	if m[key] = slices.DeleteFunc(m[key], func(v V) bool { return v == value }); len(m[key]) == 0 {
		delete(m, key)
	}
}

type tracked struct {
	reads []site.Key
	// version is the ClusterInstance's resourceVersion after the last pass.
	version string
	// woken is set when something other than the ClusterInstance calls for a pass.
	woken bool
}

func newTracker() *tracker {
	return &tracker{readers: multimap[site.Key, siteName]{}, sites: map[siteName]*tracked{}}
}

func (t *tracker) start(q queue) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.queue = q
}

// begin starts a pass unless the event was only the echo of the last one. It also reports if the cache is behind that pass.
func (t *tracker) begin(name siteName, cached string) (needed, stale bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	last, known := t.sites[name]
	if known && !last.woken && !newer(cached, last.version) {
		return false, false
	}
	t.drop(name)
	t.sites[name] = &tracked{}
	return true, known && newer(last.version, cached)
}

// end records the version that a pass left, and whether another is due without a new event.
func (t *tracker) end(name siteName, version string, again bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	last := t.sites[name]
	last.version, last.woken = version, last.woken || again
}

func (t *tracker) forget(name siteName) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.drop(name)
}

func (t *tracker) drop(name siteName) {
	if last, known := t.sites[name]; known {
		for _, key := range last.reads {
			t.readers.remove(key, name)
		}
		delete(t.sites, name)
	}
}

// reads makes a site depend on key until its next pass.
func (t *tracker) reads(name siteName, key site.Key) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if current := t.sites[name]; !slices.Contains(current.reads, key) {
		current.reads, t.readers[key] = append(current.reads, key), append(t.readers[key], name)
	}
}

// changed wakes the sites that read key, and those that the owned-by labels name.
func (t *tracker) changed(key site.Key, owners ...string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, name := range t.readers[key] {
		t.wake(name)
	}
	for _, owner := range owners {
		namespace, name, _ := strings.Cut(owner, "_")
		t.wake(siteName{Namespace: namespace, Name: name})
	}
}

// wake skips a site that has had no pass yet, as its first is still to come.
func (t *tracker) wake(name siteName) {
	if last, known := t.sites[name]; known {
		last.woken = true
		t.queue.Add(reconcile.Request{NamespacedName: name})
	}
}

func coreKey(kind, namespace, name string) site.Key {
	return site.Key{GroupKind: schema.GroupKind{Kind: kind}, Namespace: namespace, Name: name}
}

// groupKey stands for the CRDs of an API group.
func groupKey(group string) site.Key { return site.Key{GroupKind: schema.GroupKind{Group: group}} }

// handler passes on the changes to a core kind.
func (t *tracker) handler(kind string) handler.EventHandler {
	return onChange(func(obj client.Object) {
		t.changed(coreKey(kind, obj.GetNamespace(), obj.GetName()))
		if _, preserved := obj.GetLabels()[v1alpha1.PreserveLabel]; preserved {
			t.changed(preservedKey(obj.GetNamespace()))
		}
	})
}

func (t *tracker) crdHandler() handler.EventHandler {
	return onChange(func(crd client.Object) {
		_, group, _ := strings.Cut(crd.GetName(), ".")
		for _, delay := range discoveryDelays {
			time.AfterFunc(delay, func() { t.changed(groupKey(group)) })
		}
	})
}

// onChange skips the initial list, which every pass sees anyway.
func onChange(notify func(client.Object)) handler.EventHandler {
	return handler.Funcs{
		CreateFunc: func(_ context.Context, e event.CreateEvent, _ queue) {
			if !e.IsInInitialList {
				notify(e.Object)
			}
		},
		UpdateFunc: func(_ context.Context, e event.UpdateEvent, _ queue) { notify(e.ObjectNew) },
		DeleteFunc: func(_ context.Context, e event.DeleteEvent, _ queue) { notify(e.Object) },
	}
}

// newer compares resourceVersions of one resource, which are decimal numbers.
func newer(a, b string) bool { return len(a) > len(b) || len(a) == len(b) && a > b }
