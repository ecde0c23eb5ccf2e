package local

import (
	"context"
	"os"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/deploy"
	"github.com/axlefleet/axle/pkg/kube"
)

const localCluster = "local-cluster"

// Client connects to one of the folder's clusters as its administrator.
func (f Folder) Client(cluster string) (client.WithWatch, error) {
	config, err := clientcmd.BuildConfigFromFlags("", f.Kubeconfig(cluster))
	if err != nil {
		return nil, err
	}
	return kube.NewClient(config)
}

// join asks the hub to import itself and each spoke, as a user would.
func (f Folder) join(ctx context.Context, spokes []string) error {
	hub, err := f.Client(Hub)
	if err != nil {
		return err
	}
	if _, err := register(ctx, hub, localCluster, map[string]string{localCluster: "true"}); err != nil {
		return err
	}
	for _, spoke := range spokes {
		joined, err := register(ctx, hub, spoke, nil)
		if err == nil && !joined {
			err = f.requestImport(ctx, hub, spoke)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// register creates an accepted ManagedCluster unless there is one, and says whether it has joined.
func register(ctx context.Context, hub client.Client, name string, labels map[string]string) (joined bool, err error) {
	cluster := &clusterv1.ManagedCluster{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels},
		Spec:       clusterv1.ManagedClusterSpec{HubAcceptsClient: true},
	}
	if err := hub.Get(ctx, client.ObjectKey{Name: name}, cluster); err == nil || client.IgnoreNotFound(err) != nil {
		return meta.IsStatusConditionTrue(cluster.Status.Conditions, clusterv1.ManagedClusterConditionJoined), err
	}
	return false, hub.Create(ctx, cluster)
}

func (f Folder) requestImport(ctx context.Context, hub client.Client, spoke string) error {
	kubeconfig, err := os.ReadFile(f.Kubeconfig(spoke))
	if err != nil {
		return err
	}
	if err := client.IgnoreAlreadyExists(hub.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: spoke}})); err != nil {
		return err
	}
	return kube.Apply(ctx, hub, deploy.FieldManager, &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: spoke, Name: "auto-import-secret"},
		Data:       map[string][]byte{"kubeconfig": kubeconfig},
	})
}

// Unavailable names those of the folder's clusters that the hub has accepted and does not yet see as Available.
// A simulated site counts only once it has joined: it may be meant never to.
func (f Folder) Unavailable(ctx context.Context, hub client.Client, clusters []string) ([]string, error) {
	var managed clusterv1.ManagedClusterList
	if err := hub.List(ctx, &managed); err != nil {
		return nil, err
	}
	var names []string
	for _, cluster := range managed.Items {
		ours := cluster.Name == localCluster || slices.Contains(clusters, cluster.Name)
		if !ours || !cluster.Spec.HubAcceptsClient || meta.IsStatusConditionTrue(cluster.Status.Conditions, clusterv1.ManagedClusterConditionAvailable) {
			continue
		}
		r, err := f.record(cluster.Name)
		if err != nil {
			return nil, err
		}
		if r.Site == "" || meta.IsStatusConditionTrue(cluster.Status.Conditions, clusterv1.ManagedClusterConditionJoined) {
			names = append(names, cluster.Name)
		}
	}
	return names, nil
}
