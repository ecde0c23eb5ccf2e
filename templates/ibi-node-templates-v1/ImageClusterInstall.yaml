apiVersion: extensions.hive.openshift.io/v1alpha1
kind: ImageClusterInstall
metadata:
  name: {{ quote .Spec.ClusterName }}
  namespace: {{ quote .Spec.ClusterName }}
  annotations:
    siteconfig.open-cluster-management.io/sync-wave: "1"
    velero.io/restore-status: "true"
spec:
  clusterDeploymentRef:
    name: {{ quote .Spec.ClusterName }}
  imageSetRef:
    name: {{ quote .Spec.ClusterImageSetNameRef }}
  bareMetalHostRef: {{ toJson .SpecialVars.Host }}
  hostname: {{ quote .SpecialVars.CurrentNode.HostName }}
  sshKey: {{ quote .Spec.SSHPublicKey }}
  {{- with .Spec.MachineNetwork }}
  machineNetworks: {{ toJson . }}
  {{- end }}
  {{- with .Spec.AdditionalNTPSources }}
  additionalNTPSources: {{ toJson . }}
  {{- end }}
  {{- with .Spec.Proxy }}
  proxy: {{ toJson . }}
  {{- end }}
  {{- with .Spec.CaBundleRef }}
  caBundleRef: {{ toJson . }}
  {{- end }}
  {{- with .Spec.ExtraManifestsRefs }}
  extraManifestsRefs: {{ toJson . }}
  {{- end }}
