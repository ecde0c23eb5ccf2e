package source

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
)

const ociScheme = "oci://"

var (
	archiveName = regexp.MustCompile(`\.(tgz|tar\.gz|tar)$`)
	gitShortcut = regexp.MustCompile(`^(github\.com|gitlab\.com|bitbucket\.org)/([^/]+/[^/]+)/*(.*)$`)
)

// ParseChart reads the ways to name a chart that Fleet has: a name in a
// repository, an oci:// address in either field, the URL of an archive, or a Git
// URL with an optional //DIR and ?ref=REVISION. The chart is at dir in the
// snapshot of spec. Anything else is not remote, and dir is chart itself.
func ParseChart(repo, chart, version string) (spec Spec, dir string, remote bool) {
	if spec, dir, ok := parseGitChart(chart); ok {
		return spec, dir, true
	}
	switch {
	case strings.Contains(chart, "://"):
		return Spec{Kind: Chart, URL: chart, Version: version}, ".", true
	case repo != "":
		return Spec{Kind: Chart, URL: repo, Chart: chart, Version: version}, ".", true
	}
	return Spec{}, chart, false
}

func parseGitChart(chart string) (spec Spec, dir string, ok bool) {
	address, forced := strings.CutPrefix(chart, "git::")
	address, rawQuery, _ := strings.Cut(address, "?")
	query, _ := url.ParseQuery(rawQuery) // What parses is enough to find ref.
	if !forced && archiveName.MatchString(address) {
		return Spec{}, "", false
	}

	scheme := 0
	if i := strings.Index(address, "://"); i >= 0 {
		scheme = i + len("://")
	}
	repository, dir, hasDir := strings.Cut(address[scheme:], "//")
	repository = address[:scheme] + repository
	if m := gitShortcut.FindStringSubmatch(repository); m != nil {
		if forced = true; hasDir {
			repository = "https://" + repository
		} else {
			repository, dir = "https://"+m[1]+"/"+m[2], m[3]
		}
	}
	u, err := parseGitURL(repository)
	if !forced && (err != nil || u.Scheme != "ssh" && !hasDir && !query.Has("ref") && !strings.HasSuffix(u.Path, ".git")) {
		return Spec{}, "", false
	}
	return Spec{Kind: Git, URL: repository, Revision: query.Get("ref")}, cleanDir(dir), true
}

func (f *fetcher) fetchChart(ctx context.Context, spec Spec, previous *Snapshot) (*Snapshot, error) {
	if strings.HasPrefix(spec.URL, ociScheme) {
		return f.fetchRegistryChart(ctx, spec, previous)
	}
	w, err := openWeb(ctx, spec)
	if err != nil {
		return nil, err
	}
	if spec.Chart == "" {
		return f.downloadChart(ctx, w, w.home, "")
	}

	index, err := f.fetchIndex(ctx, spec)
	if err != nil {
		return nil, err
	}
	chart, err := SelectChart(index.Charts, spec.Chart, spec.Version)
	if err != nil {
		return nil, err
	}
	digest := strings.TrimPrefix(chart.Digest, "sha256:")
	if previous != nil && previous.origin == digest {
		return previous, nil
	}
	address, err := w.home.JoinPath("/").Parse(chart.URLs[0])
	if err != nil {
		return nil, fmt.Errorf("chart %s %s has an invalid URL in the index", chart.Name, chart.Version)
	}
	if address.RawQuery == "" && sameOrigin(w.home, address) {
		address.RawQuery = w.home.RawQuery // It may be an access signature.
	}
	var snapshot *Snapshot
	if strings.HasPrefix(chart.URLs[0], ociScheme) {
		// Indexes disagree on whether such an entry's digest is the archive's or the manifest's; the registry's is checked.
		listed := Spec{Kind: Chart, URL: chart.URLs[0], Version: chart.Version, Credentials: spec.Credentials.forRegistry(w.home, address.Host)}
		snapshot, err = f.fetchRegistryChart(ctx, listed, previous)
	} else {
		snapshot, err = f.downloadChart(ctx, w, address, digest)
	}
	if err != nil {
		return nil, fmt.Errorf("chart %s %s: %w", chart.Name, chart.Version, err)
	}
	return snapshot, nil
}

// forRegistry is what a registry that home's index names may have of the credentials that were given for home.
func (c Credentials) forRegistry(home *url.URL, host string) Credentials {
	if !c.PlainHTTP && sameOrigin(home, &url.URL{Scheme: "https", Host: host}) {
		return c
	}
	// A Docker configuration names its own hosts.
	return Credentials{DockerConfig: c.DockerConfig, CA: c.CA, InsecureSkipVerify: c.InsecureSkipVerify, PlainHTTP: c.PlainHTTP, Proxy: c.Proxy}
}

func (f *fetcher) downloadChart(ctx context.Context, w *web, address *url.URL, wantDigest string) (*Snapshot, error) {
	// Otherwise net/http unzips an archive that is labelled as gzip-encoded.
	response, err := w.do(ctx, http.MethodGet, address, http.Header{"Accept-Encoding": {"identity"}}, nil)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.ContentLength > f.limits.bytes {
		return nil, f.limits.tooLarge()
	}
	h := sha256.New()
	snapshot, err := f.unpackChart(io.TeeReader(f.limits.cap(response.Body), h))
	if err != nil {
		return nil, err
	}
	snapshot.origin = hex.EncodeToString(h.Sum(nil))
	if wantDigest != "" && snapshot.origin != wantDigest {
		return nil, errors.New("the archive does not have the digest that the index gives")
	}
	return snapshot, nil
}

func (f *fetcher) unpackChart(archive io.Reader) (*Snapshot, error) {
	b := newBuilder(f.limits)
	if err := b.unpack(archive, true); err != nil {
		b.spool.discard()
		return nil, fmt.Errorf("reading the chart's archive: %w", err)
	}
	snapshot := b.snapshot("")
	metadata, err := snapshot.chartMetadata(".")
	if err != nil {
		return nil, err
	}
	snapshot.Revision = metadata.Version
	return snapshot, nil
}
