package subscription

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/tools/events"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	appsv1 "github.com/axlefleet/axle/apis/apps/v1"
	"github.com/axlefleet/axle/pkg/appsub"
	"github.com/axlefleet/axle/pkg/hub/delivery"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/source"
)

const (
	finalizer = "axlefleet.io/subscription"

	// fetchPatience is how long a fetch may take before status mentions it. Most end sooner, which saves that write.
	fetchPatience = time.Second
)

type reconciler struct {
	client.Client
	// live is for Secrets, ConfigMaps and AnsibleJobs, of which cache holds only the metadata.
	live           client.Client
	cache          client.Reader
	events         events.EventRecorder
	engine         *delivery.Engine
	sources        *source.Subscriber
	clusterReports *clusterReports
	options        Options
	// memories holds a *memory for each Subscription.
	memories sync.Map
}

// memory spares a pass the work of the one before. Losing it changes no outcome.
type memory struct {
	settings map[settingsKey]settings
	// content, or contentErr, is what the inputs with the digest contentFor came to.
	contentFor string
	content    *content
	contentErr error

	// broken is what is wrong with the content, if anything.
	broken string

	fetchingSince, brokenSince, reported time.Time
}

// fault is a failure that status explains. Every input that could end it is watched, so it is not retried.
type fault struct {
	reason string
	err    error
}

func (f *fault) Error() string { return f.err.Error() }
func (f *fault) Unwrap() error { return f.err }

func faultf(reason, format string, args ...any) *fault {
	return &fault{reason, fmt.Errorf(format, args...)}
}

// outcome is what a pass did, for status to tell.
type outcome struct {
	// reading is nil if the source could not be read.
	*reading
	// fault is the first thing that keeps the newest revision from the clusters.
	fault   *fault
	plan    delivery.Plan
	summary delivery.Summary
	jobs    appsv1.AnsibleJobs
	// posthook is why the posthooks have not succeeded, once they are due.
	posthook *fault
}

// Reconcile brings one Subscription's clusters and status up to date.
func (r *reconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	sub := &appsv1.Subscription{}
	if err := r.Get(ctx, req.NamespacedName, sub); apierrors.IsNotFound(err) {
		r.forget(req.NamespacedName)
		return ctrl.Result{}, nil
	} else if err != nil {
		return ctrl.Result{}, err
	}
	if !sub.DeletionTimestamp.IsZero() {
		return ctrl.Result{}, kube.IgnoreConflict(client.IgnoreNotFound(r.finalize(ctx, sub)))
	}
	stored, _ := r.memories.LoadOrStore(req.NamespacedName, &memory{settings: map[settingsKey]settings{}})
	m := stored.(*memory)

	done, err := r.converge(ctx, sub, m)
	if errors.Is(err, source.ErrPending) {
		return r.reportFetching(ctx, sub, m)
	} else if err != nil {
		return ctrl.Result{}, kube.IgnoreConflict(err)
	}
	m.fetchingSince = time.Time{}
	wait, err := r.report(ctx, sub, m, done)
	if eager := time.Until(m.brokenSince.Add(eagerPeriod)); eager > 0 && (wait == 0 || eager < wait) {
		wait = eager // Polling slows down again then.
	}
	if err = kube.IgnoreConflict(err); err != nil {
		return ctrl.Result{}, err
	}
	return ctrl.Result{RequeueAfter: wait}, nil
}

func (r *reconciler) converge(ctx context.Context, sub *appsv1.Subscription, m *memory) (*outcome, error) {
	done := &outcome{plan: newPlan(sub), jobs: *sub.Status.AnsibleJobs.DeepCopy()}
	if err := r.plan(ctx, sub, m, done); err != nil {
		return nil, err
	}
	if !controllerutil.ContainsFinalizer(sub, finalizer) {
		if err := r.mark(ctx, sub, done); err != nil {
			return nil, err
		}
	}
	if err := r.runPrehooks(ctx, sub, done); err != nil {
		return nil, err
	}
	var err error
	if done.summary, err = r.engine.Sync(ctx, done.plan); err != nil {
		return nil, fmt.Errorf("delivering: %w", err)
	}
	if err := r.runPosthooks(ctx, sub, done); err != nil {
		return nil, err
	}
	return done, r.mark(ctx, sub, done)
}

func newPlan(sub *appsv1.Subscription) delivery.Plan {
	return delivery.Plan{
		Owner:     sub,
		WorkName:  workName(sub),
		Labels:    map[string]string{appsv1.LabelHostingSubscription: hostingLabel(sub)},
		Authority: digest(appsub.IsAdmin(sub), sub.Spec.Allow, sub.Spec.Deny),
		Paused:    strings.EqualFold(sub.Labels[appsv1.LabelPause], "true"),
	}
}

// plan fills in the clusters and their content, or the fault that stands in the way.
func (r *reconciler) plan(ctx context.Context, sub *appsv1.Subscription, m *memory, done *outcome) error {
	plan := &done.plan
	var err error
	if err = errors.Join(appsub.Validate(sub)...); err == nil {
		plan.Windows, err = appsub.Windows(sub)
	}
	if err != nil {
		done.fault = &fault{appsv1.ReasonInvalidSpec, err}
		plan.Frozen, plan.Selection.Err = err, err
		return nil //nolint:nilerr // The plan carries it.
	}
	if plan.Selection, err = r.engine.Select(ctx, sub, selector(sub)); err != nil {
		return fmt.Errorf("selecting clusters: %w", err)
	}
	broken := m.broken
	if done.reading, err = r.read(ctx, sub, m); m.broken != broken {
		// Once more, from memory, so that the source is polled at the pace that now applies.
		done.reading, err = r.read(ctx, sub, m)
	}
	switch {
	case errors.Is(err, source.ErrPending):
		return err
	case errors.As(err, &done.fault):
		plan.SourceErr = err
	case err != nil:
		return err
	default:
		plan.Revision, plan.Content, plan.Targets = done.revision, done.common, done.targets
		if plan.Selection.Err != nil {
			done.fault = &fault{appsv1.ReasonPlacementFailed, plan.Selection.Err}
		}
	}
	return nil
}

func selector(sub *appsv1.Subscription) delivery.Selector {
	switch p := sub.Spec.Placement; {
	case appsub.IsLocal(sub):
		return delivery.Selector{Local: true}
	case p.PlacementRef != nil && p.PlacementRef.Kind == "Placement":
		return delivery.Selector{Placement: p.PlacementRef.Name}
	case p.PlacementRef != nil:
		return delivery.Selector{PlacementRule: p.PlacementRef.Name}
	case len(p.Clusters) > 0:
		names := make([]string, len(p.Clusters))
		for i, cluster := range p.Clusters {
			names[i] = cluster.Name
		}
		return delivery.Selector{Names: names}
	default:
		return delivery.Selector{Labels: p.ClusterSelector}
	}
}

// mark writes the finalizer and the current commit, together where both are due.
func (r *reconciler) mark(ctx context.Context, sub *appsv1.Subscription, done *outcome) error {
	before := sub.DeepCopy()
	changed := controllerutil.AddFinalizer(sub, finalizer)
	if done.reading != nil && done.fromGit && sub.Annotations[appsv1.AnnotationCurrentCommit] != done.revision {
		metav1.SetMetaDataAnnotation(&sub.ObjectMeta, appsv1.AnnotationCurrentCommit, done.revision)
		changed = true
	}
	if !changed {
		return nil
	}
	return r.Patch(ctx, sub, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
}

func (r *reconciler) finalize(ctx context.Context, sub *appsv1.Subscription) error {
	r.forget(client.ObjectKeyFromObject(sub))
	if !controllerutil.ContainsFinalizer(sub, finalizer) {
		return nil
	}
	remaining, err := r.engine.Remove(ctx, sub)
	if err != nil {
		return fmt.Errorf("removing from clusters: %w", err)
	}
	if len(remaining) > 0 {
		return r.reportRemoving(ctx, sub, remaining)
	}
	before := sub.DeepCopy()
	controllerutil.RemoveFinalizer(sub, finalizer)
	return r.Patch(ctx, sub, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
}

func (r *reconciler) forget(key types.NamespacedName) {
	r.sources.Forget(key)
	r.memories.Delete(key)
	r.clusterReports.publish(key, nil)
}

// workName is NAMESPACE-NAME, which scripts expect, unless that is too long for a name.
func workName(sub *appsv1.Subscription) string {
	if name := sub.Namespace + "-" + sub.Name; len(name) <= validation.DNS1123SubdomainMaxLength {
		return name
	}
	return ""
}

func hostingLabel(sub *appsv1.Subscription) string {
	value := sub.Namespace + "." + sub.Name
	return strings.TrimRight(value[:min(len(value), validation.LabelValueMaxLength)], ".-")
}

// digest is a short hash of API values.
func digest(values ...any) string {
	text, _ := json.Marshal(values) //nolint:errchkjson // They were decoded from JSON.
	sum := sha256.Sum256(text)
	return fmt.Sprintf("%x", sum[:8])
}
