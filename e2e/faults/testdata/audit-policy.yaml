# Every write, with its body where a secret must not be, and every request of an agent to the hub.
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
omitManagedFields: true
rules:
- level: None
  users: ["system:apiserver"]
- level: None
  userGroups: ["system:masters", "system:serviceaccounts"]
  verbs: [get, list, watch]
- level: Metadata
  userGroups: ["system:masters"]
- level: Metadata
  resources:
  - {group: "", resources: [secrets]}
  - {group: coordination.k8s.io}
  - {group: apiextensions.k8s.io}
- level: Request
