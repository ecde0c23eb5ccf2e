package census

import (
	"context"

	"github.com/prometheus/client_golang/prometheus"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/source"
)

var (
	sourcesDesc = prometheus.NewDesc("axle_sources", "Sources that this replica follows.", []string{"kind"}, nil)
	failingDesc = prometheus.NewDesc("axle_sources_failing", "Sources whose last fetch by this replica failed.", []string{"kind"}, nil)
)

// Sources counts the sources in a store. It runs on every replica, since each fetches for itself.
func Sources(store *source.Store) manager.Runnable { return sources{store} }

type sources struct{ store *source.Store }

func (sources) NeedLeaderElection() bool { return false }

func (s sources) Start(ctx context.Context) error {
	kube.Export(ctx, func(gauge kube.Gauge) {
		used, failing := s.store.Count()
		for kind := range used {
			gauge(sourcesDesc, used[kind], string(kind))
			gauge(failingDesc, failing[kind], string(kind))
		}
	}, sourcesDesc, failingDesc)
	return nil
}
