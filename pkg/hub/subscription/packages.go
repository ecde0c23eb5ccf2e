package subscription

import (
	"cmp"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	appsv1 "github.com/axlefleet/axle/apis/apps/v1"
	reportv1 "github.com/axlefleet/axle/apis/apps/v1alpha1"
	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/hub/delivery"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/rollout"
)

// fillStatuses lists each package as Failed if it fails anywhere, and as Deployed once every cluster that is online has it.
// While the source cannot be read, the list of the last good revision stays.
func fillStatuses(statuses *reportv1.Statuses, done *outcome, now metav1.Time) {
	applied := appliedPhase(done.summary)
	overall := reportv1.OverallStatus{Phase: applied, LastUpdateTime: statuses.Subscription.LastUpdateTime}
	switch {
	case done.fault != nil && done.fault.reason != appsv1.ReasonHookRunning:
		overall.Phase, overall.Message = reportv1.PhaseFailed, kube.Message(done.fault.Error())
	case done.summary.Counts[rollout.Failed] > 0:
		overall.Phase, overall.Message = reportv1.PhaseFailed, kube.Message(done.summary.Message)
	case len(done.refused) > 0:
		overall.Phase, overall.Message = reportv1.PhaseFailed, kube.Message(done.refusals())
	}
	if overall != statuses.Subscription || overall.LastUpdateTime == nil {
		overall.LastUpdateTime = &now
	}
	statuses.Subscription = overall
	if done.reading == nil {
		return
	}

	since := map[reportv1.PackageStatus]metav1.Time{}
	for _, entry := range statuses.Packages {
		at := entry.LastUpdateTime
		entry.LastUpdateTime = metav1.Time{}
		since[entry] = at
	}
	statuses.Packages = packageStatuses(done, applied)
	for i, entry := range statuses.Packages {
		statuses.Packages[i].LastUpdateTime = cmp.Or(since[entry], now)
	}
}

// appliedPhase is Deployed once every selected cluster that is online has tried the revision.
func appliedPhase(summary delivery.Summary) reportv1.Phase {
	var phase reportv1.Phase
	for _, cluster := range summary.Clusters {
		switch {
		case !cluster.Selected || cluster.State == rollout.Offline:
		case cluster.Current && (cluster.Applied || len(failuresOn(cluster)) > 0):
			phase = reportv1.PhaseDeployed
		default:
			return ""
		}
	}
	return phase
}

// packageStatuses lists the failing packages first, so that the limit never hides one.
func packageStatuses(done *outcome, applied reportv1.Phase) []reportv1.PackageStatus {
	var entries []reportv1.PackageStatus
	listed := map[[2]string]bool{}
	add := func(ref corev1.ObjectReference, phase reportv1.Phase, message string) {
		if len(entries) < maxPackages {
			entries = append(entries, reportv1.PackageStatus{
				APIVersion: ref.APIVersion, Kind: ref.Kind, Namespace: ref.Namespace, Name: ref.Name,
				Phase: phase, Message: fmt.Sprintf("%.*s", maxResultMessage, kube.Message(message)),
			})
		}
	}
	for _, refused := range done.refused {
		add(refused.ObjectReference, reportv1.PhaseFailed, refused.message)
	}
	for _, cluster := range done.summary.Clusters {
		for _, f := range failuresOn(cluster) {
			// Not by namespace, which an override may have changed.
			if key := [2]string{f.Kind, f.Name}; !listed[key] {
				listed[key] = true
				add(f.ObjectReference, reportv1.PhaseFailed, cluster.Name+": "+f.message)
			}
		}
	}
	for _, ref := range done.packages {
		if !listed[[2]string{ref.Kind, ref.Name}] {
			add(ref, applied, "")
		}
	}
	return entries
}

// failuresOn lists the objects that a failed cluster's agent blames.
func failuresOn(cluster delivery.ClusterStatus) []failure {
	if cluster.State != rollout.Failed || cluster.Work == nil {
		return nil
	}
	var failures []failure
	for _, m := range cluster.Work.Status.ResourceStatus.Manifests {
		at := m.ResourceMeta
		ref := corev1.ObjectReference{
			APIVersion: metav1.GroupVersion{Group: at.Group, Version: at.Version}.String(), Kind: at.Kind, Namespace: at.Namespace, Name: at.Name,
		}
		// A manifest's conditions say nothing of its health. The work's cause names the unhealthy object.
		named := strings.Contains(cluster.Cause, kube.Describe(at.Kind, &metav1.ObjectMeta{Namespace: at.Namespace, Name: at.Name})+":")
		inner, stalled := releaseFailures(m)
		if c := meta.FindStatusCondition(m.Conditions, workv1.ManifestApplied); c != nil && c.Status == metav1.ConditionFalse {
			failures = append(failures, failure{ref, c.Message})
		} else if named || stalled || len(inner) > 0 {
			failures = append(failures, failure{ref, cluster.Cause})
		}
		failures = append(failures, inner...)
	}
	return failures
}

// releaseFailures lists the failed objects of a manifest that is a Release, and tells whether it got nowhere at all.
func releaseFailures(m workv1.ManifestCondition) (failures []failure, stalled bool) {
	report, err := axlev1.ReleaseReportOf(m)
	if err != nil || report == nil {
		return nil, false
	}
	for _, o := range report.Objects {
		if o.State == axlev1.ObjectFailed {
			failures = append(failures, failure{corev1.ObjectReference{APIVersion: o.APIVersion, Kind: o.Kind, Namespace: o.Namespace, Name: o.Name}, o.Message})
		}
	}
	return failures, !report.Applied && report.Counts[axlev1.ObjectProgressing] == 0
}

// failingPackages is status.statuses: the first few failures of the first few clusters that have any.
func failingPackages(before map[string]appsv1.ClusterPackages, summary delivery.Summary, now metav1.Time) map[string]appsv1.ClusterPackages {
	statuses := map[string]appsv1.ClusterPackages{}
	for _, cluster := range summary.Clusters {
		if len(statuses) == maxFailingEntries {
			break
		}
		failures := failuresOn(cluster)
		if len(failures) == 0 {
			continue
		}
		packages := map[string]appsv1.PackageResult{}
		for _, f := range failures[:min(len(failures), maxFailingEntries)] {
			name := f.Kind + "/" + f.Name
			result := appsv1.PackageResult{Phase: appsv1.PhaseFailed, Reason: kube.Message(f.message), LastUpdateTime: now}
			if old, listed := before[cluster.Name].Packages[name]; listed && old.Reason == result.Reason {
				result = old
			}
			packages[name] = result
		}
		statuses[cluster.Name] = appsv1.ClusterPackages{Packages: packages}
	}
	return statuses
}
