package bundle

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/payload"
)

// Location is where a bundle lies in a repository.
type Location struct {
	// Dir is the bundle's directory, by way of any link that led to it.
	Dir string
	// Options is the configuration file that spec.bundles names, relative to Dir.
	Options string
}

// Name is the name of the bundle at l, unless its configuration gives one.
func (l Location) Name(repo string) string {
	return SafeName(path.Join(repo, l.Dir, strings.TrimSuffix(l.Options, path.Ext(l.Options))))
}

func (l Location) String() string { return path.Join(l.Dir, l.Options) }

// Find lists the bundles of a repository. It returns those that it found together with the faults of other paths.
func Find(fsys fs.FS, spec *fleetv1.GitRepoSpec) ([]Location, []error) {
	var found []Location
	var faults []error
	for i, listed := range spec.Bundles {
		dir := repoPath(listed.Base)
		if !isDir(fsys, dir) {
			faults = append(faults, fmt.Errorf("spec.bundles[%d].base: the repository has no directory %q", i, listed.Base))
			continue
		}
		found = append(found, Location{Dir: dir, Options: listed.Options})
	}
	patterns := spec.Paths
	if len(spec.Bundles) > 0 {
		patterns = nil
	} else if len(patterns) == 0 {
		patterns = []string{"."}
	}
	for i, pattern := range patterns {
		locations, err := scanPattern(fsys, repoPath(pattern))
		if err != nil {
			faults = append(faults, fmt.Errorf("spec.paths[%d]: %q: %w", i, pattern, err))
		}
		found = append(found, locations...)
	}
	slices.SortFunc(found, func(a, b Location) int { return strings.Compare(a.String(), b.String()) })
	return slices.Compact(found), faults
}

func scanPattern(fsys fs.FS, pattern string) ([]Location, error) {
	matches, err := fs.Glob(fsys, pattern)
	if err != nil {
		return nil, err
	}
	var found []Location
	var faults []error
	directories := 0
	for _, match := range matches {
		// A broken link may have been a bundle, so it is a fault and not an absence.
		if info, err := fs.Stat(fsys, match); err != nil {
			faults = append(faults, err)
		} else if info.IsDir() {
			directories++
			locations, err := scanDir(fsys, match)
			found, faults = append(found, locations...), append(faults, err)
		}
	}
	if directories == 0 && len(faults) == 0 {
		return nil, errors.New("matches no directory")
	}
	return found, errors.Join(faults...)
}

// scanDir returns each configured directory at or below root, and root itself if it has YAML outside all of those.
func scanDir(fsys fs.FS, root string) ([]Location, error) {
	var found []Location
	loose := false
	err := fs.WalkDir(fsys, root, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != root && hidden(name):
			return fs.SkipDir
		case entry.IsDir():
			if ConfigFile(fsys, name) != "" {
				found = append(found, Location{Dir: name})
			}
		case !loose && !hidden(name) && (path.Ext(name) == ".yaml" || path.Ext(name) == ".yml"):
			loose = !slices.ContainsFunc(found, func(l Location) bool { return within(l.Dir, name) })
		}
		return nil
	})
	if loose {
		found = append(found, Location{Dir: root})
	}
	return found, err
}

var configNames = []string{"fleet.yaml", "fleet.yml"}

// ConfigFile is the name of the configuration file in dir, or empty.
func ConfigFile(fsys fs.FS, dir string) string {
	for _, name := range configNames {
		if _, err := fs.Lstat(fsys, path.Join(dir, name)); err == nil {
			return name
		}
	}
	return ""
}

func repoPath(name string) string { return path.Clean(strings.TrimLeft(name, "/")) }

func hidden(name string) bool { return strings.HasPrefix(path.Base(name), ".") }

func isDir(fsys fs.FS, name string) bool {
	info, err := fs.Stat(fsys, name)
	return err == nil && info.IsDir()
}

// readTree adds the files below dir to files, under prefix, less hidden and ignored ones. It follows links to files only.
// Size is the bytes that files holds.
func readTree(fsys fs.FS, dir, prefix string, ignore []string, files Files, size *int64) error {
	entries, err := fs.ReadDir(fsys, dir)
	if err != nil {
		return err
	}
	rules, err := fs.ReadFile(fsys, path.Join(dir, ".fleetignore"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for line := range strings.Lines(strings.TrimPrefix(string(rules), "\ufeff")) {
		if rule := strings.TrimRight(line, " \r\n"); rule != "" && !strings.HasPrefix(rule, "#") {
			ignore = append(ignore, rule)
		}
	}
	for _, entry := range entries {
		name, as := path.Join(dir, entry.Name()), path.Join(prefix, entry.Name())
		var err error
		switch {
		case hidden(name) || ignored(ignore, entry):
		case entry.IsDir():
			err = readTree(fsys, name, as, ignore, files, size)
		case !isDir(fsys, name):
			files[as], err = payload.ReadFile(fsys, name, size)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func ignored(rules []string, entry fs.DirEntry) bool {
	return slices.ContainsFunc(rules, func(rule string) bool {
		if entry.IsDir() {
			rule = strings.TrimSuffix(rule, "/*")
		}
		// A malformed rule matches nothing.
		matches, _ := path.Match(rule, entry.Name())
		return matches
	})
}
