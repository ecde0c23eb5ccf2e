# Sends the folder shop of a Git repository to every cluster labelled role=store.
apiVersion: v1
kind: Namespace
metadata:
  name: shop
---
apiVersion: apps.open-cluster-management.io/v1
kind: Channel
metadata:
  name: shop
  namespace: shop
  annotations:
    apps.open-cluster-management.io/reconcile-rate: high
spec:
  type: Git
  pathname: https://git.example.com/shop.git
---
apiVersion: cluster.open-cluster-management.io/v1beta2
kind: ManagedClusterSetBinding
metadata:
  name: global
  namespace: shop
spec:
  clusterSet: global
---
apiVersion: cluster.open-cluster-management.io/v1beta1
kind: Placement
metadata:
  name: shop
  namespace: shop
spec:
  predicates:
  - requiredClusterSelector:
      labelSelector:
        matchLabels:
          role: store
---
apiVersion: apps.open-cluster-management.io/v1
kind: Subscription
metadata:
  name: shop
  namespace: shop
  annotations:
    apps.open-cluster-management.io/git-branch: main
    apps.open-cluster-management.io/git-path: shop
spec:
  channel: shop/shop
  placement:
    placementRef:
      kind: Placement
      name: shop
