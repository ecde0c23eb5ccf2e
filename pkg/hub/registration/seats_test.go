package registration_test

import (
	"context"
	"fmt"
	"testing"

	clusterv1 "open-cluster-management.io/api/cluster/v1"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/hub/registration"
	"github.com/axlefleet/axle/pkg/join"
)

// The limit counts every cluster, so its test cannot share a hub.
var unshared = testbed.Once(testbed.Hub)

func TestAFullHubAdmitsNoMoreUntilOneLeaves(t *testing.T) {
	h := &hub{Cluster: unshared(t)}
	run := func(limit uint) func() {
		return h.RunManager(t, func(ctx context.Context, mgr ctrl.Manager) error {
			return registration.Setup(ctx, mgr, registration.Options{MaxClusters: limit})
		}, registration.Cache())
	}
	var admitted, waiting []*clusterv1.ManagedCluster
	for i := range 5 {
		waiting = append(waiting, h.create(t, fmt.Sprint("c", i)))
	}
	all := waiting
	awaitAdmitted := func(want int) {
		t.Helper()
		testbed.Eventually(t, func() error {
			admitted, waiting = nil, nil
			for _, cluster := range all {
				if testbed.Must(t, h.refresh(t, cluster)); join.Admitted(cluster) {
					admitted = append(admitted, cluster)
				} else if cluster.Spec.HubAcceptsClient {
					waiting = append(waiting, cluster)
				}
			}
			if len(admitted) != want {
				return fmt.Errorf("%d clusters are admitted, want %d", len(admitted), want)
			}
			return nil
		})
	}
	stop := run(2)
	awaitAdmitted(2)
	for _, cluster := range waiting {
		h.AwaitCondition(t, cluster, accepted, "False", "limit of 2 clusters (--max-clusters)")
	}
	h.patch(t, admitted[0], `{"spec":{"hubAcceptsClient":false}}`)
	awaitAdmitted(2)

	stop()
	run(1)
	h.AwaitCondition(t, waiting[0], accepted, "False", "limit of 1 clusters")
	awaitAdmitted(2)
}
