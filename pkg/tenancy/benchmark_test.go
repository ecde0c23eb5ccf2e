package tenancy_test

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	tenantv1beta1 "github.com/axlefleet/axle/apis/tenantoperator/v1beta1"
	"github.com/axlefleet/axle/internal/growth"
	"github.com/axlefleet/axle/pkg/tenancy"
)

// BenchmarkShareFleet shares out a ceiling among clusters, of which a tenth are out of reach.
func BenchmarkShareFleet(b *testing.B) {
	amounts := func(n int) corev1.ResourceList {
		amount := *resource.NewQuantity(int64(n), resource.DecimalSI)
		return corev1.ResourceList{"pods": amount, "requests.cpu": amount, "requests.memory": amount}
	}
	growth.Run(b, "clusters", 1000, func(b *testing.B, clusters int) func() {
		quota := &tenantv1beta1.QuotaSpec{FleetLimit: amounts(10 * clusters)}
		quota.ResourceQuota.Hard = amounts(20)
		members := make([]tenancy.Member, clusters)
		for i := range members {
			members[i] = tenancy.Member{Name: fmt.Sprint("edge-", i), Reachable: i%10 > 0}
			members[i].Report.Used = amounts(i % 15)
		}
		return func() {
			if shares := tenancy.ShareFleet(quota, nil, members); len(shares) != clusters {
				b.Fatalf("%d clusters have a share", len(shares))
			}
		}
	})
}
