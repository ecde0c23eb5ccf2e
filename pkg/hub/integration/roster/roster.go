// Package roster says where each tenant's namespaces are, going by what the agents report.
package roster

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	tenantv1beta1 "github.com/axlefleet/axle/apis/tenantoperator/v1beta1"
	"github.com/axlefleet/axle/pkg/tenancy"
)

// Cluster is a managed cluster.
type Cluster struct {
	Name string
	// Local is true of the hub's own.
	Local bool
}

// Namespace is one of a tenant's namespaces on one cluster.
type Namespace struct {
	Cluster Cluster
	Name    string
	// VaultAccounts are the ServiceAccounts that are labelled for access to Vault.
	VaultAccounts []string
}

// Roster is what is known of the tenants' namespaces.
type Roster struct {
	// Namespaces holds each tenant's by cluster and name, less the privileged ones.
	Namespaces map[string][]Namespace
	// Unsure lists the clusters whose report is missing or cut short.
	Unsure []Cluster
}

// WorkName names the ManifestWork that puts a tenant on a cluster.
func WorkName(tenant string) string { return tenancy.WorkName(tenancy.TenantSetName(tenant)) }

// Read gathers the namespaces of one tenant, or of all if only is empty. A cluster is believed only about tenants
// that were sent to it, so that an agent cannot claim another tenant's secrets or applications.
func Read(ctx context.Context, c client.Reader, config *tenantv1beta1.IntegrationConfig, only string) (Roster, error) {
	var clusters clusterv1.ManagedClusterList
	if err := c.List(ctx, &clusters, client.UnsafeDisableDeepCopy); err != nil {
		return Roster{}, fmt.Errorf("listing clusters: %w", err)
	}
	slices.SortFunc(clusters.Items, func(a, b clusterv1.ManagedCluster) int { return cmp.Compare(a.Name, b.Name) })
	r := reading{Roster: Roster{Namespaces: map[string][]Namespace{}}, client: c, only: only}
	privileged := config.Spec.AccessControl.Privileged
	tenancy.DropBadPatterns(&privileged)
	for _, pattern := range privileged.Namespaces {
		r.privileged = append(r.privileged, regexp.MustCompile(pattern))
	}
	for i := range clusters.Items {
		if cluster := &clusters.Items[i]; isMember(cluster) {
			if err := r.add(ctx, Cluster{Name: cluster.Name, Local: isLocal(cluster)}); err != nil {
				return Roster{}, fmt.Errorf("reading the tenants of cluster %s: %w", cluster.Name, err)
			}
		}
	}
	return r.Roster, nil
}

func isMember(cluster *clusterv1.ManagedCluster) bool {
	return cluster.Spec.HubAcceptsClient && cluster.DeletionTimestamp.IsZero()
}

func isLocal(cluster client.Object) bool { return cluster.GetLabels()["local-cluster"] == "true" }

type reading struct {
	Roster
	client     client.Reader
	only       string
	privileged []*regexp.Regexp
}

func (r *reading) add(ctx context.Context, cluster Cluster) error {
	var report axlev1.ClusterReport
	err := r.client.Get(ctx, client.ObjectKey{Namespace: cluster.Name, Name: axlev1.ClusterReportName}, &report, client.UnsafeDisableDeepCopy)
	if client.IgnoreNotFound(err) != nil {
		return err
	}
	if err != nil || report.Truncated {
		r.Unsure = append(r.Unsure, cluster)
	}
	for _, tenant := range report.Tenants {
		if r.only != "" && tenant.Name != r.only {
			continue
		}
		err := r.client.Get(ctx, client.ObjectKey{Namespace: cluster.Name, Name: WorkName(tenant.Name)}, &workv1.ManifestWork{}, client.UnsafeDisableDeepCopy)
		if apierrors.IsNotFound(err) {
			continue
		} else if err != nil {
			return err
		}
		for _, namespace := range tenant.Namespaces {
			if r.admits(namespace.Name) {
				r.Namespaces[tenant.Name] = append(r.Namespaces[tenant.Name], Namespace{Cluster: cluster, Name: namespace.Name, VaultAccounts: namespace.VaultAccounts})
			}
		}
	}
	return nil
}

// admits also refuses what is no namespace's name, which a service might take for a wildcard or a path.
func (r *reading) admits(name string) bool {
	return len(validation.IsDNS1123Label(name)) == 0 && !slices.ContainsFunc(r.privileged, func(p *regexp.Regexp) bool { return p.MatchString(name) })
}
