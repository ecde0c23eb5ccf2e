package placement_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/internal/testbed"
)

// BenchmarkLabelChange times, on a real API server, one cluster's move to another zone among 3,500 clusters and
// 1,000 Placements, from the write of the label until a watcher has seen every decision that it changes.
// Each of 200 zones has five Placements that take all of its clusters, so a move changes ten.
func BenchmarkLabelChange(b *testing.B) {
	const clusters, placements, zones = 3500, 1000, 200
	s := newScene(b, "bench")
	create := func(n int, text func(i int) string) {
		var group errgroup.Group
		group.SetLimit(16)
		for i := range n {
			object := testbed.Parse(b, text(i))[0]
			group.Go(func() error { return s.Client.Create(b.Context(), object) })
		}
		testbed.Must(b, group.Wait())
	}
	create(clusters, func(i int) string {
		return fmt.Sprintf(`{apiVersion: cluster.open-cluster-management.io/v1, kind: ManagedCluster, spec: {hubAcceptsClient: false},
  metadata: {name: b%d, labels: {cluster.open-cluster-management.io/clusterset: bench, zone: z%d}}}`, i, i%zones)
	})
	create(placements, func(i int) string {
		return fmt.Sprintf(`{apiVersion: cluster.open-cluster-management.io/v1beta1, kind: Placement, metadata: {name: p%d, namespace: bench},
  spec: {predicates: [{requiredClusterSelector: {labelSelector: {matchLabels: {zone: z%d}}}}]}}`, i, i%zones)
	})
	s.Settle(b, func() {})
	var list clusterv1beta1.PlacementDecisionList
	testbed.Must(b, s.Client.List(b.Context(), &list, client.InNamespace(s.name)))
	changes, err := s.Client.Watch(b.Context(), &list, client.InNamespace(s.name), &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: list.ResourceVersion}})
	testbed.Must(b, err)
	defer changes.Stop()
	decisionWrites := func() (n int) {
		for request, count := range s.Writes(b) {
			if strings.Contains(request, "placementdecisions") {
				n += count
			}
		}
		return n
	}

	before, zone := decisionWrites(), 0
	for b.Loop() {
		zone = (zone + 1) % zones
		s.cluster("b0", fmt.Sprint("zone: z", zone), "")
		entered, left := sets.New[string](), sets.New[string]()
		for len(entered) < placements/zones || len(left) < placements/zones {
			page := (<-changes.ResultChan()).Object.(*clusterv1beta1.PlacementDecision)
			if slices.Contains(page.Status.Decisions, clusterv1beta1.ClusterDecision{ClusterName: "b0"}) {
				entered.Insert(page.Name)
			} else {
				left.Insert(page.Name)
			}
		}
	}
	b.ReportMetric(float64(decisionWrites()-before)/float64(b.N), "decision-writes/op")
}
