package faults

import (
	"fmt"
	"strings"
)

// site is a ClusterInstance of one node, and perhaps a worker.
type site struct {
	name   string
	number int
	// spoke is true of the two that have a cluster behind them, and are never deleted.
	spoke bool
	// rack is an annotation of its first host.
	rack string
	// listsWorker says that the spec has a worker, and hasWorker that its host exists, which outlasts the entry.
	listsWorker, hasWorker bool
	// installed and workerSeen say what the last checkpoint saw. Until it is installed, a site refuses edits.
	installed, workerSeen bool
}

func (f *fleet) changeSites() {
	s := pick(f.random, f.sites)
	switch roll := f.random.IntN(4); {
	case roll < 2 && len(f.sites) < len(f.spokes)+crowd && len(f.vacated) < crowd:
		f.addSite(&site{name: fmt.Sprintf("kiosk%04d", f.next())})
	case !s.spoke && (roll < 3 || !s.installed):
		f.rules.permit(anywhere, s.name)
		f.remove(f.hub, "%s", s.manifest())
		f.sites, f.vacated = without(f.sites, s), append(f.vacated, s.name)
		f.logf("site %s is deleted", s.name)
	default:
		s.rack = fmt.Sprint("r", f.next())
		s.listsWorker, s.hasWorker = !s.workerSeen, true
		f.apply(f.hub, "%s", s.manifest())
		f.logf("site %s moves to rack %s; lists a worker: %t", s.name, s.rack, s.listsWorker)
	}
}

func (f *fleet) addSite(s *site) {
	s.number, s.rack, s.installed = f.next(), "r0", s.spoke
	f.sites = append(f.sites, s)
	f.apply(f.hub, `
{apiVersion: v1, kind: Namespace, metadata: {name: %[1]s}}
---
{apiVersion: v1, kind: Secret, metadata: {name: pull, namespace: %[1]s}, stringData: {token: %[2]s}}
---
{apiVersion: v1, kind: Secret, metadata: {name: bmc, namespace: %[1]s}, stringData: {username: root, password: %[2]s}}
---
%[3]s`, s.name, secret, s.manifest())
	f.logf("site %s is added", s.name)
}

func (s *site) manifest() string {
	marks := `extraAnnotations: {ManagedCluster: {import.open-cluster-management.io/disable-auto-import: ""}}`
	if s.spoke {
		marks = `extraLabels: {ManagedCluster: {spoke: "yes"}}`
	}
	nodes := []string{s.node(0, "master", s.rack)}
	if s.listsWorker {
		nodes = append(nodes, s.node(1, "worker", "r0"))
	}
	return fmt.Sprintf(`
{apiVersion: siteconfig.open-cluster-management.io/v1alpha1, kind: ClusterInstance, metadata: {name: %[1]s, namespace: %[1]s},
 spec: {clusterName: %[1]s, clusterType: SNO, baseDomain: example.com, clusterImageSetNameRef: release, pullSecretRef: {name: pull}, %[2]s,
        templateRefs: [{name: ai-cluster-templates-v1, namespace: open-cluster-management}], nodes: [%[3]s]}}`, s.name, marks, strings.Join(nodes, ","))
}

func (s *site) host(i int) string { return fmt.Sprintf("node%d.%s.example.com", i, s.name) }

func (s *site) node(i int, role, rack string) string {
	return fmt.Sprintf(`
 {hostName: %[1]s, role: %[2]s, bmcAddress: "redfish://bmc.%[1]s/redfish/v1/Systems/1", bmcCredentialsName: {name: bmc},
  bootMACAddress: "02:00:00:%02[3]x:%02[4]x:%02[5]x", extraAnnotations: {BareMetalHost: {rack: %[6]s}},
  templateRefs: [{name: ai-node-templates-v1, namespace: open-cluster-management}]}`, s.host(i), role, byte(s.number>>8), byte(s.number), i, rack)
}

func (s *site) expect(want facts) {
	want.set(hub, "ClusterInstance", s.name, s.name, "Provisioned")
	want.set(hub, "ClusterDeployment", s.name, s.name, "")
	want.set(hub, "BareMetalHost", s.name, s.host(0), s.rack)
	if s.hasWorker {
		want.set(hub, "BareMetalHost", s.name, s.host(1), "r0")
	}
	want.set(hub, "ManagedCluster", "", s.name, "")
	if s.spoke {
		want.set(hub, "ManagedCluster", "", s.name, "Available")
	}
}
