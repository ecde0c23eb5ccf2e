package source

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"github.com/axlefleet/axle/pkg/source/sourcetest"
)

// This calls the checks as functions and opens no connection.
func TestLinkLocalAddressesAreRefused(t *testing.T) {
	for host, allowed := range map[string]bool{
		"169.254.0.1": false, "::ffff:169.254.0.1": false, "fe80::1": false, "fe80::1%eth0": false, "fd00:ec2::254": false,
		"127.0.0.1": true, "10.0.0.1": true, "fd00::1": true,
	} {
		address := net.JoinHostPort(host, "80")
		if err := dialer.Control("tcp", address, nil); (err == nil) != allowed {
			t.Errorf("before a dial to %s: got %v", host, err)
		}
		if _, err := (Credentials{Proxy: "http://proxy.invalid"}).proxyFor(&http.Request{URL: &url.URL{Host: address}}); (err == nil) != allowed {
			t.Errorf("before a proxy is chosen for %s: got %v", host, err)
		}
	}
}

func TestSameOrigin(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"https://a.test/x", "https://A.test:443/y"}: true,
		{"http://a.test", "https://a.test"}:          true,
		{"https://a.test", "http://a.test"}:          false,
		{"https://a.test", "https://b.a.test"}:       false,
		{"https://a.test", "https://a.test:8443"}:    false,
	} {
		home, _ := url.Parse(pair[0])
		other, _ := url.Parse(pair[1])
		if sameOrigin(home, other) != want {
			t.Errorf("%v: want %v", pair, want)
		}
	}
}

func TestRegistryIsNotReachedOverPlainHTTPUnasked(t *testing.T) {
	// There is no transport behind the check, so nothing can be dialled.
	_, err := registryTransport{}.RoundTrip(&http.Request{URL: &url.URL{Scheme: "http", Host: "registry.invalid"}})
	wantError(t, err, "plain HTTP is not allowed")
}

func TestGitThroughAProxy(t *testing.T) {
	host := sourcetest.NewGit(t)
	repo, server := host.Repo("app"), host.SSH()
	repo.Commit(nil)
	proxy := sourcetest.NewServer(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodConnect {
			(&httputil.ReverseProxy{Rewrite: func(*httputil.ProxyRequest) {}}).ServeHTTP(w, r)
			return
		}
		upstream, err := net.Dial("tcp", strings.TrimPrefix(server.URL, "ssh://git@"))
		if err != nil {
			return
		}
		defer func() { _ = upstream.Close() }()
		client, _, err := http.NewResponseController(w).Hijack()
		if err != nil {
			return
		}
		_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(client, upstream) }()
		_, _ = io.Copy(upstream, client)
	}))

	credentials := Credentials{Proxy: proxy.URL, SSHKey: server.Key, KnownHosts: server.KnownHosts}
	for request, address := range (files{"git-upload-pack": repo.URL, "CONNECT": server.URL + "/app"}) {
		mustFetch(t, Spec{Kind: Git, URL: address, Credentials: credentials})
		if proxy.Requests(request) != 1 {
			t.Errorf("%s did not go through the proxy", address)
		}
	}

	// This proxy leads to one server whatever it is asked for. The key seen through it must not be pinned for others.
	f, other := newFetcher(Options{}), host.SSH()
	for _, c := range []Credentials{{Proxy: proxy.URL, SSHKey: server.Key}, {SSHKey: other.Key}} {
		c.PinFirstHostKey = true
		refetch(t, f, Spec{Kind: Git, URL: other.URL + "/app", Credentials: c}, nil)
	}
}

func TestSecretsStayOutOfMessages(t *testing.T) {
	const secret = "hunter2-hunter2"
	echo := sourcetest.NewServer(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "private page", http.StatusTeapot) }))
	host := strings.TrimPrefix(echo.URL, "http://")
	printed := Spec{Credentials: Credentials{Password: secret, GitHubApp: GitHubApp{PrivateKey: secret}}}
	logged, err := json.Marshal(printed)
	must(t, err)
	messages := []string{fmt.Sprintf("%v %+v %#v %s", printed, printed, printed, logged)}

	for _, spec := range []Spec{
		{Kind: Git, URL: "http://user:" + secret + "@" + host + "/app"},
		{Kind: Git, URL: "http://" + secret + "@" + host},
		{Kind: Git, URL: "http://user:a/" + secret + "@" + host + "/app"},
		{Kind: Chart, URL: echo.URL + "/chart.tgz?signature=" + secret},
		{Kind: ChartIndex, URL: echo.URL},
		{Kind: Bucket, URL: echo.URL + "/bucket"},
		{Kind: Artifact, URL: "oci://" + host + "/app"},
	} {
		_, err := Fetch(t.Context(), spec)
		wantError(t, err, host)
		messages = append(messages, fmt.Sprint(err))
	}
	for _, message := range messages {
		if strings.Contains(message, secret) || strings.Contains(message, "private page") {
			t.Errorf("leaked: %s", message)
		}
	}
}

func TestOneFaultHasOneMessage(t *testing.T) {
	got := redact("read tcp 127.0.0.1:50123->127.0.0.1:443:\nconnection reset", Credentials{})
	if want := "read tcp 127.0.0.1:443: connection reset"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
