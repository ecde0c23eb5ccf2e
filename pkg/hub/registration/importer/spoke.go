package importer

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/pkg/join"
	"github.com/axlefleet/axle/pkg/kube"
)

// insecureKey, beside server and token, waives the check of the server's certificate.
const insecureKey = "insecure-skip-tls-verify"

// CheckVacant fails if a cluster runs the original's agent, or Axle's under another name.
func CheckVacant(ctx context.Context, spoke client.Reader, cluster string) error {
	for _, name := range []string{join.AgentDeployment, "klusterlet-agent", "klusterlet-work-agent"} {
		agent := &appsv1.Deployment{}
		if err := spoke.Get(ctx, client.ObjectKey{Namespace: join.AgentNamespace, Name: name}, agent); apierrors.IsNotFound(err) {
			continue
		} else if err != nil {
			return fmt.Errorf("looking for an agent on the cluster: %w", err)
		}
		if agent.Labels["app.kubernetes.io/name"] != "axle-klusterlet" {
			return fmt.Errorf("the cluster runs another agent, %s; delete that Deployment first", kube.Describe("Deployment", agent))
		}
		if joined := agent.Labels[clusterv1.ClusterNameLabelKey]; joined != cluster {
			return fmt.Errorf("the cluster is already imported as %s; detach that first, or delete %s", joined, kube.Describe("Deployment", agent))
		}
	}
	return nil
}

// Install applies import manifests to a cluster that has passed CheckVacant.
func Install(ctx context.Context, spoke client.Client, objects []*unstructured.Unstructured) error {
	return kube.Install(ctx, spoke, fieldManager, objects)
}

// connection reads the credential for a cluster out of a Secret.
func connection(secret *corev1.Secret) (*rest.Config, error) {
	if text := secret.Data[join.KubeconfigKey]; len(text) > 0 {
		return selfContained(text)
	}
	server, token := strings.TrimSpace(string(secret.Data["server"])), strings.TrimSpace(string(secret.Data[join.TokenKey]))
	if server == "" || token == "" {
		return nil, errors.New("it needs key kubeconfig, or keys server and token")
	}
	if !strings.HasPrefix(server, "https://") {
		return nil, errors.New("key server: not an https URL")
	}
	trust := rest.TLSClientConfig{CAData: secret.Data[corev1.ServiceAccountRootCAKey], Insecure: strings.TrimSpace(string(secret.Data[insecureKey])) == "true"}
	if trust.Insecure && len(trust.CAData) > 0 {
		return nil, fmt.Errorf("keys %s and %s contradict each other; remove one", corev1.ServiceAccountRootCAKey, insecureKey)
	}
	return &rest.Config{Host: server, BearerToken: token, TLSClientConfig: trust}, nil
}

// adviseOnTrust adds the cure to an error that is about a cluster's certificate.
func adviseOnTrust(err error) error {
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); !untrusted {
		return err
	}
	return fmt.Errorf(`%w; give the cluster's authority in the Secret, as key %s or in its kubeconfig, or set %s: "true" to send the credential to an unverified server`,
		err, corev1.ServiceAccountRootCAKey, insecureKey)
}

// selfContained reads a kubeconfig that someone else wrote, which must not make the hub run a program or send its files.
func selfContained(text []byte) (*rest.Config, error) {
	config, err := clientcmd.Load(text)
	if err != nil {
		// The parser's error may quote a credential.
		return nil, errors.New("key kubeconfig: not a kubeconfig")
	}
	for name, user := range config.AuthInfos {
		if user.Exec != nil || user.AuthProvider != nil || user.TokenFile != "" || user.ClientCertificate != "" || user.ClientKey != "" {
			return nil, fmt.Errorf("key kubeconfig: user %q names a program or a file; give a token or certificate data", name)
		}
	}
	for name, cluster := range config.Clusters {
		if cluster.CertificateAuthority != "" {
			return nil, fmt.Errorf("key kubeconfig: cluster %q names a file; give certificate-authority-data", name)
		}
	}
	connection, err := clientcmd.NewNonInteractiveClientConfig(*config, "", &clientcmd.ConfigOverrides{}, nil).ClientConfig()
	if err != nil {
		return nil, fmt.Errorf("key kubeconfig: %w", err)
	}
	return connection, nil
}
