package subscription

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	appsv1 "github.com/axlefleet/axle/apis/apps/v1"
	reportv1 "github.com/axlefleet/axle/apis/apps/v1alpha1"
	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/hub/delivery"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/rollout"
)

// These keep status and reports small, however many clusters and objects there are.
const (
	maxResults        = 200
	maxPackages       = 500
	maxResultMessage  = 256
	maxFailingEntries = 5
)

// outcomeOn is how the revision has fared on a cluster; empty while that is still open.
func outcomeOn(cluster delivery.ClusterStatus, done *outcome) reportv1.Outcome {
	switch {
	case !cluster.Selected || cluster.State == rollout.Offline:
		return ""
	case cluster.State == rollout.Failed && !cluster.Current:
		return reportv1.OutcomePropagationFailed
	case cluster.State == rollout.Failed:
		return reportv1.OutcomeFailed
	case cluster.Work == nil && done.fault != nil && done.fault.reason != appsv1.ReasonHookRunning:
		return reportv1.OutcomePropagationFailed
	case !cluster.Current || !cluster.Applied:
		return ""
	case done.reading != nil && len(done.refused) > 0:
		return reportv1.OutcomeFailed
	}
	return reportv1.OutcomeDeployed
}

func (r *reconciler) writeReports(ctx context.Context, sub *appsv1.Subscription, done *outcome) error {
	outcomes := map[string]reportv1.Outcome{}
	for _, cluster := range done.summary.Clusters {
		outcomes[cluster.Name] = outcomeOn(cluster, done)
	}
	r.clusterReports.publish(client.ObjectKeyFromObject(sub), outcomes)

	now := metav1.Now().Rfc3339Copy()
	report, status := &reportv1.SubscriptionReport{}, &reportv1.SubscriptionStatus{}
	if err := r.writeOwned(ctx, sub, report, func() { fillReport(report, done, now) }); err != nil {
		return err
	}
	return r.writeOwned(ctx, sub, status, func() { fillStatuses(&status.Statuses, done, now) })
}

// writeOwned creates or updates an object that is named as the Subscription and goes with it.
func (r *reconciler) writeOwned(ctx context.Context, sub *appsv1.Subscription, obj client.Object, fill func()) error {
	obj.SetNamespace(sub.Namespace)
	obj.SetName(sub.Name)
	_, err := controllerutil.CreateOrUpdate(ctx, r.Client, obj, func() error {
		fill()
		obj.SetLabels(labels.Merge(obj.GetLabels(), labels.Set{appsv1.LabelHostingSubscription: hostingLabel(sub)}))
		return controllerutil.SetOwnerReference(sub, obj, r.Scheme())
	})
	if err = ignoreStale(err); err != nil {
		return fmt.Errorf("writing reports: %w", err)
	}
	return nil
}

// ignoreStale drops the errors of a write that a watched change has overtaken.
func ignoreStale(err error) error {
	if apierrors.IsAlreadyExists(err) || apierrors.IsNotFound(err) || apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
		return nil
	}
	return kube.IgnoreConflict(err)
}

func fillReport(report *reportv1.SubscriptionReport, done *outcome, now metav1.Time) {
	counts, selected := map[reportv1.Outcome]int{}, 0
	var results []reportv1.Result
	for _, cluster := range done.summary.Clusters {
		result := reportv1.Result{
			Source: cluster.Name, Result: outcomeOn(cluster, done), State: string(cluster.State), Revision: cluster.Revision, Message: cluster.Cause,
		}
		if result.Result == reportv1.OutcomeFailed && cluster.State != rollout.Failed {
			result.Message = done.refusals()
		}
		result.Message = fmt.Sprintf("%.*s", maxResultMessage, kube.Message(result.Message))
		results = append(results, result)
		if cluster.Selected {
			counts[result.Result]++
			selected++
		}
	}
	worstFirst := []reportv1.Outcome{reportv1.OutcomePropagationFailed, reportv1.OutcomeFailed, "", reportv1.OutcomeDeployed}
	slices.SortStableFunc(results, func(a, b reportv1.Result) int {
		return slices.Index(worstFirst, a.Result) - slices.Index(worstFirst, b.Result)
	})
	report.ReportType = reportv1.ReportApplication
	report.Results = stamp(results[:min(len(results), maxResults)], report.Results, now)
	report.Summary = summarize(counts, selected)
	if done.reading != nil {
		report.Resources = slices.Clone(done.packages[:min(len(done.packages), maxPackages)])
	}
}

func summarize(counts map[reportv1.Outcome]int, total int) reportv1.Summary {
	return reportv1.Summary{
		Clusters:          strconv.Itoa(total),
		Deployed:          strconv.Itoa(counts[reportv1.OutcomeDeployed]),
		InProgress:        strconv.Itoa(counts[""]),
		Failed:            strconv.Itoa(counts[reportv1.OutcomeFailed]),
		PropagationFailed: strconv.Itoa(counts[reportv1.OutcomePropagationFailed]),
	}
}

// stamp dates each result: as before if its outcome is the same, and otherwise now.
func stamp(results, before []reportv1.Result, now metav1.Time) []reportv1.Result {
	previous := map[string]reportv1.Result{}
	for _, result := range before {
		previous[result.Source] = result
	}
	for i, result := range results {
		results[i].Timestamp = now.ProtoTime()
		if old := previous[result.Source]; old.Result == result.Result && old.Timestamp != nil {
			results[i].Timestamp = old.Timestamp
		}
	}
	return results
}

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
		case cluster.Current && (cluster.Applied || cluster.State == rollout.Failed):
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
		if c := meta.FindStatusCondition(m.Conditions, workv1.ManifestApplied); c != nil && c.Status == metav1.ConditionFalse {
			failures = append(failures, failure{ref, c.Message})
		} else if c := meta.FindStatusCondition(m.Conditions, workv1.ManifestDegraded); c != nil && c.Status == metav1.ConditionTrue {
			failures = append(failures, failure{ref, c.Message})
		}
		if report, err := axlev1.ReleaseReportOf(m); err == nil && report != nil {
			for _, o := range report.Objects {
				if o.State == axlev1.ObjectFailed {
					failures = append(failures, failure{corev1.ObjectReference{APIVersion: o.APIVersion, Kind: o.Kind, Namespace: o.Namespace, Name: o.Name}, o.Message})
				}
			}
		}
	}
	return failures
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
