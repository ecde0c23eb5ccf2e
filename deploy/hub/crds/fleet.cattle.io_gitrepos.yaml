---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: gitrepos.fleet.cattle.io
spec:
  group: fleet.cattle.io
  names:
    categories:
    - fleet
    kind: GitRepo
    listKind: GitRepoList
    plural: gitrepos
    singular: gitrepo
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.repo
      name: Repo
      type: string
    - jsonPath: .status.commit
      name: Commit
      type: string
    - jsonPath: .status.display.readyBundleDeployments
      name: BundleDeployments-Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Status
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: GitRepo makes Bundles from the directories of a Git repository.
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
            description: GitRepoSpec says what to read and where it goes.
            properties:
              branch:
                description: Branch is followed. With neither branch nor revision
                  it is "master".
                type: string
              bundles:
                description: Bundles lists the bundles, in place of a scan.
                items:
                  description: BundlePath places one bundle.
                  properties:
                    base:
                      description: Base is the bundle's directory.
                      type: string
                    options:
                      description: Options is its configuration file, relative to
                        base. The default is fleet.yaml.
                      type: string
                  type: object
                type: array
              caBundle:
                description: CABundle holds PEM certificates to trust.
                format: byte
                type: string
              clientSecretName:
                description: ClientSecretName holds the Git credentials. The default
                  is "gitcredential", if it exists.
                type: string
              correctDrift:
                description: CorrectDrift, if enabled, overrides each bundle's.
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
              deleteNamespace:
                description: DeleteNamespace deletes the forced namespace from a cluster
                  when a bundle is removed.
                type: boolean
              disablePolling:
                description: DisablePolling leaves only the first fetch, webhooks
                  and forced syncs.
                type: boolean
              forceSyncGeneration:
                description: ForceSyncGeneration fetches and redeploys whenever it
                  changes.
                format: int64
                type: integer
              helmRepoURLRegex:
                description: HelmRepoURLRegex must match the start of a chart's URL
                  for credentials to be sent there. Empty sends none.
                type: string
              helmSecretName:
                description: HelmSecretName holds the credentials for charts.
                type: string
              helmSecretNameForPaths:
                description: HelmSecretNameForPaths holds, under "secrets-path.yaml",
                  credentials for charts by bundle path or glob.
                type: string
              imageScanCommit:
                description: ImageScanCommit shapes those commits.
                properties:
                  authorEmail:
                    description: AuthorEmail is the author's address.
                    type: string
                  authorName:
                    description: AuthorName is the commit's author.
                    type: string
                  messageTemplate:
                    description: MessageTemplate is a Go template for the commit's
                      message.
                    type: string
                type: object
              imageScanInterval:
                description: ImageScanInterval is the least time between two commits
                  of new image tags.
                maxLength: 32
                minLength: 1
                type: string
                x-kubernetes-validations:
                - message: must be a duration such as 90s or 1h30m; the largest unit
                    is h
                  rule: '!self.startsWith(''-'') && duration(self) >= duration(''0s'')'
              insecureSkipTLSVerify:
                description: InsecureSkipTLSVerify accepts any certificate.
                type: boolean
              keepResources:
                description: KeepResources leaves the objects on a cluster when a
                  bundle is removed.
                type: boolean
              ociRegistrySecret:
                description: 'OCIRegistrySecret is refused: bundles of any size are
                  stored on the hub.'
                type: string
              paths:
                description: Paths are globs for the directories to scan. The default
                  is the root.
                items:
                  type: string
                type: array
              paused:
                description: Paused stages changes without applying them.
                type: boolean
              pollingInterval:
                description: PollingInterval is how often to look for a new commit.
                  The default is 15s.
                maxLength: 32
                minLength: 1
                type: string
                x-kubernetes-validations:
                - message: must be a duration such as 90s or 1h30m; the largest unit
                    is h
                  rule: '!self.startsWith(''-'') && duration(self) >= duration(''0s'')'
              repo:
                description: Repo is the repository's URL.
                minLength: 1
                type: string
              revision:
                description: Revision is a tag or commit, used if no branch is given.
                type: string
              serviceAccount:
                description: ServiceAccount is impersonated to install every bundle,
                  whatever its files say.
                type: string
              targetNamespace:
                description: TargetNamespace is forced on every object of every bundle.
                type: string
              targets:
                description: Targets select the clusters. The default is the ClusterGroup
                  "default".
                items:
                  description: Target selects clusters. Every test that is given must
                    hold; with none, no cluster matches.
                  properties:
                    clusterGroup:
                      description: ClusterGroup matches the members of the ClusterGroup
                        of this name.
                      type: string
                    clusterGroupSelector:
                      description: ClusterGroupSelector matches the members of the
                        ClusterGroups with these labels.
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
                      description: ClusterSelector matches a Cluster's labels. An
                        empty selector matches all.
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
              webhookSecret:
                description: WebhookSecret holds the secrets that webhooks for this
                  repository must prove.
                type: string
            required:
            - repo
            type: object
          status:
            description: GitRepoStatus says what was read and how its bundles fare.
            properties:
              commit:
                description: Commit is the commit that the bundles were last made
                  from.
                type: string
              conditions:
                description: Conditions say whether the source was accepted and read,
                  and whether its bundles are ready.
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
              desiredReadyClusters:
                description: DesiredReadyClusters counts the clusters that get any
                  bundle.
                type: integer
              display:
                description: Display holds text for tables.
                properties:
                  error:
                    description: Error is true if there is one.
                    type: boolean
                  message:
                    description: Message is the fault, if there is one.
                    type: string
                  readyBundleDeployments:
                    description: ReadyBundleDeployments reads "ready/desired".
                    type: string
                  state:
                    description: State is the worst state among the deployments that
                      are not ready.
                    type: string
                type: object
              gitJobStatus:
                description: GitJobStatus is Current, InProgress or Failed.
                type: string
              lastPollingTriggered:
                description: LastPollingTime is when a poll last found something new.
                format: date-time
                type: string
              lastSyncedImageScanTime:
                description: LastSyncedImageScanTime is when image tags were last
                  committed.
                format: date-time
                type: string
              lastWebhookTime:
                description: LastWebhookTime is not set.
                format: date-time
                type: string
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  speaks of.
                format: int64
                type: integer
              perClusterResourceCounts:
                additionalProperties:
                  description: ResourceCounts counts objects by state.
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
                      description: Orphaned counts those left over from an earlier
                        revision.
                      type: integer
                    ready:
                      description: Ready counts those that are ready and have not
                        drifted.
                      type: integer
                    unknown:
                      description: Unknown counts those on an offline cluster.
                      type: integer
                    waitApplied:
                      description: WaitApplied counts those with a change still to
                        apply.
                      type: integer
                  type: object
                description: PerClusterResourceCounts does so for up to 100 clusters,
                  those that are not ready first.
                type: object
              pollingCommit:
                description: PollingCommit is the newest commit seen.
                type: string
              readyClusters:
                description: ReadyClusters counts the clusters on which every bundle
                  is ready.
                type: integer
              resourceCounts:
                description: ResourceCounts counts the objects on all clusters by
                  state.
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
                description: Resources lists up to 200 objects, those that are not
                  ready first.
                items:
                  description: Resource is one object across clusters.
                  properties:
                    apiVersion:
                      description: APIVersion of the object.
                      type: string
                    error:
                      description: Error is true if the object has failed there.
                      type: boolean
                    id:
                      description: ID reads "namespace/name".
                      type: string
                    incompleteState:
                      description: IncompleteState is true when perClusterState was
                        cut short.
                      type: boolean
                    kind:
                      description: Kind of the object.
                      type: string
                    message:
                      description: Message is the cause of that state.
                      type: string
                    name:
                      description: Name of the object.
                      type: string
                    namespace:
                      description: Namespace of the object.
                      type: string
                    perClusterState:
                      description: PerClusterState names up to 10 clusters for each
                        state.
                      properties:
                        missing:
                          items:
                            type: string
                          type: array
                        modified:
                          items:
                            type: string
                          type: array
                        notReady:
                          items:
                            type: string
                          type: array
                        orphaned:
                          items:
                            type: string
                          type: array
                        pending:
                          items:
                            type: string
                          type: array
                        ready:
                          items:
                            type: string
                          type: array
                        unknown:
                          items:
                            type: string
                          type: array
                        waitApplied:
                          items:
                            type: string
                          type: array
                      type: object
                    state:
                      description: State is the object's worst state on any cluster.
                      type: string
                    transitioning:
                      description: Transitioning is true if the object is still changing
                        there.
                      type: boolean
                    type:
                      description: Type reads "group.kind", in lower case.
                      type: string
                  required:
                  - perClusterState
                  type: object
                type: array
              summary:
                description: Summary counts the deployments by state.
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
              updateGeneration:
                description: UpdateGeneration is the forceSyncGeneration that was
                  acted on.
                format: int64
                type: integer
              webhookCommit:
                description: 'WebhookCommit is not set: a webhook causes a fetch,
                  and its payload is not trusted.'
                type: string
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
