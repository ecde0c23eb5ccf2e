package sourcetest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/axlefleet/axle/pkg/simulator/gitserver"
)

// Git is a Git host, served by git http-backend.
type Git struct {
	*Server
	t    testing.TB
	root string
}

// NewGit starts a host with no repositories.
func NewGit(t testing.TB, options ...Option) *Git {
	t.Helper()
	root := t.TempDir()
	handler, err := gitserver.Handler(root)
	check(t, err)
	return &Git{Server: NewServer(t, handler, options...), t: t, root: root}
}

// Downloads counts the times that objects, and not only refs, were fetched.
func (g *Git) Downloads() int { return g.Requests("/git-upload-pack") }

// Repo is a working copy that is served as it is, so a commit needs no push.
type Repo struct {
	// URL is where to clone it from, over HTTP or HTTPS.
	URL string
	// Dir is the working copy.
	Dir string

	t testing.TB
}

// Repo makes an empty repository on branch main. It accepts pushes.
func (g *Git) Repo(name string) *Repo {
	g.t.Helper()
	r := &Repo{URL: g.URL + "/" + name, Dir: filepath.Join(g.root, name), t: g.t}
	check(g.t, os.MkdirAll(r.Dir, 0o750))
	r.Git("init", "--quiet", "--template=", "--initial-branch=main")
	r.Git("config", "http.receivepack", "true")
	r.Git("config", "receive.denyCurrentBranch", "updateInstead")
	return r
}

// Commit writes files, commits them with any other change in Dir, and returns
// the commit's hash.
func (r *Repo) Commit(files map[string]string) string {
	r.t.Helper()
	for name, content := range files {
		name = filepath.Join(r.Dir, name)
		check(r.t, os.MkdirAll(filepath.Dir(name), 0o750))
		check(r.t, os.WriteFile(name, []byte(content), 0o600))
	}
	r.Git("add", "--all", "--force")
	r.Git("commit", "--quiet", "--allow-empty", "--message=Change files")
	return r.Git("rev-parse", "HEAD")
}

// Remove commits the removal of files or directories, and returns the hash.
func (r *Repo) Remove(names ...string) string {
	r.t.Helper()
	r.Git(append([]string{"rm", "--quiet", "-r", "--"}, names...)...)
	return r.Commit(nil)
}

// Git runs git in the working copy and returns its output, trimmed.
func (r *Repo) Git(args ...string) string {
	r.t.Helper()
	command := exec.Command("git", append([]string{"-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "maintenance.auto=false"}, args...)...)
	command.Dir = r.Dir
	command.Env = gitEnvironment()
	var stderr strings.Builder
	command.Stderr = &stderr
	output, err := command.Output()
	if err != nil {
		r.t.Fatalf("git %s: %v\n%s", strings.Join(args, " "), err, &stderr)
	}
	return strings.TrimSpace(string(output))
}

// gitEnvironment leaves out the developer's own Git settings.
func gitEnvironment() []string {
	return []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull}
}
