---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: clusterinstances.siteconfig.open-cluster-management.io
spec:
  group: siteconfig.open-cluster-management.io
  names:
    kind: ClusterInstance
    listKind: ClusterInstanceList
    plural: clusterinstances
    singular: clusterinstance
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.paused.timeSet
      name: Paused
      type: date
    - jsonPath: .status.conditions[?(@.type=='Provisioned')].reason
      name: ProvisionStatus
      type: string
    - jsonPath: .status.conditions[?(@.type=='Provisioned')].message
      name: ProvisionDetails
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: 'ClusterInstance describes a site: one cluster and the hosts
          to install it on.'
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: Spec is the site to install.
            properties:
              additionalNTPSources:
                description: AdditionalNTPSources are time servers for every host,
                  besides those from DHCP.
                items:
                  type: string
                type: array
              apiVIPs:
                description: ApiVIPs are the virtual addresses of the API server,
                  at most one for each IP family.
                items:
                  type: string
                maxItems: 2
                type: array
              baseDomain:
                description: BaseDomain is the DNS domain under which the cluster's
                  name lies.
                type: string
              caBundleRef:
                description: CaBundleRef names a ConfigMap of certificates to trust,
                  for image-based and hosted sites.
                properties:
                  name:
                    default: ""
                    description: |-
                      Name of the referent.
                      This field is effectively required, but due to backwards compatibility is
                      allowed to be empty. Instances of this type with an empty value here are
                      almost certainly wrong.
                      More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names
                    type: string
                type: object
                x-kubernetes-map-type: atomic
              clusterImageSetNameRef:
                description: ClusterImageSetNameRef names the ClusterImageSet of the
                  release to install. It may change on an installed site.
                type: string
              clusterName:
                description: ClusterName names the cluster, its ManagedCluster and
                  the namespace of its objects.
                type: string
              clusterNetwork:
                description: ClusterNetwork lists the address pools of pods.
                items:
                  description: ClusterNetwork is a range of pod addresses.
                  properties:
                    cidr:
                      description: CIDR is the range, such as 10.128.0.0/14.
                      type: string
                    hostPrefix:
                      description: HostPrefix is the prefix length of each node's
                        share.
                      format: int32
                      type: integer
                  required:
                  - cidr
                  type: object
                type: array
              clusterType:
                description: ClusterType is the shape of the control plane. Unset,
                  it follows from the nodes.
                enum:
                - SNO
                - HighlyAvailable
                - HostedControlPlane
                - HighlyAvailableArbiter
                type: string
              cpuArchitecture:
                default: x86_64
                description: CPUArchitecture is that of every node that names none.
                  With "multi" each node names its own.
                enum:
                - x86_64
                - aarch64
                - multi
                type: string
              cpuPartitioningMode:
                default: None
                description: CPUPartitioning set to AllNodes prepares the cluster
                  for workload partitioning.
                enum:
                - None
                - AllNodes
                type: string
              diskEncryption:
                description: DiskEncryption encrypts the installation disk of every
                  node, with the Assisted Installer.
                properties:
                  tang:
                    description: Tang lists the key servers of type nbde.
                    items:
                      description: TangServer is a network key server.
                      properties:
                        thumbprint:
                          description: Thumbprint identifies the server's signing
                            key.
                          type: string
                        url:
                          description: URL is where the server listens.
                          type: string
                      type: object
                    type: array
                  type:
                    default: none
                    description: Type is none, tpm2 (or tpmv2), or nbde (or tang).
                    type: string
                type: object
              extraAnnotations:
                additionalProperties:
                  additionalProperties:
                    type: string
                  type: object
                description: ExtraAnnotations maps a rendered kind to annotations
                  to add, as extraLabels does. It may change on an installed site.
                type: object
              extraLabels:
                additionalProperties:
                  additionalProperties:
                    type: string
                  type: object
                description: |-
                  ExtraLabels maps a rendered kind to labels to add. A key that the template sets wins, and a node's map
                  for a kind replaces the cluster's. It may change on an installed site.
                type: object
              extraManifestsRefs:
                description: ExtraManifestsRefs name ConfigMaps of manifests that
                  the installer applies to the new cluster.
                items:
                  description: |-
                    LocalObjectReference contains enough information to let you locate the
                    referenced object inside the same namespace.
                  properties:
                    name:
                      default: ""
                      description: |-
                        Name of the referent.
                        This field is effectively required, but due to backwards compatibility is
                        allowed to be empty. Instances of this type with an empty value here are
                        almost certainly wrong.
                        More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names
                      type: string
                  type: object
                  x-kubernetes-map-type: atomic
                type: array
              holdInstallation:
                default: false
                description: |-
                  HoldInstallation lets the Assisted Installer discover and check the hosts, but not install.
                  It may go from true to false, never back.
                type: boolean
              ignitionConfigOverride:
                description: IgnitionConfigOverride is Ignition JSON for the discovery
                  image.
                type: string
              ingressVIPs:
                description: IngressVIPs are the virtual addresses of the ingress,
                  at most one for each IP family.
                items:
                  type: string
                maxItems: 2
                type: array
              installConfigOverrides:
                description: InstallConfigOverrides is a JSON object to merge into
                  install-config.yaml.
                type: string
              machineNetwork:
                description: MachineNetwork lists the networks that the hosts are
                  on.
                items:
                  description: Network is a range of addresses.
                  properties:
                    cidr:
                      description: CIDR is the range, such as 192.0.2.0/24.
                      type: string
                  required:
                  - cidr
                  type: object
                type: array
              networkType:
                default: OVNKubernetes
                description: NetworkType is the network plugin. It wins over one named
                  in installConfigOverrides.
                enum:
                - OpenShiftSDN
                - OVNKubernetes
                type: string
              nodes:
                description: Nodes are the hosts. On an installed site they may be
                  added, removed and reordered.
                items:
                  description: NodeSpec is one host of a site.
                  properties:
                    automatedCleaningMode:
                      default: disabled
                      description: AutomatedCleaningMode set to "metadata" clears
                        the partition tables before and after use.
                      enum:
                      - metadata
                      - disabled
                      type: string
                    bmcAddress:
                      description: BmcAddress is the URL of the host's management
                        controller. It may change with a reinstall.
                      type: string
                    bmcCredentialsName:
                      description: BmcCredentialsName names the Secret with that controller's
                        username and password.
                      properties:
                        name:
                          description: Name is the Secret's name.
                          type: string
                      required:
                      - name
                      type: object
                    bootMACAddress:
                      description: BootMACAddress is the address of the interface
                        that the host boots from. It may change with a reinstall.
                      pattern: '[0-9a-fA-F]{2}(:[0-9a-fA-F]{2}){5}'
                      type: string
                    bootMode:
                      default: UEFI
                      description: BootMode is how the firmware starts the host.
                      enum:
                      - UEFI
                      - UEFISecureBoot
                      - legacy
                      type: string
                    cpuArchitecture:
                      description: CPUArchitecture overrides the cluster's.
                      enum:
                      - x86_64
                      - aarch64
                      type: string
                    extraAnnotations:
                      additionalProperties:
                        additionalProperties:
                          type: string
                        type: object
                      description: ExtraAnnotations maps a rendered kind to annotations
                        to add, as extraLabels does. It may change on an installed
                        site.
                      type: object
                    extraLabels:
                      additionalProperties:
                        additionalProperties:
                          type: string
                        type: object
                      description: |-
                        ExtraLabels maps a rendered kind to labels to add. A key that the template sets wins, and a node's map
                        for a kind replaces the cluster's. It may change on an installed site.
                      type: object
                    hostName:
                      description: HostName is the node's name, and its identity when
                        the list changes.
                      type: string
                    hostRef:
                      description: HostRef is the name and namespace of the node's
                        objects. Unset, they are hostName and clusterName.
                      properties:
                        name:
                          description: Name is the object's name.
                          minLength: 1
                          type: string
                        namespace:
                          description: Namespace is the object's namespace.
                          minLength: 1
                          type: string
                      required:
                      - name
                      - namespace
                      type: object
                    ignitionConfigOverride:
                      description: IgnitionConfigOverride is Ignition JSON for this
                        host's first boot from disk.
                      type: string
                    installerArgs:
                      description: InstallerArgs is a JSON list of arguments for coreos-installer.
                      type: string
                    ironicInspect:
                      default: ""
                      description: IronicInspect set to "disabled" skips the inspection
                        of the hardware.
                      enum:
                      - ""
                      - disabled
                      type: string
                    nodeLabels:
                      additionalProperties:
                        type: string
                      description: NodeLabels are put on the Node in the new cluster.
                      type: object
                    nodeNetwork:
                      description: NodeNetwork is the host's network configuration.
                        Unset, the host uses DHCP.
                      properties:
                        config:
                          description: NetConfig is an nmstate document.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        interfaces:
                          description: Interfaces tie the interface names in config
                            to hardware. They may change with a reinstall.
                          items:
                            description: Interface is a network interface of a host.
                            properties:
                              macAddress:
                                description: MacAddress is its hardware address.
                                pattern: ^([0-9A-Fa-f]{2}[:]){5}([0-9A-Fa-f]{2})$
                                type: string
                              name:
                                description: Name is the interface's name in the nmstate
                                  document.
                                type: string
                            required:
                            - macAddress
                            - name
                            type: object
                          minItems: 1
                          type: array
                      type: object
                    pruneManifests:
                      description: PruneManifests lists kinds whose objects are deleted
                        and not applied again. It may change on an installed site.
                      items:
                        description: KindReference names a kind of object.
                        properties:
                          apiVersion:
                            description: APIVersion is the group and version, such
                              as metal3.io/v1alpha1.
                            type: string
                          kind:
                            description: Kind is the kind, such as BareMetalHost.
                            type: string
                        required:
                        - apiVersion
                        - kind
                        type: object
                      type: array
                    role:
                      default: master
                      description: Role is the node's part in the cluster.
                      enum:
                      - master
                      - worker
                      - arbiter
                      type: string
                    rootDeviceHints:
                      description: RootDeviceHints choose the disk to install on.
                        They may change with a reinstall.
                      properties:
                        deviceName:
                          description: |-
                            A Linux device name like "/dev/vda", or a by-path link to it like
                            "/dev/disk/by-path/pci-0000:01:00.0-scsi-0:2:0:0". The hint must match
                            the actual value exactly.
                          type: string
                        hctl:
                          description: |-
                            A SCSI bus address like 0:0:0:0. The hint must match the actual
                            value exactly.
                          type: string
                        minSizeGigabytes:
                          description: The minimum size of the device in Gigabytes.
                          minimum: 0
                          type: integer
                        model:
                          description: |-
                            A vendor-specific device identifier. The hint can be a
                            substring of the actual value.
                          type: string
                        rotational:
                          description: True if the device should use spinning media,
                            false otherwise.
                          type: boolean
                        serialNumber:
                          description: |-
                            Device serial number. The hint must match the actual value
                            exactly.
                          type: string
                        vendor:
                          description: |-
                            The name of the vendor or manufacturer of the device. The hint
                            can be a substring of the actual value.
                          type: string
                        wwn:
                          description: |-
                            Unique storage identifier. The hint must match the actual value
                            exactly.
                          type: string
                        wwnVendorExtension:
                          description: |-
                            Unique vendor storage identifier. The hint must match the
                            actual value exactly.
                          type: string
                        wwnWithExtension:
                          description: |-
                            Unique storage identifier with the vendor extension
                            appended. The hint must match the actual value exactly.
                          type: string
                      type: object
                    suppressedManifests:
                      description: SuppressedManifests lists kinds that are not applied.
                        An object that exists stays. It may change on an installed
                        site.
                      items:
                        type: string
                      type: array
                    templateRefs:
                      description: TemplateRefs name ConfigMaps in which each key
                        is a template. A cluster's run once, a node's once for that
                        node.
                      items:
                        description: Reference names an object in a namespace.
                        properties:
                          name:
                            description: Name is the object's name.
                            minLength: 1
                            type: string
                          namespace:
                            description: Namespace is the object's namespace.
                            minLength: 1
                            type: string
                        required:
                        - name
                        - namespace
                        type: object
                      type: array
                  required:
                  - bmcAddress
                  - bmcCredentialsName
                  - bootMACAddress
                  - hostName
                  - templateRefs
                  type: object
                maxItems: 500
                type: array
              platformType:
                description: PlatformType is the infrastructure integration to install.
                  Unset, the installer chooses.
                enum:
                - ""
                - BareMetal
                - None
                - VSphere
                - Nutanix
                - External
                type: string
              proxy:
                description: Proxy is how the cluster reaches the outside.
                properties:
                  httpProxy:
                    description: HTTPProxy is the URL of the proxy for HTTP.
                    type: string
                  httpsProxy:
                    description: HTTPSProxy is the URL of the proxy for HTTPS.
                    type: string
                  noProxy:
                    description: NoProxy lists, with commas, the domains and networks
                      to reach directly.
                    type: string
                type: object
              pruneManifests:
                description: PruneManifests lists kinds whose objects are deleted
                  and not applied again. It may change on an installed site.
                items:
                  description: KindReference names a kind of object.
                  properties:
                    apiVersion:
                      description: APIVersion is the group and version, such as metal3.io/v1alpha1.
                      type: string
                    kind:
                      description: Kind is the kind, such as BareMetalHost.
                      type: string
                  required:
                  - apiVersion
                  - kind
                  type: object
                type: array
              pullSecretRef:
                description: PullSecretRef names the Secret with the registry credentials.
                properties:
                  name:
                    default: ""
                    description: |-
                      Name of the referent.
                      This field is effectively required, but due to backwards compatibility is
                      allowed to be empty. Instances of this type with an empty value here are
                      almost certainly wrong.
                      More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names
                    type: string
                type: object
                x-kubernetes-map-type: atomic
              reinstall:
                description: Reinstall asks for the site to be erased and installed
                  again.
                properties:
                  generation:
                    description: |-
                      Generation names the request: lower-case letters, digits and hyphens. Each new value is one reinstall.
                      The value that a site is created with counts as done.
                    type: string
                  preservationMode:
                    default: None
                    description: |-
                      PreservationMode selects the Secrets and ConfigMaps to keep, by their label
                      siteconfig.open-cluster-management.io/preserve: All takes any value, ClusterIdentity only "cluster-identity".
                    enum:
                    - None
                    - All
                    - ClusterIdentity
                    type: string
                required:
                - generation
                - preservationMode
                type: object
              serviceNetwork:
                description: ServiceNetwork lists the address pools of Services.
                items:
                  description: Network is a range of addresses.
                  properties:
                    cidr:
                      description: CIDR is the range, such as 192.0.2.0/24.
                      type: string
                  required:
                  - cidr
                  type: object
                type: array
              sshPublicKey:
                description: SSHPublicKey holds the keys that may log in to the hosts,
                  one a line.
                type: string
              suppressedManifests:
                description: SuppressedManifests lists kinds that are not applied.
                  An object that exists stays. It may change on an installed site.
                items:
                  type: string
                type: array
              templateRefs:
                description: TemplateRefs name ConfigMaps in which each key is a template.
                  A cluster's run once, a node's once for that node.
                items:
                  description: Reference names an object in a namespace.
                  properties:
                    name:
                      description: Name is the object's name.
                      minLength: 1
                      type: string
                    namespace:
                      description: Namespace is the object's namespace.
                      minLength: 1
                      type: string
                  required:
                  - name
                  - namespace
                  type: object
                type: array
            required:
            - baseDomain
            - clusterImageSetNameRef
            - clusterName
            - nodes
            - pullSecretRef
            - templateRefs
            type: object
          status:
            description: Status is how far the site has come.
            properties:
              clusterDeploymentRef:
                description: ClusterDeploymentRef names the site's ClusterDeployment.
                properties:
                  name:
                    default: ""
                    description: |-
                      Name of the referent.
                      This field is effectively required, but due to backwards compatibility is
                      allowed to be empty. Instances of this type with an empty value here are
                      almost certainly wrong.
                      More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names
                    type: string
                type: object
                x-kubernetes-map-type: atomic
              conditions:
                description: |-
                  Conditions are the stages ClusterInstanceValidated, RenderedTemplates, RenderedTemplatesValidated,
                  RenderedTemplatesApplied and Provisioned, and Drifted while a difference is left unrepaired.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
              deploymentConditions:
                description: DeploymentConditions are the install conditions of that
                  ClusterDeployment.
                items:
                  description: ClusterDeploymentCondition contains details for the
                    current condition of a cluster deployment
                  properties:
                    lastProbeTime:
                      description: LastProbeTime is the last time we probed the condition.
                      format: date-time
                      type: string
                    lastTransitionTime:
                      description: LastTransitionTime is the last time the condition
                        transitioned from one status to another.
                      format: date-time
                      type: string
                    message:
                      description: Message is a human-readable message indicating
                        details about last transition.
                      type: string
                    reason:
                      description: Reason is a unique, one-word, CamelCase reason
                        for the condition's last transition.
                      type: string
                    status:
                      description: Status is the status of the condition.
                      type: string
                    type:
                      description: Type is the type of the condition.
                      type: string
                  required:
                  - status
                  - type
                  type: object
                type: array
              manifestsRendered:
                description: ManifestsRendered lists the site's objects.
                items:
                  description: ManifestReference is the state of one rendered object.
                  properties:
                    apiGroup:
                      description: APIGroup is the object's whole apiVersion.
                      type: string
                    digest:
                      description: Digest identifies what was last applied. It tells
                        an edit of the site from an edit of the object.
                      type: string
                    kind:
                      description: Kind is the object's kind.
                      type: string
                    lastAppliedTime:
                      description: LastAppliedTime is when the object was last written,
                        or its status last changed.
                      format: date-time
                      type: string
                    message:
                      description: Message says what is wrong, if anything.
                      maxLength: 32768
                      type: string
                    name:
                      description: Name is the object's name.
                      type: string
                    namespace:
                      description: Namespace is the object's namespace, if it has
                        one.
                      type: string
                    status:
                      description: Status is validated, rendered, failed, suppressed,
                        deletion-in-progress, deletion-failed or deletion-attempt-timed-out.
                      type: string
                    syncWave:
                      description: SyncWave is the object's place in the order of
                        applying.
                      type: integer
                  required:
                  - apiGroup
                  - kind
                  - lastAppliedTime
                  - name
                  - status
                  - syncWave
                  type: object
                  x-kubernetes-map-type: atomic
                type: array
              observedGeneration:
                description: ObservedGeneration is the last generation whose objects
                  were all applied.
                format: int64
                type: integer
              paused:
                description: Paused is set while the site has the paused annotation.
                properties:
                  reason:
                    description: Reason is the cause.
                    maxLength: 32768
                    type: string
                  timeSet:
                    description: TimeSet is when the pause began.
                    format: date-time
                    type: string
                required:
                - reason
                - timeSet
                type: object
              reinstall:
                description: Reinstall is the progress and history of reinstalls.
                properties:
                  conditions:
                    description: Conditions are the steps of the latest request.
                    items:
                      description: Condition contains details for one aspect of the
                        current state of this API Resource.
                      properties:
                        lastTransitionTime:
                          description: |-
                            lastTransitionTime is the last time the condition transitioned from one status to another.
                            This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                          format: date-time
                          type: string
                        message:
                          description: |-
                            message is a human readable message indicating details about the transition.
                            This may be an empty string.
                          maxLength: 32768
                          type: string
                        observedGeneration:
                          description: |-
                            observedGeneration represents the .metadata.generation that the condition was set based upon.
                            For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                            with respect to the current state of the instance.
                          format: int64
                          minimum: 0
                          type: integer
                        reason:
                          description: |-
                            reason contains a programmatic identifier indicating the reason for the condition's last transition.
                            Producers of specific condition types may define expected values and meanings for this field,
                            and whether the values are considered a guaranteed API.
                            The value should be a CamelCase string.
                            This field may not be empty.
                          maxLength: 1024
                          minLength: 1
                          pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                          type: string
                        status:
                          description: status of the condition, one of True, False,
                            Unknown.
                          enum:
                          - "True"
                          - "False"
                          - Unknown
                          type: string
                        type:
                          description: type of condition in CamelCase or in foo.example.com/CamelCase.
                          maxLength: 316
                          pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                          type: string
                      required:
                      - lastTransitionTime
                      - message
                      - reason
                      - status
                      - type
                      type: object
                    type: array
                  history:
                    description: History lists the requests that were carried out,
                      oldest first.
                    items:
                      description: ReinstallHistory is one past reinstall.
                      properties:
                        clusterInstanceSpecDiff:
                          description: ClusterInstanceSpecDiff is what changed in
                            the spec with it, as a JSON merge patch.
                          type: string
                        generation:
                          description: Generation names the request.
                          type: string
                        requestEndTime:
                          description: RequestEndTime is when it ended.
                          format: date-time
                          type: string
                        requestStartTime:
                          description: RequestStartTime is when it began.
                          format: date-time
                          type: string
                      required:
                      - clusterInstanceSpecDiff
                      - generation
                      - requestEndTime
                      - requestStartTime
                      type: object
                    type: array
                  inProgressGeneration:
                    description: InProgressGeneration is the request whose objects
                      are being deleted.
                    type: string
                  observedGeneration:
                    description: ObservedGeneration is the last request that was carried
                      out.
                    type: string
                  requestEndTime:
                    description: RequestEndTime is when it ended.
                    format: date-time
                    type: string
                  requestStartTime:
                    description: RequestStartTime is when the latest request began.
                    format: date-time
                    type: string
                type: object
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
