apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: axle-klusterlet
spec:
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels: {app.kubernetes.io/name: axle-klusterlet}
  podMetricsEndpoints:
  - port: metrics
