package tenant_test

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/sync/errgroup"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	tenantv1beta3 "github.com/axlefleet/axle/apis/tenantoperator/v1beta3"
	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/agent/applier"
	"github.com/axlefleet/axle/pkg/agent/namespaces"
	"github.com/axlefleet/axle/pkg/agent/work"
	"github.com/axlefleet/axle/pkg/hub/delivery"
	"github.com/axlefleet/axle/pkg/hub/placement"
	"github.com/axlefleet/axle/pkg/hub/tenant"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/simulator/node"
)

// The fleet has two clusters: the hub, and one with an API server of its own that also serves OpenShift's Groups and Routes.
const (
	local  = "local-cluster"
	remote = "cluster1"

	onRemote = "placementRef: {name: remote, namespace: fleet}"
	onBoth   = "placementRef: {name: both, namespace: fleet}"
)

var (
	agentCRDs = testbed.Files(filepath.Join(testbed.Root(), "deploy/klusterlet/crds/*.yaml"))
	hub       = testbed.Once(testbed.Hub, agentCRDs)
	spoke     = testbed.Once(agentCRDs, testbed.Files("testdata/openshift.yaml"))
)

func TestMain(m *testing.M) { testbed.Main(m) }

// fleet runs the hub's controllers, both agents and the spoke's stand-in node, for one test.
type fleet struct {
	testing.TB
	hub, spoke *testbed.Cluster
	stopHub    func()
	stopAgent  map[string]func()
}

func newFleet(t testing.TB) *fleet {
	t.Helper()
	f := &fleet{TB: t, hub: hub(t), spoke: spoke(t), stopAgent: map[string]func(){}}
	f.register(local, `local-cluster: "true"`)
	f.register(remote, "region: eu")
	f.hub.Namespace(t, "fleet")
	f.hub.Apply(t, `
{apiVersion: cluster.open-cluster-management.io/v1beta2, kind: ManagedClusterSet, metadata: {name: global}, spec: {clusterSelector: {selectorType: LabelSelector, labelSelector: {}}}}
---
{apiVersion: cluster.open-cluster-management.io/v1beta2, kind: ManagedClusterSetBinding, metadata: {name: global, namespace: fleet}, spec: {clusterSet: global}}
---
{apiVersion: cluster.open-cluster-management.io/v1beta1, kind: Placement, metadata: {name: both, namespace: fleet}, spec: {}}
---
apiVersion: cluster.open-cluster-management.io/v1beta1
kind: Placement
metadata: {name: remote, namespace: fleet}
spec: {predicates: [{requiredClusterSelector: {labelSelector: {matchLabels: {region: eu}}}}]}
`)
	nodes, err := kube.NewManager(f.spoke.Config)
	testbed.Must(t, err)
	dir := t.TempDir()
	testbed.Go(t, func(ctx context.Context) error {
		if err := node.Setup(ctx, nodes, node.Options{Dir: dir, Pretend: true}); err != nil {
			return err
		}
		return nodes.Start(ctx)
	})
	f.start()
	return f
}

func (f *fleet) start() {
	f.startHub()
	f.startAgent(local, f.hub)
	f.startAgent(remote, f.spoke)
}

func (f *fleet) stop() {
	f.stopHub()
	for _, stop := range f.stopAgent {
		stop()
	}
}

func (f *fleet) startHub() {
	f.stopHub = f.hub.RunManager(f, func(ctx context.Context, mgr ctrl.Manager) error {
		engine, err := delivery.New(ctx, mgr, delivery.Options{})
		if err != nil {
			return err
		}
		return errors.Join(placement.Setup(ctx, mgr), tenant.Setup(ctx, mgr, engine))
	}, delivery.Cache())
}

// startAgent runs an agent that has, on the hub, only the shipped role.
func (f *fleet) startAgent(name string, cluster *testbed.Cluster) {
	hub := rest.CopyConfig(f.hub.Config)
	hub.Impersonate.UserName = "agent-" + name
	f.stopAgent[name] = testbed.Go(f, func(ctx context.Context) error {
		objects, err := applier.New(ctx, cluster.Config)
		if err != nil {
			return err
		}
		group, ctx := errgroup.WithContext(ctx)
		group.Go(func() error { return work.Run(ctx, objects, hub, work.Options{ClusterName: name, AgentID: name}) })
		group.Go(func() error { return namespaces.Run(ctx, objects, hub, name) })
		return group.Wait()
	})
}

// register does for a cluster what joining would.
func (f *fleet) register(name, labels string) {
	f.hub.Apply(f, `
{apiVersion: cluster.open-cluster-management.io/v1, kind: ManagedCluster, metadata: {name: %[1]s, labels: {%[2]s}}, spec: {hubAcceptsClient: true}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: %[1]s, labels: {open-cluster-management.io/cluster-name: %[1]s}}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: agent, namespace: %[1]s}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "axle:agent"}
subjects: [{kind: User, name: agent-%[1]s}]
`, name, labels)
	f.setAvailable(name, metav1.ConditionTrue)
}

func (f *fleet) setAvailable(name string, available metav1.ConditionStatus) {
	cluster := &clusterv1.ManagedCluster{}
	testbed.Must(f, f.hub.Client.Get(f.Context(), client.ObjectKey{Name: name}, cluster))
	condition := func(kind string, status metav1.ConditionStatus) metav1.Condition {
		return metav1.Condition{Type: kind, Status: status, Reason: "Test", LastTransitionTime: metav1.Now()}
	}
	cluster.Status.Conditions = []metav1.Condition{
		condition(clusterv1.ManagedClusterConditionHubAccepted, metav1.ConditionTrue),
		condition(clusterv1.ManagedClusterConditionJoined, metav1.ConditionTrue),
		condition(clusterv1.ManagedClusterConditionAvailable, available),
	}
	cluster.Status.ClusterClaims = []clusterv1.ManagedClusterClaim{{Name: axlev1.ReleasesClaim, Value: axlev1.ReleasesClaimValue}, {Name: "zones", Value: fmt.Sprint(len(name))}}
	testbed.Must(f, f.hub.Client.Status().Update(f.Context(), cluster))
}

// quota applies a Quota, and tenant a Tenant. Each takes the inside of a spec in YAML's flow style.
func (f *fleet) quota(name, spec string) {
	f.Helper()
	f.hub.Apply(f, `{apiVersion: tenantoperator.stakater.com/v1beta1, kind: Quota, metadata: {name: %s}, spec: {%s}}`, name, spec)
}

func (f *fleet) tenant(name string, spec ...string) *tenantv1beta3.Tenant {
	f.Helper()
	f.hub.Apply(f, `{apiVersion: tenantoperator.stakater.com/v1beta3, kind: Tenant, metadata: {name: %s}, spec: {%s}}`, name, strings.Join(spec, ", "))
	return &tenantv1beta3.Tenant{ObjectMeta: metav1.ObjectMeta{Name: name}}
}

// configure applies the IntegrationConfig until the test ends.
func (f *fleet) configure(spec string) {
	f.Helper()
	applied := f.hub.Apply(f, "apiVersion: tenantoperator.stakater.com/v1beta1\nkind: IntegrationConfig\nmetadata: {name: tenant-operator-config, namespace: fleet}\nspec:%s", spec)
	f.removeAtEnd(applied...)
}

func (f *fleet) removeAtEnd(objects ...*unstructured.Unstructured) {
	f.Cleanup(func() {
		for _, obj := range objects {
			testbed.Must(f, client.IgnoreNotFound(f.hub.Client.Delete(context.Background(), obj)))
		}
	})
}

func (f *fleet) awaitReady(owners ...client.Object) {
	f.Helper()
	for _, owner := range owners {
		f.hub.AwaitCondition(f, owner, "Ready", "True")
	}
}

func (f *fleet) remove(owners ...client.Object) {
	f.Helper()
	for _, owner := range owners {
		testbed.Must(f, f.hub.Client.Delete(f.Context(), owner))
	}
	for _, owner := range owners {
		f.hub.AwaitGone(f, owner)
	}
}

func (f *fleet) patch(c client.Client, obj client.Object, patch string) error {
	return c.Patch(f.Context(), obj, client.RawPatch(types.MergePatchType, []byte(patch)))
}

// await reads obj again until a part of it is as wanted.
func await[T any](f *fleet, cluster *testbed.Cluster, obj client.Object, part func() T, want T) {
	f.Helper()
	testbed.Eventually(f, func() error {
		if err := cluster.Client.Get(f.Context(), client.ObjectKeyFromObject(obj), obj); err != nil {
			return err
		}
		if diff := cmp.Diff(want, part(), cmpopts.EquateEmpty()); diff != "" {
			return fmt.Errorf("%s (-want +got):\n%s", obj.GetName(), diff)
		}
		return nil
	})
}

func namespace(name string) *corev1.Namespace {
	return &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}
}

func in(namespace, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: namespace, Name: name}
}

// exists is false of an object that is being deleted.
func (f *fleet) exists(cluster *testbed.Cluster, obj client.Object) bool {
	f.Helper()
	err := cluster.Client.Get(f.Context(), client.ObjectKeyFromObject(obj), obj)
	testbed.Must(f, client.IgnoreNotFound(err))
	return err == nil && obj.GetDeletionTimestamp() == nil
}

// awaitAccess waits until the cluster's authorizer answers as wanted. A user in groups is "USER GROUP...".
func (f *fleet) awaitAccess(cluster *testbed.Cluster, user, verb, resource, namespace string, want bool) {
	f.Helper()
	names := strings.Fields(user)
	resource, group, _ := strings.Cut(resource, ".")
	testbed.Eventually(f, func() error {
		review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
			User: names[0], Groups: names[1:],
			ResourceAttributes: &authorizationv1.ResourceAttributes{Verb: verb, Group: group, Resource: resource, Namespace: namespace},
		}}
		if err := cluster.Client.Create(f.Context(), review); err != nil || review.Status.Allowed == want {
			return err
		}
		return fmt.Errorf("whether %s may %s %s in %q is not %v", user, verb, resource, namespace, want)
	})
}

// answered tells whether err is a refusal that holds the text, or no error if the text is empty.
func answered(err error, refusal string) error {
	switch {
	case refusal == "":
		return err
	case err == nil:
		return fmt.Errorf("it was admitted, but should be refused with %q", refusal)
	case !strings.Contains(err.Error(), refusal):
		return fmt.Errorf("it should be refused with %q: %w", refusal, err)
	}
	return nil
}

// try makes a dry run of creating an object, until the answer is as wanted.
func (f *fleet) try(c client.Client, manifest, refusal string) {
	f.Helper()
	testbed.Eventually(f, func() error {
		if err := answered(c.Create(f.Context(), testbed.Parse(f, manifest)[0], client.DryRunAll), refusal); err != nil {
			return fmt.Errorf("%s: %w", manifest, err)
		}
		return nil
	})
}
