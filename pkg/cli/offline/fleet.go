package offline

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/axlefleet/axle/pkg/cli/command"
	"github.com/axlefleet/axle/pkg/lint"
)

var errFleetFolder = errors.New("this build does not read Fleet folders")

// fleetOptions are the flags of axle render that describe the cluster that a Fleet folder is rendered for.
type fleetOptions struct{}

func (o *fleetOptions) addFlags(*pflag.FlagSet) {}

// given reports whether one of the flags was set, which makes any folder on the command line a Fleet folder.
func (o *fleetOptions) given() bool { return false }

// isFleetFolder reports whether dir is the top of a bundle. Everything below such a folder is left to this file.
func isFleetFolder(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, "fleet.yaml"))
	return err == nil
}

// render returns what the cluster gets from a Fleet folder.
func (o *fleetOptions) render(context.Context, *command.Env, string) ([]*unstructured.Unstructured, error) {
	return nil, errFleetFolder
}

// lintFleet returns the faults of a Fleet folder.
func lintFleet(_ context.Context, dir string) []lint.Finding {
	return lint.FromError(dir, errFleetFolder)
}
