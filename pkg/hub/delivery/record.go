package delivery

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/rollout"
)

// maxEventNote is the API's limit on an event's text.
const maxEventNote = 1024

// recordName is "kind-name", cut and made unique if that is too long.
func recordName(key ownerKey) string {
	name := strings.ToLower(key.kind.Kind) + "-" + key.Name
	if len(name) <= validation.DNS1123SubdomainMaxLength {
		return name
	}
	return strings.TrimRight(name[:validation.DNS1123LabelMaxLength], ".-") + "-" + digest(name)
}

// observeRecord reads the owner's Rollout, which is made only when there is something to save in it.
func (p *pass) observeRecord(ctx context.Context) error {
	e, name := p.engine, client.ObjectKey{Namespace: p.engine.namespaceOf(p.key), Name: recordName(p.key)}
	e.mu.Lock()
	p.stored = p.memory.saved
	e.mu.Unlock()
	cached := &axlev1.Rollout{}
	if err := e.client.Get(ctx, name, cached); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("reading Rollout %s: %w", name, err)
	} else if err == nil && (p.stored == nil || newer(cached.ResourceVersion, p.stored.ResourceVersion)) {
		p.stored = cached
	}
	// An earlier owner of this name may have left one that is not collected yet. Its pause and approvals are void.
	if p.stored != nil && !metav1.IsControlledBy(p.stored, p.Owner) {
		err := e.client.Delete(ctx, p.stored.DeepCopy(), client.Preconditions{UID: &p.stored.UID})
		if client.IgnoreNotFound(kube.IgnoreConflict(err)) != nil {
			return fmt.Errorf("replacing Rollout %s: %w", name, err)
		}
		p.stored = nil
	}
	if p.stored != nil {
		p.record = p.stored.DeepCopy()
		return nil
	}
	owner, err := e.referTo(p.Owner)
	if err != nil {
		return err
	}
	p.record = &axlev1.Rollout{
		ObjectMeta: metav1.ObjectMeta{Namespace: name.Namespace, Name: name.Name, Generation: 1}, Spec: axlev1.RolloutSpec{Owner: *owner},
	}
	return controllerutil.SetControllerReference(p.Owner, p.record, e.client.Scheme(), controllerutil.WithBlockOwnerDeletion(false))
}

func (e *Engine) referTo(obj client.Object) (*axlev1.RolloutOwner, error) {
	gvk, err := e.client.GroupVersionKindFor(obj)
	if err != nil {
		return nil, err
	}
	mapping, err := e.client.RESTMapper().RESTMapping(gvk.GroupKind(), gvk.Version)
	if err != nil {
		return nil, err
	}
	return &axlev1.RolloutOwner{
		Group: gvk.Group, Kind: gvk.Kind, Resource: mapping.Resource.Resource, Namespace: obj.GetNamespace(), Name: obj.GetName(),
	}, nil
}

// save writes the record if it has changed. A conflict is an error: someone has just paused, approved or undone,
// and the pass must not act on what it decided before.
func (p *pass) save(ctx context.Context, summary Summary) error {
	if err := p.fillStatus(summary); err != nil {
		return err
	}
	if p.stored != nil && equality.Semantic.DeepEqual(p.stored.Status, p.record.Status) {
		return nil
	}
	next := p.record.DeepCopy()
	if p.stored == nil {
		// This also drops the status, which only its subresource can set.
		if err := p.engine.client.Create(ctx, next); err != nil {
			return fmt.Errorf("creating Rollout %s: %w", next.Name, err)
		}
		p.remember(next)
		next = p.record.DeepCopy()
	}
	next.ManagedFields = []metav1.ManagedFieldsEntry{{}}
	if err := p.engine.client.Status().Update(ctx, next); err != nil {
		if apierrors.IsNotFound(err) {
			p.remember(nil)
		}
		return fmt.Errorf("updating Rollout %s: %w", next.Name, err)
	}
	p.announce(summary)
	p.remember(next)
	return nil
}

func (p *pass) remember(written *axlev1.Rollout) {
	if p.stored = written; written != nil {
		written.ManagedFields = nil
		written.ObjectMeta.DeepCopyInto(&p.record.ObjectMeta)
	}
	p.engine.mu.Lock()
	defer p.engine.mu.Unlock()
	p.memory.saved = written
}

func (p *pass) fillStatus(summary Summary) (err error) {
	status := &p.record.Status
	status.ObservedGeneration, status.OwnerGeneration = p.record.Generation, p.Owner.GetGeneration()
	status.Revision, status.Causes = summary.Revision, summary.Causes
	status.Stage, status.Halted, status.Approvals = p.step.Stage, p.step.Halted, p.approvals()
	status.Counts = map[string]int{}
	for state, count := range summary.Counts {
		status.Counts[string(state)] = count
	}
	status.Ready = fmt.Sprintf("%d/%d", summary.Counts[rollout.Ready], len(summary.Clusters))
	outlook := p.outlook(summary)
	kube.SetCondition(&status.Conditions, p.record, axlev1.RolloutReady, outlook == axlev1.RolloutReady, summary.Reason, summary.Message)
	for _, kind := range []string{axlev1.RolloutReconciling, axlev1.RolloutStalled} {
		if kind == outlook {
			kube.SetCondition(&status.Conditions, p.record, kind, true, summary.Reason, summary.Message)
		} else {
			meta.RemoveStatusCondition(&status.Conditions, kind)
		}
	}
	if status.Parent = nil; p.Parent != nil {
		status.Parent, err = p.engine.referTo(p.Parent)
	}
	return err
}

// outlook is the one condition that holds: the rollout is done, goes on by itself, or needs a person.
func (p *pass) outlook(summary Summary) string {
	switch summary.Reason {
	case axlev1.RolloutComplete:
		return axlev1.RolloutReady
	case axlev1.RolloutProgressing, axlev1.RolloutWaiting, axlev1.RolloutOffline, axlev1.RolloutPaused:
		return axlev1.RolloutReconciling
	case axlev1.RolloutRolledBack:
		failed := summary.Counts[rollout.Failed] > 0
		if !summary.Complete && p.step.Halted == "" && (!failed || summary.Counts[rollout.Progressing] > 0) {
			return axlev1.RolloutReconciling
		}
		// An undo is what a person asked for; an automatic rollback is not.
		if summary.Complete && !failed && p.record.Pin() == p.record.Spec.Undo {
			return axlev1.RolloutReady
		}
	}
	return axlev1.RolloutStalled
}

// announce emits an event on the owner when its rollout comes to need a person.
func (p *pass) announce(summary Summary) {
	before := meta.FindStatusCondition(p.stored.Status.Conditions, axlev1.RolloutReady)
	notable := []string{axlev1.RolloutFailed, axlev1.RolloutHalted, axlev1.RolloutHeld, axlev1.RolloutAwaitingApproval, axlev1.RolloutRolledBack}
	if slices.Contains(notable, summary.Reason) && (before == nil || before.Reason != summary.Reason) {
		note := strings.ToValidUTF8(summary.Message[:min(len(summary.Message), maxEventNote)], "")
		p.engine.events.Eventf(p.Owner, nil, corev1.EventTypeWarning, summary.Reason, "RollOut", "%s", note)
	}
}
