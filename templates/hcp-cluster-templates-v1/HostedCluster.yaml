apiVersion: hypershift.openshift.io/v1beta1
kind: HostedCluster
metadata:
  name: {{ quote .Spec.ClusterName }}
  namespace: {{ quote .Spec.ClusterName }}
  annotations:
    siteconfig.open-cluster-management.io/sync-wave: "1"
spec:
  infraID: {{ quote .Spec.ClusterName }}
  release:
    image: {{ quote .SpecialVars.ReleaseImage }}
  dns:
    baseDomain: {{ quote .Spec.BaseDomain }}
  pullSecret:
    name: {{ quote .Spec.PullSecretRef.Name }}
  sshKey:
    name: "sshkey-{{ .Spec.ClusterName }}"
  {{- with .Spec.CaBundleRef }}
  additionalTrustBundle: {{ toJson . }}
  {{- end }}
  platform:
    type: Agent
    agent:
      agentNamespace: {{ quote .Spec.ClusterName }}
  networking:
    networkType: {{ quote .Spec.NetworkType }}
    {{- with .Spec.MachineNetwork }}
    machineNetwork: {{ toJson . }}
    {{- end }}
    {{- with .Spec.ClusterNetwork }}
    clusterNetwork: {{ toJson . }}
    {{- end }}
    {{- with .Spec.ServiceNetwork }}
    serviceNetwork: {{ toJson . }}
    {{- end }}
  controllerAvailabilityPolicy: HighlyAvailable
  infrastructureAvailabilityPolicy: HighlyAvailable
  fips: false
  olmCatalogPlacement: management
  configuration:
    operatorhub: {disableAllDefaultSources: true}
  etcd:
    managementType: Managed
    managed:
      storage: {type: PersistentVolume}
  services:
  - {service: APIServer, servicePublishingStrategy: {type: LoadBalancer}}
  {{- range list "OAuthServer" "OIDC" "Konnectivity" "Ignition" }}
  - {service: {{ . }}, servicePublishingStrategy: {type: Route}}
  {{- end }}
