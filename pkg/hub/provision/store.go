package provision

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	toolscache "k8s.io/client-go/tools/cache"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/axlefleet/axle/apis/siteconfig/v1alpha1"
	"github.com/axlefleet/axle/pkg/site"
)

var clusterImageSet = schema.GroupKind{Group: "hive.openshift.io", Kind: "ClusterImageSet"}

// objectStore holds the rendered objects of all sites, and the image sets. Unlike the manager's cache it keeps them
// as trimmed JSON, a tenth of the memory; it sees its own writes at once; and a change of status alone wakes nobody.
type objectStore struct {
	client  dynamic.Interface
	mapper  meta.RESTMapper
	tracker *tracker
	// done ends the watches. It is set before the first pass.
	done <-chan struct{}

	// synced holds a DoneChecker for each watched GroupKind.
	synced sync.Map

	mu      sync.Mutex
	records map[site.Key]*record
	owned   multimap[string, *record]
	// creating holds the objects being created for which no event has come yet.
	creating sets.Set[site.Key]
}

// record is one stored object. Its metadata holds only the names, UID and version.
type record struct {
	metav1.ObjectMeta
	key     site.Key
	owner   string
	made    bool
	content []byte
	settled string
}

func newObjectStore(mgr ctrl.Manager, tracker *tracker) (*objectStore, error) {
	client, err := dynamic.NewForConfigAndClient(mgr.GetConfig(), mgr.GetHTTPClient())
	return &objectStore{
		client: client, mapper: mgr.GetRESTMapper(), tracker: tracker,
		records: map[site.Key]*record{}, owned: multimap[string, *record]{}, creating: sets.New[site.Key](),
	}, err
}

// newRecord consumes obj.
func newRecord(obj *unstructured.Unstructured) (*record, error) {
	managers, _, _ := unstructured.NestedFieldNoCopy(obj.Object, "metadata", "managedFields")
	entries, _ := managers.([]any)
	r := &record{
		ObjectMeta: metav1.ObjectMeta{Namespace: obj.GetNamespace(), Name: obj.GetName(), UID: obj.GetUID(), ResourceVersion: obj.GetResourceVersion()},
		key:        site.Key{GroupKind: obj.GroupVersionKind().GroupKind(), Namespace: obj.GetNamespace(), Name: obj.GetName()},
		owner:      obj.GetLabels()[v1alpha1.OwnedByLabel],
		made: slices.ContainsFunc(entries, func(entry any) bool {
			fields, _ := entry.(map[string]any)
			return fields["manager"] == fieldManager
		}),
	}
	site.Trim(obj)
	obj.SetResourceVersion("")
	var err error
	r.content, err = json.Marshal(obj.Object)
	return r, err
}

func (r *record) live() (*site.Live, error) {
	obj := &unstructured.Unstructured{}
	err := json.Unmarshal(r.content, &obj.Object)
	obj.SetResourceVersion(r.ResourceVersion)
	return &site.Live{Unstructured: obj, Made: r.made, Settled: r.settled}, err
}

// watch makes sure that the store holds a kind. The error is a meta.NoKindMatchError if the hub does not serve it.
// Give a version where one is known: only that makes the mapper look for a version that is new to its group.
func (s *objectStore) watch(ctx context.Context, kind schema.GroupVersionKind) error {
	synced, err := s.startWatch(ctx, kind)
	if err != nil {
		return err
	}
	select {
	case <-synced.Done():
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (s *objectStore) startWatch(ctx context.Context, gvk schema.GroupVersionKind) (toolscache.DoneChecker, error) {
	kind := gvk.GroupKind()
	if synced, started := s.synced.Load(kind); started {
		return synced.(toolscache.DoneChecker), nil
	}
	mapping, err := s.mapper.RESTMapping(kind, gvk.Version)
	if err != nil {
		return nil, err
	}
	resource, selector := s.client.Resource(mapping.Resource), v1alpha1.OwnedByLabel
	if kind == clusterImageSet {
		selector = ""
	}
	// An informer that lacks the right would retry for ever, and never say so to a site.
	if _, err := resource.List(ctx, metav1.ListOptions{Limit: 1}); err != nil {
		return nil, fmt.Errorf("watching %s: %w", kind, err)
	}
	informer := s.newInformer(resource, selector)
	synced, started := s.synced.LoadOrStore(kind, informer.HasSyncedChecker())
	if !started {
		go informer.Run(s.done)
	}
	return synced.(toolscache.DoneChecker), nil
}

func (s *objectStore) newInformer(resource dynamic.ResourceInterface, selector string) toolscache.Controller {
	_, informer := toolscache.NewInformerWithOptions(toolscache.InformerOptions{
		ObjectType: &unstructured.Unstructured{},
		ListerWatcher: &toolscache.ListWatch{
			ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
				options.LabelSelector = selector
				return resource.List(ctx, options)
			},
			WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
				options.LabelSelector = selector
				return resource.Watch(ctx, options)
			},
		},
		Transform: func(item any) (any, error) {
			if obj, ok := item.(*unstructured.Unstructured); ok {
				return newRecord(obj)
			}
			return item, nil
		},
		Handler: toolscache.ResourceEventHandlerDetailedFuncs{
			AddFunc:    func(item any, initial bool) { s.observed(item.(*record), initial) },
			UpdateFunc: func(_, item any) { s.observed(item.(*record), false) },
			DeleteFunc: func(item any) {
				if missed, ok := item.(toolscache.DeletedFinalStateUnknown); ok {
					item = missed.Obj
				}
				s.removed(item.(*record).key, item.(*record))
			},
		},
	})
	return informer
}

func (s *objectStore) observed(r *record, initial bool) {
	s.mu.Lock()
	echo := s.creating.Has(r.key)
	s.creating.Delete(r.key)
	before, changed := s.put(r)
	s.mu.Unlock()
	if changed && !echo && !initial {
		s.tracker.changed(r.key, r.owner, before)
	}
}

// removed drops an object that is gone or has lost its label, unless the store knows of a later one.
func (s *objectStore) removed(key site.Key, last metav1.Object) {
	s.mu.Lock()
	r := s.records[key]
	dropped := r != nil && !newer(r.ResourceVersion, last.GetResourceVersion())
	if dropped {
		s.drop(r)
	}
	s.mu.Unlock()
	if dropped {
		s.tracker.changed(key, r.owner)
	}
}

// put stores a record unless a later one is known, and returns the former owner.
func (s *objectStore) put(r *record) (owner string, changed bool) {
	old := s.records[r.key]
	if old != nil {
		if !newer(r.ResourceVersion, old.ResourceVersion) {
			if r.ResourceVersion == old.ResourceVersion {
				r.content = old.content // The informer keeps r too.
			}
			return "", false
		}
		s.drop(old)
		owner = old.owner
	}
	if changed = old == nil || !bytes.Equal(old.content, r.content); !changed {
		r.settled = old.settled
	}
	s.records[r.key], s.owned[r.owner] = r, append(s.owned[r.owner], r)
	return owner, changed
}

func (s *objectStore) drop(r *record) {
	delete(s.records, r.key)
	s.owned.remove(r.owner, r)
}

// write runs a request that returns the object at key, stores the result, and notes that it answers digest.
func (s *objectStore) write(key site.Key, digest string, request func() (*unstructured.Unstructured, error)) error {
	s.mu.Lock()
	if s.records[key] == nil {
		s.creating.Insert(key)
	}
	s.mu.Unlock()
	obj, err := request()
	var r *record
	if err == nil {
		r, err = newRecord(obj)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	// If the watch was quicker and the object is not here, it is gone already.
	if err == nil && (s.creating.Has(key) || s.records[key] != nil) {
		s.put(r)
		if stored := s.records[key]; bytes.Equal(stored.content, r.content) {
			stored.settled = digest
		}
	}
	s.creating.Delete(key)
	return err
}

func (s *objectStore) holds(key site.Key) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.records[key] != nil
}

// get returns nil for an object that the store does not hold.
func (s *objectStore) get(key site.Key) (*site.Live, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r := s.records[key]; r != nil {
		return r.live()
	}
	return nil, nil
}

// labelled returns the objects that carry a site's label.
func (s *objectStore) labelled(owner string) (map[site.Key]*site.Live, error) {
	s.mu.Lock()
	records := make([]record, 0, len(s.owned[owner]))
	for _, r := range s.owned[owner] {
		records = append(records, *r)
	}
	s.mu.Unlock()
	live := make(map[site.Key]*site.Live, len(records))
	for i := range records {
		var err error
		if live[records[i].key], err = records[i].live(); err != nil {
			return nil, err
		}
	}
	return live, nil
}

// resource returns the client for an object, and refuses a namespace that does not suit its kind.
func (s *objectStore) resource(object site.Object) (dynamic.ResourceInterface, error) {
	mapping, err := s.mapper.RESTMapping(object.Key.GroupKind, object.GroupVersionKind().Version)
	if err != nil {
		return nil, err
	}
	if namespaced := mapping.Scope.Name() == meta.RESTScopeNameNamespace; namespaced != (object.Key.Namespace != "") {
		return nil, fmt.Errorf("metadata.namespace does not suit a kind whose scope is %s", mapping.Scope.Name())
	}
	return s.client.Resource(mapping.Resource).Namespace(object.Key.Namespace), nil
}
