# The hub for Kubernetes 1.34 and 1.35, which do not serve mutating admission policies.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- ../hub
patches:
- target: {kind: "MutatingAdmissionPolicy(Binding)?"}
  patch: |
    $patch: delete
    apiVersion: admissionregistration.k8s.io/v1
    kind: MutatingAdmissionPolicy
    metadata: {name: any}
