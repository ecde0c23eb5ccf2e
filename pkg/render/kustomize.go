package render

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"testing/fstest"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/yaml"

	"github.com/axlefleet/axle/pkg/manifest"
	"github.com/axlefleet/axle/pkg/source/kustomize"
)

// kustomize builds the Release's directory, with what the chart rendered among its resources.
func (s *Source) kustomize(rendered []*unstructured.Unstructured) ([]*unstructured.Unstructured, error) {
	dir := path.Clean(s.spec.Kustomize.Dir)
	files := make(fstest.MapFS, len(s.files))
	for name, content := range s.files {
		files[name] = &fstest.MapFile{Data: content}
	}
	var options kustomize.Options
	if s.spec.Chart != "" {
		var err error
		if options.Overlay, err = s.withChartOutput(dir, rendered); err != nil {
			return nil, err
		}
	}
	output, err := kustomize.Build(files, dir, options)
	if err != nil {
		return nil, err
	}
	return manifest.Objects("the build of "+dir, output)
}

func (s *Source) withChartOutput(dir string, rendered []*unstructured.Unstructured) (map[string][]byte, error) {
	output := cmp.Or(s.spec.Kustomize.ChartOutput, "chart-output.yaml")
	text, err := Text(rendered)
	if err != nil {
		return nil, err
	}
	overlay := map[string][]byte{path.Join(dir, output): []byte(text)}
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		name = path.Join(dir, name)
		content, ok := s.files[name]
		if !ok {
			continue
		}
		documents, err := manifest.Decode(name, content)
		if err != nil {
			return nil, err
		}
		kustomization := map[string]any{}
		if len(documents) > 0 {
			kustomization = documents[0].Object
		}
		resources, _ := kustomization["resources"].([]any)
		if !slices.ContainsFunc(resources, func(r any) bool { return path.Clean(fmt.Sprint(r)) == output }) {
			kustomization["resources"] = append([]any{output}, resources...)
		}
		if overlay[name], err = yaml.Marshal(kustomization); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return overlay, nil
}
