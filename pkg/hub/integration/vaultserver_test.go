package integration_test

import (
	"bytes"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"slices"
	"sync/atomic"
	"time"

	"github.com/hashicorp/vault/api"
	"k8s.io/client-go/rest"

	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/source/sourcetest"
)

const (
	rootToken = "the-root-token"
	// operatorPolicy is what docs/integrations.md tells administrators to give the hub.
	operatorPolicy = `
path "sys/mounts"            { capabilities = ["read"] }
path "sys/mounts/*"          { capabilities = ["create", "update"] }
path "sys/auth"              { capabilities = ["read"] }
path "sys/policies/acl/*"    { capabilities = ["create", "read", "update", "delete"] }
path "auth/+/role/*"         { capabilities = ["create", "read", "update", "delete"] }
path "identity/group"        { capabilities = ["create", "update"] }
path "identity/group-alias"  { capabilities = ["create", "update"] }
path "identity/group/id/*"   { capabilities = ["update", "delete"] }
path "identity/group/name/*" { capabilities = ["read"] }
`
)

type object = map[string]any

// vaultServer is a real Vault. It trusts the hub's ServiceAccounts, and the tokens that personLogin signs.
type vaultServer struct {
	w    *world
	root *api.Client
	// front is where the hub reaches it, and counts the hub's requests. A login is no write.
	front         *sourcetest.Server
	reads, writes atomic.Int64
	key           ed25519.PrivateKey
}

func (w *world) startVault() *vaultServer {
	program := testbed.Program(w.t, "vault")
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	w.must(err)
	w.must(listener.Close())
	address := &url.URL{Scheme: "http", Host: listener.Addr().String()}
	process := exec.Command(program, "server", "-dev", "-dev-no-store-token", "-dev-root-token-id="+rootToken, "-dev-listen-address="+address.Host)
	process.Env = []string{"HOME=" + w.t.TempDir()}
	w.must(process.Start())
	w.t.Cleanup(func() {
		_ = process.Process.Kill()
		_ = process.Wait()
	})

	v := &vaultServer{w: w}
	v.root, err = api.NewClient(&api.Config{Address: address.String()})
	w.must(err)
	v.root.SetToken(rootToken)
	testbed.Eventually(w.t, func() error {
		_, err := v.root.Logical().Read("sys/mounts/secret")
		return err
	})
	proxy := httputil.NewSingleHostReverseProxy(address)
	v.front = sourcetest.NewServer(w.t, http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			defer v.reads.Add(1)
		} else if r.URL.Path != "/v1/auth/kubernetes/login" {
			v.writes.Add(1)
		}
		proxy.ServeHTTP(out, r)
	}))
	v.trustCluster("kubernetes")
	v.trustPeople()
	v.write("sys/policies/acl/operator", object{"policy": operatorPolicy})
	v.write("auth/kubernetes/role/hub", object{
		"bound_service_account_names": "axle-hub", "bound_service_account_namespaces": "open-cluster-management", "token_policies": "operator",
	})
	return v
}

func (v *vaultServer) write(path string, body object) *api.Secret {
	v.w.t.Helper()
	answer, err := v.root.Logical().Write(path, body)
	v.w.must(err)
	return answer
}

// read is nil for what does not exist.
func (v *vaultServer) read(path string) object {
	v.w.t.Helper()
	answer, err := v.root.Logical().Read(path)
	if v.w.must(err); answer == nil {
		return nil
	}
	return answer.Data
}

func (v *vaultServer) list(path string) (names []string) {
	v.w.t.Helper()
	answer, err := v.root.Logical().List(path)
	if v.w.must(err); answer != nil {
		for _, name := range answer.Data["keys"].([]any) {
			names = append(names, name.(string))
		}
	}
	slices.Sort(names)
	return names
}

func (v *vaultServer) trustCluster(mount string) {
	w := v.w
	w.Apply(w.t, `
{apiVersion: v1, kind: ServiceAccount, metadata: {name: vault, namespace: %[1]s}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: vault},
 roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "system:auth-delegator"}, subjects: [{kind: ServiceAccount, name: vault, namespace: %[1]s}]}`, home)
	reviewer := w.ServiceAccount(w.t, home, "vault")
	w.must(rest.LoadTLSFiles(reviewer))
	v.write("sys/auth/"+mount, object{"type": "kubernetes"})
	v.write("auth/"+mount+"/config", object{
		"kubernetes_host": reviewer.Host, "kubernetes_ca_cert": string(reviewer.CAData), "token_reviewer_jwt": reviewer.BearerToken, "disable_local_ca_jwt": true,
	})
}

func (v *vaultServer) trustPeople() {
	v.key = ed25519.NewKeyFromSeed(bytes.Repeat([]byte{1}, ed25519.SeedSize))
	public, err := x509.MarshalPKIXPublicKey(v.key.Public())
	v.w.must(err)
	v.write("sys/auth/oidc", object{"type": "jwt"})
	v.write("auth/oidc/config", object{"jwt_supported_algs": "EdDSA", "jwt_validation_pubkeys": string(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: public}))})
	v.write("auth/oidc/role/people", object{"role_type": "jwt", "user_claim": "sub", "groups_claim": "groups", "bound_audiences": "vault"})
}

func (v *vaultServer) login(mount, role, jwt string) (*api.Client, error) {
	client, err := v.root.Clone()
	v.w.must(err)
	answer, err := client.Logical().Write("auth/"+mount+"/login", object{"role": role, "jwt": jwt})
	if err == nil {
		client.SetToken(answer.Auth.ClientToken)
	}
	return client, err
}

// accountLogin logs a ServiceAccount in with the role that is named as its namespace.
func (v *vaultServer) accountLogin(namespace, name string) (*api.Client, error) {
	w := v.w
	w.Namespace(w.t, namespace)
	w.Apply(w.t, `{apiVersion: v1, kind: ServiceAccount, metadata: {name: %s, namespace: %s}}`, name, namespace)
	return v.login("kubernetes", namespace, w.ServiceAccount(w.t, namespace, name).BearerToken)
}

func (v *vaultServer) personLogin(groups ...string) *api.Client {
	claims, err := json.Marshal(object{"sub": fmt.Sprint(groups), "aud": "vault", "groups": groups, "iat": time.Now().Unix(), "exp": time.Now().Add(time.Hour).Unix()})
	v.w.must(err)
	encode := base64.RawURLEncoding.EncodeToString
	signed := encode([]byte(`{"alg":"EdDSA"}`)) + "." + encode(claims)
	client, err := v.login("oidc", "people", signed+"."+encode(ed25519.Sign(v.key, []byte(signed))))
	v.w.must(err)
	return client
}

// configure turns the integration on, with more of Vault's fields.
func (v *vaultServer) configure(more string) {
	v.w.configure(`integrations: {vault: {enabled: true, accessInfo: {address: "%s/", roleName: hub, accessorPath: oidc/}, %s}}`, v.front.URL, more)
}
