package main

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/pkg/simulator/agents"
)

// These workloads need the clusters of a running axle simulate, and follow deploy.

const (
	// reserve is how many clusters deploy keeps from its first application, for change and restart to let in.
	reserve    = 120
	changePace = 500 * time.Millisecond
)

func (b *bench) heldBack() string { return b.prefix + "-held-back" }

func (b *bench) simulated(ctx context.Context, options ...client.ListOption) ([]string, error) {
	list := &metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: clusterGroup + "/v1", Kind: "ManagedClusterList"}}
	err := b.hub.List(ctx, list, options...)
	names := make([]string, len(list.Items))
	for i := range list.Items {
		names[i] = list.Items[i].Name
	}
	return names, err
}

// holdBack sets or, with "null", removes the label that keeps a cluster from the first application.
func (b *bench) holdBack(ctx context.Context, cluster, value string) error {
	patch := fmt.Appendf(nil, `{"metadata": {"labels": {%q: %s}}}`, b.heldBack(), value)
	return b.hub.Patch(ctx, &clusterv1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Name: cluster}}, client.RawPatch(types.MergePatchType, patch))
}

// deploy takes n applications to Available on every simulated cluster.
func (b *bench) deploy(ctx context.Context) error {
	clusters, err := b.simulated(ctx, client.HasLabels{agents.Label})
	if err != nil {
		return err
	}
	if len(clusters) < reserve {
		return fmt.Errorf("found %d simulated clusters, and needs %d", len(clusters), reserve)
	}
	const placement = `{apiVersion: ` + clusterGroup + `/v1beta1, kind: Placement, metadata: {namespace: %s, name: %s},
spec: {predicates: [{requiredClusterSelector: {labelSelector: {matchExpressions: [{key: ` + agents.Label + `, operator: Exists}, %s]}}}]}}`
	err = errors.Join(
		inParallel(reserve, func(i int) error { return b.holdBack(ctx, clusters[i*len(clusters)/reserve], `"true"`) }),
		b.bind(ctx),
		b.hub.apply(ctx, placement, b.prefix, "all", ""),
		b.hub.apply(ctx, placement, b.prefix, "most", "{key: "+b.heldBack()+", operator: DoesNotExist}"))
	if err != nil {
		return err
	}
	return b.measure(ctx, trial{
		label: "deploy", on: b.hub, apiVersion: workGroup + "/v1", kind: "ManifestWork", requests: b.n, results: b.n*len(clusters) - reserve,
		done: holds("Available"),
		start: func(i int) error {
			if i == 0 {
				return b.applyReplicaSet(ctx, b.name(i), "most", phases[0])
			}
			return b.applyReplicaSet(ctx, b.name(i), "all", phases[0])
		},
	})
}

// letIn is a trial that relabels n clusters, each of which must then report the fleet-wide application.
func (b *bench) letIn(ctx context.Context, label string, n int) (trial, error) {
	clusters, err := b.simulated(ctx, client.HasLabels{b.heldBack()})
	if err == nil && len(clusters) < n {
		err = fmt.Errorf("only %d clusters are left to change", len(clusters))
	}
	return trial{
		label: label, on: b.hub, apiVersion: workGroup + "/v1", kind: "ManifestWork", requests: n, results: n, pace: changePace,
		start:     func(i int) error { return b.holdBack(ctx, clusters[i], "null") },
		done:      holds("Available"),
		subjectOf: func(work client.ObjectKey) string { return b.name(slices.Index(clusters, work.Namespace)) },
	}, err
}

// change times n changes, each from a cluster's new label through placement and delivery to its agent's answer.
func (b *bench) change(ctx context.Context) error {
	t, err := b.letIn(ctx, "change", b.n)
	if err != nil {
		return err
	}
	return b.measure(ctx, t)
}

// restart times one such change that is made as the controllers start, and then counts the writes of n more seconds.
func (b *bench) restart(ctx context.Context) error {
	t, err := b.letIn(ctx, "restart", 1)
	if err != nil {
		return err
	}
	if b.restartCommand == "" {
		return errors.New("needs --restart-command")
	}
	b.pids = nil // Those processes are about to end.
	change := t.start
	t.start = func(i int) error {
		if err := exec.CommandContext(ctx, "sh", "-c", b.restartCommand).Run(); err != nil {
			return fmt.Errorf("--restart-command: %w", err)
		}
		return change(i)
	}
	if err := b.measure(ctx, t); err != nil {
		return err
	}
	return b.watchWrites(ctx, "after restart")
}
