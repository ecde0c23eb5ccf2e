---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: axle-hub-placement
rules:
- apiGroups:
  - apps.open-cluster-management.io
  resources:
  - placementrules
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - apps.open-cluster-management.io
  resources:
  - placementrules/finalizers
  - placementrules/status
  verbs:
  - update
- apiGroups:
  - cluster.open-cluster-management.io
  resources:
  - addonplacementscores
  - managedclusters
  - managedclustersetbindings
  - managedclustersets
  - placements
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - cluster.open-cluster-management.io
  resources:
  - placementdecisions
  verbs:
  - create
  - delete
  - get
  - list
  - update
  - watch
- apiGroups:
  - cluster.open-cluster-management.io
  resources:
  - placementdecisions/status
  - placements/finalizers
  - placements/status
  verbs:
  - update
