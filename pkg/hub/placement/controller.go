package placement

import (
	"context"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/pkg/kube"
)

type reconciler struct {
	// client waits for the cache to hold its own writes; cache does not.
	client client.Client
	cache  client.Reader
	fleet  *fleet
}

// Reconcile decides for one owner, and publishes what differs.
func (r *reconciler) Reconcile(ctx context.Context, ref Ref) (ctrl.Result, error) {
	if err := r.fleet.recall(ctx, r.cache); err != nil {
		return ctrl.Result{}, err
	}
	written := r.fleet.enter(ref)
	o, err := getOwner(ctx, r.client, ref)
	if err != nil {
		return ctrl.Result{}, err
	}
	if o == nil {
		r.fleet.forget(ref) // the garbage collector takes the pages
		return ctrl.Result{}, nil
	}
	existing, err := r.observe(ctx, ref, written)
	if err != nil {
		return ctrl.Result{}, err
	}
	if o.foreign() {
		r.fleet.freeze(ref, o.foreignSelection(selectionOf(ref, existing)))
		return ctrl.Result{}, nil
	}
	next, err := r.converge(ctx, ref, o, existing)
	if err != nil || next.IsZero() {
		return ctrl.Result{}, kube.IgnoreConflict(err)
	}
	return ctrl.Result{RequeueAfter: max(time.Until(next), time.Millisecond)}, nil
}

// converge returns when time alone calls for another pass, if ever.
func (r *reconciler) converge(ctx context.Context, ref Ref, o owner, existing []*clusterv1beta1.PlacementDecision) (time.Time, error) {
	policy, fault, err := o.policy(ctx, r.cache)
	if err != nil {
		return time.Time{}, err
	}
	if fault != "" {
		r.fleet.freeze(ref, selectionOf(ref, existing))
		return time.Time{}, kube.UpdateStatus(ctx, r.client, o.object(), func() { o.setFault(fault) })
	}
	now := metav1.Now()
	result := r.fleet.decide(ref, policy, now.Time)
	b, err := r.bind(ctx, ref, o.object(), paginate(ref, result.Result), existing)
	if err != nil {
		return time.Time{}, err
	}
	if !policy.SortByScore {
		keepInPlace(b.pages)
	}
	next := result.Expires
	var wrote *metav1.Time
	switch due := o.scoresDue(); {
	case b.current():
	case now.Time.Before(due) && b.sameMembers():
		if next.IsZero() || due.Before(next) {
			next = due
		}
	default:
		r.fleet.writing(ref, b.names())
		if err := b.publish(ctx); err != nil {
			return time.Time{}, fmt.Errorf("publishing the decisions of %s: %w", ref, err)
		}
		wrote = &now
	}
	return next, kube.UpdateStatus(ctx, r.client, o.object(), func() {
		o.setFault("")
		o.setOutcome(result, b.pages, wrote)
	})
}

// observe returns an owner's pages. It gets them one by one, because a List would wait for every other owner's writes.
func (r *reconciler) observe(ctx context.Context, ref Ref, written []string) ([]*clusterv1beta1.PlacementDecision, error) {
	var cached clusterv1beta1.PlacementDecisionList
	if err := r.cache.List(ctx, &cached, client.MatchingFields{pagesByOwner: ref.String()}, client.UnsafeDisableDeepCopy); err != nil {
		return nil, fmt.Errorf("reading the decisions of %s: %w", ref, err)
	}
	names := sets.New(written...)
	for i := range cached.Items {
		names.Insert(cached.Items[i].Name)
	}
	var pages []*clusterv1beta1.PlacementDecision
	for name := range names {
		page, err := r.getPage(ctx, ref.Namespace, name)
		if err != nil {
			return nil, err
		}
		if owner, _ := RefOf(page); owner == ref {
			pages = append(pages, page)
		}
	}
	return pages, nil
}

// getPage returns an empty object for a page that does not exist.
func (r *reconciler) getPage(ctx context.Context, namespace, name string) (*clusterv1beta1.PlacementDecision, error) {
	page := &clusterv1beta1.PlacementDecision{}
	if err := r.client.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, page); client.IgnoreNotFound(err) != nil {
		return nil, fmt.Errorf("reading PlacementDecision %s/%s: %w", namespace, name, err)
	}
	return page, nil
}
