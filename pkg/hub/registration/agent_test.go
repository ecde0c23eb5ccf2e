package registration_test

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/client-go/rest"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/internal/testbed"
	agentregistration "github.com/axlefleet/axle/pkg/agent/registration"
	"github.com/axlefleet/axle/pkg/hub/registration/importer"
	"github.com/axlefleet/axle/pkg/kube"
)

// agent is the klusterlet's real registration, for a cluster that exists only in memory.
type agent struct {
	agentregistration.Agent
	// offset is how far the cluster's clock is ahead, in nanoseconds.
	offset     atomic.Int64
	connection atomic.Pointer[rest.Config]
	stop       func()

	mu       sync.Mutex
	identity agentregistration.Identity
	fault    error
}

func newAgent(cluster, id string, bootstrap *rest.Config) *agent {
	a := &agent{identity: agentregistration.Identity{Agent: id}}
	a.Agent = agentregistration.Agent{
		ClusterName: cluster, Spoke: a, Clock: a,
		Bootstrap: func() (agentregistration.Bootstrap, error) {
			return agentregistration.Bootstrap{Hub: clientcmdapi.Cluster{Server: bootstrap.Host, CertificateAuthorityData: bootstrap.CAData}, Config: bootstrap}, nil
		},
		Work: func(_ context.Context, hub *rest.Config, _ string) error {
			a.connection.Store(hub)
			return nil
		},
	}
	return a
}

func (h *hub) bootstrap(t *testing.T, cluster string) *rest.Config {
	t.Helper()
	config, err := importer.Bootstrap(h.importSecret(t, cluster))
	testbed.Must(t, err)
	return config
}

// join admits a cluster, starts its agent and waits until it is available.
func (h *hub) join(t *testing.T, name string) (*clusterv1.ManagedCluster, *agent) {
	t.Helper()
	cluster := h.admit(t, name)
	a := newAgent(name, "first", h.bootstrap(t, name))
	a.start(t)
	h.AwaitCondition(t, cluster, available, "True")
	return cluster, a
}

func (a *agent) start(t *testing.T) {
	a.stop = testbed.Go(t, func(ctx context.Context) error {
		if err := a.Run(ctx); !errors.Is(err, agentregistration.ErrDetached) {
			return err
		}
		return nil
	})
}

// client calls the hub with the agent's certificate, on a connection that the agent does not manage.
func (a *agent) client(t *testing.T, h *hub) client.WithWatch {
	t.Helper()
	identity, config := a.saved(), rest.AnonymousClientConfig(h.Config)
	config.CertData, config.KeyData = identity.Certificate, identity.Key
	c, err := kube.NewClient(config)
	testbed.Must(t, err)
	return c
}

func (a *agent) saved() agentregistration.Identity {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.identity
}

func (a *agent) fail(fault error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.fault = fault
}

func (a *agent) Now() time.Time                  { return time.Now().Add(time.Duration(a.offset.Load())) }
func (a *agent) Since(t time.Time) time.Duration { return a.Now().Sub(t) }
func (a *agent) Changed() <-chan struct{}        { return nil }

func (a *agent) Identity(context.Context) (agentregistration.Identity, error) { return a.saved(), nil }

func (a *agent) SaveIdentity(_ context.Context, identity agentregistration.Identity) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.identity = identity
	return nil
}

func (a *agent) Describe(_ context.Context, status *clusterv1.ManagedClusterStatus) {
	a.mu.Lock()
	defer a.mu.Unlock()
	agentregistration.SetAvailable(status, a.fault)
}
