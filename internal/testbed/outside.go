package testbed

import (
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/axlefleet/axle/pkg/manifest"
)

// Root is the folder that holds go.mod.
var Root = sync.OnceValue(func() string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return dir
})

// Shared is a path in the reference material beside the checkout: the originals' CRDs and people's published files.
// The test is skipped without it.
func Shared(t testing.TB, elements ...string) string {
	t.Helper()
	path := filepath.Join(append([]string{Root(), "..", "shared"}, elements...)...)
	if _, err := os.Stat(filepath.Join(Root(), "..", "shared", "crds")); err != nil {
		lack(t, "the reference material in ../shared")
	}
	return path
}

// Program is the path of a program on PATH. The test is skipped without it.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		lack(t, "the program "+name)
	}
	return path
}

// lack skips a test, except in CI, which promises every outside part.
func lack(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("AXLE_TEST_ALL") != "" {
		t.Fatalf("AXLE_TEST_ALL is set, but %s is missing", what)
	}
	t.Skipf("needs %s", what)
}

// Files lists the objects in the files that match the patterns.
func Files(patterns ...string) Manifests {
	return func() ([]*unstructured.Unstructured, error) {
		var objects []*unstructured.Unstructured
		for _, pattern := range patterns {
			files, err := filepath.Glob(pattern)
			if err != nil {
				return nil, err
			}
			if len(files) == 0 {
				return nil, &os.PathError{Op: "match", Path: pattern, Err: os.ErrNotExist}
			}
			for _, file := range files {
				text, err := os.ReadFile(file)
				if err != nil {
					return nil, err
				}
				found, err := manifest.Objects(file, text)
				if err != nil {
					return nil, err
				}
				objects = append(objects, found...)
			}
		}
		return objects, nil
	}
}
