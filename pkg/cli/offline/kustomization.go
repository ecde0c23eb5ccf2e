package offline

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/yaml"

	"github.com/axlefleet/axle/pkg/lint"
	"github.com/axlefleet/axle/pkg/manifest"
	"github.com/axlefleet/axle/pkg/source/kustomize"
)

// A kustomization that only lists and generates objects is read file by file. That keeps their lines, and avoids a
// build whose time grows with the square of their number.
var (
	listingFields    = []string{"apiVersion", "kind", "metadata", "resources", "bases", "generators", "sortOptions"}
	generatingFields = []string{"configMapGenerator", "secretGenerator", "generatorOptions"}
	// One that only labels its files is built in batches, for the same reason: no object depends on another.
	labellingFields = []string{"apiVersion", "kind", "metadata", "resources", "labels", "commonLabels", "commonAnnotations"}
)

const batchFiles = 50

type kustomization struct {
	dir, file string
	document  manifest.Document
	// bases are the kustomizations that it lists, and files the rest.
	bases []*kustomization
	files []string
	// faults are those of the file itself.
	faults []lint.Finding
	// transforms is set if what it lists does not come out unchanged.
	transforms bool
}

// readKustomization returns nil for a folder that has none. parents are the folders that led to it.
func readKustomization(dir string, parents ...string) *kustomization {
	names := konfig.RecognizedKustomizationFileNames()
	found := slices.IndexFunc(names, func(name string) bool { return exists(filepath.Join(dir, name)) })
	if found < 0 {
		return nil
	}
	k := &kustomization{dir: dir, file: filepath.Join(dir, names[found]), document: manifest.Document{Unstructured: &unstructured.Unstructured{}}}
	if slices.Contains(parents, absolute(dir)) {
		k.faults = lint.FromError(k.file, errors.New("the kustomization includes itself"))
		return k
	}
	in := fileJob(k.file, true)()
	if k.faults = in.findings; len(in.documents) == 0 {
		return k
	}
	k.document = in.documents[0]
	for name, value := range k.document.Object {
		k.transforms = k.transforms || !slices.Contains(listingFields, name) && !slices.Contains(generatingFields, name) || mergesIntoBase(value)
	}
	for _, name := range []string{"resources", "bases", "generators", "components"} {
		entries, isList := k.document.Object[name].([]any)
		k.transforms = k.transforms || !isList && k.document.Object[name] != nil // the build says what is wrong
		for i, entry := range entries {
			k.list(name, i, entry, append(slices.Clip(parents), absolute(dir)))
		}
	}
	return k
}

func mergesIntoBase(generators any) bool {
	list, _ := generators.([]any)
	return slices.ContainsFunc(list, func(generator any) bool {
		fields, _ := generator.(map[string]any)
		return fields["behavior"] != nil
	})
}

func (k *kustomization) list(field string, index int, entry any, parents []string) {
	name, _ := entry.(string)
	path := filepath.Join(k.dir, name)
	fault := lint.Finding{Severity: lint.Error, File: k.file, Field: field}
	switch info, err := os.Stat(path); {
	case name == "" || strings.Contains(name, "\n") || strings.Contains(name, "://"):
		k.transforms = true // inline or remote, which is for the build to judge
		return
	case err != nil:
		fault.Message, fault.Fix = name+": "+cause(err).Error(), "add the file, or remove it from the list"
	case !info.IsDir():
		k.files = append(k.files, path)
		return
	default:
		if base := readKustomization(path, parents...); base != nil {
			k.bases = append(k.bases, base)
			return
		}
		fault.Message, fault.Fix = name+" has no kustomization.yaml", "add one, or list the folder's files"
	}
	fault.Line = k.document.LineOf(field, index)
	k.faults = append(k.faults, fault)
}

// walk visits k and everything below it.
func (k *kustomization) walk(visit func(*kustomization)) {
	visit(k)
	for _, base := range k.bases {
		base.walk(visit)
	}
}

// addKustomizations plans the reading of those that no other one builds on.
func (s *survey) addKustomizations() {
	isBase := map[string]bool{}
	for _, top := range s.kustomizations {
		top.walk(func(k *kustomization) {
			s.findings = append(s.findings, k.faults...)
			if k != top {
				isBase[absolute(k.dir)] = true
			}
		})
	}
	for _, k := range s.kustomizations {
		if !isBase[absolute(k.dir)] && k.document.GetKind() != "Component" {
			s.plan(k)
		}
	}
}

func (s *survey) plan(k *kustomization) {
	if k.transforms {
		s.jobs = append(s.jobs, k.builds()...)
		return
	}
	for _, file := range k.files {
		s.file(file, true)
	}
	for _, base := range k.bases {
		s.plan(base)
	}
	generators := map[string]any{}
	for _, name := range generatingFields {
		if value := k.document.Object[name]; value != nil {
			generators[name] = value
		}
	}
	if generators["configMapGenerator"] != nil || generators["secretGenerator"] != nil {
		s.jobs = append(s.jobs, func() input { return k.build(generators) })
	}
}

// builds returns the jobs that build a kustomization which transforms.
func (k *kustomization) builds() (jobs []job) {
	resources, _ := k.document.Object["resources"].([]any)
	if len(resources) != len(k.files) || len(resources) <= batchFiles || !sets.New(labellingFields...).IsSuperset(sets.KeySet(k.document.Object)) {
		return []job{func() input { return k.transformed(nil) }}
	}
	for from := 0; from < len(resources); from += batchFiles {
		part, content, to := *k, maps.Clone(k.document.Object), min(from+batchFiles, len(resources))
		part.files, content["resources"] = k.files[from:to], resources[from:to]
		jobs = append(jobs, func() input { return part.transformed(content) })
	}
	return jobs
}

// transformed is build, but gives each object the position of the document that it came from.
func (k *kustomization) transformed(content map[string]any) input {
	var listed input
	sound := true
	k.walk(func(inner *kustomization) {
		sound = sound && len(inner.faults) == 0
		for _, file := range inner.files {
			listed.add(fileJob(file, true)())
		}
	})
	if !sound || len(listed.findings) > 0 {
		return input{findings: listed.findings}
	}
	built := k.build(content)
	namesakes := map[[2]string][]manifest.Document{}
	for _, d := range listed.documents {
		key := [2]string{d.GetKind(), d.GetName()}
		namesakes[key] = append(namesakes[key], d)
	}
	for i, d := range built.documents {
		candidates, kept := namesakes[[2]string{d.GetKind(), d.GetName()}]
		if !kept {
			candidates = listed.documents
		}
		if origin, found := originOf(d, candidates); found {
			origin.Unstructured = d.Unstructured
			built.documents[i] = origin
		}
	}
	return built
}

// originOf prefers the longest name, since a build may add a prefix or a suffix, and then the same namespace.
func originOf(built manifest.Document, listed []manifest.Document) (origin manifest.Document, found bool) {
	kind, name, best := built.GetKind(), built.GetName(), 0
	for _, d := range listed {
		if d.Object["kind"] != kind || !strings.Contains(name, d.GetName()) {
			continue
		}
		likeness := 2 * len(d.GetName())
		if d.GetNamespace() == built.GetNamespace() {
			likeness++
		}
		if likeness > best {
			origin, best = d, likeness
		}
	}
	return origin, best > 0
}

// build runs Kustomize on the folder, with other content for the kustomization if that is given.
func (k *kustomization) build(content map[string]any) input {
	text, err := k.runKustomize(content)
	if err != nil {
		return failed(k.file, err)
	}
	built := decode(k.file, text, nil, true)
	for i, d := range built.documents {
		built.documents[i] = manifest.Document{Unstructured: d.Unstructured, File: k.file} // no file has those lines
	}
	return built
}

func (k *kustomization) runKustomize(content map[string]any) ([]byte, error) {
	dir, err := filepath.EvalSymlinks(absolute(k.dir))
	if err != nil {
		return nil, err
	}
	// A base may lie anywhere on the user's disk, as it may for kustomize itself.
	top := filepath.VolumeName(dir) + string(filepath.Separator)
	root, err := os.OpenRoot(top)
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	dir = filepath.ToSlash(strings.TrimPrefix(dir, top))
	var options kustomize.Options
	if content != nil {
		text, err := yaml.Marshal(content)
		if err != nil {
			return nil, err
		}
		options.Overlay = map[string][]byte{dir + "/" + filepath.Base(k.file): text}
	}
	text, err := kustomize.Build(root.FS(), dir, options)
	if err != nil {
		return nil, errors.New(strings.ReplaceAll(err.Error(), dir, filepath.ToSlash(k.dir)))
	}
	return text, nil
}
