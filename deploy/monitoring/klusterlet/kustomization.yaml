# For a managed cluster that has a Prometheus of its own.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: open-cluster-management-agent
resources:
- alerts.yaml
- podmonitor.yaml
