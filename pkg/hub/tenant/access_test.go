package tenant_test

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	storagev1 "k8s.io/api/storage/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenantv1beta3 "github.com/axlefleet/axle/apis/tenantoperator/v1beta3"
	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/tenancy"
)

const team = "accessControl: {owners: {users: [olga]}, editors: {users: [ed], groups: [devs]}, viewers: {users: [vera]}}"

func TestEachKindOfMemberMayDoItsPartAndNoMore(t *testing.T) {
	f := newFleet(t)
	f.configure(`
  accessControl:
    privileged: {namespaces: ["^infra-"], users: ["", "(", "x*"]}
    namespaceAccessPolicy: {deny: {privilegedNamespaces: {users: [dan]}}}
    rbac: {tenantRoles: {custom: [{labelSelector: {matchLabels: {stage: prod}}, editor: {clusterRoles: [view]}}]}}
  tenantPolicies: {network: {disableIntraTenantNetworking: true}}`)
	f.quota("roomy", `resourcequota: {hard: {pods: "100"}}, limitrange: {limits: [{type: Container, defaultRequest: {cpu: 10m}}]}`)
	spaces := "namespaces: {withTenantPrefix: [dev, prod], metadata: {common: {labels: {cost: c1}}, specific: [{namespaces: [red-prod], labels: {stage: prod}}]}}"
	red := f.tenant("red", "quota: roomy", onBoth, team, spaces)
	blue := f.tenant("blue", "quota: roomy", onBoth, "accessControl: {owners: {users: [bob]}}", "namespaces: {withTenantPrefix: [dev]}")
	f.awaitReady(red, blue)

	for _, cluster := range []*testbed.Cluster{f.hub, f.spoke} {
		for _, c := range []struct {
			user, verb, resource, namespace string
			want                            bool
		}{
			{"olga", "create", "rolebindings.rbac.authorization.k8s.io", "red-dev", true},
			{"olga", "create", "namespaces", "", true},
			{"ed", "create", "deployments.apps", "red-dev", true},
			{"someone devs", "create", "deployments.apps", "red-dev", true},
			{"vera", "list", "pods", "red-dev", true},
			{"ed", "list", "pods", "red-prod", true},
			{"ed", "create", "deployments.apps", "red-prod", false},
			{"ed", "create", "rolebindings.rbac.authorization.k8s.io", "red-dev", false},
			{"ed", "create", "namespaces", "", false},
			{"vera", "create", "pods", "red-dev", false},
			{"vera", "get", "secrets", "red-dev", false},
			{"olga", "update", "resourcequotas", "red-dev", false},
			{"olga", "list", "namespaces", "", false},
			{"olga", "delete", "namespaces", "", false},
			{"olga", "list", "pods", "blue-dev", false},
			{"bob", "list", "pods", "red-dev", false},
			{"outsider", "list", "pods", "red-dev", false},
		} {
			f.awaitAccess(cluster, c.user, c.verb, c.resource, c.namespace, c.want)
		}
	}
	checkOwnersNamespaces(f)
	checkOwnersEdits(f)
	checkAdministrators(f)

	// An owner's own namespace is furnished, and reported, with the hub away.
	f.stopHub()
	own := namespace("lab")
	own.Labels = map[string]string{tenantv1beta3.TenantLabel: "red"}
	testbed.Must(t, f.spoke.As(t, "olga").Create(t.Context(), own))
	f.awaitAccess(f.spoke, "ed", "create", "pods", "lab", true)
	await(f, f.spoke, own, func() string { return own.Labels["cost"] }, "c1")
	if !f.exists(f.spoke, &corev1.ResourceQuota{ObjectMeta: in("lab", "red")}) || !f.exists(f.spoke, &corev1.LimitRange{ObjectMeta: in("lab", "red")}) {
		t.Error("members were let in before the limits were there")
	}
	f.startHub()
	await(f, f.hub, red, func() []string { return red.Status.DeployedNamespaces }, []string{"lab", "red-dev", "red-prod"})

	// A change of members rewrites only their bindings.
	before := bindingVersions(f, "red-dev")
	f.tenant("red", "quota: roomy", onBoth, "accessControl: {owners: {users: [olga]}, editors: {groups: [devs]}, viewers: {users: [vera]}}", spaces)
	f.awaitAccess(f.spoke, "ed", "list", "pods", "red-dev", false)
	f.awaitAccess(f.spoke, "ed", "list", "pods", "lab", false)
	f.awaitReady(red)
	for name, version := range bindingVersions(f, "red-dev") {
		if changed := version != before[name]; changed != (name == "axle:tenant:red:edit:edit") {
			t.Errorf("RoleBinding %s: changed is %v", name, changed)
		}
	}
	// Drift is repaired.
	binding := &rbacv1.RoleBinding{ObjectMeta: in("red-dev", "axle:tenant:red:view:view")}
	testbed.Must(t, f.spoke.Client.Delete(t.Context(), binding))
	await(f, f.spoke, binding, func() string { return binding.Subjects[0].Name }, "vera")

	f.spoke.Settle(t, func() {
		f.hub.Settle(t, func() {
			f.stop()
			f.start()
		})
	})
}

func bindingVersions(f *fleet, namespace string) map[string]string {
	var bindings rbacv1.RoleBindingList
	testbed.Must(f, f.spoke.Client.List(f.Context(), &bindings, client.InNamespace(namespace)))
	versions := map[string]string{}
	for _, binding := range bindings.Items {
		versions[binding.Name] = binding.ResourceVersion
	}
	return versions
}

func namespaceWith(name, labels string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: Namespace, metadata: {name: %s, labels: {%s}}}", name, labels)
}

func checkOwnersNamespaces(f *fleet) {
	olga := f.spoke.As(f, "olga")
	for _, c := range [][3]string{
		{"anything", "stakater.com/tenant: red", ""},
		{"anything", "", "a tenant that you own"},
		{"anything", "stakater.com/tenant: blue", "a tenant that you own"},
		{"kube-mine", "stakater.com/tenant: red", "cannot be a tenant's"},
		{"infra-mine", "stakater.com/tenant: red", "cannot be a tenant's"},
		{"anything", "stakater.com/tenant: red, stage: prod", "may set or change stage"},
		{"anything", "stakater.com/tenant: red, pod-security.kubernetes.io/enforce: privileged", "may set or change pod-security"},
	} {
		f.try(olga, namespaceWith(c[0], c[1]), c[2])
	}
	binding := `{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: b, namespace: red-dev}, roleRef: {kind: ClusterRole, name: view}, subjects: [{kind: %s, name: x}]}`
	f.try(olga, fmt.Sprintf(binding, "ServiceAccount"), "")
	f.try(olga, fmt.Sprintf(binding, "User"), "only ServiceAccounts")
	f.try(olga, fmt.Sprintf(binding, "Group"), "only ServiceAccounts")
}

func checkOwnersEdits(f *fleet) {
	olga := client.NewDryRunClient(f.spoke.As(f, "olga"))
	for _, c := range [][3]string{
		{"red-dev", `{"labels":{"mine":"x"}}`, ""},
		{"red-dev", `{"labels":{"cost":"free"}}`, "may set or change cost"},
		{"red-dev", `{"labels":{"stakater.com/tenant":null}}`, "may change the label"},
		{"red-dev", `{"labels":{"stakater.com/tenant":"blue"}}`, "may change the label"},
		{"red-dev", `{"annotations":{"tenancy.axlefleet.io/labels":null}}`, "may set or change tenancy"},
		{"red-dev", `{"ownerReferences":[{"apiVersion":"v1","kind":"Node","name":"none","uid":"1"}]}`, "ownerReferences"},
		{"blue-dev", `{"labels":{"stakater.com/tenant":"red"}}`, "forbidden"},
		{"default", `{"labels":{"stakater.com/tenant":"red"}}`, "forbidden"},
	} {
		if err := answered(f.patch(olga, namespace(c[0]), `{"metadata":`+c[1]+`}`), c[2]); err != nil {
			f.Errorf("patching %s with %s: %v", c[0], c[1], err)
		}
	}
	for _, obj := range []client.Object{
		&networkingv1.NetworkPolicy{ObjectMeta: in("red-dev", "disable-intra-tenant-networking-red")},
		&rbacv1.RoleBinding{ObjectMeta: in("red-dev", "axle:tenant:red:view:view")},
	} {
		testbed.Must(f, answered(olga.Delete(f.Context(), obj), "change that on the hub"))
		testbed.Must(f, answered(f.patch(olga, obj, `{"metadata":{"labels":null}}`), "change that on the hub"))
	}
}

func checkAdministrators(f *fleet) {
	f.spoke.Apply(f, `
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: dan}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: User, name: dan}]`)
	dan := f.spoke.As(f, "dan")
	f.try(dan, namespaceWith("plain", ""), "")
	f.try(dan, namespaceWith("plain", "stakater.com/tenant: blue"), "")
	f.try(dan, namespaceWith("infra-new", ""), "namespaceAccessPolicy")
	f.try(f.spoke.Client, namespaceWith("infra-new", ""), "")
	testbed.Must(f, answered(f.patch(f.spoke.Client, namespace("default"), `{"metadata":{"labels":{"stakater.com/tenant":"red"}}}`), "cannot be a tenant's"))
}

func TestGuardrailsHoldWithAxleDown(t *testing.T) {
	f := newFleet(t)
	f.configure(`
  accessControl: {privileged: {users: ["^root-\"'$"], serviceAccounts: ["^system:serviceaccount:ci:"], groups: [admins]}}
  tenantPolicies: {network: {disableHostPorts: true, disableNodePortServices: true}}`)
	f.spoke.Apply(t, `
{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: low}, value: 1}
---
{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 2}
---
{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: slow}, provisioner: example.com/none}
---
{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: fast}, provisioner: example.com/none}`)
	f.quota("open", "")
	strict := f.tenant("strict", "quota: open", onRemote, "namespaces: {withTenantPrefix: [app]}",
		`accessControl: {editors: {users: [ed, "root-\"'", "system:serviceaccount:ci:bot"]}}`,
		`storageClasses: {allowed: [slow]}, ingressClasses: {allowed: [inner]}, podPriorityClasses: {allowed: [low, ""]}`,
		`imageRegistries: {allowed: [registry.example.com]}, serviceAccounts: {denied: [builder]}`,
		`hostValidationConfig: {allowed: [a.example.com, "*.w.example.com"], allowedRegex: '^[a-z]+\.apps\.example\.com$', denyWildcards: true}`)
	f.awaitReady(strict)
	await(f, f.hub, strict, func() [][]tenantv1beta3.Named {
		return [][]tenantv1beta3.Named{strict.Status.StorageClasses.Available, strict.Status.PodPriorityClasses.Available}
	}, [][]tenantv1beta3.Named{{{Name: "slow"}}, {{Name: "low"}}})

	object := func(apiVersion, kind, spec string) string {
		return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: x, namespace: strict-app}, spec: {%s}}", apiVersion, kind, spec)
	}
	image := func(image string) string { return "containers: [{name: c, image: '" + image + "'}]" }
	good := image("registry.example.com/app:1")
	template := func(spec string) string { return "template: {metadata: {labels: {a: b}}, spec: {" + spec + "}}" }
	pod := func(spec string) string { return object("v1", "Pod", spec) }
	deployment := func(spec string) string {
		return object("apps/v1", "Deployment", "selector: {matchLabels: {a: b}}, "+template(spec))
	}
	claim := func(spec string) string {
		return object("v1", "PersistentVolumeClaim", "accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, "+spec)
	}
	ingress := func(spec string) string { return object("networking.k8s.io/v1", "Ingress", spec) }
	ed := f.spoke.As(t, "ed")
	f.try(f.spoke.As(t, "root-\"'"), pod(image("nginx")), "")
	f.stop()

	for _, c := range [][2]string{
		{pod(good), ""},
		{pod(image("nginx")), "image nginx: tenant strict may use only the registries registry.example.com"},
		{pod(image("registry.example.com.other.example/app")), "registries"},
		{pod(good + ", initContainers: [{name: i, image: busybox}]"), "image busybox"},
		{deployment(good), ""},
		{deployment(image("nginx")), "registries"},
		{object("batch/v1", "CronJob", "schedule: '* * * * *', jobTemplate: {spec: {"+template("restartPolicy: Never, "+image("nginx"))+"}}"), "registries"},
		{pod(good + ", priorityClassName: low"), ""},
		{pod(good + ", priorityClassName: high"), "priorityClassName"},
		{deployment(good + ", serviceAccountName: builder"), "may not run pods as builder"},
		{pod("containers: [{name: c, image: registry.example.com/a, ports: [{containerPort: 80, hostPort: 80}]}]"), "hostPort"},
		{claim("storageClassName: slow"), ""},
		{claim(""), ""},
		{claim("storageClassName: fast"), "storageClassName"},
		{claim("volumeName: some"), "storageClassName"},
		{object("v1", "Service", "ports: [{port: 80}]"), ""},
		{object("v1", "Service", "type: NodePort, ports: [{port: 80}]"), "NodePort"},
		{ingress("ingressClassName: inner, rules: [{host: a.example.com}, {host: shop.apps.example.com}]"), ""},
		{ingress("rules: [{host: a.example.com}]"), "ingressClassName"},
		{ingress("ingressClassName: inner, rules: [{host: b.example.com}]"), "may use only the hosts"},
		{ingress("ingressClassName: inner, rules: [{host: a.example.com}], tls: [{hosts: [b.example.com]}]"), "may use only the hosts"},
		{ingress("ingressClassName: inner, rules: [{host: '*.w.example.com'}]"), "wildcard"},
	} {
		f.try(ed, c[0], c[1])
	}
	f.try(f.spoke.Client, object("route.openshift.io/v1", "Route", "host: a.example.com"), "")
	f.try(f.spoke.Client, object("route.openshift.io/v1", "Route", "host: b.example.com"), "may use only the hosts")
	f.try(f.spoke.As(t, "system:serviceaccount:ci:bot"), pod(image("nginx")), "")
	f.try(f.spoke.As(t, "ed", "admins"), pod(image("nginx")), "")

	testbed.Must(t, ed.Get(t.Context(), client.ObjectKey{Name: "slow"}, &storagev1.StorageClass{}))
	testbed.Must(t, answered(ed.Get(t.Context(), client.ObjectKey{Name: "fast"}, &storagev1.StorageClass{}), "forbidden"))
}

func TestWritingOnTheHubGainsNoReach(t *testing.T) {
	f := &fleet{TB: t, hub: hub(t)}
	f.hub.Namespace(t, "team")
	f.hub.Apply(t, `
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: writer}
rules: [{apiGroups: [tenantoperator.stakater.com, axlefleet.io], resources: [tenants, managednamespaces, integrationconfigs], verbs: [create]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: writer}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: writer}
subjects: [{kind: User, name: writer}]`)
	writer := f.hub.As(t, "writer")
	for _, c := range [][2]string{
		{`{apiVersion: axlefleet.io/v1alpha1, kind: ManagedNamespace, metadata: {name: x}}`, ""},
		{`{apiVersion: axlefleet.io/v1alpha1, kind: ManagedNamespace, metadata: {name: x}, spec: {propagationPolicy: {}}}`, "managedclustersets/bind"},
		{`{apiVersion: tenantoperator.stakater.com/v1beta3, kind: Tenant, metadata: {name: x}, spec: {quota: q}}`, ""},
		{`{apiVersion: tenantoperator.stakater.com/v1beta3, kind: Tenant, metadata: {name: x}, spec: {quota: q, ` + onBoth + `}}`, "using a Placement"},
		{`{apiVersion: tenantoperator.stakater.com/v1beta1, kind: IntegrationConfig, metadata: {name: x, namespace: team}}`, "every tenant"},
	} {
		f.try(writer, c[0], c[1])
	}
}

func TestTheAPIServerTakesTheGuardrails(t *testing.T) {
	policies, err := tenancy.Guard{RoleLabels: []string{"a\"\n{{ b }}"}}.Policies()
	testbed.Must(t, err)
	for _, policy := range policies {
		policy.SetName("trial-" + policy.GetName())
		if err := hub(t).Client.Create(t.Context(), policy, client.DryRunAll); err != nil {
			t.Error(err)
		}
	}
}
