// Package registration admits clusters to the hub, approves their agents' certificates, notices their silence and
// detaches them.
package registration

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/pflag"
	certificatesv1 "k8s.io/api/certificates/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"

	"github.com/axlefleet/axle/pkg/hub/registration/clusterset"
	"github.com/axlefleet/axle/pkg/hub/registration/importer"
	"github.com/axlefleet/axle/pkg/hub/shard"
	"github.com/axlefleet/axle/pkg/kube"
)

// +kubebuilder:rbac:groups=cluster.open-cluster-management.io,resources=managedclusters,verbs=get;list;watch;update;patch
// +kubebuilder:rbac:groups=cluster.open-cluster-management.io,resources=managedclusters/status,verbs=update;patch
// +kubebuilder:rbac:groups=cluster.open-cluster-management.io,resources=managedclustersets/join,resourceNames=default,verbs=create
// +kubebuilder:rbac:groups=register.open-cluster-management.io,resources=managedclusters/accept,verbs=update
// +kubebuilder:rbac:groups=register.open-cluster-management.io,resources=managedclusters/clientcertificates,verbs=renew
// +kubebuilder:rbac:groups=certificates.k8s.io,resources=certificatesigningrequests,verbs=get;list;watch;create
// +kubebuilder:rbac:groups=certificates.k8s.io,resources=certificatesigningrequests/approval,verbs=update
// +kubebuilder:rbac:groups=certificates.k8s.io,resources=signers,resourceNames=kubernetes.io/kube-apiserver-client,verbs=approve
// +kubebuilder:rbac:groups="",resources=namespaces,verbs=get;list;watch;create;update;delete
// +kubebuilder:rbac:groups=coordination.k8s.io,resources=leases,verbs=get;list;watch;create;update;delete
// +kubebuilder:rbac:groups=rbac.authorization.k8s.io,resources=clusterroles;clusterrolebindings;rolebindings,verbs=get;list;watch;create;update;patch;delete
// +kubebuilder:rbac:groups=rbac.authorization.k8s.io,resources=clusterroles,resourceNames="axle:agent",verbs=bind
// +kubebuilder:rbac:groups=work.open-cluster-management.io,resources=manifestworks,verbs=list;patch;delete
// +kubebuilder:rbac:groups=addon.open-cluster-management.io,resources=managedclusteraddons,verbs=list;patch;delete
// +kubebuilder:rbac:groups=axlefleet.io,resources=payloads,verbs=get
// +kubebuilder:rbac:groups=siteconfig.open-cluster-management.io,resources=clusterinstances,verbs=list
// +kubebuilder:rbac:groups=metal3.io,resources=baremetalhosts,verbs=list
// +kubebuilder:rbac:groups=agent-install.openshift.io,resources=infraenvs,verbs=list
// +kubebuilder:rbac:groups=hypershift.openshift.io,resources=hostedclusters,verbs=list

// Options configures registration. The zero value works outside a pod.
type Options struct {
	// Import says how agents are installed and how they reach the hub.
	Import importer.Options
	// AutoApproveUsers are the bootstrap identities whose clusters join with no administrator's act.
	AutoApproveUsers []string
	// MaxClusters is how many clusters the hub admits. Zero means DefaultMaxClusters.
	MaxClusters uint
	// Replica says which clusters are this process's. With none, all are.
	Replica *shard.Replica
}

// AddFlags registers the options as flags.
func (o *Options) AddFlags(flags *pflag.FlagSet) {
	o.Import.AddFlags(flags)
	flags.UintVar(&o.MaxClusters, "max-clusters", DefaultMaxClusters, "the most clusters that the hub admits")
	flags.StringSliceVar(&o.AutoApproveUsers, "auto-approve-users", o.AutoApproveUsers,
		"bootstrap users whose certificate requests are approved and whose new clusters are accepted")
}

// Cache keeps only the roles, bindings, leases and certificate requests that are labelled as some cluster's.
func Cache() kube.CacheRules {
	labelled, err := labels.NewRequirement(clusterv1.ClusterNameLabelKey, selection.Exists, nil)
	utilruntime.Must(err)
	rule := cache.ByObject{Label: labels.NewSelector().Add(*labelled)}
	return kube.CacheRules{
		&rbacv1.ClusterRole{}:                       rule,
		&rbacv1.ClusterRoleBinding{}:                rule,
		&rbacv1.RoleBinding{}:                       rule,
		&coordinationv1.Lease{}:                     rule,
		&certificatesv1.CertificateSigningRequest{}: rule,
	}
}

// Setup adds the controllers of clusters, certificates, sets and import to a manager made with Cache.
func Setup(ctx context.Context, mgr ctrl.Manager, options Options) error {
	consistent, err := kube.ConsistentClient(mgr)
	if err != nil {
		return err
	}
	return errors.Join(
		setupClusters(mgr, options.Replica, consistent, int(cmp.Or(options.MaxClusters, DefaultMaxClusters))),
		setupApprover(ctx, mgr, options.Replica, options.AutoApproveUsers),
		clusterset.Setup(mgr),
		importer.Setup(mgr, options.Import),
	)
}
