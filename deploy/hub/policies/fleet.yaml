# A Fleet object reaches outside its workspace only if its writer could.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: axle-fleet-cluster}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: [fleet.cattle.io]
      apiVersions: ["*"]
      operations: [CREATE, UPDATE]
      resources: [clusters]
  variables:
  - {name: attached, expression: "object.metadata.?annotations[?'axlefleet.io/managed-cluster'].orValue('')"}
  - {name: wasAttached, expression: "oldObject == null ? '' : oldObject.metadata.?annotations[?'axlefleet.io/managed-cluster'].orValue('')"}
  - {name: secret, expression: "[object.?spec.?kubeConfigSecretNamespace.orValue(''), object.?spec.?kubeConfigSecret.orValue('')]"}
  - name: oldSecret
    expression: "oldObject == null ? ['', ''] : [oldObject.?spec.?kubeConfigSecretNamespace.orValue(''), oldObject.?spec.?kubeConfigSecret.orValue('')]"
  validations:
  - expression: oldObject == null || variables.attached == variables.wasAttached
    message: "annotation axlefleet.io/managed-cluster cannot change: delete the Cluster and make another"
  - expression: >-
      oldObject != null || variables.attached == '' ||
      authorizer.group('register.open-cluster-management.io').resource('managedclusters').subresource('accept').name(variables.attached).check('update').allowed()
    reason: Forbidden
    messageExpression: "'attaching to ManagedCluster ' + variables.attached + ' needs update on managedclusters/accept in group register.open-cluster-management.io'"
  - expression: >-
      variables.secret == variables.oldSecret || variables.secret[0] in ['', request.namespace] ||
      authorizer.group('').resource('secrets').namespace(variables.secret[0]).name(variables.secret[1]).check('get').allowed()
    reason: Forbidden
    message: "spec.kubeConfigSecretNamespace: naming a Secret in another namespace needs get on it"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: axle-fleet-cluster}
spec: {policyName: axle-fleet-cluster, validationActions: [Deny]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: axle-fleet-mapping}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: [fleet.cattle.io]
      apiVersions: ["*"]
      operations: [CREATE, UPDATE]
      resources: [bundlenamespacemappings]
  validations:
  - expression: >-
      (oldObject != null && object.?bundleSelector == oldObject.?bundleSelector && object.?namespaceSelector == oldObject.?namespaceSelector) ||
      authorizer.group('cluster.open-cluster-management.io').resource('managedclustersets').subresource('bind').name('global').check('create').allowed()
    reason: Forbidden
    message: "a BundleNamespaceMapping can reach any cluster, so it needs create on managedclustersets/bind for the set global"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: axle-fleet-mapping}
spec: {policyName: axle-fleet-mapping, validationActions: [Deny]}
