package faults

import (
	"context"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr/funcr"
	hivev1 "github.com/openshift/hive/apis/hive/v1"
	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/deploy"
	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/simulator/installer"
	"github.com/axlefleet/axle/pkg/source/sourcetest"
	"github.com/axlefleet/axle/pkg/version"
)

// The clusters. East and west are sites that the hub installs and imports.
const (
	hub  = "hub"
	east = "east"
	west = "west"
)

// silence is the stand-ins' logger: each fault makes them complain.
var silence = funcr.New(func(_, _ string) {}, funcr.Options{})

func init() { klog.SetLogger(silence) }

// fleet is a hub, two spokes and a Git server, with the model of what they should hold.
type fleet struct {
	plan
	model
	t      *testing.T
	random *rand.Rand

	hub *cluster
	// clusters are the hub, then the spokes.
	clusters, spokes []*cluster
	git              *sourcetest.Git
	gitLink          *link

	rules rules
	// deck holds the faults to come, and calmAt is when all that were injected have ended.
	deck   []fault
	calmAt time.Time

	changes, audited int
	injected         map[string]int
	samples          map[string][]sample
}

func startFleet(t *testing.T, p plan, random *rand.Rand) *fleet {
	f := &fleet{plan: p, t: t, random: random, injected: map[string]int{}, samples: map[string][]sample{}}
	dir, err := os.MkdirTemp("", "axle-faults-")
	testbed.Must(t, err)
	f.logf("logs and data are in %s, which is kept after a failure", dir)
	t.Cleanup(func() {
		if !t.Failed() {
			_ = os.RemoveAll(dir)
		}
	})
	for _, name := range []string{hub, east, west} {
		f.clusters = append(f.clusters, startCluster(t, name, filepath.Join(dir, name)))
	}
	f.hub, f.spokes = f.clusters[0], f.clusters[1:]
	f.git = sourcetest.NewGit(t, sourcetest.WithLogin("axle", secret))
	f.gitLink = newLink(t, func() (string, error) { return strings.TrimPrefix(f.git.URL, "http://"), nil })
	for _, c := range f.clusters {
		c.uplink = newLink(t, f.hub.address)
		if p.steady && c.name != west {
			c.pods[0].profiles = freeAddress(t)
		}
	}
	f.installHub()
	for _, c := range f.spokes {
		c.connect(t)
		testbed.Go(t, c.standInNode(t, c.front).Start)
	}
	f.populate()
	f.converge()
	f.sample()
	return f
}

func (f *fleet) installHub() {
	f.hub.connect(f.t)
	objects, err := deploy.HubFor(deploy.HubOptions{Image: version.Image(), URL: f.hub.config.Host, ShowbackClaim: "showback"})
	testbed.Must(f.t, err)
	if !f.steady {
		f.replicate(objects)
	}
	testbed.Must(f.t, kube.Install(f.t.Context(), f.hub.user, deploy.FieldManager, objects))
	mgr := f.hub.standInNode(f.t, f.hub.uplink)
	testbed.Must(f.t, installer.Setup(f.t.Context(), mgr, machines{f.hub.user, f.spokes}))
	testbed.Go(f.t, mgr.Start)
}

// replicate makes the hub two replicas that share four shards.
func (f *fleet) replicate(objects []*object) {
	f.hub.pods = append(f.hub.pods, &program{t: f.t})
	at := slices.IndexFunc(objects, func(o *object) bool { return o.GetKind() == "Deployment" && o.GetName() == deploy.HubName })
	deployment := &appsv1.Deployment{}
	testbed.Must(f.t, runtime.DefaultUnstructuredConverter.FromUnstructured(objects[at].Object, deployment))
	container := &deployment.Spec.Template.Spec.Containers[0]
	deployment.Spec.Replicas, container.Args = new(int32(len(f.hub.pods))), append(container.Args, "--shards=4", podArgument+"$(POD_NAME)")
	var err error
	objects[at].Object, err = runtime.DefaultUnstructuredConverter.ToUnstructured(deployment)
	testbed.Must(f.t, err)
}

// machines hands the stand-in installer the spokes. Any other site is installed with no cluster behind it.
type machines struct {
	hub    client.Reader
	spokes []*cluster
}

// Boot waits for the site's host, as a real installation would. A hub that is killed before it has made the host
// would otherwise return to an installed site, and rightly refuse to make one then.
func (m machines) Boot(ctx context.Context, site types.NamespacedName, _ types.UID) ([]byte, error) {
	err := wait.PollUntilContextCancel(ctx, 200*time.Millisecond, true, func(ctx context.Context) (bool, error) {
		if err := m.hub.Get(ctx, site, &hivev1.ClusterDeployment{}); apierrors.IsNotFound(err) {
			return false, err
		}
		hosts := &unstructured.UnstructuredList{Object: map[string]any{"apiVersion": "metal3.io/v1alpha1", "kind": "BareMetalHostList"}}
		return m.hub.List(ctx, hosts, client.InNamespace(site.Namespace)) == nil && len(hosts.Items) > 0, nil
	})
	if err != nil {
		return nil, err
	}
	for _, c := range m.spokes {
		if c.name == site.Name {
			return os.ReadFile(c.path("admin.kubeconfig"))
		}
	}
	return nil, nil
}

func (machines) Wipe(context.Context, types.NamespacedName) error { return nil }

// apply insists, as a user would whose API server is away.
func (f *fleet) apply(c *cluster, text string, args ...any) {
	f.t.Helper()
	for _, obj := range testbed.Parse(f.t, text, args...) {
		await(f.t, func(ctx context.Context) error { return kube.Apply(ctx, c.user, theUser, obj.DeepCopy()) })
	}
}

func (f *fleet) remove(c *cluster, text string, args ...any) {
	f.t.Helper()
	for _, obj := range testbed.Parse(f.t, text, args...) {
		await(f.t, func(ctx context.Context) error { return client.IgnoreNotFound(c.user.Delete(ctx, obj)) })
	}
}

func (f *fleet) patch(c *cluster, patch, text string, args ...any) {
	f.t.Helper()
	obj := testbed.Parse(f.t, text, args...)[0]
	await(f.t, func(ctx context.Context) error {
		return c.user.Patch(ctx, obj.DeepCopy(), client.RawPatch(types.MergePatchType, []byte(patch)))
	})
}
