package subscription

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/appsub"
	"github.com/axlefleet/axle/pkg/hub/delivery"
)

// content is one revision, ready for delivery.
type content struct {
	revision, readFor, hostKey string
	fromGit                    bool

	// common goes to every cluster that targets leaves out.
	common  *delivery.Content
	targets map[string]delivery.Target
	// packages names what common holds, and refused what was left out of it or of a target.
	packages []corev1.ObjectReference
	refused  []failure

	prehooks, posthooks []appsub.Object
}

// failure is a package and what is wrong with it.
type failure struct {
	corev1.ObjectReference
	message string
}

// render works out the content of all clusters at once: one for each that an override names, and one for the rest.
func (p *pass) render(packages *appsub.Packages, rateOff bool) (*content, error) {
	scopes := map[schema.GroupKind]bool{}
	target := appsub.Target{ClusterScoped: func(kind schema.GroupKind) bool {
		if _, known := scopes[kind]; !known {
			mapping, err := p.RESTMapper().RESTMapping(kind)
			scopes[kind] = err == nil && mapping.Scope.Name() == meta.RESTScopeNameRoot
		}
		return scopes[kind]
	}}
	common, err := appsub.Render(p.sub, packages, target)
	if err != nil {
		return nil, err
	}
	c := &content{
		common: deliverable(common, rateOff), targets: map[string]delivery.Target{},
		prehooks: packages.Prehooks, posthooks: packages.Posthooks,
	}
	c.list(common)
	for _, target.Cluster = range appsub.Overridden(p.sub, packages) {
		if own, err := appsub.Render(p.sub, packages, target); err != nil {
			c.targets[target.Cluster] = delivery.Target{Err: err}
		} else if len(own.Refused) > len(common.Refused) {
			c.targets[target.Cluster] = delivery.Target{Err: fmt.Errorf("spec.overrides turn an object into one that is refused: %s", own.Refused[0])}
		} else {
			c.targets[target.Cluster] = delivery.Target{Content: deliverable(own, rateOff)}
		}
	}
	return c, nil
}

func (c *content) list(rendered *appsub.Rendered) {
	for _, o := range rendered.Objects {
		c.packages = append(c.packages, referenceTo(o))
	}
	for _, release := range rendered.Releases {
		c.packages = append(c.packages, corev1.ObjectReference{
			APIVersion: axlev1.GroupVersion.String(), Kind: axlev1.ReleaseKind, Name: releaseName(release),
		})
	}
	for _, r := range rendered.Refused {
		c.refused = append(c.refused, failure{referenceTo(r.Object), r.String()})
	}
}

func referenceTo(o appsub.Object) corev1.ObjectReference {
	return corev1.ObjectReference{APIVersion: o.GetAPIVersion(), Kind: o.GetKind(), Namespace: o.GetNamespace(), Name: o.GetName()}
}

// deliverable puts a render in the engine's terms. With reconcile-rate off, drift is reported and not repaired.
func deliverable(rendered *appsub.Rendered, rateOff bool) *delivery.Content {
	c := &delivery.Content{Policy: &rendered.Policy}
	if rateOff {
		c.Policy.Drift = axlev1.DriftReport
	}
	for _, o := range rendered.Objects {
		c.Objects = append(c.Objects, o.Unstructured)
	}
	for _, release := range rendered.Releases {
		if rateOff {
			release.Spec.Policy.Drift = axlev1.DriftReport
		}
		c.Releases = append(c.Releases, delivery.Release{Name: releaseName(release), Spec: release.Spec, Files: release.Archive})
	}
	return c
}

// releaseName follows the Helm release, so that two Subscriptions which want the same one get a conflict, not a fight.
func releaseName(release appsub.Release) string {
	return "subscription." + release.Spec.Policy.Namespace + "." + release.Spec.Helm.Name
}
