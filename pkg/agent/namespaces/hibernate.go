package namespaces

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	tenantv1beta3 "github.com/axlefleet/axle/apis/tenantoperator/v1beta3"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/tenancy"
)

// hibernate puts each namespace to sleep or wakes it, as the schedule has it now.
func (p *pass) hibernate(ctx context.Context) error {
	var asleep bool
	if spec := p.tenant.Spec.Hibernation; spec != nil {
		schedule, faults := tenancy.ParseSleep(spec)
		if len(faults) > 0 {
			return faults.ToAggregate()
		}
		var next time.Time
		asleep, next = schedule.At(time.Now())
		p.queue.AddAfter(p.set.Name, max(time.Until(next), time.Second))
	}
	errs := make([]error, len(p.members))
	for i, namespace := range p.members {
		if asleep && namespace.Annotations[tenantv1beta3.HibernationExcludeAnnotation] != "true" {
			errs[i] = p.putToSleep(ctx, namespace.DeepCopy())
		} else if namespace.Annotations[tenancy.AsleepAnnotation] != "" {
			errs[i] = p.wakeUp(ctx, namespace.DeepCopy())
		}
	}
	p.sleeping = asleep
	return cmp.Or(errs...)
}

// putToSleep scales down once, so that someone who works late can scale up again.
func (p *pass) putToSleep(ctx context.Context, namespace *corev1.Namespace) error {
	if namespace.Annotations[tenancy.AsleepAnnotation] == "" {
		p.asleep.Delete(namespace.Name)
		metav1.SetMetaDataAnnotation(&namespace.ObjectMeta, tenancy.AsleepAnnotation, "true")
		if err := p.update(ctx, namespace); err != nil {
			return err
		}
	}
	if p.asleep.Has(namespace.Name) {
		return nil
	}
	if err := p.scale(ctx, namespace.Name, sleep); err != nil {
		return err
	}
	p.asleep.Insert(namespace.Name)
	return nil
}

func (p *pass) wakeUp(ctx context.Context, namespace *corev1.Namespace) error {
	p.asleep.Delete(namespace.Name)
	if err := p.scale(ctx, namespace.Name, wake); err != nil {
		return err
	}
	delete(namespace.Annotations, tenancy.AsleepAnnotation)
	return p.update(ctx, namespace)
}

// A scaling gives a workload's next replicas and saved count, or false to leave it alone.
type scaling func(replicas int64, saved string) (next int64, save *string, change bool)

func sleep(replicas int64, saved string) (int64, *string, bool) {
	return 0, new(strconv.FormatInt(replicas, 10)), replicas > 0 && saved == ""
}

// wake leaves a count that someone has set meanwhile.
func wake(replicas int64, saved string) (int64, *string, bool) {
	if count, err := strconv.ParseUint(saved, 10, 31); err == nil && replicas == 0 {
		replicas = int64(count)
	}
	return replicas, nil, saved != ""
}

// scale writes the count and its record in one request, so that no kill can part them.
func (p *pass) scale(ctx context.Context, namespace string, next scaling) error {
	var errs []error
	for _, kind := range []string{"Deployment", "StatefulSet"} {
		workloads := &unstructured.UnstructuredList{}
		workloads.SetGroupVersionKind(appsv1.SchemeGroupVersion.WithKind(kind + "List"))
		if err := p.applier.Client.List(ctx, workloads, client.InNamespace(namespace)); err != nil {
			return err
		}
		for i := range workloads.Items {
			workload := &workloads.Items[i]
			replicas, _, _ := unstructured.NestedInt64(workload.Object, "spec", "replicas") // The server fills it in.
			replicas, save, change := next(replicas, workload.GetAnnotations()[axlev1.HibernatedAnnotation])
			if !change {
				continue
			}
			patch, err := json.Marshal(map[string]any{
				"metadata": map[string]any{"resourceVersion": workload.GetResourceVersion(), "annotations": map[string]any{axlev1.HibernatedAnnotation: save}},
				"spec":     map[string]any{"replicas": replicas},
			})
			if err == nil {
				err = p.applier.Client.Patch(ctx, workload, client.RawPatch(types.MergePatchType, patch))
			}
			if client.IgnoreNotFound(err) != nil {
				errs = append(errs, fmt.Errorf("scaling %s: %w", kube.Describe(kind, workload), err))
			}
		}
	}
	return cmp.Or(errs...)
}
