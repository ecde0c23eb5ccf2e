package upgrade_test

import (
	"bytes"
	"strings"
	"testing"

	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/axlefleet/axle/pkg/cli/command"
	"github.com/axlefleet/axle/pkg/cli/upgrade"
)

func TestFlagsAreCheckedAndTakeEffect(t *testing.T) {
	for args, c := range map[string]struct {
		code int
		want string
	}{
		"--all":                                       {2, `--image: "" is not`},
		"--image axle:v2":                             {2, "either --all or --selector"},
		"--image axle:v2 --all -l a=b":                {2, "either --all or --selector"},
		"--image axle:v2 -l a=b=c":                    {2, "--selector:"},
		"--image axle:v2 --all --max-concurrency 0":   {2, "--max-concurrency:"},
		"--image axle:v2 --all --max-failures 101%":   {2, "--max-failures:"},
		"--image axle:v2 --all --max-concurrency 25%": {0, "maxConcurrency: 25%"},
		"--image axle:v2 --all --deadline 90m":        {0, "progressDeadline: 5400s"},
		"--image axle:v2 --all --policy careful":      {0, "axlefleet.io/rollout-policy: careful"},
	} {
		var out bytes.Buffer
		streams := genericiooptions.IOStreams{Out: &out, ErrOut: &out}
		code := command.Run(t.Context(), strings.Fields("upgrade-agents --dry-run "+args), streams, upgrade.Commands)
		if code != c.code || !strings.Contains(out.String(), c.want) {
			t.Errorf("%s: want exit code %d and %q, got %d:\n%s", args, c.code, c.want, code, &out)
		}
	}
}
