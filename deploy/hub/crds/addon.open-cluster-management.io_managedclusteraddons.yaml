# Not generated. Open Cluster Management's agents watch this kind in one version or the other, even with no add-ons.
# Both versions share one schema, which keeps the fields of either, so that no conversion webhook is needed.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: managedclusteraddons.addon.open-cluster-management.io
spec:
  group: addon.open-cluster-management.io
  scope: Namespaced
  names:
    kind: ManagedClusterAddOn
    listKind: ManagedClusterAddOnList
    plural: managedclusteraddons
    singular: managedclusteraddon
    shortNames: [mca, mcas]
  conversion: {strategy: None}
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources: {status: {}}
    additionalPrinterColumns: &columns
    - {name: Available, type: string, jsonPath: '.status.conditions[?(@.type=="Available")].status'}
    - {name: Degraded, type: string, jsonPath: '.status.conditions[?(@.type=="Degraded")].status'}
    - {name: Progressing, type: string, jsonPath: '.status.conditions[?(@.type=="Progressing")].status'}
    schema: &schema
      openAPIV3Schema:
        description: >-
          ManagedClusterAddOn asks for one add-on on the cluster whose namespace it is in.
          The add-on's own manager acts on it; Axle stores it, and deletes it when the cluster is detached.
        type: object
        required: [spec]
        properties:
          apiVersion: {type: string}
          kind: {type: string}
          metadata: {type: object}
          spec:
            description: How the add-on is to be installed.
            type: object
            properties:
              installNamespace:
                description: The namespace on the cluster for the add-on's agent. Only v1alpha1 clients read it.
                type: string
                maxLength: 63
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
              configs:
                description: Objects that configure the add-on for this cluster, in place of its defaults.
                type: array
                items:
                  type: object
                  required: [resource, name]
                  properties:
                    group: {description: The object's API group., type: string, default: ""}
                    resource: {description: The object's resource in the plural., type: string, minLength: 1}
                    namespace: {description: The object's namespace if it has one., type: string}
                    name: {description: The object's name., type: string, minLength: 1}
          status:
            description: What the add-on's manager and agent report. Fields not listed here are kept as written.
            type: object
            x-kubernetes-preserve-unknown-fields: true
            properties:
              namespace:
                description: The namespace on the cluster in which the add-on's agent runs.
                type: string
              conditions:
                description: The add-on's state, such as Available, Degraded and Progressing.
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [type]
                items:
                  type: object
                  required: [type, status, reason, message, lastTransitionTime]
                  properties:
                    type: {type: string}
                    status: {type: string, enum: ["True", "False", Unknown]}
                    reason: {type: string}
                    message: {type: string}
                    lastTransitionTime: {type: string, format: date-time}
                    observedGeneration: {type: integer, format: int64}
  - name: v1beta1
    served: true
    storage: false
    subresources: {status: {}}
    additionalPrinterColumns: *columns
    schema: *schema
