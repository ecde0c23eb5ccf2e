apiVersion: v1
kind: Secret
metadata:
  name: "sshkey-{{ .Spec.ClusterName }}"
  namespace: {{ quote .Spec.ClusterName }}
  annotations:
    siteconfig.open-cluster-management.io/sync-wave: "1"
  labels:
    hypershift.openshift.io/safe-to-delete-with-cluster: "true"
data:
  id_rsa.pub: {{ b64enc .Spec.SSHPublicKey | quote }}
