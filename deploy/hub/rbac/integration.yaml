---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: axle-hub-integration
rules:
- apiGroups:
  - ""
  resourceNames:
  - axle-keycloak-ledger
  - axle-nexus-ledger
  - axle-vault-ledger
  resources:
  - configmaps
  verbs:
  - create
  - get
  - patch
- apiGroups:
  - ""
  resources:
  - secrets
  verbs:
  - create
  - get
- apiGroups:
  - ""
  resourceNames:
  - axle-hub
  resources:
  - serviceaccounts/token
  verbs:
  - create
- apiGroups:
  - apps
  resourceNames:
  - axle-hub
  resources:
  - deployments
  verbs:
  - get
- apiGroups:
  - argoproj.io
  resources:
  - appprojects
  verbs:
  - create
  - delete
  - get
  - list
  - update
  - watch
- apiGroups:
  - axlefleet.io
  resources:
  - clusterreports
  verbs:
  - list
  - watch
- apiGroups:
  - tenantoperator.stakater.com
  resources:
  - extensions
  verbs:
  - list
  - patch
  - watch
- apiGroups:
  - tenantoperator.stakater.com
  resources:
  - extensions/status
  - integrationconfigs/status
  verbs:
  - update
- apiGroups:
  - tenantoperator.stakater.com
  resources:
  - integrationconfigs
  verbs:
  - get
  - list
  - patch
  - watch
- apiGroups:
  - tenantoperator.stakater.com
  resources:
  - tenants
  verbs:
  - list
  - watch
- apiGroups:
  - work.open-cluster-management.io
  resourceNames:
  - axle-components
  resources:
  - manifestworks
  verbs:
  - get
