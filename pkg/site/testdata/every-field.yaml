apiVersion: siteconfig.open-cluster-management.io/v1alpha1
kind: ClusterInstance
metadata: {name: edge, namespace: edge}
spec:
  clusterName: edge
  baseDomain: example.com
  clusterImageSetNameRef: release
  pullSecretRef: {name: pull}
  sshPublicKey: ssh-ed25519 AAAA
  clusterType: SNO
  platformType: BareMetal
  cpuArchitecture: x86_64
  cpuPartitioningMode: AllNodes
  holdInstallation: true
  apiVIPs: [192.0.2.5]
  ingressVIPs: [192.0.2.6]
  machineNetwork: [{cidr: 192.0.2.0/24}]
  clusterNetwork: [{cidr: 10.128.0.0/14, hostPrefix: 23}]
  serviceNetwork: [{cidr: 172.30.0.0/16}]
  networkType: OVNKubernetes
  additionalNTPSources: [clock.example.com]
  proxy: {httpProxy: "http://proxy.example.com", httpsProxy: "http://proxy.example.com", noProxy: example.com}
  installConfigOverrides: '{"networking": {"networkType": "Other", "mtu": 9007199254740993}}'
  ignitionConfigOverride: '{"ignition": {}}'
  diskEncryption: {type: nbde, tang: [{url: "http://tang.example.com", thumbprint: abc}]}
  caBundleRef: {name: ca}
  extraManifestsRefs: [{name: extra}]
  extraLabels: {ManagedCluster: {tier: edge, vendor: mine}, BareMetalHost: {from: cluster}}
  extraAnnotations: {ManagedCluster: {note: a}}
  suppressedManifests: [KlusterletAddonConfig]
  pruneManifests: [{apiVersion: hive.openshift.io/v1, kind: ClusterDeployment}]
  templateRefs: [{name: ai-cluster-templates-v1, namespace: open-cluster-management}]
  reinstall: {generation: one, preservationMode: All}
  nodes:
  - hostName: one.example.com
    role: master
    hostRef: {name: host, namespace: hosts}
    bmcAddress: redfish://bmc.example.com/1
    bmcCredentialsName: {name: bmc}
    bootMACAddress: "02:00:00:00:00:01"
    bootMode: UEFISecureBoot
    automatedCleaningMode: metadata
    cpuArchitecture: aarch64
    ironicInspect: disabled
    rootDeviceHints:
      {deviceName: /dev/sda, hctl: "0:0:0:0", minSizeGigabytes: 100, model: m, rotational: false, serialNumber: s, vendor: v,
       wwn: w, wwnVendorExtension: e, wwnWithExtension: we}
    nodeNetwork:
      interfaces: [{name: eno1, macAddress: "02:00:00:00:00:01"}]
      config: {interfaces: [{name: eno1, ipv4: {enabled: true, address: [{ip: 192.0.2.10, prefix-length: 24}]}}]}
    nodeLabels: {rack: a}
    installerArgs: '["--copy-network"]'
    ignitionConfigOverride: '{"ignition": {}}'
    extraLabels: {BareMetalHost: {own: node}}
    extraAnnotations: {BareMetalHost: {note: b}}
    suppressedManifests: [NMStateConfig]
    pruneManifests: [{apiVersion: agent-install.openshift.io/v1beta1, kind: InfraEnv}]
    templateRefs: [{name: ai-node-templates-v1, namespace: open-cluster-management}]
  - hostName: two.example.com
    role: worker
    bmcAddress: redfish://bmc.example.com/2
    bmcCredentialsName: {name: bmc}
    bootMACAddress: "02:00:00:00:00:02"
    templateRefs: [{name: ai-node-templates-v1, namespace: open-cluster-management}]
