// Package components deploys the console and what it and showback stand on to the hub's own cluster, as a front end
// to the delivery engine.
package components

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	tenantv1beta1 "github.com/axlefleet/axle/apis/tenantoperator/v1beta1"
	"github.com/axlefleet/axle/deploy"
	"github.com/axlefleet/axle/pkg/hub/delivery"
	"github.com/axlefleet/axle/pkg/hub/integration/settings"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/source"
)

// +kubebuilder:rbac:groups=tenantoperator.stakater.com,resources=integrationconfigs,verbs=patch
// +kubebuilder:rbac:groups=apps,resources=deployments,resourceNames=axle-hub,verbs=get
// +kubebuilder:rbac:groups=work.open-cluster-management.io,resources=manifestworks,resourceNames=axle-components,verbs=get
// +kubebuilder:rbac:groups="",resources=secrets,verbs=get;create

const (
	finalizer = "axlefleet.io/components"
	workName  = "axle-components"
	// issuerRecheck is how long an issuer that answered is believed.
	issuerRecheck = 10 * time.Minute
)

type config = tenantv1beta1.IntegrationConfig

// Setup adds the controller to a manager.
func Setup(mgr ctrl.Manager, engine *delivery.Engine, store *source.Store) error {
	r := &reconciler{mgr: mgr, client: mgr.GetClient(), engine: engine, sources: store.NewSubscriber()}
	edited := predicate.Or[client.Object](predicate.GenerationChangedPredicate{}, predicate.AnnotationChangedPredicate{})
	return ctrl.NewControllerManagedBy(mgr).Named("components").
		Watches(&config{}, handler.EnqueueRequestsFromMapFunc(r.all), builder.WithPredicates(edited)).
		WatchesRawSource(engine.Source(tenantv1beta1.GroupVersion.WithKind("IntegrationConfig").GroupKind())).
		WatchesRawSource(r.sources).
		Complete(reconcile.AsReconciler(r.client, r))
}

type reconciler struct {
	mgr     ctrl.Manager
	client  client.Client
	engine  *delivery.Engine
	sources *source.Subscriber
	// answered holds when each issuer last did.
	answered sync.Map
}

// all names every IntegrationConfig, since one that goes lets another count.
func (r *reconciler) all(ctx context.Context, changed client.Object) (requests []ctrl.Request) {
	var list tenantv1beta1.IntegrationConfigList
	if err := r.client.List(ctx, &list, client.UnsafeDisableDeepCopy); err != nil {
		log.FromContext(ctx).Error(err, "Listing IntegrationConfigs")
	}
	for i := range list.Items {
		requests = append(requests, ctrl.Request{NamespacedName: client.ObjectKeyFromObject(&list.Items[i])})
	}
	if key := client.ObjectKeyFromObject(changed); !slices.Contains(requests, ctrl.Request{NamespacedName: key}) {
		r.sources.Forget(key)
	}
	return requests
}

func (r *reconciler) Reconcile(ctx context.Context, stored *config) (ctrl.Result, error) {
	effective, wanted, err := r.observe(ctx, stored)
	if err != nil {
		return ctrl.Result{}, err
	}
	touched := controllerutil.ContainsFinalizer(stored, finalizer) ||
		slices.ContainsFunc(stored.Status.Conditions, func(c metav1.Condition) bool { return slices.Contains(conditionTypes, c.Type) })
	// After an edit, the cache may not yet show what the last pass wrote.
	if len(wanted) == 0 && !touched && stored.Generation == 1 {
		return ctrl.Result{}, nil
	}
	summary, err := r.deliver(ctx, stored, wanted)
	if errors.Is(err, source.ErrPending) {
		return ctrl.Result{}, nil
	} else if err != nil {
		return ctrl.Result{}, err
	}
	var result ctrl.Result
	var failure error
	conditions := make([]settings.Condition, len(wanted))
	for i, c := range wanted {
		if c.issuer == "" {
			conditions[i] = c.report(summary)
			continue
		}
		result.RequeueAfter = issuerRecheck
		conditions[i] = settings.Condition{Type: c.condition, Holds: true, Reason: reasonConnected, Message: "the issuer " + c.issuer + " answers"}
		if failure = r.checkIssuer(ctx, effective, c.issuer); failure != nil {
			conditions[i] = settings.Condition{Type: c.condition, Reason: settings.ReasonUnavailable, Message: failure.Error()}
		}
	}
	if err := errors.Join(failure, settings.Report(ctx, r.mgr, stored, conditionTypes, conditions...)); err != nil {
		return ctrl.Result{}, err
	}
	return result, nil
}

// observe gives no components for an IntegrationConfig that does not count or is going.
func (r *reconciler) observe(ctx context.Context, stored *config) (*config, []component, error) {
	effective, err := settings.Effective(ctx, r.client)
	if err != nil || effective == nil || effective.UID != stored.UID || !stored.DeletionTimestamp.IsZero() {
		return nil, nil, err
	}
	var image string
	if spec := effective.Spec.Components; spec != nil && spec.Console {
		var hub appsv1.Deployment
		if err := r.mgr.GetAPIReader().Get(ctx, client.ObjectKey{Namespace: deploy.HubNamespace, Name: deploy.HubName}, &hub); err == nil {
			image = hub.Spec.Template.Spec.Containers[0].Image
		} else if client.IgnoreNotFound(err) != nil {
			return nil, nil, fmt.Errorf("reading the hub's image: %w", err)
		}
	}
	return effective, plan(effective, image), nil
}

func (r *reconciler) checkIssuer(ctx context.Context, effective *config, issuer string) error {
	if at, ok := r.answered.Load(issuer); ok && time.Since(at.(time.Time)) < issuerRecheck {
		return nil
	}
	web, err := settings.HTTPClient(ctx, r.client, effective)
	if err != nil {
		return err
	}
	defer web.CloseIdleConnections()
	if _, err := oidc.NewProvider(oidc.ClientContext(ctx, web), issuer); err != nil {
		return fmt.Errorf("the issuer %s: %.200s", issuer, err.Error())
	}
	r.answered.Store(issuer, time.Now())
	return nil
}

func (r *reconciler) holdDeletion(ctx context.Context, stored *config, hold bool) error {
	// A conflict is returned: it may come from a change of status, which brings no other pass.
	if err := kube.SetFinalizer(ctx, r.client, stored, finalizer, hold); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("changing the finalizers: %w", err)
	}
	return nil
}
