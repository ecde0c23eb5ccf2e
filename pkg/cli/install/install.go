// Package install holds axle init and axle version.
package install

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/spf13/cobra"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/deploy"
	"github.com/axlefleet/axle/pkg/cli/command"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/version"
)

// Commands returns init and version.
func Commands(env *command.Env) []*cobra.Command {
	return []*cobra.Command{initCommand(env), versionCommand(env)}
}

type initOptions struct {
	deploy.HubOptions
	wait, dryRun bool
	timeout      time.Duration
	format       *command.Format
}

func initCommand(env *command.Env) *cobra.Command {
	var o initOptions
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Install or upgrade the hub on the current cluster",
		Example: `  axle init --image registry.example.com/axle:v1
  axle init --hub-url https://api.hub.example.com:6443 --dry-run -o yaml`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd.Context(), env) },
	}
	flags := cmd.Flags()
	flags.StringVar(&o.URL, "hub-url", "", "URL at which spokes reach this cluster's API server; by default the kubeconfig's")
	flags.StringVar(&o.Image, "image", version.Image(), "image of the hub and of its agents")
	flags.StringVar(&o.PullSecret, "image-pull-secret", "", "docker-registry Secret in the hub's namespace with which the hub and every imported cluster pull --image")
	flags.StringVar(&o.ShowbackClaim, "showback-claim", "", "PersistentVolumeClaim in the hub's namespace that keeps the history of costs, in place of PostgreSQL")
	flags.BoolVar(&o.wait, "wait", true, "wait until the hub runs")
	flags.DurationVar(&o.timeout, "timeout", 5*time.Minute, "how long to wait")
	flags.BoolVar(&o.dryRun, "dry-run", false, "print the manifests and install nothing")
	o.format = command.AddFormat(cmd, command.YAML, command.JSON)
	return cmd
}

func (o *initOptions) run(ctx context.Context, env *command.Env) error {
	if o.format.Structured() && !o.dryRun {
		return command.Usagef("--output needs --dry-run")
	}
	if o.URL == "" {
		config, err := env.Config()
		if err != nil {
			return err
		}
		o.URL = config.Host
	}
	if parsed, err := url.Parse(o.URL); err != nil || parsed.Scheme != "https" || parsed.Host == "" {
		return command.Usagef("the hub's URL %q is not https://HOST[:PORT]; pass --hub-url, or a --kubeconfig for the hub", o.URL)
	}
	if o.dryRun {
		objects, err := deploy.HubFor(o.HubOptions)
		if err != nil {
			return err
		}
		return o.format.Manifests(env.Out, objects)
	}
	c, err := env.Client()
	if err != nil {
		return err
	}
	if err := o.install(ctx, c); err != nil {
		return err
	}
	if o.wait {
		if err := env.Wait(ctx, o.timeout, func(ctx context.Context) (string, error) { return pending(ctx, c) }); err != nil {
			return err
		}
	}
	env.Printf("Installed the hub in namespace %s. Spokes will dial %s.\n", deploy.HubNamespace, o.URL)
	return nil
}

func (o *initOptions) install(ctx context.Context, c client.Client) error {
	if err := errors.Join(refuseRunningOriginals(ctx, c), checkPullSecret(ctx, c, o.PullSecret)); err != nil {
		return err
	}
	_, err := c.RESTMapper().RESTMapping(schema.GroupKind{Group: "security.openshift.io", Kind: "SecurityContextConstraints"}, "v1")
	if err != nil && !meta.IsNoMatchError(err) {
		return err
	}
	o.AssignsGroups = err == nil
	objects, err := deploy.HubFor(o.HubOptions)
	if err != nil {
		return err
	}
	if err := dropConversionWebhooks(ctx, c, objects); err != nil {
		return err
	}
	return kube.Install(ctx, c, deploy.FieldManager, objects)
}

// checkPullSecret spares the user a pod that waits for its volume and says nothing.
func checkPullSecret(ctx context.Context, c client.Client, name string) error {
	if name == "" {
		return nil
	}
	secret := &corev1.Secret{}
	if err := c.Get(ctx, client.ObjectKey{Namespace: deploy.HubNamespace, Name: name}, secret); client.IgnoreNotFound(err) != nil {
		return err
	}
	if secret.Type != corev1.SecretTypeDockerConfigJson {
		return fmt.Errorf("--image-pull-secret: there is no Secret %s/%s of type %s; make it with kubectl create secret docker-registry",
			deploy.HubNamespace, name, corev1.SecretTypeDockerConfigJson)
	}
	return nil
}

func pending(ctx context.Context, c client.Client) (string, error) {
	hub := &appsv1.Deployment{}
	if err := c.Get(ctx, client.ObjectKey{Namespace: deploy.HubNamespace, Name: deploy.HubName}, hub); err != nil {
		return "", err
	}
	status := hub.Status
	if status.ObservedGeneration == hub.Generation && status.UpdatedReplicas == status.Replicas && status.AvailableReplicas > 0 {
		return "", nil
	}
	return fmt.Sprintf("%s to become available", kube.Describe("Deployment", hub)), nil
}
