package registration_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/kube"
)

const (
	editClusters = `{apiGroups: [cluster.open-cluster-management.io], resources: [managedclusters, managedclustersets, managedclustersetbindings], verbs: ["*"]}`
	workManifest = `
apiVersion: work.open-cluster-management.io/v1
kind: ManifestWork
metadata: {name: %s, namespace: %s, finalizers: [cluster.open-cluster-management.io/manifest-work-cleanup]}
spec: {workload: {manifests: [{apiVersion: v1, kind: ConfigMap, metadata: {name: app, namespace: default}}]}}`
)

func (h *hub) user(t *testing.T, name, rules string) client.Client {
	h.Apply(t, `
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: %[1]s}, rules: [%[2]s]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: %[1]s}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: %[1]s}
subjects: [{kind: User, name: %[1]s}]`, name, rules)
	return client.NewDryRunClient(h.As(t, name))
}

func TestAUserNeedsThePermissionThatTheRefusalNames(t *testing.T) {
	h := startHub(t)
	h.admit(t, "guarded")
	editor := h.user(t, "editor", editClusters)
	entitled := h.user(t, "entitled", editClusters+`,
  {apiGroups: [register.open-cluster-management.io], resources: [managedclusters/accept], verbs: [update]},
  {apiGroups: [cluster.open-cluster-management.io], resources: [managedclusters/status], verbs: [update]},
  {apiGroups: [rbac.authorization.k8s.io], resources: [clusterroles], verbs: [escalate]},
  {apiGroups: [cluster.open-cluster-management.io], resources: [managedclustersets/join, managedclustersets/bind], resourceNames: [default, global, prod], verbs: [create]}`)
	create := func(version, text string) func(client.Client) error {
		return func(c client.Client) error {
			return c.Create(t.Context(), testbed.Parse(t, "{apiVersion: cluster.open-cluster-management.io/%s, %s}", version, text)[0])
		}
	}
	edit := func(patch string) func(client.Client) error {
		return func(c client.Client) error { return c.Patch(t.Context(), named("guarded"), merge("%s", patch)) }
	}
	for refusal, attempt := range map[string]func(client.Client) error{
		"needs update on managedclusters/accept":                       create("v1", `kind: ManagedCluster, metadata: {name: mine}, spec: {hubAcceptsClient: true}`),
		"hubAcceptsClient: changing it needs":                          edit(`{"spec":{"hubAcceptsClient":false}}`),
		"joining set prod needs create on managedclustersets/join":     create("v1", `kind: ManagedCluster, metadata: {name: mine, labels: {cluster.open-cluster-management.io/clusterset: prod}}, spec: {}`),
		"leaving set default needs create on managedclustersets/join":  edit(`{"metadata":{"labels":{"cluster.open-cluster-management.io/clusterset":null}}}`),
		"binding set prod needs create on managedclustersets/bind":     create("v1beta2", `kind: ManagedClusterSetBinding, metadata: {name: prod, namespace: default}, spec: {clusterSet: prod}`),
		"needs create on managedclustersets/bind for set global":       create("v1beta2", `kind: ManagedClusterSet, metadata: {name: all}, spec: {clusterSelector: {selectorType: LabelSelector, labelSelector: {}}}`),
		"needs escalate on clusterroles":                               edit(`{"metadata":{"labels":{"local-cluster":"true"}}}`),
		"agent-pod or agent-registry needs update on managedclusters/": edit(`{"metadata":{"annotations":{"axlefleet.io/agent-registry":"mirror"}}}`),
		"leave timeAdded out":                                          edit(`{"spec":{"taints":[{"key":"a","effect":"NoSelect","timeAdded":"2020-01-01T00:00:00Z"}]}}`),
	} {
		awaitRefusal(t, refusal, func() error { return attempt(editor) })
		testbed.Eventually(t, func() error { return attempt(entitled) })
	}
	for refusal, attempt := range map[string]func(client.Client) error{
		"also a namespace's":            create("v1", `kind: ManagedCluster, metadata: {name: a.b}, spec: {}`),
		"kube-system is reserved":       create("v1", `kind: ManagedCluster, metadata: {name: kube-system}, spec: {}`),
		"managed-clusters is reserved":  create("v1", `kind: ManagedCluster, metadata: {name: managed-clusters}, spec: {}`),
		"must be an https URL":          edit(`{"spec":{"managedClusterClientConfigs":[{"url":"http://api.example"}]}}`),
		"must not be negative":          edit(`{"spec":{"leaseDurationSeconds":-1}}`),
		"must equal the binding's name": create("v1beta2", `kind: ManagedClusterSetBinding, metadata: {name: prod, namespace: default}, spec: {clusterSet: global}`),
	} {
		awaitRefusal(t, refusal, func() error { return attempt(entitled) })
	}
	testbed.Must(t, edit(`{"metadata":{"labels":{"region":"eu"}},"spec":{"taints":[{"key":"a","effect":"NoSelect","timeAdded":null}]}}`)(editor))
	testbed.Must(t, create("v1beta2", `kind: ManagedClusterSet, metadata: {name: mine}, spec: {}`)(editor))

	token, err := kube.NewClient(h.sharedToken(t, "shared"))
	testbed.Must(t, err)
	awaitRefusal(t, "a bootstrap token may propose", func() error {
		return create("v1", `kind: ManagedCluster, metadata: {name: mine, labels: {env: prod}}, spec: {}`)(token)
	})
}

func TestAnAgentChangesOnlyWhatIsItsOwn(t *testing.T) {
	h := startHub(t)
	cluster, a := h.join(t, "bounded")
	h.patch(t, cluster, `{"metadata":{"annotations":{"owner":"ops"}},"spec":{"taints":[{"key":"gpu","effect":"NoSelect"}]}}`)
	h.awaitTaints(t, cluster, "gpu")
	own := client.NewDryRunClient(a.client(t, h))
	type change = func(*clusterv1.ManagedCluster)
	attempt := func(edit change) error {
		return retry.RetryOnConflict(retry.DefaultBackoff, func() error {
			h.await(t, cluster, nil)
			before := len(cluster.Status.Conditions)
			if edit(cluster); len(cluster.Status.Conditions) != before {
				return own.Status().Update(t.Context(), cluster)
			}
			return own.Update(t.Context(), cluster)
		})
	}
	for refusal, edit := range map[string]change{
		"may not change its cluster's labels": func(c *clusterv1.ManagedCluster) { c.Labels["env"] = "prod" },
		"finalizers":                          func(c *clusterv1.ManagedCluster) { c.Finalizers = nil },
		"may not change its cluster's taints": func(c *clusterv1.ManagedCluster) { c.Spec.Taints = nil },
		"lease duration":                      func(c *clusterv1.ManagedCluster) { c.Spec.LeaseDurationSeconds = 1 << 30 },
		"may change only the annotations":     func(c *clusterv1.ManagedCluster) { delete(c.Annotations, "owner") },
		"managedclusters/accept":              func(c *clusterv1.ManagedCluster) { c.Spec.HubAcceptsClient = false },
		"may not change the conditions":       func(c *clusterv1.ManagedCluster) { meta.RemoveStatusCondition(&c.Status.Conditions, accepted) },
	} {
		awaitRefusal(t, refusal, func() error { return attempt(edit) })
	}
	if err := attempt(func(c *clusterv1.ManagedCluster) { c.Labels["cluster.open-cluster-management.io/clusterset"] = "prod" }); !apierrors.IsForbidden(err) {
		t.Errorf("changing its set: %v", err)
	}
	testbed.Must(t, attempt(func(c *clusterv1.ManagedCluster) {
		c.Annotations["agent.open-cluster-management.io/site"] = "berlin"
		c.Spec.ManagedClusterClientConfigs = []clusterv1.ClientConfig{{URL: "https://api.example"}}
	}))
}

func TestAnAgentReadsOnlyWhatIsItsOwn(t *testing.T) {
	h := startHub(t)
	_, a := h.join(t, "curious")
	h.admit(t, "neighbour")
	own, ctx := a.client(t, h), t.Context()
	for what, err := range map[string]error{
		"another cluster":      own.Get(ctx, client.ObjectKey{Name: "neighbour"}, named("")),
		"all clusters":         own.List(ctx, &clusterv1.ManagedClusterList{}),
		"another's works":      own.List(ctx, &workv1.ManifestWorkList{}, client.InNamespace("neighbour")),
		"making work":          own.Create(ctx, testbed.Parse(t, workManifest, "mine", "curious")[0]),
		"its import Secret":    own.Get(ctx, client.ObjectKey{Namespace: "curious", Name: "curious-import"}, &corev1.Secret{}),
		"the list of Payloads": own.List(ctx, &axlev1.PayloadList{}),
	} {
		if !apierrors.IsForbidden(err) {
			t.Errorf("%s: %v", what, err)
		}
	}
	testbed.Must(t, own.List(ctx, &clusterv1.ManagedClusterList{}, client.MatchingFields{metav1.ObjectNameField: "curious"}))
	testbed.Must(t, own.List(ctx, &workv1.ManifestWorkList{}, client.InNamespace("curious")))
	testbed.Must(t, client.IgnoreNotFound(own.Get(ctx, client.ObjectKey{Name: "absent"}, &axlev1.Payload{})))
}

func TestADeniedClusterGetsNothingFurtherAndKeepsItsWork(t *testing.T) {
	h := startHub(t)
	cluster, a := h.join(t, "denied")
	running := h.Apply(t, workManifest, "running", "denied")[0]
	// As the original hub left it.
	inherited := h.Apply(t, `
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: open-cluster-management:managedcluster:denied:work
  namespace: denied
  labels: {open-cluster-management.io/cluster-name: denied}
  finalizers: [cluster.open-cluster-management.io/manifest-work-cleanup]
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "axle:agent"}
subjects: [{kind: Group, name: "system:open-cluster-management:denied"}]`)[0]
	own := a.client(t, h)
	list := func(c client.Reader) error {
		return c.List(t.Context(), &workv1.ManifestWorkList{}, client.InNamespace("denied"))
	}
	send := func() error {
		return h.Client.Create(t.Context(), testbed.Parse(t, workManifest, "new", "denied")[0], client.DryRunAll)
	}

	h.patch(t, cluster, `{"spec":{"hubAcceptsClient":false}}`)
	h.AwaitCondition(t, cluster, accepted, "False", "HubClusterAdminDenied")
	h.AwaitGone(t, inherited)
	awaitRefusal(t, "forbidden", func() error { return list(own) })
	awaitRefusal(t, "forbidden", func() error { return own.Get(t.Context(), client.ObjectKey{Name: "absent"}, &axlev1.Payload{}) })
	awaitRefusal(t, "is denied and gets no new work", send)
	h.await(t, running, func() bool { return running.GetDeletionTimestamp() == nil })

	h.patch(t, cluster, `{"spec":{"hubAcceptsClient":true}}`)
	work, err := kube.NewClient(a.connection.Load())
	testbed.Must(t, err)
	testbed.Eventually(t, func() error { return list(work) })
	testbed.Eventually(t, send)
}
