---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: rolloutpolicies.axlefleet.io
spec:
  group: axlefleet.io
  names:
    kind: RolloutPolicy
    listKind: RolloutPolicyList
    plural: rolloutpolicies
    singular: rolloutpolicy
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.type
      name: Type
      type: string
    - jsonPath: .spec.autoRollback
      name: Rollback
      type: boolean
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          RolloutPolicy says how changes reach clusters, for the objects in its namespace
          that name it in the annotation axlefleet.io/rollout-policy.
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
            description: RolloutPolicySpec adds to, or replaces, the strategy of the
              object that refers to it.
            properties:
              autoRollback:
                description: AutoRollback returns to the last revision that succeeded
                  when a new one halts.
                type: boolean
              dependsOn:
                description: DependsOn names objects of this namespace that must be
                  ready on a cluster before it is changed.
                items:
                  description: RolloutDependency names another delivered object in
                    the same namespace.
                  properties:
                    kind:
                      description: Kind is the kind of the object.
                      enum:
                      - Subscription
                      - Bundle
                      - ManifestWorkReplicaSet
                      type: string
                    name:
                      description: Name is the name of the object.
                      minLength: 1
                      type: string
                  required:
                  - kind
                  - name
                  type: object
                maxItems: 100
                type: array
                x-kubernetes-list-type: atomic
              maxConcurrency:
                anyOf:
                - type: integer
                - type: string
                description: |-
                  MaxConcurrency is how many clusters may be changing at once: a number, or a percentage of all, rounded up.
                  It defaults to 1 for Progressive, and otherwise to no limit.
                maxLength: 4
                x-kubernetes-int-or-string: true
                x-kubernetes-validations:
                - message: must be a number above 0, or 1% to 100%
                  rule: 'type(self) == int ? self > 0 : self.matches(''^(100|[1-9][0-9]?)%$'')'
              maxFailures:
                anyOf:
                - type: integer
                - type: string
                description: |-
                  MaxFailures is how many clusters of a stage may fail before the rollout halts: a number, or a percentage of the
                  stage, rounded up. It defaults to 0, except that a rollout to all at once without autoRollback never halts.
                maxLength: 4
                x-kubernetes-int-or-string: true
                x-kubernetes-validations:
                - message: must be a number from 0, or 0% to 100%
                  rule: 'type(self) == int ? self >= 0 : self.matches(''^(100|[0-9]{1,2})%$'')'
              minSuccessTime:
                description: MinSuccessTime is how long a cluster must stay ready
                  on the new revision before it counts as done, such as 10m.
                pattern: ^([0-9]{1,5}(\.[0-9]+)?(ms|s|m|h)){1,4}$
                type: string
              progressDeadline:
                description: ProgressDeadline is how long a cluster may take to become
                  ready before it counts as failed. The default is for ever.
                pattern: ^([0-9]{1,5}(\.[0-9]+)?(ms|s|m|h)){1,4}$
                type: string
              stages:
                description: Stages are taken in order. A cluster belongs to the first
                  that matches it; the rest form a last stage.
                items:
                  description: RolloutStage is a group of clusters that is finished
                    before the next begins.
                  properties:
                    approval:
                      description: Approval makes each revision wait for `axle rollout
                        approve` before this stage.
                      type: boolean
                    clusterSelector:
                      description: ClusterSelector picks ManagedClusters by label.
                        Without it, the stage takes all that are left.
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
                      description: Name appears in status and in approvals.
                      maxLength: 63
                      minLength: 1
                      type: string
                  required:
                  - name
                  type: object
                maxItems: 100
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              type:
                description: |-
                  Type replaces the object's own strategy. All changes every cluster at once. Progressive changes maxConcurrency
                  clusters at a time, in name order. ProgressivePerGroup finishes each stage, or else each decision group of the
                  Placement, before the next. With neither type nor stages, the object's own order is kept.
                enum:
                - All
                - Progressive
                - ProgressivePerGroup
                type: string
              windows:
                description: Windows limit when clusters are changed. All of them
                  must be open.
                items:
                  description: RolloutWindow is a weekly period in which clusters
                    may, or may not, be changed.
                  properties:
                    blocked:
                      description: Blocked forbids changes inside the period, instead
                        of outside it.
                      type: boolean
                    days:
                      description: Days are English day names. The default is every
                        day.
                      items:
                        enum:
                        - Monday
                        - Tuesday
                        - Wednesday
                        - Thursday
                        - Friday
                        - Saturday
                        - Sunday
                        type: string
                      type: array
                      x-kubernetes-list-type: set
                    hours:
                      description: Hours are ranges within those days. The default
                        is the whole day.
                      items:
                        description: RolloutHours is a range of wall-clock time. One
                          that ends before it starts runs into the next day.
                        properties:
                          end:
                            description: End is the last minute, as 05:59 or 5:59AM.
                              Midnight means the end of the day.
                            type: string
                          start:
                            description: Start is the first minute, as 22:00 or 10:00PM.
                            type: string
                        required:
                        - end
                        - start
                        type: object
                      type: array
                      x-kubernetes-list-type: atomic
                    location:
                      description: Location is an IANA time zone, such as Europe/Berlin.
                        The default is UTC.
                      type: string
                  type: object
                maxItems: 20
                type: array
                x-kubernetes-list-type: atomic
            type: object
            x-kubernetes-validations:
            - message: stages need type ProgressivePerGroup, or none
              rule: '!has(self.stages) || !has(self.type) || self.type == ''ProgressivePerGroup'''
            - message: type All has no maxConcurrency
              rule: '!has(self.maxConcurrency) || !has(self.type) || self.type !=
                ''All'''
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
