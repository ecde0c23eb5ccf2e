package work

import (
	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/api/meta"
	workv1 "open-cluster-management.io/api/work/v1"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/kube"
)

var (
	worksDesc      = prometheus.NewDesc("axle_agent_works", "ManifestWorks that the agent holds.", nil, nil)
	conditionsDesc = prometheus.NewDesc("axle_agent_work_conditions", "ManifestWorks of which a condition is true.", []string{"condition"}, nil)
)

// count goes by the statuses that the agent has made, which a hub that is away has yet to see.
func (c *controller) count(gauge kube.Gauge) {
	works := c.works.List()
	gauge(worksDesc, len(works))
	for _, condition := range []string{workv1.WorkApplied, workv1.WorkAvailable, workv1.WorkProgressing, workv1.WorkDegraded, axlev1.WorkDrifted} {
		holds := 0
		for _, work := range works {
			if meta.IsStatusConditionTrue(c.reporter.latest(work).Conditions, condition) {
				holds++
			}
		}
		gauge(conditionsDesc, holds, condition)
	}
}
