package placement

import (
	"context"
	"fmt"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/pkg/schedule"
)

// fleet is the scheduler's memory: the inventory, and what each owner wants and has.
type fleet struct {
	mu        sync.Mutex
	inventory *schedule.Inventory
	owners    map[Ref]*standing
	load      map[string]int
	recalled  bool
}

type standing struct {
	// policy is nil while the owner is not being scheduled here.
	policy                 *schedule.Policy
	chosen, held, standIns sets.Set[string]
	// pages are the names last written, which the cache may not have yet.
	pages []string
}

// outcome is a result, with what explains an empty one.
type outcome struct {
	schedule.Result
	setsEmpty bool
}

func newFleet() *fleet {
	return &fleet{inventory: schedule.NewInventory(), owners: map[Ref]*standing{}, load: map[string]int{}}
}

// recall takes in the published decisions, once, so that a restart changes nobody's mind.
func (f *fleet) recall(ctx context.Context, c client.Reader) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.recalled {
		return nil
	}
	var list clusterv1beta1.PlacementDecisionList
	if err := c.List(ctx, &list, client.UnsafeDisableDeepCopy); err != nil {
		return fmt.Errorf("reading PlacementDecisions: %w", err)
	}
	pages := map[Ref][]*clusterv1beta1.PlacementDecision{}
	for i := range list.Items {
		if ref, owned := RefOf(&list.Items[i]); owned {
			pages[ref] = append(pages[ref], &list.Items[i])
		}
	}
	for ref := range pages {
		s := selectionOf(ref, pages[ref])
		f.record(ref, s.Clusters(), s.Held, s.StandIns)
	}
	f.recalled = true
	return nil
}

// clusterChanged updates the inventory and returns the owners that must decide again.
func (f *fleet) clusterChanged(mc *clusterv1.ManagedCluster, gone bool) []Ref {
	f.mu.Lock()
	defer f.mu.Unlock()
	var after *schedule.Cluster
	before := f.inventory.Get(mc.Name)
	if gone {
		f.inventory.Delete(mc.Name)
	} else {
		after = schedule.NewCluster(mc)
		f.inventory.Put(after)
	}
	now := time.Now()
	return f.scheduled(func(s *standing) bool { return s.policy.Affected(f.inventory, f.state(s, now), before, after) })
}

// scoreChanged updates the inventory and returns the owners that must decide again.
func (f *fleet) scoreChanged(score *clusterv1alpha1.AddOnPlacementScore, gone bool) []Ref {
	f.mu.Lock()
	defer f.mu.Unlock()
	if gone {
		f.inventory.DeleteScore(score)
	} else {
		f.inventory.PutScore(score)
	}
	return f.scheduled(func(s *standing) bool { return s.policy.UsesScores(score.Name) })
}

// placementsIn returns the Placements of a namespace, or of all if it is empty.
func (f *fleet) placementsIn(namespace string) []Ref {
	f.mu.Lock()
	defer f.mu.Unlock()
	var refs []Ref
	for ref := range f.owners {
		if ref.Kind == KindPlacement && (namespace == "" || ref.Namespace == namespace) {
			refs = append(refs, ref)
		}
	}
	return refs
}

// enter makes an owner known before its pass reads anything, so that no change can slip in between.
// It returns the names of the pages last written.
func (f *fleet) enter(ref Ref) []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.standing(ref).pages
}

// decide schedules an owner. Its choice counts towards the load at once, so owners that are created together balance.
func (f *fleet) decide(ref Ref, policy *schedule.Policy, now time.Time) outcome {
	f.mu.Lock()
	defer f.mu.Unlock()
	s := f.standing(ref)
	result := policy.Decide(f.inventory, f.state(s, now))
	s.policy = policy
	f.record(ref, result.Names(), result.Held, result.StandIns)
	return outcome{Result: result, setsEmpty: len(result.Groups) == 0 && !f.inventory.HasMembers(policy.Sets)}
}

// writing notes the pages that an owner is about to have.
func (f *fleet) writing(ref Ref, pages []string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.standing(ref).pages = pages
}

// freeze stops scheduling an owner, and takes its published selection as it is.
func (f *fleet) freeze(ref Ref, s Selection) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.standing(ref).policy = nil
	f.record(ref, s.Clusters(), s.Held, s.StandIns)
}

func (f *fleet) forget(ref Ref) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.record(ref, nil, nil, nil)
	delete(f.owners, ref)
}

// The rest need the lock held.

func (f *fleet) standing(ref Ref) *standing {
	if f.owners[ref] == nil {
		f.owners[ref] = &standing{}
	}
	return f.owners[ref]
}

func (f *fleet) state(s *standing, now time.Time) schedule.State {
	return schedule.State{Now: now, Chosen: s.chosen, Held: s.held, StandIns: s.standIns, Load: f.load}
}

func (f *fleet) scheduled(affected func(*standing) bool) []Ref {
	var refs []Ref
	for ref, s := range f.owners {
		if s.policy != nil && affected(s) {
			refs = append(refs, ref)
		}
	}
	return refs
}

func (f *fleet) record(ref Ref, chosen, held, standIns []string) {
	s := f.standing(ref)
	for name := range s.chosen {
		if f.load[name]--; f.load[name] == 0 {
			delete(f.load, name)
		}
	}
	for _, name := range chosen {
		f.load[name]++
	}
	s.chosen, s.held, s.standIns = sets.New(chosen...), sets.New(held...), sets.New(standIns...)
}
