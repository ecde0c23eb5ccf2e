package vault

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	tenantv1beta1 "github.com/axlefleet/axle/apis/tenantoperator/v1beta1"
	"github.com/axlefleet/axle/pkg/hub/integration/service"
	"github.com/axlefleet/axle/pkg/tenancy"
)

const (
	addonsPath   = "managed-addons"
	policyPath   = "sys/policies/acl/"
	policyHeader = "# " + service.Mark + "\n"

	// A tenant's policies are named by these suffixes.
	forAdmins    = "-admin"
	forViewers   = "-read"
	forWorkloads = "-workload"
)

var (
	policyName = regexp.MustCompile(`^[a-zA-Z0-9][-a-zA-Z0-9_.]*$`)
	// roleWords are the kinds of member as policies[].tenantRoles spells them.
	roleWords = map[string]tenancy.Role{"owner": tenancy.Owner, "editor": tenancy.Editor, "viewer": tenancy.Viewer}

	full     = []string{"create", "read", "update", "delete", "list"}
	readOnly = []string{"read"}
)

type rule = tenantv1beta1.VaultRule

func tenantPolicy(tenant, suffix string) string { return prefix + tenant + suffix }

func commonPath(settings *tenantv1beta1.Vault) string {
	return strings.Trim(strings.TrimSuffix(settings.Config.CommonSecretsPath, "*"), "/")
}

func validate(settings *tenantv1beta1.Vault) error {
	if err := checkText(settings.Config.CommonSecretsPath); err != nil {
		return service.Invalid(field+".config.commonSecretsPath", err)
	}
	var names []string
	for i, policy := range settings.Policies {
		at, name := fmt.Sprintf("%s.policies[%d]", field, i), strings.ToLower(policy.Name)
		if !policyName.MatchString(name) || name == "root" || strings.HasPrefix(name, prefix) || slices.Contains(names, name) {
			return service.Invalid(at+".name", fmt.Errorf("%q must be unique, of letters, digits and -_., and neither root nor %s…", policy.Name, prefix))
		}
		names = append(names, name)
		for _, word := range policy.TenantRoles {
			if roleWords[word] == "" {
				return service.Invalid(at+".tenantRoles", fmt.Errorf("%q is not owner, editor or viewer", word))
			}
		}
		for j, r := range policy.Rules {
			if err := checkText(r.Path + " " + strings.Join(r.Capabilities, " ")); err != nil {
				return service.Invalid(fmt.Sprintf("%s.rules[%d]", at, j), err)
			}
		}
	}
	return nil
}

// checkText refuses the one thing that quoting does not keep as text in HCL.
func checkText(text string) error {
	if strings.Contains(text, "${") {
		return fmt.Errorf("%q must not hold ${", text)
	}
	return nil
}

func (p *pass) policies() (objects []service.Object) {
	for _, tenant := range p.served {
		own := tenant.Name + "/*"
		admin := []rule{{Path: own, Capabilities: full}, {Path: "sys/mounts/" + own, Capabilities: full}, {Path: addonsPath + "/*", Capabilities: []string{"read", "list"}}}
		viewer := []rule{{Path: own, Capabilities: readOnly}}
		objects = append(objects, p.policy(tenantPolicy(tenant.Name, forWorkloads), viewer))
		if common := commonPath(p.settings); common != "" {
			admin = append(admin, rule{Path: common + "/*", Capabilities: full})
			viewer = append(viewer, rule{Path: common + "/*", Capabilities: readOnly})
		}
		objects = append(objects, p.policy(tenantPolicy(tenant.Name, forAdmins), admin), p.policy(tenantPolicy(tenant.Name, forViewers), viewer))
	}
	for _, shared := range p.settings.Policies {
		objects = append(objects, p.policy(strings.ToLower(shared.Name), shared.Rules))
	}
	return objects
}

// policiesOf names the policies of one kind of member.
func (p *pass) policiesOf(tenant string, role tenancy.Role) []string {
	names := []string{tenantPolicy(tenant, forAdmins)}
	if role == tenancy.Viewer {
		names[0] = tenantPolicy(tenant, forViewers)
	}
	for _, shared := range p.settings.Policies {
		if slices.ContainsFunc(shared.TenantRoles, func(word string) bool { return roleWords[word] == role }) {
			names = append(names, strings.ToLower(shared.Name))
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return p.Foreign(kindPolicy, name) })
}

func (p *pass) policy(name string, rules []rule) service.Object {
	text := policyText(rules)
	return service.Object{Kind: kindPolicy, Name: name, Want: text, Ensure: func(ctx context.Context) error {
		var stored struct{ Policy string }
		switch found, err := p.vault.read(ctx, policyPath+name, &stored); {
		case err != nil || stored.Policy == text:
			return err
		case found && !strings.HasPrefix(stored.Policy, policyHeader):
			return service.ErrForeign
		}
		return p.vault.write(ctx, policyPath+name, map[string]any{"policy": text}, nil)
	}}
}

func policyText(rules []rule) string {
	var text strings.Builder
	text.WriteString(policyHeader)
	for _, r := range rules {
		quoted := make([]string, len(r.Capabilities))
		for i, capability := range r.Capabilities {
			quoted[i] = strconv.Quote(capability)
		}
		fmt.Fprintf(&text, "path %q { capabilities = [%s] }\n", r.Path, strings.Join(quoted, ", "))
	}
	return text.String()
}

func (p *pass) removePolicy(ctx context.Context, name string) error {
	var stored struct{ Policy string }
	if _, err := p.vault.read(ctx, policyPath+name, &stored); err != nil || !strings.HasPrefix(stored.Policy, policyHeader) {
		return err
	}
	return p.vault.delete(ctx, policyPath+name)
}
