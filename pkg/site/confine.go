package site

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"

	"github.com/axlefleet/axle/apis/siteconfig/v1alpha1"
)

// confine keeps a template to what admission checked the site's writer for: the namespaces, cluster and set in the spec.
func (r *renderer) confine(key Key, obj *unstructured.Unstructured, shared bool) error {
	extra := slices.Contains(r.in.ExtraKinds, key.GroupKind)
	switch {
	case !extra && !slices.Contains(Kinds, key.GroupKind):
		return fmt.Errorf("templates may not render this kind; an administrator can allow it with axle-hub --site-kinds=%s", key.GroupKind)
	case key.GroupKind == externalSecret && !shared && !extra:
		return fmt.Errorf("it can read the hub's secret stores, so only templates in %s may render it, unless axle-hub has --site-kinds=%s",
			strings.Join(SharedNamespaces, " or "), key.GroupKind)
	case key.GroupKind == ManagedCluster:
		return r.confineCluster(obj, shared)
	case key.Namespace == "" && extra:
		return nil // It may be cluster-scoped, which only the server knows.
	case key.Namespace == "":
		return errors.New("metadata.namespace is missing")
	case !Reaches(r.ci, key.Namespace):
		return errors.New("a site's objects must be in its own namespace, its cluster's, or that of a hostRef")
	case !shared && !extra && trespasses(r.ci, key):
		return fmt.Errorf("in the namespace of a hostRef, only templates in %s may render more than the objects of hosts", strings.Join(SharedNamespaces, " or "))
	case key.GroupKind == secret && obj.Object["type"] == string(corev1.SecretTypeServiceAccountToken):
		return errors.New("templates may not ask for a ServiceAccount's token")
	}
	return nil
}

func (r *renderer) confineCluster(obj *unstructured.Unstructured, shared bool) error {
	if obj.GetName() != r.ci.Spec.ClusterName {
		return fmt.Errorf("a site may render only the ManagedCluster of its clusterName, %s", r.ci.Spec.ClusterName)
	}
	named := r.ci.Spec.ExtraLabels[ManagedCluster.Kind][clusterv1beta2.ClusterSetLabel]
	set, _, _ := unstructured.NestedString(obj.Object, "metadata", "labels", clusterv1beta2.ClusterSetLabel)
	sets := []string{}
	if !shared {
		sets = append(sets, set)
	}
	for i := range r.ci.Spec.Nodes {
		sets = append(sets, r.ci.Spec.Nodes[i].ExtraLabels[ManagedCluster.Kind][clusterv1beta2.ClusterSetLabel])
	}
	for _, set := range sets {
		if set != "" && set != named {
			return fmt.Errorf("cluster set %q must be named in spec.extraLabels.ManagedCluster, where the right to join it is checked", set)
		}
	}
	return nil
}

// Reaches reports whether a site may have objects in a namespace.
func Reaches(ci *v1alpha1.ClusterInstance, namespace string) bool {
	return namespace == ci.Namespace || namespace == ci.Spec.ClusterName ||
		slices.ContainsFunc(ci.Spec.Nodes, func(node v1alpha1.NodeSpec) bool { return node.HostRef != nil && node.HostRef.Namespace == namespace })
}

// trespasses reports whether an object is in a namespace where the site's writer was checked only for the right to
// make hosts, and is no part of a host.
func trespasses(ci *v1alpha1.ClusterInstance, key Key) bool {
	ofHost := key.Group == BareMetalHost.Group || key.Group == infraEnv.Group || key.GroupKind == nodePool
	return !ofHost && key.Namespace != "" && key.Namespace != ci.Namespace && key.Namespace != ci.Spec.ClusterName
}
