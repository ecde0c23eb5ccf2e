// Package vault gives each tenant a secrets mount in Vault, with the policies, roles and groups that lead to it.
package vault

import (
	"context"
	"fmt"
	"strings"

	tenantv1beta1 "github.com/axlefleet/axle/apis/tenantoperator/v1beta1"
	tenantv1beta3 "github.com/axlefleet/axle/apis/tenantoperator/v1beta3"
	"github.com/axlefleet/axle/pkg/hub/integration/roster"
	"github.com/axlefleet/axle/pkg/hub/integration/service"
)

const (
	field = "spec.integrations.vault"

	kindMount  = "mount"
	kindPolicy = "policy"
	kindRole   = "role"
	kindGroup  = "group"

	// prefix starts the names of the policies and groups that Axle chooses.
	prefix = "axle-"
)

// Driver is Vault's service.Driver. Its zero value is ready.
type Driver struct {
	session session
}

// Enabled implements service.Driver.
func (*Driver) Enabled(spec *tenantv1beta1.IntegrationConfigSpec) bool {
	return spec.Integrations.Vault != nil && spec.Integrations.Vault.Enabled
}

// Converge implements service.Driver.
func (d *Driver) Converge(ctx context.Context, servicePass *service.Pass) error {
	p := &pass{Pass: servicePass, settings: servicePass.Config.Spec.Integrations.Vault}
	if err := validate(p.settings); err != nil {
		return err
	}
	if err := d.connect(ctx, p); err != nil {
		return err
	}
	err := p.converge(ctx)
	if denied(err) {
		d.session = session{}
	}
	return err
}

type pass struct {
	*service.Pass
	settings *tenantv1beta1.Vault
	vault    connection
	// served are the tenants that have a mount.
	served []*tenantv1beta3.Tenant
}

func (p *pass) converge(ctx context.Context) error {
	mounts, err := p.vault.mounts(ctx, "sys/mounts")
	if err != nil {
		return err
	}
	methods, err := p.vault.mounts(ctx, "sys/auth")
	if err != nil {
		return err
	}
	fleet, err := roster.Read(ctx, p.Client, p.Config, "")
	if err != nil {
		return err
	}
	if err := p.Ensure(ctx, append(p.mounts(mounts), p.policies()...)); err != nil {
		return err
	}
	// Planned only now, so that they lead to no policy that turned out to be another's.
	if err := p.Ensure(ctx, append(p.roles(fleet, methods), p.groups(methods)...)); err != nil {
		return err
	}
	return p.Prune(ctx,
		service.Remover{Kind: kindRole, Remove: p.removeRole},
		service.Remover{Kind: kindGroup, Remove: p.removeGroup},
		service.Remover{Kind: kindPolicy, Remove: p.removePolicy},
		// Secrets outlive their tenant.
		service.Remover{Kind: kindMount, Remove: func(context.Context, string) error { return nil }},
	)
}

// mounts also decides which tenants are served.
func (p *pass) mounts(existing map[string]mount) (objects []service.Object) {
	others := map[string]string{}
	for path := range existing {
		if top, _, _ := strings.Cut(path, "/"); others[top] == "" || path < others[top] {
			others[top] = path
		}
	}
	for i := range p.Tenants {
		tenant := &p.Tenants[i]
		path := tenant.Name + "/kv"
		found, exists := existing[path+"/"]
		switch {
		case p.reserved(tenant.Name):
			p.Refuse("tenant %s: its members would gain Vault's path %[1]s/", tenant.Name)
		// Members may tune their mount, and so change its description.
		case exists && found.Description != service.Mark && !p.Made(kindMount, path):
			p.Refuse("tenant %s: mount %s %v; to hand it over: vault secrets tune -description=%q %[2]s", tenant.Name, path, service.ErrForeign, service.Mark)
		case !exists && others[tenant.Name] != "" && (others[tenant.Name] == tenant.Name+"/" || !p.Made(kindMount, path)):
			p.Refuse("tenant %s: its members would gain mount %s, which %v", tenant.Name, others[tenant.Name], service.ErrForeign)
		default:
			p.served = append(p.served, tenant)
			objects = append(objects, service.Object{Kind: kindMount, Name: path, Want: found.Accessor, Ensure: func(ctx context.Context) error {
				if exists {
					return nil
				}
				return p.vault.write(ctx, "sys/mounts/"+path, map[string]any{
					"type": "kv", "description": service.Mark, "options": map[string]string{"version": "2"},
				}, nil)
			}})
		}
	}
	return objects
}

func (p *pass) reserved(tenant string) bool {
	common, _, _ := strings.Cut(commonPath(p.settings), "/")
	switch tenant {
	case "sys", "auth", "identity", "cubbyhole", addonsPath, common:
		return true
	}
	return false
}

// mount is a secrets engine or an auth method.
type mount struct {
	Type        string `json:"type"`
	Description string `json:"description"`
	Accessor    string `json:"accessor"`
}

// mounts lists the mounts by path, with a final slash.
func (c connection) mounts(ctx context.Context, path string) (mounts map[string]mount, err error) {
	found, err := c.read(ctx, path, &mounts)
	if err == nil && !found {
		err = fmt.Errorf("GET /v1/%s: not found; is this Vault?", path)
	}
	return mounts, err
}
