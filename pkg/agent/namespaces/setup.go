// Package namespaces carries out a cluster's NamespaceSets: the namespaces of Tenants and ManagedNamespaces, what is
// in them, who may enter, and the guardrails around them. It needs no hub, and watches nothing more until there is a set.
package namespaces

import (
	"cmp"
	"context"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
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
	patience mirror.Patience

	// These start on first use.
	namespaces    func() *mirror.Mirror[*corev1.Namespace]
	pools         func() (*quota.Pools, error)
	classes       [3]func() *mirror.Mirror[*object]
	vaultAccounts func() *mirror.Mirror[*object]

	mu       sync.Mutex
	memories map[string]*memory
	// wanters names, for each namespace, the sets that declare it.
	wanters map[string][]string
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
	c := &controller{applier: a, reporter: reporter, queue: mirror.NewQueue(ctx), memories: map[string]*memory{}, wanters: map[string][]string{}}
	c.guard = &guard{controller: c}
	c.namespaces = sync.OnceValue(func() *mirror.Mirror[*corev1.Namespace] {
		return mirror.Start(ctx, mirror.Of(a.Client, &corev1.NamespaceList{}, ""), c.namespaceChanged).Index(tenancy.SetsOf)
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
	if before == nil || after == nil || before.Generation != after.Generation {
		c.queue.AddAfter(guardName, guardGather)
	}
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
	for _, name := range c.wanters[namespace] {
		if name != except {
			c.queue.Add(name)
		}
	}
}

// wish records the namespaces that a set declares.
func (c *controller) wish(set string, namespaces sets.Set[string]) {
	c.mu.Lock()
	defer c.mu.Unlock()
	m := c.memories[set]
	if m == nil {
		return
	}
	for name := range m.wished.Difference(namespaces) {
		if c.wanters[name] = slices.DeleteFunc(c.wanters[name], func(other string) bool { return other == set }); len(c.wanters[name]) == 0 {
			delete(c.wanters, name)
		}
	}
	for name := range namespaces.Difference(m.wished) {
		c.wanters[name] = append(c.wanters[name], set)
	}
	m.wished = namespaces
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
		c.wish(name, nil)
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
