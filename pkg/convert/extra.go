package convert

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/axlefleet/axle/pkg/lint"
)

const extraManifestsName = "extra-manifests-cm"

// convertExtraManifests gathers a cluster's extra manifests in a ConfigMap. If some cannot be read, the site refers
// to the ConfigMap all the same: it then waits for one, instead of installing without them.
func (s section) convertExtraManifests(namespace string, spec map[string]any) {
	var refs []any
	s.each("manifestsConfigMapRefs", func(_ string, ref any) { refs = append(refs, ref) })
	extra := s.child("extraManifests")
	filter, dirs, from := extra.child("filter"), extra.texts("searchPaths"), extra.pathOf("searchPaths")
	extra.finish(nil)
	switch own := s.text("extraManifestPath"); {
	case own != "" && len(dirs) > 0:
		s.report(lint.Warning, s.pathOf("extraManifestPath"), "is not carried over, because extraManifests.searchPaths wins", "add it to that list if it is needed")
	case own != "":
		dirs, from = []any{own}, s.pathOf("extraManifestPath")
		s.report(lint.Warning, from, "added to the generator's built-in manifests, which are not carried over", "list their folder too, in extraManifests.searchPaths")
	case len(dirs) == 0 && len(filter.fields) > 0:
		s.report(lint.Warning, filter.path, "filters the generator's built-in manifests, which are not carried over", "list their folder in extraManifests.searchPaths")
	}
	if len(dirs) > 0 {
		files, complete := s.readManifests(from, dirs)
		if complete {
			filter.apply(files)
		}
		if !complete || len(files) > 0 {
			refs = append(refs, map[string]any{"name": extraManifestsName})
		}
		if complete && len(files) > 0 {
			s.emit(from, map[string]any{
				"apiVersion": "v1", "kind": "ConfigMap", "metadata": map[string]any{"name": extraManifestsName, "namespace": namespace},
				"data": s.configMapData(from, files),
			})
		}
	}
	put(spec, "extraManifestsRefs", refs)
}

// readManifests reads folders in order; a later file replaces an earlier one of its name.
func (s section) readManifests(path string, dirs []any) (files map[string]string, complete bool) {
	files, complete = map[string]string{}, true
	for _, dir := range dirs {
		found, err := s.readDir(s.source.File, fmt.Sprint(dir))
		if err != nil {
			complete = false
			s.report(lint.Warning, path, fmt.Sprintf("ConfigMap %s is not generated: %v", extraManifestsName, err),
				"convert again with the folder beside this file, or create the ConfigMap; the site waits for it")
		}
		maps.Copy(files, found)
	}
	return files, complete
}

// apply removes the files that a filter leaves out.
func (s section) apply(files map[string]string) {
	mode, list := strings.ToLower(s.text("inclusionDefault")), "exclude"
	switch mode {
	case "", "include":
	case "exclude":
		list = "include"
	default:
		s.report(lint.Error, s.pathOf("inclusionDefault"), fmt.Sprintf("%q is not allowed", mode), `use one of "include", "exclude"`)
		return
	}
	listed := s.texts(list)
	for _, name := range listed {
		if _, found := files[fmt.Sprint(name)]; !found {
			s.report(lint.Warning, s.pathOf(list), fmt.Sprintf("there is no file %s in the folders", name), "add the file, or correct the name")
		}
	}
	maps.DeleteFunc(files, func(name, _ string) bool { return slices.Contains(listed, any(name)) == (list == "exclude") })
	unused := "remove it; with this inclusionDefault only " + list + " counts"
	s.finish(map[string]string{"include": unused, "exclude": unused})
}

func (s section) configMapData(path string, files map[string]string) map[string]any {
	data, size := map[string]any{}, 0
	for name, text := range files {
		switch {
		case strings.HasSuffix(name, ".tmpl"):
			s.report(lint.Warning, path, name+" is a template of the generator, and is not carried over", "save what it renders as a YAML file")
		case len(validation.IsConfigMapKey(name)) > 0 || !utf8.ValidString(text):
			s.report(lint.Warning, path, name+" cannot go into a ConfigMap, and is not carried over", "save it as UTF-8, named with letters, digits, '-', '_' and '.'")
		case text != "":
			data[name], size = text, size+len(text)
		}
	}
	if size > corev1.MaxSecretSize {
		s.report(lint.Warning, path, "the manifests exceed a ConfigMap's limit of 1 MiB", "split "+extraManifestsName+", and list each part in extraManifestsRefs")
	}
	return data
}
