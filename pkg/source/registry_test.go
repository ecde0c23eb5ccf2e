package source

import (
	"fmt"
	"slices"
	"testing"

	"github.com/axlefleet/axle/pkg/source/sourcetest"
)

func TestArtifacts(t *testing.T) {
	registry := sourcetest.NewRegistry(t)
	address := "oci://" + registry.Host + "/app"
	old := registry.PushArtifact("app", "1.0.0", files{"./dir/a.yaml": "old"})
	registry.PushFile("app", "latest", "b.yaml", "file")
	registry.PushFile("app", "escape", "../b.yaml", "file")

	for _, spec := range []Spec{{URL: address, Tag: "1.0.0"}, {URL: address, Version: "1.x"}, {URL: address + "@" + old}} {
		spec.Kind = Artifact
		snapshot := mustFetch(t, spec)
		wantRevision(t, snapshot, old)
		wantFiles(t, snapshot, files{"dir/a.yaml": "old"})
	}
	wantFiles(t, mustFetch(t, Spec{Kind: Artifact, URL: address}), files{"b.yaml": "file"})
	wantRefused(t, Spec{Kind: Artifact, URL: address, Tag: "escape"}, "not a path inside")
	wantRefused(t, Spec{Kind: Artifact, URL: address, Tag: "2"}, "looking up 2: not found")
	wantRefused(t, Spec{Kind: Artifact, URL: address, Tag: "../x"}, "not a valid tag")
	wantRefused(t, Spec{Kind: Chart, URL: address}, "not a Helm chart")

	before := registry.Requests("/blobs/")
	_, err := newFetcher(Options{MaxBytes: 10}).fetch(t.Context(), Spec{Kind: Artifact, URL: address, Tag: "1.0.0"}, nil)
	if !isLimit(err) || registry.Requests("/blobs/") != before {
		t.Errorf("got %v, want a refusal before any download", err)
	}
}

func TestImageTagsAndDigest(t *testing.T) {
	registry := sourcetest.NewRegistry(t, sourcetest.WithLogin("user", "token"))
	registry.PushImage("org/app", "b")
	digest := registry.PushImage("org/app", "a")
	loginFor := func(scope string) Credentials {
		return Credentials{DockerConfig: fmt.Sprintf(`{"auths": {%q: {"auth": "dXNlcjp0b2tlbg=="}}}`, scope)}
	}
	image := registry.Host + "/org/app"

	if tags := mustFetch(t, Spec{Kind: ImageTags, URL: image, Credentials: loginFor(registry.URL + "/v1/")}).Tags; !slices.Equal(tags, []string{"a", "b"}) {
		t.Errorf("got tags %v", tags)
	}
	wantRevision(t, mustFetch(t, Spec{Kind: ImageDigest, URL: image + ":b", Tag: "a", Credentials: loginFor(registry.Host + "/org")}), digest)
	for _, scope := range []string{"other.invalid", registry.Host + "/or"} {
		wantRefused(t, Spec{Kind: ImageTags, URL: image, Credentials: loginFor(scope)}, "authentication failed")
	}
}
