package sandbox

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/pkg/cli/command"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/local"
)

// The names in deploy/examples.
const (
	exampleSite        = "edge-1"
	exampleApplication = "shop"
)

const siteAPI = "siteconfig.open-cluster-management.io/v1alpha1"

// stage is a step of the demo: it is reached when a condition of an object holds.
type stage struct {
	reached                                string
	cluster                                string
	apiVersion, kind, namespace, name, has string
}

var stages = []stage{
	{"Validated the site", local.Hub, siteAPI, "ClusterInstance", exampleSite, exampleSite, "ClusterInstanceValidated"},
	{"Rendered and applied its manifests", local.Hub, siteAPI, "ClusterInstance", exampleSite, exampleSite, "RenderedTemplatesApplied"},
	{"Installed the cluster (simulated)", local.Hub, siteAPI, "ClusterInstance", exampleSite, exampleSite, "Provisioned"},
	{"Imported it; its klusterlet has joined", local.Hub, "cluster.open-cluster-management.io/v1", "ManagedCluster", "", exampleSite, "ManagedClusterConditionAvailable"},
	{"Selected it for the application", local.Hub, "cluster.open-cluster-management.io/v1beta1", "Placement", exampleApplication, exampleApplication, "PlacementSatisfied"},
	{"Delivered the application from Git; it is ready (pods simulated)", exampleSite, "apps/v1", "Deployment", exampleApplication, exampleApplication, "Available"},
}

const introduction = `Real:      each cluster's API server, the hub, the klusterlet, its certificate, and Git.
Simulated: the installer touches no host, and the nodes start no container.
`

const nextSteps = `
Both clusters are still running. Next:
  kubectl --kubeconfig %[1]s get clusterinstances,managedclusters,subscriptions -A
  kubectl --kubeconfig %[2]s -n shop get all
  Commit a change in %[3]s and watch it arrive.
  axle down --dir %[4]s --purge
`

func demoCommand(env *command.Env) *cobra.Command {
	cmd := &cobra.Command{Use: "demo", Short: "Take an example site from its manifest to a running application", Example: "  axle demo"}
	return inFolder(cmd, func(ctx context.Context, folder local.Folder) error {
		began := time.Now()
		show := func(reached string) { env.Printf("%5.1fs  %s\n", time.Since(began).Seconds(), reached) }
		env.Printf("%s\n", introduction)
		settings, err := folder.Settings()
		if err != nil {
			return err
		}
		settings.Simulate = true
		if _, err := up(ctx, env, folder, settings, defaultTimeout); err != nil {
			return err
		}
		show("Started the hub")
		repository, err := applyExample(ctx, folder)
		if err != nil {
			return err
		}
		for _, s := range stages {
			c, err := folder.Client(s.cluster)
			if err != nil {
				return err
			}
			if err := env.Wait(ctx, defaultTimeout, func(ctx context.Context) (string, error) { return s.pending(ctx, c) }); err != nil {
				return err
			}
			show(s.reached)
		}
		env.Printf(nextSteps, folder.Kubeconfig(local.Hub), folder.Kubeconfig(exampleSite), repository, folder)
		return nil
	})
}

func (s stage) pending(ctx context.Context, c client.Client) (string, error) {
	obj := &unstructured.Unstructured{}
	obj.SetAPIVersion(s.apiVersion)
	obj.SetKind(s.kind)
	obj.SetNamespace(s.namespace)
	obj.SetName(s.name)
	awaited := fmt.Sprintf("%s of %s", s.has, kube.Describe(s.kind, obj))
	if err := c.Get(ctx, client.ObjectKeyFromObject(obj), obj); err != nil {
		return awaited, client.IgnoreNotFound(err)
	}
	var seen struct {
		Status struct {
			Conditions []metav1.Condition `json:"conditions"`
		} `json:"status"`
	}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(obj.Object, &seen); err != nil {
		return "", err
	}
	switch condition := meta.FindStatusCondition(seen.Status.Conditions, s.has); {
	case condition == nil:
		return awaited, nil
	case condition.Status != metav1.ConditionTrue:
		return awaited + ": " + condition.Message, nil
	}
	return "", nil
}
