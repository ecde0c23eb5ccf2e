package source

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/Masterminds/semver/v3"
	"go.yaml.in/yaml/v3"

	"github.com/axlefleet/axle/pkg/manifest"
)

// These end a cycle, or an exponential growth, of file:// dependencies.
const (
	maxChartDepth  = 10
	maxLocalCharts = 500
)

type chartMetadata struct {
	Name, Version string
	Dependencies  []dependency
}

type dependency struct{ Name, Version, Repository string }

// Chart returns the chart in dir as a snapshot of its own, with symbolic links
// replaced by what they lead to. It copies no content.
//
// Dependencies that are not in charts/ are put there, at the versions of
// Chart.lock where those still fit. One with a file:// repository comes from this
// snapshot, and the others from get, whose errors Chart passes on. Their Specs
// have no credentials, and their URLs are the chart author's choice. A nil get
// leaves remote dependencies out.
func (s *Snapshot) Chart(dir string, get func(Spec) (*Snapshot, error)) (*Snapshot, error) {
	a := &assembly{builder: newBuilder(s.limits), get: get}
	if err := a.chart(s, cleanDir(dir), ".", 0); err != nil {
		return nil, err
	}
	if a.pending {
		return nil, ErrPending
	}
	return a.builder.snapshot(s.Revision), nil
}

func cleanDir(dir string) string { return path.Clean(strings.TrimLeft(dir, "/")) }

// assembly gathers a chart and its dependencies.
type assembly struct {
	builder *builder
	get     func(Spec) (*Snapshot, error)
	charts  int
	// pending does not stop the walk, so that all dependencies are fetched at once.
	pending bool
}

func (a *assembly) chart(from *Snapshot, dir, to string, depth int) error {
	if a.charts++; depth > maxChartDepth || a.charts > maxLocalCharts {
		return fmt.Errorf("dependencies are nested over %d deep or number over %d", maxChartDepth, maxLocalCharts)
	}
	metadata, err := from.chartMetadata(dir)
	if err != nil {
		return err
	}
	if err := a.copy(from, dir, to); err != nil {
		return err
	}
	for _, d := range metadata.Dependencies {
		if from.vendors(dir, d.Name) {
			continue
		}
		if err := a.dependency(from, dir, to, d, depth); err != nil {
			return fmt.Errorf("dependency %s of chart %s: %w", d.Name, metadata.Name, err)
		}
	}
	return nil
}

func (a *assembly) dependency(from *Snapshot, dir, to string, d dependency, depth int) error {
	if !fs.ValidPath(d.Name) || d.Name == "." {
		return errors.New("its name is not valid")
	}
	to = path.Join(to, "charts", path.Base(d.Name))
	if relative, local := strings.CutPrefix(d.Repository, "file://"); local {
		if dir = path.Join(dir, relative); path.IsAbs(relative) || !fs.ValidPath(dir) {
			return fmt.Errorf("%s is outside the source", d.Repository)
		}
		return a.chart(from, dir, to, depth+1)
	}
	if a.get == nil {
		return nil
	}
	if !strings.Contains(d.Repository, "://") {
		return fmt.Errorf("it is not in charts/, and its repository %q is not a URL", d.Repository)
	}

	fetched, err := a.get(Spec{Kind: Chart, URL: d.Repository, Chart: d.Name, Version: d.Version})
	if errors.Is(err, ErrPending) {
		a.pending = true
		return nil
	}
	if err != nil {
		return err
	}
	// Aliases may ask for one chart at two versions.
	if other := a.builder.nodes[path.Join(to, "Chart.yaml")]; other != nil && other.sum != fetched.root.child("Chart.yaml").sum {
		to += "-" + path.Base(fetched.Revision)
	}
	return a.copy(fetched, ".", to)
}

func (a *assembly) copy(from *Snapshot, name, to string) error {
	found, err := from.find("open", name, true)
	if err != nil {
		return err
	}
	if !found.mode.IsDir() {
		return a.builder.share(to, found)
	}
	if _, err := a.builder.dir(to); err != nil {
		return err
	}
	for _, child := range found.children {
		if err := a.copy(from, path.Join(name, child.name), path.Join(to, child.name)); err != nil {
			return err
		}
	}
	return nil
}

// vendors reports whether the chart in dir has the named chart in charts/.
func (s *Snapshot) vendors(dir, name string) bool {
	entries, _ := s.ReadDir(path.Join(dir, "charts")) // Most charts have none.
	for _, entry := range entries {
		if version, named := strings.CutPrefix(entry.Name(), name+"-"); named && strings.HasSuffix(version, ".tgz") {
			if _, err := semver.NewVersion(strings.TrimSuffix(version, ".tgz")); err == nil {
				return true
			}
		}
		var metadata chartMetadata
		err := s.readYAML(path.Join(dir, "charts", entry.Name(), "Chart.yaml"), &metadata)
		if err == nil && metadata.Name == name || entry.Name() == name+".tgz" {
			return true
		}
	}
	return false
}

// chartMetadata reads Chart.yaml, with the dependencies as they are locked.
func (s *Snapshot) chartMetadata(dir string) (chartMetadata, error) {
	var metadata, old, lock chartMetadata
	if err := s.readYAML(path.Join(dir, "Chart.yaml"), &metadata); err != nil {
		return metadata, err
	}
	for _, optional := range []struct {
		file string
		into *chartMetadata
	}{{"requirements.yaml", &old}, {"requirements.lock", &lock}, {"Chart.lock", &lock}} {
		if err := s.readYAML(path.Join(dir, optional.file), optional.into); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return metadata, err
		}
	}
	metadata.Dependencies = append(metadata.Dependencies, old.Dependencies...)
	for i, d := range metadata.Dependencies {
		for _, locked := range lock.Dependencies {
			if locked.Name == d.Name && locked.Repository == d.Repository {
				version, _ := selectVersion([]string{locked.Version}, d.Version) // A stale lock gives none.
				metadata.Dependencies[i].Version = cmp.Or(version, metadata.Dependencies[i].Version)
			}
		}
	}
	return metadata, nil
}

func (s *Snapshot) readYAML(name string, into any) error {
	text, err := s.ReadFile(name)
	if err != nil {
		return err
	}
	if err = manifest.CheckSize(text); err == nil {
		err = yaml.Unmarshal(text, into)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}
