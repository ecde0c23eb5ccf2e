---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: subscriptions.apps.open-cluster-management.io
spec:
  group: apps.open-cluster-management.io
  names:
    kind: Subscription
    listKind: SubscriptionList
    plural: subscriptions
    shortNames:
    - appsub
    singular: subscription
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.phase
      name: SubscriptionState
      type: string
    - jsonPath: .status.appstatusReference
      name: AppstatusReference
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.lastUpdateTime
      name: Updated
      type: date
    - jsonPath: .spec.placement.local
      name: Local placement
      type: boolean
    - jsonPath: .spec.timewindow.windowtype
      name: Time window
      type: string
    - jsonPath: .status.revision
      name: Revision
      priority: 1
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      priority: 1
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1
    schema:
      openAPIV3Schema:
        description: Subscription delivers the content of a Channel to clusters and
          keeps it current.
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
            description: SubscriptionSpec says what to take from a Channel and where
              to deliver it.
            properties:
              allow:
                description: Allow, if not empty, lists the only kinds that may be
                  delivered.
                items:
                  description: Kinds lists kinds of one API version.
                  properties:
                    apiVersion:
                      description: APIVersion is such as "apps/v1", or "*" for any.
                      type: string
                    kinds:
                      description: Kinds are kind names, or "*" for all.
                      items:
                        type: string
                      type: array
                  type: object
                type: array
              channel:
                description: Channel is NAMESPACE/NAME of the Channel to read. The
                  writer must be allowed to get it.
                type: string
              deny:
                description: Deny lists kinds that are never delivered. It wins over
                  allow.
                items:
                  description: Kinds lists kinds of one API version.
                  properties:
                    apiVersion:
                      description: APIVersion is such as "apps/v1", or "*" for any.
                      type: string
                    kinds:
                      description: Kinds are kind names, or "*" for all.
                      items:
                        type: string
                      type: array
                  type: object
                type: array
              hooksecretref:
                description: HookSecretRef names the Secret, in the Subscription's
                  namespace, that its AnsibleJob hooks use.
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
              name:
                description: Name picks one chart or Deployable. Together with packageFilter,
                  it picks plain objects by name.
                type: string
              overrides:
                description: Overrides change every object and chart for one cluster.
                  The first entry that matches applies.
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
              packageFilter:
                description: PackageFilter narrows what is taken from the Channel.
                properties:
                  annotations:
                    additionalProperties:
                      type: string
                    description: Annotations must all be on an object. For a chart
                      repository, "digest" picks the archive.
                    type: object
                  filterRef:
                    description: FilterRef names a ConfigMap whose key "path" is the
                      directory to read, if no annotation gives one.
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
                  labelSelector:
                    description: LabelSelector matches an object's labels, or a chart's
                      keywords as KEYWORD=true.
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
                  version:
                    description: Version is a semantic version constraint on charts.
                      The highest match wins.
                    type: string
                type: object
              packageOverrides:
                description: PackageOverrides change single objects, charts or kustomizations,
                  for all clusters.
                items:
                  description: PackageOverrides changes one package.
                  properties:
                    packageAlias:
                      description: PackageAlias is the name of a chart's Helm release.
                      type: string
                    packageName:
                      description: PackageName is an object's name, a chart's name,
                        "kustomization" or DIR/kustomization.yaml.
                      type: string
                    packageOverrides:
                      description: |-
                        PackageOverrides are the changes, each {path, value}. For a chart, path "spec" is its values.
                        For a kustomization, value replaces top-level keys.
                      items:
                        description: 'Override is {path, value}: the value replaces
                          whatever is at the dotted path.'
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      type: array
                  required:
                  - packageName
                  type: object
                type: array
              placement:
                description: Placement chooses the clusters.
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
              secondaryChannel:
                description: SecondaryChannel is NAMESPACE/NAME of a Channel of the
                  same type, read while the first one fails.
                type: string
              timewindow:
                description: TimeWindow says when changes may be delivered. A closed
                  window removes nothing.
                properties:
                  daysofweek:
                    description: DaysOfWeek are full English names of days.
                    items:
                      type: string
                    type: array
                  hours:
                    description: Hours are times of day. A range that ends before
                      it starts runs past midnight.
                    items:
                      description: HourRange is a range of times such as 9:30AM. Both
                        end minutes count.
                      properties:
                        end:
                          description: End is the last minute. 12:00AM is the end
                            of the day.
                          type: string
                        start:
                          description: Start is the first minute.
                          type: string
                      type: object
                    type: array
                  location:
                    description: Location is an IANA time zone. The default is UTC.
                    type: string
                  windowtype:
                    description: 'WindowType is active (the default: deliver only
                      inside) or blocked (only outside).'
                    enum:
                    - active
                    - blocked
                    - Active
                    - Blocked
                    type: string
                type: object
              watchHelmNamespaceScopedResources:
                description: WatchHelmNamespaceScopedResources, the default, has drift
                  in a chart's objects repaired. With false it is only reported.
                type: boolean
            required:
            - channel
            type: object
          status:
            description: SubscriptionState says what was delivered, and why not. The
              name SubscriptionStatus belongs to a kind.
            properties:
              ansiblejobs:
                description: AnsibleJobs names the hooks that ran.
                properties:
                  lastposthookjob:
                    description: LastPosthookJob lists the posthooks of the newest
                      run, separated by commas.
                    type: string
                  lastprehookjob:
                    description: LastPrehookJob lists the prehooks of the newest run,
                      separated by commas.
                    type: string
                  posthookjobshistory:
                    description: PosthookJobsHistory lists recent posthooks that succeeded,
                      oldest first.
                    items:
                      type: string
                    type: array
                  prehookjobshistory:
                    description: PrehookJobsHistory lists recent prehooks that succeeded,
                      oldest first.
                    items:
                      type: string
                    type: array
                  prehooks:
                    description: Prehooks is how many prehooks the last good revision
                      has.
                    type: integer
                  run:
                    description: Run counts the times that hooks were due, and is
                      part of their names.
                    format: int64
                    type: integer
                  runFor:
                    description: RunFor is a digest of the revision and clusters of
                      that run.
                    type: string
                type: object
              appstatusReference:
                description: AppstatusReference is a command that shows the results
                  by cluster.
                type: string
              conditions:
                description: Conditions are Propagated and Ready.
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
              knownHosts:
                description: |-
                  KnownHosts are the SSH host keys that were first seen, and are now the only ones trusted.
                  The key known_hosts in the Channel's Secret or ConfigMap replaces them.
                items:
                  type: string
                type: array
              lastUpdateTime:
                description: LastUpdateTime is when this status last changed.
                format: date-time
                type: string
              message:
                description: Message is Active, or Blocked while the time window is
                  closed.
                type: string
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  speaks of.
                format: int64
                type: integer
              originalUID:
                description: |-
                  OriginalUID is the UID that the Subscription had before it was restored from a backup.
                  The names of its Helm releases and hooks go on being made from it.
                type: string
              phase:
                description: Phase says whether the content could be sent. The Ready
                  condition says whether it runs.
                type: string
              readFor:
                description: |-
                  ReadFor is a digest of the Subscription and Channel as they were when revision was read.
                  With reconcile-rate off, the revision stays until it changes.
                type: string
              reason:
                description: Reason is the cause of a failed phase.
                type: string
              revision:
                description: 'Revision is the last good revision of the source: a
                  commit, chart version or digest.'
                type: string
              statuses:
                additionalProperties:
                  description: ClusterPackages is the state of packages on one cluster.
                  properties:
                    packages:
                      additionalProperties:
                        description: PackageResult is the state of one package on
                          one cluster.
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
                            description: ResourceStatus is kept so that exported objects
                              apply.
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                        required:
                        - lastUpdateTime
                        type: object
                      description: Packages is the state by package.
                      type: object
                  type: object
                description: Statuses has the failing packages of the first few clusters
                  that have any.
                type: object
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
