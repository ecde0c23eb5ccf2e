package settings

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenantv1beta1 "github.com/axlefleet/axle/apis/tenantoperator/v1beta1"
)

const (
	requestTimeout = 30 * time.Second
	idleConns      = 16
)

// Secret reads the data of a Secret, whose namespace defaults to that of config.
func Secret(ctx context.Context, c client.Reader, config *tenantv1beta1.IntegrationConfig, ref tenantv1beta1.SecretRef) (map[string][]byte, error) {
	if ref.Name == "" {
		return nil, errors.New("names no Secret")
	}
	key := client.ObjectKey{Namespace: cmp.Or(ref.Namespace, config.Namespace), Name: ref.Name}
	var secret corev1.Secret
	if err := c.Get(ctx, key, &secret); err != nil {
		return nil, fmt.Errorf("reading Secret %s: %w", key, err)
	}
	return secret.Data, nil
}

// Address checks a service's URL, and returns it without a final slash. An error does not repeat it.
func Address(text string) (string, error) {
	address, err := url.Parse(strings.TrimSpace(text))
	if err != nil || address.Host == "" || (address.Scheme != "http" && address.Scheme != "https") {
		return "", errors.New("must be an http or https URL")
	}
	if address.User != nil || address.RawQuery != "" || address.Fragment != "" {
		return "", errors.New("must hold no login, query or fragment")
	}
	if net.ParseIP(address.Hostname()).IsLinkLocalUnicast() {
		return "", errors.New("must not be a link-local address")
	}
	return strings.TrimRight(address.String(), "/"), nil
}

// HTTPClient returns a client that also trusts provision.trustedRootCert. It follows no redirect, so that credentials
// reach only the host that they were given for. Close its idle connections when done.
func HTTPClient(ctx context.Context, c client.Reader, config *tenantv1beta1.IntegrationConfig) (*http.Client, error) {
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, MaxIdleConnsPerHost: idleConns, IdleConnTimeout: time.Minute}
	if old := config.Spec.Provision; old != nil && old.TrustedRootCert != "" {
		roots, err := trustedRoots(ctx, c, config, old.TrustedRootCert)
		if err != nil {
			return nil, fmt.Errorf("spec.provision.trustedRootCert: %w", err)
		}
		transport.TLSClientConfig = &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}
	}
	return &http.Client{
		Transport: transport, Timeout: requestTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}, nil
}

func trustedRoots(ctx context.Context, c client.Reader, config *tenantv1beta1.IntegrationConfig, name string) (*x509.CertPool, error) {
	data, err := Secret(ctx, c, config, tenantv1beta1.SecretRef{Name: name})
	if err != nil {
		return nil, err
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		return nil, err
	}
	found := false
	for _, value := range data {
		found = roots.AppendCertsFromPEM(value) || found
	}
	if !found {
		return nil, fmt.Errorf("no key of Secret %s holds a PEM certificate", name)
	}
	return roots, nil
}
