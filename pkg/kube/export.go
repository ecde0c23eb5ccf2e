package kube

import (
	"context"

	"github.com/prometheus/client_golang/prometheus"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
)

// Gauge reports one series to a scrape.
type Gauge func(desc *prometheus.Desc, value int, labels ...string)

// Export calls count at each scrape until ctx ends. Gauges that are counted afresh cannot drift, and cost nothing between scrapes.
func Export(ctx context.Context, count func(Gauge), descs ...*prometheus.Desc) {
	c := &counted{count, descs}
	if err := metrics.Registry.Register(c); err != nil {
		// A second server in one process has the same names, and works all the same.
		log.FromContext(ctx).Info("Not exporting gauges", "cause", err.Error())
	} else {
		defer metrics.Registry.Unregister(c)
	}
	<-ctx.Done()
}

type counted struct {
	count func(Gauge)
	descs []*prometheus.Desc
}

func (c *counted) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range c.descs {
		out <- desc
	}
}

func (c *counted) Collect(out chan<- prometheus.Metric) {
	c.count(func(desc *prometheus.Desc, value int, labels ...string) {
		out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, float64(value), labels...)
	})
}
