// Package showback books what tenants cost, and answers CostQueries. It does nothing until the IntegrationConfig turns it on.
package showback

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	tenantv1beta1 "github.com/axlefleet/axle/apis/tenantoperator/v1beta1"
	"github.com/axlefleet/axle/pkg/hub/integration/settings"
	"github.com/axlefleet/axle/pkg/showback"
	"github.com/axlefleet/axle/pkg/showback/ledger"
)

// +kubebuilder:rbac:groups=tenantoperator.stakater.com,resources=integrationconfigs,verbs=get;list;watch
// +kubebuilder:rbac:groups=tenantoperator.stakater.com,resources=integrationconfigs/status,verbs=update
// +kubebuilder:rbac:groups=cluster.open-cluster-management.io,resources=managedclusters,verbs=list;watch
// +kubebuilder:rbac:groups=axlefleet.io,resources=clusterreports,verbs=list;watch
// +kubebuilder:rbac:groups=axlefleet.io,resources=costqueries,verbs=list;watch;delete
// +kubebuilder:rbac:groups=axlefleet.io,resources=costqueries/status,verbs=update
// +kubebuilder:rbac:groups="",resources=secrets,verbs=get

// The conditions that showback sets on the IntegrationConfig.
const (
	conditionShowback   = "Showback"
	conditionPostgres   = "Postgres"
	conditionPrometheus = "Prometheus"
	conditionOpenCost   = "OpenCost"
)

var pricesPath = field.NewPath("spec", "components", "showbackOpts", "custom")

// Options configures showback.
type Options struct {
	// Dir holds the SQLite database. Without it, showback needs PostgreSQL.
	Dir string
	// Clock defaults to the real one.
	Clock clock.PassiveClock
}

// AddFlags binds the options to flags.
func (o *Options) AddFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.Dir, "showback-dir", "", "lasting folder for the history of costs, where no PostgreSQL is configured")
}

type collector struct {
	mgr   ctrl.Manager
	clock clock.PassiveClock
	store *store
	// unread is the end of the next hour to ask the meter for.
	unread time.Time
}

// Setup adds the collector and the answerer of queries.
func Setup(mgr ctrl.Manager, options Options) error {
	c := &collector{mgr: mgr, clock: options.Clock, store: &store{dir: options.Dir, client: mgr.GetClient()}}
	if c.clock == nil {
		c.clock = clock.RealClock{}
	}
	theOne := handler.EnqueueRequestsFromMapFunc(func(context.Context, client.Object) []ctrl.Request { return []ctrl.Request{{}} })
	return errors.Join(
		ctrl.NewControllerManagedBy(mgr).Named("showback").
			Watches(&tenantv1beta1.IntegrationConfig{}, theOne,
				builder.WithPredicates(predicate.Or(predicate.GenerationChangedPredicate{}, predicate.AnnotationChangedPredicate{}))).
			Complete(c),
		setupQueries(mgr, c.store, c.clock),
		mgr.Add(c.store),
	)
}

// retryAfter paces the attempts on a service that failed. A step that is not booked before the next becomes a gap.
const retryAfter = 20 * time.Second

// Reconcile books the step that has just ended, and comes back for the next.
func (c *collector) Reconcile(ctx context.Context, _ ctrl.Request) (ctrl.Result, error) {
	config, err := settings.Effective(ctx, c.mgr.GetClient())
	if err != nil {
		return ctrl.Result{}, err
	}
	var conditions []settings.Condition
	var result ctrl.Result
	if enabled(config) {
		now := c.clock.Now().UTC().Truncate(showback.Step)
		conditions = c.collect(ctx, config, now)
		result.RequeueAfter = max(time.Millisecond, now.Add(showback.Step).Sub(c.clock.Now()))
		for _, condition := range conditions {
			if !condition.Holds {
				result.RequeueAfter = min(result.RequeueAfter, retryAfter)
			}
		}
	}
	owned := []string{conditionShowback, conditionPostgres, conditionPrometheus, conditionOpenCost}
	return result, settings.Report(ctx, c.mgr, config, owned, conditions...)
}

func enabled(config *tenantv1beta1.IntegrationConfig) bool {
	return config != nil && config.Spec.Components != nil && config.Spec.Components.Showback
}

func outcome(kind, failure, success string, err error) settings.Condition {
	if err != nil {
		return settings.Condition{Type: kind, Reason: failure, Message: err.Error()}
	}
	return settings.Condition{Type: kind, Holds: true, Reason: "Ready", Message: success}
}

func (c *collector) collect(ctx context.Context, config *tenantv1beta1.IntegrationConfig, now time.Time) []settings.Condition {
	components := config.Spec.Components
	prices, err := showback.Prices(components.ShowbackOpts.Custom, pricesPath)
	if err != nil {
		return []settings.Condition{outcome(conditionShowback, "InvalidPrice", "", err)}
	}
	var conditions []settings.Condition
	books, err := c.store.open(ctx, config)
	if components.Postgres != nil {
		conditions = append(conditions, outcome(conditionPostgres, "Unreachable", "connected", err))
	}
	if err != nil {
		return append(conditions, outcome(conditionShowback, "NoStore", "", err))
	}
	clusters, err := observe(ctx, c.mgr.GetClient())
	if err != nil {
		return append(conditions, outcome(conditionShowback, "BookingFailed", "", err))
	}
	kind := meterKind(components)
	if kind != "" {
		conditions = append(conditions, outcome(kind, "Unreachable", "read every hour", c.bookMetered(ctx, config, books, clusters, prices, now)))
	}
	err = clusters.bookRequests(ctx, books, now, prices, kind != "")
	return append(conditions, outcome(conditionShowback, "BookingFailed", "costs are being booked"+caveats(components, clusters), err))
}

func (c *collector) bookMetered(ctx context.Context, config *tenantv1beta1.IntegrationConfig, books *ledger.Ledger, clusters fleet, prices showback.Amounts, now time.Time) error {
	web, err := settings.HTTPClient(ctx, c.mgr.GetClient(), config)
	if err != nil {
		return err
	}
	defer web.CloseIdleConnections()
	read, err := newMeter(web, config.Spec.Components, prices)
	if err != nil {
		return err
	}
	first, err := firstUnread(ctx, books, now)
	if err != nil {
		return err
	}
	if c.unread.Before(first) {
		c.unread = first
	}
	for i := 0; i < hoursPerPass && !c.unread.After(now); i++ {
		costs, err := read(ctx, c.unread)
		if err != nil {
			return err
		}
		if err := books.Book(ctx, clusters.metered(costs, c.unread)...); err != nil {
			return err
		}
		if now.Sub(c.unread) < meterLag {
			break
		}
		c.unread = c.unread.Add(time.Hour)
	}
	return nil
}
