package fleet

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/bundle"
	"github.com/axlefleet/axle/pkg/kube"
)

const parallelWrites = 32

// bundleOf names the Bundle that obj is, or is a BundleDeployment of.
func bundleOf(obj client.Object) client.ObjectKey {
	if _, isView := obj.(*fleetv1.BundleDeployment); isView {
		return client.ObjectKey{Namespace: obj.GetLabels()[fleetv1.BundleNamespaceLabel], Name: obj.GetName()}
	}
	return client.ObjectKeyFromObject(obj)
}

// clusterOf is the "workspace/name" of a BundleDeployment's cluster.
func clusterOf(view *fleetv1.BundleDeployment) string {
	return view.Labels[fleetv1.ClusterNamespaceLabel] + "/" + view.Labels[fleetv1.ClusterLabel]
}

// ofViews indexes only the BundleDeployments that are in their cluster's namespace. Anyone who may write one elsewhere
// could label it as another workspace's.
func ofViews(keys client.IndexerFunc) client.IndexerFunc {
	return func(view client.Object) []string {
		workspace, cluster, _ := strings.Cut(view.GetAnnotations()[handleAnnotation], "/")
		if view.GetNamespace() != bundle.ClusterNamespace(workspace, cluster) {
			return nil
		}
		return keys(view)
	}
}

// views returns a Bundle's BundleDeployments, as cached, by the ManagedCluster's name.
func (r *bundleReconciler) views(ctx context.Context, b *fleetv1.Bundle) (map[string]*fleetv1.BundleDeployment, error) {
	var list fleetv1.BundleDeploymentList
	if err := r.fleet.List(ctx, &list, client.MatchingFields{byBundle: bundleOf(b).String()}, client.UnsafeDisableDeepCopy); err != nil {
		return nil, err
	}
	return viewsByCluster(&list), nil
}

func viewsByCluster(list *fleetv1.BundleDeploymentList) map[string]*fleetv1.BundleDeployment {
	views := make(map[string]*fleetv1.BundleDeployment, len(list.Items))
	for i := range list.Items {
		if cluster := list.Items[i].Annotations[fleetv1.ManagedClusterAnnotation]; cluster != "" {
			views[cluster] = &list.Items[i]
		}
	}
	return views
}

// writeViews brings the BundleDeployments in line with the works, and then the Content in line with them.
func (r *bundleReconciler) writeViews(ctx context.Context, p *plan, seen map[string]*sighting, views map[string]*fleetv1.BundleDeployment) error {
	var writes []func() error
	for cluster, current := range views {
		if s := seen[cluster]; s == nil || s.view == nil || s.view.Namespace != current.Namespace {
			writes = append(writes, func() error { return r.deleteView(ctx, current) })
		}
	}
	users := 0
	for cluster, s := range seen {
		if s.view == nil {
			continue
		}
		if p.compiled != nil && slices.Contains(contentsOf(s.view), p.compiled.Content) {
			users++
		}
		if current := views[cluster]; current == nil || current.Namespace != s.view.Namespace {
			writes = append(writes, func() error { return r.createView(ctx, cluster, s.view) })
		} else if !sameView(current, s.view) {
			// The client decodes its answer into what it is given, and parts of a view are shared.
			writes = append(writes, func() error { return r.fleet.Update(ctx, s.view.DeepCopy()) })
		}
	}
	if err := kube.Each(parallelWrites, writes, func(write func() error) error { return write() }); err != nil || users == 0 {
		return err
	}
	return r.writeContent(ctx, p, users)
}

func sameView(a, b *fleetv1.BundleDeployment) bool {
	return maps.Equal(a.Labels, b.Labels) && equality.Semantic.DeepEqual(&a.Status, &b.Status) &&
		// An empty option and an absent one are stored alike.
		(equality.Semantic.DeepEqual(&a.Spec, &b.Spec) || fingerprint(&a.Spec) == fingerprint(&b.Spec))
}

func (r *bundleReconciler) createView(ctx context.Context, cluster string, view *fleetv1.BundleDeployment) error {
	other := &fleetv1.BundleDeployment{}
	if r.client.Get(ctx, client.ObjectKeyFromObject(view), other) == nil && bundleOf(other) != bundleOf(view) {
		// A namesake from another workspace has the view. The agent reports any clash between their releases.
		return nil
	}
	managed := &clusterv1.ManagedCluster{}
	if err := r.client.Get(ctx, client.ObjectKey{Name: cluster}, managed, client.UnsafeDisableDeepCopy); err != nil || !managed.DeletionTimestamp.IsZero() {
		return client.IgnoreNotFound(err)
	}
	if err := r.ensureNamespace(ctx, view.Namespace, ownedBy(managed)); err != nil {
		return err
	}
	err := r.fleet.Create(ctx, view.DeepCopy())
	if apierrors.IsAlreadyExists(err) && other.ResourceVersion != "" {
		// Fleet's own controller left it.
		replacement := view.DeepCopy()
		replacement.ResourceVersion = other.ResourceVersion
		return r.fleet.Update(ctx, replacement)
	}
	return err
}

func (r *bundleReconciler) deleteView(ctx context.Context, view *fleetv1.BundleDeployment) error {
	return client.IgnoreNotFound(r.fleet.Delete(ctx, view.DeepCopy()))
}

func (r *bundleReconciler) writeContent(ctx context.Context, p *plan, users int) error {
	c := p.compiled
	if err := r.fleet.Get(ctx, client.ObjectKey{Name: c.Content}, &fleetv1.Content{}, client.UnsafeDisableDeepCopy); !apierrors.IsNotFound(err) {
		return err
	}
	content := &fleetv1.Content{ObjectMeta: metav1.ObjectMeta{Name: c.Content}, SHA256Sum: c.digest, Status: fleetv1.ContentStatus{ReferenceCount: users}}
	if spec := &p.bundle.Spec; spec.ContentsID == "" && spec.HelmOpOptions == nil {
		if packed := bundle.Compress(bundle.Listing(spec.Resources)); len(packed) <= maxListedBytes {
			content.Content = packed
		}
	}
	return client.IgnoreAlreadyExists(r.fleet.Create(ctx, content))
}

// viewOf is the BundleDeployment for a cluster, less its status. Current is nil if there is none yet.
func (p *plan) viewOf(s *sighting, pinned bool, current *fleetv1.BundleDeployment) *fleetv1.BundleDeployment {
	view, handle := &fleetv1.BundleDeployment{}, p.handles[s.Name]
	if current != nil {
		*view = *current
	}
	if handle != nil {
		if namespace := bundle.ClusterNamespace(handle.Namespace, handle.Name); namespace != view.Namespace {
			view.ObjectMeta = metav1.ObjectMeta{Namespace: namespace, Name: p.bundle.Name, Annotations: map[string]string{
				fleetv1.ManagedClusterAnnotation: s.Name, handleAnnotation: client.ObjectKeyFromObject(handle).String(),
			}}
		}
		view.Labels = p.viewLabels(handle)
		view.Spec.Paused, view.Spec.OffSchedule = p.bundle.Spec.Paused || handle.Spec.Paused, p.offSchedule[s.Name]
	}
	spec, wanted := &view.Spec, p.deployments[s.Name]
	spec.DependsOn = p.bundle.Spec.DependsOn
	if wanted != nil {
		spec.StagedDeploymentID, spec.StagedOptions = wanted.ID, withoutValues(wanted.Options)
	}
	switch {
	case s.Current && pinned:
		spec.DeploymentID = "revision-" + s.Revision
	case s.Current && wanted != nil:
		spec.DeploymentID, spec.Options, spec.CorrectDrift, spec.ValuesHash = wanted.ID, spec.StagedOptions, wanted.Options.CorrectDrift, ""
		if values := wanted.Release.Helm.Values; values != nil {
			spec.ValuesHash = bundle.Digest(values.Raw)
		}
	default:
		spec.DeploymentID = cmp.Or(spec.DeploymentID, "revision-"+s.Revision)
	}
	return view
}

func (p *plan) viewLabels(handle *bundle.Cluster) map[string]string {
	labels := map[string]string{}
	maps.Copy(labels, p.bundle.Labels)
	maps.Copy(labels, map[string]string{
		fleetv1.BundleLabel: bundle.JoinName(p.bundle.Name), fleetv1.BundleNamespaceLabel: p.bundle.Namespace,
		fleetv1.ClusterLabel: bundle.JoinName(handle.Name), fleetv1.ClusterNamespaceLabel: handle.Namespace,
		fleetv1.ManagedLabel: "true",
	})
	if p.Revision != "" {
		// Otherwise every commit would rewrite every view of the repository.
		labels[fleetv1.CommitLabel] = bundle.JoinName(p.Revision)
	}
	return labels
}

// withoutValues keeps Helm values, which may be secret, out of a view.
func withoutValues(options bundle.Options) bundle.Options {
	if options.Helm != nil {
		options.Helm = new(*options.Helm)
		options.Helm.Values, options.Helm.TemplateValues = nil, nil
	}
	return options
}

func ownedBy(cluster *clusterv1.ManagedCluster) metav1.OwnerReference {
	return metav1.OwnerReference{APIVersion: clusterv1.GroupVersion.String(), Kind: "ManagedCluster", Name: cluster.Name, UID: cluster.UID}
}
