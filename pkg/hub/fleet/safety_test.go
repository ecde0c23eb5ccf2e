package fleet_test

import (
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/bundle"
)

// The restart that follows the scenarios must not draw the value again either.
func randomValuesAreDrawnOnce(t *testing.T, w *world) {
	ns := w.workspace(t, "random")
	w.apply(t, ns, "Bundle", "random", `spec: {defaultNamespace: random, helm: {values: {value: "${ randAlpha 20 }"}}, %s}`, valueTemplate)
	b, drawn := named[fleetv1.Bundle](ns, "random"), await(t, w.spoke, "random", "a", exists[corev1.ConfigMap])
	patch(t, w.hub, b, `{"spec": {"helm": {"maxHistory": 5}}}`)
	w.hub.AwaitCondition(t, b, "Ready", "True")
	w.stays(t, drawn)
	patch(t, w.hub, b, `{"spec": {"helm": {"values": {"value": "${ randAlpha 10 }"}}}}`)
	await(t, w.spoke, "random", "a", func(c *corev1.ConfigMap) bool { return len(c.Data["value"]) == 10 })
}

func holdsStopDriftRepair(t *testing.T, w *world) {
	ns := w.workspace(t, "repair")
	w.apply(t, ns, "Bundle", "repair", `spec: {defaultNamespace: repair, correctDrift: {enabled: true}, %s}`, resources("a", "1"))
	b, handle := named[fleetv1.Bundle](ns, "repair"), named[fleetv1.Cluster](ns, "real")
	w.hub.AwaitCondition(t, b, "Ready", "True")
	held := func(release func()) {
		t.Helper()
		await(t, w.spoke, "", bundle.QualifiedName(ns, "repair"), func(r *axlev1.Release) bool {
			return r.Spec.Policy.Drift == axlev1.DriftReport && r.Status.ObservedGeneration == r.Generation
		})
		live := w.value(t, "repair", "a", "1")
		patch(t, w.spoke, live, `{"data": {"value": "by hand"}}`)
		await(t, w.hub, bundle.ClusterNamespace(ns, "real"), "repair", func(v *fleetv1.BundleDeployment) bool { return len(v.Status.ModifiedStatus) == 1 })
		w.value(t, "repair", "a", "by hand")
		release()
		w.value(t, "repair", "a", "1")
		w.hub.AwaitCondition(t, b, "Ready", "True")
	}
	// What counts is the cluster's options, not those that are held back.
	patch(t, w.hub, b, `{"spec": {"paused": true, "correctDrift": null}}`)
	held(func() { patch(t, w.hub, b, `{"spec": {"paused": false, "correctDrift": {"enabled": true}}}`) })
	patch(t, w.hub, handle, `{"spec": {"paused": true}}`)
	held(func() { patch(t, w.hub, handle, `{"spec": {"paused": false}}`) })
	w.apply(t, ns, "Schedule", "later", `spec: {schedule: "0 0 %d * * ?", duration: 1h, location: UTC, targets: {clusters: [{clusterName: real}]}}`, (time.Now().UTC().Hour()+5)%24)
	held(func() { testbed.Must(t, w.hub.Client.Delete(t.Context(), named[fleetv1.Schedule](ns, "later"))) })
}

func droppedPathsWaitLikeAnyRemoval(t *testing.T, w *world) {
	ns := w.workspace(t, "dropped")
	files := map[string]string{"a/x.yaml": configMap("a", "1"), "b/x.yaml": configMap("b", "1"), "c/x.yaml": configMap("c", "1")}
	git := w.gitRepo(t, ns, "few", ", paths: ['*'], targetNamespace: dropped", files)
	repo, handle := w.synced(t, ns, "few", git.Git("rev-parse", "HEAD")), named[fleetv1.Cluster](ns, "real")
	for dir, paused := range map[string]client.Object{"a": repo, "b": handle} {
		live := w.value(t, "dropped", dir, "1")
		patch(t, w.hub, paused, `{"spec": {"paused": true}}`)
		await(t, w.hub, bundle.ClusterNamespace(ns, "real"), "few-"+dir, func(v *fleetv1.BundleDeployment) bool { return v.Spec.Paused })
		git.Remove(dir)
		w.view(t, ns, "real", "few-"+dir, fleetv1.OutOfSync)
		w.stays(t, live)
		patch(t, w.hub, paused, `{"spec": {"paused": false}}`)
		w.spoke.AwaitGone(t, live)
		w.hub.AwaitGone(t, named[fleetv1.Bundle](ns, "few-"+dir))
	}

	const wide, clusters = "dropped-wide", 11
	w.silentClusters(t, wide, clusters)
	w.gitRepo(t, wide, "many", ", paths: [a, b], targets: [{clusterSelector: {}}]", files)
	repo = await(t, w.hub, wide, "many", func(r *fleetv1.GitRepo) bool { return r.Status.Summary.WaitApplied == 2*clusters })
	was := await(t, w.hub, wide, "many-a", exists[fleetv1.Bundle])
	patch(t, w.hub, repo, `{"spec": {"paths": ["b"]}}`)
	w.hub.AwaitCondition(t, repo, "Ready", "False", "Bundle dropped-wide/many-a", fmt.Sprintf("remove it from %d of %[1]d clusters", clusters))
	patch(t, w.hub, repo, `{"spec": {"paths": ["a", "b"]}}`)
	w.hub.AwaitCondition(t, repo, "Ready", "False", fmt.Sprintf("WaitApplied(%d)", 2*clusters))
	if now := await(t, w.hub, wide, "many-a", exists[fleetv1.Bundle]); now.UID != was.UID {
		t.Error("the path came back, but its Bundle had gone")
	}
}

func keepResourcesOutrunsADeletion(t *testing.T, w *world) {
	ns := w.workspace(t, "keep")
	git := w.gitRepo(t, ns, "keep", ", targetNamespace: keep", map[string]string{"a.yaml": configMap("a", "1")})
	repo, live := w.synced(t, ns, "keep", git.Git("rev-parse", "HEAD")), w.value(t, "keep", "a", "1")
	handle := named[fleetv1.Cluster](ns, "real")
	patch(t, w.hub, handle, `{"spec": {"paused": true}}`)
	await(t, w.hub, bundle.ClusterNamespace(ns, "real"), "keep", func(v *fleetv1.BundleDeployment) bool { return v.Spec.Paused })
	// Neither a repository that cannot be read nor a paused cluster would pass the option on in time.
	patch(t, w.hub, repo, `{"spec": {"keepResources": true, "branch": "gone"}}`)
	testbed.Must(t, w.hub.Client.Delete(t.Context(), repo))
	w.hub.AwaitCondition(t, named[fleetv1.Bundle](ns, "keep"), "Ready", "False", "keepResources", "keep/real")
	patch(t, w.hub, handle, `{"spec": {"paused": false}}`)
	w.hub.AwaitGone(t, repo)
	w.stays(t, live)
}

func strayViewsCountForNothing(t *testing.T, w *world) {
	ns := w.workspace(t, "viewed")
	w.hub.Namespace(t, "stray")
	w.apply(t, "stray", "BundleDeployment", "other", `
metadata: {labels: {fleet.cattle.io/bundle-namespace: viewed, fleet.cattle.io/repo-name: viewed, fleet.cattle.io/cluster-namespace: stray, fleet.cattle.io/cluster: x}}
status: {resourceCounts: {desiredReady: 5}}`)
	git := w.gitRepo(t, ns, "viewed", ", targetNamespace: viewed", map[string]string{"a.yaml": configMap("a", "1")})
	w.synced(t, ns, "viewed", git.Git("rev-parse", "HEAD"))
	await(t, w.hub, ns, "viewed", func(r *fleetv1.GitRepo) bool {
		return r.Status.DesiredReadyClusters == 1 && r.Status.ResourceCounts.DesiredReady == 1
	})
}
