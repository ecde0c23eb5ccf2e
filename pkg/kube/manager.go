// Package kube is how Axle's controllers talk to an API server: one way to connect, cache, write and report.
package kube

import (
	"maps"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrlconfig "sigs.k8s.io/controller-runtime/pkg/config"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/axlefleet/axle/apis"
)

// workers is each controller's default concurrency: enough to keep an API server busy.
const workers = 16

// CacheRules narrows or trims what a manager caches, by kind. A kind named here must be served when the manager starts.
type CacheRules = map[client.Object]cache.ByObject

// ManagerOption adjusts a manager before it is made.
type ManagerOption func(*ctrl.Options)

// WithCache adds cache rules. A rule's own Transform replaces the default one, which drops managedFields.
func WithCache(rules CacheRules) ManagerOption {
	return func(o *ctrl.Options) { maps.Copy(o.Cache.ByObject, rules) }
}

// NewManager returns a manager that opens no port, has no client-side rate limit and never resyncs on a timer.
// Its client reads Secrets and ConfigMaps live, so that their contents are never cached.
func NewManager(config *rest.Config, options ...ManagerOption) (ctrl.Manager, error) {
	settings := ctrl.Options{
		Scheme:  apis.Scheme,
		Metrics: metricsserver.Options{BindAddress: "0"},
		Cache: cache.Options{
			ByObject:         CacheRules{},
			DefaultTransform: cache.TransformStripManagedFields(),
			SyncPeriod:       new(time.Duration(0)),
		},
		Client:     client.Options{Cache: &client.CacheOptions{DisableFor: []client.Object{&corev1.Secret{}, &corev1.ConfigMap{}}}},
		Controller: ctrlconfig.Controller{MaxConcurrentReconciles: workers, SkipNameValidation: new(true)},
	}
	for _, option := range options {
		option(&settings)
	}
	return ctrl.NewManager(Unthrottled(config), settings)
}

// NewClient returns an uncached client for every kind in apis.Scheme.
func NewClient(config *rest.Config) (client.WithWatch, error) {
	return client.NewWithWatch(Unthrottled(config), client.Options{Scheme: apis.Scheme})
}

// Unthrottled copies config without client-go's rate limit, leaving fairness to the API server.
func Unthrottled(config *rest.Config) *rest.Config {
	config = rest.CopyConfig(config)
	config.QPS, config.RateLimiter = -1, nil
	return config
}
