{{- $node := .SpecialVars.CurrentNode }}
{{- $host := .SpecialVars.Host }}
apiVersion: metal3.io/v1alpha1
kind: BareMetalHost
metadata:
  name: {{ quote $host.Name }}
  namespace: {{ quote $host.Namespace }}
  annotations:
    siteconfig.open-cluster-management.io/sync-wave: "3"
    inspect.metal3.io: {{ quote $node.IronicInspect }}
    bmac.agent-install.openshift.io/hostname: {{ quote $node.HostName }}
    bmac.agent-install.openshift.io/role: {{ quote $node.Role }}
    {{- with $node.InstallerArgs }}
    bmac.agent-install.openshift.io/installer-args: {{ quote . }}
    {{- end }}
    {{- with $node.IgnitionConfigOverride }}
    bmac.agent-install.openshift.io/ignition-config-overrides: {{ quote . }}
    {{- end }}
    {{- range $key, $value := $node.NodeLabels }}
    "bmac.agent-install.openshift.io.node-label.{{ $key }}": {{ quote $value }}
    {{- end }}
  labels:
    infraenvs.agent-install.openshift.io: {{ quote $host.Name }}
    {{- if ne .Spec.ClusterType "HostedControlPlane" }}
    cluster.open-cluster-management.io/backup: cluster-activation
    {{- end }}
spec:
  online: true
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
  {{- with .SpecialVars.CPUArchitecture }}
  architecture: {{ toJson . }}
  {{- end }}
