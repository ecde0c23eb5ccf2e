# What an accepted cluster's agent may do in that cluster's namespace.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: "axle:agent"}
rules:
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [get, list, watch, update]
- apiGroups: [work.open-cluster-management.io]
  resources: [manifestworks]
  verbs: [get, list, watch, update, patch]
- apiGroups: [work.open-cluster-management.io]
  resources: [manifestworks/status]
  verbs: [update, patch]
- apiGroups: [addon.open-cluster-management.io]
  resources: [managedclusteraddons]
  verbs: [get, list, watch]
- apiGroups: [addon.open-cluster-management.io]
  resources: [managedclusteraddons/status]
  verbs: [update, patch]
- apiGroups: [axlefleet.io]
  resources: [clusterreports]
  verbs: [get, create, update]
- apiGroups: ["", events.k8s.io]
  resources: [events]
  verbs: [create, update, patch]
- apiGroups: [""]
  resources: [secrets]
  resourceNames: [klusterlet-bootstrap-token]
  verbs: [get]
---
# What the token in a cluster's import manifests may do: ask for a certificate.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: "axle:bootstrap"}
rules:
- apiGroups: [certificates.k8s.io]
  resources: [certificatesigningrequests]
  verbs: [create, get, list, watch]
---
# What a token shared by many clusters may do: also propose a cluster, which an administrator then accepts.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: "axle:announce"}
rules:
- apiGroups: [certificates.k8s.io]
  resources: [certificatesigningrequests]
  verbs: [create, get, list, watch]
- apiGroups: [cluster.open-cluster-management.io]
  resources: [managedclusters]
  verbs: [create, get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: "axle:announce"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "axle:announce"}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:bootstrappers:managedcluster"}]
