package main

import (
	"context"
	"fmt"
	"strings"
)

const (
	clusterGroup = "cluster.open-cluster-management.io"
	zones        = 10
	clustersEach = 20
	// tolerant lets a Placement pick the clusters of accept, which have no agents.
	tolerant = `tolerations: [{key: ` + clusterGroup + `/unreachable, operator: Exists}]`
)

func (b *bench) applyCluster(ctx context.Context, name, zone string) error {
	return b.hub.apply(ctx, `{apiVersion: %s/v1, kind: ManagedCluster, metadata: {name: %s, labels: {%s: %q}}, spec: {hubAcceptsClient: true}}`,
		clusterGroup, name, b.prefix, zone)
}

// accept has the hub accept n clusters, spread over the zones.
func (b *bench) accept(ctx context.Context) error {
	return b.measure(ctx, trial{
		label: "accept", on: b.hub, apiVersion: clusterGroup + "/v1", kind: "ManagedCluster", requests: b.n, results: b.n,
		done:  holds("HubAcceptedManagedCluster"),
		start: func(i int) error { return b.applyCluster(ctx, b.name(i), fmt.Sprint(i%zones)) },
		floor: func(i int) error { return b.acceptFloor(ctx, i) },
	})
}

// bind makes the namespace that holds the Placements.
func (b *bench) bind(ctx context.Context) error {
	return b.hub.apply(ctx, `
{apiVersion: v1, kind: Namespace, metadata: {name: %[1]s}}
---
{apiVersion: %[2]s/v1beta2, kind: ManagedClusterSetBinding, metadata: {namespace: %[1]s, name: global}, spec: {clusterSet: global}}`, b.prefix, clusterGroup)
}

func (b *bench) applyPlacement(ctx context.Context, name, requirement, rest string) error {
	return b.hub.apply(ctx, `{apiVersion: %s/v1beta1, kind: Placement, metadata: {namespace: %s, name: %s},
spec: {%s, predicates: [{requiredClusterSelector: {labelSelector: {matchExpressions: [{key: %[2]s, %[5]s}]}}}], %[6]s}}`,
		clusterGroup, b.prefix, name, tolerant, requirement, rest)
}

// place satisfies n Placements, each from one zone.
func (b *bench) place(ctx context.Context) error {
	if err := b.bind(ctx); err != nil {
		return err
	}
	return b.measure(ctx, trial{
		label: "place", on: b.hub, apiVersion: clusterGroup + "/v1beta1", kind: "Placement", requests: b.n, results: b.n, done: holds("PlacementSatisfied"),
		start: func(i int) error {
			return b.applyPlacement(ctx, b.name(i), fmt.Sprintf(`operator: In, values: ["%d"]`, i%zones), fmt.Sprint("numberOfClusters: ", clustersEach))
		},
		floor: func(i int) error { return b.placeFloor(ctx, i) },
	})
}

// relabel moves the first of those clusters to a zone of its own, and waits for the decision that selects that zone.
func (b *bench) relabel(ctx context.Context) error {
	if err := b.applyPlacement(ctx, "moved", "operator: In, values: [moved]", ""); err != nil {
		return err
	}
	return b.measure(ctx, trial{
		label: "relabel", on: b.hub, apiVersion: clusterGroup + "/v1beta1", kind: "PlacementDecision", requests: 1, results: 1,
		start: func(int) error { return b.applyCluster(ctx, b.name(0), "moved") },
		done: func(obj object) bool {
			return strings.HasPrefix(obj.GetName(), "moved") && strings.Contains(fmt.Sprint(obj.Object["status"]), b.name(0))
		},
	})
}
