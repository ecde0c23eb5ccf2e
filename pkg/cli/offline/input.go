package offline

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/axlefleet/axle/pkg/cli/command"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/lint"
	"github.com/axlefleet/axle/pkg/manifest"
)

const stdinName = "<stdin>"

// input is what some paths hold.
type input struct {
	documents    []manifest.Document
	fleetFolders []string
	// findings are about what could not be read.
	findings []lint.Finding
}

func (in *input) add(parts ...input) {
	for _, part := range parts {
		in.documents = append(in.documents, part.documents...)
		in.fleetFolders = append(in.fleetFolders, part.fleetFolders...)
		in.findings = append(in.findings, part.findings...)
	}
}

// lacks is the error for input that holds nothing for a command to work on.
func (in *input) lacks(wanted string) error {
	kinds := sets.New[string]()
	for _, d := range in.documents {
		kinds.Insert(fmt.Sprintf("%q (%s)", d.GetKind(), d.GetAPIVersion()))
	}
	if len(kinds) == 0 {
		return fmt.Errorf("found no %s: the input holds no object", wanted)
	}
	return fmt.Errorf("found no %s, only %s", wanted, kube.Names(kinds.UnsortedList()))
}

func failed(path string, err error) input { return input{findings: lint.FromError(path, cause(err))} }

// cause drops the operation and the path from a file system's error, since a finding has the path.
func cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// A job reads one file or builds one kustomization.
type job func() input

func run(jobs []job) (in input) {
	in.add(manifest.Map(jobs, func(j job) input { return j() })...)
	return in
}

// survey finds what there is to read.
type survey struct {
	input
	jobs           []job
	seen           map[string]bool
	kustomizations []*kustomization
}

// read returns what the paths hold, in their order. If allFleet is set, each folder among them is a Fleet folder.
func read(env *command.Env, paths []string, allFleet bool) input {
	s := &survey{seen: map[string]bool{}}
	for _, path := range paths {
		info, err := os.Stat(path)
		switch name := filepath.Base(path); {
		case path == "-":
			text, err := io.ReadAll(env.In)
			s.jobs = append(s.jobs, func() input { return decode(stdinName, text, err, true) })
		case err != nil:
			s.add(failed(path, err))
		case info.IsDir() && allFleet:
			s.fleetFolders = append(s.fleetFolders, path)
		case info.IsDir():
			s.folder(path)
		case name == "fleet.yaml" || slices.Contains(konfig.RecognizedKustomizationFileNames(), name):
			s.folder(filepath.Dir(path))
		default:
			s.file(path, true)
		}
	}
	s.addKustomizations()
	s.add(run(s.jobs))
	return s.input
}

// first reports whether a path is reached for the first time.
func (s *survey) first(path string) bool {
	path = absolute(path)
	seen := s.seen[path]
	s.seen[path] = true
	return !seen
}

func absolute(path string) string {
	path, _ = filepath.Abs(path) // fails only without a working directory, and then so does reading the path
	return path
}

func (s *survey) file(path string, named bool) {
	if s.first(path) {
		s.jobs = append(s.jobs, fileJob(path, named))
	}
}

func fileJob(path string, named bool) job {
	return func() input {
		text, err := os.ReadFile(path)
		return decode(path, text, err, named)
	}
}

// decode reads a file's objects. A file that was only found in a folder may also be YAML of another sort.
func decode(file string, text []byte, err error, named bool) input {
	if err != nil {
		return failed(file, err)
	}
	parse := manifest.Mappings
	if named {
		parse = manifest.Decode
	}
	documents, err := parse(file, text)
	documents = slices.DeleteFunc(documents, func(d manifest.Document) bool {
		return !named && (d.Object["kind"] == nil || d.Object["apiVersion"] == nil) && d.Object["metadata"] == nil
	})
	return input{documents: documents, findings: lint.FromError(file, err)}
}

// folder surveys a tree. A Fleet folder, a kustomization or a Helm chart speaks for everything below it.
func (s *survey) folder(dir string) {
	if !s.first(dir) {
		return
	}
	if isFleetFolder(dir) {
		s.fleetFolders = append(s.fleetFolders, dir)
		return
	}
	if k := readKustomization(dir); k != nil {
		s.kustomizations = append(s.kustomizations, k)
		return
	}
	entries, err := os.ReadDir(dir)
	if err != nil || exists(filepath.Join(dir, "Chart.yaml")) {
		s.add(failed(dir, err))
		return
	}
	for _, entry := range entries {
		switch path := filepath.Join(dir, entry.Name()); {
		case strings.HasPrefix(entry.Name(), "."):
		case entry.IsDir():
			s.folder(path)
		case slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path))):
			s.file(path, false)
		}
	}
}
