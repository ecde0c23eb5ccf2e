package delivery

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/pkg/hub/placement"
	"github.com/axlefleet/axle/pkg/schedule"
)

const localClusterLabel = "local-cluster"

// Selector says where content goes. The first field that is set counts.
type Selector struct {
	// Placement and PlacementRule name an object in the owner's namespace.
	Placement, PlacementRule string
	// Namespace holds that object for a cluster-scoped owner. The default is the hub's own.
	Namespace string
	// Local is the hub's own cluster.
	Local bool
	// Names match a cluster's name, or its label "name".
	Names []string
	// Labels match ManagedClusters. If no field is set, every cluster matches.
	Labels *metav1.LabelSelector
}

// Selection is where content goes now.
type Selection struct {
	// Clusters names ManagedClusters.
	Clusters []string
	// Groups are a Placement's decision groups, in order.
	Groups []placement.Group
	// Held clusters were dropped only for being offline. They keep what they have.
	Held []string
	// ID changes when a person edits the selector, which tells an edit that leaves no cluster from the last cluster
	// leaving. The default is the owner's generation.
	ID string
	// Doubt says why Clusters may be incomplete for a moment. Nothing is removed, and no ordered rollout advances.
	Doubt string
	// Err says why there is no selection. Nothing is sent or removed.
	Err error
}

// Select resolves a selector, and wakes the owner when the answer may have changed.
// A fault that only an edit can mend is in Selection.Err.
func (e *Engine) Select(ctx context.Context, obj client.Object, selector Selector) (Selection, error) {
	key, err := e.keyOf(obj)
	namespace := cmp.Or(key.Namespace, selector.Namespace, e.namespace)
	switch {
	case err != nil:
		return Selection{}, err
	case selector.Placement != "":
		return e.selectPlaced(ctx, key, placement.Ref{Kind: placement.KindPlacement, Namespace: namespace, Name: selector.Placement})
	case selector.PlacementRule != "":
		return e.selectPlaced(ctx, key, placement.Ref{Kind: placement.KindRule, Namespace: namespace, Name: selector.PlacementRule})
	case selector.Local:
		selection, err := e.selectClusters(ctx, key, nil, &metav1.LabelSelector{MatchLabels: map[string]string{localClusterLabel: "true"}})
		if len(selection.Clusters) == 0 {
			selection.Err = errors.New("no ManagedCluster has the label local-cluster=true, which marks the hub's own")
		}
		return selection, err
	default:
		return e.selectClusters(ctx, key, selector.Names, selector.Labels)
	}
}

func (e *Engine) namespaceOf(key ownerKey) string {
	return cmp.Or(key.Namespace, e.namespace)
}

func (e *Engine) selectPlaced(ctx context.Context, key ownerKey, ref placement.Ref) (Selection, error) {
	e.follow(key, ref)
	placed, err := e.readPlacement(ctx, ref)
	if err != nil {
		return Selection{}, err
	}
	if placed.Missing || placed.Misconfigured {
		return Selection{Err: errors.New(placed.Doubt)}, nil
	}
	return Selection{
		Clusters: placed.Clusters(), Groups: placed.Groups, Held: placed.Held, Doubt: placed.Doubt,
		ID: digest(ref.String(), placed.SpecHash),
	}, nil
}

func (e *Engine) selectClusters(ctx context.Context, key ownerKey, names []string, labels *metav1.LabelSelector) (Selection, error) {
	policy, faults := schedule.ForClusters(names, labels, field.NewPath("clusterSelector"))
	if len(faults) > 0 {
		return Selection{Err: faults.ToAggregate()}, nil
	}
	e.follow(key, anyCluster{})
	var list clusterv1.ManagedClusterList
	if err := e.client.List(ctx, &list, client.UnsafeDisableDeepCopy); err != nil {
		return Selection{}, fmt.Errorf("listing clusters: %w", err)
	}
	clusters := make([]*schedule.Cluster, len(list.Items))
	for i := range list.Items {
		cluster := &list.Items[i]
		clusters[i] = &schedule.Cluster{Name: cluster.Name, Labels: cluster.Labels, Deleting: !cluster.DeletionTimestamp.IsZero()}
	}
	return Selection{
		Clusters: policy.Decide(schedule.NewInventory(clusters...), schedule.State{}).Names(),
		ID:       digest(append([]string{labels.String()}, names...)...),
	}, nil
}

// Union selects what any of the selections does, and is in doubt or in error if one of them is.
func Union(selections ...Selection) Selection {
	var all Selection
	for _, s := range selections {
		all.Clusters, all.Held = append(all.Clusters, s.Clusters...), append(all.Held, s.Held...)
		all.Groups, all.ID, all.Err = append(all.Groups, s.Groups...), digest(all.ID, s.ID), errors.Join(all.Err, s.Err)
		if all.Doubt == "" {
			all.Doubt = s.Doubt
		}
	}
	slices.Sort(all.Clusters)
	all.Clusters = slices.Compact(all.Clusters)
	return all
}
