package placement

import (
	"context"
	"errors"
	"fmt"
	"time"

	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/pkg/schedule"
)

// Explain says why a Placement or PlacementRule does or does not choose a cluster. It needs no controller: it reads
// the fleet through c and runs the scheduler on what it finds.
func Explain(ctx context.Context, c client.Reader, ref Ref, cluster string) (schedule.Verdict, error) {
	o, err := getOwner(ctx, c, ref)
	switch {
	case err != nil:
		return schedule.Verdict{}, err
	case o == nil:
		return schedule.Verdict{}, fmt.Errorf("%s does not exist", ref)
	case o.foreign():
		return schedule.Verdict{}, fmt.Errorf("%s is left to another scheduler", ref)
	}
	policy, fault, err := o.policy(ctx, c)
	if err != nil {
		return schedule.Verdict{}, err
	}
	if fault != "" {
		return schedule.Verdict{}, fmt.Errorf("%s is misconfigured: %s", ref, fault)
	}
	f := newFleet()
	var clusters clusterv1.ManagedClusterList
	var scores clusterv1alpha1.AddOnPlacementScoreList
	if err := errors.Join(c.List(ctx, &clusters), c.List(ctx, &scores), f.recall(ctx, c)); err != nil {
		return schedule.Verdict{}, fmt.Errorf("reading the fleet: %w", err)
	}
	for i := range clusters.Items {
		f.inventory.Put(schedule.NewCluster(&clusters.Items[i]))
	}
	for i := range scores.Items {
		f.inventory.PutScore(&scores.Items[i])
	}
	return policy.Explain(f.inventory, f.state(f.standing(ref), time.Now()), cluster), nil
}
