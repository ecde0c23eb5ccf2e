package applier

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
)

// parallel is how many requests one pass has in flight.
const parallel = 8

// Settings are an owner's terms for one pass.
type Settings struct {
	Owner  Owner
	Policy axlev1.ApplyPolicy
	// User is impersonated for writes and lookups. If it is empty the agent acts for itself.
	User string
	// Reference is set on the objects that are to go with the owner.
	Reference *metav1.OwnerReference
	// AllowRelease tells which Releases the owner may write. By default it may write none.
	AllowRelease func(name string) bool
	// Succeeds lists owners whose claims give way to this one's.
	Succeeds []Owner
	// Recognize tells that an object without marks was made for this owner by an earlier tool.
	Recognize func(live *unstructured.Unstructured) bool
	// Signs are the annotations that Recognize goes by.
	Signs []string
	// History holds earlier manifests, newest first. A merge removes the fields that were dropped since.
	History []*Object
}

// Pass is one reconciliation of an owner. Until its next pass ends, the owner
// is woken by any change to what this one looked at. An owner has one pass at a time.
type Pass struct {
	Settings
	applier *Applier
	client  func() (dynamic.Interface, error)
	touched map[interest]bool // guarded by the applier's lock
}

// Begin starts a pass.
func (a *Applier) Begin(s Settings) *Pass {
	p := &Pass{Settings: s, applier: a, touched: map[interest]bool{}}
	p.client = sync.OnceValues(func() (dynamic.Interface, error) { return a.as(p.User) })
	return p
}

// End forgets the objects that the pass did not look at.
func (p *Pass) End() {
	p.applier.mu.Lock()
	defer p.applier.mu.Unlock()
	p.applier.retain(p.Owner, p.touched)
}

// Forget stops watching on behalf of an owner.
func (a *Applier) Forget(owner Owner) { a.Begin(Settings{Owner: owner}).End() }

// Namespace is where the owner's objects go by default.
func (p *Pass) Namespace() string { return cmp.Or(p.Policy.Namespace, metav1.NamespaceDefault) }

// Result is what became of one object.
type Result struct {
	*Object
	// Live is the object on the cluster, if it is known to be there. It must not be changed.
	Live *unstructured.Unstructured
	// Applied is false if the object failed, or has to wait for something.
	Applied bool
	State   axlev1.ObjectState
	// Reason is one of the API's WorkReason constants, and Message the cause of any state but Ready.
	Reason, Message string
	// Drift describes a difference that stands, whatever the object's health, and Patch would undo it.
	Drift, Patch string
	// Cause is the error behind a failure to apply.
	Cause error
	// RetryAfter is when a repair that was held back is due.
	RetryAfter time.Duration
}

// Fault is an error with the reason that a condition gives for it.
type Fault struct {
	Reason string
	Err    error
}

func (f *Fault) Error() string { return f.Err.Error() }
func (f *Fault) Unwrap() error { return f.Err }

// ReasonOf is the reason that err carries, or else fallback.
func ReasonOf(err error, fallback string) string {
	if fault, ok := errors.AsType[*Fault](err); ok {
		return fault.Reason
	}
	return fallback
}

func refused(why error) error {
	return &Fault{axlev1.WorkReasonRefused, fmt.Errorf("refused: %w", why)}
}

func conflict(format string, args ...any) error {
	return &Fault{axlev1.WorkReasonConflict, fmt.Errorf(format, args...)}
}

// waiting is no failure: a watch will bring the next pass.
func waiting(format string, args ...any) error {
	return &Fault{axlev1.WorkReasonWaiting, fmt.Errorf(format, args...)}
}

// Apply brings objects to their manifests, stage by stage and in parallel within
// each. One failure does not stop the others. Results are in the order of objects.
func (p *Pass) Apply(ctx context.Context, objects []*Object) Results {
	results := make(Results, len(objects))
	served := map[string]bool{}
	scaled := scaleTargets(objects)
	for _, stage := range byStage(len(objects), func(i int) Ref { return objects[i].Ref }) {
		each(ctx, stage, func(ctx context.Context, i int) {
			o, r := objects[i], &results[i]
			r.Object = o
			err := o.Err
			switch {
			case err != nil:
			case o.definedBy != "" && !served[o.definedBy]:
				err = waiting("waiting for CustomResourceDefinition %s", o.definedBy)
			default:
				err = p.ensure(ctx, r, scaled[o.Describe()])
			}
			p.conclude(ctx, r, err)
		})
		for _, i := range stage {
			if r := results[i]; r.GroupResource() == crds && r.Live != nil {
				served[r.Name] = conditionOf(r.Live, "Established")["status"] == "True"
			}
		}
	}
	return results
}

func each(ctx context.Context, indexes []int, do func(context.Context, int)) {
	var group errgroup.Group
	group.SetLimit(parallel)
	for _, i := range indexes {
		group.Go(func() error {
			ctx, cancel := context.WithTimeout(ctx, requestTimeout)
			defer cancel()
			do(ctx, i)
			return nil
		})
	}
	_ = group.Wait() // do reports through its own results
}

func (p *Pass) conclude(ctx context.Context, r *Result, err error) {
	if err != nil {
		r.Cause = withoutSecrets(r.Ref, err)
		r.State, r.Reason, r.Message = axlev1.ObjectFailed, ReasonOf(err, axlev1.WorkReasonApplyFailed), r.Cause.Error()
		if r.Reason == axlev1.WorkReasonWaiting {
			r.State = axlev1.ObjectProgressing
		}
		return
	}
	r.Applied = true
	if r.IsRelease() && r.Live != nil {
		judgeRelease(r)
		return
	}
	state, message := axlev1.ObjectReady, ""
	if r.Live != nil {
		state, message = p.health(ctx, r.Ref, r.Live)
	}
	switch {
	case state == axlev1.ObjectFailed:
		r.State, r.Reason, r.Message = state, axlev1.WorkReasonUnhealthy, message
	case state == axlev1.ObjectProgressing:
		r.State, r.Reason, r.Message = state, axlev1.WorkReasonWaiting, message
	case r.State == "":
		r.State = state
	}
}

// withoutSecrets rewords the server's refusal of a Secret, which may quote its values.
func withoutSecrets(ref Ref, err error) error {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok || !ref.IsSecret() || !apierrors.IsInvalid(err) && !apierrors.IsBadRequest(err) {
		return err
	}
	terse := *status
	terse.ErrStatus.Message = "the Secret is not valid"
	if details := status.ErrStatus.Details; details != nil {
		for _, cause := range details.Causes {
			terse.ErrStatus.Message += fmt.Sprintf("; %s: %s", cause.Field, cause.Type)
		}
	}
	return &terse
}

// Lookup reads an object, or lists a kind if name is empty, with the owner's
// rights and within its limits. What does not exist is empty.
func (p *Pass) Lookup(ctx context.Context, gvk schema.GroupVersionKind, namespace, name string) (map[string]any, error) {
	mapping, err := p.applier.Client.RESTMapper().RESTMapping(gvk.GroupKind(), gvk.Version)
	if meta.IsNoMatchError(err) {
		return map[string]any{}, nil
	} else if err != nil {
		return nil, err
	}
	if mapping.Scope.Name() != meta.RESTScopeNameNamespace {
		namespace = ""
	} else if namespace == "" && len(p.Policy.Limits.Namespaces) > 0 {
		return nil, refused(errors.New("its owner may not read across namespaces"))
	}
	ref := NewRef(gvk.Group, gvk.Version, mapping.Resource.Resource, namespace, name)
	if err := p.admit(gvk, ref); err != nil {
		return nil, err
	}
	resource, err := p.Client(ref)
	if err != nil {
		return nil, err
	}
	var found interface{ UnstructuredContent() map[string]any }
	if name == "" {
		found, err = resource.List(ctx, metav1.ListOptions{})
	} else {
		found, err = resource.Get(ctx, name, metav1.GetOptions{})
	}
	if apierrors.IsNotFound(err) {
		return map[string]any{}, nil
	} else if err != nil {
		return nil, err
	}
	return found.UnstructuredContent(), nil
}

// Observe returns any object, or nil, from a watch of its own. It checks no rights or limits.
func (p *Pass) Observe(ctx context.Context, ref Ref) (*unstructured.Unstructured, error) {
	w, _, err := p.watch(ctx, single(ref))
	if err != nil {
		return nil, err
	}
	return w.Get(ref.Namespace, ref.Name), nil
}

// Find returns an object, or nil, expecting that it is managed. It checks no rights or limits.
func (p *Pass) Find(ctx context.Context, ref Ref) (*unstructured.Unstructured, error) {
	w, _, err := p.watch(ctx, managed(ref))
	if apierrors.IsNotFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if live := w.Get(ref.Namespace, ref.Name); live != nil {
		return live, nil
	}
	return p.fetch(ctx, ref)
}

func (p *Pass) fetch(ctx context.Context, ref Ref) (*unstructured.Unstructured, error) {
	live, err := p.applier.resource(ref).Get(ctx, ref.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	live.SetManagedFields(nil)
	return live, nil
}

func (a *Applier) resource(ref Ref) dynamic.ResourceInterface {
	return a.dynamic.Resource(ref.GroupVersionResource).Namespace(ref.Namespace)
}

// Client reaches an object's resource with the owner's rights. It checks no limits.
func (p *Pass) Client(ref Ref) (dynamic.ResourceInterface, error) {
	c, err := p.client()
	if err != nil {
		return nil, err
	}
	return c.Resource(ref.GroupVersionResource).Namespace(ref.Namespace), nil
}

// EnsureNamespace creates a namespace, if the policy says so, unless it exists.
func (p *Pass) EnsureNamespace(ctx context.Context, name string) error {
	if !p.Policy.CreateNamespaces {
		return fmt.Errorf("namespace %s does not exist", name)
	}
	resource, err := p.Client(NamespaceRef(name))
	if err != nil {
		return err
	}
	namespace := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": "Namespace"}}
	namespace.SetName(name)
	_, err = resource.Create(ctx, namespace, metav1.CreateOptions{FieldManager: fieldManager})
	if err != nil && !apierrors.IsAlreadyExists(err) {
		return fmt.Errorf("creating namespace %s: %w", name, err)
	}
	return nil
}

// NamespaceRef locates a namespace.
func NamespaceRef(name string) Ref { return NewRef("", "v1", namespaces.Resource, "", name) }

// IsMissingNamespace tells whether a create failed for want of its namespace.
func IsMissingNamespace(err error) bool {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	return ok && apierrors.IsNotFound(err) && status.ErrStatus.Details != nil && status.ErrStatus.Details.Kind == namespaces.Resource
}
