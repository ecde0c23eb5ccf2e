package console_test

import (
	"context"
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/showback"
)

// write creates objects with the statuses that they are given, as their controllers would leave them.
func write(t testing.TB, hub *testbed.Cluster, text string, args ...any) {
	t.Helper()
	testbed.Must(t, create(t.Context(), hub, testbed.Parse(t, text, args...)))
}

func create(ctx context.Context, hub *testbed.Cluster, objects []*unstructured.Unstructured) error {
	for _, obj := range objects {
		status := obj.Object["status"]
		if err := hub.Client.Create(ctx, obj); err != nil {
			return err
		}
		if obj.Object["status"] = status; status != nil {
			if err := hub.Client.Status().Update(ctx, obj); err != nil {
				return err
			}
		}
	}
	return nil
}

func condition(kind, status, reason, message string) string {
	return fmt.Sprintf("{type: %s, status: %q, reason: %s, message: %q, observedGeneration: 1, lastTransitionTime: %q}",
		kind, status, reason, message, time.Now().UTC().Format(time.RFC3339))
}

func done(kinds ...string) (conditions string) {
	for _, kind := range kinds {
		conditions += condition(kind, "True", "Completed", "") + ", "
	}
	return conditions
}

// siteText is a site whose installation ends in that condition.
func siteText(name, provisioned string) string {
	return fmt.Sprintf(`{apiVersion: siteconfig.open-cluster-management.io/v1alpha1, kind: ClusterInstance, metadata: {name: %[1]s, namespace: %[1]s},
 spec: {clusterName: %[1]s, baseDomain: example.com, clusterImageSetNameRef: ocp, pullSecretRef: {name: pull}, templateRefs: [{name: t, namespace: t}],
  nodes: [{hostName: node, bmcAddress: "redfish://192.0.2.1", bmcCredentialsName: {name: bmc}, bootMACAddress: "02:00:5e:00:53:14", templateRefs: [{name: t, namespace: t}]}]},
 status: {observedGeneration: 1, conditions: [%s%s]}}`,
		name, done("ClusterInstanceValidated", "RenderedTemplates", "RenderedTemplatesValidated", "RenderedTemplatesApplied"), provisioned)
}

// stageTenants makes the tenants shop and bank. The group shop-devs may read the first, and administers the namespace shop.
func stageTenants(t testing.TB, hub *testbed.Cluster) {
	for name, pods := range map[string]int{"shop": 12, "bank": 20} {
		write(t, hub, `
{apiVersion: tenantoperator.stakater.com/v1beta3, kind: Tenant, metadata: {name: %[1]s}, spec: {quota: %[1]s, desc: "<img src=x> team"},
 status: {deployedNamespaces: [%[1]s-dev, %[1]s-prod], conditions: [%[3]s],
  quotaTotals: {hard: {pods: "20", requests.cpu: "8"}, used: {pods: "%[2]d", requests.cpu: "3"}}}}`, name, pods, done("Ready"))
	}
	hub.Apply(t, `
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: shop},
 rules: [{apiGroups: [tenantoperator.stakater.com], resources: [tenants], resourceNames: [shop], verbs: [get]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: shop},
 roleRef: {kind: ClusterRole, name: shop}, subjects: [{kind: Group, name: shop-devs}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: devs, namespace: shop},
 rules: [{apiGroups: [work.open-cluster-management.io, axlefleet.io], resources: [manifestworkreplicasets, rollouts], verbs: [get, list]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: devs, namespace: shop},
 roleRef: {kind: Role, name: devs}, subjects: [{kind: Group, name: shop-devs}]}`)
}

// answerCosts stands in for a ledger with a history.
func answerCosts(mgr ctrl.Manager, hub client.Client) error {
	answer := func(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
		query, costs := &axlev1.CostQuery{}, map[showback.Account]showback.Amounts{}
		if err := hub.Get(ctx, request.NamespacedName, query); err != nil || query.Status.Report != nil {
			return ctrl.Result{}, err
		}
		for account, cpu := range map[showback.Account]int64{
			{Tenant: "shop", Namespace: "shop-dev", Cluster: "lab"}: 40, {Tenant: "shop", Namespace: "shop-prod", Cluster: "store"}: 120, {Tenant: "bank"}: 700,
		} {
			if query.Spec.Tenant == "" || query.Spec.Tenant == account.Tenant {
				costs[account] = showback.Amounts{CPU: decimal.NewFromInt(cpu), Memory: decimal.NewFromInt(cpu / 4)}
			}
		}
		var err error
		if query.Status.Report, err = showback.NewReport(query.Spec.From.Time, query.Spec.To.Time, costs, nil, query.Spec.By).Pack(); err != nil {
			return ctrl.Result{}, err
		}
		return ctrl.Result{}, hub.Status().Update(ctx, query)
	}
	return ctrl.NewControllerManagedBy(mgr).For(&axlev1.CostQuery{}).Complete(reconcile.Func(answer))
}

// driftedWork is a work whose agent reports that a Deployment and a Secret have drifted.
func driftedWork(t testing.TB, cluster, owner string) string {
	report, err := json.Marshal(axlev1.ReleaseReport{Objects: []axlev1.ObjectReport{
		{Kind: "Deployment", Namespace: "bank", Name: "ledger", State: axlev1.ObjectDrifted, Patch: `{"spec":{"replicas":3}}`},
		{Kind: "Secret", Namespace: "bank", Name: "keys", State: axlev1.ObjectDrifted, Patch: `{"data":{"key":"hush"}}`},
		{Kind: "Service", Namespace: "bank", Name: "ledger", State: axlev1.ObjectReady},
	}})
	testbed.Must(t, err)
	return fmt.Sprintf(`{apiVersion: work.open-cluster-management.io/v1, kind: ManifestWork,
 metadata: {name: ledger, namespace: %s, annotations: {axlefleet.io/owner: %s, axlefleet.io/revision: 4f2a9c1}},
 spec: {workload: {manifests: [{apiVersion: v1, kind: ConfigMap, metadata: {name: ledger, namespace: bank}}]}},
 status: {conditions: [%s%s], resourceStatus: {manifests: [{conditions: [], resourceMeta: {ordinal: 0, kind: Release, name: ledger},
  statusFeedback: {values: [{name: axlefleet.io/report, fieldValue: {type: String, string: %q}}]}}]}}}`,
		cluster, owner, done("Applied", "Available"), condition(axlev1.WorkDrifted, "True", "Drifted", "Deployment bank/ledger has drifted"), report)
}

// gitRepoText is a GitRepo of the namespace bank and its Bundle's rollout, which has that reason and more status.
func gitRepoText(name, reason, status string) string {
	ready := metav1.ConditionFalse
	if reason == axlev1.RolloutComplete {
		ready = metav1.ConditionTrue
	}
	return fmt.Sprintf(`{apiVersion: fleet.cattle.io/v1alpha1, kind: GitRepo, metadata: {name: %[1]s, namespace: bank}, spec: {repo: "https://git.example.com/%[1]s"},
 status: {conditions: [{type: Ready, status: "True", observedGeneration: 1}]}}
---
{apiVersion: fleet.cattle.io/v1alpha1, kind: Bundle, metadata: {name: %[1]s, namespace: bank}, spec: {}}
---
{apiVersion: axlefleet.io/v1alpha1, kind: Rollout, metadata: {name: bundle-%[1]s, namespace: bank},
 spec: {owner: {group: fleet.cattle.io, kind: Bundle, resource: bundles, namespace: bank, name: %[1]s}},
 status: {parent: {group: fleet.cattle.io, kind: GitRepo, resource: gitrepos, namespace: bank, name: %[1]s}, revision: 4f2a9c1, conditions: [%s], %s}}`,
		name, condition("Ready", string(ready), reason, ""), status)
}
