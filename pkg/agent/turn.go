package agent

import (
	"cmp"
	"context"
	"os"
	"slices"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	workclient "open-cluster-management.io/api/client/work/clientset/versioned/typed/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/axlefleet/axle/pkg/join"
	"github.com/axlefleet/axle/pkg/kube"
)

const turnPoll = time.Second

// An upgrade starts the new pod beside the old, and stops the old once the new is ready. So a bad image leaves an agent
// that can report it and undo it. Two agents must never apply at once, which their pods tell without a lease's writes.

// takeOver waits for this agent's turn. Meanwhile it is ready, and so ends the older one, once the hub has answered it.
func takeOver(ctx context.Context, spoke, hub *rest.Config, cluster string, ready *atomic.Bool) error {
	works, err := workclient.NewForConfig(hub)
	if err != nil {
		return err
	}
	return awaitTurn(ctx, spoke, func() {
		if !ready.Load() {
			_, err := works.ManifestWorks(cluster).List(ctx, metav1.ListOptions{Limit: 1})
			ready.CompareAndSwap(false, err == nil)
		}
	})
}

// awaitTurn returns once no older pod of the agent runs, and calls meanwhile until then.
func awaitTurn(ctx context.Context, spoke *rest.Config, meanwhile func()) error {
	own := os.Getenv("POD_NAME")
	if own == "" {
		return nil
	}
	c, err := kube.NewClient(spoke)
	if err != nil {
		return err
	}
	return wait.PollUntilContextCancel(ctx, turnPoll, true, func(ctx context.Context) (bool, error) {
		pods := &corev1.PodList{}
		if err := c.List(ctx, pods, client.InNamespace(join.AgentNamespace), client.MatchingLabels{"app.kubernetes.io/name": "axle-klusterlet"}); err != nil {
			log.FromContext(ctx).Info("Will try again", "doing", "looking for an older agent", "cause", err.Error())
			return false, nil
		}
		turn := hasTurn(own, pods.Items, time.Now())
		if !turn {
			meanwhile()
		}
		return turn, nil
	})
}

func hasTurn(own string, pods []corev1.Pod, now time.Time) bool {
	slices.SortFunc(pods, func(a, b corev1.Pod) int {
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
	})
	for _, pod := range pods {
		if pod.Name == own {
			break
		}
		// A pod that crashes again and again counts as running, and one on a lost node is listed long after its time to stop.
		crashed := slices.ContainsFunc(pod.Status.ContainerStatuses, func(c corev1.ContainerStatus) bool { return c.State.Waiting != nil })
		if pod.Status.Phase == corev1.PodRunning && !crashed && (pod.DeletionTimestamp == nil || now.Before(pod.DeletionTimestamp.Time)) {
			return false
		}
	}
	return true
}
