package e2e

import (
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/internal/testbed"
)

func TestAnyProcessMayBeKilled(t *testing.T) {
	f := sharedFleet(t)
	app := f.subscribe(t, "survivor", "start", "spoke1")
	uid := app.runs(t, f.spoke1, "start")
	for _, pidFile := range []string{"clusters/hub/axle-hub.pid", "clusters/spoke1/klusterlet.pid", "spoke1.pid", "hub.pid"} {
		f.signal(t, pidFile, syscall.SIGKILL)
		app.release(t, pidFile)
		f.axle(t, "up")
		app.keeps(t, f.spoke1, pidFile, uid)
	}
}

func TestSpokeThatWasCutOffKeepsItsWorkloads(t *testing.T) {
	f := sharedFleet(t)
	app := f.subscribe(t, "outage", "before", "spoke2")
	uid := app.runs(t, f.spoke2, "before")
	spoke := managedCluster("spoke2")
	f.patch(t, spoke, `{"spec": {"leaseDurationSeconds": 1}}`)

	f.signal(t, "clusters/spoke2/klusterlet.pid", syscall.SIGSTOP)
	f.hub.AwaitCondition(t, spoke, clusterv1.ManagedClusterConditionAvailable, "Unknown")
	testbed.Eventually(t, func() error {
		placement := &clusterv1beta1.Placement{}
		err := f.hub.Client.Get(t.Context(), client.ObjectKey{Namespace: app.name, Name: "app"}, placement)
		if err == nil && placement.Status.NumberOfSelectedClusters > 0 {
			return fmt.Errorf("spoke2 is still selected, with taints %v", spoke.Spec.Taints)
		}
		return err
	})
	app.release(t, "after")
	f.expireCertificate(t, f.spoke2)
	f.patch(t, spoke, `{"spec": {"leaseDurationSeconds": 60}}`)
	f.signal(t, "clusters/spoke2/klusterlet.pid", syscall.SIGKILL)

	f.hub.AwaitCondition(t, spoke, clusterv1.ManagedClusterConditionAvailable, "True")
	app.keeps(t, f.spoke2, "after", uid)
}

// expireCertificate replaces an agent's certificate by the same one, out of date.
func (f fleet) expireCertificate(t *testing.T, spoke *testbed.Cluster) {
	t.Helper()
	keys := filepath.Join(string(f.Folder), "clusters", "hub")
	ca, err := tls.LoadX509KeyPair(filepath.Join(keys, "ca.crt"), filepath.Join(keys, "ca.key"))
	testbed.Must(t, err)
	secret := &corev1.Secret{}
	testbed.Must(t, spoke.Client.Get(t.Context(), client.ObjectKey{Namespace: agentNamespace().Name, Name: "hub-kubeconfig-secret"}, secret))
	agent, err := tls.X509KeyPair(secret.Data[corev1.TLSCertKey], secret.Data[corev1.TLSPrivateKeyKey])
	testbed.Must(t, err)
	agent.Leaf.NotBefore, agent.Leaf.NotAfter = time.Now().Add(-time.Hour), time.Now().Add(-time.Minute)
	der, err := x509.CreateCertificate(rand.Reader, agent.Leaf, ca.Leaf, agent.Leaf.PublicKey, ca.PrivateKey)
	testbed.Must(t, err)
	secret.Data[corev1.TLSCertKey] = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})
	testbed.Must(t, spoke.Client.Update(t.Context(), secret))
}

func TestIdleFleetWritesNothingButLeases(t *testing.T) {
	f := sharedFleet(t)
	f.subscribe(t, "idle", "still", "spoke1").runs(t, f.spoke1, "still")
	f.hub.Settle(t, func() {
		before := f.spoke1.Writes(t)
		f.signal(t, "clusters/hub/axle-hub.pid", syscall.SIGKILL)
		f.signal(t, "clusters/spoke1/klusterlet.pid", syscall.SIGKILL)
		time.Sleep(time.Minute)
		if diff := cmp.Diff(before, f.spoke1.Writes(t)); diff != "" {
			t.Errorf("the spoke was written to:\n%s", diff)
		}
	})
}
