package provision

import (
	"context"
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/axlefleet/axle/apis/siteconfig/v1alpha1"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/site"
)

// apply makes the plan's writes, a wave at a time, and then its removals.
func (p *pass) apply(ctx context.Context, plan *checkedPlan) error {
	p.recordUnwritten(plan.Plan)
	for start, end := 0, 0; start < len(plan.Writes); start = end {
		for end < len(plan.Writes) && plan.Writes[end].Wave == plan.Writes[start].Wave {
			end++
		}
		if err := p.applyWave(ctx, plan, start, end); err != nil {
			return err
		}
	}
	if len(plan.Writes) > 0 {
		var err error
		if p.live, err = p.objects.labelled(site.Owner(p.ci)); err != nil {
			return err
		}
		p.trackInstall()
	}
	waiting, err := p.remove(ctx, plan.Removals)
	switch {
	case err != nil:
		p.fail(v1alpha1.ConditionApplied, err.Error())
	case waiting != "":
		p.setCondition(&p.status.Conditions, v1alpha1.ConditionApplied, false, v1alpha1.ReasonInProgress, waiting)
	default:
		p.succeed(v1alpha1.ConditionApplied, "Applied site config manifests")
		p.status.ObservedGeneration = p.ci.Generation
	}
	return err
}

func (p *pass) applyWave(ctx context.Context, plan *checkedPlan, start, end int) error {
	wave := plan.Writes[start:end]
	errs := kube.InParallel(parallelWrites, wave, func(i int, write site.Write) error {
		return p.objects.write(write.Key, write.Digest, func() (*unstructured.Unstructured, error) { return plan.requests[start+i](ctx) })
	})
	var objects []site.Object
	for i, write := range wave {
		if errs[i] != nil {
			objects = append(objects, write.Object)
			continue
		}
		p.inventory.MarkApplied(write.Object, plan.Drift[write.Key], p.now)
		if len(write.Repairs) > 0 {
			p.repairs.spend(p.name, write.Key, p.now.Time)
			p.events.Eventf(p.ci, nil, corev1.EventTypeNormal, "Repaired", "Repair", "Restored %s: %s", write.Key, kube.Names(write.Repairs))
		}
	}
	if len(objects) == 0 {
		return nil
	}
	// Its dry run passed, so whatever stopped the write is worth another try.
	if err := p.reject(v1alpha1.ConditionApplied, objects, faultsOf(wave, errs)); err != nil {
		return err
	}
	return errors.Join(errs...)
}

// refusalError is a fault that the plan found.
type refusalError string

func (e refusalError) Error() string { return string(e) }

// reject fails a stage for the faults of some objects. It returns an error unless a watch will bring the cure.
func (p *pass) reject(stage string, objects []site.Object, faults map[site.Key]error) error {
	var messages []string
	var passing error
	for _, object := range objects {
		err, failed := faults[object.Key]
		if apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) {
			return apierrors.NewConflict(schema.GroupResource{Group: object.Key.Group}, object.Key.Name, err)
		}
		if !failed {
			if _, listed := p.inventory[object.Key]; !listed && object.Action == site.Apply {
				p.inventory.Mark(object, v1alpha1.ManifestValidated, "", p.now)
			}
			continue
		}
		message, watched := p.explain(object, err)
		if !watched {
			passing = fmt.Errorf("%s: %w", object.Key, err)
		}
		p.inventory.Mark(object, v1alpha1.ManifestFailed, kube.Message(message), p.now)
		messages = append(messages, object.Key.String()+": "+message)
	}
	p.fail(stage, strings.Join(messages, "\n"))
	return passing
}

// explain words a fault, and subscribes to its cure if that can be watched.
func (p *pass) explain(object site.Object, err error) (message string, watched bool) {
	_, refused := errors.AsType[refusalError](err)
	status, _ := errors.AsType[*apierrors.StatusError](err)
	switch {
	case refused:
	case meta.IsNoMatchError(err):
		p.reads(groupKey(object.Key.Group))
		return fmt.Sprintf("the hub does not serve this kind in %s; install its CRD", object.GetAPIVersion()), true
	case apierrors.IsNotFound(err) && status != nil && status.ErrStatus.Details != nil && status.ErrStatus.Details.Kind == "namespaces":
		// findObjects has subscribed to it.
	case apierrors.IsInvalid(err), apierrors.IsBadRequest(err):
		p.reads(groupKey(object.Key.Group))
	default:
		return err.Error(), false
	}
	return err.Error(), true
}
