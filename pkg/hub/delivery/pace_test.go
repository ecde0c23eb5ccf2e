package delivery

import (
	"testing"
	"time"
)

func TestALoneChangeIsPromptAndAStreamIsPaced(t *testing.T) {
	var h haste
	start := time.Unix(1_000_000, 0)
	if got := h.next(start, maxGather); got != maxGather/hasteDelayShare {
		t.Errorf("a lone change waits %s", got)
	}
	const stream = 10 * maxGather
	passes := map[time.Time]bool{}
	for since := time.Duration(0); since < stream; since += time.Millisecond {
		now := start.Add(since)
		wait := h.next(now, maxGather)
		if passes[now.Add(wait)] = true; wait < 0 || wait > maxGather/hasteFactor {
			t.Fatalf("a change after %s waits %s", since, wait)
		}
	}
	if most := 10*hasteFactor + 1; len(passes) > most {
		t.Errorf("a stream of changes starts %d passes, want at most %d", len(passes), most)
	}
}
