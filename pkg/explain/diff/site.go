package diff

import (
	"context"
	"fmt"
	"slices"
	"sync"

	hivev1 "github.com/openshift/hive/apis/hive/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	sitev1 "github.com/axlefleet/axle/apis/siteconfig/v1alpha1"
	"github.com/axlefleet/axle/pkg/explain"
	"github.com/axlefleet/axle/pkg/manifest"
	"github.com/axlefleet/axle/pkg/site"
)

var (
	siteKind      = sitev1.GroupVersion.WithKind("ClusterInstance")
	configMapKind = corev1.SchemeGroupVersion.WithKind("ConfigMap")
	imageSetKind  = hivev1.SchemeGroupVersion.WithKind("ClusterImageSet")
	clusterKind   = schema.GroupVersionKind{Group: clusterv1.GroupName, Version: "v1", Kind: "ManagedCluster"}
)

// siteChange is what would happen to one site.
type siteChange struct {
	// group is nil if nothing would.
	group *alike
	// cluster is its ManagedCluster as rendered, if that would be written, and applied is what it was rendered as before.
	cluster, applied map[string]any
	err              error
}

// compareSites renders the sites whose spec, templates or release change, and lays their ManagedClusters over the hub's.
func (c *comparison) compareSites(ctx context.Context, _ Proposal) error {
	sites, err := c.affectedSites(ctx)
	if err != nil {
		return err
	}
	before, after := &renderer{view: c.before}, &renderer{view: c.after}
	changes := manifest.Map(sites, func(ci *sitev1.ClusterInstance) siteChange { return compareSite(ctx, before, after, ci) })
	for i, change := range changes {
		if change.err != nil {
			return fmt.Errorf("%s: %w", refOf(siteKind.Kind, sites[i]), change.err)
		}
		if change.group != nil {
			c.join(change.group, sites[i].Name)
		}
		if change.cluster != nil {
			if err := c.layCluster(ctx, sites[i].Spec.ClusterName, change); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *comparison) layCluster(ctx context.Context, name string, change siteChange) error {
	if _, err := c.before.all(ctx, clusterKind, ""); apierrors.IsForbidden(err) {
		c.gap("what the sites' clusters gain and lose is not known, as you may not list ManagedClusters")
		return nil
	}
	key, e := client.ObjectKey{Name: name}, &edit{kind: clusterKind}
	if e.before, e.err = c.after.find(ctx, clusterKind, key); e.err != nil {
		return e.err
	}
	if err := e.apply(c.after.Scheme(), change.cluster, change.applied); err != nil {
		return fmt.Errorf("ManagedCluster %s: %w", name, err)
	}
	c.after.put(clusterKind, key, e.after)
	return nil
}

func (c *comparison) affectedSites(ctx context.Context) (sites []*sitev1.ClusterInstance, err error) {
	laid := c.after.laid
	var candidates []client.Object
	if len(laid[configMapKind])+len(laid[imageSetKind]) > 0 {
		if candidates, err = c.visible(ctx, &sitev1.ClusterInstance{}); err != nil {
			return nil, err
		}
	} else {
		for _, obj := range laid[siteKind] {
			candidates = append(candidates, obj)
		}
	}
	for _, obj := range candidates {
		ci := obj.(*sitev1.ClusterInstance)
		if laid[siteKind][client.ObjectKeyFromObject(ci)] != nil || laid[imageSetKind][client.ObjectKey{Name: ci.Spec.ClusterImageSetNameRef}] != nil ||
			slices.ContainsFunc(site.TemplateReferences(ci), func(ref site.Reference) bool { return laid[configMapKind][keyOf(ref)] != nil }) {
			sites = append(sites, ci)
		}
	}
	return sites, nil
}

func keyOf(ref site.Reference) client.ObjectKey {
	return client.ObjectKey{Namespace: ref.Namespace, Name: ref.Name}
}

func compareSite(ctx context.Context, before, after *renderer, ci *sitev1.ClusterInstance) (change siteChange) {
	found, err := before.find(ctx, siteKind, client.ObjectKeyFromObject(ci))
	if err != nil {
		return siteChange{err: err}
	}
	old, _ := found.(*sitev1.ClusterInstance)
	g, was := Group{Action: Add, Scope: Sites, Subject: explain.Ref{Kind: siteKind.Kind}}, &site.Rendering{}
	var memo site.Memo
	if old == ci {
		memo = site.Memo{}
	}
	if old != nil {
		g.Action = Change
		if rendering, _, err := before.render(ctx, old, old, memo); err != nil {
			return siteChange{err: err}
		} else if rendering != nil {
			was = rendering
		}
	}
	is, fault, err := after.render(ctx, ci, old, memo)
	if err != nil {
		return siteChange{err: err}
	}
	if _, paused := ci.Annotations[sitev1.PausedAnnotation]; paused {
		g.Note = "paused, so nothing changes until it is resumed"
	}
	if fault != nil {
		g.Action, g.Note = Stall, fault.Error()
	} else if change.plan(&g, ci, was, is); len(g.Objects) == 0 {
		return change
	}
	if old != nil && ci.Spec.Reinstall != nil && (old.Spec.Reinstall == nil || old.Spec.Reinstall.Generation != ci.Spec.Reinstall.Generation) {
		g.Action, g.Note = Remove, "a reinstall is requested: its objects are deleted and its hosts imaged again"
	}
	change.group = newAlike(g, ownNames(ci)...)
	return change
}

// ownNames are the names that tell a site from its like, longest first.
func ownNames(ci *sitev1.ClusterInstance) []string {
	names := []string{ci.Spec.ClusterName, ci.Name, ci.Namespace}
	for i := range ci.Spec.Nodes {
		names = append(names, ci.Spec.Nodes[i].HostName)
	}
	slices.SortStableFunc(names, func(a, b string) int { return len(b) - len(a) })
	return names
}

// plan runs the controller's planner, with what was last rendered standing for the live objects.
func (change *siteChange) plan(g *Group, ci *sitev1.ClusterInstance, was, is *site.Rendering) {
	inventory, live := site.NewInventory(ci.Status.ManifestsRendered), map[site.Key]*site.Live{}
	for _, object := range slices.Concat(is.Objects, was.Objects) {
		if inventory.WasApplied(object.Key) {
			live[object.Key] = &site.Live{Unstructured: object.Unstructured, Made: true, Settled: inventory[object.Key].Digest}
		}
	}
	plan := site.NewPlan(ci, &ci.Status, inventory, is, live)
	note := func(action Action, key site.Key, note string, fields ...Field) {
		g.Objects = append(g.Objects, Object{Action: action, Ref: explain.Ref{Kind: key.Kind, Namespace: key.Namespace, Name: key.Name}, Note: note, Fields: fields})
	}
	defer func() { sortObjects(g.Objects) }()
	for key, refusal := range plan.Refusals {
		g.Action = Stall
		note(Stall, key, refusal)
	}
	if g.Action == Stall {
		return
	}
	for _, write := range plan.Writes {
		var applied map[string]any
		if write.Live == nil {
			note(Add, write.Key, "")
		} else if applied = write.Live.Object; write.Volatile {
			note(Change, write.Key, "its template gives other values at each run")
		} else {
			note(Change, write.Key, "", fieldsOf(applied, write.Object.Object, false)...)
		}
		if write.Key.GroupKind == site.ManagedCluster && write.Key.Name == ci.Spec.ClusterName {
			change.cluster, change.applied = write.Object.Object, applied
		}
	}
	for _, removal := range plan.Removals {
		note(Remove, removal.Key, "")
	}
	for key, drift := range plan.Drift {
		if inventory[key].Message == "" {
			note(Stall, key, drift)
		}
	}
}

// renderer renders sites from one view of the hub. It is safe for concurrent use.
type renderer struct {
	*view
	// parsed holds, for each ConfigMap, a func() (*site.Templates, error).
	parsed sync.Map
}

// render returns a site's objects or the fault that the hub would report. What known refers to is taken to exist.
func (r *renderer) render(ctx context.Context, ci, known *sitev1.ClusterInstance, memo site.Memo) (_ *site.Rendering, fault, err error) {
	inputs := site.Inputs{Templates: map[sitev1.Reference]*site.Templates{}, Memo: memo}
	// Which further kinds the hub allows is not known here; those that it has applied for this site it does.
	for key := range site.NewInventory(ci.Status.ManifestsRendered) {
		inputs.ExtraKinds = append(inputs.ExtraKinds, key.GroupKind)
	}
	for _, ref := range site.TemplateReferences(ci) {
		found, err := r.find(ctx, configMapKind, keyOf(ref))
		if _, builtIn := site.DefaultTemplates(ref.Name); err != nil && (!builtIn || !apierrors.IsForbidden(err)) {
			return nil, nil, err
		}
		if configMap, exists := found.(*corev1.ConfigMap); exists {
			parse, _ := r.parsed.LoadOrStore(keyOf(ref), sync.OnceValues(func() (*site.Templates, error) {
				return site.ParseTemplates(ref.Namespace, ref.Name, configMap.Data)
			}))
			if inputs.Templates[sitev1.Reference{Namespace: ref.Namespace, Name: ref.Name}], fault = parse.(func() (*site.Templates, error))(); fault != nil {
				return nil, fault, nil
			}
		}
	}
	found, err := r.find(ctx, imageSetKind, client.ObjectKey{Name: ci.Spec.ClusterImageSetNameRef})
	if set, exists := found.(*hivev1.ClusterImageSet); exists {
		inputs.ReleaseImage = set.Spec.ReleaseImage
	} else if err != nil && !meta.IsNoMatchError(err) && !apierrors.IsForbidden(err) {
		return nil, nil, err
	}
	rendering, fault := site.Render(ci, inputs)
	if fault == nil && ci != known {
		fault = r.missing(ctx, ci, known, rendering)
	}
	return rendering, fault, nil
}

// missing is the fault of the first new reference that is known not to resolve.
func (r *renderer) missing(ctx context.Context, ci, known *sitev1.ClusterInstance, rendering *site.Rendering) error {
	var old []site.Reference
	if known != nil {
		old = site.References(known)
	}
	for _, ref := range site.References(ci) {
		kind := corev1.SchemeGroupVersion.WithKind(ref.Kind)
		if ref.Kind == imageSetKind.Kind {
			kind = imageSetKind
		}
		same := func(other site.Reference) bool { return other.Kind == ref.Kind && keyOf(other) == keyOf(ref) }
		if ref.Name == "" || slices.ContainsFunc(old, same) || rendering.Provides(ref) {
			continue
		}
		if found, err := r.find(ctx, kind, keyOf(ref)); found == nil && err == nil {
			return ref.Missing()
		}
	}
	return nil
}
