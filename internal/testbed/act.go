package testbed

import (
	"context"
	"fmt"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/go-logr/logr/funcr"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/retry"
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/deploy"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/manifest"
)

// go test shows a package's output only when it fails, and the controllers' errors are then what explains it.
func init() {
	logger := funcr.New(func(prefix, args string) { fmt.Fprintln(os.Stderr, prefix, args) }, funcr.Options{Verbosity: -1})
	if os.Getenv("AXLE_TEST_LOG") != "" {
		logger = klog.Background()
	} else {
		klog.SetLogger(logger)
	}
	ctrl.SetLogger(logger)
}

// Parse reads YAML, which is first formatted if there are args.
func Parse(t testing.TB, text string, args ...any) []*unstructured.Unstructured {
	t.Helper()
	if len(args) > 0 {
		text = fmt.Sprintf(text, args...)
	}
	objects, err := manifest.Objects(t.Name(), []byte(text))
	Must(t, err)
	return objects
}

// Apply applies the objects in YAML text as the administrator, in order, and returns them as stored.
func (c *Cluster) Apply(t testing.TB, text string, args ...any) []*unstructured.Unstructured {
	t.Helper()
	objects := Parse(t, text, args...)
	for _, obj := range objects {
		// For some seconds after it starts, a server refuses the kinds that a mutating policy covers.
		Must(t, retry.OnError(wait.Backoff{Duration: 250 * time.Millisecond, Steps: 240}, apierrors.IsServiceUnavailable, func() error {
			return kube.Apply(t.Context(), c.Client, fieldManager, obj)
		}))
	}
	return objects
}

// Install applies manifests, waiting for their CRDs to be served.
func (c *Cluster) Install(t testing.TB, manifests Manifests) {
	t.Helper()
	objects, err := manifests()
	Must(t, err)
	Must(t, kube.Install(t.Context(), c.Client, fieldManager, objects))
}

// Namespace makes sure that the namespaces exist.
func (c *Cluster) Namespace(t testing.TB, names ...string) {
	t.Helper()
	for _, name := range names {
		Must(t, client.IgnoreAlreadyExists(c.Client.Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}})))
	}
}

// As returns a client with only the rights of a user in some groups.
func (c *Cluster) As(t testing.TB, user string, groups ...string) client.WithWatch {
	t.Helper()
	config := rest.CopyConfig(c.Config)
	config.Impersonate = rest.ImpersonationConfig{UserName: user, Groups: groups}
	as, err := kube.NewClient(config)
	Must(t, err)
	return as
}

// ServiceAccount returns a connection with the token of an existing ServiceAccount.
func (c *Cluster) ServiceAccount(t testing.TB, namespace, name string) *rest.Config {
	t.Helper()
	account, request := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}, &authenticationv1.TokenRequest{}
	Must(t, c.Client.SubResource("token").Create(t.Context(), account, request))
	config := rest.AnonymousClientConfig(c.Config)
	config.BearerToken = request.Status.Token
	return config
}

// RunManager runs the controllers that setup adds, with the hub's shipped rights, until stop is called or the test ends.
func (c *Cluster) RunManager(t testing.TB, setup func(context.Context, ctrl.Manager) error, rules ...kube.CacheRules) (stop func()) {
	t.Helper()
	var options []kube.ManagerOption
	for _, rule := range rules {
		options = append(options, kube.WithCache(rule))
	}
	mgr, err := kube.NewManager(c.ServiceAccount(t, deploy.HubNamespace, deploy.HubName), options...)
	Must(t, err)
	return Go(t, func(ctx context.Context) error {
		if err := setup(ctx, mgr); err != nil {
			return err
		}
		return mgr.Start(ctx)
	})
}

// Go runs a server until stop is called or the test ends. An error before then fails the test.
func Go(t testing.TB, run func(context.Context) error) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		if err := run(ctx); err != nil && ctx.Err() == nil {
			t.Errorf("stopped by itself: %v", err)
		}
	})
	stop = func() {
		cancel()
		running.Wait()
	}
	t.Cleanup(stop)
	return stop
}
