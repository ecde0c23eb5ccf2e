package explain

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	tenantv1 "github.com/axlefleet/axle/apis/tenantoperator/v1beta3"
	"github.com/axlefleet/axle/pkg/rollout"
)

const kindTenant = "Tenant"

// Tenant is a tenant, delivered as an application is, with what it uses.
type Tenant struct {
	Application
	Description string   `json:"description,omitempty"`
	Namespaces  []string `json:"namespaces,omitempty"`
	Sleeping    bool     `json:"sleeping,omitempty"`
	// Quota names its Quota, and Use adds that up over its clusters, fullest first.
	Quota string `json:"quota"`
	Use   []Use  `json:"use,omitempty"`
}

// Use is how much of one resource a tenant has taken.
type Use struct {
	Resource string `json:"resource"`
	Used     string `json:"used"`
	Allowed  string `json:"allowed"`
	// Fraction is Used over Allowed, and 0 if nothing is allowed.
	Fraction float64 `json:"fraction"`
}

// Tenants is the state of tenancy.
type Tenants struct {
	Counts    Counts     `json:"counts"`
	Causes    []Cause    `json:"causes"`
	Approvals []Approval `json:"approvals,omitempty"`
	// Items is sorted by name.
	Items []Tenant `json:"items,omitempty"`
	Gaps  Gaps     `json:"gaps,omitempty"`
}

// Tenants lists the tenants.
func (h Hub) Tenants(ctx context.Context) (_ *Tenants, err error) {
	r := h.begin()
	all := r.tenants(ctx, r.rollouts(ctx))
	all.Gaps, err = r.end()
	return all, err
}

func (r *reading) tenants(ctx context.Context, rollouts map[Ref][]Rollout) *Tenants {
	var tenants tenantv1.TenantList
	r.list(ctx, &tenants)
	all := &Tenants{Counts: Counts{}, Causes: []Cause{}}
	for i := range tenants.Items {
		object := &tenants.Items[i]
		if !r.selects(object) {
			continue
		}
		f := frontOf(object)
		t := Tenant{
			Application: applicationOf(f, sortRollouts(rollouts[f.Ref])), Description: object.Spec.Desc, Quota: object.Spec.Quota, Sleeping: object.Status.Sleeping,
			Namespaces: slices.Concat(object.Status.DeployedNamespaces, slices.Sorted(maps.Values(object.Status.DeployedSandboxes))),
			Use:        useOf(object),
		}
		if full := exhausted(object); full != nil && t.State == rollout.Ready {
			t.State, t.Message = full.State, full.Message
			t.Causes = append(t.Causes, Cause{State: full.State, Message: full.Message, Count: 1, Application: &f.Ref, Next: "axle why " + f.Arg()})
		}
		all.Counts[t.State]++
		all.Items, all.Causes, all.Approvals = append(all.Items, t), append(all.Causes, t.Causes...), append(all.Approvals, t.approvals()...)
	}
	slices.SortFunc(all.Items, func(a, b Tenant) int { return cmp.Compare(a.Name, b.Name) })
	sortCauses(all.Causes)
	return all
}

func useOf(tenant *tenantv1.Tenant) (uses []Use) {
	status := tenant.Status.QuotaTotals
	for name, allowed := range status.Hard {
		used := status.Used[name]
		use := Use{Resource: string(name), Used: used.String(), Allowed: allowed.String()}
		if !allowed.IsZero() {
			use.Fraction = used.AsApproximateFloat64() / allowed.AsApproximateFloat64()
		}
		uses = append(uses, use)
	}
	slices.SortFunc(uses, func(a, b Use) int {
		return cmp.Or(cmp.Compare(b.Fraction, a.Fraction), cmp.Compare(a.Resource, b.Resource))
	})
	return uses
}

// exhausted is the broken link of a tenant that has used up a resource, or nil.
func exhausted(tenant *tenantv1.Tenant) *Link {
	quota, uses := tenant.Spec.Quota, useOf(tenant)
	if len(uses) == 0 || uses[0].Fraction < 1 {
		return nil
	}
	step, use := Link{Step: StepQuota, Object: Ref{Kind: "Quota", Name: quota}}, uses[0]
	return new(step.is(rollout.Waiting, fmt.Sprintf("the quota of %s is used up: %s of %s", use.Resource, use.Used, use.Allowed),
		"free some in the namespaces of "+tenant.Name+", or raise it: kubectl edit quotas.tenantoperator.stakater.com/"+quota))
}
