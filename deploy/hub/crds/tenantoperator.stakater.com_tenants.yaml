---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: tenants.tenantoperator.stakater.com
spec:
  group: tenantoperator.stakater.com
  names:
    kind: Tenant
    listKind: TenantList
    plural: tenants
    singular: tenant
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.readyClusters
      name: Ready
      type: string
    - jsonPath: .status.namespaceCount
      name: Namespaces
      type: integer
    - jsonPath: .spec.quota
      name: Quota
      type: string
    - jsonPath: .status.quotaUse
      name: Used
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Status
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .spec.desc
      name: Description
      priority: 1
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1beta3
    schema:
      openAPIV3Schema:
        description: Tenant is a team, with its namespaces, members, budget and guardrails.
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
            description: TenantSpec is what a team gets.
            properties:
              accessControl:
                description: accessControl lists the members.
                properties:
                  editors:
                    description: editors get the role edit by default.
                    properties:
                      groups:
                        items:
                          type: string
                        type: array
                      users:
                        description: users may hold system:serviceaccount:NAMESPACE:NAME.
                        items:
                          type: string
                        type: array
                    type: object
                  owners:
                    description: owners get the role admin by default, and may create
                      namespaces for the tenant.
                    properties:
                      groups:
                        items:
                          type: string
                        type: array
                      users:
                        description: users may hold system:serviceaccount:NAMESPACE:NAME.
                        items:
                          type: string
                        type: array
                    type: object
                  viewers:
                    description: viewers get the role view by default.
                    properties:
                      groups:
                        items:
                          type: string
                        type: array
                      users:
                        description: users may hold system:serviceaccount:NAMESPACE:NAME.
                        items:
                          type: string
                        type: array
                    type: object
                type: object
              desc:
                description: desc is free text, shown by kubectl get -o wide.
                type: string
              hibernation:
                description: hibernation scales Deployments and StatefulSets to zero,
                  and back, by schedule.
                properties:
                  sleepSchedule:
                    pattern: ^\s*(\S+\s+){4}\S+\s*$
                    type: string
                  wakeSchedule:
                    pattern: ^\s*(\S+\s+){4}\S+\s*$
                    type: string
                required:
                - sleepSchedule
                - wakeSchedule
                type: object
              hostValidationConfig:
                description: hostValidationConfig limits the hosts of Ingresses and
                  Routes.
                properties:
                  allowed:
                    description: allowed hosts are compared literally.
                    items:
                      type: string
                    type: array
                  allowedRegex:
                    description: allowedRegex is an unanchored regular expression.
                    type: string
                  denyWildcards:
                    description: denyWildcards refuses a wildcard host, even one that
                      is listed.
                    type: boolean
                type: object
              imageRegistries:
                description: imageRegistries limits the hosts that images come from.
                properties:
                  allowed:
                    description: allowed admits everything if it is empty. The entry
                      "" admits an object that names nothing.
                    items:
                      type: string
                    type: array
                type: object
              ingressClasses:
                description: ingressClasses limits the classes of Ingresses, and lets
                  members read those classes.
                properties:
                  allowed:
                    description: allowed admits everything if it is empty. The entry
                      "" admits an object that names nothing.
                    items:
                      type: string
                    type: array
                type: object
              namespaces:
                description: namespaces are made on each of the tenant's clusters.
                properties:
                  metadata:
                    description: metadata is put on the namespaces.
                    properties:
                      common:
                        description: common is for all of the tenant's namespaces.
                        properties:
                          annotations:
                            additionalProperties:
                              type: string
                            type: object
                          labels:
                            additionalProperties:
                              type: string
                            type: object
                        type: object
                      sandbox:
                        description: sandbox is for sandboxes. In a value, {{ TENANT.USERNAME
                          }} stands for the user.
                        properties:
                          annotations:
                            additionalProperties:
                              type: string
                            type: object
                          labels:
                            additionalProperties:
                              type: string
                            type: object
                        type: object
                      specific:
                        description: specific is for the namespaces that each entry
                          names.
                        items:
                          description: SpecificMetadata is for some of a tenant's
                            namespaces.
                          properties:
                            annotations:
                              additionalProperties:
                                type: string
                              type: object
                            labels:
                              additionalProperties:
                                type: string
                              type: object
                            namespaces:
                              description: namespaces are full names, with the tenant's
                                prefix if they have one.
                              items:
                                type: string
                              type: array
                          type: object
                        type: array
                    type: object
                  onDeletePurgeNamespaces:
                    description: |-
                      onDeletePurgeNamespaces deletes a namespace, with all that it holds, when its entry, its cluster
                      or the Tenant is removed. By default the namespace stays, and leaves the tenant.
                    type: boolean
                  sandboxes:
                    description: sandboxes gives each owner and editor a namespace.
                    properties:
                      enabled:
                        type: boolean
                      private:
                        description: private gives only its user access to a sandbox.
                        type: boolean
                    type: object
                  withTenantPrefix:
                    description: withTenantPrefix entries are created as TENANT-ENTRY.
                    items:
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    type: array
                  withoutTenantPrefix:
                    description: withoutTenantPrefix entries are created as written.
                    items:
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    type: array
                type: object
              placementRef:
                description: placementRef names the Placement that chooses the tenant's
                  clusters. Without it the tenant is on the hub's own.
                properties:
                  kind:
                    enum:
                    - Placement
                    type: string
                  name:
                    minLength: 1
                    type: string
                  namespace:
                    description: namespace defaults to the hub's, open-cluster-management.
                    type: string
                required:
                - name
                type: object
              podPriorityClasses:
                description: podPriorityClasses limits the priority classes of pods,
                  and lets members read those classes.
                properties:
                  allowed:
                    description: allowed admits everything if it is empty. The entry
                      "" admits an object that names nothing.
                    items:
                      type: string
                    type: array
                type: object
              quota:
                description: quota names a Quota. While it is missing, no namespace
                  is added.
                minLength: 1
                type: string
              serviceAccounts:
                description: serviceAccounts limits the accounts that pods run as.
                properties:
                  denied:
                    items:
                      type: string
                    type: array
                type: object
              storageClasses:
                description: storageClasses limits the classes of volume claims, and
                  lets members read those classes.
                properties:
                  allowed:
                    description: allowed admits everything if it is empty. The entry
                      "" admits an object that names nothing.
                    items:
                      type: string
                    type: array
                type: object
            required:
            - quota
            type: object
          status:
            description: TenantStatus is what the tenant's clusters report.
            properties:
              conditions:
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
              deployedNamespaces:
                description: deployedNamespaces are the tenant's namespaces on any
                  cluster, sandboxes aside.
                items:
                  type: string
                type: array
              deployedSandboxes:
                additionalProperties:
                  type: string
                description: deployedSandboxes maps users to their namespaces.
                type: object
              fleetShares:
                additionalProperties:
                  description: Share is one cluster's part of a fleetLimit.
                  properties:
                    hard:
                      additionalProperties:
                        anyOf:
                        - type: integer
                        - type: string
                        pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                        x-kubernetes-int-or-string: true
                      description: ResourceList is a set of (resource name, quantity)
                        pairs.
                      type: object
                    serial:
                      description: serial rises with each change, and the cluster's
                        report repeats it.
                      format: int64
                      type: integer
                  required:
                  - hard
                  - serial
                  type: object
                description: fleetShares is each cluster's part of the Quota's fleetLimit.
                type: object
              ingressClasses:
                description: Availability lists the objects that exist and that the
                  tenant may use.
                properties:
                  available:
                    items:
                      description: Named is an object's name.
                      properties:
                        name:
                          type: string
                      type: object
                    type: array
                type: object
              namespaceCount:
                description: namespaceCount counts both of those.
                type: integer
              namespaces:
                description: namespaces is the metadata that was last applied everywhere.
                properties:
                  commonStatus:
                    description: Metadata is labels and annotations.
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        type: object
                      labels:
                        additionalProperties:
                          type: string
                        type: object
                    type: object
                  sandboxStatus:
                    description: Metadata is labels and annotations.
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        type: object
                      labels:
                        additionalProperties:
                          type: string
                        type: object
                    type: object
                  specificStatus:
                    items:
                      description: SpecificMetadata is for some of a tenant's namespaces.
                      properties:
                        annotations:
                          additionalProperties:
                            type: string
                          type: object
                        labels:
                          additionalProperties:
                            type: string
                          type: object
                        namespaces:
                          description: namespaces are full names, with the tenant's
                            prefix if they have one.
                          items:
                            type: string
                          type: array
                      type: object
                    type: array
                type: object
              observedGeneration:
                format: int64
                type: integer
              podPriorityClasses:
                description: Availability lists the objects that exist and that the
                  tenant may use.
                properties:
                  available:
                    items:
                      description: Named is an object's name.
                      properties:
                        name:
                          type: string
                      type: object
                    type: array
                type: object
              quota:
                description: Availability lists the objects that exist and that the
                  tenant may use.
                properties:
                  available:
                    items:
                      description: Named is an object's name.
                      properties:
                        name:
                          type: string
                      type: object
                    type: array
                type: object
              quotaTotals:
                description: quotaTotals is the budget and its use, summed over the
                  clusters.
                properties:
                  hard:
                    additionalProperties:
                      anyOf:
                      - type: integer
                      - type: string
                      pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                      x-kubernetes-int-or-string: true
                    description: |-
                      Hard is the set of enforced hard limits for each named resource.
                      More info: https://kubernetes.io/docs/concepts/policy/resource-quotas/
                    type: object
                  used:
                    additionalProperties:
                      anyOf:
                      - type: integer
                      - type: string
                      pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                      x-kubernetes-int-or-string: true
                    description: Used is the current observed total usage of the resource
                      in the namespace.
                    type: object
                type: object
              quotaUse:
                description: quotaUse is the resource that is nearest its limit, as
                  in "pods 7/10".
                type: string
              readyClusters:
                description: readyClusters counts the ready clusters and all of them,
                  as in "3/4".
                type: string
              sandboxState:
                description: sandboxState tells whether sandboxes are enabled.
                type: boolean
              sleeping:
                description: sleeping tells whether the tenant is hibernating on any
                  cluster.
                type: boolean
              storageClasses:
                description: Availability lists the objects that exist and that the
                  tenant may use.
                properties:
                  available:
                    items:
                      description: Named is an object's name.
                      properties:
                        name:
                          type: string
                      type: object
                    type: array
                type: object
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: 'metadata.name: must be at most 63 characters, since it is a label
            value'
          rule: self.metadata.name.size() <= 63
    served: true
    storage: true
    subresources:
      status: {}
