---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: clusterregistrations.fleet.cattle.io
spec:
  group: fleet.cattle.io
  names:
    kind: ClusterRegistration
    listKind: ClusterRegistrationList
    plural: clusterregistrations
    singular: clusterregistration
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.clusterName
      name: Cluster-Name
      type: string
    - jsonPath: .spec.clusterLabels
      name: Labels
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: ClusterRegistration is a request to join a workspace. It is granted
          with no human step.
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
            description: ClusterRegistrationSpec identifies the cluster that asks.
            properties:
              clientID:
                description: ClientID finds the Cluster with the same ID, or names
                  a new one.
                minLength: 1
                type: string
              clientRandom:
                description: ClientRandom is a secret of the requester's, from which
                  the name of its credential's Secret derives.
                type: string
              clusterLabels:
                additionalProperties:
                  type: string
                description: ClusterLabels are put on a new Cluster, less those under
                  fleet.cattle.io and management.cattle.io.
                type: object
            required:
            - clientID
            type: object
          status:
            description: ClusterRegistrationStatus is the answer.
            properties:
              clusterName:
                description: ClusterName is the Cluster that was found or made.
                type: string
              granted:
                description: Granted is true once the credential is ready.
                type: boolean
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
