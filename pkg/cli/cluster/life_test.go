package cluster_test

import (
	"bytes"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/client-go/util/cert"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/join"
)

// life follows one real cluster, with the whole klusterlet, from import to detach.
type life struct {
	hub, spoke *testbed.Cluster
	cluster    *clusterv1.ManagedCluster
	workload   *corev1.ConfigMap
	// startAgent starts a klusterlet that outlives the step; stopAgent stops it.
	startAgent, stopAgent func()
}

func TestAClustersLife(t *testing.T) {
	l := &life{hub: startHub(t), spoke: sharedSpoke(t), cluster: &clusterv1.ManagedCluster{ObjectMeta: in("", "berlin")}, workload: &corev1.ConfigMap{ObjectMeta: in("default", "shop")}}
	l.startAgent = func() { l.stopAgent = runKlusterlet(t, l.spoke) }
	for _, step := range []struct {
		name string
		run  func(*testing.T)
	}{
		{"it is imported", l.imported},
		{"it reports on itself", l.reports},
		{"it takes a renewed bootstrap token", l.takesToken},
		{"it returns from an outage that outlasted its certificate", l.recovers},
		{"it repairs drift while cut off", l.repairsAlone},
		{"it is detached and keeps its workload", l.detached},
		{"it is imported again and detached without it", l.detachedBare},
	} {
		if !t.Run(step.name, step.run) {
			return
		}
	}
}

func (l *life) imported(t *testing.T) {
	axle(t, l.hub, "import berlin --labels region=eu --wait=false --spoke-kubeconfig "+l.spoke.Kubeconfig, 0, "managedcluster/berlin imported")
	axle(t, l.hub, "import berlin --timeout 0s --spoke-kubeconfig "+l.spoke.Kubeconfig, 1, "waiting for Deployment open-cluster-management-agent/klusterlet")
	l.startAgent()
	axle(t, l.hub, "import berlin --spoke-kubeconfig "+l.spoke.Kubeconfig, 0, "imported")
	if read(t, l.hub, l.cluster); !join.Available(l.cluster) || l.cluster.Labels["region"] != "eu" {
		t.Errorf("got %+v", l.cluster)
	}
	axle(t, l.hub, "import paris --spoke-kubeconfig "+l.spoke.Kubeconfig, 1, "already imported as berlin")
	l.hub.AwaitCondition(t, l.hub.Apply(t, configWork, "shop", "berlin", "one")[0], workv1.WorkAvailable, "True")
	read(t, l.spoke, l.workload)
}

func (l *life) reports(t *testing.T) {
	l.spoke.Apply(t, `{apiVersion: cluster.open-cluster-management.io/v1alpha1, kind: ClusterClaim, metadata: {name: rack}, spec: {value: r7}}`)
	for _, cordoned := range []bool{false, true} {
		cpus := corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("4")}
		testbed.Must(t, l.spoke.Client.Create(t.Context(), &corev1.Node{
			ObjectMeta: in("", fmt.Sprint("cordoned-", cordoned)), Spec: corev1.NodeSpec{Unschedulable: cordoned}, Status: corev1.NodeStatus{Capacity: cpus, Allocatable: cpus},
		}))
	}
	l.hub.Apply(t, `{apiVersion: cluster.open-cluster-management.io/v1beta2, kind: ManagedClusterSet, metadata: {name: default}, spec: {managedNamespaces: [{name: telemetry}]}}`)
	read(t, l.spoke, &corev1.Namespace{ObjectMeta: in("", "telemetry")})
	testbed.Eventually(t, func() error {
		read(t, l.hub, l.cluster)
		status := l.cluster.Status
		capacity, allocatable := status.Capacity[clusterv1.ResourceCPU], status.Allocatable[clusterv1.ResourceCPU]
		if capacity.Value() != 8 || allocatable.Value() != 4 || status.Version.Kubernetes == "" || len(status.ManagedNamespaces[0].Conditions) != 1 ||
			!slices.Contains(status.ClusterClaims, clusterv1.ManagedClusterClaim{Name: "rack", Value: "r7"}) {
			return fmt.Errorf("status: %+v", status)
		}
		return nil
	})
}

func (l *life) takesToken(t *testing.T) {
	l.stopAgent()
	patch(t, l.hub, &corev1.Secret{ObjectMeta: in("berlin", "berlin-import")}, `{"metadata":{"annotations":{"axlefleet.io/renew-after":null}}}`)
	offer, bootstrap := &corev1.Secret{ObjectMeta: in("berlin", join.RenewedTokenSecret)}, &corev1.Secret{ObjectMeta: in(join.AgentNamespace, join.BootstrapSecret)}
	read(t, l.hub, offer)
	l.startAgent()
	testbed.Eventually(t, func() error {
		if read(t, l.spoke, bootstrap); !bytes.Contains(bootstrap.Data["kubeconfig"], offer.Data["token"]) {
			return errors.New("the cluster keeps its old token")
		}
		return nil
	})
}

func (l *life) recovers(t *testing.T) {
	l.stopAgent()
	identity := &corev1.Secret{ObjectMeta: in(join.AgentNamespace, "hub-kubeconfig-secret")}
	read(t, l.spoke, identity)
	// The original's agent reads the same keys.
	if keys := slices.Sorted(maps.Keys(identity.Data)); !slices.Equal(keys, []string{"agent-name", "cluster-name", "kubeconfig", "tls.crt", "tls.key"}) {
		t.Errorf("the identity has keys %v", keys)
	}
	expired := l.expire(t, identity.Data["tls.crt"])
	identity.Data["tls.crt"] = expired
	testbed.Must(t, l.spoke.Client.Update(t.Context(), identity))
	patch(t, l.hub, l.cluster, `{"spec":{"leaseDurationSeconds":1}}`)
	l.hub.AwaitCondition(t, l.cluster, available, "Unknown")
	patch(t, l.hub, l.cluster, `{"spec":{"leaseDurationSeconds":60}}`)
	l.hub.Apply(t, configWork, "shop", "berlin", "two")

	l.startAgent()
	l.hub.AwaitCondition(t, l.cluster, available, "True")
	l.awaitWorkload(t, "two")
	if read(t, l.spoke, identity); bytes.Equal(identity.Data["tls.crt"], expired) {
		t.Error("the expired certificate is still stored")
	}
}

// expire has the hub's authority sign a certificate again, with dates in the past.
func (l *life) expire(t *testing.T, certificate []byte) []byte {
	dir := filepath.Dir(l.hub.Kubeconfig)
	authority, err := tls.LoadX509KeyPair(filepath.Join(dir, "ca.crt"), filepath.Join(dir, "ca.key"))
	testbed.Must(t, err)
	issued, err := cert.ParseCertsPEM(certificate)
	testbed.Must(t, err)
	leaf := issued[0]
	leaf.NotBefore, leaf.NotAfter = time.Now().Add(-30*time.Minute), time.Now().Add(-time.Minute)
	leaf.Raw, err = x509.CreateCertificate(rand.Reader, leaf, authority.Leaf, leaf.PublicKey, authority.PrivateKey)
	testbed.Must(t, err)
	text, err := cert.EncodeCertificates(leaf)
	testbed.Must(t, err)
	return text
}

// awaitWorkload waits for a value, and fails if the workload was ever removed.
func (l *life) awaitWorkload(t *testing.T, value string) {
	t.Helper()
	uid := l.workload.UID
	testbed.Eventually(t, func() error {
		if read(t, l.spoke, l.workload); l.workload.UID != uid || l.workload.Data["value"] != value {
			return fmt.Errorf("the workload was %s and is %+v", uid, l.workload)
		}
		return nil
	})
}

func (l *life) repairsAlone(t *testing.T) {
	patch(t, l.hub, l.cluster, `{"spec":{"hubAcceptsClient":false}}`)
	l.hub.AwaitCondition(t, l.cluster, clusterv1.ManagedClusterConditionHubAccepted, "False")
	patch(t, l.spoke, l.workload, `{"data":{"value":"edited"}}`)
	l.awaitWorkload(t, "two")
	axle(t, l.hub, "detach berlin --remove-workloads --yes", 1, "its workloads cannot be removed")
	axle(t, l.hub, "accept berlin", 0, "managedcluster/berlin accepted")
	l.hub.AwaitCondition(t, l.cluster, clusterv1.ManagedClusterConditionHubAccepted, "True")
	l.hub.Apply(t, configWork, "shop", "berlin", "three")
	l.awaitWorkload(t, "three")
}

func (l *life) detached(t *testing.T) {
	axle(t, l.hub, "detach berlin", 2, "pass --yes")
	axle(t, l.hub, "detach berlin --dry-run", 0, "stays: what its ManifestWorks (1) put on the cluster: shop")
	axle(t, l.hub, "detach berlin --yes", 0, "managedcluster/berlin detached")
	l.awaitClean(t)
	l.awaitWorkload(t, "three")
	applied := &workv1.AppliedManifestWorkList{}
	testbed.Must(t, l.spoke.Client.List(t.Context(), applied))
	if len(applied.Items) > 0 {
		t.Errorf("the cluster still records %v", applied.Items)
	}
}

func (l *life) awaitClean(t *testing.T) {
	t.Helper()
	l.spoke.AwaitGone(t, &rbacv1.ClusterRoleBinding{ObjectMeta: in("", join.AgentBinding)})
	l.spoke.AwaitGone(t, &corev1.Namespace{ObjectMeta: in("", join.AgentNamespace)})
	l.hub.AwaitGone(t, &corev1.Namespace{ObjectMeta: in("", "berlin")})
}

func (l *life) detachedBare(t *testing.T) {
	l.spoke.Apply(t, "%s", axle(t, l.hub, "import berlin", 0, "kind: Deployment"))
	l.startAgent()
	l.hub.AwaitCondition(t, l.hub.Apply(t, configWork, "cart", "berlin", "one")[0], workv1.WorkAvailable, "True")
	l.hub.AwaitCondition(t, l.cluster, available, "True")
	axle(t, l.hub, "detach berlin --remove-workloads --yes", 0, "detached")
	l.spoke.AwaitGone(t, &corev1.ConfigMap{ObjectMeta: in("default", "cart")})
	l.awaitWorkload(t, "three")
}
