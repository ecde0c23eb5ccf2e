---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: managednamespaces.axlefleet.io
spec:
  group: axlefleet.io
  names:
    kind: ManagedNamespace
    listKind: ManagedNamespaceList
    plural: managednamespaces
    shortNames:
    - mns
    singular: managednamespace
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.readyClusters
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Status
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: ManagedNamespace is a namespace of the same name on the hub and
          on the clusters that it selects.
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
            description: ManagedNamespaceSpec has the shape of the properties of Azure's
              fleets/managedNamespaces.
            properties:
              adoptionPolicy:
                description: adoptionPolicy says whether a namespace that exists is
                  taken over. The default is Never.
                enum:
                - Never
                - IfIdentical
                - Always
                type: string
              deletePolicy:
                description: deletePolicy says what becomes of the namespace when
                  this object or a cluster is removed. The default is Keep.
                enum:
                - Keep
                - Delete
                type: string
              managedNamespaceProperties:
                description: managedNamespaceProperties describe the namespace.
                properties:
                  annotations:
                    additionalProperties:
                      type: string
                    type: object
                  defaultNetworkPolicy:
                    description: defaultNetworkPolicy is a NetworkPolicy named default.
                    properties:
                      egress:
                        description: egress defaults to AllowAll. Any other value
                          blocks DNS too.
                        enum:
                        - AllowAll
                        - AllowSameNamespace
                        - DenyAll
                        type: string
                      ingress:
                        description: ingress defaults to AllowSameNamespace.
                        enum:
                        - AllowAll
                        - AllowSameNamespace
                        - DenyAll
                        type: string
                    type: object
                  defaultResourceQuota:
                    description: defaultResourceQuota is a ResourceQuota named default,
                      on each cluster.
                    properties:
                      cpuLimit:
                        maxLength: 32
                        type: string
                        x-kubernetes-validations:
                        - message: must be a quantity, such as 500m or 4Gi
                          rule: isQuantity(self)
                      cpuRequest:
                        maxLength: 32
                        type: string
                        x-kubernetes-validations:
                        - message: must be a quantity, such as 500m or 4Gi
                          rule: isQuantity(self)
                      memoryLimit:
                        maxLength: 32
                        type: string
                        x-kubernetes-validations:
                        - message: must be a quantity, such as 500m or 4Gi
                          rule: isQuantity(self)
                      memoryRequest:
                        maxLength: 32
                        type: string
                        x-kubernetes-validations:
                        - message: must be a quantity, such as 500m or 4Gi
                          rule: isQuantity(self)
                    type: object
                  labels:
                    additionalProperties:
                      type: string
                    type: object
                type: object
              propagationPolicy:
                description: propagationPolicy chooses clusters. Without it the namespace
                  is on the hub only.
                properties:
                  placementProfile:
                    description: PlacementProfile holds a placement.
                    properties:
                      defaultClusterResourcePlacement:
                        description: ResourcePlacement says where a namespace goes,
                          and at what pace.
                        properties:
                          policy:
                            description: PickPolicy chooses clusters.
                            properties:
                              affinity:
                                description: affinity narrows PickAll. A cluster that
                                  stops matching stays until this policy changes.
                                properties:
                                  clusterAffinity:
                                    description: ClusterAffinity holds the required
                                      terms.
                                    properties:
                                      requiredDuringSchedulingIgnoredDuringExecution:
                                        description: ClusterTerms are alternatives.
                                          With none, every cluster matches.
                                        properties:
                                          clusterSelectorTerms:
                                            items:
                                              description: ClusterTerm matches a cluster
                                                that passes both selectors.
                                              properties:
                                                labelSelector:
                                                  description: |-
                                                    A label selector is a label query over a set of resources. The result of matchLabels and
                                                    matchExpressions are ANDed. An empty label selector matches all objects. A null
                                                    label selector matches no objects.
                                                  properties:
                                                    matchExpressions:
                                                      description: matchExpressions
                                                        is a list of label selector
                                                        requirements. The requirements
                                                        are ANDed.
                                                      items:
                                                        description: |-
                                                          A label selector requirement is a selector that contains values, a key, and an operator that
                                                          relates the key and values.
                                                        properties:
                                                          key:
                                                            description: key is the
                                                              label key that the selector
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
                                                propertySelector:
                                                  description: PropertySelector matches
                                                    a cluster that passes every expression.
                                                  properties:
                                                    matchExpressions:
                                                      items:
                                                        description: PropertyExpression
                                                          compares a property with
                                                          a quantity. A cluster that
                                                          lacks the property never
                                                          matches.
                                                        properties:
                                                          name:
                                                            description: name is a
                                                              built-in property or
                                                              a cluster claim.
                                                            type: string
                                                          operator:
                                                            enum:
                                                            - Eq
                                                            - Ne
                                                            - Gt
                                                            - Ge
                                                            - Lt
                                                            - Le
                                                            type: string
                                                          values:
                                                            description: values holds
                                                              one quantity.
                                                            items:
                                                              type: string
                                                            maxItems: 1
                                                            minItems: 1
                                                            type: array
                                                        required:
                                                        - name
                                                        - operator
                                                        - values
                                                        type: object
                                                      type: array
                                                  type: object
                                              type: object
                                            type: array
                                        type: object
                                    type: object
                                type: object
                              clusterNames:
                                description: clusterNames are the clusters of PickFixed.
                                items:
                                  type: string
                                type: array
                              placementType:
                                description: placementType is PickAll, the default,
                                  for every cluster that passes affinity and taints,
                                  or PickFixed.
                                enum:
                                - PickAll
                                - PickFixed
                                type: string
                              tolerations:
                                description: tolerations let PickAll choose clusters
                                  that have taints.
                                items:
                                  description: PickToleration tolerates taints.
                                  properties:
                                    effect:
                                      enum:
                                      - NoSchedule
                                      - ""
                                      type: string
                                    key:
                                      description: key may be empty with the operator
                                        Exists, and then matches every taint.
                                      type: string
                                    operator:
                                      description: operator defaults to Equal.
                                      enum:
                                      - Equal
                                      - Exists
                                      type: string
                                    value:
                                      description: value is ignored with the operator
                                        Exists.
                                      type: string
                                  type: object
                                type: array
                            type: object
                          rolloutStrategy:
                            description: rolloutStrategy paces changes. Without it
                              all clusters change at once.
                            properties:
                              clusterUpdateStrategy:
                                description: clusterUpdateStrategy is refused.
                                properties:
                                  name:
                                    type: string
                                type: object
                              type:
                                description: type RollingUpdate, the default, changes
                                  a quarter of the clusters at a time. External is
                                  refused.
                                enum:
                                - RollingUpdate
                                - External
                                type: string
                            type: object
                            x-kubernetes-validations:
                            - message: 'an Azure update strategy cannot be followed:
                                put its stages in a RolloutPolicy, and name that in
                                the annotation axlefleet.io/rollout-policy'
                              rule: '!has(self.clusterUpdateStrategy) && (!has(self.type)
                                || self.type != ''External'')'
                        type: object
                    type: object
                  type:
                    enum:
                    - Placement
                    type: string
                type: object
            type: object
          status:
            description: ManagedNamespaceStatus is where the namespace stands.
            properties:
              clusters:
                description: clusters holds at most 100 clusters, the worst first.
                items:
                  description: NamespaceCluster is the state of a namespace on one
                    cluster.
                  properties:
                    message:
                      type: string
                    name:
                      type: string
                    state:
                      description: state is Ready, Progressing, Waiting, Paused, Drifted,
                        Failed or Offline.
                      type: string
                  required:
                  - name
                  - state
                  type: object
                type: array
              conditions:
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
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              observedGeneration:
                format: int64
                type: integer
              provisioningState:
                description: provisioningState is Creating, Updating, Deleting, Succeeded
                  or Failed.
                type: string
              readyClusters:
                description: readyClusters counts the ready clusters and all of them,
                  as in "3/4".
                type: string
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
