// Package provision turns each ClusterInstance into the objects that Hive, Metal3 and the installers act on,
// and follows the installation. Package site makes the decisions; this one observes, writes and reports.
package provision

import (
	"context"
	"time"

	"github.com/spf13/pflag"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/axlefleet/axle/apis/siteconfig/v1alpha1"
)

// +kubebuilder:rbac:groups=siteconfig.open-cluster-management.io,resources=clusterinstances,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=siteconfig.open-cluster-management.io,resources=clusterinstances/status,verbs=update
// +kubebuilder:rbac:groups="",resources=namespaces,verbs=list;watch
// +kubebuilder:rbac:groups=hive.openshift.io,resources=clusterimagesets,verbs=list;watch
// +kubebuilder:rbac:groups=register.open-cluster-management.io,resources=managedclusters/accept,verbs=update
// +kubebuilder:rbac:groups=cluster.open-cluster-management.io,resources=managedclustersets/join,verbs=create
//
// The kinds on the allow list, site.Kinds:
// +kubebuilder:rbac:groups="",resources=secrets;configmaps,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups=hive.openshift.io,resources=clusterdeployments,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups=extensions.hive.openshift.io,resources=agentclusterinstalls;imageclusterinstalls,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups=agent-install.openshift.io,resources=infraenvs;nmstateconfigs,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups=metal3.io,resources=baremetalhosts;hostfirmwaresettings;hostfirmwarecomponents;hostupdatepolicies,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups=hypershift.openshift.io,resources=hostedclusters;nodepools,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups=cluster.open-cluster-management.io,resources=managedclusters,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups=agent.open-cluster-management.io,resources=klusterletaddonconfigs,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups=external-secrets.io,resources=externalsecrets,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups=bitnami.com,resources=sealedsecrets,verbs=get;list;watch;create;patch;delete

const (
	// fieldManager is the SiteConfig operator's, so that its objects pass to Axle with their field ownership.
	fieldManager = "siteconfig-controller"

	defaultDeletionTimeout = 30 * time.Minute
	firstRetry, lastRetry  = 20 * time.Millisecond, 30 * time.Second
)

// Options configures provisioning. The zero value is ready to use.
type Options struct {
	// Kinds are what templates may render besides site.Kinds, each as Kind.group.
	Kinds []string
	// DeletionTimeout is how long an object may take to go before its site is paused. Zero means 30 minutes.
	DeletionTimeout time.Duration
}

// AddFlags binds the options to flags.
func (o *Options) AddFlags(flags *pflag.FlagSet) {
	flags.StringSliceVar(&o.Kinds, "site-kinds", o.Kinds, "further kinds that site templates may render, as Kind.group; the hub needs rights to them")
	flags.DurationVar(&o.DeletionTimeout, "site-deletion-timeout", defaultDeletionTimeout, "how long a site's object may take to be deleted before the site is paused")
}

// Setup adds the provisioning controller. The installers' CRDs may appear later.
func Setup(_ context.Context, mgr ctrl.Manager, options Options) error {
	r := &reconciler{
		client:          mgr.GetClient(),
		cache:           mgr.GetCache(),
		reader:          mgr.GetAPIReader(),
		events:          mgr.GetEventRecorder("provision"),
		tracker:         newTracker(),
		templates:       newTemplateCache(mgr.GetClient()),
		conflicts:       workqueue.NewTypedItemExponentialFailureRateLimiter[siteName](firstRetry, lastRetry),
		claims:          &claimRegistry{},
		deletionTimeout: options.DeletionTimeout,
	}
	if r.deletionTimeout == 0 {
		r.deletionTimeout = defaultDeletionTimeout
	}
	for _, kind := range options.Kinds {
		r.extraKinds = append(r.extraKinds, schema.ParseGroupKind(kind))
	}
	var err error
	if r.objects, err = newObjectStore(mgr, r.tracker); err != nil {
		return err
	}
	if err := mgr.Add(publisher{mgr.GetClient()}); err != nil {
		return err
	}
	return ctrl.NewControllerManagedBy(mgr).
		Named("provision").
		For(&v1alpha1.ClusterInstance{}).
		Watches(&corev1.Secret{}, r.tracker.handler("Secret"), builder.OnlyMetadata).
		Watches(&corev1.ConfigMap{}, r.tracker.handler("ConfigMap"), builder.OnlyMetadata).
		Watches(&corev1.Namespace{}, r.tracker.handler("Namespace"), builder.OnlyMetadata).
		Watches(&apiextensionsv1.CustomResourceDefinition{}, r.tracker.crdHandler(), builder.OnlyMetadata).
		WatchesRawSource(source.Func(func(ctx context.Context, q queue) error {
			r.tracker.start(q)
			r.objects.done = ctx.Done()
			// A head start for the first pass, which tries again and reports a failure.
			go func() { _ = r.watchAll(ctx) }()
			return nil
		})).
		WithOptions(controller.Options{
			RateLimiter: workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](firstRetry, lastRetry),
		}).
		Complete(r)
}
