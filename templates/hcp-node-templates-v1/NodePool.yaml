{{- $node := .SpecialVars.CurrentNode }}
{{- $host := .SpecialVars.Host }}
apiVersion: hypershift.openshift.io/v1beta1
kind: NodePool
metadata:
  name: {{ quote $host.Name }}
  namespace: {{ quote $host.Namespace }}
  annotations:
    siteconfig.open-cluster-management.io/sync-wave: "2"
spec:
  clusterName: {{ quote .Spec.ClusterName }}
  replicas: 1
  release:
    image: {{ quote .SpecialVars.ReleaseImage }}
  management:
    autoRepair: true
    upgradeType: InPlace
    inPlace: {maxUnavailable: 100%}
  platform:
    type: Agent
    agent:
      agentLabelSelector:
        matchLabels:
          agent-install.openshift.io/bmh: {{ quote $host.Name }}
  tuningConfig:
  - name: "performanceprofile-{{ $host.Name }}"
  config:
  - name: "machineconfigs-{{ $host.Name }}"
  {{- with $node.NodeLabels }}
  nodeLabels: {{ toJson . }}
  {{- end }}
