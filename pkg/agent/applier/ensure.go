package applier

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/time/rate"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	workv1 "open-cluster-management.io/api/work/v1"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
)

const (
	// attempts bounds the tries at an object that keeps changing under a write.
	attempts = 4
	// Another controller may undo each repair. After a burst, they are spaced out.
	repairBurst    = 20
	repairInterval = 10 * time.Second
)

// errStale means that the object was not as the pass believed.
var errStale = errors.New("it keeps changing on the cluster")

// ensure makes one object exist as wanted, and fills in r.Live and any drift that stands.
func (p *Pass) ensure(ctx context.Context, r *Result, scaled bool) (err error) {
	if r.Strategy == workv1.UpdateStrategyTypeReadOnly {
		if r.Live, err = p.Observe(ctx, r.Ref); err == nil && r.Live == nil {
			r.State, r.Reason, r.Message = axlev1.ObjectProgressing, axlev1.WorkReasonWaiting, "it does not exist"
		}
		return err
	}
	if err := validate(p.excused(r.Object, r.Manifest, true, scaled), r.Manifest); err != nil {
		return err
	}
	w, m, err := p.watch(ctx, managed(r.Ref))
	if err != nil {
		return err
	}
	defer p.muffle(w, m, r)()
	defer func() { p.block(m, err) }()
	r.Live = w.Get(r.Namespace, r.Name)
	// A create finds out by itself whether an unlabelled object is in the way.
	read := r.Live == nil && (r.Strategy == workv1.UpdateStrategyTypeServerSideApply || p.leavesMissing(r.Object))
	for range attempts {
		if read {
			if r.Live, err = p.fetch(ctx, r.Ref); err != nil {
				return err
			}
		}
		if r.Live == nil {
			err = p.restore(ctx, r, m, scaled)
		} else {
			err = p.converge(ctx, r, m, scaled)
		}
		if read = errors.Is(err, errStale); !read {
			break
		}
	}
	return err
}

func (p *Pass) block(m *memory, err error) {
	p.applier.mu.Lock()
	defer p.applier.mu.Unlock()
	m.blocked = ReasonOf(err, "") == axlev1.WorkReasonConflict
}

// Check finds, without writing, the first object that Apply would refuse or could not claim.
func (p *Pass) Check(ctx context.Context, objects []*Object) error {
	for _, o := range objects {
		if ReasonOf(o.Err, "") == axlev1.WorkReasonRefused {
			return describe(o, o.Err)
		}
	}
	errs, memories := make([]error, len(objects)), make([]*memory, len(objects))
	each(ctx, slices.Concat(byStage(len(objects), func(i int) Ref { return objects[i].Ref })...), func(ctx context.Context, i int) {
		if o := objects[i]; o.Err == nil && o.definedBy == "" {
			if _, memories[i], errs[i] = p.watch(ctx, managed(o.Ref)); errs[i] == nil {
				errs[i] = p.check(ctx, o)
			}
			errs[i] = describe(o, errs[i])
		}
	})
	// One conflict holds up all of the objects, so the owner waits for each: whoever lets go of one must not delete it.
	err := cmp.Or(errs...)
	for _, m := range memories {
		if m != nil {
			p.block(m, err)
		}
	}
	return err
}

func (p *Pass) check(ctx context.Context, o *Object) error {
	live, err := p.Find(ctx, o.Ref)
	if live == nil {
		return err
	}
	l, err := p.enter(o, claimOf(o), live)
	if l.Claims != nil {
		return nil // between owners who share an object already, Apply records the new wish
	}
	return err
}

// leavesMissing tells whether an object that has gone is to stay gone.
func (p *Pass) leavesMissing(o *Object) bool {
	return p.excusesMissing(o) || o.Deployed && !p.repairs(o)
}

func (p *Pass) excusesMissing(o *Object) bool {
	_, expires := mapping(o.Manifest.Object, "spec")["ttlSecondsAfterFinished"]
	return o.Finished || o.Deployed && (expires && o.GroupResource() == jobs ||
		slices.ContainsFunc(p.driftRules(o), func(rule axlev1.DriftRule) bool { return rule.Missing }))
}

func (p *Pass) repairs(o *Object) bool {
	return o.Exact || p.Policy.Drift == "" || p.Policy.Drift == axlev1.DriftRepair
}

// restore creates an object that is not there.
func (p *Pass) restore(ctx context.Context, r *Result, m *memory, scaled bool) error {
	if p.excusesMissing(r.Object) {
		return nil
	}
	if r.Deployed && !p.mayRepair(r, m) {
		p.report(r, axlev1.ObjectMissing, "it was deleted", "")
		return nil
	}
	l := ledger{Claims: map[string]claim{p.Owner.String(): claimOf(r.Object)}}
	live, err := p.create(ctx, r.Object, l)
	if IsMissingNamespace(err) && p.Policy.CreateNamespaces {
		if err = p.EnsureNamespace(ctx, r.Namespace); err == nil {
			live, err = p.create(ctx, r.Object, l)
		}
	}
	if apierrors.IsAlreadyExists(err) {
		return errStale
	} else if err != nil {
		return err
	}
	p.accept(r, m, live, r.Manifest, scaled)
	return nil
}

// converge brings an existing object in line, if the owner may have it.
func (p *Pass) converge(ctx context.Context, r *Result, m *memory, scaled bool) error {
	o, live := r.Object, r.Live
	if o.Finished {
		return nil
	}
	if live.GetDeletionTimestamp() != nil {
		return waiting("it is being deleted")
	}
	mine := claimOf(o)
	before, _ := ledgerOf(live)
	l, denied := p.enter(o, mine, live)
	if denied != nil {
		if l.Claims != nil {
			return cmp.Or(p.remark(ctx, r, l), denied)
		}
		return denied
	}
	was := before.Claims[p.Owner.String()]
	unchanged := was.Hash == mine.Hash && was.Manager == mine.Manager && !was.Waiting
	if o.Strategy == workv1.UpdateStrategyTypeCreateOnly {
		return p.remark(ctx, r, l)
	}
	excused := p.excused(o, live, unchanged, scaled)
	wanted := withLiveValues(o, live, excused, unchanged)
	if unchanged {
		drift := p.drift(o, m, wanted, live, excused)
		if len(drift) == 0 {
			return p.remark(ctx, r, l)
		}
		if !p.mayRepair(r, m) {
			p.report(r, axlev1.ObjectDrifted, describeDrift(drift), repairPatch(o, wanted, live))
			return p.remark(ctx, r, l)
		}
	}
	updated, err := p.update(ctx, o, wanted, live, l, was.Hash)
	if err != nil {
		return err
	}
	p.accept(r, m, updated, wanted, scaled)
	return nil
}

// mayRepair tells whether drift is to be undone now.
func (p *Pass) mayRepair(r *Result, m *memory) bool {
	if !p.repairs(r.Object) {
		return !r.Deployed
	}
	if m.repairs == nil {
		m.repairs = rate.NewLimiter(rate.Every(repairInterval), repairBurst)
	}
	if m.repairs.Allow() {
		repairsTotal.Inc()
		return true
	}
	r.RetryAfter = repairInterval
	return false
}

func (p *Pass) report(r *Result, state axlev1.ObjectState, message, patch string) {
	if p.Policy.Drift == axlev1.DriftIgnore {
		return
	}
	if r.RetryAfter > 0 {
		message += ", again and again: something on the cluster undoes each repair"
	}
	r.State, r.Reason, r.Message, r.Drift, r.Patch = state, axlev1.WorkReasonDrifted, message, message, patch
}

// accept takes the server's answer to a write as the state to hold.
func (p *Pass) accept(r *Result, m *memory, live, wanted *unstructured.Unstructured, scaled bool) {
	r.Live = live
	p.wrote(r.Ref, live)
	m.content, m.residue = "", nil
	excused := p.excused(r.Object, live, true, scaled)
	for _, d := range p.drift(r.Object, m, wanted, live, excused) {
		m.residue = append(m.residue, d.id())
	}
}

// remark brings only the marks up to date.
func (p *Pass) remark(ctx context.Context, r *Result, l ledger) error {
	marked := metadataOf(r.Live)
	if !p.mark(marked, r.Ref, l) {
		return nil
	}
	resource, err := p.Client(r.Ref)
	if err != nil {
		return err
	}
	live, err := patchMetadata(ctx, resource, r.Live, marked)
	if err != nil {
		return err
	}
	r.Live = live
	p.wrote(r.Ref, live)
	return nil
}

func (p *Pass) create(ctx context.Context, o *Object, l ledger) (*unstructured.Unstructured, error) {
	resource, err := p.Client(o.Ref)
	if err != nil {
		return nil, err
	}
	if o.Strategy == workv1.UpdateStrategyTypeServerSideApply {
		return p.serverSideApply(ctx, resource, o, o.Manifest, l)
	}
	obj := metadataOf(o.Manifest)
	obj.Object = overlay(o.Manifest.Object, obj.Object)
	mergeMetadata(obj, o.Manifest)
	p.mark(obj, o.Ref, l)
	return resource.Create(ctx, obj, metav1.CreateOptions{FieldManager: fieldManager})
}
