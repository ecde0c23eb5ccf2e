package provision

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/apis/siteconfig/v1alpha1"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/site"
	"github.com/axlefleet/axle/pkg/template"
)

// watchAll fills the store with every allowed kind that the hub serves: a crash can leave objects that no status lists.
func (r *reconciler) watchAll(ctx context.Context) error {
	r.watching.Lock()
	defer r.watching.Unlock()
	if r.watching.done {
		return nil
	}
	err := errors.Join(kube.InParallel(parallelWrites, slices.Concat(site.Kinds, r.extraKinds, []schema.GroupKind{clusterImageSet}), func(_ int, kind schema.GroupKind) error {
		// A site that needs such a kind is told so.
		if err := r.objects.watch(ctx, kind.WithVersion("")); !meta.IsNoMatchError(err) && !apierrors.IsForbidden(err) {
			return err
		}
		return nil
	})...)
	r.watching.done = err == nil
	return err
}

// observe reads the objects that carry the site's label.
func (p *pass) observe(ctx context.Context) error {
	err := p.watchAll(ctx)
	if err != nil {
		return err
	}
	for key, entry := range p.inventory {
		if entry.Status == v1alpha1.ManifestFailed && !p.inventory.WasApplied(key) || entry.Status == v1alpha1.ManifestSuppressed {
			continue
		}
		if err := p.objects.watch(ctx, schema.FromAPIVersionAndKind(entry.APIGroup, entry.Kind)); err != nil && !meta.IsNoMatchError(err) {
			return err
		}
	}
	p.live, err = p.objects.labelled(site.Owner(p.ci))
	return err
}

// render validates a site and runs its templates. It returns nil if either stage fails.
func (p *pass) render(ctx context.Context) (*site.Rendering, error) {
	inputs := site.Inputs{Templates: map[v1alpha1.Reference]*site.Templates{}, ExtraKinds: p.extraKinds}
	faults := site.Validate(p.ci)
	missing, err := p.resolve(ctx, &inputs)
	if err != nil {
		return nil, err
	}
	absent, broken, err := p.loadTemplates(ctx, &inputs)
	if err != nil {
		return nil, err
	}
	faults = append(faults, absent...)
	var rendering *site.Rendering
	if len(faults) == 0 && broken == nil {
		if rendering, broken = p.renderInTurn(inputs); errors.Is(broken, errNotOurTurn) {
			p.again(wait.Jitter(time.Second, 3))
			return nil, nil
		}
	}
	for _, ref := range missing {
		// Whether a broken template would have made a Secret is not known.
		if rendering == nil && (broken == nil || ref.Kind == clusterImageSet.Kind) || rendering != nil && !rendering.Provides(ref) {
			faults = append(faults, ref.Missing())
		}
	}
	taken, shared, err := p.claims.claim(ctx, p, len(faults) == 0)
	if err != nil {
		return nil, err
	}
	if faults = append(faults, taken...); len(faults) > 0 {
		p.fail(v1alpha1.ConditionValidated, describe(faults))
		return nil, nil
	}
	p.succeed(v1alpha1.ConditionValidated, withNote("Validation succeeded", describe(shared)))
	if broken != nil {
		p.fail(v1alpha1.ConditionRendered, broken.Error())
		return nil, nil // Only an edit can fix it, and the templates are watched.
	}
	p.succeed(v1alpha1.ConditionRendered, withNote("Rendered templates", describeUnused(rendering.Unused)))
	return rendering, nil
}

var errNotOurTurn = errors.New("another site is running the same runaway templates")

func (p *pass) renderInTurn(inputs site.Inputs) (*site.Rendering, error) {
	if i := slices.IndexFunc(p.sources, func(s *parsedTemplates) bool { return s.runaway.Load() }); i >= 0 {
		if !p.sources[i].turn.TryLock() {
			return nil, errNotOurTurn
		}
		defer p.sources[i].turn.Unlock()
	}
	rendering, err := site.Render(p.ci, inputs)
	for _, source := range p.sources {
		source.runaway.Store(errors.Is(err, template.ErrSteps))
	}
	return rendering, err
}

// resolve returns the references that do not exist, and fills in the release image.
func (p *pass) resolve(ctx context.Context, inputs *site.Inputs) (missing []site.Reference, err error) {
	for _, ref := range site.References(p.ci) {
		var found bool
		if ref.Kind == clusterImageSet.Kind {
			inputs.ReleaseImage, found, err = p.releaseImage(ctx, ref.Name)
		} else {
			_, found, err = p.metadata(ctx, ref.Kind, ref.Namespace, ref.Name)
		}
		if err != nil {
			return nil, fmt.Errorf("reading %s %s: %w", ref.Kind, ref.Name, err)
		}
		if !found && ref.Name != "" {
			missing = append(missing, ref)
		}
	}
	return missing, nil
}

func (p *pass) releaseImage(ctx context.Context, name string) (image string, found bool, err error) {
	key := site.Key{GroupKind: clusterImageSet, Name: name}
	p.reads(key)
	if err := p.objects.watch(ctx, clusterImageSet.WithVersion("v1")); meta.IsNoMatchError(err) {
		p.reads(groupKey(clusterImageSet.Group))
		return "", false, nil
	} else if err != nil {
		return "", false, err
	}
	set, err := p.objects.get(key)
	if set == nil || err != nil {
		return "", false, err
	}
	image, _, err = unstructured.NestedString(set.Object, "spec", "releaseImage")
	return image, true, err
}

// metadata reads a Secret or ConfigMap from the cache, which never holds their contents.
func (p *pass) metadata(ctx context.Context, kind, namespace, name string) (*metav1.PartialObjectMetadata, bool, error) {
	p.reads(coreKey(kind, namespace, name))
	obj := &metav1.PartialObjectMetadata{}
	obj.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind(kind))
	err := p.cache.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, obj)
	return obj, err == nil, client.IgnoreNotFound(err)
}

// loadTemplates fills in the templates, and returns those that are absent and the first that does not parse.
func (p *pass) loadTemplates(ctx context.Context, inputs *site.Inputs) (absent field.ErrorList, broken, err error) {
	for _, ref := range site.TemplateReferences(p.ci) {
		source, found, err := p.metadata(ctx, ref.Kind, ref.Namespace, ref.Name)
		if err != nil {
			return nil, nil, err
		}
		_, builtIn := site.DefaultTemplates(ref.Name)
		switch {
		case builtIn && (!found || isPublished(source)):
		case !found:
			absent = append(absent, ref.Missing())
		default:
			loaded, err := p.templates.get(ctx, source, !builtIn)
			if err != nil {
				return nil, nil, fmt.Errorf("reading ConfigMap %s/%s: %w", ref.Namespace, ref.Name, err)
			}
			p.sources = append(p.sources, loaded)
			if inputs.Templates[v1alpha1.Reference{Namespace: ref.Namespace, Name: ref.Name}] = loaded.templates; broken == nil {
				broken = loaded.err
			}
		}
	}
	return absent, broken, nil
}

// lookUp finds a rendered object that does not carry the site's label. It asks the server only if it is told to.
func (p *pass) lookUp(ctx context.Context, object site.Object, ask bool) error {
	if !ask && !p.objects.holds(object.Key) {
		return nil // If it comes to be after all, its create fails and brings another look.
	}
	p.reads(object.Key)
	live, err := p.objects.get(object.Key)
	if live == nil && err == nil && ask {
		live, err = p.fetch(ctx, object)
	}
	if live != nil {
		p.live[object.Key] = live
	}
	return client.IgnoreNotFound(err)
}

func (p *pass) fetch(ctx context.Context, object site.Object) (*site.Live, error) {
	resource, err := p.objects.resource(object)
	if err != nil {
		return nil, err
	}
	obj, err := resource.Get(ctx, object.Key.Name, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	r, err := newRecord(obj)
	if err != nil {
		return nil, err
	}
	return r.live()
}
