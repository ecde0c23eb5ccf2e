package kube

import (
	"context"
	"encoding/json"
	"fmt"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Apply server-side applies obj, forced, as manager, and fills obj with the result.
// A typed object claims every field that it serialises, zero values without omitempty included.
func Apply(ctx context.Context, c client.Client, manager string, obj client.Object, options ...client.PatchOption) error {
	gvk, err := c.GroupVersionKindFor(obj)
	if err != nil {
		return err
	}
	obj.GetObjectKind().SetGroupVersionKind(gvk)
	body, err := json.Marshal(obj)
	if err != nil {
		return err
	}
	options = append([]client.PatchOption{client.FieldOwner(manager), client.ForceOwnership}, options...)
	if err := c.Patch(ctx, obj, client.RawPatch(types.ApplyPatchType, body), options...); err != nil {
		return fmt.Errorf("applying %s: %w", Describe(gvk.Kind, obj), err)
	}
	return nil
}

// UpdateStatus runs change on obj and writes its status only if that changed something.
// The write fails with a conflict if obj is stale; see IgnoreConflict.
func UpdateStatus(ctx context.Context, c client.Client, obj client.Object, change func()) error {
	before := obj.DeepCopyObject()
	change()
	if equality.Semantic.DeepEqual(before, obj) {
		return nil
	}
	return client.IgnoreNotFound(c.Status().Update(ctx, obj))
}

// IgnoreConflict drops a conflict on an object whose every change the controller watches:
// the newer version is on its way and brings another pass.
func IgnoreConflict(err error) error {
	if apierrors.IsConflict(err) {
		return nil
	}
	return err
}
