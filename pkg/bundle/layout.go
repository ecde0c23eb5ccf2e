package bundle

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/manifest"
)

const (
	chartFile         = "Chart.yaml"
	kustomizationFile = "kustomization.yaml"
	overlaysDir       = "overlays"
	// literalFile holds a raw bundle's objects in its payload.
	literalFile = "fleet-objects.yaml"
)

// layout is the payload for one set of options, and how it is rendered.
type layout struct {
	files Files
	// chart and kustomize are directories of files, or empty.
	chart, kustomize string
	warnings         []string
}

// layOut decides between Helm, Kustomize, both and raw YAML, and keeps only the files which that needs.
func (b *Bundle) layOut(options *Options) (*layout, error) {
	chart, err := b.Files.findChart(new(deref(options.Helm)))
	if err != nil {
		return nil, err
	}
	l := &layout{files: b.Files, chart: chart}
	if dir := path.Clean(deref(options.Kustomize).Dir); b.Files.has(dir, kustomizationFile) {
		l.kustomize = dir
	} else if dir != "." {
		l.warnings = append(l.warnings, fmt.Sprintf("kustomize.dir: %s has no %s, so nothing is kustomized", dir, kustomizationFile))
	}
	overlays := deref(options.YAML).Overlays
	if l.chart == "" && l.kustomize == "" {
		return l, b.layOutRaw(l, overlays)
	}
	if len(overlays) > 0 {
		l.warnings = append(l.warnings, "yaml.overlays are ignored with a chart or a kustomization")
	}
	if l.kustomize == "" {
		l.files = b.Files.under(l.chart)
	}
	return l, nil
}

// findChart returns the directory of the chart that helm names, or of the one at the root, or nothing.
func (f Files) findChart(helm *fleetv1.HelmOptions) (string, error) {
	stored := storedChartDir(helm)
	candidates := []string{stored}
	// Fleet's own Bundles keep the archive's top directory.
	for _, name := range f.under(stored).names() {
		if path.Dir(path.Dir(name)) == stored {
			candidates = append(candidates, path.Dir(name))
		}
	}
	for _, dir := range append(candidates, path.Clean(helm.Chart), ".") {
		if f.has(dir, chartFile) {
			return dir, nil
		}
	}
	if named := cmp.Or(helm.Chart, helm.Repo); named != "" {
		return "", fmt.Errorf("helm.chart: the bundle has no %s for %q", chartFile, named)
	}
	return "", nil
}

func (b *Bundle) layOutRaw(l *layout, overlays []string) error {
	files := b.Files.raw()
	for _, overlay := range overlays {
		layer := b.Files.under(path.Join(overlaysDir, overlay))
		if len(layer) == 0 {
			l.warnings = append(l.warnings, fmt.Sprintf("yaml.overlays: there are no files in %s/%s", overlaysDir, overlay))
		}
		if err := applyOverlay(files, layer, path.Join(overlaysDir, overlay)); err != nil {
			return err
		}
	}
	templates := files.under("templates")
	literal, err := b.collect(l, files, templates)
	switch {
	case err != nil:
		return err
	case len(templates) > 0:
		l.files, l.chart = files, "."
		files[chartFile] = toJSON(map[string]string{"apiVersion": "v2", "name": b.Name, "version": b.chartVersion()})
		files[literalFile] = literal
		files["templates/"+literalFile] = fmt.Appendf(nil, "{{ .Files.Get %q }}", literalFile)
	case len(literal) == 0:
		return errors.New("the bundle's files hold no objects; to uninstall it, remove the bundle")
	default:
		l.files = Files{literalFile: literal}
	}
	return nil
}

// raw leaves out overlays, and the subdirectories that are bundles or charts of their own.
func (f Files) raw() Files {
	apart := []string{overlaysDir}
	for name := range f {
		if base := path.Base(name); base != name && (base == chartFile || slices.Contains(configNames, base)) {
			apart = append(apart, path.Dir(name))
		}
	}
	kept := maps.Clone(f)
	maps.DeleteFunc(kept, func(name string, _ []byte) bool {
		return slices.Contains(configNames, name) || slices.ContainsFunc(apart, func(dir string) bool { return within(dir, name) })
	})
	return kept
}

// collect gathers the objects of the files that are not templates. Of two with one identity the later stands.
func (b *Bundle) collect(l *layout, files, templates Files) ([]byte, error) {
	var objects []manifest.Document
	var faults []error
	index := map[[4]string]int{}
	for _, name := range files.names() {
		if templates.has(name) || !slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(name)) {
			continue
		}
		documents, err := manifest.Decode(path.Join(b.Dir, name), files[name])
		faults = append(faults, err)
		for _, d := range documents {
			if d.GetKind() == "" || d.GetAPIVersion() == "" {
				faults = append(faults, d.CheckType())
				continue
			}
			key := [4]string{d.GroupVersionKind().Group, d.GetKind(), d.GetNamespace(), d.GetName()}
			i, seen := index[key]
			if !seen || d.GetName() == "" {
				index[key], objects = len(objects), append(objects, d)
				continue
			}
			if identity(objects[i].Object) != identity(d.Object) {
				l.warnings = append(l.warnings, fmt.Sprintf("%s %s in %s replaces the one in %s", d.GetKind(), d.GetName(), d.File, objects[i].File))
			}
			objects[i] = d
		}
	}
	var text strings.Builder
	for _, object := range objects {
		fmt.Fprintf(&text, "---\n%s\n", toJSON(object.Object))
	}
	return []byte(text.String()), errors.Join(faults...)
}
