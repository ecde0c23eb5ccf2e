package schedule

import (
	"iter"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"
)

type label struct{ key, value string }

type scoreKey struct{ cluster, resource string }

// Inventory is a fleet, indexed by label, with its add-on scores. Many may read it at once, but not while it changes.
type Inventory struct {
	clusters map[string]*Cluster
	byLabel  map[label]sets.Set[*Cluster]
	scores   map[scoreKey]*clusterv1alpha1.AddOnPlacementScoreStatus
}

// NewInventory returns an inventory of the given clusters.
func NewInventory(clusters ...*Cluster) *Inventory {
	inv := &Inventory{
		clusters: make(map[string]*Cluster, len(clusters)),
		byLabel:  map[label]sets.Set[*Cluster]{},
		scores:   map[scoreKey]*clusterv1alpha1.AddOnPlacementScoreStatus{},
	}
	for _, c := range clusters {
		inv.Put(c)
	}
	return inv
}

// Get returns the named cluster, or nil.
func (inv *Inventory) Get(name string) *Cluster { return inv.clusters[name] }

// Put adds a cluster or replaces the one with its name.
func (inv *Inventory) Put(c *Cluster) {
	inv.Delete(c.Name)
	inv.clusters[c.Name] = c
	for key, value := range c.Labels {
		l := label{key, value}
		if inv.byLabel[l] == nil {
			inv.byLabel[l] = sets.New[*Cluster]()
		}
		inv.byLabel[l].Insert(c)
	}
}

// Delete removes the named cluster.
func (inv *Inventory) Delete(name string) {
	c := inv.clusters[name]
	if c == nil {
		return
	}
	delete(inv.clusters, name)
	for key, value := range c.Labels {
		l := label{key, value}
		if inv.byLabel[l].Delete(c).Len() == 0 {
			delete(inv.byLabel, l)
		}
	}
}

// PutScore records an add-on's scores for the cluster in whose namespace they are.
func (inv *Inventory) PutScore(score *clusterv1alpha1.AddOnPlacementScore) {
	inv.scores[scoreKey{score.Namespace, score.Name}] = &score.Status
}

// DeleteScore forgets an add-on's scores.
func (inv *Inventory) DeleteScore(score *clusterv1alpha1.AddOnPlacementScore) {
	delete(inv.scores, scoreKey{score.Namespace, score.Name})
}

// HasMembers reports whether a cluster that is not being deleted is in one of the sets.
func (inv *Inventory) HasMembers(of []Set) bool {
	for _, c := range inv.clusters {
		if !c.Deleting && inAny(of, c) {
			return true
		}
	}
	return false
}

func inAny(of []Set, c *Cluster) bool {
	return slices.ContainsFunc(of, func(s Set) bool { return s.Has(c.Labels) })
}

// candidates yields, once each and in no order, every cluster that could match one of the terms.
func (inv *Inventory) candidates(terms []Term) iter.Seq[*Cluster] {
	if len(terms) == 0 || slices.ContainsFunc(terms, func(t Term) bool { return len(t.anchors) == 0 }) {
		return maps.Values(inv.clusters)
	}
	found := sets.New[*Cluster]()
	for _, t := range terms {
		rarest := slices.MinFunc(t.anchors, func(a, b []label) int { return inv.carrying(a) - inv.carrying(b) })
		for _, l := range rarest {
			maps.Copy(found, inv.byLabel[l])
		}
	}
	return maps.Keys(found)
}

func (inv *Inventory) carrying(oneOf []label) (n int) {
	for _, l := range oneOf {
		n += inv.byLabel[l].Len()
	}
	return n
}

// view is the inventory at one instant. It notes the first moment at which anything read through it lapses.
type view struct {
	*Inventory
	now    time.Time
	expiry time.Time
}

// lasts reports whether the deadline is still ahead.
func (v *view) lasts(deadline time.Time) bool {
	if !v.now.Before(deadline) {
		return false
	}
	if v.expiry.IsZero() || deadline.Before(v.expiry) {
		v.expiry = deadline
	}
	return true
}

func (v *view) validScores(cluster, resource string) []clusterv1alpha1.AddOnPlacementScoreItem {
	status := v.scores[scoreKey{cluster, resource}]
	if status == nil || status.ValidUntil != nil && !v.lasts(status.ValidUntil.Time) {
		return nil
	}
	return status.Scores
}
