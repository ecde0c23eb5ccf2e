# The hub reads what a Channel names with its own rights, so the writer must be able to read it too.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: axle-channel}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [apps.open-cluster-management.io]
        apiVersions: ["*"]
        resources: [channels]
        operations: [CREATE, UPDATE]
  matchConditions:
    - name: changes-what-is-read
      expression: >-
        oldObject == null || object.spec != oldObject.spec ||
        object.metadata.?annotations[?'apps.open-cluster-management.io/webhook-secret'] !=
        oldObject.metadata.?annotations[?'apps.open-cluster-management.io/webhook-secret']
  variables:
    - name: secret
      expression: object.spec.?secretRef.?name.orValue('')
    - name: webhookSecret
      expression: object.metadata.?annotations[?'apps.open-cluster-management.io/webhook-secret'].orValue('')
    - name: configMap
      expression: object.spec.?configMapRef.?name.orValue('')
    - name: namespaces
      expression: >-
        object.spec.type.lowerAscii() == 'namespace' ? [object.spec.pathname] + object.spec.?sourceNamespaces.orValue([]) : []
    - name: deployables
      expression: authorizer.group('apps.open-cluster-management.io').resource('deployables')
    - name: readsAll
      expression: size(variables.namespaces) == 0 || variables.deployables.check('list').allowed()
    - name: unreadable
      expression: >-
        'spec.pathname, spec.sourceNamespaces: you must be allowed to list Deployables in each namespace that the Channel names'
  validations:
    - expression: >-
        variables.secret == '' ||
        authorizer.group('').resource('secrets').namespace(request.namespace).name(variables.secret).check('get').allowed()
      messageExpression: "'spec.secretRef: you may not get Secret ' + request.namespace + '/' + variables.secret"
      reason: Forbidden
    - expression: >-
        variables.webhookSecret == '' ||
        authorizer.group('').resource('secrets').namespace(request.namespace).name(variables.webhookSecret).check('get').allowed()
      messageExpression: "'annotation webhook-secret: you may not get Secret ' + request.namespace + '/' + variables.webhookSecret"
      reason: Forbidden
    - expression: >-
        variables.configMap == '' ||
        authorizer.group('').resource('configmaps').namespace(request.namespace).name(variables.configMap).check('get').allowed()
      messageExpression: "'spec.configMapRef: you may not get ConfigMap ' + request.namespace + '/' + variables.configMap"
      reason: Forbidden
    - expression: variables.readsAll || size(variables.namespaces) <= 10
      message: "spec.sourceNamespaces: more than 9 need the right to list Deployables in all namespaces"
      reason: Forbidden
    # An expression can afford two authorization checks, hence the pairs.
    - expression: >-
        variables.readsAll || [0, 1].all(i, i >= size(variables.namespaces) ||
        variables.deployables.namespace(variables.namespaces[i]).check('list').allowed())
      messageExpression: variables.unreadable
      reason: Forbidden
    - expression: >-
        variables.readsAll || [2, 3].all(i, i >= size(variables.namespaces) ||
        variables.deployables.namespace(variables.namespaces[i]).check('list').allowed())
      messageExpression: variables.unreadable
      reason: Forbidden
    - expression: >-
        variables.readsAll || [4, 5].all(i, i >= size(variables.namespaces) ||
        variables.deployables.namespace(variables.namespaces[i]).check('list').allowed())
      messageExpression: variables.unreadable
      reason: Forbidden
    - expression: >-
        variables.readsAll || [6, 7].all(i, i >= size(variables.namespaces) ||
        variables.deployables.namespace(variables.namespaces[i]).check('list').allowed())
      messageExpression: variables.unreadable
      reason: Forbidden
    - expression: >-
        variables.readsAll || [8, 9].all(i, i >= size(variables.namespaces) ||
        variables.deployables.namespace(variables.namespaces[i]).check('list').allowed())
      messageExpression: variables.unreadable
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: axle-channel}
spec: {policyName: axle-channel, validationActions: [Deny]}
