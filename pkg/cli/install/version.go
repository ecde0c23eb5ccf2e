package install

import (
	"runtime"

	"github.com/spf13/cobra"

	"github.com/axlefleet/axle/pkg/cli/command"
	"github.com/axlefleet/axle/pkg/version"
)

func versionCommand(env *command.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "version",
		Short:   "Print the version of axle and of the Kubernetes that it embeds",
		Example: "  axle version -o json",
		Args:    cobra.NoArgs,
	}
	format := command.AddFormat(cmd, command.JSON, command.YAML)
	cmd.RunE = func(*cobra.Command, []string) error {
		axle, kubernetes, platform := version.Axle(), version.Of("k8s.io/kubernetes"), runtime.GOOS+"/"+runtime.GOARCH
		if format.Structured() {
			return format.Encode(env.Out, map[string]string{"version": axle, "kubernetes": kubernetes, "go": runtime.Version(), "platform": platform})
		}
		env.Printf("axle %s (Kubernetes %s, %s, %s)\n", axle, kubernetes, runtime.Version(), platform)
		return nil
	}
	return cmd
}
