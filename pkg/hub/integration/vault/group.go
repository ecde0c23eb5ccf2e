package vault

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/axlefleet/axle/pkg/hub/integration/service"
	"github.com/axlefleet/axle/pkg/tenancy"
)

const groupMarkKey = "description"

var notInGroupName = regexp.MustCompile(`[^-a-z0-9_]+`)

// group is an external group: Vault puts in it whoever logs in with its alias among their claims.
type group struct {
	ID       string
	Policies []string
	Metadata map[string]string
	Alias    struct {
		Name     string
		Accessor string `json:"mount_accessor"`
	}
}

func (g group) ours() bool { return g.Metadata[groupMarkKey] == service.Mark }

// groupName is safe in a path, whatever the identity provider calls the group.
func groupName(alias string) string {
	plain := notInGroupName.ReplaceAllString(alias, "-")
	if plain != alias {
		plain += fmt.Sprintf(".%.4x", sha256.Sum256([]byte(alias)))
	}
	return prefix + plain
}

// groups gives each alias one group, which has the policies of all the tenants that name it.
func (p *pass) groups(methods map[string]mount) (objects []service.Object) {
	accessor, err := p.accessor(methods)
	if err != nil {
		p.Refuse("%v", err)
		p.Spare(kindGroup, "")
	}
	if accessor == "" {
		return nil
	}
	policies := map[string][]string{}
	for _, tenant := range p.served {
		for _, role := range tenancy.Roles {
			aliases := slices.Clone(role.Members(tenant.Spec.AccessControl).Groups)
			if p.settings.Config.SSOClient != "" {
				aliases = append(aliases, service.RoleName(tenant.Name, role))
			}
			for _, alias := range aliases {
				// Vault matches aliases whatever their case.
				alias = strings.ToLower(alias)
				policies[alias] = append(policies[alias], p.policiesOf(tenant.Name, role)...)
			}
		}
	}
	delete(policies, "")
	for _, alias := range slices.Sorted(maps.Keys(policies)) {
		objects = append(objects, p.group(alias, accessor, sets.List(sets.New(policies[alias]...))))
	}
	return objects
}

// accessor identifies the auth method by which people log in. It is empty if the settings name none.
func (p *pass) accessor(methods map[string]mount) (string, error) {
	if path := strings.Trim(p.settings.AccessInfo.AccessorPath, "/"); path != "" {
		if method, ok := methods[path+"/"]; ok {
			return method.Accessor, nil
		}
		return "", fmt.Errorf("%s.accessInfo.accessorPath: Vault has no auth method at %s/", field, path)
	}
	if old := p.Config.Spec.Vault; old != nil && old.SSO.AccessorID != "" {
		for _, method := range methods {
			if method.Accessor == old.SSO.AccessorID {
				return method.Accessor, nil
			}
		}
		return "", fmt.Errorf("spec.vault.sso.accessorID: Vault has no auth method with the accessor %s", old.SSO.AccessorID)
	}
	if p.settings.Config.SSOClient != "" {
		return "", fmt.Errorf("%s.config.ssoClient needs accessInfo.accessorPath", field)
	}
	return "", nil
}

func (p *pass) group(alias, accessor string, policies []string) service.Object {
	name := groupName(alias)
	return service.Object{Kind: kindGroup, Name: name, Want: []any{accessor, policies}, Ensure: func(ctx context.Context) error {
		var stored group
		found, err := p.vault.read(ctx, "identity/group/name/"+name, &stored)
		body := map[string]any{"name": name, "type": "external", "policies": policies, "metadata": map[string]string{groupMarkKey: service.Mark}}
		switch {
		case err != nil:
		case !found:
			err = p.vault.write(ctx, "identity/group", body, &stored)
		case !stored.ours():
			err = service.ErrForeign
		case !sets.New(stored.Policies...).Equal(sets.New(policies...)):
			err = p.vault.write(ctx, "identity/group/id/"+stored.ID, body, nil)
		}
		if err != nil || (stored.Alias.Name == alias && stored.Alias.Accessor == accessor) {
			return err
		}
		// Vault rejects this if another group has the alias.
		return p.vault.write(ctx, "identity/group-alias", map[string]any{"name": alias, "mount_accessor": accessor, "canonical_id": stored.ID}, nil)
	}}
}

func (p *pass) removeGroup(ctx context.Context, name string) error {
	var stored group
	if _, err := p.vault.read(ctx, "identity/group/name/"+name, &stored); err != nil || !stored.ours() {
		return err
	}
	return p.vault.delete(ctx, "identity/group/id/"+stored.ID)
}
