package schedule_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/sets"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/axlefleet/axle/internal/growth"
	"github.com/axlefleet/axle/pkg/schedule"
)

// inventory has twelve regions, a town for every ten clusters, and further labels that nothing selects.
func inventory(clusters, labels int) *schedule.Inventory {
	random, inv := rand.New(rand.NewPCG(1, 0)), schedule.NewInventory()
	for i := range clusters {
		mc, town := &clusterv1.ManagedCluster{}, random.IntN(clusters/10)
		mc.Name, mc.Labels = fmt.Sprint("edge-", i), map[string]string{"region": fmt.Sprint(town % 12), "town": fmt.Sprint(town)}
		for l := range labels {
			mc.Labels[fmt.Sprint("example.com/label-", l)] = fmt.Sprint(random.IntN(5))
		}
		mc.Status.Allocatable = clusterv1.ResourceList{clusterv1.ResourceName(corev1.ResourceCPU): *resource.NewQuantity(random.Int64N(256), resource.DecimalSI)}
		inv.Put(schedule.NewCluster(mc))
	}
	return inv
}

// BenchmarkDecide chooses half of a fleet, and then decides again on top of that choice.
func BenchmarkDecide(b *testing.B) {
	spread := func(keys ...string) (text string) {
		for _, key := range keys {
			text += fmt.Sprintf("{topologyKey: %s, topologyKeyType: Label, maxSkew: 1},", key)
		}
		return "spreadPolicy: {spreadConstraints: [" + text + "]}"
	}
	decide := func(b *testing.B, inv *schedule.Inventory, wanted int, spec string) func() {
		policy := placement(b, fmt.Sprintf("numberOfClusters: %d\n%s", wanted, spec))
		return func() {
			first := policy.Decide(inv, schedule.State{Now: noon}).Names()
			if again := policy.Decide(inv, schedule.State{Now: noon, Chosen: sets.New(first...)}).Names(); len(again) != wanted {
				b.Fatalf("chose %d clusters, want %d", len(again), wanted)
			}
		}
	}
	const expression = `predicates: [{requiredClusterSelector: {celSelector: {celExpressions: ['managedCluster.metadata.labels["region"] != "0"']}}}]`
	for _, c := range [][2]string{
		{"selector", `predicates: [{requiredClusterSelector: {labelSelector: {matchExpressions: [{key: region, operator: NotIn, values: ["0"]}]}}}]`},
		{"cel", expression},
		{"scores", "prioritizerPolicy: {configurations: [{scoreCoordinate: {type: BuiltIn, builtIn: ResourceAllocatableCPU}, weight: 1}]}"},
		{"regions", spread("region")},
		{"towns", spread("region", "town")},
	} {
		growth.Run(b, c[0]+"/clusters", 1000, func(b *testing.B, clusters int) func() { return decide(b, inventory(clusters, 10), clusters/2, c[1]) })
	}
	growth.Run(b, "cel/labels", 20, func(b *testing.B, labels int) func() { return decide(b, inventory(1000, labels), 500, expression) })
}
