package offline_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/cli/command"
	"github.com/axlefleet/axle/pkg/cli/offline"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"axle": func() { os.Exit(command.Main(offline.Commands)) }})
}

// TestScripts runs testdata/script. $DATA is testdata, and $EXAMPLES the shipped examples.
func TestScripts(t *testing.T) {
	data, err := filepath.Abs("testdata")
	testbed.Must(t, err)
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join(data, "script"),
		Setup: func(env *testscript.Env) error {
			env.Setenv("DATA", data)
			env.Setenv("EXAMPLES", filepath.Join(testbed.Root(), "deploy", "examples"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"edit": edit},
	})
}

// edit FROM TO OLD NEW... copies a file with replacements.
func edit(ts *testscript.TestScript, _ bool, args []string) {
	text := strings.NewReplacer(args[2:]...).Replace(ts.ReadFile(args[0]))
	ts.Check(os.MkdirAll(filepath.Dir(ts.MkAbs(args[1])), 0o755))
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(text), 0o644))
}
