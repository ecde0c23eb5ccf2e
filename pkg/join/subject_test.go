package join_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509/pkix"
	"testing"

	certificatesv1 "k8s.io/api/certificates/v1"
	"k8s.io/client-go/util/cert"

	"github.com/axlefleet/axle/pkg/join"
)

func TestApplicant(t *testing.T) {
	const group, user = "system:open-cluster-management:c", "system:open-cluster-management:c:a"
	type request = certificatesv1.CertificateSigningRequest
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	subject := func(name string, groups ...string) pkix.Name {
		return pkix.Name{CommonName: name, Organization: groups}
	}
	for name, test := range map[string]struct {
		subject pkix.Name
		edit    func(*request)
		valid   bool
	}{
		"Axle's":                {subject: *join.Subject("c", "a"), valid: true},
		"the original's":        {subject: subject(user, group, "system:open-cluster-management:managed-clusters"), valid: true},
		"no group":              {subject: subject(user)},
		"only the shared group": {subject: subject(user, "system:open-cluster-management:managed-clusters")},
		"a further group":       {subject: subject(user, group, "system:masters")},
		"a longer cluster name": {subject: subject(group+"2:a", group)},
		"no agent":              {subject: subject(group+":", group)},
		"a nested agent":        {subject: subject(user+":b", group)},
		"a further attribute":   {subject: pkix.Name{CommonName: user, Organization: []string{group}, OrganizationalUnit: []string{"x"}}},
		"no label":              {subject: subject(user, group), edit: func(r *request) { r.Labels = nil }},
		"another signer":        {subject: subject(user, group), edit: func(r *request) { r.Spec.SignerName = certificatesv1.KubeletServingSignerName }},
		"a server's usage":      {subject: subject(user, group), edit: func(r *request) { r.Spec.Usages = []certificatesv1.KeyUsage{certificatesv1.UsageServerAuth} }},
		"no PEM":                {edit: func(r *request) { r.Spec.Request = []byte("text") }},
	} {
		t.Run(name, func(t *testing.T) {
			csr := &request{}
			csr.Labels, csr.Spec.SignerName = map[string]string{"open-cluster-management.io/cluster-name": "c"}, certificatesv1.KubeAPIServerClientSignerName
			if csr.Spec.Request, err = cert.MakeCSR(key, &test.subject, nil, nil); err != nil {
				t.Fatal(err)
			}
			if test.edit != nil {
				test.edit(csr)
			}
			if agent, err := join.Applicant(csr); (err == nil) != test.valid || (test.valid && agent != "a") {
				t.Errorf("got agent %q, error %v", agent, err)
			}
		})
	}
}
