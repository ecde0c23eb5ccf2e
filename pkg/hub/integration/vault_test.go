package integration_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/vault/api"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/deploy"
	"github.com/axlefleet/axle/internal/testbed"
)

func checkRights(t *testing.T, who string, client *api.Client, want map[string]string) {
	t.Helper()
	got := map[string]string{}
	for path := range want {
		capabilities, err := client.Sys().CapabilitiesSelf(path)
		testbed.Must(t, err)
		got[path] = strings.Join(capabilities, " ")
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("rights of %s (-want +got):\n%s", who, diff)
	}
}

func TestVaultGivesEachTenantItsOwnSecrets(t *testing.T) {
	w := newWorld(t)
	v := w.startVault()
	w.tenant("acme", `owners: {groups: ["/Teams/Acme Ops"]}, viewers: {groups: [auditors]}`, local)
	w.tenant("acme-two", `editors: {groups: [auditors]}`, local)
	w.report(local, `{name: acme, namespaces: [{name: acme-dev, vaultAccounts: [app]}, {name: acme-bare}]},
  {name: acme-two, namespaces: [{name: two-dev, vaultAccounts: [app]}]}`)
	v.configure(`config: {commonSecretsPath: common, ssoClient: vault},
  policies: [{name: Transit, tenantRoles: [owner], rules: [{path: 'transit/"x"', capabilities: [update]}]}]`)
	w.await("Vault", "True", "tenants: 2")
	for _, tenant := range []string{"acme", "acme-two"} {
		testbed.Eventually(t, func() error {
			_, err := v.root.KVv2(tenant+"/kv").Put(t.Context(), "db", object{"password": "of " + tenant})
			return err
		})
	}
	app, err := v.accountLogin("acme-dev", "app")
	w.must(err)

	t.Run("a ServiceAccount reads only its own", func(t *testing.T) {
		if own, err := app.KVv2("acme/kv").Get(t.Context(), "db"); err != nil || own.Data["password"] != "of acme" {
			t.Errorf("reading its own: %v, %v", own, err)
		}
		if _, err := app.KVv2("acme-two/kv").Get(t.Context(), "db"); err == nil || !strings.Contains(err.Error(), "permission denied") {
			t.Errorf("reading another tenant's: %v", err)
		}
		checkRights(t, "app", app, map[string]string{"acme/kv/data/db": "read", "common/x": "deny"})
		if _, err := v.accountLogin("acme-dev", "unlabelled"); err == nil {
			t.Error("an account without the label logged in")
		}
	})
	t.Run("people get the rights of their groups", func(t *testing.T) {
		const all = "create delete list read update"
		checkRights(t, "an owner", v.personLogin("/Teams/Acme Ops"), map[string]string{
			"acme/kv/data/db": all, "sys/mounts/acme/pki": all, "common/x": all, "managed-addons/x": "list read", `transit/"x"`: "update", "acme-two/kv/data/db": "deny",
		})
		checkRights(t, "a member of both", v.personLogin("auditors"), map[string]string{"acme/kv/data/db": "read", "acme-two/kv/data/db": all, `transit/"x"`: "deny"})
		checkRights(t, "a client role", v.personLogin("acme-view"), map[string]string{"acme/kv/data/db": "read", "common/x": "read"})
	})
	t.Run("a restart writes nothing", func(t *testing.T) {
		writes, reads := v.writes.Load(), v.reads.Load()
		w.Settle(t, w.restart)
		// Two lists, seven policies, two roles and eight groups.
		becomes(t, true, func() bool { return v.reads.Load() >= reads+19 })
		if n := v.writes.Load() - writes; n != 0 {
			t.Errorf("%d writes", n)
		}
	})
	t.Run("drift is repaired", func(t *testing.T) {
		want := v.read("sys/policies/acl/axle-acme-read")
		v.write("sys/policies/acl/axle-acme-read", object{"policy": want["policy"].(string) + `path "*" { capabilities = ["read"] }`})
		w.restart()
		becomes(t, want, func() object { return v.read("sys/policies/acl/axle-acme-read") })
	})
	t.Run("a tenant deleted while the hub is down loses access and keeps its secrets", func(t *testing.T) {
		w.stop()
		w.deleteTenant("acme")
		w.start()
		w.await("Vault", "True", "tenants: 1")
		checkRights(t, "app", app, map[string]string{"acme/kv/data/db": "deny"})
		checkRights(t, "a member of both", v.personLogin("auditors"), map[string]string{"acme/kv/data/db": "deny", "acme-two/kv/data/db": "create delete list read update"})
		becomes(t, []string{"hub", "two-dev"}, func() []string { return v.list("auth/kubernetes/role") })
		becomes(t, []string{"axle-acme-two-edit", "axle-acme-two-owner", "axle-acme-two-view", "axle-auditors"}, func() []string { return v.list("identity/group/name") })
		if v.read("acme/kv/data/db") == nil {
			t.Error("the secret is gone")
		}
	})
	t.Run("a hub that lost its data removes nothing", func(t *testing.T) {
		w.stop()
		w.deleteTenant("acme-two")
		w.must(w.Client.Delete(t.Context(), &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: deploy.HubNamespace, Name: "axle-vault-ledger"}}))
		writes := v.writes.Load()
		w.start()
		if w.await("Vault", "True", "tenants: 0"); v.writes.Load() != writes {
			t.Error("Vault was written to")
		}
	})
}

func TestVaultRolesFollowTheClusters(t *testing.T) {
	w := newWorld(t)
	v := w.startVault()
	roles := func() []string { return v.list("auth/kubernetes-edge/role") }
	w.tenant("here", "", spoke)
	w.tenant("elsewhere", "", local)
	w.report(spoke, `{name: elsewhere, namespaces: [{name: claimed, vaultAccounts: [app]}]},
  {name: here, namespaces: [{name: here-dev, vaultAccounts: [app]}, {name: here-any, vaultAccounts: ["*"]}, {name: "*", vaultAccounts: [app]}]}`)
	v.configure("")
	w.await("Vault", "False", "cluster edge: Vault has no auth method of type kubernetes at kubernetes-edge/")

	v.trustCluster("kubernetes-edge")
	w.tenant("second", "")
	w.await("Vault", "True", "tenants: 3")
	becomes(t, []string{"here-dev"}, roles)

	w.must(w.Client.Delete(t.Context(), &axlev1.ClusterReport{ObjectMeta: metav1.ObjectMeta{Namespace: spoke, Name: axlev1.ClusterReportName}}))
	w.deleteTenant("second")
	w.await("Vault", "True", "tenants: 2")
	becomes(t, []string{"here-dev"}, roles)

	w.report(spoke, `{name: here, namespaces: [{name: here-dev}]}`)
	becomes(t, nil, roles)
}

func TestVaultObjectsOfOthersAreLeftAlone(t *testing.T) {
	w := newWorld(t)
	v := w.startVault()
	v.write("sys/mounts/finance/kv", object{"type": "kv"})
	v.write("sys/policies/acl/theirs", object{"policy": `path "*" { capabilities = ["read"] }`})
	v.write("auth/kubernetes/role/taken", object{"bound_service_account_names": "a", "bound_service_account_namespaces": "b", "token_policies": "theirs"})
	group := v.write("identity/group", object{"name": "own", "type": "external"})
	v.write("identity/group-alias", object{"name": "staff", "canonical_id": group.Data["id"], "mount_accessor": v.read("sys/auth/oidc")["accessor"]})
	theirs := func() []object {
		return []object{v.read("sys/mounts/finance/kv"), v.read("sys/policies/acl/theirs"), v.read("auth/kubernetes/role/taken"), v.read("identity/group/name/own")}
	}
	before := theirs()

	v.configure("")
	for name, cause := range map[string]string{"sys": "would gain Vault's path sys/", "secret": "would gain mount secret/", "finance": "to hand it over"} {
		w.tenant(name, "")
		if w.await("Vault", "False", "Refused", "tenant "+name, cause); v.read("sys/policies/acl/axle-"+name+"-admin") != nil {
			t.Errorf("tenant %s has a policy", name)
		}
		w.deleteTenant(name)
	}
	w.tenant("shop", `owners: {groups: [staff, shop]}`, local)
	w.report(local, `{name: shop, namespaces: [{name: taken, vaultAccounts: [app]}]}`)
	v.configure(`policies: [{name: theirs, tenantRoles: [owner], rules: [{path: x, capabilities: [read]}]}]`)
	w.await("Vault", "False", "group axle-staff was rejected", "policy theirs exists and was not made by Axle", "role kubernetes/role/taken exists")
	checkRights(t, "an owner", v.personLogin("shop"), map[string]string{"finance/kv/x": "deny", "shop/kv/x": "create delete list read update"})

	w.deleteTenant("shop")
	v.configure("")
	w.await("Vault", "True", "tenants: 0")
	becomes(t, before, theirs)

	v.write("sys/mounts/finance/kv/tune", object{"description": "Managed by Axle"})
	w.tenant("finance", "")
	w.await("Vault", "True", "tenants: 1")
}

func TestVaultOutagesAreToldAndOutlasted(t *testing.T) {
	w := newWorld(t)
	v := w.startVault()
	w.tenant("acme", "")
	w.secret("vault", `only-key: "wrong-token\n"`)
	w.configure(`vault: {enabled: true, endpoint: {url: %q, secretReference: {name: vault}}}`, v.front.URL)
	w.await("Vault", "False", "Unavailable", "permission denied")

	v.front.Intercept(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		http.Error(out, fmt.Sprintf(`{"errors": ["cannot use %s"]}`, r.Header.Get("X-Vault-Token")), http.StatusInternalServerError)
	}))
	w.await("Vault", "False", "500 cannot use (hidden)")

	v.front.Intercept(http.RedirectHandler(v.root.Address(), http.StatusTemporaryRedirect))
	w.await("Vault", "False", "give the address of the active node")

	v.front.Restore()
	w.secret("vault", "token: "+rootToken)
	w.await("Vault", "True")

	w.must(v.root.Sys().Seal())
	w.tenant("late", "")
	w.await("Vault", "False", "Vault is sealed")

	w.configure(`vault: {enabled: false}`)
	becomes(t, 0, func() int { return len(w.conditions()) })
}

// BenchmarkVault200Tenants times the way from an IntegrationConfig to a mount, three policies, a role and two groups for each.
func BenchmarkVault200Tenants(b *testing.B) {
	const tenants = 200
	w := newWorld(b)
	var report []string
	for i := range tenants {
		name := fmt.Sprintf("team%03d", i)
		w.tenant(name, fmt.Sprintf(`owners: {groups: [%s-ops]}, viewers: {groups: [%[1]s-all]}`, name), local)
		report = append(report, fmt.Sprintf(`{name: %s, namespaces: [{name: %[1]s-dev, vaultAccounts: [app]}]}`, name))
	}
	w.report(local, strings.Join(report, ","))
	for b.Loop() {
		b.StopTimer()
		v := w.startVault()
		b.StartTimer()
		v.configure("")
		w.await("Vault", "True", fmt.Sprint("tenants: ", tenants))
		b.ReportMetric(float64(v.writes.Load())/tenants, "writes/tenant")
	}
}
