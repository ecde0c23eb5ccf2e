// Package nexus gives each tenant the paths under its name in every repository of Nexus. It never touches an artefact.
package nexus

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"slices"

	tenantv1beta1 "github.com/axlefleet/axle/apis/tenantoperator/v1beta1"
	"github.com/axlefleet/axle/pkg/hub/integration/service"
	"github.com/axlefleet/axle/pkg/tenancy"
)

// kind is a kind of object, with the collections where it is read and written.
type kind struct{ name, readAt, writeAt string }

var (
	selectors  = kind{"selector", "/content-selectors", "/content-selectors"}
	privileges = kind{"privilege", "/privileges", "/privileges/repository-content-selector"}
	roles      = kind{"role", "/roles", "/roles"}
)

// object has the fields that Axle sets, of all three kinds.
type object struct {
	ID              string   `json:"id,omitempty"`
	Name            string   `json:"name"`
	Description     string   `json:"description"`
	Expression      string   `json:"expression,omitempty"`
	Format          string   `json:"format,omitempty"`
	Repository      string   `json:"repository,omitempty"`
	ContentSelector string   `json:"contentSelector,omitempty"`
	Actions         []string `json:"actions,omitempty"`
	Privileges      []string `json:"privileges,omitempty"`
	Roles           []string `json:"roles,omitempty"`
}

// Driver is Nexus's service.Driver.
type Driver struct{}

// Enabled implements service.Driver.
func (Driver) Enabled(spec *tenantv1beta1.IntegrationConfigSpec) bool {
	return spec.Nexus != nil && spec.Nexus.Enabled
}

// Converge implements service.Driver.
func (Driver) Converge(ctx context.Context, servicePass *service.Pass) error {
	spec := &servicePass.Config.Spec
	login, err := servicePass.Login(ctx, "spec.nexus", *spec.Nexus)
	if err != nil {
		return err
	}
	basic := base64.StdEncoding.EncodeToString([]byte(login.Username + ":" + login.Password))
	p := &pass{Pass: servicePass, base: login.URL + "/service/rest/v1/security", authorization: "Basic " + basic}
	p.Hide(basic)
	if spec.Nexus.SSO.ClientName != "" && (spec.RHSSO == nil || !spec.RHSSO.Enabled) {
		p.Refuse("spec.nexus.sso.clientName needs spec.rhsso to be enabled")
	}
	for _, plan := range []func(tenant string) []service.Object{p.selectorOf, p.privilegesOf, p.rolesOf} {
		var objects []service.Object
		for i := range p.Tenants {
			// Every image's path starts with the version of the registry API.
			if name := p.Tenants[i].Name; name == "v1" || name == "v2" {
				p.Refuse("tenant %s: its members would gain every image", name)
			} else if !p.Foreign(selectors.name, name) {
				objects = append(objects, plan(name)...)
			}
		}
		if err := p.Ensure(ctx, objects); err != nil {
			return err
		}
	}
	return p.Prune(ctx, p.remover(roles), p.remover(privileges), p.remover(selectors))
}

type pass struct {
	*service.Pass
	base, authorization string
}

func (p *pass) selectorOf(tenant string) []service.Object {
	return []service.Object{p.object(selectors, object{Name: tenant, Expression: fmt.Sprintf("path =^ %q or path =^ %q", "/v2/"+tenant+"/", "/"+tenant+"/")})}
}

func (p *pass) privilegesOf(tenant string) []service.Object {
	privilege := func(name string, actions ...string) service.Object {
		return p.object(privileges, object{Name: name, Format: "*", Repository: "*", ContentSelector: tenant, Actions: actions})
	}
	return []service.Object{privilege(tenant+"-read", "BROWSE", "READ"), privilege(tenant+"-write", "ADD", "BROWSE", "DELETE", "EDIT", "READ")}
}

func (p *pass) rolesOf(tenant string) (objects []service.Object) {
	for _, role := range tenancy.Roles {
		name, privilege := service.RoleName(tenant, role), tenant+"-write"
		if role == tenancy.Viewer {
			privilege = tenant + "-read"
		}
		if !p.Foreign(privileges.name, privilege) {
			objects = append(objects, p.object(roles, object{ID: name, Name: name, Privileges: []string{privilege}}))
		}
	}
	return objects
}

func (p *pass) call(ctx context.Context, method, path string, body, answer any) error {
	return p.Call(ctx, method, p.base+path, p.authorization, body, answer)
}

func (p *pass) object(k kind, want object) service.Object {
	want.Description = service.Mark
	return service.Object{Kind: k.name, Name: want.Name, Want: want, Ensure: func(ctx context.Context) error {
		var stored object
		err := p.call(ctx, http.MethodGet, k.readAt+"/"+want.Name, nil, &stored)
		if slices.Sort(stored.Actions); len(stored.Roles) == 0 {
			stored.Roles = nil
		}
		switch {
		case errors.Is(err, service.ErrNotFound):
			return p.call(ctx, http.MethodPost, k.writeAt, want, nil)
		case err != nil || reflect.DeepEqual(stored, want):
			return err
		case stored.Description != service.Mark:
			return service.ErrForeign
		}
		var body any = want
		if k == selectors {
			// A selector's update has no name.
			body = map[string]string{"description": want.Description, "expression": want.Expression}
		}
		return p.call(ctx, http.MethodPut, k.writeAt+"/"+want.Name, body, nil)
	}}
}

func (p *pass) remover(k kind) service.Remover {
	return service.Remover{Kind: k.name, Remove: func(ctx context.Context, name string) error {
		var stored object
		if err := p.call(ctx, http.MethodGet, k.readAt+"/"+name, nil, &stored); err != nil || stored.Description != service.Mark {
			return service.IgnoreNotFound(err)
		}
		return service.IgnoreNotFound(p.call(ctx, http.MethodDelete, k.readAt+"/"+name, nil, nil))
	}}
}
