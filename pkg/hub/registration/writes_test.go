package registration_test

import (
	"fmt"
	"testing"
)

func TestWritesOfAJoin(t *testing.T) {
	// A join takes 18, Kubernetes' own included. One that loses a race is counted and made again.
	const joins, most = 10, 21
	h := startHub(t)
	h.join(t, "counted")
	before := h.Quiet(t)
	for i := range joins {
		h.join(t, fmt.Sprint("counted-", i))
	}
	total, spent := 0, h.Quiet(t)
	for request := range spent {
		if spent[request] -= before[request]; spent[request] == 0 {
			delete(spent, request)
		}
		total += spent[request]
	}
	if total > joins*most {
		t.Errorf("%d joins took %d writes, want at most %d each: %v", joins, total, most, spent)
	}
}
