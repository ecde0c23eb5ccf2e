apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: axle-klusterlet
spec:
  groups:
  - name: axle-klusterlet
    rules:
    - alert: AxleAgentDown
      expr: absent(up{job="axle-klusterlet"} == 1)
      for: 10m
      labels: {severity: warning}
      annotations:
        summary: The klusterlet is not running.
        description: This cluster gets no change, and its drift is not repaired. Look at the pod in open-cluster-management-agent.
    - alert: AxleAgentCutOff
      expr: time() - max(axle_agent_hub_contact_timestamp_seconds{job="axle-klusterlet"}) > 600
      for: 10m
      labels: {severity: warning}
      annotations:
        summary: The klusterlet does not reach the hub, or is refused.
        description: Workloads keep running. The klusterlet's log has the cause.
    - alert: AxleAgentCertificateExpiring
      expr: max(axle_agent_certificate_expiry_timestamp_seconds{job="axle-klusterlet"} > 0) - time() < 2 * 86400
      for: 1h
      labels: {severity: warning}
      annotations:
        summary: The klusterlet's certificate has under two days left.
        description: It has not been renewed. Restore the link to the hub, and look there for a request that is not approved.
    - alert: AxleAgentRepairsRepeat
      expr: sum(rate(axle_agent_repairs_total{job="axle-klusterlet"}[10m])) > 0.05
      for: 30m
      labels: {severity: warning}
      annotations:
        summary: Something on the cluster keeps undoing the klusterlet's repairs.
        description: Find the other writer, and stop it or leave the field to it.
