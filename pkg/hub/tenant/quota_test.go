package tenant_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	tenantv1beta1 "github.com/axlefleet/axle/apis/tenantoperator/v1beta1"
	"github.com/axlefleet/axle/internal/testbed"
)

const fiveNamespaces = "namespaces: {withTenantPrefix: [n0, n1, n2, n3, n4]}"

func newPod(namespace, cpu string) *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, GenerateName: "p-"},
		Spec: corev1.PodSpec{Containers: []corev1.Container{{
			Name: "c", Image: "app", Resources: corev1.ResourceRequirements{Requests: corev1.ResourceList{"cpu": resource.MustParse(cpu)}},
		}}},
	}
}

// crowd keeps trying to create pods, each until it is admitted.
type crowd struct {
	admitted atomic.Int64
	running  sync.WaitGroup
	ctx      context.Context
	cancel   func()
}

func newCrowd(f *fleet) *crowd {
	c := &crowd{}
	c.ctx, c.cancel = context.WithCancel(f.Context())
	f.Cleanup(c.stop)
	return c
}

func (c *crowd) add(cluster *testbed.Cluster, pod *corev1.Pod) {
	c.running.Go(func() {
		_ = wait.PollUntilContextCancel(c.ctx, 200*time.Millisecond, true, func(ctx context.Context) (bool, error) {
			admitted := cluster.Client.Create(context.WithoutCancel(ctx), pod.DeepCopy()) == nil
			if admitted {
				c.admitted.Add(1)
			}
			return admitted, nil
		}) // It ends only by being cancelled.
	})
}

func (c *crowd) stop() {
	c.cancel()
	c.running.Wait()
}

// awaitExactly waits for a count, and ends the test if it is ever passed.
func (c *crowd) awaitExactly(f *fleet, want int64) {
	f.Helper()
	exactly := func() error {
		got := c.admitted.Load()
		if got > want {
			f.Fatalf("%d pods were admitted, and the budget is for %d", got, want)
		} else if got < want {
			return fmt.Errorf("%d pods were admitted, not %d", got, want)
		}
		return nil
	}
	testbed.Eventually(f, exactly)
	testbed.Consistently(f, exactly)
}

func TestFiftyConcurrentPodsGetExactlyThePool(t *testing.T) {
	f := newFleet(t)
	// Neither divides evenly, and an even share of the CPU leaves room that no pod fits in.
	f.quota("pods", `resourcequota: {hard: {pods: "23"}}`)
	f.quota("cpu", `resourcequota: {hard: {requests.cpu: "2"}}`)
	byCount, byCPU := f.tenant("count", "quota: pods", onRemote, fiveNamespaces), f.tenant("cpu", "quota: cpu", onRemote, fiveNamespaces)
	f.awaitReady(byCount, byCPU)
	counted, sized := newCrowd(f), newCrowd(f)
	for i := range 50 {
		// Demand is uneven, so that room has to move: two namespaces want only two pods each.
		namespace := 2 + i%3
		if i < 4 {
			namespace = i % 2
		}
		counted.add(f.spoke, newPod(fmt.Sprintf("count-n%d", namespace), "1m"))
	}
	for i := range 10 {
		sized.add(f.spoke, newPod(fmt.Sprintf("cpu-n%d", i%5), "300m"))
	}
	counted.awaitExactly(f, 23)
	sized.awaitExactly(f, 6)
	sized.stop()
	await(f, f.hub, byCount, func() string { return byCount.Status.QuotaUse }, "pods 23/23")
	quota := &tenantv1beta1.Quota{ObjectMeta: in("", "cpu")}
	await(f, f.hub, quota, func() corev1.ResourceList { return quota.Status.Tenants["cpu"].Status.Used }, corev1.ResourceList{"requests.cpu": resource.MustParse("1800m")})
	testbed.Must(t, answered(f.hub.Client.Delete(t.Context(), quota), "Tenant cpu names this Quota"))

	report := &axlev1.ClusterReport{ObjectMeta: in(remote, axlev1.ClusterReportName)}
	await(f, f.hub, report, func() (milliCPU int64) {
		for _, tenant := range report.Tenants {
			for _, namespace := range tenant.Namespaces {
				if strings.HasPrefix(namespace.Name, "cpu-") {
					milliCPU += namespace.Requests.Cpu().MilliValue()
				}
			}
		}
		return milliCPU
	}, 1800)

	f.quota("pods", `resourcequota: {hard: {pods: "26"}}`)
	counted.awaitExactly(f, 26)
	f.stop()
	counted.awaitExactly(f, 26)
}

const deployment = `
apiVersion: apps/v1
kind: %s
metadata: {name: web, namespace: %s}
spec:
  replicas: %d
  selector: {matchLabels: {app: web%[1]s}}
  template: {metadata: {labels: {app: web%[1]s}}, spec: {containers: [{name: c, image: app, resources: {requests: {cpu: 500m}}}]}}`

// growDeployment scales one namespace's Deployment past a pool of twenty, and waits until it has them all.
func growDeployment(f *fleet, namespace string) {
	f.spoke.Apply(f, deployment, "Deployment", namespace, 25)
	web := &appsv1.Deployment{ObjectMeta: in(namespace, "web")}
	await(f, f.spoke, web, func() int32 { return web.Status.Replicas }, 20)
}

func TestOneNamespaceCanUseTheWholePool(t *testing.T) {
	f := newFleet(t)
	f.quota("twenty", `resourcequota: {hard: {pods: "20", requests.cpu: "10"}}`)
	f.awaitReady(f.tenant("grow", "quota: twenty", onRemote, fiveNamespaces), f.tenant("claim", "quota: twenty", onRemote, fiveNamespaces))
	growDeployment(f, "grow-n3")

	// A bare pod that is larger than its share leaves no sign, so its namespace must claim the room.
	testbed.Must(t, f.patch(f.spoke.Client, namespace("claim-n4"), `{"metadata":{"annotations":{"axlefleet.io/claim-quota":"true"}}}`))
	large := newCrowd(f)
	large.add(f.spoke, newPod("claim-n4", "9"))
	large.add(f.spoke, newPod("claim-n4", "9"))
	large.awaitExactly(f, 1)
}

func TestAFleetLimitIsSharedOutAcrossClusters(t *testing.T) {
	f := newFleet(t)
	f.quota("ceiling", `resourcequota: {hard: {pods: "10"}}, fleetLimit: {pods: "8"}`)
	wide := f.tenant("wide", "quota: ceiling", onBoth, "namespaces: {withTenantPrefix: [app]}")
	f.awaitReady(wide)
	pods := newCrowd(f)
	pods.add(f.hub, newPod("wide-app", "1m"))
	pods.awaitExactly(f, 1)
	for range 10 {
		pods.add(f.spoke, newPod("wide-app", "1m"))
	}
	pods.awaitExactly(f, 8)
	await(f, f.hub, wide, func() string { return wide.Status.QuotaUse }, "pods 8/8")

	testbed.Must(t, f.hub.Client.DeleteAllOf(t.Context(), &corev1.Pod{}, client.InNamespace("wide-app")))
	pods.awaitExactly(f, 9)
}

func TestAnAgentNeedsNoClusterReport(t *testing.T) {
	f := newFleet(t)
	f.stop()
	// A stock hub gives an agent no right to one.
	role := &rbacv1.ClusterRole{ObjectMeta: in("", "axle:agent")}
	f.exists(f.hub, role)
	shipped := slices.Clone(role.Rules)
	role.Rules = slices.DeleteFunc(role.Rules, func(rule rbacv1.PolicyRule) bool { return slices.Contains(rule.Resources, "clusterreports") })
	testbed.Must(t, f.hub.Client.Update(t.Context(), role))
	f.awaitAccess(f.hub, "agent-"+remote, "get", "clusterreports.axlefleet.io", remote, false)
	f.start()
	f.quota("stock", "")
	stock := f.tenant("stock", "quota: stock", onRemote, "namespaces: {withTenantPrefix: [app]}")
	f.awaitReady(stock)

	role.Rules = shipped
	testbed.Must(t, f.hub.Client.Update(t.Context(), role))
	await(f, f.hub, stock, func() []string { return stock.Status.DeployedNamespaces }, []string{"stock-app"})
}
