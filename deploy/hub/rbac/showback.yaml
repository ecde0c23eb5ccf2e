---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: axle-hub-showback
rules:
- apiGroups:
  - ""
  resources:
  - secrets
  verbs:
  - get
- apiGroups:
  - axlefleet.io
  resources:
  - clusterreports
  verbs:
  - list
  - watch
- apiGroups:
  - axlefleet.io
  resources:
  - costqueries
  verbs:
  - delete
  - list
  - watch
- apiGroups:
  - axlefleet.io
  resources:
  - costqueries/status
  verbs:
  - update
- apiGroups:
  - cluster.open-cluster-management.io
  resources:
  - managedclusters
  verbs:
  - list
  - watch
- apiGroups:
  - tenantoperator.stakater.com
  resources:
  - integrationconfigs
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - tenantoperator.stakater.com
  resources:
  - integrationconfigs/status
  verbs:
  - update
