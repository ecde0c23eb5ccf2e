// Package census exports the figures of axle status as metrics. It counts at each scrape, from what the hub's
// controllers cache anyway, and no label names a cluster or an object.
package census

import (
	"context"
	"errors"
	"slices"

	"github.com/prometheus/client_golang/prometheus"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/explain"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/rollout"
)

var (
	clustersDesc   = prometheus.NewDesc("axle_clusters", "Clusters, by the state of their connection.", []string{"state"}, nil)
	stuckDesc      = prometheus.NewDesc("axle_sites_stuck", "Sites that have failed at a stage, or have been at it three times as long as is usual.", nil, nil)
	rolloutsDesc   = prometheus.NewDesc("axle_rollouts", "Rollouts, by the kind of their owner and their state.", []string{"kind", "state"}, nil)
	deliveriesDesc = prometheus.NewDesc("axle_deliveries", "Pairs of a rollout and a cluster, by the kind of the owner and their state.", []string{"kind", "state"}, nil)
	approvalsDesc  = prometheus.NewDesc("axle_approvals_waiting", "Steps of rollouts that wait for a person.", nil, nil)
	tenantsDesc    = prometheus.NewDesc("axle_tenants", "Tenants, by state.", []string{"state"}, nil)
)

// A part is counted only beside the controllers that cache what it reads: asking for another kind would start an informer.
type part struct {
	controllers []string
	count       func(context.Context, explain.Hub, kube.Gauge) error
}

var parts = []part{
	{[]string{"registration"}, countClusters},
	{[]string{"registration", "provision"}, countSites},
	{[]string{"delivery"}, countRollouts},
	{[]string{"tenant"}, countTenants},
}

// Setup counts the fleet on the leader alone, so that replicas do not repeat it. running names the hub's controllers.
func Setup(mgr ctrl.Manager, running []string) error {
	hub, absent := explain.Hub{Reader: mgr.GetCache()}, func(name string) bool { return !slices.Contains(running, name) }
	return mgr.Add(manager.RunnableFunc(func(ctx context.Context) error {
		kube.Export(ctx, func(gauge kube.Gauge) {
			var err error
			for _, p := range parts {
				if !slices.ContainsFunc(p.controllers, absent) {
					err = errors.Join(err, p.count(ctx, hub, gauge))
				}
			}
			if err != nil && ctx.Err() == nil {
				mgr.GetLogger().Error(err, "Counting the fleet for a scrape")
			}
		}, clustersDesc, stuckDesc, rolloutsDesc, deliveriesDesc, approvalsDesc, tenantsDesc)
		return nil
	}))
}

// byState reports every state, so that a series does not come and go with its last member.
func byState(gauge kube.Gauge, desc *prometheus.Desc, counts explain.Counts, labels ...string) {
	for _, state := range rollout.States {
		gauge(desc, counts[state], append(labels, string(state))...)
	}
}

func countClusters(ctx context.Context, hub explain.Hub, gauge kube.Gauge) error {
	clusters, err := hub.Clusters(ctx)
	if err == nil {
		byState(gauge, clustersDesc, clusters.Counts)
	}
	return err
}

func countSites(ctx context.Context, hub explain.Hub, gauge kube.Gauge) error {
	sites, err := hub.Sites(ctx)
	if err != nil {
		return err
	}
	stuck := 0
	for _, stage := range sites.Funnel {
		stuck += len(stage.Stuck)
	}
	gauge(stuckDesc, stuck)
	return nil
}

func countRollouts(ctx context.Context, hub explain.Hub, gauge kube.Gauge) error {
	var records axlev1.RolloutList
	if err := hub.Reader.List(ctx, &records, client.UnsafeDisableDeepCopy); err != nil {
		return err
	}
	rollouts, deliveries, approvals := map[string]explain.Counts{}, map[string]explain.Counts{}, 0
	for i := range records.Items {
		// Only the hub writes a status, so nobody else can add a kind.
		if len(records.Items[i].Status.Conditions) == 0 {
			continue
		}
		r := explain.RolloutOf(&records.Items[i])
		kind := r.Owner.Kind
		if rollouts[kind] == nil {
			rollouts[kind], deliveries[kind] = explain.Counts{}, explain.Counts{}
		}
		rollouts[kind][r.State]++
		for state, clusters := range r.Counts {
			deliveries[kind][state] += clusters
		}
		approvals += len(r.Approvals)
	}
	for kind := range rollouts {
		byState(gauge, rolloutsDesc, rollouts[kind], kind)
		byState(gauge, deliveriesDesc, deliveries[kind], kind)
	}
	gauge(approvalsDesc, approvals)
	return nil
}

func countTenants(ctx context.Context, hub explain.Hub, gauge kube.Gauge) error {
	tenants, err := hub.Tenants(ctx)
	if err == nil {
		byState(gauge, tenantsDesc, tenants.Counts)
	}
	return err
}
