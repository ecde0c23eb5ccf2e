apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: axle-hub
spec:
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels: {app.kubernetes.io/name: axle-hub}
  podMetricsEndpoints:
  - port: metrics
