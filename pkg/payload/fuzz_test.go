package payload

import (
	"bytes"
	"errors"
	"maps"
	"testing"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
)

// FuzzRoundTrip holds what Pack accepts to coming back whole, and a damaged chunk to giving the same files or ErrInvalid.
func FuzzRoundTrip(f *testing.F) {
	f.Add("a/b.yaml", []byte("a: 1"), uint(20), int32(1))
	f.Add("é\n/../"+string(bytes.Repeat([]byte("long"), 50)), []byte{}, uint(0), int32(-1))
	f.Fuzz(func(t *testing.T, name string, content []byte, damaged uint, count int32) {
		files := Files{name: content, "other": nil}
		archive, err := Pack(files)
		if err != nil || len(content) > chunkSize/2 {
			return
		}
		chunk := archive.Chunks()[0]
		get := func(string) (*axlev1.Payload, error) { return chunk, nil }
		if got, err := Unpack(archive.Digest, get); err != nil || !maps.EqualFunc(got, files, bytes.Equal) {
			t.Fatalf("got %q, %v", got, err)
		}
		chunk.Spec.Data[damaged%uint(len(chunk.Spec.Data))]++
		chunk.Spec.Chunks = count
		if got, err := Unpack(archive.Digest, get); !errors.Is(err, ErrInvalid) && !maps.EqualFunc(got, files, bytes.Equal) {
			t.Fatalf("a damaged chunk gave %q, %v", got, err)
		}
	})
}

// FuzzUntar starts behind the digest, which only shows that the hub wrote the archive.
func FuzzUntar(f *testing.F) {
	archive, err := Pack(Files{"a/b": []byte("c"), "é": nil})
	if err != nil {
		f.Fatal(err)
	}
	f.Add(archive.tar)
	f.Fuzz(func(t *testing.T, data []byte) {
		files, _ := untar(data)
		for name, content := range files {
			if !validPath(name) || len(content) > len(data) {
				t.Fatalf("%q of %d bytes", name, len(content))
			}
		}
	})
}
