package registration

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/axlefleet/axle/pkg/join"
	"github.com/axlefleet/axle/pkg/schedule"
)

// nameLabel is how placements written for ACM pick one cluster.
const nameLabel = "name"

// unnumbered stands in for the cluster in conditions that carry no generation, as the original's do not.
var unnumbered = &metav1.ObjectMeta{}

// setDefaults does what the original's mutating webhook and taint controller do.
func setDefaults(cluster *clusterv1.ManagedCluster, now time.Time) {
	for key, value := range map[string]string{clusterv1beta2.ClusterSetLabel: schedule.DefaultSet, nameLabel: cluster.Name} {
		if cluster.Labels[key] == "" {
			metav1.SetMetaDataLabel(&cluster.ObjectMeta, key, value)
		}
	}
	if cluster.Spec.HubAcceptsClient {
		controllerutil.AddFinalizer(cluster, clusterv1.ManagedClusterFinalizer)
	}
	setTaint(cluster, clusterv1.ManagedClusterTaintUnreachable, !join.Live(cluster))
	setTaint(cluster, clusterv1.ManagedClusterTaintUnavailable, join.Live(cluster) && !join.Available(cluster))
	for i := range cluster.Spec.Taints {
		if taint := &cluster.Spec.Taints[i]; taint.TimeAdded.IsZero() {
			taint.TimeAdded = metav1.NewTime(now)
		}
	}
}

func setTaint(cluster *clusterv1.ManagedCluster, key string, wanted bool) {
	matches := func(taint clusterv1.Taint) bool { return taint.Key == key }
	if !wanted {
		cluster.Spec.Taints = slices.DeleteFunc(cluster.Spec.Taints, matches)
	} else if !slices.ContainsFunc(cluster.Spec.Taints, matches) {
		cluster.Spec.Taints = append(cluster.Spec.Taints, clusterv1.Taint{Key: key, Effect: clusterv1.TaintEffectNoSelect})
	}
}

// SetDefaults gives a cluster the labels, taints and finalizer that the hub would give it now.
func SetDefaults(cluster *clusterv1.ManagedCluster) { setDefaults(cluster, time.Now()) }
