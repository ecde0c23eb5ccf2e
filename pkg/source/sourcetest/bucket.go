package sourcetest

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/util/wait"
)

const bucketName = "apps"

// Bucket is an S3 bucket, served by SeaweedFS.
type Bucket struct {
	*Server
	// URL is the endpoint followed by the bucket.
	URL string
	// AccessKeyID and SecretAccessKey are the only key that it accepts.
	AccessKeyID, SecretAccessKey string

	t      testing.TB
	client *minio.Client
}

// NewBucket starts SeaweedFS with one empty bucket, which takes some seconds.
// It skips the test if the weed program is not installed.
func NewBucket(t testing.TB, options ...Option) *Bucket {
	t.Helper()
	b := &Bucket{t: t, AccessKeyID: "test-key", SecretAccessKey: "test-secret"}
	endpoint := b.startSeaweed()
	b.Server = NewServer(t, httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: endpoint}), options...)
	b.URL = b.Server.URL + "/" + bucketName

	var err error
	b.client, err = minio.New(endpoint, &minio.Options{Creds: credentials.NewStaticV4(b.AccessKeyID, b.SecretAccessKey, ""), Region: "us-east-1", MaxRetries: 1})
	check(t, err)
	check(t, b.retry(func(ctx context.Context) error {
		return b.client.MakeBucket(ctx, bucketName, minio.MakeBucketOptions{})
	}))
	return b
}

func (b *Bucket) startSeaweed() (endpoint string) {
	b.t.Helper()
	weed, err := exec.LookPath("weed")
	if err != nil {
		b.t.Skip("the weed program (SeaweedFS) is not installed")
	}
	dir := b.t.TempDir()
	identities := fmt.Sprintf(`{"identities": [{"name": "test", "actions": ["Admin"], "credentials": [{"accessKey": %q, "secretKey": %q}]}]}`, b.AccessKeyID, b.SecretAccessKey)
	check(b.t, os.WriteFile(filepath.Join(dir, "s3.json"), []byte(identities), 0o600))

	args := []string{
		"-logtostderr", "server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-master.peers=none",
		"-master.volumeSizeLimitMB=64", "-volume.max=32", "-filer.localSocket=filer.sock",
		"-s3", "-s3.ip.bind=127.0.0.1", "-s3.config=s3.json", "-s3.port.iceberg=0", "-s3.localSocket=s3.sock",
	}
	// The listeners are held until all are chosen, so that no two ports are the same.
	var listeners []net.Listener
	for _, flag := range []string{"master.port", "master.port.grpc", "volume.port", "volume.port.grpc", "filer.port", "filer.port.grpc", "s3.port.grpc", "s3.port"} {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		check(b.t, err)
		listeners, endpoint = append(listeners, listener), listener.Addr().String()
		args = append(args, fmt.Sprintf("-%s=%d", flag, listener.Addr().(*net.TCPAddr).Port))
	}
	for _, listener := range listeners {
		check(b.t, listener.Close())
	}

	command := exec.Command(weed, args...)
	command.Dir, command.Env = dir, []string{"HOME=" + dir, "TMPDIR=" + dir}
	var log strings.Builder
	command.Stderr = &log
	check(b.t, command.Start())
	b.t.Cleanup(func() {
		_ = command.Process.Kill()
		_ = command.Wait() // It reports the kill.
		// SeaweedFS puts a socket for each gRPC port here, whatever TMPDIR says.
		for _, listener := range listeners {
			sockets, _ := filepath.Glob(fmt.Sprintf("/tmp/seaweedfs-*-grpc-%d.sock", listener.Addr().(*net.TCPAddr).Port))
			for _, socket := range sockets {
				check(b.t, os.Remove(socket))
			}
		}
		if b.t.Failed() {
			b.t.Logf("SeaweedFS logged:\n%s", &log)
		}
	})
	return endpoint
}

// Put writes objects, by key.
func (b *Bucket) Put(objects map[string]string) {
	b.t.Helper()
	var uploads errgroup.Group
	uploads.SetLimit(8)
	for key, content := range objects {
		uploads.Go(func() error {
			return b.retry(func(ctx context.Context) error {
				_, err := b.client.PutObject(ctx, bucketName, key, strings.NewReader(content), int64(len(content)), minio.PutObjectOptions{})
				return err
			})
		})
	}
	check(b.t, uploads.Wait())
}

// Remove deletes an object.
func (b *Bucket) Remove(key string) {
	b.t.Helper()
	check(b.t, b.retry(func(ctx context.Context) error {
		return b.client.RemoveObject(ctx, bucketName, key, minio.RemoveObjectOptions{})
	}))
}

// retry repeats a write, since SeaweedFS fails some for a while after it starts.
func (b *Bucket) retry(write func(context.Context) error) error {
	var last error
	err := wait.PollUntilContextTimeout(b.t.Context(), 100*time.Millisecond, 2*time.Minute, true, func(ctx context.Context) (bool, error) {
		last = write(ctx)
		return last == nil, nil
	})
	return cmp.Or(last, err)
}
