package namespaces

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/agent/applier"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/tenancy"
)

// writers is how many namespaces of one set are written at once.
const writers = 8

var errTerminating = errors.New("it is being deleted")

// gather makes or takes the namespaces that the set wants, and sorts those that it has into members and leaving.
func (p *pass) gather(ctx context.Context) error {
	present := p.namespaces().Under(p.set.Name)
	wishes := p.wishes(present)
	for _, namespace := range present {
		switch {
		case p.wished.Has(namespace.Name) && p.mayHave(namespace):
		case p.inDoubt(namespace):
			wishes = append(wishes, tenancy.Wish{Name: namespace.Name, SandboxOf: namespace.Annotations[tenancy.SandboxAnnotation]})
		case p.deleting() || !p.mayHave(namespace) || tenancy.WasDeclared(p.set.Name, namespace):
			p.leaving = append(p.leaving, namespace)
		case namespace.DeletionTimestamp == nil:
			wishes = append(wishes, tenancy.Wish{Name: namespace.Name, Joined: true})
		}
	}
	slices.SortFunc(wishes, func(a, b tenancy.Wish) int { return strings.Compare(a.Name, b.Name) })

	members := make([]*corev1.Namespace, len(wishes))
	errs := kube.InParallel(writers, wishes, func(i int, wish tenancy.Wish) (err error) {
		members[i], err = p.claim(ctx, wish)
		return err
	})
	p.members = slices.DeleteFunc(members, func(namespace *corev1.Namespace) bool { return namespace == nil })
	for i, err := range errs {
		if _, refused := errors.AsType[tenancy.Refusal](err); refused {
			p.faults, errs[i] = append(p.faults, fault{axlev1.ReasonAdoptionNotPossible, fmt.Sprintf("namespace %s: %v", wishes[i].Name, err)}), nil
		} else if errors.Is(err, errTerminating) {
			p.waits, errs[i] = append(p.waits, fmt.Sprintf("namespace %s: %v", wishes[i].Name, err)), nil
		} else if err != nil {
			errs[i] = fmt.Errorf("namespace %s: %w", wishes[i].Name, err)
		}
	}
	return cmp.Or(errs...)
}

func (p *pass) mayHave(namespace *corev1.Namespace) bool {
	return p.blueprint.Owns(namespace) && p.blueprint.Refuses(namespace) == nil
}

// inDoubt is true of a sandbox whose user may be in an OpenShift Group that has gone missing.
func (p *pass) inDoubt(namespace *corev1.Namespace) bool {
	return p.unknownGroups && p.servesGroups() && namespace.Annotations[tenancy.SandboxAnnotation] != "" && p.mayHave(namespace)
}

// wishes lists the declared namespaces, and asks to hear of them before any is looked at.
func (p *pass) wishes(present []*corev1.Namespace) (wishes []tenancy.Wish) {
	if !p.deleting() {
		wishes = p.blueprint.Declared(p.groups)
	}
	if p.tenant != nil {
		wishes = p.tenant.KeepSandboxes(wishes, present)
	}
	names := sets.New[string]()
	for _, wish := range wishes {
		names.Insert(wish.Name)
	}
	p.wish(p.set.Name, names)
	return wishes
}

// claim returns the namespace if it is the set's, even when it could not be brought up to date.
func (p *pass) claim(ctx context.Context, wish tenancy.Wish) (*corev1.Namespace, error) {
	live := p.namespaces().Get("", wish.Name)
	next := cmp.Or(live.DeepCopy(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: wish.Name}})
	if err := p.blueprint.Refuses(next); err != nil {
		return nil, err
	}
	switch {
	case live == nil && (wish.Joined || p.tenant != nil && p.tenant.Quota == nil):
		return nil, nil
	case live == nil:
		tenancy.Dress(next, p.set.Name, p.blueprint, wish)
		if err := p.applier.Client.Create(ctx, next); err != nil {
			return nil, err
		}
		p.wrote(next)
		return next, nil
	case live.DeletionTimestamp != nil:
		return nil, errTerminating
	case !p.blueprint.Owns(live):
		if err := p.mayAdopt(ctx, live); err != nil {
			return nil, err
		}
		live = nil
	}
	tenancy.Dress(next, p.set.Name, p.blueprint, wish)
	if live != nil && maps.Equal(live.Labels, next.Labels) && maps.Equal(live.Annotations, next.Annotations) {
		return live, nil
	}
	if err := p.update(ctx, next); err != nil {
		return live, err
	}
	return next, nil
}

func (p *pass) mayAdopt(ctx context.Context, namespace *corev1.Namespace) error {
	if err := tenancy.Taken(namespace); err != nil {
		return err
	}
	return p.blueprint.Adopts(namespace, func(obj client.Object) (bool, error) {
		gvk, err := p.applier.Client.GroupVersionKindFor(obj)
		if err != nil {
			return false, err
		}
		resource, _ := meta.UnsafeGuessKindToResource(gvk)
		// The watch brings another pass when someone mends the difference.
		live, err := p.objects.Observe(ctx, applier.Ref{GroupVersionResource: resource, NamespacedName: client.ObjectKeyFromObject(obj)})
		if live == nil {
			return false, err
		}
		return true, p.applier.Client.Scheme().Convert(live, obj, nil)
	})
}

// update fails if the namespace has changed since it was judged.
func (p *pass) update(ctx context.Context, namespace *corev1.Namespace) error {
	if err := p.applier.Client.Update(ctx, namespace); err != nil {
		return err
	}
	p.wrote(namespace)
	return nil
}

// wrote tells other sets of a write, since the mirror drops its echo.
func (p *pass) wrote(namespace *corev1.Namespace) {
	p.namespaces().Put(namespace)
	p.wakeWaiting(namespace.Name, p.set.Name)
}

// dismiss releases or deletes the namespaces that are leaving.
func (p *pass) dismiss(ctx context.Context) error {
	var errs []error
	var going []string
	for _, namespace := range p.leaving {
		var err error
		switch purge := p.blueprint.Purges() && p.mayHave(namespace); {
		case purge:
			if going = append(going, namespace.Name); namespace.DeletionTimestamp == nil {
				err = p.applier.Client.Delete(ctx, namespace.DeepCopy(), client.Preconditions{UID: &namespace.UID, ResourceVersion: &namespace.ResourceVersion})
			}
		case namespace.DeletionTimestamp == nil:
			err = p.release(ctx, namespace)
		}
		if client.IgnoreNotFound(err) != nil {
			errs = append(errs, fmt.Errorf("namespace %s: %w", namespace.Name, err))
		}
	}
	if len(going) > 0 && p.deleting() {
		p.waits = slices.Insert(p.waits, 0, "waiting for namespace "+kube.Names(going)+" to go")
	}
	return cmp.Or(errs...)
}

func (p *pass) release(ctx context.Context, namespace *corev1.Namespace) error {
	if p.blueprint.Refuses(namespace) != nil && !tenancy.MarkedBy(p.set.Name, namespace) {
		return nil // It was never the set's, whatever its label says.
	}
	if namespace.Annotations[tenancy.AsleepAnnotation] != "" {
		if err := p.scale(ctx, namespace.Name, wake); err != nil {
			return err
		}
	}
	namespace = namespace.DeepCopy()
	tenancy.Release(namespace, p.set.Name)
	return p.update(ctx, namespace)
}

// servesGroups tells whether the cluster is OpenShift. It is false while that is unknown.
func (c *controller) servesGroups() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.openShift != nil && *c.openShift
}

// expandGroups finds the users of the groups that get sandboxes. In doubt it fails, so that none loses theirs.
func (p *pass) expandGroups(ctx context.Context) error {
	if p.tenant == nil || p.deleting() {
		return nil
	}
	if err := p.detectOpenShift(); err != nil {
		return err
	}
	p.groups = map[string][]string{}
	var unknown []string
	for _, name := range p.tenant.SandboxGroups() {
		var group *unstructured.Unstructured
		if p.servesGroups() {
			var err error
			if group, err = p.objects.Observe(ctx, applier.NewRef(tenancy.GroupKind.Group, tenancy.GroupKind.Version, "groups", "", name)); err != nil {
				return err
			}
		}
		if group == nil {
			unknown = append(unknown, name)
			continue
		}
		p.groups[name], _, _ = unstructured.NestedStringSlice(group.Object, "users") // A group may have none.
	}
	if p.unknownGroups = len(unknown) > 0; p.unknownGroups {
		p.notes = append(p.notes, "the members of group "+kube.Names(unknown)+" are unknown, and get no sandboxes")
	}
	return nil
}

func (c *controller) detectOpenShift() error {
	c.mu.Lock()
	known := c.openShift != nil
	c.mu.Unlock()
	if known {
		return nil
	}
	_, err := c.applier.Client.RESTMapper().RESTMapping(tenancy.GroupKind.GroupKind(), tenancy.GroupKind.Version)
	if err != nil && !meta.IsNoMatchError(err) {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.openShift = new(err == nil)
	return nil
}
