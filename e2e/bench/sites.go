package main

import (
	"context"
	"fmt"
	"hash/crc32"
)

const siteAPI = "siteconfig.open-cluster-management.io/v1alpha1"

const sitePrerequisites = `
{apiVersion: v1, kind: Namespace, metadata: {name: %[1]s}}
---
{apiVersion: v1, kind: Secret, metadata: {namespace: %[1]s, name: pull}}
---
{apiVersion: v1, kind: Secret, metadata: {namespace: %[1]s, name: bmc}}`

const singleNodeSite = `
apiVersion: ` + siteAPI + `
kind: ClusterInstance
metadata: {namespace: %[1]s, name: %[1]s}
spec:
  clusterName: %[1]s
  clusterType: SNO
  clusterImageSetNameRef: bench
  baseDomain: bench.example.com
  pullSecretRef: {name: pull}
  machineNetwork: [{cidr: "2001:db8:%[2]x:%[3]x::/64"}]
  templateRefs: [{namespace: open-cluster-management, name: ai-cluster-templates-v1}]
  nodes:
  - hostName: %[1]s.bench.example.com
    bootMACAddress: %[4]q
    bmcAddress: redfish://%[1]s.bmc.example.com/redfish/v1/Systems/1
    bmcCredentialsName: {name: bmc}
    bootMode: UEFI
    automatedCleaningMode: disabled
    templateRefs: [{namespace: open-cluster-management, name: ai-node-templates-v1}]
    nodeNetwork:
      interfaces: [{name: uplink, macAddress: %[4]q}]
      config:
        interfaces:
        - name: uplink
          type: ethernet
          ipv6: {enabled: true, address: [{ip: "2001:db8:%[2]x:%[3]x::10", prefix-length: 64}]}`

// site has addresses of its own, among the runs on one hub too.
func (b *bench) site(i int) string {
	run := uint16(crc32.ChecksumIEEE([]byte(b.prefix)))
	mac := fmt.Sprintf("02:be:%02x:%02x:%02x:%02x", run>>8, run&0xff, i>>8, i&0xff)
	return fmt.Sprintf(singleNodeSite, b.name(i), run, i, mac)
}

// sites takes n single-node sites to RenderedTemplatesApplied.
func (b *bench) sites(ctx context.Context) error {
	err := b.hub.apply(ctx, `{apiVersion: hive.openshift.io/v1, kind: ClusterImageSet, metadata: {name: bench}, spec: {releaseImage: registry.example.com/release}}`)
	if err != nil {
		return err
	}
	if err := inParallel(b.n, func(i int) error { return b.hub.apply(ctx, sitePrerequisites, b.name(i)) }); err != nil {
		return err
	}
	floor, err := b.siteFloor(ctx)
	if err != nil {
		return err
	}
	return b.measure(ctx, trial{
		label: "sites", on: b.hub, apiVersion: siteAPI, kind: "ClusterInstance", requests: b.n, results: b.n, done: holds("RenderedTemplatesApplied"),
		start: func(i int) error { return b.hub.apply(ctx, "%s", b.site(i)) }, floor: floor,
	})
}

// deleteSite deletes the first n of those sites.
func (b *bench) deleteSite(ctx context.Context) error {
	return b.measure(ctx, trial{
		label: "delete-site", on: b.hub, apiVersion: siteAPI, kind: "ClusterInstance", requests: b.n, results: b.n,
		start: func(i int) error {
			site := fmt.Sprintf(`{apiVersion: %s, kind: ClusterInstance, metadata: {namespace: %s, name: %[2]s}}`, siteAPI, b.name(i))
			return eachObject(site, func(obj object) error { return b.hub.Delete(ctx, obj) })
		},
	})
}
