---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: axle-hub-tenant
rules:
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
  - managednamespaces
  verbs:
  - list
  - patch
  - watch
- apiGroups:
  - axlefleet.io
  resources:
  - managednamespaces/status
  verbs:
  - update
- apiGroups:
  - tenantoperator.stakater.com
  resources:
  - integrationconfigs
  - quotas
  verbs:
  - list
  - watch
- apiGroups:
  - tenantoperator.stakater.com
  resources:
  - integrationconfigs/status
  - quotas/status
  - tenants/status
  verbs:
  - update
- apiGroups:
  - tenantoperator.stakater.com
  resources:
  - tenants
  verbs:
  - list
  - patch
  - watch
