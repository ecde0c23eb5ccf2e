package applier

import (
	"context"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"

	"github.com/axlefleet/axle/pkg/kube"
)

const listPage = 200

// furniture is what a cluster puts in every namespace, by resource. "*" is any name.
var furniture = map[string][]string{
	"events":                                         {"*"},
	"events.events.k8s.io":                           {"*"},
	"pods.metrics.k8s.io":                            {"*"},
	"endpoints":                                      {"*"},
	"serviceaccounts":                                {"default", "builder", "deployer"},
	"configmaps":                                     {"kube-root-ca.crt", "openshift-service-ca.crt"},
	"leases.coordination.k8s.io":                     {"*"},
	"rolebindings.rbac.authorization.k8s.io":         {"system:image-pullers", "system:image-builders", "system:deployers"},
	"rolebindings.authorization.openshift.io":        {"*"},
	"packagemanifests.packages.operators.coreos.com": {"*"},
}

// holder tells whether deleting an object destroys more than the object.
func holder(ref Ref) bool {
	return slices.Contains([]schema.GroupResource{namespaces, crds, claims}, ref.GroupResource())
}

// holds names something that deleting a Namespace, CRD or volume claim would
// destroy with it, or nothing. The owner's own objects have gone before it asks.
func (a *Applier) holds(ctx context.Context, ref Ref, live *unstructured.Unstructured) (string, error) {
	switch ref.GroupResource() {
	case claims:
		if text(live.Object, "spec", "volumeName") != "" {
			return "the data in its volume", nil
		}
	case crds:
		for _, version := range list(live.Object, "spec", "versions") {
			if value(version, "served") == true {
				resource := schema.GroupVersionResource{Group: text(live.Object, "spec", "group"), Version: text(version, "name"), Resource: text(live.Object, "spec", "names", "plural")}
				return a.first(ctx, resource, "", func(*metav1.PartialObjectMetadata) bool { return true })
			}
		}
		return "objects that cannot be listed", nil
	case namespaces:
		return a.inNamespace(ctx, ref.Name)
	}
	return "", nil
}

func (a *Applier) inNamespace(ctx context.Context, namespace string) (string, error) {
	if namespace == metav1.NamespaceDefault || strings.HasPrefix(namespace, "kube-") {
		return "parts of the cluster itself", nil
	}
	lists, err := a.Discovery.ServerPreferredNamespacedResources()
	if err != nil {
		return "", fmt.Errorf("finding what the namespace holds: %w", err)
	}
	resources, err := discovery.GroupVersionResources(discovery.FilteredBy(discovery.SupportsAllVerbs{Verbs: []string{"list", "delete"}}, lists))
	if err != nil {
		return "", err
	}
	for resource := range resources {
		names := furniture[resource.GroupResource().String()]
		if slices.Contains(names, "*") {
			continue
		}
		found, err := a.first(ctx, resource, namespace, func(obj *metav1.PartialObjectMetadata) bool {
			return !slices.Contains(names, obj.Name) && (resource.GroupResource() == claims || !a.derived(obj))
		})
		if found != "" || err != nil {
			return found, err
		}
	}
	return "", nil
}

// derived tells whether an object only follows from another in its namespace, or is what a Helm hook left behind.
func (a *Applier) derived(obj *metav1.PartialObjectMetadata) bool {
	if obj.Annotations["kubernetes.io/service-account.name"] != "" || obj.Annotations["helm.sh/hook"] != "" && obj.Labels[managedLabel] != "" {
		return true
	}
	return slices.ContainsFunc(obj.OwnerReferences, func(r metav1.OwnerReference) bool {
		mapping, err := a.Client.RESTMapper().RESTMapping(schema.FromAPIVersionAndKind(r.APIVersion, r.Kind).GroupKind())
		return err == nil && mapping.Scope.Name() == meta.RESTScopeNameNamespace
	})
}

// first names an object that counts and is not being deleted, or nothing.
func (a *Applier) first(ctx context.Context, resource schema.GroupVersionResource, namespace string, counts func(*metav1.PartialObjectMetadata) bool) (string, error) {
	for options := (metav1.ListOptions{Limit: listPage}); ; {
		page, err := a.metadata.Resource(resource).Namespace(namespace).List(ctx, options)
		if apierrors.IsNotFound(err) {
			return "", nil
		} else if err != nil {
			return "", fmt.Errorf("listing %s: %w", resource.GroupResource(), err)
		}
		for i := range page.Items {
			if obj := &page.Items[i]; obj.DeletionTimestamp == nil && counts(obj) {
				return kube.Describe(resource.GroupResource().String(), obj), nil
			}
		}
		if options.Continue = page.Continue; options.Continue == "" {
			return "", nil
		}
	}
}
