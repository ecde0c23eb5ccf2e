// Axle is the command line. It also runs itself again as each process that axle up starts.
package main

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/axlefleet/axle/pkg/agent"
	"github.com/axlefleet/axle/pkg/cli"
	"github.com/axlefleet/axle/pkg/daemon"
	"github.com/axlefleet/axle/pkg/hub"
	"github.com/axlefleet/axle/pkg/local"
)

func main() {
	switch args := os.Args[1:]; {
	case len(args) == 3 && args[0] == local.ClusterCommand:
		fmt.Fprintln(os.Stderr, local.Folder(args[1]).Serve(context.Background(), args[2]))
		os.Exit(1)
	case len(args) > 1 && args[0] == local.PodCommand:
		servePod(args[1], args[2:])
	}
	os.Exit(cli.Main())
}

func servePod(name string, args []string) {
	for _, program := range []daemon.Program{hub.Program(), agent.Program()} {
		if program.Name == name {
			go func() {
				_, _ = io.Copy(io.Discard, os.Stdin)
				os.Exit(0)
			}()
			os.Exit(program.Main(context.Background(), args))
		}
	}
}
