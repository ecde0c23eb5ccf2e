package explain_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/pflag"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/deploy"
	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/cli/command"
	cli "github.com/axlefleet/axle/pkg/cli/explain"
	"github.com/axlefleet/axle/pkg/hub"
	"github.com/axlefleet/axle/pkg/hub/delivery/deliverytest"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/simulator/agents"
	"github.com/axlefleet/axle/pkg/simulator/installer"
	"github.com/axlefleet/axle/pkg/source/sourcetest"
)

func TestAgainstAHub(t *testing.T) {
	w := newWorld(t)
	w.Namespace(t, "fleet-default")
	t.Run("why finds the true cause", func(t *testing.T) { testWhy(t, w) })
	t.Run("what diff predicts happens", func(t *testing.T) { testDiff(t, w) })
}

// world is a hub with all of its controllers, and a Git server.
type world struct {
	*testbed.Cluster
	git *sourcetest.Git
}

func newWorld(t *testing.T) *world {
	server := testbed.Start(t, testbed.Hub, installer.CRDs, testbed.Files("../../../deploy/klusterlet/crds/*.yaml"))
	w, program, flags := &world{server, sourcetest.NewGit(t)}, hub.Program(), pflag.NewFlagSet("", pflag.ContinueOnError)
	program.AddFlags(flags)
	config := w.ServiceAccount(t, deploy.HubNamespace, deploy.HubName)
	testbed.Go(t, func(ctx context.Context) error { return program.Run(ctx, config) })
	return w
}

// fleet joins simulated clusters NAME-1, NAME-2 and so on, labelled fleet=NAME and index=1, 2 and so on, and binds
// namespace NAME to all clusters. Their agents fail a work that holds the word "crashes".
func (w *world) fleet(t *testing.T, name string, size int) {
	t.Helper()
	w.bind(t, name)
	joined := make(chan struct{})
	testbed.Go(t, func(ctx context.Context) error {
		return agents.Run(ctx, w.Config, agents.Options{
			Clusters: size, Prefix: name + "-", Ready: func() { close(joined) },
			Labels: func(i int) map[string]string { return map[string]string{"fleet": name, "index": fmt.Sprint(i + 1)} },
			Fail: func(work *workv1.ManifestWork) string {
				return map[bool]string{true: "ConfigMap " + name + "/app: \x1b[2JImagePullBackOff"}[deliverytest.Holds(work, "crashes")]
			},
		})
	})
	testbed.Eventually(t, func() error {
		select {
		case <-joined:
			return nil
		default:
			return fmt.Errorf("fleet %s has not joined", name)
		}
	})
}

func (w *world) bind(t testing.TB, namespace string) {
	t.Helper()
	w.Namespace(t, namespace)
	w.Apply(t, `{apiVersion: cluster.open-cluster-management.io/v1beta2, kind: ManagedClusterSetBinding, metadata: {name: global, namespace: %s}, spec: {clusterSet: global}}`, namespace)
}

// online makes a cluster and reports for it once, as its agent would on joining.
func (w *world) online(t *testing.T, name string, leaseSeconds int) {
	t.Helper()
	w.Apply(t, clusterFile, name, fmt.Sprintf("hubAcceptsClient: true, leaseDurationSeconds: %d", leaseSeconds))
	cluster := &clusterv1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Name: name}}
	w.AwaitCondition(t, cluster, clusterv1.ManagedClusterConditionHubAccepted, "True")
	testbed.Eventually(t, func() error {
		testbed.Must(t, w.Client.Get(t.Context(), client.ObjectKey{Name: name}, cluster))
		reportOnline(cluster)
		return w.Client.Status().Update(t.Context(), cluster)
	})
}

func reportOnline(cluster *clusterv1.ManagedCluster) {
	cluster.Status.ClusterClaims = []clusterv1.ManagedClusterClaim{{Name: axlev1.ReleasesClaim, Value: axlev1.ReleasesClaimValue}}
	for _, kind := range []string{clusterv1.ManagedClusterConditionHubAccepted, clusterv1.ManagedClusterConditionJoined, clusterv1.ManagedClusterConditionAvailable} {
		kube.SetCondition(&cluster.Status.Conditions, cluster, kind, true, "Scripted", "The test says so")
	}
}

// report writes the status that an installer would, once the object exists.
func (w *world) report(t *testing.T, object, status string) {
	t.Helper()
	obj := testbed.Parse(t, object)[0]
	testbed.Eventually(t, func() error {
		return w.Client.Status().Patch(t.Context(), obj, client.RawPatch(types.MergePatchType, []byte(`{"status":`+status+`}`)))
	})
}

type result struct {
	code           int
	stdout, stderr string
}

func (r result) String() string {
	return fmt.Sprintf("exit code %d:\n%s%s", r.code, r.stdout, r.stderr)
}

// has is nil if the exit code is as wanted and the output holds each text.
func (r result) has(code int, texts ...string) error {
	for _, text := range append(texts, "") {
		if r.code != code || !strings.Contains(r.stdout+r.stderr, text) {
			return fmt.Errorf("want exit code %d and %q, got %s", code, text, r)
		}
	}
	return nil
}

func decode[T any](t testing.TB, r result) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(r.stdout), &value); err != nil {
		t.Fatalf("%v in %s", err, r)
	}
	return value
}

func run(ctx context.Context, program string, args ...string) result {
	var out, errOut bytes.Buffer
	streams := genericiooptions.IOStreams{In: strings.NewReader(""), Out: &out, ErrOut: &errOut}
	return result{command.RunAs(ctx, program, args, streams, cli.Commands), out.String(), errOut.String()}
}

func (w *world) axle(t testing.TB, line string) result {
	return run(t.Context(), "axle", append(strings.Fields(line), "--kubeconfig", w.Kubeconfig)...)
}

func (w *world) await(t *testing.T, line string, code int, texts ...string) (last result) {
	t.Helper()
	testbed.Eventually(t, func() error {
		last = w.axle(t, line)
		return last.has(code, texts...)
	})
	return last
}

func file(t testing.TB, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "change.yaml")
	testbed.Must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func join(documents ...string) string { return strings.Join(documents, "\n---\n") }

const clusterFile = `{apiVersion: cluster.open-cluster-management.io/v1, kind: ManagedCluster, metadata: {name: %s}, spec: {%s}}`

func placement(namespace, name, selector string) string {
	return fmt.Sprintf(`{apiVersion: cluster.open-cluster-management.io/v1beta1, kind: Placement, metadata: {name: %s, namespace: %s},
  spec: {predicates: [{requiredClusterSelector: {labelSelector: %s}}]}}`, name, namespace, selector)
}

func inFleet(name string) string { return "{matchLabels: {fleet: " + name + "}}" }

func configMap(namespace, name, value string) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: ConfigMap, metadata: {name: %s, namespace: %s}, data: {value: %q}}`, name, namespace, value)
}

func replicaSet(namespace, name, placement string, manifests ...string) string {
	return fmt.Sprintf(`{apiVersion: work.open-cluster-management.io/v1alpha1, kind: ManifestWorkReplicaSet, metadata: {name: %s, namespace: %s},
  spec: {placementRefs: [{name: %s}], manifestWorkTemplate: {workload: {manifests: [%s]}}}}`, name, namespace, placement, strings.Join(manifests, ", "))
}

func subscription(namespace, name, url, branch, placement string) string {
	return fmt.Sprintf(`{apiVersion: apps.open-cluster-management.io/v1, kind: Channel, metadata: {name: %[2]s, namespace: %[1]s}, spec: {type: Git, pathname: %[3]q}}
---
{apiVersion: apps.open-cluster-management.io/v1, kind: Subscription,
  metadata: {name: %[2]s, namespace: %[1]s, annotations: {apps.open-cluster-management.io/git-branch: %[4]s}},
  spec: {channel: %[1]s/%[2]s, placement: {placementRef: {kind: Placement, name: %[5]s}}}}`, namespace, name, url, branch, placement)
}

func gitRepo(name, url, selector string) string {
	return fmt.Sprintf(`{apiVersion: fleet.cattle.io/v1alpha1, kind: GitRepo, metadata: {name: %s, namespace: fleet-default},
  spec: {repo: %q, branch: main, pollingInterval: 1s, targets: [{clusterSelector: %s}]}}`, name, url, selector)
}

func tenant(name, quota, placementIn, namespaces string) string {
	return fmt.Sprintf(`{apiVersion: tenantoperator.stakater.com/v1beta3, kind: Tenant, metadata: {name: %s},
  spec: {quota: %s, placementRef: {name: all, namespace: %s}, namespaces: {withTenantPrefix: [%s]}}}`, name, quota, placementIn, namespaces)
}

func quota(name string, pods int) string {
	return fmt.Sprintf(`{apiVersion: tenantoperator.stakater.com/v1beta1, kind: Quota, metadata: {name: %s}, spec: {resourcequota: {hard: {pods: "%d"}}}}`, name, pods)
}

// siteInputs are what a site needs to be valid.
func siteInputs(name string) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: Namespace, metadata: {name: %[1]s}}
---
{apiVersion: hive.openshift.io/v1, kind: ClusterImageSet, metadata: {name: release}, spec: {releaseImage: registry.example.com/release:1}}
---
{apiVersion: v1, kind: Secret, metadata: {name: pull, namespace: %[1]s}, stringData: {key: hunter2}}
---
{apiVersion: v1, kind: Secret, metadata: {name: bmc, namespace: %[1]s}, stringData: {password: hunter2}}`, name)
}

// site has a number that no other has, and further fields and cluster templates.
func site(name string, number int, fields, templates string) string {
	return fmt.Sprintf(`{apiVersion: siteconfig.open-cluster-management.io/v1alpha1, kind: ClusterInstance, metadata: {name: %[1]s, namespace: %[1]s},
  spec: {%[4]s clusterName: %[1]s, clusterType: SNO, baseDomain: example.com, clusterImageSetNameRef: release, pullSecretRef: {name: pull},
    machineNetwork: [{cidr: 192.0.2.0/24}],
    templateRefs: [{name: ai-cluster-templates-v1, namespace: open-cluster-management}, %[5]s],
    nodes: [{hostName: node.%[1]s.example.com, bmcAddress: "redfish-virtualmedia://bmc.%[1]s.example.com/redfish/v1/Systems/1",
      bmcCredentialsName: {name: bmc}, bootMACAddress: "02:00:00:00:%02[2]x:%02[3]x",
      templateRefs: [{name: ai-node-templates-v1, namespace: open-cluster-management}]}]}}`, name, number>>8, number&0xff, fields, templates)
}

// template is a shared set that gives each site a ConfigMap with the value. templateRef refers to it.
func template(name, value string) string {
	return fmt.Sprintf(`apiVersion: v1
kind: ConfigMap
metadata: {name: %s, namespace: open-cluster-management}
data:
  Notes: |
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: notes
      namespace: "{{ .Spec.ClusterName }}"
    data:
      value: "%s"
`, name, value)
}

func templateRef(name string) string {
	return "{name: " + name + ", namespace: open-cluster-management}"
}
