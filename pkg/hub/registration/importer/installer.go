package importer

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	hivev1 "github.com/openshift/hive/apis/hive/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/retry"
	"k8s.io/client-go/util/workqueue"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	watch "sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/axlefleet/axle/deploy"
	"github.com/axlefleet/axle/pkg/join"
	"github.com/axlefleet/axle/pkg/kube"
)

const spokeTimeout = 20 * time.Second

var settings = client.ObjectKey{Namespace: deploy.HubNamespace, Name: "import-controller-config"}

// installer applies import manifests to the clusters that the hub has a way into.
type installer struct {
	*issuer
	metadata, live client.Reader
	own            *rest.Config
	// hive is true once Hive's API is served.
	hive atomic.Bool
}

func retries() workqueue.TypedRateLimiter[reconcile.Request] {
	return workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](100*time.Millisecond, time.Minute)
}

func setupInstaller(mgr ctrl.Manager, issuer *issuer) error {
	r := &installer{issuer: issuer, metadata: mgr.GetCache(), live: mgr.GetAPIReader(), own: mgr.GetConfig()}
	byNamespace := handler.EnqueueRequestsFromMapFunc(clusterOfNamespace)
	// Not every status: a failure that is reported must not thereby be retried at once.
	changed := predicate.Or[client.Object](predicate.AnnotationChangedPredicate{}, predicate.LabelChangedPredicate{}, predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
		before, after := e.ObjectOld.(*clusterv1.ManagedCluster), e.ObjectNew.(*clusterv1.ManagedCluster)
		return importable(before) != importable(after) || join.Available(before) != join.Available(after)
	}})
	installs, err := ctrl.NewControllerManagedBy(mgr).
		Named("import").
		For(&clusterv1.ManagedCluster{}, builder.WithPredicates(changed)).
		WatchesMetadata(&corev1.Secret{}, byNamespace).
		WatchesMetadata(&corev1.ConfigMap{}, handler.EnqueueRequestsFromMapFunc(r.affectedBySettings)).
		WithOptions(controller.Options{RateLimiter: retries()}).
		Build(reconcile.AsReconciler(mgr.GetClient(), r))
	if err != nil {
		return err
	}
	return kube.WhenServed(mgr, hivev1.SchemeGroupVersion.WithResource("clusterdeployments"), func(context.Context) error {
		r.hive.Store(true)
		return installs.Watch(watch.Kind[client.Object](mgr.GetCache(), &hivev1.ClusterDeployment{}, byNamespace, predicate.GenerationChangedPredicate{}))
	})
}

func (r *installer) affectedBySettings(ctx context.Context, obj client.Object) []reconcile.Request {
	if client.ObjectKeyFromObject(obj) != settings {
		return nil
	}
	clusters := &clusterv1.ManagedClusterList{}
	if err := r.client.List(ctx, clusters, client.UnsafeDisableDeepCopy); err != nil {
		ctrl.LoggerFrom(ctx).Error(err, "Cannot list clusters")
	}
	requests := make([]reconcile.Request, len(clusters.Items))
	for i := range clusters.Items {
		requests[i].Name = clusters.Items[i].Name
	}
	return requests
}

// Reconcile imports a cluster if that is due.
func (r *installer) Reconcile(ctx context.Context, cluster *clusterv1.ManagedCluster) (ctrl.Result, error) {
	if !importable(cluster) {
		return ctrl.Result{}, nil
	}
	sources, err := r.sources(ctx, cluster)
	if err != nil {
		return ctrl.Result{}, err
	}
	fault := checkAnnotations(cluster)
	if !r.reachableFrom(cluster) && !join.Available(cluster) {
		fault = errNoHubURL
	}
	if fault != nil {
		return ctrl.Result{}, r.report(ctx, cluster, func() { note(cluster, ReasonFailed, fault.Error()) })
	}
	if len(sources) == 0 || metav1.HasAnnotation(cluster.ObjectMeta, disableAnnotation) {
		return ctrl.Result{}, r.withdrawFailure(ctx, cluster)
	}
	// The cache may not show the last import yet, and to import twice would disturb the agent.
	if due, err := r.due(ctx, cluster, sources[0]); err != nil {
		return ctrl.Result{}, err
	} else if due {
		if err := r.reread(ctx, cluster); err != nil || !importable(cluster) {
			return ctrl.Result{}, client.IgnoreNotFound(err)
		}
	}
	if err := r.converge(ctx, cluster, sources); err != nil {
		return ctrl.Result{}, errors.Join(err, r.report(ctx, cluster, func() { note(cluster, ReasonFailed, err.Error()) }))
	}
	if !sources[0].spent {
		return ctrl.Result{}, nil
	}
	used := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: cluster.Name, Name: sources[0].secret}}
	return ctrl.Result{}, client.IgnoreNotFound(kube.IgnoreConflict(r.client.Delete(ctx, used, client.Preconditions{UID: new(types.UID(sources[0].id))})))
}

// due tells whether a cluster is to be imported now.
func (r *installer) due(ctx context.Context, cluster *clusterv1.ManagedCluster, source source) (bool, error) {
	if source.unused(cluster) || askedAgain(cluster) {
		return true, nil
	}
	if revision := cluster.Annotations[revisionAnnotation]; revision == "" || revision == r.revision(cluster) {
		return false, nil
	}
	if source.origin == fromSelf {
		// The hub's own agent is upgraded with the hub.
		return true, nil
	}
	config := &corev1.ConfigMap{}
	err := r.live.Get(ctx, settings, config)
	return config.Data["autoImportStrategy"] == "ImportAndSync", client.IgnoreNotFound(err)
}

func (r *installer) converge(ctx context.Context, cluster *clusterv1.ManagedCluster, sources []source) error {
	due, err := r.due(ctx, cluster, sources[0])
	if err != nil {
		return err
	}
	if due {
		err = r.install(ctx, cluster, sources[0])
	} else {
		err = r.withdrawFailure(ctx, cluster)
	}
	if err != nil || (!due && metav1.HasAnnotation(cluster.ObjectMeta, usedAnnotation)) {
		return err
	}
	stored := cluster.DeepCopy()
	markUsed(cluster, sources)
	if due {
		cluster.Annotations[revisionAnnotation] = r.revision(cluster)
	}
	if due && askedAgain(cluster) {
		cluster.Annotations[immediateAnnotation] = "Completed"
	}
	return client.IgnoreNotFound(r.client.Patch(ctx, cluster, client.MergeFrom(stored)))
}

func (r *installer) install(ctx context.Context, cluster *clusterv1.ManagedCluster, source source) error {
	config, spokeURL, err := r.connect(ctx, cluster.Name, source)
	if err != nil {
		return err
	}
	config.Timeout = spokeTimeout
	spoke, err := kube.NewClient(config)
	if err != nil {
		return err
	}
	// First, so that a cluster that cannot be reached costs the hub no write.
	if err := CheckVacant(ctx, spoke, cluster.Name); err != nil {
		return adviseOnTrust(err)
	}
	token, _, err := r.token(ctx, cluster)
	if err != nil {
		return err
	}
	objects, err := r.objects(cluster, token.Token, spokeURL)
	if err != nil {
		return err
	}
	// Before the new agent starts, lest this overwrite what it reports.
	err = r.report(ctx, cluster, func() {
		if source.origin == fromHive && source.unused(cluster) && join.Live(cluster) {
			// The agent that was last heard went with the old installation; its name is free at once.
			meta.SetStatusCondition(&cluster.Status.Conditions, metav1.Condition{
				Type: clusterv1.ManagedClusterConditionAvailable, Status: metav1.ConditionUnknown,
				Reason: "ManagedClusterLeaseUpdateStopped", Message: "The cluster was installed anew, and its agent has not joined yet",
			})
		}
		if progress(cluster) != ReasonFailed && !join.Available(cluster) {
			noteImporting(cluster)
		}
	})
	if err != nil {
		return err
	}
	if err := Install(ctx, spoke, objects); err != nil {
		return err
	}
	return r.report(ctx, cluster, func() {
		if progress(cluster) == ReasonFailed {
			noteImporting(cluster)
		}
	})
}

func noteImporting(cluster *clusterv1.ManagedCluster) {
	note(cluster, ReasonImporting, "Waiting for Deployment "+join.AgentNamespace+"/"+join.AgentDeployment+" on the cluster to run and join")
}

// connect returns the connection that a source gives, and the address to publish for it.
func (r *installer) connect(ctx context.Context, cluster string, source source) (*rest.Config, string, error) {
	if source.origin == fromSelf {
		return rest.CopyConfig(r.own), "", nil
	}
	secret := &corev1.Secret{}
	if err := r.live.Get(ctx, client.ObjectKey{Namespace: cluster, Name: source.secret}, secret); err != nil {
		return nil, "", fmt.Errorf("reading Secret %s/%s: %w", cluster, source.secret, err)
	}
	config, err := connection(secret)
	if err != nil {
		return nil, "", fmt.Errorf("%s: %w", kube.Describe("Secret", secret), err)
	}
	if !strings.HasPrefix(config.Host, "https://") {
		return config, "", nil
	}
	return config, config.Host, nil
}

// withdrawFailure drops the report of a failed import that is no longer asked for.
func (r *installer) withdrawFailure(ctx context.Context, cluster *clusterv1.ManagedCluster) error {
	return r.report(ctx, cluster, func() {
		if progress(cluster) == ReasonFailed {
			meta.RemoveStatusCondition(&cluster.Status.Conditions, Condition)
			NoteProgress(cluster)
		}
	})
}

// report writes a change of status. It retries a conflict itself, since a second pass would import again.
func (r *installer) report(ctx context.Context, cluster *clusterv1.ManagedCluster, change func()) error {
	stale := false
	return client.IgnoreNotFound(retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		if stale {
			if err := r.reread(ctx, cluster); err != nil {
				return err
			}
		}
		stale = true
		return kube.UpdateStatus(ctx, r.client, cluster, change)
	}))
}

func (r *installer) reread(ctx context.Context, cluster *clusterv1.ManagedCluster) error {
	key := client.ObjectKeyFromObject(cluster)
	*cluster = clusterv1.ManagedCluster{}
	return r.live.Get(ctx, key, cluster)
}
