// Package agents simulates many clusters in one process. Each has the klusterlet's own registration, with its own key,
// certificate and connection. Behind it there is no cluster: work is acknowledged, and nothing is applied.
package agents

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/pkg/agent/registration"
	"github.com/axlefleet/axle/pkg/hub/registration/importer"
	"github.com/axlefleet/axle/pkg/kube"
)

// Label is "true" on every simulated ManagedCluster.
const Label = "axlefleet.io/simulated"

const (
	// DefaultPrefix starts the clusters' names unless Options gives another.
	DefaultPrefix = "sim-"
	// joiningAtOnce keeps a large fleet from arriving as one burst of TLS handshakes.
	joiningAtOnce = 32
	importPoll    = 200 * time.Millisecond
)

// Options describes a simulated fleet.
type Options struct {
	// Clusters is its size. They are named Prefix and a number from 1, padded with zeros so that names sort.
	Clusters int
	Prefix   string
	// Labels, if set, gives the labels of the cluster with each index from 0.
	Labels func(index int) map[string]string
	// Fail, if set, is asked about each generation of each work. Any text is the message with which that fails.
	Fail func(*workv1.ManifestWork) string
	// Joined, if set, is told how many clusters have joined, as each does. Ready is called once all have.
	Joined func(count int)
	Ready  func()
}

// Name is the name of the cluster with an index from 0.
func (o Options) Name(index int) string {
	return fmt.Sprintf("%s%0*d", cmp.Or(o.Prefix, DefaultPrefix), len(strconv.Itoa(o.Clusters)), index+1)
}

type fleet struct {
	Options
	admin     client.Client
	anonymous *rest.Config
	joined    atomic.Int64
}

// Run creates the clusters with an administrator's connection, and runs their agents until ctx ends or all are detached.
// The clusters stay on the hub, and a later Run takes them up again.
func Run(ctx context.Context, admin *rest.Config, options Options) error {
	c, err := kube.NewClient(admin)
	if err != nil {
		return err
	}
	f := &fleet{Options: options, admin: c, anonymous: rest.AnonymousClientConfig(admin)}
	if err := rest.LoadTLSFiles(f.anonymous); err != nil {
		return err
	}
	group, running := errgroup.WithContext(ctx)
	turns := make(chan struct{}, joiningAtOnce)
	for index := 0; index < options.Clusters && running.Err() == nil; index++ {
		turns <- struct{}{}
		endTurn := sync.OnceFunc(func() { <-turns })
		group.Go(func() error {
			defer endTurn()
			return f.run(running, index, endTurn)
		})
	}
	if err := group.Wait(); ctx.Err() == nil {
		return err
	}
	return nil
}

func (f *fleet) run(ctx context.Context, index int, endTurn func()) error {
	name := f.Name(index)
	bootstrap, err := f.enrol(ctx, index)
	if err != nil {
		return fmt.Errorf("cluster %s: %w", name, err)
	}
	err = registration.Agent{
		ClusterName: name,
		Spoke:       spoke{},
		Bootstrap:   func() (registration.Bootstrap, error) { return bootstrap, nil },
		Work: func(ctx context.Context, hub *rest.Config, _ string) error {
			endTurn()
			f.noteJoin()
			return acknowledge(ctx, hub, name, f.Fail)
		},
	}.Run(ctx)
	if errors.Is(err, registration.ErrDetached) {
		return nil
	}
	return err
}

func (f *fleet) noteJoin() {
	count := int(f.joined.Add(1))
	if f.Joined != nil {
		f.Joined(count)
	}
	if f.Ready != nil && count == f.Clusters {
		f.Ready()
	}
}

// enrol does an administrator's part: it creates the cluster and fetches its bootstrap token.
func (f *fleet) enrol(ctx context.Context, index int) (registration.Bootstrap, error) {
	cluster := &clusterv1.ManagedCluster{
		ObjectMeta: metav1.ObjectMeta{Name: f.Name(index), Labels: map[string]string{Label: "true"}},
		Spec:       clusterv1.ManagedClusterSpec{HubAcceptsClient: true},
	}
	if f.Labels != nil {
		maps.Copy(cluster.Labels, f.Labels(index))
	}
	err := f.admin.Create(ctx, cluster)
	if apierrors.IsAlreadyExists(err) {
		existing := &clusterv1.ManagedCluster{}
		if err = f.admin.Get(ctx, client.ObjectKeyFromObject(cluster), existing); err == nil && existing.Labels[Label] != "true" {
			err = errors.New("it exists and is not simulated; choose another prefix")
		}
	}
	if err != nil {
		return registration.Bootstrap{}, err
	}
	manifests := &corev1.Secret{}
	err = wait.PollUntilContextCancel(ctx, importPoll, true, func(ctx context.Context) (bool, error) {
		err := f.admin.Get(ctx, importer.SecretKey(cluster.Name), manifests)
		return err == nil, client.IgnoreNotFound(err)
	})
	if err != nil {
		return registration.Bootstrap{}, err
	}
	issued, err := importer.Bootstrap(manifests)
	if err != nil {
		return registration.Bootstrap{}, err
	}
	// Only the token is taken: the hub's address for real clusters may not be reachable from here.
	config := rest.CopyConfig(f.anonymous)
	config.BearerToken = issued.BearerToken
	hub := clientcmdapi.Cluster{Server: config.Host, CertificateAuthorityData: config.CAData, TLSServerName: config.ServerName, InsecureSkipTLSVerify: config.Insecure}
	return registration.Bootstrap{Hub: hub, Config: config}, nil
}

// spoke is a healthy single node that stores nothing.
type spoke struct{}

func (spoke) Identity(context.Context) (registration.Identity, error) {
	return registration.Identity{Agent: "simulated"}, nil
}

func (spoke) SaveIdentity(context.Context, registration.Identity) error { return nil }

func (spoke) Changed() <-chan struct{} { return nil }

func (spoke) Describe(_ context.Context, status *clusterv1.ManagedClusterStatus) {
	registration.SetAvailable(status, nil)
	status.Version.Kubernetes = "v0.0.0-simulated"
	status.Capacity = clusterv1.ResourceList{clusterv1.ResourceCPU: resource.MustParse("8"), clusterv1.ResourceMemory: resource.MustParse("32Gi")}
	status.Allocatable = status.Capacity
	status.ClusterClaims = registration.Claims(nil)
}
