package namespaces

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/agent/applier"
	"github.com/axlefleet/axle/pkg/agent/quota"
	"github.com/axlefleet/axle/pkg/tenancy"
)

// memory is what passes remember of a set. The controller's lock guards report.
type memory struct {
	// wished names the namespaces that the set declares.
	wished sets.Set[string]
	// report is nil until a tenant's first pass.
	report *tenantReport
	// refs are objects that the set's status may not list yet.
	refs []applier.Ref
	// asleep holds the namespaces whose workloads have been scaled down.
	asleep sets.Set[string]
	// waitingSince is when a wait began that has not been reported.
	waitingSince time.Time
}

// pass is one reconciliation of a set.
type pass struct {
	*controller
	*memory
	set       *axlev1.NamespaceSet
	blueprint tenancy.Blueprint
	objects   *applier.Pass
	// tenant and pool are nil for a ManagedNamespace.
	tenant *tenancy.Tenant
	pool   *quota.Pools

	// groups holds the users of the groups that get sandboxes.
	groups        map[string][]string
	unknownGroups bool
	// sleeping is what the hibernation schedule says.
	sleeping bool
	// members are the set's namespaces, by name. leaving are to be released or deleted.
	members, leaving []*corev1.Namespace

	// faults need a person. waits pass by themselves, and notes are no fault.
	faults []fault
	waits  []string
	notes  []string
}

type fault struct{ reason, message string }

func settings(name string) applier.Settings {
	return applier.Settings{
		Owner: applier.Owner{Kind: ownerKind, Name: name},
		// The namespace has been adopted, if need be, and so have the names in it that the set uses.
		Policy: axlev1.ApplyPolicy{Adoption: axlev1.AdoptionOwn, Update: axlev1.UpdateReplace},
	}
}

func (c *controller) begin(set *axlev1.NamespaceSet) (p *pass, err error) {
	p = &pass{controller: c, set: set}
	if p.blueprint, err = tenancy.For(&set.Spec); err != nil {
		return nil, err
	}
	if p.tenant, _ = p.blueprint.(*tenancy.Tenant); p.tenant != nil {
		if p.pool, err = c.pools(); err != nil {
			return nil, err
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.memories[set.Name] == nil {
		c.memories[set.Name] = &memory{asleep: sets.New[string]()}
	}
	p.memory, p.objects = c.memories[set.Name], c.applier.Begin(settings(set.Name))
	for _, text := range set.Status.Inventory {
		if ref, ok := applier.ParseRef(text); ok {
			p.refs = append(p.refs, ref)
		}
	}
	p.refs = applier.SortRefs(p.refs)
	return p, nil
}

func (p *pass) deleting() bool { return p.set.DeletionTimestamp != nil }

// run goes on past a namespace or object that fails, so that access which was removed goes in any case.
func (p *pass) run(ctx context.Context) error {
	if err := p.expandGroups(ctx); err != nil {
		return err
	}
	errs := []error{p.gather(ctx), p.furnish(ctx)}
	if p.tenant != nil {
		p.setBudget()
		errs = append(errs, p.hibernate(ctx))
		p.remember()
	}
	return cmp.Or(append(errs, p.dismiss(ctx))...)
}

// furnish applies what the members are to have, and removes the rest.
func (p *pass) furnish(ctx context.Context) error {
	var furnishings []client.Object
	for _, namespace := range p.members {
		furnishings = append(furnishings, p.blueprint.Furnishings(namespace.Name)...)
	}
	objects, err := p.resolve(furnishings)
	if err != nil {
		return err
	}
	results := p.objects.Apply(ctx, objects)
	if p.tenant != nil && !p.deleting() {
		granted, err := p.admit(ctx, results)
		if err != nil {
			return err
		}
		results = append(results, granted...)
	}
	if unapplied := results.Unapplied(); unapplied != "" {
		p.faults = append(p.faults, fault{axlev1.WorkReasonApplyFailed, unapplied})
	}
	if after := results.RetryAfter(); after > 0 {
		p.queue.AddAfter(p.set.Name, after)
	}
	return cmp.Or(p.prune(ctx, results), results.Err())
}

// admit lets a tenant's members into its namespaces. A namespace is first opened
// only when its limits and the guardrails are in force; after that it stays open.
func (p *pass) admit(ctx context.Context, furnished applier.Results) (applier.Results, error) {
	open := sets.New[string]()
	for _, ref := range p.refs {
		if ref.Resource == "rolebindings" || ref.Resource == "clusterrolebindings" {
			open.Insert(ref.Namespace)
		}
	}
	if obstacle := p.obstacle(); obstacle != "" {
		p.waits = append(p.waits, obstacle)
	} else {
		open.Insert("")
		enforced, unfurnished := p.pool.Enforced(p.tenant.Name), sets.New[string]()
		for _, r := range furnished {
			if !r.Applied {
				unfurnished.Insert(r.Namespace)
			}
		}
		for _, namespace := range p.members {
			if !unfurnished.Has(namespace.Name) && (p.tenant.Quota != nil || enforced.Has(namespace.Name)) {
				open.Insert(namespace.Name)
			}
		}
	}
	var access []client.Object
	for _, namespace := range p.members {
		if open.Has(namespace.Name) {
			access = append(access, p.tenant.Bindings(namespace, p.groups)...)
		}
	}
	if open.Has("") {
		access = append(access, p.tenant.ClusterAccess(p.members)...)
	}
	if p.servesGroups() {
		access = append(access, p.tenant.Groups()...)
	}
	objects, err := p.resolve(access)
	if err != nil {
		return nil, err
	}
	// Access is recorded before it is given, so that a kill cannot leave any that nobody would remove.
	recorded := sets.New(p.set.Status.Inventory...)
	if slices.ContainsFunc(objects, func(o *applier.Object) bool { return !recorded.Has(o.String()) }) {
		if err := p.writeStatus(ctx, func(*axlev1.NamespaceSetStatus) {}); err != nil {
			return nil, err
		}
	}
	return p.objects.Apply(ctx, objects), nil
}

// obstacle is what keeps new namespaces closed.
func (p *pass) obstacle() string {
	if err := p.guard.fault(); err != nil {
		return errUnguarded.Error()
	}
	if pool := p.tenant.Pool(); pool != nil && len(pool.Hard) > 0 {
		enforced := p.pool.Enforced(p.tenant.Name)
		for _, namespace := range p.members {
			if !enforced.Has(namespace.Name) {
				return "waiting for the quota of namespace " + namespace.Name + " to take effect"
			}
		}
	}
	return ""
}

func (p *pass) resolve(objects []client.Object) ([]*applier.Object, error) {
	manifests := make([]*unstructured.Unstructured, len(objects))
	for i, obj := range objects {
		gvk, err := p.applier.Client.GroupVersionKindFor(obj)
		if err != nil {
			return nil, err
		}
		content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(obj)
		if err != nil {
			return nil, fmt.Errorf("encoding %s %s: %w", gvk.Kind, obj.GetName(), err)
		}
		delete(content, "status")
		manifests[i] = &unstructured.Unstructured{Object: content}
		manifests[i].SetGroupVersionKind(gvk)
	}
	resolved := p.objects.Resolve(manifests)
	for _, o := range resolved {
		if o.Err != nil {
			return nil, fmt.Errorf("%s: %w", o.Describe(), o.Err)
		}
		p.refs = append(p.refs, o.Ref)
	}
	p.refs = applier.SortRefs(p.refs)
	return resolved, nil
}

// prune removes the objects that are no longer wanted.
func (p *pass) prune(ctx context.Context, results applier.Results) error {
	var kept, unwanted []applier.Ref
	members, wanted := sets.New[string](), sets.New[applier.Ref]()
	for _, namespace := range p.members {
		members.Insert(namespace.Name)
	}
	for _, r := range results {
		wanted.Insert(r.Ref)
	}
	for _, ref := range p.refs {
		// Without the Quota it is not known that the limits were meant to go.
		doubtful := members.Has(ref.Namespace) && ref.Resource == "limitranges" && p.tenant != nil && p.tenant.Quota == nil
		if doubtful || wanted.Has(ref) {
			kept = append(kept, ref)
		} else {
			unwanted = append(unwanted, ref)
		}
	}
	// What a ManagedNamespace leaves behind stays as confined as it was.
	orphan := p.tenant == nil && len(p.members) == 0
	if orphan {
		if err := p.unguard(ctx, unwanted); err != nil {
			return err
		}
	}
	remaining, err := p.objects.Remove(ctx, unwanted, applier.Removal{Orphan: func(applier.Ref) bool { return orphan }})
	if p.refs = applier.SortRefs(append(kept, remaining...)); len(remaining) > 0 {
		p.waits = append(p.waits, "waiting for "+remaining[0].Describe()+" to go")
	}
	return err
}

func (p *pass) unguard(ctx context.Context, refs []applier.Ref) error {
	patch := fmt.Appendf(nil, `{"metadata":{"labels":{%q:null}}}`, tenancy.GuardedLabel)
	for _, ref := range refs {
		live, err := p.objects.Find(ctx, ref)
		if err == nil && live != nil && live.GetLabels()[tenancy.GuardedLabel] != "" {
			err = p.applier.Client.Patch(ctx, live.DeepCopy(), client.RawPatch(client.Merge.Type(), patch))
			// The removal must start from the object as it now is, and its change brings another pass.
			err = cmp.Or(client.IgnoreNotFound(err), errAgain)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// errAgain asks for another pass, and is no fault.
var errAgain = errors.New("the objects have changed")

func (p *pass) setBudget() {
	budget := quota.Budget{Spec: p.tenant.Pool()}
	for _, namespace := range p.members {
		budget.Namespaces = append(budget.Namespaces, namespace.Name)
		if namespace.Annotations[tenancy.ClaimAnnotation] == "true" {
			budget.Claimants = append(budget.Claimants, namespace.Name)
		}
	}
	p.pool.Set(p.tenant.Name, budget)
	switch cause := p.pool.Fault(p.tenant.Name); {
	case p.deleting() && !p.pool.Gone(p.tenant.Name):
		p.waits = append(p.waits, "waiting for its quotas to go")
	case p.deleting():
	case cause != "":
		p.faults = append(p.faults, fault{axlev1.WorkReasonApplyFailed, fmt.Sprintf("Quota %s: %s", p.tenant.Spec.Quota, cause)})
	case p.tenant.Quota == nil:
		p.faults = append(p.faults, fault{axlev1.ReasonQuotaNotFound, fmt.Sprintf("Quota %s is missing or invalid, so no namespace is added", p.tenant.Spec.Quota)})
	}
}
