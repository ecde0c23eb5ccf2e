---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: clustergroups.fleet.cattle.io
spec:
  group: fleet.cattle.io
  names:
    categories:
    - fleet
    kind: ClusterGroup
    listKind: ClusterGroupList
    plural: clustergroups
    singular: clustergroup
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.display.readyClusters
      name: Clusters-Ready
      type: string
    - jsonPath: .status.display.readyBundles
      name: Bundles-Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Status
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: ClusterGroup names a selection of its workspace's Clusters.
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
            description: ClusterGroupSpec selects the members.
            properties:
              selector:
                description: Selector matches Clusters' labels. Absent it matches
                  none; empty, all.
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
            type: object
          status:
            description: ClusterGroupStatus sums up the members.
            properties:
              clusterCount:
                description: ClusterCount is the number of members.
                type: integer
              conditions:
                description: Conditions are Ready and Processed.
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
                  readyBundles:
                    description: ReadyBundles reads "ready/desired".
                    type: string
                  readyClusters:
                    description: ReadyClusters reads "ready/all", then the clusters
                      that are not ready.
                    type: string
                  state:
                    description: State is the worst state among the deployments that
                      are not ready.
                    type: string
                type: object
              nonReadyClusterCount:
                description: NonReadyClusterCount counts those with a deployment that
                  is not ready.
                type: integer
              nonReadyClusters:
                description: NonReadyClusters names up to 10 of them.
                items:
                  type: string
                type: array
              resourceCounts:
                description: ResourceCounts counts their objects by state.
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
              summary:
                description: Summary counts the members' deployments by state.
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
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
