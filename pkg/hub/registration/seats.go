package registration

import (
	"context"
	"fmt"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/pkg/join"
)

// DefaultMaxClusters is how many clusters a hub admits.
const DefaultMaxClusters = 20_000

// seats holds a hub to its limit of clusters. One that is admitted never loses its seat to the limit.
//
// Counting every cluster at each admission would be quadratic, so it counts only when the last count, with the seats
// given since, reaches the limit. Replicas count apart, and together may pass it until one counts again.
type seats struct {
	cache client.Reader
	limit int

	mu sync.Mutex
	// taken may hold clusters that have left. given is those that the cache may not show as admitted yet.
	taken, given sets.Set[string]
}

// recountEvery bounds how many seats a replica gives without seeing those that others gave.
const recountEvery = 100

// take gives an accepted cluster a seat, or says that there is none.
func (s *seats) take(ctx context.Context, cluster *clusterv1.ManagedCluster) error {
	if join.Admitted(cluster) {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.taken == nil || len(s.taken) >= s.limit || len(s.taken)%recountEvery == 0 {
		if err := s.count(ctx); err != nil {
			return err
		}
	}
	if len(s.taken) >= s.limit && !s.given.Has(cluster.Name) {
		return fmt.Errorf("the hub is at its limit of %d clusters (--max-clusters)", s.limit)
	}
	s.taken.Insert(cluster.Name)
	s.given.Insert(cluster.Name)
	return nil
}

func (s *seats) count(ctx context.Context) error {
	var all clusterv1.ManagedClusterList
	if err := s.cache.List(ctx, &all, client.UnsafeDisableDeepCopy); err != nil {
		return err
	}
	taken, given := sets.New[string](), sets.New[string]()
	for i := range all.Items {
		switch cluster := &all.Items[i]; {
		case join.Admitted(cluster):
			taken.Insert(cluster.Name)
		case cluster.Spec.HubAcceptsClient && s.given.Has(cluster.Name):
			taken.Insert(cluster.Name)
			given.Insert(cluster.Name)
		}
	}
	s.taken, s.given = taken, given
	return nil
}
