package source

import (
	"errors"
	"io/fs"
	"maps"
	"strings"
	"testing"
	"testing/fstest"

	"pgregory.net/rapid"
)

func snapshotOf(t interface{ Fatal(...any) }, from files) *Snapshot {
	fsys := fstest.MapFS{}
	for name, content := range from {
		fsys[name] = &fstest.MapFile{Data: []byte(content)}
		if target, ok := strings.CutPrefix(content, "-> "); ok {
			fsys[name] = &fstest.MapFile{Data: []byte(target), Mode: fs.ModeSymlink}
		}
	}
	snapshot, err := FromFS(fsys, "test")
	if err != nil {
		t.Fatal(err)
	}
	return snapshot
}

func TestSnapshotIsAFileSystem(t *testing.T) {
	snapshot := snapshotOf(t, files{"a/b.yaml": "b", "a/empty": "", "a/link": "-> ../c", "c": "c", ".git/config": "secret"})
	must(t, fstest.TestFS(snapshot, "a/b.yaml", "a/empty", "a/link", "c"))
	wantFiles(t, snapshot, files{"a/b.yaml": "b", "a/empty": "", "a/link": "-> ../c", "c": "c"})
}

func TestLargeSnapshotLeavesMemory(t *testing.T) {
	want := files{"a": "small", "b": strings.Repeat("large", spoolMemory), "c": "last"}
	snapshot := snapshotOf(t, want)
	if held := len(snapshot.root.child("a").spool.memory); held > 0 {
		t.Errorf("%d bytes are in memory", held)
	}
	wantFiles(t, snapshot, want)
}

func TestLinksDoNotLeaveTheSnapshot(t *testing.T) {
	snapshot := snapshotOf(t, files{
		"file": "x", "absolute": "-> /file", "dir/up": "-> ../../file", "dir/root": "-> ..", "twice": "-> dir/root/../file", "loop": "-> loop",
	})
	for _, name := range []string{"absolute", "dir/up", "twice"} {
		if _, err := snapshot.ReadFile(name); !errors.Is(err, ErrOutside) {
			t.Errorf("%s: got %v, want ErrOutside", name, err)
		}
	}
	_, err := snapshot.ReadFile("loop")
	wantError(t, err, "too many levels")
	_, err = snapshot.ReadFile("../file")
	wantError(t, err, "invalid argument")
	_, err = snapshot.ReadFile("dir/root/file")
	must(t, err)
}

func TestDigestCoversLinkTargets(t *testing.T) {
	digest := func(shared, other string) string {
		sum, err := snapshotOf(t, files{"app/lib": "-> ../lib", "app/self": "-> .", "lib/v": "-> ../shared", "shared": shared, "other": other}).Digest("app")
		must(t, err)
		return sum
	}
	if digest("1", "1") == digest("2", "1") {
		t.Error("a change behind two links kept the digest")
	}
	if digest("1", "1") != digest("1", "2") {
		t.Error("an unrelated change altered the digest")
	}
}

func TestDigestChangesExactlyWithItsDirectory(t *testing.T) {
	tree := rapid.MapOf(rapid.StringMatching(`(d/)?[ab]`), rapid.StringMatching(`[xy]?`))
	rapid.Check(t, func(t *rapid.T) {
		digest := func(inside files) string {
			all := files{"app/keep": "", "outside": rapid.String().Draw(t, "outside")}
			for name, content := range inside {
				all["app/"+name] = content
			}
			sum, err := snapshotOf(t, all).Digest("app")
			if err != nil {
				t.Fatal(err)
			}
			return sum
		}
		a, b := tree.Draw(t, "a"), tree.Draw(t, "b")
		if same := digest(a) == digest(b); same != maps.Equal(a, b) {
			t.Fatalf("same digest: %v", same)
		}
	})
}
