package limits

import (
	"archive/tar"
	"bytes"
	"compress/zlib"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/axlefleet/axle/pkg/bundle"
	"github.com/axlefleet/axle/pkg/source"
	"github.com/axlefleet/axle/pkg/source/sourcetest"
)

// The servers here are stand-ins that replay prepared answers: real ones would take minutes to load with this much.

const (
	tooLarge = "limit of 512MiB (--source-max-bytes)"
	tooMany  = "limit of 100000 files (--source-max-files)"
)

func fetched(name, want string, kind source.Kind, handler func() http.HandlerFunc) excess {
	return excess{
		name: name, want: want,
		serve: func(t testing.TB) string { return sourcetest.NewServer(t, handler()).URL + "/app" },
		offer: func(address string) error {
			if kind == source.Artifact {
				address = strings.Replace(address, "http", "oci", 1)
			}
			_, err := source.Fetch(context.Background(), source.Spec{Kind: kind, URL: address, Credentials: source.Credentials{Region: "here", PlainHTTP: true}})
			return err
		},
	}
}

var sources = []excess{
	fetched("git/size", tooLarge, source.Git, func() http.HandlerFunc {
		return serveCommit(nil, slices.Repeat([][]byte{packed(plumbing.BlobObject, make([]byte, mebibyte))}, 513)...)
	}),
	fetched("git/one file", "128 MiB for one file", source.Git, func() http.HandlerFunc {
		return serveCommit(nil, objectHeader(plumbing.BlobObject, 128*mebibyte+1))
	}),
	fetched("git/repeated file", tooLarge, source.Git, func() http.HandlerFunc {
		content := make([]byte, 64*mebibyte)
		return serveCommit(tree(9, "100644", plumbing.ComputeHash(plumbing.BlobObject, content)), packed(plumbing.BlobObject, content))
	}),
	fetched("git/files", tooMany, source.Git, func() http.HandlerFunc {
		return serveCommit(tree(source.DefaultMaxFiles+1, "100644", plumbing.ComputeHash(plumbing.BlobObject, nil)), packed(plumbing.BlobObject, nil))
	}),
	fetched("git/repeated submodules", tooMany, source.Git, func() http.HandlerFunc {
		links := tree(10_000, "160000", plumbing.Hash{1})
		return serveCommit(tree(10_000, "40000", plumbing.ComputeHash(plumbing.TreeObject, links)), packed(plumbing.TreeObject, links))
	}),
	fetched("git/refs", "limit of 64 MiB", source.Git, func() http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			advertise(w, plumbing.Hash{1})
			for i := 0; r.Context().Err() == nil; i++ {
				fmt.Fprint(w, line(fmt.Sprintf("%040x refs/heads/%d\n", 1, i)))
			}
		}
	}),
	fetched("archive/one file", tooLarge, source.Chart, func() http.HandlerFunc { return serveBytes(archive(1, 513)) }),
	fetched("archive/size", tooLarge, source.Chart, func() http.HandlerFunc { return serveBytes(archive(513, 1)) }),
	fetched("archive/files", tooMany, source.Chart, func() http.HandlerFunc { return serveBytes(archive(source.DefaultMaxFiles+1, 0)) }),
	fetched("archive/directories", tooMany, source.Chart, func() http.HandlerFunc {
		return serveBytes(bytes.Repeat(bundle.Compress(bytes.Repeat(header(&tar.Header{Name: "a/b/", Typeflag: tar.TypeDir}), 1000)), 2000))
	}),
	fetched("archive/paths", "bytes of paths (--source-max-files)", source.Chart, func() http.HandlerFunc {
		link := header(&tar.Header{Name: "a/b", Typeflag: tar.TypeSymlink, Linkname: strings.Repeat("x", 4000)})
		return serveBytes(bytes.Repeat(bundle.Compress(bytes.Repeat(link, 100)), 1000))
	}),
	fetched("index/size", "limit of 64 MiB", source.ChartIndex, func() http.HandlerFunc { return serveEncoded(zeros(1000)) }),
	fetched("index/entries", "limit of 3000000 keys", source.ChartIndex, func() http.HandlerFunc {
		return serveBytes([]byte("a: [" + strings.Repeat("1,", 30*mebibyte)))
	}),
	fetched("oci/layer", tooLarge, source.Artifact, func() http.HandlerFunc { return serveArtifact(nil, source.DefaultMaxBytes+1) }),
	fetched("oci/size", tooLarge, source.Artifact, func() http.HandlerFunc { return serveArtifact(archive(513, 1), 0) }),
	fetched("oci/files", tooMany, source.Artifact, func() http.HandlerFunc { return serveArtifact(archive(source.DefaultMaxFiles+1, 0), 0) }),
	fetched("s3/size", tooLarge, source.Bucket, func() http.HandlerFunc { return serveListing(513, mebibyte) }),
	fetched("s3/files", tooMany, source.Bucket, func() http.HandlerFunc { return serveListing(source.DefaultMaxFiles+1, 1) }),
	webhook("size", "request body too large", 13*mebibyte),
	webhook("entries", "ignored", 12*mebibyte),
}

func webhook(name, want string, changes int) excess {
	return excess{name: "webhook/" + name, want: want, offer: func(string) error {
		body, answer := `{"push": {"changes": [`+strings.Repeat("0,", changes)+"0]}}", httptest.NewRecorder()
		source.NewStore(source.Options{}).ServeHTTP(answer, httptest.NewRequest(http.MethodPost, "/", strings.NewReader(body)))
		return errors.New(answer.Body.String())
	}}
}

func serveBytes(content []byte) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(content) } // The client hangs up.
}

func serveEncoded(gzipped []byte) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		serveBytes(gzipped)(w, r)
	}
}

func header(h *tar.Header) []byte {
	var block bytes.Buffer
	must(tar.NewWriter(&block).WriteHeader(h))
	return block.Bytes()
}

// archive is a gzipped tar of files that each hold some mebibytes of zeros.
func archive(files, mebibytes int) []byte {
	var all, headers []byte
	content := zeros(mebibytes)
	for i := range files {
		headers = append(headers, header(&tar.Header{Name: fmt.Sprint("a/", i), Size: int64(mebibytes) * mebibyte})...)
		if mebibytes > 0 || i == files-1 {
			all, headers = append(append(all, bundle.Compress(headers)...), content...), nil
		}
	}
	return all
}

// serveArtifact has one layer, whose size the manifest may overstate.
func serveArtifact(layer []byte, size int) http.HandlerFunc {
	const mediaType = "application/vnd.oci.image.manifest.v1+json"
	manifest := fmt.Appendf(nil, `{"schemaVersion": 2, "mediaType": %q, "layers": [{"digest": "sha256:%x", "size": %d}]}`, mediaType, sha256.Sum256(layer), max(size, len(layer)))
	return func(w http.ResponseWriter, r *http.Request) {
		content := layer
		if !strings.Contains(r.URL.Path, "/blobs/") {
			content = manifest
		}
		w.Header().Set("Content-Type", mediaType)
		w.Header().Set("Content-Length", strconv.Itoa(len(content)))
		w.Header().Set("Docker-Content-Digest", fmt.Sprintf("sha256:%x", sha256.Sum256(content)))
		serveBytes(content)(w, r)
	}
}

func serveListing(objects, size int) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		first, _ := strconv.Atoi(r.FormValue("continuation-token")) // The first page has none.
		next := min(first+1000, objects)
		fmt.Fprintf(w, "<ListBucketResult><IsTruncated>%t</IsTruncated><NextContinuationToken>%d</NextContinuationToken>", next < objects, next)
		for i := first; i < next; i++ {
			fmt.Fprintf(w, "<Contents><Key>%d</Key><ETag>a</ETag><Size>%d</Size></Contents>", i, size)
		}
		fmt.Fprint(w, "</ListBucketResult>")
	}
}

func line(text string) string { return fmt.Sprintf("%04x%s", len(text)+4, text) }

func advertise(w http.ResponseWriter, head plumbing.Hash) {
	w.Header().Set("Content-Type", "application/x-git-upload-pack-advertisement")
	fmt.Fprint(w, line("# service=git-upload-pack\n"), "0000", line(head.String()+" HEAD\x00shallow\n"))
}

// serveCommit is a Git repository of one commit, with its root tree and other packed objects.
func serveCommit(root []byte, objects ...[]byte) http.HandlerFunc {
	commit := fmt.Appendf(nil, "tree %s\nauthor a <a> 0 +0000\ncommitter a <a> 0 +0000\n\n", plumbing.ComputeHash(plumbing.TreeObject, root))
	objects = append(objects, packed(plumbing.CommitObject, commit), packed(plumbing.TreeObject, root))
	pack := append(binary.BigEndian.AppendUint32([]byte("PACK\x00\x00\x00\x02"), uint32(len(objects))), slices.Concat(objects...)...)
	sum := sha1.Sum(pack)
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			serveBytes(slices.Concat([]byte(line("NAK\n")), pack, sum[:]))(w, r)
			return
		}
		advertise(w, plumbing.ComputeHash(plumbing.CommitObject, commit))
		fmt.Fprint(w, "0000")
	}
}

// tree names one object many times.
func tree(entries int, mode string, id plumbing.Hash) (content []byte) {
	for i := range entries {
		content = fmt.Appendf(content, "%s %06d\x00%s", mode, i, id[:])
	}
	return content
}

func objectHeader(kind plumbing.ObjectType, size int) []byte {
	return binary.AppendUvarint([]byte{0x80 | byte(kind)<<4 | byte(size&0xf)}, uint64(size>>4))
}

func packed(kind plumbing.ObjectType, content []byte) []byte {
	object := bytes.NewBuffer(objectHeader(kind, len(content)))
	writer := zlib.NewWriter(object)
	_, err := writer.Write(content)
	must(errors.Join(err, writer.Close()))
	return object.Bytes()
}
