package console_test

import (
	"context"
	"errors"
	"testing"

	"github.com/chromedp/chromedp"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/hub/delivery"
	"github.com/axlefleet/axle/pkg/hub/delivery/deliverytest"
	"github.com/axlefleet/axle/pkg/hub/placement"
	"github.com/axlefleet/axle/pkg/hub/replicaset"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/rollout"
)

var sharedHub = testbed.Once(testbed.Hub)

// stageShop runs the delivery of shop/web to three clusters: a canary, then two that need approval.
func stageShop(t *testing.T, hub *testbed.Cluster) *deliverytest.Fleet {
	hub.RunManager(t, func(ctx context.Context, mgr ctrl.Manager) error {
		engine, err := delivery.New(ctx, mgr, delivery.Options{})
		if err != nil {
			return err
		}
		return errors.Join(placement.Setup(ctx, mgr), replicaset.Setup(ctx, mgr, engine), answerCosts(mgr, hub.Client))
	}, delivery.Cache())
	fleet := deliverytest.NewFleet(t, hub, "shop", 3)
	fleet.RunAgents(t, func(work *workv1.ManifestWork) rollout.State {
		if work.Name == "ledger" {
			return ""
		}
		return deliverytest.FailOn("broken")(work)
	})
	for _, name := range fleet.Clusters {
		fleet.Edit(t, name, func(cluster *clusterv1.ManagedCluster) {
			kube.SetCondition(&cluster.Status.Conditions, cluster, clusterv1.ManagedClusterConditionHubAccepted, true, "Accepted", "")
		})
	}
	hub.Namespace(t, "bank", "ber-014")
	hub.Apply(t, `
{apiVersion: cluster.open-cluster-management.io/v1beta1, kind: Placement, metadata: {name: all, namespace: shop}, spec: {}}
---
{apiVersion: axlefleet.io/v1alpha1, kind: RolloutPolicy, metadata: {name: staged, namespace: shop},
 spec: {stages: [{name: canary, clusterSelector: {matchLabels: {index: "0"}}}, {name: production, approval: true}]}}`)
	deliver(t, hub, "one")
	stageTenants(t, hub)
	write(t, hub, siteText("ber-014", condition("Provisioned", "False", "Failed", "the installation failed")))
	write(t, hub, gitRepoText("ledger", axlev1.RolloutComplete, "counts: {Drifted: 1}, causes: [{state: Drifted, message: it has drifted, count: 1, clusters: shop-001}]"))
	write(t, hub, driftedWork(t, "shop-001", "Bundle.fleet.cattle.io/bank/ledger"))
	return fleet
}

func deliver(t *testing.T, hub *testbed.Cluster, value string) {
	hub.Apply(t, `{apiVersion: work.open-cluster-management.io/v1alpha1, kind: ManifestWorkReplicaSet,
 metadata: {name: web, namespace: shop, annotations: {axlefleet.io/rollout-policy: staged}},
 spec: {placementRefs: [{name: all}],
  manifestWorkTemplate: {workload: {manifests: [{apiVersion: v1, kind: ConfigMap, metadata: {name: web, namespace: default}, data: {v: %s}}]}}}}`, value)
}

func TestEveryPageInABrowser(t *testing.T) {
	testbed.Program(t, "chromium")
	hub := sharedHub(t)
	fleet, s := stageShop(t, hub), startShared(t, hub)
	b := newBrowser(t, s.url)

	s.expect("admin@example.com", "admins")
	b.open("/clusters?q=shop-001", "admin@example.com", "shop-001", "!shop-002")
	b.tour(map[string][]string{
		"/":                                 {"Clusters 3", "Awaiting approval", "the installation failed"},
		"/clusters?selector=index!%3D0":     {"shop-001", "1–2 of 2", "!shop-000"},
		"/clusters?selector=a+in":           {"not a label selector"},
		"/clusters/shop-001":                {"shop-001 Drifted", "Placement shop/all", "Bundle bank/ledger"},
		"/clusters/mistyped":                {"ManagedCluster mistyped does not exist"},
		"/provisioning":                     {"not installed (stuck)", "the installation failed"},
		"/why/site/ber-014/ber-014":         {"Why it is Failed", "the installation failed"},
		"/rollouts":                         {"ManifestWorkReplicaSet shop/web", "Bundle bank/ledger"},
		"/applications":                     {"GitRepo bank/ledger", "https://git.example.com/ledger"},
		"/applications/gitrepo/bank/ledger": {"Why it is Drifted on shop-001", `"replicas":3`, "Secret bank/keys", "!hush"},
		"/tenants":                          {"<img src=x> team", "20 of 20, used up", "875.00"},
		"/tenants/shop":                     {"12 of 20", "shop-prod", "150.00"},
	})
	b.checkUpdates(t, fleet)
	b.steer(t, fleet)

	b.press("header form button", "Signed out")
	// An issuer cannot hand out Kubernetes' own groups.
	s.expect("member@example.com", "shop-devs", "system:masters")
	b.tour(map[string][]string{
		"/":                                 {"member@example.com", "Clusters 0", "Applications 1", "Tenants 1", "!bank", "!ber-014"},
		"/clusters":                         {"you may not read them: ManagedCluster", "!shop-000"},
		"/clusters/shop-001":                {"You may not read ManagedCluster shop-001"},
		"/provisioning":                     {"No sites", "!ber-014"},
		"/why/site/ber-014/ber-014":         {"You may not read", "!installation"},
		"/rollouts":                         {"shop/web", "!bank"},
		"/rollouts/bank/bundle-ledger":      {"Forbidden"},
		"/applications":                     {"shop/web", "!bank"},
		"/applications/mwrs/shop/web":       {"Why it is"},
		"/applications/gitrepo/bank/ledger": {"You may not read", "!replicas"},
		"/tenants":                          {"12 of 20", "!bank"},
		"/tenants/shop":                     {"12 of 20", "150.00"},
		"/tenants/bank":                     {"You may not read Tenant bank"},
	})
	b.open("/rollouts")
	b.press("tbody th a", "History")
	b.press("#pause", "The hub would refuse this")
	b.holds(`(document.getElementById("confirm").disabled = false, true)`)
	b.press("#confirm", "Forbidden", `"member@example.com" cannot patch`)

	b.open("/tenants")
	s.stop()
	b.sees("The connection is lost", "12 of 20")
}

func (b *browser) tour(pages map[string][]string) {
	b.Helper()
	for path, texts := range pages {
		b.open(path, texts...)
		b.holds(`!document.querySelector("main img") && document.documentElement.scrollWidth <= innerWidth`)
		user, err := chromedp.Run(b.tab, chromedp.Evaluate[string](`document.querySelector("header span").textContent`))
		testbed.Must(b, err)
		b.shoot(user + path)
	}
}

func (b *browser) checkUpdates(t *testing.T, fleet *deliverytest.Fleet) {
	b.open("/clusters", "Ready 3")
	b.do(chromedp.KeyEvent("/\b002")) // chromedp types the slash even though the page took the key.
	b.sees("1–1 of 1")
	fleet.SetOnline(t, "shop-002", false)
	b.sees("Offline 1")
	b.holds(`location.search === "?q=002" && document.activeElement.value === "002"`)
	fleet.SetOnline(t, "shop-002", true)
	b.sees("Ready 1")
	b.do(chromedp.Click(chromedp.ID("theme")))
	b.open("/")
	b.holds(`getComputedStyle(document.body).colorScheme === "dark"`)
}

func (b *browser) steer(t *testing.T, fleet *deliverytest.Fleet) {
	b.press("#approvals .button", "3 clusters", "axle rollout approve manifestworkreplicaset/web -n shop")
	// What is approved is what was shown, and not what came after it.
	deliver(t, fleet.Cluster, "two")
	testbed.Eventually(t, func() error {
		var list axlev1.RolloutList
		testbed.Must(t, fleet.Client.List(t.Context(), &list, client.InNamespace("shop")))
		if status := list.Items[0].Status; len(status.History) < 2 || len(status.Approvals) == 0 {
			return errors.New("the second revision awaits no approval")
		}
		return nil
	})
	b.press("#confirm", "nothing was done")
	b.shoot("approve")
	b.press("#confirm", "Ready 3", "Complete")
	testbed.Eventually(t, fleet.Has(t, `"two"`, fleet.Clusters...))

	deliver(t, fleet.Cluster, "broken")
	b.sees("ImagePullBackOff")
	b.shoot("rollout")
	b.press("#pause", "axle rollout pause")
	b.press("#confirm", "Resume…")
	b.press("#resume", "axle rollout resume")
	b.press("#confirm", "Pause…")
	b.press("#undo", "returns to revision")
	b.press("#confirm", "Current (pinned)")
	testbed.Eventually(t, fleet.Has(t, `"two"`, fleet.Clusters...))
	b.press("#unpin", "--cancel")
	b.press("#confirm", "ImagePullBackOff")
}
