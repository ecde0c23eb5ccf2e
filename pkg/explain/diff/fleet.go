package diff

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/hub/delivery"
)

// layBundles lays over the hub the Bundles that the proposal's GitRepos, HelmOps and checkouts would make.
func (c *comparison) layBundles(ctx context.Context, proposal Proposal) error {
	repos := maps.Clone(c.after.changed(&fleetv1.GitRepo{}))
	for key := range proposal.Checkouts {
		repo := &fleetv1.GitRepo{}
		if err := c.after.Get(ctx, key, repo); err != nil {
			return fmt.Errorf("GitRepo %s: %w", key, err)
		}
		if repos == nil {
			repos = objects{}
		}
		repos[key] = repo
	}
	for label, makers := range map[string]objects{fleetv1.RepoLabel: repos, fleetv1.HelmOpLabel: c.after.changed(&fleetv1.HelmOp{})} {
		for key, maker := range makers {
			var existing fleetv1.BundleList
			if err := c.before.List(ctx, &existing, client.InNamespace(key.Namespace), client.MatchingLabels{label: key.Name}, client.UnsafeDisableDeepCopy); err != nil {
				return fmt.Errorf("reading the Bundles of %s: %w", key, err)
			}
			bundles, fault := c.proposed.fleet.Bundles(ctx, maker, proposal.Checkouts[key])
			if fault != nil {
				c.join(newAlike(Group{Action: Stall, Scope: Clusters, Subject: refOf(c.after.kindOf(maker).Kind, maker), Note: fault.Error()}))
				existing.Items = nil // After a fault the hub removes nothing.
			}
			for i := range existing.Items {
				c.after.put(bundleKind, client.ObjectKeyFromObject(&existing.Items[i]), nil)
			}
			for _, b := range bundles {
				c.after.put(bundleKind, client.ObjectKeyFromObject(b), b)
			}
		}
	}
	return ctx.Err()
}

// planBundle first reads from Git a Bundle that is too large to hold its files, unless that has been done.
func (p *planner) planBundle(ctx context.Context, b *fleetv1.Bundle, holders []string) (delivery.Plan, error) {
	plan, err := p.fleet.Plan(ctx, b, holders)
	repo := &fleetv1.GitRepo{}
	if err == nil || b.Spec.ContentsID == "" || p.Get(ctx, client.ObjectKey{Namespace: b.Namespace, Name: b.Labels[fleetv1.RepoLabel]}, repo) != nil {
		return plan, err
	}
	bundles, fault := p.fleet.Bundles(ctx, repo, nil)
	if i := slices.IndexFunc(bundles, func(read *fleetv1.Bundle) bool { return read.Name == b.Name }); i >= 0 {
		return p.fleet.Plan(ctx, bundles[i], holders)
	}
	return delivery.Plan{Owner: b, Frozen: cmp.Or(fault, err)}, nil
}

func sortedKeys[T any](m map[client.ObjectKey]T) []client.ObjectKey {
	return slices.SortedFunc(maps.Keys(m), compareKeys)
}

func compareKeys(a, b client.ObjectKey) int {
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
}
