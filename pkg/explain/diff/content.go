package diff

import (
	"encoding/json"
	"fmt"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/explain"
	"github.com/axlefleet/axle/pkg/hub/delivery"
	"github.com/axlefleet/axle/pkg/render"
)

// contents turns what a cluster is sent into objects. It is safe for concurrent use.
type contents struct {
	// rendered holds a func() ([]*unstructured.Unstructured, error) for each set of a Release's inputs.
	// Rendering them once also keeps a chart's random values from showing as changes.
	rendered sync.Map
}

// changes lists what it takes to get from one content, which may be nil, to another.
func (c *contents) changes(from, to *delivery.Content, hide bool) ([]Object, error) {
	if from != nil && fingerprint(from) == fingerprint(to) {
		return nil, nil
	}
	is, err := c.objects(to)
	if err != nil {
		return nil, err
	}
	was, err := c.objects(from)
	if err != nil || from == nil {
		return objectSet{}.changesTo(is, hide), nil //nolint:nilerr // What does not render now has put nothing there.
	}
	changes := was.changesTo(is, hide)
	if fields := fieldsOf(settings(from), settings(to), false); len(fields) > 0 {
		changes = append(changes, Object{Action: Change, Ref: explain.Ref{Kind: "delivery", Name: "settings"}, Fields: fields})
	} else if len(changes) == 0 && len(to.Releases) > 0 {
		changes = []Object{{Action: Change, Ref: explain.Ref{Kind: "delivery", Name: "revision"}, Note: "the same objects are sent again"}}
	}
	return changes, nil
}

func fingerprint(content *delivery.Content) string {
	parts := []any{content.Objects, content.Work, content.Policy}
	for _, release := range content.Releases {
		parts = append(parts, release.Name, release.Spec, release.Files.Digest)
	}
	return encode(parts)
}

func (c *contents) objects(content *delivery.Content) (objectSet, error) {
	set := objectSet{}
	if content == nil {
		return set, nil
	}
	set.add(content.Objects...)
	for i, raw := range content.Work.Workload.Manifests {
		obj := &unstructured.Unstructured{}
		if err := json.Unmarshal([]byte(encode(raw)), &obj.Object); err != nil {
			return nil, fmt.Errorf("manifest %d: %w", i, err)
		}
		set.add(obj)
	}
	for _, release := range content.Releases {
		spec := release.Spec
		inputs := encode([]any{release.Files.Digest, spec.Chart, spec.Kustomize, spec.Helm, spec.Policy.Namespace})
		once, _ := c.rendered.LoadOrStore(inputs, sync.OnceValues(func() ([]*unstructured.Unstructured, error) { return renderRelease(release) }))
		objects, err := once.(func() ([]*unstructured.Unstructured, error))()
		if err != nil {
			return nil, err
		}
		set.add(objects...)
	}
	return set, nil
}

// renderRelease renders as helm template does: with no cluster to look things up in.
func renderRelease(release delivery.Release) ([]*unstructured.Unstructured, error) {
	files, err := release.Files.Files()
	if err != nil {
		return nil, err
	}
	result, err := render.Release(files, release.Spec, render.Cluster{})
	if err != nil {
		return nil, err
	}
	objects, err := result.WithHooks()
	return append(objects, result.CRDs...), err
}

// settings are how a content is applied, apart from its objects and from what only names its revision.
func settings(content *delivery.Content) map[string]any {
	work, releases := content.Work, map[string]axlev1.ReleaseSpec{}
	work.Workload = workv1.ManifestsTemplate{}
	for _, release := range content.Releases {
		spec := release.Spec
		spec.Labels, spec.DefaultLabels, spec.Annotations, spec.Succeeds = nil, nil, nil, nil
		if spec.Helm != nil {
			spec.Helm = new(*spec.Helm)
			spec.Helm.Values, spec.Helm.ChartAnnotations, spec.Helm.ChartVersion = nil, nil, ""
		}
		releases[release.Name] = spec
	}
	var fields map[string]any
	_ = json.Unmarshal([]byte(encode(map[string]any{"work": work, "policy": content.Policy, "releases": releases})), &fields) // It has just been encoded.
	return fields
}

// holdsSecrets tells whether an owner's values come from a Secret, and so may put one into any object.
func holdsSecrets(owner client.Object) bool {
	b, isBundle := owner.(*fleetv1.Bundle)
	return isBundle && b.Spec.ValuesHash != ""
}
