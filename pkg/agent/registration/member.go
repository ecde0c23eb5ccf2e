package registration

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/utils/ptr"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/axlefleet/axle/pkg/join"
)

const leaseJitter = 0.25

// member renews the cluster's Lease and reports its status for as long as the hub admits it.
type member struct {
	*session
	// cluster is the latest ManagedCluster seen, and lease the Lease as last written; either may be nil.
	cluster *clusterv1.ManagedCluster
	lease   *coordinationv1.Lease
	renewAt time.Time
}

func (s *session) keepJoined(ctx context.Context) error {
	var following sync.WaitGroup
	defer following.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	updates := make(chan *clusterv1.ManagedCluster)
	following.Go(func() { s.followCluster(ctx, updates) })

	m, retries, faults := &member{session: s}, newRetries(), complaints{}
	var due <-chan time.Time
	for {
		select {
		case m.cluster = <-updates:
		case <-s.Spoke.Changed():
		case <-s.rotated:
		case <-due:
		case <-ctx.Done():
			return ctx.Err()
		}
		switch {
		case m.cluster == nil:
			continue
		case join.Detached(m.cluster):
			return ErrDetached
		case !join.Admitted(m.cluster):
			s.link.mute(true)
			continue
		}
		err := m.attend(ctx)
		if !apierrors.IsConflict(err) {
			faults.note(ctx, "reporting to the hub", err)
		}
		if err != nil {
			due = time.After(min(retries(), join.LeasePeriod(m.cluster)))
		} else {
			due, retries = time.After(time.Until(m.renewAt)), newRetries()
		}
	}
}

func (s *session) followCluster(ctx context.Context, updates chan<- *clusterv1.ManagedCluster) {
	retries, faults := newRetries(), complaints{}
	for ctx.Err() == nil {
		err := follow(ctx, s.link.clusters, s.ClusterName, func(event watch.Event) (bool, error) {
			cluster := event.Object.(*clusterv1.ManagedCluster)
			if event.Type == watch.Deleted {
				cluster.Spec.HubAcceptsClient = false
			}
			if join.Admitted(cluster) {
				retries = newRetries()
			}
			select {
			case updates <- cluster:
				return false, nil
			case <-ctx.Done():
				return false, ctx.Err()
			}
		})
		if !errors.Is(err, errWatchEnded) {
			faults.note(ctx, "waiting to be accepted by the hub", err)
		}
		pause(ctx, retries(), nil)
	}
}

// attend renews the Lease if that is due, and writes whatever the hub has wrong about the cluster.
func (m *member) attend(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	period := join.LeasePeriod(m.cluster)
	if left := time.Until(m.renewAt); left <= 0 || left > period+time.Duration(leaseJitter*float64(period)) || !join.Live(m.cluster) {
		if err := m.renew(ctx); err != nil {
			m.lease, m.renewAt = nil, time.Time{}
			return fmt.Errorf("renewing the lease: %w", err)
		}
		m.renewAt = time.Now().Add(wait.Jitter(period, leaseJitter))
	}
	m.link.mute(false)
	m.admitted.open()

	wanted := m.cluster.DeepCopy()
	meta.SetStatusCondition(&wanted.Status.Conditions, metav1.Condition{
		Type: clusterv1.ManagedClusterConditionJoined, Status: metav1.ConditionTrue, Reason: "ManagedClusterJoined", Message: "The agent has joined the hub",
	})
	meta.SetStatusCondition(&wanted.Status.Conditions, *m.rotation.Load())
	m.Spoke.Describe(ctx, &wanted.Status)
	if !equality.Semantic.DeepEqual(wanted.Status, m.cluster.Status) {
		written, err := m.link.clusters.UpdateStatus(ctx, wanted, metav1.UpdateOptions{})
		if err != nil {
			return fmt.Errorf("writing status: %w", err)
		}
		m.cluster, wanted = written, written.DeepCopy()
	}
	if m.publish(wanted); !equality.Semantic.DeepEqual(wanted, m.cluster) {
		written, err := m.link.clusters.Update(ctx, wanted, metav1.UpdateOptions{})
		if err != nil {
			return fmt.Errorf("publishing client configs and annotations: %w", err)
		}
		m.cluster = written
	}
	return nil
}

// renew signs and renews the Lease, unless the hub counts another agent's signature as live.
func (m *member) renew(ctx context.Context) error {
	leases := m.link.leases.Leases(m.ClusterName)
	var err error
	if m.lease == nil {
		if m.lease, err = leases.Get(ctx, join.Lease, metav1.GetOptions{}); err != nil {
			return err
		}
	}
	if holder := ptr.Deref(m.lease.Spec.HolderIdentity, join.Lease); holder != join.Lease && holder != m.agentID && join.Live(m.cluster) {
		m.link.mute(true)
		return fmt.Errorf("agent %s is live as cluster %s; this one stands by", holder, m.ClusterName)
	}
	m.lease.Spec.HolderIdentity, m.lease.Spec.RenewTime = &m.agentID, new(metav1.NewMicroTime(m.Clock.Now()))
	m.lease, err = leases.Update(ctx, m.lease, metav1.UpdateOptions{})
	return err
}

// publish adds what the agent was told to say about its cluster, and removes nothing.
func (a Agent) publish(cluster *clusterv1.ManagedCluster) {
	for key, value := range a.Annotations {
		metav1.SetMetaDataAnnotation(&cluster.ObjectMeta, key, value)
	}
	for _, config := range a.ClientConfigs {
		if !slices.ContainsFunc(cluster.Spec.ManagedClusterClientConfigs, func(c clusterv1.ClientConfig) bool { return c.URL == config.URL }) {
			cluster.Spec.ManagedClusterClientConfigs = append(cluster.Spec.ManagedClusterClientConfigs, config)
		}
	}
}
