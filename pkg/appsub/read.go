package appsub

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	appsv1 "github.com/axlefleet/axle/apis/apps/v1"
	"github.com/axlefleet/axle/pkg/manifest"
	"github.com/axlefleet/axle/pkg/source"
)

const ignoreFile = ".kubernetesignore"

// Tree is a directory of a Git repository or bucket.
type Tree struct {
	Snapshot *source.Snapshot
	Dir      string
	// Bucket also has JSON files read, and those with no extension.
	Bucket bool
	// Dependency fetches a chart that another one needs and does not hold. With nil, none is fetched.
	Dependency func(source.Spec) (*source.Snapshot, error)
}

// Read returns the packages that a Subscription takes from a tree. It reports every faulty file, and then returns no
// packages: delivering the rest would prune what the faulty files held.
func Read(sub *appsv1.Subscription, tree Tree) (*Packages, error) {
	f, err := newFilter(sub)
	if err != nil {
		return nil, err
	}
	if info, err := tree.Snapshot.Stat(tree.Dir); errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("git-path: there is no directory %q", tree.Dir)
	} else if err != nil {
		return nil, fmt.Errorf("git-path: %w", err)
	} else if !info.IsDir() {
		return nil, fmt.Errorf("git-path: %q is a file, not a directory", tree.Dir)
	}
	r := &reader{Tree: tree, sub: sub}
	if r.ignored, err = readIgnored(tree); err != nil {
		return nil, err
	}
	if err := fs.WalkDir(tree.Snapshot, tree.Dir, r.visit); err != nil {
		return nil, err
	}
	packages := &r.packages
	packages.Objects = slices.DeleteFunc(append(packages.Objects, r.built...), func(o Object) bool { return !f.takesObject(o) })
	for _, entry := range f.charts(r.charts) {
		r.note(r.addChart(entry))
	}
	if err := errors.Join(r.faults...); err != nil {
		return nil, err
	}
	if len(packages.Objects)+len(packages.Charts) == 0 {
		return nil, fmt.Errorf("directory %q holds no object or chart that the Subscription takes", tree.Dir)
	}
	return packages, nil
}

type reader struct {
	Tree
	sub     *appsv1.Subscription
	ignored gitignore.Matcher

	packages Packages
	built    []Object
	charts   []source.ChartVersion
	faults   []error
}

func (r *reader) note(err error) {
	if err != nil {
		r.faults = append(r.faults, err)
	}
}

func (r *reader) visit(name string, entry fs.DirEntry, err error) error {
	switch {
	case err != nil:
		return err
	case name != r.Dir && r.ignored.Match(strings.Split(name, "/"), entry.IsDir()):
		if entry.IsDir() {
			return fs.SkipDir
		}
	case entry.IsDir():
		return r.visitDir(name)
	case r.isManifest(name):
		r.note(r.addFile(name))
	}
	return nil
}

// visitDir takes a chart or a kustomization as a whole.
func (r *reader) visitDir(dir string) error {
	if r.exists(path.Join(dir, chartFile)) {
		entry, err := describeChart(r.Snapshot, dir)
		r.charts = append(r.charts, entry)
		r.note(err)
		return fs.SkipDir
	}
	for _, base := range []string{"kustomization.yaml", "kustomization.yml"} {
		if file := path.Join(dir, base); r.exists(file) {
			objects, err := build(r.sub, r.Tree, file)
			r.note(err)
			r.add(&r.built, file, objects...)
			return fs.SkipDir
		}
	}
	return nil
}

func (r *reader) exists(name string) bool {
	_, err := r.Snapshot.Lstat(name)
	return err == nil
}

func (r *reader) isManifest(name string) bool {
	extension := strings.ToLower(path.Ext(name))
	return extension == ".yaml" || extension == ".yml" || r.Bucket && (extension == ".json" || extension == "")
}

func (r *reader) addFile(name string) error {
	text, err := r.Snapshot.ReadFile(name)
	if err != nil {
		return err
	}
	documents, err := manifest.Mappings(name, text)
	if err != nil {
		return err
	}
	for _, document := range documents {
		r.note(document.CheckType())
		if document.GetAPIVersion() != "" && document.GetKind() != "" {
			o := Object{Unstructured: document.Unstructured, Origin: fmt.Sprintf("%s:%d", name, document.Line)}
			r.note(checkMetadata(o.Unstructured, o.Origin))
			r.add(&r.packages.Objects, name, o)
		}
	}
	return nil
}

// add puts the objects of a file in list, unless the file lies in a hook directory.
func (r *reader) add(list *[]Object, file string, objects ...Object) {
	switch {
	case strings.HasPrefix(file, path.Join(r.Dir, "prehook")+"/"):
		list = &r.packages.Prehooks
	case strings.HasPrefix(file, path.Join(r.Dir, "posthook")+"/"):
		list = &r.packages.Posthooks
	default:
		*list = append(*list, objects...)
		return
	}
	for _, o := range objects {
		if o.GroupVersionKind().GroupKind() != AnsibleJob.GroupKind() {
			r.note(fmt.Errorf("%s: a hook must be an AnsibleJob of %s", o, AnsibleJob.Group))
		}
		*list = append(*list, o)
	}
}

func (r *reader) addChart(entry source.ChartVersion) error {
	files, err := r.Snapshot.Chart(entry.URLs[0], r.Dependency)
	if err != nil {
		return fmt.Errorf("%s: %w", path.Join(entry.URLs[0], chartFile), err)
	}
	chart, err := packChart(entry, files)
	r.packages.Charts = append(r.packages.Charts, chart)
	return err
}

// checkMetadata catches what unstructured's getters would drop in silence, such as a label whose value is a number.
func checkMetadata(obj *unstructured.Unstructured, origin string) error {
	if obj.GetName() == "" {
		return fmt.Errorf("%s: %s: metadata.name must be set, to a string", origin, obj.GetKind())
	}
	for _, field := range []string{"labels", "annotations"} {
		if _, _, err := unstructured.NestedNullCoercingStringMap(obj.Object, "metadata", field); err != nil {
			return fmt.Errorf("%s: %s %s: metadata.%s must map strings to strings; quote numbers and booleans",
				origin, obj.GetKind(), obj.GetName(), field)
		}
	}
	return nil
}

// readIgnored reads gitignore patterns, which match paths from the root of the repository.
func readIgnored(tree Tree) (gitignore.Matcher, error) {
	text, err := tree.Snapshot.ReadFile(path.Join(tree.Dir, ignoreFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var patterns []gitignore.Pattern
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\ufeff")) {
		if line = strings.TrimRight(line, "\r\n"); strings.TrimSpace(line) != "" && !strings.HasPrefix(line, "#") {
			patterns = append(patterns, gitignore.ParsePattern(line, nil))
		}
	}
	return gitignore.NewMatcher(patterns), nil
}
