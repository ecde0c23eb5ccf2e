package registration_test

import (
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/axlefleet/axle/internal/testbed"
	agentregistration "github.com/axlefleet/axle/pkg/agent/registration"
	"github.com/axlefleet/axle/pkg/hub/registration/importer"
)

// startProxy tunnels to one address, and counts the tunnels.
func startProxy(t *testing.T, address string) (url string, tunnels *atomic.Int64) {
	tunnels = &atomic.Int64{}
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		upstream, err := (&net.Dialer{}).DialContext(r.Context(), "tcp", address)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadGateway)
			return
		}
		defer func() { _ = upstream.Close() }()
		tunnels.Add(1)
		downstream, _, err := http.NewResponseController(w).Hijack()
		if err != nil {
			return
		}
		defer func() { _ = downstream.Close() }()
		_, _ = io.WriteString(downstream, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(downstream, upstream) }()
		_, _ = io.Copy(upstream, downstream)
	}))
	t.Cleanup(proxy.Close)
	return proxy.URL, tunnels
}

func TestAnAgentJoinsAfreshWhenItsBootstrapFileNamesAProxy(t *testing.T) {
	h := startHub(t)
	cluster := h.admit(t, "proxied")
	bootstrap, file := h.bootstrap(t, "proxied"), filepath.Join(t.TempDir(), "kubeconfig")
	write := func(options importer.Options) {
		endpoint, err := options.Endpoint(h.Config)
		testbed.Must(t, err)
		text, err := endpoint.Kubeconfig(bootstrap.BearerToken)
		testbed.Must(t, errors.Join(err, os.WriteFile(file, text, 0o600)))
	}
	write(importer.Options{})
	a := newAgent("proxied", "first", bootstrap)
	a.Bootstrap = func() (agentregistration.Bootstrap, error) { return agentregistration.LoadBootstrap(file) }
	a.start(t)
	h.AwaitCondition(t, cluster, available, "True")

	proxy, tunnels := startProxy(t, strings.TrimPrefix(h.Config.Host, "https://"))
	write(importer.Options{HubProxyURL: proxy})
	h.awaitRequests(t, "proxied", 2, 0)
	testbed.Eventually(t, func() error {
		// One for the bootstrap token, and one for the new certificate.
		if a.saved().Certificate == nil || tunnels.Load() < 2 {
			return errors.New("the agent does not use the proxy")
		}
		return nil
	})
}
