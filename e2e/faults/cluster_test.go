package faults

import (
	"context"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/deploy"
	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/join"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/simulator/node"
)

// cluster is an etcd, an API server and the pods of one of Axle's programs, each a process that may die alone.
// Its stand-in node runs in the test, and so outlives them.
type cluster struct {
	name, dir       string
	etcd, apiServer *program
	pods            []*program
	// front is the API server's lasting address, and never fails by itself. The pods reach the hub through uplink.
	front, uplink *link
	config        *rest.Config
	// user is the administrator whose changes the model follows.
	user  client.Client
	audit auditLog

	mu sync.Mutex
	// podNames are in the order of pods.
	podNames []string
}

func startCluster(t *testing.T, name, dir string) *cluster {
	c := &cluster{name: name, dir: dir, etcd: &program{t: t}, apiServer: &program{t: t}, pods: []*program{{t: t}}}
	c.audit = auditLog{cluster: name, file: c.path("audit.log")}
	plane, err := testbed.ControlPlane()
	testbed.Must(t, err)
	policy, err := filepath.Abs("testdata/audit-policy.yaml")
	testbed.Must(t, err)
	testbed.Must(t, os.MkdirAll(dir, 0o700))
	c.etcd.supervise(c.path("etcd.log"), func() {}, plane, "-etcd", dir)
	// The kubeconfig names a port that another program may get once the API server is gone.
	forget := func() { _ = os.Remove(c.path("kubeconfig")) }
	c.apiServer.supervise(c.path("kubernetes.log"), forget, plane, "-etcd-apart", "-audit-policy", policy, dir)
	c.front = newLink(t, c.address)
	return c
}

func (c *cluster) path(name string) string { return filepath.Join(c.dir, name) }

// address is where the API server's current process listens.
func (c *cluster) address() (string, error) {
	config, err := clientcmd.LoadFromFile(c.path("kubeconfig"))
	if err != nil {
		return "", err
	}
	return strings.TrimPrefix(config.Clusters[c.name].Server, "https://"), nil
}

func (c *cluster) connect(t *testing.T) {
	await(t, func(ctx context.Context) (err error) {
		if err := reroute(c.path("kubeconfig"), c.path("admin.kubeconfig"), c.front); err != nil {
			return err
		}
		if c.config, err = clientcmd.BuildConfigFromFlags("", c.path("admin.kubeconfig")); err != nil {
			return err
		}
		return discovery.NewDiscoveryClientForConfigOrDie(c.config).RESTClient().Get().AbsPath("/readyz").Do(ctx).Error()
	})
	config := rest.CopyConfig(c.config)
	config.UserAgent = theUser
	var err error
	c.user, err = kube.NewClient(config)
	testbed.Must(t, err)
}

// reroute copies a kubeconfig, with its server behind a link.
func reroute(from, to string, through *link) error {
	config, err := clientcmd.LoadFromFile(from)
	if err != nil {
		return err
	}
	for _, cluster := range config.Clusters {
		cluster.Server = "https://" + through.address
	}
	return clientcmd.WriteToFile(*config, to)
}

// standInNode runs the cluster's pods as their Deployment says, with its ServiceAccount's token and a server behind a link.
func (c *cluster) standInNode(t *testing.T, server *link) ctrl.Manager {
	axle, err := testbed.Axle()
	testbed.Must(t, err)
	config := rest.CopyConfig(c.config)
	config.Host = "https://" + server.address
	mgr, err := kube.NewManager(config, func(o *ctrl.Options) { o.Logger = silence })
	testbed.Must(t, err)
	testbed.Must(t, node.Setup(t.Context(), mgr, node.Options{
		Dir: c.dir, Programs: map[string]string{deploy.HubNamespace: deploy.HubName, join.AgentNamespace: join.AgentDeployment},
		Command: func(args []string) *exec.Cmd {
			adapted, err := c.adapt(args)
			command := c.pod(args).command(axle, append([]string{"serve-pod"}, adapted...)...)
			command.Err = err
			return command
		},
		Started: func(args []string, process *os.Process) { c.pod(args).started(process) },
	}))
	return mgr
}

// podArgument, followed by a pod's name, tells replicas apart. The program never sees it.
const podArgument = "pod="

func (c *cluster) pod(args []string) *program {
	at := slices.IndexFunc(args, isPodArgument)
	if at < 0 {
		return c.pods[0]
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if !slices.Contains(c.podNames, args[at]) {
		c.podNames = append(c.podNames, args[at])
	}
	return c.pods[slices.Index(c.podNames, args[at])]
}

func isPodArgument(arg string) bool { return strings.HasPrefix(arg, podArgument) }

// watched tells whether the cluster's one pod is never killed, and is measured instead.
func (c *cluster) watched() bool { return c.pods[0].profiles != "" }

// adapt gives an agent its own link to the hub, and has a watched program serve its profiles.
func (c *cluster) adapt(args []string) ([]string, error) {
	const bootstrap = "--bootstrap-kubeconfig="
	args = slices.DeleteFunc(slices.Clone(args), isPodArgument)
	for i, arg := range args {
		if file, ok := strings.CutPrefix(arg, bootstrap); ok {
			args[i] = bootstrap + c.path("bootstrap.kubeconfig")
			if err := reroute(file, c.path("bootstrap.kubeconfig"), c.uplink); err != nil {
				return nil, err
			}
		}
	}
	if c.watched() {
		// A leader ends itself when it cannot renew its Lease, and this process must last.
		args = slices.DeleteFunc(args, func(arg string) bool { return arg == "--leader-elect" })
		args = append(args, "--pprof-address="+c.pods[0].profiles)
	}
	return args, nil
}

func freeAddress(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testbed.Must(t, err)
	defer listener.Close()
	return listener.Addr().String()
}
