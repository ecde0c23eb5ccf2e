package subscription_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appsv1 "github.com/axlefleet/axle/apis/apps/v1"
	reportv1 "github.com/axlefleet/axle/apis/apps/v1alpha1"
	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/kube"
)

// newAdmission has a hub with no controllers, and a user who may write the apps kinds in the test's namespace and no more.
func newAdmission(t *testing.T) (*fleet, client.Client) {
	t.Helper()
	f := &fleet{T: t, hub: hub(t), namespace: "team-" + rand.String(8)}
	f.hub.Namespace(t, f.namespace)
	f.hub.Apply(t, `
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {namespace: %[1]s, name: writer}
rules:
  - {apiGroups: [apps.open-cluster-management.io], resources: ["*"], verbs: ["*"]}
  - {apiGroups: [""], resources: [secrets, configmaps], resourceNames: [own], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {namespace: %[1]s, name: writer}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: writer}
subjects: [{kind: User, name: writer}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: subscription-admins}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "open-cluster-management:subscription-admin"}
subjects: [{kind: Group, name: subscription-admins}]`, f.namespace)
	f.Cleanup(f.unsubscribeAll)
	return f, f.hub.As(t, "writer")
}

// awaitAnswer polls, since roles and policies take a moment to load. An empty refusal means that the write must pass.
func awaitAnswer(t *testing.T, refusal string, write func() error) {
	t.Helper()
	testbed.Eventually(t, func() error {
		switch err := write(); {
		case refusal == "":
			return err
		case apierrors.IsForbidden(err) && strings.Contains(err.Error(), refusal):
			return nil
		default:
			return fmt.Errorf("got %v, want a refusal with %q", fmt.Sprint(err), refusal)
		}
	})
}

const viaPlacement = "channel: own, placement: {placementRef: {kind: Placement, name: p}}"

func TestAdmissionChecksTheWriterAgainstWhatAnObjectNames(t *testing.T) {
	f, writer := newAdmission(t)
	const git, bind = "type: Git, pathname: unused", "managedclustersets/bind"
	namespaces := "type: Namespace, pathname: " + f.namespace
	for _, c := range []struct{ kind, metadata, spec, refusal string }{
		{"Channel", "", git + ", secretRef: {name: other}", "you may not get Secret"},
		{"Channel", "", git + ", configMapRef: {name: other}", "you may not get ConfigMap"},
		{"Channel", "annotations: {apps/webhook-secret: other}", git, "you may not get Secret"},
		{"Channel", "annotations: {apps/webhook-secret: own}", git + ", secretRef: {name: own}, configMapRef: {name: own}", ""},
		{"Channel", "", "type: namespace, pathname: default", "list Deployables"},
		{"Channel", "", `type: Namespace, pathname: ""`, "list Deployables"},
		{"Channel", "", namespaces + ", sourceNamespaces: [" + f.namespace + ", default]", "list Deployables"},
		{"Channel", "", namespaces + ", sourceNamespaces: [a, b, c, d, e, f, g, h, i, j]", "more than 9"},
		{"Channel", "", namespaces, ""},
		{"Subscription", "", viaPlacement, ""},
		{"Subscription", "", "channel: default/other", "spec.channel: you may not get Channel default/other"},
		{"Subscription", "", "channel: own, secondaryChannel: default/other", "spec.secondaryChannel"},
		{"Subscription", "", "channel: own, placement: {local: true}", bind},
		{"Subscription", "", "channel: own, placement: {clusters: [{name: a}]}", bind},
		{"Subscription", "", "channel: own, placement: {clusterSelector: {}}", bind},
		{"Subscription", "", "channel: own, placement: {placementRef: {name: rule}}", bind},
		{"Subscription", "", viaPlacement + ", hooksecretref: {name: own}", "create AnsibleJobs"},
		{"Subscription", "", viaPlacement + ", packageFilter: {filterRef: {name: other}}", "you may not get ConfigMap"},
		{"Subscription", "annotations: {" + asAdmin + "}", viaPlacement, "subscription-admin"},
		{"PlacementRule", "", "", bind},
	} {
		t.Run(c.kind+" "+c.metadata+c.spec, func(t *testing.T) {
			awaitAnswer(t, c.refusal, func() error {
				return writer.Create(t.Context(), testbed.Parse(t, f.manifest(c.kind, "new", c.metadata, c.spec))[0], client.DryRunAll)
			})
		})
	}

	// Pointing someone else's Channel at another server would send that server their Secret.
	channel := f.apply("Channel", "theirs", "", git+", secretRef: {name: other}")
	awaitAnswer(t, "you may not get Secret", dryPatch(t, writer, channel, `{"spec": {"pathname": "another"}}`))
	awaitAnswer(t, "", dryPatch(t, writer, channel, `{"metadata": {"labels": {"team": "a"}}}`))
}

func dryPatch(t *testing.T, as client.Client, obj *unstructured.Unstructured, patch string) func() error {
	return func() error {
		return as.Patch(t.Context(), obj.DeepCopy(), client.RawPatch(types.MergePatchType, []byte(patch)), client.DryRunAll)
	}
}

func TestOnlyAdminsCarryTheMark(t *testing.T) {
	f, writer := newAdmission(t)
	admin := f.hub.As(t, "someone", "subscription-admins")
	marked := func(obj client.Object) bool { return obj.GetAnnotations()[appsv1.AnnotationClusterAdmin] == "true" }
	fresh := func(name, spec string) *unstructured.Unstructured {
		return testbed.Parse(t, f.manifest("Subscription", name, "", spec))[0]
	}
	const everywhere = "channel: default/any, placement: {local: true}"
	testbed.Eventually(t, func() error {
		sub := fresh("admins", everywhere)
		if err := admin.Create(t.Context(), sub, client.DryRunAll); err != nil || marked(sub) {
			return err
		}
		return errors.New("an admin's Subscription is not marked")
	})

	theirs, own := fresh("admins", viaPlacement), fresh("writers", viaPlacement)
	testbed.Must(t, admin.Create(t.Context(), theirs))
	awaitAnswer(t, "", func() error { return writer.Create(t.Context(), own) })
	own.SetLabels(files{"edited": "by-an-admin"})
	testbed.Must(t, admin.Update(t.Context(), own))
	theirs.SetAnnotations(nil)
	testbed.Must(t, admin.Update(t.Context(), theirs))
	if marked(own) || !marked(theirs) {
		t.Errorf("after an admin's edit, the writer's has %v and the admin's %v", own.GetAnnotations(), theirs.GetAnnotations())
	}

	for patch, refusal := range map[string]string{
		`{"spec": {"name": "other"}}`: "subscription-admin",
		`{"metadata": {"annotations": {"` + appsv1.AnnotationGitBranch + `": "mine"}}}`:  "subscription-admin",
		`{"metadata": {"labels": {"lands": "on-every-object"}}}`:                         "subscription-admin",
		`{"metadata": {"labels": {"subscription-pause": "true"}}}`:                       "",
		`{"metadata": {"annotations": {"` + appsv1.AnnotationClusterAdmin + `": null}}}`: "",
	} {
		awaitAnswer(t, refusal, dryPatch(t, writer, theirs, patch))
	}
}

func TestFieldsWithoutEffectDrawAWarning(t *testing.T) {
	f, _ := newAdmission(t)
	for text, want := range map[string]string{
		f.manifest("PlacementRule", "a", "", "policies: [{name: p}]"):                                                             "spec.policies",
		f.manifest("Deployable", "a", "", "template: {}, placement: {local: true}"):                                               "spec.placement",
		f.manifest("Channel", "a", "", "type: Git, pathname: unused, gates: {}"):                                                  "spec.gates",
		f.manifest("Channel", "a", "", "type: Git, pathname: unused, secretRef: {namespace: b}"):                                  "namespace of a reference",
		f.manifest("Subscription", "a", `annotations: {apps/skip-hub-validation: "true"}`, "channel: a"):                          "skip-hub-validation",
		f.manifest("Subscription", "a", "", viaPlacement):                                                                         "",
		"{apiVersion: app.k8s.io/v1beta1, kind: Application, metadata: {namespace: default, name: a}, spec: {addOwnerRef: true}}": "spec.addOwnerRef",
	} {
		testbed.Eventually(t, func() error {
			var warnings strings.Builder
			config := rest.CopyConfig(f.hub.Config)
			config.WarningHandler = rest.NewWarningWriter(&warnings, rest.WarningWriterOptions{})
			c, err := kube.NewClient(config)
			testbed.Must(t, err)
			testbed.Must(t, c.Create(t.Context(), testbed.Parse(t, text)[0], client.DryRunAll))
			if got := warnings.String(); !strings.Contains(got, want) || strings.Count(got, "Warning") != min(len(want), 1) {
				return fmt.Errorf("%s\ndrew %q, want %q", text, got, want)
			}
			return nil
		})
	}
}

func clusterRole(name string) string {
	return "apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nmetadata: {name: " + name + "}\n"
}

func TestOrdinarySubscriptionsStayInTheirNamespace(t *testing.T) {
	f := newFleet(t)
	content := files{
		"plain/a.yaml": configMap("a, namespace: "+f.namespace+"-other", "1"), "plain/role.yaml": clusterRole(f.namespace),
		"chart/templates/role.yaml": clusterRole(f.namespace),
	}
	maps.Copy(content, chart("chart/", "db", "1.0.0"))
	f.gitChannel(content)
	role := &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: f.namespace}}

	sub := f.subscribe("apps/git-path: chart", toRemote)
	f.hub.AwaitCondition(t, sub, appsv1.ConditionReady, "False", "ClusterRole", "limited to namespaced objects")
	f.awaitResults(f.named("web"), "cluster1=failed")
	packages := &reportv1.SubscriptionStatus{ObjectMeta: f.named("web")}
	awaitView(f, packages, true, func() bool {
		return slices.ContainsFunc(packages.Statuses.Packages, func(p reportv1.PackageStatus) bool {
			return p.Kind == "Release" && p.Phase == reportv1.PhaseFailed
		})
	})

	f.subscribe("apps/git-path: plain", toBoth+", overrides: [{clusterName: local-cluster, clusterOverrides: [{path: metadata.namespace, value: default}]}]")
	f.awaitResults(f.named("web"), "local-cluster=propagationFailed", "cluster1=failed")
	f.await(f.spoke, "a", "1")
	f.expect(f.hub, "default/a", "")

	f.subscribe("apps/git-path: plain", toRemote)
	f.hub.AwaitCondition(t, sub, appsv1.ConditionReady, "False", appsv1.ReasonRefused, "plain/role.yaml:1", "subscription-admin")
	f.awaitPackages(f.namespace+"=Failed", "a=Deployed")
	if err := f.spoke.Client.Get(t.Context(), client.ObjectKeyFromObject(role), role); !apierrors.IsNotFound(err) {
		t.Errorf("getting the ClusterRole: %v", err)
	}

	f.awaitReady(f.subscribe("apps/git-path: plain, "+asAdmin, toRemote))
	f.expect(f.spoke, f.namespace+"-other/a", "1")
	testbed.Must(t, f.spoke.Client.Get(t.Context(), client.ObjectKeyFromObject(role), role))
}

func TestOnlyAdminsEditWhatIsNotTheirs(t *testing.T) {
	f := newFleet(t)
	f.spoke.Namespace(t, f.namespace)
	for _, name := range []string{"edited", "taken"} {
		testbed.Must(t, f.spoke.Client.Create(t.Context(), &corev1.ConfigMap{ObjectMeta: f.named(name), Data: files{"value": "theirs"}}))
	}
	f.gitChannel(files{"a.yaml": configMap("edited", "ours"), "b.yaml": configMap("taken, annotations: {apps/reconcile-option: mergeAndOwn}", "ours")})
	sub := f.subscribe("", toRemote)
	f.awaitPackages("edited=Failed", "taken=Failed")
	awaitView(f, sub, appsv1.PhaseFailed, func() appsv1.SubscriptionPhase { return sub.Status.Statuses[remote].Packages["ConfigMap/taken"].Phase })
	f.expect(f.spoke, "taken", "theirs")

	f.awaitReady(f.subscribe(asAdmin, toRemote))
	f.unsubscribeAll()
	f.expect(f.spoke, "edited", "ours")
	f.expect(f.spoke, "taken", "")
}
