package registration_test

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/hub/registration/importer"
	"github.com/axlefleet/axle/pkg/join"
	"github.com/axlefleet/axle/pkg/manifest"
)

// In these tests the hub's API server is also the cluster to import, which spares a second one.

const hiveInstalled = `
apiVersion: hive.openshift.io/v1
kind: ClusterDeployment
metadata: {name: %[1]s, namespace: %[1]s}
spec:
  installed: %[2]t
  platform: {agentBareMetal: {agentSelector: {}}}
  clusterMetadata: {adminKubeconfigSecretRef: {name: admin}}`

func clusterDeployments() ([]*unstructured.Unstructured, error) {
	return manifest.Objects("hive", []byte(`
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: clusterdeployments.hive.openshift.io}
spec:
  group: hive.openshift.io
  scope: Namespaced
  names: {kind: ClusterDeployment, plural: clusterdeployments}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]`))
}

// vacate removes the agent that an earlier import installed, and returns its name.
func (h *hub) vacate(t *testing.T) *appsv1.Deployment {
	klusterlet := &appsv1.Deployment{ObjectMeta: in(join.AgentNamespace, join.AgentDeployment)}
	testbed.Must(t, client.IgnoreNotFound(h.Client.Delete(t.Context(), klusterlet)))
	return klusterlet
}

func (h *hub) awaitAgent(t *testing.T, klusterlet *appsv1.Deployment, cluster string) {
	t.Helper()
	h.await(t, klusterlet, func() bool {
		return slices.Contains(klusterlet.Spec.Template.Spec.Containers[0].Args, "--cluster-name="+cluster)
	})
}

func (h *hub) putKubeconfig(t *testing.T, namespace, name string) *corev1.Secret {
	text, err := os.ReadFile(h.Kubeconfig)
	testbed.Must(t, err)
	secret := &corev1.Secret{ObjectMeta: in(namespace, name), Data: map[string][]byte{"kubeconfig": text}}
	testbed.Must(t, h.Client.Create(t.Context(), secret))
	return secret
}

func (h *hub) staysAbsent(t *testing.T, obj client.Object) {
	t.Helper()
	testbed.Consistently(t, func() error {
		if h.refresh(t, obj) == nil {
			return errors.New(obj.GetName() + " was made")
		}
		return nil
	})
}

func TestTheImportSecretFollowsTheClusterAndHandsOnItsToken(t *testing.T) {
	h := startHub(t)
	cluster := h.admit(t, "manifests")
	secret := h.importSecret(t, "manifests")
	first := h.bootstrap(t, "manifests").BearerToken
	h.patch(t, cluster, `{"metadata":{"annotations":{"axlefleet.io/agent-pod":"{hostNetwrok: true}"}}}`)
	h.AwaitCondition(t, cluster, importer.Condition, "False", "ManagedClusterImportFailed", "axlefleet.io/agent-pod", "hostNetwrok")

	h.patch(t, cluster, `{"metadata":{"annotations":{"axlefleet.io/agent-registry":"mirror.example/x","open-cluster-management/nodeSelector":"{\"infra\":\"yes\"}",
		"axlefleet.io/agent-pod":"{containers: [{name: klusterlet, env: [{name: NO_PROXY, value: a}]}]}"}}}`)
	h.AwaitCondition(t, cluster, importer.Condition, "False", "ManagedClusterWaitForImporting")
	version := secret.ResourceVersion
	h.await(t, secret, func() bool { return secret.ResourceVersion != version })
	objects, err := importer.Objects(secret)
	testbed.Must(t, err)
	klusterlet := &appsv1.Deployment{}
	testbed.Must(t, h.Client.Scheme().Convert(objects[len(objects)-1], klusterlet, nil))
	pod := klusterlet.Spec.Template.Spec
	if diff := cmp.Diff([]string{"mirror.example/x/axlefleet/axle:dev", "NO_PROXY", "yes"}, []string{pod.Containers[0].Image, pod.Containers[0].Env[0].Name, pod.NodeSelector["infra"]}); diff != "" {
		t.Error(diff)
	}

	second := h.bootstrap(t, "manifests").BearerToken
	h.patch(t, secret, `{"metadata":{"annotations":{"axlefleet.io/renew-after":"2020-01-01T00:00:00Z"}}}`)
	successor := &corev1.Secret{ObjectMeta: in("manifests", join.RenewedTokenSecret)}
	h.await(t, successor, func() bool { return !slices.Contains([]string{first, second}, string(successor.Data["token"])) })
}

func TestAnAutoImportSecretIsCheckedUsedAndDeleted(t *testing.T) {
	h := startHub(t)
	klusterlet, cluster := h.vacate(t), h.admit(t, "auto")
	const text = `{apiVersion: v1, kind: Secret, metadata: {name: auto-import-secret, namespace: auto}, stringData: {%s}}`
	h.Apply(t, text, `autoImportRetry: "5"`)
	h.AwaitCondition(t, cluster, importer.Condition, "False", "ManagedClusterImportFailed", "Secret auto/auto-import-secret", "needs key kubeconfig")
	h.Apply(t, text, `kubeconfig: "{kind: Config, users: [{name: u, user: {tokenFile: token}}]}"`)
	h.AwaitCondition(t, cluster, importer.Condition, "False", "names a program or a file")

	token := h.ServiceAccount(t, "open-cluster-management", "axle-hub").BearerToken
	credential := `kubeconfig: "", server: "` + h.Config.Host + `", token: "` + token + `\n"`
	h.Apply(t, text, credential)
	h.AwaitCondition(t, cluster, importer.Condition, "False", "unknown authority", "ca.crt", "insecure-skip-tls-verify")
	for _, trust := range []string{`insecure-skip-tls-verify: "true"`, fmt.Sprintf("ca.crt: %q", h.bootstrap(t, "auto").CAData)} {
		h.vacate(t)
		secret := h.Apply(t, text, credential+", "+trust)[0]
		h.awaitAgent(t, klusterlet, "auto")
		h.AwaitGone(t, secret)
	}
	h.AwaitCondition(t, cluster, importer.Condition, "False", "ManagedClusterImporting")

	twin := h.admit(t, "auto-twin")
	request := h.putKubeconfig(t, "auto-twin", "auto-import-secret")
	h.AwaitCondition(t, twin, importer.Condition, "False", "already imported as auto")
	testbed.Must(t, h.Client.Delete(t.Context(), request))
	h.AwaitCondition(t, twin, importer.Condition, "False", "ManagedClusterWaitForImporting")
}

func TestAnInstalledSiteIsImportedOnceForEachInstallation(t *testing.T) {
	h := startHub(t)
	klusterlet, cluster := h.vacate(t), h.admit(t, "site")
	h.Install(t, clusterDeployments)
	h.putKubeconfig(t, "site", "admin")
	h.patch(t, cluster, `{"metadata":{"annotations":{"import.open-cluster-management.io/disable-auto-import":""}}}`)
	deployment := h.Apply(t, hiveInstalled, "site", true)[0]
	h.staysAbsent(t, klusterlet)
	h.patch(t, cluster, `{"metadata":{"annotations":{"import.open-cluster-management.io/disable-auto-import":null}}}`)
	h.awaitAgent(t, klusterlet, "site")
	h.await(t, cluster, func() bool { return cluster.Annotations["open-cluster-management/created-via"] == "assisted-installer" })
	old := newAgent("site", "old", h.bootstrap(t, "site"))
	old.start(t)
	h.AwaitCondition(t, cluster, importer.Condition, "True")

	old.stop()
	h.vacate(t)
	testbed.Must(t, h.Client.Delete(t.Context(), deployment))
	h.Apply(t, hiveInstalled, "site", false)
	h.staysAbsent(t, klusterlet)
	h.Apply(t, hiveInstalled, "site", true)
	h.awaitAgent(t, klusterlet, "site")
	h.AwaitCondition(t, cluster, available, "Unknown", "installed anew")
	newAgent("site", "new", h.bootstrap(t, "site")).start(t)
	h.AwaitCondition(t, cluster, available, "True")

	h.vacate(t)
	h.patch(t, cluster, `{"metadata":{"annotations":{"import.open-cluster-management.io/immediate-import":""}}}`)
	h.awaitAgent(t, klusterlet, "site")
	h.await(t, cluster, func() bool {
		return cluster.Annotations["import.open-cluster-management.io/immediate-import"] == "Completed"
	})
}

func TestTheHubImportsItselfAndUpgradesItsAgent(t *testing.T) {
	h := startHub(t)
	klusterlet := h.vacate(t)
	cluster := h.Apply(t, `{apiVersion: cluster.open-cluster-management.io/v1, kind: ManagedCluster, metadata: {name: local-cluster, labels: {local-cluster: "true"}}, spec: {hubAcceptsClient: true}}`)[0]
	h.awaitAgent(t, klusterlet, "local-cluster")
	h.await(t, cluster, func() bool { return cluster.GetAnnotations()["axlefleet.io/imported-with"] == "self" })
	h.stop()
	h.start(t, importer.Options{AgentImage: "axle:next"})
	h.await(t, klusterlet, func() bool { return klusterlet.Spec.Template.Spec.Containers[0].Image == "axle:next" })
	testbed.Must(t, h.Client.Delete(t.Context(), cluster))
	h.AwaitGone(t, cluster)
}

func TestAHubInAPodHandsItsServiceAddressOnlyToItself(t *testing.T) {
	server, err := url.Parse(shared(t).Config.Host)
	testbed.Must(t, err)
	t.Setenv("KUBERNETES_SERVICE_HOST", server.Hostname())
	t.Setenv("KUBERNETES_SERVICE_PORT", server.Port())
	h := startHub(t)
	klusterlet, remote := h.vacate(t), h.admit(t, "remote")
	h.AwaitCondition(t, remote, importer.Condition, "False", "ManagedClusterImportFailed", "--hub-url")
	own := h.Apply(t, `{apiVersion: cluster.open-cluster-management.io/v1, kind: ManagedCluster, metadata: {name: own, labels: {local-cluster: "true"}}, spec: {hubAcceptsClient: true}}`)[0]
	h.awaitAgent(t, klusterlet, "own")
	testbed.Must(t, h.Client.Delete(t.Context(), own))
	if importer.Unpublished(remote) == nil || h.refresh(t, &corev1.Secret{ObjectMeta: in("remote", "remote-import")}) == nil {
		t.Error("another cluster was given the Service's address")
	}
	h.stop()
	h.start(t, importer.Options{HubURL: h.Config.Host})
	h.importSecret(t, "remote")
	h.AwaitCondition(t, remote, importer.Condition, "False", "ManagedClusterWaitForImporting")
}

func TestImportAndSyncImportsAgainWhenTheManifestsChange(t *testing.T) {
	h := startHub(t)
	klusterlet, cluster := h.vacate(t), h.admit(t, "synced")
	h.Install(t, clusterDeployments)
	h.putKubeconfig(t, "synced", "admin")
	h.Apply(t, hiveInstalled, "synced", true)
	h.await(t, cluster, func() bool { return cluster.Annotations["axlefleet.io/imported-with"] != "" })
	h.vacate(t)
	h.patch(t, cluster, `{"metadata":{"annotations":{"axlefleet.io/agent-registry":"mirror.example"}}}`)
	h.staysAbsent(t, klusterlet)
	settings := h.Apply(t, `{apiVersion: v1, kind: ConfigMap, metadata: {name: import-controller-config, namespace: open-cluster-management}, data: {autoImportStrategy: ImportAndSync}}`)[0]
	h.awaitAgent(t, klusterlet, "synced")
	testbed.Must(t, h.Client.Delete(t.Context(), settings))
}
