// Package cluster holds the commands that bring clusters to a hub and take them away.
package cluster

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/tools/clientcmd"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/pkg/cli/command"
	"github.com/axlefleet/axle/pkg/kube"
)

const defaultTimeout = 5 * time.Minute

// Commands returns import, accept, detach and simulate.
func Commands(env *command.Env) []*cobra.Command {
	return []*cobra.Command{importCommand(env), acceptCommand(env), detachCommand(env), simulateCommand(env)}
}

func get(ctx context.Context, hub client.Reader, name string) (*clusterv1.ManagedCluster, error) {
	cluster := &clusterv1.ManagedCluster{}
	if err := hub.Get(ctx, client.ObjectKey{Name: name}, cluster); apierrors.IsNotFound(err) {
		return nil, fmt.Errorf("the hub has no cluster %s; kubectl get managedclusters lists them: %w", name, err)
	} else if err != nil {
		return nil, err
	}
	return cluster, nil
}

// refused returns the hub's reason for not admitting a cluster that was accepted.
func refused(cluster *clusterv1.ManagedCluster) error {
	if condition := meta.FindStatusCondition(cluster.Status.Conditions, clusterv1.ManagedClusterConditionHubAccepted); condition != nil && condition.Reason == "Error" {
		return fmt.Errorf("the hub cannot admit cluster %s: %s", cluster.Name, condition.Message)
	}
	return nil
}

func connectSpoke(kubeconfig string) (client.Client, error) {
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err != nil {
		return nil, fmt.Errorf("--spoke-kubeconfig: %w", err)
	}
	return kube.NewClient(config)
}

func completeNames(env *command.Env) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
		clusters := &clusterv1.ManagedClusterList{}
		if hub, err := env.Hub(); err != nil || hub.List(cmd.Context(), clusters) != nil {
			return nil, cobra.ShellCompDirectiveError
		}
		var names []cobra.Completion
		for i := range clusters.Items {
			if name := clusters.Items[i].Name; strings.HasPrefix(name, prefix) {
				names = append(names, name)
			}
		}
		return names, cobra.ShellCompDirectiveNoFileComp
	}
}
