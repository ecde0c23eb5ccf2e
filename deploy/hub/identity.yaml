apiVersion: v1
kind: Namespace
metadata:
  name: open-cluster-management
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: axle-hub
  namespace: open-cluster-management
---
# What every controller needs. Each has a generated role of its own in rbac/.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: axle-hub
rules:
- apiGroups: [apiextensions.k8s.io]
  resources: [customresourcedefinitions]
  verbs: [get, list, watch]
- apiGroups: [events.k8s.io]
  resources: [events]
  verbs: [create, patch]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [axle-hub, axle-hub-shards]
  verbs: [get, update]
