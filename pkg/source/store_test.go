package source

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/axlefleet/axle/pkg/source/sourcetest"
)

func startStore(t testing.TB, options Options) *Store {
	store := NewStore(options)
	store.linger = time.Millisecond
	stopped := make(chan error)
	go func() { stopped <- store.Start(t.Context()) }()
	t.Cleanup(func() { must(t, <-stopped) })
	return store
}

// consumer acts as a controller with one object: it looks only when notified.
type consumer struct {
	t          testing.TB
	subscriber *Subscriber
	queue      workqueue.TypedRateLimitingInterface[reconcile.Request]
	request    Request
}

var owner = types.NamespacedName{Name: "owner"}

func newConsumer(t testing.TB, store *Store, request Request) *consumer {
	c := &consumer{t, store.NewSubscriber(), workqueue.NewTypedRateLimitingQueue(workqueue.DefaultTypedControllerRateLimiter[reconcile.Request]()), request}
	must(t, c.subscriber.Start(t.Context(), c.queue))
	deadline := time.AfterFunc(time.Minute, c.queue.ShutDown)
	t.Cleanup(func() { deadline.Stop(); c.queue.ShutDown() })
	return c
}

func (c *consumer) get() (*Snapshot, error) {
	pass := c.subscriber.Begin(owner)
	defer pass.End()
	return pass.Get(c.request)
}

func (c *consumer) await(done func(*Snapshot, error) bool) {
	c.t.Helper()
	for snapshot, err := c.get(); !done(snapshot, err); snapshot, err = c.get() {
		item, timedOut := c.queue.Get()
		if timedOut {
			c.t.Fatalf("no notification came; the last error was %v", err)
		}
		c.queue.Done(item)
	}
}

func (c *consumer) awaitRevision(revision string) {
	c.t.Helper()
	c.await(func(snapshot *Snapshot, err error) bool { return err == nil && snapshot.Revision == revision })
}

func (c *consumer) awaitFailure() (last *Snapshot, failure error) {
	c.t.Helper()
	c.await(func(snapshot *Snapshot, err error) bool {
		last, failure = snapshot, err
		return err != nil && !errors.Is(err, ErrPending)
	})
	return last, failure
}

func eventually(t *testing.T, holds func() bool) {
	t.Helper()
	must(t, wait.PollUntilContextTimeout(t.Context(), 10*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) { return holds(), nil }))
}

func TestStoreFetchesOnceForManyUsers(t *testing.T) {
	host := sourcetest.NewGit(t, sourcetest.WithLogin("user", "token"))
	repo, store := host.Repo("app"), startStore(t, Options{})
	commit := repo.Commit(nil)
	spec := Spec{Kind: Git, URL: repo.URL, Credentials: Credentials{Username: "user", Password: "token"}}
	var consumers []*consumer
	for range 50 {
		c := newConsumer(t, store, Request{Spec: spec})
		if _, err := c.get(); !errors.Is(err, ErrPending) {
			t.Fatalf("got %v at first, want ErrPending", err)
		}
		consumers = append(consumers, c)
	}
	for _, c := range consumers {
		c.awaitRevision(commit)
	}
	if n := host.Downloads(); n != 1 {
		t.Errorf("got %d downloads, want 1", n)
	}

	spec.Credentials = Credentials{}
	if snapshot, _ := newConsumer(t, store, Request{Spec: spec}).awaitFailure(); snapshot != nil {
		t.Error("a user with no credentials got another's snapshot")
	}
}

func TestStorePollsTheRefAndNotifiesOnlyOfChange(t *testing.T) {
	host := sourcetest.NewGit(t)
	repo := host.Repo("app")
	c := newConsumer(t, startStore(t, Options{}), Request{Spec: Spec{Kind: Git, URL: repo.URL}, Interval: time.Millisecond})
	c.awaitRevision(repo.Commit(nil))
	c.awaitRevision(repo.Commit(nil))
	for c.queue.Len() > 0 {
		item, _ := c.queue.Get()
		c.queue.Done(item)
	}

	looks := host.Requests("info/refs")
	eventually(t, func() bool { return host.Requests("info/refs") > looks+2 })
	if host.Downloads() != 2 || c.queue.Len() != 0 {
		t.Errorf("idle polls left %d downloads and %d notifications", host.Downloads(), c.queue.Len())
	}
}

func TestNewUsersAndRefreshesSeeTheLatestCommit(t *testing.T) {
	repo, store := sourcetest.NewGit(t).Repo("app"), startStore(t, Options{})
	request := Request{Spec: Spec{Kind: Git, URL: repo.URL}}
	first := newConsumer(t, store, request)
	first.awaitRevision(repo.Commit(nil))
	wantAtOnce := func(c *consumer, commit string) {
		c.await(func(snapshot *Snapshot, err error) bool {
			if err == nil {
				wantRevision(t, snapshot, commit)
			}
			return err == nil
		})
	}
	wantAtOnce(newConsumer(t, store, request), repo.Commit(nil))
	first.request.Refresh = "now"
	wantAtOnce(first, repo.Commit(nil))
}

func TestOutageKeepsTheLastSnapshotAndClearsByItself(t *testing.T) {
	host := sourcetest.NewGit(t)
	repo := host.Repo("app")
	c := newConsumer(t, startStore(t, Options{}), Request{Spec: Spec{Kind: Git, URL: repo.URL}})
	commit := repo.Commit(nil)
	c.awaitRevision(commit)

	host.Fail()
	c.request.Refresh = "now"
	snapshot, err := c.awaitFailure()
	wantError(t, err, "503")
	wantRevision(t, snapshot, commit)
	host.Restore()
	c.awaitRevision(commit)
}

func TestRetriesBackOffWithinBounds(t *testing.T) {
	for failing, want := range map[time.Duration]time.Duration{0: time.Second, 20 * time.Second: 2 * time.Second, time.Hour: time.Minute} {
		now := time.Now()
		e := &entry{err: errors.New("down"), lastLook: now, failingSince: now.Add(-failing)}
		if pause, due := e.pause(); !due || pause < want || pause > want+want/10 {
			t.Errorf("failing for %s: got a pause of %s, want %s", failing, pause, want)
		}
	}
}

func TestSlowSourceDelaysNoOther(t *testing.T) {
	slow, store := sourcetest.NewGit(t), startStore(t, Options{})
	slow.Hang()
	for i := range 20 {
		_, _ = newConsumer(t, store, Request{Spec: Spec{Kind: Git, URL: fmt.Sprint(slow.URL, "/", i)}}).get()
	}
	eventually(t, func() bool { return slow.Requests("") == 20 })
	repo := sourcetest.NewGit(t).Repo("app")
	newConsumer(t, store, Request{Spec: Spec{Kind: Git, URL: repo.URL}}).awaitRevision(repo.Commit(nil))
	if n := slow.Requests(""); n != 20 {
		t.Errorf("the slow sources timed out first (%d requests)", n)
	}

	_, err := newFetcher(Options{Timeout: time.Millisecond}).fetch(t.Context(), Spec{Kind: Git, URL: slow.URL}, nil)
	wantError(t, err, "not finished after 1ms (--source-timeout)")
}

func TestStoreForgetsWhatNobodyUses(t *testing.T) {
	repo, store := sourcetest.NewGit(t).Repo("app"), startStore(t, Options{})
	holds := func(want int) func() bool {
		return func() bool {
			store.mu.Lock()
			defer store.mu.Unlock()
			return len(store.entries) == want
		}
	}
	commit := repo.Commit(nil)
	c := newConsumer(t, store, Request{Spec: Spec{Kind: Git, URL: repo.URL}})
	c.awaitRevision(commit)
	c.request.Spec.Branch = "main"
	c.awaitRevision(commit)
	eventually(t, holds(1))
	c.subscriber.Forget(owner)
	eventually(t, holds(0))
}

func TestAskingTwiceInAPassSettles(t *testing.T) {
	repo := sourcetest.NewGit(t).Repo("app")
	commit := repo.Commit(nil)
	c := newConsumer(t, startStore(t, Options{}), Request{Spec: Spec{Kind: Git, URL: repo.URL}, Refresh: "1"})
	c.awaitRevision(commit)

	pass := c.subscriber.Begin(owner)
	defer pass.End()
	for _, request := range []Request{c.request, {Spec: c.request.Spec}} {
		_, err := pass.Get(request)
		must(t, err)
	}
}
