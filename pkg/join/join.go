// Package join is what a hub and an agent must agree on for a cluster to join, stay and leave.
// The names are Open Cluster Management's, so that either side can be the original.
package join

import (
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
)

// Objects on the spoke.
const (
	// AgentNamespace holds the klusterlet and its Secrets.
	AgentNamespace = "open-cluster-management-agent"
	// AgentDeployment runs the klusterlet on an imported cluster.
	AgentDeployment = "klusterlet"
	// AgentBinding is the ClusterRoleBinding that gives that Deployment its rights.
	AgentBinding = "axle-klusterlet"
	// BootstrapSecret holds the credential with which an agent asks for a certificate.
	BootstrapSecret = "bootstrap-hub-kubeconfig"
	// IdentitySecret holds the agent's certificate and key.
	IdentitySecret = "hub-kubeconfig-secret"
	// KubeconfigKey is the key of a kubeconfig in any Secret.
	KubeconfigKey = "kubeconfig"
)

// Objects in a cluster's namespace on the hub.
const (
	// Lease is made by the hub and renewed by the agent. It is also the holder's name until an agent gives its own.
	Lease = "managed-cluster-lease"
	// RenewedTokenSecret hands an agent the successor of its bootstrap token.
	RenewedTokenSecret = "klusterlet-bootstrap-token"
	// TokenKey is the key of a token in any Secret.
	TokenKey = "token"
)

const (
	defaultLeasePeriod = time.Minute
	missedRenewals     = 5
)

// LeasePeriod is how often a cluster's agent renews its Lease.
func LeasePeriod(cluster *clusterv1.ManagedCluster) time.Duration {
	if cluster.Spec.LeaseDurationSeconds <= 0 {
		return defaultLeasePeriod
	}
	return time.Duration(cluster.Spec.LeaseDurationSeconds) * time.Second
}

// Grace is how long a cluster's agent may be silent before the hub gives it up.
func Grace(cluster *clusterv1.ManagedCluster) time.Duration {
	return missedRenewals * LeasePeriod(cluster)
}

// Admitted tells whether the hub accepts a cluster and has made its namespace and permissions.
func Admitted(cluster *clusterv1.ManagedCluster) bool {
	return cluster.Spec.HubAcceptsClient && meta.IsStatusConditionTrue(cluster.Status.Conditions, clusterv1.ManagedClusterConditionHubAccepted)
}

// Available tells whether a cluster's agent is heard from and reaches its API server.
func Available(cluster *clusterv1.ManagedCluster) bool {
	return meta.IsStatusConditionTrue(cluster.Status.Conditions, clusterv1.ManagedClusterConditionAvailable)
}

// Live tells whether a cluster's agent is heard from, whatever it reports.
func Live(cluster *clusterv1.ManagedCluster) bool {
	return Available(cluster) || meta.IsStatusConditionFalse(cluster.Status.Conditions, clusterv1.ManagedClusterConditionAvailable)
}

// Detached tells whether the hub has finished with a deleted cluster, which instructs its agent to leave.
func Detached(cluster *clusterv1.ManagedCluster) bool {
	return cluster.DeletionTimestamp != nil && meta.IsStatusConditionTrue(cluster.Status.Conditions, clusterv1.ManagedClusterConditionDeleting)
}
