package tenancy

import (
	"maps"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	tenantv1beta1 "github.com/axlefleet/axle/apis/tenantoperator/v1beta1"
)

// Member is a cluster that has a tenant, or is to have it.
type Member struct {
	Name string
	// Reachable is true of a cluster that is online and selected.
	Reachable bool
	// Report is the zero value until the cluster has reported the tenant.
	Report axlev1.TenantReport
}

// ShareFleet takes one step in sharing out a fleet limit, from the shares that were last granted.
// A cluster that is out of reach, or has not yet answered its last grant, keeps all that it may be holding.
func ShareFleet(quota *tenantv1beta1.QuotaSpec, granted map[string]tenantv1beta1.Share, members []Member) map[string]tenantv1beta1.Share {
	shares := make(map[string]tenantv1beta1.Share, len(members))
	pool := Pool{Hard: quota.FleetLimit, Cap: quota.ResourceQuota.Hard, Level: true}
	var movable []string
	for _, member := range members {
		share, known := granted[member.Name]
		var answer axlev1.ShareReport
		if member.Report.Share != nil {
			answer = *member.Report.Share
		}
		holder := Holder{Share: share.Hard, Enforced: answer.Held, Used: member.Report.Used, Want: answer.Wanted}
		if member.Reachable && (!known || answer.Serial == share.Serial) {
			share.Serial = answer.Serial
			pool.Holders, movable = append(pool.Holders, holder), append(movable, member.Name)
		} else {
			pool.Hard = Less(pool.Hard, holder.Held())
			// A resource without a share would have no limit at all.
			share = regrant(share, Most(Less(quota.FleetLimit, quota.FleetLimit), Only(share.Hard, quota.FleetLimit)), answer.Serial)
		}
		shares[member.Name] = share
	}
	for i, hard := range pool.Next() {
		shares[movable[i]] = regrant(shares[movable[i]], hard, 0)
	}
	return shares
}

func regrant(share tenantv1beta1.Share, hard corev1.ResourceList, answered int64) tenantv1beta1.Share {
	if equality.Semantic.DeepEqual(share.Hard, hard) {
		return share
	}
	return tenantv1beta1.Share{Serial: max(share.Serial, answered) + 1, Hard: maps.Clone(hard)}
}
