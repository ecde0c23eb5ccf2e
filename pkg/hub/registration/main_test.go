package registration_test

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/hub/registration"
	"github.com/axlefleet/axle/pkg/hub/registration/importer"
)

const (
	accepted  = clusterv1.ManagedClusterConditionHubAccepted
	available = clusterv1.ManagedClusterConditionAvailable
	// trusted is a bootstrap user whose clusters the hub accepts by itself.
	trusted = "system:bootstrap:trustd"
)

var shared = testbed.Once(testbed.Hub)

func TestMain(m *testing.M) { testbed.Main(m) }

// hub is the shared API server with the registration controllers running for one test.
type hub struct {
	*testbed.Cluster
	stop func()
}

func startHub(t *testing.T) *hub {
	h := &hub{Cluster: shared(t)}
	h.start(t, importer.Options{})
	return h
}

func (h *hub) start(t *testing.T, imports importer.Options) {
	h.stop = h.RunManager(t, func(ctx context.Context, mgr ctrl.Manager) error {
		return registration.Setup(ctx, mgr, registration.Options{Import: imports, AutoApproveUsers: []string{trusted}})
	}, registration.Cache())
}

func named(name string) *clusterv1.ManagedCluster {
	return &clusterv1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Name: name}}
}

func in(namespace, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: namespace, Name: name}
}

func (h *hub) create(t *testing.T, name string) *clusterv1.ManagedCluster {
	t.Helper()
	cluster := named(name)
	cluster.Spec.HubAcceptsClient = true
	testbed.Must(t, h.Client.Create(t.Context(), cluster))
	return cluster
}

func (h *hub) admit(t *testing.T, name string) *clusterv1.ManagedCluster {
	t.Helper()
	cluster := h.create(t, name)
	h.AwaitCondition(t, cluster, accepted, "True", "HubClusterAdminAccepted")
	return cluster
}

func merge(format string, args ...any) client.Patch {
	return client.RawPatch(types.MergePatchType, fmt.Appendf(nil, format, args...))
}

func (h *hub) patch(t *testing.T, obj client.Object, patch string) {
	t.Helper()
	testbed.Must(t, h.Client.Patch(t.Context(), obj, merge("%s", patch)))
}

// await refreshes obj until it exists and holds is true.
func (h *hub) await(t *testing.T, obj client.Object, holds func() bool) {
	t.Helper()
	testbed.Eventually(t, func() error {
		if err := h.refresh(t, obj); err != nil {
			return err
		}
		if holds != nil && !holds() {
			return fmt.Errorf("got %+v", obj)
		}
		return nil
	})
}

// refresh reads into an emptied obj, since decoding leaves what the server no longer has.
func (h *hub) refresh(t *testing.T, obj client.Object) error {
	fresh := reflect.New(reflect.TypeOf(obj).Elem())
	fresh.Interface().(client.Object).GetObjectKind().SetGroupVersionKind(obj.GetObjectKind().GroupVersionKind())
	if err := h.Client.Get(t.Context(), client.ObjectKeyFromObject(obj), fresh.Interface().(client.Object)); err != nil {
		return err
	}
	reflect.ValueOf(obj).Elem().Set(fresh.Elem())
	return nil
}

func (h *hub) awaitTaints(t *testing.T, cluster *clusterv1.ManagedCluster, keys ...string) {
	t.Helper()
	h.await(t, cluster, func() bool {
		return slices.EqualFunc(cluster.Spec.Taints, keys, func(taint clusterv1.Taint, key string) bool { return taint.Key == key && !taint.TimeAdded.IsZero() })
	})
}

func (h *hub) importSecret(t *testing.T, cluster string) *corev1.Secret {
	t.Helper()
	secret := &corev1.Secret{ObjectMeta: in(cluster, cluster+"-import")}
	h.await(t, secret, nil)
	return secret
}

// awaitRefusal waits, since roles and policies take a moment to reach the API server's own caches.
func awaitRefusal(t *testing.T, text string, attempt func() error) {
	t.Helper()
	testbed.Eventually(t, func() error {
		if err := attempt(); err == nil || !strings.Contains(err.Error(), text) {
			return fmt.Errorf("want a refusal with %q, got: %w", text, err)
		}
		return nil
	})
}
