package console_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/internal/growth"
	"github.com/axlefleet/axle/internal/testbed"
)

// stageFleet writes 3,500 sites and clusters, the rollouts of 20 applications and the works of one.
func stageFleet(b *testing.B, hub *testbed.Cluster) {
	hub.Namespace(b, "shop", "bank")
	stageTenants(b, hub)
	var group errgroup.Group
	group.SetLimit(32)
	for i := range 3500 {
		name, set := fmt.Sprintf("edge-%04d", i), []string{"americas", "asia", "eu-north", "eu-west"}[i%4]
		available, provisioned := done("ManagedClusterJoined", "ManagedClusterConditionAvailable"), done("Provisioned")
		switch {
		case i%4 == 3 && i > 2000 && i < 2150, i%173 == 9:
			available = done("ManagedClusterJoined") + condition("ManagedClusterConditionAvailable", "Unknown", "Silent", "")
		case i%431 == 7:
			available, provisioned = "", condition("Provisioned", "False", "Failed", "the host did not boot from the installation image")
		case i > 3440:
			available, provisioned = "", condition("Provisioned", "False", "InProgress", "writing the image to disk")
		}
		objects := testbed.Parse(b, `
{apiVersion: v1, kind: Namespace, metadata: {name: %[1]s}}
---
{apiVersion: cluster.open-cluster-management.io/v1, kind: ManagedCluster, metadata: {name: %[1]s, labels: {cluster.open-cluster-management.io/clusterset: %s}},
 spec: {hubAcceptsClient: true}, status: {version: {kubernetes: v1.35.2}, conditions: [%s]}}
---
%s
---
%s`, name, set, done("HubAcceptedManagedCluster")+available, siteText(name, provisioned), driftedWork(b, name, "Bundle.fleet.cattle.io/bank/ledger"))
		group.Go(func() error { return create(b.Context(), hub, objects) })
	}
	testbed.Must(b, group.Wait())
	write(b, hub, gitRepoText("ledger", axlev1.RolloutHalted, `stage: 2 of 3 (eu-west), halted: "12 failed, 10 allowed", counts: {Ready: 412, Failed: 12, Offline: 58, Waiting: 3018},
 causes: [{state: Failed, message: "Deployment bank/ledger: ImagePullBackOff", count: 12, clusters: "edge-0003, edge-0011, edge-0015 and 9 more"}]`))
	write(b, hub, gitRepoText("monitoring", axlev1.RolloutAwaitingApproval, `counts: {Ready: 35, Waiting: 3465}, approvals: [{id: a, message: send revision 4f2a9c1 to stage production}]`))
	for i := range 18 {
		write(b, hub, gitRepoText(fmt.Sprint("app-", i), axlev1.RolloutComplete, "counts: {Ready: 3442, Offline: 58}"))
	}
}

// BenchmarkLargeFleet times pages until Chromium has drawn them, and a change until it is on screen. Run it with -benchtime 3x.
func BenchmarkLargeFleet(b *testing.B) {
	testbed.Program(b, "chromium")
	hub := testbed.Start(b, testbed.Hub)
	stageFleet(b, hub)
	hub.RunManager(b, func(_ context.Context, mgr ctrl.Manager) error { return answerCosts(mgr, hub.Client) })
	s := startShared(b, hub)
	tab := newBrowser(b, s.url)
	s.expect("admin@example.com", "admins")
	tab.open("/", "Clusters 3,500")
	for _, path := range []string{
		"/", "/clusters", "/clusters/edge-0009", "/provisioning", "/rollouts", "/rollouts/bank/bundle-ledger", "/applications", "/applications/gitrepo/bank/ledger", "/tenants",
		"/tenants/shop", "/why/site/edge-0007/edge-0007", "/rollouts/bank/bundle-monitoring/approve",
	} {
		b.Run(path, func(b *testing.B) {
			before := growth.CPU(b)
			for b.Loop() {
				tab.do(chromedp.Navigate(s.url + path))
				tab.await("true")
			}
			b.ReportMetric(float64((growth.CPU(b)-before).Milliseconds())/float64(b.N), "server-cpu-ms/op")
		})
		tab.shoot(path)
	}
	tab.open("/")
	b.Run("change", func(b *testing.B) {
		for b.Loop() {
			set := fmt.Sprint("set-", time.Now().UnixNano())
			patch := fmt.Appendf(nil, `{"metadata":{"labels":{"cluster.open-cluster-management.io/clusterset":%q}}}`, set)
			testbed.Must(b, hub.Client.Patch(b.Context(), &clusterv1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Name: "edge-0000"}}, client.RawPatch(types.MergePatchType, patch)))
			tab.await(fmt.Sprintf("document.body.textContent.includes(%q)", set))
		}
	})
}

// await returns after the first frame in which an expression holds.
func (b *browser) await(expression string) {
	_, err := chromedp.Run(b.tab, chromedp.Evaluate[bool](fmt.Sprintf(
		`new Promise(done => (function look() { requestAnimationFrame(() => %s ? setTimeout(done, 0, true) : look()) })())`, expression), chromedp.EvalAwaitPromise))
	testbed.Must(b, err)
}
