# Who may accept, label and name a cluster, and what its own agent may change.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: axle-managedcluster}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: [cluster.open-cluster-management.io]
      apiVersions: ["*"]
      operations: [CREATE, UPDATE]
      resources: [managedclusters]
  variables:
  - {name: name, expression: object.metadata.name}
  - {name: created, expression: oldObject == null}
  - {name: labels, expression: "object.metadata.?labels.orValue({})"}
  - {name: oldLabels, expression: "variables.created ? {} : oldObject.metadata.?labels.orValue({})"}
  - {name: set, expression: "variables.labels[?'cluster.open-cluster-management.io/clusterset'].orValue('')"}
  - {name: oldSet, expression: "variables.oldLabels[?'cluster.open-cluster-management.io/clusterset'].orValue('')"}
  - {name: taints, expression: "object.spec.?taints.orValue([])"}
  validations:
  - expression: "!variables.created || !format.dns1123Label().validate(variables.name).hasValue()"
    message: "metadata.name: a cluster's name is also a namespace's: at most 63 lower-case letters, digits and dashes"
  # The last three would share a role or a group with every agent of Open Cluster Management.
  - expression: >-
      !variables.created || !(variables.name in [
        'default', 'kube-system', 'kube-public', 'kube-node-lease', 'openshift', 'fleet-default', 'fleet-local',
        'open-cluster-management', 'open-cluster-management-hub', 'open-cluster-management-agent',
        'managed-clusters', 'registration', 'work'])
    messageExpression: "'metadata.name: ' + variables.name + ' is reserved for the system and cannot name a cluster'"
  - expression: >-
      object.spec.?managedClusterClientConfigs.orValue([]).all(c, isURL(c.url) && url(c.url).getScheme() == 'https') ||
      (!variables.created && object.spec.?managedClusterClientConfigs == oldObject.spec.?managedClusterClientConfigs)
    message: "spec.managedClusterClientConfigs: each url must be an https URL"
  - expression: object.spec.?leaseDurationSeconds.orValue(0) >= 0
    message: "spec.leaseDurationSeconds: must not be negative"
  - expression: >-
      object.spec.?hubAcceptsClient.orValue(false) == (!variables.created && oldObject.spec.?hubAcceptsClient.orValue(false)) ||
      authorizer.group('register.open-cluster-management.io').resource('managedclusters').subresource('accept').name(variables.name).check('update').allowed()
    reason: Forbidden
    message: "spec.hubAcceptsClient: changing it needs update on managedclusters/accept in group register.open-cluster-management.io"
  - expression: >-
      variables.set == variables.oldSet || variables.set == '' ||
      authorizer.group('cluster.open-cluster-management.io').resource('managedclustersets').subresource('join').name(variables.set).check('create').allowed()
    reason: Forbidden
    messageExpression: "'joining set ' + variables.set + ' needs create on managedclustersets/join in group cluster.open-cluster-management.io'"
  - expression: >-
      variables.set == variables.oldSet || variables.oldSet == '' ||
      authorizer.group('cluster.open-cluster-management.io').resource('managedclustersets').subresource('join').name(variables.oldSet).check('create').allowed()
    reason: Forbidden
    messageExpression: "'leaving set ' + variables.oldSet + ' needs create on managedclustersets/join in group cluster.open-cluster-management.io'"
  # Whoever sends work to the hub's own agent administers the hub.
  - expression: >-
      variables.labels[?'local-cluster'].orValue('') != 'true' || variables.oldLabels[?'local-cluster'].orValue('') == 'true' ||
      authorizer.group('rbac.authorization.k8s.io').resource('clusterroles').check('escalate').allowed()
    reason: Forbidden
    message: "label local-cluster=true installs an agent on the hub itself, which needs escalate on clusterroles"
  # These choose what runs on the cluster as its administrator.
  - expression: >-
      ['axlefleet.io/agent-pod', 'axlefleet.io/agent-registry'].all(key,
        object.metadata.?annotations[?key] == (variables.created ? optional.none() : oldObject.metadata.?annotations[?key])) ||
      authorizer.group('register.open-cluster-management.io').resource('managedclusters').subresource('accept').name(variables.name).check('update').allowed()
    reason: Forbidden
    message: "changing annotation axlefleet.io/agent-pod or agent-registry needs update on managedclusters/accept in group register.open-cluster-management.io"
  - expression: >-
      variables.created ||
      variables.taints.all(t, !has(t.timeAdded) || dyn(t.timeAdded) == null || t in oldObject.spec.?taints.orValue([])) ||
      authorizer.group('cluster.open-cluster-management.io').resource('managedclusters').subresource('status').name(variables.name).check('update').allowed()
    reason: Forbidden
    message: "spec.taints: leave timeAdded out of a new or changed taint, and the hub sets it; setting it needs update on managedclusters/status"
  - expression: >-
      !variables.created || !('system:bootstrappers' in request.userInfo.groups) ||
      (size(variables.labels) == 0 && size(variables.taints) == 0 &&
       object.metadata.?annotations.orValue({}).all(key, key.startsWith('agent.open-cluster-management.io/')))
    reason: Forbidden
    message: "a bootstrap token may propose a cluster only with client configs and agent.open-cluster-management.io/ annotations"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: axle-managedcluster}
spec: {policyName: axle-managedcluster, validationActions: [Deny]}
---
# An agent that could edit its own labels, taints or acceptance could attract other clusters' work.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: axle-managedcluster-agent}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: [cluster.open-cluster-management.io]
      apiVersions: ["*"]
      operations: [UPDATE]
      resources: [managedclusters, managedclusters/status]
  matchConditions:
  - name: own-agent
    expression: >-
      'system:open-cluster-management:' + request.name in request.userInfo.groups ||
      'open-cluster-management:' + request.name in request.userInfo.groups
  variables:
  - {name: annotations, expression: "object.metadata.?annotations.orValue({})"}
  - {name: oldAnnotations, expression: "oldObject.metadata.?annotations.orValue({})"}
  - {name: hubConditions, expression: "['HubAcceptedManagedCluster', 'Deleting']"}
  validations:
  - expression: >-
      object.metadata.?labels == oldObject.metadata.?labels &&
      object.metadata.?finalizers == oldObject.metadata.?finalizers &&
      object.metadata.?ownerReferences == oldObject.metadata.?ownerReferences
    reason: Forbidden
    message: "an agent may not change its cluster's labels, finalizers or owners"
  - expression: >-
      object.spec.?taints.orValue([]).map(t, [t.key, t.?value.orValue(''), t.effect, t.?timeAdded.orValue(null)]) ==
        oldObject.spec.?taints.orValue([]).map(t, [t.key, t.?value.orValue(''), t.effect, t.?timeAdded.orValue(null)]) &&
      object.spec.?leaseDurationSeconds == oldObject.spec.?leaseDurationSeconds
    reason: Forbidden
    message: "an agent may not change its cluster's taints or lease duration"
  - expression: >-
      [variables.annotations, variables.oldAnnotations].all(annotations, annotations.all(key,
        key.startsWith('agent.open-cluster-management.io/') || variables.annotations[?key] == variables.oldAnnotations[?key]))
    reason: Forbidden
    message: "an agent may change only the annotations of its cluster that start with agent.open-cluster-management.io/"
  - expression: >-
      object.?status.?conditions.orValue([]).filter(c, c.type in variables.hubConditions).map(c, c.type + '=' + c.status) ==
      oldObject.?status.?conditions.orValue([]).filter(c, c.type in variables.hubConditions).map(c, c.type + '=' + c.status)
    reason: Forbidden
    message: "an agent may not change the conditions HubAcceptedManagedCluster and Deleting"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: axle-managedcluster-agent}
spec: {policyName: axle-managedcluster-agent, validationActions: [Deny]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: axle-managedclustersetbinding}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: [cluster.open-cluster-management.io]
      apiVersions: ["*"]
      operations: [CREATE, UPDATE]
      resources: [managedclustersetbindings]
  validations:
  - expression: object.?spec.?clusterSet.orValue('') == object.metadata.name
    message: "spec.clusterSet: must equal the binding's name, and so cannot change"
  - expression: >-
      oldObject != null ||
      authorizer.group('cluster.open-cluster-management.io').resource('managedclustersets').subresource('bind').name(object.metadata.name).check('create').allowed()
    reason: Forbidden
    messageExpression: "'binding set ' + object.metadata.name + ' needs create on managedclustersets/bind in group cluster.open-cluster-management.io'"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: axle-managedclustersetbinding}
spec: {policyName: axle-managedclustersetbinding, validationActions: [Deny]}
---
# A selector takes in clusters with no join check, so widening it is as good as binding global.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: axle-managedclusterset}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: [cluster.open-cluster-management.io]
      apiVersions: ["*"]
      operations: [CREATE, UPDATE]
      resources: [managedclustersets]
  validations:
  - expression: >-
      object.?spec.?clusterSelector.?selectorType.orValue('') != 'LabelSelector' ||
      (oldObject != null && object.spec.clusterSelector == oldObject.?spec.?clusterSelector.orValue(null)) ||
      authorizer.group('cluster.open-cluster-management.io').resource('managedclustersets').subresource('bind').name('global').check('create').allowed()
    reason: Forbidden
    message: "spec.clusterSelector: a label selector can reach any cluster, which needs create on managedclustersets/bind for set global"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: axle-managedclusterset}
spec: {policyName: axle-managedclusterset, validationActions: [Deny]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: axle-cluster-namespace}
spec:
  matchConstraints:
    objectSelector:
      matchExpressions:
      - {key: open-cluster-management.io/cluster-name, operator: Exists}
      - {key: stakater.com/tenant, operator: Exists}
    resourceRules:
    - apiGroups: [""]
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: [namespaces]
  validations:
  - expression: "!['open-cluster-management.io/cluster-name', 'stakater.com/tenant'].all(key, key in object.metadata.?labels.orValue({}))"
    reason: Forbidden
    message: "a namespace cannot be both a cluster's (label open-cluster-management.io/cluster-name) and a tenant's (label stakater.com/tenant)"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: axle-cluster-namespace}
spec: {policyName: axle-cluster-namespace, validationActions: [Deny]}
---
# A watch outlives the permission that opened it, so a denied agent is kept from new work by there being none.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: axle-denied-cluster}
spec:
  matchConstraints:
    namespaceSelector:
      matchLabels: {axlefleet.io/denied: "true"}
    resourceRules:
    - apiGroups: [work.open-cluster-management.io]
      apiVersions: ["*"]
      operations: [CREATE, UPDATE]
      resources: [manifestworks]
  validations:
  - expression: oldObject != null && object.?spec.?workload == oldObject.?spec.?workload
    reason: Forbidden
    messageExpression: "'cluster ' + request.namespace + ' is denied and gets no new work; set its spec.hubAcceptsClient to true first'"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: axle-denied-cluster}
spec: {policyName: axle-denied-cluster, validationActions: [Deny]}
