package source

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/crypto/ssh"

	"github.com/axlefleet/axle/pkg/simulator/gitserver"
	"github.com/axlefleet/axle/pkg/source/sourcetest"
)

func TestGitReadsBranchesTagsAndCommits(t *testing.T) {
	repo := sourcetest.NewGit(t).Repo("app")
	first := repo.Commit(files{"v": "first"})
	tagged := repo.Commit(files{"v": "tagged"})
	repo.Git("tag", "light")
	repo.Git("tag", "-a", "-m", "Release", "v1")
	repo.Git("checkout", "-q", "-b", "next")
	next := repo.Commit(files{"v": "next"})
	repo.Git("checkout", "-q", "main")
	for range 21 {
		repo.Git("commit", "--allow-empty", "-m", "Deepen")
	}
	tip := repo.Commit(files{"v": "tip"})
	revisions := files{"first": first, "tagged": tagged, "next": next, "tip": tip}

	for _, reachable := range []string{"false", "true"} {
		repo.Git("config", "uploadpack.allowReachableSHA1InWant", reachable)
		for _, c := range []struct {
			spec Spec
			want string
		}{
			{Spec{}, "tip"},
			{Spec{Branch: "next"}, "next"},
			{Spec{Branch: "refs/heads/next"}, "next"},
			{Spec{Tag: "v1", Branch: "next"}, "tagged"},
			{Spec{Tag: "light"}, "tagged"},
			{Spec{Commit: first, Tag: "v1"}, "first"},
			{Spec{Commit: strings.ToUpper(first[:8])}, "first"},
			{Spec{Commit: tagged}, "tagged"},
			{Spec{Revision: "v1"}, "tagged"},
			{Spec{Revision: first[:10]}, "first"},
		} {
			c.spec.Kind, c.spec.URL = Git, repo.URL
			snapshot := mustFetch(t, c.spec)
			wantRevision(t, snapshot, revisions[c.want])
			wantFiles(t, snapshot, files{"v": c.want})
		}
		wantRefused(t, Spec{Kind: Git, URL: repo.URL, Commit: strings.Repeat("1", 40)}, "not found on any branch or tag")
	}
}

func TestGitErrorsSayWhatToDo(t *testing.T) {
	host := sourcetest.NewGit(t)
	repo := host.Repo("app")
	wantRefused(t, Spec{Kind: Git, URL: repo.URL}, "the repository is empty")
	repo.Commit(nil)
	repo.Git("branch", "staging")
	page := sourcetest.NewServer(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("<html>")) }))

	for want, spec := range map[string]Spec{
		`branch "master" not found; did you mean "main"?`: {URL: repo.URL, Branch: "master"},
		`did you mean "staging"?`:                         {URL: repo.URL, Branch: "stagign"},
		`there is only main, staging`:                     {URL: repo.URL, Branch: "production"},
		`tag "v1" not found`:                              {URL: repo.URL, Tag: "v1"},
		`commit "main" is not 4 to 40`:                    {URL: repo.URL, Commit: "main"},
		host.URL + `/typo: not found (404`:                {URL: host.URL + "/typo"},
		`does not answer as a Git repository`:             {URL: page.URL},
	} {
		spec.Kind = Git
		wantRefused(t, spec, want)
	}
}

func TestLocalPathsAreNotSources(t *testing.T) {
	repo := sourcetest.NewGit(t).Repo("app")
	repo.Commit(files{"a": "a"})
	for _, address := range []string{repo.Dir, "file://" + repo.Dir, "file:" + repo.Dir, "file://localhost" + repo.Dir, "./app", "ext::true", ""} {
		wantRefused(t, Spec{Kind: Git, URL: address}, "not a Git URL")
		wantRefused(t, Spec{Kind: Chart, URL: address}, "not an http")
		wantRefused(t, Spec{Kind: Bucket, URL: address}, "not an http")
	}
}

func TestGitFollowsCommitsAndForcePushes(t *testing.T) {
	host := sourcetest.NewGit(t)
	repo := host.Repo("app")
	must(t, os.Symlink("../top", filepath.Join(repo.Dir, "link")))
	first := repo.Commit(files{"dir/a": "a", "dir/deep/b": "b", "top": "1"})
	f, spec := newFetcher(Options{}), Spec{Kind: Git, URL: repo.URL, Branch: "main"}
	snapshot := refetch(t, f, spec, nil)
	if again := refetch(t, f, spec, snapshot); again != snapshot || host.Downloads() != 1 {
		t.Errorf("a poll with no change made a snapshot or a download (%d in all)", host.Downloads())
	}

	for _, change := range []func(){
		func() { repo.Commit(files{"top": "2"}) },
		func() { repo.Git("mv", "dir", "moved"); repo.Commit(files{"same-as-link": "../top"}) },
		func() { repo.Commit(files{"top": "3"}); repo.Commit(files{"top": "4"}); repo.Remove("moved/a") },
		func() { repo.Git("reset", "--hard", first) },
		func() {
			repo.Git("commit", "--amend", "-m", "Rewrite")
			repo.Git("reflog", "expire", "--expire=now", "--all")
			repo.Git("gc", "--prune=now")
		},
	} {
		change()
		snapshot = refetch(t, f, spec, snapshot)
		wantRevision(t, snapshot, repo.Git("rev-parse", "HEAD"))
		want, err := FromFS(os.DirFS(repo.Dir), "")
		must(t, err)
		wantFiles(t, snapshot, contents(t, want))
	}
}

func TestGitDownloadsOnlyWhatACommitChanged(t *testing.T) {
	repo := sourcetest.NewGit(t).Repo("app")
	noise := make([]byte, 100_000)
	_, _ = rand.Read(noise)
	first := repo.Commit(files{"large": string(noise)})
	repo.Commit(files{"small": "x"})

	client, err := newFetcher(Options{}).newGitClient(t.Context(), Spec{URL: repo.URL})
	must(t, err)
	session, err := client.open(t.Context(), client.home, uploadPack)
	must(t, err)
	target, err := resolve(session.refs, Spec{})
	must(t, err)
	p, _, err := session.downloadTarget(target, plumbing.NewHash(first), defaultLimits)
	must(t, err)
	if p.spool.size > 1000 {
		t.Errorf("downloaded %d bytes for a change of one", p.spool.size)
	}
}

// addSubmodule commits a link to a commit, without cloning it.
func addSubmodule(repo *sourcetest.Repo, dir, url, commit string) {
	repo.Git("config", "-f", ".gitmodules", "submodule."+dir+".path", dir)
	repo.Git("config", "-f", ".gitmodules", "submodule."+dir+".url", url)
	repo.Git("add", ".gitmodules")
	repo.Git("update-index", "--add", "--cacheinfo", "160000,"+commit+","+dir)
	repo.Git("commit", "-m", "Link")
}

func TestGitFetchesSubmodules(t *testing.T) {
	host := sourcetest.NewGit(t, sourcetest.WithLogin("user", "token"))
	app, lib, inner := host.Repo("org/app"), host.Repo("org/lib"), host.Repo("org/inner")
	pinned := inner.Commit(files{"dir/v": "pinned"})
	moved := inner.Commit(files{"dir/v": "moved"})
	addSubmodule(lib, "inner", inner.URL, pinned)
	addSubmodule(app, "vendor/lib", "../lib", lib.Git("rev-parse", "HEAD"))

	f, spec := newFetcher(Options{}), Spec{Kind: Git, URL: app.URL, Credentials: Credentials{Username: "user", Password: "token\n"}}
	var snapshot *Snapshot
	expect := func(want string) {
		t.Helper()
		snapshot = refetch(t, f, spec, snapshot)
		if got := contents(t, snapshot)["vendor/lib/inner/dir/v"]; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	expect("pinned")
	app.Git("commit", "--allow-empty", "-m", "Other")
	expect("pinned")
	if n := host.Requests("lib/git-upload-pack"); n != 1 {
		t.Errorf("a submodule that did not move was downloaded %d times", n)
	}
	addSubmodule(lib, "inner", inner.URL, moved)
	addSubmodule(app, "vendor/lib", "../lib", lib.Git("rev-parse", "HEAD"))
	expect("moved")

	addSubmodule(app, "local", inner.Dir, moved)
	wantRefused(t, spec, "submodule local: not a Git URL")
}

func TestGitCredentialsStayWithTheirHost(t *testing.T) {
	login := sourcetest.WithLogin("user", "token")
	host, other := sourcetest.NewGit(t, login), sourcetest.NewGit(t, login)
	app, lib := host.Repo("app"), other.Repo("app")
	addSubmodule(app, "lib", lib.URL, lib.Commit(nil))
	spec := Spec{Kind: Git, URL: app.URL, Credentials: Credentials{Username: "user", Password: "token"}}

	// The other host would accept the same login, were it sent.
	wantRefused(t, spec, "submodule lib: authentication failed")
	host.Intercept(redirectTo(other.URL))
	wantRefused(t, spec, "authentication failed")
	wantRefused(t, Spec{Kind: Git, URL: strings.Replace(app.URL, "://", "://user:token@", 1)}, "authentication failed")
	mustFetch(t, Spec{Kind: Git, URL: strings.Replace(lib.URL, "://", "://user:token@", 1)})
}

func redirectTo(base string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, base+r.URL.RequestURI(), http.StatusMovedPermanently)
	})
}

func TestGitFollowsAMovedRepository(t *testing.T) {
	host := sourcetest.NewGit(t)
	commit := host.Repo("org/app").Commit(nil)
	old := sourcetest.NewServer(t, redirectTo(host.URL+"/org"))
	wantRevision(t, mustFetch(t, Spec{Kind: Git, URL: old.URL + "/app/"}), commit)
}

func TestGitOverTLS(t *testing.T) {
	host := sourcetest.NewGit(t, sourcetest.WithClientCert())
	repo := host.Repo("app")
	repo.Commit(nil)
	with := func(c Credentials) Spec { return Spec{Kind: Git, URL: repo.URL, Credentials: c} }
	identity := Credentials{CA: host.CA, ClientCert: host.ClientCert, ClientKey: host.ClientKey}

	mustFetch(t, with(identity))
	mustFetch(t, with(Credentials{InsecureSkipVerify: true, ClientCert: host.ClientCert, ClientKey: host.ClientKey}))
	wantRefused(t, with(Credentials{ClientCert: host.ClientCert, ClientKey: host.ClientKey}), "unknown authority")
	wantRefused(t, with(Credentials{CA: "junk"}), "no PEM certificate")

	front := sourcetest.NewServer(t, redirectTo(host.URL), sourcetest.WithTLS())
	if _, err := Fetch(t.Context(), Spec{Kind: Git, URL: front.URL + "/app", Credentials: identity}); err == nil || front.Requests("") == 0 {
		t.Errorf("the client certificate followed a redirect to another host (error: %v)", err)
	}
}

func TestGitOverSSH(t *testing.T) {
	host := sourcetest.NewGit(t)
	repo, server, other := host.Repo("app"), host.SSH(), host.SSH()
	repo.Commit(files{"v": "1"})
	with := func(c Credentials) Spec { return Spec{Kind: Git, URL: server.URL + "/app", Credentials: c} }
	f, spec := newFetcher(Options{}), with(Credentials{SSHKey: server.Key, KnownHosts: "# pinned\r\n" + server.KnownHosts + "\r\n"})

	snapshot := refetch(t, f, spec, nil)
	repo.Commit(files{"v": "2"})
	wantFiles(t, refetch(t, f, spec, snapshot), files{"v": "2"})

	key, err := ssh.ParseRawPrivateKey([]byte(server.Key))
	must(t, err)
	locked, err := ssh.MarshalPrivateKeyWithPassphrase(key, "", []byte("phrase"))
	must(t, err)
	mustFetch(t, with(Credentials{SSHKey: string(pem.EncodeToMemory(locked)), SSHPassphrase: "phrase", KnownHosts: server.KnownHosts}))

	wantRefused(t, with(Credentials{SSHKey: server.Key}), "is not in known_hosts")
	wantRefused(t, with(Credentials{SSHKey: server.Key, KnownHosts: "junk"}), "known_hosts: no valid entries, line 1")
	wantRefused(t, with(Credentials{SSHKey: other.Key, KnownHosts: server.KnownHosts}), "unable to authenticate")
	wantRefused(t, with(Credentials{}), "needs a private key")
	wantRefused(t, Spec{Kind: Git, URL: server.URL + "/typo", Credentials: spec.Credentials}, "does not appear to be a git repository")
	addSubmodule(repo, "lib", other.URL+"/app", snapshot.Revision)
	wantRefused(t, spec, "is not offered to")
}

func TestSSHHostKeyIsPinned(t *testing.T) {
	host := sourcetest.NewGit(t)
	host.Repo("app").Commit(nil)
	server := host.SSH()
	f, spec := newFetcher(Options{}), Spec{Kind: Git, URL: server.URL + "/app", Credentials: Credentials{SSHKey: server.Key, PinFirstHostKey: true}}
	snapshot := refetch(t, f, spec, nil)
	if snapshot.HostKey != server.KnownHosts {
		t.Errorf("got host key %q, want %q", snapshot.HostKey, server.KnownHosts)
	}

	server.ChangeHostKey()
	_, err := f.fetch(t.Context(), spec, snapshot)
	wantError(t, err, "has changed")
	spec.Credentials.KnownHosts = snapshot.HostKey
	wantRefused(t, spec, "has changed")
}

func TestGitLogsInAsAGitHubApp(t *testing.T) {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	must(t, err)
	repo := sourcetest.NewGit(t).Repo("app")
	repo.Commit(nil)
	git, err := gitserver.Handler(filepath.Dir(repo.Dir))
	must(t, err)
	host := sourcetest.NewServer(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		_, err := jwt.Parse(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), func(*jwt.Token) (any, error) { return &key.PublicKey, nil }, jwt.WithIssuer("7"))
		switch {
		case r.URL.Path == "/api/v3/app/installations/42/access_tokens" && err == nil:
			_, _ = fmt.Fprintf(w, `{"token": "granted", "expires_at": %q}`, time.Now().Add(time.Hour).Format(time.RFC3339))
		case password == "granted":
			git.ServeHTTP(w, r)
		default:
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))

	app := GitHubApp{"7", "42", string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}))}
	f, spec := newFetcher(Options{}), Spec{Kind: Git, URL: host.URL + "/app", Credentials: Credentials{GitHubApp: app}}
	refetch(t, f, spec, refetch(t, f, spec, nil))
	if n := host.Requests("access_tokens"); n != 1 {
		t.Errorf("asked for %d tokens, want 1", n)
	}
	spec.Credentials.GitHubApp.ID = "8"
	_, err = f.fetch(t.Context(), spec, nil)
	wantError(t, err, "GitHub App 8: authentication failed")
}

func TestGitLimits(t *testing.T) {
	host := sourcetest.NewGit(t)
	half := strings.Repeat("x", 600)
	for name, c := range map[string]struct {
		files files
		want  string
	}{
		"compressible": {files{"a": strings.Repeat("0", 1<<20)}, "limit of 1KiB (--source-max-bytes)"},
		"repeated":     {files{"a": half, "b": half}, "limit of 1KiB"},
		"many":         {files{"a": "", "b": "", "c": "", "d": ""}, "limit of 3 files (--source-max-files)"},
	} {
		repo := host.Repo(name)
		repo.Commit(c.files)
		_, err := newFetcher(Options{MaxBytes: 1024, MaxFiles: 3}).fetch(t.Context(), Spec{Kind: Git, URL: repo.URL}, nil)
		wantError(t, err, c.want)
	}
}

func TestPush(t *testing.T) {
	host := sourcetest.NewGit(t)
	repo, server, store := host.Repo("app"), host.SSH(), NewStore(Options{})
	for _, spec := range []Spec{
		{Kind: Git, Branch: "main", URL: repo.URL},
		{Kind: Git, Branch: "main", URL: server.URL + "/app", Credentials: Credentials{SSHKey: server.Key, KnownHosts: server.KnownHosts}},
	} {
		commit := Commit{
			Parent:     repo.Commit(files{"a/b/one": "1", "a/two": "2", "keep": "k"}),
			AuthorName: "Image\nscan", AuthorEmail: "scan@example.com", Message: "Update images",
			Files: map[string][]byte{"a/b/one": []byte("one"), "a/two": []byte("two")},
		}
		hash, err := store.Push(t.Context(), spec, commit)
		must(t, err)
		if got, want := repo.Git("log", "-1", "--format=%H %P %an %s"), hash+" "+commit.Parent+" Image scan Update images"; got != want {
			t.Errorf("got commit %q, want %q", got, want)
		}
		repo.Git("fsck", "--strict")
		wantFiles(t, mustFetch(t, spec), files{"a/b/one": "one", "a/two": "two", "keep": "k"})

		if _, err := store.Push(t.Context(), spec, commit); !errors.Is(err, ErrMoved) {
			t.Errorf("from a stale parent: got %v, want ErrMoved", err)
		}
		commit.Parent = hash
		if same, err := store.Push(t.Context(), spec, commit); same != hash || err != nil {
			t.Errorf("with no change: got %s, %v; want %s", same, err, hash)
		}
		commit.Files = map[string][]byte{"../out": nil}
		_, err = store.Push(t.Context(), spec, commit)
		wantError(t, err, "changing ../out: it is missing")
	}

	repo.Git("config", "receive.denyCurrentBranch", "refuse")
	_, err := store.Push(t.Context(), Spec{Kind: Git, Branch: "main", URL: repo.URL}, Commit{Parent: repo.Commit(nil), Files: map[string][]byte{"keep": nil}})
	wantError(t, err, "pushing to main")
}
