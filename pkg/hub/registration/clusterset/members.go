package clusterset

import (
	"cmp"
	"context"
	"slices"

	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/pkg/schedule"
)

// Members returns the clusters in a set. They are the cache's own: read them only.
func Members(ctx context.Context, c client.Reader, set *clusterv1beta2.ManagedClusterSet) ([]clusterv1.ManagedCluster, error) {
	rule, err := schedule.NewSet(set)
	if err != nil {
		return nil, err
	}
	clusters := &clusterv1.ManagedClusterList{}
	if err := c.List(ctx, clusters, client.UnsafeDisableDeepCopy, client.DisableReadYourWritesConsistency); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(clusters.Items, func(cluster clusterv1.ManagedCluster) bool { return !rule.Has(cluster.Labels) }), nil
}

// AssignNamespaces lists in a cluster's status the namespaces that its sets ask for, with what its agent said of each.
func AssignNamespaces(ctx context.Context, c client.Reader, cluster *clusterv1.ManagedCluster) error {
	sets := &clusterv1beta2.ManagedClusterSetList{}
	if err := c.List(ctx, sets, client.UnsafeDisableDeepCopy); err != nil {
		return err
	}
	type entry = clusterv1.ClusterSetManagedNamespaceConfig
	order := func(a, b entry) int {
		return cmp.Or(cmp.Compare(a.ClusterSet, b.ClusterSet), cmp.Compare(a.Name, b.Name))
	}
	var assigned []entry
	for i := range sets.Items {
		set := &sets.Items[i]
		if len(set.Spec.ManagedNamespaces) == 0 {
			continue
		}
		rule, invalid := schedule.NewSet(set)
		for _, namespace := range set.Spec.ManagedNamespaces {
			wanted := entry{ManagedNamespaceConfig: namespace, ClusterSet: set.Name}
			known := slices.IndexFunc(cluster.Status.ManagedNamespaces, func(e entry) bool { return order(e, wanted) == 0 })
			// A broken selector keeps the members that it had.
			switch member := invalid == nil && rule.Has(cluster.Labels); {
			case known >= 0 && (member || invalid != nil):
				assigned = append(assigned, cluster.Status.ManagedNamespaces[known])
			case member:
				assigned = append(assigned, wanted)
			}
		}
	}
	slices.SortFunc(assigned, order)
	cluster.Status.ManagedNamespaces = assigned
	return nil
}
