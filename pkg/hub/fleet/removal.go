package fleet

import (
	"context"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/hub/delivery"
	"github.com/axlefleet/axle/pkg/kube"
)

// retire marks the Bundles that are no longer in Git, and says why it keeps any. Deleting them would uninstall at once,
// whatever is paused or off schedule, and from any number of clusters.
func (r *gitRepoReconciler) retire(ctx context.Context, repo *fleetv1.GitRepo, g *reading) (retained []string, err error) {
	bundles, err := r.bundlesOf(ctx, fleetv1.RepoLabel, repo)
	if err != nil {
		return nil, err
	}
	var leaving []*fleetv1.Bundle
	for i := range bundles {
		old := &bundles[i]
		if g.wanted[old.Name] {
			continue
		}
		busy := slices.IndexFunc(bundles, func(b fleetv1.Bundle) bool {
			return g.wanted[b.Name] && slices.Contains(succeeded(&b), old.Name) && !appliedEverywhere(&b)
		})
		switch {
		case g.fault != nil && !retired(old):
			// It may only have moved to the path that cannot be read.
			retained = append(retained, fmt.Sprintf("Bundle %s stays until the repository reads without a fault", old.Name))
		case busy >= 0 && !retired(old):
			retained = append(retained, fmt.Sprintf("Bundle %s stays until %s, which may take over its objects, is applied everywhere", old.Name, bundles[busy].Name))
		case old.DeletionTimestamp.IsZero() && (!retired(old) || old.Spec.Paused != repo.Spec.Paused):
			leaving = append(leaving, old)
		}
	}
	return retained, kube.Each(parallelWrites, leaving, func(b *fleetv1.Bundle) error {
		b = b.DeepCopy()
		metav1.SetMetaDataAnnotation(&b.ObjectMeta, fleetv1.RetiredAnnotation, "true")
		b.Spec.Paused = repo.Spec.Paused
		return client.IgnoreNotFound(r.fleet.Update(ctx, b))
	})
}

func appliedEverywhere(b *fleetv1.Bundle) bool {
	s := &b.Status.Summary
	return b.Status.ObservedGeneration == b.Generation && s.Ready+s.NotReady+s.Modified == s.DesiredReady &&
		conditionOf(b.Status.Conditions, fleetv1.ConditionAccepted).Status == metav1.ConditionTrue
}

func retired(b *fleetv1.Bundle) bool {
	return metav1.HasAnnotation(b.ObjectMeta, fleetv1.RetiredAnnotation)
}

// planRetreat selects no cluster. It needs none of the bundle's files, which may be only in a commit that has gone.
func (r *bundleReconciler) planRetreat(ctx context.Context, p *plan, namespaces []string, views map[string]*fleetv1.BundleDeployment) error {
	p.warnings = []string{"it has left Git, and is being uninstalled"}
	for _, namespace := range namespaces {
		w, err := r.workspace(ctx, namespace)
		if err != nil {
			return err
		}
		closedBy := w.windows(time.Now())
		for _, cluster := range w.clusters {
			if name := managedName(cluster); p.handles[name] == nil {
				p.Targets[name] = p.meet(cluster, closedBy[cluster], views[name])
			}
		}
	}
	return r.holdUnmirrored(ctx, p, namespaces)
}

// withdrawn tells whether every cluster has been told to uninstall a bundle.
func withdrawn(summary *delivery.Summary) bool {
	return !slices.ContainsFunc(summary.Clusters, func(c delivery.ClusterStatus) bool { return c.Work != nil && c.Work.DeletionTimestamp.IsZero() })
}

// unkept names the clusters that would delete a bundle's objects although it says to keep them, because they have not
// heard of that yet. Users set keepResources and delete in one breath.
func unkept(b *fleetv1.Bundle, views map[string]*fleetv1.BundleDeployment) error {
	if !b.Spec.KeepResources || retired(b) {
		return nil
	}
	var clusters []string
	for _, view := range views {
		applied := view.Status.AppliedDeploymentID
		heard := applied == view.Spec.DeploymentID || view.Status.Display.State == string(fleetv1.ErrApplied)
		if applied != "" && (!view.Spec.Options.KeepResources || !heard) {
			clusters = append(clusters, clusterOf(view))
		}
	}
	if len(clusters) == 0 {
		return nil
	}
	return fmt.Errorf("the deletion waits until %s is known to have keepResources; set that to false to go ahead", kube.Names(clusters))
}
