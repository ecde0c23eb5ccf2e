package tenancy

import (
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
	"pgregory.net/rapid"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	tenantv1beta1 "github.com/axlefleet/axle/apis/tenantoperator/v1beta1"
	tenantv1beta3 "github.com/axlefleet/axle/apis/tenantoperator/v1beta3"
)

func TestGroupsAreNamedAsTheOriginalNamesThem(t *testing.T) {
	if got := Owner.GroupName("acme") + " " + Owner.GroupName("pe"); got != "acme-owner-group-c2ef09 pe-owner-group-489fab" {
		t.Error(got)
	}
}

func TestEveryUserHasASandboxOfTheirOwnAndKeepsIt(t *testing.T) {
	user := rapid.OneOf(rapid.StringMatching(`[aA][._]?b(@x\.(com|org))?`), rapid.StringN(1, 90, -1))
	rapid.Check(t, func(t *rapid.T) {
		tenant := NewTenant(rapid.StringMatching(`[a-z]{1,60}`).Draw(t, "tenant"), &axlev1.TenantSettings{})
		tenant.Spec.Namespaces.Sandboxes.Enabled = true
		var existing []*corev1.Namespace
		had := map[string]string{}
		for range 2 {
			tenant.Spec.AccessControl.Editors.Users = append(tenant.Spec.AccessControl.Editors.Users, rapid.SliceOfN(user, 0, 5).Draw(t, "users")...)
			names := sets.New[string]()
			for _, wish := range tenant.KeepSandboxes(tenant.Declared(nil), existing) {
				if len(validation.IsDNS1123Label(wish.Name)) > 0 || names.Has(wish.Name) || had[wish.SandboxOf] != "" && had[wish.SandboxOf] != wish.Name {
					t.Fatalf("%q gets %q, and had %q", wish.SandboxOf, wish.Name, had[wish.SandboxOf])
				}
				namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: wish.Name}}
				Dress(namespace, "set", tenant, wish)
				existing, had[wish.SandboxOf] = append(existing, namespace), wish.Name
				names.Insert(wish.Name)
			}
			if users := sets.New(tenant.Spec.AccessControl.Editors.Users...); len(names) != len(users) {
				t.Fatalf("%d users have %d sandboxes", len(users), len(names))
			}
		}
	})
}

func TestTheScheduleThatFiredLastDecides(t *testing.T) {
	schedule, faults := ParseSleep(&tenantv1beta3.Hibernation{SleepSchedule: "0 20 * * *", WakeSchedule: "0 8 * * 1-5"})
	if len(faults) > 0 {
		t.Fatal(faults)
	}
	for now, want := range map[string]string{
		"2026-01-02T19:59:59Z": "awake until Fri 20:00",
		"2026-01-02T20:00:00Z": "asleep until Mon 08:00",
		"2026-01-03T12:00:00Z": "asleep until Mon 08:00",
		"2026-01-05T08:00:00Z": "awake until Mon 20:00",
	} {
		at, _ := time.Parse(time.RFC3339, now)
		asleep, next := schedule.At(at)
		if got := map[bool]string{true: "asleep", false: "awake"}[asleep] + next.Format(" until Mon 15:04"); got != want {
			t.Errorf("at %s it is %s, not %s", now, got, want)
		}
	}
	for _, line := range []string{"", "@daily", "* * * *", "0 0 30 2 *", "TZ=x 1 1 1 1"} {
		if _, faults := ParseSleep(&tenantv1beta3.Hibernation{SleepSchedule: line, WakeSchedule: "0 8 * * *"}); len(faults) != 1 {
			t.Errorf("%q has the faults %v", line, faults)
		}
	}
}

func TestWhileSettingsDifferTheStrictestHold(t *testing.T) {
	access := func(users, namespaces string) *tenantv1beta1.AccessControl {
		return &tenantv1beta1.AccessControl{Privileged: tenantv1beta1.Privileged{Users: strings.Split(users, " "), Namespaces: strings.Split(namespaces, " ")}}
	}
	got := GuardFor([]*tenantv1beta1.AccessControl{access("ann bob  ( .*", "one"), access("bob cy  ( .*", "two")}).Privileged
	if text := strings.Join(append(got.Users, got.Namespaces...), " "); text != "bob one two" {
		t.Error(text)
	}
}
