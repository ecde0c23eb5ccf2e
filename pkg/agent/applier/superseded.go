package applier

import (
	"context"
	"slices"

	workv1 "open-cluster-management.io/api/work/v1"
)

// Superseded tells whether an owner has applied something else since it applied these objects: its inventory has
// other objects, or its claim on one is for other content.
func (p *Pass) Superseded(ctx context.Context, owner Owner, inventory []Ref, objects []*Object) (bool, error) {
	listed := map[Ref]bool{}
	for _, ref := range inventory {
		listed[ref.identity()] = true
	}
	for _, o := range objects {
		if o.Err != nil {
			continue
		}
		if o.Strategy == workv1.UpdateStrategyTypeReadOnly {
			delete(listed, o.identity())
			continue
		}
		if !listed[o.identity()] {
			return true, nil
		}
		delete(listed, o.identity())
		live, err := p.Find(ctx, o.Ref)
		if err != nil {
			return false, err
		}
		if live != nil && !o.Finished {
			l, _ := ledgerOf(live)
			if was, claimed := l.Claims[owner.String()]; claimed && was.Hash != claimOf(o).Hash {
				return true, nil
			}
		}
	}
	return slices.ContainsFunc(inventory, func(ref Ref) bool { return listed[ref.identity()] }), nil
}
