package subscription

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"

	appsv1 "github.com/axlefleet/axle/apis/apps/v1"
	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/appsub"
	"github.com/axlefleet/axle/pkg/hub/delivery"
	"github.com/axlefleet/axle/pkg/kube"
)

// progressInterval spaces out the writes that only say how far a rollout has come.
const progressInterval = time.Second

// report writes the Subscription's status and reports. It returns when to come back, if it has to.
func (r *reconciler) report(ctx context.Context, sub *appsv1.Subscription, m *memory, done *outcome) (time.Duration, error) {
	status := statusOf(sub, done, time.Now())
	rolling := done.summary.Reason == axlev1.RolloutProgressing
	if wait := progressInterval - time.Since(m.reported); rolling && wait > 0 && sameButProgress(sub.Status, status) {
		return wait, nil
	}
	m.reported = time.Now()
	// Reports first: whoever waits for the status then finds them current.
	if err := r.writeReports(ctx, sub, done); err != nil {
		return 0, err
	}
	if err := r.writeStatus(ctx, sub, status); err != nil {
		return 0, err
	}
	if _, change := done.plan.Windows.At(time.Now()); !change.IsZero() {
		return time.Until(change), nil // status.message follows the window.
	}
	return 0, nil
}

// sameButProgress tells whether two statuses differ in no more than how many clusters are ready.
func sameButProgress(a, b appsv1.SubscriptionState) bool {
	strip := func(s appsv1.SubscriptionState) appsv1.SubscriptionState {
		s = *s.DeepCopy()
		if ready := meta.FindStatusCondition(s.Conditions, appsv1.ConditionReady); ready != nil {
			ready.Message = ""
		}
		s.Statuses = nil
		return s
	}
	return equality.Semantic.DeepEqual(strip(a), strip(b))
}

func statusOf(sub *appsv1.Subscription, done *outcome, now time.Time) appsv1.SubscriptionState {
	s := *sub.Status.DeepCopy()
	s.ObservedGeneration, s.AnsibleJobs = sub.Generation, done.jobs
	s.AppstatusReference = fmt.Sprintf("kubectl get appsubreport -n %s %s", sub.Namespace, sub.Name)
	s.Statuses = failingPackages(s.Statuses, done.summary, metav1.NewTime(now))
	if s.Message = "Active"; len(done.plan.Windows) > 0 {
		if open, _ := done.plan.Windows.At(now); !open {
			s.Message = "Blocked"
		}
	}
	if done.reading != nil {
		s.Revision, s.ReadFor = done.revision, done.readFor
		if done.hostKey != "" && !slices.Contains(s.KnownHosts, done.hostKey) {
			s.KnownHosts = append(s.KnownHosts, done.hostKey)
		}
	}

	reason, message := propagation(done, s.Revision)
	kube.SetCondition(&s.Conditions, sub, appsv1.ConditionPropagated, done.fault == nil, reason, message)
	s.Phase, s.Reason = phase(sub, done, message)
	ready, reason, message := readiness(done, reason, message)
	kube.SetCondition(&s.Conditions, sub, appsv1.ConditionReady, ready, reason, message)
	return s
}

func propagation(done *outcome, lastGood string) (reason, message string) {
	switch f := done.fault; {
	case f == nil && done.fallback != nil:
		return appsv1.ReasonSecondaryChannel, fmt.Sprintf("revision %s comes from the secondary Channel: %v", short(lastGood), done.fallback)
	case f == nil:
		return appsv1.ReasonPropagated, "revision " + short(lastGood)
	case done.reading == nil && lastGood != "" && done.sent():
		return f.reason, fmt.Sprintf("%v; revision %s stays deployed", f, short(lastGood))
	default:
		return f.reason, f.Error()
	}
}

func phase(sub *appsv1.Subscription, done *outcome, propagation string) (appsv1.SubscriptionPhase, string) {
	good, bad := appsv1.PhasePropagated, appsv1.PhasePropagationFailed
	if appsub.IsLocal(sub) {
		good, bad = appsv1.PhaseSubscribed, appsv1.PhaseFailed
	}
	switch {
	case done.fault != nil && done.fault.reason == appsv1.ReasonHookRunning:
		return "", kube.Message(propagation)
	case done.fault != nil:
		return bad, kube.Message(propagation)
	case appsub.IsLocal(sub) && len(done.refused) > 0:
		return bad, kube.Message(done.refusals())
	case appsub.IsLocal(sub) && done.summary.Reason == axlev1.RolloutFailed:
		return bad, kube.Message(done.summary.Message)
	case len(done.prehooks) > 0 && done.plan.Gate == "" && len(done.plan.Selection.Clusters) > 0 && !done.sent():
		return appsv1.PhasePreHookSuccessful, ""
	}
	return good, ""
}

// sent tells whether any cluster has been sent the revision being delivered.
func (o *outcome) sent() bool {
	return slices.ContainsFunc(o.summary.Clusters, func(c delivery.ClusterStatus) bool { return c.Current })
}

// readiness gives the deepest cause: a fault on the hub, then on a cluster, then what was left out or is still to run.
func readiness(done *outcome, faultReason, faultMessage string) (ready bool, reason, message string) {
	switch summary := done.summary; {
	case done.fault != nil:
		return false, faultReason, faultMessage
	case len(summary.Clusters) == 0:
		return false, appsv1.ReasonNoClusters, "spec.placement selects no cluster"
	case summary.Reason != axlev1.RolloutComplete:
		return false, summary.Reason, summary.Message
	case len(done.refused) > 0:
		return false, appsv1.ReasonRefused, done.refusals()
	case done.posthook != nil:
		return false, done.posthook.reason, done.posthook.Error()
	default:
		return true, summary.Reason, summary.Message
	}
}

func (c *content) refusals() string {
	if more := len(c.refused) - 1; more > 0 {
		return fmt.Sprintf("%s; %d more are refused", c.refused[0].message, more)
	}
	return c.refused[0].message
}

// reportFetching says that a source is slow, unless status already speaks of this generation, as after a restart.
func (r *reconciler) reportFetching(ctx context.Context, sub *appsv1.Subscription, m *memory) (ctrl.Result, error) {
	if sub.Status.ObservedGeneration == sub.Generation {
		return ctrl.Result{}, nil
	}
	if m.fetchingSince.IsZero() {
		m.fetchingSince = time.Now()
	}
	if wait := fetchPatience - time.Since(m.fetchingSince); wait > 0 {
		return ctrl.Result{RequeueAfter: wait}, nil
	}
	status := *sub.Status.DeepCopy()
	status.ObservedGeneration = sub.Generation
	for _, kind := range []string{appsv1.ConditionPropagated, appsv1.ConditionReady} {
		kube.SetCondition(&status.Conditions, sub, kind, false, appsv1.ReasonFetching, "waiting for Channel "+sub.Spec.Channel)
	}
	return ctrl.Result{}, kube.IgnoreConflict(r.writeStatus(ctx, sub, status))
}

func (r *reconciler) reportRemoving(ctx context.Context, sub *appsv1.Subscription, clusters []string) error {
	status := *sub.Status.DeepCopy()
	kube.SetCondition(&status.Conditions, sub, appsv1.ConditionReady, false, appsv1.ReasonRemoving, "waiting for removal from "+kube.Names(clusters))
	return r.writeStatus(ctx, sub, status)
}

// writeStatus writes a status that differs, and marks a change of the Propagated condition with an event.
func (r *reconciler) writeStatus(ctx context.Context, sub *appsv1.Subscription, status appsv1.SubscriptionState) error {
	if equality.Semantic.DeepEqual(sub.Status, status) {
		return nil
	}
	before := meta.FindStatusCondition(sub.Status.Conditions, appsv1.ConditionPropagated)
	after := meta.FindStatusCondition(status.Conditions, appsv1.ConditionPropagated)
	status.LastUpdateTime = new(metav1.Now())
	changed := after != nil && (before == nil || before.Message != after.Message)
	if err := kube.UpdateStatus(ctx, r.Client, sub, func() { sub.Status = *status.DeepCopy() }); err != nil || !changed {
		return err
	}
	kind := corev1.EventTypeWarning
	if slices.Contains([]string{appsv1.ReasonPropagated, appsv1.ReasonFetching, appsv1.ReasonHookRunning}, after.Reason) {
		kind = corev1.EventTypeNormal
	}
	const noteLimit = 250 // Runes: an event's note holds 1 KiB.
	r.events.Eventf(sub, nil, kind, after.Reason, "Propagate", "%.*s", noteLimit, after.Message)
	return nil
}
