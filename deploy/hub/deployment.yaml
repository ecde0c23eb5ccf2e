apiVersion: apps/v1
kind: Deployment
metadata:
  name: axle-hub
  namespace: open-cluster-management
  labels: {app.kubernetes.io/name: axle-hub}
spec:
  # No replicas field: the default is one, and an upgrade then leaves a count that was raised by hand.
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
      topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
        labelSelector:
          matchLabels: {app.kubernetes.io/name: axle-hub}
      containers:
      - name: hub
        image: axlefleet/axle:dev
        command: [axle-hub]
        args: [--leader-elect, "--metrics-address=:8080", "--probe-address=:8081"]
        env:
        - name: POD_NAME
          valueFrom: {fieldRef: {fieldPath: metadata.name}}
        - name: POD_IP
          valueFrom: {fieldRef: {fieldPath: status.podIP}}
        ports:
        - {name: metrics, containerPort: 8080}
        - {name: probes, containerPort: 8081}
        livenessProbe:
          httpGet: {path: /healthz, port: probes}
          initialDelaySeconds: 30
          timeoutSeconds: 5
        readinessProbe:
          httpGet: {path: /readyz, port: probes}
          timeoutSeconds: 5
        terminationMessagePolicy: FallbackToLogsOnError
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
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: axle-hub
  namespace: open-cluster-management
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: axle-hub}
