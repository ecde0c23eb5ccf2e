# A Go template for a Guard. These policies serve every tenant of a cluster: each tenant's own
# rules are in annotations on its namespaces, so their cost does not grow with the number of tenants.

{{- define "who" }}
  - name: system
    expression: |-
      'system:nodes' in request.userInfo.groups ||
      request.userInfo.username.matches('^system:(apiserver$|kube-|serviceaccount:(kube-system|openshift-infra):)')
  - name: privileged
    expression: |-
      request.userInfo.username == 'kube:admin' ||
      {{ matches "request.userInfo.username" .Privileged.Users }} ||
      request.userInfo.username.startsWith('system:serviceaccount:') && {{ matches "request.userInfo.username" .Privileged.ServiceAccounts }} ||
      request.userInfo.groups.exists(group, group in {{ list .Privileged.Groups }})
{{- end }}

{{- define "admin" }}{{ template "who" . }}
  - name: admin
    expression: |-
      variables.system || variables.privileged ||
      authorizer.group('axlefleet.io').resource('namespacesets').check('bypass').allowed()
{{- end }}

{{- define "rules" }}{{ template "who" . }}
  - name: rules
    expression: dyn(namespaceObject).metadata.?annotations.orValue({})
  - name: tenant
    expression: "'tenant ' + namespaceObject.metadata.labels['stakater.com/tenant']"
{{- end }}

{{- define "tenantNamespaces" }}
    namespaceSelector:
      matchExpressions: [{key: stakater.com/tenant, operator: Exists}]
{{- end }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: axle-tenancy-objects}
spec:
  matchConstraints:
    objectSelector:
      matchExpressions: [{key: tenancy.axlefleet.io/guarded, operator: Exists}]
    resourceRules:
    - apiGroups: ["", networking.k8s.io, rbac.authorization.k8s.io]
      apiVersions: [v1]
      operations: [CREATE, UPDATE, DELETE]
      resources: [resourcequotas, resourcequotas/status, limitranges, networkpolicies, rolebindings, clusterroles, clusterrolebindings]
  variables:{{ template "admin" . }}
  validations:
  - expression: variables.admin
    reason: Forbidden
    message: this object comes from a Tenant or a ManagedNamespace; change that on the hub
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: axle-tenancy-bindings}
spec:
  matchConstraints:{{ template "tenantNamespaces" }}
    objectSelector:
      matchExpressions: [{key: tenancy.axlefleet.io/guarded, operator: DoesNotExist}]
    resourceRules:
    - {apiGroups: [rbac.authorization.k8s.io], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [rolebindings]}
  variables:{{ template "admin" . }}
  validations:
  - expression: |-
      object.?subjects.orValue([]).all(s, s.kind == 'ServiceAccount' || oldObject != null && s in oldObject.?subjects.orValue([])) ||
      variables.admin
    reason: Forbidden
    message: "subjects: only ServiceAccounts may be bound here; users and groups join through the Tenant's accessControl"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: axle-tenancy-pods}
spec:
  matchConstraints:{{ template "tenantNamespaces" }}
    resourceRules:
    - apiGroups: ["", apps, batch, apps.openshift.io]
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: [pods, pods/ephemeralcontainers, replicationcontrollers, deployments, statefulsets, replicasets, daemonsets, jobs, cronjobs, deploymentconfigs]
  variables:{{ template "rules" . }}
  - name: specs
    expression: |-
      [dyn(object), dyn(oldObject)].filter(o, o != null).map(o,
        request.kind.kind == 'Pod' ? o.spec : request.kind.kind == 'CronJob' ? o.spec.jobTemplate.spec.template.spec : o.spec.template.spec)
  - name: pod
    expression: variables.specs[0]
  # What was admitted under earlier rules can still be scaled and deleted.
  - name: exempt
    expression: variables.system || variables.privileged || variables.specs.size() == 2 && variables.pod == variables.specs[1]
  - name: containers
    expression: variables.pod.containers + variables.pod.?initContainers.orValue([]) + variables.pod.?ephemeralContainers.orValue([])
  - name: foreignImages
    expression: |-
      variables.containers.map(c, c.?image.orValue('')).filter(image,
        !((image.matches('^(localhost|[^/]*[.:A-Z][^/]*)/') ? image.split('/')[0] : '') in variables.rules['tenancy.axlefleet.io/imageRegistries'].split(',')))
  - name: account
    expression: "variables.pod.?serviceAccountName.orValue('') == '' ? 'default' : variables.pod.serviceAccountName"
  validations:
  - expression: "!('tenancy.axlefleet.io/imageRegistries' in variables.rules) || variables.exempt || variables.foreignImages.size() == 0"
    reason: Forbidden
    messageExpression: |-
      'image ' + variables.foreignImages[0] + ': ' + variables.tenant + ' may use only the registries ' + variables.rules['tenancy.axlefleet.io/imageRegistries']
  - expression: |-
      !('tenancy.axlefleet.io/podPriorityClasses' in variables.rules) || variables.exempt ||
      variables.pod.?priorityClassName.orValue('') in variables.rules['tenancy.axlefleet.io/podPriorityClasses'].split(',')
    reason: Forbidden
    messageExpression: "'priorityClassName: ' + variables.tenant + ' may use only ' + variables.rules['tenancy.axlefleet.io/podPriorityClasses']"
  - expression: |-
      !('tenancy.axlefleet.io/serviceAccounts' in variables.rules) || variables.exempt ||
      !(variables.account in variables.rules['tenancy.axlefleet.io/serviceAccounts'].split(','))
    reason: Forbidden
    messageExpression: "'serviceAccountName: ' + variables.tenant + ' may not run pods as ' + variables.account"
  - expression: |-
      !('tenancy.axlefleet.io/denyHostPorts' in variables.rules) || variables.exempt ||
      variables.containers.all(c, c.?ports.orValue([]).all(port, port.?hostPort.orValue(0) == 0 && !variables.pod.?hostNetwork.orValue(false)))
    reason: Forbidden
    message: "hostPort: tenants may not use the ports of a node"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: axle-tenancy-storage}
spec:
  matchConstraints:{{ template "tenantNamespaces" }}
    resourceRules:
    - {apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [persistentvolumeclaims]}
  variables:{{ template "rules" . }}
  # "?" is no class yet. A claim that names only a volume can bind only to one without a class.
  - name: classes
    expression: |-
      [dyn(object), dyn(oldObject)].filter(o, o != null).map(o,
        o.metadata.?annotations[?'volume.beta.kubernetes.io/storage-class'].orValue(o.spec.?storageClassName.orValue(has(o.spec.volumeName) ? '' : '?')))
  validations:
  # Controllers are held to this too, since they make claims from templates that tenants write.
  - expression: |-
      !('tenancy.axlefleet.io/storageClasses' in variables.rules) || variables.privileged && !variables.system ||
      variables.classes[0] == '?' || variables.classes.size() == 2 && variables.classes[0] == variables.classes[1] ||
      variables.classes[0] in variables.rules['tenancy.axlefleet.io/storageClasses'].split(',')
    reason: Forbidden
    messageExpression: "'storageClassName: ' + variables.tenant + ' may use only ' + variables.rules['tenancy.axlefleet.io/storageClasses']"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: axle-tenancy-exposure}
spec:
  matchConstraints:{{ template "tenantNamespaces" }}
    resourceRules:
    - apiGroups: ["", networking.k8s.io, route.openshift.io]
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: [services, ingresses, routes]
  variables:{{ template "rules" . }}
  - name: spec
    expression: dyn(object).spec
  - name: classAnnotation
    expression: dyn(object).metadata.?annotations[?'kubernetes.io/ingress.class'].orValue('')
  - name: exempt
    expression: |-
      variables.system || variables.privileged || oldObject != null && variables.spec == dyn(oldObject).spec &&
      variables.classAnnotation == dyn(oldObject).metadata.?annotations[?'kubernetes.io/ingress.class'].orValue('')
  - name: classes
    expression: "[dyn(variables.spec.?ingressClassName.orValue('')), dyn(variables.classAnnotation)].filter(class, class != '')"
  # An Ingress rule without a host takes them all, so it counts as the host "".
  - name: hostLists
    expression: |-
      request.kind.kind == 'Route' ? dyn([[variables.spec.?host.orValue('')].filter(host, host != '')]) :
      dyn([dyn(variables.spec.?rules.orValue([]).map(rule, rule.?host.orValue('')))] + variables.spec.?tls.orValue([]).map(tls, dyn(tls.?hosts.orValue([]))))
  validations:
  - expression: |-
      request.kind.kind != 'Service' || !('tenancy.axlefleet.io/denyNodePorts' in variables.rules) || variables.exempt ||
      variables.spec.?type.orValue('') != 'NodePort'
    reason: Forbidden
    message: "spec.type: tenants may not have NodePort Services"
  - expression: |-
      request.kind.kind != 'Ingress' || !('tenancy.axlefleet.io/ingressClasses' in variables.rules) || variables.exempt ||
      (variables.classes.size() == 0 ? '' in variables.rules['tenancy.axlefleet.io/ingressClasses'].split(',') :
        variables.classes.all(class, class in variables.rules['tenancy.axlefleet.io/ingressClasses'].split(',')))
    reason: Forbidden
    messageExpression: "'ingressClassName: ' + variables.tenant + ' may use only ' + variables.rules['tenancy.axlefleet.io/ingressClasses']"
  - expression: |-
      request.kind.kind == 'Service' || !('tenancy.axlefleet.io/denyWildcards' in variables.rules) || variables.exempt ||
      variables.spec.?wildcardPolicy.orValue('') != 'Subdomain' && variables.hostLists.all(hosts, hosts.all(host, !host.startsWith('*')))
    reason: Forbidden
    messageExpression: "'host: ' + variables.tenant + ' may not use a wildcard'"
  - expression: |-
      request.kind.kind == 'Service' || !('tenancy.axlefleet.io/hosts' in variables.rules || 'tenancy.axlefleet.io/hostPattern' in variables.rules) ||
      variables.exempt || variables.hostLists.all(hosts, hosts.all(host,
        'tenancy.axlefleet.io/hosts' in variables.rules && host in variables.rules['tenancy.axlefleet.io/hosts'].split(',') ||
        'tenancy.axlefleet.io/hostPattern' in variables.rules && host.matches(variables.rules['tenancy.axlefleet.io/hostPattern'])))
    reason: Forbidden
    messageExpression: |-
      'host: ' + variables.tenant + ' may use only the hosts [' + variables.rules[?'tenancy.axlefleet.io/hosts'].orValue('') + ']' +
      ('tenancy.axlefleet.io/hostPattern' in variables.rules ? ' and those that match ' + variables.rules['tenancy.axlefleet.io/hostPattern'] : '')
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: axle-tenancy-namespaces}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE, DELETE], resources: [namespaces, namespaces/status, namespaces/finalize]}
  variables:{{ template "admin" . }}
  - name: new
    expression: "object != null ? dyn(object).metadata : dyn(oldObject).metadata"
  - name: old
    expression: "oldObject != null ? dyn(oldObject).metadata : dyn({})"
  - {name: labels, expression: "variables.new.?labels.orValue({})"}
  - {name: oldLabels, expression: "variables.old.?labels.orValue({})"}
  - {name: annotations, expression: "variables.new.?annotations.orValue({})"}
  - {name: oldAnnotations, expression: "variables.old.?annotations.orValue({})"}
  - {name: tenant, expression: "variables.labels[?'stakater.com/tenant'].orValue('')"}
  - {name: oldTenant, expression: "variables.oldLabels[?'stakater.com/tenant'].orValue('')"}
  - name: reserved
    expression: |-
      {{ matches "variables.new.name" .Privileged.Namespaces }}
  - name: confined
    expression: authorizer.group('axlefleet.io').resource('namespacesets').check('confined').allowed()
  # Whoever has rights from elsewhere keeps them, in the namespaces that are nobody's.
  - name: free
    expression: |-
      variables.admin || variables.tenant == '' && variables.oldTenant == '' && !variables.confined &&
      !('tenancy.axlefleet.io/managed-namespace' in variables.labels || 'tenancy.axlefleet.io/managed-namespace' in variables.oldLabels)
  - name: changedLabels
    expression: |-
      variables.labels.filter(key, !(key in variables.oldLabels) || variables.oldLabels[key] != variables.labels[key]) +
      variables.oldLabels.filter(key, !(key in variables.labels))
  - name: changedAnnotations
    expression: |-
      variables.annotations.filter(key, !(key in variables.oldAnnotations) || variables.oldAnnotations[key] != variables.annotations[key]) +
      variables.oldAnnotations.filter(key, !(key in variables.annotations))
  # Besides the keys from the hub, those that lift a namespace's confinement.
  - name: offending
    expression: |-
      variables.changedLabels.filter(key, key in {{ list .RoleLabels }} || key in variables.oldAnnotations[?'tenancy.axlefleet.io/labels'].orValue('').split(',')) +
      variables.changedAnnotations.filter(key, key in variables.oldAnnotations[?'tenancy.axlefleet.io/annotations'].orValue('').split(',')) +
      (variables.changedLabels + variables.changedAnnotations).filter(key,
        key.matches('^(tenancy.axlefleet.io|pod-security.kubernetes.io|scheduler.alpha.kubernetes.io|open-cluster-management.io|([a-z.]+[.])?openshift.io)/') &&
        !(key in ['openshift.io/description', 'openshift.io/display-name']))
  validations:
  - expression: "!('tenancy.axlefleet.io/probe' in variables.annotations)"
    reason: Forbidden
    message: the annotation tenancy.axlefleet.io/probe is always refused
  - expression: |-
      !(request.userInfo.username in {{ list .Denied.Users }} || request.userInfo.groups.exists(group, group in {{ list .Denied.Groups }})) ||
      'system:masters' in request.userInfo.groups || !variables.reserved
    reason: Forbidden
    message: the IntegrationConfig's namespaceAccessPolicy keeps you from changing a privileged namespace
  - expression: |-
      variables.tenant == '' || variables.tenant == variables.oldTenant ||
      !variables.reserved && !('tenancy.axlefleet.io/managed-namespace' in variables.labels)
    reason: Forbidden
    message: a system, privileged or managed namespace cannot be a tenant's
  - expression: variables.free || request.operation != 'DELETE'
    reason: Forbidden
    message: only an administrator may delete the namespace of a Tenant or a ManagedNamespace
  - expression: variables.free || request.operation == 'CREATE' || variables.tenant == variables.oldTenant
    reason: Forbidden
    message: only an administrator may change the label stakater.com/tenant
  - expression: |-
      variables.free || (variables.tenant == '' ? !variables.confined :
        authorizer.group('axlefleet.io').resource('namespacesets').name('tenant-' + variables.tenant).check(request.operation == 'CREATE' ? 'extend' : 'own').allowed())
    reason: Forbidden
    message: the label stakater.com/tenant must name a tenant that you own and whose Quota exists
  - expression: variables.free || variables.offending.size() == 0
    reason: Forbidden
    messageExpression: "'only an administrator may set or change ' + variables.offending[0]"
  - expression: variables.free || variables.new.?ownerReferences.orValue([]) == variables.old.?ownerReferences.orValue([])
    reason: Forbidden
    message: only an administrator may change a namespace's ownerReferences
