package shard

import (
	"context"
	"slices"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// Work describes a controller whose objects are shared out among the replicas.
type Work struct {
	// Kind is what its requests name. All of that kind must be cached.
	Kind client.Object
	// ByNamespace keeps a namespace's objects in one shard, for passes that rely on what each other left in memory.
	ByNamespace bool
	// Inputs are the other kinds, cached in full, of which a new holder must not have an older view than the last had.
	Inputs []client.Object
	// Leftovers, if set, names objects that may be gone and still need a pass.
	Leftovers func(context.Context) ([]reconcile.Request, error)
	// Forget, if set, drops what is remembered of an object that is another replica's. It is called often.
	Forget  func(client.ObjectKey)
	Options controller.Options
}

// Build completes a controller that runs on every replica, and makes passes only for the shards that it holds.
// Call it before the manager starts.
func (r *Replica) Build(b *builder.Builder, work Work, pass reconcile.Reconciler) (controller.Controller, error) {
	if r == nil {
		return b.WithOptions(work.Options).Build(pass)
	}
	kind, err := r.mgr.GetClient().GroupVersionKindFor(work.Kind)
	if err != nil {
		return nil, err
	}
	g := &gate{Work: work, replica: r, list: listOf(kind), pass: pass}
	r.gates = append(r.gates, g)
	work.Options.NeedLeaderElection = new(false)
	return b.WithOptions(work.Options).WatchesRawSource(g).Build(g)
}

func listOf(kind schema.GroupVersionKind) schema.GroupVersionKind {
	return kind.GroupVersion().WithKind(kind.Kind + "List")
}

// Holders returns a manager for what sharded controllers rely on: it runs that on each replica that may hold a shard.
func (r *Replica) Holders(mgr ctrl.Manager) ctrl.Manager {
	if r == nil || r.Shards == 1 {
		return mgr
	}
	return holders{mgr}
}

type holders struct{ ctrl.Manager }

func (h holders) Add(runnable manager.Runnable) error { return h.Manager.Add(Everywhere(runnable)) }

// Everywhere makes something run on every replica, and not only on the leader.
func Everywhere(runnable manager.Runnable) manager.Runnable { return everywhere{runnable} }

type everywhere struct{ manager.Runnable }

func (everywhere) NeedLeaderElection() bool { return false }

type queue = workqueue.TypedRateLimitingInterface[reconcile.Request]

// gate stands before a controller's passes. It drops the requests of other replicas, and makes up for them when it takes a shard.
type gate struct {
	Work
	replica *Replica
	list    schema.GroupVersionKind
	pass    reconcile.Reconciler
	queue   atomic.Pointer[queue]
}

// Start implements controller-runtime's source.Source.
func (g *gate) Start(_ context.Context, q queue) error {
	g.queue.Store(&q)
	return nil
}

// String names the source in the controller's log.
func (*gate) String() string { return "shards" }

// Reconcile implements reconcile.Reconciler.
func (g *gate) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	held := g.replica.tenures[g.shardOf(request)].Load()
	if held == nil {
		return g.drop(request)
	}
	ctx, leave, admitted := held.enter(ctx)
	if !admitted {
		return g.drop(request)
	}
	defer leave()
	result, err := g.pass.Reconcile(ctx, request)
	select {
	case <-held.ctx.Done():
		return reconcile.Result{}, nil // What is left is the next holder's to do.
	default:
		return result, err
	}
}

func (g *gate) drop(request reconcile.Request) (reconcile.Result, error) {
	if g.Forget != nil {
		g.Forget(request.NamespacedName)
	}
	return reconcile.Result{}, nil
}

func (g *gate) shardOf(request reconcile.Request) int {
	switch {
	case request.Namespace == "":
		return Of(request.Name, g.replica.Shards)
	case g.ByNamespace:
		return Of(request.Namespace, g.replica.Shards)
	}
	return Of(request.String(), g.replica.Shards)
}

// replay asks for a pass for each object of a shard.
func (g *gate) replay(ctx context.Context, shard int) {
	for _, request := range g.requests(ctx, shard) {
		(*g.queue.Load()).Add(request)
	}
}

func (g *gate) forget(ctx context.Context, shard int) {
	if g.Forget == nil {
		return
	}
	for _, request := range g.requests(ctx, shard) {
		g.Forget(request.NamespacedName)
	}
}

// requests names a shard's objects. There are none before the controller starts, since it then asks for them all.
func (g *gate) requests(ctx context.Context, shard int) []reconcile.Request {
	if g.queue.Load() == nil {
		return nil
	}
	all, err := g.all(ctx)
	if err != nil && ctx.Err() == nil {
		ctrl.LoggerFrom(ctx).Error(err, "Listing a shard's objects in the cache", "kind", g.list.Kind)
	}
	return slices.DeleteFunc(all, func(request reconcile.Request) bool { return g.shardOf(request) != shard })
}

func (g *gate) all(ctx context.Context) (requests []reconcile.Request, err error) {
	if g.Leftovers != nil {
		if requests, err = g.Leftovers(ctx); err != nil {
			return nil, err
		}
	}
	list, err := g.replica.mgr.GetScheme().New(g.list)
	if err != nil {
		return nil, err
	}
	if err := g.replica.mgr.GetCache().List(ctx, list.(client.ObjectList), client.UnsafeDisableDeepCopy); err != nil {
		return nil, err
	}
	err = meta.EachListItem(list, func(obj runtime.Object) error {
		requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(obj.(client.Object))})
		return nil
	})
	return requests, err
}
