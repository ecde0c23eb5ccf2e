package explain

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/cli-runtime/pkg/printers"

	"github.com/axlefleet/axle/pkg/cli/command"
	"github.com/axlefleet/axle/pkg/explain"
)

const (
	causesShown = 5
	clearScreen = "\x1b[H\x1b[2J"
	// refreshGap is the least time between two screens of --watch.
	refreshGap = 250 * time.Millisecond
)

func statusCommand(env *command.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show the fleet on one screen, with what is wrong grouped by cause",
		Long: `Show the fleet on one screen, with what is wrong grouped by cause.

It covers every namespace that you may read, unless -n names one. -l keeps the clusters, applications and tenants
whose labels match, and the sites of those clusters. -o name lists what is not ready, as axle why takes it.
The exit code is 1 if something has failed or waits for approval.`,
		Example: "  axle status\n  axle status --watch\n  axle status -l region=eu -o name",
		Args:    cobra.NoArgs,
	}
	format := command.AddFormat(cmd, wide, command.JSON, command.YAML, command.Names)
	watch := cmd.Flags().BoolP("watch", "w", false, "show it again whenever it changes")
	cmd.Flags().BoolP("all-namespaces", "A", true, "cover every namespace, which is the default without -n")
	query := cmd.Flags().StringP("selector", "l", "", "only what has these labels, such as region=eu,ring!=canary")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		selector, err := labels.Parse(*query)
		if err != nil {
			return command.Usagef("--selector: %w", err)
		}
		hub, err := connect(env)
		if err != nil {
			return err
		}
		if !selector.Empty() {
			hub.Selector = selector
		}
		if *watch {
			return watchStatus(cmd.Context(), env, hub, format)
		}
		overview, err := hub.Overview(cmd.Context())
		if err != nil {
			return err
		}
		text, err := statusText(overview, format)
		if err != nil {
			return err
		}
		write(env, text)
		if warn(env, overview.Gaps); overview.NeedsPerson() {
			return command.ErrReported
		}
		return nil
	}
	return cmd
}

// write prints a screen as it is: it has been escaped, or encoded.
func write(env *command.Env, text string) { _, _ = io.WriteString(env.Out, text) }

// separators go between the screens of --watch in a pipe.
var separators = map[string]string{"": "\n", wide: "\n", command.Names: "\n", command.YAML: "---\n"}

// watchStatus prints a screen for each change, until it is interrupted.
func watchStatus(ctx context.Context, env *command.Env, hub explain.Hub, format *command.Format) error {
	config, err := env.Config()
	if err != nil {
		return err
	}
	followed := newFollower(ctx, config, hub.Reader)
	defer followed.stop()
	hub.Reader = followed
	terminal, shown := printers.IsTerminal(env.Out) && !format.Structured(), ""
	for {
		overview, err := hub.Overview(ctx)
		if ctx.Err() != nil {
			return nil // An interrupt is how a watch ends.
		} else if err != nil {
			return err
		}
		text, err := statusText(overview, format)
		switch {
		case err != nil:
			return err
		case text == shown:
		case terminal:
			write(env, clearScreen+text)
			warn(env, overview.Gaps)
		case shown == "":
			write(env, text)
			warn(env, overview.Gaps)
		default:
			write(env, separators[format.Name]+text)
		}
		shown = text
		if err := followed.await(ctx, refreshGap); err != nil {
			env.Notef("warning: what is shown may be out of date: %v", err)
		}
	}
}

func statusText(o *explain.Overview, format *command.Format) (string, error) {
	p := &page{}
	if format.Structured() {
		err := format.Encode(p, o)
		return p.String(), err
	}
	if format.Name == command.Names {
		err := p.names(format, o.NotReady())
		return p.String(), err
	}
	sections := []struct {
		title  string
		counts explain.Counts
		causes []explain.Cause
	}{
		{"Clusters", o.Clusters.Counts, o.Clusters.Causes}, {"Sites", o.Sites.Counts, o.Sites.Causes},
		{"Applications", o.Applications.Counts, o.Applications.Causes}, {"Tenants", o.Tenants.Counts, o.Tenants.Causes},
	}
	var summary [][]string
	var all []explain.Cause
	for _, s := range sections {
		if s.counts.Total() > 0 {
			summary, all = append(summary, []string{s.title, fmt.Sprint(s.counts.Total()), s.counts.String()}), append(all, s.causes...)
		}
	}
	if p.table("", summary); len(summary) == 0 {
		p.linef("Nothing on this hub matches, of what you may see. To add a cluster: axle import NAME")
	}
	p.funnel(o.Sites.Funnel)
	for _, s := range sections {
		if len(s.causes) > 0 {
			p.linef("")
			p.linef("%s", s.title)
			p.causes(s.causes, format.Name == wide)
		}
	}
	if len(o.Approvals) > 0 {
		p.linef("")
		p.linef("Awaiting approval")
	}
	for _, a := range o.Approvals {
		p.linef("  %s: %s", a.Owner, a.Message)
		p.linef("    %s", a.Next)
	}
	if len(all) > 0 {
		p.linef("")
		p.linef("Next: %s", slices.MinFunc(all, explain.CompareCauses).Next)
	}
	return p.String(), nil
}

func (p *page) names(format *command.Format, refs []explain.Ref) error {
	objects := make([]*unstructured.Unstructured, len(refs))
	for i, ref := range refs {
		kind, err := explain.KindNamed(ref.Kind)
		if err != nil {
			return err
		}
		objects[i] = &unstructured.Unstructured{}
		objects[i].SetGroupVersionKind(kind.GroupVersionKind)
		objects[i].SetName(ref.Name)
	}
	return format.Manifests(p, objects)
}

// funnel shows where the sites are that are on their way.
func (p *page) funnel(stages []explain.Stage) {
	var parts []string
	for _, stage := range stages {
		if stage.Here == 0 {
			continue
		}
		part := fmt.Sprintf("%s %d", stage.Name, stage.Here)
		if len(stage.Stuck) > 0 {
			part += fmt.Sprintf(" (%d stuck)", len(stage.Stuck))
		}
		parts = append(parts, part)
	}
	if len(parts) > 0 {
		p.linef("Sites not yet: %s", strings.Join(parts, ", "))
	}
}

func (p *page) causes(causes []explain.Cause, all bool) {
	shown := causes
	if !all {
		shown = causes[:min(len(causes), causesShown)]
	}
	for _, c := range shown {
		message, names := c.Message, c.Sample
		if c.Application != nil {
			message = c.Application.String() + ": " + message
		}
		if all && len(c.Names) == c.Count {
			names = strings.Join(c.Names, ", ")
		}
		p.linef("  %4d  %-11s  %s   %s", c.Count, c.State, message, names)
	}
	if more := len(causes) - len(shown); more > 0 {
		p.linef("        and %d more; -o wide lists all", more)
	}
}
