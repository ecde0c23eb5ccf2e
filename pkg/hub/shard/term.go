package shard

import (
	"context"
	"errors"
	"io"
	"net/http"
	"sync/atomic"
	"time"

	"k8s.io/client-go/tools/leaderelection/resourcelock"
	ctrl "sigs.k8s.io/controller-runtime"
)

const (
	// A renewal lets its replica write for termLength. Others wait for leaseDuration, and the rest is for writes under way.
	termLength    = 10 * time.Second
	leaseDuration = 15 * time.Second
	writeGrace    = leaseDuration - termLength

	renewPeriod = 2 * time.Second
	// pollPeriod paces the reads of a Lease, and so the hand-over after a graceful stop.
	pollPeriod = 400 * time.Millisecond
)

var errLapsed = errors.New("this replica's Lease has lapsed or been given up")

// term is for how long a replica may count on a Lease, by the monotonic clock.
type term struct{ began atomic.Pointer[time.Time] }

// renew counts from before the write, since nobody can have seen it earlier.
func (t *term) renew(write func() error) error {
	began := time.Now()
	err := write()
	if err == nil {
		t.began.Store(&began)
	}
	return err
}

func (t *term) fresh() bool {
	began := t.began.Load()
	return began != nil && time.Since(*began) < renewPeriod
}

// lapsed is false of a term that has yet to begin.
func (t *term) lapsed() bool {
	began := t.began.Load()
	return began != nil && time.Since(*began) > termLength
}

// leaderLock is the leader's Lease, with its term.
type leaderLock struct {
	resourcelock.Interface
	term term
}

func (l *leaderLock) elect(o *ctrl.Options) {
	o.LeaderElection, o.LeaderElectionReleaseOnCancel, o.LeaderElectionResourceLockInterface = true, true, l
	o.LeaseDuration, o.RenewDeadline, o.RetryPeriod = new(leaseDuration), new(termLength), new(pollPeriod)
}

func (l *leaderLock) Create(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	return l.term.renew(func() error { return l.Interface.Create(ctx, record) })
}

func (l *leaderLock) Update(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	switch release := record.HolderIdentity == ""; {
	case release && l.term.lapsed():
		// The elector would clear the Lease without looking whose it is by now.
		return errLapsed
	case !release && l.term.fresh():
		// The elector renews as often as it polls, which is more than etcd needs to hear.
		return nil
	}
	return l.term.renew(func() error { return l.Interface.Update(ctx, record) })
}

// fence refuses each write that its Lease no longer covers. That holds even for a process that was frozen, and wakes in
// the middle of a pass before anything has told it of the loss.
func (r *Replica) fence(next http.RoundTripper) http.RoundTripper { return fence{r, next} }

type fence struct {
	replica *Replica
	next    http.RoundTripper
}

func (f fence) WrappedRoundTripper() http.RoundTripper { return f.next }

func (f fence) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method == http.MethodGet {
		return f.next.RoundTrip(request)
	}
	if err := f.admit(request.Context()); err != nil {
		if request.Body != nil {
			_ = request.Body.Close()
		}
		return nil, err
	}
	// A write that is abandoned may still be applied, after the next holder has looked. So its answer is awaited.
	ctx, cancel := context.WithCancel(context.WithoutCancel(request.Context()))
	stop := context.AfterFunc(request.Context(), func() { time.AfterFunc(writeGrace, cancel) })
	done := func() {
		stop()
		cancel()
	}
	response, err := f.next.RoundTrip(request.WithContext(ctx))
	if err != nil {
		done()
		return nil, err
	}
	response.Body = answer{response.Body, done}
	return response, nil
}

func (f fence) admit(ctx context.Context) error {
	held, sharded := ctx.Value(tenureKey{}).(*tenure)
	// A write outside any shard is the leader's, or one that each holder makes for its shards together.
	loose := f.replica.leader.term.lapsed() || f.replica.Shards > 1 && f.replica.term.lapsed()
	if sharded && (f.replica.term.lapsed() || held.ctx.Err() != nil) || !sharded && loose {
		return errLapsed
	}
	return ctx.Err()
}

// answer calls done when it has been read.
type answer struct {
	io.ReadCloser
	done func()
}

func (a answer) Close() error {
	defer a.done()
	return a.ReadCloser.Close()
}
