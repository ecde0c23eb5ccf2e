---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: schedules.fleet.cattle.io
spec:
  group: fleet.cattle.io
  names:
    kind: Schedule
    listKind: ScheduleList
    plural: schedules
    singular: schedule
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.schedule
      name: Schedule
      type: string
    - jsonPath: .spec.duration
      name: Duration
      type: string
    - jsonPath: .status.active
      name: Active
      type: string
    - jsonPath: .status.nextStartTime
      name: NextStart
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Schedule limits changes on clusters to a recurring window.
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
            description: ScheduleSpec is a window and the clusters that it holds for.
            properties:
              duration:
                description: Duration is how long it stays open. It must close before
                  it next opens.
                maxLength: 32
                minLength: 1
                type: string
                x-kubernetes-validations:
                - message: must be a duration such as 90s or 1h30m; the largest unit
                    is h
                  rule: '!self.startsWith(''-'') && duration(self) >= duration(''0s'')'
              location:
                description: Location is a time zone such as "Europe/Berlin". The
                  default is the hub's.
                type: string
              schedule:
                description: 'Schedule is when the window opens: a Quartz cron expression,
                  seconds first.'
                type: string
              targets:
                description: Targets select the clusters.
                properties:
                  clusters:
                    description: Clusters are targets in the Schedule's workspace.
                    items:
                      description: Target selects clusters. Every test that is given
                        must hold; with none, no cluster matches.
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
                        name:
                          description: Name identifies the entry in status.
                          type: string
                      type: object
                    type: array
                type: object
            type: object
          status:
            description: ScheduleStatus says whether the window is open.
            properties:
              active:
                description: Active is true while the window is open.
                type: boolean
              conditions:
                description: Conditions hold Ready.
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
              matchingClusters:
                description: MatchingClusters names up to 1,000 of the clusters.
                items:
                  type: string
                type: array
              nextStartTime:
                description: NextStartTime is when it next opens.
                format: date-time
                type: string
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
