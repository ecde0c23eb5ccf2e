package rollout

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/client"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/cli/command"
)

// approvalsKept leaves room in spec.approved for every stage of a revision.
const approvalsKept = 200

// edit changes the spec of one of a subject's rollouts, and says what that does. It says nothing to leave it out.
type edit func(r *axlev1.Rollout, all []axlev1.Rollout) (string, error)

// steer makes cmd apply an edit. Every edit is worked out, and confirmed if need be, before any is written.
func steer(env *command.Env, cmd *cobra.Command, confirm bool, change edit) *cobra.Command {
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
				report = append(report, describe(before[i].Spec.Owner)+" "+effect)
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
	return steer(env, &cobra.Command{
		Use:     "pause KIND/NAME",
		Short:   "Stop sending changes and removals; what is delivered keeps running",
		Example: "  axle rollout pause subscription/web -n shop",
	}, false, func(r *axlev1.Rollout, _ []axlev1.Rollout) (string, error) {
		r.Spec.Paused = true
		return "paused", nil
	})
}

func resume(env *command.Env) *cobra.Command {
	return steer(env, &cobra.Command{
		Use:     "resume KIND/NAME",
		Short:   "Go on with a paused rollout",
		Example: "  axle rollout resume subscription/web -n shop",
	}, false, func(r *axlev1.Rollout, _ []axlev1.Rollout) (string, error) {
		if !r.Spec.Paused && r.Status.ObservedGeneration == r.Generation && readiness(r).Reason == axlev1.RolloutPaused {
			return "", errors.New("it is paused by a field or label of its own, which must be edited there")
		}
		r.Spec.Paused = false
		return "resumed", nil
	})
}

func approve(env *command.Env) *cobra.Command {
	return steer(env, &cobra.Command{
		Use:   "approve KIND/NAME",
		Short: "Let a held removal, or a stage that needs approval, go ahead",
		Long: `Let a held removal, or a stage that needs approval, go ahead.

An approval covers exactly the step that "axle rollout status" shows: those clusters, or that stage of that revision.
It needs the verb approve on rollouts.axlefleet.io.`,
		Example: "  axle rollout approve subscription/web -n shop",
	}, true, func(r *axlev1.Rollout, _ []axlev1.Rollout) (string, error) {
		var steps []string
		for _, approval := range r.Status.Approvals {
			if steps = append(steps, approval.Message); !slices.Contains(r.Spec.Approved, approval.ID) {
				r.Spec.Approved = append(r.Spec.Approved, approval.ID)
			}
		}
		if len(steps) == 0 {
			return "", nil
		}
		r.Spec.Approved = r.Spec.Approved[max(len(r.Spec.Approved)-approvalsKept, 0):]
		return "approved to " + strings.Join(steps, ", and to "), nil
	})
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
	return steer(env, cmd, false, func(r *axlev1.Rollout, all []axlev1.Rollout) (string, error) {
		newest := r.Status.Newest()
		if *cancel {
			if r.Pin() == nil {
				return "", nil
			}
			r.Spec.Undo = &axlev1.RolloutUndo{From: newest.Number, To: newest.Number}
			return "returns to its newest revision, " + newest.Revision, nil
		}
		target, err := undoTarget(r, all, *to)
		if target == nil {
			return "", err
		}
		r.Spec.Undo, r.Spec.Paused = &axlev1.RolloutUndo{From: newest.Number, To: target.Number}, false
		return fmt.Sprintf("returns to revision %s, until there is a newer one than %s", target.Revision, newest.Revision), nil
	})
}

// undoTarget is the revision that r returns to, or nil if r is one of several and is not concerned.
func undoTarget(r *axlev1.Rollout, all []axlev1.Rollout, to string) (*axlev1.RolloutRevision, error) {
	several, past := len(all) > 1, r.Status.History
	if to != "" {
		target, err := named(r, to, !several)
		if several && slices.ContainsFunc(all, func(other axlev1.Rollout) bool { _, err := named(&other, to, false); return err == nil }) {
			return target, nil
		}
		return target, err
	}
	switch newest := r.Status.Newest(); {
	case several && (len(past) < 2 || newest.First != newest.Revision):
		return nil, nil
	case len(past) < 2:
		return nil, errors.New("there is no earlier revision to return to")
	case r.Pin() != nil && r.Status.Numbered(r.Pin().To) != nil:
		// Running the command again does not go further back.
		return r.Status.Numbered(r.Pin().To), nil
	case r.Status.LastGood(newest.Number) != nil:
		return r.Status.LastGood(newest.Number), nil
	}
	return &past[len(past)-2], nil
}

// named finds a revision by its number, its name, or the start of a commit's.
func named(r *axlev1.Rollout, text string, byNumber bool) (*axlev1.RolloutRevision, error) {
	const shortCommit = 7
	if number, err := strconv.ParseInt(text, 10, 64); byNumber && err == nil && r.Status.Numbered(number) != nil {
		return r.Status.Numbered(number), nil
	}
	for i, revision := range slices.Backward(r.Status.History) {
		for _, name := range []string{revision.Revision, revision.First} {
			if name == text || (min(len(name), len(text)) >= shortCommit && (strings.HasPrefix(name, text) || strings.HasPrefix(text, name))) {
				return &r.Status.History[i], nil
			}
		}
	}
	return nil, fmt.Errorf("no revision %q is in its history; see %s", text, hint("history", r))
}
