package applier

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes/scheme"
	workv1 "open-cluster-management.io/api/work/v1"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
)

// completedByServer are resources in which controllers fill in fields that may not be unset again.
var completedByServer = []string{"namespaces", "pods", "jobs.batch", "persistentvolumeclaims", "persistentvolumes", "serviceaccounts", "nodes"}

// replaces tells whether an update overwrites the object rather than patches it.
func (p *Pass) replaces(o *Object) bool {
	method := cmp.Or(axlev1.UpdateMethod(text(o.Manifest.Object, "metadata", "annotations", axlev1.UpdateAnnotation)), p.Policy.Update)
	return (o.Exact || method == axlev1.UpdateReplace) && o.Strategy != workv1.UpdateStrategyTypeServerSideApply &&
		!slices.Contains(completedByServer, o.GroupResource().String())
}

func (o *Object) manager() string { return cmp.Or(o.ServerSide.FieldManager, fieldManager) }

// update writes wanted over live. applied is the hash of the manifest that live was last given.
func (p *Pass) update(ctx context.Context, o *Object, wanted, live *unstructured.Unstructured, l ledger, applied string) (*unstructured.Unstructured, error) {
	resource, err := p.Client(o.Ref)
	if err != nil {
		return nil, err
	}
	if o.Strategy == workv1.UpdateStrategyTypeServerSideApply {
		wanted = wanted.DeepCopy()
		wanted.SetResourceVersion(live.GetResourceVersion())
		return p.serverSideApply(ctx, resource, o, wanted, l)
	}
	previous := p.previous(o, applied)
	obj := metadataOf(live)
	dropMetadata(obj, previous)
	mergeMetadata(obj, wanted)
	p.mark(obj, o.Ref, l)

	var updated *unstructured.Unstructured
	if p.replaces(o) {
		obj.Object = overlay(wanted.Object, obj.Object)
		if status, ok := live.Object["status"]; ok && obj.Object["status"] == nil {
			obj.Object["status"] = status
		}
		updated, err = resource.Update(ctx, obj, metav1.UpdateOptions{FieldManager: fieldManager})
	} else {
		updated, err = merge(ctx, resource, previous, wanted, live, obj)
	}
	return updated, staleIfChanged(err)
}

// previous is the earlier manifest that the live object was given, or failing that the newest.
func (p *Pass) previous(o *Object, applied string) *unstructured.Unstructured {
	var newest *unstructured.Unstructured
	if applied == claimOf(o).Hash {
		return &unstructured.Unstructured{}
	}
	for _, earlier := range p.History {
		if earlier.identity() != o.identity() {
			continue
		}
		if claimOf(earlier).Hash == applied {
			return earlier.Manifest
		}
		newest = cmp.Or(newest, earlier.Manifest)
	}
	return cmp.Or(newest, &unstructured.Unstructured{})
}

// merge patches live's body three ways, as kubectl and Helm do, and gives it the metadata of marked.
func merge(ctx context.Context, resource dynamic.ResourceInterface, previous, wanted, live, marked *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	patch, kind, err := bodyPatch(previous, wanted, live)
	if err != nil {
		return nil, err
	}
	if patch["metadata"], err = metadataPatch(live, marked); err != nil {
		return nil, err
	}
	if metadata := mapping(patch, "metadata"); kind == types.StrategicMergePatchType {
		// A strategic patch merges these lists, so a removal has to be spelled out.
		if references, ok := metadata["ownerReferences"].([]any); ok {
			metadata["ownerReferences"] = append(references, map[string]any{"$patch": "replace"})
		}
	}
	return send(ctx, resource, live.GetName(), kind, patch)
}

func bodyPatch(previous, wanted, live *unstructured.Unstructured) (map[string]any, types.PatchType, error) {
	var documents [3][]byte
	for i, obj := range []*unstructured.Unstructured{previous, wanted, live} {
		var err error
		if documents[i], err = json.Marshal(overlay(body(obj.Object), nil)); err != nil {
			return nil, "", err
		}
	}
	kind := types.MergePatchType
	encoded, err := jsonmergepatch.CreateThreeWayJSONMergePatch(documents[0], documents[1], documents[2])
	if typed, unknown := scheme.Scheme.New(wanted.GroupVersionKind()); unknown == nil {
		// A field newer than this program's types has no strategy, which leaves the plain merge.
		schema := strategicpatch.PatchMetaFromStruct{T: strategicpatch.GetTagStructTypeOrDie(typed)}
		if strategic, failed := strategicpatch.CreateThreeWayMergePatch(documents[0], documents[1], documents[2], schema, true); failed == nil {
			encoded, kind, err = strategic, types.StrategicMergePatchType, nil
		}
	}
	if err != nil {
		return nil, "", err
	}
	patch := map[string]any{}
	return patch, kind, decode(encoded, &patch)
}

// metadataPatch is the merge patch from live's metadata to changed's. It holds only for that version of live.
func metadataPatch(live, changed *unstructured.Unstructured) (map[string]any, error) {
	before, err := json.Marshal(live.Object["metadata"])
	if err != nil {
		return nil, err
	}
	after, err := json.Marshal(changed.Object["metadata"])
	if err != nil {
		return nil, err
	}
	encoded, err := jsonpatch.CreateMergePatch(before, after)
	if err != nil {
		return nil, err
	}
	patch := map[string]any{"resourceVersion": live.GetResourceVersion()}
	return patch, json.Unmarshal(encoded, &patch)
}

func patchMetadata(ctx context.Context, resource dynamic.ResourceInterface, live, changed *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	patch, err := metadataPatch(live, changed)
	if err != nil {
		return nil, err
	}
	patched, err := send(ctx, resource, live.GetName(), types.MergePatchType, map[string]any{"metadata": patch})
	return patched, staleIfChanged(err)
}

func send(ctx context.Context, resource dynamic.ResourceInterface, name string, kind types.PatchType, patch map[string]any) (*unstructured.Unstructured, error) {
	encoded, err := json.Marshal(patch)
	if err != nil {
		return nil, err
	}
	return resource.Patch(ctx, name, kind, encoded, metav1.PatchOptions{FieldManager: fieldManager})
}

// serverSideApply applies wanted and then marks the result. The marks are shared
// by all owners, so they cannot belong to the field manager of one.
func (p *Pass) serverSideApply(ctx context.Context, resource dynamic.ResourceInterface, o *Object, wanted *unstructured.Unstructured, l ledger) (*unstructured.Unstructured, error) {
	// Force settles a dispute with the cluster. Between two owners it would start a fight.
	shared := slices.ContainsFunc(p.rivals(l), func(rival Owner) bool {
		manager := l.Claims[rival.String()].Manager
		return manager != "" && manager != o.manager()
	})
	live, err := resource.Apply(ctx, o.Name, wanted, metav1.ApplyOptions{FieldManager: o.manager(), Force: o.ServerSide.Force && !shared})
	if apierrors.HasStatusCause(err, metav1.CauseTypeFieldManagerConflict) {
		return nil, conflict("%w", err)
	}
	for range attempts {
		if err != nil {
			break
		}
		marked := metadataOf(live)
		if !p.mark(marked, o.Ref, l) {
			return live, nil
		}
		// Its controller answers a new object at once. Giving up here would leave it looking foreign.
		if live, err = patchMetadata(ctx, resource, live, marked); !errors.Is(err, errStale) {
			return live, err
		}
		live, err = resource.Get(ctx, o.Name, metav1.GetOptions{})
	}
	if apierrors.IsConflict(err) {
		return nil, errStale
	}
	return nil, cmp.Or(err, errStale)
}

func staleIfChanged(err error) error {
	if apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
		return errStale
	}
	return err
}

// metadataOf copies an object's identity and metadata.
func metadataOf(obj *unstructured.Unstructured) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": obj.GetAPIVersion(), "kind": obj.GetKind(), "metadata": runtime.DeepCopyJSONValue(obj.Object["metadata"]),
	}}
}

// overlay is a shallow copy of base with the keys of top.
func overlay(base, top map[string]any) map[string]any {
	result := make(map[string]any, len(base)+len(top))
	maps.Copy(result, base)
	maps.Copy(result, top)
	return result
}

// mergeMetadata adds wanted's labels, annotations, finalizers and owners to obj. A key that ends in "-" removes.
func mergeMetadata(obj, wanted *unstructured.Unstructured) {
	for _, field := range []string{"labels", "annotations"} {
		present := ensureMap(obj.Object, "metadata", field)
		for key, value := range mapping(wanted.Object, "metadata", field) {
			if bare, remove := strings.CutSuffix(key, "-"); remove {
				delete(present, bare)
				delete(present, key)
			} else {
				present[key] = cmp.Or(value, any(""))
			}
		}
	}
	for _, finalizer := range wanted.GetFinalizers() {
		if !slices.Contains(obj.GetFinalizers(), finalizer) {
			obj.SetFinalizers(append(obj.GetFinalizers(), finalizer))
		}
	}
	for _, owner := range wanted.GetOwnerReferences() {
		if !slices.ContainsFunc(obj.GetOwnerReferences(), func(r metav1.OwnerReference) bool { return r.UID == owner.UID }) {
			obj.SetOwnerReferences(append(obj.GetOwnerReferences(), owner))
		}
	}
}

func dropMetadata(obj, previous *unstructured.Unstructured) {
	for _, field := range []string{"labels", "annotations"} {
		for key := range mapping(previous.Object, "metadata", field) {
			delete(mapping(obj.Object, "metadata", field), key)
		}
	}
}
