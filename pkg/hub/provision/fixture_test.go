package provision_test

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/apis/siteconfig/v1alpha1"
	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/hub/provision"
	"github.com/axlefleet/axle/pkg/simulator/installer"
)

var hub = testbed.Once(testbed.Hub, installer.CRDs)

func TestMain(m *testing.M) { testbed.Main(m) }

func setup(options provision.Options) func(context.Context, ctrl.Manager) error {
	return func(ctx context.Context, mgr ctrl.Manager) error { return provision.Setup(ctx, mgr, options) }
}

// running returns the shared hub with a controller that lasts as long as the test.
func running(t *testing.T) *testbed.Cluster {
	c := hub(t)
	c.RunManager(t, setup(provision.Options{}))
	return c
}

var apiVersions = map[string]string{
	"BareMetalHost": "metal3.io/v1alpha1", "ClusterDeployment": "hive.openshift.io/v1", "ManagedCluster": "cluster.open-cluster-management.io/v1",
	"AgentClusterInstall": "extensions.hive.openshift.io/v1beta1", "KlusterletAddonConfig": "agent.open-cluster-management.io/v1",
	"InfraEnv": "agent-install.openshift.io/v1beta1", "NMStateConfig": "agent-install.openshift.io/v1beta1", "Secret": "v1", "ConfigMap": "v1",
	"HostedCluster": "hypershift.openshift.io/v1beta1",
}

// fixture is a single-node site with a name, namespace and addresses of its own.
type fixture struct {
	*testbed.Cluster
	t      *testing.T
	name   string
	number int32
	ci     *v1alpha1.ClusterInstance
}

var fixtures atomic.Int32

// newSite prepares a site and all that it refers to, but does not create the ClusterInstance.
func newSite(t *testing.T, c *testbed.Cluster) *fixture {
	t.Helper()
	s := &fixture{Cluster: c, t: t, number: fixtures.Add(1)}
	s.name = fmt.Sprintf("site%d", s.number)
	c.Namespace(t, s.name)
	c.Apply(t, `{apiVersion: hive.openshift.io/v1, kind: ClusterImageSet, metadata: {name: %s}, spec: {releaseImage: "registry.example.com/release:1"}}`, s.name)
	s.secret("pull", "{}")
	s.secret("bmc", "{}")
	s.ci = &v1alpha1.ClusterInstance{Spec: v1alpha1.ClusterInstanceSpec{
		ClusterName: s.name, BaseDomain: "example.com", ClusterImageSetNameRef: s.name,
		Manifests: v1alpha1.Manifests{TemplateRefs: defaults("ai-cluster")},
		Nodes:     []v1alpha1.NodeSpec{s.node("node1", v1alpha1.RoleMaster)},
	}}
	s.ci.Name, s.ci.Namespace, s.ci.Spec.PullSecretRef.Name = s.name, s.name, "pull"
	return s
}

func defaults(set string) []v1alpha1.Reference {
	return []v1alpha1.Reference{{Namespace: "open-cluster-management", Name: set + "-templates-v1"}}
}

// node makes a host whose addresses follow from the last character of its name.
func (s *fixture) node(name, role string) v1alpha1.NodeSpec {
	id := name[len(name)-1]
	mac := fmt.Sprintf("02:00:00:00:%02x:%02x", s.number, id)
	return v1alpha1.NodeSpec{
		HostName: name, Role: role, BootMACAddress: mac, BmcAddress: fmt.Sprintf("redfish://bmc.example.com/%s/%c", s.name, id),
		BmcCredentialsName: v1alpha1.BmcCredentialsName{Name: "bmc"},
		NodeNetwork:        &v1alpha1.NodeNetwork{Interfaces: []v1alpha1.Interface{{Name: "eno1", MacAddress: mac}}},
		Manifests:          v1alpha1.Manifests{TemplateRefs: defaults("ai-node")},
	}
}

func (s *fixture) secret(name, labels string) {
	s.t.Helper()
	s.Apply(s.t, `{apiVersion: v1, kind: Secret, metadata: {name: %s, namespace: %s, labels: %s}, stringData: {key: %[1]s}}`, name, s.name, labels)
}

// template writes the site's own ConfigMap of templates.
func (s *fixture) template(text string) {
	s.t.Helper()
	s.Apply(s.t, `{apiVersion: v1, kind: ConfigMap, metadata: {name: custom, namespace: %s}, data: {Custom: %q}}`, s.name, text)
}

func (s *fixture) useTemplate() *fixture {
	s.ci.Spec.TemplateRefs = append(s.ci.Spec.TemplateRefs, v1alpha1.Reference{Namespace: s.name, Name: "custom"})
	return s
}

func (s *fixture) create() *fixture {
	s.t.Helper()
	testbed.Must(s.t, s.Client.Create(s.t.Context(), s.ci))
	return s
}

func (s *fixture) await(condition, status string, texts ...string) *fixture {
	s.t.Helper()
	s.AwaitCondition(s.t, s.ci, condition, status, texts...)
	return s
}

func (s *fixture) applied() *fixture {
	s.t.Helper()
	return s.await(v1alpha1.ConditionApplied, "True")
}

func (s *fixture) tryEdit(c client.Client, change func(*v1alpha1.ClusterInstanceSpec), options ...client.PatchOption) error {
	edited := s.ci.DeepCopy()
	change(&edited.Spec)
	return c.Patch(s.t.Context(), edited, client.MergeFrom(s.ci), options...)
}

func (s *fixture) edit(change func(*v1alpha1.ClusterInstanceSpec)) *fixture {
	s.t.Helper()
	testbed.Must(s.t, s.tryEdit(s.Client, change))
	testbed.Must(s.t, s.Client.Get(s.t.Context(), client.ObjectKeyFromObject(s.ci), s.ci))
	return s
}

// object names one of the site's objects; without a name, the one named after the cluster.
func (s *fixture) object(kind string, name ...string) *unstructured.Unstructured {
	obj := &unstructured.Unstructured{Object: map[string]any{"apiVersion": apiVersions[kind], "kind": kind}}
	obj.SetName(append(name, s.name)[0])
	if kind != "ManagedCluster" {
		obj.SetNamespace(s.name)
	}
	return obj
}

func (s *fixture) get(kind string, name ...string) *unstructured.Unstructured {
	s.t.Helper()
	obj := s.object(kind, name...)
	testbed.Must(s.t, s.Client.Get(s.t.Context(), client.ObjectKeyFromObject(obj), obj))
	return obj
}

func (s *fixture) exists(obj *unstructured.Unstructured) bool {
	s.t.Helper()
	err := s.Client.Get(s.t.Context(), client.ObjectKeyFromObject(obj), obj.DeepCopy())
	testbed.Must(s.t, client.IgnoreNotFound(err))
	return err == nil
}

func mergePatch(patch string) client.Patch {
	return client.RawPatch(types.MergePatchType, []byte(patch))
}

func (s *fixture) patch(obj client.Object, patch string) {
	s.t.Helper()
	testbed.Must(s.t, s.Client.Patch(s.t.Context(), obj, mergePatch(patch)))
}

func (s *fixture) delete(obj client.Object) {
	s.t.Helper()
	testbed.Must(s.t, s.Client.Delete(s.t.Context(), obj))
}

// awaitField waits for a field of an object to have a value; nil means absent.
func (s *fixture) awaitField(obj *unstructured.Unstructured, want any, path ...string) {
	s.t.Helper()
	testbed.Eventually(s.t, func() error {
		if err := s.Client.Get(s.t.Context(), client.ObjectKeyFromObject(obj), obj); err != nil {
			return err
		}
		if got, _, _ := unstructured.NestedFieldNoCopy(obj.Object, path...); !cmp.Equal(got, want) {
			return fmt.Errorf("%s %v is %v, want %v", obj.GetKind(), path, got, want)
		}
		return nil
	})
}

// hiveReports sets the ClusterDeployment's conditions as Hive does.
func (s *fixture) hiveReports(requirementsMet, stopped, failed string) {
	s.t.Helper()
	testbed.Must(s.t, s.Client.Status().Patch(s.t.Context(), s.object("ClusterDeployment"), mergePatch(fmt.Sprintf(`{"status": {"conditions": [
		{"type": "ClusterInstallRequirementsMet", "status": %q, "reason": "Checked"}, {"type": "ClusterInstallStopped", "status": %q},
		{"type": "ClusterInstallFailed", "status": %q, "message": "from Hive"}, {"type": "ClusterInstallCompleted", "status": "False"}]}}`,
		requirementsMet, stopped, failed))))
}

func (s *fixture) install() *fixture {
	s.t.Helper()
	s.patch(s.object("ClusterDeployment"), `{"spec": {"installed": true}}`)
	return s.await(v1alpha1.ConditionProvisioned, "True", "Completed: Provisioning completed")
}

func (s *fixture) awaitStatus(what string, holds func(*v1alpha1.ClusterInstanceStatus) bool) {
	s.t.Helper()
	testbed.Eventually(s.t, func() error {
		if err := s.Client.Get(s.t.Context(), client.ObjectKeyFromObject(s.ci), s.ci); err != nil || holds(&s.ci.Status) {
			return err
		}
		return fmt.Errorf("%s; the status is %+v, reinstall %+v", what, s.ci.Status, s.ci.Status.Reinstall)
	})
}

func labelCluster(labels map[string]string) func(*v1alpha1.ClusterInstanceSpec) {
	return func(spec *v1alpha1.ClusterInstanceSpec) {
		spec.ExtraLabels = map[string]map[string]string{"ManagedCluster": labels}
	}
}
