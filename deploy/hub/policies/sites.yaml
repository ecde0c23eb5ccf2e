# The hub applies a site with its own rights, so the writer must hold them for all that the site names.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: axle-site-rights
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - apiGroups: [siteconfig.open-cluster-management.io]
      apiVersions: ["*"]
      resources: [clusterinstances]
      operations: [CREATE, UPDATE]
  matchConditions:
  - name: spec-is-new
    expression: oldObject == null || object.spec != oldObject.spec
  variables:
  # The set that the site names, and the one that it named before.
  - name: sets
    expression: >-
      [object, oldObject].map(o, o == null ? '' :
        o.spec.?extraLabels.?ManagedCluster[?'cluster.open-cluster-management.io/clusterset'].orValue(''))
  # An expression can afford two checks. So of each list the first namespace is checked, and then the second,
  # or every namespace if there is a third.
  - name: hosts
    expression: >-
      object.spec.nodes.filter(n, has(n.hostRef)).map(n, n.hostRef.namespace).filter(ns,
        ns != request.namespace && ns != object.spec.clusterName)
  - name: otherHosts
    expression: variables.hosts.filter(ns, ns != variables.hosts[0])
  - name: shared
    expression: "[request.namespace, 'open-cluster-management', 'siteconfig-operator']"
  - name: templates
    expression: >-
      ([object.spec] + object.spec.nodes).map(level, level.templateRefs.map(r, r.namespace).filter(ns,
        !(ns in variables.shared))).filter(foreign, size(foreign) > 0)
  - name: firstTemplates
    expression: "size(variables.templates) == 0 ? '' : variables.templates[0][0]"
  - name: otherTemplates
    expression: >-
      variables.templates.map(foreign, foreign.filter(ns, ns != variables.firstTemplates)).filter(foreign, size(foreign) > 0)
  validations:
  - expression: >-
      authorizer.group('register.open-cluster-management.io').resource('managedclusters').subresource('accept')
        .name(object.spec.clusterName).check('update').allowed()
    messageExpression: >-
      'a site adds a cluster to the fleet, so its writer needs update on managedclusters/accept in the group ' +
      'register.open-cluster-management.io, for ' + object.spec.clusterName
    reason: Forbidden
  - expression: >-
      variables.sets[0] == variables.sets[1] || variables.sets.all(s, s == '' ||
        authorizer.group('cluster.open-cluster-management.io').resource('managedclustersets').subresource('join')
          .name(s).check('create').allowed())
    messageExpression: >-
      'spec.extraLabels.ManagedCluster names a cluster set, so the writer needs create on managedclustersets/join for ' +
      variables.sets.filter(s, s != '').join(' and ')
    reason: Forbidden
  - expression: >-
      object.spec.clusterName == request.namespace ||
      authorizer.group('siteconfig.open-cluster-management.io').resource('clusterinstances')
        .namespace(object.spec.clusterName).check('create').allowed()
    messageExpression: >-
      'the objects of this site go to the namespace ' + object.spec.clusterName + ', so its writer needs create on clusterinstances there'
    reason: Forbidden
  - expression: >-
      size(variables.hosts) == 0 ||
      [variables.hosts[0], size(variables.otherHosts) == 0 ? variables.hosts[0] :
        variables.otherHosts.all(ns, ns == variables.otherHosts[0]) ? variables.otherHosts[0] : ''].all(ns,
        authorizer.group('metal3.io').resource('baremetalhosts').namespace(ns).check('create').allowed())
    message: >-
      a hostRef names another namespace, so the writer needs create on baremetalhosts there
      (in every namespace, if the site names more than two)
    reason: Forbidden
  - expression: >-
      size(variables.templates) == 0 ||
      [variables.firstTemplates, size(variables.otherTemplates) == 0 ? variables.firstTemplates :
        variables.otherTemplates.all(l, l.all(ns, ns == variables.otherTemplates[0][0])) ? variables.otherTemplates[0][0] : ''].all(ns,
        authorizer.group('').resource('configmaps').namespace(ns).check('get').allowed())
    message: >-
      templateRefs name another namespace, so the writer needs get on configmaps there
      (in every namespace, if the site names more than two)
    reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: axle-site-rights
spec:
  policyName: axle-site-rights
  validationActions: [Deny]
---
# What may change depends on how far the installation is. Before it starts, and after it fails, anything may.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: axle-site-changes
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - apiGroups: [siteconfig.open-cluster-management.io]
      apiVersions: ["*"]
      resources: [clusterinstances]
      operations: [UPDATE]
  matchConditions:
  - name: spec-changes
    expression: object.spec != oldObject.spec
  variables:
  - name: progress
    expression: oldObject.?status.?conditions.orValue([]).filter(c, c.type == 'Provisioned').map(c, c.reason)
  - name: installed
    expression: "'Completed' in variables.progress"
  - name: installing
    expression: >-
      'InProgress' in variables.progress && !oldObject.spec.?holdInstallation.orValue(false) &&
      oldObject.?status.?deploymentConditions.orValue([]).exists(c, c.type == 'ClusterInstallRequirementsMet' && c.status == 'True')
  - name: reinstall
    expression: >-
      has(object.spec.reinstall) &&
      object.spec.reinstall.generation != oldObject.?status.?reinstall.?observedGeneration.orValue('')
  - name: manifestFields
    expression: "['extraLabels', 'extraAnnotations', 'suppressedManifests', 'pruneManifests']"
  - name: clusterFields
    expression: variables.manifestFields + ['clusterImageSetNameRef', 'nodes', 'reinstall', 'holdInstallation']
  - name: nodeFields
    expression: >-
      variables.manifestFields + ['nodeNetwork'] + (variables.reinstall ? ['bmcAddress', 'bootMACAddress', 'rootDeviceHints'] : [])
  # cpuArchitecture may come and go, but not change.
  - name: changed
    expression: >-
      object.spec.filter(k, !(k in variables.clusterFields) &&
        (k in oldObject.spec ? object.spec[k] != oldObject.spec[k] : k != 'cpuArchitecture')) +
      oldObject.spec.filter(k, !(k in object.spec) && !(k in variables.clusterFields) && k != 'cpuArchitecture')
  - name: oldNodes
    expression: oldObject.spec.nodes.transformMapEntry(i, n, {string(n.hostName):i})
  - name: nodePairs
    expression: >-
      object.spec.nodes.filter(n, n.hostName in variables.oldNodes).map(n,
        [n, oldObject.spec.nodes[variables.oldNodes[n.hostName]]]).filter(p, p[0] != p[1])
  - name: changedNodes
    expression: >-
      variables.nodePairs.filter(p,
        p[0].exists(k, !(k in variables.nodeFields) && (k in p[1] ? p[0][k] != p[1][k] : k != 'cpuArchitecture')) ||
        p[1].exists(k, !(k in p[0]) && !(k in variables.nodeFields) && k != 'cpuArchitecture') ||
        p[0].?nodeNetwork.?config != p[1].?nodeNetwork.?config ||
        !variables.reinstall && p[0].?nodeNetwork.?interfaces != p[1].?nodeNetwork.?interfaces
      ).map(p, string(p[0].hostName))
  validations:
  - expression: oldObject.spec.?holdInstallation.orValue(false) || !object.spec.?holdInstallation.orValue(false)
    message: spec.holdInstallation cannot go from false to true
  - expression: oldObject.?status.?reinstall.?inProgressGeneration.orValue('') == ''
    message: the spec cannot change while a reinstall deletes the site's objects
  # An image-based installation that times out never stops, so a reinstall is the way on.
  - expression: >-
      !variables.installing ||
      variables.reinstall && oldObject.status.deploymentConditions.exists(c, c.type == 'ClusterInstallFailed' && c.status == 'True')
    message: the spec cannot change while the cluster is being installed; wait until that ends or fails
  - expression: "!variables.installed || size(variables.changed) == 0"
    messageExpression: "'spec.' + string(variables.changed[0]) + ' cannot change on an installed site'"
  - expression: "!variables.installed || size(variables.changedNodes) == 0"
    messageExpression: >-
      'node ' + variables.changedNodes[0] + ' is installed: only its extraLabels, extraAnnotations, suppressedManifests and ' +
      'pruneManifests may change, and with a new spec.reinstall.generation its bmcAddress, bootMACAddress, rootDeviceHints and nodeNetwork.interfaces'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: axle-site-changes
spec:
  policyName: axle-site-changes
  validationActions: [Deny]
