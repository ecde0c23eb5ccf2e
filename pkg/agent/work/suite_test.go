package work_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/agent/applier"
	"github.com/axlefleet/axle/pkg/agent/work"
)

// One server is both hub and managed cluster.
var server = testbed.Once(testbed.Files(
	"../../../deploy/hub/crds/work.*_manifestworks.yaml", "../../../deploy/hub/policies/work.yaml", "../../../deploy/klusterlet/crds/*.yaml"))

func TestMain(m *testing.M) { testbed.Main(m) }

// bed is a cluster namespace with an agent, and a namespace of the same name for its objects.
type bed struct {
	*testbed.Cluster
	t    *testing.T
	name string
	stop func()

	mu   sync.Mutex
	link context.Context // ends when the hub goes away
	cut  context.CancelFunc
}

func newBed(t *testing.T, name string) *bed {
	b := &bed{Cluster: server(t), t: t, name: name}
	b.Namespace(t, name)
	// The rights that a stock hub gives.
	b.Apply(t, `
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: work, namespace: %[1]s}, rules: [
  {apiGroups: [work.open-cluster-management.io], resources: [manifestworks], verbs: [get, list, watch, update, patch]},
  {apiGroups: [work.open-cluster-management.io], resources: [manifestworks/status], verbs: [update, patch]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: work, namespace: %[1]s},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: work}, subjects: [{kind: User, name: agent}]}`, name)
	testbed.Eventually(t, func() error {
		return b.As(t, "agent").List(t.Context(), &workv1.ManifestWorkList{}, client.InNamespace(name))
	})
	b.reconnect()
	b.start()
	return b
}

func (b *bed) start() {
	hub := rest.CopyConfig(b.Config)
	hub.Impersonate.UserName = "agent"
	hub.Host += "/" + b.name // each test's agent has a hub of its own
	hub.Wrap(func(next http.RoundTripper) http.RoundTripper { return hubLink{b, next} })
	b.stop = testbed.Go(b.t, func(ctx context.Context) error {
		a, err := applier.New(ctx, b.Config)
		if err != nil {
			return err
		}
		return work.Run(ctx, a, hub, work.Options{ClusterName: b.name, AgentID: b.name, Namespace: "default"})
	})
}

func (b *bed) restart() {
	b.stop()
	b.start()
}

func (b *bed) reconnect() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.link, b.cut = context.WithCancel(b.t.Context())
}

type hubLink struct {
	*bed
	next http.RoundTripper
}

func (l hubLink) RoundTrip(r *http.Request) (*http.Response, error) {
	l.mu.Lock()
	link := l.link
	l.mu.Unlock()
	if link.Err() != nil {
		return nil, errors.New("the hub is away")
	}
	ctx, cancel := context.WithCancel(r.Context())
	context.AfterFunc(link, cancel)
	r = r.Clone(ctx)
	r.URL.Path = strings.TrimPrefix(r.URL.Path, "/"+l.name)
	return l.next.RoundTrip(r)
}

// work applies a ManifestWork whose spec has the manifests and any more fields. NS stands for the namespace.
func (b *bed) work(name, more string, manifests ...string) *workv1.ManifestWork {
	b.t.Helper()
	return b.workWithPolicy(name, "", more, manifests...)
}

func (b *bed) workWithPolicy(name, policy, more string, manifests ...string) *workv1.ManifestWork {
	b.t.Helper()
	if policy != "" {
		policy = "axlefleet.io/policy: '" + policy + "'"
	}
	b.apply(fmt.Sprintf(`{apiVersion: work.open-cluster-management.io/v1, kind: ManifestWork, metadata: {name: %s, namespace: NS, annotations: {%s}},
  spec: {workload: {manifests: [%s]}, %s}}`, name, policy, strings.Join(manifests, ", "), more))
	return &workv1.ManifestWork{ObjectMeta: b.meta(name)}
}

func (b *bed) apply(text string) {
	b.t.Helper()
	b.Apply(b.t, strings.ReplaceAll(text, "NS", b.name))
}

func (b *bed) meta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: b.name, Name: name}
}

func configMap(name, value string) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: ConfigMap, metadata: {name: %s, namespace: NS}, data: {value: %s}}`, name, value)
}

func configFor(resource, name, settings string) string {
	resource, group, _ := strings.Cut(resource, ".")
	return fmt.Sprintf(`{resourceIdentifier: {group: "%s", resource: %s, namespace: NS, name: "%s"}, %s}`, group, resource, name, settings)
}

// state reads a ConfigMap's data as text, or "gone".
func (b *bed) state(name string) string {
	b.t.Helper()
	cm := &corev1.ConfigMap{ObjectMeta: b.meta(name)}
	err := b.Client.Get(b.t.Context(), client.ObjectKeyFromObject(cm), cm)
	if apierrors.IsNotFound(err) {
		return "gone"
	}
	testbed.Must(b.t, err)
	if len(cm.Data) == 1 {
		return cm.Data["value"]
	}
	return fmt.Sprint(cm.Data)
}

func (b *bed) is(name, want string) func() error {
	return func() error {
		if got := b.state(name); got != want {
			return fmt.Errorf("ConfigMap %s is %s, want %s", name, got, want)
		}
		return nil
	}
}

func (b *bed) await(name, want string) { //nolint:unparam // Tests read better with the object named.
	b.t.Helper()
	testbed.Eventually(b.t, b.is(name, want))
}

func (b *bed) expect(name, want string) {
	b.t.Helper()
	testbed.Must(b.t, b.is(name, want)())
}

func (b *bed) healthy(works ...*workv1.ManifestWork) {
	b.t.Helper()
	for _, w := range works {
		b.AwaitCondition(b.t, w, "Progressing", "False")
	}
}

func (b *bed) patch(obj client.Object, patch string) {
	b.t.Helper()
	testbed.Must(b.t, b.Client.Patch(b.t.Context(), obj, client.RawPatch(types.MergePatchType, []byte(patch))))
}

func (b *bed) patchStatus(obj client.Object, status string) {
	b.t.Helper()
	testbed.Must(b.t, b.Client.Status().Patch(b.t.Context(), obj, client.RawPatch(types.MergePatchType, []byte(`{"status":`+status+`}`))))
}

func (b *bed) edit(name, data string) {
	b.t.Helper()
	b.patch(&corev1.ConfigMap{ObjectMeta: b.meta(name)}, `{"data":`+data+`}`)
}

func (b *bed) get(obj client.Object) {
	b.t.Helper()
	testbed.Must(b.t, b.Client.Get(b.t.Context(), client.ObjectKeyFromObject(obj), obj))
}

func (b *bed) remove(obj client.Object) {
	b.t.Helper()
	testbed.Must(b.t, b.Client.Delete(b.t.Context(), obj))
	b.AwaitGone(b.t, obj)
}

// applied is the AppliedManifestWork of the work app, or nil.
func (b *bed) applied() *workv1.AppliedManifestWork {
	b.t.Helper()
	var list workv1.AppliedManifestWorkList
	testbed.Must(b.t, b.Client.List(b.t.Context(), &list))
	for _, applied := range list.Items {
		if applied.Spec.AgentID == b.name && applied.Spec.ManifestWorkName == "app" {
			return &applied
		}
	}
	return nil
}
