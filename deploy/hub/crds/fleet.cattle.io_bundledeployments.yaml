---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: bundledeployments.fleet.cattle.io
spec:
  group: fleet.cattle.io
  names:
    kind: BundleDeployment
    listKind: BundleDeploymentList
    plural: bundledeployments
    singular: bundledeployment
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.display.deployed
      name: Deployed
      type: string
    - jsonPath: .status.display.monitored
      name: Monitored
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Status
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          BundleDeployment shows one bundle on one cluster. The hub writes it; editing it changes nothing.
          With one writer it needs no status subresource, so a change costs one request.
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
            description: BundleDeploymentSpec is what a cluster has been sent, and
              what it will be sent next.
            properties:
              correctDrift:
                description: CorrectDrift repeats the option.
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
              dependsOn:
                description: DependsOn repeats the bundle's.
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
              deploymentID:
                description: DeploymentID identifies the files and options that were
                  sent.
                type: string
              downstreamResourcesGeneration:
                description: DownstreamResourcesGeneration is not set.
                format: int64
                type: integer
              helmChartOptions:
                description: 'HelmChartOptions is not set: the hub fetches charts.'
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
              ociContents:
                description: OCIContents is not set.
                type: boolean
              offSchedule:
                description: OffSchedule is true while the cluster is outside its
                  Schedule's window.
                type: boolean
              options:
                description: Options are the options that were sent, less Helm values.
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
                        description: KeepFailHistory records a repair that fails as
                          a failed Helm revision.
                        type: boolean
                    type: object
                  createNamespace:
                    description: CreateNamespace creates the release's namespace if
                      it is absent. The default is true.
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
                                    description: Value is for the operations that
                                      take one.
                                    type: string
                                type: object
                              type: array
                          type: object
                        type: array
                    type: object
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
                        description: Chart is a directory in the bundle, the URL of
                          an archive or of a Git repository, or a name in repo.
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
                        description: MaxHistory is how many revisions Helm keeps.
                          The default is 2.
                        type: integer
                      releaseName:
                        description: ReleaseName defaults to the bundle's name, shortened
                          to fit.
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
                          and parsed as YAML. Each replaces its top-level key of the
                          values.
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
                        description: ValuesFrom are read on the managed cluster and
                          merged last, in order.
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
                        description: Dir holds kustomization.yaml. The default is
                          the bundle's root.
                        type: string
                    type: object
                  namespace:
                    description: TargetNamespace is forced on every object. With it,
                      a cluster-scoped object fails the release.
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
              paused:
                description: Paused is true while the bundle or the cluster is paused.
                type: boolean
              stagedDeploymentID:
                description: StagedDeploymentID identifies what is sent once the rollout
                  allows.
                type: string
              stagedOptions:
                description: StagedOptions are its options, less Helm values.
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
                        description: KeepFailHistory records a repair that fails as
                          a failed Helm revision.
                        type: boolean
                    type: object
                  createNamespace:
                    description: CreateNamespace creates the release's namespace if
                      it is absent. The default is true.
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
                                    description: Value is for the operations that
                                      take one.
                                    type: string
                                type: object
                              type: array
                          type: object
                        type: array
                    type: object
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
                        description: Chart is a directory in the bundle, the URL of
                          an archive or of a Git repository, or a name in repo.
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
                        description: MaxHistory is how many revisions Helm keeps.
                          The default is 2.
                        type: integer
                      releaseName:
                        description: ReleaseName defaults to the bundle's name, shortened
                          to fit.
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
                          and parsed as YAML. Each replaces its top-level key of the
                          values.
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
                        description: ValuesFrom are read on the managed cluster and
                          merged last, in order.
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
                        description: Dir holds kustomization.yaml. The default is
                          the bundle's root.
                        type: string
                    type: object
                  namespace:
                    description: TargetNamespace is forced on every object. With it,
                      a cluster-scoped object fails the release.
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
              valuesHash:
                description: ValuesHash is the digest of the Helm values that were
                  sent.
                type: string
              waitingForValues:
                description: WaitingForValues is not set.
                type: boolean
            type: object
          status:
            description: BundleDeploymentStatus is what the cluster reports.
            properties:
              appliedDeploymentID:
                description: AppliedDeploymentID identifies what is installed.
                type: string
              conditions:
                description: Conditions are Ready, Installed, Deployed and Monitored.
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
                  deployed:
                    description: Deployed is "True", or why the release is not installed.
                    type: string
                  monitored:
                    description: Monitored is "True", or why the release is not watched.
                    type: string
                  state:
                    description: State is the deployment's state.
                    type: string
                type: object
              downstreamResourcesGeneration:
                description: DownstreamResourcesGeneration is not set.
                format: int64
                type: integer
              incompleteState:
                description: IncompleteState is true when those lists were cut short.
                type: boolean
              modifiedStatus:
                description: ModifiedStatus lists up to 10 objects that have drifted.
                items:
                  description: ModifiedStatus is an object that has drifted.
                  properties:
                    apiVersion:
                      description: APIVersion of the object.
                      type: string
                    delete:
                      description: Delete is true if the object is left over from
                        an earlier revision.
                      type: boolean
                    exist:
                      description: Exist is true if the object is there but belongs
                        to something else.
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
                      description: Patch is the merge patch that would restore the
                        object.
                      type: string
                  type: object
                type: array
              nonModified:
                description: NonModified is true when no object has drifted.
                type: boolean
              nonReadyStatus:
                description: NonReadyStatus lists up to 10 objects that are not ready.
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
                          description: Transitioning is true if the object is still
                            changing.
                          type: boolean
                      type: object
                    uid:
                      description: UID of the object.
                      type: string
                  type: object
                type: array
              ready:
                description: Ready is true when every object is ready.
                type: boolean
              release:
                description: Release reads "namespace/name:revision".
                type: string
              resourceCounts:
                description: ResourceCounts counts them by state.
                properties:
                  desiredReady:
                    description: DesiredReady counts all objects.
                    type: integer
                  missing:
                    description: Missing counts those that are gone.
                    type: integer
                  modified:
                    description: Modified counts those that have drifted.
                    type: integer
                  notReady:
                    description: NotReady counts those that are not ready.
                    type: integer
                  orphaned:
                    description: Orphaned counts those left over from an earlier revision.
                    type: integer
                  ready:
                    description: Ready counts those that are ready and have not drifted.
                    type: integer
                  unknown:
                    description: Unknown counts those on an offline cluster.
                    type: integer
                  waitApplied:
                    description: WaitApplied counts those with a change still to apply.
                    type: integer
                type: object
              resources:
                description: Resources are the release's objects.
                items:
                  description: BundleDeploymentResource is one object of a release.
                  properties:
                    apiVersion:
                      description: APIVersion of the object.
                      type: string
                    createdAt:
                      description: CreatedAt is not set.
                      format: date-time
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
              syncGeneration:
                description: SyncGeneration is the forceSyncGeneration that was applied.
                format: int64
                type: integer
            type: object
        type: object
    served: true
    storage: true
    subresources: {}
