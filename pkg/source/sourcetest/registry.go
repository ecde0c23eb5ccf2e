package sourcetest

import (
	"fmt"
	"io"
	"log"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// Registry is an OCI registry.
type Registry struct {
	*Server
	// Host is its HOST:PORT.
	Host string

	t testing.TB
	// backDoor takes the test's own pushes, with no login and uncounted.
	backDoor string
}

// NewRegistry starts an empty registry.
func NewRegistry(t testing.TB, options ...Option) *Registry {
	t.Helper()
	handler := registry.New(registry.Logger(log.New(io.Discard, "", 0)))
	backDoor := httptest.NewServer(handler)
	t.Cleanup(backDoor.Close)
	r := &Registry{Server: NewServer(t, handler, options...), t: t, backDoor: backDoor.Listener.Addr().String()}
	_, r.Host, _ = strings.Cut(r.URL, "://")
	return r
}

// PushChart packages a chart and pushes it to repository, tagged with its
// version. It returns oci://HOST/REPOSITORY.
func (r *Registry) PushChart(repository string, files map[string]string) string {
	r.t.Helper()
	metadata, archive := packageChart(r.t, files)
	tag := strings.ReplaceAll(fmt.Sprint(metadata["version"]), "+", "_")
	r.push(repository, tag, "application/vnd.cncf.helm.config.v1+json",
		mutate.Addendum{Layer: static.NewLayer(archive, "application/vnd.cncf.helm.chart.content.v1.tar+gzip")})
	return "oci://" + r.Host + "/" + repository
}

// PushArtifact pushes files as one archive and returns the digest.
func (r *Registry) PushArtifact(repository, tag string, files map[string]string) string {
	r.t.Helper()
	return r.push(repository, tag, types.OCIConfigJSON, mutate.Addendum{Layer: static.NewLayer(Archive(r.t, files), types.OCILayer)})
}

// PushFile pushes one file as ORAS does and returns the digest.
func (r *Registry) PushFile(repository, tag, file, content string) string {
	r.t.Helper()
	return r.push(repository, tag, types.OCIConfigJSON, mutate.Addendum{
		Layer:       static.NewLayer([]byte(content), types.OCIUncompressedLayer),
		Annotations: map[string]string{"org.opencontainers.image.title": file},
	})
}

// PushImage pushes a small image and returns the digest.
func (r *Registry) PushImage(repository, tag string) string {
	r.t.Helper()
	return r.PushArtifact(repository, tag, map[string]string{"tag": tag})
}

func (r *Registry) push(repository, tag string, config types.MediaType, layer mutate.Addendum) string {
	r.t.Helper()
	image, err := mutate.Append(mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), config), layer)
	check(r.t, err)
	reference, err := name.NewTag(r.backDoor + "/" + repository + ":" + tag)
	check(r.t, err)
	check(r.t, remote.Write(reference, image))
	digest, err := image.Digest()
	check(r.t, err)
	return digest.String()
}
