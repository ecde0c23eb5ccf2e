package hub

import (
	"fmt"
	"net"
	"net/http"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reportv1 "github.com/axlefleet/axle/apis/apps/v1alpha1"
	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
	tenantv1beta3 "github.com/axlefleet/axle/apis/tenantoperator/v1beta3"
	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/hub/delivery/deliverytest"
	"github.com/axlefleet/axle/pkg/hub/shard"
	"github.com/axlefleet/axle/pkg/rollout"
	"github.com/axlefleet/axle/pkg/source/sourcetest"
)

func freeAddress(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testbed.Must(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

// oneInEach returns a name in each of two shards.
func oneInEach(namespace, stem string) (names [2]string) {
	for i := 0; names[0] == "" || names[1] == ""; i++ {
		name := fmt.Sprint(stem, i)
		names[shard.Of(namespace+name, 2)] = name
	}
	return names
}

func TestFrontEndsWorkAcrossReplicas(t *testing.T) {
	f := deliverytest.NewFleet(t, server(t), "fronts", 1)
	f.RunAgents(t, func(*workv1.ManifestWork) rollout.State { return rollout.Ready })
	webhooks := [2]string{freeAddress(t), freeAddress(t)}
	a, b := startReplica(t, "a", 2, "--git-webhook-address="+webhooks[0]), startReplica(t, "b", 2, "--git-webhook-address="+webhooks[1])
	awaitShares(t, 1, a, b)
	file := func(value string) map[string]string {
		return map[string]string{"a.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {v: " + value + "}}"}
	}

	t.Log("a push gets to the replica that follows the repository, whichever receives it")
	git, subscriptions := sourcetest.NewGit(t), oneInEach("", "web")
	for _, name := range subscriptions {
		f.Namespace(t, name)
		repo := git.Repo(name)
		repo.Commit(file(name + "-first"))
		f.Apply(t, `
{apiVersion: apps.open-cluster-management.io/v1, kind: Channel, spec: {type: Git, pathname: %[2]q},
 metadata: {name: %[1]s, namespace: %[1]s, annotations: {apps.open-cluster-management.io/webhook-enabled: "true"}}}
---
{apiVersion: apps.open-cluster-management.io/v1, kind: Subscription, metadata: {name: %[1]s, namespace: %[1]s},
 spec: {channel: %[1]s/%[1]s, placement: {clusters: [{name: %[3]s}]}}}`, name, repo.URL, f.Clusters[0])
		testbed.Eventually(t, f.Has(t, name+"-first", f.Clusters...))
		for i, address := range webhooks {
			value := fmt.Sprint(name, "-pushed", i)
			repo.Commit(file(value))
			testbed.Eventually(t, func() error {
				if status := sourcetest.PostPush(t, address, repo.URL, "main", ""); status != http.StatusAccepted {
					return fmt.Errorf("a push got status %d", status)
				}
				return nil
			})
			testbed.Eventually(t, f.Has(t, value, f.Clusters...))
		}
	}

	t.Log("a cluster's report has the Subscriptions of both")
	testbed.Eventually(t, func() error {
		report, found := &reportv1.SubscriptionReport{}, map[string]bool{}
		err := f.Client.Get(t.Context(), client.ObjectKey{Namespace: f.Clusters[0], Name: f.Clusters[0]}, report)
		for _, result := range report.Results {
			found[result.Source] = true
		}
		if want := map[string]bool{subscriptions[0] + "/" + subscriptions[0]: true, subscriptions[1] + "/" + subscriptions[1]: true}; err == nil && !cmp.Equal(want, found) {
			return fmt.Errorf("the report has %v", found)
		}
		return err
	})

	t.Log("tenants are served by either")
	f.Apply(t, `{apiVersion: tenantoperator.stakater.com/v1beta1, kind: Quota, metadata: {name: small}, spec: {resourcequota: {hard: {pods: "1"}}}}`)
	for _, name := range oneInEach("", "team") {
		f.Apply(t, `{apiVersion: tenantoperator.stakater.com/v1beta3, kind: Tenant, metadata: {name: %s}, spec: {quota: small}}`, name)
		testbed.Eventually(t, func() error {
			tenant := &tenantv1beta3.Tenant{}
			if err := f.Client.Get(t.Context(), client.ObjectKey{Name: name}, tenant); err != nil || len(tenant.Status.Conditions) > 0 {
				return err
			}
			return fmt.Errorf("tenant %s has no status", name)
		})
	}

	t.Log("sets whose names would part them still see each other")
	sets := oneInEach("fronts/", "set")
	const set = `{apiVersion: work.open-cluster-management.io/v1alpha1, kind: ManifestWorkReplicaSet, metadata: {name: %[1]s, namespace: fronts, annotations: {%[2]s}},
 spec: {placementRefs: [{name: all}], manifestWorkTemplate: {workload: {manifests: [%[3]s]}}}}`
	f.Apply(t, `
{apiVersion: cluster.open-cluster-management.io/v1beta1, kind: Placement, metadata: {name: all, namespace: fronts},
 spec: {predicates: [{requiredClusterSelector: {labelSelector: {matchLabels: {fleet: fronts}}}}]}}
---
{apiVersion: axlefleet.io/v1alpha1, kind: RolloutPolicy, metadata: {name: later, namespace: fronts}, spec: {dependsOn: [{kind: ManifestWorkReplicaSet, name: %s}]}}`, sets[0])
	f.Apply(t, set, sets[0], "", file("earlier")["a.yaml"])
	f.Apply(t, set, sets[1], "axlefleet.io/rollout-policy: later", file("dependent")["a.yaml"])
	testbed.Eventually(t, f.Has(t, "dependent", f.Clusters...))

	t.Log("bundles whose names would part them still see each other")
	f.Namespace(t, "fleet-default")
	bundles := oneInEach("fleet-default/", "part")
	const bundle = `{apiVersion: fleet.cattle.io/v1alpha1, kind: Bundle, metadata: {name: %s, namespace: fleet-default},
 spec: {targets: [{clusterName: %s}], resources: [{name: a.yaml, content: %q}], dependsOn: [%s]}}`
	f.Apply(t, bundle, bundles[0], f.Clusters[0], file("top")["a.yaml"], "{name: "+bundles[1]+"}")
	top := &fleetv1.Bundle{ObjectMeta: metav1.ObjectMeta{Namespace: "fleet-default", Name: bundles[0]}}
	f.AwaitCondition(t, top, "Ready", "False", "waiting for Bundle "+bundles[1])
	f.Apply(t, bundle, bundles[1], f.Clusters[0], file("base")["a.yaml"], "")
	f.AwaitCondition(t, top, "Ready", "True")

	t.Log("a hand-over rewrites nothing")
	f.Settle(t, func() {
		a.stop()
		awaitShares(t, 2, b)
	})
}
