package tenant_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	tenantv1beta1 "github.com/axlefleet/axle/apis/tenantoperator/v1beta1"
	tenantv1beta3 "github.com/axlefleet/axle/apis/tenantoperator/v1beta3"
	"github.com/axlefleet/axle/internal/apimetrics"
	"github.com/axlefleet/axle/internal/growth"
	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/tenancy"
)

func benchFleet(b *testing.B) *fleet {
	f := newFleet(b)
	f.quota("twenty", `resourcequota: {hard: {pods: "20", requests.cpu: "10"}}`)
	// The first tenant of a cluster also waits for the guardrails.
	f.awaitReady(f.tenant("first", "quota: twenty", onBoth, team, fiveNamespaces))
	return f
}

func awaitEditor(f *fleet, tenant string, admitted bool) {
	for _, cluster := range []*testbed.Cluster{f.hub, f.spoke} {
		for i := range 5 {
			f.awaitAccess(cluster, "ed", "create", "pods", fmt.Sprintf("%s-n%d", tenant, i), admitted)
		}
	}
}

// The time until a new tenant's editor may work in its five namespaces on two clusters.
func BenchmarkNewTenant(b *testing.B) {
	f := benchFleet(b)
	for b.Loop() {
		name := "t" + rand.String(8)
		f.tenant(name, "quota: twenty", onBoth, team, fiveNamespaces)
		awaitEditor(f, name, true)
	}
}

func BenchmarkRemoveAccess(b *testing.B) {
	f := benchFleet(b)
	for b.Loop() {
		f.tenant("first", "quota: twenty", onBoth, "accessControl: {owners: {users: [olga]}, viewers: {users: [vera]}}", fiveNamespaces)
		awaitEditor(f, "first", false)
		b.StopTimer()
		f.awaitReady(f.tenant("first", "quota: twenty", onBoth, team, fiveNamespaces))
		b.StartTimer()
	}
}

func BenchmarkGrowToTheWholePool(b *testing.B) {
	f := benchFleet(b)
	for b.Loop() {
		b.StopTimer()
		name := "t" + rand.String(8)
		f.awaitReady(f.tenant(name, "quota: twenty", onRemote, fiveNamespaces))
		b.StartTimer()
		growDeployment(f, name+"-n0")
	}
}

// Each iteration is one tenant of five namespaces: run it with -benchtime 500x.
// of-creation is the rate over that at which a bare server takes the same objects; of-floor also waits for their quotas to be in force.
// of-floor-cpu is the same by processor time, which a busy machine changes little.
func BenchmarkManyTenants(b *testing.B) {
	if b.N == 1 {
		return
	}
	f := benchFleet(b)
	f.stop()
	bare := testbed.Start(b)
	own := sets.New[string]()
	for range b.N {
		own.Insert("t" + rand.String(8))
	}
	bareSince := spending(b, bare)
	began := time.Now()
	created := timeEach(f, own, func(name string) error { return createDirectly(f, bare, name) })
	testbed.Eventually(b, func() error {
		var quotas corev1.ResourceQuotaList
		err := bare.Client.List(b.Context(), &quotas)
		if slices.ContainsFunc(quotas.Items, func(quota corev1.ResourceQuota) bool { return len(quota.Status.Hard) == 0 }) {
			return errors.New("a quota is not in force")
		}
		return err
	})
	floor := time.Since(began)
	floorCPU, _ := bareSince()
	bare.Stop()
	f.start()

	since := spending(b, f.hub)
	b.ResetTimer()
	timeEach(f, own, func(name string) error {
		return f.hub.Client.Create(b.Context(), &tenantv1beta3.Tenant{ObjectMeta: in("", name), Spec: benchSpec()})
	})
	changes, err := f.hub.Client.Watch(b.Context(), &tenantv1beta3.TenantList{})
	testbed.Must(b, err)
	defer changes.Stop()
	for ready := sets.New[string](); len(ready) < b.N; {
		tenant, ok := (<-changes.ResultChan()).Object.(*tenantv1beta3.Tenant)
		if !ok {
			b.Fatal("the watch has ended")
		}
		if meta.IsStatusConditionTrue(tenant.Status.Conditions, "Ready") && own.Has(tenant.Name) {
			ready.Insert(tenant.Name)
		}
	}
	b.StopTimer()
	cpu, writes := since()
	b.ReportMetric(floorCPU/cpu, "of-floor-cpu")
	b.ReportMetric(float64(writes)/float64(b.N), "writes/op")
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "tenants/s")
	b.ReportMetric(floor.Seconds()/b.Elapsed().Seconds(), "of-floor")
	b.ReportMetric(created.Seconds()/b.Elapsed().Seconds(), "of-creation")
}

// spending returns what tells the processor seconds of a cluster and of this process from now on, and the cluster's writes.
func spending(b *testing.B, cluster *testbed.Cluster) func() (cpu float64, writes int) {
	before, err := apimetrics.Read(b.Context(), cluster.Config)
	testbed.Must(b, err)
	began := growth.CPU(b)
	return func() (cpu float64, writes int) {
		after, err := apimetrics.Read(b.Context(), cluster.Config)
		testbed.Must(b, err)
		for request, count := range after.Writes {
			writes += count - before.Writes[request]
		}
		own, server := (growth.CPU(b) - began).Seconds(), after.CPUSeconds-before.CPUSeconds
		maps.DeleteFunc(after.Writes, func(request string, count int) bool { return count-before.Writes[request] < b.N/20 })
		b.Logf("%.1f s in this process, %.1f s in the control plane; writes since it started: %v", own, server, after.Writes)
		return own + server, writes
	}
}

// BenchmarkWideTenant times a tenant of many namespaces until it is ready. Its processor time is the hub's and the agent's.
func BenchmarkWideTenant(b *testing.B) {
	f := benchFleet(b)
	growth.Run(b, "namespaces", 20, func(_ *testing.B, count int) func() {
		spec := benchSpec()
		for i := len(spec.Namespaces.WithTenantPrefix); i < count; i++ {
			spec.Namespaces.WithTenantPrefix = append(spec.Namespaces.WithTenantPrefix, fmt.Sprint("n", i))
		}
		return func() {
			tenant := &tenantv1beta3.Tenant{ObjectMeta: in("", "t"+rand.String(8)), Spec: spec}
			testbed.Must(f, f.hub.Client.Create(f.Context(), tenant))
			f.awaitReady(tenant)
		}
	})
}

func benchSpec() tenantv1beta3.TenantSpec {
	one := func(user string) tenantv1beta1.Members { return tenantv1beta1.Members{Users: []string{user}} }
	return tenantv1beta3.TenantSpec{
		Quota:         "twenty",
		AccessControl: tenantv1beta3.AccessControl{Owners: one("olga"), Editors: one("ed"), Viewers: one("vera")},
		Namespaces:    tenantv1beta3.Namespaces{WithTenantPrefix: []string{"n0", "n1", "n2", "n3", "n4"}},
	}
}

func timeEach(f *fleet, names sets.Set[string], do func(name string) error) time.Duration {
	var group errgroup.Group
	group.SetLimit(16)
	began := time.Now()
	for name := range names {
		group.Go(func() error { return do(name) })
	}
	testbed.Must(f, group.Wait())
	return time.Since(began)
}

func createDirectly(f *fleet, cluster *testbed.Cluster, name string) (err error) {
	blueprint := tenancy.NewTenant(name, &axlev1.TenantSettings{Spec: benchSpec(), Quota: &tenantv1beta1.QuotaSpec{}})
	var made []*corev1.Namespace
	var objects []client.Object
	for _, wish := range blueprint.Declared(nil) {
		ns := namespace(wish.Name)
		tenancy.Dress(ns, name, blueprint, wish)
		share := corev1.ResourceQuotaSpec{Hard: corev1.ResourceList{"pods": resource.MustParse("4"), "requests.cpu": resource.MustParse("2")}}
		made, objects = append(made, ns), append(objects, ns, &corev1.ResourceQuota{ObjectMeta: in(ns.Name, name), Spec: share})
		objects = append(objects, blueprint.Bindings(ns, nil)...)
	}
	for _, obj := range append(objects, blueprint.ClusterAccess(made)...) {
		err = errors.Join(err, cluster.Client.Create(f.Context(), obj))
	}
	return err
}
