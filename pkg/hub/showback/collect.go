package showback

import (
	"cmp"
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/validation"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	axlev1alpha1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/showback"
	"github.com/axlefleet/axle/pkg/showback/ledger"
)

const (
	// catchUp is how far back a meter is read after an outage: Prometheus' default retention.
	catchUp = 7 * 24 * time.Hour
	// meterLag is how long an hour is asked for again, since some clusters' samples arrive late.
	meterLag = 15 * time.Minute
	// hoursPerPass bounds the work of catching up.
	hoursPerPass = 24
)

// ownNames are what a meter calls the cluster that it runs in when nobody has named it.
var ownNames = []string{"", "default-cluster", "cluster-one"}

// fleet is the clusters that have tenants, and their agents' reports.
type fleet struct {
	reports map[string]*axlev1alpha1.ClusterReport
	// online has every managed cluster, and tenantless those that say that they have no tenant.
	online, tenantless map[string]bool
	// hub is the name of the hub's own cluster.
	hub string
}

func observe(ctx context.Context, c client.Reader) (fleet, error) {
	f := fleet{reports: map[string]*axlev1alpha1.ClusterReport{}, online: map[string]bool{}, tenantless: map[string]bool{}}
	var clusters clusterv1.ManagedClusterList
	var reports axlev1alpha1.ClusterReportList
	if err := cmp.Or(c.List(ctx, &clusters, client.UnsafeDisableDeepCopy), c.List(ctx, &reports, client.UnsafeDisableDeepCopy)); err != nil {
		return f, err
	}
	for _, cluster := range clusters.Items {
		f.online[cluster.Name] = meta.IsStatusConditionTrue(cluster.Status.Conditions, clusterv1.ManagedClusterConditionAvailable)
		if cluster.Labels["local-cluster"] == "true" {
			f.hub = cluster.Name
		}
	}
	for i, report := range reports.Items {
		f.tenantless[report.Namespace] = len(report.Tenants) == 0
		if _, managed := f.online[report.Namespace]; managed && len(report.Tenants) > 0 {
			f.reports[report.Namespace] = &reports.Items[i]
		}
	}
	return f, nil
}

// entry books a cost an hour to each of a cluster's tenant namespaces.
// An agent writes the names, so one that Kubernetes would not allow is left out, and none needs quoting in a table or spreadsheet.
func (f fleet) entry(cluster string, from, to time.Time, rate func(axlev1alpha1.NamespaceReport) showback.Amounts) ledger.Entry {
	entry := ledger.Entry{Cluster: cluster, From: from, To: to, Rates: map[showback.Account]showback.Amounts{}}
	for _, tenant := range f.reports[cluster].Tenants {
		for _, namespace := range tenant.Namespaces {
			if len(validation.IsDNS1123Subdomain(tenant.Name))+len(validation.IsDNS1123Label(namespace.Name)) == 0 {
				entry.Rates[showback.Account{Cluster: cluster, Tenant: tenant.Name, Namespace: namespace.Name}] = rate(namespace)
			}
		}
	}
	return entry
}

// bookRequests charges the step that ends at now by what is requested, on each online cluster that no meter covers.
func (f fleet) bookRequests(ctx context.Context, books *ledger.Ledger, now time.Time, prices showback.Amounts, metering bool) error {
	booked, err := books.Clusters(ctx)
	if err != nil {
		return err
	}
	for name, cluster := range booked {
		if _, managed := f.online[name]; (!managed || f.tenantless[name]) && cluster.Pace > 0 {
			if err := books.Retire(ctx, name); err != nil {
				return err
			}
		}
	}
	var entries []ledger.Entry
	for name := range f.reports {
		if metered := metering && booked[name].Pace == time.Hour; f.online[name] && !metered {
			entries = append(entries, f.entry(name, now.Add(-showback.Step), now, func(namespace axlev1alpha1.NamespaceReport) showback.Amounts {
				return showback.Requested(namespace.Requests).Mul(prices)
			}))
		}
	}
	return books.Book(ctx, entries...)
}

// firstUnread is the end of the earliest hour that a meter could still add to the books.
func firstUnread(ctx context.Context, books *ledger.Ledger, now time.Time) (time.Time, error) {
	booked, err := books.Clusters(ctx)
	ends := []time.Time{now.Truncate(time.Hour)}
	for _, cluster := range booked {
		if cluster.Pace == time.Hour && now.Sub(cluster.KnownUntil) < catchUp {
			ends = append(ends, cluster.KnownUntil.Add(time.Hour))
		}
	}
	return slices.MinFunc(ends, time.Time.Compare), err
}

// metered turns an hour's reading into entries.
func (f fleet) metered(read reading, end time.Time) []ledger.Entry {
	var entries []ledger.Entry
	for name, costs := range read {
		if _, managed := f.online[name]; !managed && slices.Contains(ownNames, name) {
			name = f.hub
		}
		if f.reports[name] != nil {
			entries = append(entries, f.entry(name, end.Add(-time.Hour), end, func(namespace axlev1alpha1.NamespaceReport) showback.Amounts {
				return costs[namespace.Name]
			}))
		}
	}
	return entries
}
