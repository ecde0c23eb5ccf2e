// Package sourcetest runs real sources on loopback for tests: Git over HTTP and
// SSH, a chart repository, an OCI registry and S3. Each stops with its test.
package sourcetest

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"k8s.io/client-go/util/cert"
)

// Server is the HTTP side of a source. It can fail on request, and counts what
// it is asked.
type Server struct {
	// URL has no trailing slash.
	URL string
	// CA is the PEM certificate to trust, under WithTLS.
	CA string
	// ClientCert and ClientKey are the PEM key pair that WithClientCert demands.
	ClientCert, ClientKey string

	secure, mutual     bool
	username, password string

	mu        sync.Mutex
	intercept http.Handler
	requests  []string
}

// Option configures a Server.
type Option func(*Server)

// WithLogin demands HTTP basic authentication.
func WithLogin(username, password string) Option {
	return func(s *Server) { s.username, s.password = username, password }
}

// WithTLS serves HTTPS under a private CA.
func WithTLS() Option { return func(s *Server) { s.secure = true } }

// WithClientCert serves HTTPS and demands a client certificate.
func WithClientCert() Option { return func(s *Server) { s.secure, s.mutual = true, true } }

// NewServer serves handler.
func NewServer(t testing.TB, handler http.Handler, options ...Option) *Server {
	t.Helper()
	s := &Server{}
	for _, option := range options {
		option(s)
	}
	server := httptest.NewUnstartedServer(s.guard(handler))
	server.Config.ErrorLog = log.New(io.Discard, "", 0) // Tests fail handshakes on purpose.
	if s.mutual {
		certificate, key, err := cert.GenerateSelfSignedCertKey("client", nil, nil)
		check(t, err)
		s.ClientCert, s.ClientKey = string(certificate), string(key)
		block, _ := pem.Decode(certificate)
		want, err := x509.ParseCertificate(block.Bytes)
		check(t, err)
		server.TLS = &tls.Config{ClientAuth: tls.RequireAnyClientCert, VerifyConnection: func(state tls.ConnectionState) error {
			if !state.PeerCertificates[0].Equal(want) {
				return x509.UnknownAuthorityError{}
			}
			return nil
		}}
	}
	if s.secure {
		server.StartTLS()
		s.CA = string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	} else {
		server.Start()
	}
	s.URL = server.URL
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return s
}

func (s *Server) guard(handler http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.requests = append(s.requests, r.Method+" "+r.URL.Path)
		intercept := s.intercept
		s.mu.Unlock()

		username, password, _ := r.BasicAuth()
		switch {
		case intercept != nil:
			intercept.ServeHTTP(w, r)
		case s.password != "" && (username != s.username || password != s.password):
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusUnauthorized)
		default:
			handler.ServeHTTP(w, r)
		}
	})
}

// Intercept hands every request to handler until Restore.
func (s *Server) Intercept(handler http.Handler) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.intercept = handler
}

// Fail answers 503 until Restore.
func (s *Server) Fail() {
	s.Intercept(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) }))
}

// Hang never answers the requests that come before Restore.
func (s *Server) Hang() {
	s.Intercept(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
}

// Restore ends Intercept, Fail or Hang.
func (s *Server) Restore() { s.Intercept(nil) }

// Requests counts the requests so far whose "METHOD /path" contains text.
func (s *Server) Requests(text string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	count := 0
	for _, request := range s.requests {
		if strings.Contains(request, text) {
			count++
		}
	}
	return count
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
