package cluster

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/pkg/cli/command"
	"github.com/axlefleet/axle/pkg/hub/registration"
	"github.com/axlefleet/axle/pkg/join"
	"github.com/axlefleet/axle/pkg/kube"
)

// uninstall is how to remove by hand an agent that could not be told to leave.
const uninstall = "kubectl delete namespace/" + join.AgentNamespace + " clusterrolebinding/" + join.AgentBinding

type detachOptions struct {
	*command.Env
	removeWorkloads, force, yes, dryRun, wait bool
	timeout                                   time.Duration
}

func detachCommand(env *command.Env) *cobra.Command {
	o := &detachOptions{Env: env}
	cmd := &cobra.Command{
		Use:   "detach NAME",
		Short: "Remove a cluster from the hub",
		Long: `Deletes the ManagedCluster. The hub removes its work, permissions and namespace, and the agent removes itself.
What was delivered keeps running on the cluster, unless --remove-workloads is given.
A cluster that is offline is removed from the hub alone.`,
		Example: `  axle detach ber-014
  axle detach ber-014 --remove-workloads --yes`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeNames(env),
		RunE:              func(cmd *cobra.Command, args []string) error { return o.run(cmd.Context(), args[0]) },
	}
	flags := cmd.Flags()
	flags.BoolVar(&o.removeWorkloads, "remove-workloads", false, "also remove from the cluster what the hub delivered")
	flags.BoolVar(&o.force, "force", false, "do not wait for the agent")
	flags.BoolVar(&o.yes, "yes", false, "do not ask")
	flags.BoolVar(&o.dryRun, "dry-run", false, "only say what would go and what would stay")
	flags.BoolVar(&o.wait, "wait", true, "wait until the cluster is gone from the hub")
	flags.DurationVar(&o.timeout, "timeout", 2*defaultTimeout, "how long to wait")
	cmd.MarkFlagsMutuallyExclusive("remove-workloads", "force")
	return cmd
}

func (o *detachOptions) run(ctx context.Context, name string) error {
	hub, err := o.Hub()
	if err != nil {
		return err
	}
	cluster, err := get(ctx, hub, name)
	if err != nil {
		return err
	}
	reachable := join.Available(cluster) && join.Admitted(cluster)
	if o.removeWorkloads && !reachable {
		return fmt.Errorf("cluster %s is offline or denied, so its workloads cannot be removed; wait for it, or leave out --remove-workloads", name)
	}
	plan, err := o.plan(ctx, hub, name, reachable && !o.force)
	if err != nil {
		return err
	}
	if o.dryRun {
		o.Printf("%s", plan)
		return nil
	}
	if err := o.Confirm(o.yes, plan+"Detach it?"); err != nil {
		return err
	}
	if o.yes {
		o.Notef("%s", strings.TrimSpace(plan))
	}
	// Both are always written, so that what an earlier attempt asked for does not outlive it.
	stored := cluster.DeepCopy()
	metav1.SetMetaDataAnnotation(&cluster.ObjectMeta, registration.RemoveWorkloadsAnnotation, strconv.FormatBool(o.removeWorkloads))
	metav1.SetMetaDataAnnotation(&cluster.ObjectMeta, registration.ForceDetachAnnotation, strconv.FormatBool(o.force))
	if err := hub.Patch(ctx, cluster, client.MergeFrom(stored)); client.IgnoreNotFound(err) != nil {
		return err
	}
	if err := hub.Delete(ctx, cluster, client.Preconditions{UID: &stored.UID}); client.IgnoreNotFound(err) != nil {
		return err
	}
	if !o.wait {
		o.Printf("managedcluster/%s detaching\n", name)
		return nil
	}
	if err := o.Wait(ctx, o.timeout, func(ctx context.Context) (string, error) { return leaving(ctx, hub, stored) }); err != nil {
		return err
	}
	o.Printf("managedcluster/%s detached\n", name)
	return nil
}

// plan lists what goes and what stays.
func (o *detachOptions) plan(ctx context.Context, hub client.Reader, name string, withAgent bool) (string, error) {
	config, err := o.Config()
	if err != nil {
		return "", err
	}
	works := &metav1.PartialObjectMetadataList{}
	works.SetGroupVersionKind(schema.GroupVersion(workv1.GroupVersion).WithKind("ManifestWork"))
	if err := hub.List(ctx, works, client.InNamespace(name)); err != nil {
		return "", err
	}
	names := make([]string, len(works.Items))
	for i := range works.Items {
		names[i] = works.Items[i].Name
	}
	plan := fmt.Sprintf("Cluster %s on hub %s\n  goes:  its permissions and work on the hub, and its namespace there if Axle made it\n", name, config.Host)
	if len(names) > 0 {
		fate := "stays:"
		if o.removeWorkloads {
			fate = "goes: "
		}
		plan += fmt.Sprintf("  %s what its ManifestWorks (%d) put on the cluster: %s\n", fate, len(names), kube.Names(names))
	}
	if withAgent {
		return plan + "  goes:  Axle's agent on the cluster\n", nil
	}
	return plan + "  stays: any agent that cannot be reached; remove it on the cluster with " + uninstall + "\n", nil
}

// leaving says what keeps a deleted cluster on the hub.
func leaving(ctx context.Context, hub client.Reader, deleted *clusterv1.ManagedCluster) (string, error) {
	cluster, err := get(ctx, hub, deleted.Name)
	if apierrors.IsNotFound(err) || (err == nil && cluster.UID != deleted.UID) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	if condition := meta.FindStatusCondition(cluster.Status.Conditions, clusterv1.ManagedClusterConditionDeleting); condition != nil && condition.Status != metav1.ConditionTrue {
		return strings.TrimPrefix(condition.Message, "Waiting for ") + "; if the cluster is gone for good, run this again with --force", nil
	}
	return "the owner of finalizer " + kube.Names(cluster.Finalizers), nil
}
