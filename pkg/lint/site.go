package lint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/axlefleet/axle/apis/siteconfig/v1alpha1"
	"github.com/axlefleet/axle/pkg/manifest"
	"github.com/axlefleet/axle/pkg/site"
)

// LegacySite is the kind that ClusterInstance replaced.
var LegacySite = schema.GroupKind{Group: "ran.openshift.io", Kind: "SiteConfig"}

// UnknownReleaseImage is what templates get as the release image when nothing says what it is.
const UnknownReleaseImage = "release-image.invalid/unknown"

// RenderSites returns, for each ClusterInstance among the documents, what format makes of the objects that the hub
// would apply for it. The findings are those about sites; a site with an error has no result.
func RenderSites[T any](ctx context.Context, documents []manifest.Document, options Options, format func([]*unstructured.Unstructured) T) ([]T, []Finding, error) {
	r, err := load(ctx, documents, options)
	if err != nil {
		return nil, nil, err
	}
	r.objects = slices.DeleteFunc(r.objects, func(o *object) bool {
		gvk := o.GroupVersionKind()
		return gvk.Kind != "ClusterInstance" && gvk.Group != v1alpha1.GroupVersion.Group && gvk.GroupKind() != LegacySite
	})
	r.checkClaims(Warning)
	var results []T
	for _, result := range manifest.Map(r.objects, func(o *object) []T {
		ci, readable := o.typed.(*v1alpha1.ClusterInstance)
		if !readable || ctx.Err() != nil {
			return nil
		}
		rendering := r.render(o, ci, func(ref site.Reference) {
			o.report(Error, ref.Path.String(), fmt.Sprintf("ConfigMap %s/%s is not in these files", ref.Namespace, ref.Name), "pass its file too, or correct the name")
		})
		if rendering == nil {
			return nil
		}
		var applied []*unstructured.Unstructured
		for _, object := range rendering.Objects {
			if object.Action == site.Apply {
				applied = append(applied, object.Unstructured)
			}
		}
		return []T{format(applied)}
	}) {
		results = append(results, result...)
	}
	return results, r.findings(), ctx.Err()
}

// checkClaims finds the names and addresses that two sites use. IP addresses may be on separate networks.
func (r *repository) checkClaims(severity Severity) {
	type holder struct {
		site  *object
		claim site.Claim
	}
	holders := map[site.ClaimKey]holder{}
	for _, o := range r.objects {
		ci, isSite := o.typed.(*v1alpha1.ClusterInstance)
		if !isSite {
			continue
		}
		for _, claim := range site.Claims(ci) {
			first, taken := holders[claim.Key]
			if !taken {
				holders[claim.Key] = holder{o, claim}
				continue
			}
			if first.site.GetName() == o.GetName() && first.site.GetNamespace() == o.GetNamespace() {
				continue // the same site again, which is reported as such
			}
			fault := claim.Taken(fmt.Sprintf("%s (%s:%d)", first.site.GetName(), first.site.File, first.site.LineOfField(first.claim.Path.String())))
			if claim.Advisory {
				o.reportFault(Warning, fault)
			} else {
				o.reportFault(severity, fault)
			}
		}
	}
}

func (r *repository) checkSite(o *object, ci *v1alpha1.ClusterInstance) {
	need := func(ref site.Reference) { r.need(o, ref.Path.String(), ref.Kind, ref.Namespace, ref.Name) }
	rendering := r.render(o, ci, need)
	for _, ref := range site.References(ci) {
		if (rendering == nil || !rendering.Provides(ref)) && !r.makesSecret(ref) {
			need(ref)
		}
	}
}

// makesSecret reports whether the files hold one of the objects that stand for a Secret in Git.
func (r *repository) makesSecret(ref site.Reference) bool {
	return ref.Kind == "Secret" && cmp.Or(r.find("SealedSecret", ref.Namespace, ref.Name), r.find("ExternalSecret", ref.Namespace, ref.Name)) != nil
}

// render returns nil if the site has an error or lacks a template.
func (r *repository) render(o *object, ci *v1alpha1.ClusterInstance, missing func(site.Reference)) *site.Rendering {
	in := site.Inputs{
		Templates:    map[v1alpha1.Reference]*site.Templates{},
		ReleaseImage: cmp.Or(r.ReleaseImage, UnknownReleaseImage),
		ExtraKinds:   r.SiteKinds,
	}
	if imageSet := r.find("ClusterImageSet", "", ci.Spec.ClusterImageSetNameRef); imageSet != nil {
		in.ReleaseImage, _, _ = unstructured.NestedString(imageSet.Object, "spec", "releaseImage")
	}
	complete := true
	for _, ref := range site.TemplateReferences(ci) {
		if configMap := r.find(ref.Kind, ref.Namespace, ref.Name); configMap != nil {
			templates, err := r.templates.parse(ref.Namespace, configMap)
			if err != nil {
				// Every site that uses it reports the same finding, which is then shown once.
				o.findings = append(o.findings, At(configMap.Document, Error, "data", err.Error(), "correct the template"))
				complete = false
			}
			in.Templates[v1alpha1.Reference{Namespace: ref.Namespace, Name: ref.Name}] = templates
		} else if _, builtin := site.DefaultTemplates(ref.Name); !builtin {
			missing(ref)
			complete = false
		}
	}
	if !complete || Count(o.findings, Error) > 0 {
		return nil
	}
	rendering, err := site.Render(ci, in)
	if err != nil {
		o.report(Error, "spec.templateRefs", err.Error(), "correct the template, or the field that it reads")
		return nil
	}
	for _, path := range rendering.Unused {
		o.report(Warning, path, "has no effect: none of this site's templates reads it", "remove it, or add a template that uses it")
	}
	return rendering
}

// templateCache parses each ConfigMap once, however many sites use it.
type templateCache struct{ parsed sync.Map }

func (c *templateCache) parse(namespace string, configMap *object) (*site.Templates, error) {
	parse, _ := c.parsed.LoadOrStore(configMap, sync.OnceValues(func() (*site.Templates, error) {
		data, _, err := unstructured.NestedNullCoercingStringMap(configMap.Object, "data")
		if err != nil {
			return nil, errors.New("each value must be text, as in KEY: |")
		}
		return site.ParseTemplates(namespace, configMap.GetName(), data)
	}))
	return parse.(func() (*site.Templates, error))()
}
