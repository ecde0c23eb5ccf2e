// Package node is a simulator that stands in for a cluster's scheduler and kubelet. It starts no container:
// Axle's own pods run as processes, and on request every other pod is merely reported as running.
package node

import (
	"context"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	"github.com/axlefleet/axle/pkg/kube"
)

const nodeName = "stand-in"

// Options says what the node runs.
type Options struct {
	// Dir takes each running pod's volumes, log and process ID.
	Dir string
	// Programs names the one program that a pod in each namespace may really run.
	// A process is not confined as a container is, so nobody else may start one.
	Programs map[string]string
	// Command prepares a program's process, which must end when its standard input closes.
	Command func(args []string) *exec.Cmd
	// Started, if set, is given each process with the arguments that Command had.
	Started func(args []string, process *os.Process)
	// Pretend reports all other pods as running. Without it they stay Pending.
	Pretend bool
}

type node struct {
	Options
	client client.Client
	config *rest.Config
	// processes holds the *process of each pod that really runs, by the pod's name.
	processes sync.Map
}

// Setup registers the node and adds it to mgr.
func Setup(ctx context.Context, mgr ctrl.Manager, options Options) error {
	n := &node{Options: options, client: mgr.GetClient(), config: mgr.GetConfig()}
	// What the pods of a killed node left behind includes their tokens.
	if err := os.RemoveAll(n.podDir("")); err != nil {
		return err
	}
	if err := client.IgnoreAlreadyExists(n.client.Create(ctx, describe())); err != nil {
		return err
	}
	return ctrl.NewControllerManagedBy(mgr).Named("stand-in-node").For(&corev1.Pod{}).
		Watches(&corev1.Secret{}, handler.EnqueueRequestsFromMapFunc(n.runningBeside), builder.OnlyMetadata).
		Complete(n)
}

func describe() *corev1.Node {
	size := corev1.ResourceList{
		corev1.ResourceCPU: resource.MustParse("16"), corev1.ResourceMemory: resource.MustParse("64Gi"), corev1.ResourcePods: resource.MustParse("250"),
	}
	return &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: nodeName, Labels: map[string]string{
			corev1.LabelHostname: nodeName, corev1.LabelOSStable: "linux", corev1.LabelArchStable: runtime.GOARCH,
		}},
		Status: corev1.NodeStatus{
			Capacity: size, Allocatable: size,
			NodeInfo: corev1.NodeSystemInfo{KubeletVersion: "simulated", OperatingSystem: "linux", Architecture: runtime.GOARCH},
			Conditions: []corev1.NodeCondition{{
				Type: corev1.NodeReady, Status: corev1.ConditionTrue, Reason: "Simulated", Message: "this node is a simulator and starts no container",
			}},
		},
	}
}

// runningBeside lists the pods whose volumes may show a Secret.
func (n *node) runningBeside(_ context.Context, secret client.Object) []ctrl.Request {
	var requests []ctrl.Request
	for key := range n.processes.Range {
		if name := key.(types.NamespacedName); name.Namespace == secret.GetNamespace() {
			requests = append(requests, ctrl.Request{NamespacedName: name})
		}
	}
	return requests
}

// Reconcile schedules, starts, reports and removes a pod.
func (n *node) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	pod := &corev1.Pod{}
	err := n.client.Get(ctx, request.NamespacedName, pod)
	if client.IgnoreNotFound(err) != nil {
		return ctrl.Result{}, err
	}
	if err != nil || !pod.DeletionTimestamp.IsZero() {
		n.stop(request.NamespacedName)
	}
	if err == nil {
		err = n.tend(ctx, pod)
	}
	if apierrors.IsNotFound(err) {
		// The pod is gone, or a Secret that it mounts has yet to come.
		return ctrl.Result{}, nil
	}
	return ctrl.Result{}, kube.IgnoreConflict(err)
}

func (n *node) tend(ctx context.Context, pod *corev1.Pod) error {
	program, allowed := n.Programs[pod.Namespace]
	genuine := allowed && slices.Equal(pod.Spec.Containers[0].Command, []string{program})
	switch {
	case !genuine && !n.Pretend, len(pod.Spec.SchedulingGates) > 0:
		return nil
	case pod.Spec.NodeName == "":
		binding := &corev1.Binding{ObjectMeta: metav1.ObjectMeta{Name: pod.Name}, Target: corev1.ObjectReference{Kind: "Node", Name: nodeName}}
		return n.client.SubResource("binding").Create(ctx, pod, binding)
	case !pod.DeletionTimestamp.IsZero():
		return n.client.Delete(ctx, pod, client.GracePeriodSeconds(0), client.Preconditions{UID: &pod.UID})
	case genuine && !strings.Contains(pod.Spec.Containers[0].Image, unpullable):
		if err := n.run(ctx, pod); err != nil {
			return err
		}
	}
	return kube.UpdateStatus(ctx, n.client, pod, func() { report(pod, genuine) })
}
