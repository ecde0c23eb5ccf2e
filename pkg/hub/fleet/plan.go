package fleet

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/bundle"
	"github.com/axlefleet/axle/pkg/hub/delivery"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/rollout"
	"github.com/axlefleet/axle/pkg/source"
)

const maxSpareDeployments = 64

// plan is a Bundle's plan for the engine, with what its views need. Maps are by the ManagedCluster's name.
type plan struct {
	delivery.Plan
	bundle   *fleetv1.Bundle
	compiled *compiled
	pace     bundle.Pace
	warnings []string

	handles     map[string]*bundle.Cluster
	deployments map[string]*bundle.Deployment
	offSchedule map[string]bool

	// sent reads the Release that a cluster was last sent.
	sent func(cluster string) (*axlev1.Release, error)
}

// plan returns an error only if the pass must wait or be tried again. A fault of the Bundle's is in the plan.
func (r *bundleReconciler) plan(ctx context.Context, b *fleetv1.Bundle, views map[string]*fleetv1.BundleDeployment) (*plan, error) {
	p := &plan{
		Plan: delivery.Plan{
			Owner: b, Parent: parentOf(b), Paused: b.Spec.Paused, Revision: b.Annotations[fleetv1.ChangedAtAnnotation],
			Targets: map[string]delivery.Target{},
		},
		bundle: b, handles: map[string]*bundle.Cluster{}, deployments: map[string]*bundle.Deployment{}, offSchedule: map[string]bool{},
	}
	p.sent = func(cluster string) (*axlev1.Release, error) {
		release, err := delivery.SentRelease(ctx, r.live, bundleKind, client.ObjectKeyFromObject(b), cluster, bundle.QualifiedName(b.Namespace, b.Name))
		if err != nil {
			return nil, passing{err}
		}
		return release, nil
	}
	var compileErr error
	namespaces, reachErr := r.reach(ctx, b)
	if !retired(b) {
		p.compiled, compileErr = r.compile(ctx, b)
	}
	if p.Frozen = errors.Join(compileErr, reachErr); errors.Is(p.Frozen, source.ErrPending) || retryable(p.Frozen) != nil {
		return nil, p.Frozen
	}
	if p.Frozen != nil {
		for cluster := range views {
			p.Selection.Clusters = append(p.Selection.Clusters, cluster)
		}
		slices.Sort(p.Selection.Clusters)
		return p, nil
	}
	// What was recorded under one account or namespace must not come back, by an undo, after those were tightened.
	p.Authority, p.Selection.ID = bundle.Authority(&b.Spec), selectionID(&b.Spec)
	if retired(b) {
		return p, r.planRetreat(ctx, p, namespaces, views)
	}
	return p, r.planDelivery(ctx, p, namespaces, views)
}

func (r *bundleReconciler) planDelivery(ctx context.Context, p *plan, namespaces []string, views map[string]*fleetv1.BundleDeployment) error {
	p.SourceErr, p.warnings = p.compiled.missing, slices.Clone(p.compiled.warnings)

	var targeted []*bundle.Cluster
	for _, namespace := range namespaces {
		w, err := r.workspace(ctx, namespace)
		if err != nil {
			return err
		}
		targeted = append(targeted, p.target(namespace, w, views)...)
	}
	for _, target := range p.Targets {
		if err := retryable(target.Err); err != nil {
			return err
		}
	}
	// Each edit of a templated cluster leaves a deployment behind.
	if len(p.compiled.contents) > 2*len(targeted)+maxSpareDeployments {
		r.compiled.drop(client.ObjectKeyFromObject(p.bundle))
	}
	p.pace = p.compiled.Pace(targeted)
	p.Strategies = []rollout.Strategy{p.pace.Strategy(func(c *bundle.Cluster) string { return managedName(c) })}
	if len(p.pace.Outside) > 0 {
		p.warnings = append(p.warnings, "rolloutStrategy.partitions: no partition holds "+kube.Names(namesOf(p.pace.Outside)))
	}
	return errors.Join(r.holdUnmirrored(ctx, p, namespaces), r.addDependencies(ctx, p))
}

func parentOf(b *fleetv1.Bundle) client.Object {
	if name := b.Labels[fleetv1.RepoLabel]; name != "" {
		return &fleetv1.GitRepo{ObjectMeta: metav1.ObjectMeta{Namespace: b.Namespace, Name: name}}
	}
	if name := b.Labels[fleetv1.HelmOpLabel]; name != "" {
		return &fleetv1.HelmOp{ObjectMeta: metav1.ObjectMeta{Namespace: b.Namespace, Name: name}}
	}
	return nil
}

// selectionID changes when the user edits where a bundle goes.
func selectionID(spec *fleetv1.BundleSpec) string {
	parts := []any{spec.TargetRestrictions}
	for i := range spec.Targets {
		parts = append(parts, spec.Targets[i].Target, spec.Targets[i].DoNotDeploy)
	}
	return fingerprint(parts...)
}

// target adds a workspace's clusters to the plan, and returns those that get the bundle.
func (p *plan) target(namespace string, w *workspace, views map[string]*fleetv1.BundleDeployment) []*bundle.Cluster {
	doubt := w.doubt(namespace, p.compiled.Spec)
	if doubt != nil && namespace == p.bundle.Namespace {
		p.warnings = append(p.warnings, doubt.Error())
	}
	closedBy := w.windows(time.Now())
	var targeted []*bundle.Cluster
	for _, cluster := range w.clusters {
		name := managedName(cluster)
		if _, taken := p.deployments[name]; taken {
			continue // Another handle on the same cluster came first.
		}
		target := p.meet(cluster, closedBy[cluster], views[name])
		if customizations, deploy := p.compiled.Match(cluster); deploy {
			targeted, p.Selection.Clusters = append(targeted, cluster), append(p.Selection.Clusters, name)
			p.deployments[name] = nil
			if p.SourceErr == nil {
				sent := func() (*axlev1.Release, error) { return p.sent(name) }
				if p.deployments[name], target.Err = p.compiled.Redeploy(cluster, customizations, sent); target.Err == nil {
					target.Content, target.Err = p.compiled.content(p.deployments[name])
				}
			}
		} else if doubt != nil {
			target.Hold = &rollout.Hold{State: rollout.Waiting, Cause: doubt.Error() + ", so the bundle stays"}
		}
		if target.Hold != nil || target.HoldRepair || target.Content != nil || target.Err != nil {
			p.Targets[name] = target
		}
	}
	return targeted
}

// meet notes a cluster that the bundle can reach, and returns its holds. View is nil if it has not been sent the bundle.
func (p *plan) meet(cluster *bundle.Cluster, closedBy string, view *fleetv1.BundleDeployment) delivery.Target {
	name := managedName(cluster)
	p.handles[name], p.offSchedule[name] = cluster, closedBy != ""
	repairs := view != nil && view.Spec.CorrectDrift != nil && view.Spec.CorrectDrift.Enabled
	return delivery.Target{Hold: holdOf(cluster, closedBy), HoldRepair: repairs && (p.Paused || cluster.Spec.Paused || closedBy != "")}
}

// holdOf says why nothing may change on a cluster now. Later partitions do not wait for one that cannot take part.
func holdOf(cluster *bundle.Cluster, closedBy string) *rollout.Hold {
	switch {
	case !cluster.DeletionTimestamp.IsZero():
		return &rollout.Hold{State: rollout.Waiting, Cause: "the cluster is being deleted", Aside: true}
	case cluster.Status.Namespace == "":
		return &rollout.Hold{State: rollout.Waiting, Cause: "the cluster has not been processed", Aside: true}
	case cluster.Spec.Paused:
		return &rollout.Hold{State: rollout.Paused, Cause: "the cluster is paused"}
	case closedBy != "":
		return &rollout.Hold{State: rollout.Waiting, Cause: "outside the window of Schedule " + closedBy}
	}
	return nil
}

// holdUnmirrored keeps the bundle on a cluster whose handle was deleted or lost, and is about to be made again.
func (r *bundleReconciler) holdUnmirrored(ctx context.Context, p *plan, reached []string) error {
	if !slices.Contains(reached, defaultWorkspace) && !slices.Contains(reached, localWorkspace) {
		return nil
	}
	var clusters clusterv1.ManagedClusterList
	// The user of a preview may not be allowed to list them, and then sees the handles as they stand.
	if err := r.client.List(ctx, &clusters, client.UnsafeDisableDeepCopy); err != nil && !apierrors.IsForbidden(err) {
		return err
	}
	for i := range clusters.Items {
		cluster := &clusters.Items[i]
		if p.handles[cluster.Name] == nil && wantsMirror(cluster, nil) && slices.Contains(reached, mirrorKey(cluster.Name).Namespace) {
			p.Targets[cluster.Name] = delivery.Target{Hold: &rollout.Hold{State: rollout.Waiting, Cause: "the Cluster is being made again", Aside: true}}
		}
	}
	return nil
}

func (r *bundleReconciler) addDependencies(ctx context.Context, p *plan) error {
	for _, ref := range p.bundle.Spec.DependsOn {
		dependency := delivery.Dependency{Kind: bundleKind, Namespace: p.bundle.Namespace, Names: []string{ref.Name}, Accept: bundle.Accepted(ref)}
		if ref.Selector != nil {
			selector, err := metav1.LabelSelectorAsSelector(ref.Selector)
			if err != nil {
				return err
			}
			var bundles fleetv1.BundleList
			if err := r.client.List(ctx, &bundles, client.InNamespace(p.bundle.Namespace), client.UnsafeDisableDeepCopy); err != nil {
				return err
			}
			dependency.Names, dependency.Describe = nil, "a Bundle labelled "+selector.String()
			for i := range bundles.Items {
				other := &bundles.Items[i]
				if other.Name != p.bundle.Name && (ref.Name == "" || ref.Name == other.Name) && selector.Matches(labels.Set(other.Labels)) {
					dependency.Names = append(dependency.Names, other.Name)
				}
			}
			slices.Sort(dependency.Names)
		}
		p.DependsOn = append(p.DependsOn, dependency)
	}
	return nil
}

func namesOf(clusters []*bundle.Cluster) []string {
	names := make([]string, len(clusters))
	for i, cluster := range clusters {
		names[i] = cluster.Name
	}
	return names
}

// fingerprint identifies values that encode as JSON.
func fingerprint(values ...any) string {
	text, err := json.Marshal(values)
	return bundle.Digest(fmt.Append(text, err))[:32]
}
