package subscription

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	appsv1 "github.com/axlefleet/axle/apis/apps/v1"
	reportv1 "github.com/axlefleet/axle/apis/apps/v1alpha1"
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
