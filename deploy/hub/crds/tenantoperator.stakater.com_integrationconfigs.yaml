---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: integrationconfigs.tenantoperator.stakater.com
spec:
  group: tenantoperator.stakater.com
  names:
    kind: IntegrationConfig
    listKind: IntegrationConfigList
    plural: integrationconfigs
    singular: integrationconfig
  scope: Namespaced
  versions:
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        description: IntegrationConfig has one schema in both versions.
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
            description: |-
              IntegrationConfigSpec has the fields of both versions, which share none, so that no conversion loses any.
              Where both say the same thing, the field of v1beta1 counts.
            properties:
              accessControl:
                description: accessControl sets members' roles, and who and what is
                  outside tenancy.
                properties:
                  namespaceAccessPolicy:
                    description: NamespaceAccessPolicy limits who may change namespaces.
                    properties:
                      deny:
                        description: NamespaceDenial is what is refused even to the
                          privileged.
                        properties:
                          privilegedNamespaces:
                            description: privilegedNamespaces lists who may not create,
                              change or delete a privileged Namespace.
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
                    type: object
                  privileged:
                    description: |-
                      Privileged is what tenancy leaves alone. Patterns are unanchored regular expressions;
                      one that is invalid or matches the empty text is ignored.
                    properties:
                      groups:
                        description: groups are the plain names of groups that skip
                          the guardrails.
                        items:
                          type: string
                        type: array
                      namespaces:
                        description: namespaces are patterns for namespaces that no
                          tenant may have.
                        items:
                          type: string
                        type: array
                      serviceAccounts:
                        description: serviceAccounts are patterns for the user names
                          of accounts that skip the guardrails.
                        items:
                          type: string
                        type: array
                      users:
                        description: users are patterns for users who skip the guardrails.
                        items:
                          type: string
                        type: array
                    type: object
                  rbac:
                    description: RBAC holds the roles of members.
                    properties:
                      tenantRoles:
                        description: TenantRoles are the ClusterRoles that members
                          are bound to in each namespace.
                        properties:
                          custom:
                            description: custom entries replace the default in the
                              namespaces that they select, and add up.
                            items:
                              description: CustomRoles are the roles in some namespaces.
                              properties:
                                editor:
                                  description: ClusterRoles names ClusterRoles.
                                  properties:
                                    clusterRoles:
                                      items:
                                        type: string
                                      type: array
                                  type: object
                                labelSelector:
                                  description: labelSelector selects namespaces.
                                  properties:
                                    matchExpressions:
                                      description: matchExpressions is a list of label
                                        selector requirements. The requirements are
                                        ANDed.
                                      items:
                                        description: |-
                                          A label selector requirement is a selector that contains values, a key, and an operator that
                                          relates the key and values.
                                        properties:
                                          key:
                                            description: key is the label key that
                                              the selector applies to.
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
                                owner:
                                  description: ClusterRoles names ClusterRoles.
                                  properties:
                                    clusterRoles:
                                      items:
                                        type: string
                                      type: array
                                  type: object
                                viewer:
                                  description: ClusterRoles names ClusterRoles.
                                  properties:
                                    clusterRoles:
                                      items:
                                        type: string
                                      type: array
                                  type: object
                              required:
                              - labelSelector
                              type: object
                            type: array
                          default:
                            description: default is admin, edit and view for a role
                              that is left out.
                            properties:
                              editor:
                                description: ClusterRoles names ClusterRoles.
                                properties:
                                  clusterRoles:
                                    items:
                                      type: string
                                    type: array
                                type: object
                              owner:
                                description: ClusterRoles names ClusterRoles.
                                properties:
                                  clusterRoles:
                                    items:
                                      type: string
                                    type: array
                                type: object
                              viewer:
                                description: ClusterRoles names ClusterRoles.
                                properties:
                                  clusterRoles:
                                    items:
                                      type: string
                                    type: array
                                type: object
                            type: object
                        type: object
                    type: object
                type: object
              argocd:
                description: argocd is the older form of integrations.argocd.
                properties:
                  clusterResourceWhitelist:
                    description: clusterResourceWhitelist is for projects whose Extensions
                      has none.
                    items:
                      description: |-
                        GroupKind specifies a Group and a Kind, but does not force a version.  This is useful for identifying
                        concepts during lookup stages without having partially valid types
                      properties:
                        group:
                          type: string
                        kind:
                          type: string
                      required:
                      - group
                      - kind
                      type: object
                    type: array
                  namespace:
                    description: namespace is where Argo CD runs.
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                    type: string
                  namespaceResourceBlacklist:
                    description: namespaceResourceBlacklist is for projects whose
                      Extensions has none.
                    items:
                      description: |-
                        GroupKind specifies a Group and a Kind, but does not force a version.  This is useful for identifying
                        concepts during lookup stages without having partially valid types
                      properties:
                        group:
                          type: string
                        kind:
                          type: string
                      required:
                      - group
                      - kind
                      type: object
                    type: array
                required:
                - namespace
                type: object
              components:
                description: components are the parts of the console and of showback.
                properties:
                  console:
                    description: console turns the web console on.
                    type: boolean
                  dex:
                    description: DexComponent is the identity provider.
                    properties:
                      external:
                        description: ExternalDex locates an identity provider.
                        properties:
                          issuer:
                            description: issuer is the OIDC issuer's URL.
                            type: string
                        type: object
                      mode:
                        description: mode defaults to Managed.
                        enum:
                        - Managed
                        - External
                        type: string
                      values:
                        description: values are Helm values.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                    type: object
                  dexConfigOperator:
                    description: ChartValues configure a component's chart.
                    properties:
                      values:
                        description: values are Helm values.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                    type: object
                  finopsOperator:
                    description: ChartValues configure a component's chart.
                    properties:
                      values:
                        description: values are Helm values.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                    type: object
                  ingress:
                    description: Ingress exposes the components, on one shared host
                      or on a host each.
                    properties:
                      console:
                        description: IngressRoute exposes one component.
                        properties:
                          host:
                            type: string
                          path:
                            description: path is the component's place on the shared
                              host.
                            type: string
                          tlsSecretName:
                            type: string
                        type: object
                      dex:
                        description: IngressRoute exposes one component.
                        properties:
                          host:
                            type: string
                          path:
                            description: path is the component's place on the shared
                              host.
                            type: string
                          tlsSecretName:
                            type: string
                        type: object
                      finopsGateway:
                        description: IngressRoute exposes one component.
                        properties:
                          host:
                            type: string
                          path:
                            description: path is the component's place on the shared
                              host.
                            type: string
                          tlsSecretName:
                            type: string
                        type: object
                      gateway:
                        description: IngressRoute exposes one component.
                        properties:
                          host:
                            type: string
                          path:
                            description: path is the component's place on the shared
                              host.
                            type: string
                          tlsSecretName:
                            type: string
                        type: object
                      host:
                        type: string
                      ingressClassName:
                        type: string
                      tlsSecretName:
                        type: string
                    type: object
                  opencost:
                    description: ServerComponent is Prometheus or OpenCost.
                    properties:
                      external:
                        description: ExternalServer locates a server.
                        properties:
                          serverURL:
                            description: serverURL is the base URL for queries.
                            type: string
                        type: object
                      mode:
                        description: mode defaults to Managed.
                        enum:
                        - Managed
                        - External
                        type: string
                      values:
                        description: values are Helm values.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                    type: object
                  postgres:
                    description: PostgresComponent is the database.
                    properties:
                      external:
                        description: ExternalPostgres locates a database.
                        properties:
                          secretRef:
                            description: secretRef has the key dsn, or host, port,
                              username, password, database and sslmode.
                            properties:
                              name:
                                type: string
                              namespace:
                                type: string
                            type: object
                        type: object
                      mode:
                        description: mode defaults to Managed.
                        enum:
                        - Managed
                        - External
                        type: string
                      values:
                        description: values are Helm values.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                    type: object
                  prometheus:
                    description: ServerComponent is Prometheus or OpenCost.
                    properties:
                      external:
                        description: ExternalServer locates a server.
                        properties:
                          serverURL:
                            description: serverURL is the base URL for queries.
                            type: string
                        type: object
                      mode:
                        description: mode defaults to Managed.
                        enum:
                        - Managed
                        - External
                        type: string
                      values:
                        description: values are Helm values.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                    type: object
                  showback:
                    description: showback turns cost reporting on.
                    type: boolean
                  showbackOpts:
                    description: ShowbackOptions configure cost reporting.
                    properties:
                      cloudPricingSecretRef:
                        description: cloudPricingSecretRef holds OpenCost's billing
                          settings.
                        properties:
                          name:
                            type: string
                          namespace:
                            type: string
                        type: object
                      custom:
                        description: custom overrides the default prices.
                        properties:
                          CPU:
                            description: CPU is the price of a core-hour.
                            type: string
                          GPU:
                            description: GPU is the price of a GPU-hour.
                            type: string
                          RAM:
                            description: RAM is the price of a GiB-hour.
                            type: string
                          awsSpotDataBucket:
                            type: string
                          awsSpotDataPrefix:
                            type: string
                          awsSpotDataRegion:
                            type: string
                          description:
                            type: string
                          internetNetworkEgress:
                            type: string
                          projectId:
                            type: string
                          provider:
                            type: string
                          regionNetworkEgress:
                            type: string
                          spotCPU:
                            type: string
                          spotLabel:
                            description: spotLabel and spotLabelValue mark spot nodes.
                            type: string
                          spotLabelValue:
                            type: string
                          spotRAM:
                            type: string
                          storage:
                            description: storage is the price of a GiB-hour.
                            type: string
                          zoneNetworkEgress:
                            description: zoneNetworkEgress is the price of a GiB,
                              as are the other two.
                            type: string
                        type: object
                      retentionPeriod:
                        description: retentionPeriod is how long Prometheus keeps
                          samples. The default is 7d.
                        type: string
                    type: object
                type: object
              integrations:
                description: integrations connect tenants to other services.
                properties:
                  argocd:
                    description: ArgoCD configures the AppProjects of tenants that
                      have an Extensions.
                    properties:
                      clusterResourceWhitelist:
                        description: clusterResourceWhitelist is for projects whose
                          Extensions has none.
                        items:
                          description: |-
                            GroupKind specifies a Group and a Kind, but does not force a version.  This is useful for identifying
                            concepts during lookup stages without having partially valid types
                          properties:
                            group:
                              type: string
                            kind:
                              type: string
                          required:
                          - group
                          - kind
                          type: object
                        type: array
                      namespace:
                        description: namespace is where Argo CD runs.
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                        type: string
                      namespaceResourceBlacklist:
                        description: namespaceResourceBlacklist is for projects whose
                          Extensions has none.
                        items:
                          description: |-
                            GroupKind specifies a Group and a Kind, but does not force a version.  This is useful for identifying
                            concepts during lookup stages without having partially valid types
                          properties:
                            group:
                              type: string
                            kind:
                              type: string
                          required:
                          - group
                          - kind
                          type: object
                        type: array
                    required:
                    - namespace
                    type: object
                  vault:
                    description: Vault gives each tenant a secrets mount, policies,
                      roles and groups.
                    properties:
                      accessInfo:
                        description: VaultAccess says how to reach Vault.
                        properties:
                          accessorPath:
                            description: accessorPath is the mount of the OIDC auth
                              method, such as oidc/.
                            type: string
                          address:
                            description: address is Vault's URL.
                            type: string
                          roleName:
                            description: roleName is the role for the auth method
                              kubernetes.
                            type: string
                          secretRef:
                            description: secretRef holds the token for the auth method
                              token.
                            properties:
                              name:
                                type: string
                              namespace:
                                type: string
                            type: object
                        type: object
                      authMethod:
                        description: authMethod is how the hub logs in. The default
                          is kubernetes.
                        enum:
                        - kubernetes
                        - token
                        type: string
                      config:
                        description: VaultConfig holds Vault's other settings.
                        properties:
                          commonSecretsPath:
                            description: commonSecretsPath is a path that all tenants
                              share.
                            type: string
                          ssoClient:
                            description: ssoClient is Vault's OIDC client.
                            type: string
                        type: object
                      enabled:
                        type: boolean
                      policies:
                        description: policies are further policies, shared by all
                          tenants.
                        items:
                          description: VaultPolicy is a policy for some kinds of member.
                          properties:
                            name:
                              type: string
                            rules:
                              items:
                                description: VaultRule grants capabilities on a path.
                                properties:
                                  capabilities:
                                    items:
                                      type: string
                                    type: array
                                  path:
                                    type: string
                                required:
                                - capabilities
                                - path
                                type: object
                              type: array
                            tenantRoles:
                              description: tenantRoles holds owner, editor or viewer.
                              items:
                                type: string
                              type: array
                          required:
                          - name
                          - rules
                          type: object
                        type: array
                    type: object
                type: object
              metadata:
                description: metadata is put on what is made for every tenant, beneath
                  the Tenant's own.
                properties:
                  groups:
                    description: groups is for the Groups that are made on OpenShift.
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
                  namespaces:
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
                  sandboxes:
                    description: sandboxes may use {{ TENANT.USERNAME }} in values.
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
                type: object
              nexus:
                description: nexus gives each tenant a content selector, privileges
                  and roles.
                properties:
                  enabled:
                    type: boolean
                  endpoint:
                    description: Endpoint is a service's address and credentials.
                    properties:
                      secretReference:
                        description: SecretRef names a Secret on the hub.
                        properties:
                          name:
                            type: string
                          namespace:
                            type: string
                        type: object
                      url:
                        type: string
                    type: object
                  sso:
                    description: SSO is a service's OIDC client.
                    properties:
                      accessorID:
                        description: accessorID is the accessor of Vault's OIDC auth
                          method.
                        type: string
                      clientName:
                        type: string
                    type: object
                type: object
              openshift:
                description: openshift is the older form of accessControl and metadata.
                properties:
                  clusterAdminGroups:
                    items:
                      type: string
                    type: array
                  group:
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
                  namespaceAccessPolicy:
                    description: NamespaceAccessPolicy limits who may change namespaces.
                    properties:
                      deny:
                        description: NamespaceDenial is what is refused even to the
                          privileged.
                        properties:
                          privilegedNamespaces:
                            description: privilegedNamespaces lists who may not create,
                              change or delete a privileged Namespace.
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
                    type: object
                  privilegedNamespaces:
                    items:
                      type: string
                    type: array
                  privilegedServiceAccounts:
                    items:
                      type: string
                    type: array
                  project:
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
                  sandbox:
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
                type: object
              provision:
                description: provision is the older form of components.
                properties:
                  console:
                    description: console defaults to true.
                    type: boolean
                  ingress:
                    description: LegacyIngress exposes the components on a host each.
                    properties:
                      console:
                        description: IngressHost is a host and its certificate.
                        properties:
                          host:
                            type: string
                          tlsSecretName:
                            type: string
                        type: object
                      gateway:
                        description: IngressHost is a host and its certificate.
                        properties:
                          host:
                            type: string
                          tlsSecretName:
                            type: string
                        type: object
                      ingressClassName:
                        type: string
                      keycloak:
                        description: IngressHost is a host and its certificate.
                        properties:
                          host:
                            type: string
                          tlsSecretName:
                            type: string
                        type: object
                    type: object
                  showback:
                    description: showback defaults to true.
                    type: boolean
                  trustedRootCert:
                    description: trustedRootCert names a Secret with a CA for connections
                      to the services.
                    type: string
                type: object
              rhsso:
                description: rhsso gives members client roles in Keycloak.
                properties:
                  enabled:
                    type: boolean
                  endpoint:
                    description: Endpoint is a service's address and credentials.
                    properties:
                      secretReference:
                        description: SecretRef names a Secret on the hub.
                        properties:
                          name:
                            type: string
                          namespace:
                            type: string
                        type: object
                      url:
                        type: string
                    type: object
                  realm:
                    type: string
                  sso:
                    description: SSO is a service's OIDC client.
                    properties:
                      accessorID:
                        description: accessorID is the accessor of Vault's OIDC auth
                          method.
                        type: string
                      clientName:
                        type: string
                    type: object
                type: object
              tenantPolicies:
                description: tenantPolicies hold in every tenant's namespaces.
                properties:
                  network:
                    description: NetworkPolicies limit tenants' networking.
                    properties:
                      disableHostPorts:
                        description: disableHostPorts refuses containers that have
                          a hostPort.
                        type: boolean
                      disableIntraTenantNetworking:
                        description: disableIntraTenantNetworking blocks traffic from
                          one tenant to another.
                        type: boolean
                      disableNodePortServices:
                        description: disableNodePortServices refuses Services of type
                          NodePort.
                        type: boolean
                    type: object
                type: object
              tenantRoles:
                description: tenantRoles is the older form of accessControl.rbac.tenantRoles.
                properties:
                  custom:
                    description: custom entries replace the default in the namespaces
                      that they select, and add up.
                    items:
                      description: CustomRoles are the roles in some namespaces.
                      properties:
                        editor:
                          description: ClusterRoles names ClusterRoles.
                          properties:
                            clusterRoles:
                              items:
                                type: string
                              type: array
                          type: object
                        labelSelector:
                          description: labelSelector selects namespaces.
                          properties:
                            matchExpressions:
                              description: matchExpressions is a list of label selector
                                requirements. The requirements are ANDed.
                              items:
                                description: |-
                                  A label selector requirement is a selector that contains values, a key, and an operator that
                                  relates the key and values.
                                properties:
                                  key:
                                    description: key is the label key that the selector
                                      applies to.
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
                        owner:
                          description: ClusterRoles names ClusterRoles.
                          properties:
                            clusterRoles:
                              items:
                                type: string
                              type: array
                          type: object
                        viewer:
                          description: ClusterRoles names ClusterRoles.
                          properties:
                            clusterRoles:
                              items:
                                type: string
                              type: array
                          type: object
                      required:
                      - labelSelector
                      type: object
                    type: array
                  default:
                    description: default is admin, edit and view for a role that is
                      left out.
                    properties:
                      editor:
                        description: ClusterRoles names ClusterRoles.
                        properties:
                          clusterRoles:
                            items:
                              type: string
                            type: array
                        type: object
                      owner:
                        description: ClusterRoles names ClusterRoles.
                        properties:
                          clusterRoles:
                            items:
                              type: string
                            type: array
                        type: object
                      viewer:
                        description: ClusterRoles names ClusterRoles.
                        properties:
                          clusterRoles:
                            items:
                              type: string
                            type: array
                        type: object
                    type: object
                type: object
              vault:
                description: vault is the older form of integrations.vault.
                properties:
                  accessorPath:
                    type: string
                  address:
                    type: string
                  enabled:
                    type: boolean
                  endpoint:
                    description: Endpoint is a service's address and credentials.
                    properties:
                      secretReference:
                        description: SecretRef names a Secret on the hub.
                        properties:
                          name:
                            type: string
                          namespace:
                            type: string
                        type: object
                      url:
                        type: string
                    type: object
                  roleName:
                    type: string
                  sso:
                    description: SSO is a service's OIDC client.
                    properties:
                      accessorID:
                        description: accessorID is the accessor of Vault's OIDC auth
                          method.
                        type: string
                      clientName:
                        type: string
                    type: object
                type: object
            type: object
          status:
            description: IntegrationConfigStatus says whether the settings are in
              force.
            properties:
              conditions:
                description: conditions hold Accepted, and one for each integration
                  and component.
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
              roleBindingsToDelete:
                additionalProperties:
                  items:
                    type: string
                  type: array
                description: 'roleBindingsToDelete is accepted from exported files,
                  and never set: a cluster replaces bindings in one pass.'
                type: object
            type: object
        type: object
    served: true
    storage: false
    subresources:
      status: {}
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Accepted")].reason
      name: Status
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: IntegrationConfig holds the settings that all tenants share.
          Only the oldest one named tenant-operator-config counts.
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
            description: |-
              IntegrationConfigSpec has the fields of both versions, which share none, so that no conversion loses any.
              Where both say the same thing, the field of v1beta1 counts.
            properties:
              accessControl:
                description: accessControl sets members' roles, and who and what is
                  outside tenancy.
                properties:
                  namespaceAccessPolicy:
                    description: NamespaceAccessPolicy limits who may change namespaces.
                    properties:
                      deny:
                        description: NamespaceDenial is what is refused even to the
                          privileged.
                        properties:
                          privilegedNamespaces:
                            description: privilegedNamespaces lists who may not create,
                              change or delete a privileged Namespace.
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
                    type: object
                  privileged:
                    description: |-
                      Privileged is what tenancy leaves alone. Patterns are unanchored regular expressions;
                      one that is invalid or matches the empty text is ignored.
                    properties:
                      groups:
                        description: groups are the plain names of groups that skip
                          the guardrails.
                        items:
                          type: string
                        type: array
                      namespaces:
                        description: namespaces are patterns for namespaces that no
                          tenant may have.
                        items:
                          type: string
                        type: array
                      serviceAccounts:
                        description: serviceAccounts are patterns for the user names
                          of accounts that skip the guardrails.
                        items:
                          type: string
                        type: array
                      users:
                        description: users are patterns for users who skip the guardrails.
                        items:
                          type: string
                        type: array
                    type: object
                  rbac:
                    description: RBAC holds the roles of members.
                    properties:
                      tenantRoles:
                        description: TenantRoles are the ClusterRoles that members
                          are bound to in each namespace.
                        properties:
                          custom:
                            description: custom entries replace the default in the
                              namespaces that they select, and add up.
                            items:
                              description: CustomRoles are the roles in some namespaces.
                              properties:
                                editor:
                                  description: ClusterRoles names ClusterRoles.
                                  properties:
                                    clusterRoles:
                                      items:
                                        type: string
                                      type: array
                                  type: object
                                labelSelector:
                                  description: labelSelector selects namespaces.
                                  properties:
                                    matchExpressions:
                                      description: matchExpressions is a list of label
                                        selector requirements. The requirements are
                                        ANDed.
                                      items:
                                        description: |-
                                          A label selector requirement is a selector that contains values, a key, and an operator that
                                          relates the key and values.
                                        properties:
                                          key:
                                            description: key is the label key that
                                              the selector applies to.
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
                                owner:
                                  description: ClusterRoles names ClusterRoles.
                                  properties:
                                    clusterRoles:
                                      items:
                                        type: string
                                      type: array
                                  type: object
                                viewer:
                                  description: ClusterRoles names ClusterRoles.
                                  properties:
                                    clusterRoles:
                                      items:
                                        type: string
                                      type: array
                                  type: object
                              required:
                              - labelSelector
                              type: object
                            type: array
                          default:
                            description: default is admin, edit and view for a role
                              that is left out.
                            properties:
                              editor:
                                description: ClusterRoles names ClusterRoles.
                                properties:
                                  clusterRoles:
                                    items:
                                      type: string
                                    type: array
                                type: object
                              owner:
                                description: ClusterRoles names ClusterRoles.
                                properties:
                                  clusterRoles:
                                    items:
                                      type: string
                                    type: array
                                type: object
                              viewer:
                                description: ClusterRoles names ClusterRoles.
                                properties:
                                  clusterRoles:
                                    items:
                                      type: string
                                    type: array
                                type: object
                            type: object
                        type: object
                    type: object
                type: object
              argocd:
                description: argocd is the older form of integrations.argocd.
                properties:
                  clusterResourceWhitelist:
                    description: clusterResourceWhitelist is for projects whose Extensions
                      has none.
                    items:
                      description: |-
                        GroupKind specifies a Group and a Kind, but does not force a version.  This is useful for identifying
                        concepts during lookup stages without having partially valid types
                      properties:
                        group:
                          type: string
                        kind:
                          type: string
                      required:
                      - group
                      - kind
                      type: object
                    type: array
                  namespace:
                    description: namespace is where Argo CD runs.
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                    type: string
                  namespaceResourceBlacklist:
                    description: namespaceResourceBlacklist is for projects whose
                      Extensions has none.
                    items:
                      description: |-
                        GroupKind specifies a Group and a Kind, but does not force a version.  This is useful for identifying
                        concepts during lookup stages without having partially valid types
                      properties:
                        group:
                          type: string
                        kind:
                          type: string
                      required:
                      - group
                      - kind
                      type: object
                    type: array
                required:
                - namespace
                type: object
              components:
                description: components are the parts of the console and of showback.
                properties:
                  console:
                    description: console turns the web console on.
                    type: boolean
                  dex:
                    description: DexComponent is the identity provider.
                    properties:
                      external:
                        description: ExternalDex locates an identity provider.
                        properties:
                          issuer:
                            description: issuer is the OIDC issuer's URL.
                            type: string
                        type: object
                      mode:
                        description: mode defaults to Managed.
                        enum:
                        - Managed
                        - External
                        type: string
                      values:
                        description: values are Helm values.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                    type: object
                  dexConfigOperator:
                    description: ChartValues configure a component's chart.
                    properties:
                      values:
                        description: values are Helm values.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                    type: object
                  finopsOperator:
                    description: ChartValues configure a component's chart.
                    properties:
                      values:
                        description: values are Helm values.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                    type: object
                  ingress:
                    description: Ingress exposes the components, on one shared host
                      or on a host each.
                    properties:
                      console:
                        description: IngressRoute exposes one component.
                        properties:
                          host:
                            type: string
                          path:
                            description: path is the component's place on the shared
                              host.
                            type: string
                          tlsSecretName:
                            type: string
                        type: object
                      dex:
                        description: IngressRoute exposes one component.
                        properties:
                          host:
                            type: string
                          path:
                            description: path is the component's place on the shared
                              host.
                            type: string
                          tlsSecretName:
                            type: string
                        type: object
                      finopsGateway:
                        description: IngressRoute exposes one component.
                        properties:
                          host:
                            type: string
                          path:
                            description: path is the component's place on the shared
                              host.
                            type: string
                          tlsSecretName:
                            type: string
                        type: object
                      gateway:
                        description: IngressRoute exposes one component.
                        properties:
                          host:
                            type: string
                          path:
                            description: path is the component's place on the shared
                              host.
                            type: string
                          tlsSecretName:
                            type: string
                        type: object
                      host:
                        type: string
                      ingressClassName:
                        type: string
                      tlsSecretName:
                        type: string
                    type: object
                  opencost:
                    description: ServerComponent is Prometheus or OpenCost.
                    properties:
                      external:
                        description: ExternalServer locates a server.
                        properties:
                          serverURL:
                            description: serverURL is the base URL for queries.
                            type: string
                        type: object
                      mode:
                        description: mode defaults to Managed.
                        enum:
                        - Managed
                        - External
                        type: string
                      values:
                        description: values are Helm values.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                    type: object
                  postgres:
                    description: PostgresComponent is the database.
                    properties:
                      external:
                        description: ExternalPostgres locates a database.
                        properties:
                          secretRef:
                            description: secretRef has the key dsn, or host, port,
                              username, password, database and sslmode.
                            properties:
                              name:
                                type: string
                              namespace:
                                type: string
                            type: object
                        type: object
                      mode:
                        description: mode defaults to Managed.
                        enum:
                        - Managed
                        - External
                        type: string
                      values:
                        description: values are Helm values.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                    type: object
                  prometheus:
                    description: ServerComponent is Prometheus or OpenCost.
                    properties:
                      external:
                        description: ExternalServer locates a server.
                        properties:
                          serverURL:
                            description: serverURL is the base URL for queries.
                            type: string
                        type: object
                      mode:
                        description: mode defaults to Managed.
                        enum:
                        - Managed
                        - External
                        type: string
                      values:
                        description: values are Helm values.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                    type: object
                  showback:
                    description: showback turns cost reporting on.
                    type: boolean
                  showbackOpts:
                    description: ShowbackOptions configure cost reporting.
                    properties:
                      cloudPricingSecretRef:
                        description: cloudPricingSecretRef holds OpenCost's billing
                          settings.
                        properties:
                          name:
                            type: string
                          namespace:
                            type: string
                        type: object
                      custom:
                        description: custom overrides the default prices.
                        properties:
                          CPU:
                            description: CPU is the price of a core-hour.
                            type: string
                          GPU:
                            description: GPU is the price of a GPU-hour.
                            type: string
                          RAM:
                            description: RAM is the price of a GiB-hour.
                            type: string
                          awsSpotDataBucket:
                            type: string
                          awsSpotDataPrefix:
                            type: string
                          awsSpotDataRegion:
                            type: string
                          description:
                            type: string
                          internetNetworkEgress:
                            type: string
                          projectId:
                            type: string
                          provider:
                            type: string
                          regionNetworkEgress:
                            type: string
                          spotCPU:
                            type: string
                          spotLabel:
                            description: spotLabel and spotLabelValue mark spot nodes.
                            type: string
                          spotLabelValue:
                            type: string
                          spotRAM:
                            type: string
                          storage:
                            description: storage is the price of a GiB-hour.
                            type: string
                          zoneNetworkEgress:
                            description: zoneNetworkEgress is the price of a GiB,
                              as are the other two.
                            type: string
                        type: object
                      retentionPeriod:
                        description: retentionPeriod is how long Prometheus keeps
                          samples. The default is 7d.
                        type: string
                    type: object
                type: object
              integrations:
                description: integrations connect tenants to other services.
                properties:
                  argocd:
                    description: ArgoCD configures the AppProjects of tenants that
                      have an Extensions.
                    properties:
                      clusterResourceWhitelist:
                        description: clusterResourceWhitelist is for projects whose
                          Extensions has none.
                        items:
                          description: |-
                            GroupKind specifies a Group and a Kind, but does not force a version.  This is useful for identifying
                            concepts during lookup stages without having partially valid types
                          properties:
                            group:
                              type: string
                            kind:
                              type: string
                          required:
                          - group
                          - kind
                          type: object
                        type: array
                      namespace:
                        description: namespace is where Argo CD runs.
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                        type: string
                      namespaceResourceBlacklist:
                        description: namespaceResourceBlacklist is for projects whose
                          Extensions has none.
                        items:
                          description: |-
                            GroupKind specifies a Group and a Kind, but does not force a version.  This is useful for identifying
                            concepts during lookup stages without having partially valid types
                          properties:
                            group:
                              type: string
                            kind:
                              type: string
                          required:
                          - group
                          - kind
                          type: object
                        type: array
                    required:
                    - namespace
                    type: object
                  vault:
                    description: Vault gives each tenant a secrets mount, policies,
                      roles and groups.
                    properties:
                      accessInfo:
                        description: VaultAccess says how to reach Vault.
                        properties:
                          accessorPath:
                            description: accessorPath is the mount of the OIDC auth
                              method, such as oidc/.
                            type: string
                          address:
                            description: address is Vault's URL.
                            type: string
                          roleName:
                            description: roleName is the role for the auth method
                              kubernetes.
                            type: string
                          secretRef:
                            description: secretRef holds the token for the auth method
                              token.
                            properties:
                              name:
                                type: string
                              namespace:
                                type: string
                            type: object
                        type: object
                      authMethod:
                        description: authMethod is how the hub logs in. The default
                          is kubernetes.
                        enum:
                        - kubernetes
                        - token
                        type: string
                      config:
                        description: VaultConfig holds Vault's other settings.
                        properties:
                          commonSecretsPath:
                            description: commonSecretsPath is a path that all tenants
                              share.
                            type: string
                          ssoClient:
                            description: ssoClient is Vault's OIDC client.
                            type: string
                        type: object
                      enabled:
                        type: boolean
                      policies:
                        description: policies are further policies, shared by all
                          tenants.
                        items:
                          description: VaultPolicy is a policy for some kinds of member.
                          properties:
                            name:
                              type: string
                            rules:
                              items:
                                description: VaultRule grants capabilities on a path.
                                properties:
                                  capabilities:
                                    items:
                                      type: string
                                    type: array
                                  path:
                                    type: string
                                required:
                                - capabilities
                                - path
                                type: object
                              type: array
                            tenantRoles:
                              description: tenantRoles holds owner, editor or viewer.
                              items:
                                type: string
                              type: array
                          required:
                          - name
                          - rules
                          type: object
                        type: array
                    type: object
                type: object
              metadata:
                description: metadata is put on what is made for every tenant, beneath
                  the Tenant's own.
                properties:
                  groups:
                    description: groups is for the Groups that are made on OpenShift.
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
                  namespaces:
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
                  sandboxes:
                    description: sandboxes may use {{ TENANT.USERNAME }} in values.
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
                type: object
              nexus:
                description: nexus gives each tenant a content selector, privileges
                  and roles.
                properties:
                  enabled:
                    type: boolean
                  endpoint:
                    description: Endpoint is a service's address and credentials.
                    properties:
                      secretReference:
                        description: SecretRef names a Secret on the hub.
                        properties:
                          name:
                            type: string
                          namespace:
                            type: string
                        type: object
                      url:
                        type: string
                    type: object
                  sso:
                    description: SSO is a service's OIDC client.
                    properties:
                      accessorID:
                        description: accessorID is the accessor of Vault's OIDC auth
                          method.
                        type: string
                      clientName:
                        type: string
                    type: object
                type: object
              openshift:
                description: openshift is the older form of accessControl and metadata.
                properties:
                  clusterAdminGroups:
                    items:
                      type: string
                    type: array
                  group:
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
                  namespaceAccessPolicy:
                    description: NamespaceAccessPolicy limits who may change namespaces.
                    properties:
                      deny:
                        description: NamespaceDenial is what is refused even to the
                          privileged.
                        properties:
                          privilegedNamespaces:
                            description: privilegedNamespaces lists who may not create,
                              change or delete a privileged Namespace.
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
                    type: object
                  privilegedNamespaces:
                    items:
                      type: string
                    type: array
                  privilegedServiceAccounts:
                    items:
                      type: string
                    type: array
                  project:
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
                  sandbox:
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
                type: object
              provision:
                description: provision is the older form of components.
                properties:
                  console:
                    description: console defaults to true.
                    type: boolean
                  ingress:
                    description: LegacyIngress exposes the components on a host each.
                    properties:
                      console:
                        description: IngressHost is a host and its certificate.
                        properties:
                          host:
                            type: string
                          tlsSecretName:
                            type: string
                        type: object
                      gateway:
                        description: IngressHost is a host and its certificate.
                        properties:
                          host:
                            type: string
                          tlsSecretName:
                            type: string
                        type: object
                      ingressClassName:
                        type: string
                      keycloak:
                        description: IngressHost is a host and its certificate.
                        properties:
                          host:
                            type: string
                          tlsSecretName:
                            type: string
                        type: object
                    type: object
                  showback:
                    description: showback defaults to true.
                    type: boolean
                  trustedRootCert:
                    description: trustedRootCert names a Secret with a CA for connections
                      to the services.
                    type: string
                type: object
              rhsso:
                description: rhsso gives members client roles in Keycloak.
                properties:
                  enabled:
                    type: boolean
                  endpoint:
                    description: Endpoint is a service's address and credentials.
                    properties:
                      secretReference:
                        description: SecretRef names a Secret on the hub.
                        properties:
                          name:
                            type: string
                          namespace:
                            type: string
                        type: object
                      url:
                        type: string
                    type: object
                  realm:
                    type: string
                  sso:
                    description: SSO is a service's OIDC client.
                    properties:
                      accessorID:
                        description: accessorID is the accessor of Vault's OIDC auth
                          method.
                        type: string
                      clientName:
                        type: string
                    type: object
                type: object
              tenantPolicies:
                description: tenantPolicies hold in every tenant's namespaces.
                properties:
                  network:
                    description: NetworkPolicies limit tenants' networking.
                    properties:
                      disableHostPorts:
                        description: disableHostPorts refuses containers that have
                          a hostPort.
                        type: boolean
                      disableIntraTenantNetworking:
                        description: disableIntraTenantNetworking blocks traffic from
                          one tenant to another.
                        type: boolean
                      disableNodePortServices:
                        description: disableNodePortServices refuses Services of type
                          NodePort.
                        type: boolean
                    type: object
                type: object
              tenantRoles:
                description: tenantRoles is the older form of accessControl.rbac.tenantRoles.
                properties:
                  custom:
                    description: custom entries replace the default in the namespaces
                      that they select, and add up.
                    items:
                      description: CustomRoles are the roles in some namespaces.
                      properties:
                        editor:
                          description: ClusterRoles names ClusterRoles.
                          properties:
                            clusterRoles:
                              items:
                                type: string
                              type: array
                          type: object
                        labelSelector:
                          description: labelSelector selects namespaces.
                          properties:
                            matchExpressions:
                              description: matchExpressions is a list of label selector
                                requirements. The requirements are ANDed.
                              items:
                                description: |-
                                  A label selector requirement is a selector that contains values, a key, and an operator that
                                  relates the key and values.
                                properties:
                                  key:
                                    description: key is the label key that the selector
                                      applies to.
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
                        owner:
                          description: ClusterRoles names ClusterRoles.
                          properties:
                            clusterRoles:
                              items:
                                type: string
                              type: array
                          type: object
                        viewer:
                          description: ClusterRoles names ClusterRoles.
                          properties:
                            clusterRoles:
                              items:
                                type: string
                              type: array
                          type: object
                      required:
                      - labelSelector
                      type: object
                    type: array
                  default:
                    description: default is admin, edit and view for a role that is
                      left out.
                    properties:
                      editor:
                        description: ClusterRoles names ClusterRoles.
                        properties:
                          clusterRoles:
                            items:
                              type: string
                            type: array
                        type: object
                      owner:
                        description: ClusterRoles names ClusterRoles.
                        properties:
                          clusterRoles:
                            items:
                              type: string
                            type: array
                        type: object
                      viewer:
                        description: ClusterRoles names ClusterRoles.
                        properties:
                          clusterRoles:
                            items:
                              type: string
                            type: array
                        type: object
                    type: object
                type: object
              vault:
                description: vault is the older form of integrations.vault.
                properties:
                  accessorPath:
                    type: string
                  address:
                    type: string
                  enabled:
                    type: boolean
                  endpoint:
                    description: Endpoint is a service's address and credentials.
                    properties:
                      secretReference:
                        description: SecretRef names a Secret on the hub.
                        properties:
                          name:
                            type: string
                          namespace:
                            type: string
                        type: object
                      url:
                        type: string
                    type: object
                  roleName:
                    type: string
                  sso:
                    description: SSO is a service's OIDC client.
                    properties:
                      accessorID:
                        description: accessorID is the accessor of Vault's OIDC auth
                          method.
                        type: string
                      clientName:
                        type: string
                    type: object
                type: object
            type: object
          status:
            description: IntegrationConfigStatus says whether the settings are in
              force.
            properties:
              conditions:
                description: conditions hold Accepted, and one for each integration
                  and component.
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
              roleBindingsToDelete:
                additionalProperties:
                  items:
                    type: string
                  type: array
                description: 'roleBindingsToDelete is accepted from exported files,
                  and never set: a cluster replaces bindings in one pass.'
                type: object
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
