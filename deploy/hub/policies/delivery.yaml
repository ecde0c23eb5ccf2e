# A Rollout steers its owner, so writing one takes the right to update that owner.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: axle-rollout-control}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [axlefleet.io], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [rollouts]}
  matchConditions:
    - name: steers
      expression: >-
        oldObject == null
          ? has(object.spec.paused) || has(object.spec.undo) || has(object.spec.approved)
          : object.spec != oldObject.spec || object.metadata.?ownerReferences != oldObject.metadata.?ownerReferences
  variables:
    - name: owner
      expression: object.spec.owner
    - name: approvedBefore
      expression: "oldObject == null ? [] : oldObject.spec.?approved.orValue([])"
    - name: controls
      expression: >-
        oldObject == null || object.spec.?paused != oldObject.spec.?paused || object.spec.?undo != oldObject.spec.?undo ||
        object.metadata.?ownerReferences != oldObject.metadata.?ownerReferences
  validations:
    - expression: >-
        !variables.controls ||
        authorizer.group(variables.owner.group).resource(variables.owner.resource)
          .namespace(has(variables.owner.namespace) ? variables.owner.namespace : '').name(variables.owner.name).check('update').allowed()
      messageExpression: >-
        'pausing, resuming or undoing needs the right to update ' + variables.owner.kind + ' ' + variables.owner.name
      reason: Forbidden
    - expression: >-
        object.spec.?approved.orValue([]).all(id, id in variables.approvedBefore) ||
        authorizer.requestResource.check('approve').allowed()
      message: approving needs the verb approve on rollouts.axlefleet.io
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: axle-rollout-control}
spec: {policyName: axle-rollout-control, validationActions: [Deny]}
---
# Leaving a RolloutPolicy would let every stage that waits go ahead, so it takes the right to approve them.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: axle-rollout-policy}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [apps.open-cluster-management.io], apiVersions: ["*"], operations: [UPDATE], resources: [subscriptions]}
      - {apiGroups: [work.open-cluster-management.io], apiVersions: ["*"], operations: [UPDATE], resources: [manifestworkreplicasets]}
      - {apiGroups: [fleet.cattle.io], apiVersions: ["*"], operations: [UPDATE], resources: [gitrepos, helmops, bundles]}
      - {apiGroups: [tenantoperator.stakater.com], apiVersions: ["*"], operations: [UPDATE], resources: [tenants]}
  matchConditions:
    - name: leaves-its-policy
      expression: >-
        !(oldObject.metadata.?annotations[?'axlefleet.io/rollout-policy'].orValue('') in
        ['', object.metadata.?annotations[?'axlefleet.io/rollout-policy'].orValue('')])
  variables:
    - name: rollouts
      expression: authorizer.group('axlefleet.io').resource('rollouts').namespace(oldObject.metadata.?namespace.orValue(''))
  validations:
    # The second right is the hub's, which passes a GitRepo's policy on to its Bundles.
    - expression: variables.rollouts.check('approve').allowed() || variables.rollouts.subresource('status').check('update').allowed()
      message: changing or removing the annotation axlefleet.io/rollout-policy needs the verb approve on rollouts.axlefleet.io
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: axle-rollout-policy}
spec: {policyName: axle-rollout-policy, validationActions: [Deny]}
---
# The hub writes a replica set's works, so its author is checked in its place. A Placement may come to choose
# any cluster, so the right must hold for all of them.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: axle-replicaset-executor}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [work.open-cluster-management.io]
        apiVersions: ["*"]
        operations: [CREATE, UPDATE]
        resources: [manifestworkreplicasets]
  matchConditions:
    - name: names-an-executor
      expression: object.?spec.?manifestWorkTemplate.?executor.?subject.?serviceAccount.hasValue()
    - name: changes-the-spec
      expression: oldObject == null || object.?spec != oldObject.?spec
  variables:
    - name: account
      expression: object.spec.manifestWorkTemplate.executor.subject.serviceAccount
    - name: user
      expression: "'system:serviceaccount:' + variables.account.namespace + ':' + variables.account.name"
  validations:
    - expression: >-
        authorizer.group('work.open-cluster-management.io').resource('manifestworks').name(variables.user).check('execute-as').allowed()
      messageExpression: >-
        'spec.manifestWorkTemplate.executor needs the verb execute-as on manifestworks named ' + variables.user + ' in all namespaces'
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: axle-replicaset-executor}
spec: {policyName: axle-replicaset-executor, validationActions: [Deny]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: axle-rollout-view
  labels: {rbac.authorization.k8s.io/aggregate-to-view: "true"}
rules:
  - {apiGroups: [axlefleet.io], resources: [rollouts, rolloutpolicies], verbs: [get, list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: axle-rollout-edit
  labels: {rbac.authorization.k8s.io/aggregate-to-edit: "true"}
rules:
  - {apiGroups: [axlefleet.io], resources: [rollouts], verbs: [update, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: axle-rollout-admin
  labels: {rbac.authorization.k8s.io/aggregate-to-admin: "true"}
rules:
  - {apiGroups: [axlefleet.io], resources: [rollouts], verbs: [approve]}
  - {apiGroups: [axlefleet.io], resources: [rolloutpolicies], verbs: [create, update, patch, delete, deletecollection]}
