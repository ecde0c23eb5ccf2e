// Package payload packs files into Payload objects and back. The same files
// always give the same digest, whatever compresses them.
package payload

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
)

const (
	// MaxSize is the limit on one payload, uncompressed.
	MaxSize = 128 << 20
	// MaxFiles is the limit on the files in one payload.
	MaxFiles = 100_000

	// chunkSize keeps a chunk that does not compress under etcd's limit in base64.
	// Chunks are cut before compression, so any two hubs' chunks fit together.
	chunkSize = 768 << 10
	maxChunks = MaxSize/chunkSize + 1

	tarBlock = 512
)

// ErrInvalid marks a payload that no retry can make readable.
var ErrInvalid = errors.New("invalid payload")

// Files maps clean, relative, slash-separated paths to contents.
type Files = map[string][]byte

// Archive is a packed set of files.
type Archive struct {
	// Digest is the hex SHA-256 that a Release names.
	Digest string
	tar    []byte
}

// Pack archives files. It is cheap: nothing is compressed until Chunks.
func Pack(files Files) (*Archive, error) {
	if len(files) > MaxFiles {
		return nil, fmt.Errorf("%d files exceed the payload file limit of %d", len(files), MaxFiles)
	}
	size := 2 * tarBlock
	for _, content := range files {
		size += tarBlock + (len(content)+tarBlock-1)/tarBlock*tarBlock
	}
	if size > MaxSize {
		return nil, errTooLarge
	}
	buf := bytes.NewBuffer(make([]byte, 0, size)) // Only long names take more.
	w := tar.NewWriter(buf)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if !validPath(name) {
			return nil, fmt.Errorf("file %q: the path is not clean and relative", name)
		}
		content := files[name]
		if buf.Len()+len(content) > MaxSize {
			return nil, errTooLarge
		}
		if err := w.WriteHeader(&tar.Header{Name: name, Size: int64(len(content)), Mode: 0o644}); err != nil {
			return nil, fmt.Errorf("packing %s: %w", name, err)
		}
		if _, err := w.Write(content); err != nil {
			return nil, fmt.Errorf("packing %s: %w", name, err)
		}
	}
	if err := w.Close(); err != nil {
		return nil, fmt.Errorf("packing: %w", err)
	}
	if buf.Len() > MaxSize {
		return nil, errTooLarge
	}
	sum := sha256.Sum256(buf.Bytes())
	return &Archive{Digest: hex.EncodeToString(sum[:]), tar: buf.Bytes()}, nil
}

var errTooLarge = fmt.Errorf("the files exceed the payload size limit of %d MiB", MaxSize>>20)

// Chunks returns the objects to store on the hub. Create the first, which is
// named by the digest, last: then its presence shows that the payload is whole.
func (a *Archive) Chunks() []*axlev1.Payload {
	parts := slices.Collect(slices.Chunk(a.tar, chunkSize))
	chunks := make([]*axlev1.Payload, len(parts))
	w := gzip.NewWriter(nil)
	for i, part := range parts {
		var buf bytes.Buffer
		w.Reset(&buf)
		// Writes to a bytes.Buffer cannot fail.
		_, _ = w.Write(part)
		_ = w.Close()
		chunks[i] = &axlev1.Payload{
			ObjectMeta: metav1.ObjectMeta{
				Name:   chunkName(a.Digest, i),
				Labels: map[string]string{axlev1.PayloadDigestLabel: a.Digest[:validation.LabelValueMaxLength]},
			},
			Spec: axlev1.PayloadSpec{Chunks: int32(len(parts)), Size: int64(len(a.tar)), Data: buf.Bytes()},
		}
	}
	return chunks
}

// Files returns what was packed. The contents are the archive's own, and must not be changed.
func (a *Archive) Files() (Files, error) { return untar(a.tar) }

// Unpack reads the payload with the given digest through get, and verifies it.
// An error is either get's or ErrInvalid.
func Unpack(digest string, get func(name string) (*axlev1.Payload, error)) (Files, error) {
	var archive bytes.Buffer
	for i, total := 0, 1; i < total; i++ {
		chunk, err := get(chunkName(digest, i))
		if err != nil {
			return nil, err
		}
		if i == 0 {
			total = int(chunk.Spec.Chunks)
			if total > maxChunks || chunk.Spec.Size > MaxSize {
				return nil, fmt.Errorf("%w: %w", ErrInvalid, errTooLarge)
			}
			archive.Grow(int(max(chunk.Spec.Size, 0)) + bytes.MinRead)
		}
		if err := inflate(&archive, chunk.Spec.Data); err != nil {
			return nil, fmt.Errorf("%w: chunk %d: %w", ErrInvalid, i, err)
		}
	}
	if sum := sha256.Sum256(archive.Bytes()); hex.EncodeToString(sum[:]) != digest {
		return nil, fmt.Errorf("%w: its content does not match its digest", ErrInvalid)
	}
	files, err := untar(archive.Bytes())
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	return files, nil
}

func inflate(to *bytes.Buffer, data []byte) error {
	r, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return err
	}
	n, err := to.ReadFrom(io.LimitReader(r, chunkSize+1))
	if n > chunkSize {
		return fmt.Errorf("it unpacks to more than %d bytes", chunkSize)
	}
	return err
}

// untar returns slices of archive, so that a large payload is in memory once.
func untar(archive []byte) (Files, error) {
	files := Files{}
	rest := bytes.NewReader(archive)
	for r := tar.NewReader(rest); ; {
		header, err := r.Next()
		if errors.Is(err, io.EOF) {
			return files, nil
		}
		if err != nil {
			return nil, err
		}
		if header.Typeflag != tar.TypeReg || !validPath(header.Name) || header.Size > int64(rest.Len()) {
			return nil, fmt.Errorf("%q is not a plain file inside the payload", header.Name)
		}
		if len(files) == MaxFiles {
			return nil, fmt.Errorf("it exceeds the payload file limit of %d", MaxFiles)
		}
		start := len(archive) - rest.Len()
		files[header.Name] = slices.Clip(archive[start : start+int(header.Size)])
	}
}

func validPath(name string) bool { return name != "." && fs.ValidPath(name) }

func chunkName(digest string, i int) string {
	if i == 0 {
		return digest
	}
	return digest + "-" + strconv.Itoa(i)
}
