package registration

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/kube"
)

const (
	spokeOnlyLabel  = "open-cluster-management.io/spoke-only"
	maxCustomClaims = 20
)

// SetAvailable records whether the agent reaches its cluster's API server: it does unless there is a fault.
func SetAvailable(status *clusterv1.ManagedClusterStatus, fault error) {
	condition := metav1.Condition{
		Type: clusterv1.ManagedClusterConditionAvailable, Status: metav1.ConditionTrue,
		Reason: "ManagedClusterAvailable", Message: "The cluster's API server is live",
	}
	if fault != nil {
		condition.Status, condition.Reason = metav1.ConditionFalse, "ManagedClusterKubeAPIServerUnavailable"
		condition.Message = kube.Message("The cluster's API server is not live: " + fault.Error())
	}
	meta.SetStatusCondition(&status.Conditions, condition)
}

// Claims returns what the hub is told of a cluster's claims: the reserved ones, the first few others, and the agent's own.
func Claims(claims []*clusterv1alpha1.ClusterClaim) []clusterv1.ManagedClusterClaim {
	slices.SortFunc(claims, func(a, b *clusterv1alpha1.ClusterClaim) int { return cmp.Compare(a.Name, b.Name) })
	var reserved, custom []clusterv1.ManagedClusterClaim
	for _, claim := range claims {
		reported := clusterv1.ManagedClusterClaim{Name: claim.Name, Value: claim.Spec.Value}
		switch {
		case metav1.HasLabel(claim.ObjectMeta, spokeOnlyLabel) || claim.Name == axlev1.ReleasesClaim:
		case slices.Contains(clusterv1alpha1.ReservedClusterClaimNames[:], claim.Name):
			reserved = append(reserved, reported)
		case len(custom) < maxCustomClaims:
			custom = append(custom, reported)
		}
	}
	return append(append(reserved, custom...), clusterv1.ManagedClusterClaim{Name: axlev1.ReleasesClaim, Value: axlev1.ReleasesClaimValue})
}

// sumNodes reports the capacity of all nodes and what is allocatable on those that take pods.
func sumNodes(status *clusterv1.ManagedClusterStatus, nodes []*corev1.Node) {
	capacity, allocatable := clusterv1.ResourceList{}, clusterv1.ResourceList{}
	for _, node := range nodes {
		add(capacity, node.Status.Capacity)
		if !node.Spec.Unschedulable {
			add(allocatable, node.Status.Allocatable)
		}
	}
	// Add-ons write capacities of their own, such as sockets.
	if status.Capacity == nil {
		status.Capacity = clusterv1.ResourceList{}
	}
	maps.Copy(status.Capacity, capacity)
	status.Allocatable = allocatable
}

func add(total clusterv1.ResourceList, resources corev1.ResourceList) {
	for name, quantity := range resources {
		sum := total[clusterv1.ResourceName(name)]
		sum.Add(quantity)
		total[clusterv1.ResourceName(name)] = sum
	}
}
