package delivery

import (
	"context"
	"slices"
	"strings"
	"time"

	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	appsv1 "github.com/axlefleet/axle/apis/apps/v1"
	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/hub/shard"
)

// Replica is the process that the engine runs in.
func (e *Engine) Replica() *shard.Replica { return e.replica }

// Build completes a front end's controller, whose owners are shared out among the hub's replicas. Dependencies are met
// from memory, so owners that may have any must be shared out by namespace.
func (e *Engine) Build(b *builder.Builder, owners shard.Work, pass reconcile.Reconciler) (controller.Controller, error) {
	kind, err := e.client.GroupVersionKindFor(owners.Kind)
	if err != nil {
		return nil, err
	}
	owners.Inputs = append(owners.Inputs,
		&workv1.ManifestWork{}, &axlev1.Rollout{}, &axlev1.RolloutPolicy{}, &clusterv1.ManagedCluster{},
		&clusterv1beta1.Placement{}, &clusterv1beta1.PlacementDecision{}, &appsv1.PlacementRule{})
	// Owners depend on others of their namespace, and learn of them from this process's memory.
	owners.ByNamespace = true
	frontEnd := owners.Forget
	owners.Forget = func(name client.ObjectKey) {
		if frontEnd != nil {
			frontEnd(name)
		}
		e.mu.Lock()
		defer e.mu.Unlock()
		e.forgetLocked(ownerKey{kind.GroupKind(), name})
	}
	return e.replica.Build(b, owners, pass)
}

// Complete is Build for a caller that needs no more of the controller.
func (e *Engine) Complete(b *builder.Builder, owners shard.Work, pass reconcile.Reconciler) error {
	_, err := e.Build(b, owners, pass)
	return err
}

// restorePayloads wakes the owners that use a Payload which has been deleted, so that they store it again. The leader
// may collect an archive in the very moment that another replica comes to use it again.
func (e *Engine) restorePayloads(ctx context.Context, informers cache.Cache) error {
	informer, err := informers.GetInformer(ctx, payloadMetadata())
	if err != nil {
		return err
	}
	_, err = informer.AddEventHandler(e.locked(func(before, after client.Object) {
		if after == nil {
			digest, _, _ := strings.Cut(before.GetName(), "-")
			go e.payloadLost(digest)
			// Again, for a pass that is under way: by then it has recorded its use, and no longer trusts its own write.
			time.AfterFunc(2*cacheLag, func() { e.payloadLost(digest) })
		}
	}))
	return err
}

func (e *Engine) payloadLost(digest string) {
	e.payloads.forget(digest)
	e.mu.Lock()
	defer e.mu.Unlock()
	for key, o := range e.owners {
		if o.saved != nil && slices.ContainsFunc(o.saved.Status.History, func(revision axlev1.RolloutRevision) bool {
			return revision.Snapshot == digest || slices.Contains(revision.Payloads, digest)
		}) {
			e.wakeLocked(key, 0)
		}
	}
}
