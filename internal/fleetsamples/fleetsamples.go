// Package fleetsamples reads Fleet's published examples, with what Fleet renders from them, for tests.
package fleetsamples

import (
	"crypto/sha1" //nolint:gosec // It is what Fleet's label holds.
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/source/sourcetest"
)

var archiveURL = regexp.MustCompile(`https://\S+\.tgz`)

// Example is the root of one bundle.
type Example struct {
	Name string
	// Files name no outside address: a remote chart is served on loopback.
	Files map[string]string

	dir string
}

// Examples returns every example, or skips the test if they are not there.
func Examples(t testing.TB) []Example {
	root := testbed.Shared(t, "samples", "fleet", "examples")
	entries, err := os.ReadDir(root)
	testbed.Must(t, err)
	var examples []Example
	for _, entry := range entries {
		e := Example{Name: entry.Name(), dir: filepath.Join(root, entry.Name())}
		e.Files = ReadTree(t, filepath.Join(e.dir, "input"))
		if config := e.Files["fleet.yaml"]; archiveURL.MatchString(config) {
			e.Files["fleet.yaml"] = archiveURL.ReplaceAllLiteralString(config, sourcetest.NewCharts(t).Add(e.chart(t)))
		}
		examples = append(examples, e)
	}
	return examples
}

// Bundle is the Bundle that Fleet makes of the example.
func (e Example) Bundle(t testing.TB) *fleetv1.Bundle {
	text, err := os.ReadFile(filepath.Join(e.dir, "expected", "bundle.yaml"))
	testbed.Must(t, err)
	b := &fleetv1.Bundle{}
	testbed.Must(t, yaml.UnmarshalStrict(text, b))
	return b
}

func (e Example) chart(t testing.TB) map[string]string {
	files := map[string]string{}
	for _, resource := range e.Bundle(t).Spec.Resources {
		if parts := strings.SplitN(resource.Name, "/", 4); parts[0] == ".chart" {
			files[parts[3]] = resource.Content
		}
	}
	return files
}

// Expected is what Fleet renders for a cluster labelled env, with the ID that a cluster gives a bundle of that name.
func (e Example) Expected(t testing.TB, env, bundle string) map[string]map[string]any {
	objects, err := testbed.Files(filepath.Join(e.dir, "expected", env+"-output.yaml"))()
	testbed.Must(t, err)
	id := "default-" + bundle
	for _, obj := range objects {
		testbed.Must(t, unstructured.SetNestedField(obj.Object, id, "metadata", "annotations", "objectset.rio.cattle.io/id"))
		hash := fmt.Sprintf("%x", sha1.Sum([]byte(id))) //nolint:gosec // See the import.
		testbed.Must(t, unstructured.SetNestedField(obj.Object, hash, "metadata", "labels", "objectset.rio.cattle.io/hash"))
	}
	return ByIdentity(objects)
}

// ByIdentity keys objects as "Kind namespace/name".
func ByIdentity(objects []*unstructured.Unstructured) map[string]map[string]any {
	keyed := map[string]map[string]any{}
	for _, obj := range objects {
		keyed[kube.Describe(obj.GetKind(), obj)] = obj.Object
	}
	return keyed
}

// ReadTree returns the files below dir.
func ReadTree(t testing.TB, dir string) map[string]string {
	files, tree := map[string]string{}, os.DirFS(dir)
	testbed.Must(t, fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := fs.ReadFile(tree, name)
		files[name] = string(text)
		return err
	}))
	return files
}
