package placement

import (
	"cmp"
	"context"
	"fmt"
	"time"

	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/pkg/schedule"
)

// Explain says why a Placement or PlacementRule does or does not choose a cluster. It needs no controller: it reads
// the fleet through c and runs the scheduler on what it finds.
func Explain(ctx context.Context, c client.Reader, ref Ref, cluster string) (schedule.Verdict, error) {
	o, err := getOwner(ctx, c, ref)
	switch {
	case err != nil:
		return schedule.Verdict{}, err
	case o == nil:
		return schedule.Verdict{}, fmt.Errorf("%s does not exist", ref)
	case o.foreign():
		return schedule.Verdict{}, fmt.Errorf("%s is left to another scheduler", ref)
	}
	policy, fault, err := o.policy(ctx, c)
	if err != nil {
		return schedule.Verdict{}, err
	}
	if fault != "" {
		return schedule.Verdict{}, fmt.Errorf("%s is misconfigured: %s", ref, fault)
	}
	f, err := readFleet(ctx, c)
	if err != nil {
		return schedule.Verdict{}, err
	}
	return policy.Explain(f.inventory, f.state(f.standing(ref), time.Now()), cluster), nil
}

// readFleet builds the scheduler's memory from what c holds.
func readFleet(ctx context.Context, c client.Reader) (*fleet, error) {
	f := newFleet()
	var clusters clusterv1.ManagedClusterList
	var scores clusterv1alpha1.AddOnPlacementScoreList
	if err := cmp.Or(c.List(ctx, &clusters, client.UnsafeDisableDeepCopy), c.List(ctx, &scores), f.recall(ctx, c)); err != nil {
		return nil, fmt.Errorf("reading the fleet: %w", err)
	}
	for i := range clusters.Items {
		f.inventory.Put(schedule.NewCluster(&clusters.Items[i]))
	}
	for i := range scores.Items {
		f.inventory.PutScore(&scores.Items[i])
	}
	return f, nil
}

// Preview schedules without publishing. It reads the fleet once, and is not safe for concurrent use.
type Preview struct {
	reader client.Reader
	fleet  *fleet
	known  map[Ref]Selection
}

// NewPreview returns a Preview of what c holds.
func NewPreview(c client.Reader) *Preview { return &Preview{reader: c, known: map[Ref]Selection{}} }

// Read returns what [Read] will, once the scheduler has seen all that the reader holds.
func (p *Preview) Read(ctx context.Context, ref Ref) (Selection, error) {
	if s, known := p.known[ref]; known {
		return s, nil
	}
	o, err := getOwner(ctx, p.reader, ref)
	if err != nil || o == nil || o.foreign() {
		return Read(ctx, p.reader, ref)
	}
	policy, fault, err := o.policy(ctx, p.reader)
	if err != nil {
		return Selection{}, err
	}
	if fault != "" {
		return Selection{Misconfigured: true, Doubt: ref.String() + " is misconfigured: " + fault}, nil
	}
	if p.fleet == nil {
		if p.fleet, err = readFleet(ctx, p.reader); err != nil {
			return Selection{}, err
		}
	}
	result := p.fleet.decide(ref, policy, time.Now())
	s := Selection{Held: result.Held, StandIns: result.StandIns, SpecHash: specHash(o)}
	for i, group := range result.Groups {
		names := schedule.Result{Groups: []schedule.Group{group}}.Names()
		s.Groups = append(s.Groups, Group{Index: i, Name: group.Name, Clusters: names})
	}
	p.known[ref] = s
	return s, nil
}
