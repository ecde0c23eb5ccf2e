package main

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/axlefleet/axle/internal/manual"
	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/cli"
	"github.com/axlefleet/axle/pkg/cli/command"
)

func TestAddedFieldsAreThoseThatTheOriginalsLack(t *testing.T) {
	crds, err := testbed.Files(filepath.Join(testbed.Shared(t, "crds"), "*", "*.yaml"))()
	testbed.Must(t, err)
	originals, err := kindsOf(crds, "")
	testbed.Must(t, err)
	kinds, err := served()
	testbed.Must(t, err)
	got := map[string][]string{}
	for _, k := range kinds {
		at := slices.IndexFunc(originals, func(o kind) bool { return o.Group == k.Group && o.Names.Kind == k.Names.Kind })
		if at < 0 {
			continue // It is Axle's own, or generated from the original's module.
		}
		known := map[string]bool{"status.conditions[].observedGeneration": k.Group == "fleet.cattle.io"}
		for _, version := range originals[at].Versions {
			if slices.ContainsFunc(k.Versions, func(v crdVersion) bool { return v.Name == version.Name }) {
				for _, f := range fieldsOf(version.Schema.OpenAPIV3Schema, "") {
					known[f.path] = true
				}
			}
		}
		for _, f := range fieldsOf(k.schema(), "") {
			if name := k.Names.Kind; !known[f.path] && !slices.ContainsFunc(got[name], f.isBelow) {
				got[name] = append(got[name], f.path)
			}
		}
	}
	if diff := cmp.Diff(added, got); diff != "" {
		t.Error(diff)
	}
}

var axleLine = regexp.MustCompile(`(?m)(?:^|^\$ |\| |\$\()axle ([^|#>)\n]*)`)

// This reaches the blocks that no test can run, the commands' own examples among them.
func TestTheManualNamesOnlyCommandsAndFlagsThatExist(t *testing.T) {
	root := command.Tree(cli.Groups...)
	root.InitDefaultCompletionCmd()
	pages, err := manual.ReadAll(testbed.Root())
	testbed.Must(t, err)
	for _, page := range pages {
		for _, block := range page.Blocks {
			if block.Language != "sh" && block.Language != "console" {
				continue
			}
			for _, line := range axleLine.FindAllStringSubmatch(strings.ReplaceAll(block.Text, "\\\n", ""), -1) {
				if err := parse(root, strings.Fields(line[1])); err != nil {
					t.Errorf("%s: axle %s: %v", block.Place, line[1], err)
				}
			}
		}
	}
}

// parse leaves the values of flags alone, since they may be placeholders.
func parse(root *cobra.Command, words []string) error {
	cmd, rest, err := root.Find(words)
	if err != nil {
		return err
	}
	cmd.InitDefaultHelpFlag()
	return cmd.Flags().ParseAll(rest, func(*pflag.Flag, string) error { return nil })
}
