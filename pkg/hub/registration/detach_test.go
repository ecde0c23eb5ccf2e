package registration_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/internal/testbed"
)

const finalize = `{"metadata":{"finalizers":null}}`

func TestDetachingADeadClusterFinishesAndSaysWhatWasLeft(t *testing.T) {
	h := startHub(t)
	cluster, a := h.join(t, "dead")
	secret, work := h.importSecret(t, "dead"), h.Apply(t, workManifest, "shop", "dead")[0]
	a.stop()
	testbed.Must(t, h.Client.Delete(t.Context(), cluster))
	h.AwaitCondition(t, cluster, "Deleting", "False", "ResourceRemaining", "ManifestWork shop")
	h.patch(t, cluster, `{"spec":{"leaseDurationSeconds":1}}`)
	for _, obj := range []client.Object{
		cluster, work, secret,
		&rbacv1.ClusterRole{ObjectMeta: in("", "open-cluster-management:managedcluster:dead")},
		&rbacv1.ClusterRoleBinding{ObjectMeta: in("", "open-cluster-management:managedcluster:dead")},
		&rbacv1.ClusterRoleBinding{ObjectMeta: in("", "axle:bootstrap:dead")},
	} {
		h.AwaitGone(t, obj)
	}
	h.awaitEvent(t, "dead", "LeftBehind", 1)
	namespace := &corev1.Namespace{ObjectMeta: in("", "dead")}
	if err := h.refresh(t, namespace); err == nil && namespace.DeletionTimestamp == nil {
		t.Error("the namespace stays")
	}
}

func TestDetachingRemovesAddOnsAndThenWorksByPriority(t *testing.T) {
	h := startHub(t)
	cluster, _ := h.join(t, "ordered")
	addOn := h.Apply(t, `{apiVersion: addon.open-cluster-management.io/v1beta1, kind: ManagedClusterAddOn, metadata: {name: logs, namespace: ordered, finalizers: [example.com/held]}, spec: {}}`)[0]
	early, late := h.Apply(t, workManifest, "early", "ordered")[0], h.Apply(t, workManifest, "late", "ordered")[0]
	h.patch(t, late, `{"metadata":{"annotations":{"open-cluster-management.io/cleanup-priority":"100"}}}`)
	h.patch(t, cluster, `{"metadata":{"annotations":{"axlefleet.io/remove-workloads":"true"}}}`)
	testbed.Must(t, h.Client.Delete(t.Context(), cluster))
	order := []client.Object{addOn, early, late}
	for i, obj := range order {
		h.await(t, obj, func() bool { return obj.GetDeletionTimestamp() != nil })
		for _, later := range order[i+1:] {
			h.await(t, later, func() bool { return later.GetDeletionTimestamp() == nil && later.GetGeneration() == 1 })
		}
		h.patch(t, obj, finalize)
	}
	h.AwaitGone(t, cluster)
}

func TestDetachingDeletesNoNamespaceThatOthersNeed(t *testing.T) {
	h := startHub(t)
	h.Install(t, clusterDeployments)
	h.Namespace(t, "adopted")
	clusters := []*clusterv1.ManagedCluster{h.admit(t, "adopted"), h.admit(t, "retained"), h.admit(t, "installed")}
	h.patch(t, clusters[1], `{"metadata":{"annotations":{"open-cluster-management.io/retain-namespace":""}}}`)
	h.Apply(t, `{apiVersion: hive.openshift.io/v1, kind: ClusterDeployment, metadata: {name: installed, namespace: installed}, spec: {}}`)
	for _, cluster := range clusters {
		secret := h.importSecret(t, cluster.Name)
		testbed.Must(t, h.Client.Delete(t.Context(), cluster))
		h.AwaitGone(t, cluster)
		h.AwaitGone(t, secret)
		namespace := &corev1.Namespace{ObjectMeta: in("", cluster.Name)}
		if h.await(t, namespace, nil); namespace.DeletionTimestamp != nil || namespace.Labels[clusterv1.ClusterNameLabelKey] != "" {
			t.Errorf("namespace %s was not released: %+v", cluster.Name, namespace.ObjectMeta)
		}
	}
}
