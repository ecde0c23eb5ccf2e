package backup

import (
	"compress/gzip"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/pkg/site"
	"github.com/axlefleet/axle/pkg/version"
)

const (
	pageSize = 200
	// payloadPageSize is small because a Payload is up to a megabyte.
	payloadPageSize = 16
	// workers is how many requests are under way at once.
	workers = 16
)

// Taken says what went into a backup.
type Taken struct {
	Objects int
	// Deleting names the objects that were left out because they are being deleted, which no restore could reproduce.
	Deleting []string
}

// snapshot reads a hub as it was at one revision of its store, so that no object lacks another that it refers to.
type snapshot struct {
	hub      client.Client
	revision string
}

// Take writes a backup of a hub, which may be running. It includes the Secrets and the like of further namespaces.
func Take(ctx context.Context, hub client.Client, out io.Writer, namespaces ...string) (Taken, error) {
	if err := refuseUnfinished(ctx, hub); err != nil {
		return Taken{}, err
	}
	for _, name := range namespaces {
		if err := hub.Get(ctx, client.ObjectKey{Name: name}, &corev1.Namespace{}); err != nil {
			return Taken{}, err
		}
	}
	endpoint, err := endpointOf(ctx, hub)
	if err != nil {
		return Taken{}, err
	}
	now := &corev1.NamespaceList{}
	if err := hub.List(ctx, now, client.Limit(1)); err != nil {
		return Taken{}, err
	}
	s := snapshot{hub, now.ResourceVersion}
	within := &scope{namespaces: sets.New(namespaces...).Insert(site.SharedNamespaces...), rendered: sets.New[string](), local: sets.New[string]()}
	kinds, err := s.survey(ctx, within)
	if err != nil {
		return Taken{}, err
	}
	w := &writer{Writer: gzip.NewWriter(out)}
	header := Header{Kind: headerKind, Format: Format, ID: rand.Text(), Axle: version.Axle(), Taken: time.Now().UTC().Truncate(time.Second), Hub: endpoint}
	if err := w.line(header); err != nil {
		return Taken{}, err
	}
	deleting, err := s.save(ctx, kinds, within, w)
	if err != nil {
		return Taken{}, err
	}
	return Taken{Objects: w.objects, Deleting: deleting}, w.Close()
}

// survey widens the scope to what the hub's own objects need, and returns every kind to save, in order.
func (s snapshot) survey(ctx context.Context, within *scope) ([]schema.GroupVersionKind, error) {
	own, err := ownKinds()
	if err != nil {
		return nil, err
	}
	if err := s.visitAll(ctx, own, within.widen); err != nil {
		return nil, err
	}
	others := append([]schema.GroupKind{namespaceKind}, companions...)
	for _, name := range sets.List(within.rendered) {
		if kind := schema.ParseGroupKind(name); !slices.Contains(others, kind) && !includes(own, kind) {
			others = append(others, kind)
		}
	}
	var kinds []schema.GroupVersionKind
	for _, kind := range others {
		if mapping, err := s.hub.RESTMapper().RESTMapping(kind); err == nil {
			kinds = append(kinds, mapping.GroupVersionKind)
		} else if !meta.IsNoMatchError(err) {
			return nil, err
		}
	}
	return append(kinds, own...), nil
}

func includes(kinds []schema.GroupVersionKind, kind schema.GroupKind) bool {
	return slices.ContainsFunc(kinds, func(k schema.GroupVersionKind) bool { return k.GroupKind() == kind })
}

// visitAll shows visit one object at a time, in no order. It reads only the metadata of all but the referrers.
func (s snapshot) visitAll(ctx context.Context, kinds []schema.GroupVersionKind, visit func(*object)) error {
	var mu sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(workers)
	for _, kind := range kinds {
		group.Go(func() error {
			return s.list(ctx, kind, slices.Contains(referrers, kind.GroupKind()), func(obj *object) error {
				mu.Lock()
				defer mu.Unlock()
				visit(obj)
				return nil
			})
		})
	}
	return group.Wait()
}

func (s snapshot) save(ctx context.Context, kinds []schema.GroupVersionKind, within *scope, w *writer) (deleting []string, err error) {
	for _, kind := range kinds {
		var byAge []*object
		err := s.list(ctx, kind, true, func(obj *object) error {
			switch {
			case !within.holds(obj):
			case obj.GetDeletionTimestamp() != nil:
				if deleting = append(deleting, describe(obj)); kindOf(obj) == namespaceKind {
					within.namespaces.Delete(obj.GetName())
				}
			case slices.Contains(singletons, kindOf(obj)):
				byAge = append(byAge, obj)
			default:
				return w.add(obj)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		slices.SortStableFunc(byAge, func(a, b *object) int { return a.GetCreationTimestamp().Compare(b.GetCreationTimestamp().Time) })
		for _, obj := range byAge {
			if err := w.add(obj); err != nil {
				return nil, err
			}
		}
	}
	return deleting, nil
}

// list visits the objects of a kind, or only their metadata, a page at a time. A kind that is not served has none.
func (s snapshot) list(ctx context.Context, kind schema.GroupVersionKind, whole bool, visit func(*object) error) error {
	options := &client.ListOptions{Limit: pageSize}
	if whole && kind.GroupKind() == payloadKind {
		options.Limit = payloadPageSize
	}
	if s.revision != "" {
		options.Raw = &metav1.ListOptions{ResourceVersion: s.revision, ResourceVersionMatch: metav1.ResourceVersionMatchExact}
	}
	for {
		var page client.ObjectList = &metav1.PartialObjectMetadataList{}
		if whole {
			page = &unstructured.UnstructuredList{}
		}
		page.GetObjectKind().SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
		if err := s.hub.List(ctx, page, options); meta.IsNoMatchError(err) {
			return nil
		} else if err != nil {
			return fmt.Errorf("listing %s: %w", kind.GroupKind(), err)
		}
		err := meta.EachListItem(page, func(item runtime.Object) error {
			content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(item)
			if err != nil {
				return err
			}
			obj := &object{Object: content}
			obj.SetGroupVersionKind(kind)
			return visit(obj)
		})
		if err != nil || page.GetContinue() == "" {
			return err
		}
		// The token carries the revision from here on.
		options.Raw, options.Continue = nil, page.GetContinue()
	}
}
