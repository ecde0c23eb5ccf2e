package source

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/axlefleet/axle/pkg/source/sourcetest"
)

func chartFiles(name, version string) files {
	return files{"Chart.yaml": fmt.Sprintf("apiVersion: v2\nname: %s\nversion: %s\nkeywords: [demo]\n", name, version), "templates/a.yaml": version}
}

func serving(content string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(content)) })
}

func TestChartVersionsInARepositoryAndARegistry(t *testing.T) {
	options := []sourcetest.Option{sourcetest.WithLogin("user", "token"), sourcetest.WithTLS()}
	repository, registry := sourcetest.NewCharts(t, options...), sourcetest.NewRegistry(t, options...)
	publish := func(version string) {
		repository.Add(chartFiles("web", version))
		registry.PushChart("charts/web", chartFiles("web", version))
	}
	for _, version := range []string{"1.9.0", "1.10.0", "2.0.0+build", "3.0.0-rc.1"} {
		publish(version)
	}
	credentials := Credentials{Username: "user", Password: "token", CA: repository.CA}

	for i, address := range []string{repository.URL + "/", "oci://" + registry.Host + "/charts"} {
		at := func(version string) Spec {
			return Spec{Kind: Chart, URL: address, Chart: "web", Version: version, Credentials: credentials}
		}
		for constraint, want := range (files{"": "2.0.0+build", "2.0.0+build": "2.0.0+build", "1.9.0": "1.9.0", "^1.2": "1.10.0", ">=1 <1.10": "1.9.0", ">2.5.0-0": "3.0.0-rc.1"}) {
			snapshot := mustFetch(t, at(constraint))
			wantRevision(t, snapshot, want)
			wantFiles(t, snapshot, chartFiles("web", want))
		}
		wantRefused(t, at("4.x"), `no version matches "4.x"; the newest is 3.0.0-rc.1`)
		wantRefused(t, at("newest"), "not a version or a semver constraint")
		wantRefused(t, Spec{Kind: Chart, URL: address, Chart: "web", Credentials: Credentials{CA: repository.CA}}, "authentication failed")

		f := newFetcher(Options{})
		snapshot := refetch(t, f, at("<1.9.9"), nil)
		downloads := func() int { return repository.Requests(".tgz") + registry.Requests("/blobs/") }
		if before := downloads(); refetch(t, f, at("<1.9.9"), snapshot) != snapshot || downloads() != before {
			t.Errorf("%s: a poll with no change downloaded the chart", address)
		}
		snapshot = refetch(t, f, at("0.x || 1.9.0"), nil)
		next := fmt.Sprintf("0.%d.0", i+1)
		publish(next)
		wantRevision(t, refetch(t, f, at("0.x"), snapshot), next)
	}
	wantRevision(t, mustFetch(t, Spec{Kind: Chart, URL: "oci://" + registry.Host + "/charts/web:1.9.0", Credentials: credentials}), "1.9.0")
	wantRefused(t, Spec{Kind: Chart, URL: repository.URL, Chart: "wbe", Credentials: credentials}, `did you mean "web"?`)
}

func TestChartIndexAndArchive(t *testing.T) {
	repository := sourcetest.NewCharts(t)
	archive := repository.Add(chartFiles("web", "1.0.0"))
	repository.Add(chartFiles("web", "1.1.0"))
	repository.Add(chartFiles("db", "2.0.0"))

	var listed []string
	for _, chart := range mustFetch(t, Spec{Kind: ChartIndex, URL: repository.URL}).Charts {
		listed = append(listed, fmt.Sprint(chart.Name, chart.Version, chart.Keywords))
	}
	if got, want := strings.Join(listed, " "), "db2.0.0[demo] web1.1.0[demo] web1.0.0[demo]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	wantFiles(t, mustFetch(t, Spec{Kind: Chart, URL: archive}), chartFiles("web", "1.0.0"))
}

func TestIndexIsNotTrusted(t *testing.T) {
	indexFor := func(address, digest string) string {
		return sourcetest.NewServer(t, serving(fmt.Sprintf("apiVersion: v1\nentries: {web: [{version: 1.0.0, digest: %q, urls: [%q]}]}", digest, address))).URL
	}
	private := sourcetest.NewCharts(t, sourcetest.WithLogin("user", "token")).Add(chartFiles("web", "1.0.0"))
	public := sourcetest.NewCharts(t).Add(chartFiles("web", "1.0.0"))
	from := func(address string) Spec {
		return Spec{Kind: Chart, URL: address, Chart: "web", Credentials: Credentials{Username: "user", Password: "token"}}
	}

	mustFetch(t, from(indexFor(public, "")))
	wantRefused(t, from(indexFor(private, "")), "chart web 1.0.0: authentication failed")
	wantRefused(t, from(indexFor(public, "0123")), "does not have the digest")
	wantRefused(t, from(indexFor("file://"+t.TempDir(), "")), "unsupported protocol")
	wantRefused(t, from(sourcetest.NewServer(t, serving("<html>")).URL), "not the index of a chart repository")
}

func TestArchivesAreNotTrusted(t *testing.T) {
	for name, want := range (files{"../out": "not a path inside", "web/../../out": "not a path inside", "/out": "not a path inside", "web/large": "limit of 1KiB"}) {
		size := 1
		if name == "web/large" {
			size = 100_000
		}
		server := sourcetest.NewServer(t, serving(string(sourcetest.Archive(t, files{"web/Chart.yaml": "name: web", name: strings.Repeat("0", size)}))))
		_, err := newFetcher(Options{MaxBytes: 1024}).fetch(t.Context(), Spec{Kind: Chart, URL: server.URL}, nil)
		wantError(t, err, want)
	}
}

func TestChartGetsItsDependencies(t *testing.T) {
	repository := sourcetest.NewCharts(t)
	for _, version := range []string{"1.0.0", "1.1.0", "2.0.0"} {
		repository.Add(chartFiles("db", version))
	}
	snapshot := snapshotOf(t, files{
		"app/Chart.yaml": strings.ReplaceAll(`name: app
dependencies:
- {name: db, version: 1.x, repository: URL}
- {name: db, version: 2.x, repository: URL, alias: next}
- {name: lib, repository: "file://../lib"}
- {name: packed, version: 1.0.0, repository: URL}
- {name: unpacked, version: 1.0.0}`, "URL", repository.URL),
		"app/Chart.lock":               "dependencies: [{name: db, version: 1.0.0, repository: " + repository.URL + "}]",
		"app/values.yaml":              "-> ../shared.yaml",
		"app/charts/packed-1.0.0.tgz":  "",
		"app/charts/folder/Chart.yaml": "name: unpacked",
		"lib/Chart.yaml":               "name: lib",
		"shared.yaml":                  "shared",
		"out/Chart.yaml":               `dependencies: [{name: lib, repository: "file://../../lib"}]`,
		"cycle/Chart.yaml":             `dependencies: [{name: cycle, repository: "file://."}]`,
	})

	asked := 0
	_, err := snapshot.Chart("app", func(Spec) (*Snapshot, error) { asked++; return nil, ErrPending })
	if !errors.Is(err, ErrPending) || asked != 2 {
		t.Errorf("got %v after %d requests, want ErrPending after both", err, asked)
	}
	chart, err := snapshot.Chart("./app/", func(spec Spec) (*Snapshot, error) { return Fetch(t.Context(), spec) })
	must(t, err)
	got := contents(t, chart)
	for name, want := range (files{"values.yaml": "shared", "charts/lib/Chart.yaml": "name: lib", "charts/db/templates/a.yaml": "1.0.0", "charts/db-2.0.0/templates/a.yaml": "2.0.0"}) {
		if got[name] != want {
			t.Errorf("%s: got %q, want %q", name, got[name], want)
		}
	}
	for dir, want := range (files{"out": "outside the source", "cycle": "nested over", "missing": "missing/Chart.yaml"}) {
		_, err := snapshot.Chart(dir, nil)
		wantError(t, err, want)
	}
}

func TestParseChart(t *testing.T) {
	for _, c := range []struct {
		repo, chart, dir string
		want             Spec
	}{
		{"", "./chart", "./chart", Spec{}},
		{"", "", "", Spec{}},
		{"https://h.test", "web", ".", Spec{Kind: Chart, URL: "https://h.test", Chart: "web"}},
		{"oci://h.test/web", "", ".", Spec{Kind: Chart, URL: "oci://h.test/web"}},
		{"", "oci://h.test/web", ".", Spec{Kind: Chart, URL: "oci://h.test/web"}},
		{"", "https://h.test//web.tgz?ref=x", ".", Spec{Kind: Chart, URL: "https://h.test//web.tgz?ref=x"}},
		{"", "git::https://h.test/r//charts/web?ref=v1", "charts/web", Spec{Kind: Git, URL: "https://h.test/r", Revision: "v1"}},
		{"", "https://h.test/r.git", ".", Spec{Kind: Git, URL: "https://h.test/r.git"}},
		{"", "git@h.test:org/r//web", "web", Spec{Kind: Git, URL: "git@h.test:org/r"}},
		{"", "github.com/org/r/charts/web?ref=v1", "charts/web", Spec{Kind: Git, URL: "https://github.com/org/r", Revision: "v1"}},
	} {
		spec, dir, remote := ParseChart(c.repo, c.chart, "")
		if spec != c.want || dir != c.dir || remote != (c.want != Spec{}) {
			t.Errorf("%q, %q: got %+v, %q, %v", c.repo, c.chart, spec, dir, remote)
		}
	}
}
