package integration_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenantv1alpha1 "github.com/axlefleet/axle/apis/tenantoperator/v1alpha1"
	tenantv1beta3 "github.com/axlefleet/axle/apis/tenantoperator/v1beta3"
	"github.com/axlefleet/axle/internal/testbed"
)

// installArgoCD installs Argo CD's own CRD. The server prunes what its schema lacks, and refuses what breaks it.
func (w *world) installArgoCD() {
	w.Install(w.t, testbed.Files(testbed.Shared(w.t, "crds", "tenants", "argoproj.io_appprojects.yaml")))
	w.Namespace(w.t, "argocd")
	w.t.Cleanup(func() {
		w.must(w.Client.DeleteAllOf(context.Background(), w.projectRef(""), client.InNamespace("argocd")))
	})
}

func (w *world) projectRef(name string) *unstructured.Unstructured {
	project := &unstructured.Unstructured{Object: object{"apiVersion": "argoproj.io/v1alpha1", "kind": "AppProject"}}
	project.SetNamespace("argocd")
	project.SetName(name)
	return project
}

// projectSpec is nil if there is no project.
func (w *world) projectSpec(name string) object {
	project := w.projectRef(name)
	err := w.Client.Get(w.t.Context(), client.ObjectKeyFromObject(project), project)
	if apierrors.IsNotFound(err) {
		return nil
	}
	w.must(err)
	return project.Object["spec"].(object)
}

func (w *world) extensions(name, spec string) client.Object {
	return w.Apply(w.t, `{apiVersion: tenantoperator.stakater.com/v1alpha1, kind: Extensions, metadata: {name: %s}, spec: {%s}}`, name, spec)[0]
}

// awaitExtensions waits for a text in "reason: message", at the current generation.
func (w *world) awaitExtensions(name, text string) *tenantv1alpha1.Extensions {
	w.t.Helper()
	e := &tenantv1alpha1.Extensions{}
	testbed.Eventually(w.t, func() error {
		w.must(w.Client.Get(w.t.Context(), client.ObjectKey{Name: name}, e))
		for _, c := range e.Status.ArgoCD.Conditions {
			if c.ObservedGeneration == e.Generation && strings.Contains(c.Reason+": "+c.Message, text) {
				return nil
			}
		}
		return fmt.Errorf("no %q in %v", text, e.Status)
	})
	return e
}

func (w *world) patch(obj client.Object, patch string) {
	w.t.Helper()
	w.must(w.Client.Patch(w.t.Context(), obj, client.RawPatch(types.JSONPatchType, []byte(patch))))
}

const acmeProject = `
apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata: {name: acme}
spec:
  sourceRepos: [https://github.com/acme/acme-gitops]
  destinations:
  - {name: edge, namespace: acme-edge}
  - {server: "https://kubernetes.default.svc", namespace: acme-dev}
  namespaceResourceBlacklist: [{group: "", kind: ResourceQuota}]
  roles:
  - name: acme-owner
    groups: [acme-owner-group-c2ef09, admins, '"cn=ops,dc=example"', dev1@example.org]
    policies:
    - p, proj:acme:acme-owner, applications, *, acme/*, allow
    - p, proj:acme:acme-owner, applicationsets, *, acme/*, allow
    - p, proj:acme:acme-owner, logs, *, acme/*, allow
    - p, proj:acme:acme-owner, exec, *, acme/*, allow
    - p, proj:acme:acme-owner, repositories, get, acme/*, allow
  - name: acme-edit
    groups: [acme-edit-group-3d68e6, admins]
    policies:
    - p, proj:acme:acme-edit, applications, *, acme/*, allow
    - p, proj:acme:acme-edit, applicationsets, *, acme/*, allow
    - p, proj:acme:acme-edit, logs, *, acme/*, allow
    - p, proj:acme:acme-edit, exec, *, acme/*, allow
    - p, proj:acme:acme-edit, repositories, get, acme/*, allow
  - name: acme-view
    groups: [acme-view-group-8ee042, admins]
    policies:
    - p, proj:acme:acme-view, applications, get, acme/*, allow
    - p, proj:acme:acme-view, applicationsets, get, acme/*, allow
    - p, proj:acme:acme-view, logs, get, acme/*, allow
    - p, proj:acme:acme-view, repositories, get, acme/*, allow
`

func TestAppProjects(t *testing.T) {
	w := newWorld(t)
	w.Install(t, testbed.Files(testbed.Shared(t, "samples", "tenants", "extensions.yaml")))
	w.awaitExtensions("acme-extensions", "IntegrationConfigNotFound")
	w.configure(`accessControl: {privileged: {groups: [admins], namespaces: [^acme-private$]}}, integrations: {argocd: {namespace: argocd,
  clusterResourceWhitelist: [{group: "", kind: PersistentVolume}], namespaceResourceBlacklist: [{group: "", kind: ResourceQuota}]}}`)
	w.tenant("acme", `owners: {users: [dev1@example.org], groups: ["cn=ops,dc=example", admins]}`, local, spoke)
	w.report(local, `{name: acme, namespaces: [{name: acme-dev}, {name: acme-private}, {name: argocd}]}`)
	w.report(spoke, `{name: acme, namespaces: [{name: acme-edge}]}`)
	w.installArgoCD()
	want, acme := testbed.Parse(t, acmeProject)[0].Object["spec"].(object), func() object { return w.projectSpec("acme") }
	becomes(t, want, acme)
	if status := w.awaitExtensions("acme-extensions", "AppProjectSynced").Status.ArgoCD; !status.AppProjectState || status.ArgoNamespace != "argocd" {
		t.Errorf("status: %+v", status)
	}
	w.awaitExtensions("pe-extensions", "TenantNotFound")
	w.await("ArgoCD", "False", "pe-extensions")

	t.Run("drift is repaired, and the work of others stays", func(t *testing.T) {
		w.patch(w.projectRef("acme"), `[{"op":"add","path":"/spec/sourceRepos/-","value":"*"}, {"op":"add","path":"/spec/description","value":"ours"},
  {"op":"add","path":"/spec/roles/0/jwtTokens","value":[{"iat":1}]}, {"op":"add","path":"/spec/roles/-","value":{"name":"ci"}}]`)
		roles := want["roles"].([]any)
		roles[0].(object)["jwtTokens"] = []any{object{"iat": int64(1)}}
		want["description"], want["roles"] = "ours", append(roles, object{"name": "ci"})
		becomes(t, want, acme)
	})
	t.Run("hibernation stops syncs", func(t *testing.T) {
		tenant := &tenantv1beta3.Tenant{ObjectMeta: metav1.ObjectMeta{Name: "acme"}}
		w.must(w.Client.Status().Patch(t.Context(), tenant, client.RawPatch(types.MergePatchType, []byte(`{"status":{"sleeping":true}}`))))
		becomes(t, "[map[applications:[*] duration:61s kind:deny schedule:* * * * *]]", func() string { return fmt.Sprint(acme()["syncWindows"]) })
		w.must(w.Client.Status().Patch(t.Context(), tenant, client.RawPatch(types.MergePatchType, []byte(`{"status":{"sleeping":false}}`))))
		becomes(t, want, acme)
	})
	t.Run("another's project is left alone until it is handed over", func(t *testing.T) {
		w.Apply(t, `{apiVersion: argoproj.io/v1alpha1, kind: AppProject, metadata: {name: pe, namespace: argocd}, spec: {description: theirs}}`)
		w.tenant("pe", `viewers: {users: ["x\", role:admin"]}`)
		w.awaitExtensions("pe-extensions", "was not made by Axle")
		becomes(t, object{"description": "theirs"}, func() object { return w.projectSpec("pe") })
		w.patch(w.projectRef("pe"), `[{"op":"add","path":"/metadata/labels","value":{"axlefleet.io/extensions":"adopt"}}]`)
		w.awaitExtensions("pe-extensions", "Argo CD cannot have members named")
		if spec := fmt.Sprint(w.projectSpec("pe")); strings.Contains(spec, "role:admin") || !strings.Contains(spec, "PersistentVolume") {
			t.Errorf("project: %s", spec)
		}
	})
	t.Run("a restart writes nothing", func(t *testing.T) { w.Settle(t, w.restart) })
	t.Run("the oldest Extensions wins, and only one that asks for it purges", func(t *testing.T) {
		w.extensions("acme-younger", `tenantName: acme, argoCD: {onDeletePurgeAppProject: true}`)
		younger := w.awaitExtensions("acme-younger", "Extensions acme-extensions is older")
		becomes(t, want, acme)
		w.must(w.Client.Delete(t.Context(), w.awaitExtensions("acme-extensions", "AppProjectSynced")))
		w.awaitExtensions("acme-younger", "AppProjectSynced")
		if spec := acme(); spec["description"] != "ours" || spec["sourceRepos"] != nil {
			t.Errorf("not taken over in place: %v", spec)
		}

		w.deleteTenant("acme")
		if w.awaitExtensions("acme-younger", "TenantNotFound"); acme()["destinations"] != nil {
			t.Error("a tenant that is gone has destinations")
		}
		w.must(w.Client.Delete(t.Context(), w.awaitExtensions("pe-extensions", "")))
		w.must(w.Client.Delete(t.Context(), younger))
		w.AwaitGone(t, younger)
		if w.await("ArgoCD", "True", "projects: 0"); acme() != nil || w.projectSpec("pe") == nil {
			t.Errorf("acme: %v; pe: %v", acme(), w.projectSpec("pe"))
		}
	})
}
