package components

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/deploy"
	"github.com/axlefleet/axle/pkg/hub/delivery"
	"github.com/axlefleet/axle/pkg/payload"
	"github.com/axlefleet/axle/pkg/source"
)

// fetchError is a fault of a chart's source, as opposed to one of the settings.
type fetchError struct{ error }

func (e fetchError) Unwrap() error { return e.error }

// deliver sends what can be had, and sets the fault of each component whose chart cannot.
func (r *reconciler) deliver(ctx context.Context, stored *config, wanted []component) (delivery.Summary, error) {
	sources := r.sources.Begin(client.ObjectKeyFromObject(stored))
	defer sources.End()
	if !slices.ContainsFunc(wanted, func(c component) bool { return c.name != "" }) {
		return delivery.Summary{}, r.remove(ctx, stored)
	}
	content := &delivery.Content{}
	for i := range wanted {
		if c := &wanted[i]; c.fault == nil {
			if err := r.ensureSecret(ctx, c.secret); err != nil {
				return delivery.Summary{}, err
			}
			c.fault = c.addTo(content, sources)
		}
	}
	selection, err := r.engine.Select(ctx, stored, delivery.Selector{Local: true})
	if err != nil {
		return delivery.Summary{}, err
	}
	plan := delivery.Plan{Owner: stored, WorkName: workName, Selection: selection, Content: content}
	// One that was never deployed holds up no other. One that was must not be taken for unwanted.
	held, err := r.faultyButDeployed(ctx, selection, wanted)
	switch empty := len(content.Objects)+len(content.Releases) == 0; {
	case err != nil:
		return delivery.Summary{}, err
	case held != nil && errors.Is(held.fault, source.ErrPending):
		// As after a restart. Saying so would be a write that the next pass undoes.
		return delivery.Summary{}, source.ErrPending
	case held != nil:
		plan.Content, plan.SourceErr = nil, held.fault
	case empty && selection.Err != nil:
		return delivery.Summary{}, nil
	case empty:
		return delivery.Summary{}, r.remove(ctx, stored)
	}
	if err := r.holdDeletion(ctx, stored, true); err != nil {
		return delivery.Summary{}, err
	}
	return r.engine.Sync(ctx, plan)
}

func (r *reconciler) remove(ctx context.Context, stored *config) error {
	if !controllerutil.ContainsFinalizer(stored, finalizer) {
		return nil
	}
	if _, err := r.engine.Remove(ctx, stored); err != nil {
		return err
	}
	return r.holdDeletion(ctx, stored, false)
}

func (c *component) addTo(content *delivery.Content, sources *source.Pass) error {
	if content.Objects = append(content.Objects, c.objects...); c.chart == nil {
		return nil
	}
	var files *payload.Archive
	snapshot, err := sources.Get(source.Request{Spec: c.chart.source})
	if snapshot != nil {
		files, err = payload.PackFS(snapshot)
	}
	if err != nil {
		return fetchError{fmt.Errorf("chart of %s: %w", c.chart.key, err)}
	}
	text, err := json.Marshal(c.chart.values)
	if err != nil {
		return err
	}
	content.Releases = append(content.Releases, delivery.Release{Name: c.name, Files: files, Spec: axlev1.ReleaseSpec{
		Chart:  ".",
		Helm:   &axlev1.ReleaseHelm{Name: c.name, Values: &runtime.RawExtension{Raw: text}},
		Policy: axlev1.ApplyPolicy{Namespace: deploy.HubNamespace},
	}})
	return nil
}

// faultyButDeployed reads the work live, since the cache drops its manifests.
func (r *reconciler) faultyButDeployed(ctx context.Context, selection delivery.Selection, wanted []component) (*component, error) {
	faulty := slices.DeleteFunc(slices.Clone(wanted), func(c component) bool { return c.fault == nil || c.name == "" })
	if len(faulty) == 0 || len(selection.Clusters) == 0 {
		return nil, nil
	}
	var work workv1.ManifestWork
	if err := r.mgr.GetAPIReader().Get(ctx, client.ObjectKey{Namespace: selection.Clusters[0], Name: workName}, &work); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	for _, manifest := range work.Spec.Workload.Manifests {
		var sent metav1.PartialObjectMetadata
		if err := json.Unmarshal(manifest.Raw, &sent); err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(faulty, func(c component) bool { return strings.HasPrefix(sent.Name, c.name) }); i >= 0 {
			return &faulty[i], nil
		}
	}
	return nil, nil
}

// ensureSecret never changes or deletes a Secret: a database that outlives its release still has that password.
func (r *reconciler) ensureSecret(ctx context.Context, want *secret) error {
	if want == nil {
		return nil
	}
	stored := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: deploy.HubNamespace, Name: want.name}}
	err := r.client.Get(ctx, client.ObjectKeyFromObject(stored), stored)
	if apierrors.IsNotFound(err) {
		stored.StringData = map[string]string{want.randomKey: rand.Text()}
		maps.Copy(stored.StringData, want.fixed)
		err = r.client.Create(ctx, stored)
	}
	if err != nil {
		return fmt.Errorf("making Secret %s: %w", want.name, err)
	}
	return nil
}
