package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/join"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/local"
	"github.com/axlefleet/axle/pkg/simulator/node"
	"github.com/axlefleet/axle/pkg/source/sourcetest"
)

// settingsFile is the file of the ConfigMap that application.runs looks for.
func settingsFile(namespace, value string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: %s}, data: {value: %s}}", namespace, value)
}

func TestUndoOfAGitRepoTakesBackItsLastCommit(t *testing.T) {
	f := sharedFleet(t)
	git := sourcetest.NewGit(t).Repo("shop")
	web, cart := application{f, "undo-web"}, application{f, "undo-cart"}
	release := func(value string, apps ...application) string {
		files := map[string]string{}
		for _, app := range apps {
			files[app.name+"/fleet.yaml"], files[app.name+"/a.yaml"] = "namespace: "+app.name, settingsFile(app.name, value)
		}
		return git.Commit(files)
	}
	first := release("one", web, cart)
	repo := f.hub.Apply(t, `{apiVersion: fleet.cattle.io/v1alpha1, kind: GitRepo, metadata: {name: shop, namespace: fleet-default},
  spec: {repo: %q, branch: main, pollingInterval: 2s, paths: ["*"], targets: [{clusterName: spoke1}]}}`, git.URL)[0]
	rollout := func(args ...string) string {
		return f.axle(t, append(append([]string{"rollout"}, args...), "gitrepo/shop", "-n", "fleet-default")...)
	}
	uid := web.runs(t, f.spoke1, "one")
	cart.runs(t, f.spoke1, "one")
	for _, app := range []application{cart, web} {
		rollout("status")
		release("two", app)
		app.runs(t, f.spoke1, "two")
	}

	if out := rollout("undo"); strings.Contains(out, cart.name) {
		t.Errorf("the commit before the last is undone too:\n%s", out)
	}
	web.keeps(t, f.spoke1, "one", uid)
	rollout("undo", "--to-revision", first)
	cart.runs(t, f.spoke1, "one")
	release("three", web, cart)
	web.keeps(t, f.spoke1, "three", uid)
	cart.runs(t, f.spoke1, "three")

	testbed.Must(t, f.hub.Client.Delete(t.Context(), repo))
	f.hub.AwaitGone(t, repo)
}

func TestClusterRegistersItselfAndGetsItsBundles(t *testing.T) {
	f := sharedFleet(t)
	f.hub.Apply(t, `
{apiVersion: v1, kind: Namespace, metadata: {name: edge}}
---
{apiVersion: fleet.cattle.io/v1alpha1, kind: ClusterRegistrationToken, metadata: {name: token, namespace: edge}, spec: {ttl: 1h}}
---
{apiVersion: fleet.cattle.io/v1alpha1, kind: Bundle, metadata: {name: app, namespace: edge},
 spec: {namespace: edge, targets: [{clusterSelector: {matchLabels: {env: edge}}}], resources: [{name: a.yaml, content: %q}]}}`, settingsFile("edge", "one"))
	token, values := &corev1.Secret{}, filepath.Join(t.TempDir(), "values.yaml")
	testbed.Eventually(t, func() error {
		return f.hub.Client.Get(t.Context(), client.ObjectKey{Namespace: "edge", Name: "token"}, token)
	})
	testbed.Must(t, os.WriteFile(values, token.Data["values"], 0o600))

	spoke := startUnjoinedCluster(t)
	_, err := axle(scratch, "register", "--kubeconfig", spoke.Kubeconfig, "-f", values, "--labels", "env=edge")
	testbed.Must(t, err)
	application{f, "edge"}.runs(t, spoke, "one")
	f.hub.AwaitCondition(t, &fleetv1.Bundle{ObjectMeta: metav1.ObjectMeta{Namespace: "edge", Name: "app"}}, "Ready", "True")

	var handles fleetv1.ClusterList
	testbed.Must(t, f.hub.Client.List(t.Context(), &handles, client.InNamespace("edge")))
	if len(handles.Items) != 1 {
		t.Fatalf("the workspace has %d Clusters", len(handles.Items))
	}
	f.hub.AwaitCondition(t, &handles.Items[0], "Ready", "True")
	testbed.Must(t, f.hub.Client.Delete(t.Context(), &handles.Items[0]))
	f.hub.AwaitGone(t, managedCluster(handles.Items[0].Status.ManagedCluster))
}

// startUnjoinedCluster starts a cluster that the hub does not know, with a stand-in node that runs the agent's pod.
func startUnjoinedCluster(t *testing.T) *testbed.Cluster {
	cluster := testbed.Start(t)
	mgr, err := kube.NewManager(cluster.Config)
	testbed.Must(t, err)
	testbed.Must(t, node.Setup(t.Context(), mgr, node.Options{
		Dir: filepath.Join(scratch, "unjoined"), Programs: map[string]string{join.AgentNamespace: "klusterlet"},
		Command: func(args []string) *exec.Cmd {
			return exec.CommandContext(t.Context(), filepath.Join(scratch, "axle"), append([]string{local.PodCommand}, args...)...)
		},
	}))
	testbed.Go(t, mgr.Start)
	return cluster
}
