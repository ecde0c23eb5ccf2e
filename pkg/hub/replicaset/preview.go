package replicaset

import (
	"context"

	workv1alpha1 "open-cluster-management.io/api/work/v1alpha1"

	"github.com/axlefleet/axle/pkg/hub/delivery"
)

// Preview returns the plan that the controller would hand to the engine, and writes nothing.
func Preview(ctx context.Context, engine *delivery.Engine, set *workv1alpha1.ManifestWorkReplicaSet) (delivery.Plan, error) {
	selections, err := selectionsOf(ctx, engine, set)
	if err != nil {
		return delivery.Plan{}, err
	}
	return planOf(set, selections), nil
}

func selectionsOf(ctx context.Context, engine *delivery.Engine, set *replicaSet) (_ []delivery.Selection, err error) {
	selections := make([]delivery.Selection, len(set.Spec.PlacementRefs))
	for i, ref := range set.Spec.PlacementRefs {
		if selections[i], err = engine.Select(ctx, set, delivery.Selector{Placement: ref.Name}); err != nil {
			return nil, err
		}
	}
	return selections, nil
}
