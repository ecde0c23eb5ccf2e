package importer

import (
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/axlefleet/axle/pkg/join"
	"github.com/axlefleet/axle/pkg/kube"
)

// Condition is the ManagedCluster condition that says how far its import has come.
const Condition = "ManagedClusterImportSucceeded"

// The reasons of Condition.
const (
	ReasonWaiting        = "ManagedClusterWaitForImporting"
	ReasonImporting      = "ManagedClusterImporting"
	ReasonImported       = "ManagedClusterImported"
	ReasonFailed         = "ManagedClusterImportFailed"
	ReasonDetaching      = "ManagedClusterDetaching"
	ReasonForceDetaching = "ManagedClusterForceDetaching"
)

func note(cluster *clusterv1.ManagedCluster, reason, message string) {
	// No generation, as in the original: a taint would make it stale.
	kube.SetCondition(&cluster.Status.Conditions, &metav1.ObjectMeta{}, Condition, reason == ReasonImported, reason, message)
}

func progress(cluster *clusterv1.ManagedCluster) string {
	if condition := meta.FindStatusCondition(cluster.Status.Conditions, Condition); condition != nil {
		return condition.Reason
	}
	return ""
}

// Unpublished returns an error if the hub has said that it will publish no manifests for a cluster until it is set up anew.
func Unpublished(cluster *clusterv1.ManagedCluster) error {
	if condition := meta.FindStatusCondition(cluster.Status.Conditions, Condition); condition != nil && condition.Message == kube.Message(errNoHubURL.Error()) {
		return errNoHubURL
	}
	return nil
}

// NoteProgress records in a cluster's status that its import awaits someone, or has ended with a working agent.
// A failure stands until the importer retries or its request is withdrawn.
func NoteProgress(cluster *clusterv1.ManagedCluster) {
	switch reason := progress(cluster); {
	case !join.Admitted(cluster) || reason == ReasonFailed || reason == ReasonImported:
	case join.Available(cluster):
		note(cluster, ReasonImported, "The agent has joined")
	case reason == "":
		note(cluster, ReasonWaiting, "No agent has joined yet; run axle import "+cluster.Name+", or create an auto-import-secret")
	}
}

// NoteDetaching records in a cluster's status that it is being detached, perhaps without its agent.
func NoteDetaching(cluster *clusterv1.ManagedCluster, forced bool) {
	if forced {
		note(cluster, ReasonForceDetaching, "The cluster is being removed from the hub without its agent")
	} else {
		note(cluster, ReasonDetaching, "The cluster is being detached")
	}
}
