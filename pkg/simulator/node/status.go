package node

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// unpullable marks an image that fails to pull: one in a registry under the reserved domain .invalid.
const unpullable = ".invalid/"

// report writes the status that a kubelet would. A pod that is meant to end succeeds at once.
func report(pod *corev1.Pod, genuine bool) {
	status := &pod.Status
	if status.StartTime == nil {
		status.StartTime = new(metav1.Now())
	}
	since, ends := *status.StartTime, !genuine && pod.Spec.RestartPolicy != corev1.RestartPolicyAlways
	status.Phase, status.ContainerStatuses = corev1.PodRunning, nil
	if ends {
		status.Phase = corev1.PodSucceeded
	}
	if !genuine {
		status.Message = "Simulated: no container was started"
	}
	for _, container := range pod.Spec.Containers {
		state := corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: since}}
		if strings.Contains(container.Image, unpullable) {
			status.Phase = corev1.PodPending
			state = corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "ImagePullBackOff", Message: "Simulated: cannot pull " + container.Image}}
		} else if ends {
			state = corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{Reason: "Completed", StartedAt: since, FinishedAt: since}}
		}
		status.ContainerStatuses = append(status.ContainerStatuses,
			corev1.ContainerStatus{Name: container.Name, Image: container.Image, Ready: state.Running != nil, State: state})
	}
	ready := corev1.ConditionFalse
	if status.Phase == corev1.PodRunning {
		ready = corev1.ConditionTrue
	}
	status.Conditions = []corev1.PodCondition{
		{Type: corev1.PodScheduled, Status: corev1.ConditionTrue, LastTransitionTime: since},
		{Type: corev1.PodInitialized, Status: corev1.ConditionTrue, LastTransitionTime: since},
		{Type: corev1.ContainersReady, Status: ready, LastTransitionTime: since},
		{Type: corev1.PodReady, Status: ready, LastTransitionTime: since},
	}
}
