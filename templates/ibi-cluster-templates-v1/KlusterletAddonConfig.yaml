apiVersion: agent.open-cluster-management.io/v1
kind: KlusterletAddonConfig
metadata:
  name: {{ quote .Spec.ClusterName }}
  namespace: {{ quote .Spec.ClusterName }}
  annotations:
    siteconfig.open-cluster-management.io/sync-wave: "2"
  labels:
    installer.name: multiclusterhub
    installer.namespace: open-cluster-management
spec:
  clusterName: {{ quote .Spec.ClusterName }}
  clusterNamespace: {{ quote .Spec.ClusterName }}
  policyController: {enabled: true}
  searchCollector: {enabled: false}
  applicationManager: {enabled: true}
  certPolicyController: {enabled: true}
  iamPolicyController: {enabled: true}
