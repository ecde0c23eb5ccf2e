package cluster

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/util/retry"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/axlefleet/axle/pkg/cli/command"
	"github.com/axlefleet/axle/pkg/hub/registration/importer"
	"github.com/axlefleet/axle/pkg/join"
)

type importOptions struct {
	*command.Env
	name, set, spokeKubeconfig string
	labels                     map[string]string
	wait                       bool
	timeout                    time.Duration
	format                     *command.Format
}

func importCommand(env *command.Env) *cobra.Command {
	o := &importOptions{Env: env}
	cmd := &cobra.Command{
		Use:   "import NAME",
		Short: "Add a cluster to the hub",
		Long: `Creates and accepts ManagedCluster NAME, and prints the manifests that install its agent.
They hold a token with which to join as that cluster: treat them as a secret.
With --spoke-kubeconfig they are applied instead; that kubeconfig is never sent to the hub.`,
		Example: `  axle import ber-014 --spoke-kubeconfig ber-014.kubeconfig --labels region=eu
  axle import ber-014 | kubectl --context ber-014 apply -f -`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeNames(env),
		RunE: func(cmd *cobra.Command, args []string) error {
			o.name = args[0]
			return o.run(cmd.Context())
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&o.spokeKubeconfig, "spoke-kubeconfig", "", "apply the manifests to the cluster of this kubeconfig")
	flags.StringToStringVar(&o.labels, "labels", nil, "labels for the cluster")
	flags.StringVar(&o.set, "cluster-set", "", "the ManagedClusterSet to join (default: default)")
	flags.BoolVar(&o.wait, "wait", true, "with --spoke-kubeconfig, wait until the cluster is available")
	flags.DurationVar(&o.timeout, "timeout", defaultTimeout, "how long to wait")
	o.format = command.AddFormat(cmd, command.YAML, command.JSON)
	cmd.MarkFlagsMutuallyExclusive("spoke-kubeconfig", "output")
	return cmd
}

func (o *importOptions) run(ctx context.Context) error {
	if causes := validation.IsDNS1123Label(o.name); len(causes) > 0 {
		return command.Usagef("%q cannot name a cluster: %s", o.name, causes[0])
	}
	hub, err := o.Hub()
	if err != nil {
		return err
	}
	if o.spokeKubeconfig == "" {
		objects, err := o.manifests(ctx, hub)
		if err != nil {
			return err
		}
		return o.format.Manifests(o.Out, objects)
	}
	spoke, err := connectSpoke(o.spokeKubeconfig)
	if err != nil {
		return err
	}
	// Before the hub is touched, so that a wrong kubeconfig leaves nothing behind.
	if err := importer.CheckVacant(ctx, spoke, o.name); err != nil {
		return err
	}
	objects, err := o.manifests(ctx, hub)
	if err != nil {
		return err
	}
	if err := importer.Install(ctx, spoke, objects); err != nil {
		return err
	}
	if o.wait {
		if err := o.Wait(ctx, o.timeout, func(ctx context.Context) (string, error) { return o.joining(ctx, hub, spoke) }); err != nil {
			return err
		}
	}
	o.Printf("managedcluster/%s imported\n", o.name)
	return nil
}

// manifests makes the cluster and waits for the hub to publish its import manifests.
func (o *importOptions) manifests(ctx context.Context, hub client.Client) ([]*unstructured.Unstructured, error) {
	if err := retry.RetryOnConflict(retry.DefaultBackoff, func() error { return o.enrol(ctx, hub) }); err != nil {
		return nil, err
	}
	secret := &corev1.Secret{}
	err := o.Wait(ctx, o.timeout, func(ctx context.Context) (string, error) {
		cluster, err := get(ctx, hub, o.name)
		if err != nil {
			return "", err
		}
		if join.Admitted(cluster) {
			if err := hub.Get(ctx, importer.SecretKey(o.name), secret); !apierrors.IsNotFound(err) {
				return "", err
			}
		}
		return "axle-hub to publish Secret " + importer.SecretKey(o.name).String(), errors.Join(refused(cluster), importer.Unpublished(cluster))
	})
	if err != nil {
		return nil, err
	}
	return importer.Objects(secret)
}

func (o *importOptions) enrol(ctx context.Context, hub client.Client) error {
	cluster := &clusterv1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Name: o.name, Labels: map[string]string{}}}
	_, err := controllerutil.CreateOrUpdate(ctx, hub, cluster, func() error {
		if cluster.DeletionTimestamp != nil {
			return fmt.Errorf("cluster %s is being detached; import it again once it is gone", o.name)
		}
		cluster.Spec.HubAcceptsClient = true
		for key, value := range o.labels {
			metav1.SetMetaDataLabel(&cluster.ObjectMeta, key, value)
		}
		if o.set != "" {
			metav1.SetMetaDataLabel(&cluster.ObjectMeta, clusterv1beta2.ClusterSetLabel, o.set)
		}
		return nil
	})
	return err
}

// joining says what the join still awaits.
func (o *importOptions) joining(ctx context.Context, hub, spoke client.Reader) (string, error) {
	cluster, err := get(ctx, hub, o.name)
	if err != nil {
		return "", err
	}
	identity := &corev1.Secret{}
	if err := spoke.Get(ctx, client.ObjectKey{Namespace: join.AgentNamespace, Name: join.IdentitySecret}, identity); apierrors.IsNotFound(err) {
		return fmt.Sprintf("Deployment %s/%s on the cluster to start and reach the hub", join.AgentNamespace, join.AgentDeployment), nil
	} else if err != nil {
		return "", err
	}
	switch certified := len(identity.Data[corev1.TLSCertKey]) > 0; {
	case !certified && join.Live(cluster):
		return "the agent's certificate, which the hub withholds while another agent is live as " + o.name, nil
	case !certified:
		return "the hub to sign the agent's certificate", nil
	case !join.Available(cluster):
		return o.name + " to be available", nil
	}
	return "", nil
}
