package agent

import (
	"fmt"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
)

// serve answers scrapes and probes until stop is called. The agent is ready once it can work on its own cluster,
// whether or not the hub is there.
func (o *Options) serve(ready *atomic.Bool) (stop func(), err error) {
	scrapes, probes := http.NewServeMux(), http.NewServeMux()
	scrapes.Handle("GET /metrics", promhttp.HandlerFor(metrics.Registry, promhttp.HandlerOpts{}))
	probes.HandleFunc("GET /healthz", func(http.ResponseWriter, *http.Request) {})
	probes.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if !ready.Load() {
			http.Error(w, "the agent's CRDs are not served yet", http.StatusServiceUnavailable)
		}
	})
	stopScrapes, err := listen(o.MetricsAddress, scrapes)
	if err != nil {
		return nil, fmt.Errorf("--metrics-address: %w", err)
	}
	stopProbes, err := listen(o.ProbeAddress, probes)
	if err != nil {
		stopScrapes()
		return nil, fmt.Errorf("--probe-address: %w", err)
	}
	return func() {
		stopScrapes()
		stopProbes()
	}, nil
}

func listen(address string, handler http.Handler) (stop func(), err error) {
	if address == "" {
		return func() {}, nil
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, err
	}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute}
	go func() { _ = server.Serve(listener) }()
	return func() { _ = server.Close() }, nil
}
