package registration_test

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	certificatesv1 "k8s.io/api/certificates/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/cert"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/hub/registration"
	"github.com/axlefleet/axle/pkg/hub/registration/importer"
	"github.com/axlefleet/axle/pkg/join"
	"github.com/axlefleet/axle/pkg/kube"
)

func (h *hub) requests(t *testing.T, cluster string) []certificatesv1.CertificateSigningRequest {
	t.Helper()
	list := &certificatesv1.CertificateSigningRequestList{}
	testbed.Must(t, h.Client.List(t.Context(), list, client.MatchingLabels{"open-cluster-management.io/cluster-name": cluster}))
	return list.Items
}

func (h *hub) awaitRequests(t *testing.T, cluster string, all, pending int) []certificatesv1.CertificateSigningRequest {
	t.Helper()
	var found []certificatesv1.CertificateSigningRequest
	testbed.Eventually(t, func() error {
		found = h.requests(t, cluster)
		waiting := 0
		for i := range found {
			if join.Pending(&found[i]) {
				waiting++
			}
		}
		if len(found) != all || waiting != pending {
			return fmt.Errorf("%d requests, %d pending", len(found), waiting)
		}
		return nil
	})
	return found
}

func (h *hub) awaitEvent(t *testing.T, cluster, reason string, count int) {
	t.Helper()
	testbed.Eventually(t, func() error {
		events := &corev1.EventList{}
		testbed.Must(t, h.Client.List(t.Context(), events, client.MatchingFields{"involvedObject.name": cluster, "reason": reason}))
		if len(events.Items) < count {
			return fmt.Errorf("%d %s events", len(events.Items), reason)
		}
		return nil
	})
}

// sharedToken is a Kubernetes bootstrap token that any cluster may announce itself with.
func (h *hub) sharedToken(t *testing.T, id string) *rest.Config {
	h.Apply(t, `
apiVersion: v1
kind: Secret
type: bootstrap.kubernetes.io/token
metadata: {name: bootstrap-token-%[1]s, namespace: kube-system}
stringData: {token-id: %[1]s, token-secret: "0123456789abcdef", usage-bootstrap-authentication: "true", auth-extra-groups: "system:bootstrappers:managedcluster"}`, id)
	config := rest.AnonymousClientConfig(h.Config)
	config.BearerToken = id + ".0123456789abcdef"
	return config
}

func TestAnAnnouncedClusterWaitsForBothActs(t *testing.T) {
	h := startHub(t)
	a, cluster := newAgent("manual", "first", h.sharedToken(t, "manual")), named("manual")
	a.ClientConfigs = []clusterv1.ClientConfig{{URL: "https://manual.example:6443"}}
	a.start(t)
	h.awaitRequests(t, "manual", 1, 1)
	a.stop()
	a.start(t)
	h.await(t, cluster, func() bool {
		return !cluster.Spec.HubAcceptsClient && len(cluster.Spec.ManagedClusterClientConfigs) == 1
	})
	h.patch(t, cluster, `{"spec":{"hubAcceptsClient":true}}`)
	h.AwaitCondition(t, cluster, accepted, "True")

	request := h.awaitRequests(t, "manual", 1, 1)[0]
	testbed.Must(t, registration.Approve(t.Context(), h.Client, &request, "by hand"))
	h.AwaitCondition(t, cluster, "ManagedClusterJoined", "True", "ManagedClusterJoined")
	h.AwaitCondition(t, cluster, available, "True", "ManagedClusterAvailable")
	h.AwaitCondition(t, cluster, "ManagedClusterConditionClockSynced", "True")
	h.AwaitCondition(t, cluster, importer.Condition, "True", "ManagedClusterImported")
	h.awaitTaints(t, cluster)
	h.awaitRequests(t, "manual", 1, 0)

	issued, err := cert.ParseCertsPEM(a.saved().Certificate)
	testbed.Must(t, err)
	got := append([]string{request.Spec.SignerName, issued[0].Subject.CommonName}, issued[0].Subject.Organization...)
	if diff := cmp.Diff([]string{"kubernetes.io/kube-apiserver-client", "system:open-cluster-management:manual:first", "system:open-cluster-management:manual"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestATrustedUsersClusterIsAcceptedOnce(t *testing.T) {
	h := startHub(t)
	token, cluster := h.sharedToken(t, "trustd"), named("automatic")
	a := newAgent("automatic", "first", token)
	a.start(t)
	h.AwaitCondition(t, cluster, available, "True")
	if cluster.Annotations["open-cluster-management.io/automatically-accepted-on"] == "" {
		t.Errorf("annotations: %v", cluster.Annotations)
	}
	a.stop()
	h.patch(t, cluster, `{"spec":{"hubAcceptsClient":false}}`)
	h.AwaitCondition(t, cluster, accepted, "False")
	newAgent("automatic", "first", token).start(t)
	h.awaitRequests(t, "automatic", 2, 1)
	testbed.Consistently(t, func() error {
		if h.await(t, cluster, nil); cluster.Spec.HubAcceptsClient {
			return errors.New("the denial was overruled")
		}
		return nil
	})
}

func TestOnlyARequestForExactlyItsOwnClusterIsApproved(t *testing.T) {
	h := startHub(t)
	h.admit(t, "exact")
	h.admit(t, "other")
	bootstrap, err := kube.NewClient(h.bootstrap(t, "exact"))
	testbed.Must(t, err)
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	testbed.Must(t, err)
	ask := func(label, user string, groups ...string) {
		body, err := cert.MakeCSRFromTemplate(key, &x509.CertificateRequest{Subject: pkix.Name{CommonName: user, Organization: groups}})
		testbed.Must(t, err)
		testbed.Eventually(t, func() error {
			return bootstrap.Create(t.Context(), &certificatesv1.CertificateSigningRequest{
				ObjectMeta: metav1.ObjectMeta{GenerateName: label + "-", Labels: map[string]string{clusterv1.ClusterNameLabelKey: label}},
				Spec:       certificatesv1.CertificateSigningRequestSpec{Request: body, SignerName: certificatesv1.KubeAPIServerClientSignerName, Usages: []certificatesv1.KeyUsage{certificatesv1.UsageClientAuth}},
			})
		})
	}
	ask("other", join.User("other", "a"), join.Group("other"))
	ask("exact", join.User("other", "a"), join.Group("other"))
	ask("exact", join.User("exact", "a"), join.Group("exact"), join.Group("other"))
	ask("exact", "admin", join.Group("exact"))
	h.awaitEvent(t, "exact", "InvalidCertificateRequest", 3)
	// As the original's agent asks.
	ask("exact", join.User("exact", "a"), join.Group("exact"), "system:open-cluster-management:managed-clusters")
	h.awaitRequests(t, "exact", 4, 3)
	h.awaitRequests(t, "other", 1, 1)
}

func TestACertificateIsRenewedWithItself(t *testing.T) {
	h := startHub(t)
	cluster, a := h.join(t, "renew")
	first := a.saved().Certificate
	issued, err := cert.ParseCertsPEM(first)
	testbed.Must(t, err)
	a.stop()
	testbed.Must(t, h.Client.Delete(t.Context(), &h.requests(t, "renew")[0]))

	a.offset.Store(int64(time.Until(issued[0].NotAfter)) / 100 * 85)
	a.start(t)
	testbed.Eventually(t, func() error {
		if bytes.Equal(a.saved().Certificate, first) {
			return errors.New("the first certificate is still in use")
		}
		return nil
	})
	if got := h.requests(t, "renew")[0].Spec.Username; got != "system:open-cluster-management:renew:first" {
		t.Errorf("the renewal was asked for by %s", got)
	}
	// The hub goes by its own clock, so the cluster stays available.
	h.AwaitCondition(t, cluster, "ManagedClusterConditionClockSynced", "False", "ManagedClusterClockOutOfSync")
	h.AwaitCondition(t, cluster, available, "True")
	work, err := kube.NewClient(a.connection.Load())
	testbed.Must(t, err)
	testbed.Eventually(t, func() error { return work.List(t.Context(), &workv1.ManifestWorkList{}, client.InNamespace("renew")) })
}

func TestSilenceTaintsAndOnlyThenMayAnotherAgentTakeTheName(t *testing.T) {
	h := startHub(t)
	cluster, first := h.join(t, "twins")
	second := newAgent("twins", "second", h.bootstrap(t, "twins"))
	second.start(t)
	h.awaitEvent(t, "twins", "NameTaken", 1)
	h.awaitRequests(t, "twins", 2, 1)
	second.stop()

	first.fail(errors.New("etcd is down"))
	h.patch(t, cluster, `{"spec":{"leaseDurationSeconds":1}}`)
	h.AwaitCondition(t, cluster, available, "False", "ManagedClusterKubeAPIServerUnavailable", "etcd is down")
	h.awaitTaints(t, cluster, clusterv1.ManagedClusterTaintUnavailable)
	first.stop()
	h.AwaitCondition(t, cluster, available, "Unknown", "ManagedClusterLeaseUpdateStopped")
	h.awaitTaints(t, cluster, clusterv1.ManagedClusterTaintUnreachable)

	h.patch(t, cluster, `{"spec":{"leaseDurationSeconds":60}}`)
	second.start(t)
	h.AwaitCondition(t, cluster, available, "True")
	h.awaitTaints(t, cluster)

	first.start(t)
	awaitRefusal(t, "another agent holds", func() error {
		work, err := kube.NewClient(first.connection.Load())
		testbed.Must(t, err)
		return work.List(t.Context(), &workv1.ManifestWorkList{}, client.InNamespace("twins"))
	})
	lease := &coordinationv1.Lease{ObjectMeta: in("twins", join.Lease)}
	h.await(t, lease, func() bool { return *lease.Spec.HolderIdentity == "second" })
}

func TestAHubThatStartsGivesEveryAgentItsFullGrace(t *testing.T) {
	h := startHub(t)
	cluster, a := h.join(t, "patient")
	h.awaitTaints(t, cluster)
	a.stop()
	h.stop()
	h.patch(t, &coordinationv1.Lease{ObjectMeta: in("patient", join.Lease)}, `{"spec":{"renewTime":"2020-01-01T00:00:00.000000Z"}}`)
	h.start(t, importer.Options{})
	h.admit(t, "patient-witness")
	testbed.Consistently(t, func() error {
		if h.await(t, cluster, nil); !join.Available(cluster) {
			return fmt.Errorf("conditions: %v", cluster.Status.Conditions)
		}
		return nil
	})
}
