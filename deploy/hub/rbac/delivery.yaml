---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: axle-hub-delivery
rules:
- apiGroups:
  - apps.open-cluster-management.io
  resources:
  - placementrules
  verbs:
  - list
  - watch
- apiGroups:
  - axlefleet.io
  resources:
  - payloads
  verbs:
  - create
  - delete
  - get
  - list
  - watch
- apiGroups:
  - axlefleet.io
  resources:
  - rolloutpolicies
  verbs:
  - list
  - watch
- apiGroups:
  - axlefleet.io
  resources:
  - rollouts
  verbs:
  - create
  - delete
  - list
  - watch
- apiGroups:
  - axlefleet.io
  resources:
  - rollouts/status
  verbs:
  - update
- apiGroups:
  - cluster.open-cluster-management.io
  resources:
  - managedclusters
  - placementdecisions
  - placements
  verbs:
  - list
  - watch
- apiGroups:
  - events.k8s.io
  resources:
  - events
  verbs:
  - create
  - patch
- apiGroups:
  - work.open-cluster-management.io
  resources:
  - manifestworks
  verbs:
  - create
  - delete
  - execute-as
  - list
  - patch
  - update
  - watch
