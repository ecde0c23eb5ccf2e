package registration

import (
	"context"
	"crypto/sha256"
	"crypto/x509"
	"errors"
	"fmt"
	"time"

	certificatesv1 "k8s.io/api/certificates/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/certificate/csr"
	"k8s.io/client-go/util/keyutil"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/axlefleet/axle/pkg/join"
	"github.com/axlefleet/axle/pkg/kube"
)

const (
	conditionRotated = "ClusterCertificateRotated"
	// expiryPoll bounds a wait for the time to renew, since a cluster may be suspended or its clock set meanwhile.
	expiryPoll = time.Minute
)

// keepCertified gets a certificate, and another whenever that nears its end or the hub stops knowing it.
func (s *session) keepCertified(ctx context.Context, identity Identity) error {
	// A wrong clock, or a signer that the hub does not trust, makes every new certificate look spent at once.
	newSpacing := wait.Backoff{Duration: time.Second, Factor: 4, Steps: 100, Cap: time.Hour}.DelayFunc
	retries, spacing, faults := newRetries(), newSpacing(), complaints{}
	for ctx.Err() == nil {
		if left := s.untilRenewal(identity); left > 0 && !s.link.rejected.Load() {
			if pause(ctx, min(left, expiryPoll), s.link.rejection) {
				spacing = newSpacing()
			}
			continue
		}
		err := s.obtain(ctx, &identity)
		faults.note(ctx, "getting a certificate", err)
		if err == nil {
			retries = newRetries()
			pause(ctx, spacing(), nil)
			continue
		}
		if identity.Certificate != nil && !errors.Is(err, errWatchEnded) {
			s.noteRotation(metav1.ConditionFalse, "ClientCertificateUpdateFailed", err.Error())
		}
		pause(ctx, retries(), nil)
	}
	return ctx.Err()
}

// untilRenewal is the time until 20 to 25 percent of a certificate's life is left. The certificate itself picks
// the point, so that a fleet that joined at once does not renew at once.
func (s *session) untilRenewal(identity Identity) time.Duration {
	leaf, err := identity.leaf()
	if err != nil {
		return 0
	}
	share := 0.20 + 0.05*float64(sha256.Sum256(leaf.Raw)[0])/255
	return leaf.NotAfter.Sub(s.Clock.Now()) - time.Duration(share*float64(leaf.NotAfter.Sub(leaf.NotBefore)))
}

// obtain makes or resumes one request, and stores and uses the certificate that it yields.
func (s *session) obtain(ctx context.Context, identity *Identity) error {
	hub := s.link.hubClient
	if identity.Certificate == nil || s.link.rejected.Load() {
		var err error
		if hub, err = s.announce(ctx); err != nil {
			return err
		}
	}
	if _, err := keyutil.ParsePrivateKeyPEM(identity.PendingKey); err != nil {
		asking := *identity
		if asking.PendingKey, err = keyutil.MakeEllipticPrivateKeyPEM(); err != nil {
			return err
		}
		if err := s.save(ctx, identity, asking); err != nil {
			return err
		}
	}
	certificate, err := s.request(ctx, hub, identity.PendingKey)
	if err != nil {
		return err
	}
	issued := *identity
	issued.Certificate, issued.Key, issued.PendingKey = certificate, identity.PendingKey, nil
	if _, err := issued.leaf(); err != nil {
		return fmt.Errorf("the hub's signer issued an unusable certificate: %w", err)
	}
	if err := s.save(ctx, identity, issued); err != nil {
		return err
	}
	log.FromContext(ctx).V(1).Info("Received a certificate")
	return s.use(issued)
}

func (s *session) save(ctx context.Context, identity *Identity, next Identity) error {
	if err := s.Spoke.SaveIdentity(ctx, next); err != nil {
		return fmt.Errorf("saving the agent's identity: %w", err)
	}
	*identity = next
	return nil
}

func (s *session) use(identity Identity) error {
	leaf, err := identity.leaf()
	if err != nil {
		return err
	}
	if err := s.link.use(identity.Certificate, identity.Key); err != nil {
		return err
	}
	s.noteRotation(metav1.ConditionTrue, "ClientCertificateUpdated", "The agent's certificate is valid until "+leaf.NotAfter.UTC().Format(time.RFC3339))
	s.certified.open()
	return nil
}

func (s *session) noteRotation(status metav1.ConditionStatus, reason, message string) {
	s.rotation.Store(&metav1.Condition{Type: conditionRotated, Status: status, Reason: reason, Message: kube.Message(message)})
	s.rotated.send()
}

// announce connects with the bootstrap credential and, if that may, proposes the cluster to a hub that lacks it.
func (s *session) announce(ctx context.Context) (hubClient, error) {
	bootstrap, err := s.Bootstrap()
	if err != nil {
		return hubClient{}, fmt.Errorf("reading the bootstrap kubeconfig: %w", err)
	}
	hub, err := newHubClient(bootstrap.Config)
	if err != nil {
		return hubClient{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	if _, err = hub.clusters.Get(ctx, s.ClusterName, metav1.GetOptions{}); apierrors.IsNotFound(err) {
		cluster := &clusterv1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Name: s.ClusterName}}
		s.publish(cluster)
		_, err = hub.clusters.Create(ctx, cluster, metav1.CreateOptions{})
	}
	switch {
	case apierrors.IsUnauthorized(err):
		return hubClient{}, fmt.Errorf("the hub does not know the bootstrap credential, which may have expired; import the cluster again: %w", err)
	case err != nil && !apierrors.IsForbidden(err) && !apierrors.IsAlreadyExists(err):
		return hubClient{}, fmt.Errorf("announcing the cluster: %w", err)
	}
	return hub, nil
}

// request waits for the certificate of a key. A key has one request, named after it, so none pile up.
func (s *session) request(ctx context.Context, hub hubClient, keyPEM []byte) ([]byte, error) {
	wanted, err := s.signingRequest(keyPEM)
	if err != nil {
		return nil, err
	}
	short, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	if _, err = hub.requests.Get(short, wanted.Name, metav1.GetOptions{}); apierrors.IsNotFound(err) {
		_, err = hub.requests.Create(short, wanted, metav1.CreateOptions{})
		if err == nil {
			log.FromContext(ctx).Info("Waiting for the hub to approve a certificate", "request", wanted.Name)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("making CertificateSigningRequest %s: %w", wanted.Name, err)
	}
	var certificate []byte
	err = follow(ctx, hub.requests, wanted.Name, func(event watch.Event) (bool, error) {
		status := event.Object.(*certificatesv1.CertificateSigningRequest).Status
		for _, condition := range status.Conditions {
			if condition.Type == certificatesv1.CertificateDenied || condition.Type == certificatesv1.CertificateFailed {
				return false, fmt.Errorf("CertificateSigningRequest %s is %s (%s); the agent asks again once it is deleted", wanted.Name, condition.Type, condition.Message)
			}
		}
		if certificate = status.Certificate; len(certificate) == 0 && event.Type == watch.Deleted {
			return false, errWatchEnded
		}
		return len(certificate) > 0, nil
	})
	return certificate, err
}

func (s *session) signingRequest(keyPEM []byte) (*certificatesv1.CertificateSigningRequest, error) {
	key, err := keyutil.ParsePrivateKeyPEM(keyPEM)
	if err != nil {
		return nil, err
	}
	body, err := cert.MakeCSRFromTemplate(key, &x509.CertificateRequest{Subject: *join.Subject(s.ClusterName, s.agentID)})
	if err != nil {
		return nil, err
	}
	request := &certificatesv1.CertificateSigningRequest{
		ObjectMeta: metav1.ObjectMeta{
			Name:   fmt.Sprintf("%s-%.5x", s.ClusterName, sha256.Sum256(keyPEM)),
			Labels: map[string]string{clusterv1.ClusterNameLabelKey: s.ClusterName},
		},
		Spec: certificatesv1.CertificateSigningRequestSpec{
			Request:    body,
			SignerName: certificatesv1.KubeAPIServerClientSignerName,
			Usages:     []certificatesv1.KeyUsage{certificatesv1.UsageDigitalSignature, certificatesv1.UsageKeyEncipherment, certificatesv1.UsageClientAuth},
		},
	}
	if s.CertificateLifetime > 0 {
		request.Spec.ExpirationSeconds = csr.DurationToExpirationSeconds(s.CertificateLifetime)
	}
	return request, nil
}
