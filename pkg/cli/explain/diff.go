package explain

import (
	"fmt"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/axlefleet/axle/pkg/cli/command"
	"github.com/axlefleet/axle/pkg/cli/offline"
	"github.com/axlefleet/axle/pkg/explain/diff"
	"github.com/axlefleet/axle/pkg/kube"
)

const (
	markdown = "markdown"
	// groupsShown bounds the groups of sites or objects of one kind, since each may differ in a value of its own.
	groupsShown = 20
)

func diffCommand(env *command.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff -f PATH",
		Short: "Show what applying some files would change, and on which clusters",
		Long: `Show what applying some files would change, and on which clusters. Nothing is changed.

PATH is a file, a folder, a kustomization or - for standard input. A Fleet folder is compared as if its checkout were
pushed to the GitRepos that follow it. Identical changes are grouped, removals come first, and no Secret's value is shown.

The exit code is 0 for no difference, 1 for a difference and 2 for any failure.`,
		Example: "  axle diff -f sites/\n  axle diff -f placement.yaml -o markdown\n  axle diff -f . --gitrepo shop -n fleet-default",
	}
	format := command.AddFormat(cmd, wide, command.JSON, command.YAML, markdown)
	files := cmd.Flags().StringArrayP("filename", "f", nil, "a file, a folder or -")
	gitRepo := cmd.Flags().String("gitrepo", "", "take PATH as a checkout of this GitRepo, whatever its remotes are")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		paths := slices.Concat(*files, args)
		if len(paths) == 0 {
			return command.Usagef("name a file or a folder with -f, or - for standard input")
		}
		// Parsing and rendering make mostly garbage, and the command is soon over.
		defer debug.SetGCPercent(debug.SetGCPercent(300))
		report, err := compare(cmd, env, paths, *gitRepo)
		if err == nil {
			err = printReport(env, report, format)
		}
		if err != nil {
			return command.Trouble(err)
		}
		if len(report.Groups) > 0 {
			return command.ErrReported
		}
		return nil
	}
	return cmd
}

func compare(cmd *cobra.Command, env *command.Env, paths []string, gitRepo string) (*diff.Report, error) {
	hub, err := env.Hub()
	if err != nil {
		return nil, err
	}
	var proposal diff.Proposal
	if proposal.Namespace, err = env.Namespace(); err != nil {
		return nil, err
	}
	folders := paths
	if gitRepo == "" {
		if proposal.Objects, folders, err = offline.Read(cmd.Context(), env, paths, proposal.Namespace); err != nil {
			return nil, err
		}
	}
	if proposal.Checkouts, err = checkouts(cmd.Context(), hub, &proposal, folders, gitRepo); err != nil {
		return nil, err
	}
	return diff.Compare(cmd.Context(), hub, proposal)
}

func printReport(env *command.Env, report *diff.Report, format *command.Format) error {
	warn(env, report.Gaps)
	switch {
	case format.Structured():
		return format.Encode(env.Out, report)
	case format.Name == markdown:
		env.Printf("%s", markdownOf(report))
	case len(report.Groups) == 0:
		env.Notef("No differences.")
	default:
		var blocks []string
		shown, more := shorten(report.Groups, format.Name == wide)
		for _, g := range shown {
			p := &page{}
			p.linef("%s %s", signs[g.Action], headline(g, format.Name == wide))
			p.details(g, "    ")
			blocks = append(blocks, p.String())
		}
		env.Printf("%s", strings.Join(append(blocks, more...), "\n"))
	}
	return nil
}

// shorten leaves out the long tail of changes to sites and objects, and says so. It keeps whatever removes or stalls.
func shorten(groups []diff.Group, all bool) (shown []diff.Group, more []string) {
	seen, left := map[string]int{}, 0
	for _, g := range groups {
		grave := g.Action == diff.Remove || g.Action == diff.Stall || len(g.Objects) > 0 && g.Objects[0].Action == diff.Remove
		family := string(g.Scope) + g.Subject.String()
		if seen[family]++; all || grave || seen[family] <= groupsShown {
			shown = append(shown, g)
		} else {
			left++
		}
	}
	if left > 0 {
		more = []string{fmt.Sprintf("and %d more groups of changes; -o wide lists all\n", left)}
	}
	return shown, more
}

var signs = map[diff.Action]string{diff.Remove: "-", diff.Stall: "!", diff.Change: "~", diff.Add: "+"}

var headlines = map[diff.Scope]map[diff.Action]string{
	diff.Clusters: {diff.Remove: "%s leaves %s", diff.Stall: "%s stalls on %s", diff.Change: "%s changes on %s", diff.Add: "%s reaches %s"},
	diff.Sites:    {diff.Remove: "%s is reinstalled for %s", diff.Stall: "%s stalls for %s", diff.Change: "%s renders differently for %s", diff.Add: "%s renders anew for %s"},
	diff.Objects:  {diff.Change: "%s changes on the hub, %s", diff.Add: "%s is new on the hub, %s"},
}

func headline(g diff.Group, all bool) string {
	subject, names := strings.TrimSpace(g.Subject.String()), kube.Names(g.Names)
	if len(g.Names) == 0 {
		return subject + " stalls"
	}
	if all {
		names = strings.Join(g.Names, ", ")
	}
	count := fmt.Sprintf("%d %s", len(g.Names), g.Scope)
	if len(g.Names) > 1 {
		count += "s"
	}
	return fmt.Sprintf(headlines[g.Scope][g.Action], subject, count) + ": " + names
}

// details writes what is below a group's headline.
func (p *page) details(g diff.Group, indent string) {
	for line := range strings.Lines(g.Note) {
		p.linef("%s%s", indent, strings.TrimRight(line, "\n"))
	}
	for _, o := range g.Objects {
		fieldIndent := indent
		if g.Scope != diff.Objects {
			p.linef("%s%s %s", indent, signs[o.Action], strings.TrimSuffix(o.String()+": "+o.Note, ": "))
			fieldIndent += "    "
		}
		for _, f := range o.Fields {
			p.field(f, fieldIndent)
		}
	}
}

func (p *page) field(f diff.Field, indent string) {
	switch {
	case strings.Contains(f.Before+f.After, "\n"):
		p.linef("%s~ %s:", indent, f.Path)
		for _, side := range [][2]string{{"-", f.Before}, {"+", f.After}} {
			for line := range strings.Lines(side[1]) {
				p.linef("%s    %s %s", indent, side[0], strings.TrimRight(line, "\r\n"))
			}
		}
	case f.Before == "":
		p.linef("%s+ %s: %s", indent, f.Path, f.After)
	case f.After == "":
		p.linef("%s- %s: %s", indent, f.Path, f.Before)
	default:
		p.linef("%s~ %s: %s -> %s", indent, f.Path, f.Before, f.After)
	}
}

// markdownOf is a report for a pull request. All that comes from files or clusters is in code, where it stays text.
func markdownOf(report *diff.Report) string {
	var out strings.Builder
	out.WriteString("### axle diff\n")
	if len(report.Groups) == 0 {
		out.WriteString("\nNo differences.\n")
	}
	shown, more := shorten(report.Groups, false)
	for _, g := range shown {
		p := &page{}
		p.details(g, "")
		fmt.Fprintf(&out, "\n**%s** %s\n", g.Action, fenced(command.Line(headline(g, false)), 1, " ", " "))
		if p.Len() > 0 {
			fmt.Fprintf(&out, "\n%s\n", fenced(p.String(), 3, "diff\n", ""))
		}
	}
	for _, line := range more {
		out.WriteString("\n" + line)
	}
	for _, gap := range report.Gaps {
		fmt.Fprintf(&out, "\nNot compared: %s\n", fenced(command.Line(gap), 1, " ", " "))
	}
	return out.String()
}

// fenced puts text between runs of backticks that are longer than any in it.
func fenced(text string, least int, opening, closing string) string {
	fence := strings.Repeat("`", least)
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence + opening + text + closing + fence
}
