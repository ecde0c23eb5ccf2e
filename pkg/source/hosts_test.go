package source

import (
	"fmt"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/axlefleet/axle/pkg/source/sourcetest"
)

// The servers in this file stand in for hosted services, each in one habit that the programs used elsewhere lack.

func serveFunc(t *testing.T, handler http.HandlerFunc) *sourcetest.Server {
	return sourcetest.NewServer(t, handler)
}

func TestAHostThatAsksForAPauseGetsIt(t *testing.T) {
	for _, c := range []struct {
		status      int
		header      string
		poll, least time.Duration
	}{
		{http.StatusTooManyRequests, "600", time.Second, 10 * time.Minute},
		{http.StatusTooManyRequests, "", time.Second, time.Minute},
		{http.StatusForbidden, time.Now().Add(time.Hour).UTC().Format(http.TimeFormat), time.Second, 30 * time.Minute},
		{http.StatusServiceUnavailable, "999999999", time.Second, time.Hour},
		{http.StatusUnauthorized, "", time.Minute, loginRetry},
	} {
		host := serveFunc(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", c.header)
			w.WriteHeader(c.status)
		})
		for _, spec := range []Spec{
			{Kind: Git, URL: host.URL + "/a"}, {Kind: Chart, URL: host.URL, Chart: "a"}, {Kind: Bucket, URL: host.URL + "/apps"},
			{Kind: Chart, URL: strings.Replace(host.URL, "http", "oci", 1) + "/app"},
		} {
			_, err := Fetch(t.Context(), spec)
			e := &entry{err: err, users: map[*use]struct{}{{interval: c.poll}: {}}}
			if pause, _ := e.pause(); pause < c.least || pause > 2*longestWait {
				t.Errorf("%s after %d with Retry-After %q: the pause is %s (%v)", spec.Kind, c.status, c.header, pause, err)
			}
		}
	}
}

func TestASignInPageIsARefusedLogin(t *testing.T) {
	host := serveFunc(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.WriteHeader(http.StatusNonAuthoritativeInfo)
	})
	wantRefused(t, Spec{Kind: Git, URL: host.URL + "/org/p/_git/r"}, "authentication failed")
}

func chartAt(version string) files {
	return files{"Chart.yaml": "{apiVersion: v2, name: app, version: " + version + "}"}
}

func TestRegistryVersionsAreReadAsHelmReadsThem(t *testing.T) {
	registry := sourcetest.NewRegistry(t)
	address := registry.PushChart("app", chartAt("1.2.0+build"))
	registry.PushImage("app", "20260101")
	for _, spec := range []Spec{{URL: address}, {URL: address, Version: "1.2.0_build"}, {URL: address + ":1.2.0+build", Version: "1.x"}} {
		spec.Kind = Chart
		wantRevision(t, mustFetch(t, spec), "1.2.0+build")
	}
	wantRefused(t, Spec{Kind: Chart, URL: address + ":1.2.0_build", Version: "2.0.0"}, `is not version "2.0.0"`)
}

func TestARegistryNeedNotSendTheDigest(t *testing.T) {
	registry := sourcetest.NewRegistry(t)
	registry.PushChart("app", chartAt("1.0.0"))
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: registry.Host})
	proxy.ModifyResponse = func(response *http.Response) error {
		response.Header.Del("Docker-Content-Digest")
		return nil
	}
	wantRevision(t, mustFetch(t, Spec{Kind: Chart, URL: strings.Replace(sourcetest.NewServer(t, proxy).URL, "http", "oci", 1) + "/app"}), "1.0.0")
}

func TestAnIndexMayPointIntoARegistry(t *testing.T) {
	listing := func(address string) Spec {
		index := serveFunc(t, func(w http.ResponseWriter, _ *http.Request) {
			_, _ = fmt.Fprintf(w, `{apiVersion: v1, entries: {app: [{version: 1.0.0, urls: ["%s:1.0.0"]}]}}`, address)
		})
		return Spec{Kind: Chart, URL: index.URL, Chart: "app", Credentials: Credentials{Username: "user", Password: "token"}}
	}
	f, spec := newFetcher(Options{}), listing(sourcetest.NewRegistry(t).PushChart("app", chartAt("1.0.0")))
	snapshot := refetch(t, f, spec, nil)
	wantRevision(t, snapshot, "1.0.0")
	if refetch(t, f, spec, snapshot) != snapshot {
		t.Error("a poll with no change made a snapshot")
	}
	// The index's login is not for the registry.
	wantRefused(t, listing(sourcetest.NewRegistry(t, sourcetest.WithLogin("user", "token")).PushChart("app", chartAt("1.0.0"))), "authentication failed")
}

// regionalBucket is in eu-west-1 and, as under a policy of only ListBucket and GetObject, will not say so when asked.
func regionalBucket(t *testing.T, listed, served files) Spec {
	host := serveFunc(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Query().Has("location"):
			http.Error(w, "<Error><Code>AccessDenied</Code></Error>", http.StatusForbidden)
		case !strings.Contains(r.Header.Get("Authorization"), "/eu-west-1/"):
			http.Error(w, "<Error><Code>AuthorizationHeaderMalformed</Code><Region>eu-west-1</Region></Error>", http.StatusBadRequest)
		case r.URL.Query().Has("list-type"):
			var contents strings.Builder
			for name, content := range listed {
				fmt.Fprintf(&contents, "<Contents><Key>%s</Key><ETag>e</ETag><Size>%d</Size></Contents>", name, len(content))
			}
			_, _ = fmt.Fprintf(w, "<ListBucketResult>%s</ListBucketResult>", &contents)
		default:
			w.Header().Set("Last-Modified", time.Now().UTC().Format(http.TimeFormat))
			_, _ = fmt.Fprint(w, served[strings.TrimPrefix(r.URL.Path, "/apps/")])
		}
	})
	return Spec{Kind: Bucket, URL: host.URL + "/apps", Credentials: Credentials{Username: "key", Password: "secret"}}
}

func TestABucketInAnotherRegion(t *testing.T) {
	objects := files{"dir": "", "dir/": "", "dir/a.yaml": "a: 1", "empty": ""}
	wantFiles(t, mustFetch(t, regionalBucket(t, objects, objects)), files{"dir/a.yaml": "a: 1", "empty": ""})
	wantRefused(t, regionalBucket(t, objects, files{"dir/a.yaml": "a: 100"}), "size that the listing gives")
}
