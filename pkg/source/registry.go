package source

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
)

var chartMediaTypes = []string{"application/vnd.cncf.helm.chart.content.v1.tar+gzip", "application/tar+gzip"}

// registry is one repository of an OCI registry.
type registry struct {
	repository name.Repository
	// pinned is the tag or digest that the URL itself names, if any.
	pinned name.Reference
	puller *remote.Puller
}

func openRegistry(ctx context.Context, spec Spec) (*registry, error) {
	c := spec.Credentials
	options, scheme := []name.Option{name.WithDefaultTag("")}, "https"
	if c.PlainHTTP {
		options, scheme = append(options, name.Insecure), "http"
	}
	reference, err := name.ParseReference(asTag(path.Join(strings.TrimPrefix(spec.URL, ociScheme), spec.Chart)), options...)
	if err != nil {
		return nil, errors.New("not a registry address such as oci://HOST/NAME")
	}
	r := &registry{repository: reference.Context()}
	if reference.Identifier() != "" {
		r.pinned = reference
	}

	login, err := c.registryLogin(r.repository)
	if err != nil {
		return nil, err
	}
	w, err := newWeb(ctx, &url.URL{Scheme: scheme, Host: r.repository.RegistryStr()}, c)
	if err != nil {
		return nil, err
	}
	w.authorization = c.AuthHeader // The library answers challenges with the rest.
	r.puller, err = remote.NewPuller(
		remote.WithAuth(login),
		remote.WithTransport(registryTransport{w, c.PlainHTTP}),
		remote.WithRetryBackoff(remote.Backoff{Steps: 1}), // The Store retries.
		remote.WithRetryStatusCodes(),
	)
	return r, err
}

// registryTransport stops the library from falling back to plain HTTP, and so
// sending a password in the clear, just because an address is private.
type registryTransport struct {
	*web
	plainHTTP bool
}

func (t registryTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	host := r.URL.Hostname()
	if r.URL.Scheme == "http" && !t.plainHTTP && host != "localhost" && !net.ParseIP(host).IsLoopback() {
		return nil, errors.New("plain HTTP is not allowed for this registry")
	}
	return t.web.RoundTrip(r)
}

// registryLogin prefers the Docker configuration's most specific entry.
func (c Credentials) registryLogin(repository name.Repository) (authn.Authenticator, error) {
	var config struct{ Auths map[string]authn.AuthConfig }
	if c.DockerConfig != "" && json.Unmarshal([]byte(c.DockerConfig), &config) != nil {
		return nil, errors.New("the Docker configuration is not a valid .dockerconfigjson")
	}
	login, longest := authn.AuthConfig{Username: c.Username, Password: c.Password}, -1
	for _, key := range slices.Sorted(maps.Keys(config.Auths)) {
		host, scope, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(key, "https://"), "http://"), "/")
		if scope = strings.TrimSuffix(scope, "/"); scope == "v1" || scope == "v2" {
			scope = ""
		}
		named, err := name.NewRegistry(host)
		inScope := scope == "" || strings.HasPrefix(repository.RepositoryStr()+"/", scope+"/")
		if err == nil && named.RegistryStr() == repository.RegistryStr() && inScope && len(scope) > longest {
			login, longest = config.Auths[key], len(scope)
		}
	}
	if login == (authn.AuthConfig{}) {
		return authn.Anonymous, nil
	}
	return authn.FromConfig(login), nil
}

// registryError drops the body that the library quotes.
func registryError(doing string, err error) error {
	var answer *transport.Error
	if errors.As(err, &answer) {
		err = statusError(answer.StatusCode)
	}
	return fmt.Errorf("%s: %w", doing, err)
}

func (r *registry) tags(ctx context.Context, l limits) ([]string, error) {
	lister, err := r.puller.Lister(ctx, r.repository)
	if err != nil {
		return nil, registryError("listing tags", err)
	}
	var tags []string
	for lister.HasNext() {
		page, err := lister.Next(ctx)
		if err != nil {
			return nil, registryError("listing tags", err)
		}
		if tags = append(tags, page.Tags...); len(tags) > l.files {
			return nil, &LimitError{flagMaxFiles, fmt.Sprintf("%d tags", l.files)}
		}
	}
	slices.Sort(tags)
	return tags, nil
}

// A tag has "_" where its version has "+".
func asTag(version string) string { return strings.ReplaceAll(version, "+", "_") }
func asVersion(tag string) string { return strings.ReplaceAll(tag, "_", "+") }

// version finds the tag for a version or a constraint.
func (r *registry) version(ctx context.Context, want string, l limits) (name.Reference, error) {
	want = asVersion(want)
	if _, err := semver.StrictNewVersion(want); err != nil {
		tags, err := r.tags(ctx, l)
		if err != nil {
			return nil, err
		}
		var versions []string
		for _, tag := range tags {
			// As in Helm, a version has three parts. A date or a build's number would otherwise be the highest of all.
			version := asVersion(tag)
			if _, err := semver.StrictNewVersion(strings.TrimPrefix(version, "v")); err == nil || version == want {
				versions = append(versions, version)
			}
		}
		if want, err = selectVersion(versions, want); err != nil {
			return nil, err
		}
	}
	return r.tag(asTag(want))
}

// checkPin refuses a version that the tag in the URL would override.
func (r *registry) checkPin(want string) error {
	if tag, tagged := r.pinned.(name.Tag); tagged && want != "" {
		if _, err := selectVersion([]string{asVersion(tag.TagStr())}, asVersion(want)); err != nil {
			return fmt.Errorf("the URL's tag %s is not version %q; remove one of them", tag.TagStr(), want)
		}
	}
	return nil
}

func (r *registry) tag(tag string) (name.Reference, error) {
	if _, err := name.NewTag(r.repository.Name() + ":" + tag); err != nil {
		return nil, fmt.Errorf("%q is not a valid tag", tag)
	}
	return r.repository.Tag(tag), nil
}

// resolveImage returns the registry of spec and the digest that spec selects. It
// asks with HEAD, which registries do not count as a pull.
func (f *fetcher) resolveImage(ctx context.Context, spec Spec) (*registry, name.Digest, error) {
	r, err := openRegistry(ctx, spec)
	if err != nil {
		return nil, name.Digest{}, err
	}
	reference := r.pinned
	switch {
	case spec.Tag != "":
		reference, err = r.tag(spec.Tag)
	case reference != nil:
		err = r.checkPin(spec.Version)
	case spec.Version != "" || spec.Kind == Chart:
		reference, err = r.version(ctx, spec.Version, f.limits)
	default:
		reference, err = r.tag(name.DefaultTag)
	}
	if err != nil {
		return nil, name.Digest{}, err
	}
	descriptor, err := r.describe(ctx, reference)
	if err != nil {
		return nil, name.Digest{}, registryError("looking up "+reference.Identifier(), err)
	}
	return r, r.repository.Digest(descriptor.Digest.String()), nil
}

// describe reads the manifest itself only from a registry whose answer to HEAD lacks the digest or the length.
func (r *registry) describe(ctx context.Context, reference name.Reference) (*v1.Descriptor, error) {
	descriptor, err := r.puller.Head(ctx, reference)
	if err == nil || !strings.Contains(err.Error(), "response did not include") {
		return descriptor, err
	}
	manifest, err := r.puller.Get(ctx, reference)
	if err != nil {
		return nil, err
	}
	return &manifest.Descriptor, nil
}

func (r *registry) layers(ctx context.Context, digest name.Digest, l limits) ([]v1.Descriptor, error) {
	descriptor, err := r.puller.Get(ctx, digest)
	if err != nil {
		return nil, registryError("reading the manifest", err)
	}
	var manifest v1.Manifest
	if err := json.Unmarshal(descriptor.Manifest, &manifest); err != nil || len(manifest.Layers) == 0 {
		return nil, errors.New("the manifest has no layers")
	}
	room := l.bytes
	for _, layer := range manifest.Layers {
		if room -= layer.Size; layer.Size < 0 || room < 0 {
			return nil, l.tooLarge()
		}
	}
	return manifest.Layers, nil
}

// read passes a layer to use, which must read to the end to have it verified.
func (r *registry) read(ctx context.Context, descriptor v1.Descriptor, use func(io.Reader) error) error {
	layer, err := r.puller.Layer(ctx, r.repository.Digest(descriptor.Digest.String()))
	if err != nil {
		return registryError("reading a layer", err)
	}
	content, err := layer.Compressed()
	if err != nil {
		return registryError("reading a layer", err)
	}
	defer func() { _ = content.Close() }()
	return use(&capped{content, descriptor.Size, errors.New("a layer is larger than its manifest says")})
}

func (f *fetcher) fetchRegistryChart(ctx context.Context, spec Spec, previous *Snapshot) (snapshot *Snapshot, err error) {
	r, digest, err := f.resolveImage(ctx, spec)
	if err != nil || previous != nil && previous.origin == digest.DigestStr() {
		return previous, err
	}
	layers, err := r.layers(ctx, digest, f.limits)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(layers, isChartLayer)
	if i < 0 {
		return nil, errors.New("the artifact is not a Helm chart")
	}
	err = r.read(ctx, layers[i], func(content io.Reader) error {
		if snapshot, err = f.unpackChart(content); err == nil {
			snapshot.origin = digest.DigestStr()
		}
		return err
	})
	return snapshot, err
}

func isChartLayer(layer v1.Descriptor) bool {
	return slices.Contains(chartMediaTypes, string(layer.MediaType))
}

func (f *fetcher) fetchArtifact(ctx context.Context, spec Spec, previous *Snapshot) (*Snapshot, error) {
	r, digest, err := f.resolveImage(ctx, spec)
	if err != nil || previous != nil && previous.origin == digest.DigestStr() {
		return previous, err
	}
	layers, err := r.layers(ctx, digest, f.limits)
	if err != nil {
		return nil, err
	}
	b := newBuilder(f.limits)
	for _, layer := range layers {
		if err := r.read(ctx, layer, func(content io.Reader) error { return b.layer(layer, content) }); err != nil {
			b.spool.discard()
			return nil, err
		}
	}
	return b.snapshot(digest.DigestStr()), nil
}

// layer adds an archive, or a single file as ORAS pushes one.
func (b *builder) layer(layer v1.Descriptor, content io.Reader) error {
	title := layer.Annotations["org.opencontainers.image.title"]
	if title == "" || strings.HasSuffix(string(layer.MediaType), "gzip") {
		return b.unpack(content, false)
	}
	if err := b.file(path.Clean(title), layer.Size, content); err != nil {
		return err
	}
	_, err := io.Copy(io.Discard, content)
	return err
}

func (f *fetcher) fetchTags(ctx context.Context, spec Spec) (*Snapshot, error) {
	r, err := openRegistry(ctx, spec)
	if err != nil {
		return nil, err
	}
	tags, err := r.tags(ctx, f.limits)
	if err != nil {
		return nil, err
	}
	snapshot := newBuilder(f.limits).snapshot(digestOf([]byte(strings.Join(tags, " "))))
	snapshot.Tags = tags
	return snapshot, nil
}

func (f *fetcher) fetchDigest(ctx context.Context, spec Spec) (*Snapshot, error) {
	_, digest, err := f.resolveImage(ctx, spec)
	if err != nil {
		return nil, err
	}
	return newBuilder(f.limits).snapshot(digest.DigestStr()), nil
}
