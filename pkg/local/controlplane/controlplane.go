// Package controlplane runs etcd, kube-apiserver and kube-controller-manager inside the calling process, or the
// last two as its children. Kubernetes keeps global state, so a process can hold only one.
package controlplane

import (
	"context"
	"fmt"
	"net"
	"net/url"
	"os"
	"time"

	"go.etcd.io/etcd/server/v3/embed"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

// Kubeconfig is the file in Options.Dir that holds the administrator's credentials.
const Kubeconfig = "kubeconfig"

// AuditLog is the file in Options.Dir that grows by a line for each audited request.
const AuditLog = "audit.log"

const (
	// etcd has no authentication here, so it listens on sockets in the private data folder and on no port.
	// The paths are relative because a socket's path is limited to about 100 bytes.
	etcdClientSocket = "etcd-client:0"
	etcdPeerSocket   = "etcd-peer:0"
	etcdQuotaBytes   = 8 << 30

	startTimeout = 3 * time.Minute
)

// Options says where a control plane keeps its data and how it is reached.
type Options struct {
	// Dir holds the keys and etcd's data. It becomes the working directory of the process.
	Dir string
	// Listener takes the API server's connections.
	Listener net.Listener
	// Host is the name or address that clients dial.
	Host string
	// Disposable skips fsync: the data survives a killed process, but not a crashed machine.
	Disposable bool
	// EtcdApart says that another process runs StartEtcd in Dir.
	EtcdApart bool
	// AuditPolicy, if set, is a file that says which requests to record in AuditLog.
	AuditPolicy string
	// Kubernetes, if set, is a folder whose kube-apiserver and kube-controller-manager run in place of the embedded ones.
	Kubernetes string
}

// ControlPlane is a running API server.
type ControlPlane struct {
	// Config has the administrator's rights.
	Config *rest.Config
	// Failed receives the reason if the API server stops.
	Failed <-chan error

	kubernetes string
}

// Start returns once the API server is ready. It runs until the process ends.
func Start(ctx context.Context, options Options) (*ControlPlane, error) {
	if err := enter(options.Dir); err != nil {
		return nil, err
	}
	_, port, err := net.SplitHostPort(options.Listener.Addr().String())
	if err != nil {
		return nil, err
	}
	if err := writeCredentials(options.Host, port); err != nil {
		return nil, fmt.Errorf("writing credentials: %w", err)
	}
	config, err := clientcmd.BuildConfigFromFlags("", Kubeconfig)
	if err != nil {
		return nil, err
	}
	if !options.EtcdApart {
		if err := startEtcd(options.Disposable); err != nil {
			return nil, fmt.Errorf("starting etcd: %w", err)
		}
	}
	failed := make(chan error, 1)
	go func() { failed <- runAPIServer(context.WithoutCancel(ctx), options) }()
	if err := awaitReady(ctx, config, failed); err != nil {
		return nil, fmt.Errorf("starting kube-apiserver: %w", err)
	}
	return &ControlPlane{Config: config, Failed: failed, kubernetes: options.Kubernetes}, nil
}

// StartEtcd returns once etcd alone is ready, for a control plane with EtcdApart. It runs until the process ends.
func StartEtcd(options Options) error {
	if err := enter(options.Dir); err != nil {
		return err
	}
	return startEtcd(options.Disposable)
}

func enter(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return os.Chdir(dir)
}

func startEtcd(disposable bool) error {
	clients, peers := []url.URL{{Scheme: "unix", Host: etcdClientSocket}}, []url.URL{{Scheme: "unix", Host: etcdPeerSocket}}
	config := embed.NewConfig()
	config.Dir = "etcd"
	config.ListenClientUrls, config.AdvertiseClientUrls = clients, clients
	config.ListenPeerUrls, config.AdvertisePeerUrls = peers, peers
	config.InitialCluster = config.InitialClusterFromName(config.Name)
	config.QuotaBackendBytes = etcdQuotaBytes
	config.UnsafeNoFsync = disposable
	config.EnableGRPCGateway = false
	config.LogLevel = "error"
	// A lone member has nobody to wait for before it elects itself.
	config.TickMs, config.ElectionMs = 50, 250
	server, err := embed.StartEtcd(config)
	if err != nil {
		return err
	}
	select {
	case <-server.Server.ReadyNotify():
		return nil
	case err := <-server.Err():
		return err
	case <-time.After(startTimeout):
		return fmt.Errorf("not ready after %s", startTimeout)
	}
}
