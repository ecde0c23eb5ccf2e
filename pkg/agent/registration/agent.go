// Package registration joins a cluster to a hub and keeps it there: its certificate, its heartbeat and its status.
// It needs no more rights on the hub than Open Cluster Management gives an agent.
package registration

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"k8s.io/utils/clock"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

const (
	requestTimeout = 15 * time.Second
	// bootstrapPoll paces the check for a bootstrap kubeconfig that names another hub.
	bootstrapPoll = 5 * time.Second
)

// ErrDetached ends Run when the hub has detached the cluster.
var ErrDetached = errors.New("the hub detached this cluster")

var errHubChanged = errors.New("the bootstrap kubeconfig names another hub")

// Spoke is the cluster that an agent speaks for.
type Spoke interface {
	// Identity returns what was last saved. It has an agent ID even if nothing was.
	Identity(context.Context) (Identity, error)
	SaveIdentity(context.Context, Identity) error
	// Describe writes into a status what is known of the cluster, leaving alone what others wrote.
	Describe(context.Context, *clusterv1.ManagedClusterStatus)
	// Changed signals that Describe has news.
	Changed() <-chan struct{}
}

// Agent is one cluster's member of a hub.
type Agent struct {
	ClusterName string
	Spoke       Spoke
	// Bootstrap returns the hub to join. It is called again and again, so that its source may change.
	Bootstrap func() (Bootstrap, error)
	// Work runs beside registration, from the first admission or, if a certificate is stored, from the start.
	// Its connection survives every change of certificate. It is stopped and called anew if the hub is replaced.
	Work func(ctx context.Context, hub *rest.Config, agentID string) error

	// ClientConfigs and Annotations are published on the ManagedCluster.
	ClientConfigs []clusterv1.ClientConfig
	Annotations   map[string]string
	// CertificateLifetime is what to ask of the hub's signer; zero leaves it to the signer.
	CertificateLifetime time.Duration
	// Clock is the cluster's idea of the time. The default is the system's.
	Clock clock.PassiveClock
}

// Run keeps the cluster joined until ctx ends or the hub detaches it. It outlasts any fault of the hub's.
func (a Agent) Run(ctx context.Context) error {
	if a.Clock == nil {
		a.Clock = clock.RealClock{}
	}
	for {
		err := a.runSession(ctx)
		select {
		case <-ctx.Done():
			return nil
		default:
		}
		if !errors.Is(err, errHubChanged) {
			return err
		}
		log.FromContext(ctx).Info("Joining again", "because", err)
	}
}

// session is an agent's life with one hub.
type session struct {
	Agent
	agentID string
	link    *link
	// certified is closed once the link has a certificate, and admitted once Work may start.
	certified, admitted latch
	// rotation is the state of the certificate for the hub to see; rotated signals that it changed.
	rotation atomic.Pointer[metav1.Condition]
	rotated  signal
}

func (a Agent) runSession(ctx context.Context) error {
	bootstrap, err := a.Bootstrap()
	if err != nil {
		return fmt.Errorf("reading the bootstrap kubeconfig: %w", err)
	}
	identity, err := a.Spoke.Identity(ctx)
	if err != nil {
		return fmt.Errorf("reading the agent's identity: %w", err)
	}
	s := &session{Agent: a, agentID: identity.Agent, certified: newLatch(), admitted: newLatch(), rotated: newSignal()}
	if s.link, err = newLink(bootstrap.Hub); err != nil {
		return err
	}
	defer s.link.hangUp()
	identity = identity.validFor(a.ClusterName, bootstrap.Hub)
	if identity.Certificate != nil {
		if err := s.use(identity); err != nil {
			return err
		}
		s.admitted.open()
	}

	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return s.keepCertified(ctx, identity) })
	group.Go(func() error { return s.certified.then(ctx, s.keepJoined) })
	group.Go(func() error {
		return s.admitted.then(ctx, func(ctx context.Context) error { return s.Work(ctx, s.link.forWork(), s.agentID) })
	})
	group.Go(func() error {
		return wait.PollUntilContextCancel(ctx, bootstrapPoll, false, func(context.Context) (bool, error) {
			if latest, err := a.Bootstrap(); err == nil && !sameHub(latest.Hub, bootstrap.Hub) {
				return false, errHubChanged
			}
			return false, nil
		})
	})
	return group.Wait()
}

// latch is something that happens once.
type latch struct {
	opened chan struct{}
	open   func()
}

func newLatch() latch {
	opened := make(chan struct{})
	return latch{opened, sync.OnceFunc(func() { close(opened) })}
}

func (l latch) then(ctx context.Context, run func(context.Context) error) error {
	select {
	case <-l.opened:
		return run(ctx)
	case <-ctx.Done():
		return ctx.Err()
	}
}

// signal wakes one listener without ever blocking the sender.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) send() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// newRetries starts fast, for a permission that is a moment from taking effect, and slows to spare a hub that is down.
func newRetries() wait.DelayFunc {
	return wait.Backoff{Duration: 25 * time.Millisecond, Factor: 1.6, Jitter: 0.25, Steps: 100, Cap: 8 * time.Second}.DelayFunc()
}

// pause waits, and tells whether the whole time went by before ctx ended or wake was signalled.
func pause(ctx context.Context, d time.Duration, wake <-chan struct{}) bool {
	select {
	case <-time.After(d):
		return true
	case <-wake:
	case <-ctx.Done():
	}
	return false
}

// complaints logs a fault once, however often a retry meets it again.
type complaints struct{ last string }

func (c *complaints) note(ctx context.Context, doing string, err error) {
	text := fmt.Sprint(err)
	if err != nil && text != c.last && ctx.Err() == nil {
		log.FromContext(ctx).Info("Will try again", "doing", doing, "cause", text)
	}
	c.last = text
}
