# A single-node site, with what it refers to. The addresses and credentials are placeholders.
apiVersion: v1
kind: Namespace
metadata:
  name: edge-1
---
apiVersion: hive.openshift.io/v1
kind: ClusterImageSet
metadata:
  name: openshift-4.18
spec:
  releaseImage: registry.example.com/ocp-release:4.18.0-x86_64
---
apiVersion: v1
kind: Secret
metadata:
  name: pull-secret
  namespace: edge-1
type: kubernetes.io/dockerconfigjson
stringData:
  .dockerconfigjson: '{"auths":{}}'
---
apiVersion: v1
kind: Secret
metadata:
  name: bmc
  namespace: edge-1
stringData:
  username: placeholder
  password: placeholder
---
apiVersion: siteconfig.open-cluster-management.io/v1alpha1
kind: ClusterInstance
metadata:
  name: edge-1
  namespace: edge-1
spec:
  clusterName: edge-1
  clusterType: SNO
  baseDomain: example.com
  clusterImageSetNameRef: openshift-4.18
  pullSecretRef:
    name: pull-secret
  machineNetwork:
  - cidr: 192.0.2.0/24
  extraLabels:
    ManagedCluster:
      role: store
  templateRefs:
  - name: ai-cluster-templates-v1
    namespace: open-cluster-management
  nodes:
  - hostName: node1.edge-1.example.com
    bmcAddress: redfish-virtualmedia://bmc.edge-1.example.com/redfish/v1/Systems/1
    bmcCredentialsName:
      name: bmc
    bootMACAddress: 02:ed:9e:00:00:01
    templateRefs:
    - name: ai-node-templates-v1
      namespace: open-cluster-management
