package rollout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/cli/command"
	"github.com/axlefleet/axle/pkg/explain"
)

func status(env *command.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status KIND/NAME",
		Short: "Show how far a rollout has come, and what holds it up",
		Long: `Show how far a rollout has come, and what holds it up.

The exit code is 1 if the rollout needs a person: it has failed, halted, is held or awaits approval.
With --watch, it is 0 only once the rollout is complete.`,
		Example: "  axle rollout status gitrepo/shop -n fleet-default\n  axle rollout status subscription/web -n shop --watch",
	}
	format := command.AddFormat(cmd, command.JSON, command.YAML, command.Names)
	var watch bool
	cmd.Flags().BoolVarP(&watch, "watch", "w", false, "wait until the rollout is complete or needs a person")
	cmd.Flags().BoolVar(&watch, "wait", false, "the same as --watch")
	timeout := cmd.Flags().Duration("timeout", 30*time.Minute, "how long --watch waits")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var waitErr error
		if watch {
			s, err := resolve(env, args)
			if err != nil {
				return err
			}
			waitErr = env.Wait(cmd.Context(), *timeout, s.pending)
		}
		s, rollouts, err := find(cmd.Context(), env, args)
		if err != nil {
			return cmp.Or(waitErr, err)
		}
		if format.Structured() || format.Name == command.Names {
			err = encode(env, format, rollouts)
		} else {
			err = s.printStatus(cmd.Context(), env, rollouts)
		}
		if err = errors.Join(err, waitErr); err == nil && slices.ContainsFunc(rollouts, stalled) {
			return command.ErrReported
		}
		return err
	}
	return cmd
}

// pending says what --watch still waits for.
func (s *subject) pending(ctx context.Context) (string, error) {
	rollouts, err := s.rollouts(ctx)
	if err != nil || len(rollouts) == 0 {
		return "the rollout of " + s.String() + " to begin", err
	}
	awaited := ""
	for _, r := range rollouts {
		switch behind, err := s.behind(ctx, &r); {
		case err != nil || behind:
			return "the hub to see the latest change to " + describe(r.Spec.Owner), err
		case stalled(r):
			return "", nil
		case awaited == "" && readiness(&r).Status != metav1.ConditionTrue:
			awaited = describe(r.Spec.Owner) + ": " + readiness(&r).Message
		}
	}
	return awaited, nil
}

// behind tells whether a rollout's status speaks of an earlier generation of itself or its owner.
func (s *subject) behind(ctx context.Context, r *axlev1.Rollout) (bool, error) {
	mapping, err := s.client.RESTMapper().RESTMapping(schema.GroupKind{Group: r.Spec.Owner.Group, Kind: r.Spec.Owner.Kind})
	if err != nil {
		return false, err
	}
	owner := &metav1.PartialObjectMetadata{}
	owner.SetGroupVersionKind(mapping.GroupVersionKind)
	err = s.client.Get(ctx, client.ObjectKey{Namespace: r.Spec.Owner.Namespace, Name: r.Spec.Owner.Name}, owner)
	return r.Status.ObservedGeneration != r.Generation || r.Status.OwnerGeneration != owner.Generation, client.IgnoreNotFound(err)
}

func readiness(r *axlev1.Rollout) *metav1.Condition {
	return cmp.Or(meta.FindStatusCondition(r.Status.Conditions, axlev1.RolloutReady), &metav1.Condition{Reason: axlev1.RolloutProgressing})
}

func stalled(r axlev1.Rollout) bool {
	return meta.IsStatusConditionTrue(r.Status.Conditions, axlev1.RolloutStalled)
}

func (s *subject) printStatus(ctx context.Context, env *command.Env, rollouts []axlev1.Rollout) error {
	for i := range rollouts {
		r := &rollouts[i]
		if !s.is(&r.Spec.Owner) {
			env.Printf("%s%s\n", strings.Repeat("\n", min(i, 1)), describe(r.Spec.Owner))
		}
		env.Printf("%s", statusText(r))
		if behind, err := s.behind(ctx, r); err != nil {
			return err
		} else if behind {
			env.Notef("warning: the hub has not seen the latest change to %s yet", describe(r.Spec.Owner))
		}
	}
	return nil
}

func statusText(r *axlev1.Rollout) string {
	ready := readiness(r)
	headline := "Revision " + r.Status.Revision
	if r.Status.Revision == "" {
		headline = "No revision"
	}
	if r.Status.Stage != "" {
		headline += ", stage " + r.Status.Stage
	}
	if headline += ", " + phrase(ready.Reason); r.Status.Halted != "" && ready.Reason == axlev1.RolloutHalted {
		headline += ": " + r.Status.Halted
	}
	if r.Spec.Paused && ready.Reason != axlev1.RolloutPaused {
		headline += " and paused"
	}
	lines := []string{headline}
	if ready.Reason == axlev1.RolloutHeld || ready.Reason == axlev1.RolloutRolledBack || len(r.Status.Counts) == 0 {
		lines = append(lines, "  "+ready.Message)
	}
	view := explain.RolloutOf(r)
	if view.Counts.Total() > 0 {
		lines = append(lines, "  "+view.Counts.String())
	}
	for i := range lines {
		lines[i] = explain.Abbreviate(lines[i])
	}
	for _, cause := range r.Status.Causes {
		lines = append(lines, fmt.Sprintf("  %4d  %s   %s", cause.Count, cause.Message, cause.Clusters))
	}
	if view.Next != "" {
		lines = append(lines, "Next: "+explain.Abbreviate(view.Next))
	}
	return strings.Join(lines, "\n") + "\n"
}

func phrase(reason string) string {
	switch reason {
	case axlev1.RolloutAwaitingApproval:
		return "awaiting approval"
	case axlev1.RolloutRolledBack:
		return "pinned"
	}
	return strings.ToLower(reason)
}
