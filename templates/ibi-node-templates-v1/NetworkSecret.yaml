{{- $host := .SpecialVars.Host }}
{{- with .SpecialVars.CurrentNode.NodeNetwork }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ quote $host.Name }}
  namespace: {{ quote $host.Namespace }}
  annotations:
    siteconfig.open-cluster-management.io/sync-wave: "1"
type: Opaque
data:
  nmstate: {{ toYaml .NetConfig | b64enc | quote }}
{{- end }}
