package shard

import (
	"context"
	"sync"
	"sync/atomic"

	ctrl "sigs.k8s.io/controller-runtime"
)

// tenure is one unbroken hold of a shard.
type tenure struct {
	shard int
	ctx   context.Context
	end   context.CancelFunc
	// open is set once the cache shows what the last holder wrote.
	open atomic.Bool
	// passes is locked for reading by each pass, and for good by the end of the tenure.
	passes sync.RWMutex
}

type tenureKey struct{}

// begin starts the tenures of shards that have just been taken.
func (r *Replica) begin(ctx context.Context, shards []int) {
	if len(shards) == 0 {
		return
	}
	current := make(chan struct{})
	for _, shard := range shards {
		held := &tenure{shard: shard}
		held.ctx, held.end = context.WithCancel(ctx)
		r.tenures[shard].Store(held)
		go r.serve(ctx, held, current)
	}
	ctrl.LoggerFrom(ctx).Info("Took shards", "shards", shards, "of", r.Shards)
	if !r.accompanied {
		close(current)
		return
	}
	go func() {
		if r.catchUp(ctx) == nil {
			close(current)
		}
	}()
}

func (r *Replica) serve(ctx context.Context, held *tenure, current <-chan struct{}) {
	select {
	case <-current:
		held.open.Store(true)
		for _, g := range r.gates {
			g.replay(held.ctx, held.shard)
		}
	case <-held.ctx.Done():
	}
	<-held.ctx.Done()
	held.passes.Lock()
	if ctx.Err() == nil {
		for _, g := range r.gates {
			g.forget(ctx, held.shard)
		}
		ctrl.LoggerFrom(ctx).Info("Stopped work on a shard", "shard", held.shard)
	}
	r.tenures[held.shard].Store(nil)
	select {
	case r.ended <- struct{}{}:
	default:
	}
}

// enter admits a pass, which must call leave. Its context ends with the tenure, and ties its writes to it.
func (t *tenure) enter(ctx context.Context) (_ context.Context, leave func(), admitted bool) {
	if !t.open.Load() || t.ctx.Err() != nil || !t.passes.TryRLock() {
		return nil, nil, false
	}
	ctx, cancel := context.WithCancel(context.WithValue(ctx, tenureKey{}, t))
	stop := context.AfterFunc(t.ctx, cancel)
	return ctx, func() {
		stop()
		cancel()
		t.passes.RUnlock()
	}, true
}
