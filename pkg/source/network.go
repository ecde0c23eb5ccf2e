package source

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"syscall"
	"time"

	"golang.org/x/net/proxy"
)

// answerTimeout bounds each wait for a connection, a handshake or a header.
const answerTimeout = 30 * time.Second

// cloudMetadata lists the metadata services that are not link-local.
var cloudMetadata = map[netip.Addr]bool{
	netip.MustParseAddr("fd00:ec2::254"):   true,
	netip.MustParseAddr("fd20:ce::254"):    true,
	netip.MustParseAddr("100.100.100.200"): true,
}

// checkHost refuses an address at which a cloud hands out the hub's own identity.
func checkHost(host string) error {
	if ip, err := netip.ParseAddr(host); err == nil {
		ip = ip.Unmap().WithZone("")
		if ip.IsLinkLocalUnicast() || ip.IsLinkLocalMulticast() || cloudMetadata[ip] {
			return fmt.Errorf("%s is a link-local or metadata address, which a source may not have", ip)
		}
	}
	return nil
}

// dialer makes every connection of this package. It checks the address after
// the name is resolved, so no DNS answer or redirect gets around the check.
var dialer = &net.Dialer{
	Timeout: answerTimeout,
	Control: func(_, address string, _ syscall.RawConn) error {
		host, _, err := net.SplitHostPort(address)
		if err != nil {
			return err
		}
		return checkHost(host)
	},
}

// proxyFor returns the proxy for a request, or nil. Since a proxy dials in the
// hub's place, the address is checked here too.
func (c Credentials) proxyFor(r *http.Request) (*url.URL, error) {
	if err := checkHost(r.URL.Hostname()); err != nil {
		return nil, err
	}
	if c.Proxy == "" {
		return http.ProxyFromEnvironment(r)
	}
	address, err := url.Parse(c.Proxy)
	if err != nil || address.Host == "" {
		return nil, errors.New("the proxy is not a URL such as http://HOST:PORT")
	}
	return address, nil
}

// dial opens a TCP connection, through the proxy that HTTPS would use.
func (c Credentials) dial(ctx context.Context, address string) (net.Conn, error) {
	via, err := c.proxyFor(&http.Request{URL: &url.URL{Scheme: "https", Host: address}})
	switch {
	case err != nil:
		return nil, err
	case via == nil:
		return dialer.DialContext(ctx, "tcp", address)
	case via.Scheme == "http":
		return tunnel(ctx, via, address)
	}
	socks, err := proxy.FromURL(via, dialer)
	if err != nil {
		return nil, err
	}
	return socks.(proxy.ContextDialer).DialContext(ctx, "tcp", address)
}

func tunnel(ctx context.Context, via *url.URL, address string) (net.Conn, error) {
	conn, err := dialer.DialContext(ctx, "tcp", hostPort(via))
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: address}, Host: address, Header: http.Header{}}
	if via.User != nil {
		password, _ := via.User.Password()
		request.Header.Set("Proxy-Authorization", basicAuth(via.User.Username(), password))
	}
	if err := request.Write(conn); err != nil {
		return nil, err
	}
	reader := bufio.NewReader(conn)
	response, err := http.ReadResponse(reader, request) // The body is the tunnel.
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("proxy: %w", statusError(response.StatusCode))
	}
	return bufferedConn{conn, reader}, nil
}

type bufferedConn struct {
	net.Conn
	reader io.Reader
}

func (c bufferedConn) Read(p []byte) (int, error) { return c.reader.Read(p) }

var defaultPorts = map[string]string{"http": "80", "https": "443", "ssh": "22"}

func hostPort(u *url.URL) string {
	return net.JoinHostPort(strings.ToLower(u.Hostname()), cmp.Or(u.Port(), defaultPorts[u.Scheme]))
}

// sameOrigin reports whether credentials given for home may go to u: to the
// same scheme, host and port, or from HTTP up to HTTPS on the usual ports.
func sameOrigin(home, u *url.URL) bool {
	if home.Scheme == "http" && u.Scheme == "https" && home.Port() == "" {
		home = &url.URL{Scheme: "https", Host: home.Host}
	}
	return home.Scheme == u.Scheme && hostPort(home) == hostPort(u)
}

func basicAuth(username, password string) string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(username+":"+password))
}

// authorization returns the header for home, whose URL may hold a login too.
func (c Credentials) authorization(home *url.URL) string {
	switch {
	case c.AuthHeader != "":
		return c.AuthHeader
	case c.Username != "" || c.Password != "":
		// Git hosts take a token under any name but the empty one.
		return basicAuth(cmp.Or(c.Username, home.User.Username(), "git"), c.Password)
	case home.User != nil:
		password, _ := home.User.Password()
		return basicAuth(home.User.Username(), password)
	}
	return ""
}

// web is the HTTP transport of one fetch. It shows the caller's identity to the
// source's own host and to no other.
type web struct {
	home          *url.URL
	authorization string
	own, foreign  *http.Transport
}

// openWeb returns the transport for a Spec whose URL is plain HTTP or HTTPS.
func openWeb(ctx context.Context, spec Spec) (*web, error) {
	home, err := url.Parse(strings.TrimSpace(spec.URL))
	if err != nil || home.Host == "" || home.Scheme != "http" && home.Scheme != "https" {
		return nil, errors.New("not an http:// or https:// URL")
	}
	return newWeb(ctx, home, spec.Credentials)
}

// newWeb returns a transport whose connections close when ctx ends.
func newWeb(ctx context.Context, home *url.URL, c Credentials) (*web, error) {
	trust := &tls.Config{MinVersion: tls.VersionTLS12, InsecureSkipVerify: c.InsecureSkipVerify}
	if c.CA != "" {
		var err error
		if trust.RootCAs, err = x509.SystemCertPool(); err != nil {
			return nil, err
		}
		if !trust.RootCAs.AppendCertsFromPEM([]byte(c.CA)) {
			return nil, errors.New("the CA bundle holds no PEM certificate")
		}
	}
	w := &web{home: home, authorization: c.authorization(home), foreign: &http.Transport{
		Proxy:                 c.proxyFor,
		DialContext:           dialer.DialContext,
		TLSClientConfig:       trust,
		TLSHandshakeTimeout:   answerTimeout,
		ResponseHeaderTimeout: answerTimeout,
		IdleConnTimeout:       answerTimeout,
		MaxIdleConnsPerHost:   parallelDownloads,
	}}
	w.own = w.foreign.Clone()
	if c.ClientCert != "" || c.ClientKey != "" {
		pair, err := tls.X509KeyPair([]byte(c.ClientCert), []byte(c.ClientKey))
		if err != nil {
			return nil, fmt.Errorf("reading the client certificate: %w", err)
		}
		w.own.TLSClientConfig.Certificates = []tls.Certificate{pair}
	}
	context.AfterFunc(ctx, func() {
		w.own.CloseIdleConnections()
		w.foreign.CloseIdleConnections()
	})
	return w, nil
}

// parallelDownloads is how many files one fetch asks a host for at once.
const parallelDownloads = 8

func (w *web) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Del("Referer") // It would carry the previous URL's query.
	if sameOrigin(w.home, r.URL) {
		if w.authorization != "" {
			r.Header.Set("Authorization", w.authorization)
		}
		return unlessBusy(w.own.RoundTrip(r))
	}
	// On a redirect, net/http keeps the header for other ports and for subdomains.
	if r.Response != nil {
		r.Header.Del("Authorization")
	}
	return unlessBusy(w.foreign.RoundTrip(r))
}

// do sends a request and turns an answer of 400 or above into an error, which
// never quotes the body: a source URL must not be a way to read internal pages.
func (w *web) do(ctx context.Context, method string, address *url.URL, header http.Header, body io.Reader) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, address.String(), body)
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", "axle")
	for key, values := range header {
		request.Header[key] = values
	}
	response, err := (&http.Client{Transport: w}).Do(request)
	if err != nil {
		return nil, errors.Unwrap(err) // The *url.Error only repeats the URL.
	}
	if response.StatusCode >= http.StatusBadRequest {
		_ = response.Body.Close()
		return nil, statusError(response.StatusCode)
	}
	return response, nil
}

// statusError is an HTTP status that means failure.
type statusError int

func (e statusError) Error() string {
	status := fmt.Sprintf("%d %s", int(e), http.StatusText(int(e)))
	switch e {
	case http.StatusUnauthorized, http.StatusForbidden:
		return "authentication failed (" + status + "); check the credentials"
	case http.StatusNotFound:
		return "not found (" + status + "); check the URL, and the credentials if it is private"
	}
	return "the server answered " + status
}

// capped fails a read that goes past a limit, where io.LimitReader would
// pass a cut-off stream as whole.
type capped struct {
	reader io.Reader
	left   int64
	err    error
}

func (l limits) cap(r io.Reader) io.Reader { return &capped{r, l.bytes, l.tooLarge()} }

func (c *capped) Read(p []byte) (int, error) {
	n, err := c.reader.Read(p)
	if c.left -= int64(n); c.left < 0 {
		return 0, c.err
	}
	return n, err
}
