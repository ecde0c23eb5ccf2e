// Package rollout is `axle rollout`. It reads and steers Rollout objects, and so works for every front end and knows none.
package rollout

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/cli-runtime/pkg/printers"
	"sigs.k8s.io/controller-runtime/pkg/client"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/deploy"
	"github.com/axlefleet/axle/pkg/cli/command"
)

// Commands returns the rollout command.
func Commands(env *command.Env) []*cobra.Command {
	cmd := &cobra.Command{
		Use:   "rollout",
		Short: "Watch, pause, approve or undo the delivery of a change",
		Long: `Watch, pause, approve or undo the delivery of a change.

KIND/NAME is a Subscription, ManifestWorkReplicaSet, Bundle, GitRepo, HelmOp, Tenant or ManagedNamespace.
A GitRepo or HelmOp stands for all of its Bundles.`,
		Example: "  axle rollout status subscription/web -n shop",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	for _, sub := range []*cobra.Command{status(env), history(env), pause(env), resume(env), approve(env), undo(env)} {
		sub.Args, sub.ValidArgsFunction = cobra.RangeArgs(1, 2), complete(env)
		cmd.AddCommand(sub)
	}
	return []*cobra.Command{cmd}
}

// subject is the object that a command line names.
type subject struct {
	client client.Client
	kind   schema.GroupVersionKind
	key    client.ObjectKey
}

// resolve takes KIND/NAME or KIND NAME, with kubectl's short names and plurals.
func resolve(env *command.Env, args []string) (*subject, error) {
	kind, name, _ := strings.Cut(strings.Join(args, "/"), "/")
	if kind == "" || name == "" || strings.Contains(name, "/") {
		return nil, command.Usagef("%q is not KIND/NAME, such as subscription/web", strings.Join(args, " "))
	}
	hub, err := env.Hub()
	if err != nil {
		return nil, err
	}
	mapper, err := env.Flags.ToRESTMapper()
	if err != nil {
		return nil, err
	}
	kinds, err := mapper.KindsFor(schema.ParseGroupResource(strings.ToLower(kind)).WithVersion(""))
	if meta.IsNoMatchError(err) {
		return nil, command.Usagef("the hub has no kind %q", kind)
	} else if err != nil {
		return nil, err
	}
	// Others use these names too, such as the Subscription of OpenShift's operators.
	known := max(slices.IndexFunc(kinds, hub.Scheme().Recognizes), 0)
	s := &subject{client: hub, kind: kinds[known], key: client.ObjectKey{Name: name}}
	namespaced, err := hub.IsObjectNamespaced(s.object())
	if err == nil && namespaced {
		s.key.Namespace, err = env.Namespace()
	}
	return s, err
}

func (s *subject) object() *metav1.PartialObjectMetadata {
	obj := &metav1.PartialObjectMetadata{}
	obj.SetGroupVersionKind(s.kind)
	return obj
}

func (s *subject) String() string {
	return describe(axlev1.RolloutOwner{Kind: s.kind.Kind, Name: s.key.Name})
}

func (s *subject) is(owner *axlev1.RolloutOwner) bool {
	return owner != nil && owner.Group == s.kind.Group && owner.Kind == s.kind.Kind && owner.Name == s.key.Name
}

// rollouts returns the subject's Rollout, or those of the objects that it made, in name order.
func (s *subject) rollouts(ctx context.Context) ([]axlev1.Rollout, error) {
	if err := s.client.Get(ctx, s.key, s.object()); err != nil {
		return nil, err
	}
	namespace := s.key.Namespace
	if namespace == "" {
		namespace = deploy.HubNamespace
	}
	var list axlev1.RolloutList
	if err := s.client.List(ctx, &list, client.InNamespace(namespace)); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(list.Items, func(r axlev1.Rollout) bool { return !s.is(&r.Spec.Owner) && !s.is(r.Status.Parent) }), nil
}

// find resolves the arguments to at least one Rollout.
func find(ctx context.Context, env *command.Env, args []string) (*subject, []axlev1.Rollout, error) {
	s, err := resolve(env, args)
	if err != nil {
		return nil, nil, err
	}
	rollouts, err := s.rollouts(ctx)
	if err == nil && len(rollouts) == 0 {
		err = fmt.Errorf("%s has no rollout: it has delivered nothing yet, or is not of a kind that does; its own status says more", s)
	}
	return s, rollouts, err
}

func describe(owner axlev1.RolloutOwner) string {
	return strings.ToLower(owner.Kind) + "/" + owner.Name
}

// complete offers the objects that have a rollout.
func complete(env *command.Env) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
		hub, hubErr := env.Client()
		namespace, namespaceErr := env.Namespace()
		var list axlev1.RolloutList
		if len(args) > 0 || hubErr != nil || namespaceErr != nil || hub.List(cmd.Context(), &list, client.InNamespace(namespace)) != nil {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		var names []string
		for _, r := range list.Items {
			if names = append(names, describe(r.Spec.Owner)); r.Status.Parent != nil {
				names = append(names, describe(*r.Status.Parent))
			}
		}
		slices.Sort(names)
		return slices.Compact(names), cobra.ShellCompDirectiveNoFileComp
	}
}

// encode prints one Rollout as itself, and several as a List.
func encode(env *command.Env, format *command.Format, rollouts []axlev1.Rollout) error {
	for i := range rollouts {
		rollouts[i].SetGroupVersionKind(axlev1.GroupVersion.WithKind("Rollout"))
		rollouts[i].ManagedFields = nil
	}
	if format.Name == command.Names {
		var faults []error
		for i := range rollouts {
			faults = append(faults, (&printers.NamePrinter{}).PrintObj(&rollouts[i], env.Out))
		}
		return errors.Join(faults...)
	}
	if len(rollouts) == 1 {
		return format.Encode(env.Out, rollouts[0])
	}
	return format.Encode(env.Out, map[string]any{"apiVersion": "v1", "kind": "List", "items": rollouts})
}
