package registration

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"
)

func TestClaimsPutReservedNamesFirstAndCapTheRest(t *testing.T) {
	claims := []*clusterv1alpha1.ClusterClaim{
		{ObjectMeta: metav1.ObjectMeta{Name: "product.open-cluster-management.io"}},
		{ObjectMeta: metav1.ObjectMeta{Name: "id.k8s.io"}},
		{ObjectMeta: metav1.ObjectMeta{Name: "a-private", Labels: map[string]string{spokeOnlyLabel: ""}}},
	}
	want := []string{"id.k8s.io", "product.open-cluster-management.io"}
	for i := range 25 {
		claims = append(claims, &clusterv1alpha1.ClusterClaim{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprintf("c%02d", 24-i)}})
		if i < 20 {
			want = append(want, fmt.Sprintf("c%02d", i))
		}
	}
	var got []string
	for _, claim := range Claims(claims) {
		got = append(got, claim.Name)
	}
	if diff := cmp.Diff(append(want, "releases.axlefleet.io"), got); diff != "" {
		t.Error(diff)
	}
}
