package console

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/axlefleet/axle/pkg/explain"
)

func applications(p *page) error {
	all, err := p.hub.Applications(p.Context())
	if err != nil {
		return err
	}
	slices.SortStableFunc(all.Items, func(a, b explain.Application) int { return worseFirst(a.State, b.State) })
	p.show("Applications", "Applications", "applications", tableOf(p, all.Items, func(a explain.Application) (explain.State, string) {
		return a.State, a.String() + " " + a.Source + " " + a.Message
	}), all.Gaps)
	return nil
}

func application(p *page) error {
	ref, err := p.subject()
	if err != nil {
		return err
	}
	if !strings.HasPrefix(pathOf(ref), "/applications/") {
		return &refusal{http.StatusNotFound, "a " + ref.Kind + " is not an application"}
	}
	d, err := deliveryOf(p, ref)
	if err != nil {
		return err
	}
	p.show("Applications", ref.Name, "application", d, d.Gaps)
	return nil
}

// delivered is an application or a tenant, followed to one cluster.
type delivered struct {
	*explain.ApplicationDetail
	Chain    *explain.Chain
	Troubles []trouble
	Cluster  string
}

func deliveryOf(p *page, ref explain.Ref) (*delivered, error) {
	chain, err := p.hub.Why(p.Context(), ref, p.Query.Get("cluster"))
	if err != nil {
		return nil, err
	}
	d := &delivered{Chain: chain, Cluster: cmp.Or(p.Query.Get("cluster"), chain.Cluster)}
	if d.ApplicationDetail, err = p.hub.Application(p.Context(), ref, d.Cluster); err != nil {
		return nil, err
	}
	d.Troubles = troublesOf(d.Causes, "", "")
	if d.Cluster != "" || len(d.Rollouts) == 0 {
		return d, nil
	}
	// All is well, so any cluster stands for the rest.
	targets, _, err := p.hub.Targets(p.Context(), d.Rollouts[0].Owner)
	if errors.Is(err, explain.ErrForbidden) || err == nil && len(targets) == 0 {
		return d, nil
	} else if err != nil {
		return nil, err
	}
	d.Cluster = targets[0].Cluster
	d.ApplicationDetail, err = p.hub.Application(p.Context(), ref, d.Cluster)
	return d, err
}

func why(p *page) error {
	ref, err := p.subject()
	if err != nil {
		return err
	}
	chain, err := p.hub.Why(p.Context(), ref, p.Query.Get("cluster"))
	if err != nil {
		return err
	}
	section := "Applications"
	if ref.Kind == "ClusterInstance" {
		section = "Provisioning"
	}
	p.show(section, ref.Name, "why", chain, chain.Gaps)
	return nil
}
