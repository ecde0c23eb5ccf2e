package appsub

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"strings"

	appsv1 "github.com/axlefleet/axle/apis/apps/v1"
	"github.com/axlefleet/axle/pkg/manifest"
	"github.com/axlefleet/axle/pkg/source/kustomize"
)

// build runs the kustomization in file, with the keys that the Subscription replaces.
func build(sub *appsv1.Subscription, tree Tree, file string) ([]Object, error) {
	var options kustomize.Options
	for i, overrides := range sub.Spec.PackageOverrides {
		if !namesKustomization(overrides.PackageName, tree.Dir, file) || len(overrides.PackageOverrides) == 0 {
			continue
		}
		text, patched := options.Overlay[file]
		var err error
		if !patched {
			if text, err = tree.Snapshot.ReadFile(file); err != nil {
				return nil, err
			}
		}
		if text, err = replaceKeys(file, text, overrides.PackageOverrides[0]); err != nil {
			return nil, fmt.Errorf("spec.packageOverrides[%d]: %w", i, err)
		}
		options.Overlay = map[string][]byte{file: text}
	}
	output, err := kustomize.Build(tree.Snapshot, path.Dir(file), options)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	built, err := manifest.Objects(file, output)
	if err != nil {
		return nil, err
	}
	objects := make([]Object, len(built))
	for i, obj := range built {
		if err := checkMetadata(obj, file); err != nil {
			return nil, err
		}
		objects[i] = Object{Unstructured: obj, Origin: file}
	}
	return objects, nil
}

// namesKustomization accepts "kustomization" for all, or a file's path from the root or from the subscribed directory.
func namesKustomization(packageName, dir, file string) bool {
	switch strings.TrimSuffix(strings.TrimSuffix(packageName, ".yaml"), ".yml") {
	case "kustomization":
		return true
	case path.Join(path.Dir(packageName), "kustomization"), "./" + path.Join(path.Dir(packageName), "kustomization"):
		return path.Dir(file) == path.Dir(packageName) || path.Dir(file) == path.Join(dir, path.Dir(packageName))
	}
	return false
}

func replaceKeys(file string, text []byte, override appsv1.Override) ([]byte, error) {
	change, err := parseChange(override)
	if err != nil {
		return nil, err
	}
	keys, isMap := change.Value.(map[string]any)
	if written, isText := change.Value.(string); isText {
		if keys, err = mapping("value", []byte(written)); err != nil {
			return nil, err
		}
	} else if !isMap {
		return nil, fmt.Errorf("value must hold keys of %s, as a map or as YAML text", file)
	}
	kustomization, err := mapping(file, text)
	if err != nil {
		return nil, err
	}
	maps.Copy(kustomization, keys)
	return json.Marshal(kustomization)
}

// mapping reads a YAML text that is one map, or empty.
func mapping(name string, text []byte) (map[string]any, error) {
	documents, err := manifest.Objects(name, text)
	if err != nil || len(documents) == 0 {
		return map[string]any{}, err
	}
	return documents[0].Object, nil
}
