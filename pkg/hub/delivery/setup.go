package delivery

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/pflag"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	workclient "open-cluster-management.io/api/client/work/clientset/versioned/typed/work/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/axlefleet/axle/deploy"
	"github.com/axlefleet/axle/pkg/hub/shard"
	"github.com/axlefleet/axle/pkg/kube"
)

// +kubebuilder:rbac:groups=work.open-cluster-management.io,resources=manifestworks,verbs=list;watch;create;update;patch;delete;execute-as
// +kubebuilder:rbac:groups=cluster.open-cluster-management.io,resources=managedclusters;placements;placementdecisions,verbs=list;watch
// +kubebuilder:rbac:groups=apps.open-cluster-management.io,resources=placementrules,verbs=list;watch
// +kubebuilder:rbac:groups=axlefleet.io,resources=rolloutpolicies,verbs=list;watch
// +kubebuilder:rbac:groups=axlefleet.io,resources=rollouts,verbs=list;watch;create;delete
// +kubebuilder:rbac:groups=axlefleet.io,resources=rollouts/status,verbs=update
// +kubebuilder:rbac:groups=axlefleet.io,resources=payloads,verbs=get;list;watch;create;delete
// +kubebuilder:rbac:groups=events.k8s.io,resources=events,verbs=create;patch

const defaultPayloadGrace = 10 * time.Minute

// Options configures the engine. The zero value is the default.
type Options struct {
	// PayloadGrace is how long a Payload is kept after its last use.
	PayloadGrace time.Duration
	// Replica says which owners are this process's. With none, all are.
	Replica *shard.Replica
}

// AddFlags binds the options to flags.
func (o *Options) AddFlags(flags *pflag.FlagSet) {
	flags.DurationVar(&o.PayloadGrace, "payload-grace", defaultPayloadGrace, "how long a Payload that nothing refers to is kept")
}

// Cache keeps ManifestWorks without their manifests, which are most of their size. Never update one from the cache.
func Cache() kube.CacheRules {
	return kube.CacheRules{&workv1.ManifestWork{}: {Transform: func(obj any) (any, error) {
		if work, ok := obj.(*workv1.ManifestWork); ok {
			trim(work)
		}
		return obj, nil
	}}}
}

// trim also drops each manifest's conditions that only say that all is well.
func trim(work *workv1.ManifestWork) {
	work.ManagedFields, work.Spec = nil, workv1.ManifestWorkSpec{DeleteOption: work.Spec.DeleteOption}
	for i := range work.Status.ResourceStatus.Manifests {
		manifest := &work.Status.ResourceStatus.Manifests[i]
		manifest.Conditions = append([]metav1.Condition(nil), slices.DeleteFunc(manifest.Conditions, func(c metav1.Condition) bool {
			switch c.Type {
			case workv1.ManifestApplied, workv1.ManifestAvailable, "StatusFeedbackSynced":
				return c.Status == metav1.ConditionTrue
			case workv1.ManifestProgressing, workv1.ManifestDegraded:
				return c.Status == metav1.ConditionFalse
			}
			return false
		})...)
	}
}

// New adds the engine to a manager that has the rules of Cache. A hub has one, which its front ends share.
func New(ctx context.Context, mgr ctrl.Manager, options Options) (*Engine, error) {
	works, err := workclient.NewForConfigAndClient(mgr.GetConfig(), mgr.GetHTTPClient())
	if err != nil {
		return nil, err
	}
	if options.PayloadGrace <= 0 {
		options.PayloadGrace = defaultPayloadGrace
	}
	e := &Engine{
		client: mgr.GetClient(), works: works.RESTClient(), events: mgr.GetEventRecorder("axle-delivery"), namespace: deploy.HubNamespace,
		payloads: newPayloadStore(mgr, options.PayloadGrace), replica: options.Replica,
		owners: map[ownerKey]*owner{}, queues: map[schema.GroupKind]queue{}, followers: map[any]sets.Set[ownerKey]{},
	}
	err = errors.Join(
		mgr.GetFieldIndexer().IndexField(ctx, &workv1.ManifestWork{}, ownerIndex, indexOwner),
		expireFinishedWorks(mgr, e),
		e.watch(ctx, mgr.GetCache()),
		e.restorePayloads(ctx, mgr.GetCache()),
		mgr.Add(manager.RunnableFunc(e.payloads.collectPeriodically)),
	)
	if err != nil {
		return nil, fmt.Errorf("starting the delivery engine: %w", err)
	}
	return e, nil
}
