---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: axle-hub-replicaset
rules:
- apiGroups:
  - work.open-cluster-management.io
  resources:
  - manifestworkreplicasets
  verbs:
  - list
  - patch
  - watch
- apiGroups:
  - work.open-cluster-management.io
  resources:
  - manifestworkreplicasets/status
  verbs:
  - update
