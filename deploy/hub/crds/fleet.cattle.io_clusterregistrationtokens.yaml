---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: clusterregistrationtokens.fleet.cattle.io
spec:
  group: fleet.cattle.io
  names:
    kind: ClusterRegistrationToken
    listKind: ClusterRegistrationTokenList
    plural: clusterregistrationtokens
    singular: clusterregistrationtoken
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.secretName
      name: Secret-Name
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: ClusterRegistrationToken asks for a credential with which clusters
          join its workspace.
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
            description: ClusterRegistrationTokenSpec limits a token's life.
            properties:
              ttl:
                description: TTL is how long after its creation the token is deleted.
                  Unset, it stays.
                maxLength: 32
                minLength: 1
                type: string
                x-kubernetes-validations:
                - message: must be a duration such as 90s or 1h30m; the largest unit
                    is h
                  rule: '!self.startsWith(''-'') && duration(self) >= duration(''0s'')'
            type: object
          status:
            description: ClusterRegistrationTokenStatus says where the credential
              is.
            properties:
              expires:
                description: Expires is when the token is deleted.
                format: date-time
                type: string
              secretName:
                description: SecretName holds the credential.
                type: string
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
