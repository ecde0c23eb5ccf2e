package applier

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
)

var repairsTotal = promauto.With(metrics.Registry).NewCounter(prometheus.CounterOpts{
	Name: "axle_agent_repairs_total", Help: "Tries at restoring an object that was changed or deleted on the cluster.",
})
