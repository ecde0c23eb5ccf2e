package provision

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/events"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/apis/siteconfig/v1alpha1"
	"github.com/axlefleet/axle/pkg/site"
)

const (
	restoreStatusAnnotation = "velero.io/restore-status"
	// maxSpecAnnotation leaves room under the 256 KiB that all annotations share.
	maxSpecAnnotation = 100 << 10
)

type reconciler struct {
	client        client.Client
	cache, reader client.Reader
	events        events.EventRecorder

	tracker   *tracker
	objects   *objectStore
	templates *templateCache
	claims    *claimRegistry
	repairs   repairBudget
	// conflicts paces the retries after a write conflict, which is no error to log.
	conflicts workqueue.TypedRateLimiter[siteName]
	// watching makes watchAll succeed once.
	watching struct {
		sync.Mutex
		done bool
	}

	extraKinds      []schema.GroupKind
	deletionTimeout time.Duration
}

// pass is one reconciliation of one site. It gathers the new status, which is written once, at its end.
type pass struct {
	*reconciler
	ci        *v1alpha1.ClusterInstance
	name      siteName
	now       metav1.Time
	status    *v1alpha1.ClusterInstanceStatus
	inventory site.Inventory
	live      map[site.Key]*site.Live
	// sources are the ConfigMaps of templates that the site uses.
	sources []*parsedTemplates
	// next is when another pass is due even if nothing changes, or zero.
	next time.Duration
	// gone is set once the finalizer is removed.
	gone bool
}

func (r *reconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	ci := &v1alpha1.ClusterInstance{}
	if err := r.client.Get(ctx, req.NamespacedName, ci); err != nil {
		if apierrors.IsNotFound(err) {
			r.forget(req.NamespacedName)
		}
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	needed, stale := r.tracker.begin(req.NamespacedName, ci.ResourceVersion)
	if !needed {
		return ctrl.Result{}, nil
	}
	p := &pass{reconciler: r, ci: ci, name: req.NamespacedName, now: metav1.Now().Rfc3339Copy()}
	err := p.run(ctx, stale)
	r.tracker.end(p.name, p.ci.ResourceVersion, err != nil || p.next > 0)
	if apierrors.IsConflict(err) {
		return ctrl.Result{RequeueAfter: r.conflicts.When(p.name)}, nil
	}
	r.conflicts.Forget(p.name)
	if err != nil {
		return ctrl.Result{}, err
	}
	return ctrl.Result{RequeueAfter: p.next}, nil
}

func (r *reconciler) forget(name siteName) {
	r.tracker.forget(name)
	r.claims.release(r.tracker, name)
	r.repairs.forget(name)
	r.conflicts.Forget(name)
	stages.forget(name)
}

func (p *pass) run(ctx context.Context, stale bool) error {
	if stale {
		fresh := &v1alpha1.ClusterInstance{}
		if err := p.reader.Get(ctx, p.name, fresh); err != nil {
			return client.IgnoreNotFound(err)
		}
		p.ci = fresh
	}
	p.status, p.inventory = p.ci.Status.DeepCopy(), site.NewInventory(p.ci.Status.ManifestsRendered)
	if err := p.observe(ctx); err != nil {
		return fmt.Errorf("reading the site's objects: %w", err)
	}
	p.trackInstall()
	var err error
	switch {
	case p.paused():
	case !p.ci.DeletionTimestamp.IsZero():
		err = p.finalize(ctx)
	case p.reinstalling():
		err = p.continueReinstall(ctx)
	default:
		err = p.converge(ctx)
	}
	if p.gone || apierrors.IsConflict(err) || ctx.Err() != nil {
		return err
	}
	return errors.Join(err, p.report(ctx))
}

// converge takes a site through the stages. A stage that fails sets its condition and ends the pass.
func (p *pass) converge(ctx context.Context) error {
	p.noteInitialReinstall()
	rendering, err := p.render(ctx)
	if rendering == nil {
		return err
	}
	if p.reinstallRequested() {
		return p.beginReinstall(ctx)
	}
	if p.restoreIsNews() {
		return p.acceptRestore(ctx, rendering)
	}
	plan, err := p.check(ctx, rendering)
	if plan == nil {
		return err
	}
	if err := p.claimInstance(ctx); err != nil {
		return err
	}
	if err := p.apply(ctx, plan); err != nil {
		return err
	}
	return p.reimport(ctx)
}

func (p *pass) reads(key site.Key) { p.tracker.reads(p.name, key) }

func (p *pass) again(after time.Duration) {
	if after = max(after, time.Millisecond); p.next == 0 || after < p.next {
		p.next = after
	}
}

// claimInstance adds the finalizer and records the spec, in one write, before any object is made.
func (p *pass) claimInstance(ctx context.Context) error {
	spec, err := json.Marshal(p.ci.Spec)
	if err != nil {
		return err
	}
	if len(spec) > maxSpecAnnotation {
		spec = nil
	}
	annotations := map[string]string{restoreStatusAnnotation: "true", v1alpha1.LastObservedSpecAnnotation: string(spec)}
	if p.status.ObservedGeneration == p.ci.Generation {
		clear(annotations) // The SiteConfig operator's record says the same in other bytes.
	}
	return p.patchInstance(ctx, true, annotations)
}

// patchInstance sets or removes the finalizer and sets annotations, if that changes anything.
func (p *pass) patchInstance(ctx context.Context, finalizer bool, annotations map[string]string) error {
	changes, changed := map[string]any{}, map[string]string{}
	if slices.Contains(p.ci.Finalizers, v1alpha1.Finalizer) != finalizer {
		finalizers := slices.DeleteFunc(slices.Clone(p.ci.Finalizers), func(f string) bool { return f == v1alpha1.Finalizer })
		if finalizer {
			finalizers = append(finalizers, v1alpha1.Finalizer)
		}
		changes["finalizers"] = finalizers
	}
	for name, value := range annotations {
		if p.ci.Annotations[name] != value {
			changed[name], changes["annotations"] = value, changed
		}
	}
	if len(changes) == 0 {
		return nil
	}
	changes["resourceVersion"] = p.ci.ResourceVersion
	result := &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Namespace: p.ci.Namespace, Name: p.ci.Name}}
	result.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind("ClusterInstance"))
	if err := patchMetadata(ctx, p.client, result, changes); err != nil {
		return fmt.Errorf("updating the ClusterInstance: %w", err)
	}
	result.ManagedFields = nil
	p.ci.ObjectMeta = result.ObjectMeta
	return nil
}

// patchMetadata merges changes into the metadata of obj. It has a manager of its own, so that no later apply undoes it.
func patchMetadata(ctx context.Context, c client.Client, obj client.Object, changes map[string]any) error {
	patch, err := json.Marshal(map[string]any{"metadata": changes})
	if err != nil {
		return err
	}
	return c.Patch(ctx, obj, client.RawPatch(types.MergePatchType, patch), client.FieldOwner("axle-provision"))
}

func (p *pass) restoreIsNews() bool {
	return p.ci.Labels[site.RestoreLabel] != p.ci.Annotations[v1alpha1.RestoreHandledAnnotation] && p.ci.Labels[site.RestoreLabel] != ""
}

// acceptRestore takes a restored site as applied: its hosts may be live, and its objects still on their way.
// The status goes first, so that a crash in between cannot make it look like a new site.
func (p *pass) acceptRestore(ctx context.Context, rendering *site.Rendering) error {
	for _, object := range rendering.Objects {
		if object.Action == site.Apply && !p.inventory.WasApplied(object.Key) {
			p.inventory.MarkApplied(object, "", p.now)
		}
	}
	if err := p.report(ctx); err != nil {
		return err
	}
	p.again(0)
	return p.patchInstance(ctx, true, map[string]string{v1alpha1.RestoreHandledAnnotation: p.ci.Labels[site.RestoreLabel]})
}
