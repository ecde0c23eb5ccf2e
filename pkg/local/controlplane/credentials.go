package controlplane

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"errors"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/google/renameio/v2"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
)

const (
	caCertFile      = "ca.crt"
	caKeyFile       = "ca.key"
	servingCertFile = "serving.crt"
	servingKeyFile  = "serving.key"
	adminCertFile   = "admin.crt"
	adminKeyFile    = "admin.key"
	tokenKeyFile    = "token.key"

	certificateLife = 10 * 365 * 24 * time.Hour
)

// writeCredentials makes the keys that are missing, so that a restart keeps every issued credential valid.
func writeCredentials(host, port string) error {
	ca, err := keep(caCertFile, caKeyFile, nil, &x509.Certificate{
		Subject: pkix.Name{CommonName: "axle-ca"}, IsCA: true, KeyUsage: x509.KeyUsageCertSign | x509.KeyUsageDigitalSignature,
	})
	if err != nil {
		return err
	}
	_, err = keep(adminCertFile, adminKeyFile, &ca, &x509.Certificate{
		Subject:  pkix.Name{CommonName: "admin", Organization: []string{"system:masters"}},
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
	})
	if err != nil {
		return err
	}
	serving := &x509.Certificate{
		Subject: pkix.Name{CommonName: "kube-apiserver"}, DNSNames: []string{"localhost"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1), net.IPv6loopback},
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	if ip := net.ParseIP(host); ip != nil {
		serving.IPAddresses = append(serving.IPAddresses, ip)
	} else {
		serving.DNSNames = append(serving.DNSNames, host)
	}
	if err := issue(servingCertFile, servingKeyFile, &ca, serving); err != nil {
		return err
	}
	if _, err := os.Stat(tokenKeyFile); errors.Is(err, fs.ErrNotExist) {
		if _, err := writeKey(tokenKeyFile); err != nil {
			return err
		}
	}
	return writeKubeconfig("https://" + net.JoinHostPort(host, port))
}

// keep loads a key pair, after issuing it if it is absent.
func keep(certFile, keyFile string, ca *tls.Certificate, template *x509.Certificate) (tls.Certificate, error) {
	if _, err := os.Stat(certFile); errors.Is(err, fs.ErrNotExist) {
		if err := issue(certFile, keyFile, ca, template); err != nil {
			return tls.Certificate{}, err
		}
	}
	return tls.LoadX509KeyPair(certFile, keyFile)
}

// issue signs template with ca, or with its own key if ca is nil. The certificate is written last: it marks the pair whole.
func issue(certFile, keyFile string, ca *tls.Certificate, template *x509.Certificate) error {
	key, err := writeKey(keyFile)
	if err != nil {
		return err
	}
	template.NotBefore, template.NotAfter = time.Now().Add(-time.Hour), time.Now().Add(certificateLife)
	template.BasicConstraintsValid = true
	parent, signer := template, crypto.PrivateKey(key)
	if ca != nil {
		parent, signer = ca.Leaf, ca.PrivateKey
	}
	der, err := x509.CreateCertificate(rand.Reader, template, parent, key.Public(), signer)
	if err != nil {
		return err
	}
	text, err := cert.EncodeCertificates(&x509.Certificate{Raw: der})
	if err != nil {
		return err
	}
	return renameio.WriteFile(certFile, text, 0o600)
}

func writeKey(file string) (*ecdsa.PrivateKey, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	text, err := keyutil.MarshalPrivateKeyToPEM(key)
	if err != nil {
		return nil, err
	}
	return key, renameio.WriteFile(file, text, 0o600)
}

func writeKubeconfig(server string) error {
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	name := filepath.Base(dir)
	config := clientcmdapi.Config{
		CurrentContext: name,
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name}},
		Clusters:       map[string]*clientcmdapi.Cluster{name: {Server: server, CertificateAuthority: caCertFile}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: {ClientCertificate: adminCertFile, ClientKey: adminKeyFile}},
	}
	if err := clientcmdapi.FlattenConfig(&config); err != nil {
		return err
	}
	text, err := clientcmd.Write(config)
	if err != nil {
		return err
	}
	return renameio.WriteFile(Kubeconfig, text, 0o600)
}
