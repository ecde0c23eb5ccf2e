apiVersion: ran.openshift.io/v1
kind: SiteConfig
metadata:
  name: north
  annotations: {argocd.argoproj.io/sync-wave: 1}
spec:
  baseDomain: example.com
  pullSecretRef: {name: pull-secret}
  clusterImageSetNameRef: openshift-4.16
  sshPublicKey: ssh-ed25519 AAAA
  clusters:
  - clusterName: edge-1
    clusterImageSetNameRef: openshift-4.18
    clusterLabels: {common: True, release: 4.10, group: }
    serviceNetwork: [172.30.0.0/16]
    machineNetwork: [{cidr: 192.0.2.0/24}]
    diskEncryption: {type: tpm2}
    manifestsConfigMapRefs: [{name: own}]
    nodes:
    - hostName: node-1.example.com
      bmcAddress: redfish-virtualmedia://198.51.100.1/redfish/v1/Systems/1
      bmcCredentialsName: {name: bmc}
      bootMACAddress: 02:00:5e:00:00:01
      ironicInspect: enabled
      crSuppression: [NMStateConfig]
      crAnnotations: {add: {BareMetalHost: {example.com/keep: yes}}}
