package payload

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
)

var errAbsent = errors.New("absent")

func from(chunks []*axlev1.Payload) func(string) (*axlev1.Payload, error) {
	return func(name string) (*axlev1.Payload, error) {
		if i := slices.IndexFunc(chunks, func(c *axlev1.Payload) bool { return c.Name == name }); i >= 0 {
			return chunks[i], nil
		}
		return nil, errAbsent
	}
}

func pack(t interface{ Fatal(...any) }, files Files) *Archive {
	archive, err := Pack(files)
	if err != nil {
		t.Fatal(err)
	}
	return archive
}

func TestAnyFilesComeBackUnderTheSameDigest(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		files := rapid.MapOf(rapid.StringMatching(`[a-zé ]{1,120}(/[a-z]{1,120}){0,2}`), rapid.SliceOf(rapid.Byte())).Draw(t, "files")
		archive := pack(t, files)
		got, err := Unpack(archive.Digest, from(archive.Chunks()))
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(files, got, cmpopts.EquateEmpty()); diff != "" {
			t.Fatal(diff)
		}
		if again := pack(t, got); again.Digest != archive.Digest {
			t.Fatalf("digest %s became %s", archive.Digest, again.Digest)
		}
	})
}

func TestLargePayloadIsChunkedAndVerified(t *testing.T) {
	noise := make([]byte, 3*chunkSize)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	archive := pack(t, Files{"noise": noise})
	chunks := archive.Chunks()
	if got, err := Unpack(archive.Digest, from(chunks)); err != nil || len(chunks) != 4 || !bytes.Equal(got["noise"], noise) {
		t.Fatalf("%d chunks, error %v", len(chunks), err)
	}
	if _, err := Unpack(archive.Digest, from(chunks[:3])); !errors.Is(err, errAbsent) {
		t.Errorf("without a chunk: %v", err)
	}
	chunks[1].Spec.Data = chunks[2].Spec.Data
	if _, err := Unpack(archive.Digest, from(chunks)); !errors.Is(err, ErrInvalid) {
		t.Errorf("with a wrong chunk: %v", err)
	}
	chunks[0].Spec.Chunks = maxChunks + 1
	if _, err := Unpack(archive.Digest, from(chunks)); !errors.Is(err, errTooLarge) {
		t.Errorf("with too many chunks: %v", err)
	}
}

func TestRefusesWhatIsOverALimitOrOutside(t *testing.T) {
	many := Files{}
	for i := range MaxFiles + 1 {
		many[fmt.Sprint(i)] = nil
	}
	for want, files := range map[string]Files{"file limit": many, "size limit": {"a": make([]byte, MaxSize+1)}, "not clean": {"../a": nil}} {
		if _, err := Pack(files); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	for _, header := range []tar.Header{{Name: "../a"}, {Name: "a", Typeflag: tar.TypeSymlink, Linkname: "b"}} {
		var buf bytes.Buffer
		w := tar.NewWriter(&buf)
		if err := errors.Join(w.WriteHeader(&header), w.Close()); err != nil {
			t.Fatal(err)
		}
		sum := sha256.Sum256(buf.Bytes())
		archive := &Archive{Digest: hex.EncodeToString(sum[:]), tar: buf.Bytes()}
		if _, err := Unpack(archive.Digest, from(archive.Chunks())); !errors.Is(err, ErrInvalid) {
			t.Errorf("entry %s: %v", header.Name, err)
		}
	}
}
