package subscription

import (
	"context"
	"errors"

	"sigs.k8s.io/controller-runtime/pkg/client"

	appsv1 "github.com/axlefleet/axle/apis/apps/v1"
	"github.com/axlefleet/axle/pkg/appsub"
	"github.com/axlefleet/axle/pkg/hub/delivery"
	"github.com/axlefleet/axle/pkg/source"
)

// SelectorOf says where a Subscription goes. It must have a placement.
func SelectorOf(sub *appsv1.Subscription) delivery.Selector { return selector(sub) }

// Preview returns the plan that the controller would hand to the engine, and writes nothing.
// The error is source.ErrPending until sources has read what the Subscription needs.
func Preview(ctx context.Context, c client.Client, engine *delivery.Engine, sources *source.Subscriber, sub *appsv1.Subscription) (delivery.Plan, error) {
	r, done := &reconciler{Client: c, cache: c, engine: engine, sources: sources}, &outcome{plan: newPlan(sub)}
	err := r.plan(ctx, sub, &memory{settings: map[settingsKey]settings{}}, done)
	return done.plan, err
}

// PreviewSelection is [Preview] without the content, and so reads no source.
func PreviewSelection(ctx context.Context, engine *delivery.Engine, sub *appsv1.Subscription) (plan delivery.Plan, err error) {
	plan = newPlan(sub)
	if plan.Frozen = errors.Join(appsub.Validate(sub)...); plan.Frozen != nil {
		return plan, nil //nolint:nilerr // The plan carries it.
	}
	plan.Selection, err = engine.Select(ctx, sub, selector(sub))
	return plan, err
}
