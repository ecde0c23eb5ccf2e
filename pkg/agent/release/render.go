package release

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/agent/applier"
	"github.com/axlefleet/axle/pkg/payload"
	"github.com/axlefleet/axle/pkg/render"
)

const (
	firstSetback = 250 * time.Millisecond
	lastSetback  = time.Minute
)

// setback is a failure to fetch or render. Every change to an object brings a
// pass, and those must not each fetch the payload again.
type setback struct {
	attempt string
	err     error
	pause   time.Duration
	until   time.Time
}

type rendering struct {
	*render.Result
	source *render.Source
}

// render fetches and renders the payload, and checks that all of it may be deployed.
func (r *run) render(ctx context.Context, inputs string, revision int, upgrade bool) (*rendering, error) {
	s := &r.setback
	if attempt := applier.Digest(inputs, r.release.Generation); s.attempt != attempt {
		*s = setback{attempt: attempt}
	} else if time.Now().Before(s.until) {
		r.retryAfter(time.Until(s.until))
		return nil, s.err
	}
	rendered, err := r.tryRender(ctx, render.Cluster{Revision: revision, Upgrade: upgrade})
	// These end with a change to a watched object, which must be acted on at once.
	if reason := applier.ReasonOf(err, ""); err != nil && reason != axlev1.WorkReasonWaiting && reason != axlev1.WorkReasonConflict {
		s.err, s.pause = err, min(max(2*s.pause, firstSetback), lastSetback)
		s.until = time.Now().Add(s.pause)
		r.retryAfter(s.pause)
	}
	return rendered, err
}

func (r *run) tryRender(ctx context.Context, cluster render.Cluster) (*rendering, error) {
	spec := r.release.Spec
	files, err := r.fetch(ctx)
	if err != nil {
		return nil, err
	}
	source, err := render.Load(files, spec, r.values.documents...)
	if err != nil {
		return nil, r.renderFault(err)
	}
	if spec.Chart != "" {
		if err := r.installCRDs(ctx, source.CRDs); err != nil {
			return nil, err
		}
		if cluster.Capabilities, err = capabilities(r.applier.Discovery, source.Chart); err != nil {
			return nil, fmt.Errorf("reading the cluster's capabilities: %w", err)
		}
		cluster.Lookup = func(apiVersion, kind, namespace, name string) (map[string]any, error) {
			return r.pass.Lookup(ctx, schema.FromAPIVersionAndKind(apiVersion, kind), namespace, name)
		}
	}
	result, err := source.Render(cluster)
	if err != nil {
		return nil, r.renderFault(err)
	}
	if spec.Helm == nil {
		return &rendering{result, source}, nil
	}
	// A Helm release is deployed whole or not at all.
	r.stamp(result.Objects)
	return &rendering{result, source}, cmp.Or(r.checkHooks(result.Hooks), r.pass.Check(ctx, r.pass.Resolve(result.Objects)))
}

func (r *run) renderFault(err error) error {
	return fault(axlev1.ReleaseReasonRenderFailed, "%s", r.values.redact(err.Error()))
}

func (r *run) fetch(ctx context.Context) (payload.Files, error) {
	digest := r.release.Spec.Payload
	files, err := payload.Unpack(digest, func(name string) (*axlev1.Payload, error) {
		ctx, cancel := context.WithTimeout(ctx, requestTimeout)
		defer cancel()
		chunk := &axlev1.Payload{}
		return chunk, r.hub.Get(ctx, client.ObjectKey{Name: name}, chunk)
	})
	switch {
	case errors.Is(err, payload.ErrInvalid):
		return nil, fault(axlev1.ReleaseReasonRenderFailed, "Payload %.12s: %w", digest, err)
	case err != nil:
		return nil, fault(axlev1.ReleaseReasonPayloadUnavailable, "reading Payload %.12s from the hub: %w", digest, err)
	}
	return files, nil
}

// installCRDs creates the chart's CRDs that are missing. As with Helm, they are never changed or removed.
func (r *run) installCRDs(ctx context.Context, crds []*unstructured.Unstructured) error {
	var missing []*applier.Object
	for _, crd := range crds {
		// One by one, since subcharts may each bring the same.
		o := r.pass.Resolve([]*unstructured.Unstructured{crd})[0]
		if o.Resource != "" {
			live, err := r.pass.Find(ctx, o.Ref)
			if err != nil {
				return err
			}
			// Its own may not be established yet.
			if live != nil && !r.pass.Claims(live) || slices.ContainsFunc(missing, func(m *applier.Object) bool { return m.Ref == o.Ref }) {
				continue
			}
		}
		o.Strategy, o.Keep = workv1.UpdateStrategyTypeCreateOnly, true
		missing = append(missing, o)
	}
	return r.pass.Apply(ctx, missing).Health().Err()
}

// The marks by which Helm knows a release's objects.
const (
	managedByLabel      = "app.kubernetes.io/managed-by"
	nameAnnotation      = "meta.helm.sh/release-name"
	namespaceAnnotation = "meta.helm.sh/release-namespace"
)

func (r *run) stamp(manifests []*unstructured.Unstructured) {
	for _, m := range manifests {
		setMetadata(m, "labels", managedByLabel, "Helm")
		setMetadata(m, "annotations", nameAnnotation, r.release.Spec.Helm.Name)
		setMetadata(m, "annotations", namespaceAnnotation, r.pass.Namespace())
	}
}

func setMetadata(obj *unstructured.Unstructured, field, key, value string) {
	if unstructured.SetNestedField(obj.Object, value, "metadata", field, key) != nil {
		// The field is null. A manifest whose metadata is no map is refused for having no name.
		_ = unstructured.SetNestedStringMap(obj.Object, map[string]string{key: value}, "metadata", field)
	}
}

// recognizes is true of an object that Helm itself made for this release.
func (r *run) recognizes(live *unstructured.Unstructured) bool {
	helm, annotations := r.release.Spec.Helm, live.GetAnnotations()
	return helm != nil && !r.foreign && annotations[nameAnnotation] == helm.Name && annotations[namespaceAnnotation] == r.pass.Namespace()
}
