package backup

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	metal3v1 "github.com/metal3-io/baremetal-operator/apis/metal3.io/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	workv1 "open-cluster-management.io/api/work/v1"

	appsv1 "github.com/axlefleet/axle/apis/apps/v1"
	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	sitev1 "github.com/axlefleet/axle/apis/siteconfig/v1alpha1"
	"github.com/axlefleet/axle/pkg/site"
)

// An object is restored in two steps. It is first written held: with no owners for the garbage collector to miss, and
// paused if its controller could touch a host. Once every object has its status and its new UID, it is released.

const (
	// heldAnnotation marks an object between the two steps, so that a restore that is run again knows it for its own.
	heldAnnotation = "axlefleet.io/restoring"

	hivePauseAnnotation = "hive.openshift.io/reconcile-pause"
	importAnnotation    = "import.open-cluster-management.io/immediate-import"
	// writtenAnnotation is the generation that the delivery engine gave a work. A later one is somebody's edit.
	writtenAnnotation = "axlefleet.io/generation"
	// deniedLabel on a namespace makes admission refuse works there.
	deniedLabel = "axlefleet.io/denied"
)

// pauses are the annotations that keep a kind's controller away from an object.
var pauses = map[string]string{
	site.BareMetalHost.String():     metal3v1.PausedAnnotation,
	site.ClusterDeployment.String(): hivePauseAnnotation,
	imageInstallKind.String():       hivePauseAnnotation,
	siteKind.String():               sitev1.PausedAnnotation,
}

var uidPattern = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)

// annotate sets an annotation unless the object has it.
func annotate(obj *object, key, value string) {
	obj.SetAnnotations(labels.Merge(labels.Set{key: value}, obj.GetAnnotations()))
}

func pause(obj *object) {
	if key := pauses[kindOf(obj).String()]; key != "" {
		annotate(obj, key, "true")
	}
}

// noteSite remembers a site that was not at rest. Its installation may have ended since, and would now wipe live hosts.
// A hosted site's control plane ran on the hub, and is in no backup.
func (a *Archive) noteSite(obj *object) error {
	if kindOf(obj) != siteKind {
		return nil
	}
	ci := &sitev1.ClusterInstance{}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(obj.Object, ci); err != nil {
		return fmt.Errorf("%s: %w", describe(obj), err)
	}
	reinstall := cmp.Or(ci.Status.Reinstall, &sitev1.ReinstallStatus{})
	hosted := slices.ContainsFunc(ci.Status.ManifestsRendered, func(m sitev1.ManifestReference) bool { return m.Kind == site.HostedCluster.Kind })
	if hosted || !site.Installed(&ci.Status) || ci.Spec.Reinstall != nil && ci.Spec.Reinstall.Generation != reinstall.ObservedGeneration {
		a.unsettled.Insert(site.Owner(ci))
	}
	return nil
}

// noteTenant remembers a Tenant that would purge the namespaces which it has gained since.
func (a *Archive) noteTenant(obj *object) {
	if purges, _, _ := unstructured.NestedBool(obj.Object, "spec", "namespaces", "onDeletePurgeNamespaces"); purges && kindOf(obj) == tenantKind {
		a.purging.Insert(obj.GetName())
	}
}

// staysPaused tells whether a person must decide if an object's controller may go on from where the backup left it.
func (a *Archive) staysPaused(obj *object) bool {
	ofUnsettledSite := a.unsettled.Has(obj.GetLabels()[sitev1.OwnedByLabel])
	switch kindOf(obj) {
	case siteKind:
		return a.unsettled.Has(site.Owner(&sitev1.ClusterInstance{ObjectMeta: metav1.ObjectMeta{Namespace: obj.GetNamespace(), Name: obj.GetName()}}))
	case site.ClusterDeployment:
		installed, _, _ := unstructured.NestedBool(obj.Object, "spec", "installed")
		return ofUnsettledSite || !installed
	case site.BareMetalHost:
		state := metal3v1.ProvisioningState(text(obj, "status", "provisioning", "state"))
		return ofUnsettledSite || !slices.Contains([]metal3v1.ProvisioningState{metal3v1.StateNone, metal3v1.StateProvisioned, metal3v1.StateExternallyProvisioned}, state)
	case imageInstallKind:
		return ofUnsettledSite
	case site.HostedCluster, nodePoolKind:
		return true
	case rolloutKind:
		return text(obj, "spec", "owner", "kind") == tenantKind.Kind && a.purging.Has(text(obj, "spec", "owner", "name"))
	}
	return false
}

// adapt makes an object of the archive what it is to be on the new hub, but for UIDs and generations.
func (a *Archive) adapt(obj *object, reimport bool) error {
	if a.staysPaused(obj) {
		pause(obj)
	}
	switch kindOf(obj) {
	case siteKind:
		annotate(obj, sitev1.FromBackupAnnotation, "true")
	case rolloutKind:
		if a.staysPaused(obj) {
			return unstructured.SetNestedField(obj.Object, true, "spec", "paused")
		}
	case namespaceKind:
		delete(obj.Object, "status")
	case accountKind:
		delete(obj.Object, "secrets")
	case site.HostedCluster, nodePoolKind:
		return unstructured.SetNestedField(obj.Object, "true", "spec", "pausedUntil")
	case site.ManagedCluster:
		if isLocal(obj) {
			// The old hub's own agent went with it.
			delete(obj.Object, "status")
		}
		if reimport || isLocal(obj) {
			obj.SetAnnotations(labels.Merge(obj.GetAnnotations(), labels.Set{importAnnotation: ""}))
		}
	case subscriptionKind:
		return unstructured.SetNestedField(obj.Object, cmp.Or(text(obj, "status", "originalUID"), string(obj.GetUID())), "status", "originalUID")
	case workKind:
		adaptWork(obj)
	}
	return nil
}

// adaptWork speaks of generation 1, which a new work has.
func adaptWork(work *object) {
	annotations := labels.Merge(work.GetAnnotations(), nil)
	if written, err := strconv.ParseInt(annotations[writtenAnnotation], 10, 64); err == nil {
		if annotations[writtenAnnotation] = "1"; written < work.GetGeneration() {
			annotations[writtenAnnotation] = "0"
		}
	}
	// A work that its agent still held back from an earlier restore is no newer now.
	ran := annotations[axlev1.RestoredAnnotation] == strconv.FormatInt(work.GetGeneration(), 10)
	conditions, _, _ := unstructured.NestedSlice(work.Object, "status", "conditions")
	walk(conditions, func(c map[string]any) {
		ran = ran || c["type"] == workv1.WorkApplied && c["status"] == "True" && c["observedGeneration"] == work.GetGeneration()
	})
	if delete(annotations, axlev1.RestoredAnnotation); ran {
		annotations[axlev1.RestoredAnnotation] = "1"
	}
	work.SetAnnotations(annotations)
}

// anew copies an object without what tied it to the old hub.
func anew(saved *object) *object {
	obj := saved.DeepCopy()
	for _, field := range []string{"uid", "resourceVersion", "generation", "creationTimestamp", "ownerReferences", "managedFields"} {
		unstructured.RemoveNestedField(obj.Object, "metadata", field)
	}
	return obj
}

// held is the form in which an adapted object is first written.
func held(saved *object) (*object, error) {
	obj := anew(saved)
	annotate(obj, heldAnnotation, "true")
	pause(obj)
	switch kindOf(obj) {
	case namespaceKind:
		unstructured.RemoveNestedField(obj.Object, "metadata", "labels", deniedLabel)
	case subscriptionKind:
		// Admission would mark it as the work of the administrator who restores it.
		annotate(obj, appsv1.AnnotationClusterAdmin, "false")
	case site.BareMetalHost:
		// Should anything lift the pause before the status is written, Metal3 takes the status from here.
		if status, ok := obj.Object["status"]; ok {
			encoded, err := json.Marshal(status)
			annotate(obj, metal3v1.StatusAnnotation, string(encoded))
			return obj, err
		}
	}
	return obj, nil
}

// statusAt is an object's status for its new generation. What spoke of an earlier one than the saved speaks of none.
func statusAt(saved *object, generation int64) any {
	status := runtime.DeepCopyJSONValue(saved.Object["status"])
	walk(status, func(fields map[string]any) {
		const key = "observedGeneration"
		if observed, ok := fields[key].(int64); ok && observed == saved.GetGeneration() {
			fields[key] = generation
		} else if ok {
			fields[key] = int64(0)
		}
	})
	return status
}

// release is the merge patch that takes an object from its held form to the saved one, in the new hub's UIDs.
// Its field managers come back too: they say which objects a site made, and which fields an apply may remove.
func release(saved *object, uids map[types.UID]types.UID) (map[string]any, error) {
	before, err := held(saved)
	if err != nil {
		return nil, err
	}
	var owners []metav1.OwnerReference
	for _, owner := range saved.GetOwnerReferences() {
		// A reference to an owner that was not saved would have the object collected.
		if owner.UID = uids[owner.UID]; owner.UID != "" {
			owners = append(owners, owner)
		}
	}
	managers := saved.GetManagedFields()
	if len(managers) == 0 {
		managers = []metav1.ManagedFieldsEntry{{}} // This clears them, where an empty list changes nothing.
	}
	return map[string]any{"metadata": map[string]any{
		"labels": changes(before.GetLabels(), saved.GetLabels(), uids), "annotations": changes(before.GetAnnotations(), saved.GetAnnotations(), uids),
		"ownerReferences": owners, "managedFields": managers,
	}}, nil
}

func changes(before, after map[string]string, uids map[types.UID]types.UID) map[string]any {
	patch := map[string]any{}
	for key := range before {
		if _, stays := after[key]; !stays {
			patch[key] = nil
		}
	}
	for key, value := range after {
		value = uidPattern.ReplaceAllStringFunc(value, func(old string) string { return cmp.Or(string(uids[types.UID(old)]), old) })
		if was, had := before[key]; !had || was != value {
			patch[key] = value
		}
	}
	return patch
}
