// Package console holds axle console.
package console

import (
	"fmt"
	"net"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/axlefleet/axle/pkg/cli/command"
	"github.com/axlefleet/axle/pkg/console"
)

// Commands returns console.
func Commands(env *command.Env) []*cobra.Command {
	cmd := &cobra.Command{
		Use:   "console",
		Short: "Serve the web console on this machine",
		Long: `Serve the web console on this machine, as the kubeconfig's user.

It listens on 127.0.0.1 only, and prints a link that signs one browser in.`,
		Example: "  axle console\n  axle console --port 8080",
		Args:    cobra.NoArgs,
	}
	port := cmd.Flags().Uint16("port", 0, "the port to listen on; by default a free one")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if _, err := env.Hub(); err != nil {
			return err
		}
		config, err := env.Config()
		if err != nil {
			return err
		}
		home, err := env.Namespace()
		if err != nil {
			return err
		}
		listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(int(*port))))
		if err != nil {
			return fmt.Errorf("%w; choose another --port", err)
		}
		defer listener.Close()
		server, link, err := console.Local(cmd.Context(), config, home, listener.Addr())
		if err != nil {
			return err
		}
		env.Notef("Open this link, which works once. Ctrl-C stops the console.")
		env.Printf("%s\n", link)
		return server.Serve(cmd.Context(), listener)
	}
	return []*cobra.Command{cmd}
}
