package source

import (
	"io/fs"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

type files = map[string]string

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func mustFetch(t testing.TB, spec Spec) *Snapshot {
	t.Helper()
	return refetch(t, newFetcher(Options{}), spec, nil)
}

func refetch(t testing.TB, f *fetcher, spec Spec, previous *Snapshot) *Snapshot {
	t.Helper()
	snapshot, err := f.fetch(t.Context(), spec, previous)
	must(t, err)
	return snapshot
}

func wantError(t testing.TB, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got error %v, want one with %q", err, text)
	}
}

func wantRefused(t testing.TB, spec Spec, text string) {
	t.Helper()
	_, err := Fetch(t.Context(), spec)
	wantError(t, err, text)
}

// contents shows a symbolic link as "-> TARGET".
func contents(t testing.TB, snapshot *Snapshot) files {
	t.Helper()
	found := files{}
	must(t, fs.WalkDir(snapshot, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if target, err := snapshot.ReadLink(name); err == nil {
			found[name] = "-> " + target
			return nil
		}
		content, err := snapshot.ReadFile(name)
		found[name] = string(content)
		return err
	}))
	return found
}

func wantFiles(t testing.TB, snapshot *Snapshot, want files) {
	t.Helper()
	if diff := cmp.Diff(want, contents(t, snapshot)); diff != "" {
		t.Errorf("files (-want +got):\n%s", diff)
	}
}

func wantRevision(t testing.TB, snapshot *Snapshot, want string) {
	t.Helper()
	if snapshot.Revision != want {
		t.Errorf("got revision %s, want %s", snapshot.Revision, want)
	}
}
