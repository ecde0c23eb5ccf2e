---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: subscriptionreports.apps.open-cluster-management.io
spec:
  group: apps.open-cluster-management.io
  names:
    kind: SubscriptionReport
    listKind: SubscriptionReportList
    plural: subscriptionreports
    shortNames:
    - appsubreport
    singular: subscriptionreport
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .reportType
      name: ReportType
      type: string
    - jsonPath: .summary.deployed
      name: Deployed
      type: string
    - jsonPath: .summary.inProgress
      name: InProgress
      type: string
    - jsonPath: .summary.failed
      name: Failed
      type: string
    - jsonPath: .summary.propagationFailed
      name: PropagationFailed
      type: string
    - jsonPath: .summary.clusters
      name: Clusters
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: SubscriptionReport gives the outcomes of one Subscription on
          its clusters, or of one cluster's Subscriptions.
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
          reportType:
            description: ReportType says whether this is the report of a Subscription
              or of a cluster.
            enum:
            - Application
            - Cluster
            type: string
          resources:
            description: Resources lists what the Subscription delivers, up to a limit.
            items:
              description: ObjectReference contains enough information to let you
                inspect or modify the referred object.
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
            type: array
          results:
            description: Results lists outcomes, worst first, up to a limit.
            items:
              description: Result is the outcome of one Subscription on one cluster.
              properties:
                message:
                  description: Message is the cause of a failure or wait.
                  type: string
                result:
                  description: Result is the outcome. It is empty while delivery is
                    under way or the cluster is offline.
                  enum:
                  - deployed
                  - failed
                  - propagationFailed
                  type: string
                revision:
                  description: Revision is the revision that the cluster was last
                    sent.
                  type: string
                source:
                  description: Source is the cluster in an Application report, and
                    NAMESPACE/NAME of the Subscription in a Cluster report.
                  type: string
                state:
                  description: State is the finer state that Axle's own views show,
                    such as Offline or Waiting.
                  type: string
                timestamp:
                  description: Timestamp is when the outcome was first seen.
                  properties:
                    nanos:
                      description: |-
                        Non-negative fractions of a second at nanosecond resolution. Negative
                        second values with fractions must still have non-negative nanos values
                        that count forward in time. Must be from 0 to 999,999,999
                        inclusive. This field may be limited in precision depending on context.
                      format: int32
                      type: integer
                    seconds:
                      description: |-
                        Represents seconds of UTC time since Unix epoch
                        1970-01-01T00:00:00Z. Must be from 0001-01-01T00:00:00Z to
                        9999-12-31T23:59:59Z inclusive.
                      format: int64
                      type: integer
                  required:
                  - nanos
                  - seconds
                  type: object
              type: object
            type: array
          summary:
            description: Summary counts the outcomes.
            properties:
              clusters:
                description: Clusters is the number of chosen clusters, and the sum
                  of the other counts.
                type: string
              deployed:
                description: Deployed counts the clusters that have applied the revision
                  and report no failure.
                type: string
              failed:
                description: Failed counts the clusters that could not apply or run
                  the revision.
                type: string
              inProgress:
                description: InProgress counts the clusters that are updating, waiting
                  or offline.
                type: string
              propagationFailed:
                description: PropagationFailed counts the clusters that the revision
                  could not be sent to.
                type: string
            type: object
        required:
        - reportType
        type: object
    served: true
    storage: true
    subresources: {}
