package importer

import (
	"context"
	"slices"
	"strings"

	hivev1 "github.com/openshift/hive/apis/hive/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// AutoImportSecret in a cluster's namespace asks the hub to import it with the credential inside.
const AutoImportSecret = "auto-import-secret"

const (
	disableAnnotation    = "import.open-cluster-management.io/disable-auto-import"
	immediateAnnotation  = "import.open-cluster-management.io/immediate-import"
	keepAnnotation       = "managedcluster-import-controller.open-cluster-management.io/keeping-auto-import-secret"
	createdViaAnnotation = "open-cluster-management/created-via"
	// usedAnnotation lists the sources that were there at the last import, so that each is used once.
	usedAnnotation = "axlefleet.io/imported-with"
	selfLabel      = "local-cluster"
)

type origin int

const (
	fromSecret origin = iota
	fromHive
	fromSelf
)

// source is a way into a cluster.
type source struct {
	origin origin
	// id changes when the source is made anew, as a reinstall does to a ClusterDeployment.
	id string
	// secret holds the credential; the hub needs none for itself.
	secret string
	// via is the cluster's created-via annotation, if the source implies one.
	via string
	// spent is true if the secret is to be deleted once used.
	spent bool
}

// sources returns the ways into a cluster, the preferred first.
func (r *installer) sources(ctx context.Context, cluster *clusterv1.ManagedCluster) ([]source, error) {
	var found []source
	secret, err := cachedSecret(ctx, r.metadata, client.ObjectKey{Namespace: cluster.Name, Name: AutoImportSecret})
	if err != nil {
		return nil, err
	}
	if secret.UID != "" {
		found = append(found, source{origin: fromSecret, id: string(secret.UID), secret: secret.Name, spent: !metav1.HasAnnotation(secret.ObjectMeta, keepAnnotation)})
	}
	if r.hive.Load() {
		deployment := &hivev1.ClusterDeployment{}
		if err := r.client.Get(ctx, client.ObjectKey{Namespace: cluster.Name, Name: cluster.Name}, deployment); client.IgnoreNotFound(err) != nil {
			return nil, err
		}
		if ready(deployment) {
			hive := source{origin: fromHive, id: string(deployment.UID), secret: deployment.Spec.ClusterMetadata.AdminKubeconfigSecretRef.Name, via: "hive"}
			if deployment.Spec.Platform.AgentBareMetal != nil {
				hive.via = "assisted-installer"
			}
			found = append(found, hive)
		}
	}
	if cluster.Labels[selfLabel] == "true" {
		found = append(found, source{origin: fromSelf, id: "self"})
	}
	return found, nil
}

// ready tells whether Hive has installed a cluster and, if it came from a pool, someone has claimed it.
func ready(deployment *hivev1.ClusterDeployment) bool {
	spec := &deployment.Spec
	return deployment.DeletionTimestamp == nil && spec.Installed && spec.ClusterMetadata != nil &&
		spec.ClusterMetadata.AdminKubeconfigSecretRef.Name != "" && (spec.ClusterPoolRef == nil || spec.ClusterPoolRef.ClaimedTimestamp != nil)
}

// unused tells whether a source has appeared since the last import.
func (s source) unused(cluster *clusterv1.ManagedCluster) bool {
	used, recorded := cluster.Annotations[usedAnnotation]
	if !recorded {
		// A cluster that joined by other means, perhaps with the original's agent, is left alone unless someone asks.
		return s.spent || !meta.IsStatusConditionTrue(cluster.Status.Conditions, clusterv1.ManagedClusterConditionJoined)
	}
	return !slices.Contains(strings.Split(used, ","), s.id)
}

func markUsed(cluster *clusterv1.ManagedCluster, sources []source) {
	ids := make([]string, len(sources))
	for i, source := range sources {
		ids[i] = source.id
		if source.via != "" {
			metav1.SetMetaDataAnnotation(&cluster.ObjectMeta, createdViaAnnotation, source.via)
		}
	}
	metav1.SetMetaDataAnnotation(&cluster.ObjectMeta, usedAnnotation, strings.Join(ids, ","))
}

func askedAgain(cluster *clusterv1.ManagedCluster) bool {
	value, asked := cluster.Annotations[immediateAnnotation]
	return asked && value == ""
}
