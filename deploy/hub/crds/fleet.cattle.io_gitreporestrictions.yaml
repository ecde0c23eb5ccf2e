---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: gitreporestrictions.fleet.cattle.io
spec:
  group: fleet.cattle.io
  names:
    kind: GitRepoRestriction
    listKind: GitRepoRestrictionList
    plural: gitreporestrictions
    singular: gitreporestriction
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .defaultServiceAccount
      name: Default-ServiceAccount
      type: string
    - jsonPath: .allowedServiceAccounts
      name: Allowed-ServiceAccounts
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: GitRepoRestriction limits the GitRepos of its namespace. Policy
          succeeds it. An empty list allows everything.
        properties:
          allowedClientSecretNames:
            description: AllowedClientSecretNames are the Git credentials that may
              be named.
            items:
              type: string
            type: array
          allowedRepoPatterns:
            description: AllowedRepoPatterns are regular expressions, one of which
              must match somewhere in the repository's URL.
            items:
              type: string
            type: array
          allowedServiceAccounts:
            description: AllowedServiceAccounts are the accounts that may be named.
            items:
              type: string
            type: array
          allowedTargetNamespaceSelector:
            description: AllowedTargetNamespaceSelector must match the target namespace
              on each cluster. With it, targetNamespace is required.
            properties:
              matchExpressions:
                description: matchExpressions is a list of label selector requirements.
                  The requirements are ANDed.
                items:
                  description: |-
                    A label selector requirement is a selector that contains values, a key, and an operator that
                    relates the key and values.
                  properties:
                    key:
                      description: key is the label key that the selector applies
                        to.
                      type: string
                    operator:
                      description: |-
                        operator represents a key's relationship to a set of values.
                        Valid operators are In, NotIn, Exists and DoesNotExist.
                      type: string
                    values:
                      description: |-
                        values is an array of string values. If the operator is In or NotIn,
                        the values array must be non-empty. If the operator is Exists or DoesNotExist,
                        the values array must be empty. This array is replaced during a strategic
                        merge patch.
                      items:
                        type: string
                      type: array
                      x-kubernetes-list-type: atomic
                  required:
                  - key
                  - operator
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              matchLabels:
                additionalProperties:
                  type: string
                description: |-
                  matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                  map is equivalent to an element of matchExpressions, whose key field is "key", the
                  operator is "In", and the values array contains only "value". The requirements are ANDed.
                type: object
            type: object
            x-kubernetes-map-type: atomic
          allowedTargetNamespaces:
            description: AllowedTargetNamespaces are the values that targetNamespace
              may have. With any, it is required.
            items:
              type: string
            type: array
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          defaultClientSecretName:
            description: DefaultClientSecretName is for GitRepos that name none.
            type: string
          defaultServiceAccount:
            description: DefaultServiceAccount is for GitRepos that name none.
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
        type: object
    served: true
    storage: true
    subresources: {}
