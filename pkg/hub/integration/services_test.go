package integration_test

import (
	"fmt"
	"maps"
	"net/http"
	"testing"

	"github.com/axlefleet/axle/pkg/source/sourcetest"
)

// checkRestartOnlyReads restarts the hub, and waits for it to read that many times.
func (w *world) checkRestartOnlyReads(s *standIn, reads int) {
	w.t.Helper()
	readBefore, writtenBefore := s.counts()
	w.restart()
	becomes(w.t, true, func() bool {
		read, _ := s.counts()
		return read >= readBefore+reads
	})
	if _, written := s.counts(); written != writtenBefore {
		w.t.Errorf("%d writes after a restart", written-writtenBefore)
	}
}

func TestKeycloak(t *testing.T) {
	w := newWorld(t)
	k := w.startKeycloak(sourcetest.WithTLS())
	// More former members than a page holds, or a token lasts for.
	var former []string
	for i := range 230 {
		former = append(former, fmt.Sprint("former", i))
	}
	k.roles["vault/acme-edit"], k.roles["vault/shop-view"] = newRole("Managed by Axle", former...), newRole("theirs", "anna")
	w.tenant("acme", `owners: {users: [Ann, "system:serviceaccount:a:b"], groups: [ops team]}, editors: {users: [bob+x@example.org, nobody]}`)
	const spec = `rhsso: {enabled: true, realm: corp, sso: {clientName: vault}, endpoint: {url: "%s/", secretReference: {name: admin}}}, %s`
	w.configure(spec, k.URL, "")
	w.await("Keycloak", "False", "Unavailable", "certificate")

	w.secret("ca", fmt.Sprintf("ca.crt: %q", k.CA))
	w.configure(spec, k.URL, "provision: {trustedRootCert: ca, console: false, showback: false}")
	w.await("Keycloak", "True", "role vault/acme-edit waits for members that are not known there: nobody")
	want := map[string]string{"vault/acme-owner": "ann, ops team", "vault/acme-edit": "bob+x@example.org", "vault/acme-view": "", "vault/shop-view": "anna"}
	becomes(t, want, k.state)
	w.checkRestartOnlyReads(&k.standIn, 11)

	w.tenant("acme", `viewers: {users: [ann]}`)
	w.tenant("shop", `viewers: {users: [ann]}`)
	w.await("Keycloak", "False", "role vault/shop-view exists and was not made by Axle")
	maps.Copy(want, map[string]string{"vault/acme-owner": "", "vault/acme-edit": "", "vault/acme-view": "ann", "vault/shop-owner": "", "vault/shop-edit": ""})
	becomes(t, want, k.state)

	w.deleteTenant("acme")
	w.deleteTenant("shop")
	becomes(t, map[string]string{"vault/shop-view": "anna"}, k.state)
}

func TestNexus(t *testing.T) {
	w := newWorld(t)
	n := w.startNexus()
	n.objects["content-selectors/shop"] = object{"name": "shop", "expression": "everything"}
	w.tenant("acme", "")
	w.configure(`nexus: {enabled: true, endpoint: {url: %q, secretReference: {name: admin}}}`, n.URL)
	w.await("Nexus", "True", "tenants: 1")
	want := map[string]string{
		"content-selectors/shop": "everything",
		"content-selectors/acme": `path =^ "/v2/acme/" or path =^ "/acme/"`,
		"privileges/acme-read":   "acme[BROWSE READ]", "privileges/acme-write": "acme[ADD BROWSE DELETE EDIT READ]",
		"roles/acme-owner": "[acme-write]", "roles/acme-edit": "[acme-write]", "roles/acme-view": "[acme-read]",
	}
	becomes(t, want, n.state)
	w.checkRestartOnlyReads(&n.standIn, 6)

	n.Lock()
	n.objects["content-selectors/acme"]["expression"], n.objects["privileges/acme-read"]["actions"] = "all", []any{"ALL"}
	n.Unlock()
	w.restart()
	becomes(t, want, n.state)

	w.tenant("shop", "")
	w.tenant("v2", "")
	w.await("Nexus", "False", "selector shop exists and was not made by Axle", "tenant v2: its members would gain every image")
	becomes(t, want, n.state)

	other := sourcetest.NewServer(t, http.NotFoundHandler())
	n.Intercept(http.RedirectHandler(other.URL, http.StatusTemporaryRedirect))
	for _, name := range []string{"acme", "shop", "v2"} {
		w.deleteTenant(name)
	}
	if w.await("Nexus", "False", "Unavailable", "307"); other.Requests("") > 0 {
		t.Error("a redirect was followed")
	}
	n.Restore()
	becomes(t, map[string]string{"content-selectors/shop": "everything"}, n.state)
}
