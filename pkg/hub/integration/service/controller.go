// Package service keeps an outside service, such as Vault, in step with the tenants. A Driver says which objects
// should exist there; this package decides when to look, remembers what was made, removes what is no longer wanted
// and reports on the IntegrationConfig.
package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	tenantv1beta1 "github.com/axlefleet/axle/apis/tenantoperator/v1beta1"
	tenantv1beta3 "github.com/axlefleet/axle/apis/tenantoperator/v1beta3"
	"github.com/axlefleet/axle/pkg/hub/integration/roster"
	"github.com/axlefleet/axle/pkg/hub/integration/settings"
)

const (
	// recheck is how often a service is read again, since none can be watched.
	recheck    = 10 * time.Minute
	firstRetry = 500 * time.Millisecond
	lastRetry  = 2 * time.Minute
)

// Driver speaks to one service. Its methods are called one at a time.
type Driver interface {
	// Enabled tells whether the settings turn the service on.
	Enabled(spec *tenantv1beta1.IntegrationConfigSpec) bool
	// Converge ensures all that should exist, and then calls Pass.Prune.
	Converge(ctx context.Context, pass *Pass) error
}

// Setup adds a controller for a service, which reports in the condition of that name.
func Setup(mgr ctrl.Manager, name string, driver Driver) error {
	r := &reconciler{mgr: mgr, name: name, driver: driver}
	return roster.Watch(ctrl.NewControllerManagedBy(mgr), roster.Single).
		Named(strings.ToLower(name)).
		WithOptions(controller.Options{
			MaxConcurrentReconciles: 1,
			RateLimiter:             workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](firstRetry, lastRetry),
		}).
		Complete(r)
}

type reconciler struct {
	mgr    ctrl.Manager
	name   string
	driver Driver

	// memory is nil while the service is off.
	memory *memory
}

// memory spares a pass the objects that an earlier one found right. Losing it costs only reads.
type memory struct {
	// settings names the IntegrationConfig and its generation.
	settings string
	expires  time.Time
	// right holds, by key, the digest of what each object was found to be.
	right  map[string]string
	ledger *ledger
}

func (r *reconciler) Reconcile(ctx context.Context, _ ctrl.Request) (ctrl.Result, error) {
	config, err := settings.Effective(ctx, r.mgr.GetClient())
	if err != nil || config == nil {
		return ctrl.Result{}, err
	}
	if !r.driver.Enabled(&config.Spec) {
		return ctrl.Result{}, r.retire(ctx, config)
	}
	id := fmt.Sprint(config.UID, config.Generation)
	if r.memory == nil || r.memory.settings != id || !time.Now().Before(r.memory.expires) {
		r.memory = &memory{settings: id, expires: time.Now().Add(recheck), right: map[string]string{}}
	}
	pass := newPass(r.mgr.GetClient(), config, r.memory)
	failure := pass.explain(r.converge(ctx, pass))
	if ctx.Err() != nil {
		return ctrl.Result{}, ctx.Err()
	}
	if err := settings.Report(ctx, r.mgr, config, nil, pass.condition(r.name, failure)); err != nil {
		return ctrl.Result{}, fmt.Errorf("writing status: %w", err)
	}
	switch {
	case errors.As(failure, new(invalidError)):
		return ctrl.Result{}, nil
	case failure != nil:
		return ctrl.Result{}, failure
	case len(pass.problems) > 0:
		// The cure may lie in the service, where no watch sees it.
		return ctrl.Result{RequeueAfter: lastRetry}, nil
	}
	return ctrl.Result{RequeueAfter: max(time.Until(r.memory.expires), time.Second)}, nil
}

// retire drops the condition of a service that was turned off. What is in the service stays.
func (r *reconciler) retire(ctx context.Context, config *tenantv1beta1.IntegrationConfig) error {
	if r.memory == nil && meta.FindStatusCondition(config.Status.Conditions, r.name) == nil {
		return nil
	}
	if err := settings.Report(ctx, r.mgr, config, []string{r.name}); err != nil {
		return fmt.Errorf("writing status: %w", err)
	}
	r.memory = nil
	return nil
}

func (r *reconciler) converge(ctx context.Context, pass *Pass) (err error) {
	var tenants tenantv1beta3.TenantList
	if err := pass.Client.List(ctx, &tenants, client.UnsafeDisableDeepCopy); err != nil {
		return fmt.Errorf("listing tenants: %w", err)
	}
	pass.Tenants = slices.DeleteFunc(tenants.Items, func(t tenantv1beta3.Tenant) bool { return !t.DeletionTimestamp.IsZero() })
	slices.SortFunc(pass.Tenants, func(a, b tenantv1beta3.Tenant) int { return cmp.Compare(a.Name, b.Name) })
	if r.memory.ledger == nil {
		if r.memory.ledger, err = readLedger(ctx, pass.Client, r.name); err != nil {
			return err
		}
	}
	if pass.HTTP, err = settings.HTTPClient(ctx, pass.Client, pass.Config); err != nil {
		return err
	}
	defer pass.HTTP.CloseIdleConnections()
	return r.driver.Converge(ctx, pass)
}
