package source

import (
	"bytes"
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// WebhookSecrets authenticate pushes, by the provider that sends them. With
// none set any push is believed, which costs no more than a look at the ref.
type WebhookSecrets struct {
	// Any serves every provider that has no secret of its own.
	Any string
	// Gogs also serves Gitea and Forgejo. Bitbucket is the Cloud hook's secret or
	// its UUID.
	GitHub, GitLab, Gogs, Bitbucket, BitbucketServer string
	AzureUsername, AzurePassword                     string
}

// pushEvent is a webhook, whoever sent it. One that is not a push has no refs.
type pushEvent struct {
	request    *http.Request
	body       []byte
	urls, refs []string
}

// maxPushedRefs is how many refs of one push are noticed; polling finds the rest. The lists are arrays because the body
// is read before it is authenticated, and a slice would grow to many times its size.
const maxPushedRefs = 1000

// pushPayload is the union of the providers' bodies, which do not conflict.
type pushPayload struct {
	Ref        string
	Repository struct {
		CloneURL   string `json:"clone_url"`    // GitHub, Gitea, Gogs
		SSHURL     string `json:"ssh_url"`      // the same
		HTMLURL    string `json:"html_url"`     // the same
		GitHTTPURL string `json:"git_http_url"` // GitLab
		GitSSHURL  string `json:"git_ssh_url"`  // GitLab
		Links      struct {
			HTML  struct{ Href string }    // Bitbucket Cloud
			Clone [4]struct{ Href string } // Bitbucket Server
		}
	}
	Push struct { // Bitbucket Cloud
		Changes [maxPushedRefs]struct{ New, Old struct{ Name string } }
	}
	Changes  [maxPushedRefs]struct{ RefID string } // Bitbucket Server
	Resource struct {                              // Azure DevOps
		RefUpdates [maxPushedRefs]struct{ Name string }
		Repository struct{ RemoteURL string }
	}
}

func parsePush(r *http.Request, body []byte) (*pushEvent, error) {
	text := body
	if bytes.HasPrefix(body, []byte("payload=")) { // GitHub's default content type.
		form, _ := url.ParseQuery(string(body)) // A broken form fails as JSON.
		text = []byte(form.Get("payload"))
	}
	// Other events give these names other types, and are only to be ignored.
	var p pushPayload
	var otherEvent *json.UnmarshalTypeError
	if err := json.Unmarshal(text, &p); err != nil && !errors.As(err, &otherEvent) {
		return nil, errors.New("the body is not JSON")
	}

	repo := p.Repository
	event := &pushEvent{request: r, body: body, refs: []string{p.Ref}, urls: []string{
		repo.CloneURL, repo.SSHURL, repo.HTMLURL, repo.GitHTTPURL, repo.GitSSHURL, repo.Links.HTML.Href, p.Resource.Repository.RemoteURL,
	}}
	for _, link := range repo.Links.Clone {
		event.urls = append(event.urls, link.Href)
	}
	for _, change := range p.Push.Changes {
		event.refs = append(event.refs, cmp.Or(change.New.Name, change.Old.Name))
	}
	for _, change := range p.Changes {
		event.refs = append(event.refs, change.RefID)
	}
	for _, update := range p.Resource.RefUpdates {
		event.refs = append(event.refs, update.Name)
	}
	event.refs = slices.DeleteFunc(event.refs, func(ref string) bool { return ref == "" })
	return event, nil
}

// authentic checks the event as its provider signs. A provider that has no
// secret fails, or a sender could choose the one that is not checked.
func (e *pushEvent) authentic(s WebhookSecrets) bool {
	header := e.request.Header.Get
	switch {
	case header("X-Gogs-Event") != "" || header("X-Gitea-Event") != "": // Gitea sends GitHub's headers too.
		return e.signed(cmp.Or(header("X-Gitea-Signature"), header("X-Gogs-Signature")), cmp.Or(s.Gogs, s.GitHub, s.Any))
	case header("X-GitHub-Event") != "":
		return e.signed(header("X-Hub-Signature-256"), cmp.Or(s.GitHub, s.Any))
	case header("X-Gitlab-Event") != "":
		return sameSecret(header("X-Gitlab-Token"), cmp.Or(s.GitLab, s.Any))
	case header("X-Hook-UUID") != "":
		secret := cmp.Or(s.Bitbucket, s.Any)
		return e.signed(header("X-Hub-Signature"), secret) || sameSecret(strings.Trim(header("X-Hook-UUID"), "{}"), strings.Trim(secret, "{}\r\n"))
	case header("X-Event-Key") != "":
		return e.signed(header("X-Hub-Signature"), cmp.Or(s.BitbucketServer, s.Any))
	}
	username, password, _ := e.request.BasicAuth()
	return sameSecret(password, cmp.Or(s.AzurePassword, s.Any)) && (s.AzureUsername == "" || sameSecret(username, s.AzureUsername))
}

func (e *pushEvent) signed(signature, secret string) bool {
	secret = strings.TrimRight(secret, "\r\n")
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write(e.body)
	return secret != "" && sameSecret(strings.TrimPrefix(signature, "sha256="), hex.EncodeToString(mac.Sum(nil)))
}

func sameSecret(got, want string) bool {
	want = strings.TrimRight(want, "\r\n")
	return want != "" && hmac.Equal([]byte(got), []byte(want))
}
