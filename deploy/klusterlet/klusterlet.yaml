apiVersion: v1
kind: Namespace
metadata:
  name: open-cluster-management-agent
  # Lets OpenShift's workload partitioning keep the agent on the management cores.
  annotations: {workload.openshift.io/allowed: management}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: klusterlet, namespace: open-cluster-management-agent}
---
# The agent applies whatever the hub sends, roles included. A ManifestWork's executor narrows that.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: axle-klusterlet}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: klusterlet, namespace: open-cluster-management-agent}]
---
apiVersion: v1
kind: Secret
metadata: {name: bootstrap-hub-kubeconfig, namespace: open-cluster-management-agent}
---
# Left out unless the hub has --agent-pull-secret-file.
apiVersion: v1
kind: Secret
metadata: {name: klusterlet-pull-secret, namespace: open-cluster-management-agent}
type: kubernetes.io/dockerconfigjson
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: klusterlet
  namespace: open-cluster-management-agent
  labels: {app.kubernetes.io/name: axle-klusterlet}
spec:
  replicas: 1
  # The old agent stays until the new one is ready, and the new one applies nothing until the old has gone.
  strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}
  selector:
    matchLabels: {app.kubernetes.io/name: axle-klusterlet}
  template:
    metadata:
      labels: {app.kubernetes.io/name: axle-klusterlet}
      annotations:
        target.workload.openshift.io/management: '{"effect": "PreferredDuringScheduling"}'
    spec:
      serviceAccountName: klusterlet
      priorityClassName: system-cluster-critical
      tolerations:
      - {key: node-role.kubernetes.io/infra, operator: Exists, effect: NoSchedule}
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
      - name: klusterlet
        image: axlefleet/axle:dev
        command: [klusterlet]
        args: [--bootstrap-kubeconfig=/spoke/bootstrap/kubeconfig, "--metrics-address=:8080", "--probe-address=:8081"]
        env:
        - name: POD_NAME
          valueFrom: {fieldRef: {fieldPath: metadata.name}}
        ports:
        - {name: metrics, containerPort: 8080}
        - {name: probes, containerPort: 8081}
        # An agent that is cut off still repairs drift, so it is live. Only beside an older one must it reach the hub to be ready.
        livenessProbe:
          httpGet: {path: /healthz, port: probes}
          periodSeconds: 30
          timeoutSeconds: 10
        readinessProbe:
          httpGet: {path: /readyz, port: probes}
          timeoutSeconds: 5
        terminationMessagePolicy: FallbackToLogsOnError
        resources:
          requests: {cpu: 10m, memory: 64Mi}
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
        volumeMounts:
        - {name: bootstrap, mountPath: /spoke/bootstrap, readOnly: true}
        - {name: scratch, mountPath: /tmp}
      volumes:
      - {name: bootstrap, secret: {secretName: bootstrap-hub-kubeconfig}}
      - {name: scratch, emptyDir: {}}
