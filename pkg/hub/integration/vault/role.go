package vault

import (
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/axlefleet/axle/pkg/hub/integration/roster"
	"github.com/axlefleet/axle/pkg/hub/integration/service"
)

// role lets ServiceAccounts log in.
type role struct {
	Accounts   []string `json:"bound_service_account_names"`
	Namespaces []string `json:"bound_service_account_namespaces"`
	Selector   string   `json:"bound_service_account_namespace_selector"`
	Policies   []string `json:"token_policies"`
}

// ours goes by the policy, since a role has no place for a mark.
func (r role) ours() bool {
	return len(r.Policies) == 1 && strings.HasPrefix(r.Policies[0], prefix) && strings.HasSuffix(r.Policies[0], forWorkloads)
}

// authMount is where a cluster's ServiceAccounts log in. Only the cluster can vouch for them, so each has its own.
func authMount(cluster roster.Cluster) string {
	if cluster.Local {
		return "kubernetes/"
	}
	return "kubernetes-" + cluster.Name + "/"
}

func (p *pass) roles(fleet roster.Roster, methods map[string]mount) (objects []service.Object) {
	for _, cluster := range fleet.Unsure {
		p.Spare(kindRole, authMount(cluster))
	}
	taken := sets.New[string]()
	for _, tenant := range p.served {
		policy := tenantPolicy(tenant.Name, forWorkloads)
		for _, namespace := range fleet.Namespaces[tenant.Name] {
			// Vault takes an asterisk for any account.
			accounts := slices.DeleteFunc(sets.List(sets.New(namespace.VaultAccounts...)), func(name string) bool { return len(validation.IsDNS1123Subdomain(name)) > 0 })
			at := authMount(namespace.Cluster)
			switch name := at + "role/" + namespace.Name; {
			case len(accounts) == 0 || p.Foreign(kindPolicy, policy) || taken.Has(name):
			case methods[at].Type != "kubernetes":
				p.Refuse("cluster %s: Vault has no auth method of type kubernetes at %s", namespace.Cluster.Name, at)
			default:
				taken.Insert(name)
				objects = append(objects, p.role(name, methods[at], role{Accounts: accounts, Namespaces: []string{namespace.Name}, Policies: []string{policy}}))
			}
		}
	}
	return objects
}

func (p *pass) role(name string, method mount, want role) service.Object {
	return service.Object{Kind: kindRole, Name: name, Want: []any{method.Accessor, want}, Ensure: func(ctx context.Context) error {
		var stored role
		switch found, err := p.vault.read(ctx, "auth/"+name, &stored); {
		case err != nil:
			return err
		case found && !stored.ours():
			return service.ErrForeign
		case slices.Equal(stored.Accounts, want.Accounts) && slices.Equal(stored.Namespaces, want.Namespaces) &&
			slices.Equal(stored.Policies, want.Policies) && stored.Selector == "":
			return nil
		}
		return p.vault.write(ctx, "auth/"+name, map[string]any{
			"bound_service_account_names": want.Accounts, "bound_service_account_namespaces": want.Namespaces,
			"bound_service_account_namespace_selector": "", "token_policies": want.Policies,
		}, nil)
	}}
}

func (p *pass) removeRole(ctx context.Context, name string) error {
	var stored role
	if _, err := p.vault.read(ctx, "auth/"+name, &stored); err != nil || !stored.ours() {
		return err
	}
	return p.vault.delete(ctx, "auth/"+name)
}
