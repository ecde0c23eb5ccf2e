package report

import (
	"context"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metainternal "k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/axlefleet/axle/pkg/agent/mirror"
)

// gpuResource stands for the GPUs of every vendor.
const gpuResource = "gpu"

// amounts is all that is kept of a pod, a node or a volume claim.
type amounts struct{ milliCPU, memory, gpus, storage int64 }

func (a *amounts) add(b amounts) {
	a.milliCPU, a.memory, a.gpus, a.storage = a.milliCPU+b.milliCPU, a.memory+b.memory, a.gpus+b.gpus, a.storage+b.storage
}

func (a amounts) list() corev1.ResourceList {
	list := corev1.ResourceList{}
	for key, amount := range map[corev1.ResourceName]*resource.Quantity{
		corev1.ResourceCPU:     resource.NewMilliQuantity(a.milliCPU, resource.DecimalSI),
		corev1.ResourceMemory:  resource.NewQuantity(a.memory, resource.BinarySI),
		corev1.ResourceStorage: resource.NewQuantity(a.storage, resource.BinarySI),
		gpuResource:            resource.NewQuantity(a.gpus, resource.DecimalSI),
	} {
		if !amount.IsZero() {
			list[key] = *amount
		}
	}
	return list
}

func amountsOf(obj runtime.Object) amounts {
	var list corev1.ResourceList
	switch obj := obj.(type) {
	case *corev1.Pod:
		list = resourcehelper.PodRequests(obj, resourcehelper.PodResourcesOptions{})
	case *corev1.Node:
		list = obj.Status.Allocatable
	case *corev1.PersistentVolumeClaim:
		list = obj.Status.Capacity
	}
	a := amounts{milliCPU: list.Cpu().MilliValue(), memory: list.Memory().Value(), storage: list.Storage().Value()}
	for key, amount := range list {
		if strings.HasSuffix(string(key), "/"+gpuResource) {
			a.gpus += amount.Value()
		}
	}
	return a
}

// entry stands in for an object in a mirror.
type entry struct {
	metav1.TypeMeta
	metav1.ObjectMeta
	amounts
}

// DeepCopyObject can be shallow, since an entry holds only strings and numbers.
func (e *entry) DeepCopyObject() runtime.Object { return new(*e) }

func entryOf(obj runtime.Object) runtime.Object {
	id, ok := obj.(metav1.Object)
	if !ok {
		return obj // an error from a watch
	}
	return &entry{
		ObjectMeta: metav1.ObjectMeta{Namespace: id.GetNamespace(), Name: id.GetName(), ResourceVersion: id.GetResourceVersion()},
		amounts:    amountsOf(obj),
	}
}

// tally mirrors only the amounts of a collection. No more than a page of it is ever held whole.
func tally(ctx context.Context, source mirror.Source, changed func()) *mirror.Mirror[*entry] {
	return mirror.Start(ctx, mirror.Source{
		List: func(ctx context.Context, o metav1.ListOptions) (runtime.Object, error) {
			page, err := source.List(ctx, o)
			if err != nil {
				return nil, err
			}
			position := page.(metav1.ListInterface)
			entries := &metainternal.List{ListMeta: metav1.ListMeta{ResourceVersion: position.GetResourceVersion(), Continue: position.GetContinue()}}
			return entries, meta.EachListItem(page, func(obj runtime.Object) error {
				entries.Items = append(entries.Items, entryOf(obj))
				return nil
			})
		},
		Watch: func(ctx context.Context, o metav1.ListOptions) (watch.Interface, error) {
			events, err := source.Watch(ctx, o)
			if err != nil {
				return nil, err
			}
			return watch.Filter(events, func(event watch.Event) (watch.Event, bool) {
				return watch.Event{Type: event.Type, Object: entryOf(event.Object)}, true
			}), nil
		},
	}, func(before, after *entry) {
		if before == nil || after == nil || before.amounts != after.amounts {
			changed()
		}
	})
}
