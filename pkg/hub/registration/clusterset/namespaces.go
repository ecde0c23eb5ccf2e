package clusterset

import (
	"cmp"
	"context"
	"slices"

	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/axlefleet/axle/pkg/schedule"
)

type entry = clusterv1.ClusterSetManagedNamespaceConfig

// EnqueueAssigned maps a set to the clusters that have, or should have, namespaces from it.
func EnqueueAssigned(c client.Reader) handler.EventHandler {
	return handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, obj client.Object) []reconcile.Request {
		set := obj.(*clusterv1beta2.ManagedClusterSet)
		if len(set.Spec.ManagedNamespaces) == 0 {
			return nil
		}
		clusters := &clusterv1.ManagedClusterList{}
		if err := c.List(ctx, clusters, client.UnsafeDisableDeepCopy); err != nil {
			ctrl.LoggerFrom(ctx).Error(err, "Cannot list clusters")
		}
		rule, invalid := schedule.NewSet(set)
		fromSet := func(e entry) bool { return e.ClusterSet == set.Name }
		var requests []reconcile.Request
		for i := range clusters.Items {
			cluster := &clusters.Items[i]
			if (invalid == nil && rule.Has(cluster.Labels)) || slices.ContainsFunc(cluster.Status.ManagedNamespaces, fromSet) {
				requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(cluster)})
			}
		}
		return requests
	})
}

// AssignNamespaces lists in a cluster's status the namespaces that its sets ask for, with what its agent said of each.
func AssignNamespaces(ctx context.Context, c client.Reader, cluster *clusterv1.ManagedCluster) error {
	sets := &clusterv1beta2.ManagedClusterSetList{}
	if err := c.List(ctx, sets, client.UnsafeDisableDeepCopy); err != nil {
		return err
	}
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
