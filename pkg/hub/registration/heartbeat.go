package registration

import (
	"context"
	"fmt"
	"sync"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/axlefleet/axle/pkg/join"
	"github.com/axlefleet/axle/pkg/kube"
)

const (
	reasonSilent      = "ManagedClusterLeaseUpdateStopped"
	reasonClockSynced = "ManagedClusterClockSynced"
	reasonClockSkewed = "ManagedClusterClockOutOfSync"

	probeInterval = 2 * time.Second
	// longestProbeGap is how long the API server may go without answering before that counts as an outage.
	longestProbeGap = 10 * time.Second
	// skewJitter is a change in an agent's clock offset too small to be worth a pass.
	skewJitter = time.Second
)

// heartbeats times agents' silence by the hub's own clock, and only while the hub could have heard them.
// So neither a spoke's wrong clock nor a restart or outage of the hub marks a cluster unreachable.
type heartbeats struct {
	live   client.Reader
	server rest.Interface

	mu        sync.Mutex
	last      map[string]beat
	listening time.Time // since when the API server has answered without a break
	answered  time.Time
}

type beat struct {
	// heard is when the hub saw the renewal, and stamp the time that the agent wrote in it.
	heard, stamp time.Time
	// witnessed is false for a renewal that was found rather than seen to happen, which says nothing of the agent's clock.
	witnessed bool
}

func (b beat) skew() time.Duration { return b.heard.Sub(b.stamp) }

func newHeartbeats(mgr ctrl.Manager) (*heartbeats, error) {
	server, err := discovery.NewDiscoveryClientForConfigAndClient(mgr.GetConfig(), mgr.GetHTTPClient())
	if err != nil {
		return nil, err
	}
	h := &heartbeats{live: mgr.GetAPIReader(), server: server.RESTClient(), last: map[string]beat{}}
	return h, mgr.Add(h)
}

// Start probes the API server until ctx ends.
func (h *heartbeats) Start(ctx context.Context) error {
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		err := h.server.Get().AbsPath("/livez").Timeout(longestProbeGap).MaxRetries(0).Do(ctx).Error()
		h.noteProbe(time.Now(), err == nil)
	}, probeInterval)
	return nil
}

func (h *heartbeats) noteProbe(now time.Time, answered bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !answered || now.Sub(h.answered) > longestProbeGap {
		h.listening = now
	}
	if answered {
		h.answered = now
	}
}

// predicate records each renewal, and lets through only those that may change a condition.
func (h *heartbeats) predicate() predicate.Predicate {
	return predicate.Funcs{
		CreateFunc: func(e event.CreateEvent) bool {
			h.record(e.Object.(*coordinationv1.Lease), false)
			return false
		},
		UpdateFunc: func(e event.UpdateEvent) bool { return h.record(e.ObjectNew.(*coordinationv1.Lease), true) },
	}
}

// record notes a Lease's renewal, if it is a new one, and tells whether it says something new of the agent's clock.
func (h *heartbeats) record(lease *coordinationv1.Lease, witnessed bool) bool {
	if lease.Name != join.Lease || lease.Spec.RenewTime == nil {
		return false
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	previous, next := h.last[lease.Namespace], beat{heard: time.Now(), stamp: lease.Spec.RenewTime.Time, witnessed: witnessed}
	if previous.stamp.Equal(next.stamp) {
		return false
	}
	h.last[lease.Namespace] = next
	return !previous.witnessed || (next.skew()-previous.skew()).Abs() > skewJitter
}

func (h *heartbeats) forget(cluster string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.last, cluster)
}

// silence returns a cluster's last renewal, and for how long the hub has listened in vain for the next.
func (h *heartbeats) silence(cluster string, now time.Time) (beat, time.Duration) {
	h.mu.Lock()
	defer h.mu.Unlock()
	last := h.last[cluster]
	if now.Sub(h.answered) > longestProbeGap {
		return last, 0
	}
	return last, min(now.Sub(last.heard), now.Sub(h.listening))
}

// assess sets the conditions that follow from a cluster's Lease, and returns how much of its grace is left.
func (h *heartbeats) assess(ctx context.Context, cluster *clusterv1.ManagedCluster) (time.Duration, error) {
	if !join.Live(cluster) {
		return 0, nil
	}
	grace := join.Grace(cluster)
	last, silent := h.silence(cluster.Name, time.Now())
	if silent >= grace {
		// The watch may lag, and a wrong verdict deselects the cluster.
		lease := &coordinationv1.Lease{}
		if err := h.live.Get(ctx, client.ObjectKey{Namespace: cluster.Name, Name: join.Lease}, lease); client.IgnoreNotFound(err) != nil {
			return 0, fmt.Errorf("reading the lease: %w", err)
		}
		h.record(lease, false)
		last, silent = h.silence(cluster.Name, time.Now())
	}
	if silent >= grace {
		meta.SetStatusCondition(&cluster.Status.Conditions, metav1.Condition{
			Type: clusterv1.ManagedClusterConditionAvailable, Status: metav1.ConditionUnknown, Reason: reasonSilent,
			Message: fmt.Sprintf("The agent has not renewed its lease for %s", grace),
		})
		return 0, nil
	}
	if last.witnessed {
		synced, reason, message := true, reasonClockSynced, "The cluster's clock agrees with the hub's"
		if last.skew().Abs() >= grace {
			synced, reason, message = false, reasonClockSkewed, fmt.Sprintf("The cluster's clock differs from the hub's by more than %s", grace)
		}
		kube.SetCondition(&cluster.Status.Conditions, unnumbered, clusterv1.ManagedClusterConditionClockSynced, synced, reason, message)
	}
	return grace - silent, nil
}
