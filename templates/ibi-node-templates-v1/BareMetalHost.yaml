{{- $node := .SpecialVars.CurrentNode }}
{{- $host := .SpecialVars.Host }}
apiVersion: metal3.io/v1alpha1
kind: BareMetalHost
metadata:
  name: {{ quote $host.Name }}
  namespace: {{ quote $host.Namespace }}
  annotations:
    siteconfig.open-cluster-management.io/sync-wave: "1"
    inspect.metal3.io: {{ quote $node.IronicInspect }}
  labels:
    cluster.open-cluster-management.io/backup: cluster-activation
spec:
  online: false
  externallyProvisioned: true
  bmc:
    address: {{ quote $node.BmcAddress }}
    credentialsName: {{ quote $node.BmcCredentialsName.Name }}
    disableCertificateVerification: true
  bootMACAddress: {{ quote $node.BootMACAddress }}
  bootMode: {{ quote $node.BootMode }}
  automatedCleaningMode: {{ quote $node.AutomatedCleaningMode }}
  {{- with $node.RootDeviceHints }}
  rootDeviceHints: {{ toJson . }}
  {{- end }}
  {{- with $node.CPUArchitecture }}
  architecture: {{ toJson . }}
  {{- end }}
  {{- if $node.NodeNetwork }}
  preprovisioningNetworkDataName: {{ quote $host.Name }}
  {{- end }}
