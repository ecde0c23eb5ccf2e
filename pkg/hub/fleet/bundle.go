package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	ctrlsource "sigs.k8s.io/controller-runtime/pkg/source"

	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/hub/delivery"
	"github.com/axlefleet/axle/pkg/hub/shard"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/source"
)

var bundleKind = fleetv1.GroupVersion.WithKind("Bundle").GroupKind()

// bundleReconciler hands a Bundle to the delivery engine, and shows the result in Fleet's terms.
type bundleReconciler struct {
	*hub
	engine   *delivery.Engine
	charts   *source.Subscriber
	compiled table[compiled]
	queue    atomic.Pointer[queue]
}

func (r *bundleReconciler) setup(mgr ctrl.Manager) error {
	reaching := handler.EnqueueRequestsFromMapFunc(r.bundlesReaching)
	neighbours := handler.EnqueueRequestsFromMapFunc(r.inWorkspace(&fleetv1.BundleList{}))
	readers := handler.EnqueueRequestsFromMapFunc(r.bundlesWhere(readsObjects))
	dependants := handler.EnqueueRequestsFromMapFunc(r.bundlesWhere(func(spec *fleetv1.BundleSpec) bool { return len(spec.DependsOn) > 0 }))
	toBundle := func(_ context.Context, view client.Object) []reconcile.Request {
		return []reconcile.Request{{NamespacedName: bundleOf(view)}}
	}
	b := ctrl.NewControllerManagedBy(mgr).Named("fleet-bundle").
		For(&fleetv1.Bundle{}, edited).
		WatchesRawSource(r.engine.Source(bundleKind)).
		WatchesRawSource(r.charts).
		WatchesRawSource(ctrlsource.Func(func(_ context.Context, q queue) error {
			r.queue.Store(&q)
			return nil
		})).
		Watches(&fleetv1.Bundle{}, dependants, builder.WithPredicates(predicate.LabelChangedPredicate{})).
		Watches(&fleetv1.BundleDeployment{}, batched(briefly, toBundle)).
		Watches(&fleetv1.Content{}, handler.Funcs{DeleteFunc: r.contentDeleted}).
		Watches(&fleetv1.Cluster{}, reaching, builder.WithPredicates(predicate.Funcs{UpdateFunc: targetChanged})).
		Watches(&fleetv1.ClusterGroup{}, reaching, edited).
		Watches(&fleetv1.Schedule{}, reaching).
		Watches(&corev1.Namespace{}, reaching, builder.WithPredicates(predicate.LabelChangedPredicate{})).
		Watches(&fleetv1.BundleNamespaceMapping{}, neighbours).
		Watches(&fleetv1.Policy{}, neighbours).
		Watches(&fleetv1.GitRepoRestriction{}, neighbours).
		Watches(&corev1.Secret{}, readers, builder.OnlyMetadata).
		Watches(&corev1.ConfigMap{}, readers, builder.OnlyMetadata)
	bundles := shard.Work{Kind: &fleetv1.Bundle{}, Inputs: []client.Object{&fleetv1.Cluster{}, &fleetv1.ClusterGroup{}}, Forget: r.forget}
	return r.engine.Complete(b, bundles, reconciler(r.fleet, r.converge, r.forget))
}

// contentDeleted wakes the Bundles that use a Content: the leader may delete one before it has seen another replica's views.
func (r *bundleReconciler) contentDeleted(ctx context.Context, e event.DeleteEvent, q queue) {
	r.requests(ctx, &fleetv1.BundleDeploymentList{}, func(view client.Object) bool {
		q.AddAfter(reconcile.Request{NamespacedName: bundleOf(view)}, batchDelay)
		return false
	}, client.MatchingFields{byContent: e.Object.GetName()})
}

// wake runs a pass for a Bundle whose files have become known.
func (r *bundleReconciler) wake(key client.ObjectKey) {
	if q := r.queue.Load(); q != nil {
		(*q).Add(reconcile.Request{NamespacedName: key})
	}
}

func targetChanged(e event.UpdateEvent) bool {
	before, _ := e.ObjectOld.(*fleetv1.Cluster)
	after, _ := e.ObjectNew.(*fleetv1.Cluster)
	return wasEdited(e) || before.Status.Namespace != after.Status.Namespace
}

// bundlesReaching maps an object to the bundles of its workspace, and of every workspace that has a mapping.
func (r *bundleReconciler) bundlesReaching(ctx context.Context, obj client.Object) []reconcile.Request {
	namespaces := map[string]bool{obj.GetNamespace(): true}
	for _, mapping := range r.requests(ctx, &fleetv1.BundleNamespaceMappingList{}, nil) {
		namespaces[mapping.Namespace] = true
	}
	delete(namespaces, "")
	var requests []reconcile.Request
	for namespace := range namespaces {
		requests = append(requests, r.requests(ctx, &fleetv1.BundleList{}, nil, client.InNamespace(namespace))...)
	}
	return requests
}

func (r *bundleReconciler) bundlesWhere(keep func(*fleetv1.BundleSpec) bool) handler.MapFunc {
	return func(ctx context.Context, obj client.Object) []reconcile.Request {
		return r.requests(ctx, &fleetv1.BundleList{}, func(item client.Object) bool {
			b, ok := item.(*fleetv1.Bundle)
			return ok && keep(&b.Spec)
		}, client.InNamespace(obj.GetNamespace()))
	}
}

func (r *bundleReconciler) forget(key client.ObjectKey) {
	r.compiled.drop(key)
	r.large.drop(key)
	r.charts.Forget(key)
}

func (r *bundleReconciler) converge(ctx context.Context, b *fleetv1.Bundle) (time.Duration, error) {
	views, err := r.views(ctx, b)
	if err != nil {
		return 0, err
	}
	var delay error
	if b.DeletionTimestamp.IsZero() {
		if err := r.addFinalizer(ctx, b); err != nil {
			return 0, err
		}
	} else if delay = unkept(b, views); delay == nil {
		return 0, r.finalize(ctx, b, views)
	}
	p, err := r.plan(ctx, b, views)
	if errors.Is(err, source.ErrPending) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	summary, err := r.engine.Sync(ctx, p.Plan)
	if err != nil {
		return 0, fmt.Errorf("delivering: %w", err)
	}
	if retired(b) && withdrawn(&summary) {
		// The lock spares a bundle that has just come back.
		return 0, client.IgnoreNotFound(r.fleet.Delete(ctx, b, client.Preconditions{ResourceVersion: new(b.ResourceVersion)}))
	}
	seen := r.observe(ctx, p, &summary, views)
	viewErr := r.writeViews(ctx, p, seen, views)
	if err := kube.UpdateStatus(ctx, r.fleet, b, func() { reportBundle(b, p, &summary, seen, delay) }); err != nil {
		return 0, err
	}
	return 0, viewErr
}

func (r *bundleReconciler) finalize(ctx context.Context, b *fleetv1.Bundle, views map[string]*fleetv1.BundleDeployment) error {
	remaining, err := r.engine.Remove(ctx, b)
	if err != nil {
		return fmt.Errorf("removing: %w", err)
	}
	maps.DeleteFunc(views, func(cluster string, _ *fleetv1.BundleDeployment) bool { return slices.Contains(remaining, cluster) })
	err = kube.Each(parallelWrites, slices.Collect(maps.Values(views)), func(view *fleetv1.BundleDeployment) error { return r.deleteView(ctx, view) })
	switch {
	case err != nil:
		return err
	case len(remaining) == 0:
		return r.removeFinalizer(ctx, b)
	}
	return kube.UpdateStatus(ctx, r.fleet, b, func() {
		conditions{&b.Status.Conditions, b.Generation}.set(fleetv1.ConditionReady, false, "Removing", "waiting for clusters to uninstall it")
	})
}

// reportBundle sets a Bundle's status. Delay is why its deletion waits, if it does.
func reportBundle(b *fleetv1.Bundle, p *plan, summary *delivery.Summary, seen map[string]*sighting, delay error) {
	status := fleetv1.BundleStatus{
		ObservedGeneration: b.Generation, Conditions: b.Status.Conditions, ResourcesSHA256Sum: b.Status.ResourcesSHA256Sum,
		MaxUnavailable: p.pace.MaxUnavailable, MaxUnavailablePartitions: p.pace.MaxUnavailablePartitions,
	}
	if p.compiled != nil {
		status.ResourcesSHA256Sum = p.compiled.digest
	}
	for _, s := range seen {
		count(&status.Summary, s.entry)
		if s.Work != nil && !s.available() {
			status.Unavailable++
		}
	}
	for _, partition := range p.pace.Partitions {
		part := fleetv1.PartitionStatus{Name: partition.Name, Count: len(partition.Clusters), MaxUnavailable: partition.MaxUnavailable}
		for _, cluster := range partition.Clusters {
			if s := seen[managedName(cluster)]; s != nil {
				count(&part.Summary, s.entry)
				if !s.Current || !s.available() {
					part.Unavailable++
				}
			}
		}
		// The bundle's own summary names the worst; a list for each partition would grow with the fleet.
		part.Summary.NonReadyResources = nil
		if part.Unavailable > part.MaxUnavailable {
			status.UnavailablePartitions++
		}
		status.Partitions = append(status.Partitions, part)
	}
	status.Partitions = status.Partitions[:min(len(status.Partitions), maxPartitionsShown)]
	status.Display = fleetv1.BundleDisplay{ReadyClusters: readyOutOf(&status.Summary), State: worst(&status.Summary)}
	fault := cmp.Or(p.Frozen, p.SourceErr)
	c := conditions{&status.Conditions, b.Generation}
	c.outcome(fleetv1.ConditionAccepted, fault)
	c.ready(cmp.Or(errors.Join(delay, fault), held(summary)), &status.Summary, "Cluster")
	c.warn(p.warnings)
	b.Status = status
}
