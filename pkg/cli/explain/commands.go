// Package explain is axle status, why and diff. It prints what pkg/explain works out.
package explain

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/axlefleet/axle/pkg/cli/command"
	"github.com/axlefleet/axle/pkg/explain"
)

const wide = "wide"

// Commands returns status, why and diff.
func Commands(env *command.Env) []*cobra.Command {
	return []*cobra.Command{statusCommand(env), whyCommand(env), diffCommand(env)}
}

// connect returns the hub as the kubeconfig's user sees it. Only -n limits it to a namespace.
func connect(env *command.Env) (explain.Hub, error) {
	c, err := env.Hub()
	if err != nil {
		return explain.Hub{}, err
	}
	home, err := env.Namespace()
	return explain.Hub{Reader: c, Namespace: *env.Flags.Namespace, Home: home}, err
}

// validName refuses what no object could be called, before it goes into a request.
func validName(what, name string) error {
	if len(validation.IsDNS1123Subdomain(name)) > 0 {
		return command.Usagef("%q is not the name of a %s: names are in lower case, with digits, dashes and dots", name, what)
	}
	return nil
}

// page is text for a terminal. What it is given to format may come from any cluster, and stays text.
type page struct{ strings.Builder }

func (p *page) linef(format string, args ...any) {
	p.WriteString(strings.TrimRight(command.Line(fmt.Sprintf(format, args...)), " ") + "\n")
}

// table aligns rows, after an indent.
func (p *page) table(indent string, rows [][]string) {
	var aligned strings.Builder
	w := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i := range row {
			row[i] = command.Line(row[i])
		}
		_, _ = fmt.Fprintln(w, indent+strings.Join(row, "\t")) // A Builder takes every write.
	}
	_ = w.Flush()
	for line := range strings.Lines(aligned.String()) {
		p.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
}

func warn(env *command.Env, gaps explain.Gaps) {
	for _, gap := range gaps {
		env.Notef("warning: %s", gap)
	}
}
