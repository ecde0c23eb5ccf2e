apiVersion: hive.openshift.io/v1
kind: ClusterDeployment
metadata:
  name: {{ quote .Spec.ClusterName }}
  namespace: {{ quote .Spec.ClusterName }}
  annotations:
    siteconfig.open-cluster-management.io/sync-wave: "1"
spec:
  clusterName: {{ quote .Spec.ClusterName }}
  baseDomain: {{ quote .Spec.BaseDomain }}
  pullSecretRef:
    name: {{ quote .Spec.PullSecretRef.Name }}
  clusterInstallRef:
    group: extensions.hive.openshift.io
    version: v1beta1
    kind: AgentClusterInstall
    name: {{ quote .Spec.ClusterName }}
  platform:
    agentBareMetal:
      agentSelector:
        matchLabels:
          cluster-name: {{ quote .Spec.ClusterName }}
