# A Subscription acts with the hub's rights, so its writer is checked against everything that it names.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: axle-subscription}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [apps.open-cluster-management.io]
        apiVersions: ["*"]
        resources: [subscriptions]
        operations: [CREATE, UPDATE]
  variables:
    - name: steering
      # The labels and annotations that decide what is delivered, before and after the write.
      expression: >-
        (oldObject == null ? [object] : [object, oldObject]).map(o, [
          o.metadata.?labels.orValue({}).transformMap(k, v, k != 'subscription-pause', v),
          o.metadata.?annotations.orValue({}).transformMap(k, v, k.startsWith('apps.open-cluster-management.io/') &&
            !k.endsWith('/git-current-commit') && !k.endsWith('/manual-refresh-time'), v)])
    - name: same
      expression: oldObject != null && object.spec == oldObject.spec && variables.steering[0] == variables.steering[1]
    - name: channels
      expression: authorizer.group('apps.open-cluster-management.io').resource('channels')
    - name: named
      # [namespace, name] of the Channel and of the secondary one.
      expression: >-
        [object.spec.channel, object.spec.?secondaryChannel.orValue('')].map(c,
          c.contains('/') ? c.split('/', 2) : [string(request.namespace), string(c)])
    - name: hookSecret
      expression: object.spec.?hooksecretref.?name.orValue('')
    - name: filter
      expression: object.spec.?packageFilter.?filterRef.?name.orValue('')
    - name: bypassesSets
      expression: >-
        has(object.spec.placement) && (object.spec.placement.?local.orValue(false) || (has(object.spec.placement.placementRef)
          ? object.spec.placement.placementRef.?kind.orValue('') != 'Placement'
          : has(object.spec.placement.clusters) || has(object.spec.placement.clusterSelector)))
  validations:
    - expression: >-
        variables.same || variables.named[0][1] == '' ||
        variables.channels.namespace(variables.named[0][0]).name(variables.named[0][1]).check('get').allowed()
      messageExpression: "'spec.channel: you may not get Channel ' + variables.named[0][0] + '/' + variables.named[0][1]"
      reason: Forbidden
    - expression: >-
        variables.same || variables.named[1][1] == '' ||
        variables.channels.namespace(variables.named[1][0]).name(variables.named[1][1]).check('get').allowed()
      messageExpression: "'spec.secondaryChannel: you may not get Channel ' + variables.named[1][0] + '/' + variables.named[1][1]"
      reason: Forbidden
    - expression: >-
        variables.same || !variables.bypassesSets ||
        authorizer.group('cluster.open-cluster-management.io').resource('managedclustersets').subresource('bind').name('global').check('create').allowed()
      message: >-
        spec.placement: local, clusters, clusterSelector and PlacementRules bypass cluster sets, so they need "create" on
        managedclustersets/bind for the set "global"; ask for that, or refer to a Placement (placementRef.kind: Placement)
      reason: Forbidden
    - expression: >-
        variables.same || object.metadata.?annotations[?'apps.open-cluster-management.io/cluster-admin'].orValue('') != 'true' ||
        authorizer.group('apps.open-cluster-management.io').resource('subscriptions').check('administer').allowed()
      message: >-
        only a subject of a ClusterRoleBinding to open-cluster-management:subscription-admin may write a Subscription that is
        annotated apps.open-cluster-management.io/cluster-admin=true; ask for that binding, or remove the annotation
      reason: Forbidden
    - expression: >-
        variables.same || variables.hookSecret == '' ||
        authorizer.group('').resource('secrets').namespace(request.namespace).name(variables.hookSecret).check('get').allowed() &&
        authorizer.group('tower.ansible.com').resource('ansiblejobs').namespace(request.namespace).check('create').allowed()
      messageExpression: >-
        'spec.hooksecretref: you must be allowed to get Secret ' + request.namespace + '/' + variables.hookSecret + ' and to create AnsibleJobs there'
      reason: Forbidden
    - expression: >-
        variables.same || variables.filter == '' ||
        authorizer.group('').resource('configmaps').namespace(request.namespace).name(variables.filter).check('get').allowed()
      messageExpression: "'spec.packageFilter.filterRef: you may not get ConfigMap ' + request.namespace + '/' + variables.filter"
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: axle-subscription}
spec: {policyName: axle-subscription, validationActions: [Deny]}
---
# Marks the Subscriptions that an admin creates, and keeps the mark when an admin replaces one. An admin who only edits
# someone else's Subscription does not mark it: that would lend the admin's rights to whoever can push to its source.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicy
metadata: {name: axle-subscription-admin}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [apps.open-cluster-management.io]
        apiVersions: ["*"]
        resources: [subscriptions]
        operations: [CREATE, UPDATE]
  reinvocationPolicy: Never
  matchConditions:
    - name: unmarked
      expression: "!object.metadata.?annotations[?'apps.open-cluster-management.io/cluster-admin'].hasValue()"
    - name: new-or-marked-before
      expression: >-
        oldObject == null || oldObject.metadata.?annotations[?'apps.open-cluster-management.io/cluster-admin'].orValue('') == 'true'
    - name: written-by-an-admin
      expression: authorizer.group('apps.open-cluster-management.io').resource('subscriptions').check('administer').allowed()
  mutations:
    - patchType: ApplyConfiguration
      applyConfiguration:
        expression: >-
          Object{metadata: Object.metadata{annotations: {'apps.open-cluster-management.io/cluster-admin': 'true'}}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicyBinding
metadata: {name: axle-subscription-admin}
spec: {policyName: axle-subscription-admin}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: axle-placementrule}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [apps.open-cluster-management.io]
        apiVersions: ["*"]
        resources: [placementrules]
        operations: [CREATE, UPDATE]
  validations:
    - expression: >-
        oldObject != null && object.spec == oldObject.spec ||
        authorizer.group('cluster.open-cluster-management.io').resource('managedclustersets').subresource('bind').name('global').check('create').allowed()
      message: >-
        a PlacementRule bypasses cluster sets, so it needs "create" on managedclustersets/bind for the set "global";
        ask for that, or write a Placement
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: axle-placementrule}
spec: {policyName: axle-placementrule, validationActions: [Deny]}
---
# Old files carry these fields. They apply unchanged, and the writer is told what the field does not do.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: axle-subscription-warnings}
spec:
  failurePolicy: Ignore
  matchConstraints:
    resourceRules:
      - apiGroups: [apps.open-cluster-management.io, app.k8s.io]
        apiVersions: ["*"]
        resources: [channels, subscriptions, placementrules, deployables, applications]
        operations: [CREATE, UPDATE]
  validations:
    - expression: "!has(object.spec) || !has(object.spec.policies)"
      message: "spec.policies has no effect: policy compliance does not select clusters"
    - expression: request.kind.kind != 'Deployable' || !has(object.spec.placement)
      message: "spec.placement has no effect: a Deployable goes where the Subscriptions to its Channel send it"
    - expression: >-
        [object.?spec.?secretRef, object.?spec.?configMapRef, object.?spec.?hooksecretref, object.?spec.?placement.?placementRef]
        .all(ref, ref.?namespace.orValue('') in ['', request.namespace])
      message: "the namespace of a reference has no effect: it is looked up in this object's own namespace"
    - expression: >-
        request.kind.kind != 'Channel' || object.spec.type.lowerAscii() == 'namespace' ||
        !has(object.spec.gates) && !has(object.spec.sourceNamespaces)
      message: "spec.gates and spec.sourceNamespaces have no effect unless spec.type is Namespace"
    - expression: "!object.?spec.?addOwnerRef.orValue(false)"
      message: "spec.addOwnerRef has no effect: deleting an Application never deletes its Subscriptions"
    - expression: object.metadata.?annotations[?'apps.open-cluster-management.io/skip-hub-validation'].orValue('') != 'true'
      message: "annotation skip-hub-validation has no effect: the hub alone reads sources, so it must be able to reach this one"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: axle-subscription-warnings}
spec: {policyName: axle-subscription-warnings, validationActions: [Warn]}
