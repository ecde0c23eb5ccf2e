package registration

import (
	"context"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	tenantLabel = "stakater.com/tenant"
	// deniedLabel on a cluster's namespace makes admission refuse new work there.
	deniedLabel = "axlefleet.io/denied"
	// madeAnnotation marks a namespace that Axle made, and so may delete.
	madeAnnotation = "axlefleet.io/made-for-cluster"
	// retainAnnotation, on a cluster or its namespace, keeps the namespace after a detach.
	retainAnnotation = "open-cluster-management.io/retain-namespace"
)

// installerKinds are those whose deletion wipes or destroys a cluster. A namespace that holds one is never deleted.
var installerKinds = []schema.GroupVersionKind{
	{Group: "siteconfig.open-cluster-management.io", Version: "v1alpha1", Kind: "ClusterInstance"},
	{Group: "hive.openshift.io", Version: "v1", Kind: "ClusterDeployment"},
	{Group: "metal3.io", Version: "v1alpha1", Kind: "BareMetalHost"},
	{Group: "agent-install.openshift.io", Version: "v1beta1", Kind: "InfraEnv"},
	{Group: "hypershift.openshift.io", Version: "v1beta1", Kind: "HostedCluster"},
}

// refusal is why a namespace cannot be a cluster's. Only a change to the namespace lifts it.
type refusal string

func (r refusal) Error() string { return string(r) }

// claimNamespace makes a cluster's namespace, or adopts the one of that name.
func (r *clusters) claimNamespace(ctx context.Context, name string) error {
	namespace := &corev1.Namespace{}
	if err := r.client.Get(ctx, client.ObjectKey{Name: name}, namespace); apierrors.IsNotFound(err) {
		namespace.ObjectMeta = labelled(name, "", name)
		namespace.Annotations = map[string]string{madeAnnotation: "true"}
		return r.client.Create(ctx, namespace)
	} else if err != nil {
		return err
	}
	claimed := namespace.Labels[clusterv1.ClusterNameLabelKey] == name
	switch {
	case namespace.DeletionTimestamp != nil:
		return refusal("Namespace " + name + " is being deleted; the cluster is accepted once it is gone")
	case metav1.HasLabel(namespace.ObjectMeta, tenantLabel):
		return refusal(fmt.Sprintf("Namespace %s belongs to tenant %s (label %s); give the cluster another name", name, namespace.Labels[tenantLabel], tenantLabel))
	case !claimed && looksLikeSystem(name):
		return refusal(fmt.Sprintf("Namespace %s exists and is named like a system's; give the cluster another name, or label the namespace %s=%s", name, clusterv1.ClusterNameLabelKey, name))
	case claimed && !metav1.HasLabel(namespace.ObjectMeta, deniedLabel):
		return nil
	}
	metav1.SetMetaDataLabel(&namespace.ObjectMeta, clusterv1.ClusterNameLabelKey, name)
	delete(namespace.Labels, deniedLabel)
	return r.client.Update(ctx, namespace)
}

func looksLikeSystem(name string) bool {
	for _, prefix := range []string{"kube-", "openshift-", "open-cluster-management", "cattle-", "multicluster-engine"} {
		if strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return strings.HasSuffix(name, "-system") || name == "hive" || name == "cert-manager"
}

// claimedNamespace returns a cluster's namespace, or nil if it has none.
func (r *clusters) claimedNamespace(ctx context.Context, name string) (*corev1.Namespace, error) {
	namespace := &corev1.Namespace{}
	if err := r.client.Get(ctx, client.ObjectKey{Name: name}, namespace); err != nil || namespace.Labels[clusterv1.ClusterNameLabelKey] != name {
		return nil, client.IgnoreNotFound(err)
	}
	return namespace, nil
}

func (r *clusters) markDenied(ctx context.Context, name string) error {
	namespace, err := r.claimedNamespace(ctx, name)
	if namespace == nil || metav1.HasLabel(namespace.ObjectMeta, deniedLabel) {
		return err
	}
	namespace.Labels[deniedLabel] = "true"
	return r.client.Update(ctx, namespace)
}

// releaseNamespace deletes a detached cluster's namespace if that is Axle's to delete, and otherwise lets go of it.
func (r *clusters) releaseNamespace(ctx context.Context, cluster *clusterv1.ManagedCluster, namespace *corev1.Namespace) error {
	if namespace.DeletionTimestamp != nil {
		return nil
	}
	if metav1.HasAnnotation(namespace.ObjectMeta, madeAnnotation) &&
		!metav1.HasAnnotation(namespace.ObjectMeta, retainAnnotation) && !metav1.HasAnnotation(cluster.ObjectMeta, retainAnnotation) {
		installed, err := r.holdsInstallation(ctx, namespace.Name)
		if err != nil {
			return err
		}
		if !installed {
			return r.remove(ctx, namespace)
		}
	}
	delete(namespace.Labels, clusterv1.ClusterNameLabelKey)
	delete(namespace.Labels, deniedLabel)
	return r.client.Update(ctx, namespace)
}

func (r *clusters) holdsInstallation(ctx context.Context, namespace string) (bool, error) {
	for _, kind := range installerKinds {
		found := &metav1.PartialObjectMetadataList{}
		found.SetGroupVersionKind(kind)
		if err := r.live.List(ctx, found, client.InNamespace(namespace), client.Limit(1)); err != nil && !meta.IsNoMatchError(err) && !apierrors.IsNotFound(err) {
			return false, fmt.Errorf("looking for a %s in namespace %s: %w", kind.Kind, namespace, err)
		}
		if len(found.Items) > 0 {
			return true, nil
		}
	}
	return false, nil
}
