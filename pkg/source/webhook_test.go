package source

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/axlefleet/axle/pkg/source/sourcetest"
)

func TestWebhookBringsANewCommit(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	address := listener.Addr().String()
	must(t, listener.Close())
	repo := sourcetest.NewGit(t).Repo("app")
	c := newConsumer(t, startStore(t, Options{WebhookAddress: address}), Request{Spec: Spec{Kind: Git, URL: repo.URL, Branch: "main"}, Webhook: &WebhookSecrets{Any: "secret"}})
	c.awaitRevision(repo.Commit(nil))

	commit := repo.Commit(nil)
	if status := sourcetest.PostPush(t, address, repo.URL+".git", "main", "secret"); status != http.StatusAccepted {
		t.Fatalf("got status %d", status)
	}
	c.awaitRevision(commit)
}

// deliver posts to a store that was never started, and so dials nothing.
func deliver(t *testing.T, secrets *WebhookSecrets, body string, headers ...string) int {
	store := NewStore(Options{})
	spec := Spec{Kind: Git, URL: "git@git.test:Org/App.git", Branch: "main"}
	_, _ = store.NewSubscriber().Begin(owner).Get(Request{Spec: spec, Webhook: secrets})
	store.entries[spec].wanted = 0

	request, answer := httptest.NewRequest(http.MethodPost, "/webhook", strings.NewReader(body)), httptest.NewRecorder()
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	store.ServeHTTP(answer, request)
	if looks := store.entries[spec].wanted > 0; looks != (answer.Code == http.StatusAccepted) {
		t.Errorf("status %d, but a look was asked for: %v", answer.Code, looks)
	}
	return answer.Code
}

func TestWebhookProviders(t *testing.T) {
	const github = `{"ref": "refs/heads/main", "repository": {"html_url": "https://git.test/org/app"}}`
	const cloud = `{"push": {"changes": [{"new": {"name": "main"}, "old": null}]}, "repository": {"links": {"html": {"href": "https://git.test/org/app"}}}}`
	signed := func(body, secret string) string { return "sha256=" + sourcetest.Sign(body, secret) }
	plain := func(_, secret string) string { return secret }
	for name, c := range map[string]struct {
		secrets             WebhookSecrets
		body, event, header string
		proof               func(body, secret string) string
	}{
		"GitHub":      {WebhookSecrets{GitHub: "s\n"}, github, "X-GitHub-Event", "X-Hub-Signature-256", signed},
		"GitHub form": {WebhookSecrets{Any: "s"}, "payload=" + url.QueryEscape(github), "X-GitHub-Event", "X-Hub-Signature-256", signed},
		"Gitea":       {WebhookSecrets{Gogs: "s"}, github, "X-Gitea-Event", "X-Gitea-Signature", sourcetest.Sign},
		"Gogs":        {WebhookSecrets{Gogs: "s"}, github, "X-Gogs-Event", "X-Gogs-Signature", sourcetest.Sign},
		"GitLab": {WebhookSecrets{GitLab: "s"}, `{"ref": "refs/heads/main", "repository": {"git_ssh_url": "git@git.test:org/app.git"}}`,
			"X-Gitlab-Event", "X-Gitlab-Token", plain},
		"Bitbucket UUID":   {WebhookSecrets{Bitbucket: "{s}"}, cloud, "X-Event-Key", "X-Hook-UUID", plain},
		"Bitbucket signed": {WebhookSecrets{Bitbucket: "s"}, cloud, "X-Hook-UUID", "X-Hub-Signature", signed},
		"Bitbucket Server": {WebhookSecrets{BitbucketServer: "s"}, `{"changes": [{"refId": "refs/heads/main"}], "repository": {"links": {"clone": [{"href": "ssh://git@git.test:7999/org/app.git"}]}}}`,
			"X-Event-Key", "X-Hub-Signature", signed},
		"Azure DevOps": {WebhookSecrets{AzureUsername: "u", AzurePassword: "s"}, `{"resource": {"refUpdates": [{"name": "refs/heads/main"}], "repository": {"remoteUrl": "https://git.test/org/_git/app"}}}`,
			"X-Vss-Activityid", "Authorization", func(_, secret string) string { return basicAuth("u", secret) }},
	} {
		for secret, want := range map[string]int{"s": http.StatusAccepted, "wrong": http.StatusUnauthorized, "": http.StatusUnauthorized} {
			if got := deliver(t, &c.secrets, c.body, c.event, "push", c.header, c.proof(c.body, secret)); got != want {
				t.Errorf("%s with secret %q: got %d, want %d", name, secret, got, want)
			}
		}
	}

	for name, c := range map[string]struct {
		secrets *WebhookSecrets
		body    string
		want    int
	}{
		"no secret":                 {&WebhookSecrets{}, github, http.StatusAccepted},
		"another provider's secret": {&WebhookSecrets{GitHub: "s"}, github, http.StatusUnauthorized},
		"webhooks off":              {nil, github, http.StatusOK},
		"another branch":            {&WebhookSecrets{}, strings.Replace(github, "main", "next", 1), http.StatusOK},
		"another repository":        {&WebhookSecrets{}, strings.Replace(github, "app", "app2", 1), http.StatusOK},
		"another event":             {&WebhookSecrets{}, `{"changes": {"title": {}}}`, http.StatusOK},
		"not JSON":                  {&WebhookSecrets{}, "<xml>", http.StatusBadRequest},
	} {
		if got := deliver(t, c.secrets, c.body, "X-Gitlab-Event", "Push Hook"); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}

func TestAzureAddressesAreOneRepository(t *testing.T) {
	for _, address := range []string{"https://org@dev.azure.com/org/p/_git/r", "git@ssh.dev.azure.com:v3/org/p/r", "https://org.visualstudio.com/DefaultCollection/p/_git/r"} {
		if got := repositoryKey(address); got != "dev.azure.com/org/p/r" {
			t.Errorf("%s: got %s", address, got)
		}
	}
}

func TestOtherSpellingsOfARepository(t *testing.T) {
	for a, b := range map[string]string{
		"https://org.visualstudio.com/DefaultCollection/_git/r": "git@ssh.dev.azure.com:v3/org/r/r",
		"https://github.com/org/r":                              "ssh://git@ssh.github.com:443/org/r.git",
	} {
		if !SameRepository(a, b) {
			t.Errorf("%s is taken for another repository than %s", a, b)
		}
	}
}

// BenchmarkWebhookToSnapshot changes one of 200 directories of five files.
func BenchmarkWebhookToSnapshot(b *testing.B) {
	repo, store := sourcetest.NewGit(b).Repo("app"), startStore(b, Options{})
	receiver := httptest.NewServer(store)
	defer receiver.Close()
	all := files{}
	for i := range 1000 {
		all[fmt.Sprintf("app%d/%d.yaml", i%200, i)] = strings.Repeat(fmt.Sprintln("line", i), 200)
	}
	c := newConsumer(b, store, Request{Spec: Spec{Kind: Git, URL: repo.URL}, Webhook: &WebhookSecrets{Any: "secret"}})
	c.awaitRevision(repo.Commit(all))

	var total time.Duration
	for b.Loop() {
		commit := repo.Commit(files{"app0/0.yaml": total.String()})
		time.Sleep(minGap) // Pushes are not back to back.
		start := time.Now()
		sourcetest.PostPush(b, receiver.Listener.Addr().String(), repo.URL, "main", "secret")
		c.awaitRevision(commit)
		total += time.Since(start)
	}
	b.ReportMetric(float64(total.Nanoseconds())/float64(b.N), "ns/op")
}
