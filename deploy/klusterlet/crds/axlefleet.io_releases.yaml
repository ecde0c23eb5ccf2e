---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: releases.axlefleet.io
spec:
  group: axlefleet.io
  names:
    kind: Release
    listKind: ReleaseList
    plural: releases
    singular: release
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.report.revision
      name: Revision
      type: integer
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
          Release asks the agent of a managed cluster to deploy a Payload from the
          hub: a Helm chart, or manifests too large for a ManifestWork. It exists on
          the managed cluster, and reaches it inside a ManifestWork.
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
            description: ReleaseSpec says what to render, and how its objects are
              treated.
            properties:
              annotations:
                additionalProperties:
                  type: string
                description: annotations are set on every rendered object.
                type: object
              chart:
                description: |-
                  chart is the path in the payload of a chart's directory ("." for the
                  root) or archive. With neither chart nor kustomize, every .yaml, .yml and
                  .json file is taken literally, in order of path.
                type: string
              defaultLabels:
                additionalProperties:
                  type: string
                description: defaultLabels are set on every rendered object that lacks
                  them.
                type: object
              helm:
                description: |-
                  helm records the deployment as a Helm release and runs its hooks. Without
                  a chart, an empty one is made up for the record.
                properties:
                  atomic:
                    description: atomic waits for readiness, and undoes a revision
                      that fails.
                    type: boolean
                  chartAnnotations:
                    additionalProperties:
                      type: string
                    description: chartAnnotations are added to the chart in the release's
                      record.
                    type: object
                  chartName:
                    description: chartName names the chart that is made up when there
                      is none. The default is name.
                    type: string
                  chartVersion:
                    description: chartVersion is the version of a made-up chart. The
                      default is 0.0.0.
                    type: string
                  maxHistory:
                    description: maxHistory is how many revisions are kept. The default
                      is 2.
                    format: int32
                    minimum: 0
                    type: integer
                  name:
                    description: name is the release's name in "helm list".
                    maxLength: 53
                    minLength: 1
                    type: string
                  recordFailedRepairs:
                    description: |-
                      recordFailedRepairs adds a failed revision when drift cannot be repaired,
                      and a deployed one when it has been. Other repairs add none.
                    type: boolean
                  skipSchemaValidation:
                    description: skipSchemaValidation does not check values against
                      the chart's schema.
                    type: boolean
                  timeoutSeconds:
                    description: |-
                      timeoutSeconds, above 0, makes a revision wait that long for its objects
                      to be ready, before post hooks, and fail otherwise. It also bounds each
                      hook, which by default has 300 seconds.
                    format: int32
                    minimum: 0
                    type: integer
                  values:
                    description: values override the chart's.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  valuesFrom:
                    description: |-
                      valuesFrom are read on the managed cluster and merged over values, in
                      order. A change to one redeploys.
                    items:
                      description: ValuesSource is a key of a ConfigMap or Secret
                        that holds Helm values.
                      properties:
                        key:
                          description: key defaults to "values.yaml".
                          type: string
                        kind:
                          description: kind is ConfigMap or Secret.
                          enum:
                          - ConfigMap
                          - Secret
                          type: string
                        name:
                          description: name is the object's name.
                          type: string
                        namespace:
                          description: namespace defaults to the release's.
                          type: string
                      required:
                      - kind
                      - name
                      type: object
                    type: array
                  waitForJobs:
                    description: waitForJobs makes that wait include the completion
                      of Jobs.
                    type: boolean
                required:
                - name
                type: object
              keepCRDs:
                description: 'keepCRDs marks rendered CustomResourceDefinitions "helm.sh/resource-policy:
                  keep".'
                type: boolean
              keepObjects:
                description: |-
                  keepObjects leaves the objects in place when the Release is deleted; only
                  the Helm record goes.
                type: boolean
              kustomize:
                description: kustomize builds a directory of the payload, after the
                  chart if there is one.
                properties:
                  chartOutput:
                    description: |-
                      chartOutput is the file in dir that the chart's output becomes. It goes
                      first in the kustomization's resources unless listed there already.
                      The default is "chart-output.yaml".
                    type: string
                  dir:
                    description: dir holds the kustomization. The default is the payload's
                      root.
                    type: string
                type: object
              labels:
                additionalProperties:
                  type: string
                description: labels are set on every rendered object.
                type: object
              namespace:
                description: namespace says what else to do to the release's namespace.
                properties:
                  annotations:
                    additionalProperties:
                      type: string
                    description: annotations are kept on the namespace, likewise.
                    type: object
                  delete:
                    description: |-
                      delete removes the namespace with the Release, unless it holds something
                      that Axle did not make, or is one of the system's.
                    type: boolean
                  labels:
                    additionalProperties:
                      type: string
                    description: labels are kept on the namespace. Keys that others
                      set are left alone.
                    type: object
                  selector:
                    description: selector must match the namespace's labels before
                      anything is deployed.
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
              payload:
                description: payload is the SHA-256 of the Payload on the hub that
                  holds the files.
                pattern: ^[0-9a-f]{64}$
                type: string
              policy:
                description: |-
                  policy says where objects may go and how they are kept. Its namespace is
                  also that of the Helm release.
                properties:
                  adoption:
                    description: |-
                      adoption says what to do with an object that exists and is not Axle's.
                      The default is Adopt in a ManifestWork and Refuse in a Release.
                    enum:
                    - Refuse
                    - Adopt
                    - Own
                    type: string
                  createNamespaces:
                    description: createNamespaces creates the namespaces that objects
                      need. They are not pruned.
                    type: boolean
                  drift:
                    description: drift is what to do when an object is changed on
                      the cluster. The default is Repair.
                    enum:
                    - Repair
                    - Report
                    - Ignore
                    type: string
                  forceNamespace:
                    description: forceNamespace moves every namespaced object into
                      namespace.
                    type: boolean
                  ignoreConditions:
                    description: |-
                      ignoreConditions leaves out of health any status condition that has all
                      the keys and values of one entry.
                    items:
                      additionalProperties:
                        type: string
                      type: object
                    type: array
                  ignoreDrift:
                    description: ignoreDrift excuses differences. Excused fields are
                      neither reported nor repaired.
                    items:
                      description: |-
                        DriftRule excuses differences in the objects that it matches. An empty
                        apiVersion, kind, namespace or name matches any.
                      properties:
                        apiVersion:
                          type: string
                        jsonPointers:
                          description: jsonPointers are dropped from both sides before
                            comparing.
                          items:
                            type: string
                          type: array
                        kind:
                          type: string
                        missing:
                          description: missing excuses the object's absence once it
                            has been applied.
                          type: boolean
                        name:
                          description: name is an object's name, or a regular expression
                            for the whole name.
                          type: string
                        namespace:
                          type: string
                        operations:
                          description: |-
                            operations are JSON patch operations ({op, path, value}). The fields that they
                            would change are excused, unless a "test" among them fails on the live object.
                          items:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                          x-kubernetes-preserve-unknown-fields: true
                      type: object
                    type: array
                  keepAnnotations:
                    description: keepAnnotations are further keys that act as axlefleet.io/keep.
                    items:
                      type: string
                    type: array
                  limits:
                    description: limits hold objects, hooks, lookups and valuesFrom
                      to the owner's reach.
                    properties:
                      allow:
                        description: allow, if not empty, lists the only kinds allowed.
                        items:
                          description: KindRule matches kinds of one API group.
                          properties:
                            apiVersion:
                              description: |-
                                apiVersion is "group/version", "v1" or "*". The version may be "*". In
                                deny it is disregarded, since every version reaches the same objects.
                              type: string
                            kinds:
                              description: kinds are names of kinds, or "*".
                              items:
                                type: string
                              type: array
                          required:
                          - apiVersion
                          - kinds
                          type: object
                        type: array
                      deny:
                        description: deny lists kinds that are refused, whatever allow
                          says.
                        items:
                          description: KindRule matches kinds of one API group.
                          properties:
                            apiVersion:
                              description: |-
                                apiVersion is "group/version", "v1" or "*". The version may be "*". In
                                deny it is disregarded, since every version reaches the same objects.
                              type: string
                            kinds:
                              description: kinds are names of kinds, or "*".
                              items:
                                type: string
                              type: array
                          required:
                          - apiVersion
                          - kinds
                          type: object
                        type: array
                      namespacedOnly:
                        description: namespacedOnly refuses cluster-scoped objects.
                        type: boolean
                      namespaces:
                        description: namespaces, if any, are the only ones allowed.
                        items:
                          type: string
                        type: array
                    type: object
                  namespace:
                    description: namespace is given to namespaced objects that name
                      none. The default is "default".
                    type: string
                  ownerAnnotation:
                    description: |-
                      ownerAnnotation is a key by which objects that an earlier tool deployed for
                      the same owner are known: one that has it, with the manifest's value, counts as Axle's.
                    type: string
                  perObjectAdoption:
                    description: perObjectAdoption lets an object's axlefleet.io/adoption
                      annotation override adoption.
                    type: boolean
                  update:
                    description: |-
                      update is how an existing object is changed. The default is Replace in a
                      ManifestWork and Merge in a Release.
                    enum:
                    - Merge
                    - Replace
                    type: string
                type: object
              redeploy:
                description: |-
                  redeploy is any text. A change makes a new revision and runs the hooks,
                  even if the objects come out the same.
                type: string
              serviceAccount:
                description: |-
                  serviceAccount is impersonated for every write, lookup and valuesFrom.
                  By default the agent acts with its own rights.
                properties:
                  name:
                    description: name is the account's name.
                    type: string
                  namespace:
                    description: namespace defaults to the agent's.
                    type: string
                  optional:
                    description: optional falls back to the agent's rights if the
                      account does not exist.
                    type: boolean
                required:
                - name
                type: object
              succeeds:
                description: |-
                  succeeds names Releases whose objects and Helm release this one takes over
                  in place. They then neither repair nor delete what was taken.
                items:
                  type: string
                type: array
            required:
            - payload
            type: object
            x-kubernetes-validations:
            - message: a chart needs helm.name
              rule: '!has(self.chart) || has(self.helm)'
          status:
            description: ReleaseStatus is the state of a Release on its cluster.
            properties:
              conditions:
                description: conditions are Ready, and Reconciling, Stalled and Drifted
                  while true.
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
              helmRelease:
                description: helmRelease is the "namespace/name" of the Helm release
                  that was last recorded.
                type: string
              inventory:
                description: |-
                  inventory lists what was applied and not yet removed, each as
                  "group/version/resource/namespace/name".
                items:
                  type: string
                type: array
              observedGeneration:
                description: observedGeneration is the generation that this status
                  speaks of.
                format: int64
                type: integer
              report:
                description: report is the part of the status that goes to the hub.
                properties:
                  applied:
                    description: applied is true once the current spec is deployed,
                      healthy or not.
                    type: boolean
                  counts:
                    additionalProperties:
                      format: int32
                      type: integer
                    description: counts holds the number of objects in each state.
                    type: object
                  objects:
                    description: objects lists at most 50 objects, the worst first.
                    items:
                      description: ObjectReport is the state of one object of a Release.
                      properties:
                        apiVersion:
                          type: string
                        kind:
                          type: string
                        message:
                          description: message gives the cause of any state but Ready.
                          type: string
                        name:
                          type: string
                        namespace:
                          type: string
                        patch:
                          description: |-
                            patch is a JSON merge patch that would undo drift. It is left out if it is
                            long or could hold a secret.
                          type: string
                        state:
                          description: ObjectState is the state of one deployed object.
                          type: string
                      required:
                      - apiVersion
                      - kind
                      - name
                      - state
                      type: object
                    type: array
                  revision:
                    description: revision is the newest revision of the Helm release.
                    format: int32
                    type: integer
                type: object
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
