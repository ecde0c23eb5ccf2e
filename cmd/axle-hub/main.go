// Axle-hub runs the hub's controllers.
package main

import (
	"context"
	"os"

	"github.com/axlefleet/axle/pkg/hub"
)

func main() { os.Exit(hub.Program().Main(context.Background(), os.Args[1:])) }
