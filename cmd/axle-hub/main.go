// Axle-hub runs the hub's controllers or, as axle-hub console, the console that people sign in to.
package main

import (
	"context"
	"os"

	"github.com/axlefleet/axle/pkg/console"
	"github.com/axlefleet/axle/pkg/hub"
)

func main() {
	program, args := hub.Program(), os.Args[1:]
	if len(args) > 0 && args[0] == "console" {
		program, args = console.Program(), args[1:]
	}
	os.Exit(program.Main(context.Background(), args))
}
