package bundle

import (
	"bytes"
	"fmt"
	"path"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/axlefleet/axle/pkg/manifest"
)

// applyOverlay lays the files of one overlay, which lie below dir, over files.
func applyOverlay(files, layer Files, dir string) error {
	for _, name := range layer.names() {
		target, extension := strings.TrimPrefix(name, dir+"/"), path.Ext(name)
		stem, isPatch := strings.CutSuffix(strings.TrimSuffix(target, extension), "_patch")
		if !isPatch {
			files[target] = layer[name]
			continue
		}
		target = stem + extension
		if !files.has(target) {
			return fmt.Errorf("%s: there is no %s to patch", name, target)
		}
		patched, err := patchFile(target, files[target], layer[name])
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		files[target] = patched
	}
	return nil
}

// patchFile patches a file's first object, and keeps any others.
func patchFile(name string, text, patchText []byte) ([]byte, error) {
	documents, err := manifest.Decode(name, text)
	if err != nil {
		return nil, err
	}
	if len(documents) == 0 {
		return nil, fmt.Errorf("%s has no object to patch", name)
	}
	patches, err := manifest.Values("the patch", patchText)
	if err != nil || len(patches) == 0 {
		return text, err
	}
	patched, err := patchObject(documents[0], toJSON(patches[0]))
	for _, other := range documents[1:] {
		patched = fmt.Appendf(patched, "\n---\n%s", toJSON(other.Object))
	}
	return append([]byte("---\n"), patched...), err
}

func patchObject(object manifest.Document, patch []byte) ([]byte, error) {
	original := toJSON(object.Object)
	if bytes.HasPrefix(patch, []byte("[")) {
		operations, err := jsonpatch.DecodePatch(patch)
		if err != nil {
			return nil, err
		}
		return operations.Apply(original)
	}
	if builtIn, err := scheme.Scheme.New(object.GroupVersionKind()); err == nil {
		return strategicpatch.StrategicMergePatch(original, patch, builtIn)
	}
	return jsonpatch.MergePatch(original, patch)
}
