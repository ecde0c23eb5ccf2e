package faults

import "fmt"

const (
	tenantPrefix = "team"
	editorPrefix = "editor"
)

// tenant is a Tenant on both spokes. It purges its namespaces, so that a mistake of Axle's would delete one.
type tenant struct {
	name, editor string
	// develops adds a second namespace to the one that it always has.
	develops bool
}

func (f *fleet) changeTenants() {
	t := pick(f.random, f.tenants)
	switch roll := f.random.IntN(6); {
	case roll == 0 && len(f.tenants) < crowd:
		f.addTenant()
		return
	case roll == 1 && t != f.tenants[0]:
		f.rules.permit(anywhere, t.name)
		f.remove(f.hub, "%s", t.manifest())
		f.tenants = without(f.tenants, t)
		f.logf("tenant %s is deleted", t.name)
		return
	case roll < 4:
		if t.develops = !t.develops; !t.develops {
			f.rules.permit(anywhere, t.name+"-dev")
		}
	default:
		t.editor = fmt.Sprint(editorPrefix, f.next())
	}
	f.applyTenant(t)
}

func (f *fleet) addTenant() {
	t := &tenant{name: fmt.Sprintf("%s%04d", tenantPrefix, f.next()), editor: editorPrefix}
	f.tenants = append(f.tenants, t)
	f.applyTenant(t)
}

func (f *fleet) applyTenant(t *tenant) {
	f.apply(f.hub, "%s", t.manifest())
	f.logf("tenant %s has %s and namespaces %s", t.name, t.editor, t.namespaces())
}

func (t *tenant) namespaces() string {
	if t.develops {
		return "[prod, dev]"
	}
	return "[prod]"
}

func (t *tenant) manifest() string {
	return fmt.Sprintf(`
{apiVersion: tenantoperator.stakater.com/v1beta3, kind: Tenant, metadata: {name: %s},
 spec: {quota: small, placementRef: {name: tenancy, namespace: tenancy}, accessControl: {editors: {users: [%s]}},
        namespaces: {withTenantPrefix: %s, onDeletePurgeNamespaces: true}}}`, t.name, t.editor, t.namespaces())
}

func (t *tenant) expect(want facts) {
	want.set(hub, "Tenant", "", t.name, "Ready")
	namespaces := []string{t.name + "-prod"}
	if t.develops {
		namespaces = append(namespaces, t.name+"-dev")
	}
	for _, cluster := range []string{east, west} {
		for _, namespace := range namespaces {
			want.set(cluster, "Namespace", "", namespace, "")
			want.set(cluster, "editor", namespace, t.editor, "")
		}
	}
}
