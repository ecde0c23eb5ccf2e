package local

import (
	"context"
	"net"
	"net/http"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/google/renameio/v2"
	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/axlefleet/axle/deploy"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/local/controlplane"
	"github.com/axlefleet/axle/pkg/simulator/gitserver"
	"github.com/axlefleet/axle/pkg/simulator/installer"
	"github.com/axlefleet/axle/pkg/simulator/node"
	"github.com/axlefleet/axle/pkg/version"
)

// Serve is a cluster's process: its control plane and stand-in node, and for a simulated hub the installer and Git server.
func (f Folder) Serve(ctx context.Context, cluster string) error {
	ctrl.SetLogger(klog.Background())
	syscall.CloseOnExec(lockDescriptor)
	settings, err := f.Settings()
	if err != nil {
		return err
	}
	options := controlplane.Options{Dir: f.clusterPath(cluster), Host: loopback, Kubernetes: settings.Kubernetes}
	if options.Listener, err = inherit(apiDescriptor); err != nil {
		return err
	}
	if cluster == Hub {
		if options.Host, err = settings.Host(); err != nil {
			return err
		}
	}
	plane, err := controlplane.Start(ctx, options)
	if err != nil {
		return err
	}
	mgr, err := f.equip(ctx, cluster, settings, plane.Config)
	if err != nil {
		return err
	}
	if err := f.announce(cluster); err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return plane.RunControllers(ctx) })
	group.Go(func() error { return mgr.Start(ctx) })
	return group.Wait()
}

// equip installs what the cluster needs, and returns the manager of its stand-ins.
func (f Folder) equip(ctx context.Context, cluster string, settings Settings, config *rest.Config) (ctrl.Manager, error) {
	mgr, err := kube.NewManager(config)
	if err != nil {
		return nil, err
	}
	programs := map[string]string{"open-cluster-management-agent": "klusterlet"}
	if cluster == Hub {
		programs[deploy.HubNamespace] = deploy.HubName
		if err := installHub(ctx, config); err != nil {
			return nil, err
		}
	}
	if cluster == Hub && settings.Simulate {
		if err := f.addGitServer(mgr); err != nil {
			return nil, err
		}
		if err := installer.Setup(ctx, mgr, &sites{folder: f}); err != nil {
			return nil, err
		}
	}
	return mgr, node.Setup(ctx, mgr, node.Options{
		Dir: f.clusterPath(cluster), Programs: programs, Pretend: settings.Simulate,
		Command: func(args []string) *exec.Cmd {
			return exec.Command(f.executable(), append([]string{PodCommand}, args...)...)
		},
	})
}

func installHub(ctx context.Context, config *rest.Config) error {
	objects, err := deploy.HubFor(deploy.HubOptions{Image: version.Image(), URL: config.Host, ShowbackClaim: "showback"})
	if err != nil {
		return err
	}
	c, err := kube.NewClient(config)
	if err != nil {
		return err
	}
	return kube.Install(ctx, c, deploy.FieldManager, objects)
}

func (f Folder) addGitServer(mgr ctrl.Manager) error {
	listener, err := inherit(gitDescriptor)
	if err != nil {
		return err
	}
	handler, err := gitserver.Handler(f.Repositories())
	if err != nil {
		return err
	}
	return mgr.Add(&manager.Server{Name: "git", Listener: listener, Server: &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute}})
}

func (f Folder) announce(cluster string) error {
	kubeconfig, err := os.ReadFile(f.clusterPath(cluster, controlplane.Kubeconfig))
	if err != nil {
		return err
	}
	if err := renameio.WriteFile(f.Kubeconfig(cluster), kubeconfig, 0o600); err != nil {
		return err
	}
	return os.WriteFile(f.readyFile(cluster), nil, 0o600)
}

// inherit takes over a listener from the parent, and keeps it from this process's own children.
func inherit(descriptor uintptr) (net.Listener, error) {
	file := os.NewFile(descriptor, "listener")
	defer file.Close()
	return net.FileListener(file)
}
