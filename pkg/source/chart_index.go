package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/Masterminds/semver/v3"
	"go.yaml.in/yaml/v3"

	"github.com/axlefleet/axle/pkg/manifest"
)

const (
	maxIndexBytes = 64 << 20
	// maxIndexEntries is more keys and list items than a real index of that size has.
	maxIndexEntries = 3_000_000
	// indexLifetime is how long an index that nobody reads stays in memory.
	indexLifetime = 20 * time.Minute
)

// ChartVersion is an entry of a chart repository's index.
type ChartVersion struct {
	Name, Version string
	// Digest is the SHA-256 of the archive, in hexadecimal.
	Digest   string
	Keywords []string
	URLs     []string
}

// SelectChart returns the chart of that name whose version is exactly version,
// or else the highest that satisfies it as a constraint. As in Helm, an empty
// version is the newest that is not a pre-release.
func SelectChart(charts []ChartVersion, name, version string) (ChartVersion, error) {
	names := map[string]bool{}
	var named []ChartVersion
	var versions []string
	for _, chart := range charts {
		names[chart.Name] = true
		if chart.Name == name {
			named, versions = append(named, chart), append(versions, chart.Version)
		}
	}
	if named == nil {
		return ChartVersion{}, fmt.Errorf("chart %q not found%s", name, suggest(name, slices.Sorted(maps.Keys(names))))
	}
	chosen, err := selectVersion(versions, version)
	if err != nil {
		return ChartVersion{}, fmt.Errorf("chart %s: %w", name, err)
	}
	return named[slices.Index(versions, chosen)], nil
}

func selectVersion(versions []string, want string) (string, error) {
	if slices.Contains(versions, want) {
		return want, nil
	}
	want = cmp.Or(want, "*")
	constraint, err := semver.NewConstraint(want)
	if err != nil {
		return "", fmt.Errorf("version %q is not a version or a semver constraint", want)
	}
	versions = slices.SortedStableFunc(slices.Values(versions), newestFirst)
	for _, candidate := range versions {
		if version, err := semver.NewVersion(candidate); err == nil && constraint.Check(version) {
			return candidate, nil
		}
	}
	if len(versions) == 0 {
		return "", errors.New("there are no versions")
	}
	return "", fmt.Errorf("no version matches %q; the newest is %s", want, versions[0])
}

// newestFirst orders versions, with those that are not semver last.
func newestFirst(a, b string) int {
	va, errA := semver.NewVersion(a)
	vb, errB := semver.NewVersion(b)
	switch {
	case errA == nil && errB == nil:
		return vb.Compare(va)
	case errA == nil:
		return -1
	case errB == nil:
		return 1
	}
	return 0
}

// sharedIndex serves all the charts of one repository, since an index can be
// tens of megabytes.
type sharedIndex struct {
	mu       sync.Mutex
	expiry   *time.Timer
	asked    time.Time
	etag     string
	snapshot *Snapshot
	err      error
}

func (f *fetcher) fetchIndex(ctx context.Context, spec Spec) (*Snapshot, error) {
	arrived := time.Now()
	key := Spec{URL: spec.URL, Credentials: spec.Credentials}
	value, _ := f.indexes.LoadOrStore(key, &sharedIndex{})
	index := value.(*sharedIndex)
	index.mu.Lock()
	defer index.mu.Unlock()
	if index.expiry == nil {
		index.expiry = time.AfterFunc(indexLifetime, func() { f.indexes.Delete(key) })
	}
	index.expiry.Reset(indexLifetime)

	// A request that was sent while this caller waited is fresh enough.
	if !index.asked.After(arrived) {
		index.asked = time.Now()
		index.err = index.refresh(ctx, key, f.limits)
	}
	if index.err != nil {
		return nil, fmt.Errorf("reading index.yaml: %w", index.err)
	}
	return index.snapshot, nil
}

func (i *sharedIndex) refresh(ctx context.Context, spec Spec, l limits) error {
	w, err := openWeb(ctx, spec)
	if err != nil {
		return err
	}
	header := http.Header{}
	if i.etag != "" {
		header.Set("If-None-Match", i.etag)
	}
	response, err := w.do(ctx, http.MethodGet, w.home.JoinPath("index.yaml"), header, nil)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode == http.StatusNotModified && i.snapshot != nil {
		return nil
	}
	text, err := io.ReadAll(&capped{response.Body, maxIndexBytes, fmt.Errorf("it is over the limit of %d MiB", maxIndexBytes>>20)})
	if err != nil {
		return err
	}
	if revision := digestOf(text); i.snapshot == nil || i.snapshot.Revision != revision {
		charts, err := parseIndex(text)
		if err != nil {
			return err
		}
		i.snapshot = newBuilder(l).snapshot(revision)
		i.snapshot.Charts = charts
	}
	i.etag = response.Header.Get("ETag")
	return nil
}

func parseIndex(text []byte) ([]ChartVersion, error) {
	if manifest.Entries(text) > maxIndexEntries {
		return nil, fmt.Errorf("it is over the limit of %d keys and list items", maxIndexEntries)
	}
	var index struct {
		APIVersion string `yaml:"apiVersion"`
		Entries    map[string][]ChartVersion
	}
	// The parser's own message could quote a page that is no index at all.
	if yaml.Unmarshal(text, &index) != nil || index.APIVersion == "" {
		return nil, errors.New("it is not the index of a chart repository")
	}
	var charts []ChartVersion
	for _, name := range slices.Sorted(maps.Keys(index.Entries)) {
		versions := index.Entries[name]
		slices.SortStableFunc(versions, func(a, b ChartVersion) int { return newestFirst(a.Version, b.Version) })
		for _, chart := range versions {
			if chart.Name = name; chart.Version != "" && len(chart.URLs) > 0 {
				charts = append(charts, chart)
			}
		}
	}
	return charts, nil
}
