// Package schedule chooses clusters. It is the one scheduler behind Placements, PlacementRules and every other API
// that says where something goes.
//
// A front end states its wish as a [Policy], and [Policy.Decide] applies it to an [Inventory]. The package has no
// client and no clock: the same inputs give the same [Result], in the same order.
package schedule

import (
	"sync"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
)

// Properties that [NewCluster] derives from a cluster's allocatable resources.
const (
	AllocatableCPU    = "allocatable/cpu"
	AllocatableMemory = "allocatable/memory"
)

// Cluster is what the scheduler knows about a cluster. A front end with its own cluster object can fill one in
// directly; a name and labels are enough. It must not change once it is in use.
type Cluster struct {
	Name       string
	Labels     map[string]string
	Claims     map[string]string
	Properties map[string]resource.Quantity
	Taints     []clusterv1.Taint
	Conditions []metav1.Condition
	Deleting   bool

	object *clusterv1.ManagedCluster
	// Most fleets use no CEL, so the form that it reads is built on first use.
	convert sync.Once
	fields  map[string]any
}

// NewCluster describes a ManagedCluster, with which it shares memory. Its properties are "capacity/RESOURCE" and
// "allocatable/RESOURCE".
func NewCluster(mc *clusterv1.ManagedCluster) *Cluster {
	c := &Cluster{
		Name:       mc.Name,
		Labels:     mc.Labels,
		Claims:     make(map[string]string, len(mc.Status.ClusterClaims)),
		Properties: make(map[string]resource.Quantity, len(mc.Status.Capacity)+len(mc.Status.Allocatable)),
		Taints:     mc.Spec.Taints,
		Conditions: mc.Status.Conditions,
		Deleting:   !mc.DeletionTimestamp.IsZero(),
		object:     mc,
	}
	for _, claim := range mc.Status.ClusterClaims {
		c.Claims[claim.Name] = claim.Value
	}
	for name, amount := range mc.Status.Capacity {
		c.Properties["capacity/"+string(name)] = amount
	}
	for name, amount := range mc.Status.Allocatable {
		c.Properties["allocatable/"+string(name)] = amount
	}
	return c
}

// amount returns a property as a number, for ranking.
func (c *Cluster) amount(property string) (float64, bool) {
	quantity, reported := c.Properties[property]
	return quantity.AsApproximateFloat64(), reported
}
