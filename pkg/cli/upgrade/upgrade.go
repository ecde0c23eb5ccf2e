// Package upgrade holds axle upgrade-agents, which hands a new klusterlet image to the delivery engine.
package upgrade

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	k8sfields "k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/deploy"
	"github.com/axlefleet/axle/pkg/cli/command"
	"github.com/axlefleet/axle/pkg/kube"
)

type options struct {
	name, image, policy         string
	selector, canary            string
	all, dryRun                 bool
	maxConcurrency, maxFailures string
	soak, deadline              time.Duration
	format                      *command.Format
}

// Commands returns upgrade-agents.
func Commands(env *command.Env) []*cobra.Command {
	var o options
	cmd := &cobra.Command{
		Use:   "upgrade-agents --image IMAGE (--all | --selector LABELS)",
		Short: "Roll a new klusterlet image out to clusters, in stages",
		Long: `Writes a ManifestWorkReplicaSet that sets the image of each cluster's agent; axle rollout then follows and steers it.
A cluster's old agent runs until the new one is ready. Deleting the set leaves every agent as it is.
Each run replaces the earlier one of the same name, with all of its flags. The hub's own agent is upgraded with the hub.`,
		Example: `  axle upgrade-agents --image registry.example.com/axle:v2 --all --canary ring=canary
  axle rollout status manifestworkreplicaset/klusterlet -n ` + namespace,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd.Context(), env) },
	}
	flags := cmd.Flags()
	flags.StringVar(&o.image, "image", "", "the agents' new image, as the clusters pull it")
	flags.BoolVar(&o.all, "all", false, "upgrade every cluster")
	flags.StringVarP(&o.selector, "selector", "l", "", "upgrade the clusters with these labels")
	flags.StringVar(&o.canary, "canary", "", "labels of the clusters that go first, of which none may fail")
	flags.StringVar(&o.maxConcurrency, "max-concurrency", "10%", "how many clusters may be changing or soaking at once")
	flags.StringVar(&o.maxFailures, "max-failures", "0", "how many clusters may fail before the rollout halts")
	flags.DurationVar(&o.soak, "soak", 10*time.Minute, "how long a new agent must stay healthy before its cluster has finished")
	flags.DurationVar(&o.deadline, "deadline", 15*time.Minute, "how long a new agent may take to be healthy")
	flags.StringVar(&o.policy, "policy", "", "a RolloutPolicy in namespace "+namespace+", for approvals, windows and automatic rollback")
	flags.StringVar(&o.name, "name", "klusterlet", "the name of the upgrade; clusters that pull from different mirrors need one each")
	flags.BoolVar(&o.dryRun, "dry-run", false, "print the objects and write nothing")
	o.format = command.AddFormat(cmd, command.YAML, command.JSON)
	return []*cobra.Command{cmd}
}

func (o *options) run(ctx context.Context, env *command.Env) error {
	if err := o.validate(); err != nil {
		return command.Usagef("%w", err)
	}
	objects, err := o.objects()
	if err != nil {
		return err
	}
	if o.dryRun {
		return o.format.Manifests(env.Out, objects)
	}
	hub, err := env.Hub()
	if err != nil {
		return err
	}
	if err := o.checkCanary(ctx, hub); err != nil {
		return err
	}
	for _, obj := range objects {
		if err := kube.Apply(ctx, hub, deploy.FieldManager, obj); err != nil {
			return err
		}
	}
	earlier := client.MatchingFieldsSelector{Selector: k8sfields.OneTermNotEqualSelector(metav1.ObjectNameField, o.placementName())}
	if err := hub.DeleteAllOf(ctx, &clusterv1beta1.Placement{}, client.InNamespace(namespace), client.MatchingLabels{upgradeLabel: o.name}, earlier); err != nil {
		return err
	}
	env.Printf("Rolling out %s.\nNext: axle rollout status manifestworkreplicaset/%s -n %s --watch\n", o.image, o.name, namespace)
	return nil
}

// checkCanary keeps a mistyped label from sending the image straight to the rest.
func (o *options) checkCanary(ctx context.Context, hub client.Reader) error {
	if o.canary == "" {
		return nil
	}
	selector, err := labels.Parse(strings.Trim(o.canary+","+o.selector, ", ") + ",local-cluster!=true")
	clusters := &clusterv1.ManagedClusterList{}
	if err == nil {
		err = hub.List(ctx, clusters, client.MatchingLabelsSelector{Selector: selector})
	}
	online := func(c clusterv1.ManagedCluster) bool {
		return meta.IsStatusConditionTrue(c.Status.Conditions, clusterv1.ManagedClusterConditionAvailable)
	}
	if err == nil && !slices.ContainsFunc(clusters.Items, online) {
		err = fmt.Errorf("--canary: no available cluster matches %s; nothing was written", selector)
	}
	return err
}

func (o *options) validate() error {
	var faults []error
	fault := func(flag string, err error) {
		if err != nil {
			faults = append(faults, fmt.Errorf("--%s: %w", flag, err))
		}
	}
	if _, err := name.ParseReference(o.image); err != nil {
		fault("image", fmt.Errorf("%q is not the name of an image", o.image))
	}
	if o.all == (strings.TrimSpace(o.selector) != "") {
		faults = append(faults, errors.New("pass either --all or --selector"))
	}
	if causes := validation.IsDNS1123Label(o.name); len(causes) > 0 {
		fault("name", errors.New(causes[0]))
	}
	_, err := metav1.ParseToLabelSelector(o.selector)
	fault("selector", err)
	_, err = metav1.ParseToLabelSelector(o.canary)
	fault("canary", err)
	fault("max-concurrency", checkShare(o.maxConcurrency, 1))
	fault("max-failures", checkShare(o.maxFailures, 0))
	if o.soak < 0 || o.deadline < time.Second {
		faults = append(faults, errors.New("--soak must not be negative, and --deadline must be a second or more"))
	}
	if o.format.Structured() && !o.dryRun {
		faults = append(faults, errors.New("--output needs --dry-run"))
	}
	return errors.Join(faults...)
}

func checkShare(text string, least int) error {
	const whole = 100
	share := intstr.Parse(text)
	if n, err := intstr.GetScaledValueFromIntOrPercent(&share, whole, true); err != nil || n < least || share.Type == intstr.String && n > whole {
		return fmt.Errorf("%q is not a number or a percentage, from %d", text, least)
	}
	return nil
}
