package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"
)

// maxWebhookBytes is the most that GitHub sends.
const maxWebhookBytes = 25 << 20

func (s *Store) serveWebhooks(ctx context.Context) error {
	server := &http.Server{Addr: s.webhookAddress, Handler: relay(s, s.peers), ReadHeaderTimeout: 10 * time.Second, ReadTimeout: answerTimeout}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	if err := server.ListenAndServe(); !errors.Is(err, http.ErrServerClosed) {
		return fmt.Errorf("receiving Git webhooks: %w", err)
	}
	return nil
}

// ServeHTTP receives a push webhook, at any path. A push only prompts a look at
// the repository: nothing in its body becomes content.
func (s *Store) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodPost {
		w.Header().Set("Allow", http.MethodPost)
		http.Error(w, "POST a Git push webhook here", http.StatusMethodNotAllowed)
		return
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxWebhookBytes))
	if err != nil {
		http.Error(w, err.Error(), http.StatusRequestEntityTooLarge)
		return
	}
	event, err := parsePush(r, body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}

	listeners := s.listeners(event)
	var accepted []*entry
	for secrets, entries := range listeners {
		if secrets == (WebhookSecrets{}) || event.authentic(secrets) {
			accepted = append(accepted, entries...)
		}
	}
	s.mu.Lock()
	for _, e := range accepted {
		e.demand()
	}
	s.mu.Unlock()

	switch {
	case len(accepted) > 0:
		http.Error(w, "accepted", http.StatusAccepted)
	case len(listeners) > 0:
		http.Error(w, "the signature does not match the webhook secret", http.StatusUnauthorized)
	default:
		http.Error(w, "ignored: nothing follows this repository and branch by webhook", http.StatusOK)
	}
}

// listeners returns the sources that a push concerns, by their users' secrets.
func (s *Store) listeners(event *pushEvent) map[WebhookSecrets][]*entry {
	repositories := map[string]bool{}
	for _, address := range event.urls {
		repositories[repositoryKey(address)] = true
	}
	delete(repositories, "")

	s.mu.Lock()
	defer s.mu.Unlock()
	listeners := map[WebhookSecrets][]*entry{}
	for spec, e := range s.entries {
		if spec.Kind != Git || !repositories[repositoryKey(spec.URL)] || !follows(spec, event.refs) {
			continue
		}
		for u := range e.users {
			if u.webhook != nil {
				listeners[*u.webhook] = append(listeners[*u.webhook], e)
			}
		}
	}
	return listeners
}

// follows reports whether a push to refs can change what spec selects.
func follows(spec Spec, refs []string) bool {
	names := func(name string) bool {
		return slices.ContainsFunc(refs, func(ref string) bool { return ref == name || ref == branchPrefix+name || ref == tagPrefix+name })
	}
	switch {
	case spec.Commit != "":
		return false
	case spec.Tag != "":
		return names(spec.Tag)
	case spec.Branch != "":
		return names(spec.Branch)
	case spec.Revision != "" && spec.Revision != "HEAD":
		return names(spec.Revision)
	}
	return len(refs) > 0
}

// SameRepository tells whether two addresses name one Git repository.
func SameRepository(a, b string) bool {
	return repositoryKey(a) != "" && repositoryKey(a) == repositoryKey(b)
}

// sshAliases are the names under which hosts take SSH on port 443.
var sshAliases = map[string]string{"ssh.github.com": "github.com", "altssh.gitlab.com": "gitlab.com", "altssh.bitbucket.org": "bitbucket.org"}

// repositoryKey is the same for every way to write a repository's URL, and
// empty for what is not one.
func repositoryKey(address string) string {
	u, err := parseGitURL(address)
	if err != nil {
		return ""
	}
	host := strings.ToLower(u.Hostname())
	host = cmp.Or(sshAliases[host], host)
	path := strings.TrimSuffix(strings.Trim(strings.ToLower(u.Path), "/"), ".git")
	// Azure DevOps has four forms of one address.
	switch organization, legacy := strings.CutSuffix(host, ".visualstudio.com"); {
	case host == "ssh.dev.azure.com" || host == "vs-ssh.visualstudio.com":
		host, path = "dev.azure.com", strings.TrimPrefix(path, "v3/")
	case legacy:
		host, path = "dev.azure.com", organization+"/"+strings.TrimPrefix(path, "defaultcollection/")
	}
	// A repository that is named after its project may leave the project out.
	if parts := strings.Split(path, "/"); host == "dev.azure.com" && len(parts) == 3 && parts[1] == "_git" {
		path = parts[0] + "/" + parts[2] + "/" + parts[2]
	}
	return host + "/" + strings.Replace(path, "/_git/", "/", 1)
}
