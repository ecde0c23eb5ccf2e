{{- $host := .SpecialVars.Host }}
{{- with .SpecialVars.CurrentNode.NodeNetwork }}
apiVersion: agent-install.openshift.io/v1beta1
kind: NMStateConfig
metadata:
  name: {{ quote $host.Name }}
  namespace: {{ quote $host.Namespace }}
  annotations:
    siteconfig.open-cluster-management.io/sync-wave: "1"
  labels:
    nmstate-label: {{ quote $host.Name }}
spec:
  config: {{ if .NetConfig.Raw }}{{ toJson .NetConfig }}{{ else }}{}{{ end }}
  {{- with .Interfaces }}
  interfaces: {{ toJson . }}
  {{- end }}
{{- end }}
