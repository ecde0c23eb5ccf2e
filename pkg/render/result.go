package render

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/axlefleet/axle/pkg/manifest"
)

// WithHooks returns the objects, and then those of the hooks.
func (r *Result) WithHooks() ([]*unstructured.Unstructured, error) {
	objects := slices.Clone(r.Objects)
	for _, hook := range r.Hooks {
		hooks, err := manifest.Objects(hook.Path, []byte(hook.Manifest))
		if err != nil {
			return nil, err
		}
		objects = append(objects, hooks...)
	}
	return objects, nil
}
