package namespaces

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/kube"
)

const (
	conditionReady = axlev1.RolloutReady
	// patience is how long a wait lasts before it is worth a write. Most end sooner.
	patience = 10 * time.Second
	// urgency is the same for a set that also has a fault to tell of.
	urgency = time.Second
)

// finish reports a pass, or lets a set go that has nothing left.
func (p *pass) finish(ctx context.Context, err error) error {
	if apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) || errors.Is(err, errAgain) {
		return err
	}
	if err != nil && !slices.ContainsFunc(p.faults, func(f fault) bool { return f.reason == axlev1.WorkReasonApplyFailed }) {
		p.faults = append(p.faults, fault{axlev1.WorkReasonApplyFailed, err.Error()})
	}
	if guard := p.guard.fault(); errors.Is(guard, errUnguarded) && !p.deleting() {
		p.waits = append(p.waits, guard.Error())
	} else if guard != nil && !p.deleting() {
		p.faults = append(p.faults, fault{axlev1.WorkReasonApplyFailed, guard.Error()})
	}
	p.waitingSince = p.patience.Track(p.waitingSince, len(p.waits) > 0)
	wait := p.patience.Left(p.waitingSince, patience)
	if len(p.faults) > 0 {
		wait = urgency - time.Since(p.waitingSince)
	}
	switch {
	case wait > 0 && err == nil:
		p.queue.AddAfter(p.set.Name, wait)
		return nil
	case p.deleting() && len(p.faults)+len(p.waits) == 0:
		return p.letGo(ctx)
	}
	return errors.Join(err, p.writeStatus(ctx, p.conclude))
}

// conclude follows kstatus, by which the work agent judges a set.
func (p *pass) conclude(status *axlev1.NamespaceSetStatus) {
	status.ObservedGeneration = p.set.Generation
	reason, message := axlev1.WorkReasonHealthy, strings.Join(p.notes, "; ")
	switch {
	case len(p.faults) > 0:
		// Only the message reaches the hub, so it repeats the reason.
		reason, message = p.faults[0].reason, p.faults[0].reason+": "+p.faults[0].message
		if more := len(p.faults) - 1; more > 0 {
			message += fmt.Sprintf(" (and %d more)", more)
		}
	case len(p.waits) > 0:
		reason, message = axlev1.WorkReasonWaiting, p.waits[0]
	}
	kube.SetProgress(&status.Conditions, p.set, len(p.faults)+len(p.waits) == 0, len(p.faults) > 0, reason, message)
}

// writeStatus records the inventory, and whatever change does, unless that is already so.
func (p *pass) writeStatus(ctx context.Context, change func(*axlev1.NamespaceSetStatus)) error {
	next := p.set.DeepCopy()
	next.Status.Inventory = nil
	for _, ref := range p.refs {
		next.Status.Inventory = append(next.Status.Inventory, ref.String())
	}
	if change(&next.Status); equality.Semantic.DeepEqual(next.Status, p.set.Status) {
		return nil
	}
	if err := p.applier.Client.Status().Update(ctx, next); err != nil {
		return fmt.Errorf("writing the status: %w", err)
	}
	p.sets.Put(next)
	p.set = next
	return nil
}

func (p *pass) letGo(ctx context.Context) error {
	next := p.set.DeepCopy()
	if !controllerutil.RemoveFinalizer(next, axlev1.NamespaceSetFinalizer) {
		return nil
	}
	return client.IgnoreNotFound(p.applier.Client.Patch(ctx, next, client.MergeFromWithOptions(p.set, client.MergeFromWithOptimisticLock{})))
}
