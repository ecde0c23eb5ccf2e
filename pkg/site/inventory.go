package site

import (
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/axlefleet/axle/apis/siteconfig/v1alpha1"
)

// Inventory is status.manifestsRendered, by object.
type Inventory map[Key]v1alpha1.ManifestReference

// NewInventory indexes the entries of a status.
func NewInventory(entries []v1alpha1.ManifestReference) Inventory {
	inventory := make(Inventory, len(entries))
	for _, entry := range entries {
		kind := schema.FromAPIVersionAndKind(entry.APIGroup, entry.Kind).GroupKind()
		inventory[Key{GroupKind: kind, Namespace: entry.Namespace, Name: entry.Name}] = entry
	}
	return inventory
}

// Entries returns the inventory in the order of applying.
func (inv Inventory) Entries() []v1alpha1.ManifestReference {
	var entries []v1alpha1.ManifestReference
	for _, key := range inv.keys() {
		entries = append(entries, inv[key])
	}
	return entries
}

func (inv Inventory) keys() []Key {
	return slices.SortedFunc(maps.Keys(inv), func(a, b Key) int { return compareOrder(inv[a].SyncWave, a, inv[b].SyncWave, b) })
}

// Mark records the state of an object. The entry's time moves only when its status does.
func (inv Inventory) Mark(object Object, status, message string, now metav1.Time) {
	entry := inv[object.Key]
	if entry.Status != status {
		entry.LastAppliedTime = now
	}
	entry.APIGroup, entry.Kind, entry.Namespace, entry.Name = object.GetAPIVersion(), object.Key.Kind, object.Key.Namespace, object.Key.Name
	entry.SyncWave, entry.Status, entry.Message = object.Wave, status, message
	if status == v1alpha1.ManifestDeleting {
		entry.Digest = ""
	}
	inv[object.Key] = entry
}

// MarkApplied records that an object is as its template says, but for what message names.
func (inv Inventory) MarkApplied(object Object, message string, now metav1.Time) {
	inv.Mark(object, v1alpha1.ManifestRendered, message, now)
	entry := inv[object.Key]
	if entry.Digest != "" && entry.Digest != object.Digest {
		entry.LastAppliedTime = now
	}
	entry.Digest = object.Digest
	inv[object.Key] = entry
}

// WasApplied reports whether an object has existed. The SiteConfig operator's entries have no digest.
func (inv Inventory) WasApplied(key Key) bool {
	return inv[key].Digest != "" || inv[key].Status == v1alpha1.ManifestRendered
}
