package mirror_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/axlefleet/axle/pkg/agent/mirror"
)

func TestAWaitIsReportedOnceNothingMovesOrAfterAMinute(t *testing.T) {
	for busyFor, want := range map[time.Duration]time.Duration{0: 2 * time.Second, 10 * time.Second: 12 * time.Second, time.Hour: time.Minute} {
		synctest.Test(t, func(t *testing.T) {
			var patience mirror.Patience
			since := patience.Track(time.Time{}, true)
			for patience.Left(since, 2*time.Second) > 0 {
				if time.Sleep(time.Second); time.Since(since) <= busyFor {
					patience.Track(time.Time{}, true)
				}
			}
			if got := time.Since(since); got != want {
				t.Errorf("busy for %s: reported after %s, want %s", busyFor, got, want)
			}
		})
	}
}
