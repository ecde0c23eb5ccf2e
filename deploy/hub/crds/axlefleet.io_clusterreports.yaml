---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: clusterreports.axlefleet.io
spec:
  group: axlefleet.io
  names:
    kind: ClusterReport
    listKind: ClusterReportList
    plural: clusterreports
    singular: clusterreport
  scope: Namespaced
  versions:
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          ClusterReport is what a cluster's agent says of its free capacity and its tenants.
          It is written only when something in it changes.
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
          properties:
            additionalProperties:
              anyOf:
              - type: integer
              - type: string
              pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
              x-kubernetes-int-or-string: true
            description: properties are for selectors. Free CPU and memory are brought
              up to date when they move by a twentieth.
            type: object
          tenants:
            description: tenants is sorted by name.
            items:
              description: TenantReport is one tenant on one cluster.
              properties:
                ingressClasses:
                  items:
                    type: string
                  type: array
                name:
                  type: string
                namespaces:
                  description: namespaces is sorted by name.
                  items:
                    description: NamespaceReport is one namespace of a tenant.
                    properties:
                      name:
                        type: string
                      requests:
                        additionalProperties:
                          anyOf:
                          - type: integer
                          - type: string
                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                          x-kubernetes-int-or-string: true
                        description: requests sums the pods that have a node and have
                          not ended, and as storage the bound volume claims.
                        type: object
                      sandboxOf:
                        description: sandboxOf is the user, if the namespace is a
                          sandbox.
                        type: string
                      vaultAccounts:
                        description: vaultAccounts names, in order, the first 100
                          ServiceAccounts labelled stakater.com/vault-access=true,
                          while Vault is enabled.
                        items:
                          type: string
                        type: array
                    required:
                    - name
                    type: object
                  type: array
                note:
                  description: note is something that the tenant asks for and that
                    the cluster cannot know.
                  type: string
                priorityClasses:
                  items:
                    type: string
                  type: array
                share:
                  description: share is set for a tenant that has a fleet limit.
                  properties:
                    held:
                      additionalProperties:
                        anyOf:
                        - type: integer
                        - type: string
                        pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                        x-kubernetes-int-or-string: true
                      description: 'held is the most that the cluster can admit: its
                        share, or more while it has yet to shrink.'
                      type: object
                    serial:
                      description: serial is that of the share that the cluster works
                        to.
                      format: int64
                      type: integer
                    wanted:
                      additionalProperties:
                        anyOf:
                        - type: integer
                        - type: string
                        pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                        x-kubernetes-int-or-string: true
                      description: wanted is what was lately refused for want of room
                        in the share.
                      type: object
                  required:
                  - serial
                  type: object
                sleeping:
                  description: sleeping tells whether the tenant is hibernating.
                  type: boolean
                storageClasses:
                  description: storageClasses are those that exist and that the tenant
                    may use, if it has a list of them.
                  items:
                    type: string
                  type: array
                used:
                  additionalProperties:
                    anyOf:
                    - type: integer
                    - type: string
                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                    x-kubernetes-int-or-string: true
                  description: used is the use of the tenant's pool.
                  type: object
              required:
              - name
              type: object
            maxItems: 1000
            type: array
          truncated:
            description: truncated says that tenants or namespaces were left out to
              bound the report.
            type: boolean
        type: object
        x-kubernetes-validations:
        - message: 'metadata.name: a cluster has one report, named cluster'
          rule: self.metadata.name == 'cluster'
    served: true
    storage: true
