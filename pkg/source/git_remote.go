package source

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
)

// The two services of a Git server.
const (
	uploadPack  = "git-upload-pack"
	receivePack = "git-receive-pack"
)

// maxRefsBytes bounds a server's list of refs: about a million of them.
const maxRefsBytes = 64 << 20

var (
	errEmptyRepository = errors.New("the repository is empty")
	scpLike            = regexp.MustCompile(`^(?:([^@/:\s]+)@)?([\w.-]{2,}|\[[0-9a-fA-F:]+\]):([^/].*|/[^/].*)$`)
)

// parseGitURL reads an HTTP, HTTPS or SSH address. The path of USER@HOST:PATH
// is kept as written, since without a leading slash it is relative to a home.
func parseGitURL(address string) (*url.URL, error) {
	address = strings.TrimSpace(address)
	u, err := url.Parse(address)
	if m := scpLike.FindStringSubmatch(address); m != nil && m[2] != "file" && !strings.Contains(address, "::") {
		u, err = &url.URL{Scheme: "ssh", User: url.User(m[1]), Host: m[2], Path: m[3]}, nil
	}
	if err != nil || u.Hostname() == "" || defaultPorts[u.Scheme] == "" || strings.HasPrefix(u.Path, "-") {
		return nil, errors.New("not a Git URL such as https://HOST/PATH, ssh://HOST/PATH or USER@HOST:PATH")
	}
	return u, nil
}

// gitClient reaches one source's repository and those of its submodules.
//
// It carries the protocol itself, with go-git's codecs, because go-git's SSH
// transport takes no dialer and no context and reads the hub's ~/.ssh.
type gitClient struct {
	fetcher     *fetcher
	home        *url.URL
	credentials Credentials
	web         *web
	hostKey     string
}

func (f *fetcher) newGitClient(ctx context.Context, spec Spec) (*gitClient, error) {
	home, err := parseGitURL(spec.URL)
	if err != nil {
		return nil, err
	}
	w, err := newWeb(ctx, home, spec.Credentials)
	if err != nil {
		return nil, err
	}
	if spec.Credentials.GitHubApp != (GitHubApp{}) {
		token, err := f.appTokens.get(ctx, home, spec.Credentials)
		if err != nil {
			return nil, fmt.Errorf("logging in as GitHub App %s: %w", spec.Credentials.GitHubApp.ID, err)
		}
		w.authorization = basicAuth("x-access-token", token)
	}
	return &gitClient{fetcher: f, home: home, credentials: spec.Credentials, web: w}, nil
}

// gitSession is a service that has listed its refs and takes one request. It
// ends with the context that opened it.
type gitSession struct {
	refs *packp.AdvRefs
	send func(request *bytes.Buffer) (io.Reader, error)
}

func (c *gitClient) open(ctx context.Context, repository *url.URL, service string) (*gitSession, error) {
	if repository.Scheme == "ssh" {
		return c.openSSH(ctx, repository, service)
	}
	return c.openHTTP(ctx, repository, service)
}

func (c *gitClient) openHTTP(ctx context.Context, repository *url.URL, service string) (*gitSession, error) {
	address := repository.JoinPath("info/refs")
	address.RawQuery = "service=" + service
	// Some hosts serve the protocol only to an agent whose name begins so.
	header := http.Header{"User-Agent": {"git/axle"}}
	response, err := c.web.do(ctx, http.MethodGet, address, header, nil)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	// This is how Azure DevOps sends its sign-in page to a token that has expired.
	if response.StatusCode == http.StatusNonAuthoritativeInfo && strings.HasPrefix(response.Header.Get("Content-Type"), "text/html") {
		return nil, statusError(http.StatusUnauthorized)
	}
	if !strings.HasPrefix(response.Header.Get("Content-Type"), "application/x-"+service) {
		return nil, errors.New("the server does not answer as a Git repository; use the URL that git clone takes")
	}
	refs, err := readRefs(response.Body)
	if err != nil {
		return nil, err
	}

	// The request goes to where a redirect led.
	address = response.Request.URL.JoinPath("../..", service)
	address.RawQuery = ""
	header.Set("Content-Type", "application/x-"+service+"-request")
	header.Set("Accept", "application/x-"+service+"-result")
	return &gitSession{refs: refs, send: func(request *bytes.Buffer) (io.Reader, error) {
		response, err := c.web.do(ctx, http.MethodPost, address, header, request) // The context closes the body.
		if err != nil {
			return nil, err
		}
		return response.Body, nil
	}}, nil
}

func readRefs(r io.Reader) (*packp.AdvRefs, error) {
	refs := packp.NewAdvRefs()
	err := refs.Decode(&capped{r, maxRefsBytes, fmt.Errorf("the list is over the limit of %d MiB", maxRefsBytes>>20)})
	if errors.Is(err, packp.ErrEmptyAdvRefs) || err == nil && refs.IsEmpty() {
		return nil, errEmptyRepository
	}
	if err != nil {
		return nil, fmt.Errorf("listing refs: %w", err)
	}
	return refs, nil
}
