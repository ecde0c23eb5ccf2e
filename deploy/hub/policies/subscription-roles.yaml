# Bind this with a ClusterRoleBinding. "administer" is the verb that admission asks for.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: "open-cluster-management:subscription-admin"}
rules:
  - apiGroups: [apps.open-cluster-management.io]
    resources: [subscriptions]
    verbs: [administer]
  - apiGroups: [cluster.open-cluster-management.io]
    resources: [managedclustersets/bind]
    resourceNames: [global]
    verbs: [create]
  - apiGroups: [apps.open-cluster-management.io, app.k8s.io]
    resources: [channels, subscriptions, placementrules, deployables, applications]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [apps.open-cluster-management.io]
    resources: [subscriptionreports, subscriptionstatuses]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: axle:subscriptions:edit
  labels: {rbac.authorization.k8s.io/aggregate-to-edit: "true"}
rules:
  - apiGroups: [apps.open-cluster-management.io, app.k8s.io]
    resources: [channels, subscriptions, placementrules, deployables, applications]
    verbs: [create, update, patch, delete, deletecollection]
  # A Deployable may hold a Secret, so viewers do not see it.
  - apiGroups: [apps.open-cluster-management.io]
    resources: [deployables]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: axle:subscriptions:view
  labels: {rbac.authorization.k8s.io/aggregate-to-view: "true"}
rules:
  - apiGroups: [apps.open-cluster-management.io, app.k8s.io]
    resources: [channels, subscriptions, placementrules, applications, subscriptionreports, subscriptionstatuses]
    verbs: [get, list, watch]
