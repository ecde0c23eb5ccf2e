package cluster_test

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509/pkix"
	"fmt"
	"testing"

	certificatesv1 "k8s.io/api/certificates/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/cert"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/join"
)

func TestAcceptApprovesOneAgentsOwnRequest(t *testing.T) {
	hub := startHub(t)
	cluster := hub.Apply(t, `{apiVersion: cluster.open-cluster-management.io/v1, kind: ManagedCluster, metadata: {name: asking}, spec: {}}`)[0]
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	testbed.Must(t, err)
	requests := map[string]*certificatesv1.CertificateSigningRequest{}
	for name, subject := range map[string]*pkix.Name{"first": join.Subject("asking", "a"), "second": join.Subject("asking", "b"), "foreign": join.Subject("other", "a")} {
		body, err := cert.MakeCSR(key, subject, nil, nil)
		testbed.Must(t, err)
		requests[name] = &certificatesv1.CertificateSigningRequest{
			ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{clusterv1.ClusterNameLabelKey: "asking"}},
			Spec:       certificatesv1.CertificateSigningRequestSpec{Request: body, SignerName: certificatesv1.KubeAPIServerClientSignerName, Usages: []certificatesv1.KeyUsage{certificatesv1.UsageClientAuth}},
		}
		testbed.Must(t, hub.Client.Create(t.Context(), requests[name]))
	}
	axle(t, hub, "accept asking", 1, "2 agents ask to be cluster asking: a, b")
	axle(t, hub, "accept asking --agent a", 0, "CertificateSigningRequest foreign is not approved")
	hub.AwaitCondition(t, cluster, clusterv1.ManagedClusterConditionHubAccepted, "True")
	for name, request := range requests {
		if read(t, hub, request); join.Pending(request) != (name != "first") {
			t.Errorf("request %s: %v", name, request.Status.Conditions)
		}
	}
}

func TestBadInputIsNamed(t *testing.T) {
	hub := startHub(t)
	hub.Apply(t, `{apiVersion: v1, kind: Namespace, metadata: {name: tenants, labels: {stakater.com/tenant: retail}}}`)
	axle(t, hub, "import Not_A_Name", 2, "cannot name a cluster")
	axle(t, hub, "import tenants", 1, "belongs to tenant retail")
	axle(t, hub, "import lost --spoke-kubeconfig "+t.TempDir()+"/absent", 1, "--spoke-kubeconfig")
	axle(t, hub, "accept lost", 1, "the hub has no cluster lost")
	axle(t, hub, "detach lost --yes", 1, "the hub has no cluster lost")
	axle(t, hub, "simulate", 2, "--clusters must be from 1")
	axle(t, hub, "import real1", 0, "")
	axle(t, hub, "simulate --clusters 1 --prefix real", 1, "is not simulated")
}

func TestSimulatedClustersJoinAndAnswerWork(t *testing.T) {
	hub := startHub(t)
	stop := testbed.Go(t, func(ctx context.Context) error {
		if code, _, stderr := run(ctx, hub, "simulate", "--clusters", "3", "--labels", "zone=a|b", "--fail-on", "broken"); code != 0 {
			return fmt.Errorf("exit code %d: %s", code, stderr)
		}
		return nil
	})
	for name, zone := range map[string]string{"sim-1": "a", "sim-2": "b", "sim-3": "a"} {
		cluster := &clusterv1.ManagedCluster{ObjectMeta: in("", name)}
		if hub.AwaitCondition(t, cluster, available, "True"); cluster.Labels["zone"] != zone {
			t.Errorf("%s has labels %v", name, cluster.Labels)
		}
	}
	work := hub.Apply(t, configWork, "app", "sim-1", "good")[0]
	hub.AwaitCondition(t, work, workv1.WorkProgressing, "False", "Simulated")
	hub.Apply(t, configWork, "app", "sim-1", "broken")
	hub.AwaitCondition(t, work, workv1.WorkDegraded, "True", "Simulated failure")
	axle(t, hub, "detach sim-1 --yes", 0, "detached")

	stop()
	hub.Apply(t, configWork, "app", "sim-2", "unseen")
	axle(t, hub, "detach sim-2 --yes --timeout 1s", 1, "gave up")
	axle(t, hub, "detach sim-2 --yes --force", 0, "stays: any agent that cannot be reached")
}
