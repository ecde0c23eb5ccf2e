---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: bundles.fleet.cattle.io
spec:
  group: fleet.cattle.io
  names:
    kind: Bundle
    listKind: BundleList
    plural: bundles
    singular: bundle
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.display.readyClusters
      name: BundleDeployments-Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Status
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Bundle is a set of files, the clusters that get them and how
          each installs them as one Helm release.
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
            description: BundleSpec is what a bundle holds and where it goes.
            properties:
              allowedTargetNamespaceSelector:
                description: AllowedTargetNamespaceSelector must match the release's
                  namespace on the cluster, or nothing is installed.
                properties:
                  matchExpressions:
                    description: matchExpressions is a list of label selector requirements.
                      The requirements are ANDed.
                    items:
                      description: |-
                        A label selector requirement is a selector that contains values, a key, and an operator that
                        relates the key and values.
                      properties:
                        key:
                          description: key is the label key that the selector applies
                            to.
                          type: string
                        operator:
                          description: |-
                            operator represents a key's relationship to a set of values.
                            Valid operators are In, NotIn, Exists and DoesNotExist.
                          type: string
                        values:
                          description: |-
                            values is an array of string values. If the operator is In or NotIn,
                            the values array must be non-empty. If the operator is Exists or DoesNotExist,
                            the values array must be empty. This array is replaced during a strategic
                            merge patch.
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                      required:
                      - key
                      - operator
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  matchLabels:
                    additionalProperties:
                      type: string
                    description: |-
                      matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                      map is equivalent to an element of matchExpressions, whose key field is "key", the
                      operator is "In", and the values array contains only "value". The requirements are ANDed.
                    type: object
                type: object
                x-kubernetes-map-type: atomic
              contentsId:
                description: ContentsID names the stored files of a bundle that is
                  too large to list them in resources. The hub sets it.
                type: string
              correctDrift:
                description: CorrectDrift repairs drift. Without it drift is only
                  reported.
                properties:
                  enabled:
                    description: Enabled repairs drift.
                    type: boolean
                  force:
                    description: Force replaces objects instead of patching them,
                      on upgrades too.
                    type: boolean
                  keepFailHistory:
                    description: KeepFailHistory records a repair that fails as a
                      failed Helm revision.
                    type: boolean
                type: object
              createNamespace:
                description: CreateNamespace creates the release's namespace if it
                  is absent. The default is true.
                type: boolean
              defaultNamespace:
                description: DefaultNamespace holds the release and every object that
                  names no namespace. The default is "default".
                type: string
              deleteCRDResources:
                description: DeleteCRDResources lets removal delete the release's
                  CRDs, which are otherwise kept.
                type: boolean
              deleteNamespace:
                description: DeleteNamespace deletes the forced namespace from the
                  cluster when the release is removed, unless keepResources is set.
                type: boolean
              dependsOn:
                description: DependsOn are bundles that must be in an accepted state
                  on a cluster before this one is installed or upgraded there.
                items:
                  description: BundleRef names the bundles that another depends on.
                  properties:
                    acceptedStates:
                      description: AcceptedStates are the states that satisfy the
                        dependency. The default is Ready alone.
                      items:
                        description: BundleState is the state of one bundle on one
                          cluster.
                        type: string
                      type: array
                    name:
                      description: Name is a bundle's full name in the same workspace.
                      type: string
                    selector:
                      description: Selector matches bundles' labels.
                      properties:
                        matchExpressions:
                          description: matchExpressions is a list of label selector
                            requirements. The requirements are ANDed.
                          items:
                            description: |-
                              A label selector requirement is a selector that contains values, a key, and an operator that
                              relates the key and values.
                            properties:
                              key:
                                description: key is the label key that the selector
                                  applies to.
                                type: string
                              operator:
                                description: |-
                                  operator represents a key's relationship to a set of values.
                                  Valid operators are In, NotIn, Exists and DoesNotExist.
                                type: string
                              values:
                                description: |-
                                  values is an array of string values. If the operator is In or NotIn,
                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                  the values array must be empty. This array is replaced during a strategic
                                  merge patch.
                                items:
                                  type: string
                                type: array
                                x-kubernetes-list-type: atomic
                            required:
                            - key
                            - operator
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                        matchLabels:
                          additionalProperties:
                            type: string
                          description: |-
                            matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                            map is equivalent to an element of matchExpressions, whose key field is "key", the
                            operator is "In", and the values array contains only "value". The requirements are ANDed.
                          type: object
                      type: object
                      x-kubernetes-map-type: atomic
                  type: object
                type: array
              diff:
                description: Diff excuses differences from drift detection.
                properties:
                  comparePatches:
                    description: ComparePatches change both sides before they are
                      compared.
                    items:
                      description: ComparePatch excuses part of an object.
                      properties:
                        apiVersion:
                          description: APIVersion of the object.
                          type: string
                        jsonPointers:
                          description: JSONPointers are paths that are not compared.
                          items:
                            type: string
                          type: array
                        kind:
                          description: Kind of the object.
                          type: string
                        name:
                          description: Name of the object.
                          type: string
                        namespace:
                          description: Namespace of the object.
                          type: string
                        operations:
                          description: Operations are a JSON patch for both sides.
                            The op "ignore" excuses a missing object.
                          items:
                            description: Operation is one step of a JSON patch.
                            properties:
                              op:
                                description: Op is a JSON patch operation, usually
                                  "remove", or "ignore".
                                type: string
                              path:
                                description: Path is a JSON pointer.
                                type: string
                              value:
                                description: Value is for the operations that take
                                  one.
                                type: string
                            type: object
                          type: array
                      type: object
                    type: array
                type: object
              downstreamResources:
                description: DownstreamResources are copied from the workspace to
                  the release's namespace and kept in step.
                items:
                  description: DownstreamResource names an object in the workspace.
                  properties:
                    kind:
                      description: Kind is Secret or ConfigMap.
                      type: string
                    name:
                      description: Name of the object.
                      type: string
                  type: object
                type: array
              forceSyncGeneration:
                description: ForceSyncGeneration redeploys the release whenever it
                  changes.
                format: int64
                type: integer
              helm:
                description: Helm sets the chart, its values and how it is installed.
                properties:
                  atomic:
                    description: Atomic rolls a failed install or upgrade back.
                    type: boolean
                  chart:
                    description: Chart is a directory in the bundle, the URL of an
                      archive or of a Git repository, or a name in repo.
                    type: string
                  disableDNS:
                    description: DisableDNS turns getHostByName off in the chart's
                      templates. It is off in any case.
                    type: boolean
                  disableDependencyUpdate:
                    description: DisableDependencyUpdate stops the chart's missing
                      dependencies from being fetched.
                    type: boolean
                  disablePreProcess:
                    description: DisablePreProcess turns "${ }" templates off.
                    type: boolean
                  force:
                    description: Force replaces objects instead of patching them.
                    type: boolean
                  maxHistory:
                    description: MaxHistory is how many revisions Helm keeps. The
                      default is 2.
                    type: integer
                  releaseName:
                    description: ReleaseName defaults to the bundle's name, shortened
                      to fit.
                    maxLength: 53
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    type: string
                  repo:
                    description: Repo is the URL of a chart repository, or the oci://
                      reference of a chart.
                    type: string
                  skipSchemaValidation:
                    description: SkipSchemaValidation skips the chart's values.schema.json.
                    type: boolean
                  takeOwnership:
                    description: TakeOwnership adopts objects that exist before the
                      first install.
                    type: boolean
                  templateValues:
                    additionalProperties:
                      type: string
                    description: TemplateValues are rendered for each cluster and
                      parsed as YAML. Each replaces its top-level key of the values.
                    type: object
                  timeoutSeconds:
                    description: TimeoutSeconds, above 0, is how long Helm waits for
                      objects to be ready.
                    type: integer
                  values:
                    description: Values override the chart's. They are a template
                      for each cluster, between "${" and "}".
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  valuesFiles:
                    description: ValuesFiles are merged over values, in order. Paths
                      are relative to the bundle.
                    items:
                      type: string
                    type: array
                  valuesFrom:
                    description: ValuesFrom are read on the managed cluster and merged
                      last, in order.
                    items:
                      description: ValuesFrom names Helm values on the managed cluster.
                      properties:
                        configMapKeyRef:
                          description: ConfigMapKeyRef is merged first.
                          properties:
                            key:
                              description: Key defaults to "values.yaml".
                              type: string
                            name:
                              description: Name of the object.
                              type: string
                            namespace:
                              description: Namespace defaults to the release's.
                              type: string
                          type: object
                        secretKeyRef:
                          description: SecretKeyRef is merged second.
                          properties:
                            key:
                              description: Key defaults to "values.yaml".
                              type: string
                            name:
                              description: Name of the object.
                              type: string
                            namespace:
                              description: Namespace defaults to the release's.
                              type: string
                          type: object
                      type: object
                    type: array
                  version:
                    description: Version is an exact version or a range. Empty means
                      the newest.
                    type: string
                  waitForJobs:
                    description: WaitForJobs makes that wait include Jobs.
                    type: boolean
                type: object
              helmOpOptions:
                description: HelmOpOptions mark a bundle whose chart is fetched from
                  helm.repo and helm.chart, and say how.
                properties:
                  helmOpCABundle:
                    description: CABundle holds PEM certificates to trust.
                    format: byte
                    type: string
                  helmOpInsecureSkipTLSVerify:
                    description: InsecureSkipTLSVerify accepts any certificate.
                    type: boolean
                  helmOpSecretName:
                    description: SecretName holds the chart repository's credentials.
                    type: string
                type: object
              ignore:
                description: Ignore leaves conditions out of readiness.
                properties:
                  conditions:
                    description: 'Conditions are maps such as {type: Active, status:
                      "False"}. A condition that matches a whole map is ignored.'
                    items:
                      additionalProperties:
                        type: string
                      type: object
                    type: array
                type: object
              keepResources:
                description: KeepResources leaves the objects on the cluster when
                  the release is removed.
                type: boolean
              kustomize:
                description: Kustomize picks the kustomization to build.
                properties:
                  dir:
                    description: Dir holds kustomization.yaml. The default is the
                      bundle's root.
                    type: string
                type: object
              namespace:
                description: TargetNamespace is forced on every object. With it, a
                  cluster-scoped object fails the release.
                type: string
              namespaceAnnotations:
                additionalProperties:
                  type: string
                description: NamespaceAnnotations are set on the release's namespace.
                  Its other annotations are left alone.
                type: object
              namespaceLabels:
                additionalProperties:
                  type: string
                description: NamespaceLabels are set on the release's namespace. Its
                  other labels are left alone.
                type: object
              overwrites:
                description: 'Overwrites is refused: objects that move between bundles
                  are handed over without it.'
                items:
                  description: OverwrittenResource names an object that another bundle
                    used to hold.
                  properties:
                    kind:
                      description: Kind of the object.
                      type: string
                    name:
                      description: Name of the object.
                      type: string
                    namespace:
                      description: Namespace of the object.
                      type: string
                  type: object
                type: array
              paused:
                description: Paused stages changes without applying them.
                type: boolean
              resources:
                description: Resources are the bundle's files.
                items:
                  description: BundleResource is one file.
                  properties:
                    content:
                      description: Content is the file's data.
                      type: string
                    encoding:
                      description: Encoding is empty for text, "base64" or "base64+gz".
                      type: string
                    name:
                      description: Name is the file's path in the bundle.
                      type: string
                  type: object
                type: array
              rolloutStrategy:
                description: RolloutStrategy paces a change across clusters.
                properties:
                  autoPartitionSize:
                    anyOf:
                    - type: integer
                    - type: string
                    description: AutoPartitionSize is the size of a partition when
                      none are listed. The default is 25%; 0 turns partitioning off.
                    x-kubernetes-int-or-string: true
                  autoPartitionThreshold:
                    description: AutoPartitionThreshold is the number of clusters
                      from which they are partitioned. The default is 200.
                    type: integer
                  maxNew:
                    description: MaxNew caps how many clusters are given the bundle
                      for the first time in one pass. Unset, there is no cap.
                    type: integer
                  maxUnavailable:
                    anyOf:
                    - type: integer
                    - type: string
                    description: MaxUnavailable caps the clusters that are not ready,
                      in the bundle and in each partition. The default is 100%.
                    x-kubernetes-int-or-string: true
                  maxUnavailablePartitions:
                    anyOf:
                    - type: integer
                    - type: string
                    description: MaxUnavailablePartitions is how many partitions may
                      be over their cap before later ones wait. The default is 0.
                    x-kubernetes-int-or-string: true
                  partitions:
                    description: Partitions are rolled out in order. A cluster in
                      none of them gets nothing.
                    items:
                      description: Partition is one stage of a rollout.
                      properties:
                        clusterGroup:
                          description: ClusterGroup matches the members of the ClusterGroup
                            of this name.
                          type: string
                        clusterGroupSelector:
                          description: ClusterGroupSelector matches the members of
                            the ClusterGroups with these labels.
                          properties:
                            matchExpressions:
                              description: matchExpressions is a list of label selector
                                requirements. The requirements are ANDed.
                              items:
                                description: |-
                                  A label selector requirement is a selector that contains values, a key, and an operator that
                                  relates the key and values.
                                properties:
                                  key:
                                    description: key is the label key that the selector
                                      applies to.
                                    type: string
                                  operator:
                                    description: |-
                                      operator represents a key's relationship to a set of values.
                                      Valid operators are In, NotIn, Exists and DoesNotExist.
                                    type: string
                                  values:
                                    description: |-
                                      values is an array of string values. If the operator is In or NotIn,
                                      the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                      the values array must be empty. This array is replaced during a strategic
                                      merge patch.
                                    items:
                                      type: string
                                    type: array
                                    x-kubernetes-list-type: atomic
                                required:
                                - key
                                - operator
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            matchLabels:
                              additionalProperties:
                                type: string
                              description: |-
                                matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                map is equivalent to an element of matchExpressions, whose key field is "key", the
                                operator is "In", and the values array contains only "value". The requirements are ANDed.
                              type: object
                          type: object
                          x-kubernetes-map-type: atomic
                        clusterName:
                          description: ClusterName matches a Cluster's name or display
                            name.
                          type: string
                        clusterSelector:
                          description: ClusterSelector matches a Cluster's labels.
                            An empty selector matches all.
                          properties:
                            matchExpressions:
                              description: matchExpressions is a list of label selector
                                requirements. The requirements are ANDed.
                              items:
                                description: |-
                                  A label selector requirement is a selector that contains values, a key, and an operator that
                                  relates the key and values.
                                properties:
                                  key:
                                    description: key is the label key that the selector
                                      applies to.
                                    type: string
                                  operator:
                                    description: |-
                                      operator represents a key's relationship to a set of values.
                                      Valid operators are In, NotIn, Exists and DoesNotExist.
                                    type: string
                                  values:
                                    description: |-
                                      values is an array of string values. If the operator is In or NotIn,
                                      the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                      the values array must be empty. This array is replaced during a strategic
                                      merge patch.
                                    items:
                                      type: string
                                    type: array
                                    x-kubernetes-list-type: atomic
                                required:
                                - key
                                - operator
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            matchLabels:
                              additionalProperties:
                                type: string
                              description: |-
                                matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                map is equivalent to an element of matchExpressions, whose key field is "key", the
                                operator is "In", and the values array contains only "value". The requirements are ANDed.
                              type: object
                          type: object
                          x-kubernetes-map-type: atomic
                        maxUnavailable:
                          anyOf:
                          - type: integer
                          - type: string
                          description: MaxUnavailable overrides the strategy's for
                            this partition.
                          x-kubernetes-int-or-string: true
                        name:
                          description: Name identifies the entry in status.
                          type: string
                      type: object
                    type: array
                type: object
              serviceAccount:
                description: ServiceAccount, in the agent's namespace, is impersonated
                  to install the release.
                type: string
              targetCustomizationMode:
                default: FirstMatch
                description: TargetCustomizationMode says whether a cluster takes
                  its first matching target's options or all of theirs, in order.
                enum:
                - FirstMatch
                - AllMatches
                type: string
              targetRestrictions:
                description: TargetRestrictions, if there are any, alone decide which
                  clusters get the bundle.
                items:
                  description: Target selects clusters. Every test that is given must
                    hold; with none, no cluster matches.
                  properties:
                    clusterGroup:
                      description: ClusterGroup matches the members of the ClusterGroup
                        of this name.
                      type: string
                    clusterGroupSelector:
                      description: ClusterGroupSelector matches the members of the
                        ClusterGroups with these labels.
                      properties:
                        matchExpressions:
                          description: matchExpressions is a list of label selector
                            requirements. The requirements are ANDed.
                          items:
                            description: |-
                              A label selector requirement is a selector that contains values, a key, and an operator that
                              relates the key and values.
                            properties:
                              key:
                                description: key is the label key that the selector
                                  applies to.
                                type: string
                              operator:
                                description: |-
                                  operator represents a key's relationship to a set of values.
                                  Valid operators are In, NotIn, Exists and DoesNotExist.
                                type: string
                              values:
                                description: |-
                                  values is an array of string values. If the operator is In or NotIn,
                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                  the values array must be empty. This array is replaced during a strategic
                                  merge patch.
                                items:
                                  type: string
                                type: array
                                x-kubernetes-list-type: atomic
                            required:
                            - key
                            - operator
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                        matchLabels:
                          additionalProperties:
                            type: string
                          description: |-
                            matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                            map is equivalent to an element of matchExpressions, whose key field is "key", the
                            operator is "In", and the values array contains only "value". The requirements are ANDed.
                          type: object
                      type: object
                      x-kubernetes-map-type: atomic
                    clusterName:
                      description: ClusterName matches a Cluster's name or display
                        name.
                      type: string
                    clusterSelector:
                      description: ClusterSelector matches a Cluster's labels. An
                        empty selector matches all.
                      properties:
                        matchExpressions:
                          description: matchExpressions is a list of label selector
                            requirements. The requirements are ANDed.
                          items:
                            description: |-
                              A label selector requirement is a selector that contains values, a key, and an operator that
                              relates the key and values.
                            properties:
                              key:
                                description: key is the label key that the selector
                                  applies to.
                                type: string
                              operator:
                                description: |-
                                  operator represents a key's relationship to a set of values.
                                  Valid operators are In, NotIn, Exists and DoesNotExist.
                                type: string
                              values:
                                description: |-
                                  values is an array of string values. If the operator is In or NotIn,
                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                  the values array must be empty. This array is replaced during a strategic
                                  merge patch.
                                items:
                                  type: string
                                type: array
                                x-kubernetes-list-type: atomic
                            required:
                            - key
                            - operator
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                        matchLabels:
                          additionalProperties:
                            type: string
                          description: |-
                            matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                            map is equivalent to an element of matchExpressions, whose key field is "key", the
                            operator is "In", and the values array contains only "value". The requirements are ANDed.
                          type: object
                      type: object
                      x-kubernetes-map-type: atomic
                    name:
                      description: Name identifies the entry in status.
                      type: string
                  type: object
                type: array
              targets:
                description: Targets select clusters and customize the options for
                  them. With none, the ClusterGroup "default" is the target.
                items:
                  description: BundleTarget selects clusters and customizes the options
                    for them.
                  properties:
                    allowedTargetNamespaceSelector:
                      description: AllowedTargetNamespaceSelector must match the release's
                        namespace on the cluster, or nothing is installed.
                      properties:
                        matchExpressions:
                          description: matchExpressions is a list of label selector
                            requirements. The requirements are ANDed.
                          items:
                            description: |-
                              A label selector requirement is a selector that contains values, a key, and an operator that
                              relates the key and values.
                            properties:
                              key:
                                description: key is the label key that the selector
                                  applies to.
                                type: string
                              operator:
                                description: |-
                                  operator represents a key's relationship to a set of values.
                                  Valid operators are In, NotIn, Exists and DoesNotExist.
                                type: string
                              values:
                                description: |-
                                  values is an array of string values. If the operator is In or NotIn,
                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                  the values array must be empty. This array is replaced during a strategic
                                  merge patch.
                                items:
                                  type: string
                                type: array
                                x-kubernetes-list-type: atomic
                            required:
                            - key
                            - operator
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                        matchLabels:
                          additionalProperties:
                            type: string
                          description: |-
                            matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                            map is equivalent to an element of matchExpressions, whose key field is "key", the
                            operator is "In", and the values array contains only "value". The requirements are ANDed.
                          type: object
                      type: object
                      x-kubernetes-map-type: atomic
                    clusterGroup:
                      description: ClusterGroup matches the members of the ClusterGroup
                        of this name.
                      type: string
                    clusterGroupSelector:
                      description: ClusterGroupSelector matches the members of the
                        ClusterGroups with these labels.
                      properties:
                        matchExpressions:
                          description: matchExpressions is a list of label selector
                            requirements. The requirements are ANDed.
                          items:
                            description: |-
                              A label selector requirement is a selector that contains values, a key, and an operator that
                              relates the key and values.
                            properties:
                              key:
                                description: key is the label key that the selector
                                  applies to.
                                type: string
                              operator:
                                description: |-
                                  operator represents a key's relationship to a set of values.
                                  Valid operators are In, NotIn, Exists and DoesNotExist.
                                type: string
                              values:
                                description: |-
                                  values is an array of string values. If the operator is In or NotIn,
                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                  the values array must be empty. This array is replaced during a strategic
                                  merge patch.
                                items:
                                  type: string
                                type: array
                                x-kubernetes-list-type: atomic
                            required:
                            - key
                            - operator
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                        matchLabels:
                          additionalProperties:
                            type: string
                          description: |-
                            matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                            map is equivalent to an element of matchExpressions, whose key field is "key", the
                            operator is "In", and the values array contains only "value". The requirements are ANDed.
                          type: object
                      type: object
                      x-kubernetes-map-type: atomic
                    clusterName:
                      description: ClusterName matches a Cluster's name or display
                        name.
                      type: string
                    clusterSelector:
                      description: ClusterSelector matches a Cluster's labels. An
                        empty selector matches all.
                      properties:
                        matchExpressions:
                          description: matchExpressions is a list of label selector
                            requirements. The requirements are ANDed.
                          items:
                            description: |-
                              A label selector requirement is a selector that contains values, a key, and an operator that
                              relates the key and values.
                            properties:
                              key:
                                description: key is the label key that the selector
                                  applies to.
                                type: string
                              operator:
                                description: |-
                                  operator represents a key's relationship to a set of values.
                                  Valid operators are In, NotIn, Exists and DoesNotExist.
                                type: string
                              values:
                                description: |-
                                  values is an array of string values. If the operator is In or NotIn,
                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                  the values array must be empty. This array is replaced during a strategic
                                  merge patch.
                                items:
                                  type: string
                                type: array
                                x-kubernetes-list-type: atomic
                            required:
                            - key
                            - operator
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                        matchLabels:
                          additionalProperties:
                            type: string
                          description: |-
                            matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                            map is equivalent to an element of matchExpressions, whose key field is "key", the
                            operator is "In", and the values array contains only "value". The requirements are ANDed.
                          type: object
                      type: object
                      x-kubernetes-map-type: atomic
                    correctDrift:
                      description: CorrectDrift repairs drift. Without it drift is
                        only reported.
                      properties:
                        enabled:
                          description: Enabled repairs drift.
                          type: boolean
                        force:
                          description: Force replaces objects instead of patching
                            them, on upgrades too.
                          type: boolean
                        keepFailHistory:
                          description: KeepFailHistory records a repair that fails
                            as a failed Helm revision.
                          type: boolean
                      type: object
                    createNamespace:
                      description: CreateNamespace creates the release's namespace
                        if it is absent. The default is true.
                      type: boolean
                    defaultNamespace:
                      description: DefaultNamespace holds the release and every object
                        that names no namespace. The default is "default".
                      type: string
                    deleteCRDResources:
                      description: DeleteCRDResources lets removal delete the release's
                        CRDs, which are otherwise kept.
                      type: boolean
                    deleteNamespace:
                      description: DeleteNamespace deletes the forced namespace from
                        the cluster when the release is removed, unless keepResources
                        is set.
                      type: boolean
                    diff:
                      description: Diff excuses differences from drift detection.
                      properties:
                        comparePatches:
                          description: ComparePatches change both sides before they
                            are compared.
                          items:
                            description: ComparePatch excuses part of an object.
                            properties:
                              apiVersion:
                                description: APIVersion of the object.
                                type: string
                              jsonPointers:
                                description: JSONPointers are paths that are not compared.
                                items:
                                  type: string
                                type: array
                              kind:
                                description: Kind of the object.
                                type: string
                              name:
                                description: Name of the object.
                                type: string
                              namespace:
                                description: Namespace of the object.
                                type: string
                              operations:
                                description: Operations are a JSON patch for both
                                  sides. The op "ignore" excuses a missing object.
                                items:
                                  description: Operation is one step of a JSON patch.
                                  properties:
                                    op:
                                      description: Op is a JSON patch operation, usually
                                        "remove", or "ignore".
                                      type: string
                                    path:
                                      description: Path is a JSON pointer.
                                      type: string
                                    value:
                                      description: Value is for the operations that
                                        take one.
                                      type: string
                                  type: object
                                type: array
                            type: object
                          type: array
                      type: object
                    doNotDeploy:
                      description: DoNotDeploy keeps the bundle off the clusters that
                        this entry is used for.
                      type: boolean
                    downstreamResources:
                      description: DownstreamResources are copied from the workspace
                        to the release's namespace and kept in step.
                      items:
                        description: DownstreamResource names an object in the workspace.
                        properties:
                          kind:
                            description: Kind is Secret or ConfigMap.
                            type: string
                          name:
                            description: Name of the object.
                            type: string
                        type: object
                      type: array
                    forceSyncGeneration:
                      description: ForceSyncGeneration redeploys the release whenever
                        it changes.
                      format: int64
                      type: integer
                    helm:
                      description: Helm sets the chart, its values and how it is installed.
                      properties:
                        atomic:
                          description: Atomic rolls a failed install or upgrade back.
                          type: boolean
                        chart:
                          description: Chart is a directory in the bundle, the URL
                            of an archive or of a Git repository, or a name in repo.
                          type: string
                        disableDNS:
                          description: DisableDNS turns getHostByName off in the chart's
                            templates. It is off in any case.
                          type: boolean
                        disableDependencyUpdate:
                          description: DisableDependencyUpdate stops the chart's missing
                            dependencies from being fetched.
                          type: boolean
                        disablePreProcess:
                          description: DisablePreProcess turns "${ }" templates off.
                          type: boolean
                        force:
                          description: Force replaces objects instead of patching
                            them.
                          type: boolean
                        maxHistory:
                          description: MaxHistory is how many revisions Helm keeps.
                            The default is 2.
                          type: integer
                        releaseName:
                          description: ReleaseName defaults to the bundle's name,
                            shortened to fit.
                          maxLength: 53
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          type: string
                        repo:
                          description: Repo is the URL of a chart repository, or the
                            oci:// reference of a chart.
                          type: string
                        skipSchemaValidation:
                          description: SkipSchemaValidation skips the chart's values.schema.json.
                          type: boolean
                        takeOwnership:
                          description: TakeOwnership adopts objects that exist before
                            the first install.
                          type: boolean
                        templateValues:
                          additionalProperties:
                            type: string
                          description: TemplateValues are rendered for each cluster
                            and parsed as YAML. Each replaces its top-level key of
                            the values.
                          type: object
                        timeoutSeconds:
                          description: TimeoutSeconds, above 0, is how long Helm waits
                            for objects to be ready.
                          type: integer
                        values:
                          description: Values override the chart's. They are a template
                            for each cluster, between "${" and "}".
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        valuesFiles:
                          description: ValuesFiles are merged over values, in order.
                            Paths are relative to the bundle.
                          items:
                            type: string
                          type: array
                        valuesFrom:
                          description: ValuesFrom are read on the managed cluster
                            and merged last, in order.
                          items:
                            description: ValuesFrom names Helm values on the managed
                              cluster.
                            properties:
                              configMapKeyRef:
                                description: ConfigMapKeyRef is merged first.
                                properties:
                                  key:
                                    description: Key defaults to "values.yaml".
                                    type: string
                                  name:
                                    description: Name of the object.
                                    type: string
                                  namespace:
                                    description: Namespace defaults to the release's.
                                    type: string
                                type: object
                              secretKeyRef:
                                description: SecretKeyRef is merged second.
                                properties:
                                  key:
                                    description: Key defaults to "values.yaml".
                                    type: string
                                  name:
                                    description: Name of the object.
                                    type: string
                                  namespace:
                                    description: Namespace defaults to the release's.
                                    type: string
                                type: object
                            type: object
                          type: array
                        version:
                          description: Version is an exact version or a range. Empty
                            means the newest.
                          type: string
                        waitForJobs:
                          description: WaitForJobs makes that wait include Jobs.
                          type: boolean
                      type: object
                    ignore:
                      description: Ignore leaves conditions out of readiness.
                      properties:
                        conditions:
                          description: 'Conditions are maps such as {type: Active,
                            status: "False"}. A condition that matches a whole map
                            is ignored.'
                          items:
                            additionalProperties:
                              type: string
                            type: object
                          type: array
                      type: object
                    keepResources:
                      description: KeepResources leaves the objects on the cluster
                        when the release is removed.
                      type: boolean
                    kustomize:
                      description: Kustomize picks the kustomization to build.
                      properties:
                        dir:
                          description: Dir holds kustomization.yaml. The default is
                            the bundle's root.
                          type: string
                      type: object
                    name:
                      description: Name identifies the entry in status.
                      type: string
                    namespace:
                      description: TargetNamespace is forced on every object. With
                        it, a cluster-scoped object fails the release.
                      type: string
                    namespaceAnnotations:
                      additionalProperties:
                        type: string
                      description: NamespaceAnnotations are set on the release's namespace.
                        Its other annotations are left alone.
                      type: object
                    namespaceLabels:
                      additionalProperties:
                        type: string
                      description: NamespaceLabels are set on the release's namespace.
                        Its other labels are left alone.
                      type: object
                    overwrites:
                      description: 'Overwrites is refused: objects that move between
                        bundles are handed over without it.'
                      items:
                        description: OverwrittenResource names an object that another
                          bundle used to hold.
                        properties:
                          kind:
                            description: Kind of the object.
                            type: string
                          name:
                            description: Name of the object.
                            type: string
                          namespace:
                            description: Namespace of the object.
                            type: string
                        type: object
                      type: array
                    serviceAccount:
                      description: ServiceAccount, in the agent's namespace, is impersonated
                        to install the release.
                      type: string
                    yaml:
                      description: YAML picks overlays for a bundle of plain manifests.
                      properties:
                        overlays:
                          description: |-
                            Overlays name directories under overlays/, applied in order. A file there adds or replaces the file of the same
                            path, and x_patch.yaml patches x.yaml.
                          items:
                            type: string
                          type: array
                      type: object
                  type: object
                type: array
              valuesHash:
                description: ValuesHash, if set, says that the Helm values are in
                  the Secret of the bundle's name, and is their digest.
                type: string
              yaml:
                description: YAML picks overlays for a bundle of plain manifests.
                properties:
                  overlays:
                    description: |-
                      Overlays name directories under overlays/, applied in order. A file there adds or replaces the file of the same
                      path, and x_patch.yaml patches x.yaml.
                    items:
                      type: string
                    type: array
                type: object
            type: object
          status:
            description: BundleStatus sums up a bundle's deployments.
            properties:
              conditions:
                description: Conditions are Ready, Accepted and, while there is something
                  to warn of, Warning.
                items:
                  description: Condition is one aspect of an object's state.
                  properties:
                    lastTransitionTime:
                      description: LastTransitionTime is when the status last changed.
                      type: string
                    lastUpdateTime:
                      description: LastUpdateTime is when anything in the condition
                        last changed.
                      type: string
                    message:
                      description: Message is the cause in a sentence.
                      type: string
                    observedGeneration:
                      description: ObservedGeneration is the generation that the condition
                        speaks of.
                      format: int64
                      type: integer
                    reason:
                      description: Reason is the cause in one word.
                      type: string
                    status:
                      description: Status is True, False or Unknown.
                      type: string
                    type:
                      description: Type names the aspect.
                      type: string
                  required:
                  - status
                  - type
                  type: object
                type: array
              display:
                description: Display holds text for tables.
                properties:
                  readyClusters:
                    description: ReadyClusters reads "ready/desired".
                    type: string
                  state:
                    description: State is the worst state among the deployments that
                      are not ready.
                    type: string
                type: object
              maxUnavailable:
                description: MaxUnavailable is the cap on them.
                type: integer
              maxUnavailablePartitions:
                description: MaxUnavailablePartitions is the cap on them.
                type: integer
              newlyCreated:
                description: NewlyCreated is not set.
                type: integer
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  speaks of.
                format: int64
                type: integer
              ociReference:
                description: 'OCIReference is not set: files are stored on the hub.'
                type: string
              partitions:
                description: Partitions are the rollout's stages.
                items:
                  description: PartitionStatus is the progress of one stage.
                  properties:
                    count:
                      description: Count is its number of clusters.
                      type: integer
                    maxUnavailable:
                      description: MaxUnavailable is its cap.
                      type: integer
                    name:
                      description: Name of the partition.
                      type: string
                    summary:
                      description: Summary counts its deployments by state.
                      properties:
                        desiredReady:
                          description: DesiredReady counts all deployments.
                          type: integer
                        errApplied:
                          description: ErrApplied counts those with a change that
                            could not be applied.
                          type: integer
                        modified:
                          description: Modified counts those that have drifted.
                          type: integer
                        nonReadyResources:
                          description: NonReadyResources lists up to 10 deployments
                            that are not ready, worst first.
                          items:
                            description: NonReadyResource is a deployment that is
                              not ready.
                            properties:
                              bundleState:
                                description: State is the deployment's state.
                                type: string
                              message:
                                description: Message is the cause.
                                type: string
                              modifiedStatus:
                                description: ModifiedStatus lists objects that have
                                  drifted.
                                items:
                                  description: ModifiedStatus is an object that has
                                    drifted.
                                  properties:
                                    apiVersion:
                                      description: APIVersion of the object.
                                      type: string
                                    delete:
                                      description: Delete is true if the object is
                                        left over from an earlier revision.
                                      type: boolean
                                    exist:
                                      description: Exist is true if the object is
                                        there but belongs to something else.
                                      type: boolean
                                    kind:
                                      description: Kind of the object.
                                      type: string
                                    missing:
                                      description: Missing is true if the object is
                                        gone.
                                      type: boolean
                                    name:
                                      description: Name of the object.
                                      type: string
                                    namespace:
                                      description: Namespace of the object.
                                      type: string
                                    patch:
                                      description: Patch is the merge patch that would
                                        restore the object.
                                      type: string
                                  type: object
                                type: array
                              name:
                                description: Name is the cluster, or in a cluster's
                                  summary the bundle.
                                type: string
                              nonReadyStatus:
                                description: NonReadyStatus lists objects that are
                                  not ready.
                                items:
                                  description: NonReadyStatus is an object that is
                                    not ready.
                                  properties:
                                    apiVersion:
                                      description: APIVersion of the object.
                                      type: string
                                    kind:
                                      description: Kind of the object.
                                      type: string
                                    name:
                                      description: Name of the object.
                                      type: string
                                    namespace:
                                      description: Namespace of the object.
                                      type: string
                                    summary:
                                      description: Summary says why.
                                      properties:
                                        error:
                                          description: Error is true if the object
                                            has failed.
                                          type: boolean
                                        message:
                                          description: Message gives the causes.
                                          items:
                                            type: string
                                          type: array
                                        state:
                                          description: State is a word for it.
                                          type: string
                                        transitioning:
                                          description: Transitioning is true if the
                                            object is still changing.
                                          type: boolean
                                      type: object
                                    uid:
                                      description: UID of the object.
                                      type: string
                                  type: object
                                type: array
                            type: object
                          type: array
                        notReady:
                          description: NotReady counts those with an object that is
                            not ready.
                          type: integer
                        offline:
                          description: Offline counts those on a cluster that has
                            stopped reporting.
                          type: integer
                        outOfSync:
                          description: OutOfSync counts those with a change that is
                            held back.
                          type: integer
                        pending:
                          description: Pending counts those that have not been sent
                            yet.
                          type: integer
                        ready:
                          description: Ready counts those that are current, ready
                            and have not drifted.
                          type: integer
                        waitApplied:
                          description: WaitApplied counts those with a change that
                            the cluster has not applied yet.
                          type: integer
                      type: object
                    unavailable:
                      description: Unavailable counts its clusters that are not ready
                        or are out of date.
                      type: integer
                  type: object
                type: array
              resourceKey:
                description: 'ResourceKey is not set: see a BundleDeployment''s resources.'
                items:
                  description: ResourceKey identifies an object on a managed cluster.
                  properties:
                    apiVersion:
                      description: APIVersion of the object.
                      type: string
                    kind:
                      description: Kind of the object.
                      type: string
                    name:
                      description: Name of the object.
                      type: string
                    namespace:
                      description: Namespace of the object.
                      type: string
                  type: object
                type: array
              resourcesSha256Sum:
                description: ResourcesSHA256Sum is the digest of the bundle's files.
                type: string
              summary:
                description: Summary counts the deployments by state.
                properties:
                  desiredReady:
                    description: DesiredReady counts all deployments.
                    type: integer
                  errApplied:
                    description: ErrApplied counts those with a change that could
                      not be applied.
                    type: integer
                  modified:
                    description: Modified counts those that have drifted.
                    type: integer
                  nonReadyResources:
                    description: NonReadyResources lists up to 10 deployments that
                      are not ready, worst first.
                    items:
                      description: NonReadyResource is a deployment that is not ready.
                      properties:
                        bundleState:
                          description: State is the deployment's state.
                          type: string
                        message:
                          description: Message is the cause.
                          type: string
                        modifiedStatus:
                          description: ModifiedStatus lists objects that have drifted.
                          items:
                            description: ModifiedStatus is an object that has drifted.
                            properties:
                              apiVersion:
                                description: APIVersion of the object.
                                type: string
                              delete:
                                description: Delete is true if the object is left
                                  over from an earlier revision.
                                type: boolean
                              exist:
                                description: Exist is true if the object is there
                                  but belongs to something else.
                                type: boolean
                              kind:
                                description: Kind of the object.
                                type: string
                              missing:
                                description: Missing is true if the object is gone.
                                type: boolean
                              name:
                                description: Name of the object.
                                type: string
                              namespace:
                                description: Namespace of the object.
                                type: string
                              patch:
                                description: Patch is the merge patch that would restore
                                  the object.
                                type: string
                            type: object
                          type: array
                        name:
                          description: Name is the cluster, or in a cluster's summary
                            the bundle.
                          type: string
                        nonReadyStatus:
                          description: NonReadyStatus lists objects that are not ready.
                          items:
                            description: NonReadyStatus is an object that is not ready.
                            properties:
                              apiVersion:
                                description: APIVersion of the object.
                                type: string
                              kind:
                                description: Kind of the object.
                                type: string
                              name:
                                description: Name of the object.
                                type: string
                              namespace:
                                description: Namespace of the object.
                                type: string
                              summary:
                                description: Summary says why.
                                properties:
                                  error:
                                    description: Error is true if the object has failed.
                                    type: boolean
                                  message:
                                    description: Message gives the causes.
                                    items:
                                      type: string
                                    type: array
                                  state:
                                    description: State is a word for it.
                                    type: string
                                  transitioning:
                                    description: Transitioning is true if the object
                                      is still changing.
                                    type: boolean
                                type: object
                              uid:
                                description: UID of the object.
                                type: string
                            type: object
                          type: array
                      type: object
                    type: array
                  notReady:
                    description: NotReady counts those with an object that is not
                      ready.
                    type: integer
                  offline:
                    description: Offline counts those on a cluster that has stopped
                      reporting.
                    type: integer
                  outOfSync:
                    description: OutOfSync counts those with a change that is held
                      back.
                    type: integer
                  pending:
                    description: Pending counts those that have not been sent yet.
                    type: integer
                  ready:
                    description: Ready counts those that are current, ready and have
                      not drifted.
                    type: integer
                  waitApplied:
                    description: WaitApplied counts those with a change that the cluster
                      has not applied yet.
                    type: integer
                type: object
              unavailable:
                description: Unavailable counts the clusters that are not ready or
                  have a change to apply.
                type: integer
              unavailablePartitions:
                description: UnavailablePartitions counts the partitions over their
                  cap.
                type: integer
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
