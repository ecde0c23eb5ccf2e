package explain

import (
	"context"
	"slices"

	"github.com/axlefleet/axle/pkg/rollout"
)

// Overview is the fleet on one screen. Of its parts, only Applications and Tenants keep their items.
type Overview struct {
	Clusters     *Clusters     `json:"clusters"`
	Sites        *Sites        `json:"sites"`
	Applications *Applications `json:"applications"`
	Tenants      *Tenants      `json:"tenants"`
	// Approvals are all the steps that wait for a person.
	Approvals []Approval `json:"approvals,omitempty"`
	Gaps      Gaps       `json:"gaps,omitempty"`
}

// Overview counts everything by state, and groups what is not ready by cause.
func (h Hub) Overview(ctx context.Context) (_ *Overview, err error) {
	r, o := h.begin(), &Overview{Tenants: &Tenants{Counts: Counts{}, Causes: []Cause{}}}
	together(func() {
		sites, clusters := r.sitesAndClusters(ctx)
		o.Sites, o.Clusters = sites, clustersOf(clusters)
		o.Sites.Items, o.Clusters.Items = nil, nil
	}, func() {
		rollouts := r.rollouts(ctx)
		if o.Applications = r.applications(ctx, rollouts); h.Namespace == "" {
			o.Tenants = r.tenants(ctx, rollouts)
		}
	})
	o.Approvals = slices.Concat(o.Applications.Approvals, o.Tenants.Approvals)
	o.Gaps, err = r.end()
	return o, err
}

// NotReady names each cluster, site, application and tenant that is not ready. Sites come without their namespaces.
func (o *Overview) NotReady() (refs []Ref) {
	named := func(kind string, causes []Cause) {
		for _, cause := range causes {
			for _, name := range cause.Names {
				refs = append(refs, Ref{Kind: kind, Name: name})
			}
		}
	}
	named(kindCluster, o.Clusters.Causes)
	named(kindSite, o.Sites.Causes)
	delivered := slices.Clone(o.Applications.Items)
	for _, tenant := range o.Tenants.Items {
		delivered = append(delivered, tenant.Application)
	}
	for _, app := range delivered {
		if app.State != rollout.Ready {
			refs = append(refs, app.Ref)
		}
	}
	return refs
}

// NeedsPerson tells whether something has failed or waits for approval.
func (o *Overview) NeedsPerson() bool {
	failed := func(counts Counts) bool { return counts[rollout.Failed] > 0 }
	return len(o.Approvals) > 0 || slices.ContainsFunc([]Counts{o.Clusters.Counts, o.Sites.Counts, o.Applications.Counts, o.Tenants.Counts}, failed)
}
