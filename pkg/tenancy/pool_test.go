package tenancy

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"pgregory.net/rapid"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	tenantv1beta1 "github.com/axlefleet/axle/apis/tenantoperator/v1beta1"
)

func pods(count int64) corev1.ResourceList {
	return corev1.ResourceList{corev1.ResourcePods: *resource.NewQuantity(count, resource.DecimalSI)}
}

func count(list corev1.ResourceList) int64 { return list.Pods().Value() }

// Admissions, deletions, late enforcement and new shares come in any order.
func TestAPoolIsNeverOversoldAndThenSettles(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		hard := rapid.Int64Range(0, 40).Draw(t, "hard")
		pool := Pool{Hard: pods(hard), Holders: make([]Holder, rapid.IntRange(1, 6).Draw(t, "holders"))}
		some := func(t *rapid.T) *Holder {
			return &pool.Holders[rapid.IntRange(0, len(pool.Holders)-1).Draw(t, "holder")]
		}
		t.Repeat(map[string]func(*rapid.T){
			"use": func(t *rapid.T) {
				h := some(t)
				h.Used = pods(rapid.Int64Range(0, max(count(h.Enforced), count(h.Used))).Draw(t, "used"))
			},
			"want":    func(t *rapid.T) { some(t).Want = pods(rapid.Int64Range(0, 50).Draw(t, "want")) },
			"enforce": func(t *rapid.T) { h := some(t); h.Enforced = h.Share },
			"share": func(t *rapid.T) {
				pool.Level = rapid.Bool().Draw(t, "level")
				for i, share := range pool.Next() {
					if rapid.Bool().Draw(t, "written") {
						pool.Holders[i].Share = share
					}
				}
			},
			"": func(t *rapid.T) {
				var held int64
				for _, h := range pool.Holders {
					held += count(h.Held())
				}
				if held > hard {
					t.Fatalf("%d are held, of %d", held, hard)
				}
			},
		})
		for range 3 {
			for i, share := range pool.Next() {
				pool.Holders[i].Share, pool.Holders[i].Enforced = share, share
			}
		}
		var total int64
		for i, share := range pool.Next() {
			if total += count(share); count(share) != count(pool.Holders[i].Share) {
				t.Fatalf("holder %d still moves", i)
			}
		}
		first := pool.Holders[0]
		if room := count(first.Share) - count(first.Used); total != hard || room < min(count(first.Want), count(pool.Free())) {
			t.Fatalf("%d of %d are shared out, and the first holder has room for %d", total, hard, room)
		}
	})
}

func TestAnOverdrawnPoolAdmitsNothing(t *testing.T) {
	pool := Pool{Hard: pods(5), Holders: []Holder{{Share: pods(5), Used: pods(5)}, {Share: pods(5), Used: pods(1)}}}
	for i, share := range pool.Next() {
		if count(share) != 0 {
			t.Errorf("holder %d keeps %d", i, count(share))
		}
	}
}

func TestAClusterOutOfReachKeepsItsShare(t *testing.T) {
	quota := &tenantv1beta1.QuotaSpec{FleetLimit: pods(10)}
	granted := map[string]tenantv1beta1.Share{"away": {Serial: 1, Hard: pods(4)}, "busy": {Serial: 1, Hard: pods(3)}, "idle": {Serial: 1, Hard: pods(3)}}
	for _, want := range []string{"4 3 0", "4 6 0", "4 6 0"} {
		member := func(name string, used, wanted int64) Member {
			answer := &axlev1.ShareReport{Serial: granted[name].Serial, Held: granted[name].Hard, Wanted: Excess(pods(wanted), nil)}
			return Member{Name: name, Reachable: name != "away", Report: axlev1.TenantReport{Used: pods(used), Share: answer}}
		}
		granted = ShareFleet(quota, granted, []Member{member("away", 0, 0), member("busy", 3, 9), member("idle", 0, 0)})
		if got := fmt.Sprint(count(granted["away"].Hard), count(granted["busy"].Hard), count(granted["idle"].Hard)); got != want {
			t.Fatalf("the shares are %s, not %s", got, want)
		}
	}
}
