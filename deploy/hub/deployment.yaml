apiVersion: apps/v1
kind: Deployment
metadata:
  name: axle-hub
  namespace: open-cluster-management
  labels: {app.kubernetes.io/name: axle-hub}
spec:
  replicas: 1
  # One process holds each rollout's budget, so the old pod stops before the new one starts.
  strategy: {type: Recreate}
  selector:
    matchLabels: {app.kubernetes.io/name: axle-hub}
  template:
    metadata:
      labels: {app.kubernetes.io/name: axle-hub}
    spec:
      serviceAccountName: axle-hub
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
      - name: hub
        image: axlefleet/axle:dev
        command: [axle-hub]
        resources:
          requests: {cpu: 100m, memory: 150Mi}
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
        volumeMounts:
        - {name: scratch, mountPath: /tmp}
      volumes:
      - {name: scratch, emptyDir: {}}
