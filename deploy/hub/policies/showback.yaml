# Anyone may ask what a tenant costs if they may read that Tenant. Nobody may list the answers.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: "axle:ask-costs"}
rules:
- {apiGroups: [axlefleet.io], resources: [costqueries], verbs: [create, get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: "axle:ask-costs"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "axle:ask-costs"}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:authenticated"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: axle-cost-queries}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [axlefleet.io], apiVersions: ["*"], resources: [costqueries], operations: [CREATE]}
  variables:
  - {name: tenant, expression: "object.spec.?tenant.orValue('')"}
  validations:
  - expression: >-
      authorizer.group('tenantoperator.stakater.com').resource('tenants').name(variables.tenant)
      .check(variables.tenant == '' ? 'list' : 'get').allowed()
    messageExpression: >-
      variables.tenant == '' ? 'the costs of all tenants need the permission to list tenants; name your own in spec.tenant'
      : 'spec.tenant: its costs need the permission to get tenants/' + variables.tenant
    reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: axle-cost-queries}
spec: {policyName: axle-cost-queries, validationActions: [Deny]}
