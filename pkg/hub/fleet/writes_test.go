package fleet_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/bundle"
)

// writes are the hub's, by resource, subresources included.
type writes map[string]int

// ofClusters counts the writes that grow with the number of clusters.
func (n writes) ofClusters() int { return n["manifestworks"] + n["bundledeployments"] + n["clusters"] }

// cost returns what a quiet hub is written from the start of change until it is quiet again.
func (w *world) cost(t *testing.T, change func()) writes {
	t.Helper()
	before, spent := w.hub.Writes(t), writes{}
	change()
	for request, n := range w.hub.Quiet(t) {
		resource, _, _ := strings.Cut(strings.Fields(request)[1], "/")
		if n > before[request] {
			spent[resource] += n - before[request]
		}
	}
	return spent
}

// silentClusters makes a workspace of Clusters that no agent answers for.
func (w *world) silentClusters(t *testing.T, ns string, count int) {
	w.hub.Namespace(t, ns)
	for i := range count {
		w.apply(t, ns, "Cluster", fmt.Sprint("c", i), `spec: {}`)
	}
}

func sendingCostsThreeWritesACluster(t *testing.T, w *world) {
	const ns, clusters = "many", 12
	w.cost(t, func() { w.silentClusters(t, ns, clusters) })
	for _, value := range []string{"created", "updated"} {
		var b *fleetv1.Bundle
		spent := w.cost(t, func() {
			w.apply(t, ns, "Bundle", "many", `spec: {targets: [{clusterSelector: {}}], %s}`, resources("a", value))
			b = await(t, w.hub, ns, "many", func(b *fleetv1.Bundle) bool {
				return b.Status.ObservedGeneration == b.Generation && b.Status.Summary.WaitApplied == clusters
			})
		})
		var list fleetv1.BundleDeploymentList
		testbed.Must(t, w.hub.Client.List(t.Context(), &list, client.MatchingLabels{fleetv1.BundleNamespaceLabel: ns}))
		current := slices.DeleteFunc(list.Items, func(view fleetv1.BundleDeployment) bool {
			return !strings.HasPrefix(view.Spec.DeploymentID, bundle.ContentName(b.Status.ResourcesSHA256Sum))
		})
		// One payload holds the files, and one the revision's history.
		if len(current) != clusters || spent.ofClusters() > 3*clusters || spent["payloads"] > 2 {
			t.Errorf("%s: %d current views took %v", value, len(current), spent)
		}
	}
}

func reportingReadyCostsFourMore(t *testing.T, w *world) {
	const ns = "fleet-default"
	for _, value := range []string{"created", "updated"} {
		spent := w.cost(t, func() {
			w.apply(t, ns, "Bundle", "counted", `spec: {targets: [{clusterName: spoke1}], defaultNamespace: counted, %s}`, resources("a", value))
			w.value(t, "counted", "a", value)
			w.hub.AwaitCondition(t, named[fleetv1.Bundle](ns, "counted"), "Ready", "True")
		})
		if spent.ofClusters() > 3+4 {
			t.Errorf("%s: sending and reporting took %v", value, spent)
		}
	}
}

func aCommitToOneOf200PathsSendsOne(t *testing.T, w *world) {
	const ns, paths = "wide", 200
	w.silentClusters(t, ns, 1)
	files := map[string]string{}
	for i := range paths {
		// With one payload between them, they are quick to store.
		files[fmt.Sprintf("p%d/a.yaml", i)] = configMap("a", "1")
	}
	git := w.gitRepo(t, ns, "wide", ", paths: ['*'], targets: [{clusterSelector: {}}]", files)
	sent := func(commit string) {
		await(t, w.hub, ns, "wide", func(r *fleetv1.GitRepo) bool {
			return r.Status.Commit == commit && r.Status.Summary.WaitApplied == paths
		})
	}
	w.cost(t, func() { sent(git.Git("rev-parse", "HEAD")) })
	spent := w.cost(t, func() { sent(git.Commit(map[string]string{"p7/a.yaml": configMap("a", "2")})) })
	// Every Bundle is labelled with the commit, as in Fleet.
	if spent["manifestworks"] != 1 || spent["bundledeployments"] != 1 || spent["rollouts"] > 2 || spent["bundles"] > paths+2 {
		t.Errorf("the commit took %v", spent)
	}
}
