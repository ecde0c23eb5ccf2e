# A hub at which no controller runs. Each status is written after its object.
{apiVersion: v1, kind: Namespace, metadata: {name: live}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: installing}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: hosts}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: denied}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: shop}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: unrelated}}
---
{apiVersion: v1, kind: Secret, metadata: {name: private, namespace: unrelated}}
---
{apiVersion: metal3.io/v1alpha1, kind: BareMetalHost, metadata: {name: hubs-own, namespace: unrelated}}
---
apiVersion: siteconfig.open-cluster-management.io/v1alpha1
kind: ClusterInstance
metadata: {name: live, namespace: live}
spec:
  clusterName: live
  baseDomain: example.com
  clusterImageSetNameRef: release
  pullSecretRef: {name: pull}
  templateRefs: [{name: ai-cluster-templates-v1, namespace: open-cluster-management}]
  nodes:
  - hostName: live.example.com
    hostRef: {name: host, namespace: hosts}
    bmcAddress: redfish://bmc.live.example.com/redfish/v1/Systems/1
    bmcCredentialsName: {name: bmc}
    bootMACAddress: "02:00:00:00:00:01"
    templateRefs: [{name: ai-node-templates-v1, namespace: open-cluster-management}]
status:
  conditions: [{type: Provisioned, status: "True", reason: Completed, message: "", lastTransitionTime: "2027-01-01T00:00:00Z"}]
---
apiVersion: hive.openshift.io/v1
kind: ClusterDeployment
metadata: {name: live, namespace: live, labels: {siteconfig.open-cluster-management.io/owned-by: live_live}}
spec: {installed: true}
status: {apiURL: "https://api.live.example.com"}
---
apiVersion: metal3.io/v1alpha1
kind: BareMetalHost
metadata: {name: host, namespace: hosts, labels: {siteconfig.open-cluster-management.io/owned-by: live_live}}
status: {provisioning: {state: provisioned}}
---
{apiVersion: metal3.io/v1alpha1, kind: BareMetalHost, metadata: {name: spare, namespace: hosts}, status: {provisioning: {state: available}}}
---
apiVersion: siteconfig.open-cluster-management.io/v1alpha1
kind: ClusterInstance
metadata: {name: installing, namespace: installing}
spec:
  clusterName: installing
  baseDomain: example.com
  clusterImageSetNameRef: release
  pullSecretRef: {name: pull}
  templateRefs: [{name: ai-cluster-templates-v1, namespace: open-cluster-management}]
  nodes:
  - hostName: installing.example.com
    bmcAddress: redfish://bmc.installing.example.com/redfish/v1/Systems/1
    bmcCredentialsName: {name: bmc}
    bootMACAddress: "02:00:00:00:00:02"
    templateRefs: [{name: ai-node-templates-v1, namespace: open-cluster-management}]
---
apiVersion: hive.openshift.io/v1
kind: ClusterDeployment
metadata: {name: installing, namespace: installing, labels: {siteconfig.open-cluster-management.io/owned-by: installing_installing}}
---
apiVersion: metal3.io/v1alpha1
kind: BareMetalHost
metadata: {name: host, namespace: installing, labels: {siteconfig.open-cluster-management.io/owned-by: installing_installing}}
status: {provisioning: {state: provisioned}}
---
apiVersion: work.open-cluster-management.io/v1
kind: ManifestWork
metadata: {name: app, namespace: denied, annotations: {axlefleet.io/generation: "2"}}
spec: {workload: {manifests: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}]}}
---
apiVersion: work.open-cluster-management.io/v1
kind: ManifestWork
metadata: {name: app, namespace: denied, annotations: {axlefleet.io/generation: "2"}}
spec: {workload: {manifests: [{apiVersion: v1, kind: ConfigMap, metadata: {name: b}}]}}
status:
  conditions:
  - {type: Applied, status: "True", reason: Now, message: "", observedGeneration: 2, lastTransitionTime: "2027-01-01T00:00:00Z"}
  - {type: Available, status: "True", reason: Before, message: "", observedGeneration: 1, lastTransitionTime: "2027-01-01T00:00:00Z"}
---
{apiVersion: v1, kind: Namespace, metadata: {name: denied, labels: {axlefleet.io/denied: "true"}}}
---
apiVersion: apps.open-cluster-management.io/v1
kind: Subscription
metadata: {name: web, namespace: shop, annotations: {apps.open-cluster-management.io/cluster-admin: "false"}}
spec: {channel: shop/git}
---
# As a user who is no subscription-admin leaves it.
{apiVersion: apps.open-cluster-management.io/v1, kind: Subscription, metadata: {name: web, namespace: shop}, spec: {channel: shop/git}}
---
{apiVersion: v1, kind: Secret, metadata: {name: git, namespace: shop}, stringData: {password: old}}
---
{apiVersion: v1, kind: Secret, metadata: {name: leaving, namespace: shop, finalizers: [example.com/hold]}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: siteconfig-operator-configuration, namespace: open-cluster-management}, data: {allowReinstalls: "true"}}
---
{apiVersion: tenantoperator.stakater.com/v1beta1, kind: IntegrationConfig, metadata: {name: z-older, namespace: shop}, spec: {}}
---
{apiVersion: tenantoperator.stakater.com/v1beta3, kind: Tenant, metadata: {name: purging}, spec: {quota: small, namespaces: {onDeletePurgeNamespaces: true}}}
---
{apiVersion: axlefleet.io/v1alpha1, kind: Rollout, metadata: {name: tenant-purging, namespace: open-cluster-management},
 spec: {owner: {group: tenantoperator.stakater.com, kind: Tenant, resource: tenants, name: purging}}}
