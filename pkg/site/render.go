package site

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/axlefleet/axle/apis/siteconfig/v1alpha1"
	"github.com/axlefleet/axle/pkg/template"
)

// maxSiteSteps bounds all the templates of a site together, as each may run once for every node.
const maxSiteSteps = 5 * template.MaxSteps

// Inputs is what rendering needs besides the site.
type Inputs struct {
	// Templates holds the ConfigMaps that exist. A default set stands in for one that does not.
	Templates map[v1alpha1.Reference]*Templates
	// ReleaseImage is that of the site's ClusterImageSet.
	ReleaseImage string
	// ExtraKinds widens the allow list, Kinds.
	ExtraKinds []schema.GroupKind
	// Memo may be nil.
	Memo Memo
}

// Action is what a site asks for an object.
type Action int

// The actions.
const (
	Apply Action = iota
	Suppress
	Prune
)

// Object is one rendered object.
type Object struct {
	*unstructured.Unstructured
	Key    Key
	Wave   int
	Action Action
	// Digest changes when the object should be applied again.
	Digest string
	// Volatile is set if its template prints something else at each run, so that it cannot be compared with what exists.
	Volatile bool
}

// Rendering is everything that a site's templates produce.
type Rendering struct {
	// Objects are sorted by wave, kind, namespace and name.
	Objects []Object
	// Unused lists the fields that are set, but that none of the site's templates reads.
	Unused []string
}

// Render runs a site's templates. It fails as a whole: a site is never rendered in part.
func Render(ci *v1alpha1.ClusterInstance, in Inputs) (*Rendering, error) {
	data, err := clusterData(ci, in.ReleaseImage)
	if err != nil {
		return nil, err
	}
	r := &renderer{ci: ci, in: in, objects: map[Key]Object{}, used: map[*Templates]bool{}}
	if err := r.renderAll(data, -1, data.Spec.TemplateRefs, &v1alpha1.Manifests{}); err != nil {
		return nil, err
	}
	for i := range data.Spec.Nodes {
		node := &data.Spec.Nodes[i]
		if err := r.renderAll(data.forNode(node), i, node.TemplateRefs, &node.Manifests); err != nil {
			return nil, fmt.Errorf("node %s: %w", node.HostName, err)
		}
	}
	if in.Memo != nil && !reflect.DeepEqual(&data.Spec, &ci.Spec) {
		// A template has sorted a list in place, so the others depend on whether it ran.
		clear(in.Memo)
		in.Memo = nil
		return Render(ci, in)
	}
	if len(r.objects) == 0 {
		return nil, errors.New("the templates render no object")
	}
	objects := slices.SortedFunc(maps.Values(r.objects), func(a, b Object) int { return compareOrder(a.Wave, a.Key, b.Wave, b.Key) })
	return &Rendering{Objects: objects, Unused: unusedFields(&ci.Spec, r.mentions)}, nil
}

func compareOrder(waveA int, a Key, waveB int, b Key) int {
	return cmp.Or(cmp.Compare(waveA, waveB), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Group, b.Group))
}

// Provides reports whether the templates bring about a referenced object, which then need not exist beforehand.
func (r *Rendering) Provides(ref Reference) bool {
	return slices.ContainsFunc(r.Objects, func(o Object) bool {
		kind, name := o.Key.GroupKind, o.Key.Name
		if kind == externalSecret || kind == sealedSecret {
			target, _, _ := unstructured.NestedString(o.Object, "spec", "target", "name")
			kind, name = secret, cmp.Or(target, name)
		}
		return o.Action == Apply && kind == schema.GroupKind{Kind: ref.Kind} && o.Key.Namespace == ref.Namespace && name == ref.Name
	})
}

type renderer struct {
	ci      *v1alpha1.ClusterInstance
	in      Inputs
	objects map[Key]Object
	used    map[*Templates]bool
	steps   int
}

// renderAll runs the templates of the cluster or of one node. For the cluster, index is -1 and node is empty.
func (r *renderer) renderAll(data templateData, index int, refs []v1alpha1.Reference, node *v1alpha1.Manifests) error {
	for _, ref := range refs {
		set, found := r.in.Templates[ref]
		if !found {
			if set, found = DefaultTemplates(ref.Name); !found {
				return fmt.Errorf("ConfigMap %s/%s of templates does not exist", ref.Namespace, ref.Name)
			}
		}
		r.used[set] = true
		for _, key := range set.keys {
			done, err := r.run(runKey{key.text, r.in.ReleaseImage, set.shared, index}, key, data, node)
			if err == nil {
				err = r.add(done, key)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *renderer) run(id runKey, from templateKey, data templateData, node *v1alpha1.Manifests) (run, error) {
	if done, known := r.in.Memo[id]; known {
		return done, nil
	}
	printed, steps, err := from.Run(data)
	if err != nil {
		return run{}, err
	}
	done := run{objects: make([]Object, len(printed)), steps: steps}
	for i, obj := range printed {
		if done.objects[i], err = r.finish(obj, id.shared, from, data, node); err != nil {
			return run{}, fmt.Errorf("template: %s: %w", from.name, err)
		}
	}
	if r.in.Memo != nil {
		r.in.Memo[id] = done
	}
	return done, nil
}

func (r *renderer) add(done run, from templateKey) error {
	if r.steps += done.steps; r.steps > maxSiteSteps {
		return fmt.Errorf("template: %s: the site's templates together are %w", from.name, template.ErrSteps)
	}
	for _, object := range done.objects {
		// Nodes that share a Secret each render it, which is no conflict.
		if earlier, repeated := r.objects[object.Key]; repeated {
			if earlier.Digest != object.Digest {
				return fmt.Errorf("template: %s: %s is rendered twice, with different contents", from.name, object.Key)
			}
			object.Action = min(object.Action, earlier.Action)
		}
		r.objects[object.Key] = object
	}
	return nil
}

// finish checks what a template printed, and makes it the site's.
func (r *renderer) finish(obj *unstructured.Unstructured, shared bool, from templateKey, data templateData, node *v1alpha1.Manifests) (Object, error) {
	key, err := identify(obj)
	if err != nil {
		return Object{}, err
	}
	if err := r.confine(key, obj, shared); err != nil {
		return Object{}, fmt.Errorf("%s: %w", key, err)
	}
	object := Object{Unstructured: obj, Key: key, Action: r.action(obj, node), Volatile: from.Volatile()}
	if err := r.decorate(&object, node); err != nil {
		return Object{}, fmt.Errorf("%s: %w", key, err)
	}
	// The hub writes with its own rights, which may pass the policy that keeps this label from the site's writer.
	if key.GroupKind == ManagedCluster && obj.GetLabels()["local-cluster"] == "true" {
		return Object{}, fmt.Errorf("%s: the label local-cluster=true would give it an agent on the hub itself; remove it", key)
	}
	var identity any = obj.Object
	if object.Volatile {
		identity = []any{from.text, data}
	}
	encoded, err := json.Marshal(identity)
	if err != nil {
		return Object{}, fmt.Errorf("%s: %w", key, err)
	}
	sum := sha256.Sum256(encoded)
	object.Digest = hex.EncodeToString(sum[:8])
	return object, nil
}

// identify checks that a document is an object, and drops what only a server may write.
func identify(obj *unstructured.Unstructured) (Key, error) {
	if obj.GetAPIVersion() == "" || obj.GetKind() == "" || obj.GetName() == "" {
		return Key{}, errors.New("an object needs apiVersion, kind and metadata.name, each a string")
	}
	delete(obj.Object, "status")
	for _, name := range []string{"uid", "resourceVersion", "generation", "creationTimestamp", "managedFields"} {
		unstructured.RemoveNestedField(obj.Object, "metadata", name)
	}
	kind := obj.GroupVersionKind().GroupKind()
	if kind == ManagedCluster {
		obj.SetNamespace("")
	}
	return Key{GroupKind: kind, Namespace: obj.GetNamespace(), Name: obj.GetName()}, nil
}

func (r *renderer) action(obj *unstructured.Unstructured, node *v1alpha1.Manifests) Action {
	kind := v1alpha1.KindReference{APIVersion: obj.GetAPIVersion(), Kind: obj.GetKind()}
	switch {
	case slices.Contains(r.ci.Spec.PruneManifests, kind) || slices.Contains(node.PruneManifests, kind):
		return Prune
	case slices.Contains(r.ci.Spec.SuppressedManifests, kind.Kind) || slices.Contains(node.SuppressedManifests, kind.Kind):
		return Suppress
	}
	return Apply
}

// decorate adds the extra labels and annotations and the owner, and reads the wave.
func (r *renderer) decorate(object *Object, node *v1alpha1.Manifests) error {
	labels, err := withExtras(object, "labels", r.ci.Spec.ExtraLabels, node.ExtraLabels)
	if err != nil {
		return err
	}
	annotations, err := withExtras(object, "annotations", r.ci.Spec.ExtraAnnotations, node.ExtraAnnotations)
	if err != nil {
		return err
	}
	if wave, set := annotations[v1alpha1.SyncWaveAnnotation]; set {
		if object.Wave, err = strconv.Atoi(wave); err != nil {
			return fmt.Errorf("the sync wave %q is not an integer", wave)
		}
	}
	labels[v1alpha1.OwnedByLabel] = Owner(r.ci)
	object.SetLabels(labels)
	if len(annotations) == 0 {
		annotations = nil
	}
	object.SetAnnotations(annotations)
	return nil
}

func withExtras(object *Object, name string, cluster, node map[string]map[string]string) (map[string]string, error) {
	own, _, err := unstructured.NestedNullCoercingStringMap(object.Object, "metadata", name)
	if err != nil {
		return nil, fmt.Errorf("metadata.%s must map names to strings; quote numbers and booleans: %w", name, err)
	}
	extras, replaced := node[object.Key.Kind]
	if !replaced {
		extras = cluster[object.Key.Kind]
	}
	merged := make(map[string]string, len(own)+len(extras)+1)
	maps.Copy(merged, extras)
	maps.Copy(merged, own)
	return merged, nil
}

func (r *renderer) mentions(field string) bool {
	for set := range r.used {
		if slices.ContainsFunc(set.keys, func(key templateKey) bool { return key.Mentions(field) }) {
			return true
		}
	}
	return false
}
