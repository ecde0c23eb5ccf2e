package tenant_test

import (
	"fmt"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	tenantv1beta3 "github.com/axlefleet/axle/apis/tenantoperator/v1beta3"
	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/tenancy"
)

func TestNamespacesOutliveATenantUnlessItPurges(t *testing.T) {
	f := newFleet(t)
	f.quota("ten", `resourcequota: {hard: {pods: "10"}}`)
	spaces := func(purge bool, entries string) string {
		return fmt.Sprintf("quota: ten, %s, %s, namespaces: {onDeletePurgeNamespaces: %v, withTenantPrefix: [%s]}", onRemote, team, purge, entries)
	}
	keep, purge, late := f.tenant("keep", spaces(false, "aa, bb")), f.tenant("purge", spaces(true, "aa, bb")), f.tenant("late", spaces(true, "aa"))
	f.awaitReady(keep, purge, late)
	f.spoke.Apply(t, "{apiVersion: v1, kind: ConfigMap, metadata: {name: data, namespace: purge-aa}}")

	f.awaitReady(f.tenant("keep", spaces(false, "aa")), f.tenant("purge", spaces(true, "aa")))
	checkReleased(f, "keep-bb", "keep")
	if f.exists(f.spoke, namespace("purge-bb")) {
		t.Error("a dropped namespace outlived a tenant that purges")
	}

	// Purging is turned off while the cluster is away, and it must hear that before the deletion.
	f.stopAgent[remote]()
	f.setAvailable(remote, metav1.ConditionUnknown)
	testbed.Must(t, f.hub.Client.Delete(t.Context(), f.tenant("late", spaces(false, "aa"))))
	f.hub.AwaitCondition(t, late, "Ready", "False", "Deleting", "to hear that the namespaces are to be kept")
	f.setAvailable(remote, metav1.ConditionTrue)
	f.startAgent(remote, f.spoke)

	f.remove(keep, purge)
	f.hub.AwaitGone(t, late)
	checkReleased(f, "keep-aa", "keep")
	checkReleased(f, "late-aa", "late")
	f.spoke.AwaitGone(t, namespace("purge-aa"))
	f.spoke.AwaitGone(t, &rbacv1.ClusterRoleBinding{ObjectMeta: in("", "axle:tenant:keep:namespaces")})
}

func checkReleased(f *fleet, name, tenant string) {
	f.Helper()
	released := namespace(name)
	await(f, f.spoke, released, func() []int { return []int{len(released.Labels), len(released.Annotations)} }, []int{1, 0})
	if released.DeletionTimestamp != nil {
		f.Errorf("namespace %s is being deleted", name)
	}
	f.spoke.AwaitGone(f, &corev1.ResourceQuota{ObjectMeta: in(name, tenant)})
	f.awaitAccess(f.spoke, "olga", "list", "pods", name, false)
}

func TestBadInputIsNamedAndTakesNothing(t *testing.T) {
	f := newFleet(t)
	f.quota("some", `resourcequota: {hard: {pods: "10"}}`)
	f.hub.Namespace(t, "theirs")
	f.awaitReady(f.tenant("a", "quota: some, namespaces: {withTenantPrefix: [b-c]}"))
	for name, c := range map[string][2]string{
		"a-b":     {"namespaces: {withTenantPrefix: [c, d]}", "namespace a-b-c: it belongs to tenant a"},
		"taker":   {"namespaces: {withoutTenantPrefix: [theirs]}", "namespace theirs: it exists already"},
		"grabber": {"namespaces: {withoutTenantPrefix: [cluster1]}", "it is a managed cluster's"},
		"kube":    {"namespaces: {withTenantPrefix: [public]}", `spec.namespaces.withTenantPrefix[0]: Invalid value: "kube-public"`},
		"labels":  {"namespaces: {metadata: {common: {labels: {stakater.com/tenant: a}}}}", "spec.namespaces.metadata.common.labels[stakater.com/tenant]"},
		"cron":    {"hibernation: {sleepSchedule: '61 * * * *', wakeSchedule: '0 8 * * *'}", "spec.hibernation.sleepSchedule"},
		"regex":   {"hostValidationConfig: {allowedRegex: '('}", "spec.hostValidationConfig.allowedRegex"},
		"nowhere": {"placementRef: {name: absent}", "absent"},
	} {
		defer f.hub.AwaitCondition(t, f.tenant(name, "quota: some", c[0]), "Ready", "False", c[1])
	}
	const quota = `{apiVersion: tenantoperator.stakater.com/v1beta1, kind: Quota, metadata: {name: bad}, spec: {%s}}`
	f.try(f.hub.Client, fmt.Sprintf(quota, "resourcequota: {hard: {pods: many}}"), "spec.resourcequota.hard.pods")
	f.try(f.hub.Client, fmt.Sprintf(quota, "resourcequota: {hard: {pods: '1e1.5'}}"), "must be a quantity")
	f.try(f.hub.Client, fmt.Sprintf(quota, "limitrange: {limits: [{type: Pod, max: {cpu: '1e1.5'}}]}"), "must be a quantity")
	f.quota("unknown", `resourcequota: {hard: {cpus: "1"}}`)
	f.hub.AwaitCondition(t, f.tenant("typo", "quota: unknown, namespaces: {withTenantPrefix: [aa]}", team), "Ready", "False", "Quota unknown", "cpus")
	f.awaitAccess(f.hub, "olga", "create", "pods", "typo-aa", false)
	f.remove(&tenantv1beta3.Tenant{ObjectMeta: in("", "typo")})
}

func TestAMissingQuotaBlocksNewNamespacesAndLiftsNoLimit(t *testing.T) {
	f := newFleet(t)
	f.quota("first", `resourcequota: {hard: {pods: "3"}}, limitrange: {limits: [{type: Container, defaultRequest: {cpu: 10m}}]}`)
	f.awaitReady(f.tenant("lost", "quota: first", "accessControl: {owners: {users: [lou, leaver]}}", "namespaces: {withTenantPrefix: [aa]}"))
	lost := f.tenant("lost", "quota: second", "accessControl: {owners: {users: [lou]}}", "namespaces: {withTenantPrefix: [aa, bb]}")
	f.hub.AwaitCondition(t, lost, "Stalled", "True", "QuotaNotFound", "Quota second")
	f.awaitAccess(f.hub, "leaver", "list", "pods", "lost-aa", false)
	f.try(f.hub.As(t, "lou"), namespaceWith("lost-own", "stakater.com/tenant: lost"), "forbidden")
	if f.exists(f.hub, namespace("lost-bb")) {
		t.Error("a namespace was made without a Quota")
	}
	if !f.exists(f.hub, &corev1.ResourceQuota{ObjectMeta: in("lost-aa", "lost")}) || !f.exists(f.hub, &corev1.LimitRange{ObjectMeta: in("lost-aa", "lost")}) {
		t.Error("the limits went with the Quota")
	}
	f.quota("second", `resourcequota: {hard: {pods: "4"}, scopes: [NotTerminating]}`)
	f.awaitReady(lost)
	f.awaitAccess(f.hub, "lou", "create", "pods", "lost-bb", true)
	f.hub.AwaitGone(t, &corev1.ResourceQuota{ObjectMeta: in("lost-aa", "lost")})
}

func TestSandboxesAndMetadata(t *testing.T) {
	f := newFleet(t)
	f.configure(`
  metadata: {namespaces: {labels: {from: config, all: "yes"}}, sandboxes: {annotations: {user: "{{ TENANT.USERNAME }}"}}, groups: {labels: {role: reader}}}`)
	f.quota("boxes", "")
	f.spoke.Apply(t, "{apiVersion: user.openshift.io/v1, kind: Group, metadata: {name: coders}, users: [Cy]}")
	members := "accessControl: {owners: {users: [dev1@example.org]}, editors: {groups: [coders]}, viewers: {users: [vera]}}"
	spaces := "namespaces: {sandboxes: {enabled: true, private: %v}, metadata: {common: {labels: {%s}}, sandbox: {labels: {of: '{{ TENANT.USERNAME }}'}}}}"
	box := f.tenant("box", "quota: boxes", onBoth, members, fmt.Sprintf(spaces, true, "from: tenant, old: x"))
	f.awaitReady(box)
	await(f, f.hub, box, func() map[string]string { return box.Status.DeployedSandboxes },
		map[string]string{"dev1@example.org": "box-dev1-example-sandbox", "Cy": "box-cy-sandbox"})
	f.hub.AwaitCondition(t, box, "SandboxesComplete", "False", local, "coders")
	f.awaitAccess(f.spoke, "Cy", "create", "pods", "box-cy-sandbox", true)
	f.awaitAccess(f.spoke, "dev1@example.org", "list", "pods", "box-cy-sandbox", false)
	f.awaitAccess(f.spoke, "vera", "list", "pods", "box-cy-sandbox", false)

	sandbox := namespace("box-dev1-example-sandbox")
	testbed.Must(t, f.patch(f.spoke.Client, sandbox, `{"metadata":{"labels":{"others":"stay"}}}`))
	f.tenant("box", "quota: boxes", onBoth, members, fmt.Sprintf(spaces, false, "from: tenant"))
	f.awaitAccess(f.spoke, "vera", "list", "pods", "box-cy-sandbox", true)
	testbed.Eventually(t, func() error {
		if sandbox = namespace(sandbox.Name); f.exists(f.spoke, sandbox) && sandbox.Labels["old"] == "" {
			return nil
		}
		return fmt.Errorf("the labels are %v", sandbox.Labels)
	})
	l := sandbox.Labels
	if got := fmt.Sprint([]string{l["from"], l["all"], l["of"], l["others"], sandbox.Annotations["user"]}); got != "[tenant yes dev1-example stay dev1@example.org]" {
		t.Errorf("the sandbox's metadata is %s", got)
	}
	group := &unstructured.Unstructured{}
	group.SetGroupVersionKind(tenancy.GroupKind)
	group.SetName(tenancy.Owner.GroupName("box"))
	await(f, f.spoke, group, func() string { return fmt.Sprint(group.Object["users"], group.GetLabels()["role"]) }, "[dev1@example.org]reader")
}

func TestHibernationRestoresExactReplicas(t *testing.T) {
	f := newFleet(t)
	f.quota("night", "")
	const spec = "quota: night, " + onRemote + ", namespaces: {withTenantPrefix: [app, live], metadata: {specific: [{namespaces: [owl-live], annotations: {hibernation.stakater.com/exclude: 'true'}}]}}"
	owl := f.tenant("owl", spec)
	f.awaitReady(owl)
	f.spoke.Apply(t, deployment, "Deployment", "owl-app", 3)
	f.spoke.Apply(t, deployment, "StatefulSet", "owl-app", 2)
	f.spoke.Apply(t, deployment, "Deployment", "owl-live", 1)
	awaitReplicas := func(web, db int32) {
		t.Helper()
		d, s, live := &appsv1.Deployment{ObjectMeta: in("owl-app", "web")}, &appsv1.StatefulSet{ObjectMeta: in("owl-app", "web")}, &appsv1.Deployment{ObjectMeta: in("owl-live", "web")}
		await(f, f.spoke, d, func() int32 { return *d.Spec.Replicas }, web)
		await(f, f.spoke, s, func() int32 { return *s.Spec.Replicas }, db)
		await(f, f.spoke, live, func() int32 { return *live.Spec.Replicas }, 1)
	}
	schedule := func(sleptAgo, wokeAgo time.Duration) string {
		daily := func(ago time.Duration) string { return time.Now().UTC().Add(-ago).Format("4 15 * * *") }
		return fmt.Sprintf("hibernation: {sleepSchedule: '%s', wakeSchedule: '%s'}", daily(sleptAgo), daily(wokeAgo))
	}
	f.tenant("owl", spec, schedule(time.Hour, 2*time.Hour))
	awaitReplicas(0, 0)
	await(f, f.hub, owl, func() bool { return owl.Status.Sleeping }, true)
	f.stopAgent[remote]()
	f.startAgent(remote, f.spoke)
	f.tenant("owl", spec, schedule(2*time.Hour, time.Hour))
	awaitReplicas(3, 2)

	// A namespace that leaves is not left asleep.
	f.tenant("owl", spec, schedule(time.Hour, 2*time.Hour))
	awaitReplicas(0, 0)
	f.remove(owl)
	awaitReplicas(3, 2)
}

func TestAccountsLabelledForVaultAreReported(t *testing.T) {
	f := newFleet(t)
	f.configure(" {integrations: {vault: {enabled: true}}}")
	f.quota("vaulted", "")
	f.awaitReady(f.tenant("vaulted", "quota: vaulted", onRemote, "namespaces: {withTenantPrefix: [app]}"))
	f.spoke.Apply(t, `{apiVersion: v1, kind: ServiceAccount, metadata: {name: reader, namespace: vaulted-app, labels: {stakater.com/vault-access: "true"}}}`)
	report := &axlev1.ClusterReport{ObjectMeta: in(remote, axlev1.ClusterReportName)}
	await(f, f.hub, report, func() (accounts []string) {
		for _, tenant := range report.Tenants {
			for _, namespace := range tenant.Namespaces {
				accounts = append(accounts, namespace.VaultAccounts...)
			}
		}
		return accounts
	}, []string{"reader"})
}
