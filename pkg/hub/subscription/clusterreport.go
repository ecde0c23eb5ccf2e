package subscription

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	appsv1 "github.com/axlefleet/axle/apis/apps/v1"
	reportv1 "github.com/axlefleet/axle/apis/apps/v1alpha1"
	"github.com/axlefleet/axle/pkg/appsub"
)

const (
	// clusterReportDelay gathers several Subscriptions' outcomes into one write, and keeps it out of delivery's way.
	clusterReportDelay   = 500 * time.Millisecond
	clusterReportWorkers = 2
)

// clusterReports keeps, in each cluster's namespace, the last outcome of every Subscription there.
// An outcome stays while the next is open, so an update that succeeds costs no write.
// Each replica of the hub edits the lines of its own Subscriptions, under the report's resourceVersion.
type clusterReports struct {
	client.Client

	mu    sync.Mutex
	queue workqueue.TypedDelayingInterface[reconcile.Request]
	// outcomes holds, by Subscription and cluster, what has been published since the hub started.
	outcomes map[types.NamespacedName]map[string]reportv1.Outcome
}

func setupClusterReports(mgr ctrl.Manager) (*clusterReports, error) {
	c := &clusterReports{Client: mgr.GetClient(), outcomes: map[types.NamespacedName]map[string]reportv1.Outcome{}}
	isClusterReport := predicate.NewPredicateFuncs(func(obj client.Object) bool {
		return obj.GetName() == obj.GetNamespace() && obj.GetLabels()[appsv1.LabelClusterReport] == "true"
	})
	return c, ctrl.NewControllerManagedBy(mgr).Named("subscription-cluster-report").
		For(&reportv1.SubscriptionReport{}, builder.WithPredicates(isClusterReport)).
		WatchesRawSource(c).
		WithOptions(controller.Options{MaxConcurrentReconciles: clusterReportWorkers}).
		Complete(c)
}

// Start implements controller-runtime's source.Source.
func (c *clusterReports) Start(_ context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.queue = queue
	for _, outcomes := range c.outcomes {
		for cluster := range outcomes {
			c.enqueue(cluster)
		}
	}
	return nil
}

// String names the source in the controller's log.
func (*clusterReports) String() string { return "outcomes of Subscriptions" }

// publish records a Subscription's outcome on each of its clusters. nil means that it is gone.
func (c *clusterReports) publish(sub types.NamespacedName, outcomes map[string]reportv1.Outcome) {
	c.mu.Lock()
	defer c.mu.Unlock()
	before := c.outcomes[sub]
	for cluster := range before {
		if _, stays := outcomes[cluster]; !stays {
			c.enqueue(cluster)
		}
	}
	for cluster, outcome := range outcomes {
		if outcome != "" && outcome != before[cluster] {
			c.enqueue(cluster)
		}
	}
	if c.outcomes[sub] = outcomes; outcomes == nil {
		delete(c.outcomes, sub)
	}
}

func (c *clusterReports) enqueue(cluster string) {
	if c.queue != nil {
		c.queue.AddAfter(reconcile.Request{NamespacedName: types.NamespacedName{Namespace: cluster, Name: cluster}}, clusterReportDelay)
	}
}

// Reconcile writes one cluster's report, or deletes it once it is empty.
func (c *clusterReports) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	report := &reportv1.SubscriptionReport{ObjectMeta: metav1.ObjectMeta{Namespace: req.Namespace, Name: req.Name}}
	if err := c.Get(ctx, req.NamespacedName, report); client.IgnoreNotFound(err) != nil || report.ReportType == reportv1.ReportApplication {
		return ctrl.Result{}, err
	}
	outcomes, unheard := c.merge(req.Name, report.Results)
	var result ctrl.Result
	for _, key := range unheard {
		sub := &appsv1.Subscription{}
		if err := c.Get(ctx, key, sub); apierrors.IsNotFound(err) || !sub.DeletionTimestamp.IsZero() {
			delete(outcomes, key.String())
		} else {
			result.RequeueAfter = time.Minute // It may turn out to have left this cluster while the hub was down.
		}
	}
	if len(outcomes) == 0 {
		if report.ResourceVersion == "" {
			return result, nil
		}
		return result, ignoreStale(c.Delete(ctx, report, client.Preconditions{ResourceVersion: &report.ResourceVersion}))
	}
	_, err := controllerutil.CreateOrUpdate(ctx, c.Client, report, func() error {
		fillClusterReport(report, outcomes)
		return nil
	})
	return result, ignoreStale(err)
}

// merge lays what has been published for a cluster over its report. It also lists the Subscriptions in the report that
// have published nothing since the hub started.
func (c *clusterReports) merge(cluster string, reported []reportv1.Result) (outcomes map[string]reportv1.Outcome, unheard []types.NamespacedName) {
	c.mu.Lock()
	defer c.mu.Unlock()
	outcomes = map[string]reportv1.Outcome{}
	for _, result := range reported {
		key := appsub.Key(cluster, result.Source)
		published, heard := c.outcomes[key]
		if _, here := published[cluster]; here || !heard {
			outcomes[key.String()] = result.Result
		}
		if !heard {
			unheard = append(unheard, key)
		}
	}
	for key, published := range c.outcomes {
		if outcome := published[cluster]; outcome != "" {
			outcomes[key.String()] = outcome
		}
	}
	return outcomes, unheard
}

func fillClusterReport(report *reportv1.SubscriptionReport, outcomes map[string]reportv1.Outcome) {
	var results []reportv1.Result
	for _, sub := range slices.Sorted(maps.Keys(outcomes)) {
		results = append(results, reportv1.Result{Source: sub, Result: outcomes[sub]})
	}
	metav1.SetMetaDataLabel(&report.ObjectMeta, appsv1.LabelClusterReport, "true")
	report.ReportType, report.Results = reportv1.ReportCluster, stamp(results, report.Results, metav1.Now().Rfc3339Copy())
}
