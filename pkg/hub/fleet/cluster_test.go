package fleet_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"

	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/bundle"
	"github.com/axlefleet/axle/pkg/cli/command"
	fleetcli "github.com/axlefleet/axle/pkg/cli/fleet"
	"github.com/axlefleet/axle/pkg/join"
)

func workspacesShowTheInventory(t *testing.T, w *world) {
	await(t, w.hub, "fleet-local", "local", func(c *fleetv1.Cluster) bool {
		return c.Labels["name"] == "local" && c.Status.Namespace == "cluster-fleet-local-local-1a3d67d0a899" && c.Status.ManagedCluster == "local-cluster"
	})
	await(t, w.hub, "fleet-local", "default", func(g *fleetv1.ClusterGroup) bool { return g.Status.ClusterCount == 1 })

	managed := w.hub.Apply(t, `{apiVersion: cluster.open-cluster-management.io/v1, kind: ManagedCluster, metadata: {name: shown, labels: {a: b}}, spec: {hubAcceptsClient: true}}`)[0]
	handle := await(t, w.hub, "fleet-default", "shown", func(c *fleetv1.Cluster) bool { return c.Labels["a"] == "b" && c.Status.Display.State == "WaitCheckIn" })
	patch(t, w.hub, handle, `{"metadata": {"labels": {"own": "kept"}}}`)
	patch(t, w.hub, managed, `{"metadata": {"labels": {"a": null, "c": "d"}}}`)
	await(t, w.hub, "fleet-default", "shown", func(c *fleetv1.Cluster) bool {
		return c.Labels["a"] == "" && c.Labels["c"] == "d" && c.Labels["own"] == "kept"
	})

	patch(t, w.hub, managed, `{"metadata": {"labels": {"cluster.open-cluster-management.io/clusterset": "elsewhere"}}}`)
	w.hub.AwaitGone(t, handle)
}

func groupsSumUpTheirClusters(t *testing.T, w *world) {
	ns := w.workspace(t, "groups")
	w.apply(t, ns, "Cluster", "silent", `metadata: {labels: {env: prod}}`)
	w.apply(t, ns, "ClusterGroup", "none", `spec: {}`)
	w.apply(t, ns, "Bundle", "groups", `spec: {defaultNamespace: groups, %s}`, resources("a", "1"))
	group := await(t, w.hub, ns, "default", func(g *fleetv1.ClusterGroup) bool {
		return g.Status.Summary.Ready == 1 && g.Status.Summary.WaitApplied == 1
	})
	if got := group.Status.Display; got.ReadyClusters != "1/2 (silent)" || got.ReadyBundles != "1/2" || got.State != "WaitApplied" {
		t.Errorf("display is %+v", got)
	}
	await(t, w.hub, ns, "real", func(c *fleetv1.Cluster) bool {
		return c.Status.Display.ReadyBundles == "1/1" && c.Status.Agent.LastSeen != nil && c.Status.ResourceCounts.Ready == 1
	})
	await(t, w.hub, ns, "none", func(g *fleetv1.ClusterGroup) bool { return g.Status.Display.ReadyClusters == "0/0" })

	// The cluster joins and then falls silent.
	silent := await(t, w.hub, "", bundle.QualifiedName(ns, "silent"), join.Admitted)
	testbed.Must(t, w.hub.Client.Status().Patch(t.Context(), silent, jsonPatch(`[
		{"op": "add", "path": "/status/conditions/-", "value": {"type": "ManagedClusterJoined", "status": "True", "reason": "Test", "message": "", "lastTransitionTime": "2026-01-01T00:00:00Z"}},
		{"op": "add", "path": "/status/conditions/-", "value": {"type": "ManagedClusterConditionAvailable", "status": "Unknown", "reason": "Test", "message": "", "lastTransitionTime": "2026-01-01T00:00:00Z"}},
		{"op": "add", "path": "/status/clusterClaims", "value": [{"name": "releases.axlefleet.io", "value": "v1alpha1"}]}]`)))
	w.hub.AwaitCondition(t, named[fleetv1.Cluster](ns, "silent"), "Ready", "False", "Offline")
	w.hub.AwaitCondition(t, named[fleetv1.Bundle](ns, "groups"), "Ready", "False", "Offline(1) [Cluster groups/silent]")
}

func handlesMakeTheirOwnClusters(t *testing.T, w *world) {
	w.hub.Namespace(t, "handles", "taken")
	// A namesake of a real cluster is not that cluster.
	w.apply(t, "handles", "Cluster", "spoke1", `spec: {clientID: x}`)
	handle := await(t, w.hub, "handles", "spoke1", func(c *fleetv1.Cluster) bool { return c.Status.ManagedCluster != "" })
	managed := await(t, w.hub, "", handle.Status.ManagedCluster, join.Admitted)
	if managed.Name == "spoke1" || managed.Labels[clusterv1beta2.ClusterSetLabel] != "handles" {
		t.Errorf("the handle is on %s, labelled %v", managed.Name, managed.Labels)
	}
	patch(t, w.hub, handle, `{"spec": {"agentSchedulingCustomization": {"priorityClass": {"value": 1}}}}`)
	w.hub.AwaitCondition(t, handle, "Processed", "False", "agentSchedulingCustomization")
	testbed.Must(t, w.hub.Client.Delete(t.Context(), handle))
	w.hub.AwaitGone(t, managed)
	w.hub.AwaitGone(t, handle)

	w.hub.Apply(t, `{apiVersion: cluster.open-cluster-management.io/v1beta2, kind: ManagedClusterSet, metadata: {name: taken}}`)
	w.apply(t, "taken", "Cluster", "a", `spec: {}`)
	w.hub.AwaitCondition(t, named[fleetv1.Cluster]("taken", "a"), "Processed", "False", "is not this workspace's")
	patch(t, w.hub, named[clusterv1beta2.ManagedClusterSet]("", "taken"), `{"metadata": {"labels": {"fleet.cattle.io/managed": "true"}}}`)
	w.hub.AwaitCondition(t, named[fleetv1.Cluster]("taken", "a"), "Processed", "True")
}

func nobodyReachesOutsideTheirWorkspace(t *testing.T, w *world) {
	w.hub.Namespace(t, "tenant")
	w.hub.Apply(t, `
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: fleet, namespace: tenant}, rules: [{apiGroups: [fleet.cattle.io], resources: ["*"], verbs: ["*"]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: fleet, namespace: tenant}, roleRef: {kind: Role, name: fleet}, subjects: [{kind: User, name: tenant}]}`)
	tenant := w.hub.As(t, "tenant")
	const prefix = `{apiVersion: fleet.cattle.io/v1alpha1, kind: `
	testbed.Eventually(t, func() error {
		return tenant.Create(t.Context(), testbed.Parse(t, prefix+`Cluster, metadata: {name: own, namespace: tenant}}`)[0])
	})
	for text, want := range map[string]string{
		`Cluster, metadata: {name: a, namespace: tenant, annotations: {axlefleet.io/managed-cluster: spoke1}}}`:           "managedclusters/accept",
		`Cluster, metadata: {name: b, namespace: tenant}, spec: {kubeConfigSecret: s, kubeConfigSecretNamespace: other}}`: "needs get",
		`BundleNamespaceMapping, metadata: {name: c, namespace: tenant}, bundleSelector: {}, namespaceSelector: {}}`:      "managedclustersets/bind",
	} {
		if err := tenant.Create(t.Context(), testbed.Parse(t, prefix+text)[0]); !apierrors.IsForbidden(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", text, err)
		}
	}
	attach := jsonPatch(`[{"op": "add", "path": "/metadata/annotations", "value": {"axlefleet.io/managed-cluster": "spoke1"}}]`)
	if err := tenant.Patch(t.Context(), named[fleetv1.Cluster]("tenant", "own"), attach); err == nil || !strings.Contains(err.Error(), "cannot change") {
		t.Errorf("attaching a handle later: %v", err)
	}
}

// The spoke has no nodes, so the agents that are installed on it here never run.
func clustersRegisterAndAreImported(t *testing.T, w *world) {
	const ns = "joining"
	w.hub.Namespace(t, ns)
	w.apply(t, ns, "ClusterRegistrationToken", "brief", `spec: {ttl: 2s}`)
	w.apply(t, ns, "ClusterRegistrationToken", "edge", `spec: {ttl: 1h}`)
	await(t, w.hub, ns, "edge", func(token *fleetv1.ClusterRegistrationToken) bool {
		return token.Status.SecretName == "edge" && token.Status.Expires != nil
	})
	values := await(t, w.hub, ns, "edge", exists[corev1.Secret]).Data["values"]

	spoke := testbed.Start(t)
	var output strings.Builder
	for range 2 {
		streams := genericiooptions.IOStreams{In: strings.NewReader(string(values)), Out: &output, ErrOut: &output}
		args := []string{"register", "--kubeconfig", spoke.Kubeconfig, "-f", "-", "--client-id", "ber", "--labels", "env=edge,fleet.cattle.io/x=y"}
		if code := command.Run(t.Context(), args, streams, fleetcli.Commands); code != 0 {
			t.Fatalf("exit code %d: %s", code, &output)
		}
	}
	name := "cluster-" + bundle.Digest([]byte("ber"))[:12]
	handle := await(t, w.hub, ns, name, func(c *fleetv1.Cluster) bool { return len(c.Labels) == 1 && c.Labels["env"] == "edge" })
	await(t, spoke, join.AgentNamespace, join.AgentDeployment, func(d *appsv1.Deployment) bool {
		return d.Labels[clusterv1.ClusterNameLabelKey] == bundle.QualifiedName(ns, name)
	})
	w.hub.AwaitGone(t, named[fleetv1.ClusterRegistrationToken](ns, "brief"))

	// A Cluster that has the ID already is reused, and keeps its labels.
	w.apply(t, ns, "Cluster", "expected", `spec: {clientID: known}`)
	w.apply(t, ns, "ClusterRegistration", "by-hand", `spec: {clientID: known, clusterLabels: {a: b}}`)
	await(t, w.hub, ns, "by-hand", func(r *fleetv1.ClusterRegistration) bool {
		return r.Status.Granted && r.Status.ClusterName == "expected"
	})
	await(t, w.hub, ns, "expected", func(c *fleetv1.Cluster) bool { return len(c.Labels) == 0 })

	// Given a kubeconfig, the hub installs the agent itself.
	patch(t, w.hub, handle, `{"spec": {"kubeConfigSecret": "way-in", "privateRepoURL": "mirror.example", "hostNetwork": true,
		"agentEnvVars": [{"name": "A", "value": "b"}], "agentTolerations": [{"key": "edge", "operator": "Exists"}]}}`)
	w.hub.AwaitCondition(t, handle, "Processed", "False", "Secret joining/way-in does not exist")
	kubeconfig, err := os.ReadFile(spoke.Kubeconfig)
	testbed.Must(t, err)
	w.hub.Apply(t, `{apiVersion: v1, kind: Secret, metadata: {name: way-in, namespace: joining}, stringData: {value: %q}}`, kubeconfig)
	shaped := func(d *appsv1.Deployment) bool {
		pod := d.Spec.Template.Spec
		return pod.HostNetwork && strings.HasPrefix(pod.Containers[0].Image, "mirror.example/") && slices.Contains(pod.Containers[0].Env, corev1.EnvVar{Name: "A", Value: "b"}) &&
			slices.ContainsFunc(pod.Tolerations, func(t corev1.Toleration) bool { return t.Key == "edge" })
	}
	first := await(t, spoke, join.AgentNamespace, join.AgentDeployment, shaped)
	w.hub.AwaitGone(t, named[corev1.Secret](bundle.QualifiedName(ns, name), "auto-import-secret"))
	testbed.Must(t, spoke.Client.Delete(t.Context(), first))
	patch(t, w.hub, handle, `{"spec": {"redeployAgentGeneration": 1}}`)
	await(t, spoke, join.AgentNamespace, join.AgentDeployment, func(d *appsv1.Deployment) bool { return d.UID != first.UID && shaped(d) })
	w.hub.AwaitGone(t, named[corev1.Secret](bundle.QualifiedName(ns, name), "auto-import-secret"))
}
