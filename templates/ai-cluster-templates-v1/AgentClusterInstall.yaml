apiVersion: extensions.hive.openshift.io/v1beta1
kind: AgentClusterInstall
metadata:
  name: {{ quote .Spec.ClusterName }}
  namespace: {{ quote .Spec.ClusterName }}
  annotations:
    siteconfig.open-cluster-management.io/sync-wave: "1"
    agent-install.openshift.io/install-config-overrides: {{ quote .SpecialVars.InstallConfigOverrides }}
spec:
  clusterDeploymentRef:
    name: {{ quote .Spec.ClusterName }}
  imageSetRef:
    name: {{ quote .Spec.ClusterImageSetNameRef }}
  holdInstallation: {{ .Spec.HoldInstallation }}
  sshPublicKey: {{ quote .Spec.SSHPublicKey }}
  provisionRequirements:
    controlPlaneAgents: {{ .SpecialVars.ControlPlaneAgents }}
    arbiterAgents: {{ .SpecialVars.ArbiterAgents }}
    workerAgents: {{ .SpecialVars.WorkerAgents }}
  networking:
    {{- if not (or .Spec.MachineNetwork .Spec.ClusterNetwork .Spec.ServiceNetwork) }} {}{{ end }}
    {{- with .Spec.MachineNetwork }}
    machineNetwork: {{ toJson . }}
    {{- end }}
    {{- with .Spec.ClusterNetwork }}
    clusterNetwork: {{ toJson . }}
    {{- end }}
    {{- with .Spec.ServiceNetwork }}
    serviceNetwork:
    {{- range . }}
    - {{ quote .CIDR }}
    {{- end }}
    {{- end }}
  {{- with .Spec.ApiVIPs }}
  apiVIPs: {{ toJson . }}
  {{- end }}
  {{- with .Spec.IngressVIPs }}
  ingressVIPs: {{ toJson . }}
  {{- end }}
  {{- with .Spec.PlatformType }}
  platformType: {{ toJson . }}
  {{- end }}
  {{- with .Spec.Proxy }}
  proxy: {{ toJson . }}
  {{- end }}
  {{- with .Spec.ExtraManifestsRefs }}
  manifestsConfigMapRefs: {{ toJson . }}
  {{- end }}
  {{- with .Spec.DiskEncryption }}
  {{- if has .Type (list "nbde" "tang") }}
  diskEncryption: {enableOn: all, mode: tang, tangServers: {{ toJson .Tang | quote }}}
  {{- else if has .Type (list "tpm2" "tpmv2") }}
  diskEncryption: {enableOn: all, mode: tpmv2}
  {{- end }}
  {{- end }}
