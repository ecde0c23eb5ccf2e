apiVersion: agent.open-cluster-management.io/v1
kind: KlusterletAddonConfig
metadata:
  name: {{ quote .Spec.ClusterName }}
  namespace: {{ quote .Spec.ClusterName }}
  annotations:
    siteconfig.open-cluster-management.io/sync-wave: "2"
spec:
  policyController: {enabled: true}
  searchCollector: {enabled: false}
  applicationManager: {enabled: false}
  certPolicyController: {enabled: false}
