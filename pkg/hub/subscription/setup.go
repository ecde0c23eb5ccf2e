// Package subscription is the front end for Channels and Subscriptions. It has the source store fetch a Channel, has
// package appsub say what each cluster gets, hands that to the delivery engine, and reports the outcome.
package subscription

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/spf13/pflag"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	ctrlsource "sigs.k8s.io/controller-runtime/pkg/source"

	appsv1 "github.com/axlefleet/axle/apis/apps/v1"
	reportv1 "github.com/axlefleet/axle/apis/apps/v1alpha1"
	"github.com/axlefleet/axle/pkg/appsub"
	"github.com/axlefleet/axle/pkg/hub/delivery"
	"github.com/axlefleet/axle/pkg/hub/shard"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/source"
)

// +kubebuilder:rbac:groups=apps.open-cluster-management.io,resources=subscriptions,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=apps.open-cluster-management.io,resources=subscriptions/status,verbs=update
// +kubebuilder:rbac:groups=apps.open-cluster-management.io,resources=channels;deployables,verbs=get;list;watch
// +kubebuilder:rbac:groups=apps.open-cluster-management.io,resources=subscriptionreports;subscriptionstatuses,verbs=get;list;watch;create;update;delete
// +kubebuilder:rbac:groups=app.k8s.io,resources=applications,verbs=get;list;watch
// +kubebuilder:rbac:groups=app.k8s.io,resources=applications/status,verbs=update
// +kubebuilder:rbac:groups="",resources=secrets;configmaps,verbs=get;list;watch
// +kubebuilder:rbac:groups=events.k8s.io,resources=events,verbs=create;patch
// +kubebuilder:rbac:groups=tower.ansible.com,resources=ansiblejobs,verbs=get;list;watch;create;delete
// +kubebuilder:rbac:groups=apiextensions.k8s.io,resources=customresourcedefinitions,verbs=list;watch

const (
	defaultPollInterval = 15 * time.Second

	byChannel   = "subscription.channel"
	byNamespace = "subscription.deployableNamespace"
)

var subscriptionKind = appsv1.GroupVersion.WithKind("Subscription")

// Options configure the front end. The zero value has the defaults.
type Options struct {
	// PollInterval is how often a Channel of the default reconcile-rate is polled.
	PollInterval time.Duration
}

// AddFlags binds the options to flags.
func (o *Options) AddFlags(flags *pflag.FlagSet) {
	flags.DurationVar(&o.PollInterval, "channel-poll-interval", defaultPollInterval,
		"How often a Channel with reconcile-rate medium, the default, is polled.")
}

// Setup adds the controllers for Subscriptions, their reports and Applications.
func Setup(ctx context.Context, mgr ctrl.Manager, engine *delivery.Engine, store *source.Store, options Options) error {
	if options.PollInterval <= 0 {
		options.PollInterval = defaultPollInterval
	}
	if err := addIndexes(ctx, mgr); err != nil {
		return err
	}
	// A cluster often reports before the cache shows the last status written. A pass that read that would write in vain.
	consistent, err := kube.ConsistentClient(mgr)
	if err != nil {
		return err
	}
	r := &reconciler{
		Client: consistent, live: mgr.GetClient(), cache: mgr.GetCache(), events: mgr.GetEventRecorder("axlefleet.io/subscription"),
		engine: engine, sources: store.NewSubscriber(), options: options,
	}
	if r.clusterReports, err = setupClusterReports(engine.Replica().Holders(mgr)); err != nil {
		return err
	}
	edited := predicate.Or[client.Object](predicate.GenerationChangedPredicate{}, predicate.AnnotationChangedPredicate{}, predicate.LabelChangedPredicate{})
	b := ctrl.NewControllerManagedBy(mgr).For(&appsv1.Subscription{}, builder.WithPredicates(edited)).
		Watches(&appsv1.Subscription{}, engine.Gathered()).
		Owns(&reportv1.SubscriptionReport{}, builder.MatchEveryOwner).
		Owns(&reportv1.SubscriptionStatus{}, builder.MatchEveryOwner).
		Watches(&appsv1.Channel{}, handler.EnqueueRequestsFromMapFunc(r.subscribers)).
		Watches(&appsv1.Deployable{}, handler.EnqueueRequestsFromMapFunc(r.deployableSubscribers)).
		Watches(&corev1.Secret{}, handler.EnqueueRequestsFromMapFunc(r.readers), builder.OnlyMetadata).
		Watches(&corev1.ConfigMap{}, handler.EnqueueRequestsFromMapFunc(r.readers), builder.OnlyMetadata).
		WatchesRawSource(r.sources).
		WatchesRawSource(engine.Source(subscriptionKind.GroupKind()))
	c, err := engine.Build(b, shard.Work{Kind: &appsv1.Subscription{}, Inputs: []client.Object{&appsv1.Channel{}}, Forget: r.forget}, r)
	if err != nil {
		return err
	}
	jobs := appsub.AnsibleJob.GroupVersion().WithResource("ansiblejobs")
	return errors.Join(
		kube.WhenServed(engine.Replica().Holders(mgr), jobs, func(context.Context) error { return r.watchJobs(mgr, c) }),
		setupApplications(mgr),
	)
}

func addIndexes(ctx context.Context, mgr ctrl.Manager) error {
	return errors.Join(
		mgr.GetFieldIndexer().IndexField(ctx, &appsv1.Subscription{}, byChannel, func(obj client.Object) []string {
			spec := obj.(*appsv1.Subscription).Spec
			return []string{
				appsub.Key(obj.GetNamespace(), spec.Channel).String(),
				appsub.Key(obj.GetNamespace(), spec.SecondaryChannel).String(),
			}
		}),
		mgr.GetFieldIndexer().IndexField(ctx, &appsv1.Channel{}, byNamespace, func(obj client.Object) []string {
			if channel := obj.(*appsv1.Channel); channel.Spec.Type.Canonical() == appsv1.ChannelNamespace {
				return appsub.Namespaces(channel)
			}
			return nil
		}),
	)
}

// watchJobs follows hooks, and wakes the Subscriptions that were waiting for their kind to be served.
func (r *reconciler) watchJobs(mgr ctrl.Manager, c controller.Controller) error {
	job := &metav1.PartialObjectMetadata{}
	job.SetGroupVersionKind(appsub.AnsibleJob)
	owner := handler.EnqueueRequestForOwner(mgr.GetScheme(), mgr.GetRESTMapper(), &appsv1.Subscription{})
	return errors.Join(
		c.Watch(ctrlsource.Kind[client.Object](mgr.GetCache(), job, owner)),
		c.Watch(ctrlsource.Func(func(_ context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
			r.memories.Range(func(key, _ any) bool {
				queue.Add(reconcile.Request{NamespacedName: key.(types.NamespacedName)})
				return true
			})
			return nil
		})),
	)
}

func (r *reconciler) subscribers(ctx context.Context, channel client.Object) []reconcile.Request {
	return r.subscriptions(ctx, nil, client.MatchingFields{byChannel: client.ObjectKeyFromObject(channel).String()})
}

func (r *reconciler) deployableSubscribers(ctx context.Context, deployable client.Object) []reconcile.Request {
	return r.subscribersOf(ctx, nil, client.MatchingFields{byNamespace: deployable.GetNamespace()})
}

// readers finds the Subscriptions that read a Secret or ConfigMap of that name, themselves or through a Channel.
func (r *reconciler) readers(ctx context.Context, obj client.Object) []reconcile.Request {
	namespace := client.InNamespace(obj.GetNamespace())
	return append(
		r.subscribersOf(ctx, func(c *appsv1.Channel) bool {
			return slices.Contains([]string{nameOf(c.Spec.SecretRef), nameOf(c.Spec.ConfigMapRef), c.Annotations[appsv1.AnnotationWebhookSecret]}, obj.GetName())
		}, namespace),
		r.subscriptions(ctx, func(s *appsv1.Subscription) bool { return filterName(s) == obj.GetName() }, namespace)...)
}

func (r *reconciler) subscribersOf(ctx context.Context, keep func(*appsv1.Channel) bool, where client.ListOption) []reconcile.Request {
	var channels appsv1.ChannelList
	if err := r.cache.List(ctx, &channels, where, client.UnsafeDisableDeepCopy); err != nil {
		ctrl.LoggerFrom(ctx).Error(err, "Listing Channels")
	}
	var requests []reconcile.Request
	for i := range channels.Items {
		if channel := &channels.Items[i]; keep == nil || keep(channel) {
			requests = append(requests, r.subscribers(ctx, channel)...)
		}
	}
	return requests
}

func (r *reconciler) subscriptions(ctx context.Context, keep func(*appsv1.Subscription) bool, where client.ListOption) []reconcile.Request {
	var subs appsv1.SubscriptionList
	if err := r.cache.List(ctx, &subs, where, client.UnsafeDisableDeepCopy); err != nil {
		ctrl.LoggerFrom(ctx).Error(err, "Listing Subscriptions")
	}
	var requests []reconcile.Request
	for i := range subs.Items {
		if sub := &subs.Items[i]; keep == nil || keep(sub) {
			requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(sub)})
		}
	}
	return requests
}
