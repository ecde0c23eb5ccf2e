package registration_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"

	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/hub/registration/importer"
)

func TestAcceptingWritesEachObjectOnceAndARestartNothing(t *testing.T) {
	h := startHub(t)
	h.admit(t, "frugal")
	h.importSecret(t, "frugal")
	for _, set := range []string{"default", "global"} {
		h.AwaitCondition(t, &clusterv1beta2.ManagedClusterSet{ObjectMeta: in("", set)}, "ClusterSetEmpty", "False")
	}
	const count = 5
	before := h.Writes(t)
	for i := range count {
		h.create(t, fmt.Sprint("frugal-", i))
	}
	for i := range count {
		h.importSecret(t, fmt.Sprint("frugal-", i))
	}
	after, got := h.Writes(t), map[string]int{}
	want := map[string]int{"PUT managedclusters": count, "PUT managedclusters/status": count, "POST namespaces": count, "POST clusterroles": count, "POST clusterrolebindings": count, "POST rolebindings": count}
	for write := range want {
		got[write] = after[write] - before[write]
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	h.Settle(t, func() {
		h.stop()
		h.start(t, importer.Options{})
	})
}

// The names here are the ones that Open Cluster Management's agents and tools look for.
func TestAdmissionOnTheWire(t *testing.T) {
	h := startHub(t)
	cluster := h.admit(t, "wire")
	h.awaitTaints(t, cluster, "cluster.open-cluster-management.io/unreachable")
	if diff := cmp.Diff(map[string]string{"cluster.open-cluster-management.io/clusterset": "default", "name": "wire"}, cluster.Labels); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff([]string{"cluster.open-cluster-management.io/api-resource-cleanup"}, cluster.Finalizers); diff != "" {
		t.Error(diff)
	}
	h.AwaitCondition(t, cluster, "ManagedClusterImportSucceeded", "False", "ManagedClusterWaitForImporting")

	namespace, lease := &corev1.Namespace{ObjectMeta: in("", "wire")}, &coordinationv1.Lease{ObjectMeta: in("wire", "managed-cluster-lease")}
	h.await(t, namespace, func() bool { return namespace.Labels["open-cluster-management.io/cluster-name"] == "wire" })
	h.await(t, lease, func() bool {
		return *lease.Spec.HolderIdentity == lease.Name && lease.Spec.RenewTime != nil && lease.OwnerReferences == nil
	})
	binding := &rbacv1.ClusterRoleBinding{ObjectMeta: in("", "open-cluster-management:managedcluster:wire")}
	h.await(t, binding, func() bool { return binding.Subjects[0].Name == "system:open-cluster-management:wire" })

	for _, version := range []string{"v1alpha1", "v1beta1"} {
		h.Apply(t, `{apiVersion: addon.open-cluster-management.io/%s, kind: ManagedClusterAddOn, metadata: {name: one, namespace: wire}, spec: {}}`, version)
	}
}

func TestWhatAdmissionMadeIsRepaired(t *testing.T) {
	h := startHub(t)
	h.admit(t, "repair")
	role := &rbacv1.ClusterRole{ObjectMeta: in("", "open-cluster-management:managedcluster:repair")}
	h.patch(t, role, `{"metadata":{"labels":null},"rules":[]}`)
	h.await(t, role, func() bool { return len(role.Rules) > 0 && len(role.Labels) == 1 })
	lease := &coordinationv1.Lease{ObjectMeta: in("repair", "managed-cluster-lease")}
	testbed.Must(t, h.Client.Delete(t.Context(), lease))
	h.await(t, lease, nil)
}

func TestAUsersTaintIsStamped(t *testing.T) {
	h := startHub(t)
	cluster := h.admit(t, "stamped")
	h.patch(t, cluster, `{"spec":{"taints":[{"key":"gpu","effect":"NoSelect"}]}}`)
	h.awaitTaints(t, cluster, "gpu", clusterv1.ManagedClusterTaintUnreachable)
}

func TestAClusterNeverTakesATenantsOrASystemsNamespace(t *testing.T) {
	h := startHub(t)
	h.Apply(t, `{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {stakater.com/tenant: retail}}}`)
	h.Namespace(t, "openshift-etcd", "ordinary")
	for name, cause := range map[string]string{"shop": "belongs to tenant retail", "openshift-etcd": "named like a system's"} {
		cluster, namespace := h.create(t, name), &corev1.Namespace{ObjectMeta: in("", name)}
		h.AwaitCondition(t, cluster, accepted, "False", cause)
		if err := h.refresh(t, &rbacv1.RoleBinding{ObjectMeta: in(name, "axle:agent")}); err == nil {
			t.Errorf("%s: its agent was given rights", name)
		}
		testbed.Must(t, h.Client.Delete(t.Context(), cluster))
		h.AwaitGone(t, cluster)
		h.await(t, namespace, func() bool {
			return namespace.DeletionTimestamp == nil && namespace.Labels[clusterv1.ClusterNameLabelKey] == ""
		})
	}

	h.admit(t, "ordinary")
	awaitRefusal(t, "cannot be both", func() error {
		return h.Client.Patch(t.Context(), &corev1.Namespace{ObjectMeta: in("", "ordinary")}, merge(`{"metadata":{"labels":{"stakater.com/tenant":"retail"}}}`))
	})
}

func TestSetsAndBindings(t *testing.T) {
	h := startHub(t)
	h.Namespace(t, "team")
	binding := h.Apply(t, `{apiVersion: cluster.open-cluster-management.io/v1beta2, kind: ManagedClusterSetBinding, metadata: {name: edge, namespace: team}, spec: {clusterSet: edge}}`)[0]
	h.AwaitCondition(t, binding, "Bound", "False", "ClusterSetNotFound")
	set := h.Apply(t, `
apiVersion: cluster.open-cluster-management.io/v1beta2
kind: ManagedClusterSet
metadata: {name: edge}
spec:
  clusterSelector: {selectorType: LabelSelector, labelSelector: {matchLabels: {tier: edge}}}
  managedNamespaces: [{name: telemetry}]`)[0]
	h.AwaitCondition(t, binding, "Bound", "True", "ClusterSetBound")
	h.AwaitCondition(t, set, "ClusterSetEmpty", "True", "NoClusterMatched")

	cluster := h.admit(t, "member")
	assigned := func(count int) func() bool {
		return func() bool { return len(cluster.Status.ManagedNamespaces) == count }
	}
	h.patch(t, cluster, `{"metadata":{"labels":{"tier":"edge"}}}`)
	h.AwaitCondition(t, set, "ClusterSetEmpty", "False", "ClustersSelected")
	h.await(t, cluster, assigned(1))

	h.patch(t, set, `{"spec":{"managedNamespaces":[{"name":"telemetry"},{"name":"logs"}]}}`)
	h.await(t, cluster, assigned(2))
	h.patch(t, set, `{"spec":{"clusterSelector":{"labelSelector":{"matchExpressions":[{"key":"a","operator":"Near"}]}}}}`)
	h.AwaitCondition(t, set, "ClusterSetEmpty", "Unknown", "Near")
	h.await(t, cluster, assigned(2))
	testbed.Must(t, h.Client.Delete(t.Context(), set))
	h.await(t, cluster, assigned(0))
}

func TestBuiltInSetsAreRestored(t *testing.T) {
	h := startHub(t)
	global, standard := &clusterv1beta2.ManagedClusterSet{ObjectMeta: in("", "global")}, &clusterv1beta2.ManagedClusterSet{ObjectMeta: in("", "default")}
	h.await(t, standard, nil)
	old := standard.UID
	testbed.Must(t, h.Client.Delete(t.Context(), standard))
	h.await(t, standard, func() bool {
		return standard.UID != old && meta.FindStatusCondition(standard.Status.Conditions, "ClusterSetEmpty") != nil
	})
	h.await(t, global, nil)
	h.patch(t, global, `{"spec":{"clusterSelector":{"labelSelector":{"matchLabels":{"a":"b"}}}}}`)
	h.await(t, global, func() bool { return len(global.Spec.ClusterSelector.LabelSelector.MatchLabels) == 0 })
}
