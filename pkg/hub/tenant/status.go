package tenant

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/sets"

	tenantv1beta1 "github.com/axlefleet/axle/apis/tenantoperator/v1beta1"
	tenantv1beta3 "github.com/axlefleet/axle/apis/tenantoperator/v1beta3"
	"github.com/axlefleet/axle/pkg/hub/delivery"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/rollout"
	"github.com/axlefleet/axle/pkg/tenancy"
)

// conditionSandboxes is present, and false, only while some members cannot be given a sandbox.
const conditionSandboxes = "SandboxesComplete"

// report puts the engine's summary and the clusters' reports in a tenant's status.
func report(tenant *tenantv1beta3.Tenant, quota *tenantv1beta1.QuotaSpec, members []tenancy.Member, summary delivery.Summary, v verdict) {
	status := &tenant.Status
	status.ObservedGeneration, status.ReadyClusters = tenant.Generation, readyClusters(summary)
	status.SandboxState = tenant.Spec.Namespaces.Sandboxes.Enabled
	v.record(&status.Conditions, tenant)
	if metadata := tenant.Spec.Namespaces.Metadata; v.ready() {
		status.Namespaces = tenantv1beta3.AppliedMetadata{CommonStatus: metadata.Common, SandboxStatus: metadata.Sandbox, SpecificStatus: metadata.Specific}
	}

	// A new tenant's namespaces are reported a moment before its first answer, and may as well share that write.
	answered := status.NamespaceCount > 0 || slices.ContainsFunc(summary.Clusters, func(c delivery.ClusterStatus) bool {
		return c.Applied || c.State != rollout.Progressing
	})
	var namespaces, storage, ingress, priority, notes []string
	status.DeployedSandboxes, status.Sleeping = map[string]string{}, false
	for _, member := range members {
		if !answered {
			break
		}
		r := member.Report
		for _, namespace := range r.Namespaces {
			if namespace.SandboxOf == "" {
				namespaces = append(namespaces, namespace.Name)
			} else {
				status.DeployedSandboxes[namespace.SandboxOf] = namespace.Name
			}
		}
		storage, ingress, priority = append(storage, r.StorageClasses...), append(ingress, r.IngressClasses...), append(priority, r.PriorityClasses...)
		if status.Sleeping = status.Sleeping || r.Sleeping; r.Note != "" {
			notes = append(notes, fmt.Sprintf("on %s, %s", member.Name, r.Note))
		}
	}
	status.DeployedNamespaces = sets.List(sets.New(namespaces...))
	status.NamespaceCount = len(status.DeployedNamespaces) + len(status.DeployedSandboxes)
	status.StorageClasses, status.IngressClasses, status.PodPriorityClasses = availability(storage...), availability(ingress...), availability(priority...)
	if len(notes) > 0 {
		kube.SetCondition(&status.Conditions, tenant, conditionSandboxes, false, "GroupNotFound", notes[0])
	} else {
		meta.RemoveStatusCondition(&status.Conditions, conditionSandboxes)
	}

	status.Quota, status.QuotaTotals = availability(), corev1.ResourceQuotaStatus{}
	if quota != nil {
		status.Quota, status.QuotaTotals = availability(tenant.Spec.Quota), totals(quota, members)
	}
	status.QuotaUse = tightest(status.QuotaTotals)
}

func availability(names ...string) (a tenantv1beta3.Availability) {
	for _, name := range sets.List(sets.New(names...)) {
		a.Available = append(a.Available, tenantv1beta3.Named{Name: name})
	}
	return a
}

func totals(quota *tenantv1beta1.QuotaSpec, members []tenancy.Member) corev1.ResourceQuotaStatus {
	var hard, used corev1.ResourceList
	for _, member := range members {
		hard, used = tenancy.Sum(hard, quota.ResourceQuota.Hard), tenancy.Sum(used, member.Report.Used)
	}
	hard = tenancy.Least(hard, quota.FleetLimit)
	// Zero until reported, so that the first report of an empty tenant changes nothing.
	return corev1.ResourceQuotaStatus{Hard: hard, Used: tenancy.Sum(tenancy.Only(used, hard), tenancy.Less(hard, hard))}
}

// tightest describes the resource that is nearest its limit.
func tightest(totals corev1.ResourceQuotaStatus) (text string) {
	most := -1.0
	for _, key := range slices.Sorted(maps.Keys(totals.Hard)) {
		hard, used := totals.Hard[key], totals.Used[key]
		if part := used.AsApproximateFloat64() / hard.AsApproximateFloat64(); part > most {
			most, text = part, fmt.Sprintf("%s %s/%s", key, &used, &hard)
		}
	}
	return text
}
