package source

import (
	"context"
	"errors"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// ErrPending means that a source is being read. It is a reason to wait, not a
// failure: the owner is reconciled again when the answer is there.
var ErrPending = errors.New("the source is being fetched")

// Request is one owner's use of a source.
type Request struct {
	Spec Spec
	// Interval is how often to look for a change; the shortest among a source's
	// users wins. Zero looks only on first use, on a webhook and on Refresh.
	Interval time.Duration
	// Refresh forces a look whenever its value changes.
	Refresh string
	// Webhook, if set, lets a push to a Git repository trigger a look.
	Webhook *WebhookSecrets
}

// Subscriber is one controller's view of a Store. Give it to the controller
// builder's WatchesRawSource, and an owner is reconciled whenever a source that
// it uses changes, fails or recovers.
type Subscriber struct {
	store *Store

	// The store's mutex guards these.
	queue workqueue.TypedInterface[reconcile.Request]
	uses  map[types.NamespacedName]map[Spec]*use
}

// NewSubscriber returns a Subscriber with no owners.
func (s *Store) NewSubscriber() *Subscriber {
	return &Subscriber{store: s, uses: map[types.NamespacedName]map[Spec]*use{}}
}

// Start implements controller-runtime's source.Source.
func (s *Subscriber) Start(_ context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
	s.store.mu.Lock()
	defer s.store.mu.Unlock()
	s.queue = queue
	return nil
}

// String names the Subscriber in the controller's log.
func (*Subscriber) String() string { return "sources" }

// Begin starts one reconciliation of owner:
//
//	pass := r.sources.Begin(key)
//	defer pass.End()
//	snapshot, err := pass.Get(request)
func (s *Subscriber) Begin(owner types.NamespacedName) *Pass {
	return &Pass{subscriber: s, owner: owner, asked: map[Spec]bool{}}
}

// Forget releases every source of an owner that is gone.
func (s *Subscriber) Forget(owner types.NamespacedName) { s.Begin(owner).End() }

// Pass collects the sources that an owner uses. It is safe for concurrent use.
type Pass struct {
	subscriber *Subscriber
	owner      types.NamespacedName
	asked      map[Spec]bool
	incomplete bool
}

// Get returns at once with what the Store knows of a source. If a pass asks for
// one Spec twice, the settings of its first Request hold.
//
// The error is [ErrPending] until the source has been looked at since the owner
// first asked for it or changed Refresh. Any other error is that of the latest
// look, which the Store retries by itself; it is stable, free of secrets and fit
// for a condition. The last good snapshot, if any, comes with either error.
func (p *Pass) Get(request Request) (*Snapshot, error) {
	s := p.subscriber
	s.store.mu.Lock()
	defer s.store.mu.Unlock()

	u := s.uses[p.owner][request.Spec]
	if u == nil {
		u = &use{subscriber: s, owner: p.owner, entry: s.store.entryFor(request.Spec)}
		u.entry.users[u] = struct{}{}
		if s.uses[p.owner] == nil {
			s.uses[p.owner] = map[Spec]*use{}
		}
		s.uses[p.owner][request.Spec] = u
	}
	e := u.entry
	if !p.asked[request.Spec] {
		p.asked[request.Spec] = true
		u.update(request)
	}
	if e.finished < u.awaits {
		p.incomplete = true
		return e.snapshot, ErrPending
	}
	return e.snapshot, e.err
}

// End releases the owner's sources that this pass did not ask for. A pass that
// had to wait releases none, since it may not have come to them.
func (p *Pass) End() {
	s := p.subscriber
	s.store.mu.Lock()
	defer s.store.mu.Unlock()
	if p.incomplete {
		return
	}
	for spec, u := range s.uses[p.owner] {
		if !p.asked[spec] {
			delete(s.uses[p.owner], spec)
			delete(u.entry.users, u)
			u.entry.reschedule()
		}
	}
	if len(s.uses[p.owner]) == 0 {
		delete(s.uses, p.owner)
	}
}

// use ties an owner to an entry.
type use struct {
	subscriber *Subscriber
	owner      types.NamespacedName
	entry      *entry

	interval time.Duration
	refresh  string
	webhook  *WebhookSecrets
	// awaits is the number of the first look whose result the owner may see.
	awaits int
}

func (u *use) update(request Request) {
	if u.awaits == 0 || u.refresh != request.Refresh {
		u.awaits = u.entry.demand()
	}
	if u.interval != request.Interval {
		u.entry.reschedule()
	}
	u.interval, u.refresh, u.webhook = request.Interval, request.Refresh, request.Webhook
}

func (u *use) notify() {
	if queue := u.subscriber.queue; queue != nil {
		queue.Add(reconcile.Request{NamespacedName: u.owner})
	}
}
