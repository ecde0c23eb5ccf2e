package appsub

import (
	"crypto/sha1" //nolint:gosec // Shortens names as existing releases have them.
	"errors"
	"fmt"
	"io/fs"
	"path"

	"github.com/Masterminds/semver/v3"
	"sigs.k8s.io/yaml"

	appsv1 "github.com/axlefleet/axle/apis/apps/v1"
	"github.com/axlefleet/axle/pkg/payload"
	"github.com/axlefleet/axle/pkg/source"
)

const (
	chartFile = "Chart.yaml"

	helmNameLimit  = 53
	maxReleaseName = 31
	suffixLength   = 5
)

// SelectCharts returns the entries of a repository's index that a Subscription takes: at least one.
func SelectCharts(sub *appsv1.Subscription, index []source.ChartVersion) ([]source.ChartVersion, error) {
	f, err := newFilter(sub)
	if err != nil {
		return nil, err
	}
	charts := f.charts(index)
	if len(charts) > 0 {
		return charts, nil
	}
	if f.name != "" && sub.Spec.PackageFilter != nil {
		// This error says which versions there are.
		if _, err := source.SelectChart(index, f.name, sub.Spec.PackageFilter.Version); err != nil {
			return nil, err
		}
	}
	return nil, fmt.Errorf("no chart matches spec.name %q and spec.packageFilter", f.name)
}

// RepositoryChart packs a chart that was fetched by itself, with Chart.yaml at its root.
func RepositoryChart(sub *appsv1.Subscription, files fs.FS) (Chart, error) {
	f, err := newFilter(sub)
	if err != nil {
		return Chart{}, err
	}
	entry, err := describeChart(files, ".")
	if err != nil {
		return Chart{}, err
	}
	// The name, version and digest chose what was fetched. A registry has no index, so keywords are known only now.
	if !(filter{matcher: matcher{selector: f.selector}}).takesChart(entry, nil) {
		return Chart{}, fmt.Errorf("the keywords of chart %s %s do not match spec.packageFilter.labelSelector", entry.Name, entry.Version)
	}
	return packChart(entry, files)
}

// describeChart reads the chart in dir as an index would list it, with dir as its URL.
func describeChart(files fs.FS, dir string) (source.ChartVersion, error) {
	file := path.Join(dir, chartFile)
	text, err := fs.ReadFile(files, file)
	if err != nil {
		return source.ChartVersion{}, err
	}
	var entry source.ChartVersion
	if err := yaml.Unmarshal(text, &entry); err != nil {
		return entry, fmt.Errorf("%s: %w", file, err)
	}
	if entry.Name == "" {
		return entry, errors.New(file + ": name is missing")
	}
	if _, err := semver.NewVersion(entry.Version); err != nil {
		return entry, fmt.Errorf("%s: version %q: %w", file, entry.Version, err)
	}
	entry.URLs = []string{dir}
	return entry, nil
}

func packChart(entry source.ChartVersion, chart fs.FS) (Chart, error) {
	archive, err := payload.PackFS(chart)
	if err != nil {
		return Chart{}, fmt.Errorf("chart %s: %w", entry.Name, err)
	}
	return Chart{Name: entry.Name, Version: entry.Version, Archive: archive}, nil
}

// releaseName is the chart's alias, or its name made unique to the Subscription.
func releaseName(sub *appsv1.Subscription, chart string) string {
	name := chart
	if id := sub.Identity(); len(id) >= suffixLength {
		name += "-" + id[:suffixLength]
	}
	for _, overrides := range sub.Spec.PackageOverrides {
		if overrides.PackageName == chart && overrides.PackageAlias != "" {
			name = overrides.PackageAlias
		}
	}
	if len(name) <= maxReleaseName {
		return name
	}
	return fmt.Sprintf("%s-%x", name[:maxReleaseName-suffixLength-1], sha1.Sum([]byte(name)))[:maxReleaseName] //nolint:gosec // As above.
}
