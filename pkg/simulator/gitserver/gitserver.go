// Package gitserver stands in for a Git host in demos and tests. It serves a
// folder of repositories through Git's own http-backend, with no authentication.
package gitserver

import (
	"fmt"
	"io"
	"net/http"
	"net/http/cgi"
	"os/exec"
	"path/filepath"
)

// Handler serves each repository root/NAME, bare or not, at /NAME. One takes
// pushes only if its http.receivepack setting is true.
func Handler(root string) (http.Handler, error) {
	git, err := exec.LookPath("git")
	if err != nil {
		return nil, fmt.Errorf("serving Git repositories: %w", err)
	}
	root, err = filepath.Abs(root)
	if err != nil {
		return nil, fmt.Errorf("serving Git repositories: %w", err)
	}
	backend := &cgi.Handler{
		Path:   git,
		Args:   []string{"http-backend"},
		Dir:    root,
		Stderr: io.Discard, // The client is told of each failure.
		Env:    []string{"GIT_PROJECT_ROOT=" + root, "GIT_HTTP_EXPORT_ALL=1", "GIT_CONFIG_NOSYSTEM=1"},
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Package cgi refuses the chunked body of a large push, which Git reads well.
		r = r.Clone(r.Context())
		r.TransferEncoding = nil
		backend.ServeHTTP(w, r)
	}), nil
}
