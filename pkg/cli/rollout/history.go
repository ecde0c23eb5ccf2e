package rollout

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/duration"
	"k8s.io/cli-runtime/pkg/printers"

	"github.com/axlefleet/axle/pkg/cli/command"
	"github.com/axlefleet/axle/pkg/explain"
	"github.com/axlefleet/axle/pkg/rollout/steer"
)

func history(env *command.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "history KIND/NAME",
		Short:   "List the revisions that undo can return to",
		Example: "  axle rollout history subscription/web -n shop",
	}
	format := command.AddFormat(cmd, command.JSON, command.YAML)
	noHeaders := command.AddNoHeaders(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		s, rollouts, err := find(cmd.Context(), env, args)
		if err != nil {
			return err
		}
		if format.Structured() {
			return encode(env, format, rollouts)
		}
		table := printers.GetNewTabWriter(env.Out)
		row := func(owner string, cells ...string) {
			if !s.is(&rollouts[0].Spec.Owner) {
				cells = append([]string{owner}, cells...)
			}
			_, _ = fmt.Fprintln(table, strings.Join(cells, "\t")) // Flush returns any error.
		}
		if !*noHeaders {
			row("OWNER", "NUMBER", "REVISION", "AGE", "STATUS")
		}
		for _, r := range rollouts {
			for _, revision := range r.Status.History {
				age := duration.HumanDuration(time.Since(revision.Started.Time))
				row(describe(r.Spec.Owner), fmt.Sprint(revision.Number), explain.Abbreviate(revision.Revision), age, steer.Outcome(&r, revision))
			}
		}
		return table.Flush()
	}
	return cmd
}
