package tenant_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/tenancy"
)

const properties = `managedNamespaceProperties: {labels: {team: pay}, defaultResourceQuota: {cpuRequest: "1"}, defaultNetworkPolicy: {ingress: DenyAll}}`

func picking(policy string) string {
	return "propagationPolicy: {placementProfile: {defaultClusterResourcePlacement: {policy: {" + policy + "}}}}"
}

func matching(terms string) string {
	return picking("affinity: {clusterAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {clusterSelectorTerms: [" + terms + "]}}}")
}

func (f *fleet) managed(name string, spec ...string) *axlev1.ManagedNamespace {
	f.Helper()
	f.hub.Apply(f, `{apiVersion: axlefleet.io/v1alpha1, kind: ManagedNamespace, metadata: {name: %s}, spec: {%s}}`, name, strings.Join(spec, ", "))
	return &axlev1.ManagedNamespace{ObjectMeta: in("", name)}
}

// preexisting makes a namespace on the spoke that holds something. With team pay and 1000m it is the same as properties.
func (f *fleet) preexisting(name, team, cpu string) {
	f.spoke.Apply(f, `
{apiVersion: v1, kind: Namespace, metadata: {name: %[1]s, labels: {team: %[2]s, extra: kept}}}
---
{apiVersion: v1, kind: ResourceQuota, metadata: {name: default, namespace: %[1]s}, spec: {hard: {requests.cpu: %[3]s}}}
---
{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: default, namespace: %[1]s}, spec: {podSelector: {}, policyTypes: [Egress, Ingress], egress: [{}]}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: data, namespace: %[1]s}}`, name, team, cpu)
}

func TestAdoptionTable(t *testing.T) {
	f := newFleet(t)
	f.quota("adoption", "")
	f.awaitReady(f.tenant("holder", "quota: adoption", onRemote, "namespaces: {withoutTenantPrefix: [tenants-never, tenants-ifidentical, tenants-always]}"))
	const never, tenants = "adoptionPolicy is Never", "belongs to tenant holder"
	refusals := map[string][3]string{
		"none":       {"", "", ""},
		"same":       {never, "", ""},
		"otherlabel": {never, `its label team is not "pay"`, ""},
		"otherquota": {never, "its ResourceQuota default is missing or differs", ""},
		"tenants":    {tenants, tenants, tenants},
	}
	var checks []func()
	for found, row := range refusals {
		for i, policy := range []string{"Never", "IfIdentical", "Always"} {
			name := found + "-" + strings.ToLower(policy)
			if state, ok := map[string][2]string{"same": {"pay", "1000m"}, "otherlabel": {"ops", "1000m"}, "otherquota": {"pay", "2000m"}}[found]; ok {
				f.preexisting(name, state[0], state[1])
			}
			managed := f.managed(name, properties, "adoptionPolicy: "+policy, picking(""))
			checks = append(checks, func() { checkAdoption(f, managed, found != "none", row[i]) })
		}
	}
	for _, check := range checks {
		check()
	}
	// One that is already the object's is updated under every policy.
	for _, policy := range []string{"Never", "IfIdentical", "Always"} {
		own := namespace("none-" + strings.ToLower(policy))
		f.awaitReady(f.managed(own.Name, "managedNamespaceProperties: {labels: {team: new}}", "adoptionPolicy: "+policy, picking("")))
		await(f, f.spoke, own, func() string { return own.Labels["team"] }, "new")
		f.spoke.AwaitGone(t, &corev1.ResourceQuota{ObjectMeta: in(own.Name, "default")})
	}
	// Mending the difference is noticed.
	f.preexisting("otherquota-ifidentical", "pay", "1000m")
	f.awaitReady(&axlev1.ManagedNamespace{ObjectMeta: in("", "otherquota-ifidentical")})
}

func checkAdoption(f *fleet, managed *axlev1.ManagedNamespace, existed bool, refusal string) {
	f.Helper()
	got := namespace(managed.Name)
	if refusal != "" {
		f.hub.AwaitCondition(f, managed, "Stalled", "True", "AdoptionNotPossible", refusal)
		await(f, f.hub, managed, func() string { return managed.Status.ReadyClusters + " " + managed.Status.Clusters[0].Name }, "1/2 "+remote)
		if !f.exists(f.spoke, got) || got.Labels[tenancy.ManagedLabel] != "" {
			f.Errorf("%s was touched: %v", got.Name, got.Labels)
		}
		return
	}
	f.awaitReady(managed)
	quota := &corev1.ResourceQuota{ObjectMeta: in(managed.Name, "default")}
	if !f.exists(f.spoke, got) || !f.exists(f.spoke, quota) || got.Labels["team"] != "pay" || quota.Spec.Hard.Name("requests.cpu", "").String() != "1" {
		f.Errorf("%s has labels %v and quota %v", got.Name, got.Labels, quota.Spec.Hard)
	}
	if existed && (got.Labels["extra"] != "kept" || !f.exists(f.spoke, &corev1.ConfigMap{ObjectMeta: in(managed.Name, "data")})) {
		f.Errorf("adopting %s removed something", got.Name)
	}
}

func TestDeletionTable(t *testing.T) {
	f := newFleet(t)
	var deleted []client.Object
	for _, policy := range []string{"Keep", "Delete"} {
		name := func(event string) string { return event + "-" + strings.ToLower(policy) }
		spec := properties + ", deletePolicy: " + policy
		f.preexisting(name("adopted"), "pay", "1000m")
		f.preexisting(name("refused"), "pay", "1000m")
		made, adopted := f.managed(name("made"), spec, picking("")), f.managed(name("adopted"), spec, picking(""), "adoptionPolicy: Always")
		refused := f.managed(name("refused"), spec, picking(""))
		f.awaitReady(made, adopted, f.managed(name("dropped"), spec, picking("")), f.managed(name("detached"), spec, picking("")))
		f.hub.AwaitCondition(t, refused, "Stalled", "True")
		f.managed(name("dropped"), spec)
		deleted = append(deleted, made, adopted, refused)
	}
	f.remove(deleted...)

	// A detach orphans a cluster's works before it deletes them.
	f.awaitReady(&axlev1.ManagedNamespace{ObjectMeta: in("", "dropped-keep")}, &axlev1.ManagedNamespace{ObjectMeta: in("", "dropped-delete")})
	f.stopHub()
	for _, name := range []string{"detached-keep", "detached-delete"} {
		work := &workv1.ManifestWork{ObjectMeta: in(remote, "axle-namespace-"+name)}
		testbed.Must(t, f.patch(f.hub.Client, work, `{"spec":{"deleteOption":{"propagationPolicy":"Orphan"}}}`))
		f.hub.AwaitCondition(t, work, "Applied", "True")
		f.remove(work)
	}

	for _, name := range []string{"made-delete", "adopted-delete", "dropped-delete"} {
		f.spoke.AwaitGone(t, namespace(name))
	}
	f.hub.AwaitGone(t, namespace("made-delete"))
	for _, name := range []string{"made-keep", "adopted-keep", "dropped-keep", "refused-keep", "refused-delete", "detached-keep", "detached-delete"} {
		stays := []client.Object{namespace(name), &corev1.ResourceQuota{ObjectMeta: in(name, "default")}, &networkingv1.NetworkPolicy{ObjectMeta: in(name, "default")}}
		for _, obj := range stays {
			if !f.exists(f.spoke, obj) {
				t.Errorf("%s lost its %T", name, obj)
			}
			if marks := fmt.Sprint(obj.GetLabels(), obj.GetAnnotations()); !strings.HasPrefix(name, "detached") && strings.Contains(marks, "axlefleet") {
				t.Errorf("the %T of %s is still marked: %s", obj, name, marks)
			}
		}
	}
}

func TestPlacementOfManagedNamespaces(t *testing.T) {
	f := newFleet(t)
	awaitClusters := func(managed *axlev1.ManagedNamespace, want ...string) {
		t.Helper()
		await(f, f.hub, managed, func() (names []string) {
			for _, cluster := range managed.Status.Clusters {
				names = append(names, cluster.Name+" "+cluster.State)
			}
			return slices.Sorted(slices.Values(names))
		}, want)
	}
	property := func(name, operator, value string) string {
		return matching(fmt.Sprintf("{propertySelector: {matchExpressions: [{name: %s, operator: %s, values: ['%s']}]}}", name, operator, value))
	}
	const hubOnly, member = local + " Ready", remote + " Ready"
	awaitClusters(f.managed("hub-only"), hubOnly)
	awaitClusters(f.managed("fixed", picking("placementType: PickFixed, clusterNames: [cluster1, absent]")), "absent Waiting", member, hubOnly)
	awaitClusters(f.managed("by-nodes", property(axlev1.PropertyNodeCount, "Ge", "1")), member, hubOnly)
	awaitClusters(f.managed("by-free-cpu", property(axlev1.PropertyAvailableCPU, "Ge", "0")), member, hubOnly)
	awaitClusters(f.managed("by-claim", property("zones", "Eq", fmt.Sprint(len(remote)))), member, hubOnly)
	awaitClusters(f.managed("by-nothing", property("unknown", "Ne", "1")), hubOnly)
	awaitClusters(f.managed("rolling", "propagationPolicy: {placementProfile: {defaultClusterResourcePlacement: {rolloutStrategy: {type: RollingUpdate}}}}"), member, hubOnly)

	// A cluster that comes to match is added, and stays through a label change and a taint until the policy changes.
	const gold = "{labelSelector: {matchLabels: {tier: gold}}}"
	sticky := f.managed("sticky", matching(gold))
	awaitClusters(sticky, hubOnly)
	f.register(remote, "region: eu, tier: gold")
	awaitClusters(sticky, member, hubOnly)
	f.register(remote, "region: eu")
	cluster := &clusterv1.ManagedCluster{ObjectMeta: in("", remote)}
	testbed.Must(t, f.patch(f.hub.Client, cluster, `{"spec":{"taints":[{"key":"gpu","effect":"NoSelectIfNew"}]}}`))
	defer func() { testbed.Must(t, f.patch(f.hub.Client, cluster, `{"spec":{"taints":null}}`)) }()
	awaitClusters(f.managed("tolerant", picking("tolerations: [{key: gpu, operator: Exists, value: ignored, effect: NoSchedule}]")), member, hubOnly)
	awaitClusters(f.managed("intolerant", picking("")), hubOnly)
	awaitClusters(sticky, member, hubOnly)
	awaitClusters(f.managed("sticky", matching(gold+", "+gold)), hubOnly)

	f.hub.AwaitCondition(t, f.managed("kube-mine"), "Stalled", "True", "reserved")
	f.hub.AwaitCondition(t, f.managed("mixed", picking("clusterNames: [cluster1]")), "Stalled", "True", "policy.clusterNames")
	const manifest = `{apiVersion: axlefleet.io/v1alpha1, kind: ManagedNamespace, metadata: {name: bad}, spec: {%s}}`
	f.try(f.hub.Client, fmt.Sprintf(manifest, picking("placementType: PickN")), "PickN")
	f.try(f.hub.Client, fmt.Sprintf(manifest, "managedNamespaceProperties: {defaultResourceQuota: {cpuLimit: lots}}"), "cpuLimit")
	f.try(f.hub.Client, fmt.Sprintf(manifest, "propagationPolicy: {placementProfile: {defaultClusterResourcePlacement: {rolloutStrategy: {type: External}}}}"), "RolloutPolicy")
}
