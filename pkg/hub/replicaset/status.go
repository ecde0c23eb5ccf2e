package replicaset

import (
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	workv1 "open-cluster-management.io/api/work/v1"
	workv1alpha1 "open-cluster-management.io/api/work/v1alpha1"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/hub/delivery"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/rollout"
)

const (
	conditionVerified  = workv1alpha1.ManifestWorkReplicaSetConditionPlacementVerified
	conditionRolledOut = workv1alpha1.ManifestWorkReplicaSetConditionPlacementRolledOut
	conditionApplied   = workv1alpha1.ManifestWorkReplicaSetConditionManifestworkApplied
)

// report puts the engine's summary in the set's status.
func report(set *replicaSet, selections []delivery.Selection, summary delivery.Summary) {
	status := &set.Status
	status.Summary = workv1alpha1.ManifestWorkReplicaSetSummary{}
	clusters := make(map[string]*delivery.ClusterStatus, len(summary.Clusters))
	for i := range summary.Clusters {
		clusters[summary.Clusters[i].Name] = &summary.Clusters[i]
		count(&status.Summary, &summary.Clusters[i])
	}
	status.PlacementsSummary = make([]workv1alpha1.PlacementSummary, len(selections))
	for i, selection := range selections {
		own := &status.PlacementsSummary[i]
		for _, name := range selection.Clusters {
			if cluster := clusters[name]; cluster != nil {
				count(&own.Summary, cluster)
			}
		}
		own.Name = set.Spec.PlacementRefs[i].Name
		own.AvailableDecisionGroups = fmt.Sprintf("%d (%d / %d clusters applied)", len(selection.Groups), own.Summary.Applied, len(selection.Clusters))
	}

	condition := func(kind string, holds bool, reason, message string) {
		kube.SetCondition(&status.Conditions, set, kind, holds, reason, message)
	}
	switch all := delivery.Union(selections...); {
	case all.Err != nil:
		condition(conditionVerified, false, workv1alpha1.ReasonPlacementDecisionNotFound, all.Err.Error())
	case len(all.Clusters) == 0:
		condition(conditionVerified, false, workv1alpha1.ReasonPlacementDecisionEmpty, "no cluster is selected")
	default:
		condition(conditionVerified, true, workv1alpha1.ReasonAsExpected, "")
	}
	// A rollback can be complete too, but not with the generation that this status speaks of.
	done := summary.Complete && !summary.Pinned && summary.Reason != axlev1.RolloutHeld && summary.Counts[rollout.Offline] < len(summary.Clusters)
	if done {
		condition(conditionRolledOut, true, workv1alpha1.ReasonComplete, summary.Message)
	} else {
		condition(conditionRolledOut, false, workv1alpha1.ReasonProgressing, summary.Message)
	}
	switch summary.Reason {
	case axlev1.RolloutComplete:
		if done {
			condition(conditionApplied, true, workv1alpha1.ReasonAsExpected, summary.Message)
		} else {
			condition(conditionApplied, false, workv1alpha1.ReasonNotAsExpected, summary.Message)
		}
	case axlev1.RolloutProgressing, axlev1.RolloutWaiting, axlev1.RolloutPaused, axlev1.RolloutOffline:
		condition(conditionApplied, false, workv1alpha1.ReasonProcessing, summary.Message)
	default:
		condition(conditionApplied, false, workv1alpha1.ReasonNotAsExpected, summary.Message)
	}
}

// count adds a cluster. One that is offline has a work, but nothing is known of that.
func count(sum *workv1alpha1.ManifestWorkReplicaSetSummary, c *delivery.ClusterStatus) {
	add := func(counter *int, holds bool) {
		if holds {
			*counter++
		}
	}
	known := c.State != rollout.Offline
	add(&sum.DesiredTotal, c.Selected)
	add(&sum.Total, c.Health != "" && (c.Work != nil || c.State != rollout.Ready))
	add(&sum.Updated, c.Current)
	add(&sum.Applied, known && c.Applied)
	add(&sum.Available, known && c.Applied && meta.IsStatusConditionTrue(c.Work.Status.Conditions, workv1.WorkAvailable))
	add(&sum.Progressing, c.State == rollout.Progressing)
	add(&sum.Degraded, known && (c.State == rollout.Failed || c.Health == rollout.Failed))
}
