apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: axle-hub}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: axle-hub}
subjects: [{kind: ServiceAccount, name: axle-hub, namespace: open-cluster-management}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: axle-hub-registration}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: axle-hub-registration}
subjects: [{kind: ServiceAccount, name: axle-hub, namespace: open-cluster-management}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: axle-hub-provision}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: axle-hub-provision}
subjects: [{kind: ServiceAccount, name: axle-hub, namespace: open-cluster-management}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: axle-hub-placement}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: axle-hub-placement}
subjects: [{kind: ServiceAccount, name: axle-hub, namespace: open-cluster-management}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: axle-hub-delivery}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: axle-hub-delivery}
subjects: [{kind: ServiceAccount, name: axle-hub, namespace: open-cluster-management}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: axle-hub-replicaset}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: axle-hub-replicaset}
subjects: [{kind: ServiceAccount, name: axle-hub, namespace: open-cluster-management}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: axle-hub-subscription}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: axle-hub-subscription}
subjects: [{kind: ServiceAccount, name: axle-hub, namespace: open-cluster-management}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: axle-hub-fleet}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: axle-hub-fleet}
subjects: [{kind: ServiceAccount, name: axle-hub, namespace: open-cluster-management}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: axle-hub-tenant}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: axle-hub-tenant}
subjects: [{kind: ServiceAccount, name: axle-hub, namespace: open-cluster-management}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: axle-hub-showback}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: axle-hub-showback}
subjects: [{kind: ServiceAccount, name: axle-hub, namespace: open-cluster-management}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: axle-hub-integration}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: axle-hub-integration}
subjects: [{kind: ServiceAccount, name: axle-hub, namespace: open-cluster-management}]
