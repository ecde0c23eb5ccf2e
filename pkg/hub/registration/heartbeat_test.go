package registration

import (
	"testing"
	"time"
)

func TestSilenceCountsOnlyWhileTheHubCanHear(t *testing.T) {
	start := time.Now()
	at := func(seconds int) time.Time { return start.Add(time.Duration(seconds) * time.Second) }
	for name, test := range map[string]struct {
		// probe tells whether the probe of that second is made, and whether it is answered.
		probe func(second int) (made, answered bool)
		want  int
	}{
		"a healthy hub":              {func(int) (bool, bool) { return true, true }, 600},
		"an outage that has ended":   {func(s int) (bool, bool) { return true, s < 100 || s >= 580 }, 20},
		"an outage that goes on":     {func(s int) (bool, bool) { return true, s < 100 }, 0},
		"a hub that was suspended":   {func(s int) (bool, bool) { return s < 100 || s >= 570, true }, 30},
		"a probe that never returns": {func(s int) (bool, bool) { return s < 100, true }, 0},
	} {
		h := &heartbeats{last: map[string]beat{"c": {heard: start}}}
		for second := 0; second <= 600; second += 2 {
			if made, answered := test.probe(second); made {
				h.noteProbe(at(second), answered)
			}
		}
		if _, got := h.silence("c", at(600)); got != time.Duration(test.want)*time.Second {
			t.Errorf("%s: silent for %s, want %ds", name, got, test.want)
		}
	}
}
