# One site, and an object of each front end that delivers to it with no source outside the hub.
apiVersion: siteconfig.open-cluster-management.io/v1alpha1
kind: ClusterInstance
metadata: {name: depot, namespace: depot}
spec:
  clusterName: depot
  baseDomain: example.com
  clusterImageSetNameRef: release
  pullSecretRef: {name: pull}
  extraLabels: {ManagedCluster: {role: depot}}
  templateRefs: [{name: ai-cluster-templates-v1, namespace: open-cluster-management}]
  nodes:
  - hostName: depot.example.com
    bmcAddress: redfish://bmc.depot.example.com/redfish/v1/Systems/1
    bmcCredentialsName: {name: bmc}
    bootMACAddress: "02:00:00:00:00:02"
    templateRefs: [{name: ai-node-templates-v1, namespace: open-cluster-management}]
---
{apiVersion: v1, kind: Namespace, metadata: {name: stock}}
---
{apiVersion: cluster.open-cluster-management.io/v1beta2, kind: ManagedClusterSetBinding, metadata: {name: global, namespace: stock}, spec: {clusterSet: global}}
---
apiVersion: cluster.open-cluster-management.io/v1beta1
kind: Placement
metadata: {name: depots, namespace: stock}
spec: {predicates: [{requiredClusterSelector: {labelSelector: {matchLabels: {role: depot}}}}]}
---
{apiVersion: axlefleet.io/v1alpha1, kind: RolloutPolicy, metadata: {name: one-by-one, namespace: stock}, spec: {type: Progressive}}
---
apiVersion: work.open-cluster-management.io/v1alpha1
kind: ManifestWorkReplicaSet
metadata: {name: banner, namespace: stock, annotations: {axlefleet.io/rollout-policy: one-by-one}}
spec:
  placementRefs: [{name: depots}]
  manifestWorkTemplate:
    workload: {manifests: [{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: default}, data: {value: one}}]}
---
{apiVersion: apps.open-cluster-management.io/v1, kind: Channel, metadata: {name: prices, namespace: stock}, spec: {type: Namespace, pathname: stock}}
---
apiVersion: apps.open-cluster-management.io/v1
kind: Deployable
metadata: {name: settings, namespace: stock}
spec: {template: {apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {value: prices}}}
---
apiVersion: apps.open-cluster-management.io/v1
kind: Subscription
metadata: {name: prices, namespace: stock}
spec: {channel: stock/prices, placement: {placementRef: {kind: Placement, name: depots}}}
---
apiVersion: fleet.cattle.io/v1alpha1
kind: Bundle
metadata: {name: scanner, namespace: fleet-default}
spec:
  namespace: scanner
  targets: [{clusterName: depot}]
  resources:
  - {name: Chart.yaml, content: "{apiVersion: v2, name: scanner, version: 1.0.0}"}
  - name: templates/all.yaml
    content: |
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: scanner}
      spec:
        selector: {matchLabels: {app: scanner}}
        template:
          metadata: {labels: {app: scanner}, annotations: {salt: "{{ randAlpha 8 }}"}}
          spec: {containers: [{name: scanner, image: registry.example.com/scanner:1}]}
---
{apiVersion: tenantoperator.stakater.com/v1beta1, kind: Quota, metadata: {name: small}, spec: {resourcequota: {hard: {pods: "20"}}}}
---
apiVersion: tenantoperator.stakater.com/v1beta3
kind: Tenant
metadata: {name: packers}
spec:
  quota: small
  placementRef: {name: depots, namespace: stock}
  accessControl: {owners: {groups: [packers]}}
  namespaces: {withTenantPrefix: [dev]}
---
apiVersion: axlefleet.io/v1alpha1
kind: ManagedNamespace
metadata: {name: payments}
spec:
  adoptionPolicy: Never
  propagationPolicy: {placementProfile: {defaultClusterResourcePlacement: {policy: {placementType: PickAll}}}}
---
apiVersion: tenantoperator.stakater.com/v1beta1
kind: IntegrationConfig
metadata: {name: tenant-operator-config, namespace: open-cluster-management}
spec: {components: {showback: true}}
