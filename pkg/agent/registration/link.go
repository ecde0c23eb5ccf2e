package registration

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	certificatesclient "k8s.io/client-go/kubernetes/typed/certificates/v1"
	coordinationclient "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/rest"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/connrotation"
	clusterclient "open-cluster-management.io/api/client/cluster/clientset/versioned/typed/cluster/v1"

	"github.com/axlefleet/axle/pkg/join"
	"github.com/axlefleet/axle/pkg/kube"
)

var errMuted = errors.New("this agent is denied by the hub, or another agent holds its cluster's name")

// hubClient is the little of the hub's API that registration uses.
type hubClient struct {
	clusters clusterclient.ManagedClusterInterface
	requests certificatesclient.CertificateSigningRequestInterface
	leases   coordinationclient.LeasesGetter
}

func newHubClient(config *rest.Config) (hubClient, error) {
	config = kube.Unthrottled(config)
	shared, err := rest.HTTPClientFor(config)
	if err != nil {
		return hubClient{}, err
	}
	clusters, clustersErr := clusterclient.NewForConfigAndClient(config, shared)
	requests, requestsErr := certificatesclient.NewForConfigAndClient(config, shared)
	leases, leasesErr := coordinationclient.NewForConfigAndClient(config, shared)
	if err := errors.Join(clustersErr, requestsErr, leasesErr); err != nil {
		return hubClient{}, err
	}
	return hubClient{clusters.ManagedClusters(), requests.CertificateSigningRequests(), leases}, nil
}

// link is the connection to the hub under the agent's certificate, whichever that is at the moment.
type link struct {
	hubClient
	hub       clientcmdapi.Cluster
	dialer    *connrotation.Dialer
	transport atomic.Pointer[http.RoundTripper]
	muted     atomic.Bool
	// rejected is true while the hub answers that it does not know the certificate; rejection signals that.
	rejected  atomic.Bool
	rejection signal
}

func newLink(hub clientcmdapi.Cluster) (*link, error) {
	dialer := &net.Dialer{Timeout: requestTimeout, KeepAlive: 30 * time.Second}
	l := &link{hub: hub, dialer: connrotation.NewDialer(dialer.DialContext), rejection: newSignal()}
	var err error
	l.hubClient, err = newHubClient(&rest.Config{Host: hub.Server, Transport: roundTripper(l.roundTrip)})
	return l, err
}

// use switches to a certificate. Open connections end, since each keeps the certificate that it began with.
func (l *link) use(certificate, key []byte) error {
	config, err := connect(join.Kubeconfig(&l.hub, &clientcmdapi.AuthInfo{ClientCertificateData: certificate, ClientKeyData: key}))
	if err != nil {
		return err
	}
	config.Dial = l.dialer.DialContext
	transport, err := rest.TransportFor(config)
	if err != nil {
		return fmt.Errorf("using the agent's certificate: %w", err)
	}
	l.transport.Store(&transport)
	noteCertificate(certificate)
	l.rejected.Store(false)
	l.hangUp()
	return nil
}

func (l *link) hangUp() { l.dialer.CloseAll() }

// mute cuts work off from the hub, or lets it back. It hangs up because a watch outlives the right that opened it.
func (l *link) mute(muted bool) {
	if was := l.muted.Swap(muted); muted && !was {
		l.hangUp()
	}
}

func (l *link) roundTrip(request *http.Request) (*http.Response, error) {
	transport := l.transport.Load()
	response, err := (*transport).RoundTrip(request)
	if err == nil && transport == l.transport.Load() {
		noteAnswer(response)
		rejected := response.StatusCode == http.StatusUnauthorized
		if was := l.rejected.Swap(rejected); rejected && !was {
			l.rejection.send()
		}
	}
	return response, err
}

func (l *link) forWork() *rest.Config {
	return kube.Unthrottled(&rest.Config{Host: l.hub.Server, Transport: roundTripper(func(request *http.Request) (*http.Response, error) {
		if l.muted.Load() {
			return nil, errMuted
		}
		return l.roundTrip(request)
	})})
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }
