package source

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"golang.org/x/sync/errgroup"
)

// bucket is a folder of an S3 bucket.
type bucket struct {
	client       minio.Core
	name, prefix string
}

type bucketObject struct {
	name, etag string
	size       int64
}

func (o bucketObject) originID() [20]byte {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %d", o.etag, o.size))
	return [20]byte(sum[:])
}

func openBucket(ctx context.Context, spec Spec) (*bucket, error) {
	w, err := openWeb(ctx, spec)
	if err != nil {
		return nil, err
	}
	w.authorization = "" // The library signs each request instead.
	// An object stored with a gzip encoding must arrive at its listed size.
	w.own.DisableCompression, w.foreign.DisableCompression = true, true
	name, folder, _ := strings.Cut(strings.Trim(w.home.Path, "/"), "/")
	if name == "" {
		return nil, errors.New("the URL names no bucket; its form is https://ENDPOINT/BUCKET")
	}
	// With no key the bucket is read anonymously, never with the hub's own role.
	client, err := minio.NewCore(w.home.Host, &minio.Options{
		Creds:     credentials.NewStaticV4(spec.Credentials.Username, spec.Credentials.Password, ""),
		Secure:    w.home.Scheme == "https",
		Region:    spec.Credentials.Region,
		Transport: w,
		// A key that may not ask for the bucket's region learns it from a refused try. The Store does the other retries.
		MaxRetries: 2,
	})
	if err != nil {
		return nil, err
	}
	prefix := strings.TrimLeft(path.Join("/", folder, spec.Prefix)+"/", "/")
	return &bucket{client: *client, name: name, prefix: prefix}, nil
}

func (f *fetcher) fetchBucket(ctx context.Context, spec Spec, previous *Snapshot) (*Snapshot, error) {
	source, err := openBucket(ctx, spec)
	if err != nil {
		return nil, err
	}
	objects, err := source.list(ctx, f.limits)
	if err != nil {
		return nil, err
	}
	revision := digestOf(fmt.Appendf(nil, "%#v", objects))
	if previous != nil && previous.origin == revision {
		return previous, nil
	}

	b := newBuilder(f.limits)
	var adding sync.Mutex
	downloads, ctx := errgroup.WithContext(ctx)
	downloads.SetLimit(parallelDownloads)
	for _, object := range objects {
		downloads.Go(func() error {
			buffer := &spool{}
			defer buffer.discard()
			content := previous.holds(object)
			if content == nil {
				if err := source.download(ctx, object, buffer); err != nil {
					return bucketError("reading "+object.name, err)
				}
				content = buffer.reader()
			}
			adding.Lock()
			defer adding.Unlock()
			if err := b.file(object.name, object.size, content); err != nil {
				return err
			}
			b.nodes[object.name].originID = object.originID()
			return nil
		})
	}
	if err := downloads.Wait(); err != nil {
		b.spool.discard()
		return nil, err
	}
	return b.snapshot(revision), nil
}

// holds returns the content of an object that has not changed, or nil.
func (s *Snapshot) holds(object bucketObject) io.Reader {
	if s == nil {
		return nil
	}
	held, err := s.find("open", object.name, false)
	if err != nil || held.originID != object.originID() {
		return nil
	}
	return held.open()
}

// list reads every page, and refuses a bucket that is too large before any download.
func (b *bucket) list(ctx context.Context, l limits) ([]bucketObject, error) {
	var objects []bucketObject
	room := l.bytes
	for object := range b.client.ListObjectsIter(ctx, b.name, minio.ListObjectsOptions{Prefix: b.prefix, Recursive: true}) {
		switch room -= object.Size; {
		case object.Err != nil:
			return nil, bucketError("listing bucket "+b.name, object.Err)
		case room < 0:
			return nil, l.tooLarge()
		case strings.HasSuffix(object.Key, "/"): // A console's marker for a folder.
		case len(objects) == l.files:
			return nil, l.tooMany()
		default:
			objects = append(objects, bucketObject{strings.TrimPrefix(object.Key, b.prefix), object.ETag, object.Size})
		}
	}
	// The library ends a cancelled listing silently, and a partial one would prune.
	return withoutMarkers(objects), ctx.Err()
}

// withoutMarkers drops the empty objects by which some tools mark a folder, under its name and with no slash.
func withoutMarkers(objects []bucketObject) []bucketObject {
	folders := map[string]bool{}
	for _, object := range objects {
		for dir := path.Dir(object.name); !folders[dir]; dir = path.Dir(dir) {
			folders[dir] = true
		}
	}
	return slices.DeleteFunc(objects, func(object bucketObject) bool { return object.size == 0 && folders[object.name] })
}

func (b *bucket) download(ctx context.Context, object bucketObject, to io.Writer) error {
	var options minio.GetObjectOptions
	if err := options.SetMatchETag(object.etag); err != nil {
		return err
	}
	content, _, _, err := b.client.GetObject(ctx, b.name, b.prefix+object.name, options)
	if err != nil {
		return err
	}
	defer func() { _ = content.Close() }()
	// A server may ignore the ETag, or unzip what it stores. Cut to the listed size, a manifest could still parse.
	n, err := io.Copy(to, io.LimitReader(content, object.size+1))
	if err == nil && n != object.size {
		return errors.New("it does not have the size that the listing gives")
	}
	return err
}

// bucketError keeps the code of a server's answer and drops its free text.
func bucketError(doing string, err error) error {
	var answer minio.ErrorResponse
	if errors.As(err, &answer) && answer.StatusCode != 0 {
		return fmt.Errorf("%s: %.40s: %w", doing, answer.Code, statusError(answer.StatusCode))
	}
	return fmt.Errorf("%s: %w", doing, err)
}
