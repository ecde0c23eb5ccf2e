package site

import (
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/axlefleet/axle/apis/siteconfig/v1alpha1"
)

// Live is an object as it exists on the hub.
type Live struct {
	*unstructured.Unstructured
	// Made is set if provisioning wrote it. Installers copy labels to their own objects, so the label alone proves nothing.
	Made bool
	// Settled is the digest of the last write, if nothing has changed the object since.
	Settled string
}

func (l *Live) owner() string { return l.GetLabels()[v1alpha1.OwnedByLabel] }

func (l *Live) adopted() bool { return l.GetAnnotations()[v1alpha1.AdoptedAnnotation] != "" }

// Trim drops what planning does not read, which is the bulk of an object and most of what changes in it.
func Trim(obj *unstructured.Unstructured) {
	conditions := statusConditions(obj)
	delete(obj.Object, "status")
	unstructured.RemoveNestedField(obj.Object, "metadata", "managedFields")
	if kind := obj.GroupVersionKind().GroupKind(); kind != ClusterDeployment && kind != HostedCluster {
		return
	}
	var kept []any
	for _, name := range append([]string{hostedAvailable}, installConditions...) {
		if c, found := conditions[name]; found {
			kept = append(kept, map[string]any{"type": name, "status": c.status, "reason": c.reason, "message": c.message})
		}
	}
	if len(kept) > 0 {
		obj.Object["status"] = map[string]any{"conditions": kept}
	}
}

// Removal is an object to take away from a site.
type Removal struct {
	Object
	// Release asks for the site's marks to be removed, and the object left.
	Release bool
}

// Owned returns those of the live objects that belong to a site, in the order of applying.
func Owned(ci *v1alpha1.ClusterInstance, inventory Inventory, live map[Key]*Live) []Removal {
	var owned []Removal
	for key, l := range live {
		entry, listed := inventory[key]
		if l.owner() != Owner(ci) || !listed && (!l.Made || key.Namespace != "" && !Reaches(ci, key.Namespace)) {
			continue
		}
		wave := entry.SyncWave
		if !listed {
			wave, _ = strconv.Atoi(l.GetAnnotations()[v1alpha1.SyncWaveAnnotation])
		}
		owned = append(owned, Removal{Object: Object{Unstructured: l.Unstructured, Key: key, Wave: wave}, Release: l.adopted()})
	}
	slices.SortFunc(owned, func(a, b Removal) int { return compareOrder(a.Wave, a.Key, b.Wave, b.Key) })
	return owned
}

// LastWave returns the removals that must be over before the others start.
func LastWave(removals []Removal) []Removal {
	if len(removals) == 0 {
		return nil
	}
	last := slices.MaxFunc(removals, func(a, b Removal) int { return compareOrder(a.Wave, a.Key, b.Wave, b.Key) }).Wave
	return slices.DeleteFunc(slices.Clone(removals), func(r Removal) bool { return r.Wave != last })
}
