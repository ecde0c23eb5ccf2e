package source

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
)

var fetchSeconds = promauto.With(metrics.Registry).NewHistogramVec(prometheus.HistogramOpts{
	Name: "axle_source_fetch_seconds", Help: "Time that fetches took, those that found no change included.",
	Buckets: prometheus.ExponentialBuckets(0.02, 4, 8),
}, []string{"kind", "result"})

func noteFetch(ctx context.Context, kind Kind, took time.Duration, err error) {
	switch {
	case err == nil:
		fetchSeconds.WithLabelValues(string(kind), "success").Observe(took.Seconds())
	case ctx.Err() == nil:
		fetchSeconds.WithLabelValues(string(kind), "failure").Observe(took.Seconds())
	}
}

// Count returns, by kind, how many sources are in use, and how many of those failed their last fetch.
func (s *Store) Count() (used, failing map[Kind]int) {
	used, failing = map[Kind]int{}, map[Kind]int{}
	s.mu.Lock()
	defer s.mu.Unlock()
	for spec, e := range s.entries {
		if len(e.users) == 0 {
			continue
		}
		if used[spec.Kind]++; e.err != nil {
			failing[spec.Kind]++
		}
	}
	return used, failing
}
