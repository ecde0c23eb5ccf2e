package tenant

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/hub/delivery"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/rollout"
	"github.com/axlefleet/axle/pkg/tenancy"
)

// A cluster deletes namespaces by the last policy that it applied. purgeLabel, on each work, tracks that,
// so that a work is never removed from a cluster which has yet to hear that its namespaces are to be kept.
const (
	purgeLabel = "axlefleet.io/purge"

	purgeOn     = "true"
	purgeEnding = "ending"
	purgeOff    = "false"
)

// sender is what Tenants and ManagedNamespaces have in common.
type sender struct {
	client client.Client
	engine *delivery.Engine
	// worksNamed narrows a list to at least the works of that name.
	worksNamed func(name string) client.ListOption
}

// order is a plan to deliver a NamespaceSet.
type order struct {
	delivery.Plan
	purges bool
	// fault is the owner's own, if it has one.
	fault verdict
	// works are those that exist, by cluster. They are shared with the cache.
	works map[string]*workv1.ManifestWork
}

func (s *sender) newOrder(ctx context.Context, owner client.Object, set string, purges bool) (*order, error) {
	o := &order{
		Plan:   delivery.Plan{Owner: owner, WorkName: tenancy.WorkName(set), Targets: map[string]delivery.Target{}},
		purges: purges, works: map[string]*workv1.ManifestWork{},
	}
	var works workv1.ManifestWorkList
	if err := s.client.List(ctx, &works, s.worksNamed(o.WorkName), client.UnsafeDisableDeepCopy); err != nil {
		return nil, fmt.Errorf("listing works: %w", err)
	}
	for i := range works.Items {
		if work := &works.Items[i]; work.Name == o.WorkName {
			o.works[work.Namespace] = work
		}
	}
	return o, nil
}

// hold gives an owner its finalizer, before anything is sent for it.
func (s *sender) hold(ctx context.Context, owner client.Object) error {
	if owner.GetDeletionTimestamp() != nil {
		return nil
	}
	return kube.SetFinalizer(ctx, s.client, owner, axlev1.NamespaceSetFinalizer, true)
}

func (o *order) deleting() bool { return !o.Owner.GetDeletionTimestamp().IsZero() }

func contentOf(name string, spec axlev1.NamespaceSetSpec) *delivery.Content {
	set := &axlev1.NamespaceSet{
		TypeMeta:   metav1.TypeMeta{APIVersion: axlev1.GroupVersion.String(), Kind: "NamespaceSet"},
		ObjectMeta: metav1.ObjectMeta{Name: name, Finalizers: []string{axlev1.NamespaceSetFinalizer}},
		Spec:       spec,
	}
	return &delivery.Content{
		Work: workv1.ManifestWorkSpec{Workload: workv1.ManifestsTemplate{Manifests: []workv1.Manifest{{RawExtension: runtime.RawExtension{Object: set}}}}},
		// A set that a detach left behind is the owner's again when its cluster returns.
		Policy: &axlev1.ApplyPolicy{Adoption: axlev1.AdoptionOwn},
	}
}

// purgeState is the label that a cluster's work is to have once it carries the wanted content.
func (o *order) purgeState(cluster string) string {
	work := o.works[cluster]
	switch {
	case o.purges:
		return purgeOn
	case work == nil || work.Labels[purgeLabel] == purgeOff:
		return purgeOff
	}
	applied := meta.FindStatusCondition(work.Status.Conditions, workv1.WorkApplied)
	if work.Labels[purgeLabel] == purgeEnding && applied != nil && applied.Status == metav1.ConditionTrue && applied.ObservedGeneration == work.Generation {
		return purgeOff
	}
	return purgeEnding
}

// mayPurge names the clusters that would delete namespaces against the spec if they lost their work now.
func (o *order) mayPurge() (clusters []string) {
	for cluster, work := range o.works {
		if work.DeletionTimestamp == nil && o.purgeState(cluster) == purgeEnding {
			clusters = append(clusters, cluster)
		}
	}
	return clusters
}

// selectClusters sets the order's clusters. An owner that is being deleted reaches no new one.
func (o *order) selectClusters(selection delivery.Selection) {
	if o.deleting() {
		selection = delivery.Selection{Clusters: slices.Collect(maps.Keys(o.works))}
	}
	o.Selection = selection
	o.Selection.Clusters = slices.Compact(slices.Sorted(slices.Values(slices.Concat(selection.Clusters, o.mayPurge()))))
	o.Selection.Held = slices.DeleteFunc(slices.Clone(selection.Held), func(cluster string) bool { return o.purgeState(cluster) == purgeEnding })
}

// send takes one step. For an owner that is being deleted, that is first to
// let each cluster have its last words, and then to remove it; gone is true once that is done.
func (s *sender) send(ctx context.Context, o *order) (summary delivery.Summary, gone bool, err error) {
	removing := o.deleting() && (len(o.works) == 0 ||
		slices.ContainsFunc(slices.Collect(maps.Values(o.works)), func(work *workv1.ManifestWork) bool { return work.DeletionTimestamp != nil }))
	if !removing {
		for _, cluster := range o.Selection.Clusters {
			target := o.Targets[cluster]
			target.Labels = labels.Merge(target.Labels, labels.Set{purgeLabel: o.purgeState(cluster)})
			o.Targets[cluster] = target
		}
		if summary, err = s.engine.Sync(ctx, o.Plan); err != nil || !o.deleting() {
			return summary, false, err
		}
	}
	summary.Reason = axlev1.ReasonDeleting
	if unaware := o.mayPurge(); len(unaware) > 0 {
		summary.Message = fmt.Sprintf("waiting for cluster %s to hear that the namespaces are to be kept; %s", kube.Names(unaware), summary.Message)
		return summary, false, nil
	}
	if o.purges && slices.ContainsFunc(summary.Clusters, func(c delivery.ClusterStatus) bool { return c.State == rollout.Progressing && !c.Applied }) {
		return summary, false, nil
	}
	remaining, err := s.engine.Remove(ctx, o.Owner)
	if err != nil || len(remaining) > 0 {
		summary.Message = o.describeRemoval(remaining)
		return summary, false, err
	}
	return summary, true, client.IgnoreNotFound(kube.SetFinalizer(ctx, s.client, o.Owner, axlev1.NamespaceSetFinalizer, false))
}

func (o *order) describeRemoval(clusters []string) string {
	if o.purges {
		return "namespaces are being deleted on " + kube.Names(clusters)
	}
	return "namespaces are being released on " + kube.Names(clusters)
}

// verdict is an owner's Ready condition.
type verdict struct{ reason, message string }

// verdictOf prefers a fault of the owner's own to the engine's account.
func verdictOf(summary delivery.Summary, own verdict) verdict {
	if own.reason != "" && summary.Reason != axlev1.ReasonDeleting {
		return own
	}
	v := verdict{summary.Reason, summary.Message}
	if v.reason == axlev1.RolloutFailed && strings.Contains(v.message, axlev1.ReasonAdoptionNotPossible) {
		v.reason = axlev1.ReasonAdoptionNotPossible
	}
	return v
}

func (v verdict) ready() bool { return v.reason == axlev1.RolloutComplete }

func (v verdict) stalled() bool {
	return slices.Contains([]string{
		axlev1.ReasonInvalidSpec, axlev1.ReasonQuotaNotFound, axlev1.ReasonAdoptionNotPossible,
		axlev1.RolloutFailed, axlev1.RolloutHalted, axlev1.RolloutHeld, axlev1.RolloutRolledBack,
	}, v.reason)
}

func (v verdict) record(conditions *[]metav1.Condition, owner client.Object) {
	kube.SetProgress(conditions, owner, v.ready(), v.stalled(), v.reason, v.message)
}

func readyClusters(summary delivery.Summary) string {
	return fmt.Sprintf("%d/%d", summary.Counts[rollout.Ready], len(summary.Clusters))
}
