// Package importer puts the klusterlet on clusters: it publishes each one's import manifests, and applies them
// itself where it is given a credential.
package importer

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"time"

	"github.com/spf13/pflag"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/axlefleet/axle/pkg/join"
	"github.com/axlefleet/axle/pkg/version"
)

// +kubebuilder:rbac:groups="",resources=secrets,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups="",resources=configmaps,verbs=get;list;watch
// +kubebuilder:rbac:groups="",resources=serviceaccounts,verbs=create;patch;delete
// +kubebuilder:rbac:groups="",resources=serviceaccounts/token,verbs=create
// +kubebuilder:rbac:groups=hive.openshift.io,resources=clusterdeployments,verbs=get;list;watch
// +kubebuilder:rbac:groups=rbac.authorization.k8s.io,resources=clusterroles,resourceNames="axle:bootstrap",verbs=bind

// What the hub needs to import itself.
// +kubebuilder:rbac:groups="",resources=namespaces,resourceNames=open-cluster-management-agent,verbs=patch
// +kubebuilder:rbac:groups=apps,resources=deployments,resourceNames=klusterlet;klusterlet-agent;klusterlet-work-agent,verbs=get;create;patch
// +kubebuilder:rbac:groups=rbac.authorization.k8s.io,resources=clusterroles,resourceNames=cluster-admin,verbs=bind

const (
	defaultTokenLifetime = 360 * 24 * time.Hour
	// shortestTokenLifetime is Kubernetes' limit.
	shortestTokenLifetime = 10 * time.Minute
)

// Options says what is installed on clusters and how it reaches the hub. The zero value works outside a pod.
type Options struct {
	// HubURL is the hub's API server as clusters reach it. The default is the address that the hub itself uses.
	HubURL string
	// HubCAFile holds the authorities that sign that address. The default is those that the hub itself trusts.
	HubCAFile string
	// HubProxyURL is a proxy through which clusters reach it.
	HubProxyURL string
	// AgentImage holds the klusterlet. The default is this release's.
	AgentImage string
	// AgentPullSecretFile holds the registry credentials that every cluster is given for AgentImage.
	AgentPullSecretFile string
	// TokenLifetime is how long the token in import manifests lasts. The default is 360 days.
	TokenLifetime time.Duration
}

// AddFlags registers the options as flags.
func (o *Options) AddFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.HubURL, "hub-url", o.HubURL, "the hub's API server as clusters reach it (default: the kubeconfig's server; a hub in a pod needs it to import other clusters)")
	flags.StringVar(&o.HubCAFile, "hub-ca-file", o.HubCAFile, "PEM file of the authorities that sign --hub-url (default: the kubeconfig's)")
	flags.StringVar(&o.HubProxyURL, "hub-proxy-url", o.HubProxyURL, "proxy through which clusters reach --hub-url")
	flags.StringVar(&o.AgentImage, "agent-image", cmp.Or(o.AgentImage, version.Image()), "image of the klusterlet")
	flags.StringVar(&o.AgentPullSecretFile, "agent-pull-secret-file", o.AgentPullSecretFile, "a .dockerconfigjson that every imported cluster is given to pull --agent-image")
	flags.DurationVar(&o.TokenLifetime, "bootstrap-token-lifetime", cmp.Or(o.TokenLifetime, defaultTokenLifetime), "how long the token in import manifests lasts")
}

var errNoHubURL = errors.New("axle-hub runs in a pod and knows no address at which other clusters reach it; start it with --hub-url, as axle init does")

// Endpoint is how clusters reach the hub.
type Endpoint struct {
	cluster clientcmdapi.Cluster
	// internal is set if the address is that of the hub's own kubernetes Service. On another cluster it would lead
	// the agent, and its token, to that cluster's own API server.
	internal bool
}

// Endpoint checks the options, and fills in what they leave out from the hub's own connection.
func (o Options) Endpoint(own *rest.Config) (Endpoint, error) {
	cluster := clientcmdapi.Cluster{Server: cmp.Or(o.HubURL, own.Host), ProxyURL: o.HubProxyURL, CertificateAuthorityData: own.CAData}
	if address, err := url.Parse(cluster.Server); err != nil || address.Scheme != "https" || address.Host == "" {
		return Endpoint{}, fmt.Errorf("--hub-url: %q is not an https URL", cluster.Server)
	}
	if proxy, err := url.Parse(o.HubProxyURL); o.HubProxyURL != "" && (err != nil || proxy.Host == "") {
		return Endpoint{}, errors.New("--hub-proxy-url: not a URL such as http://proxy:3128")
	}
	if o.HubURL == "" {
		cluster.TLSServerName = own.ServerName
	}
	if file := cmp.Or(o.HubCAFile, own.CAFile); file != "" {
		var err error
		if cluster.CertificateAuthorityData, err = os.ReadFile(file); err == nil {
			_, err = cert.ParseCertsPEM(cluster.CertificateAuthorityData)
		}
		if err != nil {
			return Endpoint{}, fmt.Errorf("--hub-ca-file: %s: %w", file, err)
		}
	}
	service := "https://" + net.JoinHostPort(os.Getenv("KUBERNETES_SERVICE_HOST"), os.Getenv("KUBERNETES_SERVICE_PORT"))
	return Endpoint{cluster: cluster, internal: o.HubURL == "" && own.Host == service}, nil
}

// Kubeconfig is a bootstrap kubeconfig with the given token, for a cluster other than the hub's own.
func (e Endpoint) Kubeconfig(token string) ([]byte, error) {
	if e.internal {
		return nil, errNoHubURL
	}
	return e.kubeconfig(token)
}

func (e Endpoint) kubeconfig(token string) ([]byte, error) {
	return clientcmd.Write(join.Kubeconfig(&e.cluster, &clientcmdapi.AuthInfo{Token: token}))
}

func (o Options) pullSecret() ([]byte, error) {
	if o.AgentPullSecretFile == "" {
		return nil, nil
	}
	text, err := os.ReadFile(o.AgentPullSecretFile)
	if err != nil {
		return nil, fmt.Errorf("--agent-pull-secret-file: %w", err)
	}
	// The parser's error may quote a credential.
	var config struct{ Auths map[string]any }
	if json.Unmarshal(text, &config) != nil || len(config.Auths) == 0 {
		return nil, fmt.Errorf(`--agent-pull-secret-file: %s is not a .dockerconfigjson: it needs a registry under "auths"`, o.AgentPullSecretFile)
	}
	return text, nil
}

// Setup adds the import controllers to a manager.
func Setup(mgr ctrl.Manager, options Options) error {
	endpoint, err := options.Endpoint(mgr.GetConfig())
	if err != nil {
		return err
	}
	issuer := &issuer{
		client:   mgr.GetClient(),
		endpoint: endpoint,
		image:    cmp.Or(options.AgentImage, version.Image()),
		lifetime: cmp.Or(options.TokenLifetime, defaultTokenLifetime),
	}
	if issuer.lifetime < shortestTokenLifetime {
		return fmt.Errorf("--bootstrap-token-lifetime: %s is under Kubernetes' limit of %s", issuer.lifetime, shortestTokenLifetime)
	}
	if issuer.pullSecret, err = options.pullSecret(); err != nil {
		return err
	}
	sample, err := issuer.manifests(&clusterv1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{selfLabel: "true"}}}, "")
	if err != nil {
		return err
	}
	issuer.digest = sha256.Sum256(sample[ImportKey])
	return errors.Join(setupPublisher(mgr, issuer), setupInstaller(mgr, issuer))
}
