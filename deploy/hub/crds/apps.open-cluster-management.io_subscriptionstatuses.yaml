---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: subscriptionstatuses.apps.open-cluster-management.io
spec:
  group: apps.open-cluster-management.io
  names:
    kind: SubscriptionStatus
    listKind: SubscriptionStatusList
    plural: subscriptionstatuses
    shortNames:
    - appsubstatus
    singular: subscriptionstatus
  scope: Namespaced
  versions:
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        description: SubscriptionStatus lists the packages of the Subscription of
          the same name, each with its state.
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
          statuses:
            description: Statuses holds the state of a Subscription and of its packages.
            properties:
              packages:
                description: Packages has an entry for each object and chart.
                items:
                  description: PackageStatus is the state of one object or chart.
                  properties:
                    apiVersion:
                      description: APIVersion is the object's API version.
                      type: string
                    kind:
                      description: Kind is the object's kind.
                      type: string
                    lastUpdateTime:
                      description: LastUpdateTime is when this entry last changed.
                      format: date-time
                      type: string
                    message:
                      description: Message is the cause of a failure.
                      type: string
                    name:
                      description: Name is the object's name.
                      type: string
                    namespace:
                      description: Namespace is the object's namespace.
                      type: string
                    phase:
                      description: Phase is Deployed or Failed, and empty while the
                        object is on its way.
                      type: string
                  required:
                  - lastUpdateTime
                  type: object
                type: array
              subscription:
                description: Subscription is the state of the whole.
                properties:
                  lastUpdateTime:
                    description: LastUpdateTime is when this entry last changed.
                    format: date-time
                    type: string
                  message:
                    description: Message gives details.
                    type: string
                  phase:
                    description: Phase is Deployed or Failed, and empty while delivery
                      is under way.
                    type: string
                type: object
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
