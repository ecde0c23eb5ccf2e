package fleet

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/bundle"
)

// workspace is one namespace's clusters, as cached. Nothing in it may be changed.
type workspace struct {
	// clusters are in order of name.
	clusters []*bundle.Cluster
	// groups says of each ClusterGroup what is wrong with it, if anything.
	groups    map[string]error
	schedules []fleetv1.Schedule
}

func (h *hub) workspace(ctx context.Context, namespace string) (*workspace, error) {
	var clusters fleetv1.ClusterList
	if err := h.client.List(ctx, &clusters, client.InNamespace(namespace), client.UnsafeDisableDeepCopy); err != nil {
		return nil, err
	}
	return h.workspaceOf(ctx, namespace, clusters.Items)
}

// workspaceOf is a workspace with only some of its clusters.
func (h *hub) workspaceOf(ctx context.Context, namespace string, clusters []fleetv1.Cluster) (*workspace, error) {
	var groups fleetv1.ClusterGroupList
	var schedules fleetv1.ScheduleList
	here := []client.ListOption{client.InNamespace(namespace), client.UnsafeDisableDeepCopy}
	if err := errors.Join(h.client.List(ctx, &groups, here...), h.client.List(ctx, &schedules, here...)); err != nil {
		return nil, err
	}
	w := &workspace{groups: map[string]error{}, schedules: schedules.Items}
	for i := range clusters {
		w.clusters = append(w.clusters, &bundle.Cluster{Cluster: &clusters[i]})
	}
	slices.SortFunc(w.clusters, func(a, b *bundle.Cluster) int { return strings.Compare(a.Name, b.Name) })
	slices.SortFunc(w.schedules, func(a, b fleetv1.Schedule) int { return strings.Compare(a.Name, b.Name) })
	for i := range groups.Items {
		_, w.groups[groups.Items[i].Name] = bundle.Group(&groups.Items[i], w.clusters)
	}
	return w, nil
}

// windows says of each cluster that a Schedule targets which one keeps it closed, or nothing while any is open.
func (w *workspace) windows(now time.Time) map[*bundle.Cluster]string {
	closedBy := map[*bundle.Cluster]string{}
	for i := range w.schedules {
		// An invalid Schedule never opens, and says why in its own status.
		timetable, _ := bundle.NewTimetable(&w.schedules[i].Spec)
		open, _, _ := timetable.At(now)
		for _, cluster := range w.clusters {
			if _, scheduled := closedBy[cluster]; (open || !scheduled) && timetable.Targets.Matches(cluster) {
				closedBy[cluster] = w.schedules[i].Name
				if open {
					closedBy[cluster] = ""
				}
			}
		}
	}
	return closedBy
}

// doubt says why a bundle's targets cannot be trusted to leave a cluster of this workspace out.
func (w *workspace) doubt(namespace string, spec *fleetv1.BundleSpec) error {
	for _, name := range bundle.Groups(spec) {
		if _, exists := w.groups[name]; !exists {
			return fmt.Errorf("ClusterGroup %s/%s does not exist", namespace, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(w.groups)) {
		if w.groups[name] != nil && bundle.MayUseGroup(spec, name) {
			return fmt.Errorf("ClusterGroup %s/%s has an invalid selector", namespace, name)
		}
	}
	return nil
}

// reach lists the workspaces whose clusters a bundle may target: its own, then those that mappings open to it.
func (h *hub) reach(ctx context.Context, b *fleetv1.Bundle) ([]string, error) {
	var mappings fleetv1.BundleNamespaceMappingList
	if err := h.client.List(ctx, &mappings, client.InNamespace(b.Namespace), client.UnsafeDisableDeepCopy); err != nil {
		return nil, passing{err}
	}
	others := map[string]bool{}
	for _, mapping := range mappings.Items {
		bundles, bundlesErr := metav1.LabelSelectorAsSelector(mapping.BundleSelector)
		selector, namespacesErr := metav1.LabelSelectorAsSelector(mapping.NamespaceSelector)
		if err := errors.Join(bundlesErr, namespacesErr); err != nil {
			return []string{b.Namespace}, fmt.Errorf("BundleNamespaceMapping %s has an invalid selector: %w", mapping.Name, err)
		}
		if !bundles.Matches(labels.Set(b.Labels)) {
			continue
		}
		var namespaces corev1.NamespaceList
		if err := h.client.List(ctx, &namespaces, client.MatchingLabelsSelector{Selector: selector}, client.UnsafeDisableDeepCopy); err != nil {
			return nil, passing{err}
		}
		for i := range namespaces.Items {
			others[namespaces.Items[i].Name] = true
		}
	}
	delete(others, b.Namespace)
	return append([]string{b.Namespace}, slices.Sorted(maps.Keys(others))...), nil
}

func (h *hub) limits(ctx context.Context, namespace string) (*bundle.Limits, error) {
	var restrictions fleetv1.GitRepoRestrictionList
	var policies fleetv1.PolicyList
	here := client.InNamespace(namespace)
	if err := errors.Join(h.client.List(ctx, &restrictions, here), h.client.List(ctx, &policies, here)); err != nil {
		return nil, passing{err}
	}
	return bundle.NewLimits(restrictions.Items, policies.Items), nil
}

// ensureNamespace creates a namespace that the cache does not have.
func (h *hub) ensureNamespace(ctx context.Context, name string, owners ...metav1.OwnerReference) error {
	return ensure(ctx, h.client, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
		Name: name, Labels: map[string]string{fleetv1.ManagedLabel: "true"}, OwnerReferences: owners,
	}})
}

// ensure creates obj, or fills it with the cached object of that name.
func ensure(ctx context.Context, c client.Client, obj client.Object) error {
	if err := c.Get(ctx, client.ObjectKeyFromObject(obj), obj); client.IgnoreNotFound(err) != nil || err == nil {
		return err
	}
	return client.IgnoreAlreadyExists(c.Create(ctx, obj))
}
