package delivery

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	workv1 "open-cluster-management.io/api/work/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/payload"
)

// cacheLag is how long the store trusts its own writes over its cache.
const cacheLag = 10 * time.Second

// payloadStore keeps archives on the hub while a work or a rollout's history refers to them. It caches only their names.
type payloadStore struct {
	client   client.Client
	live     client.Reader
	grace    time.Duration
	creating singleflight.Group

	mu sync.Mutex
	// used is when each digest was last needed, or first seen by the collector.
	used map[string]time.Time
	// changed holds the latest creations and deletions.
	changed map[string]payloadChange
}

type payloadChange struct {
	at     time.Time
	exists bool
}

func newPayloadStore(mgr ctrl.Manager, grace time.Duration) *payloadStore {
	return &payloadStore{
		client: mgr.GetClient(), live: mgr.GetAPIReader(), grace: grace,
		used: map[string]time.Time{}, changed: map[string]payloadChange{},
	}
}

var payloadKind = axlev1.GroupVersion.WithKind("Payload")

// has tells whether an archive is stored, and keeps the collector away from it for the grace period.
// Without more chunks to look for, it goes by the first.
func (s *payloadStore) has(ctx context.Context, digest string, more ...string) bool {
	s.mu.Lock()
	s.used[digest] = time.Now()
	change := s.changed[digest]
	s.mu.Unlock()
	if time.Since(change.at) < cacheLag {
		return change.exists
	}
	return !slices.ContainsFunc(append(more, digest), func(chunk string) bool {
		return s.client.Get(ctx, client.ObjectKey{Name: chunk}, payloadMetadata()) != nil
	})
}

func payloadMetadata() *metav1.PartialObjectMetadata {
	chunk := &metav1.PartialObjectMetadata{}
	chunk.SetGroupVersionKind(payloadKind)
	return chunk
}

func (s *payloadStore) store(ctx context.Context, archives ...*payload.Archive) error {
	for _, archive := range archives {
		_, err, _ := s.creating.Do(archive.Digest, func() (any, error) {
			if s.has(ctx, archive.Digest, archive.ChunkNames()[1:]...) {
				return nil, nil
			}
			return nil, s.create(ctx, archive)
		})
		if err != nil {
			return fmt.Errorf("storing Payload %s: %w", archive.Digest, err)
		}
	}
	return nil
}

// create writes the first chunk last, so that its presence shows the archive to be whole.
func (s *payloadStore) create(ctx context.Context, archive *payload.Archive) error {
	create := func(chunk *axlev1.Payload) error { return client.IgnoreAlreadyExists(s.client.Create(ctx, chunk)) }
	chunks := archive.Chunks()
	if err := kube.Each(writers, chunks[1:], create); err != nil {
		return err
	}
	if err := create(chunks[0]); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.changed[archive.Digest] = payloadChange{time.Now(), true}
	return nil
}

// forget keeps the memory of a replica that does not collect from growing.
func (s *payloadStore) forget(digest string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.used, digest)
	delete(s.changed, digest)
}

func (s *payloadStore) load(ctx context.Context, digest string) (payload.Files, error) {
	return payload.Unpack(digest, func(name string) (*axlev1.Payload, error) {
		chunk := &axlev1.Payload{}
		return chunk, s.live.Get(ctx, client.ObjectKey{Name: name}, chunk)
	})
}

func (s *payloadStore) collectPeriodically(ctx context.Context) error {
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		if err := s.collect(ctx); err != nil && ctx.Err() == nil {
			ctrl.LoggerFrom(ctx).Error(err, "Collecting unused Payloads")
		}
	}, s.grace/2)
	return nil
}

// collect deletes the archives that nothing has referred to for the whole grace period.
// The period starts afresh with the process, so a hub that is being restored loses nothing.
func (s *payloadStore) collect(ctx context.Context) error {
	var stored metav1.PartialObjectMetadataList
	stored.SetGroupVersionKind(payloadKind.GroupVersion().WithKind("PayloadList"))
	if err := s.client.List(ctx, &stored, client.HasLabels{axlev1.PayloadDigestLabel}); err != nil {
		return err
	}
	needed, err := s.referenced(ctx)
	if err != nil {
		return err
	}
	chunks := map[string][]string{}
	for _, chunk := range stored.Items {
		if digest, _, more := strings.Cut(chunk.Name, "-"); more {
			chunks[digest] = append(chunks[digest], chunk.Name)
		} else {
			chunks[digest] = append([]string{digest}, chunks[digest]...)
		}
	}
	var errs []error
	for digest, names := range chunks {
		errs = append(errs, s.sweep(ctx, digest, names, needed.Has(digest)))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.changed, func(_ string, change payloadChange) bool { return time.Since(change.at) > cacheLag })
	maps.DeleteFunc(s.used, func(digest string, at time.Time) bool { return chunks[digest] == nil && time.Since(at) > s.grace })
	return errors.Join(errs...)
}

// sweep deletes one archive, first chunk first, if it is unused. The lock keeps a pass from relying on it meanwhile.
func (s *payloadStore) sweep(ctx context.Context, digest string, chunks []string, needed bool) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if needed || s.used[digest].IsZero() {
		s.used[digest] = time.Now()
	}
	if time.Since(s.used[digest]) < s.grace {
		return nil
	}
	s.changed[digest] = payloadChange{at: time.Now()}
	for _, name := range chunks {
		if err := s.client.Delete(ctx, &axlev1.Payload{ObjectMeta: metav1.ObjectMeta{Name: name}}); client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}

func (s *payloadStore) referenced(ctx context.Context) (sets.Set[string], error) {
	var rollouts axlev1.RolloutList
	var works workv1.ManifestWorkList
	err := errors.Join(s.client.List(ctx, &rollouts, client.UnsafeDisableDeepCopy), s.client.List(ctx, &works, client.UnsafeDisableDeepCopy))
	digests := sets.New[string]()
	for i := range rollouts.Items {
		for _, revision := range rollouts.Items[i].Status.History {
			digests.Insert(revision.Snapshot).Insert(revision.Payloads...)
		}
	}
	for i := range works.Items {
		digests.Insert(strings.Split(works.Items[i].Annotations[payloadsAnnotation], ",")...)
	}
	return digests, err
}
