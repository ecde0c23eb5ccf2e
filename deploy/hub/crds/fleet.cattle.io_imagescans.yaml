---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: imagescans.fleet.cattle.io
spec:
  group: fleet.cattle.io
  names:
    kind: ImageScan
    listKind: ImageScanList
    plural: imagescans
    singular: imagescan
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.image
      name: Repository
      type: string
    - jsonPath: .status.latestTag
      name: Latest
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: ImageScan follows an image's tags, and commits the newest to
          a GitRepo's files.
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
            description: ImageScanSpec says which image to follow and where its tag
              is written.
            properties:
              gitrepoName:
                description: GitRepoName is the GitRepo whose files are rewritten.
                type: string
              image:
                description: Image is the repository to scan, without a tag.
                type: string
              interval:
                description: Interval is the time between scans. The default is 15m.
                maxLength: 32
                minLength: 1
                type: string
                x-kubernetes-validations:
                - message: must be a duration such as 90s or 1h30m; the largest unit
                    is h
                  rule: '!self.startsWith(''-'') && duration(self) >= duration(''0s'')'
              policy:
                description: Policy picks the newest tag. The default is the highest
                  semantic version.
                properties:
                  alphabetical:
                    description: Alphabetical takes the first tag in an order.
                    properties:
                      order:
                        description: Order is "desc", the default, which takes the
                          greatest, or "asc".
                        type: string
                    type: object
                  semver:
                    description: SemVer takes the highest version in a range.
                    properties:
                      range:
                        description: Range is a constraint such as "^1.2". The default
                          is "*".
                        type: string
                    type: object
                type: object
              secretRef:
                description: SecretRef names a Secret of type kubernetes.io/dockerconfigjson.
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
              suspend:
                description: Suspend stops scanning.
                type: boolean
              tagName:
                description: 'TagName is the name that `# {"$imagescan": "NAME"}`
                  comments use.'
                type: string
            required:
            - image
            type: object
          status:
            description: ImageScanStatus is the result of the last scan.
            properties:
              canonicalImageName:
                description: CanonicalImageName is the image with its registry.
                type: string
              conditions:
                description: Conditions hold ImageScanned.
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
              lastScanTime:
                description: LastScanTime is when a scan last found something new.
                format: date-time
                type: string
              latestDigest:
                description: LatestDigest is that image's digest.
                type: string
              latestImage:
                description: LatestImage is the image with that tag.
                type: string
              latestTag:
                description: LatestTag is the tag that the policy picked.
                type: string
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  speaks of.
                format: int64
                type: integer
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
