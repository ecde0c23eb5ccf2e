package subscription

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	appsv1 "github.com/axlefleet/axle/apis/apps/v1"
	reportv1 "github.com/axlefleet/axle/apis/apps/v1alpha1"
	"github.com/axlefleet/axle/pkg/appsub"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/rollout"
)

// pastJobs is how many successful jobs of earlier runs each stage keeps.
const pastJobs = 10

// stage is the hooks that run before or after delivery, and their place in status.
type stage struct {
	name    string
	hooks   []appsub.Object
	last    *string
	history *[]string
}

// runPrehooks closes the plan's gate until the prehooks of this revision and these clusters have succeeded.
func (r *reconciler) runPrehooks(ctx context.Context, sub *appsv1.Subscription, done *outcome) error {
	plan, jobs := &done.plan, &done.jobs
	if done.reading != nil {
		jobs.Prehooks = len(done.prehooks)
	}
	if done.fault != nil || plan.Selection.Doubt != "" {
		if jobs.Prehooks > 0 {
			plan.Gate = "its prehooks cannot run until the source and the placement are sound"
		}
		return nil
	}
	if len(done.prehooks)+len(done.posthooks) == 0 || len(plan.Selection.Clusters) == 0 {
		return nil
	}
	// The Secret's name is part of it, so that correcting it runs a failed job again.
	id := digest(done.revision, hookClusters(done), nameOf(sub.Spec.HookSecretRef), sub.Annotations[appsv1.AnnotationManualRefresh], done.prehooks, done.posthooks)
	if jobs.RunFor != id {
		jobs.Run, jobs.RunFor = jobs.Run+1, id
	}
	open, _ := plan.Windows.At(time.Now())
	waiting, err := r.runStage(ctx, sub, done, stage{"prehook", done.prehooks, &jobs.LastPrehookJob, &jobs.PrehookJobsHistory}, open && !plan.Paused)
	if waiting != nil {
		done.fault, plan.Gate = waiting, waiting.Error()
	}
	return err
}

// runPosthooks starts the posthooks once every cluster that is online has the revision.
func (r *reconciler) runPosthooks(ctx context.Context, sub *appsv1.Subscription, done *outcome) error {
	if done.fault != nil || len(done.posthooks) == 0 || done.summary.Pinned || done.plan.Selection.Doubt != "" {
		return nil //nolint:nilerr // Status reports the fault.
	}
	deployed := 0
	for _, cluster := range done.summary.Clusters {
		if outcomeOn(cluster, done) == reportv1.OutcomeDeployed {
			deployed++
		} else if cluster.Selected && cluster.State != rollout.Offline {
			return nil
		}
	}
	if deployed == 0 {
		return nil
	}
	var err error
	done.posthook, err = r.runStage(ctx, sub, done, stage{"posthook", done.posthooks, &done.jobs.LastPosthookJob, &done.jobs.PosthookJobsHistory}, !done.plan.Paused)
	return err
}

func hookClusters(done *outcome) []string {
	return slices.Sorted(slices.Values(done.plan.Selection.Clusters))
}

// runStage returns why a stage has not succeeded yet, if it has not. Jobs that history lists are not looked at again.
func (r *reconciler) runStage(ctx context.Context, sub *appsv1.Subscription, done *outcome, s stage, mayStart bool) (*fault, error) {
	run := appsub.Run{Stage: s.name, Number: done.jobs.Run, ID: done.jobs.RunFor, Clusters: hookClusters(done)}
	var names, running []string
	var failures []error
	for _, hook := range s.hooks {
		job, err := appsub.Job(sub, hook, run)
		if err != nil {
			return &fault{appsv1.ReasonHookFailed, err}, nil
		}
		name := client.ObjectKeyFromObject(job).String()
		if names = append(names, name); slices.Contains(*s.history, name) {
			continue
		}
		succeeded, err := r.runJob(ctx, sub, job, mayStart)
		var f *fault
		switch {
		case errors.As(err, &f):
			failures = append(failures, f)
		case err != nil:
			return nil, err
		case succeeded:
			*s.history = append(*s.history, name)
		default:
			running = append(running, name)
		}
	}
	*s.last = strings.Join(names, ",")
	if err := r.pruneJobs(ctx, sub, s); err != nil {
		return nil, err
	}
	if len(failures) > 0 {
		return faultf(appsv1.ReasonHookFailed, "%s: %w", s.name, errors.Join(failures...)), nil
	} else if len(running) > 0 {
		return faultf(appsv1.ReasonHookRunning, "waiting for %s %s", s.name, kube.Names(running)), nil
	}
	return nil, nil
}

// runJob creates a job unless it exists, and tells whether it has succeeded.
func (r *reconciler) runJob(ctx context.Context, sub *appsv1.Subscription, job *unstructured.Unstructured, mayStart bool) (bool, error) {
	err := r.live.Get(ctx, client.ObjectKeyFromObject(job), job)
	if apierrors.IsNotFound(err) {
		if !mayStart {
			return false, nil
		}
		job.SetLabels(labels.Merge(job.GetLabels(), labels.Set{appsv1.LabelHostingSubscription: hostingLabel(sub)}))
		if err := controllerutil.SetOwnerReference(sub, job, r.Scheme()); err != nil {
			return false, err
		}
		err = r.live.Create(ctx, job)
	}
	switch {
	case meta.IsNoMatchError(err):
		return false, faultf(appsv1.ReasonHookFailed, "the hub does not serve AnsibleJob; install the Ansible Automation Platform operator")
	case apierrors.IsInvalid(err) || apierrors.IsBadRequest(err):
		return false, &fault{appsv1.ReasonHookFailed, err}
	case err != nil:
		return false, fmt.Errorf("running AnsibleJob %s: %w", job.GetName(), err)
	}
	succeeded, err := appsub.JobOutcome(job)
	if err != nil {
		return false, &fault{appsv1.ReasonHookFailed, err}
	}
	return succeeded, nil
}

func (r *reconciler) pruneJobs(ctx context.Context, sub *appsv1.Subscription, s stage) error {
	for ; len(*s.history) > pastJobs+len(s.hooks); *s.history = (*s.history)[1:] {
		job := &unstructured.Unstructured{}
		job.SetGroupVersionKind(appsub.AnsibleJob)
		job.SetNamespace(sub.Namespace)
		job.SetName(strings.TrimPrefix((*s.history)[0], sub.Namespace+"/"))
		if err := r.live.Delete(ctx, job); client.IgnoreNotFound(err) != nil && !meta.IsNoMatchError(err) {
			return fmt.Errorf("deleting AnsibleJob %s: %w", job.GetName(), err)
		}
	}
	return nil
}
