package tenant_test

import (
	"fmt"
	"testing"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/deploy"
	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/tenancy"
)

func TestAnUndoKeepsTheFleetLimit(t *testing.T) {
	f := newFleet(t)
	f.quota("kept", `resourcequota: {hard: {pods: "10"}}, fleetLimit: {pods: "4"}`)
	f.awaitReady(f.tenant("undone", "quota: kept", onBoth, "namespaces: {withTenantPrefix: [app]}"))
	f.awaitReady(f.tenant("undone", "quota: kept", onBoth, "namespaces: {withTenantPrefix: [app, more]}"))
	pods := newCrowd(f)
	for range 4 {
		pods.add(f.spoke, newPod("undone-app", "1m"))
	}
	pods.awaitExactly(f, 4)

	record := &axlev1.Rollout{ObjectMeta: in(deploy.HubNamespace, "tenant-undone")}
	await(f, f.hub, record, func() string { return record.Status.Revision }, "2")
	newest := record.Status.Newest().Number
	testbed.Must(t, f.patch(f.hub.Client, record, fmt.Sprintf(`{"spec": {"undo": {"from": %d, "to": %d}}}`, newest, newest-1)))
	// The earlier revision shared the limit evenly, and all of it is now in use on one cluster.
	for cluster, want := range map[*testbed.Cluster]string{f.hub: "[app] 0", f.spoke: "[app] 4"} {
		set := &axlev1.NamespaceSet{ObjectMeta: in("", tenancy.TenantSetName("undone"))}
		await(f, cluster, set, func() string {
			return fmt.Sprintf("%v %s", set.Spec.Tenant.Spec.Namespaces.WithTenantPrefix, set.Spec.Tenant.Share.Hard.Pods())
		}, want)
	}
}
