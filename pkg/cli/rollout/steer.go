package rollout

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/client"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/cli/command"
	"github.com/axlefleet/axle/pkg/explain"
	"github.com/axlefleet/axle/pkg/rollout/steer"
)

// steering makes cmd apply an edit. Every edit is worked out, and confirmed if need be, before any is written.
func steering(env *command.Env, cmd *cobra.Command, confirm bool, change steer.Edit) *cobra.Command {
	dryRun, yes := cmd.Flags().Bool("dry-run", false, "say what would be done, and do nothing"), !confirm
	if confirm {
		cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		s, before, err := find(cmd.Context(), env, args)
		if err != nil {
			return err
		}
		var report, effects []string
		after := make([]*axlev1.Rollout, len(before))
		for i := range before {
			after[i] = before[i].DeepCopy()
			effect, err := change(after[i], before)
			if err != nil {
				return fmt.Errorf("%s: %w", describe(before[i].Spec.Owner), err)
			}
			if effect != "" {
				report = append(report, describe(before[i].Spec.Owner)+" "+explain.Abbreviate(effect))
			}
			if !equality.Semantic.DeepEqual(before[i].Spec, after[i].Spec) {
				effects = append(effects, report[len(report)-1])
			}
		}
		if len(report) == 0 {
			env.Printf("%s has nothing to %s\n", s, cmd.Name())
			return nil
		}
		if *dryRun {
			env.Printf("%s (dry run)\n", strings.Join(report, " (dry run)\n"))
			return nil
		}
		if err := confirmOnHub(env, yes, effects); err != nil {
			return err
		}
		if err := s.write(cmd.Context(), before, after); err != nil {
			return err
		}
		env.Printf("%s\n", strings.Join(report, "\n"))
		return nil
	}
	return cmd
}

func confirmOnHub(env *command.Env, yes bool, effects []string) error {
	config, err := env.Config()
	if err != nil || len(effects) == 0 {
		return err
	}
	return env.Confirm(yes, fmt.Sprintf("On the hub at %s:\n  %s\nGo ahead?", config.Host, strings.Join(effects, "\n  ")))
}

// write needs no lock: approvals and undos name exactly what the person saw, and lapse if that has changed.
func (s *subject) write(ctx context.Context, before []axlev1.Rollout, after []*axlev1.Rollout) error {
	for i, r := range after {
		if equality.Semantic.DeepEqual(before[i].Spec, r.Spec) {
			continue
		}
		if err := s.client.Patch(ctx, r, client.MergeFrom(&before[i])); err != nil {
			return err
		}
	}
	return nil
}

func pause(env *command.Env) *cobra.Command {
	return steering(env, &cobra.Command{
		Use:     "pause KIND/NAME",
		Short:   "Stop sending changes and removals; what is delivered keeps running",
		Example: "  axle rollout pause subscription/web -n shop",
	}, false, steer.Pause)
}

func resume(env *command.Env) *cobra.Command {
	return steering(env, &cobra.Command{
		Use:     "resume KIND/NAME",
		Short:   "Go on with a paused rollout",
		Example: "  axle rollout resume subscription/web -n shop",
	}, false, steer.Resume)
}

func approve(env *command.Env) *cobra.Command {
	return steering(env, &cobra.Command{
		Use:   "approve KIND/NAME",
		Short: "Let a held removal, or a stage that needs approval, go ahead",
		Long: `Let a held removal, or a stage that needs approval, go ahead.

An approval covers exactly the step that "axle rollout status" shows: those clusters, or that stage of that revision.
It needs the verb approve on rollouts.axlefleet.io.`,
		Example: "  axle rollout approve subscription/web -n shop",
	}, true, steer.Approve)
}

func undo(env *command.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "undo KIND/NAME",
		Short: "Return to an earlier revision, until there is a newer one",
		Long: `Return to an earlier revision, until there is a newer one.

The default is the last revision that succeeded, or else the one before the newest. The owner and its source are not
edited, and a pause is lifted. Of a GitRepo's Bundles, those that changed in its latest revision are undone.`,
		Example: "  axle rollout undo subscription/web -n shop\n  axle rollout undo gitrepo/shop -n fleet-default --to-revision 4f2a9c1",
	}
	to := cmd.Flags().String("to-revision", "", "a number or revision from axle rollout history")
	cancel := cmd.Flags().Bool("cancel", false, "lift an undo or an automatic rollback, and deliver the newest revision again")
	cmd.MarkFlagsMutuallyExclusive("to-revision", "cancel")
	return steering(env, cmd, false, func(r *axlev1.Rollout, all []axlev1.Rollout) (string, error) {
		if *cancel {
			return steer.CancelUndo(r, all)
		}
		return steer.Undo(*to)(r, all)
	})
}
