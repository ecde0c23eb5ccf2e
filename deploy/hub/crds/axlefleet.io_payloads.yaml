---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: payloads.axlefleet.io
spec:
  group: axlefleet.io
  names:
    kind: Payload
    listKind: PayloadList
    plural: payloads
    singular: payload
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.chunks
      name: Chunks
      type: integer
    - jsonPath: .spec.size
      name: Size
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          Payload is one chunk of an archive of files, stored once on the hub however
          many clusters use it. The first chunk is named by the archive's SHA-256 and
          the others add "-1", "-2" and so on. Agents may get a Payload but not list
          them, so an agent reads only what one of its Releases names.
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
            description: spec is the chunk. It cannot change.
            properties:
              chunks:
                description: chunks is how many Payloads make up the archive.
                format: int32
                minimum: 1
                type: integer
              data:
                description: data is this chunk of the tar archive, compressed with
                  gzip, in base64.
                type: string
              size:
                description: size is the length of the whole archive in bytes, uncompressed.
                format: int64
                type: integer
            required:
            - chunks
            - data
            - size
            type: object
            x-kubernetes-validations:
            - message: a Payload is named by its content and cannot change
              rule: self == oldSelf
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
