package v1alpha1

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Check says why the limits refuse an object of a kind in a namespace, which is empty for a cluster-scoped one.
func (l Limits) Check(gvk schema.GroupVersionKind, namespace string) error {
	switch {
	case slices.ContainsFunc(l.Deny, func(r KindRule) bool { return r.matches(gvk, true) }):
		return errors.New("its kind is on the deny list")
	case len(l.Allow) > 0 && !slices.ContainsFunc(l.Allow, func(r KindRule) bool { return r.matches(gvk, false) }):
		return errors.New("its kind is not on the allow list")
	case l.NamespacedOnly && namespace == "":
		return errors.New("its owner is limited to namespaced objects")
	case namespace != "" && len(l.Namespaces) > 0 && !slices.Contains(l.Namespaces, namespace):
		return fmt.Errorf("its owner is limited to namespace %s", strings.Join(l.Namespaces, ", "))
	}
	return nil
}

func (r KindRule) matches(gvk schema.GroupVersionKind, anyVersion bool) bool {
	gv, err := schema.ParseGroupVersion(r.APIVersion)
	api := r.APIVersion == "*" || err == nil && gv.Group == gvk.Group && (anyVersion || gv.Version == "*" || gv.Version == gvk.Version)
	return api && slices.ContainsFunc(r.Kinds, func(kind string) bool { return kind == "*" || strings.EqualFold(kind, gvk.Kind) })
}
