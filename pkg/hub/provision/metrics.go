package provision

import (
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/axlefleet/axle/apis/siteconfig/v1alpha1"
)

var (
	sitesByStage = promauto.With(metrics.Registry).NewGaugeVec(prometheus.GaugeOpts{
		Name: "axle_sites", Help: "Sites by the stage that they are in.",
	}, []string{"stage"})
	stageSeconds = promauto.With(metrics.Registry).NewHistogramVec(prometheus.HistogramOpts{
		Name: "axle_site_stage_seconds", Help: "Time that sites spent in a stage.", Buckets: prometheus.ExponentialBuckets(1, 3, 10),
	}, []string{"stage"})
	failures = promauto.With(metrics.Registry).NewCounterVec(prometheus.CounterOpts{
		Name: "axle_site_failures_total", Help: "Failures of sites, by the condition that reports them.",
	}, []string{"reason"})

	stages = stageMetrics{current: map[siteName]stay{}}
)

// stageMetrics remembers where each site is, to move it between the gauges.
type stageMetrics struct {
	mu      sync.Mutex
	current map[siteName]stay
}

type stay struct {
	stage string
	since time.Time
}

// stayOf finds the first stage that a status has not passed, and when the one before it ended.
func stayOf(ci *v1alpha1.ClusterInstance, status *v1alpha1.ClusterInstanceStatus) stay {
	since := ci.CreationTimestamp.Time
	for _, step := range []struct{ stage, passed string }{
		{"validating", v1alpha1.ConditionValidated}, {"rendering", v1alpha1.ConditionRendered},
		{"checking", v1alpha1.ConditionRenderedValidated}, {"applying", v1alpha1.ConditionApplied}, {"installing", v1alpha1.ConditionProvisioned},
	} {
		if !meta.IsStatusConditionTrue(status.Conditions, step.passed) {
			return stay{step.stage, since}
		}
		since = meta.FindStatusCondition(status.Conditions, step.passed).LastTransitionTime.Time
	}
	return stay{"installed", since}
}

func (m *stageMetrics) observe(ci *v1alpha1.ClusterInstance, before *v1alpha1.ClusterInstanceStatus) {
	name, now := client.ObjectKeyFromObject(ci), stayOf(ci, &ci.Status).stage
	if !ci.DeletionTimestamp.IsZero() {
		now = "deleting"
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	last, known := m.current[name]
	if known {
		sitesByStage.WithLabelValues(last.stage).Dec()
	} else {
		last = stayOf(ci, before)
	}
	if last.stage != now {
		stageSeconds.WithLabelValues(last.stage).Observe(time.Since(last.since).Seconds())
		last = stay{now, time.Now()}
	}
	m.current[name] = last
	sitesByStage.WithLabelValues(now).Inc()
}

func (m *stageMetrics) forget(name siteName) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if last, known := m.current[name]; known {
		sitesByStage.WithLabelValues(last.stage).Dec()
		stageSeconds.WithLabelValues(last.stage).Observe(time.Since(last.since).Seconds())
		delete(m.current, name)
	}
}
