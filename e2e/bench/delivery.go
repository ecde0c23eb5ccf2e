package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

const (
	workGroup = "work.open-cluster-management.io"
	fleetAPI  = "fleet.cattle.io/v1alpha1"
	// objectsEach is the size of a delivery, in ConfigMaps.
	objectsEach = 5
	configMap   = `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"namespace": "default", "name": "%s-%d"}, "data": {"state": %q}}`
	bundleFile  = "{name: file%d.json, content: %q}"
	workOf      = `{apiVersion: ` + workGroup + `/v1, kind: ManifestWork, metadata: {namespace: %s, name: %s}, spec: {workload: {manifests: [%s]}}}`
)

var errNoSpoke = errors.New("needs --spoke")

// phases are the two values that a fleet-wide delivery takes in turn.
var phases = []string{"created", "updated"}

// content lists a delivery's ConfigMaps, each put into wrap with its index.
func content(wrap, owner, state string) string {
	items := make([]string, objectsEach)
	for i := range items {
		items[i] = fmt.Sprintf(wrap, i, fmt.Sprintf(configMap, owner, i, state))
	}
	return strings.Join(items, ", ")
}

func manifests(owner, state string) string { return content("%[2]s", owner, state) }

func (b *bench) applyReplicaSet(ctx context.Context, name, placement, state string) error {
	return b.hub.apply(ctx, `{apiVersion: %s/v1alpha1, kind: ManifestWorkReplicaSet, metadata: {namespace: %s, name: %s},
spec: {placementRefs: [{name: %s, rolloutStrategy: {type: All}}], manifestWorkTemplate: {workload: {manifests: [%s]}}}}`,
		workGroup, b.prefix, name, placement, manifests(name, state))
}

// fanout sends one ManifestWorkReplicaSet to the n clusters of accept, then changes it.
func (b *bench) fanout(ctx context.Context) error {
	err := errors.Join(b.bind(ctx), b.applyPlacement(ctx, "everywhere", "operator: Exists", ""))
	var direct written
	for _, phase := range phases {
		if err != nil {
			break
		}
		err = b.measure(ctx, trial{
			label: "fanout " + phase, on: b.hub, apiVersion: workGroup + "/v1", kind: "ManifestWork", requests: 1, results: b.n,
			done:  func(obj object) bool { return strings.Contains(fmt.Sprint(obj.Object["spec"]), phase) },
			start: func(int) error { return b.applyReplicaSet(ctx, "fanout", "everywhere", phase) },
			floor: func(i int) error {
				return direct.write(ctx, b.hub, workOf, b.name(i), "fanout", manifests("fanout", phase))
			},
		})
	}
	return err
}

// work takes n ManifestWorks to Available on the joined cluster.
func (b *bench) work(ctx context.Context) error {
	return b.measure(ctx, trial{
		label: "work", on: b.hub, apiVersion: workGroup + "/v1", kind: "ManifestWork", requests: b.n, results: b.n, done: holds("Available"),
		start: func(i int) error { return b.hub.apply(ctx, workOf, b.joined, b.name(i), manifests(b.name(i), "right")) },
		floor: func(i int) error { return b.workFloor(ctx, i) },
	})
}

// drift edits an object of each of the first n of those works, and waits for the repairs.
func (b *bench) drift(ctx context.Context) error {
	if b.spoke == nil {
		return errNoSpoke
	}
	return b.measure(ctx, trial{
		label: "drift", on: b.spoke, apiVersion: "v1", kind: "ConfigMap", requests: b.n, results: b.n,
		start: func(i int) error { return b.spoke.apply(ctx, configMap, b.name(i), 0, "wrong") },
		done: func(obj object) bool {
			state, _, _ := unstructured.NestedString(obj.Object, "data", "state")
			return state == "right"
		},
	})
}

func (b *bench) applyBundle(ctx context.Context, workspace, name, target, state string) error {
	return b.hub.apply(ctx, `{apiVersion: %s, kind: Bundle, metadata: {namespace: %s, name: %s}, spec: {targets: [{%s}], resources: [%s]}}`,
		fleetAPI, workspace, name, target, content(bundleFile, name, state))
}

// bundle sends one Bundle to n Fleet clusters without agents, then changes it.
func (b *bench) bundle(ctx context.Context) error {
	workspace := b.prefix + "-workspace"
	err := b.hub.apply(ctx, `{apiVersion: v1, kind: Namespace, metadata: {name: %s}}`, workspace)
	if err == nil {
		err = inParallel(b.n, func(i int) error {
			return b.hub.apply(ctx, `{apiVersion: %s, kind: Cluster, metadata: {namespace: %s, name: %s}, spec: {clientID: %[3]s}}`, fleetAPI, workspace, b.name(i))
		})
	}
	sent := map[string]string{}
	var direct written
	for _, phase := range phases {
		if err != nil {
			break
		}
		err = b.measure(ctx, trial{
			label: "bundle " + phase, on: b.hub, apiVersion: fleetAPI, kind: "BundleDeployment", requests: 1, results: b.n,
			start: func(int) error { return b.applyBundle(ctx, workspace, b.prefix, "clusterSelector: {}", phase) },
			floor: func(i int) error { return direct.write(ctx, b.hub, bundleDeployment, b.name(i), b.prefix, phase) },
			done: func(obj object) bool {
				id, _, _ := unstructured.NestedString(obj.Object, "spec", "deploymentID")
				if obj.GetName() != b.prefix || id == "" || id == sent[obj.GetNamespace()] {
					return false
				}
				sent[obj.GetNamespace()] = id
				return true
			},
		})
	}
	return err
}

// releases takes n Bundles to ready Helm releases on the joined cluster.
func (b *bench) releases(ctx context.Context) error {
	return b.measure(ctx, trial{
		label: "releases", on: b.hub, apiVersion: fleetAPI, kind: "Bundle", requests: b.n, results: b.n,
		start: func(i int) error {
			return b.applyBundle(ctx, "fleet-default", b.name(i), "clusterName: "+b.joined, phases[0])
		},
		floor: func(i int) error { return b.releaseFloor(ctx, i) },
		done: func(obj object) bool {
			ready, _, _ := unstructured.NestedInt64(obj.Object, "status", "summary", "ready")
			return ready > 0
		},
	})
}
