---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: contents.fleet.cattle.io
spec:
  group: fleet.cattle.io
  names:
    kind: Content
    listKind: ContentList
    plural: contents
    singular: content
  scope: Cluster
  versions:
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Content shows the files that deployments use. The hub writes
          it, and deletes it when no bundle refers to it.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          content:
            description: Content is the files as gzipped JSON. It is left out for
              a bundle too large for one object.
            format: byte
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
          sha256sum:
            description: SHA256Sum is the digest of that JSON.
            type: string
          status:
            description: ContentStatus says how much a Content is used.
            properties:
              referenceCount:
                description: ReferenceCount is the number of BundleDeployments that
                  use it.
                type: integer
            type: object
        type: object
    served: true
    storage: true
