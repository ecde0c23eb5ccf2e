package delivery

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/events"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/hub/placement"
	"github.com/axlefleet/axle/pkg/hub/shard"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/rollout"
)

// Engine delivers plans. Calls for different owners may run at once; calls for one owner must not,
// which a controller's queue guarantees.
type Engine struct {
	client   client.Client
	works    rest.Interface
	events   events.EventRecorder
	payloads *payloadStore
	replica  *shard.Replica
	// namespace holds the Rollouts and policies of cluster-scoped owners.
	namespace string
	// preview is set only in an engine made by Dry.
	preview *placement.Preview

	mu     sync.Mutex
	owners map[ownerKey]*owner
	queues map[schema.GroupKind]queue
	// followers lists who is woken when a placement, a policy, another owner or any cluster changes.
	followers map[any]sets.Set[ownerKey]
	// worksSeen is the resourceVersion that the cache of works has reached.
	worksSeen string
}

// ownerKey names an owner. It has no UID, so that works survive a restore of the hub.
type ownerKey struct {
	kind schema.GroupKind
	types.NamespacedName
}

func (k ownerKey) String() string { return k.kind.String() + "/" + k.Namespace + "/" + k.Name }

func parseOwnerKey(text string) (ownerKey, bool) {
	parts := strings.Split(text, "/")
	if len(parts) != 3 {
		return ownerKey{}, false
	}
	return ownerKey{schema.ParseGroupKind(parts[0]), types.NamespacedName{Namespace: parts[1], Name: parts[2]}}, true
}

// describe names the owner as the command line does.
func (k ownerKey) describe() string { return strings.ToLower(k.kind.Kind) + "/" + k.Name }

// owner is what the engine remembers between passes. Losing it loses nothing but time.
type owner struct {
	// written holds, by cluster, works that the cache may not show yet. Acting on the cache alone could exceed a limit.
	written map[string]*workv1.ManifestWork
	// deleted holds works that the cache may still show as live.
	deleted sets.Set[types.UID]
	// refusals holds, by cluster, why the last write failed.
	refusals map[string]error
	retry    time.Duration
	// recalled is the snapshot that was last read back from history.
	recalled *snapshot
	amended  time.Time

	// The rest is read by others, under Engine.mu.

	// saved is the Rollout as last written.
	saved *axlev1.Rollout
	// clusters is sorted. A change to one of them wakes the owner.
	clusters []string
	// states holds the selected clusters' states, and is nil before the first pass.
	states    map[string]rollout.State
	dependsOn []ownerKey
	cycle     string
	follows   sets.Set[any]
	haste     haste
	// removed marks an owner whose front end may never call again. It is forgotten when its Rollout goes.
	removed bool
}

func (e *Engine) keyOf(obj client.Object) (ownerKey, error) {
	gvk, err := e.client.GroupVersionKindFor(obj)
	return ownerKey{gvk.GroupKind(), client.ObjectKeyFromObject(obj)}, err
}

// ownerLocked returns the memory of an owner, making it on first use.
func (e *Engine) ownerLocked(key ownerKey) *owner {
	if e.owners[key] == nil {
		e.owners[key] = &owner{
			written: map[string]*workv1.ManifestWork{}, deleted: sets.New[types.UID](), follows: sets.New[any](),
		}
	}
	return e.owners[key]
}

// Sync takes one step towards the plan, and says where that leaves it. A write that fails for one cluster is in the
// summary, and is tried again. An error means that there is no summary; return it from Reconcile.
func (e *Engine) Sync(ctx context.Context, plan Plan) (Summary, error) {
	p, err := e.newPass(plan)
	if err != nil {
		return Summary{}, err
	}
	if err := p.observe(ctx); err != nil {
		return Summary{}, err
	}
	if err := p.decide(ctx); err != nil {
		return Summary{}, err
	}
	// History and the count of removals are written first, so that a kill loses neither.
	summary := p.summarize()
	if err := p.save(ctx, summary); err != nil {
		return Summary{}, err
	}
	if p.apply(ctx) {
		summary = p.summarize()
		if err := p.save(ctx, summary); err != nil {
			return Summary{}, err
		}
	}
	e.publish(p, summary)
	return summary, nil
}

// Remove deletes all of an owner's works, with no window or approval, and names the online clusters that are still
// removing them. The owner is woken as they finish. Call it until it succeeds before dropping the owner's finalizer.
func (e *Engine) Remove(ctx context.Context, obj client.Object) (remaining []string, err error) {
	p, err := e.newPass(Plan{Owner: obj})
	if err != nil {
		return nil, err
	}
	if err := p.observeClusters(ctx); err != nil {
		return nil, err
	}
	var doomed []*site
	for _, s := range p.sites {
		if s.work == nil || s.leaving() {
			continue
		}
		if !s.removing {
			doomed = append(doomed, s)
		}
		if s.online() && len(s.work.Finalizers) > 0 {
			remaining = append(remaining, s.name)
		}
	}
	errs := kube.InParallel(writers, doomed, func(_ int, s *site) error { return e.deleteWork(ctx, s.work) })
	for i, s := range doomed {
		if errs[i] == nil {
			p.memory.deleted.Insert(s.work.UID)
		}
	}
	if i := slices.IndexFunc(errs, func(err error) bool { return err != nil }); i >= 0 {
		return remaining, fmt.Errorf("removing from cluster %s: %w", doomed[i].name, errs[i])
	}
	e.publish(p, Summary{})
	e.mu.Lock()
	defer e.mu.Unlock()
	if p.memory.removed = true; len(remaining) == 0 {
		e.forgetLocked(p.key)
	}
	return remaining, nil
}

func (e *Engine) forgetLocked(key ownerKey) {
	for topic := range e.ownerLocked(key).follows {
		if e.followers[topic].Delete(key).Len() == 0 {
			delete(e.followers, topic)
		}
	}
	delete(e.owners, key)
}

func (e *Engine) deleteWork(ctx context.Context, work *workv1.ManifestWork) error {
	target := &workv1.ManifestWork{ObjectMeta: metav1.ObjectMeta{Namespace: work.Namespace, Name: work.Name}}
	return client.IgnoreNotFound(e.client.Delete(ctx, target, client.Preconditions{UID: &work.UID}))
}

// writers is how many writes one owner has in flight: enough to keep an API server busy.
const writers = 24
