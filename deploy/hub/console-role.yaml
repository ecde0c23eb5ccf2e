# What the console needs when it runs in a cluster. Nothing is bound to it until the console is deployed.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: axle-console}
rules:
- {apiGroups: [""], resources: [users, groups], verbs: [impersonate]}
- {apiGroups: [rbac.authorization.k8s.io], resources: [rolebindings], verbs: [list, watch]}
- {apiGroups: [apps.open-cluster-management.io], resources: [subscriptions, placementrules], verbs: [list, watch]}
- {apiGroups: [axlefleet.io], resources: [rollouts, managednamespaces], verbs: [list, watch]}
- {apiGroups: [cluster.open-cluster-management.io], resources: [managedclusters, placements, placementdecisions], verbs: [list, watch]}
- {apiGroups: [fleet.cattle.io], resources: [gitrepos, helmops], verbs: [list, watch]}
- {apiGroups: [siteconfig.open-cluster-management.io], resources: [clusterinstances], verbs: [list, watch]}
- {apiGroups: [tenantoperator.stakater.com], resources: [tenants], verbs: [list, watch]}
- {apiGroups: [work.open-cluster-management.io], resources: [manifestworks, manifestworkreplicasets], verbs: [list, watch]}
