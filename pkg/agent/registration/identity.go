package registration

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/axlefleet/axle/pkg/join"
)

// The keys of the identity Secret. All but the last are the original's, so either agent can take over from the other.
const (
	clusterKey    = "cluster-name"
	agentKey      = "agent-name"
	pendingKeyKey = "pending.key"
)

// Bootstrap is a hub, and a credential with which to ask it for a certificate.
type Bootstrap struct {
	Hub    clientcmdapi.Cluster
	Config *rest.Config
}

// LoadBootstrap reads the current context of a kubeconfig file.
func LoadBootstrap(file string) (Bootstrap, error) {
	config, err := clientcmd.LoadFromFile(file)
	if err != nil {
		return Bootstrap{}, err
	}
	for _, step := range []func(*clientcmdapi.Config) error{clientcmd.ResolveLocalPaths, clientcmdapi.MinifyConfig, clientcmdapi.FlattenConfig} {
		if err := step(config); err != nil {
			return Bootstrap{}, fmt.Errorf("%s: %w", file, err)
		}
	}
	connection, err := connect(*config)
	if err != nil {
		return Bootstrap{}, fmt.Errorf("%s: %w", file, err)
	}
	return Bootstrap{Hub: hubOf(config), Config: connection}, nil
}

func connect(config clientcmdapi.Config) (*rest.Config, error) {
	return clientcmd.NewNonInteractiveClientConfig(config, "", &clientcmd.ConfigOverrides{}, nil).ClientConfig()
}

func hubOf(config *clientcmdapi.Config) clientcmdapi.Cluster {
	if current := config.Contexts[config.CurrentContext]; current != nil && config.Clusters[current.Cluster] != nil {
		return *config.Clusters[current.Cluster]
	}
	return clientcmdapi.Cluster{}
}

func sameHub(a, b clientcmdapi.Cluster) bool {
	return a.Server == b.Server && a.ProxyURL == b.ProxyURL && bytes.Equal(a.CertificateAuthorityData, b.CertificateAuthorityData)
}

// Identity is all that an agent must remember.
type Identity struct {
	Cluster, Agent string
	// Hub issued Certificate, for Key.
	Hub              clientcmdapi.Cluster
	Certificate, Key []byte
	// PendingKey belongs to the request under way, which a restarted agent resumes rather than making another.
	PendingKey []byte
}

// validFor drops whatever of an identity is damaged, or was meant for another cluster name or hub.
func (i Identity) validFor(cluster string, hub clientcmdapi.Cluster) Identity {
	fresh := Identity{Cluster: cluster, Agent: i.Agent, Hub: hub}
	if i.Cluster != cluster || !sameHub(i.Hub, hub) {
		return fresh
	}
	fresh.PendingKey = i.PendingKey
	if leaf, err := i.leaf(); err == nil && leaf.Subject.CommonName == join.User(cluster, i.Agent) {
		fresh.Certificate, fresh.Key = i.Certificate, i.Key
	}
	return fresh
}

func (i Identity) leaf() (*x509.Certificate, error) {
	pair, err := tls.X509KeyPair(i.Certificate, i.Key)
	return pair.Leaf, err
}

func identityFrom(data map[string][]byte) Identity {
	identity := Identity{
		Cluster: string(data[clusterKey]), Agent: string(data[agentKey]),
		Certificate: data[corev1.TLSCertKey], Key: data[corev1.TLSPrivateKeyKey], PendingKey: data[pendingKeyKey],
	}
	if config, err := clientcmd.Load(data[join.KubeconfigKey]); err == nil {
		identity.Hub = hubOf(config)
	}
	return identity
}

func (i Identity) data() (map[string][]byte, error) {
	kubeconfig, err := clientcmd.Write(join.Kubeconfig(&i.Hub, &clientcmdapi.AuthInfo{ClientCertificate: corev1.TLSCertKey, ClientKey: corev1.TLSPrivateKeyKey}))
	data := map[string][]byte{clusterKey: []byte(i.Cluster), agentKey: []byte(i.Agent), join.KubeconfigKey: kubeconfig}
	if i.Certificate != nil {
		data[corev1.TLSCertKey], data[corev1.TLSPrivateKeyKey] = i.Certificate, i.Key
	}
	if i.PendingKey != nil {
		data[pendingKeyKey] = i.PendingKey
	}
	return data, err
}
