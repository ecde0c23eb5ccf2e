package delivery

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	workv1 "open-cluster-management.io/api/work/v1"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/payload"
)

const (
	// maxInlineBytes is what a ManifestWork may hold.
	maxInlineBytes = 500 << 10
	// maxInlineObjects leaves room within etcd's 1.5 MiB for the status, which takes about 700 bytes for each.
	maxInlineObjects = 1000
)

// Content is what a cluster is to run. It must not change once it has been in a Plan.
// It is encoded once, so share a pointer between the clusters, and the passes, of one owner.
type Content struct {
	// Objects travel inline, or as a Release when they are too large for that.
	Objects []*unstructured.Unstructured
	// Work holds ManifestWork options. Manifests in it go before Objects.
	Work workv1.ManifestWorkSpec
	// Policy is how the agent treats the objects and manifests.
	Policy *axlev1.ApplyPolicy
	// Releases are rendered on the cluster.
	Releases []Release

	once sync.Once
	body *body
	err  error
}

// Release is a chart or another set of files that the agent renders.
type Release struct {
	// Name must be unique on a cluster, across all owners.
	Name string
	// Spec is complete but for its Payload.
	Spec axlev1.ReleaseSpec
	// Files are stored once on the hub, however many clusters and owners use them.
	Files *payload.Archive
}

// body is content as it goes on the wire, and as history keeps it.
type body struct {
	Spec json.RawMessage `json:"spec"`
	// SpecHash is kept on the work, whose spec the cache drops.
	SpecHash string   `json:"specHash"`
	Policy   string   `json:"policy,omitempty"`
	Payloads []string `json:"payloads,omitempty"`
	// Confined content goes only to an agent that honours Policy.
	Confined bool `json:"confined,omitempty"`

	archives []*payload.Archive

	stockOnce sync.Once
	stock     *body
	stockErr  error
}

func (b *body) id() string {
	if b.Policy == "" {
		return b.SpecHash
	}
	return digest(b.SpecHash, b.Policy)
}

// encode gives the content's wire form. Manifests that are too large become a Release called name.
func (c *Content) encode(name string) (*body, error) {
	c.once.Do(func() { c.body, c.err = c.build(name) })
	return c.body, c.err
}

func (c *Content) build(name string) (*body, error) {
	spec, releases := c.Work, c.Releases
	manifests, size, err := c.manifests()
	if err != nil {
		return nil, err
	}
	if size > maxInlineBytes || len(manifests) > maxInlineObjects {
		release, err := c.spill(name, manifests)
		if err != nil {
			return nil, err
		}
		manifests, releases = nil, append([]Release{release}, releases...)
	}
	b, policy := &body{}, axlev1.WorkPolicy{}
	for _, release := range releases {
		raw, err := release.manifest()
		if err != nil {
			return nil, err
		}
		manifests = append(manifests, workv1.Manifest{RawExtension: runtime.RawExtension{Raw: raw}})
		policy.Releases = append(policy.Releases, release.Name)
		b.Payloads, b.archives = append(b.Payloads, release.Files.Digest), append(b.archives, release.Files)
	}
	if len(manifests) == 0 {
		return nil, errors.New("there is nothing to deliver, and empty content never removes anything")
	}
	spec.Workload.Manifests = manifests
	if b.Spec, err = json.Marshal(spec); err != nil {
		return nil, err
	}
	b.SpecHash = digest(string(b.Spec))
	if c.Policy == nil {
		return b, nil
	}
	policy.ApplyPolicy = *c.Policy
	text, err := json.Marshal(policy)
	b.Policy, b.Confined = string(text), confines(c.Policy)
	return b, err
}

// manifests encodes and checks the inline objects.
func (c *Content) manifests() (manifests []workv1.Manifest, size int, err error) {
	manifests = slices.Clone(c.Work.Workload.Manifests)
	for _, obj := range c.Objects {
		manifests = append(manifests, workv1.Manifest{RawExtension: runtime.RawExtension{Object: obj}})
	}
	seen := map[string]bool{}
	for i, manifest := range manifests {
		raw, err := json.Marshal(manifest.RawExtension)
		if err != nil {
			return nil, 0, fmt.Errorf("manifest %d: %w", i, err)
		}
		var obj unstructured.Unstructured
		if err := json.Unmarshal(raw, &obj.Object); err != nil {
			return nil, 0, fmt.Errorf("manifest %d: %w", i, err)
		}
		kind := obj.GroupVersionKind().GroupKind()
		key := kind.String() + "/" + obj.GetNamespace() + "/" + obj.GetName()
		switch {
		case kind.Group == axlev1.GroupVersion.Group && kind.Kind == axlev1.ReleaseKind:
			return nil, 0, fmt.Errorf("the content holds Release %s, and only the hub may write a Release", obj.GetName())
		case obj.GetName() == "":
			return nil, 0, fmt.Errorf("manifest %d (%s) has no metadata.name", i, kind.Kind)
		case seen[key]:
			return nil, 0, fmt.Errorf("the content holds %s %s twice", kind.Kind, obj.GetName())
		}
		seen[key], size = true, size+len(raw)
		manifests[i] = workv1.Manifest{RawExtension: runtime.RawExtension{Raw: raw}}
	}
	return manifests, size, nil
}

// spill turns manifests into a Release that treats them as a ManifestWork would.
func (c *Content) spill(name string, manifests []workv1.Manifest) (Release, error) {
	if c.Work.Executor != nil || c.Work.DeleteOption != nil || len(c.Work.ManifestConfigs) > 0 {
		return Release{}, fmt.Errorf("the manifests exceed the limit of %d KiB or %d objects for a ManifestWork with an executor, a deleteOption or manifestConfigs",
			maxInlineBytes>>10, maxInlineObjects)
	}
	files := payload.Files{}
	for i, manifest := range manifests {
		files[fmt.Sprintf("%06d.json", i)] = manifest.Raw
	}
	archive, err := payload.Pack(files)
	release := Release{Name: name, Files: archive}
	if c.Policy != nil {
		release.Spec.Policy = *c.Policy
	}
	if release.Spec.Policy.Adoption == "" {
		release.Spec.Policy.Adoption = axlev1.AdoptionAdopt
	}
	if release.Spec.Policy.Update == "" {
		release.Spec.Policy.Update = axlev1.UpdateReplace
	}
	return release, err
}

func (r Release) manifest() ([]byte, error) {
	r.Spec.Payload = r.Files.Digest
	return json.Marshal(axlev1.Release{
		TypeMeta:   metav1.TypeMeta{APIVersion: axlev1.GroupVersion.String(), Kind: axlev1.ReleaseKind},
		ObjectMeta: metav1.ObjectMeta{Name: r.Name},
		Spec:       r.Spec,
	})
}

// digest is a hash of parts, short enough for an annotation and too long to collide.
func digest(parts ...string) string {
	hash := sha256.New()
	for _, part := range parts {
		_, _ = fmt.Fprintf(hash, "%d:%s", len(part), part)
	}
	return hex.EncodeToString(hash.Sum(nil)[:16])
}
