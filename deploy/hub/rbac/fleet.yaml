---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: axle-hub-fleet
rules:
- apiGroups:
  - ""
  resources:
  - configmaps
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - ""
  resources:
  - namespaces
  verbs:
  - create
  - get
  - list
  - watch
- apiGroups:
  - ""
  resources:
  - secrets
  verbs:
  - create
  - get
  - list
  - update
  - watch
- apiGroups:
  - ""
  resources:
  - serviceaccounts
  - serviceaccounts/token
  verbs:
  - create
- apiGroups:
  - cluster.open-cluster-management.io
  resources:
  - managedclusters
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
  - managedclustersets
  verbs:
  - create
  - get
  - list
  - watch
- apiGroups:
  - cluster.open-cluster-management.io
  resources:
  - managedclustersets/join
  verbs:
  - create
- apiGroups:
  - fleet.cattle.io
  resources:
  - bundledeployments
  - bundles
  - clusters
  - contents
  - imagescans
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - update
  - watch
- apiGroups:
  - fleet.cattle.io
  resources:
  - bundlenamespacemappings
  - gitreporestrictions
  - policies
  - schedules
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - fleet.cattle.io
  resources:
  - bundles/finalizers
  - bundles/status
  - clustergroups/status
  - clusterregistrations/finalizers
  - clusterregistrations/status
  - clusterregistrationtokens/finalizers
  - clusterregistrationtokens/status
  - clusters/status
  - gitrepos/status
  - helmops/status
  - imagescans/status
  - schedules/status
  verbs:
  - update
- apiGroups:
  - fleet.cattle.io
  resources:
  - clustergroups
  verbs:
  - create
  - get
  - list
  - watch
- apiGroups:
  - fleet.cattle.io
  resources:
  - clusterregistrations
  verbs:
  - create
  - delete
  - get
  - list
  - watch
- apiGroups:
  - fleet.cattle.io
  resources:
  - clusterregistrationtokens
  verbs:
  - delete
  - get
  - list
  - watch
- apiGroups:
  - fleet.cattle.io
  resources:
  - gitrepos
  - helmops
  verbs:
  - get
  - list
  - patch
  - update
  - watch
- apiGroups:
  - rbac.authorization.k8s.io
  resources:
  - rolebindings
  - roles
  verbs:
  - create
- apiGroups:
  - register.open-cluster-management.io
  resources:
  - managedclusters/accept
  verbs:
  - update
- apiGroups:
  - work.open-cluster-management.io
  resources:
  - manifestworks
  verbs:
  - get
