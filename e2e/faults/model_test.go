package faults

import (
	"fmt"
	"slices"
)

// crowd bounds the sites and tenants that come and go, so that a fleet without leaks needs no more memory as it ages.
const crowd = 3

// model is what the user has asked for.
type model struct {
	applications []*application
	sites        []*site
	tenants      []*tenant
	// vacated are the namespaces of deleted sites, which the user removes once the sites are gone.
	vacated []string
	// serial makes each name and revision new.
	serial int
}

// facts describes a fleet: the state of each object, by "cluster Kind namespace/name".
type facts map[string]string

func (s facts) set(cluster, kind, namespace, name, state string) {
	s[fmt.Sprintf("%s %s %s/%s", cluster, kind, namespace, name)] = state
}

func (m *model) expected() facts {
	want := facts{}
	for _, a := range m.applications {
		a.expect(want)
	}
	for _, s := range m.sites {
		s.expect(want)
	}
	for _, t := range m.tenants {
		t.expect(want)
	}
	return want
}

func (m *model) next() int {
	m.serial++
	return m.serial
}

func (f *fleet) populate() {
	f.apply(f.hub, `
{apiVersion: hive.openshift.io/v1, kind: ClusterImageSet, metadata: {name: release}, spec: {releaseImage: "registry.example.com/ocp-release:4.18.0-x86_64"}}
---
{apiVersion: tenantoperator.stakater.com/v1beta1, kind: Quota, metadata: {name: small}, spec: {resourcequota: {hard: {pods: "20"}}}}`)
	for _, c := range f.spokes {
		f.addSite(&site{name: c.name, spoke: true})
	}
	f.setLeases(shortLease)
	f.place("tenancy", "spoke")
	f.addApplications()
	f.addTenant()
}

// Five missed renewals take a cluster offline. With shortLease the longer faults do that; with longLease a slow restart does not.
const shortLease, longLease = 3, 60

func (f *fleet) setLeases(seconds int) {
	for _, c := range f.spokes {
		f.patch(f.hub, fmt.Sprintf(`{"spec": {"leaseDurationSeconds": %d}}`, seconds), managedCluster, c.name)
	}
}

// place makes a namespace with a Placement of the same name, for the clusters that have a label.
func (f *fleet) place(namespace, label string) {
	f.apply(f.hub, `
{apiVersion: v1, kind: Namespace, metadata: {name: %[1]s}}
---
{apiVersion: cluster.open-cluster-management.io/v1beta2, kind: ManagedClusterSetBinding, metadata: {name: global, namespace: %[1]s}, spec: {clusterSet: global}}
---
{apiVersion: cluster.open-cluster-management.io/v1beta1, kind: Placement, metadata: {name: %[1]s, namespace: %[1]s},
 spec: {predicates: [{requiredClusterSelector: {labelSelector: {matchLabels: {%[2]s: "yes"}}}}]}}`, namespace, label)
}

// change makes one change, to the model and to the fleet.
func (f *fleet) change() {
	f.changes++
	a := pick(f.random, f.applications)
	switch roll := f.random.IntN(100); {
	case roll < 30:
		f.release(a)
	case roll < 42:
		f.spoil(a)
	case roll < 60:
		f.relabel(a)
	case roll < 66:
		f.tamper(a)
	case roll < 83:
		f.changeSites()
	default:
		f.changeTenants()
	}
}

func without[T comparable](items []T, item T) []T {
	return slices.DeleteFunc(items, func(other T) bool { return other == item })
}
