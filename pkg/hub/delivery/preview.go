package delivery

import (
	"cmp"
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/deploy"
	"github.com/axlefleet/axle/pkg/hub/placement"
	"github.com/axlefleet/axle/pkg/rollout"
	"github.com/axlefleet/axle/pkg/schedule"
)

// Dry returns an engine that can only Select. It schedules placements itself, so its answers are what the hub's will
// be once the hub has seen all that c holds. It is not safe for concurrent use.
func Dry(c client.Client) *Engine {
	return &Engine{
		client: c, namespace: deploy.HubNamespace, preview: placement.NewPreview(c),
		owners: map[ownerKey]*owner{}, followers: map[any]sets.Set[ownerKey]{},
	}
}

func (e *Engine) readPlacement(ctx context.Context, ref placement.Ref) (placement.Selection, error) {
	if e.preview != nil {
		return e.preview.Read(ctx, ref)
	}
	return placement.Read(ctx, e.client, ref)
}

// OwnerOf names the object that a work was made for, if there is one.
func OwnerOf(work client.Object) (schema.GroupKind, types.NamespacedName, bool) {
	key, owned := ownerOf(work)
	return key.kind, key.NamespacedName, owned
}

// HealthOf is what an agent says of the current generation of a work, and why that is not Ready.
func HealthOf(work *workv1.ManifestWork) (state rollout.State, cause string) {
	h := healthOf(work)
	return h.state, h.cause
}

// Ref names the Placement or PlacementRule that the selector of an owner in a namespace refers to, if it does.
func (s Selector) Ref(namespace string) (placement.Ref, bool) {
	namespace = cmp.Or(namespace, s.Namespace, deploy.HubNamespace)
	if s.Placement != "" {
		return placement.Ref{Kind: placement.KindPlacement, Namespace: namespace, Name: s.Placement}, true
	}
	return placement.Ref{Kind: placement.KindRule, Namespace: namespace, Name: s.PlacementRule}, s.PlacementRule != ""
}

// Explain says why a selector that has no Ref does or does not choose a cluster.
func (s Selector) Explain(cluster *clusterv1.ManagedCluster) (schedule.Verdict, error) {
	if s.Local {
		s = Selector{Labels: &metav1.LabelSelector{MatchLabels: map[string]string{localClusterLabel: "true"}}}
	}
	policy, faults := schedule.ForClusters(s.Names, s.Labels, field.NewPath("clusterSelector"))
	if len(faults) > 0 {
		return schedule.Verdict{}, faults.ToAggregate()
	}
	return policy.Explain(schedule.NewInventory(schedule.NewCluster(cluster)), schedule.State{}, cluster.Name), nil
}
