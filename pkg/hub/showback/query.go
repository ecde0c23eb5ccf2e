package showback

import (
	"context"
	"errors"
	"time"

	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	axlev1alpha1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/hub/integration/settings"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/showback/ledger"
)

const (
	queryLife = time.Minute
	// maxReportBytes leaves an object within etcd's limit once the report is in base64.
	maxReportBytes = 1 << 20
)

type answerer struct {
	client client.Client
	store  *store
	clock  clock.PassiveClock
}

func setupQueries(mgr ctrl.Manager, store *store, clock clock.PassiveClock) error {
	return ctrl.NewControllerManagedBy(mgr).For(&axlev1alpha1.CostQuery{}).
		Complete(reconcile.AsReconciler(mgr.GetClient(), &answerer{mgr.GetClient(), store, clock}))
}

// Reconcile answers a query once, and deletes it when it is old.
func (a *answerer) Reconcile(ctx context.Context, query *axlev1alpha1.CostQuery) (ctrl.Result, error) {
	left := queryLife - time.Since(query.CreationTimestamp.Time)
	if left <= 0 {
		return ctrl.Result{}, client.IgnoreNotFound(a.client.Delete(ctx, query))
	}
	if query.Status.Report != nil || query.Status.Error != "" {
		return ctrl.Result{RequeueAfter: left}, nil
	}
	return ctrl.Result{}, kube.IgnoreConflict(kube.UpdateStatus(ctx, a.client, query, func() {
		var err error
		if query.Status.Report, err = a.answer(ctx, query.Spec); err != nil {
			query.Status = axlev1alpha1.CostQueryStatus{Error: kube.Message(err.Error())}
		}
	}))
}

func (a *answerer) answer(ctx context.Context, spec axlev1alpha1.CostQuerySpec) ([]byte, error) {
	config, err := settings.Effective(ctx, a.client)
	if err != nil {
		return nil, err
	}
	if !enabled(config) {
		return nil, errors.New("showback is off: set spec.components.showback in the IntegrationConfig")
	}
	query := ledger.Query{From: spec.From.Time, To: spec.To.Time, Tenant: spec.Tenant, By: spec.By}
	if now := a.clock.Now(); query.To.After(now) {
		query.To = now
	}
	if query.From.After(query.To) {
		return nil, errors.New("the period starts after its end, or in the future")
	}
	books, err := a.store.open(ctx, config)
	if err != nil {
		// The cause names hosts and users, which are not every asker's business.
		return nil, errors.New("the history of costs cannot be read; the IntegrationConfig's condition Showback says why")
	}
	report, err := books.Report(ctx, query)
	if err != nil {
		return nil, err
	}
	packed, err := report.Pack()
	if len(packed) > maxReportBytes {
		return nil, errors.New("the report passes the limit of 1 MiB, compressed; ask for one tenant, or for fewer groupings")
	}
	return packed, err
}
