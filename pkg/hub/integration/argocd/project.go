package argocd

import (
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	tenantv1alpha1 "github.com/axlefleet/axle/apis/tenantoperator/v1alpha1"
	tenantv1beta1 "github.com/axlefleet/axle/apis/tenantoperator/v1beta1"
	tenantv1beta3 "github.com/axlefleet/axle/apis/tenantoperator/v1beta3"
	"github.com/axlefleet/axle/pkg/hub/integration/roster"
	"github.com/axlefleet/axle/pkg/tenancy"
)

const (
	localServer = "https://kubernetes.default.svc"
	// A window that opens each minute for this long is Axle's: older Argo CDs keep no description to mark it by.
	sleepSchedule, sleepDuration = "* * * * *", "61s"
)

// project is all that an AppProject is made from.
type project struct {
	config     *tenantv1beta1.IntegrationConfigSpec
	extensions *tenantv1alpha1.ExtensionsSpec
	// tenant is nil if there is none. The project then has no destination and no member.
	tenant     *tenantv1beta3.Tenant
	namespaces []roster.Namespace
}

// writeTo sets Axle's part of an AppProject's spec, and leaves the rest: other fields, roles and windows, and tokens.
// It returns the members that Argo CD could not hold.
func (p project) writeTo(spec map[string]any) (unfit []string) {
	shared, own := p.config.Integrations.ArgoCD, p.extensions.ArgoCD.AppProject
	roles, unfit := p.roles(entries(spec["roles"]))
	for field, list := range map[string][]any{
		"sourceRepos":                texts(own.SourceRepos),
		"destinations":               p.destinations(),
		"clusterResourceWhitelist":   kinds(own.ClusterResourceWhitelist, shared.ClusterResourceWhitelist),
		"namespaceResourceBlacklist": kinds(own.NamespaceResourceBlacklist, shared.NamespaceResourceBlacklist),
		"roles":                      roles,
		"syncWindows":                p.windows(entries(spec["syncWindows"])),
	} {
		setList(spec, field, list)
	}
	return unfit
}

func (p project) destinations() (list []any) {
	for _, namespace := range p.namespaces {
		switch {
		case p.tenant == nil:
		case !namespace.Cluster.Local:
			list = append(list, map[string]any{"name": namespace.Cluster.Name, "namespace": namespace.Name})
		// Whoever deploys into Argo CD's namespace administers Argo CD.
		case namespace.Name != p.config.Integrations.ArgoCD.Namespace:
			list = append(list, map[string]any{"server": localServer, "namespace": namespace.Name})
		}
	}
	return list
}

func (p project) roles(existing []map[string]any) (list []any, unfit []string) {
	tenant := p.extensions.TenantName
	for _, kind := range tenancy.Roles {
		// A role's name may hold no dot.
		name := strings.ReplaceAll(tenant, ".", "_") + "-" + string(kind)
		role := map[string]any{"name": name}
		if i := slices.IndexFunc(existing, func(r map[string]any) bool { return r["name"] == name }); i >= 0 {
			role = existing[i]
			existing = slices.Delete(existing, i, i+1)
		}
		groups, left := p.members(kind)
		setList(role, "policies", policies(tenant, name, kind))
		setList(role, "groups", texts(groups))
		list, unfit = append(list, role), append(unfit, left...)
	}
	for _, role := range existing {
		list = append(list, role)
	}
	return list, unfit
}

// policies names each resource, since Argo CD refuses an asterisk there.
func policies(project, role string, kind tenancy.Role) (lines []any) {
	allow := func(resource, action string) {
		lines = append(lines, fmt.Sprintf("p, proj:%s:%s, %s, %s, %[1]s/*, allow", project, role, resource, action))
	}
	action := "*"
	if kind == tenancy.Viewer {
		action = "get"
	}
	allow("applications", action)
	allow("applicationsets", action)
	allow("logs", action)
	if kind != tenancy.Viewer {
		allow("exec", action)
	}
	allow("repositories", "get")
	return lines
}

// members spells names for Argo CD, which writes each into a line of CSV.
func (p project) members(kind tenancy.Role) (fit, unfit []string) {
	if p.tenant == nil {
		return nil, nil
	}
	own := kind.Members(p.tenant.Spec.AccessControl)
	for _, name := range slices.Concat([]string{kind.GroupName(p.tenant.Name)}, p.config.AccessControl.Privileged.Groups, own.Groups, own.Users) {
		if strings.ContainsAny(name, "\"\n\r\t") || name != strings.TrimSpace(name) || strings.HasPrefix(name, "role:") || strings.HasPrefix(name, "proj:") {
			unfit = append(unfit, fmt.Sprintf("%q", name))
			continue
		}
		if strings.Contains(name, ",") {
			name = `"` + name + `"`
		}
		if name != "" && !slices.Contains(fit, name) {
			fit = append(fit, name)
		}
	}
	return fit, unfit
}

// windows keeps Argo CD from scaling up what hibernation scaled down.
func (p project) windows(existing []map[string]any) (list []any) {
	for _, window := range existing {
		if window["schedule"] != sleepSchedule || window["duration"] != sleepDuration {
			list = append(list, window)
		}
	}
	if p.tenant != nil && p.tenant.Status.Sleeping {
		list = append(list, map[string]any{"kind": "deny", "schedule": sleepSchedule, "duration": sleepDuration, "applications": []any{"*"}})
	}
	return list
}

// kinds takes own even if it is empty, unless it is absent.
func kinds(own, shared []metav1.GroupKind) (list []any) {
	if own == nil {
		own = shared
	}
	for _, kind := range own {
		list = append(list, map[string]any{"group": kind.Group, "kind": kind.Kind})
	}
	return list
}

func texts(values []string) (list []any) {
	for _, value := range values {
		list = append(list, value)
	}
	return list
}

func entries(value any) (objects []map[string]any) {
	list, _ := value.([]any)
	for _, entry := range list {
		if object, ok := entry.(map[string]any); ok {
			objects = append(objects, object)
		}
	}
	return objects
}

// setList drops an empty list, as Argo CD does when it writes a project.
func setList(object map[string]any, field string, list []any) {
	if object[field] = list; len(list) == 0 {
		delete(object, field)
	}
}
