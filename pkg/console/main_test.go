package console_test

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/oauth2-proxy/mockoidc"

	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/console"
)

func TestMain(m *testing.M) { testbed.Main(m) }

func listen(t testing.TB) net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testbed.Must(t, err)
	return listener
}

// shared is a console that runs with its shipped role, under a path, beside an OIDC server.
type shared struct {
	url    string
	issuer *mockoidc.MockOIDC
	stop   func()
}

func startShared(t testing.TB, hub *testbed.Cluster) *shared {
	hub.Apply(t, `
{apiVersion: v1, kind: ServiceAccount, metadata: {name: console, namespace: default}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: console},
 roleRef: {kind: ClusterRole, name: axle-console}, subjects: [{kind: ServiceAccount, name: console, namespace: default}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: admins},
 roleRef: {kind: ClusterRole, name: cluster-admin}, subjects: [{kind: Group, name: admins}]}`)
	issuer, err := mockoidc.Run()
	testbed.Must(t, err)
	t.Cleanup(func() { _ = issuer.Shutdown() })
	listener := listen(t)
	s := &shared{url: "http://" + listener.Addr().String() + "/axle", issuer: issuer}
	server, err := console.Shared(t.Context(), hub.ServiceAccount(t, "default", "console"), console.OIDC{
		PublicURL: s.url, Issuer: issuer.Issuer(), ClientID: issuer.ClientID, ClientSecret: issuer.ClientSecret,
		Scopes: []string{"email"}, UsernameClaim: "email", GroupsClaim: "groups",
	})
	testbed.Must(t, err)
	s.stop = testbed.Go(t, func(ctx context.Context) error { return server.Serve(ctx, listener) })
	return s
}

// expect says who signs in next.
func (s *shared) expect(name string, groups ...string) {
	s.issuer.QueueUser(&mockoidc.MockUser{Subject: name, Email: name, EmailVerified: true, Groups: groups})
}

// browser is headless Chromium at a console.
type browser struct {
	testing.TB
	tab context.Context //nolint:containedctx // It is how chromedp names a tab.
	url string
}

func newBrowser(t testing.TB, url string) *browser {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(testbed.Program(t, "chromium")), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-background-networking", true), chromedp.Flag("disable-sync", true),
		chromedp.Flag("disable-component-update", true))
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	b := &browser{t, ctx, url}
	b.do(chromedp.EmulateViewport(1280, 800))
	return b
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	testbed.Must(b, chromedp.Do(b.tab, steps...))
}

func (b *browser) open(path string, texts ...string) {
	b.Helper()
	b.do(chromedp.Navigate(b.url + path))
	b.sees(texts...)
}

// press works a link or button by keyboard, and waits for the page that it leads to.
func (b *browser) press(selector string, texts ...string) {
	b.Helper()
	b.holds(fmt.Sprintf("(e => (e.focus(), document.activeElement === e))(document.querySelector(%q))", selector))
	_, err := chromedp.RunResponse(b.tab, chromedp.KeyEvent("\r"))
	testbed.Must(b, err)
	b.sees(texts...)
}

// sees waits until the page has every text, and none of those that start with "!".
func (b *browser) sees(texts ...string) {
	b.Helper()
	testbed.Eventually(b, func() error {
		page, err := chromedp.Run(b.tab, chromedp.Evaluate[string](`document.body.textContent.replace(/\s+/g, " ")`))
		for _, text := range texts {
			if bare, unwanted := strings.CutPrefix(text, "!"); err == nil && strings.Contains(page, bare) == unwanted {
				return fmt.Errorf("want %q in: %s", text, page)
			}
		}
		return err
	})
}

func (b *browser) holds(expression string) {
	b.Helper()
	testbed.Eventually(b, func() error {
		if holds, err := chromedp.Run(b.tab, chromedp.Evaluate[bool](expression)); err != nil || holds {
			return err
		}
		return fmt.Errorf("false: %s", expression)
	})
}

// shoot saves a picture of the page, which go test -artifacts keeps.
func (b *browser) shoot(name string) {
	picture, err := chromedp.Run(b.tab, chromedp.CaptureScreenshot())
	testbed.Must(b, err)
	testbed.Must(b, os.WriteFile(filepath.Join(b.ArtifactDir(), strings.NewReplacer("/", "_", "?", "_").Replace(name)+".png"), picture, 0o600))
}
