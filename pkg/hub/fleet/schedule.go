package fleet

import (
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"

	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/bundle"
	"github.com/axlefleet/axle/pkg/kube"
)

const maxMatchingClusters = 1000

// scheduleReconciler keeps a Schedule's status in time. Each change of it wakes the workspace's bundles and clusters,
// which read the clock for themselves.
type scheduleReconciler struct{ *hub }

func (r *scheduleReconciler) setup(mgr ctrl.Manager) error {
	schedules := batched(briefly, r.inWorkspace(&fleetv1.ScheduleList{}))
	return ctrl.NewControllerManagedBy(mgr).Named("fleet-schedule").
		For(&fleetv1.Schedule{}, edited).
		Watches(&fleetv1.Cluster{}, schedules, edited).
		Watches(&fleetv1.ClusterGroup{}, schedules, edited).
		Complete(reconciler(r.fleet, r.report, nil))
}

func (r *scheduleReconciler) report(ctx context.Context, schedule *fleetv1.Schedule) (time.Duration, error) {
	w, err := r.workspace(ctx, schedule.Namespace)
	if err != nil {
		return 0, err
	}
	timetable, fault := bundle.NewTimetable(&schedule.Spec)
	open, nextStart, change := timetable.At(time.Now())
	err = kube.UpdateStatus(ctx, r.fleet, schedule, func() {
		status := fleetv1.ScheduleStatus{Conditions: schedule.Status.Conditions, Active: open}
		if !nextStart.IsZero() {
			status.NextStartTime = &metav1.Time{Time: nextStart}
		}
		for _, cluster := range w.clusters {
			if len(status.MatchingClusters) < maxMatchingClusters && timetable.Targets.Matches(cluster) {
				status.MatchingClusters = append(status.MatchingClusters, cluster.Name)
			}
		}
		conditions{&status.Conditions, schedule.Generation}.outcome(fleetv1.ConditionReady, fault)
		schedule.Status = status
	})
	if change.IsZero() {
		return 0, err
	}
	return max(time.Until(change), time.Millisecond), err
}
