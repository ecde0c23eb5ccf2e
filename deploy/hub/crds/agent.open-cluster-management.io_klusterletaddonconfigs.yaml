---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: klusterletaddonconfigs.agent.open-cluster-management.io
spec:
  group: agent.open-cluster-management.io
  names:
    kind: KlusterletAddonConfig
    listKind: KlusterletAddonConfigList
    plural: klusterletaddonconfigs
    singular: klusterletaddonconfig
  scope: Namespaced
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        description: |-
          KlusterletAddonConfig selects a cluster's add-ons. Axle stores it so that existing site files and templates apply,
          and for add-on managers that run beside it. Axle's one agent needs no add-on and does not read it.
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
            description: Spec selects the add-ons.
            properties:
              applicationManager:
                description: ApplicationManager is the add-on that deploys subscriptions.
                properties:
                  enabled:
                    description: Enabled asks for the add-on.
                    type: boolean
                  proxyPolicy:
                    description: 'ProxyPolicy chooses the add-on''s proxy: none, the
                      cluster''s own, or proxyConfig.'
                    enum:
                    - Disabled
                    - OCPGlobalProxy
                    - CustomProxy
                    type: string
                type: object
              certPolicyController:
                description: CertPolicyController is the add-on that checks certificates.
                properties:
                  enabled:
                    description: Enabled asks for the add-on.
                    type: boolean
                  proxyPolicy:
                    description: 'ProxyPolicy chooses the add-on''s proxy: none, the
                      cluster''s own, or proxyConfig.'
                    enum:
                    - Disabled
                    - OCPGlobalProxy
                    - CustomProxy
                    type: string
                type: object
              clusterLabels:
                additionalProperties:
                  type: string
                description: ClusterLabels is kept for old files. Label the ManagedCluster
                  instead.
                type: object
              clusterName:
                description: ClusterName names the cluster.
                minLength: 1
                type: string
              clusterNamespace:
                description: ClusterNamespace is the cluster's namespace on the hub.
                minLength: 1
                type: string
              iamPolicyController:
                description: IAMPolicyController is the add-on that checks role bindings.
                properties:
                  enabled:
                    description: Enabled asks for the add-on.
                    type: boolean
                  proxyPolicy:
                    description: 'ProxyPolicy chooses the add-on''s proxy: none, the
                      cluster''s own, or proxyConfig.'
                    enum:
                    - Disabled
                    - OCPGlobalProxy
                    - CustomProxy
                    type: string
                type: object
              policyController:
                description: PolicyController is the add-on that enforces policies.
                properties:
                  enabled:
                    description: Enabled asks for the add-on.
                    type: boolean
                  proxyPolicy:
                    description: 'ProxyPolicy chooses the add-on''s proxy: none, the
                      cluster''s own, or proxyConfig.'
                    enum:
                    - Disabled
                    - OCPGlobalProxy
                    - CustomProxy
                    type: string
                type: object
              proxyConfig:
                description: ProxyConfig is the proxy of add-ons whose proxyPolicy
                  is CustomProxy.
                properties:
                  httpProxy:
                    description: HTTPProxy is the URL of the proxy for HTTP.
                    type: string
                  httpsProxy:
                    description: HTTPSProxy is the URL of the proxy for HTTPS.
                    type: string
                  noProxy:
                    description: NoProxy lists, with commas, the domains and networks
                      to reach directly.
                    type: string
                type: object
              searchCollector:
                description: SearchCollector is the add-on that indexes objects.
                properties:
                  enabled:
                    description: Enabled asks for the add-on.
                    type: boolean
                  proxyPolicy:
                    description: 'ProxyPolicy chooses the add-on''s proxy: none, the
                      cluster''s own, or proxyConfig.'
                    enum:
                    - Disabled
                    - OCPGlobalProxy
                    - CustomProxy
                    type: string
                type: object
              version:
                description: Version is kept for old files.
                type: string
            required:
            - applicationManager
            - certPolicyController
            - policyController
            - searchCollector
            type: object
          status:
            description: Status is written by an add-on manager, if there is one.
            properties:
              conditions:
                description: Conditions are the manager's findings.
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
              ocpGlobalProxy:
                description: OCPGlobalProxy is the cluster's own proxy.
                properties:
                  httpProxy:
                    description: HTTPProxy is the URL of the proxy for HTTP.
                    type: string
                  httpsProxy:
                    description: HTTPSProxy is the URL of the proxy for HTTPS.
                    type: string
                  noProxy:
                    description: NoProxy lists, with commas, the domains and networks
                      to reach directly.
                    type: string
                type: object
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
