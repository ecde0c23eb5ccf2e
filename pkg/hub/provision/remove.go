package provision

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/apis/siteconfig/v1alpha1"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/site"
)

// unwatchedPoll paces the wait for the deletion of an object that no site owns, and that is therefore not watched.
const unwatchedPoll = 2 * time.Second

// finalize takes away a deleted site's objects, and then lets it go.
func (p *pass) finalize(ctx context.Context) error {
	if !slices.Contains(p.ci.Finalizers, v1alpha1.Finalizer) {
		p.gone = true
		return nil
	}
	waiting, err := p.tearDown(ctx, site.Owned(p.ci, p.inventory, p.live), nil)
	if err != nil {
		p.fail(v1alpha1.ConditionApplied, err.Error())
		return err
	}
	if waiting != "" {
		p.setCondition(&p.status.Conditions, v1alpha1.ConditionApplied, false, v1alpha1.ReasonInProgress, waiting)
		return nil
	}
	p.gone = true
	return client.IgnoreNotFound(p.patchInstance(ctx, false, nil))
}

// tearDown removes objects, and drops from the inventory all that is gone and not to be kept.
func (p *pass) tearDown(ctx context.Context, removals []site.Removal, keep func(site.Key) bool) (waiting string, err error) {
	remaining := make(map[site.Key]bool, len(removals))
	for _, removal := range removals {
		remaining[removal.Key] = true
	}
	maps.DeleteFunc(p.inventory, func(key site.Key, _ v1alpha1.ManifestReference) bool {
		return !remaining[key] && (keep == nil || !keep(key))
	})
	return p.remove(ctx, removals)
}

// remove starts on the highest wave, and says what it waits for. Each object that goes brings another pass.
func (p *pass) remove(ctx context.Context, removals []site.Removal) (waiting string, err error) {
	wave := site.LastWave(removals)
	if len(wave) == 0 {
		return "", nil
	}
	errs := kube.InParallel(parallelWrites, wave, func(_ int, removal site.Removal) error { return p.removeOne(ctx, removal) })
	var names, stuck []string
	for i, removal := range wave {
		names = append(names, removal.Key.String())
		if errs[i] != nil {
			p.inventory.Mark(removal.Object, v1alpha1.ManifestDeletionFailed, kube.Message(errs[i].Error()), p.now)
			errs[i] = fmt.Errorf("deleting %s: %w", removal.Key, errs[i])
			continue
		}
		// The clock starts anew when a pause is lifted.
		p.inventory.Mark(removal.Object, v1alpha1.ManifestDeleting, "", p.now)
		since := ptr.Deref(removal.GetDeletionTimestamp(), p.now)
		if resumed := p.inventory[removal.Key].LastAppliedTime; since.Before(&resumed) {
			since = resumed
		}
		if left := time.Until(since.Add(p.deletionTimeout)); left > 0 || removal.GetDeletionTimestamp() == nil {
			p.again(left)
			continue
		}
		held := "held by " + kube.Names(removal.GetFinalizers())
		p.inventory.Mark(removal.Object, v1alpha1.ManifestDeletionTimedOut, held, p.now)
		stuck = append(stuck, fmt.Sprintf("%s (%s)", removal.Key, held))
	}
	if len(stuck) > 0 {
		errs = append(errs, p.pause(ctx, fmt.Sprintf("Deletion timed out after %s: %s", p.deletionTimeout, kube.Names(stuck))))
	}
	return "Waiting for the deletion of " + kube.Names(names), errors.Join(errs...)
}

func (p *pass) removeOne(ctx context.Context, removal site.Removal) error {
	var err error
	switch {
	case removal.Release:
		err = patchMetadata(ctx, p.client, removal.DeepCopy(), map[string]any{
			"uid":         removal.GetUID(),
			"labels":      map[string]any{v1alpha1.OwnedByLabel: nil},
			"annotations": map[string]any{v1alpha1.AdoptedAnnotation: nil},
		})
	case removal.GetDeletionTimestamp() == nil:
		err = p.client.Delete(ctx, removal.Unstructured,
			client.Preconditions{UID: new(removal.GetUID())}, client.PropagationPolicy(metav1.DeletePropagationBackground))
	}
	if apierrors.IsNotFound(err) {
		p.objects.removed(removal.Key, removal)
		return nil
	}
	return err
}

func (p *pass) pause(ctx context.Context, reason string) error {
	if err := p.patchInstance(ctx, true, map[string]string{v1alpha1.PausedAnnotation: reason}); err != nil {
		return err
	}
	p.paused()
	return nil
}

// paused reports whether the site is paused, and makes the status say the same.
func (p *pass) paused() bool {
	reason, paused := p.ci.Annotations[v1alpha1.PausedAnnotation]
	switch {
	case !paused:
		p.status.Paused = nil
	case p.status.Paused == nil:
		message := withNote("Paused until the annotation "+v1alpha1.PausedAnnotation+" is removed", reason)
		p.status.Paused = &v1alpha1.PausedStatus{TimeSet: p.now, Reason: kube.Message(message)}
	}
	return paused
}
