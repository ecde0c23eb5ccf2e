package tenant

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/sets"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/hub/delivery"
	"github.com/axlefleet/axle/pkg/hub/shard"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/rollout"
	"github.com/axlefleet/axle/pkg/schedule"
	"github.com/axlefleet/axle/pkg/tenancy"
)

const (
	// policyLabel on a work identifies the policy that chose its cluster.
	policyLabel   = "axlefleet.io/picked-by"
	clustersShown = 100
	// rollingParts is how many parts of the fleet a RollingUpdate takes in turn.
	rollingParts = 4
)

type managedNamespaces struct{ *sender }

func setupManagedNamespaces(mgr ctrl.Manager, s *sender) error {
	all := func(ctx context.Context) []ctrl.Request {
		return requests(ctx, s.client, &axlev1.ManagedNamespaceList{})
	}
	b := s.frontEnd(mgr, &axlev1.ManagedNamespace{}, axlev1.GroupVersion.WithKind("ManagedNamespace").GroupKind()).
		Watches(&clusterv1.ManagedCluster{}, gathered(func(ctx context.Context, _, _ *clusterv1.ManagedCluster) []ctrl.Request { return all(ctx) })).
		Watches(&axlev1.ClusterReport{}, gathered(func(ctx context.Context, before, after *axlev1.ClusterReport) []ctrl.Request {
			if before != nil && after != nil && equality.Semantic.DeepEqual(before.Properties, after.Properties) {
				return nil
			}
			return all(ctx)
		}))
	owners := shard.Work{Kind: &axlev1.ManagedNamespace{}, Inputs: []client.Object{&axlev1.ClusterReport{}}}
	return s.engine.Complete(b, owners, reconcile.AsReconciler(s.client, &managedNamespaces{s}))
}

func (r *managedNamespaces) Reconcile(ctx context.Context, namespace *axlev1.ManagedNamespace) (ctrl.Result, error) {
	return ctrl.Result{}, kube.IgnoreConflict(r.deliver(ctx, namespace))
}

func (r *managedNamespaces) deliver(ctx context.Context, namespace *axlev1.ManagedNamespace) error {
	if err := r.hold(ctx, namespace); err != nil {
		return err
	}
	o, err := r.plan(ctx, namespace)
	if err != nil {
		return err
	}
	summary, gone, err := r.send(ctx, o)
	if gone || err != nil {
		return err
	}
	return kube.UpdateStatus(ctx, r.client, namespace, func() { reportNamespace(namespace, summary, verdictOf(summary, o.fault)) })
}

func (r *managedNamespaces) plan(ctx context.Context, namespace *axlev1.ManagedNamespace) (*order, error) {
	set := tenancy.ManagedSetName(namespace.Name)
	o, err := r.newOrder(ctx, namespace, set, namespace.Spec.DeletePolicy == axlev1.NamespaceDelete)
	if err != nil {
		return nil, err
	}
	o.Content = contentOf(set, axlev1.NamespaceSetSpec{Name: namespace.Name, Namespace: namespace.Spec.NamespaceSettings.DeepCopy()})
	if faults := tenancy.ValidateManagedNamespace(namespace); len(faults) > 0 {
		o.Frozen = faults.ToAggregate()
		o.fault = verdict{axlev1.ReasonInvalidSpec, o.Frozen.Error()}
		return o, nil
	}
	return o, r.place(ctx, o, namespace.Spec.PropagationPolicy)
}

// place chooses the hub's own cluster, and those that the policy picks.
func (r *managedNamespaces) place(ctx context.Context, o *order, propagation *axlev1.PropagationPolicy) error {
	selection, err := r.engine.Select(ctx, o.Owner, delivery.Selector{Local: true})
	if err != nil || propagation == nil {
		o.Labels = map[string]string{policyLabel: "none"}
		o.selectClusters(selection)
		return err
	}
	placement := propagation.PlacementProfile.DefaultClusterResourcePlacement
	text, err := json.Marshal(placement.Policy)
	if err != nil {
		return err
	}
	id := fmt.Sprintf("%.8x", sha256.Sum256(text))
	picked, err := r.pick(ctx, o, propagation, id)
	if err != nil {
		return err
	}
	// A hub that does not manage itself still serves its members.
	o.selectClusters(delivery.Selection{Clusters: append(picked, selection.Clusters...), ID: id})
	for _, cluster := range picked {
		o.Targets[cluster] = delivery.Target{Labels: map[string]string{policyLabel: id}}
	}
	if clusters := o.Selection.Clusters; placement.RolloutStrategy != nil && len(clusters) > 0 {
		o.Strategies = []rollout.Strategy{{
			Stages:         []rollout.Stage{{Clusters: clusters, MaxFailures: new(len(clusters))}},
			MaxConcurrency: (len(clusters) + rollingParts - 1) / rollingParts,
		}}
	}
	return nil
}

func (r *managedNamespaces) pick(ctx context.Context, o *order, propagation *axlev1.PropagationPolicy, id string) ([]string, error) {
	picker, _ := tenancy.NewPicker(propagation) // It has been validated.
	if !picker.Selects() {
		return picker.Pick(nil, nil, nil), nil
	}
	var clusters clusterv1.ManagedClusterList
	var reports axlev1.ClusterReportList
	if err := errors.Join(r.client.List(ctx, &clusters, client.UnsafeDisableDeepCopy), r.client.List(ctx, &reports, client.UnsafeDisableDeepCopy)); err != nil {
		return nil, fmt.Errorf("listing clusters: %w", err)
	}
	properties := make(map[string]corev1.ResourceList, len(reports.Items))
	for i := range reports.Items {
		properties[reports.Items[i].Namespace] = reports.Items[i].Properties
	}
	candidates, placed, settled := make([]*schedule.Cluster, len(clusters.Items)), sets.New[string](), sets.New[string]()
	for i := range clusters.Items {
		cluster := &clusters.Items[i]
		candidates[i] = tenancy.Candidate(cluster, properties[cluster.Name])
		if work := o.works[cluster.Name]; work != nil && work.DeletionTimestamp == nil {
			// A cluster that is leaving the fleet has not been dropped: its detach decides what stays.
			if placed.Insert(cluster.Name); work.Labels[policyLabel] == id || cluster.DeletionTimestamp != nil {
				settled.Insert(cluster.Name)
			}
		}
	}
	return picker.Pick(candidates, placed, settled), nil
}

func reportNamespace(namespace *axlev1.ManagedNamespace, summary delivery.Summary, v verdict) {
	status := &namespace.Status
	status.ObservedGeneration, status.ReadyClusters = namespace.Generation, readyClusters(summary)
	v.record(&status.Conditions, namespace)
	switch {
	case namespace.DeletionTimestamp != nil:
		status.ProvisioningState = "Deleting"
	case v.ready():
		status.ProvisioningState = "Succeeded"
	case v.stalled():
		status.ProvisioningState = "Failed"
	case cmp.Or(status.ProvisioningState, "Creating") == "Creating":
		status.ProvisioningState = "Creating"
	default:
		status.ProvisioningState = "Updating"
	}
	clusters := slices.Clone(summary.Clusters)
	slices.SortStableFunc(clusters, func(a, b delivery.ClusterStatus) int {
		return slices.Index(rollout.States, a.State) - slices.Index(rollout.States, b.State)
	})
	status.Clusters = nil
	for _, c := range clusters[:min(len(clusters), clustersShown)] {
		status.Clusters = append(status.Clusters, axlev1.NamespaceCluster{Name: c.Name, State: string(c.State), Message: kube.Message(c.Cause)})
	}
}
