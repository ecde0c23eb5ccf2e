package namespaces

import (
	"context"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	tenantv1beta1 "github.com/axlefleet/axle/apis/tenantoperator/v1beta1"
	"github.com/axlefleet/axle/pkg/agent/mirror"
	"github.com/axlefleet/axle/pkg/tenancy"
)

const (
	vaultAccess      = "stakater.com/vault-access=true"
	maxVaultAccounts = 100
)

type object = metav1.PartialObjectMetadata

// tenantReport is what a pass knows for the ClusterReport.
type tenantReport struct {
	axlev1.TenantReport
	share   *tenantv1beta1.Share
	classes [3]tenancy.Class
	vault   bool
}

// watchOnDemand prepares the watches that only the report needs.
func (c *controller) watchOnDemand(ctx context.Context) {
	watch := func(kind schema.GroupVersionKind, labels string) func() *mirror.Mirror[*object] {
		return sync.OnceValue(func() *mirror.Mirror[*object] {
			list := &metav1.PartialObjectMetadataList{}
			list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
			objects := mirror.Start(ctx, mirror.Matching(c.applier.Client, list, labels, ""), func(_, _ *object) { c.reporter.Changed() })
			_ = objects.Wait(ctx) // A list that fails is tried again, and then reported.
			return objects
		})
	}
	for i, class := range tenancy.NewTenant("", &axlev1.TenantSettings{}).Classes() {
		c.classes[i] = watch(class.GroupVersionKind, "")
	}
	c.vaultAccounts = watch(corev1.SchemeGroupVersion.WithKind("ServiceAccount"), vaultAccess)
}

// remember keeps a tenant's part of the report. The pool must already have been given the share that it names.
func (p *pass) remember() {
	report := &tenantReport{share: p.tenant.Share, classes: p.tenant.Classes(), vault: p.tenant.Vault}
	report.Name, report.Sleeping, report.Note = p.tenant.Name, p.sleeping, strings.Join(p.notes, "; ")
	for _, namespace := range p.members {
		report.Namespaces = append(report.Namespaces, axlev1.NamespaceReport{Name: namespace.Name, SandboxOf: namespace.Annotations[tenancy.SandboxAnnotation]})
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.report = report
	p.reporter.Changed()
}

// tenants returns what the hub is to know of each tenant. It is false until each has had a pass.
func (c *controller) tenants() ([]axlev1.TenantReport, bool) {
	known, complete := c.knownTenants()
	if !complete || len(known) == 0 {
		return nil, complete
	}
	pools, err := c.pools()
	if err != nil {
		return nil, false
	}
	// Read after the shares' serials, so that what is held is never from before them.
	standings := pools.Standings()
	reports := make([]axlev1.TenantReport, len(known))
	accounts := sync.OnceValue(c.vaultAccountsByNamespace)
	for i, tenant := range known {
		report, standing := *tenant.DeepCopy(), standings[tenant.Name]
		report.Used = standing.Used
		if share := tenant.share; share != nil {
			report.Share = &axlev1.ShareReport{Serial: share.Serial, Held: tenancy.Only(standing.Held, share.Hard), Wanted: tenancy.Only(standing.Wanted, share.Hard)}
		}
		for j, names := range []*[]string{&report.StorageClasses, &report.IngressClasses, &report.PriorityClasses} {
			*names = c.available(j, tenant.classes[j])
		}
		for j := range report.Namespaces {
			if namespace := &report.Namespaces[j]; tenant.vault {
				namespace.VaultAccounts = accounts()[namespace.Name]
			}
		}
		reports[i] = report
	}
	slices.SortFunc(reports, func(a, b axlev1.TenantReport) int { return strings.Compare(a.Name, b.Name) })
	return reports, true
}

func (c *controller) knownTenants() (known []*tenantReport, complete bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, set := range c.sets.List() {
		if m := c.memories[set.Name]; m != nil && m.report != nil {
			known = append(known, m.report)
		} else if set.Spec.Tenant != nil && len(set.Status.Conditions) > 0 && !c.caughtUp {
			return nil, false
		}
	}
	c.caughtUp = true
	return known, true
}

func (c *controller) available(kind int, class tenancy.Class) (names []string) {
	if class.Allowed == nil {
		return nil
	}
	for _, obj := range c.classes[kind]().List() {
		if class.Permits(obj.Name) {
			names = append(names, obj.Name)
		}
	}
	slices.Sort(names)
	return names
}

func (c *controller) vaultAccountsByNamespace() map[string][]string {
	accounts := map[string][]string{}
	for _, account := range c.vaultAccounts().List() {
		accounts[account.Namespace] = append(accounts[account.Namespace], account.Name)
	}
	for namespace, names := range accounts {
		slices.Sort(names)
		accounts[namespace] = names[:min(len(names), maxVaultAccounts)]
	}
	return accounts
}
