{{- $host := .SpecialVars.Host }}
apiVersion: agent-install.openshift.io/v1beta1
kind: InfraEnv
metadata:
  name: {{ quote $host.Name }}
  namespace: {{ quote $host.Namespace }}
  annotations:
    siteconfig.open-cluster-management.io/sync-wave: "1"
spec:
  {{- if ne .Spec.ClusterType "HostedControlPlane" }}
  clusterRef:
    name: {{ quote .Spec.ClusterName }}
    namespace: {{ quote .Spec.ClusterName }}
  {{- end }}
  pullSecretRef:
    name: {{ quote .Spec.PullSecretRef.Name }}
  sshAuthorizedKey: {{ quote .Spec.SSHPublicKey }}
  ignitionConfigOverride: {{ quote .Spec.IgnitionConfigOverride }}
  nmStateConfigLabelSelector:
    matchLabels:
      nmstate-label: {{ quote $host.Name }}
  {{- with .SpecialVars.CPUArchitecture }}
  cpuArchitecture: {{ toJson . }}
  {{- end }}
  {{- with .Spec.AdditionalNTPSources }}
  additionalNTPSources: {{ toJson . }}
  {{- end }}
  {{- with .Spec.Proxy }}
  proxy: {{ toJson . }}
  {{- end }}
