apiVersion: v1
kind: ServiceAccount
metadata: {name: axle-console, namespace: open-cluster-management}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: axle-console}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: axle-console}
subjects: [{kind: ServiceAccount, name: axle-console, namespace: open-cluster-management}]
---
apiVersion: v1
kind: Service
metadata: {name: axle-console, namespace: open-cluster-management}
spec:
  selector: {app.kubernetes.io/name: axle-console}
  ports: [{name: http, port: 80, targetPort: http}]
---
# This stays last. The hub sets the container's image, arguments and environment.
apiVersion: apps/v1
kind: Deployment
metadata: {name: axle-console, namespace: open-cluster-management}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: axle-console}
  template:
    metadata:
      labels: {app.kubernetes.io/name: axle-console}
    spec:
      serviceAccountName: axle-console
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
      - name: console
        command: [axle-hub, console]
        ports: [{name: http, containerPort: 8080}]
        readinessProbe:
          httpGet: {path: /healthz, port: http}
        resources:
          requests: {cpu: 50m, memory: 128Mi}
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
