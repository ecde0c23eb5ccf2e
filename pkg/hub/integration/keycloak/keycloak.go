// Package keycloak gives a tenant's members client roles in Keycloak or RHSSO, which Vault and Nexus see in their tokens.
package keycloak

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	tenantv1beta1 "github.com/axlefleet/axle/apis/tenantoperator/v1beta1"
	"github.com/axlefleet/axle/pkg/hub/integration/service"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/tenancy"
)

const (
	field    = "spec.rhsso"
	kindRole = "role"
)

// Driver is Keycloak's service.Driver.
type Driver struct{}

// Enabled implements service.Driver.
func (Driver) Enabled(spec *tenantv1beta1.IntegrationConfigSpec) bool {
	return spec.RHSSO != nil && spec.RHSSO.Enabled
}

// Converge implements service.Driver.
func (Driver) Converge(ctx context.Context, pass *service.Pass) error {
	spec := &pass.Config.Spec
	clients := clientNames(spec)
	if len(clients) == 0 {
		return service.Invalid(field+".sso.clientName", errors.New("is required, unless Vault or Nexus is enabled and names a client"))
	}
	login, err := pass.Login(ctx, field, spec.RHSSO.Service)
	if err != nil {
		return err
	}
	r := newRealm(pass, login, cmp.Or(spec.RHSSO.Realm, "master"))
	var roles []service.Object
	for _, client := range clients {
		for i := range pass.Tenants {
			tenant := &pass.Tenants[i]
			for _, kind := range tenancy.Roles {
				name, members := service.RoleName(tenant.Name, kind), kind.Members(tenant.Spec.AccessControl)
				roles = append(roles, service.Object{
					Kind: kindRole, Name: url.PathEscape(client) + "/" + name, Want: members,
					Ensure: func(ctx context.Context) error { return r.ensureRole(ctx, client, name, members) },
				})
			}
		}
	}
	if err := pass.Ensure(ctx, roles); err != nil {
		return err
	}
	return pass.Prune(ctx, service.Remover{Kind: kindRole, Remove: r.removeRole})
}

func clientNames(spec *tenantv1beta1.IntegrationConfigSpec) []string {
	names := sets.New(spec.RHSSO.SSO.ClientName)
	if vault := spec.Integrations.Vault; vault != nil && vault.Enabled {
		names.Insert(vault.Config.SSOClient)
	}
	if spec.Nexus != nil && spec.Nexus.Enabled {
		names.Insert(spec.Nexus.SSO.ClientName)
	}
	return sets.List(names.Delete(""))
}

type role struct {
	ID          string `json:"id,omitempty"`
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
}

func (r *realm) ensureRole(ctx context.Context, clientName, name string, members tenantv1beta1.Members) error {
	client, err := r.clientID(ctx, clientName)
	if err != nil {
		return err
	}
	if client == "" {
		return fmt.Errorf("%w: realm %s has no client %s", service.ErrRejected, r.name, clientName)
	}
	roles := "/clients/" + client + "/roles"
	var stored role
	if err = r.call(ctx, http.MethodGet, roles+"/"+name, nil, &stored); errors.Is(err, service.ErrNotFound) {
		if err = r.call(ctx, http.MethodPost, roles, role{Name: name, Description: service.Mark}, nil); err == nil {
			err = r.call(ctx, http.MethodGet, roles+"/"+name, nil, &stored)
		}
	}
	if err != nil {
		return err
	}
	if stored.Description != service.Mark {
		return service.ErrForeign
	}
	unknownUsers, err := r.assign(ctx, client, stored, "users", userNames(members.Users), r.findUser)
	if err != nil {
		return err
	}
	unknownGroups, err := r.assign(ctx, client, stored, "groups", groupPaths(members.Groups), r.findGroup)
	if unknown := slices.Concat(unknownUsers, unknownGroups); err == nil && len(unknown) > 0 {
		return fmt.Errorf("%w: %s", service.ErrUnknown, kube.Names(unknown))
	}
	return err
}

// userNames are in lower case, as Keycloak keeps them. Kubernetes' own accounts are not there.
func userNames(users []string) sets.Set[string] {
	names := sets.New[string]()
	for _, user := range users {
		if user != "" && !strings.HasPrefix(user, "system:") {
			names.Insert(strings.ToLower(user))
		}
	}
	return names
}

func groupPaths(groups []string) sets.Set[string] {
	paths := sets.New[string]()
	for _, group := range groups {
		paths.Insert("/" + strings.Trim(group, "/"))
	}
	return paths.Delete("/")
}

// assign makes exactly the wanted users or groups hold a role, and returns those that the realm lacks.
func (r *realm) assign(ctx context.Context, client string, held role, kind string, wanted sets.Set[string], find finder) (unknown []string, err error) {
	holders, err := r.list(ctx, "/clients/"+client+"/roles/"+held.Name+"/"+kind)
	if err != nil {
		return nil, err
	}
	change := func(method, id string) error {
		return r.call(ctx, method, "/"+kind+"/"+url.PathEscape(id)+"/role-mappings/clients/"+client, []role{held}, nil)
	}
	missing := wanted.Clone()
	for _, holder := range holders {
		if missing.Delete(holder.name()); !wanted.Has(holder.name()) {
			if err := change(http.MethodDelete, holder.ID); service.IgnoreNotFound(err) != nil {
				return nil, err
			}
		}
	}
	for _, name := range sets.List(missing) {
		id, err := find(ctx, name)
		if id == "" {
			unknown = append(unknown, name)
		} else {
			err = change(http.MethodPost, id)
		}
		if err != nil {
			return nil, err
		}
	}
	return unknown, nil
}

func (r *realm) removeRole(ctx context.Context, key string) error {
	escaped, name, _ := strings.Cut(key, "/")
	clientName, err := url.PathUnescape(escaped)
	if err != nil {
		return err
	}
	client, err := r.clientID(ctx, clientName)
	if err != nil || client == "" {
		return err
	}
	path := "/clients/" + client + "/roles/" + name
	var stored role
	if err := r.call(ctx, http.MethodGet, path, nil, &stored); err != nil || stored.Description != service.Mark {
		return service.IgnoreNotFound(err)
	}
	return service.IgnoreNotFound(r.call(ctx, http.MethodDelete, path, nil, nil))
}
