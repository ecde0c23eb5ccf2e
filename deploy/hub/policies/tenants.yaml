apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: axle-quota}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [tenantoperator.stakater.com], apiVersions: ["*"], operations: [CREATE, UPDATE, DELETE], resources: [quotas]}
  variables:
  - name: tenants
    expression: "request.operation == 'DELETE' ? oldObject.?status.?tenants.orValue({}).map(name, name) : []"
  - name: amounts
    expression: |-
      object == null ? [] :
      [dyn(object.?spec.?resourcequota.?hard.orValue({})), dyn(object.?spec.?fleetLimit.orValue({}))].map(list, dyn([list])) +
      object.?spec.?limitrange.?limits.orValue([]).map(limit, dyn(dyn(limit).filter(field, field != 'type').map(field, dyn(limit)[field])))
  validations:
  - expression: variables.tenants.size() == 0
    reason: Forbidden
    messageExpression: "'Tenant ' + variables.tenants[0] + ' names this Quota; change or delete that first'"
  # The schema's pattern admits a few texts, such as 1e1.5, that no client can read back.
  - expression: variables.amounts.all(lists, lists.all(list, list.all(key, type(list[key]) != string || isQuantity(list[key]))))
    message: "spec: every amount must be a quantity, such as 500m or 4Gi"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: axle-quota}
spec: {policyName: axle-quota, validationActions: [Deny]}
---
# A Tenant reaches a Placement's clusters, and a ManagedNamespace any cluster at all.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: axle-tenancy-reach}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [tenantoperator.stakater.com, axlefleet.io], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [tenants, managednamespaces]}
  matchConditions:
  - name: edited
    expression: oldObject == null || object.?spec != oldObject.?spec
  variables:
  - name: spec
    expression: dyn(object).?spec.orValue({})
  validations:
  - expression: >-
      !has(variables.spec.propagationPolicy) ||
      authorizer.group('cluster.open-cluster-management.io').resource('managedclustersets').subresource('bind').name('global').check('create').allowed()
    reason: Forbidden
    message: "spec.propagationPolicy: it can reach any cluster, which needs create on managedclustersets/bind for set global"
  - expression: >-
      !has(variables.spec.placementRef) ||
      authorizer.group('cluster.open-cluster-management.io').resource('placements').name(variables.spec.placementRef.name).
      namespace(variables.spec.placementRef[?'namespace'].orValue('') == '' ? 'open-cluster-management' : dyn(variables.spec.placementRef)['namespace']).check('update').allowed()
    reason: Forbidden
    message: "spec.placementRef: using a Placement needs the right to update it"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: axle-tenancy-reach}
spec: {policyName: axle-tenancy-reach, validationActions: [Deny]}
---
# The IntegrationConfig is namespaced but speaks for the fleet, so rights over one namespace are not enough.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: axle-integrationconfig}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [tenantoperator.stakater.com], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [integrationconfigs]}
  validations:
  - expression: >-
      oldObject != null && object.?spec == oldObject.?spec ||
      authorizer.group('tenantoperator.stakater.com').resource('tenants').check('update').allowed()
    reason: Forbidden
    message: an IntegrationConfig holds for every tenant, so writing one needs the right to update all Tenants
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: axle-integrationconfig}
spec: {policyName: axle-integrationconfig, validationActions: [Deny]}
