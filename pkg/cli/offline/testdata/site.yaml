apiVersion: siteconfig.open-cluster-management.io/v1alpha1
kind: ClusterInstance
metadata:
  name: edge-1
  namespace: edge-1
spec:
  clusterName: edge-1
  baseDomain: example.com
  clusterImageSetNameRef: openshift-4.18
  pullSecretRef: {name: pull-secret}
  machineNetwork: [{cidr: 192.0.2.0/24}]
  serviceNetwork: [{cidr: 172.30.0.0/16}]
  installConfigOverrides: '{"fips": true}'
  extraLabels:
    ManagedCluster:
      release: "4.10"
  templateRefs: [{name: ai-cluster-templates-v1, namespace: open-cluster-management}]
  nodes:
  - hostName: node-1.example.com
    bmcAddress: redfish-virtualmedia://198.51.100.1/redfish/v1/Systems/1
    bmcCredentialsName: {name: bmc}
    bootMACAddress: 02:00:5e:00:00:01
    bootMode: UEFI
    templateRefs: [{name: ai-node-templates-v1, namespace: open-cluster-management}]
    nodeNetwork:
      interfaces: [{name: eno1, macAddress: 02:00:5e:00:00:01}]
      config:
        interfaces:
        - name: eno1
          type: ethernet
          state: up
          ipv4: {enabled: true, address: [{ip: 192.0.2.10, prefix-length: 24}]}
