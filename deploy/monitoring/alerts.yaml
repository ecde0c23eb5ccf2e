# Only the leader counts the fleet, but the series of two leaders overlap at a hand-over: so max, never sum.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: axle-hub
spec:
  groups:
  - name: axle-hub
    rules:
    - alert: AxleHubDown
      expr: absent(axle_clusters)
      for: 5m
      labels: {severity: critical}
      annotations:
        summary: No replica of axle-hub leads.
        description: Clusters keep what they run, but get no change. Read the pods' logs in open-cluster-management.
    - alert: AxleReconcileErrors
      expr: >-
        sum by (controller) (rate(controller_runtime_reconcile_errors_total{job="axle-hub"}[15m]))
        / sum by (controller) (rate(controller_runtime_reconcile_total{job="axle-hub"}[15m])) > 0.25
      for: 30m
      labels: {severity: warning}
      annotations:
        summary: A controller of the hub keeps failing.
        description: "{{ $value | humanizePercentage }} of the passes of {{ $labels.controller }} fail. The hub's log has each error."
    - alert: AxleHubBehind
      expr: sum by (controller) (workqueue_depth{job="axle-hub"}) > 100
      for: 15m
      labels: {severity: warning}
      annotations:
        summary: A controller of the hub cannot keep up.
        description: "{{ $value }} objects wait for {{ $labels.controller }}. Check the hub's CPU and the API server's latency."
  - name: axle-fleet
    rules:
    - alert: AxleManyClustersOffline
      expr: (max(axle_clusters{state="Offline"}) > 2) / sum(max by (state) (axle_clusters)) > 0.2
      for: 5m
      labels: {severity: critical}
      annotations:
        summary: Much of the fleet is offline.
        description: "{{ $value | humanizePercentage }} of the clusters are offline. Check the path from them to the hub's API server."
    - alert: AxleClustersOffline
      expr: max(axle_clusters{state="Offline"}) > 0
      for: 1h
      labels: {severity: warning}
      annotations:
        summary: Clusters are offline.
        description: "Offline clusters: {{ $value }}. axle status names them."
    - alert: AxleClustersFailed
      expr: max(axle_clusters{state="Failed"}) > 0
      for: 15m
      labels: {severity: warning}
      annotations:
        summary: Clusters cannot be accepted or imported, or report a fault.
        description: "Failed clusters: {{ $value }}. axle status names them and the cause."
    - alert: AxleSitesStuck
      expr: max(axle_sites_stuck) > 0
      for: 15m
      labels: {severity: warning}
      annotations:
        summary: Sites have failed, or are slow to be provisioned.
        description: "Stuck sites: {{ $value }}. axle status names them and their stage."
    - alert: AxleRolloutsFailed
      expr: max by (kind) (axle_rollouts{state="Failed"}) > 0
      for: 15m
      labels: {severity: warning}
      annotations:
        summary: Rollouts need a person.
        description: "Rollouts of kind {{ $labels.kind }} that failed, halted, are held or were rolled back: {{ $value }}. axle status names them."
    - alert: AxleApprovalsWaiting
      expr: max(axle_approvals_waiting) > 0
      for: 1h
      labels: {severity: info}
      annotations:
        summary: Rollouts wait for approval.
        description: "Steps that wait: {{ $value }}. axle status says what each would do."
    - alert: AxleDeliveriesDrifted
      expr: max by (kind) (axle_deliveries{state="Drifted"}) > 0
      for: 1h
      labels: {severity: info}
      annotations:
        summary: Clusters differ from what was delivered.
        description: "Deliveries of kind {{ $labels.kind }} with drift that is not repaired: {{ $value }}. axle status names them."
    - alert: AxleSourcesFailing
      expr: max by (kind) (axle_sources_failing) > 0
      for: 15m
      labels: {severity: warning}
      annotations:
        summary: Sources cannot be fetched.
        description: "Failing sources of kind {{ $labels.kind }}: {{ $value }}. The last good revision stays deployed. axle status has the error."
