package diff

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	workv1alpha1 "open-cluster-management.io/api/work/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appsv1 "github.com/axlefleet/axle/apis/apps/v1"
	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
	tenantv1 "github.com/axlefleet/axle/apis/tenantoperator/v1beta3"
	"github.com/axlefleet/axle/pkg/appsub"
	"github.com/axlefleet/axle/pkg/explain"
	"github.com/axlefleet/axle/pkg/hub/delivery"
	"github.com/axlefleet/axle/pkg/hub/fleet"
	"github.com/axlefleet/axle/pkg/hub/replicaset"
	"github.com/axlefleet/axle/pkg/hub/subscription"
	"github.com/axlefleet/axle/pkg/hub/tenant"
	"github.com/axlefleet/axle/pkg/source"
)

const fetchPoll = 10 * time.Millisecond

var bundleKind = fleetv1.GroupVersion.WithKind("Bundle")

// owner is an object that chooses clusters, and may deliver to them.
type owner struct {
	kind schema.GroupVersionKind
	key  client.ObjectKey
	// fetch is set for a Subscription whose content may change. Of the others, no source is read.
	fetch bool
}

// reach sums up what a proposal changes, to tell which owners it can touch.
type reach struct {
	// selection is set if something changes that placements read.
	selection bool
	// groups are the API groups with a change, and settings the namespaces where a Secret or ConfigMap changes.
	groups, settings sets.Set[string]
	// channels are the namespaces where a Channel changes. deployables is set if a Deployable does.
	channels    sets.Set[string]
	deployables bool
}

func (c *comparison) reach() reach {
	r := reach{groups: sets.New[string](), settings: sets.New[string](), channels: sets.New[string]()}
	for kind, laid := range c.after.laid {
		r.selection = r.selection || kind.Group == clusterv1.GroupName || kind.Kind == "PlacementRule"
		r.deployables = r.deployables || kind.Kind == "Deployable"
		if !slices.Contains([]string{"Bundle", "GitRepo", "HelmOp"}, kind.Kind) {
			r.groups.Insert(kind.Group)
		}
		for key := range laid {
			switch kind.Kind {
			case "Secret", "ConfigMap":
				r.settings.Insert(key.Namespace)
			case "Channel":
				r.channels.Insert(key.Namespace)
			}
		}
	}
	return r
}

// rereads tells whether something changes that a Subscription's content may come from.
func (r reach) rereads(sub *appsv1.Subscription) bool {
	return r.deployables || r.settings.Has(sub.Namespace) || slices.ContainsFunc([]string{sub.Spec.Channel, sub.Spec.SecondaryChannel}, func(channel string) bool {
		namespace := appsub.Key(sub.Namespace, channel).Namespace
		return channel != "" && (r.channels.Has(namespace) || r.settings.Has(namespace))
	})
}

// owners lists those that the proposal changes, and those that it may touch through others.
func (c *comparison) owners(ctx context.Context) (owners []owner, err error) {
	r := c.reach()
	clustersMove := len(c.after.laid[clusterKind]) > 0
	for _, family := range []struct {
		example client.Object
		touched bool
	}{
		{&clusterv1beta1.Placement{}, r.selection},
		{&appsv1.PlacementRule{}, r.selection},
		{&workv1alpha1.ManifestWorkReplicaSet{}, r.selection},
		{&appsv1.Subscription{}, r.selection || r.deployables || r.settings.Len()+r.channels.Len() > 0},
		{&fleetv1.Bundle{}, clustersMove || r.groups.Has(bundleKind.Group) || r.settings.Len() > 0},
		{&tenantv1.Tenant{}, r.selection || r.groups.Has(tenantv1.GroupVersion.Group)},
		{&axlev1.ManagedNamespace{}, clustersMove},
	} {
		kind, found := c.after.kindOf(family.example), map[client.ObjectKey]bool{}
		for key := range c.after.laid[kind] {
			found[key] = true
		}
		var others []client.Object
		if family.touched {
			if others, err = c.visible(ctx, family.example); err != nil {
				return nil, err
			}
		}
		for _, obj := range others {
			key := client.ObjectKeyFromObject(obj)
			if sub, isSubscription := obj.(*appsv1.Subscription); isSubscription && (r.selection || r.rereads(sub)) {
				found[key] = found[key] || r.rereads(sub)
			} else if !isSubscription && (kind != bundleKind || clustersMove || r.groups.Has(kind.Group) || r.settings.Has(key.Namespace)) {
				found[key] = false
			}
		}
		for _, key := range sortedKeys(found) {
			owners = append(owners, owner{kind: kind, key: key, fetch: found[key]})
		}
	}
	return owners, nil
}

// planner runs the front ends' planning on one view of the hub.
type planner struct {
	*view
	engine  *delivery.Engine
	sources *source.Subscriber
	fleet   *fleet.Preview
	// warnings holds the faults in spite of which an owner is delivered.
	warnings map[explain.Ref]string
}

func newPlanner(v *view, store *source.Store) *planner {
	return &planner{
		view: v, engine: delivery.Dry(v), sources: store.NewSubscriber(), fleet: fleet.NewPreview(v, store), warnings: map[explain.Ref]string{},
	}
}

// plan is what an owner's controller would hand to the engine. holders are the clusters that have its content now.
func (p *planner) plan(ctx context.Context, o owner, holders []string) (plan delivery.Plan, err error) {
	found, err := p.find(ctx, o.kind, o.key)
	if found == nil || err != nil || found.GetDeletionTimestamp() != nil {
		return plan, err
	}
	plan.Owner = found
	switch obj := found.(type) {
	case *clusterv1beta1.Placement:
		plan.Selection, err = p.engine.Select(ctx, obj, delivery.Selector{Placement: obj.Name})
	case *appsv1.PlacementRule:
		plan.Selection, err = p.engine.Select(ctx, obj, delivery.Selector{PlacementRule: obj.Name})
	case *workv1alpha1.ManifestWorkReplicaSet:
		plan, err = replicaset.Preview(ctx, p.engine, obj)
	case *appsv1.Subscription:
		plan, err = p.planSubscription(ctx, obj, o.fetch)
	case *fleetv1.Bundle:
		plan, err = p.planBundle(ctx, obj, holders)
	case *tenantv1.Tenant, *axlev1.ManagedNamespace:
		// One list spares a request for each cluster. If it fails, so does the plan.
		_, _ = p.live.read(ctx, readKey{kind: p.kindOf(&axlev1.ClusterReport{})})
		plan, p.warnings[refOf(o.kind.Kind, obj)], err = tenant.Preview(ctx, p.view, p.engine, obj)
	}
	if plan.Selection.ID == "" {
		plan.Selection.ID = fmt.Sprint(found.GetGeneration())
	}
	return plan, err
}

func (p *planner) planSubscription(ctx context.Context, sub *appsv1.Subscription, fetch bool) (plan delivery.Plan, err error) {
	if !fetch {
		return subscription.PreviewSelection(ctx, p.engine, sub)
	}
	if waitErr := wait.PollUntilContextCancel(ctx, fetchPoll, true, func(ctx context.Context) (bool, error) {
		plan, err = subscription.Preview(ctx, p.view, p.engine, p.sources, sub)
		return !errors.Is(err, source.ErrPending), nil
	}); waitErr != nil {
		return plan, waitErr
	}
	return plan, err
}
