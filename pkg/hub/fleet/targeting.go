package fleet

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/bundle"
)

// LeftOut says why a Bundle does not go to a cluster. It is empty if the Bundle does, or may through a mapping.
func LeftOut(ctx context.Context, c client.Reader, b *fleetv1.Bundle, cluster *clusterv1.ManagedCluster) (string, error) {
	key, handle := mirrorKey(cluster.Name), &bundle.Cluster{Cluster: &fleetv1.Cluster{}}
	if namespace, name, made := strings.Cut(cluster.Annotations[handleAnnotation], "/"); made {
		key = client.ObjectKey{Namespace: namespace, Name: name}
	}
	var groups fleetv1.ClusterGroupList
	var mappings fleetv1.BundleNamespaceMappingList
	here := client.InNamespace(b.Namespace)
	if err := cmp.Or(client.IgnoreNotFound(c.Get(ctx, key, handle.Cluster)), c.List(ctx, &groups, here), c.List(ctx, &mappings, here)); err != nil {
		return "", err
	}
	if handle.Namespace != b.Namespace && len(mappings.Items) > 0 {
		return "", nil
	} else if handle.Namespace != b.Namespace {
		return "it has no Cluster in workspace " + b.Namespace, nil
	}
	for i := range groups.Items {
		_, _ = bundle.Group(&groups.Items[i], []*bundle.Cluster{handle}) // A group with an invalid selector has no members.
	}
	compiled, err := bundle.New(bundle.Input{Workspace: b.Namespace, Name: b.Name, Spec: &b.Spec})
	if err != nil {
		return "", err
	}
	if _, deploy := compiled.Match(handle); deploy {
		return "", nil
	}
	return fmt.Sprintf("no target deploys to Cluster %s, whose labels are %s", key, labels.Set(handle.Labels)), nil
}
