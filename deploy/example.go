package deploy

import (
	"embed"
	"io/fs"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

//go:embed examples
var exampleFiles embed.FS

// Example returns the demo's site and application, with the Channel pointed at a copy of ExampleRepository.
func Example(repositoryURL string) ([]*unstructured.Unstructured, error) {
	objects, err := read(exampleFiles, "examples/hub")
	if err != nil {
		return nil, err
	}
	for _, obj := range objects {
		if obj.GetKind() == "Channel" {
			return objects, unstructured.SetNestedField(obj.Object, repositoryURL, "spec", "pathname")
		}
	}
	return objects, nil
}

// ExampleRepository holds the files of the demo's Git repository.
func ExampleRepository() fs.FS {
	files, _ := fs.Sub(exampleFiles, "examples/repository") // Fails only for a malformed path.
	return files
}
