package provision

import (
	"bytes"
	"context"
	"errors"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/util/csaupgrade"

	"github.com/axlefleet/axle/apis/siteconfig/v1alpha1"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/site"
)

// parallelWrites bounds the requests that one site has in flight.
const parallelWrites = 8

var dryRun = []string{metav1.DryRunAll}

// checkedPlan is a plan whose every write has passed its dry run.
type checkedPlan struct {
	*site.Plan
	// requests make the plan's writes, by their index.
	requests []request
}

type request func(context.Context) (*unstructured.Unstructured, error)

// check plans the writes and dry-runs them all. It returns nil if one would fail.
func (p *pass) check(ctx context.Context, rendering *site.Rendering) (*checkedPlan, error) {
	// A new site's objects are taken not to exist, which saves a read for each; the dry run tells if one does.
	for ask := false; ; ask = true {
		if faults := p.findObjects(ctx, rendering, ask); len(faults) > 0 {
			return nil, p.reject(v1alpha1.ConditionRenderedValidated, rendering.Objects, faults)
		}
		p.trackInstall()
		plan := &checkedPlan{Plan: site.NewPlan(p.ci, p.status, p.inventory, rendering, p.live)}
		p.dampRepairs(plan.Plan)
		faults := map[site.Key]error{}
		for key, refusal := range plan.Refusals {
			faults[key] = refusalError(refusal)
			if live := p.live[key]; live != nil && live.GetDeletionTimestamp() != nil {
				p.again(unwatchedPoll)
			}
		}
		if len(faults) == 0 {
			plan.requests = make([]request, len(plan.Writes))
			errs := kube.InParallel(parallelWrites, plan.Writes, func(i int, write site.Write) (err error) {
				plan.requests[i], err = p.prepare(ctx, write)
				return err
			})
			if !ask && slices.ContainsFunc(errs, apierrors.IsAlreadyExists) {
				continue
			}
			faults = faultsOf(plan.Writes, errs)
		}
		if len(faults) > 0 {
			return nil, p.reject(v1alpha1.ConditionRenderedValidated, rendering.Objects, faults)
		}
		p.succeed(v1alpha1.ConditionRenderedValidated, "Rendered templates validation succeeded")
		return plan, nil
	}
}

// findObjects adds to the live objects those that are rendered but not labelled for this site.
func (p *pass) findObjects(ctx context.Context, rendering *site.Rendering, ask bool) map[site.Key]error {
	faults, watched := map[site.Key]error{}, map[schema.GroupKind]error{}
	for _, object := range rendering.Objects {
		key := object.Key
		// Someone else makes a suppressed ClusterDeployment, and it still says whether the hosts are live.
		witness := object.Action == site.Suppress && site.ReportsInstall(key)
		if object.Action != site.Apply && !witness || p.live[key] != nil {
			continue
		}
		err, known := watched[key.GroupKind]
		if !known {
			err = p.objects.watch(ctx, object.GroupVersionKind())
			watched[key.GroupKind] = err
		}
		if key.Namespace != p.ci.Namespace && key.Namespace != "" {
			p.reads(coreKey("Namespace", "", key.Namespace))
		}
		if err == nil {
			err = p.lookUp(ctx, object, ask || witness || p.inventory.WasApplied(key) || site.Installed(p.status))
		}
		if err != nil && (!witness || !meta.IsNoMatchError(err)) {
			faults[key] = err
		}
	}
	return faults
}

func faultsOf(writes []site.Write, errs []error) map[site.Key]error {
	faults := map[site.Key]error{}
	for i, err := range errs {
		if err != nil {
			faults[writes[i].Key] = err
		}
	}
	return faults
}

// prepare dry-runs a write and returns the request that makes it. A new object is created, at a fraction of an apply's cost.
func (p *pass) prepare(ctx context.Context, write site.Write) (request, error) {
	resource, err := p.objects.resource(write.Object)
	if err != nil {
		return nil, err
	}
	if write.Live != nil {
		return p.prepareUpdate(ctx, resource, write)
	}
	options := metav1.CreateOptions{FieldManager: fieldManager, DryRun: dryRun, FieldValidation: metav1.FieldValidationStrict}
	if _, err := resource.Create(ctx, write.Unstructured, options); err != nil {
		return nil, err
	}
	return func(ctx context.Context) (*unstructured.Unstructured, error) {
		return resource.Create(ctx, write.Unstructured, metav1.CreateOptions{FieldManager: fieldManager, FieldValidation: metav1.FieldValidationIgnore})
	}, nil
}

func (p *pass) prepareUpdate(ctx context.Context, resource dynamic.ResourceInterface, write site.Write) (request, error) {
	name := write.Key.Name
	// The plan kept some live values, so it holds for this version only; and it must never create the object.
	write.SetUID(write.Live.GetUID())
	write.SetResourceVersion(write.Live.GetResourceVersion())
	result, err := resource.Apply(ctx, name, write.Unstructured, metav1.ApplyOptions{FieldManager: fieldManager, Force: true, DryRun: dryRun})
	if err != nil {
		return nil, err
	}
	current, err := resource.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	if current.GetResourceVersion() != write.GetResourceVersion() {
		return nil, apierrors.NewConflict(schema.GroupResource{Group: write.Key.Group}, name, errors.New("it has just changed"))
	}
	// An apply removes only fields that were applied, so those of the create are first handed over to it.
	handOver, err := csaupgrade.UpgradeManagedFieldsPatch(current, sets.New(fieldManager), fieldManager)
	if err != nil {
		return nil, err
	}
	if handOver == nil && sameContent(current.DeepCopy(), result) {
		return func(context.Context) (*unstructured.Unstructured, error) { return current, nil }, nil
	}
	return func(ctx context.Context) (*unstructured.Unstructured, error) {
		if handOver != nil {
			patched, err := resource.Patch(ctx, name, types.JSONPatchType, handOver, metav1.PatchOptions{FieldManager: fieldManager})
			if err != nil {
				return nil, err
			}
			write.SetResourceVersion(patched.GetResourceVersion())
		}
		return resource.Apply(ctx, name, write.Unstructured, metav1.ApplyOptions{FieldManager: fieldManager, Force: true})
	}, nil
}

func sameContent(a, b *unstructured.Unstructured) bool {
	left, leftErr := newRecord(a)
	right, rightErr := newRecord(b)
	return leftErr == nil && rightErr == nil && bytes.Equal(left.content, right.content)
}
