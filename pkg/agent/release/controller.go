package release

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/agent/applier"
)

// memory is what passes remember of a Release. All of it can be rebuilt from the cluster and the hub.
type memory struct {
	uid types.UID
	// recalled says that the Helm records have been read since the agent started.
	recalled bool
	// foreign says that the Helm release was made by someone else, and adopted.
	foreign bool

	// manifests are what is being kept on the cluster, from the revision with that version and seal. They outlast a spec that cannot be deployed.
	manifests []*unstructured.Unstructured
	version   int
	seal      string
	// earlier are the manifests of previous revisions, until these are applied.
	earlier [][]*unstructured.Unstructured
	applied bool

	// settled is the digest of the inputs that have been dealt with for good, and undone why they were given up, if they were.
	settled string
	undone  error

	// unrepaired says that the newest Helm record is that of a repair that failed.
	unrepaired bool
	setback    setback
}

// run is one pass over one Release.
type run struct {
	*controller
	*memory
	release *axlev1.Release
	pass    *applier.Pass

	values    valuesFrom
	records   *history
	inventory []applier.Ref
	results   applier.Results
	// recordedAs is the new value of status.helmRelease, if it has one.
	recordedAs *string
	// quiet says that the objects are not to be touched, because a hook may be changing them.
	quiet bool
	// secondary is a fault that did not keep the objects from being deployed.
	secondary error
}

func owner(name string) applier.Owner { return applier.Owner{Kind: axlev1.ReleaseKind, Name: name} }

func (c *controller) reconcile(ctx context.Context, name string) error {
	release := c.releases.Get("", name)
	if release == nil {
		c.memories.Delete(name)
		c.applier.Forget(owner(name))
		return nil
	}
	r := c.begin(release.DeepCopy())
	defer r.pass.End()
	if release.DeletionTimestamp != nil {
		return r.finalize(ctx)
	}
	if controllerutil.AddFinalizer(r.release, axlev1.ReleaseFinalizer) {
		if err := r.update(ctx); err != nil {
			return client.IgnoreNotFound(err)
		}
	}
	problem := r.deploy(ctx)
	if ctx.Err() != nil {
		return ctx.Err() // nothing that this pass saw can be trusted
	}
	r.retryAfter(r.results.RetryAfter())
	if err := errors.Join(r.report(ctx, problem), retryable(problem), r.secondary, r.results.Err()); err != nil {
		return errors.New(r.values.redact(err.Error())) // it is logged
	}
	return nil
}

func (c *controller) begin(release *axlev1.Release) *run {
	stored, _ := c.memories.Load(release.Name)
	m, _ := stored.(*memory)
	if m == nil || m.uid != release.UID {
		m = &memory{uid: release.UID}
		c.memories.Store(release.Name, m)
	}
	r := &run{controller: c, memory: m, release: release}
	settings := applier.Settings{
		Owner: owner(release.Name), Policy: release.Spec.Policy, Recognize: r.recognizes, Signs: []string{nameAnnotation, namespaceAnnotation},
	}
	settings.Policy.Adoption = cmp.Or(settings.Policy.Adoption, axlev1.AdoptionRefuse)
	for _, name := range release.Spec.Succeeds {
		settings.Succeeds = append(settings.Succeeds, owner(name))
	}
	r.pass = c.applier.Begin(settings)
	r.inventory = applier.ParseRefs(release.Status.Inventory)
	return r
}

// deploy moves towards the spec, and failing that keeps the last good objects as they should be.
func (r *run) deploy(ctx context.Context) error {
	if successor := r.successor(); successor != "" {
		r.memories.Delete(r.release.Name)
		return fault(axlev1.WorkReasonConflict, "Release %s has taken its place", successor)
	}
	if err := r.impersonate(ctx); err != nil {
		return err
	}
	if err := r.prepareNamespace(ctx); err != nil {
		return err
	}
	err := r.advance(ctx)
	if r.results == nil && !r.quiet && r.manifests != nil {
		r.apply(ctx)
	}
	if r.results != nil {
		r.secondary = cmp.Or(r.secondary, r.recordRepair(ctx))
	}
	return err
}

func (r *run) advance(ctx context.Context) error {
	if r.release.Spec.Helm != nil && !r.recalled {
		if err := r.recall(); err != nil {
			return err
		}
	}
	if err := r.readValues(ctx); err != nil {
		return err
	}
	switch inputs := r.inputs(); {
	case inputs == r.settled:
		return r.undone
	case r.release.Spec.Helm == nil:
		return r.advancePlain(ctx, inputs)
	default:
		return r.advanceHelm(ctx, inputs)
	}
}

// inputs is a digest of all that decides what is rendered. Templates may be random, so they run only when it changes.
func (r *run) inputs() string {
	spec := r.release.Spec
	var helm []any
	if h := spec.Helm; h != nil {
		helm = []any{h.Name, h.Values, h.ChartName, h.ChartVersion, h.ChartAnnotations, r.values.documents}
	}
	return applier.Digest(r.uid, spec.Payload, spec.Chart, spec.Kustomize, helm, spec.Labels, spec.DefaultLabels, spec.Annotations,
		spec.KeepCRDs, spec.Redeploy, r.pass.Namespace(), spec.Policy.ForceNamespace)
}

// advancePlain takes up a payload that Helm keeps no record of.
func (r *run) advancePlain(ctx context.Context, inputs string) error {
	status := r.release.Status
	known := r.settled == "" && status.Report.Applied && status.ObservedGeneration == r.release.Generation
	r.applied = r.applied || known
	rendered, err := r.render(ctx, inputs, 1, false)
	if err != nil {
		return err
	}
	// With no record, this is the only trace of the objects if the agent is killed while applying them.
	r.inventory = applier.SortRefs(slices.Concat(r.inventory, applier.RefsOf(r.pass.Resolve(rendered.Objects))))
	if err := r.writeStatus(ctx, func(*axlev1.ReleaseStatus) {}); err != nil {
		return err
	}
	r.manifests, r.version, r.seal, r.earlier, r.applied = rendered.Objects, 0, "", nil, known
	r.settled, r.undone = inputs, nil
	return r.forgetFormerName()
}

// apply keeps the current manifests on the cluster, and prunes what they no longer list.
func (r *run) apply(ctx context.Context) {
	objects := r.pass.Resolve(r.manifests)
	for _, o := range objects {
		o.Deployed, o.Keep = r.applied, r.release.Spec.KeepObjects
	}
	r.pass.History = nil
	for _, manifests := range r.earlier {
		r.pass.History = append(r.pass.History, r.pass.Resolve(manifests)...)
	}
	r.results = r.pass.Apply(ctx, objects)
	if r.results.Unapplied() == "" {
		r.applied = true
	}
	held, unwanted := r.results.Inventory(slices.Concat(r.inventory, applier.RefsOf(r.pass.History)))
	remaining, err := r.pass.Remove(ctx, unwanted, applier.Removal{Orphan: func(applier.Ref) bool { return false }})
	r.inventory, r.secondary = applier.SortRefs(slices.Concat(held, remaining)), cmp.Or(r.secondary, err)
	if r.applied {
		r.earlier = nil
	}
}

// successor names the Release that has taken this one's place, if any.
func (r *run) successor() string {
	for _, other := range r.releases.List() {
		// Of two that name each other, the newer stands.
		mutual := slices.Contains(r.release.Spec.Succeeds, other.Name) && !r.release.CreationTimestamp.Before(&other.CreationTimestamp)
		if other.DeletionTimestamp == nil && slices.Contains(other.Spec.Succeeds, r.release.Name) && !mutual {
			return other.Name
		}
	}
	return ""
}

func (r *run) update(ctx context.Context) error {
	if err := r.applier.Client.Update(ctx, r.release); err != nil {
		return fmt.Errorf("setting the finalizer: %w", err)
	}
	r.releases.Put(r.release.DeepCopy())
	return nil
}

func (r *run) retryAfter(delay time.Duration) {
	if delay > 0 {
		r.queue.AddAfter(r.release.Name, delay)
	}
}

func fault(reason, format string, args ...any) error {
	return &applier.Fault{Reason: reason, Err: fmt.Errorf(format, args...)}
}

func waiting(format string, args ...any) error {
	return fault(axlev1.WorkReasonWaiting, format, args...)
}

func isWaiting(err error) bool { return applier.ReasonOf(err, "") == axlev1.WorkReasonWaiting }

// retryable drops the faults for which a watch or a deadline brings the next pass.
func retryable(err error) error {
	switch applier.ReasonOf(err, "") {
	case axlev1.WorkReasonWaiting, axlev1.WorkReasonRefused, axlev1.WorkReasonUnhealthy,
		axlev1.ReleaseReasonRevisionFailed, axlev1.ReleaseReasonRenderFailed, axlev1.ReleaseReasonPayloadUnavailable:
		return nil
	}
	return err
}
