package census_test

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/client-go/rest"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/census"
	"github.com/axlefleet/axle/pkg/kube"
)

// counting counts the requests that are not those of an election.
type counting struct {
	http.RoundTripper
	requests *atomic.Int64
}

func (c counting) RoundTrip(request *http.Request) (*http.Response, error) {
	if !strings.Contains(request.URL.Path, "/leases") && !strings.Contains(request.URL.Path, "/events") {
		c.requests.Add(1)
	}
	return c.RoundTripper.RoundTrip(request)
}

// scrapes returns a check that the series of axle_clusters are so many, and add up to so many clusters.
func scrapes(series int, clusters float64) func() error {
	return func() error {
		families, err := metrics.Registry.Gather()
		gotSeries, gotClusters := 0, 0.0
		for _, family := range families {
			for _, metric := range family.GetMetric() {
				if family.GetName() == "axle_clusters" {
					gotSeries, gotClusters = gotSeries+1, gotClusters+metric.GetGauge().GetValue()
				}
			}
		}
		if err == nil && (gotSeries != series || gotClusters != clusters) {
			err = fmt.Errorf("%d series count %v clusters, want %d and %v", gotSeries, gotClusters, series, clusters)
		}
		return err
	}
}

func TestOnlyTheLeaderCountsAndAScrapeAsksForNothing(t *testing.T) {
	hub := testbed.Start(t, testbed.Files(filepath.Join(testbed.Root(), "deploy/hub/crds/*_managedclusters.yaml")))
	for i := range 20 {
		hub.Apply(t, `{apiVersion: cluster.open-cluster-management.io/v1, kind: ManagedCluster, metadata: {name: c%d}, spec: {hubAcceptsClient: %t}}`, i, i < 5)
	}
	lease := hub.Apply(t, `{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: hub, namespace: default},
  spec: {holderIdentity: another, leaseDurationSeconds: 3600}}`)[0]

	var requests atomic.Int64
	config := rest.CopyConfig(hub.Config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return counting{next, &requests} })
	mgr, err := kube.NewManager(config, func(o *ctrl.Options) {
		o.LeaderElection, o.LeaderElectionNamespace, o.LeaderElectionID, o.RetryPeriod = true, "default", "hub", new(100*time.Millisecond)
	})
	testbed.Must(t, err)
	_, err = mgr.GetCache().GetInformer(t.Context(), &clusterv1.ManagedCluster{})
	testbed.Must(t, err)
	testbed.Must(t, census.Setup(mgr, []string{"registration"}))
	stop := testbed.Go(t, mgr.Start)
	mgr.GetCache().WaitForCacheSync(t.Context())
	testbed.Consistently(t, scrapes(0, 0))

	testbed.Must(t, hub.Client.Delete(t.Context(), lease))
	before := requests.Load()
	testbed.Eventually(t, scrapes(7, 20))
	if made := requests.Load() - before; made > 0 {
		t.Errorf("scrapes made %d requests", made)
	}
	stop()
	testbed.Must(t, scrapes(0, 0)())
}
