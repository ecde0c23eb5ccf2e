package join

import (
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"slices"
	"strings"

	certificatesv1 "k8s.io/api/certificates/v1"
	"k8s.io/client-go/util/cert"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
)

const (
	subjectPrefix = "system:open-cluster-management:"
	// allAgents is a group that the original's agents may also ask for.
	allAgents = subjectPrefix + "managed-clusters"
)

// Group holds the agents of one cluster.
func Group(cluster string) string { return subjectPrefix + cluster }

// User is one agent of a cluster.
func User(cluster, agent string) string { return Group(cluster) + ":" + agent }

// Subject is what an agent asks to have in its certificate.
func Subject(cluster, agent string) *pkix.Name {
	return &pkix.Name{CommonName: User(cluster, agent), Organization: []string{Group(cluster)}}
}

// Pending tells whether nobody has ruled on a request yet.
func Pending(csr *certificatesv1.CertificateSigningRequest) bool {
	return len(csr.Status.Conditions) == 0
}

// Applicant returns the agent that a request speaks for.
// It fails unless the request is for a client certificate of exactly the cluster in its label.
func Applicant(csr *certificatesv1.CertificateSigningRequest) (string, error) {
	if csr.Spec.SignerName != certificatesv1.KubeAPIServerClientSignerName {
		return "", fmt.Errorf("signer %q is not %s", csr.Spec.SignerName, certificatesv1.KubeAPIServerClientSignerName)
	}
	for _, usage := range csr.Spec.Usages {
		if usage != certificatesv1.UsageClientAuth && usage != certificatesv1.UsageDigitalSignature && usage != certificatesv1.UsageKeyEncipherment {
			return "", fmt.Errorf("usage %q is not a client's", usage)
		}
	}
	block, _ := pem.Decode(csr.Spec.Request)
	if block == nil || block.Type != cert.CertificateRequestBlockType {
		return "", errors.New("it holds no PEM certificate request")
	}
	request, err := x509.ParseCertificateRequest(block.Bytes)
	if err != nil {
		return "", err
	}
	return agentOf(csr.Labels[clusterv1.ClusterNameLabelKey], request.Subject)
}

func agentOf(cluster string, subject pkix.Name) (string, error) {
	agent, ok := strings.CutPrefix(subject.CommonName, User(cluster, ""))
	if !ok || agent == "" || strings.Contains(agent, ":") {
		return "", fmt.Errorf("common name %q is not %s", subject.CommonName, User(cluster, "AGENT"))
	}
	groups := slices.DeleteFunc(slices.Clone(subject.Organization), func(group string) bool { return group == allAgents })
	if !slices.Equal(groups, []string{Group(cluster)}) {
		return "", fmt.Errorf("groups %q are not exactly %s", subject.Organization, Group(cluster))
	}
	// Any other attribute could be read as part of an identity, as a UID is.
	if len(subject.Names) != 1+len(subject.Organization) {
		return "", errors.New("its subject has more than a common name and groups")
	}
	return agent, nil
}
