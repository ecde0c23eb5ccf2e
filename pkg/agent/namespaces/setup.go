// Package namespaces carries out a cluster's NamespaceSets: the namespaces of Tenants and ManagedNamespaces, what is
// in them, who may enter, and the guardrails around them. It needs no hub, and watches nothing more until there is a set.
package namespaces

import (
	"cmp"
	"context"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/agent/applier"
	"github.com/axlefleet/axle/pkg/agent/mirror"
	"github.com/axlefleet/axle/pkg/agent/quota"
	"github.com/axlefleet/axle/pkg/agent/report"
	"github.com/axlefleet/axle/pkg/tenancy"
)

const ownerKind = "NamespaceSet"

type controller struct {
	applier  *applier.Applier
	reporter *report.Reporter
	queue    mirror.Queue
	sets     *mirror.Mirror[*axlev1.NamespaceSet]
	guard    *guard

	// These start on first use.
	namespaces    func() *mirror.Mirror[*corev1.Namespace]
	pools         func() (*quota.Pools, error)
	classes       [3]func() *mirror.Mirror[*object]
	vaultAccounts func() *mirror.Mirror[*object]

	mu       sync.Mutex
	memories map[string]*memory
	// openShift is nil until it is known whether the cluster serves Groups.
	openShift *bool
	// caughtUp says that every tenant from before the agent started has had a pass.
	caughtUp bool
}

// Run keeps the cluster's sets, and its report on the hub, until ctx ends.
func Run(ctx context.Context, a *applier.Applier, hub *rest.Config, cluster string) error {
	reporter, err := report.New(a.Client, hub, cluster)
	if err != nil {
		return err
	}
	c := &controller{applier: a, reporter: reporter, queue: mirror.NewQueue(ctx), memories: map[string]*memory{}}
	c.guard = &guard{controller: c}
	c.namespaces = sync.OnceValue(func() *mirror.Mirror[*corev1.Namespace] {
		return mirror.Start(ctx, mirror.Of(a.Client, &corev1.NamespaceList{}, ""), c.namespaceChanged)
	})
	c.pools = sync.OnceValues(func() (*quota.Pools, error) {
		return quota.Start(ctx, a.Client, quota.Hooks{
			Enforcement: func(tenant string) { c.queue.Add(tenancy.TenantSetName(tenant)) }, Use: reporter.Changed,
		})
	})
	c.watchOnDemand(ctx)
	c.sets = mirror.Start(ctx, mirror.Of(a.Client, &axlev1.NamespaceSetList{}, ""), c.setChanged)
	select {
	case <-c.sets.Synced():
	case <-ctx.Done():
		return nil
	}
	defer a.Register(ownerKind, applier.Controller{
		Wake:     c.queue.Add,
		Live:     func(name string) bool { return name == guardName || c.sets.Get("", name) != nil },
		Describe: func(name string) string { return ownerKind + " " + name },
	})()
	var group sync.WaitGroup
	group.Go(func() { reporter.Run(ctx, c.tenants) })
	c.queue.Serve(ctx, c.reconcile)
	group.Wait()
	return nil
}

func (c *controller) setChanged(before, after *axlev1.NamespaceSet) {
	c.queue.Add(cmp.Or(after, before).Name)
	c.queue.Add(guardName)
}

func (c *controller) namespaceChanged(before, after *corev1.Namespace) {
	for _, namespace := range []*corev1.Namespace{before, after} {
		if namespace != nil {
			for _, set := range tenancy.SetsOf(namespace) {
				c.queue.Add(set)
			}
		}
	}
	c.wakeWaiting(cmp.Or(after, before).Name, "")
}

// wakeWaiting wakes the sets that want a namespace, which may not be theirs.
func (c *controller) wakeWaiting(namespace, except string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for name, m := range c.memories {
		if name != except && slices.Contains(m.wished, namespace) {
			c.queue.Add(name)
		}
	}
}

func (c *controller) wakeAll() {
	for _, set := range c.sets.List() {
		c.queue.Add(set.Name)
	}
}

func (c *controller) reconcile(ctx context.Context, name string) error {
	if name == guardName {
		return c.guard.converge(ctx)
	}
	set := c.sets.Get("", name)
	if set == nil {
		c.applier.Forget(applier.Owner{Kind: ownerKind, Name: name})
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.memories, name)
		c.reporter.Changed()
		return nil
	}
	if err := c.namespaces().Wait(ctx); err != nil {
		return err
	}
	p, err := c.begin(set)
	if err != nil {
		return err
	}
	defer p.objects.End()
	return p.finish(ctx, p.run(ctx))
}
