package tenant_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/rand"
	"sigs.k8s.io/controller-runtime/pkg/client"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	tenantv1beta1 "github.com/axlefleet/axle/apis/tenantoperator/v1beta1"
	tenantv1beta3 "github.com/axlefleet/axle/apis/tenantoperator/v1beta3"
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
func BenchmarkManyTenants(b *testing.B) {
	if b.N == 1 {
		return
	}
	f := benchFleet(b)
	f.stop()
	bare := testbed.Start(b)
	began := time.Now()
	created := timeEach(f, b.N, func(name string) error { return createDirectly(f, bare, name) })
	testbed.Eventually(b, func() error {
		var quotas corev1.ResourceQuotaList
		err := bare.Client.List(b.Context(), &quotas)
		if slices.ContainsFunc(quotas.Items, func(quota corev1.ResourceQuota) bool { return len(quota.Status.Hard) == 0 }) {
			return errors.New("a quota is not in force")
		}
		return err
	})
	floor := time.Since(began)
	bare.Stop()
	f.start()

	b.ResetTimer()
	timeEach(f, b.N, func(name string) error {
		return f.hub.Client.Create(b.Context(), &tenantv1beta3.Tenant{ObjectMeta: in("", name), Spec: benchSpec()})
	})
	for ready := 0; ready < b.N+1; time.Sleep(500 * time.Millisecond) {
		var tenants tenantv1beta3.TenantList
		testbed.Must(b, f.hub.Client.List(b.Context(), &tenants))
		ready = len(slices.DeleteFunc(tenants.Items, func(t tenantv1beta3.Tenant) bool { return !meta.IsStatusConditionTrue(t.Status.Conditions, "Ready") }))
	}
	b.StopTimer()
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "tenants/s")
	b.ReportMetric(floor.Seconds()/b.Elapsed().Seconds(), "of-floor")
	b.ReportMetric(created.Seconds()/b.Elapsed().Seconds(), "of-creation")
}

func benchSpec() tenantv1beta3.TenantSpec {
	one := func(user string) tenantv1beta1.Members { return tenantv1beta1.Members{Users: []string{user}} }
	return tenantv1beta3.TenantSpec{
		Quota:         "twenty",
		AccessControl: tenantv1beta3.AccessControl{Owners: one("olga"), Editors: one("ed"), Viewers: one("vera")},
		Namespaces:    tenantv1beta3.Namespaces{WithTenantPrefix: []string{"n0", "n1", "n2", "n3", "n4"}},
	}
}

func timeEach(f *fleet, count int, do func(name string) error) time.Duration {
	var group errgroup.Group
	group.SetLimit(16)
	began := time.Now()
	for range count {
		group.Go(func() error { return do("t" + rand.String(8)) })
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
