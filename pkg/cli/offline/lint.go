package offline

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/axlefleet/axle/pkg/cli/command"
	"github.com/axlefleet/axle/pkg/lint"
)

// report is what lint prints for programs.
type report struct {
	Objects      int            `json:"objects"`
	FleetFolders int            `json:"fleetFolders"`
	Errors       int            `json:"errors"`
	Warnings     int            `json:"warnings"`
	Findings     []lint.Finding `json:"findings"`
}

func lintCommand(env *command.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lint PATH...",
		Short: "Find the faults in manifests before they are pushed",
		Long: `Check manifests against the schemas of every kind that Axle serves, run the checks that the hub would run, and
compare the sites with each other. PATH is a file, a folder, a kustomization or - for standard input. No cluster is needed.

The exit code is 1 if there is an error.`,
		Example: `  axle lint sites/
  axle lint . --external Secret,ClusterImageSet --strict -o json`,
	}
	format, hub := command.AddFormat(cmd, command.JSON, command.YAML), addHubFlags(env, cmd)
	strict := cmd.Flags().Bool("strict", false, "fail on warnings too")
	external := cmd.Flags().StringSlice("external", nil, "kinds that are kept outside these files, so that references to them need not resolve")
	return withPaths(cmd, func(cmd *cobra.Command, paths []string) error {
		in, options := read(env, paths, false), hub()
		options.External = *external
		findings, err := lint.Check(cmd.Context(), in.documents, options)
		if err != nil {
			return err
		}
		findings = append(findings, in.findings...)
		for _, dir := range in.fleetFolders {
			findings = append(findings, lintFleet(cmd.Context(), dir)...)
		}
		if len(in.documents)+len(in.fleetFolders)+len(findings) == 0 {
			findings = append(findings, lint.Finding{Severity: lint.Error, File: paths[0], Message: "holds no manifest", Fix: "check the path"})
		}
		r := report{Objects: len(in.documents), FleetFolders: len(in.fleetFolders), Findings: append([]lint.Finding{}, lint.Sort(findings)...)}
		r.Errors, r.Warnings = lint.Count(r.Findings, lint.Error), lint.Count(r.Findings, lint.Warning)
		if !format.Structured() {
			r.print(env)
		} else if err := format.Encode(env.Out, r); err != nil {
			return err
		}
		if r.Errors > 0 || *strict && r.Warnings > 0 {
			return command.ErrReported
		}
		return nil
	})
}

func (r report) print(env *command.Env) {
	for _, f := range r.Findings {
		env.Printf("%s\n", f)
	}
	checked := counted(r.Objects, "object")
	if r.FleetFolders > 0 {
		checked += " and " + counted(r.FleetFolders, "Fleet folder")
	}
	env.Printf("Checked %s: %s, %s\n", checked, counted(r.Errors, "error"), counted(r.Warnings, "warning"))
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
