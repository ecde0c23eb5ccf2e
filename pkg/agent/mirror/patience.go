package mirror

import (
	"sync/atomic"
	"time"
)

// longestPatience bounds the wait on a cluster that is never still.
const longestPatience = time.Minute

// Patience tells when a wait is worth reporting. In a burst of work every object waits its turn, and saying so of
// each would only slow them all, so a wait counts from the last time that any wait began or ended.
type Patience struct{ moved atomic.Pointer[time.Time] }

// Track returns when a wait began, given the last answer and whether there is one now. It is zero for none.
func (p *Patience) Track(since time.Time, waits bool) time.Time {
	if waits == since.IsZero() {
		since = time.Now()
		p.moved.Store(new(since))
	}
	if !waits {
		return time.Time{}
	}
	return since
}

// Left is how much longer to keep quiet about a wait that began at since, and that alone would get limit.
func (p *Patience) Left(since time.Time, limit time.Duration) time.Duration {
	if since.IsZero() {
		return 0
	}
	still := since
	if moved := p.moved.Load(); moved != nil && moved.After(since) {
		still = *moved
	}
	return min(limit-time.Since(still), longestPatience-time.Since(since))
}
