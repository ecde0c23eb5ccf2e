---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: deployables.apps.open-cluster-management.io
spec:
  group: apps.open-cluster-management.io
  names:
    kind: Deployable
    listKind: DeployableList
    plural: deployables
    singular: deployable
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.template.kind
      name: template-kind
      type: string
    - jsonPath: .spec.template.apiVersion
      name: template-apiversion
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: age
      type: date
    - jsonPath: .status.phase
      name: status
      type: string
    name: v1
    schema:
      openAPIV3Schema:
        description: Deployable is one object on offer in a Namespace channel.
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
            description: DeployableSpec wraps one object.
            properties:
              channels:
                description: Channels limits promotion to these Channels, each NAME
                  or NAMESPACE/NAME.
                items:
                  type: string
                type: array
              dependencies:
                description: |-
                  Dependencies are other Deployables of the Channel that are delivered with this one,
                  even if the Subscription's filter leaves them out.
                items:
                  description: Dependency names a Deployable. Its namespace defaults
                    to that of the dependent.
                  properties:
                    annotations:
                      additionalProperties:
                        type: string
                      description: Annotations are added to the dependency's object.
                      type: object
                    apiVersion:
                      description: API version of the referent.
                      type: string
                    fieldPath:
                      description: |-
                        If referring to a piece of an object instead of an entire object, this string
                        should contain a valid JSON/Go field access statement, such as desiredState.manifest.containers[2].
                        For example, if the object reference is to a container within a pod, this would take on a value like:
                        "spec.containers{name}" (where "name" refers to the name of the container that triggered
                        the event) or if no container name is specified "spec.containers[2]" (container with
                        index 2 in this pod). This syntax is chosen only to have some well-defined way of
                        referencing a part of an object.
                      type: string
                    kind:
                      description: |-
                        Kind of the referent.
                        More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
                      type: string
                    labels:
                      additionalProperties:
                        type: string
                      description: Labels are added to the dependency's object.
                      type: object
                    name:
                      description: |-
                        Name of the referent.
                        More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names
                      type: string
                    namespace:
                      description: |-
                        Namespace of the referent.
                        More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/namespaces/
                      type: string
                    resourceVersion:
                      description: |-
                        Specific resourceVersion to which this reference is made, if any.
                        More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#concurrency-control-and-consistency
                      type: string
                    uid:
                      description: |-
                        UID of the referent.
                        More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#uids
                      type: string
                  type: object
                  x-kubernetes-map-type: atomic
                type: array
              overrides:
                description: Overrides change the template for single clusters, before
                  the Subscription's own overrides.
                items:
                  description: ClusterOverrides changes what one cluster gets.
                  properties:
                    clusterName:
                      description: ClusterName is the cluster's name, or "/" for any
                        cluster.
                      type: string
                    clusterOverrides:
                      description: ClusterOverrides are the changes, each {path, value}.
                      items:
                        description: 'Override is {path, value}: the value replaces
                          whatever is at the dotted path.'
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      minItems: 1
                      type: array
                  required:
                  - clusterName
                  - clusterOverrides
                  type: object
                type: array
              placement:
                description: |-
                  Placement is accepted so that old files apply. Subscriptions alone choose clusters,
                  and writing it draws a warning.
                properties:
                  clusterSelector:
                    description: ClusterSelector picks clusters by their labels.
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
                  clusters:
                    description: Clusters lists the clusters. It overrides clusterSelector.
                    items:
                      description: ClusterReference names a ManagedCluster.
                      properties:
                        name:
                          description: Name is the cluster's name, or the value of
                            its "name" label.
                          type: string
                      required:
                      - name
                      type: object
                    type: array
                  local:
                    description: Local delivers to the hub itself. It excludes the
                      other forms.
                    type: boolean
                  placementRef:
                    description: PlacementRef names a PlacementRule (the default kind)
                      or a Placement in the same namespace.
                    properties:
                      apiVersion:
                        description: API version of the referent.
                        type: string
                      fieldPath:
                        description: |-
                          If referring to a piece of an object instead of an entire object, this string
                          should contain a valid JSON/Go field access statement, such as desiredState.manifest.containers[2].
                          For example, if the object reference is to a container within a pod, this would take on a value like:
                          "spec.containers{name}" (where "name" refers to the name of the container that triggered
                          the event) or if no container name is specified "spec.containers[2]" (container with
                          index 2 in this pod). This syntax is chosen only to have some well-defined way of
                          referencing a part of an object.
                        type: string
                      kind:
                        description: |-
                          Kind of the referent.
                          More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
                        type: string
                      name:
                        description: |-
                          Name of the referent.
                          More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names
                        type: string
                      namespace:
                        description: |-
                          Namespace of the referent.
                          More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/namespaces/
                        type: string
                      resourceVersion:
                        description: |-
                          Specific resourceVersion to which this reference is made, if any.
                          More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#concurrency-control-and-consistency
                        type: string
                      uid:
                        description: |-
                          UID of the referent.
                          More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#uids
                        type: string
                    type: object
                    x-kubernetes-map-type: atomic
                type: object
              template:
                description: Template is the object that subscribers get.
                type: object
                x-kubernetes-preserve-unknown-fields: true
            required:
            - template
            type: object
          status:
            description: DeployableStatus is kept so that exported objects apply.
              Results are in the Subscription's status.
            properties:
              lastUpdateTime:
                description: LastUpdateTime is when the state last changed.
                format: date-time
                type: string
              message:
                description: Message gives details.
                type: string
              phase:
                description: Phase is the state in a word.
                type: string
              reason:
                description: Reason is the cause of a failure.
                type: string
              resourceStatus:
                description: ResourceStatus is the status of the object.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              targetClusters:
                additionalProperties:
                  description: DeployableResult is the state of a Deployable in one
                    place.
                  properties:
                    lastUpdateTime:
                      description: LastUpdateTime is when the state last changed.
                      format: date-time
                      type: string
                    message:
                      description: Message gives details.
                      type: string
                    phase:
                      description: Phase is the state in a word.
                      type: string
                    reason:
                      description: Reason is the cause of a failure.
                      type: string
                    resourceStatus:
                      description: ResourceStatus is the status of the object.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                  required:
                  - phase
                  type: object
                description: TargetClusters is the state by cluster.
                type: object
            required:
            - phase
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
