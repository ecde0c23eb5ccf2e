package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/axlefleet/axle/internal/manual"
	"github.com/axlefleet/axle/pkg/agent"
	"github.com/axlefleet/axle/pkg/cli"         //nolint:depguard // It describes the command line, and is not shipped.
	"github.com/axlefleet/axle/pkg/cli/command" //nolint:depguard // Likewise.
	"github.com/axlefleet/axle/pkg/console"
	"github.com/axlefleet/axle/pkg/daemon"
	"github.com/axlefleet/axle/pkg/hub"
)

func cliPage() *page {
	root, p := command.Tree(cli.Groups...), newPage("The axle command")
	p.partf("Results go to standard output; progress, warnings and errors to standard error. The exit code is 0 for success,\n" +
		"1 for a finding or a failure, and 2 for wrong usage. `-o jsonpath=TEMPLATE` picks from what `-o json` prints.")
	commands := below(root)
	var index [][]string
	for _, cmd := range commands {
		index = append(index, []string{fmt.Sprintf("[%s](#%s)", cmd.CommandPath(), manual.Anchor(cmd.CommandPath())), prose(cmd.Short)})
	}
	p.table([]string{"Command", "Does"}, index)
	p.partf("Every command takes kubectl's connection flags, among them:")
	p.flags(root.PersistentFlags())
	for _, cmd := range commands {
		p.partf("## %s", cmd.CommandPath())
		p.partf("%s", code(cmd.Parent().CommandPath()+" "+cmd.Use))
		p.partf("%s", prose(cmp.Or(cmd.Long, cmd.Short+".")))
		if cmd.Example != "" {
			p.partf("```sh%s\n```", strings.ReplaceAll("\n"+cmd.Example, "\n  ", "\n"))
		}
		p.flags(cmd.LocalFlags())
	}
	return p
}

// below lists the commands under one, each before its own.
func below(parent *cobra.Command) (all []*cobra.Command) {
	for _, cmd := range parent.Commands() {
		if cmd.IsAvailableCommand() {
			all = append(append(all, cmd), below(cmd)...)
		}
	}
	return all
}

func serversPage() *page {
	p := newPage("The servers' flags")
	for _, program := range []daemon.Program{hub.Program(), console.Program(), agent.Program()} {
		p.partf("## %s", program.Name)
		p.flags(program.Flags())
	}
	return p
}

// unset are the defaults that mean nothing to a reader.
var unset = []string{"", "false", "0", "0s", "[]"}

func (p *page) flags(set *pflag.FlagSet) {
	var rows [][]string
	set.VisitAll(func(flag *pflag.Flag) {
		if flag.Hidden {
			return
		}
		names := []string{"--" + flag.Name}
		if flag.Shorthand != "" {
			names = append(names, "-"+flag.Shorthand)
		}
		value := flag.DefValue
		if slices.Contains(unset, value) {
			value = ""
		} else if strings.HasSuffix(flag.Value.Type(), "Slice") {
			value = strings.Trim(value, "[]")
		}
		kind, usage := pflag.UnquoteUsage(flag)
		rows = append(rows, []string{code(names...), kind, code(value), prose(usage)})
	})
	p.table([]string{"Flag", "Takes", "Default", "Meaning"}, rows)
}
