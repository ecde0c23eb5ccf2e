package mirror

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestRetriesSlowDownAndSpreadOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Minute)
		defer cancel()
		q, began := NewQueue(ctx), time.Now()
		var gaps []time.Duration
		q.Add("status")
		q.Serve(ctx, func(context.Context, string) error {
			gaps, began = append(gaps, time.Since(began)), time.Now()
			return errors.New("the hub is away")
		})
		distinct := map[time.Duration]bool{}
		for _, gap := range gaps[11:] {
			if distinct[gap] = true; gap < lastRetry || gap > 2*lastRetry {
				t.Errorf("a late retry came after %s", gap)
			}
		}
		if len(distinct) < 5 {
			t.Errorf("retries keep in step: %v", gaps)
		}
	})
}
