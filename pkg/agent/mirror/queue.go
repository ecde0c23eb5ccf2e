package mirror

import (
	"context"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

const (
	workers     = 16
	firstRetry  = 50 * time.Millisecond
	lastRetry   = 30 * time.Second
	retryJitter = 0.5
	// A burst is this many passes, and has ended after quietPeriod without one.
	burst       = 20
	quietPeriod = time.Second
)

// Queue holds the names of objects that need a pass. It stands where a
// manager's controller would, which cannot start or go on without its server.
type Queue struct {
	workqueue.TypedRateLimitingInterface[string]
}

// NewQueue returns an empty queue that closes when ctx ends.
func NewQueue(ctx context.Context) Queue {
	q := Queue{workqueue.NewTypedRateLimitingQueue(jittered{workqueue.NewTypedItemExponentialFailureRateLimiter[string](firstRetry, lastRetry)})}
	context.AfterFunc(ctx, q.ShutDown)
	return q
}

// jittered keeps the agents that lost the hub at one moment from all calling it at another.
type jittered struct {
	workqueue.TypedRateLimiter[string]
}

func (j jittered) When(name string) time.Duration {
	return wait.Jitter(j.TypedRateLimiter.When(name), retryJitter)
}

// Serve runs pass for each name, never twice at once for one, and retries it
// on an error. It returns when the queue has closed and every pass has ended.
func (q Queue) Serve(ctx context.Context, pass func(ctx context.Context, name string) error) {
	var group sync.WaitGroup
	var passes atomic.Int64
	// Work comes in bursts, and the runtime would keep the memory of one for minutes.
	idle := time.AfterFunc(quietPeriod, func() {
		if passes.Swap(0) >= burst {
			debug.FreeOSMemory()
		}
	})
	defer idle.Stop()
	for range workers {
		group.Go(func() {
			for name, closed := q.Get(); !closed && ctx.Err() == nil; name, closed = q.Get() {
				if err := pass(ctx, name); err == nil {
					q.Forget(name)
				} else if ctx.Err() == nil {
					log.FromContext(ctx).Info("Will retry", "name", name, "cause", err.Error())
					q.AddRateLimited(name)
				}
				q.Done(name)
				passes.Add(1)
				idle.Reset(quietPeriod)
			}
		})
	}
	group.Wait()
}
