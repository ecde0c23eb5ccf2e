# For the hub's cluster, with the Prometheus Operator and Grafana's dashboard sidecar.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: open-cluster-management
resources:
- alerts.yaml
- podmonitor.yaml
configMapGenerator:
- name: axle-dashboard
  files: [axle.json=dashboard.json]
  options:
    disableNameSuffixHash: true
    labels: {grafana_dashboard: "1"}
