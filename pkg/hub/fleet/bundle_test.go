package fleet_test

import (
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
	"github.com/axlefleet/axle/internal/testbed"
)

func bundlesInstallDriftAndGo(t *testing.T, w *world) {
	ns := w.workspace(t, "life")
	w.apply(t, ns, "Bundle", "life", `spec: {namespace: life, %s}`, resources("a", "life"))
	b := named[fleetv1.Bundle](ns, "life")
	w.hub.AwaitCondition(t, b, "Ready", "True")
	view := w.view(t, ns, "real", "life", fleetv1.Ready)
	if s := view.Status; s.AppliedDeploymentID != view.Spec.DeploymentID || s.Release != "life/life:1" || !s.Ready || !s.NonModified || len(s.Resources) != 1 {
		t.Errorf("the view's status is %+v", s)
	}
	contentName, _, _ := strings.Cut(view.Spec.DeploymentID, ":")
	content := await(t, w.hub, "", contentName, func(c *fleetv1.Content) bool { return c.Status.ReferenceCount == 1 && len(c.Content) > 0 })

	// A view is only a view.
	testbed.Must(t, w.hub.Client.Delete(t.Context(), view))
	await(t, w.hub, view.Namespace, "life", func(v *fleetv1.BundleDeployment) bool { return v.UID != view.UID && v.Status.Ready })

	live := w.value(t, "life", "a", "life")
	patch(t, w.spoke, live, `{"data": {"value": "edited"}}`)
	if modified := w.view(t, ns, "real", "life", fleetv1.Modified).Status.ModifiedStatus; len(modified) != 1 || modified[0].Name != "a" {
		t.Errorf("modifiedStatus is %+v", modified)
	}
	w.hub.AwaitCondition(t, b, "Ready", "False", "Modified(1) [Cluster life/real]")
	patch(t, w.hub, b, `{"spec": {"diff": {"comparePatches": [{"kind": "ConfigMap", "operations": [{"op": "remove", "path": "/data/value"}]}]}}}`)
	w.hub.AwaitCondition(t, b, "Ready", "True")
	w.value(t, "life", "a", "edited")
	patch(t, w.hub, b, `{"spec": {"diff": null, "correctDrift": {"enabled": true}}}`)
	live = w.value(t, "life", "a", "life")

	w.apply(t, ns, "Bundle", "life", `spec: {namespace: life, paused: true, %s}`, resources("a", "later"))
	if spec := w.view(t, ns, "real", "life", fleetv1.OutOfSync).Spec; !spec.Paused || spec.StagedDeploymentID == spec.DeploymentID {
		t.Errorf("the paused view's spec is %+v", spec)
	}
	w.stays(t, live)
	patch(t, w.hub, b, `{"spec": {"paused": false}}`)
	w.value(t, "life", "a", "later")
	w.hub.AwaitGone(t, content)

	patch(t, w.hub, named[fleetv1.Cluster](ns, "real"), `{"metadata": {"labels": {"env": "other"}}}`)
	w.spoke.AwaitGone(t, live)
	w.hub.AwaitGone(t, view)
	patch(t, w.hub, named[fleetv1.Cluster](ns, "real"), `{"metadata": {"labels": {"env": "prod"}}}`)
	w.value(t, "life", "a", "later")
	testbed.Must(t, w.hub.Client.Delete(t.Context(), b))
	w.hub.AwaitGone(t, b)
	w.spoke.AwaitGone(t, live)
	w.hub.AwaitGone(t, view)
}

const valueTemplate = `resources: [{name: templates/a.yaml, content: '{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {value: "{{ .Values.value }}"}}'}]`

func optionsReachTheSpoke(t *testing.T, w *world) {
	ns := w.workspace(t, "options")
	w.apply(t, ns, "Bundle", "options", `spec: {defaultNamespace: options, keepResources: true, namespaceLabels: {team: a, pod-security.kubernetes.io/enforce: privileged},
  downstreamResources: [{kind: Secret, name: extra}], helm: {values: {value: inline}, valuesFrom: [{secretKeyRef: {name: extra}}]}, %s}`, valueTemplate)
	b := named[fleetv1.Bundle](ns, "options")
	w.hub.AwaitCondition(t, b, "Ready", "False", "ErrApplied(1)", "Secret options/extra does not exist")
	w.hub.AwaitCondition(t, b, "Warning", "True", "pod-security.kubernetes.io/")
	for _, value := range []string{"first", "second"} {
		w.hub.Apply(t, `{apiVersion: v1, kind: Secret, metadata: {name: extra, namespace: options}, stringData: {values.yaml: "value: %s"}}`, value)
		w.value(t, "options", "a", value)
	}
	await(t, w.spoke, "", "options", func(n *corev1.Namespace) bool {
		return n.Labels["team"] == "a" && n.Labels["pod-security.kubernetes.io/enforce"] == ""
	})
	if helm := w.view(t, ns, "real", "options", fleetv1.Ready).Spec.Options.Helm; helm.Values != nil {
		t.Errorf("the view shows the values %s", helm.Values.Raw)
	}
	kept := w.value(t, "options", "a", "second")
	testbed.Must(t, w.hub.Client.Delete(t.Context(), b))
	w.hub.AwaitGone(t, b)
	w.stays(t, kept)

	// Fleet keeps a Bundle's values in a Secret of the same name.
	w.hub.Apply(t, `{apiVersion: v1, kind: Secret, type: fleet.cattle.io/bundle-values/v1alpha1, metadata: {name: moved, namespace: options}, stringData: {values.yaml: '{"value": "moved"}'}}`)
	w.apply(t, ns, "Bundle", "moved", `spec: {defaultNamespace: options-moved, valuesHash: x, %s}`, valueTemplate)
	w.value(t, "options-moved", "a", "moved")
}

func faultsHoldBackOnlyTheirCluster(t *testing.T, w *world) {
	ns := w.workspace(t, "faults")
	handle := named[fleetv1.Cluster](ns, "real")
	patch(t, w.hub, handle, `{"spec": {"templateValues": {"site": "ber"}}}`)
	w.apply(t, ns, "Cluster", "bare", `metadata: {labels: {env: prod}}`)
	w.apply(t, ns, "Bundle", "faults", `spec: {defaultNamespace: faults, helm: {values: {value: "${ .ClusterValues.site }"}}, %s}`, valueTemplate)
	b := named[fleetv1.Bundle](ns, "faults")
	live := w.value(t, "faults", "a", "ber")
	w.hub.AwaitCondition(t, b, "Ready", "False", "ErrApplied(1) [Cluster faults/bare]", `"site"`)

	patch(t, w.hub, handle, `{"spec": {"templateValues": null}}`)
	w.view(t, ns, "real", "faults", fleetv1.ErrApplied)
	patch(t, w.hub, b, `{"spec": {"targets": [{"clusterSelector": {"matchExpressions": [{"key": "a", "operator": "Near"}]}}]}}`)
	w.hub.AwaitCondition(t, b, "Accepted", "False", "spec.targets[0].clusterSelector")
	w.stays(t, live)
}

func partitionsGateEachOther(t *testing.T, w *world) {
	ns := w.workspace(t, "stages")
	w.apply(t, ns, "Cluster", "later", `metadata: {labels: {env: prod}}`)
	w.apply(t, ns, "Cluster", "outside", `metadata: {labels: {env: prod}}`)
	const spec = `spec: {defaultNamespace: stages, rolloutStrategy: {partitions: [{name: canary, clusterName: real, maxUnavailable: 0}, {clusterName: later}]}, %s}`
	// The spoke has no nodes, so this never becomes ready.
	w.apply(t, ns, "Bundle", "stages", spec, `resources: [{name: a.yaml, content: '{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: a},
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}'}]`)
	if listed := w.view(t, ns, "real", "stages", fleetv1.NotReady).Status.NonReadyStatus; len(listed) != 1 || listed[0].Kind != "PersistentVolumeClaim" {
		t.Errorf("nonReadyStatus is %+v", listed)
	}
	b := await(t, w.hub, ns, "stages", func(b *fleetv1.Bundle) bool { return b.Status.Summary.NotReady == 1 && b.Status.Summary.Pending == 2 })
	if p := b.Status.Partitions; len(p) != 2 || p[0].Name != "canary" || p[0].Unavailable != 1 || b.Status.UnavailablePartitions != 1 {
		t.Errorf("status is %+v", b.Status)
	}
	w.hub.AwaitCondition(t, b, "Warning", "True", "no partition holds outside")
	w.apply(t, ns, "Bundle", "stages", spec, resources("a", "stages"))
	w.view(t, ns, "later", "stages", fleetv1.WaitApplied)
	await(t, w.hub, ns, "stages", func(b *fleetv1.Bundle) bool {
		return b.Status.Summary.Pending == 1 && b.Status.Display.ReadyClusters == "1/3"
	})
}

func dependenciesWait(t *testing.T, w *world) {
	ns := w.workspace(t, "depends")
	w.apply(t, ns, "Bundle", "app", `spec: {defaultNamespace: depends, dependsOn: [{selector: {matchLabels: {role: base}}}], %s}`, resources("app", "1"))
	w.hub.AwaitCondition(t, named[fleetv1.Bundle](ns, "app"), "Ready", "False", "role=base")
	w.apply(t, ns, "Bundle", "base", "metadata: {labels: {role: base}}\nspec: {defaultNamespace: depends, dependsOn: [{name: app}], %s}", resources("base", "1"))
	w.hub.AwaitCondition(t, named[fleetv1.Bundle](ns, "app"), "Ready", "False", "cycle")
	patch(t, w.hub, named[fleetv1.Bundle](ns, "base"), `{"spec": {"dependsOn": null}}`)
	w.value(t, "depends", "app", "1")

	patch(t, w.spoke, w.value(t, "depends", "base", "1"), `{"data": {"value": "drifted"}}`)
	w.view(t, ns, "real", "base", fleetv1.Modified)
	w.apply(t, ns, "Bundle", "strict", `spec: {defaultNamespace: depends, dependsOn: [{name: base}], %s}`, resources("strict", "1"))
	w.apply(t, ns, "Bundle", "lenient", `spec: {defaultNamespace: depends, dependsOn: [{name: base, acceptedStates: [Modified]}], %s}`, resources("lenient", "1"))
	w.value(t, "depends", "lenient", "1")
	w.hub.AwaitCondition(t, named[fleetv1.Bundle](ns, "strict"), "Ready", "False", "Pending(1)", "waiting for Bundle base")
}

func mappingsOpenOtherWorkspaces(t *testing.T, w *world) {
	theirs := w.workspace(t, "mapped")
	w.hub.Namespace(t, "mapping")
	w.apply(t, "mapping", "Bundle", "mapping", "metadata: {labels: {share: x}}\nspec: {defaultNamespace: mapping, %s}", resources("a", "1"))
	await(t, w.hub, "mapping", "mapping", func(b *fleetv1.Bundle) bool { return b.Status.Display.ReadyClusters == "0/0" })
	w.apply(t, "mapping", "BundleNamespaceMapping", "out", "bundleSelector: {matchLabels: {share: x}}\nnamespaceSelector: {matchLabels: {open: mapping}}")
	patch(t, w.hub, named[corev1.Namespace]("", theirs), `{"metadata": {"labels": {"open": "mapping"}}}`)
	w.view(t, theirs, "real", "mapping", fleetv1.Ready)
	live := w.value(t, "mapping", "a", "1")
	testbed.Must(t, w.hub.Client.Delete(t.Context(), named[fleetv1.BundleNamespaceMapping]("mapping", "out")))
	w.spoke.AwaitGone(t, live)
}

func missingGroupsRemoveNothing(t *testing.T, w *world) {
	ns := w.workspace(t, "doubt")
	w.apply(t, ns, "Bundle", "doubt", `spec: {defaultNamespace: doubt, %s}`, resources("a", "1"))
	live := w.value(t, "doubt", "a", "1")
	w.view(t, ns, "real", "doubt", fleetv1.Ready)
	testbed.Must(t, w.hub.Client.Delete(t.Context(), named[fleetv1.ClusterGroup](ns, "default")))
	w.hub.AwaitCondition(t, named[fleetv1.Bundle](ns, "doubt"), "Warning", "True", "ClusterGroup doubt/default does not exist")
	w.stays(t, live)

	// Nor does deleting a handle that the hub will make again.
	w.apply(t, "fleet-default", "Bundle", "doubt-again", `spec: {defaultNamespace: doubt, targets: [{clusterName: spoke1}], %s}`, resources("b", "1"))
	live = w.value(t, "doubt", "b", "1")
	w.view(t, "fleet-default", "spoke1", "doubt-again", fleetv1.Ready)
	testbed.Must(t, w.hub.Client.Delete(t.Context(), named[fleetv1.Cluster]("fleet-default", "spoke1")))
	await(t, w.hub, "fleet-default", "spoke1", func(c *fleetv1.Cluster) bool { return c.Status.Summary.Ready == 1 })
	w.stays(t, live)
}

func schedulesHoldChanges(t *testing.T, w *world) {
	ns := w.workspace(t, "window")
	w.apply(t, ns, "Bundle", "window", `spec: {defaultNamespace: window, %s}`, resources("a", "1"))
	live := w.value(t, "window", "a", "1")
	opening := func(at time.Time) {
		at = at.UTC()
		w.apply(t, ns, "Schedule", "night", `spec: {schedule: "%d %d %d * * ?", duration: 1h, location: UTC, targets: {clusters: [{clusterGroup: default}]}}`, at.Second(), at.Minute(), at.Hour())
	}
	opening(time.Now().Add(5 * time.Hour))
	await(t, w.hub, ns, "real", func(c *fleetv1.Cluster) bool { return c.Status.Scheduled && !c.Status.ActiveSchedule })
	w.apply(t, ns, "Bundle", "window", `spec: {defaultNamespace: window, %s}`, resources("a", "2"))
	if !w.view(t, ns, "real", "window", fleetv1.OutOfSync).Spec.OffSchedule {
		t.Error("the view is not offSchedule")
	}
	w.stays(t, live)
	opening(time.Now().Add(2 * time.Second))
	w.value(t, "window", "a", "2")
	await(t, w.hub, ns, "night", func(s *fleetv1.Schedule) bool {
		return s.Status.Active && len(s.Status.MatchingClusters) == 1 && s.Status.NextStartTime != nil
	})
	await(t, w.hub, ns, "real", func(c *fleetv1.Cluster) bool { return c.Status.ActiveSchedule })
}
