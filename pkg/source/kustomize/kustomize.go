// Package kustomize builds untrusted kustomizations. A build reads only the
// file system that it is given: it runs no plugin and no program, and fetches no
// remote base or file. It runs in a child process, under limits of memory and time.
package kustomize

import (
	"fmt"
	"io/fs"
	"path"
	"strings"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/openapi"
)

// Options adjust a build.
type Options struct {
	// Overlay adds or replaces files, by their path in the file system.
	Overlay map[string][]byte
}

// Build returns what `kustomize build dir` prints. Bases may lie anywhere in
// fsys, which must not itself follow links to the outside: pass a snapshot or an
// [os.Root]'s FS, not an [os.DirFS]. Build is safe for concurrent use.
func Build(fsys fs.FS, dir string, options Options) ([]byte, error) {
	l, err := readLimits()
	if err != nil {
		return nil, err
	}
	result, err := workers.run(job{Dir: dir, Overlay: options.Overlay, Memory: l.memory.Value()}, fsys, l)
	if err != nil {
		return nil, fmt.Errorf("building %s: %w", path.Clean(dir), err)
	}
	return result.Content, result.err()
}

// build runs in a worker, one at a time: Kustomize keeps its OpenAPI schema in a global.
func build(box *sandbox, dir string) ([]byte, error) {
	output, err := run(box, path.Join(mount, dir))
	// Kustomize passes over some failed reads, or buries their cause.
	if box.refusal != nil {
		return nil, box.refusal
	}
	if err != nil {
		message := strings.NewReplacer(mount+"/", "", mount, ".").Replace(err.Error())
		return nil, fmt.Errorf("building %s: %s", path.Clean(dir), strings.Join(strings.Fields(message), " "))
	}
	return output, nil
}

func run(box *sandbox, dir string) (output []byte, err error) {
	if _, inside := unmount(dir); !inside {
		return nil, errOutside
	}
	defer func() {
		if box.setsSchema {
			openapi.ResetOpenAPI()
		}
		// Kustomize panics on some malformed input, such as an invalid schema.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("invalid input: %v", cause)
		}
	}()

	options := krusty.MakeDefaultOptions()
	options.Reorder = krusty.ReorderOptionUnspecified // As the command does.
	resources, err := krusty.MakeKustomizer(options).Run(box, dir)
	if err != nil {
		return nil, err
	}
	return resources.AsYaml()
}
