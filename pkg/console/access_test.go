package console_test

import (
	"context"
	"io"
	"net/http"
	"net/http/cookiejar"
	"strings"
	"testing"

	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/console"
)

// visitor makes requests with cookies of its own.
type visitor struct {
	*testing.T
	client *http.Client
}

func newVisitor(t *testing.T) visitor {
	jar, err := cookiejar.New(nil)
	testbed.Must(t, err)
	return visitor{t, &http.Client{Jar: jar}}
}

// expect sends a request with headers of the form "Name: value".
func (v visitor) expect(status int, text, method, url string, headers ...string) http.Header {
	v.Helper()
	request, err := http.NewRequestWithContext(v.Context(), method, url, nil)
	testbed.Must(v, err)
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Set(name, value)
	}
	request.Host = request.Header.Get("Host")
	response, err := v.client.Do(request)
	testbed.Must(v, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	testbed.Must(v, err)
	if response.StatusCode != status || !strings.Contains(string(body), text) {
		v.Errorf("%s %s %v: want %d and %q, got %d: %s", method, url, headers, status, text, response.StatusCode, body)
	}
	return response.Header
}

func TestLoopbackServesOneBrowserAndNoOtherSite(t *testing.T) {
	listener := listen(t)
	server, link, err := console.Local(t.Context(), sharedHub(t).Config, "default", listener.Addr())
	testbed.Must(t, err)
	testbed.Go(t, func(ctx context.Context) error { return server.Serve(ctx, listener) })
	first, second, url := newVisitor(t), newVisitor(t), "http://"+listener.Addr().String()

	first.expect(http.StatusUnauthorized, "works once", "GET", url)
	first.expect(http.StatusUnauthorized, "works once", "GET", link+"x")
	header := first.expect(http.StatusOK, "What is wrong", "GET", link)
	if policy := header.Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'none'") {
		t.Errorf("the content security policy is %q", policy)
	}
	second.expect(http.StatusUnauthorized, "works once", "GET", link)
	first.expect(http.StatusOK, "Clusters", "GET", url+"/clusters?page=99999999999999&sort=nonsense")
	first.expect(http.StatusNotFound, "no such page", "GET", url+"/nonsense")
	first.expect(http.StatusNotFound, "did you mean", "GET", url+"/applications/gitrpo/a/b")
	first.expect(http.StatusMisdirectedRequest, url, "GET", url, "Host: elsewhere.example.com")
	first.expect(http.StatusForbidden, "own pages", "GET", url, "Origin: https://elsewhere.example.com")
	first.expect(http.StatusForbidden, "own pages", "POST", url+"/sign-out", "Origin: https://elsewhere.example.com")
	first.expect(http.StatusForbidden, "own pages", "POST", url+"/sign-out")
	first.expect(http.StatusOK, "Signed out", "POST", url+"/sign-out", "Origin: "+url)
	first.expect(http.StatusUnauthorized, "works once", "GET", url)
}

func TestSignInRefusesWhatItShould(t *testing.T) {
	s, v := startShared(t, sharedHub(t)), newVisitor(t)
	v.expect(http.StatusForbidden, "did not begin in this browser", "GET", s.url+"/callback?state=a&code=b")
	s.expect("system:admin")
	v.expect(http.StatusForbidden, "reserved for Kubernetes", "GET", s.url)
	s.expect("")
	v.expect(http.StatusForbidden, "--oidc-username-claim", "GET", s.url)
	s.expect("nobody@example.com", " system:masters")
	v.expect(http.StatusOK, "you may not read them", "GET", s.url+"/clusters")
}
