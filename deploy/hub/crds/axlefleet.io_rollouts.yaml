---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: rollouts.axlefleet.io
spec:
  group: axlefleet.io
  names:
    kind: Rollout
    listKind: RolloutList
    plural: rollouts
    singular: rollout
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.ready
      name: Ready
      type: string
    - jsonPath: .status.revision
      name: Revision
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
        description: |-
          Rollout is the record of one object's delivery, and where it is paused, approved and undone.
          The hub makes one for each Subscription, Bundle and ManifestWorkReplicaSet, and deletes it with its owner.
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
            description: RolloutSpec is what people have asked of a rollout. Changing
              it needs the right to update the owner.
            properties:
              approved:
                description: |-
                  Approved lists the ids, from status.approvals, of the steps that may go ahead.
                  Adding one needs the verb approve on this Rollout.
                items:
                  maxLength: 128
                  type: string
                maxItems: 256
                type: array
                x-kubernetes-list-type: set
              owner:
                description: Owner is the object being delivered. It cannot change.
                properties:
                  group:
                    description: Group is the object's API group.
                    type: string
                  kind:
                    description: Kind is the object's kind.
                    type: string
                  name:
                    description: Name is the object's name.
                    type: string
                  namespace:
                    description: Namespace is empty for a cluster-scoped object.
                    type: string
                  resource:
                    description: Resource is the plural name of the kind.
                    type: string
                required:
                - group
                - kind
                - name
                - resource
                type: object
                x-kubernetes-validations:
                - message: owner cannot change
                  rule: self == oldSelf
              paused:
                description: Paused stops changes and removals. What has been delivered
                  keeps running.
                type: boolean
              undo:
                description: Undo delivers an earlier revision until the owner has
                  a newer one. It overrides an automatic rollback.
                properties:
                  from:
                    description: From is the newest revision at the time of the undo,
                      which lapses when there is a newer one.
                    format: int64
                    type: integer
                  to:
                    description: To is the revision to deliver instead.
                    format: int64
                    type: integer
                required:
                - from
                - to
                type: object
            required:
            - owner
            type: object
          status:
            description: |-
              RolloutStatus is the state of a rollout. Its size does not grow with the fleet, except with Expired
              and during an approved removal.
            properties:
              approvals:
                description: Approvals are the steps that wait for a person.
                items:
                  description: RolloutApproval is a step that waits for a person.
                  properties:
                    id:
                      description: ID approves this step, and no other, when it is
                        added to spec.approved.
                      type: string
                    message:
                      description: Message says what the step does.
                      type: string
                  required:
                  - id
                  - message
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              causes:
                description: Causes are the ten worst reasons why clusters are not
                  ready.
                items:
                  description: RolloutCause is one reason that some clusters share
                    for not being ready.
                  properties:
                    clusters:
                      description: Clusters names the first few of them and counts
                        the rest.
                      type: string
                    count:
                      description: Count is the number of clusters.
                      type: integer
                    message:
                      description: Message is the reason.
                      type: string
                    state:
                      description: State is the state of the clusters.
                      type: string
                  required:
                  - clusters
                  - count
                  - message
                  - state
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              conditions:
                description: Conditions holds Ready, and Reconciling or Stalled while
                  they are true.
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
              counts:
                additionalProperties:
                  type: integer
                description: 'Counts gives the number of clusters in each state: Ready,
                  Progressing, Waiting, Paused, Drifted, Failed and Offline.'
                type: object
              expired:
                additionalProperties:
                  items:
                    type: string
                  type: array
                description: |-
                  Expired lists, by a digest of the content, the clusters whose work finished and was deleted after its
                  ttlSecondsAfterFinished. They are not sent that content again.
                type: object
              halted:
                description: Halted says why no more clusters are changed, as in "12
                  failed, 10 allowed".
                type: string
              history:
                description: History lists the revisions that can be delivered again,
                  oldest first.
                items:
                  description: RolloutRevision is one version of what the owner delivers.
                  properties:
                    digest:
                      description: Digest identifies the content for every cluster.
                      type: string
                    failure:
                      description: Failure is why it was rolled back automatically.
                      type: string
                    first:
                      description: First is the name that it first had.
                      type: string
                    generation:
                      description: Generation is the owner's latest generation that
                        gave this content.
                      format: int64
                      type: integer
                    number:
                      description: Number counts revisions from 1.
                      format: int64
                      type: integer
                    payloads:
                      description: Payloads are the charts and large manifests that
                        the content refers to.
                      items:
                        type: string
                      type: array
                      x-kubernetes-list-type: atomic
                    revision:
                      description: Revision is the source's latest name for it, such
                        as a commit. Commits that change nothing share one entry.
                      type: string
                    snapshot:
                      description: Snapshot is the Payload that holds that content,
                        unless it is too large for one.
                      type: string
                    started:
                      description: Started is when the hub first saw it.
                      format: date-time
                      type: string
                    succeeded:
                      description: Succeeded is when it was first ready on every online
                        cluster.
                      format: date-time
                      type: string
                  required:
                  - digest
                  - generation
                  - number
                  - revision
                  - started
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              observedGeneration:
                description: ObservedGeneration is the generation of this Rollout
                  that the status speaks of.
                format: int64
                type: integer
              ownerGeneration:
                description: OwnerGeneration is the generation of the owner that the
                  status speaks of.
                format: int64
                type: integer
              parent:
                description: Parent is the object that made the owner, such as a Bundle's
                  GitRepo.
                properties:
                  group:
                    description: Group is the object's API group.
                    type: string
                  kind:
                    description: Kind is the object's kind.
                    type: string
                  name:
                    description: Name is the object's name.
                    type: string
                  namespace:
                    description: Namespace is empty for a cluster-scoped object.
                    type: string
                  resource:
                    description: Resource is the plural name of the kind.
                    type: string
                required:
                - group
                - kind
                - name
                - resource
                type: object
              ready:
                description: Ready is the number of ready clusters out of all, as
                  in "412/3500".
                type: string
              removals:
                description: Removals is what the guard against mass removal remembers.
                properties:
                  approved:
                    description: Approved names the clusters whose removal was approved
                      and has yet to begin.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  held:
                    description: Held is true while a removal waits for approval.
                      Recent does not age meanwhile.
                    type: boolean
                  recent:
                    description: Recent counts the unapproved removals of the last
                      ten minutes.
                    items:
                      description: RolloutRemoval counts clusters that lost the workload
                        at about one time.
                      properties:
                        count:
                          description: Count is the number of clusters.
                          type: integer
                        time:
                          description: Time is the minute in which they lost it, rounded
                            up.
                          format: date-time
                          type: string
                      required:
                      - count
                      - time
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  selector:
                    description: Selector identifies the selection that last chose
                      a cluster.
                    type: string
                  serial:
                    description: Serial counts approved removals, so that an approval
                      is never used twice.
                    format: int64
                    type: integer
                type: object
              revision:
                description: Revision is the revision being delivered.
                type: string
              rollback:
                description: Rollback is the automatic rollback of the newest revision,
                  if there was one.
                properties:
                  from:
                    description: From is the newest revision at the time of the undo,
                      which lapses when there is a newer one.
                    format: int64
                    type: integer
                  to:
                    description: To is the revision to deliver instead.
                    format: int64
                    type: integer
                required:
                - from
                - to
                type: object
              stage:
                description: Stage is the stage in progress, as in "2 of 3 (eu-west)".
                  It is empty when there is only one.
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
