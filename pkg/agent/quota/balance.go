package quota

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/pkg/agent/applier"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/tenancy"
)

const (
	// landing is how long an admitted object is given to be stored and to reach the quota controller's cache.
	landing = 500 * time.Millisecond
	// recount is how long the quota controller is given to act on a new share.
	recount = 5 * time.Second
	// writers is how many shares of one pool are written at once.
	writers = 8
)

// refusedShare is a write that the API server found invalid, which is the Quota's fault.
type refusedShare struct{ error }

// balancer is one pass over one pool.
type balancer struct {
	*Pools
	tenant string
	budget Budget
	demand *demand
}

func (b *balancer) balance(ctx context.Context, refusals map[string]corev1.ResourceList) error {
	name := b.shareName()
	if err := b.prune(ctx, name); err != nil || name == "" {
		return err
	}
	now, shares := time.Now(), map[string]*corev1.ResourceQuota{}
	for _, namespace := range b.budget.Namespaces {
		shares[namespace] = b.quotas.Get(namespace, name)
	}
	order, pool := b.demand.assess(now, b.budget, shares, refusals)
	next := pool.Next()
	// A namespace that has just joined may use any amount, so nothing moves until that is known.
	counted := !slices.ContainsFunc(order, func(namespace string) bool { return !enforced(shares[namespace]) })

	errs := kube.InParallel(writers, order, func(i int, namespace string) error {
		switch quota := shares[namespace]; {
		case quota == nil:
			return b.create(ctx, namespace, name, next[i])
		case enforced(quota) && (counted || len(tenancy.Excess(next[i], quota.Spec.Hard)) == 0):
			return b.resize(ctx, quota, next[i], b.demand.accounts[namespace])
		}
		return nil
	})
	if after := b.demand.nextChange(now); after > 0 {
		b.queue.AddAfter(b.tenant, after)
	}
	err := cmp.Or(errs...)
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok && apierrors.IsInvalid(err) {
		return &refusedShare{status}
	}
	return err
}

// shareName is empty if there are to be no shares, or that is unknown. A quota's scopes cannot change, so they are in its name.
func (b *balancer) shareName() string {
	spec := b.budget.Spec
	switch {
	case spec == nil || len(spec.Hard) == 0:
		return ""
	case len(spec.Scopes) == 0 && spec.ScopeSelector == nil:
		return b.tenant
	}
	return b.tenant + "-" + applier.Digest(spec.Scopes, spec.ScopeSelector)[:6]
}

// prune deletes the shares of namespaces that have left, and those whose successors are in force.
func (b *balancer) prune(ctx context.Context, name string) error {
	for _, quota := range b.sharesOf(b.tenant) {
		_, member := slices.BinarySearch(b.budget.Namespaces, quota.Namespace)
		replaced := b.budget.Spec != nil && quota.Name != name && (name == "" || enforced(b.quotas.Get(quota.Namespace, name)))
		if member && !replaced {
			continue
		}
		if err := b.client.Delete(ctx, quota); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("deleting %s: %w", kube.Describe("ResourceQuota", quota), err)
		}
	}
	return nil
}

func (b *balancer) create(ctx context.Context, namespace, name string, hard corev1.ResourceList) error {
	quota := &corev1.ResourceQuota{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name, Labels: map[string]string{tenancy.PoolLabel: b.tenant, tenancy.GuardedLabel: "true"}},
		Spec:       *b.budget.Spec.DeepCopy(),
	}
	quota.Spec.Hard = hard
	err := b.client.Create(ctx, quota)
	if apierrors.IsAlreadyExists(err) {
		// Someone's own quota has the name. It is theirs to remove.
		var other corev1.ResourceQuota
		if b.client.Get(ctx, client.ObjectKeyFromObject(quota), &other) == nil && other.Labels[tenancy.PoolLabel] != b.tenant {
			return &refusedShare{fmt.Errorf("%s exists already and was not made by Axle", kube.Describe("ResourceQuota", quota))}
		}
	}
	if err != nil {
		return fmt.Errorf("creating %s: %w", kube.Describe("ResourceQuota", quota), err)
	}
	b.quotas.Put(quota)
	return nil
}

// resize changes a share. The quota controller answers a new spec by counting again from its cache, and would miss
// an object that was admitted a moment ago, which would then be free. So the share is first frozen, by lowering
// its status to what is used, and the spec is written only when all that was admitted has landed.
// The controller's count lifts the freeze. Every write fails if anything was admitted since the last.
func (b *balancer) resize(ctx context.Context, quota *corev1.ResourceQuota, hard corev1.ResourceList, a *account) error {
	if equality.Semantic.DeepEqual(quota.Spec.Hard, hard) {
		return b.thaw(ctx, quota, a)
	}
	if frozen := tenancy.Only(tenancy.Least(quota.Status.Hard, quota.Status.Used), quota.Status.Hard); !equality.Semantic.DeepEqual(frozen, quota.Status.Hard) {
		quota = quota.DeepCopy()
		quota.Status.Hard = frozen
		if err := b.client.Status().Update(ctx, quota); err != nil {
			return kube.IgnoreConflict(err)
		}
		b.quotas.Put(quota)
	}
	if wait := landing - time.Since(a.admitted); wait > 0 {
		b.queue.AddAfter(b.tenant, wait)
		return nil
	}
	quota = quota.DeepCopy()
	quota.Spec.Hard = hard
	if err := b.client.Update(ctx, quota); err != nil {
		return kube.IgnoreConflict(err)
	}
	a.resized = time.Now()
	b.quotas.Put(quota)
	b.queue.Add(b.tenant)
	return nil
}

// thaw lifts a freeze that no new spec followed, because the plan changed or the agent was killed.
func (b *balancer) thaw(ctx context.Context, quota *corev1.ResourceQuota, a *account) error {
	if equality.Semantic.DeepEqual(quota.Spec.Hard, quota.Status.Hard) {
		a.resized = time.Time{}
		return nil
	}
	if wait := recount - time.Since(a.resized); wait > 0 {
		b.queue.AddAfter(b.tenant, wait)
		return nil
	}
	quota = quota.DeepCopy()
	quota.Status.Hard = quota.Spec.Hard
	if err := b.client.Status().Update(ctx, quota); err != nil {
		return kube.IgnoreConflict(err)
	}
	b.quotas.Put(quota)
	return nil
}
