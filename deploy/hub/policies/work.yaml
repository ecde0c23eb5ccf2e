# What a ManifestWork must hold, and who may name an executor.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: axle-manifestwork
spec:
  matchConstraints:
    resourceRules:
      - apiGroups: [work.open-cluster-management.io]
        apiVersions: [v1]
        operations: [CREATE, UPDATE]
        resources: [manifestworks]
  matchConditions:
    # A finalizer must be removable from any work, whoever made it.
    - name: spec-changed
      expression: oldObject == null || object.metadata.generation != oldObject.metadata.generation
  variables:
    - name: manifests
      expression: object.spec.?workload.?manifests.orValue([])
    - name: ids
      expression: >-
        variables.manifests.map(m, m.?apiVersion.orValue('') + ' ' + m.?kind.orValue('') + ' ' +
        m.?metadata.?namespace.orValue('') + '/' + m.?metadata.?name.orValue(''))
    - name: executor
      expression: >-
        object.spec.?executor.?subject.?serviceAccount.optMap(a, 'system:serviceaccount:' + a.namespace + ':' + a.name).orValue('')
  validations:
    - expression: size(variables.manifests) > 0
      message: spec.workload.manifests must hold at least one manifest
    - expression: variables.manifests.all(m, m.?metadata.?name.orValue('') != '' && m.metadata.?generateName.orValue('') == '')
      message: every manifest needs metadata.name, and may not have metadata.generateName
    - expression: size(bytes('%s'.format([variables.manifests]))) <= 512000
      message: spec.workload.manifests is over the limit of 500 KiB
    # The search is quadratic. In a longer list it is the agent that finds a duplicate.
    - expression: size(variables.ids) > 150 || variables.ids.all(id, variables.ids.indexOf(id) == variables.ids.lastIndexOf(id))
      messageExpression: >-
        'spec.workload.manifests lists an object twice: ' +
        variables.ids.filter(id, variables.ids.indexOf(id) != variables.ids.lastIndexOf(id))[0]
    - expression: '!has(object.spec.executor) || variables.executor != ""'
      message: spec.executor.subject.serviceAccount is required
    - expression: >-
        variables.executor == '' || authorizer.group('work.open-cluster-management.io').resource('manifestworks')
        .namespace(request.namespace).name(variables.executor).check('execute-as').allowed()
      messageExpression: >-
        'spec.executor needs the verb execute-as on manifestworks named ' + variables.executor + ' in this namespace'
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: axle-manifestwork
spec:
  policyName: axle-manifestwork
  validationActions: [Deny]
