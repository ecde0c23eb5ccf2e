package applier

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/cli-utils/pkg/kstatus/status"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
)

// pullFailures are the reasons for which a container will not start until its image changes.
var pullFailures = []string{"ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull"}

// health judges an object by kstatus, and looks to its pods for the cause of a wait.
func (p *Pass) health(ctx context.Context, ref Ref, live *unstructured.Unstructured) (axlev1.ObjectState, string) {
	live = withoutConditions(live, p.Policy.IgnoreConditions)
	if ended, failure := Ended(live); ended && failure != "" {
		return axlev1.ObjectFailed, failure
	}
	result, err := status.Compute(live)
	switch {
	case err != nil:
		// The object's status is not in the usual form, so it tells nothing.
		return axlev1.ObjectReady, ""
	case result.Status == status.CurrentStatus:
		return axlev1.ObjectReady, ""
	}
	state := axlev1.ObjectProgressing
	if result.Status == status.FailedStatus {
		state = axlev1.ObjectFailed
	}
	cause, fatal := p.podCause(ctx, ref, live)
	if fatal {
		state = axlev1.ObjectFailed
	}
	return state, cmp.Or(cause, result.Message, "not ready")
}

// judgeRelease passes on what a Release says of its objects.
func judgeRelease(r *Result) {
	ready := conditionOf(r.Live, "Ready")
	r.State, r.Reason, r.Message = axlev1.ObjectProgressing, text(ready, "reason"), text(ready, "message")
	switch {
	case !Reported(r.Live):
		r.Reason, r.Message = axlev1.WorkReasonWaiting, r.Describe()+": being deployed"
		return
	case ready["status"] == "True":
		r.State = axlev1.ObjectReady
	case conditionOf(r.Live, "Stalled")["status"] == "True":
		r.State = axlev1.ObjectFailed
	}
	r.Drift = text(conditionOf(r.Live, axlev1.WorkDrifted), "message")
}

// Reported tells whether an object's status speaks of its current generation.
func Reported(live *unstructured.Unstructured) bool {
	return value(live.Object, "status", "observedGeneration") == live.GetGeneration()
}

// Ended tells whether a Job or Pod has run to its end, and why it failed if it did.
func Ended(live *unstructured.Unstructured) (ended bool, failure string) {
	switch live.GroupVersionKind().GroupKind().String() {
	case "Job.batch":
		if failed := conditionOf(live, "Failed"); failed["status"] == "True" {
			return true, cmp.Or(text(failed, "message"), text(failed, "reason"), "it failed")
		}
		return conditionOf(live, "Complete")["status"] == "True", ""
	case "Pod":
		phase := text(live.Object, "status", "phase")
		if phase == "Failed" {
			return true, cmp.Or(text(live.Object, "status", "reason"), "it failed")
		}
		return phase == "Succeeded", ""
	}
	return false, ""
}

// Runs tells whether the object is a Job or Pod.
func (r Ref) Runs() bool { return r.GroupResource() == jobs || r.GroupResource() == pods }

func conditionOf(obj *unstructured.Unstructured, kind string) map[string]any {
	for _, condition := range list(obj.Object, "status", "conditions") {
		if text(condition, "type") == kind {
			return mapping(condition)
		}
	}
	return nil
}

func withoutConditions(live *unstructured.Unstructured, ignored []map[string]string) *unstructured.Unstructured {
	conditions := list(live.Object, "status", "conditions")
	if len(ignored) == 0 || len(conditions) == 0 {
		return live
	}
	conditions = slices.DeleteFunc(slices.Clone(conditions), func(condition any) bool {
		return slices.ContainsFunc(ignored, func(fields map[string]string) bool {
			for key, wanted := range fields {
				if text(condition, key) != wanted {
					return false
				}
			}
			return len(fields) > 0
		})
	})
	trimmed := overlay(mapping(live.Object, "status"), map[string]any{"conditions": conditions})
	return &unstructured.Unstructured{Object: overlay(live.Object, map[string]any{"status": trimmed})}
}

// podCause says what holds up a workload's pods, which are watched for as long as it is not ready.
func (p *Pass) podCause(ctx context.Context, ref Ref, live *unstructured.Unstructured) (cause string, fatal bool) {
	if ref.GroupResource() == pods {
		return containerCause(live, mapping(live.Object, "spec"))
	}
	if failure := conditionOf(live, "ReplicaFailure"); failure["status"] == "True" {
		return text(failure, "message"), false
	}
	var selector metav1.LabelSelector
	if ref.Group != "apps" || runtime.DefaultUnstructuredConverter.FromUnstructured(mapping(live.Object, "spec", "selector"), &selector) != nil {
		return "", false
	}
	w, _, err := p.watch(ctx, interest{watchKey: watchKey{resource: pods.WithVersion("v1"), namespace: ref.Namespace, labels: metav1.FormatLabelSelector(&selector)}})
	if err != nil {
		return "", false
	}
	members := w.List()
	slices.SortFunc(members, func(a, b *unstructured.Unstructured) int { return strings.Compare(a.GetName(), b.GetName()) })
	for _, pod := range members {
		found, fatal := containerCause(pod, mapping(live.Object, "spec", "template", "spec"))
		if fatal {
			return found, true
		}
		cause = cmp.Or(cause, found)
	}
	return cause, false
}

// containerCause is fatal only for an image that spec still names: the pods of
// an earlier revision must not fail the one that replaces them.
func containerCause(pod *unstructured.Unstructured, spec map[string]any) (cause string, fatal bool) {
	if scheduled := conditionOf(pod, "PodScheduled"); scheduled["status"] == "False" {
		return text(scheduled, "reason") + ": " + text(scheduled, "message"), false
	}
	image := func(spec any, name string) string {
		for _, container := range slices.Concat(list(spec, "initContainers"), list(spec, "containers")) {
			if text(container, "name") == name {
				return text(container, "image")
			}
		}
		return ""
	}
	for _, container := range slices.Concat(list(pod.Object, "status", "initContainerStatuses"), list(pod.Object, "status", "containerStatuses")) {
		name, reason := text(container, "name"), text(container, "state", "waiting", "reason")
		running := image(pod.Object["spec"], name)
		switch {
		case reason == "" || reason == "ContainerCreating" || reason == "PodInitializing":
		case slices.Contains(pullFailures, reason):
			return fmt.Sprintf("%s for image %s", reason, running), running == image(spec, name)
		default:
			return fmt.Sprintf("%s in container %s", reason, name), false
		}
	}
	return "", false
}
