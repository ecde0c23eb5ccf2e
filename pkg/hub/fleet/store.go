package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/bundle"
)

var errTaken = errors.New("belongs to something else")

// writeBundle returns a passing error, or else why the bundle cannot be stored.
func (r *gitRepoReconciler) writeBundle(ctx context.Context, in *repoInputs, l *bundle.Loaded, vanished []fleetv1.Bundle, wanted map[string]bool) error {
	next, current := bundleFor(in, l), &fleetv1.Bundle{}
	key := client.ObjectKeyFromObject(next)
	if err := r.fleet.Get(ctx, key, current); client.IgnoreNotFound(err) != nil {
		return passing{err}
	}
	switch {
	case current.UID != "" && current.Labels[fleetv1.RepoLabel] != in.repo.Name:
		return fmt.Errorf("%s: Bundle %s %w", l.ConfigFile, l.Name, errTaken)
	case !current.DeletionTimestamp.IsZero():
		return nil // It is made again once it has gone.
	}
	if next.Spec.ContentsID != "" {
		r.large.put(key, &largeFiles{next.Spec.ContentsID, l.Files})
		defer r.wake(key)
	}
	carryOver(current, next, vanished, wanted)
	err := r.storeBundle(ctx, current, next)
	if err == nil {
		err = r.writeImageScans(ctx, in.repo, current, l.ImageScans)
	}
	switch {
	case apierrors.IsInvalid(err) || apierrors.IsRequestEntityTooLargeError(err):
		return fmt.Errorf("%s: %w", l.ConfigFile, err)
	case err != nil:
		return passing{err}
	}
	return nil
}

// carryOver keeps next as current is if the commit did not change it, and otherwise notes which bundles it may succeed.
func carryOver(current, next *fleetv1.Bundle, vanished []fleetv1.Bundle, wanted map[string]bool) {
	predecessors := slices.DeleteFunc(succeeded(current), func(name string) bool { return wanted[name] })
	if unchanged(current, next) {
		next.Spec = current.Spec
		next.Annotations[fleetv1.ChangedAtAnnotation] = cmp.Or(current.Annotations[fleetv1.ChangedAtAnnotation], next.Annotations[fleetv1.ChangedAtAnnotation])
	} else {
		predecessors = nil
		for i := range vanished {
			if current.UID == "" || slices.Contains(succeeded(current), vanished[i].Name) || sharesFiles(&vanished[i], next) {
				predecessors = append(predecessors, vanished[i].Name)
			}
		}
	}
	if len(predecessors) > 0 {
		next.Annotations[fleetv1.SucceedsAnnotation] = strings.Join(predecessors, ",")
	}
}

// storeBundle makes current, which may not exist, equal to next.
func (h *hub) storeBundle(ctx context.Context, current, next *fleetv1.Bundle) error {
	next.Spec.TargetCustomizationMode = cmp.Or(next.Spec.TargetCustomizationMode, fleetv1.FirstMatch)
	if current.UID == "" {
		*current = *next
		current.Finalizers = []string{finalizer}
		return h.fleet.Create(ctx, current)
	}
	if maps.Equal(current.Labels, next.Labels) && maps.Equal(current.Annotations, next.Annotations) && sameSpec(&current.Spec, &next.Spec) {
		return nil
	}
	current.Labels, current.Annotations, current.Spec = next.Labels, next.Annotations, next.Spec
	return h.fleet.Update(ctx, current)
}

func bundleFor(in *repoInputs, l *bundle.Loaded) *fleetv1.Bundle {
	commit := in.snapshot.Revision
	b := &fleetv1.Bundle{Spec: l.Spec, ObjectMeta: metav1.ObjectMeta{
		Namespace: in.repo.Namespace, Name: l.Name,
		Labels:      sourceLabels(l.Labels, in.repo, fleetv1.RepoLabel),
		Annotations: sourceAnnotations(l.Annotations, in.repo),
	}}
	b.Labels[fleetv1.CommitLabel], b.Annotations[fleetv1.ChangedAtAnnotation] = bundle.JoinName(commit), commit
	b.Spec.TargetCustomizationMode = cmp.Or(b.Spec.TargetCustomizationMode, fleetv1.FirstMatch)
	b.Spec.Resources = l.Files.Resources()
	if listing := bundle.Listing(b.Spec.Resources); len(listing) > maxListedBytes {
		b.Spec.Resources, b.Spec.ContentsID = nil, bundle.ContentName(bundle.Digest(listing))
	}
	return b
}

// sourceLabels are a Bundle's own labels, then its owner's, which a mapping may rest on, then the one that names the owner.
func sourceLabels(own map[string]string, owner client.Object, label string) map[string]string {
	labels := map[string]string{}
	maps.Copy(labels, own)
	maps.Copy(labels, owner.GetLabels())
	delete(labels, fleetv1.RepoLabel)
	delete(labels, fleetv1.HelmOpLabel)
	labels[label] = owner.GetName()
	return labels
}

// sourceAnnotations are a Bundle's own annotations, less those that only the hub sets, with its owner's rollout policy.
func sourceAnnotations(own map[string]string, owner client.Object) map[string]string {
	annotations := map[string]string{}
	maps.Copy(annotations, own)
	delete(annotations, fleetv1.SucceedsAnnotation)
	delete(annotations, fleetv1.RetiredAnnotation)
	if policy := owner.GetAnnotations()[axlev1.RolloutPolicyAnnotation]; policy != "" {
		annotations[axlev1.RolloutPolicyAnnotation] = policy
	}
	return annotations
}

// unchanged tells whether next says nothing new. Within one commit a fetched chart stays as it was first resolved,
// so that a restart does not upgrade it.
func unchanged(current, next *fleetv1.Bundle) bool {
	a, b := current.Spec, next.Spec
	if current.Labels[fleetv1.CommitLabel] == next.Labels[fleetv1.CommitLabel] {
		fetched := func(r fleetv1.BundleResource) bool { return bundle.Fetched(r.Name) }
		a.Resources, b.Resources = slices.DeleteFunc(slices.Clone(a.Resources), fetched), slices.DeleteFunc(slices.Clone(b.Resources), fetched)
	}
	return current.UID != "" && sameSpec(&a, &b)
}

// sameSpec compares specs as they are stored, where an empty list is absent and the keys of values are sorted.
func sameSpec(a, b *fleetv1.BundleSpec) bool { return fingerprint(a) == fingerprint(b) }

func sharesFiles(a, b *fleetv1.Bundle) bool {
	contents := map[string]bool{}
	for _, resource := range a.Spec.Resources {
		contents[resource.Content] = resource.Content != ""
	}
	return a.Spec.ContentsID != "" || b.Spec.ContentsID != "" ||
		slices.ContainsFunc(b.Spec.Resources, func(r fleetv1.BundleResource) bool { return contents[r.Content] })
}
