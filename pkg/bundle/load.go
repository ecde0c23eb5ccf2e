package bundle

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/source"
)

// Fetch reads a remote chart. With a nil Fetch, a remote chart is an empty one and remote dependencies are left out.
type Fetch func(source.Spec) (*source.Snapshot, error)

// Loaded is a bundle that was read from a repository.
type Loaded struct {
	Location    Location
	Name        string
	Labels      map[string]string
	Annotations map[string]string
	// Spec has its values files merged in. Its files are in Files.
	Spec       fleetv1.BundleSpec
	Files      Files
	ImageScans []fleetv1.ImageScanSpec
	Warnings   []Finding
	// ConfigFile is the configuration's path in the repository, or else the directory's.
	ConfigFile string
	// Unfetched is true if a remote chart was left out for want of a Fetch.
	Unfetched bool
	// Err says why the bundle cannot be used. Name is then the best that is known.
	Err error
}

// LoadAll reads every bundle that a GitRepo of that name finds in a commit, and applies the GitRepo to each. A bundle
// that cannot be used is returned with its Err; the other errors are faults of the GitRepo's paths.
// Fetch gives the means to read the charts of the bundle in a directory.
func LoadAll(snapshot *source.Snapshot, repo string, spec *fleetv1.GitRepoSpec, fetch func(dir string) Fetch) ([]*Loaded, []error) {
	locations, faults := Find(snapshot, spec)
	var all []*Loaded
	named := map[string]*Loaded{}
	for _, at := range locations {
		l := &Loaded{Location: at, Name: at.Name(repo), Files: Files{}, ConfigFile: at.Dir}
		if l.Err = l.read(snapshot, fetch(at.Dir)); l.Err == nil {
			l.inherit(spec)
		}
		if other := named[l.Name]; other != nil {
			l.Err = fmt.Errorf("%s and %s both make the bundle %s; give one a name in its fleet.yaml", other.Location, at, l.Name)
			other.Err = l.Err
			continue
		}
		all, named[l.Name] = append(all, l), l
	}
	return all, faults
}

func (l *Loaded) read(snapshot *source.Snapshot, fetch Fetch) error {
	at := l.Location
	configName := cmp.Or(at.Options, ConfigFile(snapshot, at.Dir))
	if configName != "" {
		l.ConfigFile = path.Join(at.Dir, configName)
		if err := l.readConfig(snapshot); err != nil {
			return err
		}
	}
	if err := readTree(snapshot, at.Dir, "", nil, l.Files, new(int64)); err != nil {
		return err
	}
	delete(l.Files, path.Clean(configName))
	return errors.Join(l.readValuesFiles(snapshot), l.readCharts(snapshot, fetch))
}

func (l *Loaded) readConfig(fsys fs.FS) error {
	text, err := fs.ReadFile(fsys, l.ConfigFile)
	if err != nil {
		return err
	}
	config, warnings, err := ParseConfig(l.ConfigFile, text)
	if l.Warnings = warnings; err != nil {
		return err
	}
	l.Name = cmp.Or(config.Name, l.Name)
	l.Labels, l.Annotations, l.ImageScans, l.Spec = config.Labels, config.Annotations, config.ImageScans, config.BundleSpec
	l.Spec.Targets = append(l.Spec.Targets, config.TargetCustomizations...)
	if len(config.OverrideTargets) > 0 {
		restrict(&l.Spec, config.OverrideTargets)
	}
	return nil
}

// restrict makes targets decide where a bundle goes.
func restrict(spec *fleetv1.BundleSpec, targets []fleetv1.Target) {
	spec.TargetRestrictions = targets
	for _, target := range targets {
		spec.Targets = append(spec.Targets, fleetv1.BundleTarget{Target: target})
	}
}

// readValuesFiles merges each values file into its options, and drops it from the bundle.
func (l *Loaded) readValuesFiles(fsys fs.FS) error {
	var faults []error
	for i, options := range allOptions(&l.Spec) {
		helm := options.Helm
		if helm == nil || len(helm.ValuesFiles) == 0 {
			continue
		}
		for _, name := range helm.ValuesFiles {
			if path.Base(name) == "values.yaml" && l.Files.has("values.yaml") && l.Files.has(chartFile) && path.Clean(name) != "values.yaml" {
				l.warn("valuesFiles: listing %s also drops the chart's own values.yaml, as in Fleet", name)
			}
			delete(l.Files, path.Clean(name))
			delete(l.Files, path.Base(name))
			if i == 0 && helm.Chart == "" && helm.Repo == "" {
				l.warn(`helm.valuesFiles: %s is not read, as in Fleet, because helm.chart is not set; set it to "."`, name)
				continue
			}
			if err := mergeValuesFile(helm, fsys, path.Join(l.Location.Dir, name)); err != nil {
				faults = append(faults, l.finding("valuesFiles: %v", err))
			}
		}
		helm.ValuesFiles = nil
	}
	return errors.Join(faults...)
}

// readCharts adds each chart that some cluster may use, with its dependencies.
func (l *Loaded) readCharts(snapshot *source.Snapshot, fetch Fetch) error {
	var faults []error
	for _, helm := range Charts(&l.Spec) {
		spec, dir, remote := source.ParseChart(helm.Repo, helm.Chart, helm.Version)
		local := path.Clean(helm.Chart)
		var err error
		switch {
		case remote && fetch == nil:
			l.Unfetched = true
			l.Files[path.Join(storedChartDir(helm), chartFile)] = []byte("{apiVersion: v2, name: unfetched, version: 0.0.0}")
		case remote:
			var fetched *source.Snapshot
			if fetched, err = fetch(spec); err == nil {
				err = l.Files.addChart(storedChartDir(helm), helm, fetched, cmp.Or(dir, "."), fetch)
			}
		case !fs.ValidPath(local):
			err = l.Files.addChart(storedChartDir(helm), helm, snapshot, path.Join(l.Location.Dir, local), fetch)
		case l.Files.has(local, chartFile):
			err = l.addDependencies(snapshot, local, helm, fetch)
		}
		if err != nil {
			faults = append(faults, fmt.Errorf("%s: chart %s: %w", l.ConfigFile, cmp.Or(helm.Chart, helm.Repo, "."), err))
		}
	}
	return errors.Join(faults...)
}

// addDependencies adds what a chart of the bundle needs in charts/ and does not have there.
func (l *Loaded) addDependencies(snapshot *source.Snapshot, dir string, helm *fleetv1.HelmOptions, fetch Fetch) error {
	if helm.DisableDependencyUpdate {
		return nil
	}
	l.Unfetched = l.Unfetched || fetch == nil && bytes.Contains(l.Files[path.Join(dir, chartFile)], []byte("repository:"))
	whole := Files{}
	if err := whole.addChart(dir, helm, snapshot, path.Join(l.Location.Dir, dir), fetch); err != nil {
		return err
	}
	for name, content := range whole.under(path.Join(dir, "charts")) {
		if _, err := snapshot.Lstat(path.Join(l.Location.Dir, name)); err != nil {
			l.Files[name] = content
		}
	}
	return nil
}

// AddPackedChart stores the chart that helm names, which holds its dependencies, where Fleet does.
func (f Files) AddPackedChart(helm *fleetv1.HelmOptions, snapshot *source.Snapshot) error {
	return f.addChart(storedChartDir(helm), helm, snapshot, ".", nil)
}

func (f Files) addChart(prefix string, helm *fleetv1.HelmOptions, snapshot *source.Snapshot, dir string, fetch Fetch) error {
	if helm.DisableDependencyUpdate {
		fetch = nil
	}
	chart, err := snapshot.Chart(dir, fetch)
	if err != nil {
		return err
	}
	return readTree(chart, ".", prefix, nil, f, new(int64(f.size())))
}

// Charts returns the distinct charts that a bundle's options name, alone or with one customization.
func Charts(spec *fleetv1.BundleSpec) []*fleetv1.HelmOptions {
	var charts []*fleetv1.HelmOptions
	for _, options := range allOptions(spec) {
		helm := mergeHelm(spec.Helm, options.Helm)
		if !slices.ContainsFunc(charts, func(c *fleetv1.HelmOptions) bool { return storedChartDir(c) == storedChartDir(helm) }) {
			charts = append(charts, helm)
		}
	}
	// The top level may give only a repository, and leave the chart to customizations.
	if top := charts[0]; len(charts) > 1 && top.Chart == "" && !strings.HasPrefix(top.Repo, "oci://") && top.Repo != "" {
		return charts[1:]
	}
	return charts
}

const fetchedDir = ".chart/"

// Fetched tells whether a file of a bundle may have come from a chart repository.
func Fetched(name string) bool {
	return strings.HasPrefix(name, fetchedDir) || strings.Contains("/"+name, "/charts/")
}

func storedChartDir(helm *fleetv1.HelmOptions) string {
	return fetchedDir + Digest([]byte(helm.Chart+":"+helm.Repo+":"+helm.Version))
}

// allOptions lists a bundle's own options, then each target's.
func allOptions(spec *fleetv1.BundleSpec) []*fleetv1.BundleDeploymentOptions {
	all := []*fleetv1.BundleDeploymentOptions{&spec.BundleDeploymentOptions}
	for i := range spec.Targets {
		all = append(all, &spec.Targets[i].BundleDeploymentOptions)
	}
	return all
}

// inherit applies what a GitRepo says to one of its bundles. No customization escapes its account or its namespace.
func (l *Loaded) inherit(repo *fleetv1.GitRepoSpec) {
	spec := &l.Spec
	if len(spec.TargetRestrictions) == 0 {
		restrict(spec, orDefaultGroup(repo.Targets))
	}
	for _, options := range allOptions(spec) {
		if repo.ServiceAccount != "" && options.ServiceAccount != "" {
			if options.ServiceAccount != repo.ServiceAccount {
				l.warn("serviceAccount %q is ignored: the GitRepo sets %q", options.ServiceAccount, repo.ServiceAccount)
			}
			options.ServiceAccount = ""
		}
		if repo.TargetNamespace != "" {
			options.TargetNamespace = ""
		}
	}
	spec.ServiceAccount = cmp.Or(repo.ServiceAccount, spec.ServiceAccount)
	spec.TargetNamespace = cmp.Or(repo.TargetNamespace, spec.TargetNamespace)
	spec.ForceSyncGeneration = cmp.Or(repo.ForceSyncGeneration, spec.ForceSyncGeneration)
	spec.Paused = spec.Paused || repo.Paused
	spec.KeepResources = spec.KeepResources || repo.KeepResources
	spec.DeleteNamespace = spec.DeleteNamespace || repo.DeleteNamespace
	if repo.CorrectDrift != nil && repo.CorrectDrift.Enabled {
		spec.CorrectDrift = repo.CorrectDrift
	}
}

func (l *Loaded) finding(format string, args ...any) Finding {
	return Finding{File: l.ConfigFile, Message: fmt.Sprintf(format, args...)}
}

func (l *Loaded) warn(format string, args ...any) {
	l.Warnings = append(l.Warnings, l.finding(format, args...))
}
