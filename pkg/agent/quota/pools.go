// Package quota holds each tenant's budget in native ResourceQuotas, one in each namespace, and moves room between them.
// The API server does the enforcing, so the budget holds whether or not the agent runs.
package quota

import (
	"context"
	"errors"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/pkg/agent/mirror"
	"github.com/axlefleet/axle/pkg/tenancy"
)

// Budget is what a tenant may use on this cluster, and where.
type Budget struct {
	// Spec is nil while it is unknown. The shares then stay as they are.
	Spec *corev1.ResourceQuotaSpec
	// Namespaces is sorted.
	Namespaces []string
	// Claimants are the namespaces that always want all the free room.
	Claimants []string
}

// Standing is how a pool stands.
type Standing struct {
	Used corev1.ResourceList
	// Held is the most that its namespaces can admit.
	Held corev1.ResourceList
	// Wanted was lately asked for, and the pool had no room for it.
	Wanted corev1.ResourceList
}

// Hooks tell the caller of changes. They must not block.
type Hooks struct {
	// Enforcement is called when a tenant's share comes into force or goes, or its pool's Fault changes.
	Enforcement func(tenant string)
	// Use is called when any Standing may have changed.
	Use func()
}

// Pools keeps the pools of all tenants.
type Pools struct {
	client client.Client
	hooks  Hooks
	queue  mirror.Queue
	quotas *mirror.Mirror[*corev1.ResourceQuota]

	mu    sync.Mutex
	pools map[string]*pool
}

// pool is one tenant's. Its fields are guarded by Pools.mu, but for demand, which only its passes touch.
type pool struct {
	budget   Budget
	refusals map[string]corev1.ResourceList
	wanted   corev1.ResourceList
	fault    string
	demand   demand
}

// Start keeps pools until ctx ends. It returns once it knows the shares that exist.
func Start(ctx context.Context, c client.WithWatch, hooks Hooks) (*Pools, error) {
	p := &Pools{client: c, hooks: hooks, queue: mirror.NewQueue(ctx), pools: map[string]*pool{}}
	p.quotas = mirror.Start(ctx, mirror.Matching(c, &corev1.ResourceQuotaList{}, tenancy.PoolLabel, ""), p.quotaChanged)
	p.quotas.Index(func(quota *corev1.ResourceQuota) []string { return []string{quota.Labels[tenancy.PoolLabel]} })
	select {
	case <-p.quotas.Synced():
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	watchRefusals(ctx, c, p.refused)
	go p.queue.Serve(ctx, p.pass)
	return p, nil
}

// Set gives a tenant its budget. One without namespaces ends the pool.
func (p *Pools) Set(tenant string, budget Budget) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.pools[tenant] == nil {
		p.pools[tenant] = &pool{}
	} else if equality.Semantic.DeepEqual(p.pools[tenant].budget, budget) {
		return
	}
	p.pools[tenant].budget = budget
	p.queue.Add(tenant)
}

// Enforced names the namespaces in which the API server holds a tenant to a share.
func (p *Pools) Enforced(tenant string) sets.Set[string] {
	namespaces := sets.New[string]()
	for _, quota := range p.sharesOf(tenant) {
		if enforced(quota) {
			namespaces.Insert(quota.Namespace)
		}
	}
	return namespaces
}

// Gone tells whether a tenant has no share left.
func (p *Pools) Gone(tenant string) bool { return len(p.sharesOf(tenant)) == 0 }

// Standings says how each tenant's pool stands.
func (p *Pools) Standings() map[string]Standing {
	standings := map[string]Standing{}
	for _, quota := range p.quotas.List() {
		tenant := quota.Labels[tenancy.PoolLabel]
		s := standings[tenant]
		s.Used, s.Held = tenancy.Sum(s.Used, quota.Status.Used), tenancy.Sum(s.Held, holderOf(quota).Held())
		standings[tenant] = s
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for tenant, pool := range p.pools {
		s := standings[tenant]
		if s.Wanted = pool.wanted; pool.budget.Spec != nil {
			s.Held = tenancy.Most(s.Held, pool.budget.Spec.Hard)
		}
		standings[tenant] = s
	}
	return standings
}

// Fault is why the API server would not take a tenant's share, if it would not.
func (p *Pools) Fault(tenant string) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	if pool := p.pools[tenant]; pool != nil {
		return pool.fault
	}
	return ""
}

// enforced is false until the quota controller has seen a quota. Until then it limits nothing.
func enforced(quota *corev1.ResourceQuota) bool { return quota != nil && len(quota.Status.Hard) > 0 }

func holderOf(quota *corev1.ResourceQuota) tenancy.Holder {
	if quota == nil {
		return tenancy.Holder{}
	}
	return tenancy.Holder{Share: quota.Spec.Hard, Enforced: quota.Status.Hard, Used: quota.Status.Used}
}

func (p *Pools) sharesOf(tenant string) []*corev1.ResourceQuota { return p.quotas.Under(tenant) }

func (p *Pools) quotaChanged(before, after *corev1.ResourceQuota) {
	quota := after
	if after == nil {
		quota = before
	}
	tenant := quota.Labels[tenancy.PoolLabel]
	p.queue.Add(tenant)
	if after == nil || enforced(before) != enforced(after) {
		p.hooks.Enforcement(tenant)
	}
}

// refused notes that a controller could not create something for want of room in a quota.
func (p *Pools) refused(namespace, name string, requested corev1.ResourceList) {
	quota := p.quotas.Get(namespace, name)
	if quota == nil {
		return
	}
	tenant := quota.Labels[tenancy.PoolLabel]
	p.mu.Lock()
	defer p.mu.Unlock()
	if pool := p.pools[tenant]; pool != nil {
		if pool.refusals == nil {
			pool.refusals = map[string]corev1.ResourceList{}
		}
		pool.refusals[namespace] = requested
		p.queue.Add(tenant)
	}
}

func (p *Pools) pass(ctx context.Context, tenant string) error {
	p.mu.Lock()
	pool := p.pools[tenant]
	if pool == nil {
		// The caller has yet to speak of this tenant, so nothing is known to be unwanted.
		p.mu.Unlock()
		return nil
	}
	b := &balancer{Pools: p, tenant: tenant, budget: pool.budget, demand: &pool.demand}
	refusals := pool.refusals
	pool.refusals = nil
	p.mu.Unlock()

	err := b.balance(ctx, refusals)
	var fault string
	if refusal, ok := errors.AsType[*refusedShare](err); ok {
		fault = refusal.Error()
	}

	p.mu.Lock()
	changed := pool.fault != fault
	pool.fault, pool.wanted = fault, pool.demand.unmet
	if err == nil && len(pool.budget.Namespaces) == 0 && len(b.budget.Namespaces) == 0 {
		delete(p.pools, tenant)
	}
	p.mu.Unlock()
	if p.hooks.Use(); changed {
		p.hooks.Enforcement(tenant)
	}
	return err
}
