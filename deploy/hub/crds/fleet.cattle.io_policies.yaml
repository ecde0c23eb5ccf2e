---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: policies.fleet.cattle.io
spec:
  group: fleet.cattle.io
  names:
    kind: Policy
    listKind: PolicyList
    plural: policies
    singular: policy
  scope: Namespaced
  versions:
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Policy limits the GitRepos, HelmOps and Bundles of its namespace.
          An empty list allows everything.
        properties:
          allowNamespaceCreation:
            description: AllowNamespaceCreation lets namespaces be created even so.
            type: boolean
          allowedServiceAccounts:
            description: AllowedServiceAccounts are the accounts that may be named.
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
          gitRepo:
            description: GitRepo holds the defaults and limits for GitRepos.
            properties:
              allowedClientSecretNames:
                description: AllowedClientSecretNames are the Git credentials that
                  may be named.
                items:
                  type: string
                type: array
              allowedRepoPatterns:
                description: AllowedRepoPatterns are regular expressions, one of which
                  must match the repository's whole URL.
                items:
                  type: string
                type: array
              defaultClientSecretName:
                description: DefaultClientSecretName is for GitRepos that name none.
                type: string
              defaultServiceAccount:
                description: DefaultServiceAccount is for GitRepos that name none.
                type: string
            type: object
          helmOp:
            description: HelmOp holds the defaults and limits for HelmOps.
            properties:
              allowedChartPatterns:
                description: AllowedChartPatterns are regular expressions, one of
                  which must match the whole of helm.chart.
                items:
                  type: string
                type: array
              allowedHelmRepoPatterns:
                description: AllowedHelmRepoPatterns are regular expressions, one
                  of which must match the whole of helm.repo.
                items:
                  type: string
                type: array
              allowedHelmSecretNames:
                description: AllowedHelmSecretNames are the chart credentials that
                  may be named.
                items:
                  type: string
                type: array
              defaultHelmSecretName:
                description: DefaultHelmSecretName is for HelmOps that name none.
                type: string
              defaultServiceAccount:
                description: DefaultServiceAccount is for HelmOps that name none.
                type: string
            type: object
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
          requireServiceAccount:
            description: RequireServiceAccount refuses whatever names no account,
              and stops namespaces from being created.
            type: boolean
        type: object
    served: true
    storage: true
