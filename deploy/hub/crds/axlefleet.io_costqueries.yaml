---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: costqueries.axlefleet.io
spec:
  group: axlefleet.io
  names:
    kind: CostQuery
    listKind: CostQueryList
    plural: costqueries
    singular: costquery
  scope: Cluster
  versions:
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          CostQuery asks the hub what tenants cost over a period. The hub answers in its status, and deletes it a minute later.
          Whoever knows its name may read the answer, so the name must be random. axle costs does all this.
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
            description: CostQuerySpec is the question.
            properties:
              by:
                description: by names what tells one row from another. With none,
                  there is only the total.
                items:
                  enum:
                  - tenant
                  - namespace
                  - cluster
                  type: string
                type: array
                x-kubernetes-list-type: set
              from:
                description: from starts the period. It is rounded down to three minutes.
                format: date-time
                type: string
              tenant:
                description: tenant limits the answer to one Tenant, which the writer
                  must be allowed to get. Without it, they must be allowed to list
                  Tenants.
                maxLength: 253
                type: string
              to:
                description: to ends the period, and is rounded likewise.
                format: date-time
                type: string
            required:
            - from
            - to
            type: object
            x-kubernetes-validations:
            - message: cannot be changed
              rule: self == oldSelf
          status:
            description: CostQueryStatus is the answer.
            properties:
              error:
                description: error says why there is no report.
                type: string
              report:
                description: report is the gzipped JSON that axle costs -o json prints.
                format: byte
                type: string
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: 'metadata.name: must be at least 26 random characters'
          rule: size(self.metadata.name) >= 26
    served: true
    storage: true
    subresources:
      status: {}
