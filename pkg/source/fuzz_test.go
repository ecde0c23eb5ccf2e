package source

import (
	"archive/tar"
	"bytes"
	"encoding/hex"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/storage/memory"
)

// These targets call parsers only. None of them opens a connection.

var fuzzLimits = limits{bytes: 1 << 10, files: 4}

// FuzzArchive holds an unpacked archive to its limits, and its links to leading nowhere or to its own files.
func FuzzArchive(f *testing.F) {
	f.Add("a/b", "a/c", "b", 1)
	f.Add("../a", "a", "a/../../b", 2000)
	f.Add("a/b/c", "a/b", ".", 0)
	f.Fuzz(func(t *testing.T, file, link, target string, size int) {
		var archive bytes.Buffer
		w, content := tar.NewWriter(&archive), make([]byte, max(size%2048, 0))
		if w.WriteHeader(&tar.Header{Name: link, Typeflag: tar.TypeSymlink, Linkname: target}) != nil ||
			w.WriteHeader(&tar.Header{Name: file, Size: int64(len(content))}) != nil {
			return
		}
		_, _ = w.Write(content) // A name that ends in a slash takes none.
		b := newBuilder(fuzzLimits)
		if w.Close() != nil || b.unpack(&archive, size%2 == 0) != nil {
			return
		}
		snapshot := b.snapshot("")
		must(t, fs.WalkDir(snapshot, ".", func(name string, _ fs.DirEntry, err error) error {
			if read, err := snapshot.ReadFile(name); err == nil && (len(read) != len(content) || int64(len(read)) > fuzzLimits.bytes) {
				t.Errorf("%q has %d bytes", name, len(read))
			}
			return err
		}))
		_, err := snapshot.Digest(".")
		must(t, err)
	})
}

// FuzzPack holds a server's answer that passes checkPack to unpacking within the limits.
func FuzzPack(f *testing.F) {
	objects := memory.NewStorage()
	var ids []plumbing.Hash
	for _, content := range []string{strings.Repeat("a line\n", 60), strings.Repeat("a line\n", 61)} {
		blob := &plumbing.MemoryObject{}
		blob.SetType(plumbing.BlobObject)
		_, err := blob.Write([]byte(content))
		must(f, err)
		id, err := objects.SetEncodedObject(blob)
		must(f, err)
		ids = append(ids, id)
	}
	answer := bytes.NewBufferString("0008NAK\n")
	_, err := packfile.NewEncoder(answer, objects, false).Encode(ids, 10)
	must(f, err)
	f.Add(answer.Bytes())
	f.Fuzz(func(t *testing.T, data []byte) {
		answer := bytes.NewBuffer(data)
		if skipNegotiation(answer) != nil {
			return
		}
		p := &pack{spool: &spool{memory: answer.Bytes(), size: int64(answer.Len())}}
		if checkPack(answer, fuzzLimits, 1) != nil || p.index() != nil {
			return
		}
		var total int64
		for id, size := range p.sizes {
			if object, err := p.Get(id); err == nil && object.Size() != size {
				t.Errorf("an object of %d bytes was measured at %d", object.Size(), size)
			}
			total += size
		}
		if total > fuzzLimits.bytes {
			t.Errorf("it unpacks to %d bytes", total)
		}
	})
}

// FuzzRefs holds the branch that is asked for to resolving to that branch or to nothing.
func FuzzRefs(f *testing.F) {
	id := hex.EncodeToString(bytes.Repeat([]byte{1}, 20))
	f.Add([]byte("003a"+id+" HEAD\x00shallow\n003d"+id+" refs/heads/main\n0000"), "main")
	f.Fuzz(func(t *testing.T, data []byte, branch string) {
		refs, err := readRefs(bytes.NewReader(data))
		if err != nil {
			return
		}
		target, err := resolve(refs, Spec{Branch: branch})
		if want, listed := refs.References[branchPrefix+branch]; listed && branch != "" && (err != nil || target.tip != want) {
			t.Errorf("got %v, %v; want %s", target, err, want)
		}
	})
}

// FuzzAddress holds a Git URL to a known scheme and a path that is no option, and a chart's folder to being relative.
func FuzzAddress(f *testing.F) {
	for _, seed := range []string{"git@git.test:org/app.git", "git::https://git.test/app//charts/a?ref=v1", "ssh://git.test:22/a", "oci://registry.test/a", "a:-b"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, address string) {
		if u, err := parseGitURL(address); err == nil {
			if !slices.Contains([]string{"http", "https", "ssh"}, u.Scheme) || strings.HasPrefix(u.Path, "-") || !SameRepository(address, address) {
				t.Errorf("got %#v", u)
			}
		}
		if spec, dir, remote := ParseChart("", address, ""); remote && (spec.Kind == "" || strings.HasPrefix(dir, "/")) {
			t.Errorf("got %+v in %q", spec, dir)
		}
	})
}

// FuzzIndex holds every chart that an index lists to being one that can be selected and downloaded.
func FuzzIndex(f *testing.F) {
	f.Add([]byte("apiVersion: v1\nentries:\n  a:\n  - {version: 1.0.0-rc.1, urls: [a.tgz]}\n  - {version: 1.10, urls: [b.tgz]}\n  - ~\n  b: [{version: x}]\n"), "^1")
	f.Fuzz(func(t *testing.T, text []byte, constraint string) {
		charts, _ := parseIndex(text)
		for _, chart := range charts {
			if got, err := SelectChart(charts, chart.Name, chart.Version); err != nil || got.Version != chart.Version || len(got.URLs) == 0 {
				t.Errorf("selecting %+v gave %+v, %v", chart, got, err)
			}
			if got, err := SelectChart(charts, chart.Name, constraint); err == nil && got.Name != chart.Name {
				t.Errorf("selecting %s gave %+v", chart.Name, got)
			}
		}
	})
}

// FuzzWebhook holds a sender who lacks the secret to never being believed.
func FuzzWebhook(f *testing.F) {
	f.Add([]byte(`{"ref": "refs/heads/main", "repository": {"clone_url": "https://git.test/a"}}`), "X-GitHub-Event", "X-Hub-Signature-256", "sha256=")
	f.Add([]byte(`payload=%7B%22push%22:%7B%22changes%22:[%7B%22new%22:1%7D]%7D%7D`), "X-Hook-UUID", "X-Hook-UUID", "{}")
	f.Fuzz(func(t *testing.T, body []byte, event, header, proof string) {
		const secret = "7d1c0a9e"
		request := httptest.NewRequest(http.MethodPost, "/", nil)
		request.Header.Set(event, "push")
		request.Header.Set(header, proof)
		push, err := parsePush(request, body)
		if err != nil || strings.Contains(proof, secret) {
			return
		}
		if slices.Contains(push.refs, "") || push.authentic(WebhookSecrets{Any: secret}) || push.authentic(WebhookSecrets{GitLab: secret}) {
			t.Errorf("a push of %q was believed, or has an empty ref", push.refs)
		}
	})
}
