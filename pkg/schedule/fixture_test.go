package schedule_test

import (
	"testing"
	"time"

	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	"sigs.k8s.io/yaml"

	"github.com/axlefleet/axle/pkg/schedule"
)

var noon = time.Date(2027, 1, 1, 12, 0, 0, 0, time.UTC)

func parse[T any](t testing.TB, text string) *T {
	t.Helper()
	value := new(T)
	if err := yaml.UnmarshalStrict([]byte(text), value); err != nil {
		t.Fatal(err)
	}
	return value
}

// fleet reads a YAML list of ManagedClusters.
func fleet(t testing.TB, text string) *schedule.Inventory {
	t.Helper()
	inv := schedule.NewInventory()
	for _, mc := range *parse[[]*clusterv1.ManagedCluster](t, text) {
		inv.Put(schedule.NewCluster(mc))
	}
	return inv
}

// placement compiles a Placement's spec over the global set.
func placement(t testing.TB, spec string) *schedule.Policy {
	t.Helper()
	policy, errs := schedule.ForPlacement(parse[clusterv1beta1.PlacementSpec](t, spec))
	if len(errs) > 0 {
		t.Fatal(errs)
	}
	global, _ := schedule.BuiltinSet(schedule.GlobalSet)
	policy.Sets = []schedule.Set{global}
	return &policy
}
