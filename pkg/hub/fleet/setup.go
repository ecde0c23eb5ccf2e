// Package fleet serves Rancher Fleet's API. It turns GitRepos and HelmOps into Bundles, a Bundle into a delivery plan,
// and the engine's summary into Fleet's views and states. The rules themselves are in package bundle.
package fleet

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/bundle"
	"github.com/axlefleet/axle/pkg/hub/delivery"
	"github.com/axlefleet/axle/pkg/hub/registration/importer"
	"github.com/axlefleet/axle/pkg/hub/shard"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/source"
)

// +kubebuilder:rbac:groups=fleet.cattle.io,resources=bundles;bundledeployments;contents;clusters;imagescans,verbs=get;list;watch;create;update;patch;delete
// +kubebuilder:rbac:groups=fleet.cattle.io,resources=gitrepos;helmops,verbs=get;list;watch;update;patch
// +kubebuilder:rbac:groups=fleet.cattle.io,resources=clustergroups;clusterregistrations,verbs=get;list;watch;create
// +kubebuilder:rbac:groups=fleet.cattle.io,resources=clusterregistrationtokens;clusterregistrations,verbs=get;list;watch;delete
// +kubebuilder:rbac:groups=fleet.cattle.io,resources=bundlenamespacemappings;gitreporestrictions;policies;schedules,verbs=get;list;watch
// +kubebuilder:rbac:groups=fleet.cattle.io,resources=bundles/status;clusters/status;clustergroups/status;gitrepos/status;helmops/status;imagescans/status;schedules/status;clusterregistrations/status;clusterregistrationtokens/status,verbs=update
// +kubebuilder:rbac:groups=fleet.cattle.io,resources=bundles/finalizers;clusterregistrations/finalizers;clusterregistrationtokens/finalizers,verbs=update
// +kubebuilder:rbac:groups=cluster.open-cluster-management.io,resources=managedclusters,verbs=get;list;watch;create;update;delete
// +kubebuilder:rbac:groups=cluster.open-cluster-management.io,resources=managedclustersets,verbs=get;list;watch;create
// +kubebuilder:rbac:groups=cluster.open-cluster-management.io,resources=managedclustersets/join,verbs=create
// +kubebuilder:rbac:groups=register.open-cluster-management.io,resources=managedclusters/accept,verbs=update
// +kubebuilder:rbac:groups=work.open-cluster-management.io,resources=manifestworks,verbs=get
// +kubebuilder:rbac:groups="",resources=namespaces,verbs=get;list;watch;create
// +kubebuilder:rbac:groups="",resources=configmaps,verbs=get;list;watch
// +kubebuilder:rbac:groups="",resources=secrets,verbs=get;list;watch;create;update
// +kubebuilder:rbac:groups="",resources=serviceaccounts;serviceaccounts/token,verbs=create
// +kubebuilder:rbac:groups=rbac.authorization.k8s.io,resources=roles;rolebindings,verbs=create

const (
	// systemNamespace holds the Secret and ConfigMap that serve every workspace.
	systemNamespace = "cattle-fleet-system"
	finalizer       = "axlefleet.io/fleet"

	// byBundle and bySource index by "namespace/name" of the Bundle, and "namespace/label/name" of the GitRepo or HelmOp.
	byBundle  = "fleet.bundle"
	bySource  = "fleet.source"
	byContent = "fleet.content"
	// These index Clusters.
	byKubeconfig     = "fleet.kubeconfig"
	byManagedCluster = "fleet.managedCluster"
	byViewNamespace  = "fleet.viewNamespace"
)

// hub is what Fleet's controllers share.
type hub struct {
	// fleet is for Fleet's kinds, and clusters and their sets. Its cached reads see its earlier writes, so no pass repeats a write of the last.
	fleet client.Client
	// client is for every other kind, and for reads that must not wait.
	client client.Client
	// live is for ManifestWorks, whose manifests are not cached.
	live client.Reader
	// replica shares out whole workspaces: Bundles depend on each other, and get their large files from a GitRepo's memory.
	replica *shard.Replica

	secrets    *contents[corev1.Secret, *corev1.Secret]
	configMaps *contents[corev1.ConfigMap, *corev1.ConfigMap]
	// large holds the files of each Bundle that is too large to list them, as last read from Git.
	large table[largeFiles]
}

func newHub(fleet, others client.Client) *hub {
	return &hub{
		fleet: fleet, client: others, live: others,
		secrets:    &contents[corev1.Secret, *corev1.Secret]{client: others, kind: "Secret"},
		configMaps: &contents[corev1.ConfigMap, *corev1.ConfigMap]{client: others, kind: "ConfigMap"},
	}
}

// Setup adds Fleet's controllers. The import options say where a registering cluster finds the hub.
func Setup(ctx context.Context, mgr ctrl.Manager, engine *delivery.Engine, store *source.Store, imports importer.Options) error {
	fleet, err := kube.ConsistentClient(mgr)
	if err != nil {
		return fmt.Errorf("making Fleet's client: %w", err)
	}
	h := newHub(fleet, mgr.GetClient())
	h.live, h.replica = mgr.GetAPIReader(), engine.Replica()
	bundles := &bundleReconciler{hub: h, engine: engine, charts: store.NewSubscriber()}
	return errors.Join(
		addIndexes(ctx, mgr.GetFieldIndexer()),
		(&mirrorReconciler{h}).setup(mgr),
		(&clusterReconciler{hub: h}).setup(mgr),
		(&groupReconciler{h}).setup(mgr),
		(&scheduleReconciler{h}).setup(mgr),
		(&contentReconciler{h}).setup(mgr),
		bundles.setup(mgr),
		(&gitRepoReconciler{hub: h, store: store, sources: store.NewSubscriber(), wake: bundles.wake}).setup(mgr),
		(&helmOpReconciler{hub: h, charts: store.NewSubscriber()}).setup(mgr),
		(&imageScanReconciler{hub: h, images: store.NewSubscriber()}).setup(mgr),
		(&tokenReconciler{hub: h, imports: imports, config: mgr.GetConfig()}).setup(mgr),
		(&registrationReconciler{hub: h}).setup(mgr),
	)
}

func addIndexes(ctx context.Context, indexer client.FieldIndexer) error {
	sources := func(namespace string, labels map[string]string) (keys []string) {
		for _, label := range []string{fleetv1.RepoLabel, fleetv1.HelmOpLabel} {
			if name := labels[label]; name != "" {
				keys = append(keys, namespace+"/"+label+"/"+name)
			}
		}
		return keys
	}
	return errors.Join(
		indexer.IndexField(ctx, &fleetv1.Bundle{}, bySource, func(o client.Object) []string { return sources(o.GetNamespace(), o.GetLabels()) }),
		indexer.IndexField(ctx, &fleetv1.BundleDeployment{}, bySource, ofViews(func(o client.Object) []string {
			return sources(o.GetLabels()[fleetv1.BundleNamespaceLabel], o.GetLabels())
		})),
		indexer.IndexField(ctx, &fleetv1.BundleDeployment{}, byBundle, ofViews(func(o client.Object) []string { return []string{bundleOf(o).String()} })),
		indexer.IndexField(ctx, &fleetv1.BundleDeployment{}, byContent, ofViews(contentsOf)),
		indexer.IndexField(ctx, &fleetv1.Cluster{}, byKubeconfig, kubeconfigOf),
		indexer.IndexField(ctx, &fleetv1.Cluster{}, byManagedCluster, func(o client.Object) []string { return []string{managedName(o)} }),
		indexer.IndexField(ctx, &fleetv1.Cluster{}, byViewNamespace, func(o client.Object) []string {
			return []string{bundle.ClusterNamespace(o.GetNamespace(), o.GetName())}
		}),
	)
}

// madeBy selects the Bundles or BundleDeployments of a GitRepo or HelmOp, which label names.
func madeBy(label string, owner client.Object) client.MatchingFields {
	return client.MatchingFields{bySource: owner.GetNamespace() + "/" + label + "/" + owner.GetName()}
}

func (h *hub) addFinalizer(ctx context.Context, obj client.Object) error {
	if !controllerutil.AddFinalizer(obj, finalizer) {
		return nil
	}
	return h.fleet.Update(ctx, obj)
}

// removeFinalizer also removes those of Fleet's own controller, which objects that were moved from it still have.
func (h *hub) removeFinalizer(ctx context.Context, obj client.Object) error {
	others := slices.DeleteFunc(slices.Clone(obj.GetFinalizers()), func(name string) bool {
		return name == finalizer || strings.HasPrefix(name, fleetv1.GroupVersion.Group+"/")
	})
	if len(others) == len(obj.GetFinalizers()) {
		return nil
	}
	obj.SetFinalizers(others)
	return client.IgnoreNotFound(h.fleet.Update(ctx, obj))
}
