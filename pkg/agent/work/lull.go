package work

import (
	"sync"
	"time"
)

// lullAfter is the gap between new works that ends a burst of them.
const lullAfter = 250 * time.Millisecond

// lull puts off bookkeeping while new works keep coming, since users are waiting for those.
type lull struct {
	wake func(name string)

	mu      sync.Mutex
	timer   *time.Timer
	busy    bool
	waiting map[string]bool
}

// disturb notes a new work.
func (l *lull) disturb() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.timer == nil {
		l.timer, l.waiting = time.AfterFunc(lullAfter, l.begin), map[string]bool{}
	}
	l.timer.Reset(lullAfter)
	l.busy = true
}

// postpone is true during a burst, after which the name is woken.
func (l *lull) postpone(name string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.busy {
		l.waiting[name] = true
	}
	return l.busy
}

func (l *lull) begin() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.busy = false
	for name := range l.waiting {
		l.wake(name)
	}
	clear(l.waiting)
}
