package registration_test

import (
	"fmt"
	"testing"
)

func TestWritesOfAJoin(t *testing.T) {
	// A write that loses a race is counted and made again, so this leaves room for a few.
	const joins, most = 10, 24
	h := startHub(t)
	h.join(t, "counted")
	var before map[string]int
	h.Settle(t, func() { before = h.Writes(t) })
	for i := range joins {
		h.join(t, fmt.Sprint("counted-", i))
	}
	h.Settle(t, func() {})
	total, spent := 0, h.Writes(t)
	for request := range spent {
		if spent[request] -= before[request]; spent[request] == 0 {
			delete(spent, request)
		}
		total += spent[request]
	}
	t.Log(total, spent)
	if total > joins*most {
		t.Errorf("%d joins took %d writes, want at most %d each: %v", joins, total, most, spent)
	}
}
